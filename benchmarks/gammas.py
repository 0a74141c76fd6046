"""Each kind of Γ that is not a cut, and large Gaussian fields. It takes about five minutes."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import submodal as sm
from benchmarks import data, generators
from benchmarks.timing import apart, clock, duration, table, timed
from submodal.functions import ConcaveOfModular, FacilityLocation
from submodal.selection.problem import pose
from submodal.selection.psi.search import within_budget
from submodal.selection.psi.stand_in import by_stand_in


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
    calls = partial(sm.psi, labeled=labels), partial(sm.select, budget=10, method="psi")
    calls += (partial(sm.predict, labels=labels, method="mincut"),)
    sm.select(KINDS[kind][0](12), 3)  # loads the kernels
    return [clock(lambda call=call: call(build())) for call in calls]


def rows() -> Iterator[list[object]]:
    for kind, (_, sizes) in KINDS.items():
        for nodes in sizes:
            times, memory = apart(measure, kind, nodes)
            yield [kind, nodes, *times, memory]


def rough_field(nodes: int, clustered: bool) -> sm.Gamma:
    """Noisy sensors whose correlation falls exponentially: spread evenly, or in twelve towns of any size."""
    rng = np.random.default_rng(0)
    points, reach = rng.random((nodes, 2)), 1.5 / nodes**0.5
    if clustered:
        centres = rng.random((12, 2))[rng.choice(12, nodes, p=rng.dirichlet(np.ones(12)))]
        points, reach = centres + 0.04 * rng.normal(size=(nodes, 2)), 0.06
    distance = np.linalg.norm(points[:, None] - points, axis=2)
    return sm.MutualInformation(np.exp(-distance / reach) + 0.05 * np.eye(nodes))


FIELDS: dict[str, Callable[[int], sm.Gamma]] = {
    "Smooth": KINDS["Gaussian field"][0],
    "From samples": lambda n: sm.MutualInformation.from_samples(samples(1000, n)),
    "Rough": partial(rough_field, clustered=False),
    "Rough, in towns": partial(rough_field, clustered=True),
}


def large_fields(nodes: int = 2000, budget: int = 50) -> Iterator[list[object]]:
    for name, build in FIELDS.items():
        row: list[object] = [name]
        for method in ("auto", "psi"):
            chosen, seconds = timed(partial(sm.select, build(nodes), budget, method=method), runs=1)
            row += [duration(seconds), f"{chosen.psi:.4f}"]
        yield row


def shortcut(nodes: int = 250) -> Iterator[list[object]]:
    for name, build in FIELDS.items():
        problems = [pose(build(nodes), budget, (), None, None) for budget in (6, 25)]
        shares = [by_stand_in(one, within_budget)[1] / within_budget(one)[1] for one in problems]
        yield [name, *(f"{float(share):.0%}" for share in shares)]


def main() -> None:
    print("With 10 labels. Each time includes building Γ.\n")
    table(["Γ", "Nodes", "`psi`", "`select`, psi", "mincut", "Peak memory"], rows())
    sm.psi(sm.Symmetrized(f := Topics(100), range(100)), generators.sample(np.arange(100), 10))
    print(f"Ψ of the plain f on 100 nodes calls it {f.calls:,} times.\n")
    print("Gaussian mutual information: 50 labels among 2,000 nodes.\n")
    table(["Field", "`select`", "Its Ψ", "`select`, psi", "Its Ψ"], large_fields())
    print("The Ψ of the search for large fields, as a share of the full search's, on 250 nodes.\n")
    table(["Field", "6 labels", "25 labels"], shortcut())
