"""How the numba kernels are compiled."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from cogmodels.kernels import kernel
from cogmodels.storage import source_fingerprint


@cache
def _ink_version() -> str:
    return source_fingerprint(Path(__file__).parent / "ink")


def compiled(function: Callable[..., Any], parallel: bool = False) -> Callable[..., Any]:
    """Compile on first use, and keep the result on disk until any file of the ink kernel changes.

    There is no fastmath, under which code rounds differently when just compiled than when loaded,
    and a result would depend on which worker had computed it.
    """
    return kernel(function, _ink_version(), error_model="numpy", parallel=parallel)
