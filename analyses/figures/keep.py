"""python -m analyses.figures.keep: make a finished analysis the committed one."""

import json
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import tyro

from analyses.figures.results import ANALYSES, COMMITTED, SUMMARY, Run
from cogmodels import cli
from cogmodels.errors import UserError


def keep(analysis: str, folder: Path, /, *, into: Path = COMMITTED) -> None:
    """Copy an analysis's small tables and its summary, without the machine's paths.

    Args:
        analysis: Its name, such as matrix_tables.
        folder: Its --out.
        into: The folder that holds one for each analysis.
    """
    # Imported after parsing, so that --help does not wait for them.
    from analyses.figures.recompute import LOCAL, defaults
    from cogmodels.storage import atomic_path

    if analysis not in ANALYSES:
        raise UserError(f"There is no analysis {analysis}. Choose from {' '.join(ANALYSES)}.")
    run = Run(analysis, folder)
    summary, names = _without_paths(run.summary()), run.table_names()
    usual = defaults(analysis)
    if not names or summary["settings"].keys() - usual.keys():
        raise UserError(f"{folder}: was not written by today's {analysis}. Give its --out.")
    summary["settings"] |= {name: usual[name] for name in LOCAL & summary["settings"].keys()}
    files = {f"{name}.csv": (folder / f"{name}.csv").read_bytes() for name in names}
    files[SUMMARY] = (json.dumps(summary, indent=2) + "\n").encode()
    for name, content in files.items():
        with atomic_path(into / analysis / name) as temporary:
            temporary.write_bytes(content)
    for name in set(ANALYSES[analysis].tables) - set(names):
        (into / analysis / f"{name}.csv").unlink(missing_ok=True)  # it would pass for this run's
    print(f"Wrote {', '.join(files)} in {into / analysis}")


def _without_paths(value: Any) -> Any:
    """An absolute path keeps only its last part."""
    if isinstance(value, dict):
        return {_without_paths(name): _without_paths(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_without_paths, value))
    if isinstance(value, str):
        paths = PurePosixPath(value), PureWindowsPath(value)
        return next((path.name for path in paths if path.is_absolute()), value)
    return value


if __name__ == "__main__":
    cli.run(lambda: tyro.cli(keep, prog="python -m analyses.figures.keep"))
