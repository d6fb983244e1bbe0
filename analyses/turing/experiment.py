"""Let each form of BPL do a task, and put every drawing before the judge."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import bpl
from analyses.turing.features import features
from analyses.turing.judge import verdicts
from analyses.turing.options import Options
from analyses.turing.standard import redraw, standard_lines
from analyses.turing.tasks import PEOPLE, Task
from bpl.parsing import skeleton
from cogmodels.jobs import cached_map
from cogmodels.runtime import derive_seed, versions
from cogmodels.storage import Arrays, fingerprint, source_fingerprint
from cogmodels.trials import trial_table

PLAIN = "BPL, plain prior"


@dataclass(frozen=True, eq=False)
class Standardised:
    images: np.ndarray  # bool [groups, drawings, 105, 105]
    features: np.ndarray  # [groups, drawings, features]


def model_drawings(
    task: Task, library: bpl.Library, options: Options
) -> Iterator[tuple[str, np.ndarray]]:
    """Each agent's name, and as many drawings [groups, drawings, 105, 105] as people made."""
    for lesion in dict.fromkeys(options.lesions):
        prior = bpl.lesion(library, lesion)
        yield prior.title, draw(task, options.work_options() | {"library": prior})
        if lesion == "none" and task.name != "exemplars":
            yield PLAIN, draw(task, options.work_options() | {"library": prior, "reuse": False})


def draw(task: Task, arguments: dict[str, Any]) -> np.ndarray:
    """As many drawings as people made. `arguments` go to `bpl.exemplars` or `bpl.concepts`."""
    groups, each = task.drawn[PEOPLE].shape[:2]
    if task.shown is None:
        images = bpl.concepts(None, groups * each, **arguments).images[:, 0]
        return np.stack(np.split(images, groups))
    if task.name == "exemplars":
        return bpl.exemplars(task.shown[:, 0], each, **arguments).images
    seeded: list[dict[str, Any]] = [
        arguments | {"seed": derive_seed(arguments["seed"], n)} for n in range(groups)
    ]
    pairs = zip(task.shown, seeded, strict=True)
    return np.stack([bpl.concepts(examples, each, **own).images[:, 0] for examples, own in pairs])


def standardise(drawings: np.ndarray, options: Options) -> Standardised:  # [groups, drawings, ...]
    work = options.work_options()
    code = [source_fingerprint(Path(file).parent) for file in (__file__, skeleton.__file__)]
    common = fingerprint(code, versions())
    results = cached_map(
        _standardise_group,
        drawings,
        keys=[fingerprint(common, group) for group in drawings],
        cache=work["cache"] and work["cache"] / "turing",
        workers=work["workers"],
        description="Standardising",
    )
    return Standardised(
        *(np.stack([one[name] for one in results]) for name in ("images", "features"))
    )


def _standardise_group(images: np.ndarray) -> Arrays:
    lines = [standard_lines(image) for image in images]
    return {
        "images": np.stack(list(map(redraw, lines))),
        "features": np.stack(list(map(features, lines))),
    }


def judge_trials(
    task: str, agent: str, people: Standardised, machine: Standardised
) -> pd.DataFrame:
    """The judge's verdict on each of people's drawings, and then on each of the agent's."""
    groups, places = np.indices(people.features.shape[:2]).reshape(2, -1)
    taken = verdicts(
        np.concatenate(people.features), np.concatenate(machine.features), groups
    ).ravel()
    table = trial_table(
        np.column_stack([~taken, taken]),
        np.repeat([0, 1], len(groups)),
        agent="machine judge",
        condition=f"{task}: {agent}",
        items=[
            f"{by}/{g + 1}/{n + 1}"
            for by in (PEOPLE, agent)
            for g, n in zip(groups, places, strict=True)
        ],
        options=["person", "machine"],
        probabilistic=False,
    )
    return table.assign(task=task, model=agent, group=np.tile(groups, 2) + 1)
