"""Comparisons of selectors and predictors over seeded trials."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from submodal._inputs.labels import UNKNOWN, Labels, encode
from submodal._util.scalars import nonnegative
from submodal._util.trials import run_trials, summarize
from submodal.bounds.objectives import psi
from submodal.gamma.base import Gamma, require_gamma
from submodal.prediction.predict import predict
from submodal.selection.select import select

__all__ = ["compare", "summarize"]

Row = dict[str, Any]
SEEDLESS = ("psi", "exact")


def compare(
    gamma: Gamma,
    truth: Labels,
    selectors: Iterable[str] | Mapping[Hashable, Any] = ("psi", "random"),
    predictors: Iterable[str] | Mapping[Hashable, Any] = ("contrast",),
    *,
    budgets: Iterable[float] = (10, 20, 50),
    trials: int = 10,
    seed: int = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Select, predict and score, in rows of trial, selector, budget, predictor, psi and accuracy.

    Accuracy is measured on the nodes that have a true class and were not labelled. "psi" and "exact" use
    no chance, so they run once and their rows repeat in each trial.

    Args:
        gamma: Any Γ.
        truth: The true classes. A node without one is neither selected nor scored.
        selectors: Methods of ``select``, or ``{title: selector}``. There a selector may also be a dict
            of keywords for ``select``, or a function ``(gamma, budget, seed)`` that returns nodes.
        predictors: Methods of ``predict``, or ``{title: predictor}``. There a predictor may also be a
            function ``(gamma, labels)`` that returns ``{node: class}`` or a ``Prediction``.
        budgets: The numbers of labels.
        trials: How often to repeat it all, each time with another seed.
        seed: Fixes the whole table.
        n_jobs: As in joblib, whose backend may be Dask. It does not change the table.

    >>> import submodal as sm
    >>> club = sm.datasets.karate()
    >>> selectors = {"Ψ": {"slack": 0.2}, "chance": "random"}
    >>> results = sm.experiments.compare(club.gamma, club.labels, selectors, budgets=[2, 4], trials=3)
    >>> results.shape, list(results)
    ((12, 6), ['trial', 'selector', 'budget', 'predictor', 'psi', 'accuracy'])
    """
    codes, classes = encode(require_gamma(gamma), truth)
    known = {gamma.nodes[place]: classes[codes[place]] for place in np.flatnonzero(codes != UNKNOWN)}
    sizes = list(budgets) if isinstance(budgets, Iterable) else [budgets]
    if not sizes or not all(nonnegative(size, "each budget") for size in sizes) or not known:
        raise ValueError("an experiment needs some true classes, and one or more budgets above 0")
    chosen = {
        title: {"method": how} if isinstance(how, str) else how
        for title, how in _titled(selectors, "selector", (str, Mapping)).items()
    }
    trial = _Trial(gamma, known, chosen, _titled(predictors, "predictor", (str,)), sizes)
    for title, how in chosen.items():
        if isinstance(how, Mapping) and how.get("method") in SEEDLESS:
            trial.settled[title] = list(trial.rows(title, 0))
    return run_trials(trial, trials, seed=seed, n_jobs=n_jobs)


@dataclass(frozen=True, eq=False)
class _Trial:
    gamma: Gamma
    truth: dict[Any, Any]
    selectors: dict[Any, Any]
    predictors: dict[Any, Any]
    budgets: list[float]
    settled: dict[Any, list[Row]] = field(default_factory=dict)

    def __call__(self, seed: int) -> Iterator[Row]:
        for title in self.selectors:
            yield from self.settled.get(title) or self.rows(title, seed)

    def rows(self, selector: Hashable, seed: int) -> Iterator[Row]:
        for budget in self.budgets:
            nodes, value = self._select(selector, budget, seed)
            if strangers := [node for node in nodes if node not in self.truth]:
                raise ValueError(f"selector {selector!r} labels {strangers[0]!r}, which has no true class")
            labels = {node: self.truth[node] for node in nodes}
            for title, how in self.predictors.items():
                row = {"selector": selector, "budget": budget, "predictor": title, "psi": value}
                yield row | {"accuracy": self._accuracy(how, labels)}

    def _select(self, selector: Hashable, budget: float, seed: int) -> tuple[list[Any], float]:
        if callable(how := self.selectors[selector]):
            nodes = list(how(self.gamma, budget, seed))
            return nodes, psi(self.gamma, nodes).value
        candidates = self.truth if len(self.truth) < len(self.gamma.nodes) else None
        keywords: dict[str, Any] = {"candidates": candidates, **how, "seed": seed}
        chosen = select(self.gamma, budget, **keywords)
        return chosen.labeled + chosen.nodes, chosen.psi

    def _accuracy(self, how: Any, labels: dict[Any, Any]) -> float:
        found = how(self.gamma, dict(labels)) if callable(how) else predict(self.gamma, labels, how)
        guess: Any = getattr(found, "labels", found)
        right = [guess[node] == value for node, value in self.truth.items() if node not in labels]
        return sum(right) / len(right) if right else np.nan


def _titled(given: Any, role: str, kinds: tuple[type, ...]) -> dict[Any, Any]:
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not listed or not (isinstance(given, Mapping) or all(isinstance(name, str) for name in listed)):
        raise ValueError(f"{role}s must be one or more names, or {{title: {role}}}; got {given!r}")
    titled = dict(given) if isinstance(given, Mapping) else {name: name for name in listed}
    for title, how in titled.items():
        if not (callable(how) or isinstance(how, kinds)):
            raise ValueError(f"{role} {title!r} is {how!r}; expected a method's name or a function")
    return titled
