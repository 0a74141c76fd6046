"""How well an RDN predicts the rest of its own network, and what resampling keeps of a network."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import submodal as sm
from benchmarks import data, sets
from benchmarks.timing import table
from submodal.features.reduction import Reduction
from submodal.relational import RDN, autocorrelation, latent_groups, resample

TRIALS = 5
CASES = [
    *(("cora", 70), ("citeseer", 60), ("acm", 30), ("blogcatalog", 60), ("photo", 80), ("actor", 50)),
    *((name, 100) for name in data.TWITCH),
    *(("cora, no features", 30), ("cora, no features", 150), ("polblogs", 30)),
]
PREDICTORS = ["Commonest class", "Graph alone", "Features alone", "RDN"]
LEARNERS = {"doubt": {"method": "ral"}, "wdd": {"method": "ral", "strategy": "wdd"}, "Default learner": {}}


@cache
def load(name: str) -> sets.Labeled:
    if name not in data.TWITCH:
        return sets.load(name.split(",")[0])._replace(X=None) if "," in name else sets.load(name)
    users = pd.read_csv(data.path("networks", f"{name}-nodes.csv"), index_col="new_id").sort_index()
    edges = pd.read_csv(data.path("networks", f"{name}-edges.csv"))
    features = users[["days", "partner"]].assign(views=np.log1p(users["views"]))
    return sets.Labeled(
        users["mature"].to_numpy(int), sm.GraphCut.from_edges(edges, nodes=users.index).adjacency, features
    )


@cache
def points(name: str) -> np.ndarray:
    return Reduction.fit_transform(load(name).X)[1]


@cache
def default_gamma(name: str) -> sm.GraphCut:
    _, graph, X = load(name)
    return sm.GraphCut(graph) if X is None else sm.GraphCut.from_features(X, graph=graph)


def predictions(name: str, budget: int, seed: int) -> Iterator[tuple[str, Any, Any]]:
    """Each title, with its labelled nodes and its prediction."""
    y, graph, X = whole = load(name)
    nodes = np.random.default_rng(seed).choice(len(y), budget, replace=False)
    yield "Commonest class", nodes, np.full(len(y), np.bincount(y).argmax())
    yield "Graph alone", nodes, sm.predict(sm.GraphCut(graph), whole.labels(nodes), "contrast")
    if X is not None:
        yield (
            "Features alone",
            nodes,
            LogisticRegression(C=10).fit(points(name)[nodes], y[nodes]).predict(points(name)),
        )
    yield "RDN", nodes, RDN().fit(graph, whole.labels(nodes), X).predict()
    for title, options in LEARNERS.items():
        source = {"graph": graph, "features": X} if options else {"graph": default_gamma(name)}
        learner = sm.Learner(**source, **options, seed=seed).run(y.item, budget)
        yield title, learner.asked, learner.predict()


def trials(name: str, budget: int) -> Iterator[dict[str, Any]]:
    for seed in range(TRIALS):
        for title, nodes, prediction in predictions(name, budget, seed):
            right = np.delete(np.asarray(prediction) == load(name).y, nodes)
            sure = np.delete(getattr(prediction, "confidence", np.ones(len(load(name).y))), nodes)
            gaps = [abs(np.mean(sure[part] - right[part])) for part in np.array_split(np.argsort(sure), 10)]
            yield {"title": title, "right": right.mean(), "miscalibration": np.mean(gaps)}


def accuracies() -> Iterator[list[object]]:
    for name, budget in CASES:
        means = pd.DataFrame(trials(name, budget)).groupby("title").mean().map("{:.1%}".format)
        errors = ", ".join(means["miscalibration"][["RDN", "doubt"]])
        yield [name, budget, *(means["right"].get(title, "") for title in [*PREDICTORS, *LEARNERS]), errors]


def resamples() -> Iterator[list[object]]:
    networks = [latent_groups(seed=seed) for seed in range(100)]
    for title, relink in {"Original": None, "Resample": False, "Relinked": True}.items():
        drawn = [
            net if relink is None else resample(net.graph, net.labels, net.features, relink=relink, seed=seed)
            for seed, net in enumerate(networks)
        ]
        facts = [
            (net.graph.nnz / net.graph.shape[0], autocorrelation(net.graph, net.labels)) for net in drawn
        ]
        yield [title, *(f"{mean:.2f}" for mean in np.mean(facts, axis=0))]


def main() -> None:
    print(
        "Accuracy on the unlabelled nodes. The predictors have random labels, and the learners their own.\n"
    )
    table(["Network", "Labels", *PREDICTORS, *LEARNERS, "Calibration error: RDN, doubt"], accuracies())
    table(["Synthetic preset", "Mean degree", "Autocorrelation"], resamples())
