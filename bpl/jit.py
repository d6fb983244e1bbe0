"""How the numba kernels are compiled."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from cogmodels.kernels import kernel
from cogmodels.storage import source_fingerprint


@cache
def _version(folder: Path) -> str:
    return source_fingerprint(folder)


def compiled(function: Callable[..., Any], parallel: bool = False) -> Callable[..., Any]:
    """Compile on first use, and keep the result on disk until a file of its folder changes.

    There is no fastmath, under which code rounds differently when just compiled than when loaded,
    and a result would depend on which worker had computed it.
    """
    version = _version(Path(function.__code__.co_filename).parent)
    return kernel(function, version, error_model="numpy", parallel=parallel)
