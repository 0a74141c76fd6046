"""Linear algebra on one thread.

Many small factorisations run faster so, and their rounding does not depend on the number of threads.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import scipy.linalg  # noqa: F401  (the controller sees only the libraries that are loaded)
from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limits: dict[object, Any] = {}  # each open context, with the limit that the first of them set
_pools = cache(ThreadpoolController)


@contextmanager
def serial() -> Iterator[None]:
    """A context or decorator. The thread count is global, so only the last to leave restores it."""
    key = object()
    try:
        with _lock:
            _limits[key] = next(iter(_limits.values()), None) or _pools().limit(limits=1, user_api="blas")
        yield
    finally:
        with _lock:
            if (limit := _limits.pop(key, None)) and not _limits:
                limit.restore_original_limits()
