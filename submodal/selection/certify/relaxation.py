"""Proofs, by linear programming, that no selection within the budget meets an aim."""

from __future__ import annotations

import math
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints, Mask
from submodal.selection.certify.pairs import Pairs
from submodal.selection.certify.programs import OutOfTime, fractional_cover, seconds_until
from submodal.selection.certify.rows import Aim, Matrix, Rows
from submodal.selection.certify.separation import LARGE, Separator
from submodal.selection.problem import Picks, Problem

MARGIN = 1e-9  # by which a proof must hold. It exceeds the rounding of a sum of a million floats
ROUNDS, HORIZON = 3, 10  # give up unless the last few rounds, repeated HORIZON times, would succeed
WITHIN_REACH = 1.5  # branching seldom raises the cost by more than this many of the dearest labels
IDLE_SOLVES = 20  # a large row or a column that was of no use for this long is dropped


class Outcome(NamedTuple):
    """Unless the aim is refuted, x is the cheapest fractional selection that the rows allow."""

    refuted: bool
    x: Floats
    cost: float
    hopeless: Mask  # nodes that no selection which meets the aim can hold

    def likely(self, least: float = 0.5) -> Picks:
        """The nodes whose x is above ``least``, the highest first."""
        nodes = np.flatnonzero(self.x > least)
        return nodes[np.argsort(-self.x[nodes], kind="stable")].tolist()


