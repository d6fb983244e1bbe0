"""Choose drawings that a library has not seen, and score three agents on each."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from tqdm import tqdm

import bpl
from analyses.parsing.agreement import MEASURES, Trace, agreement, aligned, trace
from analyses.parsing.options import Options
from bpl.parsing.skeleton import skeleton_graph
from bpl.parsing.walks import unguided_walk
from bpl.settings import FIVE_ALPHABETS
from cogmodels.errors import UserError
from cogmodels.runtime import derive_seed
from omniglot import Drawing

MODEL, PERSON, WALK = "BPL", "Another person", "Unguided walk"
MOST_OTHERS = 19


@dataclass(frozen=True, eq=False)
class Case:
    drawing: Drawing
    others: list[Drawing]  # of the same character
    posterior: bpl.Posterior


def parse_unseen(drawings: list[Drawing], options: Options) -> tuple[list[Case], dict[str, str]]:
    """The cases, and the library that parsed each alphabet."""
    if options.drawers < 1:
        raise UserError(f"--drawers must be at least 1, not {options.drawers}.")
    left, cases = _chosen(drawings, options), []
    used: dict[str, str] = {}
    for name in [options.library] if options.library else [None, *FIVE_ALPHABETS]:
        library = replace(options, library=name).load_library()
        seen = library.origin["alphabets"]
        unseen = [pair for pair in left if pair[0].alphabet not in seen]
        left = [pair for pair in left if pair[0].alphabet in seen]
        if unseen:
            posteriors = bpl.parse_images(
                {f"{one.alphabet}/{one.character}/{one.name}": one.image for one, _ in unseen},
                library=library,
                settings=bpl.Settings(parse=options.settings),
                **options.work_options(),
            )
            cases += [Case(*pair, found) for pair, found in zip(unseen, posteriors, strict=True)]
            used |= {one.alphabet: name or "default" for one, _ in unseen}
    if not cases:
        raise UserError(
            f"{options.data}: the {options.split} split has no character of an alphabet that the "
            "library has not seen. Give other data, --split all, or another --library."
        )
    return cases, used


def _chosen(drawings: list[Drawing], options: Options) -> list[tuple[Drawing, list[Drawing]]]:
    alphabets: dict[str, dict[str, list[Drawing]]] = defaultdict(lambda: defaultdict(list))
    for one in drawings:
        alphabets[one.alphabet][one.character].append(one)
    half = {"development": slice(0, None, 2), "test": slice(1, None, 2), "all": slice(None)}
    chosen = []
    for characters in alphabets.values():
        for group in list(characters.values())[half[options.split]]:
            generator = np.random.default_rng(derive_seed(options.seed, group[0].image))
            shuffled = [group[n] for n in generator.permutation(len(group))]
            for one in shuffled[: options.drawers]:
                chosen.append(
                    (one, [other for other in shuffled if other is not one][:MOST_OTHERS])
                )
    return chosen


def score(cases: list[Case], seed: int) -> pd.DataFrame:
    """A row for each drawing and agent, in percent. Another person's is a mean over them."""

    @cache
    def traced(drawing: Drawing) -> Trace:
        return trace(drawing.strokes or ())

    rows = []
    for case in tqdm(cases, "Comparing", leave=False, delay=2, disable=None):
        one, own = case.drawing, traced(case.drawing)
        walk = unguided_walk(skeleton_graph(one.image), derive_seed(seed, one.image))
        people = [agreement(own, aligned(traced(other), own)) for other in case.others]
        scores = {
            MODEL: agreement(own, trace(case.posterior.strokes())),
            PERSON: np.mean(people, 0) if people else np.full(len(MEASURES), np.nan),
            WALK: agreement(own, trace(walk)),
        }
        names = {"character": f"{one.alphabet}/{one.character}", "item": one.name}
        for agent, values in scores.items():
            rows.append({"agent": agent} | names | dict(zip(MEASURES, 100 * values, strict=True)))
    return pd.DataFrame(rows)
