"""All the labels that it takes to reach a guarantee: ``Learner.finish`` beside the usual recipe."""

import statistics
import sys
from collections.abc import Iterable, Iterator

import numpy as np
import scipy.sparse as sp
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

import submodal as sm
from benchmarks import sets
from benchmarks.audits import pac_labels
from benchmarks.timing import table

SETS = {"mnist": "MNIST", "banking77": "Banking77", "cora": "Cora", "photo": "Amazon Photo"}
TARGETS, LEVEL, SEEDS = (0.05, 0.1), 0.95, range(3)
SHARES = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3)  # of the nodes, that the recipe may train on
DRAWS = 20  # the recipe's audit is cheap to repeat
DIMENSIONS, PENALTY = 128, 10  # PENALTY is scikit-learn's C, for rows of unit length


def rows(data: sets.Labeled, hops: int) -> np.ndarray:
    """The features for logistic regression, averaged over so many hops of the graph."""
    X = normalize(data.X.astype(np.float32))
    X = TruncatedSVD(DIMENSIONS, random_state=0).fit_transform(X)
    for _ in range(hops):
        X = normalize(data.graph + sp.eye_array(len(X)), "l1") @ X
    return normalize(X - X.mean(axis=0))


def recipe(X: np.ndarray, y: np.ndarray) -> list[float]:
    """For each target, the mean cost at the training size that turns out best. A user could not know it."""
    costs = np.zeros((len(SHARES), len(SEEDS), len(TARGETS)))
    for row, seed in np.ndindex(costs.shape[:2]):
        rng = np.random.default_rng(seed)
        train, rest = np.split(rng.permutation(len(y)), [round(SHARES[row] * len(y))])
        model = LogisticRegression(C=PENALTY, max_iter=300).fit(X[train], y[train])
        scores, wrong = model.predict_proba(X[rest]).max(axis=1), model.predict(X[rest]) != y[rest]
        for column, target in enumerate(TARGETS):
            checks = [pac_labels(scores, wrong, target * len(y), LEVEL, rng).sum() for _ in range(DRAWS)]
            costs[row, seed, column] = len(train) + np.mean(checks)
    return costs.mean(axis=1).min(axis=0).tolist()


def ours(gamma: sm.Gamma, y: np.ndarray, target: float, seed: int) -> tuple[float, int, float]:
    """The total cost, the checks among it, and the share of the final labels that is wrong."""
    learner = sm.Learner(gamma, seed=seed)
    audit = learner.finish(y.item, target, level=LEVEL, seed=seed)
    assert audit.met
    return learner.spent, len(audit.asked), float(np.mean(list(audit.labels.values()) != y))


def compare(name: str) -> Iterator[list[str]]:
    data = sets.load(name)
    gamma, plain = sm.GraphCut.from_features(data.X, graph=data.graph), recipe(rows(data, 0), data.y)
    smoothed = None if data.graph is None else recipe(rows(data, 2), data.y)
    for column, target in enumerate(TARGETS):
        totals, checks, wrong = zip(*(ours(gamma, data.y, target, seed) for seed in SEEDS), strict=True)
        total = statistics.mean(totals)
        rivals = [
            f"{cost[column]:,.0f} ({total / cost[column]:.2f})" if cost else "" for cost in (plain, smoothed)
        ]
        heading = [f"{SETS.get(name, name)}, {len(data.y):,}", f"{target:.0%}"]
        yield [*heading, f"{total:,.0f}", f"{statistics.mean(checks):,.0f}", f"{max(wrong):.1%}", *rivals]


def main(names: Iterable[str] = SETS) -> None:
    print(f"Means of {len(SEEDS)} seeds at the level {LEVEL:.0%}. In brackets, our cost over the recipe's.\n")
    header = [
        "Set, nodes",
        "Target",
        "`finish`",
        "Of which checks",
        "Most wrong",
        "Recipe",
        "Recipe, two hops",
    ]
    table(header, (row for name in names for row in compare(name)))


if __name__ == "__main__":
    main(sys.argv[1:] or SETS)
