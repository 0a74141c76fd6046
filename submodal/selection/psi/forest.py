"""The best selection, exactly, where the unlabelled nodes form a forest and the candidates have one price.

Each node supplies λ. From the leaves up, a subtree's *load* is the supply that must leave it by the
edge to its parent; it is negative if the subtree can take some in. A label is bought only when a load
exceeds that edge, and then the one that lowers the load most. Any selection needs that many labels in the
subtree, and none as small leaves a lower load. So one pass finds the fewest labels that reach λ.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from submodal._util.arrays import Floats, Ints, Mask
from submodal._util.jit import ZERO, kernel
from submodal.selection.problem import Picks, Problem
from submodal.solvers.flow.heap import sift
from submodal.solvers.flow.residual import UNLIMITED
from submodal.solvers.flow.units import aim_within_reach, choose_units, common_grain

RESOLUTION = Fraction(1, 2**36)  # relatively closer values of λ may round to the same units
HALVINGS = 8  # of the bracket between two evaluations of Ψ, each of which costs several passes


class Optimum(NamedTuple):
    picks: Picks  # they may leave some of the budget
    psi: Fraction
    ceiling: Fraction  # no selection exceeds it. It is ``psi`` unless rounding keeps them a hair apart


class Rooted(NamedTuple):
    """The nodes in breadth-first order. The children of place p are at ``first[p]:last[p]``."""

    node: Ints
    parent: Ints
    first: Ints
    last: Ints
    up: Floats  # the weight of the edge to the parent, and 0 at a root
    drain: Floats  # the weight of the edges to labelled nodes


class Forest:
    """A problem that the pass solves. ``Forest.of`` makes one."""

    def __init__(self, problem: Problem, rooted: Rooted, weights: Floats) -> None:
        self._problem, self._rooted = problem, rooted
        self._grain, self._lightest = common_grain(weights), Fraction(weights.min())
        self._for_sale = problem.known(problem.candidates)[rooted.node]

    @staticmethod
    def of(problem: Problem) -> Forest | None:
        """The problem as a forest, if it is one."""
        graph, size, prices = problem.solver.graph, problem.unlabeled, problem.price[problem.candidates]
        if graph is None or not graph.nnz or not len(prices) or prices.min() < prices.max():
            return None
        if graph.nnz // 2 - np.diff(graph.indptr)[problem.labeled].sum() >= size:
            return None
        rooted = Rooted(*np.empty((4, size), np.int64), *np.zeros((2, size)))
        is_forest = _root(graph.indptr, graph.indices, graph.data, problem.labeled, rooted)
        return Forest(problem, rooted, graph.data) if is_forest else None

    def fewest(self, lam: Fraction) -> Picks | None:
        """The fewest picks that make Ψ ≥ λ, to the solver's precision, or None if the budget falls short."""
        picks = self._pass(aim_within_reach(self._grain, lam))
        return None if picks is None else picks.tolist()

    def best(self) -> Optimum:
        """The highest Ψ within the budget, which must not be enough to label every node."""
        problem, size = self._problem, self._problem.unlabeled
        low = self._lightest / (2 * size)  # below any positive Ψ
        high = Fraction(2 * self._rooted.up.sum() + 2 * self._rooted.drain.sum()) + self._lightest
        if (picks := self._pass(low)) is None:
            return Optimum([], Fraction(0), Fraction(0))
        while True:
            for _ in range(HALVINGS):
                middle = low * Fraction(math.exp((_log(high) - _log(low)) / 2))
                if (found := self._pass(middle)) is None:
                    high = middle
                else:
                    low, picks = middle, found
            psi = Fraction(problem.psi(picks))
            # Two ratios of exact weights differ by at least this much.
            gap = Fraction(self._grain) / (size * (psi / Fraction(self._grain or 1)).denominator)
            low = max(psi + gap, max(psi, low) * (1 + RESOLUTION))
            if (found := self._pass(low)) is None:
                return Optimum(picks.tolist(), psi, psi if low == psi + gap else low)
            picks = found

    def _pass(self, lam: Fraction) -> Ints | None:
        """Capacities round up and the supply down, so None proves that λ is out of reach."""
        problem, size = self._problem, self._problem.unlabeled
        units = choose_units(self._grain, lam, lam * size)
        picks = np.empty(int(min(problem.funds / problem.price[problem.candidates[0]], size)), np.int64)
        count = _buy(self._rooted, self._for_sale, units.scale, units.factor, units.supply, picks)
        return None if count < 0 else picks[:count]


def _log(value: Fraction) -> float:
    return math.log(value.numerator) - math.log(value.denominator)


@kernel
def _root(start: Ints, neighbor: Ints, weight: Floats, labeled: Mask, rooted: Rooted) -> bool:
    """Fill ``rooted``. Returns False on meeting a cycle."""
    node, parent, first, last, up, drain = rooted
    seen, place, count = labeled.copy(), 0, 0
    for root in range(len(labeled)):
        if not seen[root]:
            seen[root], node[count], parent[count] = True, root, count
            count += 1
        while place < count:
            first[place] = count
            for slot in range(start[node[place]], start[node[place] + 1]):
                other = neighbor[slot]
                if labeled[other]:
                    drain[place] += weight[slot]
                elif not seen[other]:
                    seen[other], node[count], parent[count], up[count] = True, other, place, weight[slot]
                    count += 1
                elif other != node[parent[place]]:
                    return False
            last[place] = count
            place += 1
    return True


@kernel
def _buy(rooted: Rooted, for_sale: Mask, scale: float, factor: int, supply: int, picks: Ints) -> int:
    """Write the fewest picks and count them. Returns −1 if they do not fit, or nothing helps."""
    node, parent, first, last, up, drain = rooted
    most, count = UNLIMITED // factor, 0
    room = np.empty(len(node), np.int64)  # of the edge to the parent
    load = np.empty(len(node), np.int64)
    # Siblings form a heap by gain: how far one more label within a subtree can lower its load.
    heap, gain = np.arange(len(node)), np.empty(len(node), np.int64)
    for top in range(len(node) - 1, -1, -1):
        room[top] = int(min(np.ceil(up[top] * scale), most)) * factor
        total = supply - int(min(np.ceil(drain[top] * scale), most)) * factor
        for child in range(first[top], last[top]):
            total = max(total + load[child], -2 * UNLIMITED)
        load[top] = max(total, -room[top])
        low, high = first[top], last[top]
        if not for_sale[top]:
            for place in range((high - low) // 2 - 1, -1, -1):
                sift(heap[low:high], gain[low:high], high - low, place)
        while True:
            below = UNLIMITED * 2 if for_sale[top] else gain[low] if low < high else 0
            gain[top] = won = min(load[top] + room[top], below)
            if load[top] <= room[top]:
                break
            if count == len(picks) or not won:
                return -1
            place = top
            while not for_sale[place]:
                place = heap[first[place]]
            picks[count], count = node[place], count + 1
            load[place], left = -room[place], 0
            while place != top:  # the pick came from the top of each heap on the way
                place = parent[place]
                start, end = first[place], last[place]
                load[place] = max(load[place] - gain[start], -room[place])
                gain[start] = left
                sift(heap[start:end], gain[start:end], end - start, ZERO)
                left = min(load[place] + room[place], gain[start])
    return count
