"""The clock and the table that all the benchmarks use."""

import resource
import signal
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

LIMIT = 120  # seconds for one call


def timed(call: Callable[[], Any], *, patience: float = 1.0, runs: int = 5) -> tuple[Any, float]:
    """The result and the best wall time of up to ``runs`` calls, stopping after ``patience`` seconds."""
    times: list[float] = []
    while len(times) < runs and sum(times) < patience:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return result, min(times)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def clock(call: Callable[[], Any]) -> str:
    """The best time as text. A call that outlasts LIMIT is interrupted."""
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(LIMIT)
    try:
        return duration(timed(call, patience=0.5)[1])
    except KeyboardInterrupt:
        if signal.alarm(0):  # it was a person
            raise
        return f"over {LIMIT} s"
    finally:
        signal.alarm(0)


def megabytes(usage: resource.struct_rusage) -> str:
    return f"{usage.ru_maxrss / (1e6 if sys.platform == 'darwin' else 1e3):,.0f} MB"


def apart(function: Callable[..., Any], *arguments: Any) -> tuple[Any, str]:
    """Call a function in a fresh process. Returns its result, and the peak memory of that whole process."""
    # A process that is forked from this one would inherit its peak. The server's is small.
    with ProcessPoolExecutor(1, get_context("forkserver")) as fresh:
        result = fresh.submit(function, *arguments).result()
        return result, megabytes(fresh.submit(resource.getrusage, resource.RUSAGE_SELF).result())


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as it comes."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
