"""Across-network evaluation: learn on one network, and score on others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from submodal._inputs.labels import UNKNOWN, Coded, Labels, encode
from submodal._util.arrays import Floats, Ints
from submodal._util.scalars import whole
from submodal.relational.active.strategies import STRATEGIES, Round, Strategy, require_strategy
from submodal.relational.data.attributes import Encoder
from submodal.relational.data.generator import LabeledNetwork, latent_groups
from submodal.relational.data.network import Network
from submodal.relational.data.pool import Pool
from submodal.relational.models.conditional import shares
from submodal.relational.models.inference import given_known
from submodal.relational.models.rdn import RDN, codes_among, require_rdn
from submodal.relational.models.recipe import Recipe, learn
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
    pool, codes = model._case(graph, labels, features)
    return auc(given_known(model.local_, pool.network, codes, len(model.classes_)), codes)


def auc(scores: Floats, codes: Ints) -> float:
    """From scores as class × node. Those that differ by rounding alone are tied."""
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

    Within a trial all strategies share the networks and a uniform first batch, so their differences
    are paired. Each later batch reaches the next budget; ALFNET refits after every label.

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
    splits = (
        networks
        if isinstance(networks, str)
        else _splits(list(networks) if isinstance(networks, Iterable) else [])
    )
    trial = Trial(splits, _titled(strategies), sizes, require_rdn(model), references)
    return run_trials(trial, trials, seed=seed, n_jobs=n_jobs)


@dataclass(frozen=True, eq=False)
class Split:
    """A network to learn on, and others in the same coding to score on."""

    pool: Pool
    truth: Coded
    tests: list[tuple[Network, Ints]]

    @classmethod
    def of(cls, train: LabeledNetwork, tests: list[LabeledNetwork]) -> Split:
        pool = Pool.read(train.graph, train.features)
        truth = encode(pool.gamma, train.labels)
        return cls(pool, truth, [_coded(test, pool.encoder, truth.classes) for test in tests])

    def known(self, nodes: Ints) -> Ints:
        codes = np.full(len(self.truth.codes), UNKNOWN)
        codes[nodes] = self.truth.codes[nodes]
        return codes

    def score(self, recipe: Recipe, nodes: Ints, seed: int) -> float:
        """The mean ceiling AUC of the model that learns from the labels of these nodes."""
        classes = len(self.truth.classes)
        model = learn(recipe, self.pool.network, self.known(nodes), classes, np.random.default_rng(seed))
        return float(np.mean([auc(given_known(model, *test, classes), test[1]) for test in self.tests]))

    def untrained(self) -> float:
        classes = len(self.truth.classes)
        return float(
            np.mean([auc(shares(test.counts(codes, classes).T), codes) for test, codes in self.tests])
        )


@dataclass(frozen=True, eq=False)
class Trial:
    splits: str | list[Split]
    strategies: dict[str, Strategy]
    budgets: list[int]
    recipe: Recipe
    references: bool

    def __call__(self, seed: int) -> Iterator[dict[str, Any]]:
        rng = np.random.default_rng(seed)
        if isinstance(self.splits, str):
            train, test = (
                latent_groups(self.splits, seed=own) for own in rng.integers(2**62, size=2).tolist()
            )
            split = Split.of(train, [test])
        else:
            split = self.splits[rng.integers(len(self.splits))]
        available = np.flatnonzero(split.truth.codes != UNKNOWN)
        if self.budgets[-1] > len(available):
            raise ValueError(f"the budget {self.budgets[-1]} exceeds a network's {len(available)} labels")
        first, curves = rng.choice(available, self.budgets[0], replace=False), {}
        start = split.score(self.recipe, first, seed)
        for title, strategy in self.strategies.items():
            nodes = self._bought(split, strategy, first, np.random.default_rng([seed, 1]))
            curves[title] = [
                start,
                *(split.score(self.recipe, nodes[:size], seed) for size in self.budgets[1:]),
            ]
        if self.references:
            curves["all labels"] = [split.score(self.recipe, available, seed)] * len(self.budgets)
            curves["untrained"] = [split.untrained()] * len(self.budgets)
        for title, curve in curves.items():
            for budget, area in zip(self.budgets, curve, strict=True):
                yield {"selector": title, "budget": budget, "auc": area}

    def _bought(self, split: Split, strategy: Strategy, nodes: Ints, rng: np.random.Generator) -> Ints:
        stops = range(self.budgets[0], self.budgets[-1] + 1) if strategy.name == "alfnet" else self.budgets
        for before, after in pairwise(stops):
            codes = split.known(nodes)
            seen = np.unique(codes[nodes])
            known = Coded(np.where(codes == UNKNOWN, UNKNOWN, np.searchsorted(seen, codes)), seen.tolist())
            price = np.where(codes == split.truth.codes, np.inf, 1.0)  # bought, or without a label to buy
            problem = Problem(split.pool.gamma.solver, codes != UNKNOWN, price, after - before)
            nodes = np.r_[nodes, Round(strategy, self.recipe, split.pool, known, problem, rng).choose()]
        return nodes


def _coded(test: LabeledNetwork, encoder: Encoder, classes: list[Any]) -> tuple[Network, Ints]:
    pool = Pool.read(test.graph, test.features, encoder)
    return pool.network, codes_among(classes, pool.gamma, test.labels)


def _splits(networks: list[Any]) -> list[Split]:
    if len(networks) < 2 or not all(isinstance(network, LabeledNetwork) for network in networks):
        raise ValueError("networks must be a preset's name, or two or more LabeledNetwork(graph, labels)")
    return [Split.of(train, networks[:place] + networks[place + 1 :]) for place, train in enumerate(networks)]


def _titled(strategies: Any) -> dict[str, Strategy]:
    if isinstance(strategies, Mapping):
        return {title: require_strategy(strategy) for title, strategy in strategies.items()}
    listed = list(
        map(require_strategy, [strategies] if isinstance(strategies, str | Strategy) else strategies)
    )
    if len(titled := {strategy.name: strategy for strategy in listed}) < len(listed):
        raise ValueError("two strategies have the same name; pass them as {title: strategy}")
    return titled
