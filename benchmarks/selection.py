"""The Ψ that select reaches on public graphs, its time, and how far it can be from the optimum."""

from collections.abc import Iterator
from functools import partial

import submodal as sm
from benchmarks import data, generators, peers
from benchmarks.timing import duration, table, timed

GRAPHS = ("ca-GrQc", "ca-HepTh", "facebook", "cora", "pubmed")


def selections() -> Iterator[list[object]]:
    for name in GRAPHS:
        graph = data.graph(name)
        for budget in (10, 50, 100):
            chosen, seconds = timed(partial(build_and_select, graph, budget), patience=20)
            proof, proving = timed(partial(sm.certify, sm.GraphCut(graph), chosen), runs=1)
            gap = "optimal" if proof.optimal else f"{proof.gap:.1%}"
            yield [name, budget, f"{chosen.psi:.4f}", duration(seconds), gap, duration(proving)]


def build_and_select(graph, budget: int) -> sm.Selection:
    return sm.select(sm.GraphCut(graph), budget, method="psi")


def evaluations() -> Iterator[list[object]]:
    for name in GRAPHS:
        graph = data.graph(name)
        gamma = sm.GraphCut(graph)
        labeled = sm.select(gamma, 100, method="random").nodes
        found, ours = timed(partial(sm.psi, gamma, labeled), runs=20)
        true, theirs = timed(partial(peers.psi, graph, labeled), runs=20)
        assert found.exact == true
        yield [name, f"{graph.shape[0]:,}", duration(ours), duration(theirs), f"{theirs / ours:.1f}"]


def float_costs() -> Iterator[list[object]]:
    """The same weights, drawn from 0.5 to 1.5, as floats and as whole thousandths."""
    graphs = {name: data.graph(name) for name in GRAPHS[:3]}
    for name, graph in (graphs | {"social, 100,000": generators.social_graph(100_000, 500_000)}).items():
        floats = generators.with_floats(graph)
        gammas = sm.GraphCut(floats), sm.GraphCut((floats * 1000).rint())
        labels = generators.sample(generators.two_classes(gammas[0]), 100)
        calls = partial(sm.psi, labeled=labels), partial(sm.select, budget=100, method="psi")
        calls += (partial(sm.predict, labels=labels, method="mincut"),)
        times = [[timed(partial(call, gamma))[1] for gamma in gammas] for call in calls]
        yield [name, *(f"{inexact / exact:.2f}" for inexact, exact in times)]


def ratings() -> Iterator[list[object]]:
    gamma = generators.tastes()
    for target in (2, 2.9, 4):
        chosen, seconds = timed(partial(sm.select, gamma, target=target))
        yield [repr(gamma), target, len(chosen), duration(seconds)]


def main() -> None:
    sm.certify(karate := sm.datasets.karate().gamma, sm.select(karate, 3, method="psi"))  # loads the solver
    table(["Graph", "Labels", "Ψ", "`select`", "Gap to the ceiling", "`certify`"], selections())
    table(["Graph", "Nodes", "`psi`", "PyMaxflow", "Times as fast"], evaluations())
    table(["Time with floats, over that with integers", "`psi`", "`select`", "mincut"], float_costs())
    table(["Ratings", "Target", "Labels", "`select`"], ratings())
