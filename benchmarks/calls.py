"""Time and peak memory of each call on a social graph, through the library and the command line."""

import os
import subprocess
import sys
import tempfile
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp

import submodal as sm
from benchmarks import generators as make
from benchmarks import peers
from benchmarks.timing import apart, clock, duration, megabytes, table, timed

SIZES = (1_000, 10_000, 100_000)
BUDGET = 50


class Case:
    """The inputs of one size. Making them is not timed."""

    def __init__(self, size: int) -> None:
        self.graph = make.social_graph(size, 5 * size)
        self.gamma = sm.GraphCut(self.graph)
        self.truth = make.two_classes(self.gamma)
        self.labels = make.sample(self.truth, BUDGET)

    @cached_property
    def edges(self) -> np.ndarray:
        return np.transpose(sp.triu(self.graph).coords)

    @cached_property
    def prediction(self) -> tuple:
        return self.gamma, self.labels, sm.predict(self.gamma, self.labels)


def learn(case: Case, method: str) -> sm.Prediction:
    return sm.Learner(case.graph, method).run(case.truth.item, BUDGET).predict()


def audit(case: Case, **goal: float) -> sm.Audit:
    return sm.Audit(case.prediction[2], **goal, seed=0).run(case.truth.item)


CALLS = {  # each makes the call to time
    "`GraphCut.from_edges`": lambda c: partial(sm.GraphCut.from_edges, c.edges),
    "`HypergraphCut`, 10 nodes each": lambda c: partial(
        sm.HypergraphCut, c.edges[: len(c.edges) // 5 * 5].reshape(-1, 10).tolist()
    ),
    "`psi`": lambda c: partial(sm.psi, c.gamma, c.labels),
    "*PyMaxflow*": lambda c: partial(peers.psi, c.graph, list(c.labels)),
    "`select`": lambda c: partial(sm.select, c.gamma, BUDGET),
    "`select`, psi": lambda c: partial(sm.select, c.gamma, BUDGET, method="psi"),
    "`select`, slack 0.2": lambda c: partial(sm.select, c.gamma, BUDGET, slack=0.2),
    "`select`, to the same Ψ as a target": lambda c: partial(
        sm.select, c.gamma, target=sm.select(c.gamma, BUDGET, method="psi").psi
    ),
    **{
        f"`select`, {method}": lambda c, method=method: partial(sm.select, c.gamma, BUDGET, method=method)
        for method in ("random", "degree", "metis", "hubs", "worst_cut", "sigma")
    },
    "*graphlearning's Σ-optimality*": lambda c: partial(peers.sigma, c.graph, BUDGET),
    "`certify`": lambda c: partial(sm.certify, c.gamma, sm.select(c.gamma, BUDGET, method="psi")),
    "`predict`": lambda c: partial(sm.predict, c.gamma, c.labels),
    "`predict`, mincut": lambda c: partial(sm.predict, c.gamma, c.labels, "mincut"),
    "*PyMaxflow's cut*": lambda c: partial(peers.mincut, c.graph, c.labels),
    "`predict`, contrast": lambda c: partial(sm.predict, c.gamma, c.labels, "contrast"),
    "`predict`, harmonic": lambda c: partial(sm.predict, c.gamma, c.labels, "harmonic"),
    "*graphlearning's Laplace*": lambda c: partial(peers.propagate, c.graph, c.labels, "laplace"),
    "`predict`, poisson": lambda c: partial(sm.predict, c.gamma, c.labels, "poisson"),
    "*graphlearning's Poisson*": lambda c: partial(peers.propagate, c.graph, c.labels, "poisson"),
    "`interpolate`": lambda c: partial(sm.interpolate, c.gamma, {node: node / 7 for node in c.labels}),
    "`error_bound`": lambda c: partial(sm.error_bound, *c.prediction, sm.phi(c.gamma, c.truth)),
    "`bound_curve`": lambda c: partial(sm.bound_curve, *c.prediction),
    "`Audit`, 200 checks": lambda c: partial(audit, c, checks=200),
    "`Audit`, target 0.1": lambda c: partial(audit, c, target=0.1),
    "`Learner`": lambda c: partial(learn, c, "auto"),
    "`Learner`, psi": lambda c: partial(learn, c, "psi"),
    "`Learner`, ral": lambda c: partial(learn, c, "ral"),
    "`plot.layout`": lambda c: partial(sm.plot.layout, c.gamma),
}
COMMANDS = [
    *(f"select g.txt --budget {BUDGET}", "psi g.txt -l l.txt"),
    *("predict g.txt -l l.txt --phi 1e4", "interpolate g.txt --values l.txt"),
]


def measure(name: str, size: int) -> str:
    CALLS[name](Case(300))()  # loads the libraries and the kernels
    return clock(CALLS[name](Case(size)))


def command(arguments: str, folder: str) -> str:
    def run() -> str:
        words = [sys.executable, "-m", "submodal", *arguments.split()]
        with subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL) as child:
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise RuntimeError(f"submodal {arguments} failed")
        return megabytes(usage)

    memory, seconds = timed(run, patience=30, runs=3)
    return f"{duration(seconds)}, {memory}"


def command_cell(arguments: str, size: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        case = Case(size)
        np.savetxt(Path(folder, "g.txt"), case.edges, "%d")
        np.savetxt(Path(folder, "l.txt"), list(case.labels.items()), "%d")
        return apart(command, arguments, folder)[0]


def main() -> None:
    header = [f"{size:,} nodes" for size in SIZES]
    print(f"Five edges a node and {BUDGET} labels. Memory is the peak of the whole process.\n")
    table(["Call", *header], ([name, *(", ".join(apart(measure, name, n)) for n in SIZES)] for name in CALLS))
    rows = ([f"`submodal {words}`", *(command_cell(words, n) for n in SIZES)] for words in COMMANDS)
    table(["Command, from start to exit", *header], rows)
