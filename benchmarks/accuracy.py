"""How well each selector and predictor does on labelled data, at 20, 50 and 100 labels."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import submodal as sm
from benchmarks import data, generators, peers
from benchmarks.timing import duration, table, timed

BUDGETS = (20, 50, 100)
GRAPHS = (*data.NETWORKS, *data.FEATURES)
SELECTORS = {"psi": {}, "psi, slack 0.2": {"slack": 0.2}} | {
    name: name for name in ("hubs", "sigma", "metis", "degree", "worst_cut", "random")
}


def peer(method: str, gamma: sm.GraphCut, labels: dict[int, int]) -> np.ndarray:
    return peers.propagate(gamma.adjacency, labels, method)


PREDICTORS = {name: name for name in ("contrast", "harmonic", "poisson", "mincut")} | {
    f"graphlearning's {name.title()}": partial(peer, name) for name in ("laplace", "poisson")
}


def labeled(name: str) -> tuple[sm.Gamma, np.ndarray]:
    if name == "planted, dense":
        return sm.GraphCut(generators.planted(2000, 60, pendants=20)), np.arange(2000) % 4
    if name == "made-up ratings":
        made = sm.datasets.ratings(items=400)
        return made.gamma, list(made.labels.values())
    return data.labeled(name)


def accuracies(names: tuple[str, ...], column: str, selectors: dict, predictors: dict) -> Iterator[list[str]]:
    means = {}
    for name in names:
        results = sm.experiments.compare(*labeled(name), selectors, predictors, budgets=BUDGETS)
        means[name] = results.groupby(column, sort=False)["accuracy"].mean()
        yield cells(name, means[name])
    yield cells("Mean", pd.DataFrame(means).mean(axis=1))


def cells(name: str, scores: pd.Series) -> list[str]:
    shown = (100 * scores).round(1)
    return [name, *(f"**{score}**" if score == shown.max() else str(score) for score in shown)]


def speeds() -> Iterator[list[str]]:
    for name in GRAPHS:
        gamma, truth = data.labeled(name)
        labels = generators.sample(truth, 50)
        calls = [
            call
            for ours, theirs in (("harmonic", "laplace"), ("poisson", "poisson"))
            for call in (partial(sm.predict, gamma, labels, ours), partial(peer, theirs, gamma, labels))
        ]
        yield [name, *(duration(timed(call, runs=20)[1]) for call in calls)]


def main() -> None:
    names = (*GRAPHS, "planted, dense", *data.HYPERGRAPHS[:3], "made-up ratings")
    table(["Data", *SELECTORS], accuracies(names, "selector", SELECTORS, ["contrast"]))
    for selector in ("random", "psi"):
        print(f"Labels chosen by {selector}.\n")
        table(["Data", *PREDICTORS], accuracies(GRAPHS, "predictor", [selector], PREDICTORS))
    table(
        ["50 labels", "harmonic", "graphlearning's Laplace", "poisson", "graphlearning's Poisson"], speeds()
    )
