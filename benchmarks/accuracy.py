"""What each selector's labels are worth on whole graphs: their accuracy, and what they prove. One minute."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import submodal as sm
from benchmarks import data, sets
from benchmarks.timing import table

BUDGETS, TRIALS = (20, 50, 100), 10
GRAPHS = ("cora", "citeseer", "pubmed", "photo", "blogcatalog", "email-Eu-core", "polblogs")
POINTS = ("mnist", "digit1", "usps", "text", "g241c", "credit")
ONCE = {"auto": "auto", "psi": "psi", "psi, slack 0.2": {"slack": 0.2}, "sigma": "sigma", "degree": "degree"}
REPEATED = ("hubs", "random")


def labeled(name: str) -> tuple[sm.Gamma, np.ndarray]:
    """The links alone, or if there are none, the neighbour graph of the features."""
    if name in data.HYPERGRAPHS:
        return data.hypergraph(name)
    found = sets.load(name)
    return sm.GraphCut.from_features(found.X) if found.graph is None else sm.GraphCut(found.graph), found.y


def scores(name: str, budgets: tuple[int, ...], once: dict = ONCE, repeated: tuple = REPEATED) -> pd.Series:
    problem = labeled(name)
    parts = [
        sm.experiments.compare(*problem, selectors, budgets=budgets, trials=trials)
        for selectors, trials in ((once, 1), (repeated, TRIALS))
    ]
    return pd.concat(parts).groupby("selector", sort=False)["accuracy"].mean()


def cells(scores: pd.Series) -> list[str]:
    """Percentages, with the best in bold."""
    shown = (100 * scores).round(1)
    return [f"**{score}**" if score == shown.max() else str(score) for score in shown]


def accuracies() -> Iterator[list[str]]:
    means = {}
    for name in (*GRAPHS, *POINTS, *data.HYPERGRAPHS[:3]):
        means[name] = scores(name, BUDGETS)
        yield [name, *cells(means[name])]
    yield ["Mean", *cells(pd.DataFrame(means).mean(axis=1))]


def cliffs() -> Iterator[list[object]]:
    for name in ("email-Eu-core", "cora", "photo"):
        pieces = int(labeled(name)[0].solver.components().max()) + 1
        yield [name, pieces, *cells(scores(name, (pieces,), {"auto": "auto", "psi": "psi"}, ("random",)))]


def proofs() -> Iterator[list[str]]:
    for name in ("digit1", "usps", "mnist", "pubmed"):
        gamma, truth = labeled(name)
        phi, row = sm.phi(gamma, truth), [f"{name}, {len(truth):,}"]
        for method in ("auto", "psi", "random"):
            chosen = sm.select(gamma, BUDGETS[-1], method=method)
            labels = {node: truth[node] for node in chosen}
            bound = sm.error_bound(gamma, labels, sm.predict(gamma, labels), phi, classes=np.unique(truth))
            row += [f"{chosen.psi:.3g}", f"{bound.errors:,}"]
        yield row


def main() -> None:
    table(["Data", *ONCE, *REPEATED], accuracies())
    table(["Data", "Components, and labels", "auto", "psi", "random"], cliffs())
    table(["Data, nodes", "Ψ, auto", "Bound", "Ψ, psi", "Bound", "Ψ, random", "Bound"], proofs())
