"""The solver for a Γ that is a piece of the user's code, and so may break its promises."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from operator import length_hint
from typing import Any

import numpy as np

from submodal._util.arrays import Floats, Ints, Mask
from submodal.solvers.minnorm.solver import GeneralSolver, require_size
from submodal.solvers.minnorm.wolfe import EPSILON, Chain

MOST_NODES = 1000
REMEMBERED_VALUES = 100_000
REMEMBERED_CHAINS = 64
FORGIVEN = 1e-6  # a breach this small beside the values of Γ is put down to rounding, as in float32


def require_small(nodes: Any) -> Any:
    """The nodes, unless they are too many for a Γ that is called once for each set."""
    require_size(length_hint(nodes), "a Γ that is written in Python", MOST_NODES)
    return nodes


def spell(nodes: Iterable[Any]) -> str:
    """A set of nodes as a user would type it."""
    return "{" + ", ".join(map(repr, nodes)) + "}"


def finite(value: Any, name: str, subset: Iterable[Any]) -> float:
    """What the user's function returned for a set, if it is a finite number."""
    try:
        if not isinstance(value, str | bytes) and math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{name}({spell(sorted(subset, key=repr))}) is {value!r}; it must be a finite number")


def not_empty(value: float) -> str:
    return f"Γ of the empty set must be 0, not {value:.9g}; subtract that constant"


def not_symmetric(subset: Iterable[Any], value: float, other: float) -> str:
    return (
        f"Γ is not symmetric: Γ({spell(subset)}) is {value:.9g}, but Γ of all the other nodes is {other:.9g}"
    )


def not_submodular(node: Any, small: Iterable[Any], large: Iterable[Any], less: float, more: float) -> str:
    return (
        f"Γ is not submodular: adding {node!r} to {spell(small)} changes it by {less:.9g}, "
        f"but adding {node!r} to the larger set {spell(large)} changes it by more, {more:.9g}"
    )


