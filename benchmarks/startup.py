"""What a new process waits for: the import, compiling the kernels, and loading them from the cache."""

import os
import subprocess
import sys
import tempfile
from functools import partial

from benchmarks.timing import duration, table, timed

GRAPH = "import networkx as nx, submodal as sm; gamma = sm.GraphCut(nx.grid_2d_graph(30, 30)); "
SCRIPTS = {
    "`import submodal`": "import submodal",
    "The first `psi`": GRAPH + "sm.psi(gamma, [(0, 0)])",
    "The first `select`": GRAPH + "sm.select(gamma, 20)",
    "The first `select`, psi": GRAPH + "sm.select(gamma, 20, method='psi')",
    "The first `predict`": GRAPH + "sm.predict(gamma, {(0, 0): 0, (9, 9): 1})",
    "`submodal demo`": "from submodal.cli import main; main(['demo'])",
}


def row(name: str) -> list[str]:
    with tempfile.TemporaryDirectory() as cache:
        settings = {"env": os.environ | {"NUMBA_CACHE_DIR": cache}, "check": True, "capture_output": True}
        run = partial(subprocess.run, [sys.executable, "-c", SCRIPTS[name]], **settings)
        return [name, duration(timed(run, runs=1)[1]), duration(timed(run, patience=3)[1])]


def main() -> None:
    table(["A whole process", "With an empty cache", "Later"], map(row, SCRIPTS))
