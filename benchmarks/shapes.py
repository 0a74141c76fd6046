"""The main calls on graphs of every shape, to show where a corner is slow."""

import math
from collections.abc import Iterator
from functools import partial

import submodal as sm
from benchmarks import generators as make
from benchmarks.timing import clock, table

SHAPES = {
    "social": lambda n: make.social_graph(n, 5 * n),
    "neighbours, floats": make.neighbor_graph,
    "grid": lambda n: make.grid_graph(math.isqrt(n), math.isqrt(n)),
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
        yield clock(partial(sm.select, gamma, budget))
    for method in ("mincut", "contrast"):
        yield clock(partial(sm.predict, gamma, labels, method))
    prediction, phi = sm.predict(gamma, labels), sm.phi(gamma, truth)
    yield clock(partial(sm.error_bound, gamma, labels, prediction, phi, classes=[0, 1]))


def main() -> None:
    for size in (10_000, 100_000):
        print(f"n = {size:,}. Ψ, predictions and the bound have 100 random labels.\n")
        table(HEADER, (list(row(shape, size)) for shape in SHAPES))
