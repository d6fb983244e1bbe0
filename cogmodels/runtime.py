"""Seeds, and the record of what a command ran on."""

import dataclasses
import json
import os
import platform
import re
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from cogmodels.storage import atomic_path, fingerprint

_PACKAGES = "cogmodels numba numpy pyro-ppl scikit-image scikit-learn scipy torch"


def derive_seed(*parts: object) -> int:
    """A seed that depends only on `parts`, and is small enough for any generator (32 bits)."""
    return int(fingerprint(*parts)[:8], 16)


def write_summary(
    path: str | Path,
    *,
    figures: dict[str, Any],
    settings: object,
    seed: int | None,
    data_fingerprint: str | None,
    seconds: float,
) -> None:
    """Write a command's results as JSON, with all that is needed to get them again."""
    summary = {
        "figures": figures,
        "settings": settings,
        "seed": seed,
        "data_fingerprint": data_fingerprint,
        "seconds": round(seconds, 2),
        "versions": versions(),
        "hardware": hardware(),
    }
    with atomic_path(path) as temporary:
        temporary.write_text(json.dumps(summary, indent=2, default=_plain) + "\n")


def versions() -> dict[str, str]:
    """The versions of Python and of the installed packages that results depend on."""
    found = {"python": platform.python_version()}
    for package in _PACKAGES.split():
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def hardware() -> dict[str, Any]:
    """The system, the processor and the number of cores that this process may use."""
    processor = platform.processor() or platform.machine()
    with suppress(OSError):  # only Linux has this file, and there platform gives no model
        if model := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            processor = model[1]
    return {"system": platform.platform(), "processor": processor, "cores": joblib.cpu_count()}


def _plain(value: object) -> object:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if hasattr(value, "to_json"):  # a pandas table, whose empty cells must become null
        return json.loads(value.to_json(orient="records"))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"cannot write a {type(value).__name__} as JSON")
