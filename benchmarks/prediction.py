"""The speed and memory of ``predict``, in about half a minute.

The argument ``million`` adds two graphs of a million nodes. The argument ``accuracy`` prints the tables of
docs/prediction.md instead, in about two minutes.
"""

import sys
import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.datasets import load_digits, make_blobs

import submodal as sm
from benchmarks import generators, peers, sets
from benchmarks.generators import sample
from benchmarks.timing import duration, table, timed

PAIR = ("auto", "contrast")
LINKED = " with features"
COMPARED = (
    "cora",
    "citeseer",
    "photo",
    "blogcatalog",
    "actor",
    *sets.NETWORKS,
    "digit1",
    "usps",
    "g241d",
    "credit",
)
# The usual weights of the pool were fitted to the first group, among others, and never saw the second.
FITTED = ("cora", "citeseer", "email-Eu-core", "actor", "cora" + LINKED, "mnist", "credit", "hpc")
FRESH = ("coauthor-cs" + LINKED, "penguins", "digit1", "g241d", "bci")
LABELS, BUDGETS, SEEDS = 100, (20, 50, 100), range(3)


def banded(graph: object, classes: int) -> tuple[sm.Gamma, np.ndarray]:
    """A graph whose classes are runs of node numbers."""
    gamma = sm.GraphCut(graph)
    return gamma, np.arange(len(gamma.nodes)) * classes // len(gamma.nodes)


def blobs(size: int, classes: int, dimensions: int = 32) -> tuple[sm.Gamma, np.ndarray]:
    points, truth = make_blobs(size, dimensions, centers=classes, cluster_std=dimensions / 4, random_state=0)
    return sm.GraphCut.from_features(points), truth


