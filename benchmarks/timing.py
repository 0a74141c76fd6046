"""The clock and the table that all the benchmarks use."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any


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


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as it comes."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
