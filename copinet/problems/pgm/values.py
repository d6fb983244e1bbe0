"""Draws a problem's triples, and every panel's value of every attribute.

The options come first and the matrix is built backwards from one of them. So all eight are
equally good candidates until the context is seen.
"""

import torch
from torch import Tensor

from copinet.problems.draws import Draws
from copinet.problems.options import draw_shuffled_plan
from copinet.problems.pgm import tables
from copinet.problems.pgm.triples import (
    ATTRIBUTES,
    FORMS,
    LEVELS,
    LINE_COLOUR,
    LINE_TYPE,
    LOGICAL,
    MAX_TRIPLES,
    NUMBER,
    POSITION,
    TRIPLES,
    TYPE,
    UNION,
)
from copinet.problems.rules import NONE
from copinet.problems.settings import CONTEXT, OPTIONS, PANELS

_MOST_LINES = 3  # in a panel, where no relation chooses them


def draw_triples(draws: Draws) -> tuple[Tensor, Tensor]:
    """bool [problems, 29], and the same as each attribute's relation or NONE [problems, 7]."""
    attribute, relation = torch.tensor(TRIPLES, device=draws.device).T
    group = attribute.where(attribute != POSITION, NUMBER)  # these two never occur together
    count = draws.below(MAX_TRIPLES, 1) + 1
    free = torch.ones(len(count), len(TRIPLES), dtype=torch.bool, device=draws.device)
    triples = torch.zeros_like(free)
    for turn in range(MAX_TRIPLES):
        chosen = draws.choose(free)[:, None]
        triples.scatter_(1, chosen, turn < count)
        free &= group != group[chosen]
    relations = count.new_full((len(count), len(ATTRIBUTES)), NONE)
    return triples, relations.index_add_(1, attribute, triples * (relation - NONE))


def draw_values(
    draws: Draws,
    relations: Tensor,  # [problems, attributes]
    by_columns: Tensor,  # [problems]
    distracting: Tensor,  # [problems]
) -> tuple[Tensor, Tensor]:
    """The values int16 [problems, 16, attributes], and the answers [problems]."""
    ruled, least = relations != NONE, _lower_bounds(relations)
    matrices, thirds = _draw_matrices(draws, relations, least)
    matrices = matrices.mT.where(by_columns[:, None, None, None], matrices)
    plan, answers = draw_shuffled_plan(draws, ruled.long(), "i-raven")
    values = torch.cat([matrices.flatten(2).mT[:, :CONTEXT], thirds.mT.gather(1, plan)], 1)
    return _fill_in(draws, values.long(), ruled, least, distracting).short(), answers


def _lower_bounds(relations: Tensor) -> Tensor:  # [problems, attributes] -> the same
    """The fewest levels that a panel may show; for number, the fewest shapes."""
    ruled, least = relations != NONE, torch.ones_like(relations)
    # Seven shapes or six lines are too few for eight options, unless they come in pairs.
    least[:, [TYPE, LINE_TYPE]] += ruled.sum(1, keepdim=True) == 1
    # There must be enough objects to show all the levels of a set.
    logical = torch.isin(relations, relations.new_tensor(LOGICAL))
    shown = relations.new_tensor(tables.MOST).where(logical, least) * ruled
    least[:, NUMBER] = shown[:, :NUMBER].amax(1)
    least[:, POSITION] = least[:, NUMBER].clamp(min=1)
    least[:, LINE_TYPE] = least[:, LINE_TYPE].where(ruled[:, LINE_TYPE], 1)
    least[:, LINE_TYPE].clamp_(min=shown[:, LINE_COLOUR])
    return least


