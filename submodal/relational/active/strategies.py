"""One round of relational active learning: which nodes to label next."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from submodal._inputs.labels import UNKNOWN, Coded
from submodal._util.arrays import Floats, Ints
from submodal._util.display import progress
from submodal._util.scalars import proportion, simplest, whole
from submodal._util.threads import serial
from submodal.relational.active.alfnet import across_clusters, disputes, most_disputed
from submodal.relational.active.utility import disagreement
from submodal.relational.data.pool import Pool
from submodal.relational.data.resampling import training_copy
from submodal.relational.models.em import learn
from submodal.relational.models.recipe import Recipe
from submodal.relational.models.spreading import Spread
from submodal.selection.auto.typical import spend
from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.search import within_budget

OWN_START = ("alfnet", "doubt")  # these choose well without a label, where the paper's others draw uniformly
TYPICAL_LABELS = 4  # for each class. Until then a class may be missing, and no doubt would point to it


@dataclass(frozen=True)
class Strategy:
    """How relational active learning chooses nodes. Wherever one is expected, its name will do.

    Args:
        name: "doubt", the learner's default, starts with typical nodes and then draws in proportion to
            the model's doubt. "wdd" draws in proportion to weighted density disagreement, and "ral-dl"
            does so with models that see labelled neighbours only. "random" draws uniformly and "degree"
            by degree. "uncertainty" takes the largest variance over the ensemble, "alfnet" the most
            disputed node of the most disputed cluster, and "psi" the nodes that raise Ψ most.
        ensemble: The number of resamples, each with its own model.
        subgraph_size, relink: As in ``resample``.
        confident, consistent, literal: As in ``wdd``.
        proportional: Let "uncertainty" draw in proportion to the variance.
        slack: For "psi", as in ``submodal.select``.

    >>> Strategy("wdd", confident=False, relink=True).ensemble
    10
    """

    name: str = "wdd"
    _: KW_ONLY
    ensemble: int = 10
    subgraph_size: int = 25
    relink: bool = False
    confident: bool = True
    consistent: bool = True
    literal: bool = False
    proportional: bool = False
    slack: float = 0.0

    def __post_init__(self) -> None:
        if self.name not in STRATEGIES:
            raise ValueError(f"unknown strategy {self.name!r}; choose one of {', '.join(STRATEGIES)}")
        checked: dict[str, Any] = {"slack": float(proportion(self.slack, "slack"))}
        checked["ensemble"] = whole(self.ensemble, "ensemble", 2 if self.name == "uncertainty" else 1)
        checked["subgraph_size"] = whole(self.subgraph_size, "subgraph_size", 1)
        for name in ("relink", "confident", "consistent", "literal", "proportional"):
            checked[name] = bool(getattr(self, name))
        vars(self).update(checked)


def require_strategy(strategy: Strategy | str) -> Strategy:
    return strategy if isinstance(strategy, Strategy) else Strategy(strategy)


@dataclass(frozen=True, eq=False)
class Round:
    """One choice of nodes. ``problem.labeled`` also holds those whose answers are still to come."""

    strategy: Strategy
    recipe: Recipe
    pool: Pool
    known: Coded
    problem: Problem
    rng: np.random.Generator

    @serial()
    def choose(self) -> Picks:
        if not len(self.problem.candidates):
            return []
        # With fewer than two classes there is nothing for models to learn or to disagree about.
        blind = len(self.known.classes) < 2 and self.strategy.name not in (*OWN_START, "degree", "psi")
        return self.problem.afford(RANKINGS["random" if blind else self.strategy.name](self))

    def random(self) -> Ints:
        return self.rng.permutation(self.problem.candidates)

    def degree(self) -> Ints:
        return self._drawn(self.pool.graph.degree)

    def doubt(self) -> Ints | Picks:
        graph, codes, classes = self.pool.graph, self.known.codes, len(self.known.classes)
        if classes < 2 or np.count_nonzero(codes != UNKNOWN) < TYPICAL_LABELS * classes:
            return spend(self.problem, [])
        proba = learn(self.recipe, graph, codes, classes, self.rng).infer(self.recipe, graph, codes, self.rng)
        second, first = np.sort(proba, axis=0)[-2:]
        # Drawn, not ranked: the most doubtful nodes are alike, and a model of them misjudges the rest.
        return self._drawn(np.maximum(1 - first + second, 0))

    def wdd(self) -> Ints:
        strategy, graph = self.strategy, self.pool.graph
        form = strategy.confident, strategy.consistent, strategy.literal
        return self._drawn(disagreement(graph, self._ensemble(), self.known.codes == UNKNOWN, *form))

    def uncertainty(self) -> Ints:
        variance = self._ensemble().var(axis=0).sum(axis=0)
        if self.strategy.proportional:
            return self._drawn(variance)
        shuffled = self.random()
        return shuffled[np.argsort(-variance[shuffled], kind="stable")]

    def alfnet(self) -> Picks:
        problem, rng = self.problem, self.rng
        if len(self.known.classes) < 2:
            ranking = across_clusters(self.pool.clusters, problem.labeled, problem.candidates, rng)
        else:
            dispute = disputes(self.pool, self.recipe, self.known.codes, len(self.known.classes), rng)
            ranking = most_disputed(dispute, self.pool.clusters, problem.labeled, problem.candidates, rng)
        equal_prices = np.ptp(prices := problem.price[problem.candidates]) == 0
        return list(
            islice(ranking, int(min(problem.funds / prices[0], len(prices))) if equal_prices else None)
        )

    def psi(self) -> Picks:
        return within_budget(self.problem, simplest(self.strategy.slack))[0]

    def _drawn(self, utility: Any) -> Ints:
        """Successive draws in proportion to utility, as a race of exponential clocks. Zeros come last."""
        nodes = self.random()
        with np.errstate(divide="ignore"):
            times = np.log(self.rng.standard_exponential(len(nodes))) - np.log(utility[nodes])
        return nodes[np.argsort(times, kind="stable")]

    def _ensemble(self) -> Floats:
        """Model × class × node. Each model learns from a resample and predicts on the original network.

        A labelled node has the model's prediction too. No prediction is close to a certain label, so a
        labelled neighbour would otherwise count as inconsistent even where it agrees.
        """
        strategy, rng, graph = self.strategy, self.rng, self.pool.graph
        codes, classes = self.known.codes, len(self.known.classes)
        collective = strategy.name != "ral-dl"
        spread = Spread.of(graph, codes[None], classes) if collective else None
        recipe = self.recipe if collective else replace(self.recipe, em_steps=0)
        proba, known = np.empty((strategy.ensemble, classes, len(codes))), np.flatnonzero(codes != UNKNOWN)
        for member in progress("models", proba):
            copy = training_copy(self.pool, codes, strategy.subgraph_size, strategy.relink, rng)
            fit = learn(recipe, copy, codes[copy.origin], classes, rng)
            if collective:
                member[:] = fit.infer(recipe, graph, codes, rng, spread)
                member[:, known] = fit.given_marginals(graph, member, known)
            else:
                member[:] = fit.given_known(graph, codes)
        return proba


RANKINGS: dict[str, Callable[[Round], Ints | Picks]] = {
    "wdd": Round.wdd,
    "random": Round.random,
    "degree": Round.degree,
    "uncertainty": Round.uncertainty,
    "ral-dl": Round.wdd,
    "alfnet": Round.alfnet,
    "psi": Round.psi,
    "doubt": Round.doubt,
}
STRATEGIES = tuple(RANKINGS)
