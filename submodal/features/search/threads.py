"""The blocks of a search, on all cores."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from submodal._util.display import progress
from submodal._util.threads import serial


def in_threads(work: Callable[[Any], Any], blocks: Sequence[Any]) -> Iterator[Any]:
    """``work`` of each block, in order. Each gets one thread, so that no result depends on their number."""
    from joblib import Parallel, delayed

    with serial():
        pool = Parallel(-1 if len(blocks) > 1 else 1, backend="threading", return_as="generator")
        yield from progress("neighbours", pool(map(delayed(work), blocks)), total=len(blocks))