def speed(million: bool) -> Iterator[list[object]]:
    def cases() -> Iterator[tuple[str, sm.Gamma, np.ndarray]]:
        yield "social", *banded(generators.social_graph(1000, 5000), 2)
        yield "social", *banded(generators.social_graph(20_000, 100_000), 15)
        yield "points with features", *blobs(20_000, 15)
        yield "grid", *banded(generators.grid_graph(300, 300), 10)
        if million:
            yield "social", *banded(generators.social_graph(1_000_000, 5_000_000), 15)
            yield "grid", *banded(generators.grid_graph(1000, 1000), 2)

    for name, gamma, truth in cases():
        calls = [partial(sm.predict, gamma, sample(truth, max(100, len(truth) // 1000)), m) for m in PAIR]
        gamma.solver.affinity()  # the two share it
        ours, fixed = (timed(call, patience=2)[1] for call in calls)
        yield [
            name,
            f"{len(truth):,}",
            truth.max() + 1,
            duration(ours),
            duration(fixed),
            f"{ours / fixed:.1f}",
        ]


def memory() -> Iterator[list[object]]:
    cases = {
        "graph": lambda: (sm.GraphCut(generators.planted(20_000, 10, 1000)), np.arange(20_000) % 1000),
        "points with features": lambda: blobs(20_000, 1000, 16),
    }
    for name, make in cases.items():
        gamma, truth = make()
        tracemalloc.start()
        prediction, seconds = timed(partial(sm.predict, gamma, sample(truth, 5000)), runs=1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield [name, duration(seconds), f"{peak / prediction.proba.nbytes:.1f}"]


def other_calls() -> Iterator[list[object]]:
    cases = {
        "social": banded(generators.social_graph(5000, 25_000), 200),
        "grid": banded(generators.grid_graph(50, 100), 200),
        "neighbours": blobs(5000, 200, 8),
    }
    for name, (gamma, truth) in cases.items():
        call = partial(sm.predict, gamma, sample(truth, 1000), "mincut")
        yield [f"`mincut`, 200 classes on 5,000 nodes, {name}", duration(timed(call)[1])]
    points, truth = make_blobs(30_000, 64, centers=15, cluster_std=16, random_state=0)
    gamma = sm.GraphCut.from_features(points[:20_000])
    prediction = sm.predict(gamma, sample(truth[:20_000], 200))
    seconds = timed(partial(prediction.classify, points[20_000:]))[1]
    yield ["`classify`, 10,000 new rows among 20,000 × 64", duration(seconds)]
    seconds = timed(partial(sm.interpolate, gamma, sample(points[:20_000, 0], 200)))[1]
    yield ["`interpolate` on those 20,000", duration(seconds)]


def judged(prediction: sm.Prediction, truth: np.ndarray) -> tuple[float, float]:
    """On the unlabelled nodes: the accuracy, and the calibration error over ten bins of equal size."""
    given = list(prediction.given)
    sure, right = np.delete(prediction.confidence, given), np.delete(np.asarray(prediction) == truth, given)
    bins = np.array_split(np.argsort(sure, kind="stable"), 10)
    return right.mean(), np.mean([abs(sure[part].mean() - right[part].mean()) for part in bins])


def with_slips(labels: dict[int, int], classes: int, seed: int) -> dict[int, int]:
    """Another class for a tenth of the labels."""
    rng = np.random.default_rng(seed)
    nodes = rng.choice(list(labels), len(labels) // 10, replace=False).tolist()
    return {node: (labels[node] + int(rng.integers(1, classes))) % classes for node in nodes}


def gamma_of(name: str) -> sm.GraphCut:
    data = sets.load(name.removesuffix(LINKED))
    if data.graph is None or name.endswith(LINKED):
        return sm.GraphCut.from_features(data.X, graph=data.graph)
    return sm.GraphCut(data.graph)


def calibration(name: str) -> list[object]:
    data, gamma, runs = sets.load(name.removesuffix(LINKED)), gamma_of(name), []
    for seed in SEEDS:
        typical, learner = data.labels(sm.select(gamma, LABELS, seed=seed)), sm.Learner(gamma, seed=seed)
        learner.run(lambda node: int(data.y[node]), budget=LABELS)
        random = data.labels(np.random.default_rng(seed).choice(len(data.y), LABELS, replace=False))
        noisy = typical | with_slips(typical, data.classes, seed)
        found = [sm.predict(gamma, labels) for labels in (random, typical, noisy, learner.labels)]
        errors = [judged(each, data.y)[1] for each in (sm.predict(gamma, random, "contrast"), *found)]
        last = found[-1]
        runs.append([*errors, judged(last, data.y)[0], last.expected_accuracy, last.held_out_accuracy])
    return [name, *(f"{100 * mean:.1f}" for mean in np.mean(runs, axis=0))]


def peer(method: str, gamma: sm.GraphCut, labels: dict[int, int]) -> np.ndarray:
    """graphlearning needs a connected graph, so it gets the largest component, and ours do the others."""
    component = connected_components(gamma.adjacency)[1]
    kept = np.flatnonzero(component == np.bincount(component).argmax())
    inside = {place: labels[node] for place, node in enumerate(kept.tolist()) if node in labels}
    found = np.asarray(sm.predict(gamma, labels, "harmonic" if method == "laplace" else method))
    if len(set(inside.values())) > 1:
        found[kept] = peers.propagate(gamma.adjacency[kept][:, kept], inside, method)
    return found


def accuracies(predictors: dict) -> Iterator[list[str]]:
    """Each set from random labels, and then the means from those and from chosen ones."""
    means: dict[str, list] = {"random": [], "auto": [], "psi": []}
    for name in COMPARED:
        results = sm.experiments.compare(
            gamma_of(name), sets.load(name).y, list(means), predictors, budgets=BUDGETS, trials=len(SEEDS)
        )
        for selector, rows in results.groupby("selector"):
            means[selector].append(rows.groupby("predictor", sort=False)["accuracy"].mean().to_numpy())
        yield [name, *marked(means["random"][-1])]
    for selector, rows in means.items():
        yield [f"Mean, `{selector}` labels", *marked(np.mean(rows, axis=0))]


def marked(scores: np.ndarray) -> list[str]:
    shown = (100 * scores).round(1)
    return [f"**{score}**" if score == shown.max() else str(score) for score in shown]


def on_digits() -> Iterator[list[object]]:
    points, truth = load_digits(return_X_y=True)
    gamma, caught, new = sm.GraphCut.from_features(points), [], []
    for seed in range(10):
        order = np.random.default_rng(seed).permutation(len(truth))
        labels = {node: truth[node] for node in order[:200].tolist()}
        wrong = with_slips(labels, 10, seed)
        caught.append(sm.predict(gamma, labels | wrong).slips()["node"].head(30).isin(wrong).sum() / 20)
        old = sm.GraphCut.from_features(points[order[:1400]])
        prediction = sm.predict(old, {node: truth[order[node]] for node in sm.select(old, 60)})
        new.append(judged(prediction.classify(points[order[1400:]]), truth[order[1400:]])[0])
    for name, shares in ("20 slips in 200 labels, among the first 30", caught), ("397 new rows, right", new):
        yield [name, f"{np.mean(shares):.1%}", f"{min(shares):.1%}"]


def accuracy() -> None:
    predictors: dict = {name: name for name in (*PAIR, "harmonic", "poisson", "mincut")}
    predictors |= {f"graphlearning's {name.title()}": partial(peer, name) for name in ("laplace", "poisson")}
    table(["Data", *predictors], accuracies(predictors))
    errors = ["`contrast`, random", "Random", "Typical", "With slips", "Learner's"]
    table(["Data", *errors, "Right", "Estimate", "Held out"], map(calibration, FITTED + FRESH))
    table(["The digits, in 10 draws", "Mean", "Worst"], on_digits())


def main(million: bool = False) -> None:
    table(["Graph", "Nodes", "Classes", "`predict`", "`contrast`", "Ratio"], speed(million))
    table(["1,000 classes on 20,000 nodes", "Time", "Peak memory over that of the result"], memory())
    table(["Call", "Time"], other_calls())


if __name__ == "__main__":
    accuracy() if "accuracy" in sys.argv[1:] else main("million" in sys.argv[1:])