class BlackBoxSolver(GeneralSolver):
    """Calls ``evaluate`` once for each set, and refuses to go on when the values contradict each other.

    ``magnitude`` returns the size of any terms that cancel inside ``evaluate``.
    """

    def __init__(
        self,
        evaluate: Callable[[frozenset[Any]], float],
        nodes: Sequence[Any],
        magnitude: Callable[[], float] = float,
    ) -> None:
        self.size = len(require_small(nodes))
        self._evaluate, self._nodes, self._magnitude = evaluate, nodes, magnitude
        self._values: dict[int, float] = {}  # a set is keyed by its bits

    @cached_property
    def noise(self) -> float:
        """Found from the sets of at most one node and their complements, which are checked on the way."""
        everything = np.arange(self.size)
        nothing = self._of(everything[:0])
        if abs(nothing) > self._forgiven:
            raise ValueError(not_empty(nothing))
        unevenness = abs(nothing)
        for few in (everything[:0], *everything[:, None]):
            value, other = self._of(few), self._of(np.delete(everything, few))
            if abs(value - other) > self._forgiven:
                advice = "For a submodular f that is not symmetric, use submodal.Symmetrized(f, nodes)"
                raise ValueError(f"{not_symmetric(self._named(few), value, other)}. {advice}")
            unevenness = max(unevenness, abs(value - other))
        return 64 * EPSILON * self._scale + 2 * unevenness

    def value(self, members: Mask) -> Fraction:
        value = self._of(np.flatnonzero(members))
        if value < 0 and value < -self._forgiven:
            raise ValueError(
                f"Γ is not both symmetric and submodular, for then it could not be negative: "
                f"Γ({spell(self._named(np.flatnonzero(members)))}) is {value:.9g}"
            )
        return Fraction(max(value, 0))

    def marginals(self, order: Ints) -> Floats:
        return self._along(order[:0], order)

    def removal_gains(self, members: Ints) -> Floats:
        bits, names = _bits(members), frozenset(self._named(members))
        whole = self._lookup(bits, names)
        return np.array(
            [self._lookup(bits ^ 1 << v, names - {self._nodes[v]}) - whole for v in members.tolist()]
        )

    def pair_weights(self) -> Floats:
        weights = np.add.outer(self._singles, self._singles)
        for u in range(self.size):
            for v in range(u + 1, self.size):
                weights[u, v] -= self._lookup(1 << u | 1 << v, (self._nodes[u], self._nodes[v]))
        return weights / 2

    def minor(self, inside: Ints, ground: Ints) -> Chain:
        """The chain, checked: every vertex must lie below Γ on every prefix of every recent ordering."""
        # The bases that the answer rests on come from this chain alone, so nothing else is compared.
        orders, vertices = np.zeros((0, len(ground)), dtype=np.int64), np.zeros((0, len(ground)))

        def chain(order: Ints) -> Floats:
            nonlocal orders, vertices
            gains = self._along(inside, ground[order])
            vertex = gains[order.argsort()]
            self._check_range(inside, ground[order], gains)
            orders = np.vstack((order, orders[:REMEMBERED_CHAINS]))
            vertices = np.vstack((vertex, vertices[:REMEMBERED_CHAINS]))
            above = vertices - vertex
            excess = np.stack((above[:, order], -np.take_along_axis(above, orders, axis=1))).cumsum(axis=2)
            if excess.max() > self._forgiven:
                newer, other, last = np.unravel_index(excess.argmax(), excess.shape)
                high, low = (order, orders[other]) if newer else (orders[other], order)
                self._refuse(inside, ground[high], ground[low[: last + 1]])
            return gains

        return chain

    def _check_range(self, inside: Ints, order: Ints, gains: Floats) -> None:
        """No gain may lie further from 0 than Γ of its node alone."""
        beyond = np.abs(gains) - self._singles[order]
        if beyond.max() <= self._forgiven:
            return
        turn = int(beyond.argmax())
        node, before = order[turn : turn + 1], np.concatenate((inside, order[:turn]))
        if gains[turn] > self._singles[node[0]]:
            self._refuse(before[:0], np.concatenate((before, node)), node)
        others = np.delete(np.arange(self.size), node)
        self._refuse(before, np.concatenate((np.setdiff1d(others, before), node)), node)

    def _refuse(self, inside: Ints, order: Ints, subset: Ints) -> None:
        """Name a node of ``subset`` that gains more after all of ``order`` than after its own fellows."""
        turns = np.flatnonzero(np.isin(order, subset))
        more, less = self._along(inside, order)[turns], self._along(inside, order[turns])
        worst = int((more - less).argmax())
        small, large = (
            self._named(np.sort(np.concatenate((inside, before))))
            for before in (order[turns[:worst]], order[: turns[worst]])
        )
        node = self._nodes[order[turns[worst]]]
        raise ValueError(not_submodular(node, small, large, less[worst], more[worst]))

    @cached_property
    def _singles(self) -> Floats:
        return np.array([self._lookup(1 << v, (node,)) for v, node in enumerate(self._nodes)])

    @cached_property
    def _scale(self) -> float:
        """No value of Γ is larger."""
        return float(np.abs(self._singles).sum()) + self._magnitude()

    @cached_property
    def _forgiven(self) -> float:
        return FORGIVEN * self._scale

    def _along(self, inside: Ints, order: Ints) -> Floats:
        bits, names = _bits(inside), set(self._named(inside))
        values = [self._lookup(bits, names)]
        for v in order.tolist():
            bits |= 1 << v
            names.add(self._nodes[v])
            values.append(self._lookup(bits, names))
        return np.diff(values)

    def _of(self, members: Ints) -> float:
        return self._lookup(_bits(members), self._named(members))

    def _lookup(self, bits: int, names: Iterable[Any]) -> float:
        value = self._values.get(bits)
        if value is None:
            if len(self._values) >= REMEMBERED_VALUES:
                self._values.clear()
            value = self._values[bits] = finite(self._evaluate(frozenset(names)), "Γ", names)
        return value

    def _named(self, members: Ints) -> list[Any]:
        return [self._nodes[v] for v in members.tolist()]


def _bits(members: Ints) -> int:
    return sum(1 << v for v in members.tolist())
