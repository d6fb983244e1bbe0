"""numba's compilation, with a cache on disk that is never misread and never needed."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import IndexDataCacheFile

from cogmodels.storage import fingerprint


def kernel(
    function: Callable[..., Any], version: str | bytes = "", **options: Any
) -> Callable[..., Any]:
    """`numba.njit`, kept beside the source or, where that is read-only, in the user's cache folder.

    numba watches only a function's own file. `version` must change with any other that it uses.
    """
    function.__qualname__ += "_" + fingerprint(version, numba.__version__)[:8]
    compiled = numba.njit(**options)(function)
    if compiled is not function:  # as it is under NUMBA_DISABLE_JIT
        with suppress(RuntimeError):  # no folder can be written to, so each process compiles
            compiled.enable_caching()
            compiled._cache._cache_file.__class__ = _LabelledFiles
    return compiled


class _LabelledFiles(IndexDataCacheFile):
    """Machine code that says what it was compiled from, and for which types and processor.

    numba lists a numbered file in its index before writing it, and reuses the numbers. After a
    kill, a full disk or a race, the index alone would lead to other code.
    """

    def save(self, key: object, data: object) -> None:
        with suppress(OSError):  # the work can go on without it
            super().save(key, ((key, self._source_stamp), data))

    def load(self, key: object) -> object:
        label, data = super().load(key) or (None, None)
        return data if label == (key, self._source_stamp) else None
