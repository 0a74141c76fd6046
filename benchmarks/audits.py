"""What an audit's guarantee costs in labels, beside the method of Candès, Ilyas and Zrnic, and in time.

It takes about two minutes.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from itertools import product, starmap

import numpy as np
import pandas as pd
from scipy.special import betaincinv, ndtri
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

import submodal as sm
from benchmarks import data, sets
from benchmarks.timing import duration, table, timed

TARGET, LEVEL, RUNS = 0.05, 0.95, 100
RIVAL_SHARES = (0.02, 0.05, 0.1, 0.2, 0.4)  # of the nodes, in its sample; it gets the best of them


def pac_labels(
    scores: np.ndarray,
    wrong: np.ndarray,
    allowed: float,
    level: float,
    rng: np.random.Generator,
    draws: int = 0,
) -> np.ndarray:
    """Which nodes Candès, Ilyas and Zrnic (2025) check, so that at most ``allowed`` of them stay wrong.

    They draw nodes with replacement, limit the errors above each score, and check everything below the
    lowest score whose limit is within the target. The limit here is Clopper and Pearson's, and ties are
    broken at random. The default number of draws is near their best.
    """
    size = len(scores)
    draws = draws or min(size, math.ceil(2 * size / math.sqrt(max(allowed, 1))))
    order, drawn = np.lexsort((rng.random(size), -scores)), rng.integers(size, size=draws)
    seen = np.sort(drawn[wrong[order[drawn]]])
    too_many = bisect_left(
        range(draws), True, key=lambda k: betaincinv(k + 1, draws - k, level) > allowed / size
    )
    cut = 0 if not too_many else seen[too_many - 1] if too_many <= len(seen) else size
    checked = np.zeros(size, dtype=bool)
    checked[order[drawn]] = checked[order[cut:]] = True
    return checked


def predictions() -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray]]:
    """A name, the truth, a prediction and its scores."""
    for name in ("imagenet", "stance"):
        rows = pd.read_csv(data.path("audits", f"{name}.csv.gz"))
        yield name, rows.truth.to_numpy(), rows.predicted.to_numpy(), rows.score.to_numpy()
    for name in ("cora", "photo", "mnist"):
        y, _, X = sets.load(name)
        X = X / abs(X).max()
        known = np.random.default_rng(0).random(len(y)) < 0.1
        proba = LogisticRegression(max_iter=300).fit(X[known], y[known]).predict_proba(X[~known])
        yield f"{name}, logistic regression", y[~known], proba.argmax(axis=1), proba.max(axis=1)


def audited(truth: np.ndarray, predicted: np.ndarray, scores: np.ndarray, seed: int) -> np.ndarray:
    audit = sm.Audit(predicted, target=TARGET, level=LEVEL, scores=scores, seed=seed)
    while nodes := audit.ask(len(truth)):
        audit.tell(dict(zip(nodes, truth[nodes].tolist(), strict=True)))
    return np.isin(np.arange(len(truth)), audit.asked)


def savings() -> Iterator[list[str]]:
    for name, truth, predicted, scores in predictions():
        wrong, size, rng = truth != predicted, len(truth), np.random.default_rng(0)
        ours = np.array([audited(truth, predicted, scores, seed) for seed in range(RUNS)])
        rival = partial(pac_labels, scores, wrong, TARGET * size, LEVEL, rng)
        theirs = max(np.mean([~rival(int(share * size)) for _ in range(RUNS)]) for share in RIVAL_SHARES)
        orders = (np.lexsort((rng.random(size), -scores)) for _ in range(RUNS))
        knowing = np.mean([wrong[order].cumsum() <= TARGET * size for order in orders])
        saved, broken = (~ours).mean(axis=1), np.mean((wrong & ~ours).sum(axis=1) > TARGET * size)
        spread = f"{saved.mean():.1%} ± {100 * saved.std() / RUNS**0.5:.1f}"
        yield [
            name,
            f"{size:,}",
            f"{wrong.mean():.1%}",
            f"{theirs:.1%}",
            spread,
            f"{knowing:.1%}",
            f"{broken:.0%}",
        ]


def best_rates(wrong: np.ndarray) -> float:
    """About the most that any rates of checking could save on these errors, which are listed surest first.

    The rate that least widens the limit for its cost is ∝ √(p/(1 − p/p*)), where p is the chance of an error,
    fitted in hindsight, and p* is that at the cut. The limit is from the normal law.
    """
    chance = IsotonicRegression(y_min=1e-3).fit_transform(np.arange(len(wrong)), wrong)

    def saved(at_cut: float, scale: float) -> float:
        rate = np.minimum(1, scale * np.sqrt(chance / np.maximum(1 - chance / at_cut, 1e-9)))
        slips = wrong * (1 - rate)
        limit = slips.cumsum() + ndtri(LEVEL) * np.sqrt((slips / rate).cumsum())
        return float((1 - rate)[limit <= TARGET * len(wrong)].sum() / len(wrong))

    return max(starmap(saved, product(np.linspace(0.2, 0.4, 9), np.geomspace(0.02, 0.3, 25))))


def times(size: int = 1_000_000, answers: int = 20_000) -> Iterator[list[str]]:
    rng = np.random.default_rng(0)
    sure, codes = rng.beta(4, 1, size), rng.integers(100, size=size)
    truth = np.where(rng.random(size) < sure, codes, (codes + 1) % 100).tolist()
    predicted, scores = dict(enumerate(codes.tolist())), dict(enumerate(sure.tolist()))
    for name, options in (
        ("A sample", {"checks": answers}),
        ("A target", {"target": TARGET, "scores": scores}),
    ):
        audit, planning = timed(partial(sm.Audit, predicted, seed=0, **options), runs=1)

        def answer(audit: sm.Audit = audit) -> None:
            for _ in range(answers):
                audit.tell({node: truth[node] for node in audit.ask()})

        yield [name, duration(planning), duration(timed(answer, runs=1)[1] / answers)]


def main() -> None:
    print(f"Labels saved, for at most {TARGET:.0%} wrong at the level {LEVEL}; means of {RUNS} runs.\n")
    table(
        [
            "Prediction",
            "Nodes",
            "Wrong",
            "Candès et al.",
            "`Audit`",
            "Knowing the truth",
            "Runs over the target",
        ],
        savings(),
    )
    name, truth, predicted, scores = next(predictions())
    hindsight = best_rates((truth != predicted)[np.argsort(-scores, kind="stable")])
    print(f"On {name}, the best rates in hindsight would save {hindsight:.1%}.\n")
    print("A million predictions in a dict.\n")
    table(["Audit", "Planning", "One `ask` and `tell`"], times())
