"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function on arrays, without the GIL, and cache it on disk if a folder is writable.

    Ctrl-C waits for a kernel, and becomes a SystemError if the kernel then returns a tuple of
    arrays. So a kernel that Python calls must be short, and write its arrays in place.
    """
    try:
        return cast(Function, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # numba found no folder for its cache
        return cast(Function, numba.njit(nogil=True)(function))


def constant(value: int) -> int:
    """An integer for one kernel to pass to another, which numba would compile again for each plain one."""
    return cast(int, np.int64(value))


ZERO = constant(0)
