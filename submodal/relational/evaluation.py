"""Across-network evaluation: learn on one network, and score on others."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from submodal._inputs.labels import UNKNOWN, Coded, Labels, encode, encode_truth
from submodal._util.arrays import Floats, Ints
from submodal._util.scalars import whole
from submodal._util.threads import serial
from submodal.relational.active.strategies import OWN_START, STRATEGIES, Round, Strategy, require_strategy
from submodal.relational.data.generator import LabeledNetwork, latent_groups
from submodal.relational.data.graph import AttributedGraph
from submodal.relational.data.pool import Pool
from submodal.relational.models.em import learn
from submodal.relational.models.rdn import RDN, require_rdn
from submodal.relational.models.recipe import Recipe
from submodal.selection.problem import Problem

if TYPE_CHECKING:
    import pandas as pd


def ceiling_auc(model: RDN, graph: Any, labels: Labels, features: Any = None) -> float:
    """The area under the ROC curve when each node is scored given its neighbours' true labels.

    It measures the model apart from any error of inference. Ties count ½. With more than two classes
    it is the mean over the classes, each against the rest. Nodes without a label are not scored.

    >>> from submodal.relational import RDN, ceiling_auc, latent_groups
    >>> train, test = latent_groups(seed=0), latent_groups(seed=1)
    >>> model = RDN().fit(train.graph, train.labels, train.features)
    >>> ceiling_auc(model, test.graph, test.labels, test.features) > 0.85
    True
    """
    pool, known = model._case(graph, labels, features)
    return auc(model._log_odds(pool, known), known.codes)


def auc(scores: Floats, codes: Ints) -> float:
    """From scores as class × node. Those that differ by rounding alone are tied.

    A trial needs dozens of these, and on its 250 nodes scikit-learn's takes over 30 times as long.
    """
    scores, codes = scores[:, codes != UNKNOWN].round(12), codes[codes != UNKNOWN]
    if len(present := np.unique(codes)) < 2:
        raise ValueError("AUC needs test labels of at least two classes")
    areas = []
    for code in present:
        members, others = scores[code, codes == code], np.sort(scores[code, codes != code])
        beaten = np.searchsorted(others, members, "left") + np.searchsorted(others, members, "right")
        areas.append(beaten.mean() / (2 * len(others)))
    return float(np.mean(areas))


def learning_curves(
    networks: str | Sequence[LabeledNetwork] = "synthetic",
    strategies: Iterable[Strategy | str] | Mapping[str, Strategy | str] = STRATEGIES,
    *,
    budgets: Iterable[int] = (30, 60, 90, 120, 150),
    trials: int = 25,
    model: Any = None,
    references: bool = False,
    seed: int = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """The ceiling AUC of each strategy as labels are bought, in rows of trial, selector, budget and auc.

    Within a trial all strategies share the networks, so their differences are paired. They also share a
    uniform first batch, except for "alfnet" and "doubt", which have their own way to start. Each later
    batch reaches the next budget; ALFNET refits after every label.

    Args:
        networks: A preset of ``latent_groups``, for a fresh pair in each trial. Or two or more networks:
            a trial then learns on a random one and takes the mean AUC over the others.
        strategies: Names or ``Strategy`` objects, or a mapping from titles to them.
        model: An ``RDN`` or its local model.
        references: Add the selectors "all labels" and "untrained", which scores a node by the classes'
            shares of its neighbours.

    >>> learning_curves("synthetic", ["wdd", "random"], budgets=[30, 60], trials=2).shape
    (8, 4)
    """
    from submodal._util.trials import run_trials

    sizes = [whole(budget, "each budget", 1) for budget in budgets]
    if not sizes or sizes != sorted(set(sizes)):
        raise ValueError(f"budgets must be one or more increasing numbers of labels; got {sizes}")
    tasks = (
        networks
        if isinstance(networks, str)
        else _tasks(list(networks) if isinstance(networks, Iterable) else [])
    )
    trial = Trial(tasks, _titled(strategies), sizes, require_rdn(model), references)
    return run_trials(trial, trials, seed=seed, n_jobs=n_jobs)


@dataclass(frozen=True, eq=False)
class Task:
    """A network to learn on, and others in the same coding to score on."""

    pool: Pool
    truth: Coded
    tests: list[tuple[AttributedGraph, Ints]]

    @classmethod
    def of(cls, train: LabeledNetwork, tests: list[LabeledNetwork]) -> Task:
        pool = Pool.read(train.graph, train.features)
        truth = encode_truth(pool.gamma, train.labels, "labels")
        return cls(pool, truth, [_coded(test, pool, truth.classes) for test in tests])

    def known(self, nodes: Ints) -> Ints:
        codes = np.full(len(self.truth.codes), UNKNOWN)
        codes[nodes] = self.truth.codes[nodes]
        return codes

    def score(self, recipe: Recipe, nodes: Ints, seed: int) -> float:
        """The mean ceiling AUC of the model that learns from the labels of these nodes."""
        classes = len(self.truth.classes)
        model = learn(recipe, self.pool.graph, self.known(nodes), classes, np.random.default_rng(seed))
        return float(np.mean([auc(model.log_odds(*test), test[1]) for test in self.tests]))

    def untrained(self) -> float:
        classes = len(self.truth.classes)
        return float(
            np.mean(
                [
                    auc(test.known_neighbors(codes, np.full(classes, 1 / classes))[0], codes)
                    for test, codes in self.tests
                ]
            )
        )


@dataclass(frozen=True, eq=False)
class Trial:
    tasks: str | list[Task]
    strategies: dict[str, Strategy]
    budgets: list[int]
    recipe: Recipe
    references: bool

    @serial()
    def __call__(self, seed: int) -> list[dict[str, Any]]:
        rng = np.random.default_rng(seed)
        if isinstance(self.tasks, str):
            train, test = (
                latent_groups(self.tasks, seed=own) for own in rng.integers(2**62, size=2).tolist()
            )
            task = Task.of(train, [test])
        else:
            task = self.tasks[rng.integers(len(self.tasks))]
        available = np.flatnonzero(task.truth.codes != UNKNOWN)
        if self.budgets[-1] > len(available):
            raise ValueError(f"the budget {self.budgets[-1]} exceeds a network's {len(available)} labels")
        first, curves = rng.choice(available, self.budgets[0], replace=False), {}
        for title, strategy in self.strategies.items():
            start = first[:0] if strategy.name in OWN_START else first
            nodes = self._bought(task, strategy, start, np.random.default_rng([seed, 1]))
            curves[title] = [task.score(self.recipe, nodes[:size], seed) for size in self.budgets]
        if self.references:
            curves["all labels"] = [task.score(self.recipe, available, seed)] * len(self.budgets)
            curves["untrained"] = [task.untrained()] * len(self.budgets)
        return [
            {"selector": title, "budget": budget, "auc": area}
            for title, curve in curves.items()
            for budget, area in zip(self.budgets, curve, strict=True)
        ]

    def _bought(self, task: Task, strategy: Strategy, nodes: Ints, rng: np.random.Generator) -> Ints:
        stops = range(self.budgets[0], self.budgets[-1] + 1) if strategy.name == "alfnet" else self.budgets
        for stop in stops[len(nodes) > 0 :]:
            codes = task.known(nodes)
            seen = np.unique(codes[nodes])
            known = Coded(np.where(codes == UNKNOWN, UNKNOWN, np.searchsorted(seen, codes)), seen.tolist())
            price = np.where(codes == task.truth.codes, np.inf, 1.0)  # bought, or without a label to buy
            problem = Problem(task.pool.gamma.solver, codes != UNKNOWN, price, stop - len(nodes))
            nodes = np.r_[nodes, Round(strategy, self.recipe, task.pool, known, problem, rng).choose()]
        return nodes


def _coded(test: LabeledNetwork, training: Pool, classes: list[Any]) -> tuple[AttributedGraph, Ints]:
    pool = Pool.read(test.graph, test.features, training)
    return pool.graph, encode(pool.gamma, test.labels, classes).codes


def _tasks(networks: list[Any]) -> list[Task]:
    if len(networks) < 2 or not all(isinstance(network, LabeledNetwork) for network in networks):
        raise ValueError("networks must be a preset's name, or two or more LabeledNetwork(graph, labels)")
    return [Task.of(train, networks[:place] + networks[place + 1 :]) for place, train in enumerate(networks)]


def _titled(strategies: Any) -> dict[str, Strategy]:
    if isinstance(strategies, Mapping):
        return {title: require_strategy(strategy) for title, strategy in strategies.items()}
    listed = list(
        map(require_strategy, [strategies] if isinstance(strategies, str | Strategy) else strategies)
    )
    if len(titled := {strategy.name: strategy for strategy in listed}) < len(listed):
        raise ValueError("two strategies have the same name; pass them as {title: strategy}")
    return titled
