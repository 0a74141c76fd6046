"""A selection problem, checked and turned into arrays."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from submodal._inputs.align import align_numbers
from submodal._util.arrays import Floats, Ints, Mask
from submodal._util.scalars import nonnegative, whole
from submodal.gamma.base import Gamma
from submodal.selection.rounding import with_room
from submodal.solvers.interface import Solver

Costs = Mapping[Any, float] | Iterable[float]
Picks = list[int]


@dataclass(frozen=True)
class Problem:
    """Choose new labels whose prices sum to at most ``funds``."""

    solver: Solver
    labeled: Mask
    price: Floats  # positive; infinite for a node that is labelled or is no candidate
    budget: float  # infinite when the aim is a target

    @property
    def funds(self) -> float:
        """The budget, with room for the rounding of a sum of prices."""
        return with_room(self.budget)

    @cached_property
    def candidates(self) -> Ints:
        """The nodes that can be bought."""
        return np.flatnonzero(np.isfinite(self.price) & (self.price <= self.funds))

    @cached_property
    def unlabeled(self) -> int:
        return int(np.count_nonzero(~self.labeled))

    def is_spent(self, picks: Picks) -> bool:
        """Whether nothing more can be bought."""
        return not (self.price[~self.known(picks)] <= self.funds - self.cost(picks)).any()

    def cost(self, picks: Picks | Ints) -> float:
        return math.fsum(self.price[picks])

    def known(self, picks: Picks | Ints) -> Mask:
        """The labelled set once these nodes are bought."""
        known = self.labeled.copy()
        known[picks] = True
        return known

    def psi(self, picks: Picks | Ints) -> Fraction | float:
        """Ψ once these nodes are bought: a fraction, or infinity."""
        free = ~self.known(picks)
        return self.solver.least_ratio(free).value if free.any() else math.inf

    @cached_property
    def component(self) -> Ints:
        """For each node, the number of its component."""
        return self.solver.components()

    @cached_property
    def footholds(self) -> Picks | None:
        """The cheapest picks that make Ψ positive: one in each component without a label, if all have one."""
        component = self.component
        bare = np.bincount(component, self.labeled) == 0
        cheapest = np.full(len(bare), math.inf)
        np.minimum.at(cheapest, component, self.price)
        chosen = np.empty(len(bare), np.int64)
        nodes = np.flatnonzero(self.price == cheapest[component])[::-1]
        chosen[component[nodes]] = nodes
        return chosen[bare].tolist() if np.isfinite(cheapest[bare]).all() else None

    def afford(self, ranking: Picks | Ints, picks: Picks | None = None) -> Picks:
        """Extend ``picks`` along a ranking, passing over those that cannot be bought."""
        chosen = dict.fromkeys(picks or ())
        funds, cheapest = self.funds - self.cost(picks or []), self.price.min(initial=math.inf)
        order = np.asarray(ranking, dtype=np.int64)
        for node in order[np.isfinite(self.price[order])]:
            if funds < cheapest:
                break
            if self.price[node] <= funds and node not in chosen:
                chosen[int(node)] = None
                funds -= self.price[node]
        return list(chosen)


def pose(
    gamma: Gamma,
    budget: float | None,
    labeled: Iterable[Hashable],
    candidates: Iterable[Hashable] | None,
    costs: Costs | None,
) -> Problem:
    """Check the user's arguments. No budget means no limit."""
    known = gamma.mask(labeled)
    allowed = ~known if candidates is None else gamma.mask(candidates) & ~known
    price = np.where(allowed, 1.0 if costs is None else _prices(gamma, costs, allowed), math.inf)
    if budget is None:
        return Problem(gamma.solver, known, price, math.inf)
    limit = whole(budget, "budget") if costs is None else nonnegative(budget, "budget")
    return Problem(gamma.solver, known, price, float(limit))


def _prices(gamma: Gamma, costs: Costs, allowed: Mask) -> Floats:
    price = align_numbers(gamma, costs, "costs")
    if len(bad := np.flatnonzero(allowed & ~(np.isfinite(price) & (price > 0)))):
        found = "no price" if np.isnan(price[bad[0]]) else f"the price {price[bad[0]]}"
        raise ValueError(
            f"node {gamma.nodes[bad[0]]!r} has {found}, and each candidate needs a positive, finite one. "
            "Put a free node in labeled, and leave a node that cannot be bought out of candidates"
        )
    return price
