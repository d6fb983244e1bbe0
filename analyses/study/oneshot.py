"""One-shot classification. A participant gets one trial of each run, so sees no example twice."""

from string import ascii_uppercase

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from analyses.study.design import PRACTICE, TEST, Design, Trial, generator, on_paper
from analyses.study.options import Options
from cogmodels.errors import UserError
from omniglot import IMAGE_SIZE, is_official, load_runs

MOST_CLASSES, MOST_POOLED = 100, 10_000
LETTERS = tuple(ascii_uppercase[:20])


def design(options: Options) -> Design:
    every, choose = load_runs(options.data), generator("oneshot", options.seed)
    runs = [every[n] for n in choose.permutation(len(every))[: options.trials]]
    tests = [choose.permutation(len(run.answers))[: options.per_run] for run in runs]
    if sum(map(len, tests)) > MOST_POOLED or max(len(r.class_names) for r in runs) > MOST_CLASSES:
        raise UserError(
            f"{options.data}: a study takes at most {MOST_CLASSES} classes a run and "
            f"{MOST_POOLED:,} test images. Give smaller runs, or --per-run."
        )
    trials = _practice(options.practice, choose)
    for run, chosen in zip(runs, tests, strict=True):
        classes, images = on_paper(run.class_images), on_paper(run.test_images[chosen])
        trials += [
            Trial(TEST, run.test_names[n], image, classes, run.class_names, answer, pool=run.name)
            for n, image, answer in zip(chosen, images, run.answers[chosen], strict=True)
        ]
    data = "the official Omniglot runs" if is_official(every) else f"the runs in {options.data}"
    return Design(trials, data, f"It uses {len(runs)} of {len(every)} runs.")


def _practice(count: int, choose: np.random.Generator) -> list[Trial]:
    """Printed letters, so that practice uses up no run."""
    classes = np.stack([_letter(letter, 62, 0) for letter in LETTERS])
    return [
        Trial(PRACTICE, f"letter {LETTERS[n]}", _letter(LETTERS[n], 76, -12), classes, LETTERS, n)
        for n in choose.permutation(len(LETTERS))[:count]
    ]


def _letter(letter: str, size: int, degrees: float) -> np.ndarray:  # uint8 [105, 105]
    paper, font = Image.new("L", (IMAGE_SIZE,) * 2, 255), ImageFont.load_default(size)
    ImageDraw.Draw(paper).text((IMAGE_SIZE / 2,) * 2, letter, 0, font, anchor="mm")
    return np.asarray(paper.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=255))