class Relaxation:
    """Generates rows and columns. HiGHS only suggests weights for the rows: ``_spare`` checks them."""

    def __init__(self, problem: Problem, start: Picks, deadline: float, search_until: float) -> None:
        self.rows = Rows(problem)
        self.pairs = Pairs(problem.solver.graph, self.rows)
        self.pose(problem)
        self.separator = Separator(problem, self.rows, self.most_picks, search_until)
        self._deadline = deadline
        self.solves = 0
        self.attained: Fraction | float = 0  # the best Ψ that rounding an x has given
        self._column_used = np.full(problem.solver.size, -np.inf)  # the last solve that needed it
        self._column_used[start] = 0
        self._row_used: dict[int, int] = {}

    def pose(self, problem: Problem) -> None:
        """Take on the problem's budget. Prices become multiples of the dearest one that it affords."""
        self._problem = problem
        prices = np.sort(problem.price[problem.candidates])
        unit = prices[-1] if len(prices) else 1.0
        self.for_sale = problem.known(problem.candidates) & ~problem.labeled
        self.price = np.where(self.for_sale, problem.price / unit, 0)
        self.most_picks = int(np.searchsorted(prices.cumsum(), problem.funds * (1 + MARGIN), side="right"))
        self.funds = min(problem.funds, math.fsum(prices[len(prices) - self.most_picks :])) / unit

    def tighten(
        self, aim: Aim, patience: int = 1, held: Mask | None = None, banned: Mask | None = None
    ) -> Outcome:
        """Add rows until progress stalls, or no selection with ``held`` and without ``banned`` is left."""
        held = np.zeros_like(self.for_sale) if held is None else held
        allowed = self.for_sale if banned is None else self.for_sale & ~banned
        outcome = self._solve(aim, held, allowed, thorough=True)
        while not outcome.refuted and self._separate(aim, outcome.x):
            before = outcome.cost
            for _ in range(ROUNDS * patience - 1):
                outcome = self._solve(aim, held, allowed, thorough=False)
                if outcome.refuted:
                    return outcome
                if not self._separate(aim, outcome.x):
                    break
            outcome = self._solve(aim, held, allowed, thorough=True)
            if (outcome.cost - before) * HORIZON <= max(self.funds - outcome.cost, 1e-6):
                break
        return outcome

    def refutes(self, aim: Aim, patience: int, solves: float) -> bool:
        """Whether the aim is out of reach, taking or banning one node at a time for so many solves."""
        nobody = np.zeros_like(self.for_sale)
        cases, limit = [(nobody, nobody)], math.inf
        while cases and self.solves < limit:
            held, banned = cases.pop()
            outcome = self.tighten(aim, patience, held, banned)
            patience, limit = 1, min(limit, self.solves + solves)
            if outcome.refuted:
                continue
            seconds_until(self._deadline)
            rounded = self._problem.afford(outcome.likely(0))
            self.attained = max(self.attained, self._problem.psi(rounded))
            undecided = (outcome.x > 1e-6) & ~held & ~outcome.hopeless
            if aim.met_by(self.attained) or self.funds - outcome.cost > WITHIN_REACH or not undecided.any():
                return False
            node = nobody.copy()
            node[np.argmax((outcome.x * (1 - outcome.x) + 1e-9) * self.price * undecided)] = True
            cases += [(held, outcome.hopeless | node), (held | node, outcome.hopeless)]
        return not cases

    def binding(self, keys: list[int]) -> Mask:
        """Which of these pieces had weight in the last programme, or are newer."""
        return np.array([self._row_used.get(key, self.solves) == self.solves for key in keys], dtype=bool)

    def _separate(self, aim: Aim, x: Floats) -> bool:
        before = len(self.rows.pieces)
        with suppress(OutOfTime):  # the rows so far may still refute other aims
            self.separator.separate(aim, x)
        return len(self.rows.pieces) > before

    def _solve(self, aim: Aim, held: Mask, allowed: Mask, thorough: bool) -> Outcome:
        """The linear programme over the rows so far, solved on the few columns that matter.

        Unless it is to be ``thorough``, it stops at the first x that is within the budget.
        """
        seconds_until(self._deadline)
        keys, rows, _ = matrix = self.rows.matrix(aim)
        x = held.astype(float)
        if not keys:
            return Outcome(False, x, self.price @ x, ~allowed)
        chosen = held | allowed & (self._column_used >= self.solves - IDLE_SOLVES)
        short = (rows @ chosen < 1).astype(float)
        wanted = self._promising(rows, short, rows.T @ short, allowed & ~chosen)
        matrix = self._sharpen(matrix, wanted, aim)
        while True:
            chosen[wanted] = True
            columns, rows = np.flatnonzero(chosen), matrix.rows
            waste = self.pairs.waste(narrow := rows[:, columns], matrix.scales, columns)
            cost, x[columns], duals, pair_duals = fractional_cover(
                narrow, waste, self.price[columns], held[columns], self._deadline
            )
            self.solves += 1
            # A pair loses the rows at least μ·(x_u + x_v − 1), for any μ from 0 to all that it can lose them.
            lost = np.minimum(pair_duals, waste.losses.T @ duals)
            load = rows.T @ duals - np.bincount(columns[waste.ends].ravel(), np.tile(lost, 2), len(x))
            need = duals.sum() * (1 - MARGIN) - lost.sum() * (1 + MARGIN)
            spare, hopeless = self._spare(load, need, held, allowed)
            if spare < 0:
                break
            wanted = self._promising(rows, duals, load, allowed & ~chosen & (load > self.price * (1 + 1e-6)))
            matrix = self._sharpen(matrix, np.union1d(wanted, np.flatnonzero(x > 0)), aim)
            changed = self.pairs.notice(x) or matrix.rows is not rows or len(wanted)
            if not changed or (not thorough and cost <= self.funds):
                break
        self._column_used[x > 0] = self.solves
        self._column_used[wanted] = self.solves - IDLE_SOLVES // 2
        self._prune(keys, duals, rows)
        return Outcome(spare < 0, x, cost, hopeless)

    def _sharpen(self, matrix: Matrix, nodes: Ints, aim: Aim) -> Matrix:
        """The rows once the basins of these nodes are known: the same object if that changes nothing."""
        before = self.rows.basins
        with suppress(OutOfTime):
            self.separator.measure(nodes, aim.lam)
        return matrix if self.rows.basins == before else self.rows.matrix(aim)

    def _promising(self, rows: sp.csr_array, weights: Floats, load: Floats, among: Mask) -> Ints:
        """The nodes with the most load for their price: overall, and within each row that has weight."""
        worth = np.divide(load, self.price, out=np.zeros(len(load)), where=among)
        nodes = np.flatnonzero(worth)
        best = nodes[np.argsort(-worth[nodes], kind="stable")[: 20 + self.most_picks]]
        rows = rows[weights > 0]
        score = rows.data * worth[rows.indices]
        spans = zip(rows.indptr[:-1].tolist(), rows.indptr[1:].tolist(), strict=True)
        tops = np.array([start + score[start:end].argmax() for start, end in spans if end > start], np.int64)
        return np.union1d(best, rows.indices[tops[score[tops] > 0]])

    def _prune(self, keys: list[int], duals: Floats, rows: sp.csr_array) -> None:
        for key, dual, length in zip(keys, duals.tolist(), np.diff(rows.indptr).tolist(), strict=True):
            if dual > 0 or key not in self._row_used:
                self._row_used[key] = self.solves
            elif length > LARGE and self._row_used[key] < self.solves - IDLE_SOLVES:
                del self.rows.pieces[key], self._row_used[key]

    def _spare(self, load: Floats, need: float, held: Mask, allowed: Mask) -> tuple[float, Mask]:
        """By how much the best use of the budget exceeds a sum of rows, load·x ≥ need.

        For any rate r ≥ 0, load·x ≤ r·funds + Σ (load − r·price)⁺. The best r is that of the first
        node that does not fit, when nodes are bought in order of load for price.
        """
        funds = self.funds * (1 + MARGIN) - self.price[held].sum()
        nodes = np.flatnonzero(allowed & ~held & (load > 0))
        rates = load[nodes] / self.price[nodes]
        order = np.argsort(-rates)
        last = np.searchsorted(self.price[nodes[order]].cumsum(), funds, side="right")
        rate = rates[order[last]] if last < len(nodes) else 0.0
        profit = load - rate * self.price
        most = load[held].sum() + rate * funds + np.maximum(profit[nodes], 0).sum()
        spare = most - need if funds >= 0 else -1.0
        return spare, ~allowed | ~held & (profit + spare < 0)