def _draw_matrices(draws: Draws, relations: Tensor, least: Tensor) -> tuple[Tensor, Tensor]:
    """Values [problems, attributes, 3, 3] that follow the relations along the rows, and distinct
    last values [problems, attributes, 8], the right one first. Arbitrary without a relation."""
    rows, groups = tables.rows(draws.device)
    attribute = torch.arange(len(ATTRIBUTES), device=draws.device)
    # A lone attribute takes eight values in the options, and one of several takes up to four.
    enough = groups[..., 1, None] >= groups.new_tensor([OPTIONS // 2, OPTIONS])
    alone = ((relations != NONE).sum(1, keepdim=True) == 1).long()
    named = relations[..., None] == relations.new_tensor([relation for relation, _ in FORMS])
    form = draws.choose(named & enough.any(3)[attribute, least, :, alone])
    usable = enough[attribute, least, form, :, alone]  # [problems, attributes, sizes]
    size = torch.stack([draws.choose(usable) for _ in range(3)], -1)
    group = groups[attribute[:, None], least[..., None], form[..., None], size]
    start, thirds, each = group[..., 0], *group[..., 1:].clamp(min=1).unbind(-1)

    picked = draws.below(thirds * each, len(ATTRIBUTES), 3)
    last = draws.distinct(thirds[..., 2], OPTIONS) * each[..., 2:]
    picked[..., 2] = last[..., 0] + picked[..., 2] % each[..., 2]
    matrices = rows[start + picked]
    orders = draws.permutations(len(ATTRIBUTES), 2, 3)
    shuffled = matrices[:, :, 2:].expand_as(orders).gather(3, orders)
    matrices[:, :, :2] = shuffled.where(relations[..., None, None] == UNION, matrices[:, :, :2])
    return matrices, rows[start[..., 2:] + last, 2]


def _fill_in(
    draws: Draws,
    values: Tensor,  # [problems, 16, attributes]
    ruled: Tensor,  # [problems, attributes]
    least: Tensor,  # [problems, attributes]
    distracting: Tensor,  # [problems]
) -> Tensor:  # as values
    """Give values to the attributes that have no relation: one for all panels, or one for each."""
    sets = tables.sets(draws.device)
    ruled, least, varies = ruled[:, None], least[:, None], distracting[:, None]
    noise = draws.noise(2, PANELS, len(ATTRIBUTES))
    for_size, for_set = noise.where(varies[..., None, None], noise[:, :, :1]).unbind(1)

    def count_objects(places: int, most: int, attributes: slice) -> Tensor:  # [problems, 16]
        fewest = least[..., places]
        free = fewest + for_size[..., places] % (most + 1 - fewest)
        # A kind of object that no triple names appears only as distraction, half of the time.
        present = ruled[..., attributes].any(-1) | varies & (draws.below(2, 1) == 0)
        return sets.sizes[values[..., places]].where(ruled[..., places], free * present)

    shapes = count_objects(POSITION, LEVELS[POSITION], slice(LINE_COLOUR))
    shapes = sets.members[values[..., NUMBER], 0].where(ruled[..., NUMBER], shapes)
    lines = count_objects(LINE_TYPE, _MOST_LINES, slice(LINE_COLOUR, None))
    objects = torch.stack([shapes if kind == "shape" else lines for kind, _ in ATTRIBUTES], -1)

    most = objects.minimum(values.new_tensor(tables.MOST).where(varies[..., None], 1))
    sizes = (for_size % most.clamp(min=1) + 1).minimum(most)
    sizes[..., POSITION], sizes[..., LINE_TYPE] = shapes, lines
    ways = sets.ways[torch.arange(len(ATTRIBUTES), device=draws.device), sizes]
    free = sets.of_size[sizes, for_set % ways]
    free[..., NUMBER] = 1 << shapes
    # Without distraction the slots fill in one order, so that shapes stay put as others join.
    slots = (1 << draws.permutations(LEVELS[POSITION])).cumsum(1)
    steady = slots.gather(1, (shapes - 1).clamp(min=0)) * (shapes > 0)
    free[..., POSITION] = free[..., POSITION].where(varies, steady)
    return values.where(ruled, free)
