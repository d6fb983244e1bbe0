"""How the numba kernels are compiled."""

from numba import njit

# No fastmath: with it, code rounds differently when just compiled than when loaded from the cache,
# and a result would depend on which worker had computed it.
compiled = njit(cache=True, error_model="numpy")
