"""Sheets of the trials that a model got wrong: test image, right class, chosen class."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

import pandas as pd
from matplotlib.figure import Figure

from analyses.oneshot.data import Benchmark
from analyses.oneshot.models import Outcome, Picture
from cogmodels import style

_COLUMNS, _PER_PAGE, _PAGES = 3, 24, 4
MAX_ERRORS = _PER_PAGE * _PAGES

# Inches. Placing the axes directly takes a fraction of a layout engine's time.
_PANEL, _GAP, _TRIAL_WIDTH, _TRIAL_HEIGHT, _HEADING = 0.9, 0.04, 3.05, 1.35, 0.55
_ROLES = (("test", "0.3"), ("right", style.RIGHT), ("chosen", style.WRONG))


@dataclass(frozen=True)
class _Error:
    title: str
    names: tuple[str, str, str]  # in the order of _ROLES
    pictures: tuple[Picture, Picture, Picture]


def save_error_sheets(
    folder: Path, benchmark: Benchmark, outcome: Outcome, trials: pd.DataFrame
) -> list[Path]:
    """Write the first `MAX_ERRORS` errors as errors.png, errors-2.png and so on."""
    wrong = trials[trials["correct"] == 0]
    errors = list(islice(_errors(benchmark, outcome, wrong), MAX_ERRORS))
    pages = [errors[i : i + _PER_PAGE] for i in range(0, len(errors), _PER_PAGE)] or [[]]
    paths = [folder / "errors.png", *(folder / f"errors-{n}.png" for n in range(2, _PAGES + 1))]
    for i, (page, path) in enumerate(zip(pages, paths, strict=False)):
        note = f"No errors in {len(trials)} trials."
        if page:
            shown = f"{i * _PER_PAGE + 1} to {i * _PER_PAGE + len(page)} of {len(wrong)}"
            note = f"Errors {shown}, in {len(trials)} trials. {outcome.picture_note}".strip()
        if len(wrong) > MAX_ERRORS:
            note += f" Only the first {MAX_ERRORS} are drawn; trials.csv lists all."
        _save_page(path, page, f"{outcome.title} on {benchmark.description}", note)
    for stale in paths[len(pages) :]:  # an earlier command's, which would pass for this one's
        stale.unlink(missing_ok=True)
    return paths[: len(pages)]


def _errors(benchmark: Benchmark, outcome: Outcome, wrong: pd.DataFrame) -> Iterator[_Error]:
    for run, response in zip(benchmark.runs, outcome.responses, strict=True):
        for trial in wrong[wrong["run"] == run.name].itertuples():
            title = style.shorten(run.name, 24)
            if outcome.probabilistic:
                title += f"   P(right) = {trial.p_answer:.2g}"
            pictures = (
                response.test_pictures[run.test_names.index(trial.item)],
                response.class_pictures[run.class_names.index(trial.answer)],
                response.class_pictures[run.class_names.index(trial.choice)],
            )
            yield _Error(title, (trial.item, trial.answer, trial.choice), pictures)


def _save_page(path: Path, errors: Sequence[_Error], title: str, note: str) -> None:
    height = _HEADING + math.ceil(len(errors) / _COLUMNS) * _TRIAL_HEIGHT
    with style.figure_at(path, _COLUMNS * _TRIAL_WIDTH, height) as figure:
        figure.text(0, 1, title, va="top", size=11)
        figure.text(0, 1 - 0.24 / height, note, va="top")
        for i, error in enumerate(errors):
            row, column = divmod(i, _COLUMNS)
            top = height - _HEADING - row * _TRIAL_HEIGHT
            _draw_error(figure, error, left=column * _TRIAL_WIDTH, top=top)


def _draw_error(figure: Figure, error: _Error, *, left: float, top: float) -> None:
    width, height = figure.get_size_inches()
    figure.text(left / width, (top - 0.1) / height, error.title, weight="bold", size=7.5)
    for i, (role, colour) in enumerate(_ROLES):
        x, y = left + i * (_PANEL + _GAP), top - 0.15 - _PANEL
        ax = figure.add_axes((x / width, y / height, _PANEL / width, _PANEL / height))
        error.pictures[i](ax)
        ax.set_axis_on()
        ax.set(xticks=[], yticks=[], title="")
        ax.spines[:].set(visible=True, color=colour, linewidth=0.8)
        name = style.shorten(PurePosixPath(error.names[i]).stem, 9)
        ax.set_xlabel(f"{role}: {name}", color=colour, size=6.5, labelpad=2)
