"""How the numba kernels are compiled."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit

from cogmodels.storage import source_fingerprint


@cache
def _ink_version() -> str:
    return source_fingerprint(Path(__file__).parent / "ink")[:8]


def compiled(function: Callable[..., Any], parallel: bool = False) -> Callable[..., Any]:
    """Compile on first use, and keep the result on disk.

    numba watches only a function's own file, but the ink kernel spans several: so their version is
    made part of the name. There is no fastmath, under which code rounds differently when just
    compiled than when loaded, and a result would depend on which worker had computed it.
    """
    function.__qualname__ += f"_{_ink_version()}"
    return njit(cache=True, error_model="numpy", parallel=parallel)(function)
