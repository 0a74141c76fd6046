"""How well an RDN and the relational learner predict, and what resampling keeps. It takes two minutes."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import submodal as sm
from benchmarks import data, sets
from benchmarks.relational_figures import halves
from benchmarks.timing import table
from submodal.features.reduction import Reduction
from submodal.relational import PRESETS, RDN, autocorrelation, latent_groups, resample

TRIALS = 5
CASES = [
    *(("cora", 70), ("citeseer", 60), ("acm", 30), ("blogcatalog", 60), ("photo", 80), ("actor", 50)),
    *((name, 100) for name in (*data.TWITCH, "synthetic", "imdb-like", "opposites")),
    *(("cora, no features", 30), ("cora, no features", 150), ("polblogs", 30)),
]
PREDICTORS = ["Commonest class", "Graph alone", "Features alone", "RDN"]
LEARNERS = ["doubt", "wdd", "wdd, no MaxEnt", "Default learner"]


@cache
def load(name: str) -> sets.Labeled:
    if name in PRESETS:
        network = latent_groups(name, nodes=1000)
        return sets.Labeled(network.labels, network.graph, network.features)
    if name == "opposites":  # four links in five join the two classes, and the one feature is weak
        y, graph = np.arange(1000) // 500, nx.planted_partition_graph(2, 500, 0.003, 0.012, seed=0)
        X = np.random.default_rng(0).normal(y)[:, None]
        return sets.Labeled(y, nx.to_scipy_sparse_array(graph, range(1000)), X)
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


def drawn(y: np.ndarray, budget: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).choice(len(y), budget, replace=False)


def predictions(name: str, budget: int, seed: int) -> Iterator[tuple[str, Any, Any]]:
    """Each title, with its labelled nodes and its prediction."""
    y, graph, X = whole = load(name)
    nodes = drawn(y, budget, seed)
    yield "Commonest class", nodes, np.full(len(y), np.bincount(y).argmax())
    yield "Graph alone", nodes, sm.predict(sm.GraphCut(graph), whole.labels(nodes), "contrast")
    if X is not None:
        alone = LogisticRegression(C=10).fit(points(name)[nodes], y[nodes])
        yield "Features alone", nodes, alone.predict(points(name))
    yield "RDN", nodes, RDN().fit(graph, whole.labels(nodes), X).predict()
    for strategy in ("doubt", "wdd"):
        learner = sm.Learner(graph, features=X, strategy=strategy, seed=seed).run(y.item, budget)
        model = learner.fit()
        yield strategy, learner.asked, model.predict()
    yield "wdd, no MaxEnt", learner.asked, model.set_params(maxent=False).predict()
    learner = sm.Learner(default_gamma(name), seed=seed).run(y.item, budget)
    yield "Default learner", learner.asked, learner.predict()


def trials(name: str, budget: int) -> Iterator[dict[str, Any]]:
    for seed in range(TRIALS):
        for title, nodes, prediction in predictions(name, budget, seed):
            right = np.delete(np.asarray(prediction) == load(name).y, nodes)
            sure = np.delete(getattr(prediction, "confidence", np.ones(len(load(name).y))), nodes)
            gaps = [abs(np.mean(sure[part] - right[part])) for part in np.array_split(np.argsort(sure), 10)]
            yield {"title": title, "seed": seed, "right": right.mean(), "miscalibration": np.mean(gaps)}


def accuracies() -> Iterator[list[object]]:
    for name, budget in CASES:
        results = pd.DataFrame(trials(name, budget)).pivot(index="seed", columns="title")
        right, off = 100 * results["right"], 100 * results["miscalibration"].mean()
        means, gain = right.mean().map("{:.1f}".format), right["doubt"] - right["RDN"]
        extras = f"{gain.mean():+.1f} ± {gain.sem():.1f}", f"{off['RDN']:.0f}, {off['doubt']:.0f}"
        yield [name, budget, *(means.get(title, "") for title in [*PREDICTORS, *LEARNERS]), *extras]


def like_weights() -> Iterator[list[object]]:
    """How much the log odds of a class rise, as its share of the neighbours goes from a half to all."""
    for name in (*data.TWITCH, "opposites"):
        y, graph, X = whole = load(name)
        gamma, choices = sm.GraphCut(graph), [range(len(y)), *(drawn(y, 100, seed) for seed in range(40))]
        couplings = np.array([RDN().fit(gamma, whole.labels(nodes), X).coupling_ for nodes in choices])
        true, *found = (couplings * [[1, -1], [-1, 1]]).sum(axis=(1, 2)) / 2
        yield [name, f"{true:+.1f}", f"{np.median(found):+.1f}", f"{np.mean(true * np.array(found) > 0):.0%}"]


def transfers() -> Iterator[list[object]]:
    """Learn from 100 random labels on one half of a network, and predict the other half with none."""
    for name in ("cora", "citeseer", "acm"):
        right = []
        for trial in range(load(name).classes):
            here, there = halves(name, trial)
            nodes, (reduction, own) = drawn(here.labels, 100, trial), Reduction.fit_transform(here.features)
            alone = LogisticRegression(C=10).fit(own[nodes], here.labels[nodes])
            model = RDN().fit(here.graph, sets.Labeled(here.labels).labels(nodes), here.features)
            joint = model.predict(there.graph, features=there.features)
            guesses = 0, alone.predict(reduction.transform(there.features)), np.asarray(joint)
            right.append([np.mean(guess == there.labels) for guess in guesses])
        yield [name, *(f"{100 * mean:.1f}" for mean in np.mean(right, axis=0))]


def resamples() -> Iterator[list[object]]:
    networks = [latent_groups(seed=seed) for seed in range(100)]
    for title, relink in {"Original": None, "Resample": False, "Relinked": True}.items():
        copies = [
            net if relink is None else resample(net.graph, net.labels, net.features, relink=relink, seed=seed)
            for seed, net in enumerate(networks)
        ]
        facts = [
            (net.graph.nnz / net.graph.shape[0], autocorrelation(net.graph, net.labels)) for net in copies
        ]
        yield [title, *(f"{mean:.2f}" for mean in np.mean(facts, axis=0))]


def main() -> None:
    print("Percent right of the unlabelled nodes. Predictors have random labels, and learners their own.\n")
    extras = "doubt less random", "Calibration error: RDN, doubt"
    table(["Network", "Labels", *PREDICTORS, *LEARNERS, *extras], accuracies())
    table(["Weight of like neighbours", "All labels", "100 labels, median", "Right sign"], like_weights())
    table(["Another network", "Commonest class", "Features alone", "RDN"], transfers())
    table(["Synthetic preset", "Mean degree", "Autocorrelation"], resamples())
