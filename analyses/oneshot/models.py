"""The models that can take the trials, behind one signature."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from matplotlib.axes import Axes

from analyses.oneshot.options import Options
from bpl.settings import MODELS
from cogmodels.errors import UserError
from cogmodels.storage import fingerprint
from copinet.networks.settings import ONE_SHOT
from omniglot import Run, seen_trials

Picture = Callable[[Axes], object]
Subject = TypeVar("Subject")

TITLES = {
    "bpl": "BPL",
    "bpl-quick": "BPL, quick",
    "bpl-pixels": "BPL on pixels",
    "bpl-2015": "BPL as in 2015",
    "hausdorff": "Modified Hausdorff",
    "convnet": "Convnet",
    "siamese": "Siamese network",
    "contrast": "Contrast network",
}


@dataclass(frozen=True)
class Response:
    """A model's work on one run, with a way to draw each image as the model saw it."""

    scores: np.ndarray  # [tests, classes], higher is better
    class_pictures: list[Picture]
    test_pictures: list[Picture]


@dataclass(frozen=True)
class Outcome:
    agent: str  # for the trial table
    title: str
    responses: list[Response]  # one for each run
    probabilistic: bool  # whether the scores are log-probabilities
    picture_note: str = ""
    provenance: dict[str, Any] = field(default_factory=dict)
    warning: str = ""

    @property
    def label(self) -> str:
        return self.title + " (trained on these images)" * bool(self.warning)


def take_trials(runs: Sequence[Run], options: Options) -> Outcome:
    if options.model in MODELS:
        return _run_bpl(runs, options)
    if options.model not in TITLES and not Path(options.model).exists():
        raise UserError(
            f"--model {options.model}: no such model or file. Choose from {', '.join(TITLES)}."
        )
    if options.lesion != "none":
        raise UserError(f"--lesion applies to BPL, not to {options.model}. Leave it out.")
    return (
        _run_hausdorff(runs) if options.model == "hausdorff" else _run_network(runs, options.model)
    )


def _run_bpl(runs: Sequence[Run], options: Options) -> Outcome:
    import bpl  # loads torch
    from bpl.pictures import draw_parse

    library, settings = options.load_library(), options.settings_of(options.model)
    title = library.title.replace("BPL", TITLES[options.form(options.model)], 1)
    notes = [Path(options.library).name] if options.library else []
    provenance: dict[str, Any] = {
        "library_fingerprint": library.fingerprint,
        "model_settings": settings,
    }
    if settings != MODELS[options.form(options.model)]:
        notes.append("changed settings")
    seen = 0
    if (name := settings.refit.likelihood) != "pixels":
        likelihood = bpl.load_likelihood(name)
        seen = seen_trials(likelihood.seen, runs)
        provenance |= {
            "likelihood": likelihood.origin | {"fingerprint": likelihood.fingerprint},
            "trials_seen_in_training": seen,
        }
        if (
            name == "marks" and options.library
        ):  # a small library must not pass for all that was learned
            notes.append(f"likelihood from {len(likelihood.origin['alphabets'])} alphabets")
    named = [
        (
            dict(zip(run.class_names, run.class_images, strict=True)),
            dict(zip(run.test_names, run.test_images, strict=True)),
        )
        for run in runs
    ]
    classifications = bpl.classify_runs(
        named, library=library, settings=settings, **options.work_options()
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
        options.agent(options.model),
        title + f" ({'; '.join(notes)})" * bool(notes),
        responses,
        probabilistic=True,
        picture_note="Each image is shown with its best parse.",
        provenance=provenance,
        warning=_seen_warning("BPL's likelihood", seen, runs),
    )


def _run_hausdorff(runs: Sequence[Run]) -> Outcome:
    from analyses.hausdorff import hausdorff_distances  # loads numba

    responses = [
        _from_pixels(run, -hausdorff_distances(run.class_images, run.test_images)) for run in runs
    ]
    return Outcome("hausdorff", TITLES["hausdorff"], responses, probabilistic=False)


def _run_network(runs: Sequence[Run], model: str) -> Outcome:
    from copinet.networks.models import load_model, weights_of  # loads torch
    from copinet.oneshot import classify

    loaded = load_model(model, kind=ONE_SHOT)
    seen, network = seen_trials(loaded.seen, runs), loaded.network
    return Outcome(
        model,
        TITLES[type(network).__name__.lower()] + f" ({Path(model).name})" * (model not in TITLES),
        [_from_pixels(run, classify(network, run.class_images, run.test_images)) for run in runs],
        probabilistic=True,
        provenance={
            "weights_fingerprint": fingerprint(weights_of(network)),
            "training": loaded.training,
            "trials_seen_in_training": seen,
        },
        warning=_seen_warning(model, seen, runs),
    )


def _seen_warning(model: str, seen: int, runs: Sequence[Run]) -> str:
    trials = sum(len(run.answers) for run in runs)
    return bool(seen) * (
        f"warning: {model} was trained on images of {seen:,} of these {trials:,} trials, so its "
        "error here is too low for one-shot learning. Use alphabets that it has not seen."
    )


def _from_pixels(run: Run, scores: np.ndarray) -> Response:
    return Response(
        scores,
        [_picture(_draw_image, image) for image in run.class_images],
        [_picture(_draw_image, image) for image in run.test_images],
    )


def _picture(draw: Callable[[Axes, Subject], object], subject: Subject) -> Picture:
    return lambda ax: draw(ax, subject)


def _draw_image(ax: Axes, image: np.ndarray) -> None:  # bool [105, 105]
    ax.imshow(image, cmap="gray_r", vmin=0, vmax=1)
