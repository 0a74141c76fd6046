"""How long a person waits for the learner's next questions. About three minutes, one of them for the peer."""

import statistics
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

import submodal as sm
from benchmarks import sets
from benchmarks.timing import duration, table, timed

CLASSES, BATCH, QUESTIONS = 15, 10, 154
KEPT, LATENT = 128, 5  # dimensions: the most that a Γ keeps, and few enough to build it quickly
ROUNDS = {20_000: 30, 1_000_000: 5}


def generated(size: int) -> tuple[sm.Gamma, np.ndarray]:
    """The neighbour graph of overlapping clouds, whose points are then spread over KEPT dimensions."""
    rng = np.random.default_rng(0)
    truth = rng.integers(CLASSES, size=size)
    gamma = sm.GraphCut.from_features(
        rng.normal(size=(size, LATENT)) + 2 * rng.normal(size=(CLASSES, LATENT))[truth]
    )
    turn = np.linalg.qr(rng.normal(size=(KEPT, LATENT)))[0].T.astype(np.float32)
    gamma.features = replace(gamma.features, points=gamma.features.points @ turn)
    return gamma, truth


def rounds(title: str, gamma: sm.Gamma, truth: np.ndarray, count: int) -> list[str]:
    learner = sm.Learner(gamma)
    first = timed(partial(learner.ask, BATCH), runs=1)[1]

    def step() -> None:
        learner.tell({node: int(truth[node]) for node in learner.pending})
        learner.ask(BATCH)

    times = [timed(step, runs=1)[1] for _ in range(count)]
    return [title, str(count), duration(first), duration(statistics.median(times)), duration(max(times))]


def rows(sizes: list[int]) -> Iterator[list[str]]:
    rounds("", *generated(2_000), 4)  # loads the kernels
    data = sets.load("coauthor-cs")
    gamma = sm.GraphCut.from_features(data.X, graph=data.graph)
    yield rounds("Coauthor CS, 18,333 nodes", gamma, data.y, ROUNDS[20_000])
    for size in sizes:
        yield rounds(f"Generated, {size:,} nodes", *generated(size), ROUNDS.get(size, 5))


def first_questions() -> list[str]:
    from skactiveml.pool import MaxHerding

    X = sets.load("banking77").X.astype(np.float32)
    ours = timed(lambda: sm.Learner(features=X).ask(QUESTIONS), patience=5, runs=3)[1]
    query = partial(MaxHerding(random_state=0).query, X, np.full(len(X), np.nan), batch_size=QUESTIONS)
    theirs = timed(query, runs=1)[1]
    return [f"To the first {QUESTIONS} questions", duration(ours), duration(theirs), f"{theirs / ours:.0f}"]


def main(sizes: list[int] | None = None) -> None:
    print(f"With features and {CLASSES} classes. A round is `tell` and then `ask({BATCH})`.\n")
    table(["Data", "Rounds", "First `ask`", "Median round", "Slowest"], rows(sizes or list(ROUNDS)))
    header = ["From Banking77's embeddings", "`Learner`", "scikit-activeml's `MaxHerding`", "Times as fast"]
    table(header, [first_questions()])


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]])
