"""The models that can take the trials, behind one signature."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes

from analyses.oneshot.options import Options
from omniglot import Run

Picture = Callable[[Axes], object]
Subject = TypeVar("Subject")


@dataclass(frozen=True)
class Response:
    """A model's work on one run, with a way to draw each image as the model saw it."""

    scores: np.ndarray  # [tests, classes], higher is better
    class_pictures: list[Picture]
    test_pictures: list[Picture]


@dataclass(frozen=True)
class Outcome:
    agent: str  # as --model names it
    responses: list[Response]  # one for each run
    probabilistic: bool  # whether the scores are log-probabilities
    picture_note: str = ""
    provenance: dict[str, str] = field(default_factory=dict)


def run_bpl(runs: Sequence[Run], options: Options) -> Outcome:
    import bpl  # loads torch
    from bpl.pictures import draw_parse

    library = bpl.load_library(options.library)
    named = [
        (
            dict(zip(run.class_names, run.class_images, strict=True)),
            dict(zip(run.test_names, run.test_images, strict=True)),
        )
        for run in runs
    ]
    classifications = bpl.classify_runs(
        named, library=library, settings=options.settings, **options.work_options()
    )
    responses = [
        Response(
            result.scores,
            [_picture(draw_parse, posterior) for posterior in result.class_posteriors],
            [_picture(draw_parse, posterior) for posterior in result.test_posteriors],
        )
        for result in classifications
    ]
    return Outcome(
        "bpl",
        responses,
        probabilistic=True,
        picture_note="Each image is shown with its best parse.",
        provenance={"library_fingerprint": library.fingerprint},
    )


def run_hausdorff(runs: Sequence[Run], options: Options) -> Outcome:
    from analyses.hausdorff import hausdorff_distances  # loads numba

    responses = [
        Response(
            -hausdorff_distances(run.class_images, run.test_images),
            [_picture(_draw_image, image) for image in run.class_images],
            [_picture(_draw_image, image) for image in run.test_images],
        )
        for run in runs
    ]
    return Outcome("hausdorff", responses, probabilistic=False)


def _picture(draw: Callable[[Axes, Subject], object], subject: Subject) -> Picture:
    return lambda ax: draw(ax, subject)


def _draw_image(ax: Axes, image: np.ndarray) -> None:  # bool [105, 105]
    ax.imshow(image, cmap="gray_r", vmin=0, vmax=1)


MODELS = {"bpl": run_bpl, "hausdorff": run_hausdorff}
TITLES = {"bpl": "BPL", "hausdorff": "Modified Hausdorff"}
