"""Make the chosen figures, one by one. One that cannot be made does not stop the others."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from analyses.figures.catalogue import FIGURES
from analyses.figures.exhibit import Exhibit, Inputs
from analyses.figures.latex import latex_table
from analyses.figures.options import Options
from analyses.figures.page import page
from analyses.figures.recompute import command, recompute
from analyses.figures.results import ANALYSES, COMMITTED, Run
from cogmodels.errors import UserError
from cogmodels.storage import atomic_path, claimed
from cogmodels.trials import write_trials

PAGE, RECOMPUTED = "index.html", "recomputed"
_MARK = ".figures"  # in a folder that this command began


def make_all(options: Options, report: Callable[[str], object]) -> list[str]:
    """Write the figures and the page. Gives the names of those that could not be made."""
    # A paper's own folder is likely to have a table1.tex or a figure2.pdf.
    with claimed(options.out, _MARK):
        (options.out / _MARK).touch()
        return _make_all(options, report)


def _make_all(options: Options, report: Callable[[str], object]) -> list[str]:
    folder, source = COMMITTED, "the committed results"
    if options.recompute:
        folder, source = options.out / RECOMPUTED, "results recomputed at the committed settings"
    inputs = Inputs(options.work_options(), {name: Run(name, folder / name) for name in ANALYSES})
    failures = _recompute_all(options, inputs) if options.recompute else {}

    outcomes: dict[str, Exhibit | str] = {}
    commands = {}
    for name in options.chosen:
        entry = FIGURES[name]
        try:
            if entry.analysis in failures:  # an earlier run's tables must not pass for new ones
                raise failures[entry.analysis]
            outcomes[name] = make(options.out / name, inputs)
            if entry.analysis:
                commands[name] = command(inputs.runs[entry.analysis], entry)
            report(f"  {name}")
        except UserError as error:
            outcomes[name] = str(error)
            report(f"  {name}: left out. {error}")
    _write(options.out / PAGE, page(options.out, outcomes, commands, source))
    return [name for name, outcome in outcomes.items() if isinstance(outcome, str)]


def make(path: Path, inputs: Inputs) -> Exhibit:
    """The figure that has this path's name, with its tables."""
    entry = FIGURES[path.name]
    module, function = entry.maker.split(".")
    exhibit = getattr(import_module(f"analyses.figures.{module}"), function)(path, inputs)
    if exhibit.table is not None:
        write_trials(path.with_suffix(".csv"), exhibit.data)
        _write(path.with_suffix(".tex"), latex_table(exhibit.table, exhibit.caption, path.name))
    return exhibit


def _recompute_all(options: Options, inputs: Inputs) -> dict[str | None, UserError]:
    failures: dict[str | None, UserError] = {}
    for analysis, run in inputs.runs.items():
        entries = [FIGURES[name] for name in options.chosen if FIGURES[name].analysis == analysis]
        try:
            if entries:
                recompute(analysis, entries, run.folder, options)
        except UserError as error:
            failures[analysis] = error
    return failures


def _write(path: Path, text: str) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8")
