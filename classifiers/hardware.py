"""Which device networks will use here, for callers that should not load torch in vain."""

import ctypes
from functools import cache


@cache
def device_kind() -> str:
    """Either "cuda" or "cpu". Torch is asked only on a machine that has NVIDIA's driver."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "cpu"
    from classifiers.neural.devices import device

    return device().type
