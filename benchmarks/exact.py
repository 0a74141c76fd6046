"""Proved optima on social graphs of about 1,000 nodes. It takes about ten seconds."""

from collections.abc import Iterator
from functools import partial

import networkx as nx

import submodal as sm
from benchmarks import data, generators
from benchmarks.timing import duration, table, timed

BUDGET = 50


def graphs() -> Iterator[tuple[str, object]]:
    for name in ("email-Eu-core", "polblogs"):
        yield name, data.graph(name)
    for edges in (3000, 5000):
        for seed in range(3):
            yield f"social, {edges:,} edges, seed {seed}", generators.social_graph(1000, edges, seed)
    yield "Barabási-Albert", nx.barabasi_albert_graph(1000, 3, 0)
    yield "Holme-Kim", nx.powerlaw_cluster_graph(1000, 4, 0.5, 0)


def optima() -> Iterator[list[object]]:
    for name, graph in graphs():
        gamma = sm.GraphCut(graph)
        best, seconds = timed(partial(sm.select, gamma, BUDGET, method="exact"), runs=1)
        share = sm.select(gamma, BUDGET, method="psi").psi / best.psi
        proved = "yes" if best.optimal else "no"
        yield [name, f"{len(gamma.nodes):,}", f"{best.psi:.4f}", proved, duration(seconds), f"{share:.1%}"]


def main() -> None:
    sm.select(sm.datasets.karate().gamma, 3, method="exact")  # loads the solver
    print(f'`method="exact"` with {BUDGET} labels.\n')
    table(["Graph", "Nodes", "Ψ", "Proved", "Time", '`method="psi"` reaches'], optima())
