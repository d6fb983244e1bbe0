"""New one-shot runs, drawn in the way that the official ones were."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import permutations

import numpy as np

from cogmodels.errors import UserError
from cogmodels.runtime import derive_seed
from omniglot.drawings import Drawing
from omniglot.runs import Run

_Sheet = dict[str, np.ndarray]  # one drawer's images of one alphabet, by character


def sample_runs(
    drawings: Iterable[Drawing], *, count: int, ways: int = 20, seed: int = 0
) -> list[Run]:
    """Draw runs of `ways` characters from one alphabet: one drawer trains, another is tested.

    Alphabets with enough characters take turns. A larger `count` extends the same list of runs.
    """
    if count < 1 or ways < 1:
        raise UserError(f"Cannot draw {count} runs of {ways} classes. Ask for at least 1 of each.")
    alphabets: dict[str, dict[int, _Sheet]] = defaultdict(lambda: defaultdict(dict))
    for drawing in drawings:
        alphabets[drawing.alphabet][drawing.drawer][drawing.character] = drawing.image
    candidates = [
        pairs for name in sorted(alphabets) if (pairs := _drawer_pairs(alphabets[name], ways))
    ]
    if not candidates:
        raise UserError(
            f"No alphabet has {ways} characters drawn by the same two drawers. "
            "Ask for fewer ways, or give other drawings."
        )
    generator = np.random.default_rng(derive_seed("runs", seed))
    turns = generator.permutation(len(candidates))
    runs = []
    for i in range(count):
        pairs = candidates[turns[i % len(turns)]]
        training, test = pairs[generator.integers(len(pairs))]
        characters = generator.choice(sorted(training.keys() & test.keys()), ways, replace=False)
        answers = generator.permutation(ways)
        class_images = np.stack([training[character] for character in characters])
        test_images = np.stack([test[character] for character in characters[answers]])
        runs.append(make_run(f"run{i + 1:02}", class_images, test_images, answers))
    return runs


def make_run(
    name: str,
    class_images: np.ndarray,  # bool [classes, 105, 105]
    test_images: np.ndarray,  # bool [tests, 105, 105]
    answers: np.ndarray,  # int [tests]
) -> Run:
    """A run of images that have no files, named as the official ones are."""
    classes = tuple(f"{name}/training/class{i + 1:02}.png" for i in range(len(class_images)))
    tests = tuple(f"{name}/test/item{i + 1:02}.png" for i in range(len(test_images)))
    return Run(name, classes, class_images, tests, test_images, answers)


def _drawer_pairs(sheets: dict[int, _Sheet], ways: int) -> list[tuple[_Sheet, _Sheet]]:
    pairs = permutations([sheets[drawer] for drawer in sorted(sheets)], 2)
    return [(first, second) for first, second in pairs if len(first.keys() & second.keys()) >= ways]
