"""An object's attributes as values that rules can act on.

A layer is a track, or all that the tracks leave over: a list of figures for each panel. Each of its
attributes can be read in several ways, and the model's evidence chooses among them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from copinet.induction.figures import Figures
from copinet.induction.language import SYMBOL
from copinet.induction.likeness import NEAR, SIZE, Likeness
from copinet.induction.palette import SHADE
from copinet.problems.settings import CONTEXT

FRESH = 1 / 12  # the chance of any one new value
SLIP = 0.03  # the chance that a cell breaks its rule, or was seen wrongly
PLACES = 26  # a lattice of up to 5 x 5, and anywhere else

# Each attribute's ways to be read. Position can be one reading or two.
ATTRIBUTES: dict[str, list[tuple[str, ...]]] = {
    "shape": [("upright shape",), ("radial shape",), ("shape",)],
    "colour": [("colour",)],
    "size": [("size",), ("rough size",), ("size for its shape",)],
    "position": [("position",), ("horizontal position", "vertical position"), ("number",)],
}
UNREAD = {"shape": 0.7, "radial shape": 0.1, "rough size": 1.4}  # nats a figure, for what is left


_TURNED = 1.5  # nats to say how a figure is turned, if unlike the first of its shape
_SIZE_SUM = 0.1  # of the mean size: by how much a sum of sizes may be off
_CROWD = 4.0  # nats to say that a layer has several figures in a panel

Layer = tuple[tuple[int, ...], ...]


@dataclass(frozen=True, eq=False)
class Reading:
    """One value for each panel: eight of context, then the options."""

    same: np.ndarray  # bool [panels, panels]
    fresh: np.ndarray  # [panels]: the value's chance if no rule gives it
    magnitude: np.ndarray  # [panels], in units of what can just be told apart; NaN if it has none
    places: np.ndarray  # bool [panels, PLACES]: which are filled
    lattice: int  # the number of places; 0 unless this is position
    unread: float  # nats that the context still takes to describe, given these values


def read_layer(figures: Figures, alike: Likeness, layer: Layer) -> dict[str, Reading]:
    members = np.array([figure for panel in layer for figure in panel], int)
    counts = np.array([len(each) for each in layer])
    owner = np.repeat(np.eye(len(layer)), counts, axis=1)  # [panels, members]
    seen = int(counts[:CONTEXT].sum())
    same = {name: each[np.ix_(members, members)] for name, each in alike.items()}
    radius, centre = figures.radius[members], figures.centre[members]
    corners = figures.corners[members]

    # Sizes of different shapes need not be comparable: measure each against its shape's first.
    first = same["shape"].argmax(1) if len(members) else members
    relative = np.where(first < seen, np.log(radius / radius[first]), 0)
    same["size for its shape"] = np.abs(relative[:, None] - relative) < 2 * SIZE
    unread = {name: each * seen for name, each in UNREAD.items()}
    turned = ~same["upright shape"][np.arange(seen), first[:seen]]
    unread["shape"] = SYMBOL + _TURNED * turned.sum()
    unread["size for its shape"] = -np.log(FRESH) * max(0, len(set(first[:seen])) - 1)

    magnitudes = {
        "colour": (255 - figures.colour[members].mean(1)) / SHADE,
        "shape": 2 * np.where(corners > 0, np.minimum(corners, 7), np.nan),  # a disc follows six
        "size": radius / (_SIZE_SUM * radius[:seen].mean() if seen else 1),
        "horizontal position": centre.real / NEAR,
        "vertical position": centre.imag / NEAR,
    }
    readings = {
        name: _shared(each, owner, magnitudes.get(name), unread.get(name, 0))
        for name, each in same.items()
    }
    places, lattice = _places(centre, owner, seen)
    ways = gammaln(lattice + 1) - gammaln(counts + 1) - gammaln((lattice - counts).clip(0) + 1)
    equal, fresh = counts[:, None] == counts, np.full(len(layer), FRESH)
    several = counts[:CONTEXT].max() > 1
    readings["position"] = Reading(
        readings["position"].same & equal,
        fresh * np.exp(-ways.clip(0) * several),
        np.full(len(layer), np.nan),
        places,
        lattice,
        _CROWD * several,
    )
    anywhere = ways[:CONTEXT].clip(0).sum() + _CROWD if several else -np.log(FRESH) * seen
    readings["number"] = Reading(equal, fresh, 2.0 * counts, np.zeros_like(places), 0, anywhere)
    if several:
        del readings["horizontal position"], readings["vertical position"]
    return readings


def _shared(
    same: np.ndarray,  # bool [members, members]
    owner: np.ndarray,  # [panels, members]
    magnitudes: np.ndarray | None,  # [members]
    unread: float,
) -> Reading:
    """A panel's value is the one that its figures share, or else the mixture of theirs."""
    counts = owner.sum(1)
    matches = owner @ same  # [panels, members]: how many of a panel's figures are like each
    own = (matches * owner).sum(0)
    share = matches / counts.clip(1)[:, None]
    differs = (np.abs(share - own / (counts @ owner)) > 0.15) @ owner.T > 0
    equal = ~differs & ~differs.T & ((counts > 0)[:, None] == (counts > 0))
    kinds = (owner @ (1 / own)).clip(1)
    orders = gammaln(counts + 1) - owner @ (gammaln(own + 1) / own)  # which figure has which
    magnitude = np.full(len(owner), np.nan)
    if magnitudes is not None:
        known = (kinds < 1.3) & (counts > 0) & (owner @ np.isnan(magnitudes) == 0)
        magnitude[known] = (owner @ np.nan_to_num(magnitudes))[known] / counts[known]
    places = np.zeros((len(owner), PLACES), bool)
    return Reading(equal, FRESH**kinds, magnitude, places, 0, unread + orders[:CONTEXT].sum())


def _places(centres: np.ndarray, owner: np.ndarray, seen: int) -> tuple[np.ndarray, int]:
    """Which places of the lattice of the context's rows and columns each panel fills."""
    if not seen:
        return np.zeros((len(owner), PLACES), bool), 0
    levels = []
    for values in np.sort(centres[:seen].imag), np.sort(centres[:seen].real):
        runs = np.split(values, np.flatnonzero(np.diff(values) > NEAR) + 1)
        levels.append(np.array([run.mean() for run in runs]))
    lattice = (1j * levels[0][:, None] + levels[1]).ravel()[: PLACES - 1]
    apart = np.abs(centres[:, None] - lattice)
    place = np.where(apart.min(1) < 1.5 * NEAR, apart.argmin(1), PLACES - 1)
    return owner @ np.eye(PLACES)[place] > 0, len(lattice)
