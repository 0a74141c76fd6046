"""Comparisons of selectors, learners and predictors over seeded trials."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from submodal._inputs.labels import UNKNOWN, Labels, encode
from submodal._util.scalars import nonnegative
from submodal._util.trials import run_trials, summarize
from submodal.bounds.objectives import psi
from submodal.gamma.base import Gamma, require_gamma
from submodal.learner.learner import Learner
from submodal.prediction.predict import predict
from submodal.selection.select import select

__all__ = ["compare", "summarize"]

Row = dict[str, Any]
SEEDLESS = ("psi", "exact")


def compare(
    gamma: Gamma,
    truth: Labels,
    selectors: Iterable[str] | Mapping[Hashable, Any] = ("auto", "random"),
    predictors: Iterable[str] | Mapping[Hashable, Any] = ("auto",),
    *,
    learners: Iterable[str] | Mapping[Hashable, Any] = (),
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
        learners: Methods of ``Learner``, titled as "auto learner", or ``{title: learner}``. There a learner
            may also be a dict of keywords for ``Learner``, with ``batch`` for its ``run``, or a function
            ``(gamma, seed)`` that returns a new one. It goes on from each budget to the next, its title
            stands in the column ``selector``, and the predictor "auto" is its own ``predict``.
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
    >>> results = sm.experiments.compare(club.gamma, club.labels, [], learners="auto", budgets=[2], trials=1)
    >>> results["selector"].tolist()
    ['auto learner']
    """
    codes, classes = encode(require_gamma(gamma), truth)
    known = {gamma.nodes[place]: classes[codes[place]] for place in np.flatnonzero(codes != UNKNOWN)}
    sizes = list(budgets) if isinstance(budgets, Iterable) else [budgets]
    if not sizes or not all(nonnegative(size, "each budget") for size in sizes) or not known:
        raise ValueError("an experiment needs some true classes, and one or more budgets above 0")
    chosen, taught = _settings(selectors, "selector", "{}"), _settings(learners, "learner", "{} learner")
    judges = _titled(predictors, "predictor", (str,), "{}")
    if not (chosen or taught) or not judges:
        raise ValueError("an experiment needs one or more names of predictors, and of selectors or learners")
    if twice := [title for title in taught if title in chosen]:
        raise ValueError(f"{twice[0]!r} is the title of a selector and of a learner; rename one")
    trial = _Trial(gamma, known, chosen, taught, judges, sizes)
    for title, how in chosen.items():
        if isinstance(how, Mapping) and how.get("method") in SEEDLESS:
            trial.settled[title] = list(trial.selections(title, 0))
    return run_trials(trial, trials, seed=seed, n_jobs=n_jobs)


@dataclass(frozen=True, eq=False)
class _Trial:
    gamma: Gamma
    truth: dict[Any, Any]
    selectors: dict[Any, Any]
    learners: dict[Any, Any]
    predictors: dict[Any, Any]
    budgets: list[float]
    settled: dict[Any, list[Row]] = field(default_factory=dict)

    def __call__(self, seed: int) -> Iterator[Row]:
        for title in self.selectors:
            yield from self.settled.get(title) or self.selections(title, seed)
        for title in self.learners:
            yield from self.rounds(title, seed)

    def selections(self, title: Hashable, seed: int) -> Iterator[Row]:
        for budget in self.budgets:
            if callable(how := self.selectors[title]):
                nodes = list(how(self.gamma, budget, seed))
                value = psi(self.gamma, nodes).value
            else:
                chosen = select(self.gamma, budget, **self._keywords(how, seed))
                nodes, value = chosen.labeled + chosen.nodes, chosen.psi
            if strangers := [node for node in nodes if node not in self.truth]:
                raise ValueError(f"selector {title!r} labels {strangers[0]!r}, which has no true class")
            labels = {node: self.truth[node] for node in nodes}
            yield from self._rows(title, budget, labels, value, partial(predict, self.gamma, labels))

    def rounds(self, title: Hashable, seed: int) -> Iterator[Row]:
        if callable(how := self.learners[title]):
            learner, batch = how(self.gamma, seed), None
        else:
            keywords = self._keywords(how, seed)
            batch = keywords.pop("batch", None)
            learner = Learner(self.gamma, **keywords)
        for budget in sorted(self.budgets):
            labels = learner.run(self.truth.get, max(budget - learner.spent, 0), batch=batch).labels
            yield from self._rows(title, budget, labels, psi(self.gamma, labels).value, learner.predict)

    def _keywords(self, how: Mapping[str, Any], seed: int) -> dict[str, Any]:
        candidates = list(self.truth) if len(self.truth) < len(self.gamma.nodes) else None
        return {"candidates": candidates, **how, "seed": seed}

    def _rows(
        self, title: Hashable, budget: float, labels: dict[Any, Any], value: float, auto: Callable[[], Any]
    ) -> Iterator[Row]:
        for predictor, how in self.predictors.items():
            if callable(how):
                found = how(self.gamma, dict(labels))
            else:
                found = auto() if how == "auto" else predict(self.gamma, labels, how)
            guess: Any = getattr(found, "labels", found)
            right = [guess[node] == truth for node, truth in self.truth.items() if node not in labels]
            row = {"selector": title, "budget": budget, "predictor": predictor, "psi": value}
            yield row | {"accuracy": sum(right) / len(right) if right else np.nan}


def _settings(given: Any, role: str, heading: str) -> dict[Any, Any]:
    """For each title, keywords or a function."""
    titled = _titled(given, role, (str, Mapping), heading)
    return {title: {"method": how} if isinstance(how, str) else how for title, how in titled.items()}


def _titled(given: Any, role: str, kinds: tuple[type, ...], heading: str) -> dict[Any, Any]:
    """A bare name gets the title ``heading.format(name)``."""
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not (isinstance(given, Mapping) or all(isinstance(name, str) for name in listed)):
        raise ValueError(f"{role}s must be one or more names, or {{title: {role}}}; got {given!r}")
    titled = dict(given) if isinstance(given, Mapping) else {heading.format(name): name for name in listed}
    for title, how in titled.items():
        if not (callable(how) or isinstance(how, kinds)):
            raise ValueError(f"{role} {title!r} is {how!r}; expected a method's name or a function")
    return titled
