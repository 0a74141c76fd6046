"""What it costs to keep a learner in its file, at several sizes."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

import submodal as sm
from benchmarks.timing import duration, table, timed

SIZES = (1_000, 100_000, 1_000_000)
DEGREE, ANSWERS = 10, 200


def graph(size: int) -> sm.GraphCut:
    ends = np.random.default_rng(0).integers(size, size=(2, size * DEGREE // 2))
    links = sp.csr_array((np.ones(ends.shape[1]), ends), shape=(size, size))
    return sm.GraphCut(links + links.T)


def each(step: Callable[[int], Any], start: int = 0) -> str:
    """The median time of a step, and the worst."""
    times = []
    for node in range(start, start + ANSWERS):
        begun = time.perf_counter()
        step(node)
        times.append(time.perf_counter() - begun)
    return f"{duration(statistics.median(times))} ({duration(max(times))})"


def flush(file: Path, node: int) -> None:
    with file.open("ab", buffering=0) as stream:
        stream.write(b"%d\n" % node)
        os.fsync(stream.fileno())


def measure(size: int, folder: Path) -> list[str]:
    path = folder / f"{size}.db"
    learner = sm.Learner(graph(size), labels={node: node % 3 for node in range(size * 9 // 10, size)})
    first = timed(partial(learner.save, path), runs=1)[1]

    def tell_and_save(node: int) -> None:
        learner.tell({node: node % 3})
        learner.save(path)

    by_hand = each(tell_and_save)
    other, loading = timed(partial(sm.Learner.load, path), runs=1)
    team = learner.autosave(path, by="first"), other.autosave(path, by="second")
    in_turn = each(lambda node: team[node % 2].tell({node: node % 3}), ANSWERS)
    megabytes = f"{path.stat().st_size / 1e6:,.1f} MB"
    return [f"{size:,}", megabytes, duration(first), duration(loading), by_hand, in_turn]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print(
            f"A random graph of mean degree {DEGREE}, with a tenth of its nodes labelled. The last two "
            f"columns give the median of {ANSWERS} answers, and in brackets the slowest. To add a line to "
            f"a plain file and flush it takes {each(partial(flush, Path(folder, 'plain')))} on this disk.\n"
        )
        header = ["Nodes", "File", "First `save`", "`load`", "`tell` and `save`", "`tell`, two on `autosave`"]
        table(header, (measure(size, Path(folder)) for size in SIZES))


if __name__ == "__main__":
    main()
