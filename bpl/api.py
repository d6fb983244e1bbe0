"""Parsing and one-shot classification, as the package offers them.

An image is a path, array or Pillow image, which `omniglot.see` reads, or an earlier parse.
`library` defaults to the shipped one. `workers` is a number of processes, by default one a core, or
the address of a Dask scheduler. With a `cache` folder, finished work is kept and reused. Neither
changes the result.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.special import log_softmax

from bpl.images import ImageLike, Images, image_of, named_inputs
from bpl.inference.posterior import Posterior
from bpl.library import Library, load_library
from bpl.marks.likelihood import load_likelihood
from bpl.saved import parse_unless_saved
from bpl.settings import MODELS, Settings
from bpl.work import Execution, compare_all
from cogmodels.errors import UserError
from cogmodels.jobs import Workers
from omniglot.limits import MAX_PAIRS

THOROUGH = Settings()


@dataclass(frozen=True, eq=False)
class Classification:
    """Test images scored against one example of each class."""

    two_way_scores: np.ndarray  # [tests, classes] log-probabilities, up to a constant for each test
    class_posteriors: list[Posterior]
    test_posteriors: list[Posterior]
    likelihood_fingerprint: str | None  # None for pixels

    @property
    def scores(self) -> np.ndarray:  # [tests, classes]
        """The log-probability of each class, if all were equally likely beforehand."""
        return log_softmax(self.two_way_scores, axis=1)

    @property
    def choices(self) -> np.ndarray:  # [tests]
        """The index of each test image's best class."""
        return self.two_way_scores.argmax(1)


def _library(library: Library | None, settings: Settings) -> Library:
    library = library or load_library()
    return library if settings.warp else library.without_warp()


def parse_images(
    images: Images,
    *,
    library: Library | None = None,
    settings: Settings = THOROUGH,
    seed: int = 0,
    workers: Workers = None,
    cache: Path | str | None = None,
    progress: bool = False,
) -> list[Posterior]:
    """The posterior over programs for each image."""
    execution = Execution(workers, cache, progress)
    return parse_unless_saved(
        _library(library, settings), named_inputs(images), settings.parse, seed, execution
    )


def parse(
    image: ImageLike,
    *,
    library: Library | None = None,
    settings: Settings = THOROUGH,
    seed: int = 0,
) -> Posterior:
    """The posterior over programs for one image."""
    return parse_images([image], library=library, settings=settings, seed=seed)[0]


def _unless_sampled_otherwise(one: np.ndarray | Posterior, count: int) -> np.ndarray | Posterior:
    other = isinstance(one, Posterior) and len(one.type_samples.layout) != count * len(one.programs)
    return image_of(one) if other else one


def classify_runs(
    runs: Sequence[tuple[Images, Images]],
    *,
    library: Library | None = None,
    settings: Settings | None = None,
    seed: int = 0,
    workers: Workers = None,
    cache: Path | str | None = None,
    progress: bool = False,
) -> list[Classification]:
    """Classify several runs, each given as its classes' examples and its test images.

    `bpl.MODELS` has the `settings` of each form of the model. The default is "bpl" or, with a
    lesion, "bpl-pixels": the learned likelihood would bring back what a lesion takes away.
    """
    settings = settings or MODELS["bpl-pixels" if library and library.lesion != "none" else "bpl"]
    library, execution = _library(library, settings), Execution(workers, cache, progress)
    name = settings.refit.likelihood
    likelihood = None if name == "pixels" else load_likelihood(name)
    named = [
        (named_inputs(classes, "class"), named_inputs(tests, "test")) for classes, tests in runs
    ]
    if (pairs := sum(len(classes) * len(tests) for classes, tests in named)) > MAX_PAIRS:
        raise UserError(
            f"{pairs:,} pairs of a class and a test image are over the limit of {MAX_PAIRS:,}. "
            "Give the test images a part at a time."
        )
    every = [image for classes, tests in named for image in classes + tests]
    if not likelihood:  # pixels need the types that a lighter parse has not sampled
        wanted = settings.parse.type_samples
        every = [(name, _unless_sampled_otherwise(one, wanted)) for name, one in every]
    found = iter(parse_unless_saved(library, every, settings.parse, seed, execution))
    parsed = [[list(islice(found, len(images))) for images in run] for run in named]
    trials = [(classes, test) for classes, tests in parsed for test in tests]
    rows = iter(compare_all(library, likelihood, trials, settings.refit, seed, execution))
    learned = likelihood.fingerprint if likelihood else None
    return [
        Classification(np.stack(list(islice(rows, len(tests)))), classes, tests, learned)
        for classes, tests in parsed
    ]


def classify(classes: Images, tests: Images, **options: object) -> Classification:
    """Classify test images, given one example of each class. Options are `classify_runs`'s."""
    return classify_runs([(classes, tests)], **options)[0]  # type: ignore[arg-type]
