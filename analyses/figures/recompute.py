"""From the settings in a summary back to the command that made it, and running that again."""

import json
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

from analyses.figures.catalogue import Entry
from analyses.figures.options import Options
from analyses.figures.results import ANALYSES, COMMITTED, Run
from cogmodels.datasets import data_folder
from cogmodels.errors import UserError

_WORK = "workers", "scheduler", "cache", "no_cache"
# Settings that say where work is done. They belong to a machine, not to a result.
LOCAL = {"out", "device", "devices", "compile", *_WORK}


def defaults(analysis: str) -> dict[str, Any]:
    """An analysis's default settings, as a summary would hold them."""
    options = import_module(f"analyses.{ANALYSES[analysis].module}.options").Options()
    return json.loads(json.dumps(asdict(options), default=str))


def arguments(run: Run, entries: list[Entry], **local: object) -> list[str]:
    """For python: the run's analysis, with each setting that is not the default.

    It does only as much as `entries` show.
    """
    settings = {
        name: value for name, value in run.summary()["settings"].items() if name not in LOCAL
    }
    if tables := sorted({name for entry in entries for name in entry.tables}):
        settings["tables"] = tables
    usual = defaults(run.analysis)
    settings |= ANALYSES[run.analysis].unshown
    settings |= {name: value for name, value in local.items() if name in usual}
    return ["-m", f"analyses.{ANALYSES[run.analysis].module}", *_flags(settings, usual)]


def command(run: Run, entry: Entry) -> str:
    return shlex.join(["python", *arguments(run, [entry])])


def recompute(analysis: str, entries: list[Entry], folder: Path, options: Options) -> None:
    run = Run(analysis, COMMITTED / analysis)
    local = {name: getattr(options, name) for name in _WORK}
    # A committed summary names people's responses without their folder.
    local["humans"] = [data_folder() / name for name in run.summary()["settings"].get("humans", [])]
    words = arguments(run, entries, **local)
    words += ["--out", str(folder.absolute())]
    line = shlex.join(["python", *words])
    print(f"Running {line}", flush=True)
    if subprocess.run([sys.executable, *words], check=False).returncode:
        raise UserError(f"Not recomputed: `{line}` failed, and its last line says why.")


def _flags(settings: dict[str, Any], usual: dict[str, Any], prefix: str = "--") -> Iterator[str]:
    for name, value in settings.items():
        flag = name.replace("_", "-")
        if value == usual.get(name):
            continue
        if isinstance(value, dict):
            yield from _flags(value, usual.get(name, {}), f"{prefix}{flag}.")
        elif isinstance(value, bool):
            yield prefix + "no-" * (not value) + flag
        else:
            yield prefix + flag
            yield from map(str, value if isinstance(value, list) else [value])
