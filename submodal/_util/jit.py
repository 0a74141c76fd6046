"""The one way in which kernels are compiled."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# numba checks a cached kernel against its own file alone, although it holds the kernels and constants of
# other files too. So the name under which it is cached depends on every file of the package.
_SOURCES = sorted(Path(__file__).parents[1].rglob("*.py"))
EDITION = hashlib.sha256(b"".join(map(Path.read_bytes, _SOURCES))).hexdigest()[:12]


def kernel(function: Function) -> Function:
    """Compile a function on arrays, without the GIL, and cache it on disk if a folder is writable.

    Ctrl-C waits for a kernel, and becomes a SystemError if the kernel then returns a tuple of
    arrays. So a kernel that Python calls must be short, and write its arrays in place.
    """
    name = f"{Path(function.__code__.co_filename).stem}.{function.__qualname__}"
    function.__qualname__ += f".{EDITION}"
    try:
        compiled = numba.njit(cache=True, nogil=True)(function)
    except RuntimeError:  # numba found no folder for its cache
        return cast(Function, numba.njit(nogil=True)(function))
    if compiled is not function:  # as it is under NUMBA_DISABLE_JIT
        _drop_other_editions(Path(str(compiled.stats.cache_path)), name)
    return cast(Function, compiled)


def _drop_other_editions(cache: Path, name: str) -> None:
    for file in cache.glob(f"{name}.*.nb[ci]"):
        if EDITION not in file.name:
            with suppress(OSError):  # another process was first
                file.unlink()


def constant(value: int) -> int:
    """An integer for one kernel to pass to another, which numba would compile again for each plain one."""
    return cast(int, np.int64(value))


ZERO = constant(0)
