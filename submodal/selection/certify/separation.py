"""Finds the rows that a fractional selection breaks, and the basins that tighten them."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from submodal._util.arrays import Floats, Ints, Mask
from submodal.selection.certify.programs import seconds_until
from submodal.selection.certify.rows import Aim, Rows
from submodal.selection.problem import Problem

BROKEN = 0.999  # a row is worth having if x covers less of it than this
LARGE, LARGE_PER_DESCENT = 150, 2  # dense rows slow the linear programme, so few are kept
# For each descent: how readily x is rounded up, and the share of each piece that is labelled first.
DESCENTS = ((2.0, 0.04), (1.0, 0.005), (0.5, 0.01))
ACCELERATION = 1.5


class Parts(NamedTuple):
    """The connected pieces of a set, end to end."""

    nodes: Ints
    piece: Ints  # of each node
    starts: Ints
    sizes: Ints

    def members(self, index: int) -> Ints:
        return self.nodes[self.starts[index] : self.starts[index] + self.sizes[index]]

    def total(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts)

    def ranks(self, score: Floats) -> Ints:
        """The place of each node within its piece, from 0 for the highest score."""
        ranks = np.empty(len(score), np.int64)
        ranks[np.lexsort((-score, self.piece))] = np.arange(len(score)) - self.starts[self.piece]
        return ranks


class Separator:
    """Adds to ``rows``. The pieces come from the affinity graph, but only Γ itself vouches for a row."""

    def __init__(self, problem: Problem, rows: Rows, most_picks: int, deadline: float) -> None:
        self._problem, self._solver, self._rows, self._deadline = problem, problem.solver, rows, deadline
        self._rng = np.random.default_rng(0)
        self._ones = np.ones(problem.solver.size, np.int8)
        self._nobody = np.zeros(problem.solver.size, bool)
        self._measured_at = np.zeros(problem.solver.size)  # the λ of each node's basin
        self._most = 200 + 2 * most_picks  # small rows from one step
        self._large = max(LARGE, problem.solver.size // (most_picks + 1))

    def separate(self, aim: Aim, x: Floats) -> int:
        """Round x at random a few times, and add the rows that it breaks. Returns how many."""
        added = 0
        for eagerness, pace in DESCENTS:
            labeled = self._problem.labeled | (x > BROKEN) | (x * eagerness > self._rng.random(len(x)))
            added += self._descend(aim, x, ~labeled, pace)
        free = ~self._problem.labeled & (x < 0.5)
        if not added and free.any():
            seconds_until(self._deadline)
            added += self._rows.add(np.flatnonzero(self._solver.least_ratio(free).members), aim)
        return added

    def measure(self, nodes: Ints, lam: Fraction) -> None:
        """Find for each node the basin U with the least λ|U| + Γ(U), unless it is known for a similar λ.

        The best set around all the nodes holds the basin of each, and falls into pieces. Each further
        cut is confined to that set, and serves one node in every piece.
        """
        nodes = nodes[np.abs(self._measured_at[nodes] - float(lam)) > float(lam) / 4]
        if not len(nodes) or not lam:
            return
        seeds = self._mask(nodes)
        whole = self._split(self._minimize(lam, -self._ones, seeds, ~self._problem.labeled))
        region, is_seed = self._mask(whole.nodes), seeds[whole.nodes]
        turns = whole.ranks(is_seed.astype(float))
        for turn in range(turns[is_seed].max() + 1):
            nodes = whole.nodes[is_seed & (turns == turn)]
            basins = self._minimize(lam, -self._ones, self._mask(nodes), region)
            owners = whole.piece[basins[whole.nodes]]
            for members in np.split(whole.nodes[basins[whole.nodes]], np.flatnonzero(np.diff(owners)) + 1):
                seconds_until(self._deadline)
                self._rows.add_basin(members, float(lam))
            self._measured_at[nodes] = float(lam)

    def _descend(self, aim: Aim, x: Floats, free: Mask, pace: float) -> int:
        """Shrink the deficient set by labelling the best nodes of each piece, until nothing is left."""
        lam, added, large = float(aim.lam), 0, []
        while free.any():
            if lam:
                free = self._minimize(aim.probe, self._ones, self._nobody, free)
            if not free.any():
                break
            parts = self._split(free)
            nodes, gains = parts.nodes, self._solver.removal_gains(parts.nodes)
            cuts = parts.total(self._solver.marginals(nodes))
            row = self._rows.coefficients(lam, parts.sizes.astype(float), cuts, parts.sizes, nodes, gains)
            covered = parts.total(row * x[nodes])
            broken = np.flatnonzero(covered < BROKEN)
            broken = broken[np.lexsort((parts.sizes[broken], covered[broken]))]
            small = parts.sizes[broken] <= self._large
            for index in broken[small][: self._most]:
                seconds_until(self._deadline)
                added += self._rows.add(parts.members(index), aim)
            large += [(covered[i], parts.members(i).copy()) for i in broken[~small][:LARGE_PER_DESCENT]]
            large = sorted(large, key=lambda pair: pair[0])[:LARGE_PER_DESCENT]
            if not lam:
                break
            luck = self._rng.random((2, len(nodes)))
            score = row * (1 + 0.3 * luck[0]) + 10 * x[nodes] * luck[1]
            free[nodes[parts.ranks(score) < np.maximum(1, pace * parts.sizes)[parts.piece]]] = False
            pace *= ACCELERATION
        return added + sum(self.keep(members, aim, x) for _, members in large)

    def keep(self, members: Ints, aim: Aim, x: Floats) -> int:
        """Add a piece, and on a graph the same with the labels beside it. Returns how many are new.

        A row takes the labels outside its piece for granted. The wider one makes x pay for them.
        """
        added = int(self._rows.add(members, aim))
        if (graph := self._solver.graph) is not None and len(members) > LARGE:
            inside = self._mask(members)
            bought = np.flatnonzero((x > 0) & ~inside & ~self._problem.labeled)
            inside[bought[graph[bought] @ inside > 0]] = True
            added += self._rows.add(np.flatnonzero(inside), aim)
        return added

    def _minimize(self, lam: Fraction, signs: Ints, inside: Mask, within: Mask) -> Mask:
        seconds_until(self._deadline)
        return self._solver.minimize(lam, signs, inside, ~within).members

    def _mask(self, nodes: Ints) -> Mask:
        mask = self._nobody.copy()
        mask[nodes] = True
        return mask

    def _split(self, members: Mask) -> Parts:
        nodes = np.flatnonzero(members)
        links = self._affinity[nodes]
        centres = np.unique(links.indices[links.indices >= len(members)])
        vertices = np.concatenate([nodes, centres])
        links = links[:, vertices]
        links.resize(len(vertices), len(vertices))
        piece = connected_components(links, directed=False)[1][: len(nodes)]
        order, sizes = np.argsort(piece, kind="stable"), np.bincount(piece)
        return Parts(nodes[order], piece[order], sizes.cumsum() - sizes, sizes)

    @cached_property
    def _affinity(self) -> sp.csr_array:
        return self._solver.affinity()
