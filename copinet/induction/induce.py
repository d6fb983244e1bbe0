"""From an item's panels to the rules of its objects, and how well each option keeps to them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from copinet.induction.figures import Figures, find_figures
from copinet.induction.likeness import Likeness, likeness
from copinet.induction.model import infer
from copinet.induction.readings import ATTRIBUTES, Layer, read_layer
from copinet.induction.seeing import find_parts
from copinet.induction.tracks import MISSING, propose_tracks
from copinet.induction.values import encode
from copinet.problems.settings import CONTEXT

Key = tuple[int, str]  # a layer, and a reading of it


@dataclass(frozen=True, eq=False)
class Induction:
    figures: Figures
    layers: list[Layer]
    parts: float  # in a panel of the context, on average
    # The rest have a row for each attribute of each layer.
    layer: np.ndarray
    readings: list[str]
    rules: np.ndarray  # [attributes, rules]: the posterior
    keeps: np.ndarray  # [attributes, options]: the probability that the option keeps the rule
    shared: np.ndarray  # the share of its values that another layer has too
    values: np.ndarray  # how many different ones it takes


def induce(context: np.ndarray, options: np.ndarray) -> Induction:  # uint8 [panels, ..., 3]
    # Each different option is seen once, in an order that only its pixels decide.
    pixels = [each.tobytes() for each in options]
    distinct = sorted(set(pixels))
    panels = np.concatenate([context, options[[pixels.index(each) for each in distinct]]])
    figures = find_figures(find_parts(panels))
    alike = likeness(figures)
    layers, parses = _parses(figures, propose_tracks(figures, alike))
    readings = {
        (index, name): reading
        for index, layer in enumerate(layers)
        for name, reading in read_layer(figures, alike, layer).items()
    }
    # With a cell of the context last, no option has a say in how the matrix is read.
    context_only = infer(*encode(list(readings.values()), [0]))
    rules = dict(zip(readings, context_only.rules.double().numpy(), strict=True))
    evidence = zip(readings.items(), context_only.evidence.tolist(), strict=True)
    support = {key: each - reading.unread for (key, reading), each in evidence}
    keys = _best_parse(layers, parses, support)

    rivals = [[(index, each) for each in _rivals(name)] for index, name in keys]
    needed = [key for each in rivals for key in each]
    last = list(range(CONTEXT, len(panels)))
    kept = infer(*encode([readings[key] for key in needed], last)).keeps.reshape(len(needed), -1)
    keeps = dict(zip(needed, kept.numpy(), strict=True))
    mixed = [
        sum(w * keeps[key] for w, key in zip(softmax([*map(support.get, each)]), each, strict=True))
        for each in rivals
    ]
    used, layer = np.unique([index for index, _ in keys], return_inverse=True)
    chosen, names = [layers[index] for index in used], [name for _, name in keys]
    shared, values = np.transpose(
        [_overlap(alike, chosen, *each) for each in zip(layer, names, strict=True)]
    )
    return Induction(
        figures,
        chosen,
        np.sum(figures.whole & (figures.panel < CONTEXT)) / CONTEXT,
        layer,
        names,
        np.array([rules[key] for key in keys]),
        np.array(mixed, float)[:, [distinct.index(each) for each in pixels]],
        shared,
        values,
    )


def _parses(figures: Figures, proposals: list[np.ndarray]) -> tuple[list[Layer], list[list[int]]]:
    """Layers, and the lists of them that explain all the ink: some tracks, and what they leave."""
    layers: dict[Layer, int] = {}
    parses = []
    for tracks in (each[:count] for each in proposals for count in range(len(each) + 1)):
        used = np.bitwise_or.reduce(np.append(figures.parts, 0)[tracks], axis=0)
        left = figures.whole & (figures.parts & ~used[figures.panel] > 0)
        rest = (np.flatnonzero(left & (figures.panel == each)) for each in range(figures.panels))
        parse = [tuple((each,) * (each != MISSING) for each in row) for row in tracks.tolist()]
        parse.append(tuple(tuple(each.tolist()) for each in rest))
        parses.append([layers.setdefault(layer, len(layers)) for layer in parse])
    return list(layers), parses


def _best_parse(
    layers: list[Layer], parses: list[list[int]], support: dict[Key, float]
) -> list[Key]:
    """The layers and readings under which the context is likeliest."""

    def total(keys: list[Key]) -> float:
        return sum(support.get(key, -np.inf) for key in keys)

    def best(index: int) -> list[Key]:
        if not any(layers[index][:CONTEXT]):  # all there is to say is that nothing is left
            return [(index, "number")]
        ways = ([[(index, name) for name in way] for way in each] for each in ATTRIBUTES.values())
        return [key for each in ways for key in max(each, key=total)]

    return max(([key for index in parse for key in best(index)] for parse in parses), key=total)


def _rivals(name: str) -> list[str]:
    """The readings to average over. Those of position differ in number, so only the best counts."""
    for attribute in "shape", "size":
        if (name,) in ATTRIBUTES[attribute]:
            return [each for (each,) in ATTRIBUTES[attribute]]
    return [name]


def _overlap(alike: Likeness, layers: list[Layer], index: int, name: str) -> tuple[float, float]:
    """`Induction.shared` and `Induction.values` of one attribute."""
    members = [[figure for panel in layer[:CONTEXT] for figure in panel] for layer in layers]
    own = members.pop(index)
    others = [figure for each in members for figure in each]
    if not own:
        return 0, 1
    attribute = next(each for each, ways in ATTRIBUTES.items() if any(name in way for way in ways))
    strictest = alike[ATTRIBUTES[attribute][0][0]]
    shared = alike.get(name, strictest)[own][:, others].any(1).mean()
    return shared, np.sum(1 / strictest[own][:, own].sum(1))
