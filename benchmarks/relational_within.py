"""How well an RDN predicts the rest of its own network, and what resampling keeps of a network."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import submodal as sm
from benchmarks import data
from benchmarks.timing import table
from submodal._util.trials import run_trials
from submodal.relational import PRESETS, RDN, LabeledNetwork, autocorrelation, latent_groups, resample

TRIALS = {**dict.fromkeys(PRESETS, 100), "polblogs": 20, "cora": 20}
MODELS = {"No MaxEnt": RDN(maxent=False), "Default": RDN(), "homophily=2": RDN(homophily=2)}


def trial(name: str, budget: int, seed: int) -> Iterator[dict[str, Any]]:
    net = latent_groups(name, seed=seed) if name in PRESETS else LabeledNetwork(*data.labeled_graph(name))
    nodes = np.random.default_rng([seed, 1]).choice(len(net.labels), budget, replace=False)
    known = {node: net.labels[node] for node in nodes.tolist()}
    predictions = {title: rdn.fit(net.graph, known, net.features).predict() for title, rdn in MODELS.items()}
    predictions["sm.predict"] = sm.predict(sm.GraphCut(net.graph), known)
    learner = sm.Learner(net.graph, "ral", features=net.features, seed=seed)
    predictions["Default, labels by WDD"] = learner.run(net.labels.item, budget).predict()
    for title, prediction in predictions.items():
        rest = prediction.to_frame().query("not given")
        right = np.mean(rest["label"] == net.labels[rest["node"]])
        yield {
            "selector": title,
            "right": right,
            "collapsed": np.bincount(rest["label"]).max() > 0.95 * len(rest),
        }


def accuracies() -> Iterator[list[object]]:
    for name, trials in TRIALS.items():
        for budget in (30, 150):
            means = run_trials(partial(trial, name, budget), trials).groupby("selector", sort=False).mean()
            yield [name, budget, *(f"{row.right:.2f} ({row.collapsed:.0%})" for row in means.itertuples())]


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
    print("Accuracy on the unlabelled nodes (and the share of runs that give one class over 95% of them).\n")
    table(["Network", "Labels", *MODELS, "sm.predict", "Default, labels by WDD"], accuracies())
    table(["Synthetic preset", "Mean degree", "Autocorrelation"], resamples())
