"""The main calls on graphs of every shape, to show where a corner is slow."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

import submodal as sm
from benchmarks import generators as make
from benchmarks.timing import clock, duration, table, timed

SHAPES = {
    "social": lambda n: make.social_graph(n, 5 * n),
    "neighbours, floats": make.neighbor_graph,
    "grid": lambda n: make.grid_graph(math.isqrt(n), math.isqrt(n)),
    "roads": make.roads,
    "grid, log-normal": lambda n: make.rough_grid(math.isqrt(n)),
    "tree": make.tree,
    "path": partial(make.grid_graph, 1),
    "star": make.star,
    "dense (n/20 nodes)": lambda n: make.planted(n // 20, 200),
    "n/25 components": make.islands,
    "huge hyperedges": make.baskets,
}
HEADER = ["Shape", "Ψ", "select 1", "select 100", "select a tenth", "min-cut", "contrast", "error_bound"]


def row(shape: str, size: int) -> Iterator[str]:
    made = SHAPES[shape](size)
    gamma = made if isinstance(made, sm.Gamma) else sm.GraphCut(made)
    truth = make.two_classes(gamma)
    labels = make.sample(truth, 100)
    yield shape
    yield clock(partial(sm.psi, gamma, labels))
    for budget in (1, 100, len(truth) // 10):
        yield clock(partial(sm.select, gamma, budget, method="psi"))
    for method in ("mincut", "contrast"):
        yield clock(partial(sm.predict, gamma, labels, method))
    prediction, phi = sm.predict(gamma, labels), sm.phi(gamma, truth)
    yield clock(partial(sm.error_bound, gamma, labels, prediction, phi, classes=[0, 1]))


def far_flows(size: int) -> Iterator[list[object]]:
    """Selections in which supply travels far. Each time includes building Γ."""
    roads, side = make.roads(size), math.isqrt(size)
    costs = np.random.default_rng(0).integers(1, 101, nodes := roads.shape[0])
    jobs = {
        "roads, a budget of 300 at prices of 1 to 100": (roads, {"budget": 300, "costs": costs}),
        "roads, half the nodes": (roads, {"budget": nodes // 2}),
        "roads, one node in 1,000": (roads, {"budget": nodes // 1000}),
        "roads, one node in 50": (roads, {"budget": nodes // 50}),
        "log-normal grid, 100 labels": (make.rough_grid(side), {"budget": 100}),
    }
    for name, (graph, settings) in jobs.items():
        chosen, seconds = timed(lambda g=graph, s=settings: sm.select(sm.GraphCut(g), method="psi", **s))
        yield [name, f"{chosen.psi:.5f}", duration(seconds)]


def main(sizes: tuple[int, ...] = (10_000, 100_000)) -> None:
    for size in sizes:
        print(f"n = {size:,}. Selection is by Ψ. The other calls have 100 random labels.\n")
        table(HEADER, (list(row(shape, size)) for shape in SHAPES))
    table([f"Selection among {sizes[-1]:,} nodes", "Ψ", "Time"], far_flows(sizes[-1]))
