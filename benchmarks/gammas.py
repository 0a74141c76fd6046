"""Each kind of Γ that is not a cut."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import submodal as sm
from benchmarks import data, generators
from benchmarks.timing import apart, clock, table
from submodal.functions import ConcaveOfModular, FacilityLocation


def samples(rows: int, nodes: int) -> np.ndarray:
    """Columns that depend on their neighbours."""
    noise = np.random.default_rng(0).normal(size=(rows, nodes + 2))
    return noise[:, :-2] + noise[:, 1:-1] + noise[:, 2:]


def similarity(nodes: int) -> np.ndarray:
    points = np.random.default_rng(0).random((nodes, 2))
    return np.exp(-10 * np.linalg.norm(points[:, None] - points, axis=2)) - np.eye(nodes)


class Topics:
    """A plain Python f, which counts its calls: the sum over 30 topics of the root of their coverage."""

    def __init__(self, nodes: int) -> None:
        rng, self.calls = np.random.default_rng(0), 0
        self.topics = [frozenset(rng.choice(nodes, nodes // 5).tolist()) for _ in range(30)]

    def __call__(self, subset: frozenset) -> float:
        self.calls += 1
        return sum(len(topic & subset) ** 0.5 for topic in self.topics)


def merced(_: int) -> sm.Gamma:
    return sm.MutualInformation(np.loadtxt(data.path("features", "merced-covariance.csv"), delimiter=","))


KINDS: dict[str, tuple[Callable[[int], sm.Gamma], tuple[int, ...]]] = {
    "Lake Merced's covariance": (merced, (86,)),
    "Gaussian field": (lambda n: sm.datasets.sensors(n).gamma, (50, 500)),
    "Discrete, 1,000 samples": (
        lambda n: sm.MutualInformation.from_samples(samples(1000, n) > 0, True),
        (20, 200),
    ),
    "Facility location": (lambda n: sm.Symmetrized(FacilityLocation(similarity(n))), (50, 500)),
    "Concave of modular": (lambda n: sm.Symmetrized(ConcaveOfModular(samples(20, n).clip(1) - 1)), (50, 500)),
    "Plain Python f": (lambda n: sm.Symmetrized(Topics(n), range(n)), (30, 100)),
}


def measure(kind: str, nodes: int) -> list[str]:
    """Each call gets a new Γ, for a Γ remembers some of its work."""
    build, labels = partial(KINDS[kind][0], nodes), generators.sample(np.arange(nodes) * 2 // nodes, 10)
    calls = partial(sm.psi, labeled=labels), partial(sm.select, budget=10)
    calls += (partial(sm.predict, labels=labels, method="mincut"),)
    sm.select(KINDS[kind][0](12), 3)  # loads the kernels
    return [clock(lambda call=call: call(build())) for call in calls]


def rows() -> Iterator[list[object]]:
    for kind, (_, sizes) in KINDS.items():
        for nodes in sizes:
            times, memory = apart(measure, kind, nodes)
            yield [kind, nodes, *times, memory]


def main() -> None:
    print("With 10 labels. Each time includes building Γ.\n")
    table(["Γ", "Nodes", "`psi`", "`select`", "mincut", "Peak memory"], rows())
    sm.psi(sm.Symmetrized(f := Topics(100), range(100)), generators.sample(np.arange(100), 10))
    print(f"Ψ of the plain f on 100 nodes calls it {f.calls:,} times.\n")
