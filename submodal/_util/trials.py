"""Seeded trials, run through joblib, and their summary."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

import joblib
import numpy as np
import pandas as pd

from submodal._util.display import progress
from submodal._util.scalars import whole

Trial = Callable[[int], Iterable[Mapping[str, Any]]]


def run_trials(trial: Trial, trials: int, *, seed: int = 0, n_jobs: int | None = None) -> pd.DataFrame:
    """Call ``trial`` once for each of ``trials`` seeds, and stack the rows that it gives.

    A first column, ``trial``, numbers the calls. The seed of a call depends only on ``seed`` and that
    number, so the table is the same for any ``n_jobs`` and any joblib backend, Dask included.

    >>> run_trials(lambda seed: [{"selector": "random", "score": 0.5}], 2)
       trial selector  score
    0      0   random    0.5
    1      1   random    0.5
    """
    seeds = np.random.SeedSequence(whole(seed, "seed")).generate_state(whole(trials, "trials", 1)) >> 1
    calls = (joblib.delayed(_rows)(trial, number, own) for number, own in enumerate(seeds.tolist()))
    try:
        workers = joblib.Parallel(n_jobs=n_jobs, return_as="generator")
    except ValueError:  # some backends, such as multiprocessing, hand over their results only at the end
        workers = joblib.Parallel(n_jobs=n_jobs)
    finished = workers(calls)
    return pd.DataFrame([row for rows in progress("trials", finished, total=len(seeds)) for row in rows])


def summarize(
    results: pd.DataFrame,
    score: str,
    *,
    by: Sequence[str] = ("budget",),
    versus: Hashable | None = None,
) -> pd.DataFrame:
    """The ``mean`` of a score and its standard ``error``, for each ``selector`` and each value of ``by``.

    With ``versus``, the name of a selector, two more columns give the mean ``difference`` from that
    selector within the same trial and its ``paired_error``. Rows that share a trial are averaged first.

    >>> results = pd.DataFrame({"trial": [0, 0, 1, 1], "selector": ["a", "b"] * 2, "auc": [1, 2, 5, 8]})
    >>> summarize(results, "auc", by=[], versus="a")
      selector  mean  error  trials  difference  paired_error
    0        a   3.0    2.0       2         0.0           0.0
    1        b   5.0    3.0       2         2.0           1.0
    """
    by = [by] if isinstance(by, str) else list(by)
    groups = ["selector", *by]
    if missing := [name for name in ("trial", *groups, score) if name not in results]:
        raise ValueError(f"the results have no column {missing[0]!r}; they have {list(results.columns)}")
    table = results.groupby(["trial", *groups], sort=False, dropna=False, as_index=False)[score].mean()
    columns = {"mean": (score, "mean"), "error": (score, "sem"), "trials": (score, "count")}
    if versus is not None:
        if versus not in (names := table["selector"].unique().tolist()):
            raise ValueError(f"versus={versus!r} is not among the selectors {names}")
        baseline = table[score].where(table["selector"] == versus)
        pairs = baseline.groupby([table[name] for name in ("trial", *by)], dropna=False)
        table["_difference"] = table[score] - pairs.transform("first")
        columns |= {"difference": ("_difference", "mean"), "paired_error": ("_difference", "sem")}
    return table.groupby(groups, sort=False, dropna=False, as_index=False).agg(**columns)


def _rows(trial: Trial, number: int, seed: int) -> list[dict[str, Any]]:
    return [{"trial": number, **row} for row in trial(seed)]
