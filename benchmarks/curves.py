"""Learning curves of the default learner, beside scikit-activeml and graphlearning. About two minutes."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import graphlearning as gl
import numpy as np
import pandas as pd
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import MaxHerding, TypiClust, UncertaintySampling
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

import submodal as sm
from benchmarks import sets, whole_job
from benchmarks.accuracy import cells
from benchmarks.timing import table

BUDGETS = {
    "mnist": (20, 50, 150),
    "usps": (20, 50, 150),
    "banking77": (100, 200, 400),
    "cora": (20, 50, 150),
    "credit": (20, 50, 150),
}
SEEDS = range(3)
POOL = 2_000  # rows are sampled down to this, since the peers take quadratic time. Graphs stay whole
STEP = 0.05  # a peer that looks at answers asks for this share of its labels at once, or for one
NEIGHBORS, EIGENVECTORS = 20, 50


class Pool(NamedTuple):
    """One trial's data: our Γ, and the rows and regularisation that suit the peers."""

    gamma: sm.Gamma
    rows: np.ndarray
    strength: float
    y: np.ndarray


Curve = Iterator[tuple[np.ndarray, np.ndarray]]  # at each budget, the labelled nodes and the prediction


def pool(name: str, seed: int) -> Pool:
    data = sets.load(name)
    if data.graph is not None:
        return Pool(sm.GraphCut.from_features(data.X, graph=data.graph), whole_job.rows(data, 2), 10, data.y)
    kept = np.random.default_rng(seed).permutation(len(data.y))[:POOL]
    if name not in sets.TABLES:
        return Pool(sm.GraphCut.from_features(data.X[kept]), normalize(1.0 * data.X[kept]), 100, data.y[kept])
    frame = data.X.iloc[kept].reset_index(drop=True)
    numbers = frame.select_dtypes("number")
    coded = pd.get_dummies(frame.assign(**((numbers - numbers.mean()) / numbers.std()).fillna(0)))
    return Pool(sm.GraphCut.from_features(frame), coded.to_numpy(float), 1, data.y[kept])


def learner(data: Pool, budgets: Iterable[int], seed: int) -> Curve:
    taught = sm.Learner(data.gamma, seed=seed)
    for budget in budgets:
        taught.run(data.y.item, budget - taught.spent)
        yield np.array(taught.asked), np.array(list(taught.predict().labels.values()))


def activeml(kind: type | None, data: Pool, budgets: tuple[int, ...], seed: int) -> Curve:
    """With logistic regression. None is random labels. Margin sampling gets its first from MaxHerding."""
    known = np.full(len(data.y), np.nan)
    model = SklearnClassifier(LogisticRegression(C=data.strength, max_iter=300), classes=np.unique(data.y))
    order = np.random.default_rng(seed).permutation(len(known))
    for budget in budgets:
        while (count := np.count_nonzero(np.isfinite(known))) < budget:
            if kind is None:
                nodes = order[count:budget]
            elif kind is not UncertaintySampling:
                nodes = kind(random_state=seed).query(data.rows, known, batch_size=int(budget - count))
            elif not count:
                nodes = MaxHerding(random_state=seed).query(data.rows, known, batch_size=budget)
            else:
                strategy = UncertaintySampling("margin_sampling", random_state=seed)
                nodes = strategy.query(data.rows, known, model, batch_size=_step(count, budget))
            known[nodes] = data.y[nodes]
        yield np.flatnonzero(np.isfinite(known)), model.fit(data.rows, known).predict(data.rows)


def graphlearning(change: bool, data: Pool, budgets: tuple[int, ...], seed: int) -> Curve:
    """Poisson-reweighted Laplace learning. It needs a label of each class, which it gets at no search."""
    distances, found = NearestNeighbors(n_neighbors=NEIGHBORS + 1).fit(data.rows).kneighbors(data.rows)
    weights = gl.weightmatrix.knn(None, NEIGHBORS, knn_data=(found, distances))
    model, rule = gl.ssl.laplace(weights, reweighting="poisson"), gl.active_learning.unc_sampling()
    if change:
        values, vectors = gl.graph(weights).eigen_decomp(normalization="normalized", k=EIGENVECTORS)
        rule = gl.active_learning.model_change_var_opt(np.diag(1 / (abs(values) + 1e-11)), vectors)
    order = np.random.default_rng(seed).permutation(len(data.y))
    classes, first, codes = np.unique(data.y[order], return_index=True, return_inverse=True)
    codes, nodes = codes[np.argsort(order)], order[first]
    rule.update(nodes, codes[nodes])
    scores = model.fit(nodes, codes[nodes])
    for budget in budgets:
        while len(nodes) < budget:
            free = np.setdiff1d(order, nodes)
            new = free[np.argsort(-rule.compute(scores, free))[: _step(len(nodes), budget)]]
            rule.update(new, codes[new])
            nodes = np.append(nodes, new)
            scores = model.fit(nodes, codes[nodes])
        yield nodes, classes[scores.argmax(axis=1)]


def _step(count: int, budget: int) -> int:
    return int(min(max(STEP * count, 1), budget - count))


METHODS: dict[str, Callable[..., Curve]] = {
    "`Learner`": learner,
    "MaxHerding": partial(activeml, MaxHerding),
    "TypiClust": partial(activeml, TypiClust),
    "Margin": partial(activeml, UncertaintySampling),
    "Graph margin": partial(graphlearning, False),
    "MCVOpt": partial(graphlearning, True),
    "Random": partial(activeml, None),
}


def results(name: str) -> Iterator[tuple[str, int, str, float, float]]:
    """The set, budget and method, and the accuracy with the method's own predictor and with ours."""
    for seed in SEEDS:
        data = pool(name, seed)
        for method, curve in METHODS.items():
            for nodes, own in curve(data, BUDGETS[name], seed):
                ours = list(sm.predict(data.gamma, {int(v): data.y.item(v) for v in nodes}).labels.values())
                right = (np.delete(guess == data.y, nodes).mean() for guess in (own, ours))
                yield name, len(nodes), method, *right


def main(names: Iterable[str] = BUDGETS) -> None:
    with warnings.catch_warnings(action="ignore"):  # scikit-learn takes many classes for a regression
        rows = [row for name in names for row in results(name)]
    frame = pd.DataFrame(rows, columns=["data", "labels", "method", "its own predictor", "`sm.predict`"])
    for score in frame.columns[3:]:
        print(f"Each method with {score}. Means of {len(SEEDS)} seeds.\n")
        means = frame.pivot_table(score, ["data", "labels"], "method", sort=False)
        lines = [[*key, *cells(row)] for key, row in means.iterrows()]
        table(["Data", "Labels", *means], [*lines, ["Mean", "", *cells(means.mean())]])


if __name__ == "__main__":
    main(sys.argv[1:] or BUDGETS)
