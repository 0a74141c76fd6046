"""What the default learner gains from features: beside links, beside a published method, and on raw tables.

It takes about two minutes. The names of some of TABLES, as arguments, run only those.
"""

import sys
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

import submodal as sm
from benchmarks import data, sets
from benchmarks.sets import Labeled
from benchmarks.timing import table

SEEDS = range(3)
EACH = (3, 10)  # labels for each class
# DiffusAL (Gilhuber et al. 2023), as read from its learning curves, by labels for each class.
PUBLISHED = {
    "cora": {2: 0.680, 4: 0.756, 10: 0.806, 20: 0.837},
    "citeseer": {2: 0.581, 4: 0.666, 10: 0.706, 20: 0.725},
    "coauthor-cs": {2: 0.885, 4: 0.891, 10: 0.912, 20: 0.924},
}
TEST_NODES = 1000


def curve(gamma: sm.Gamma, y: np.ndarray, budgets: Sequence[int], seed: int, held: int = 0) -> list[float]:
    """The accuracy at each budget: on ``held`` nodes that are never asked, or else on all unlabelled ones."""
    test, pool = np.split(np.random.default_rng(seed).permutation(len(y)), [held])
    learner, scores = sm.Learner(gamma, "auto", candidates=pool.tolist(), seed=seed), []
    for budget in budgets:
        learner.run(lambda node: int(y[node]), budget=budget - len(learner.labels))
        right = np.asarray(learner.predict()) == y
        scores.append((right[test] if held else np.delete(right, list(learner.labels))).mean())
    return scores


def percentages(gamma: sm.Gamma, y: np.ndarray, budgets: Sequence[int]) -> str:
    means = np.mean([curve(gamma, y, budgets, seed) for seed in SEEDS], axis=0)
    return ", ".join(f"{mean:.1%}" for mean in means)


def spoiled() -> Iterator[tuple[str, Labeled]]:
    """Sets in which one source is sound in itself, but belongs to other nodes."""
    cora, acm, rng = sets.load("cora"), sets.load("acm"), np.random.default_rng(0)
    yield "cora, features shuffled", cora._replace(X=cora.X[rng.permutation(len(cora.y))])
    order = rng.permutation(len(acm.y))
    yield "acm, links shuffled", acm._replace(graph=acm.graph[order][:, order])


def sources() -> Iterator[list[str]]:
    whole = ((name, sets.load(name)) for name in sets.ATTRIBUTED)
    for name, (y, graph, X) in (*whole, *spoiled()):
        no_links, budgets = sp.csr_array(graph.shape), [each * (y.max() + 1) for each in EACH]
        gammas = (
            sm.GraphCut(graph),
            *(sm.GraphCut.from_features(X, graph=links) for links in (no_links, graph)),
        )
        yield [name, *(percentages(gamma, y, budgets) for gamma in gammas)]


def published() -> Iterator[list[str]]:
    """The paper's protocol: the largest component, and test nodes that are never asked."""
    for name, figures in PUBLISHED.items():
        y, graph, X = sets.load(name)
        component = connected_components(graph)[1]
        kept = np.flatnonzero(component == np.bincount(component).argmax())
        gamma, y = sm.GraphCut.from_features(X[kept], graph=graph[kept][:, kept]), y[kept]
        each = sorted({*figures, *(labels // 2 for labels in figures)})
        budgets = [labels * (y.max() + 1) for labels in each]
        runs = [curve(gamma, y, budgets, seed, TEST_NODES) for seed in range(5)]
        ours = dict(zip(each, np.mean(runs, axis=0), strict=True))
        for labels, theirs in figures.items():
            yield [name, str(labels), f"{theirs:.1%}", f"{ours[labels]:.1%}", f"{ours[labels // 2]:.1%}"]


def tables() -> Iterator[list[str]]:
    """Each table raw, and coded as usual: standard scores, gaps at the mean, and one-hot categories."""
    for name in sets.TABLES:
        y, _, frame = sets.load(name)
        numbers = frame.select_dtypes("number")
        usual = pd.get_dummies(frame.assign(**((numbers - numbers.mean()) / numbers.std()).fillna(0)))
        gammas = map(sm.GraphCut.from_features, (frame, usual.to_numpy(float)))
        yield [name, f"{np.bincount(y).max() / len(y):.1%}", *(percentages(g, y, (30, 100)) for g in gammas)]


def texts() -> Iterator[list[str]]:
    questions, y = pd.read_csv(data.path("points", "banking77.csv.gz")).text, sets.load("banking77").y
    for name, X in {"raw texts": questions, "embeddings": sets.load("banking77").X}.items():
        yield [name, *(f"{score:.1%}" for score in curve(sm.GraphCut.from_features(X), y, (154, 385), 0))]


TABLES = {
    sources: ["Accuracy at 3 and 10 labels a class", "Links alone", "Features alone", "Both"],
    published: ["Set", "Labels a class", "DiffusAL", "submodal", "submodal with half the labels"],
    tables: ["Accuracy at 30 and 100 labels", "Commonest class", "Raw frame", "Usual coding"],
    texts: ["Banking77", "154 labels", "385 labels"],
}


def main(*names: str) -> None:
    for rows, header in TABLES.items():
        if not names or rows.__name__ in names:
            table(header, rows())


if __name__ == "__main__":
    main(*sys.argv[1:])
