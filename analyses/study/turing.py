"""The visual Turing tests: which of two was drawn by a machine?

No drawing is used twice. If one person's drawings met two conditions' in the same site, the
picture that came twice would be the person's.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from tqdm import tqdm

import bpl
from analyses.study.design import PRACTICE, TEST, Design, Trial, generator, in_turns, on_paper
from analyses.study.movies import MOST_STROKES, movie
from analyses.study.options import MOST_PRACTICE, MOST_TRIALS, Options
from analyses.turing.experiment import draw
from analyses.turing.humans import DRAWERS
from analyses.turing.options import Options as Drawing
from analyses.turing.standard import redraw, standard_lines
from analyses.turing.tasks import ORIGINAL, PEOPLE, Task, intact_library, load_tasks
from cogmodels.errors import UserError
from cogmodels.runtime import derive_seed
from omniglot import load_drawings

RULE = 190  # the grey of the lines in a grid


@dataclass(frozen=True)
class Slot:
    """Where a trial's drawings come from, and who draws for the machine."""

    group: int
    grid: int
    phase: str
    condition: str


def design(options: Options) -> Design:
    library = intact_library(options.library)
    work = Drawing(
        data=options.data or ("evaluation" if options.task == "dynamic" else Drawing.data),
        tasks=(options.task,),  # type: ignore[arg-type]
        groups=MOST_TRIALS + MOST_PRACTICE,
        seed=derive_seed("drawings", options.seed),
        workers=options.workers,
        scheduler=options.scheduler,
    )
    return (_dynamic if options.task == "dynamic" else _still)(options, work, library)


def _still(options: Options, work: Drawing, library: bpl.Library) -> Design:
    (task,), data = load_tasks(work, library.origin["alphabets"])
    side = 3 if task.name == "exemplars" else 2
    groups, each = task.drawn[PEOPLE].shape[:2]
    trials = []
    for condition, slots in _deal(options, groups, each // side**2, ORIGINAL in task.drawn):
        rows = sorted({slot.group for slot in slots})
        person, shown = task.drawn[PEOPLE][rows], None if task.shown is None else task.shown[rows]
        if condition == "original":
            machine = task.drawn[ORIGINAL][rows]
        else:
            part = Task(task.name, shown, {PEOPLE: person})
            machine = draw(part, _arguments(work, library, condition))
        for slot in tqdm(slots, "Redrawing", leave=False, delay=2):
            row, cells = rows.index(slot.group), slice(slot.grid * side**2, None)
            pair = np.stack([_grid(one[row, cells][: side**2], side) for one in (person, machine)])
            prompt = None if shown is None else _grid(shown[row], len(shown[row]))
            name = {
                "exemplars": f"character {slot.group + 1}",
                "alphabet": f"alphabet {slot.group + 1}/grid {slot.grid + 1}",
                "unconstrained": f"grid {slot.group + 1}",
            }[task.name]
            trials.append(Trial(slot.phase, name, prompt, pair, DRAWERS, 1, condition))
    return Design(trials, data)


def _dynamic(options: Options, work: Drawing, library: bpl.Library) -> Design:
    """The model sees one person's drawing of a character, and meets another person's pen."""
    choose, characters = generator("dynamic", options.seed), defaultdict(list)
    drawings = load_drawings(work.data, strokes=True)
    for one in (drawings[n] for n in choose.permutation(len(drawings))):
        unseen = one.alphabet not in library.origin["alphabets"]
        if unseen and len(one.strokes or ()) <= MOST_STROKES:
            characters[one.alphabet, one.character].append(one)
    pairs = [drawn[:2] for drawn in characters.values() if len(drawn) > 1]
    if not pairs:
        raise UserError(
            f"{work.data}: has no character, drawn twice, of an alphabet that the library has not "
            "seen. Give other data, or such a pair as --data small2 --library small1."
        )
    trials = []
    for condition, slots in _deal(options, len(pairs), 1, has_original=False):
        targets = np.stack([pairs[slot.group][0].image for slot in slots])
        copies = bpl.exemplars(targets, 1, **_arguments(work, library, condition))
        for n, slot in enumerate(slots):
            person = pairs[slot.group][1]
            pair = np.stack([movie(s or (), choose) for s in (person.strokes, copies.strokes(n))])
            name = f"{person.alphabet} {person.character}"
            prompt = _grid(targets[n : n + 1], 1)
            trials.append(Trial(slot.phase, name, prompt, pair, DRAWERS, 1, condition))
    return Design(trials, f"drawings of unseen alphabets in {work.data}")


def _deal(
    options: Options, groups: int, grids: int, has_original: bool
) -> Iterator[tuple[str, list[Slot]]]:
    """Each condition's slots. Conditions take turns within a group that has several grids."""
    conditions = options.design["conditions"]
    if "original" in conditions and not has_original:
        raise UserError(
            "The original model's drawings are still ones, in the paper's stimuli only."
        )
    places = in_turns(np.ndindex(groups, grids), lambda place: place[0], options.seed)
    tests = places[options.practice :][: options.trials]
    if len(tests) < len(conditions):
        raise UserError(
            f"There are {len(tests)} test trials for {len(conditions)} conditions. Give more data, "
            "a higher --count or less --practice."
        )
    rank = generator("conditions", options.seed).permutation(groups)
    slots = [
        Slot(group, grid, phase, conditions[n % len(conditions)])
        for phase, some in [(PRACTICE, places[: options.practice]), (TEST, tests)]
        for n, (group, grid) in enumerate(sorted(some, key=lambda place: rank[place[0]]))
    ]
    for condition in conditions:
        yield condition, [slot for slot in slots if slot.condition == condition]


def _arguments(work: Drawing, library: bpl.Library, condition: Any) -> dict[str, Any]:
    lesioned = library if condition in ("intact", "plain") else bpl.lesion(library, condition)
    plain = {"reuse": False} if condition == "plain" else {}
    # With one seed, conditions that differ little would invent the same characters.
    own = {"library": lesioned, "seed": derive_seed(work.seed, condition)}
    return work.work_options() | own | plain


def _grid(images: np.ndarray, columns: int) -> np.ndarray:  # bool [drawings, side, side] -> uint8
    """Every drawing is redrawn at one size with one pen, whoever made it."""
    standard = np.stack([redraw(standard_lines(image)) for image in images])
    cells = np.pad(on_paper(standard), ((0, 0), (1, 0), (1, 0)), constant_values=RULE)
    rows = [np.hstack(row) for row in cells.reshape(-1, columns, *cells.shape[1:])]
    return np.pad(np.vstack(rows), (0, 1), constant_values=RULE)
