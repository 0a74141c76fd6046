"""How long ``GraphCut.from_features`` takes, and how many of the true neighbours it finds.

``python -m benchmarks.neighbors million`` adds 1,000,000 × 128, which takes minutes.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import submodal as sm
from benchmarks import data, sets
from benchmarks.timing import apart, duration, table, timed

CLUSTERS, DIRECTIONS = 200, 24
CHECKED = 500
COLD_START = """
import sys, time
start = time.perf_counter()
import numpy, submodal
if sys.argv[1].endswith(".npy"):
    rows = numpy.load(sys.argv[1])
else:
    import pandas
    rows = pandas.read_csv(sys.argv[1])
submodal.GraphCut.from_features(rows)
print(time.perf_counter() - start)
"""


def noise(size: int, width: int) -> np.ndarray:
    """Points without structure: the worst case for an index."""
    return np.random.default_rng(0).standard_normal((size, width), np.float32)


def clustered(size: int, width: int) -> np.ndarray:
    """Like embeddings: each cluster spreads in directions of its own, with noise in all the others."""
    rng, points = np.random.default_rng(1), noise(size, width)
    points *= 0.75
    for rows in np.array_split(rng.permutation(size), CLUSTERS):
        spread = rng.normal(size=(DIRECTIONS, width)) / np.arange(1, DIRECTIONS + 1)[:, None] ** 0.5
        points[rows] += 1.5 * rng.normal(size=width) + rng.normal(size=(len(rows), DIRECTIONS)) @ spread
    return points


def search(make: partial) -> tuple[str, str]:
    """The time, and the share of some rows' ten nearest that are their neighbours in Γ."""
    points, build = make(), sm.GraphCut.from_features
    start = time.perf_counter()
    adjacency = build(points).adjacency
    seconds, squares, found = time.perf_counter() - start, np.einsum("ij,ij->i", points, points), []
    for rows in np.array_split(np.linspace(0, len(points) - 1, CHECKED, dtype=int), 25):
        distances = squares - 2 * points[rows] @ points.T
        distances[np.arange(len(rows)), rows] = np.inf
        found.append(adjacency[rows[:, None], np.argpartition(distances, 10)[:, :10]].toarray() > 0)
    return duration(seconds), f"{np.vstack(found).mean():.1%}"


def searches(million: bool) -> Iterator[list[str]]:
    cases = [(clustered, 30_000, 384), (clustered, 100_000, 384), (noise, 100_000, 384)]
    for kind, size, width in cases + [(clustered, 1_000_000, 128)] * million:
        figures, memory = apart(search, partial(kind, size, width))
        yield [f"{size:,} × {width}, {kind.__name__}", *figures, memory]


def cold_starts() -> Iterator[list[str]]:
    inputs = {
        "Credit, drawn 10,000 times": sets.load("credit").X.sample(10_000, replace=True, random_state=0),
        "Banking77's texts": pd.read_csv(data.path("points", "banking77.csv.gz"))[["text"]],
        "Banking77's embeddings": sets.load("banking77").X,
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in inputs.items():
            if isinstance(rows, pd.DataFrame):
                rows.to_csv(path := Path(folder, "rows.csv"), index=False)
                rows = rows.reset_index(drop=True)
            else:
                np.save(path := Path(folder, "rows.npy"), rows)
            seconds = float(subprocess.check_output([sys.executable, "-c", COLD_START, path]))
            placing = timed(partial(sm.GraphCut.from_features(rows).features.place, rows))[1]
            yield [name, duration(seconds), f"{len(rows) / placing:,.0f}"]


def main(million: bool = False) -> None:
    table(["About 10,000 rows", "Import, read and from_features", "New rows placed a second"], cold_starts())
    table(["Points", "from_features", "True neighbours found", "Peak memory"], searches(million))


if __name__ == "__main__":
    main("million" in sys.argv[1:])
