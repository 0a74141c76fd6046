"""F_λ under a changing labelled set, for a Γ that is known only through its marginal gains.

Write g(T) = Γ(T) − λ|T|, and S for its smallest minimiser among the unlabelled nodes. Labelling v
gains min g(T) − g(S), over the T within S − v. So every set that a solve passes on its way bounds
the gain of every node outside it, and only the winner's solve has to run to the end.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Protocol

import numpy as np

from submodal._util.arrays import Floats, Ints, Mask
from submodal._util.threads import serial
from submodal.solvers.interface import Cover
from submodal.solvers.minnorm.duality import Search

PAUSED_SEARCHES = 4
TIE = 1e-9  # gains this close, relatively, are equal, and the first node wins


class Searcher(Protocol):
    """What the cover needs of the solver that made it."""

    size: int

    def search(self, inside: Ints, ground: Ints, reward: Floats | float) -> Search: ...

    def removal_gains(self, members: Ints) -> Floats: ...


class GeneralCover(Cover):
    """Keeps the stranded set, and an upper bound on the gain of each node."""

    def __init__(self, solver: Searcher, lam: Fraction, labeled: Mask, price: Floats) -> None:
        self._solver, self._lam, self._price = solver, float(lam), price
        self._labeled = labeled.copy()
        self._work = 0.0
        self._stranded: Ints = np.zeros(0, dtype=np.int64)
        self._deficit = 0.0
        self._bound = np.full(solver.size, np.inf)
        self._searches: dict[int, Search] = {}
        self._known: dict[int, tuple[Ints, float]] = {}  # the stranded set and deficit with a node labelled
        self._grow()

    @property
    def deficit(self) -> float:
        return self._deficit

    @property
    def work(self) -> float:
        return self._work

    def stranded(self) -> Mask:
        mask = np.zeros(self._solver.size, dtype=bool)
        mask[self._stranded] = True
        return mask

    @serial()
    def best(self, funds: float) -> tuple[int, float]:
        nodes = np.flatnonzero(self.stranded() & np.isfinite(self._price) & (self._price <= funds))
        if not len(nodes):
            return -1, 0.0
        self._tighten(self._stranded, self._deficit)
        while True:
            worth = self._bound[nodes] / self._price[nodes]
            node = int(nodes[(worth >= worth.max() - TIE * abs(worth.max())).argmax()])
            if node in self._known:
                return node, self._deficit - self._known[node][1]
            self._probe(node)

    @serial()
    def add(self, node: int) -> None:
        if node in self._stranded:
            while node not in self._known:
                self._probe(node)
            self._move(*self._known[node])
        self._labeled[node] = True

    def remove(self, node: int) -> None:
        before = self._stranded, self._deficit
        self._labeled[node] = False
        self._grow()
        self._known[node] = before

    @serial()
    def _grow(self) -> None:
        """Solve again after labels have gone. The stranded set can only have grown."""
        ground = np.flatnonzero(~self._labeled & ~self.stranded())
        search = self._solver.search(self._stranded, ground, self._lam)
        while not search.done:
            self._step(search)
        if len(search.members):
            self._bound = np.where(self.stranded(), self._bound, 0) - search.value
            joined = search.members
            self._move(np.concatenate((self._stranded, joined)), self._deficit - search.value)

    def _move(self, stranded: Ints, deficit: float) -> None:
        self._stranded, self._deficit = stranded, deficit
        self._searches, self._known = {}, {}
        np.minimum(self._bound, deficit, out=self._bound)

    def _probe(self, node: int) -> None:
        """Work on the gain of one node, until it is known or its bound has fallen."""
        ground = self._stranded[self._stranded != node]
        search = self._searches.pop(node, None) or self._solver.search(ground[:0], ground, self._lam)
        before = self._bound[node]
        while not search.done and self._bound[node] >= before * (1 - TIE):
            self._step(search)
            # A node avoids every prefix that ends before it.
            least = np.minimum.accumulate(search.values) + self._deficit
            self._bound[search.order] = np.minimum(self._bound[search.order], least[:-1])
            self._bound[node] = min(self._bound[node], least[-1])
        if search.done:
            self._known[node] = search.members, -search.value if len(search.members) else 0.0
            self._tighten(*self._known[node])
        else:
            self._searches[node] = search
            if len(self._searches) > PAUSED_SEARCHES:
                del self._searches[next(iter(self._searches))]

    def _tighten(self, members: Ints, deficit: float) -> None:
        """Bound each gain by a set whose g is −``deficit``, with the node taken out if it is a member."""
        bound = np.full(self._solver.size, self._deficit - deficit)
        if len(members):
            bound[members] += self._lam + self._solver.removal_gains(members)
            self._work += len(members) / self._solver.size
        np.minimum(self._bound, bound, out=self._bound)

    def _step(self, search: Search) -> None:
        before = search.effort
        search.step()
        self._work += (search.effort - before) / self._solver.size
