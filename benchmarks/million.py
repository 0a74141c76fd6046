"""A million nodes: time, memory, and how long Ctrl-C may have to wait."""

import signal
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp

import submodal as sm
from benchmarks import generators as make
from benchmarks.timing import apart, duration, table, timed

CALLS = {
    "`psi`": lambda gamma, labels: sm.psi(gamma, labels),
    "`select`": lambda gamma, labels: sm.select(gamma, len(labels)),
    "`select`, psi": lambda gamma, labels: sm.select(gamma, len(labels), method="psi"),
    "`predict`": lambda gamma, labels: sm.predict(gamma, labels),
    "`predict`, mincut": lambda gamma, labels: sm.predict(gamma, labels, "mincut"),
    "`predict`, contrast": lambda gamma, labels: sm.predict(gamma, labels, "contrast"),
}
SHAPES = {
    "social": partial(make.social_graph, 10**6, 5 * 10**6),
    "grid": partial(make.grid_graph, 1000, 1000),
}


def measure(name: str, path: Path) -> tuple[str, str]:
    """Python handles a signal when it would handle Ctrl-C, so the longest gap between ticks is the wait."""
    small, gamma = sm.GraphCut(make.social_graph(2000, 10_000)), sm.GraphCut(sp.load_npz(path))
    CALLS[name](small, make.sample(make.two_classes(small), 50))  # loads the kernels
    labels, ticks = make.sample(make.two_classes(gamma), 1000), [time.perf_counter()]
    signal.signal(signal.SIGALRM, lambda *_: ticks.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
    seconds = timed(partial(CALLS[name], gamma, labels), runs=1)[1]
    signal.setitimer(signal.ITIMER_REAL, 0)
    return duration(seconds), duration(np.diff([*ticks, time.perf_counter()]).max())


def rows(path: Path):
    for shape, graph in SHAPES.items():
        sp.save_npz(path, graph(), compressed=False)
        for name in CALLS:
            (seconds, wait), memory = apart(measure, name, path)
            yield [shape, name, seconds, memory, wait]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        header = ["Graph", "Call, with 1,000 labels", "Time", "Peak memory", "Longest wait for Ctrl-C"]
        table(header, rows(Path(folder, "graph.npz")))
