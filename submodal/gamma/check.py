"""A randomised search for evidence that a function is no Γ."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from submodal._util.arrays import Ints
from submodal._util.scalars import whole
from submodal.gamma.base import Gamma, require_gamma
from submodal.gamma.black_box import FORGIVEN, finite, not_empty, not_submodular, not_symmetric

MOST_SHRINKS = 200


@dataclass(frozen=True)
class Counterexample:
    """Sets on which a function breaks a rule.

    Attributes:
        rule: "empty", "symmetric" or "submodular".
        sets: The empty set; a set and its complement; or a set and a larger one.
        node: For "submodular", the node that gains more with the larger set.
        message: The same in words, with the values.
    """

    rule: str
    sets: tuple[frozenset[Any], ...]
    node: Any
    message: str = field(repr=False)

    def __str__(self) -> str:
        return self.message


def check_gamma(gamma: Gamma, trials: int = 1000, *, seed: int = 0) -> Counterexample | None:
    """Test on random sets that Γ(∅) = 0 and that Γ is symmetric and submodular.

    Returns a counterexample, or None if it found none, which is no proof. A trial takes six values of Γ.

    >>> import submodal as sm
    >>> check_gamma(sm.Symmetrized(lambda subset: len(subset) ** 0.5, range(6))) is None
    True
    >>> print(check_gamma(sm.Symmetrized(lambda subset: len(subset) ** 2, range(2))))
    Γ is not submodular: adding 1 to {} changes it by -2,
    but adding 1 to the larger set {0} changes it by more, 2
    """
    probe = _Probe(require_gamma(gamma), np.random.default_rng(whole(seed, "seed")))
    return next(probe.counterexamples(whole(trials, "trials", 1)), None)


class _Probe:
    def __init__(self, gamma: Gamma, rng: np.random.Generator) -> None:
        self._gamma, self._rng, self._size = gamma, rng, len(gamma.nodes)
        some = rng.permutation(self._size)[:100]
        self._forgiven = FORGIVEN * sum(abs(self._value(node)) for node in some[:, None])

    def counterexamples(self, trials: int) -> Iterator[Counterexample]:
        everything = np.arange(self._size)
        if abs(nothing := self._value(everything[:0])) > self._forgiven:
            yield Counterexample("empty", (frozenset(),), None, not_empty(nothing))
        yield from self._symmetric(everything, 0)
        for _ in range(trials if self._size > 1 else 0):
            order = self._rng.permutation(self._size)
            small, large = sorted((self._length(), self._length()))
            small, large = min(small, self._size - 2), min(max(large, small + 1), self._size - 1)
            yield from self._symmetric(order, small + 1)
            yield from self._submodular(order[:small], order[small:large], order[-1:])

    def _length(self) -> int:
        """Faults hide in tiny and in nearly full sets as often as in middling ones."""
        return int(self._size * self._rng.beta(0.5, 0.5))

    def _symmetric(self, order: Ints, length: int) -> Iterator[Counterexample]:
        value, other = self._value(order[:length]), self._value(order[length:])
        if abs(value - other) > self._forgiven:
            subset, rest = self._named(order[:length]), self._named(order[length:])
            message = not_symmetric(subset, value, other)
            yield Counterexample("symmetric", (frozenset(subset), frozenset(rest)), None, message)

    def _submodular(self, small: Ints, extra: Ints, node: Ints) -> Iterator[Counterexample]:
        def breaks(small: Ints, extra: Ints) -> bool:
            return self._gain(np.append(small, extra), node) - self._gain(small, node) > self._forgiven

        if not breaks(small, extra):
            return
        # Small sets are easier to check by hand.
        for spare in np.append(small, extra)[:MOST_SHRINKS]:
            if breaks(small[small != spare], extra[extra != spare]):
                small, extra = small[small != spare], extra[extra != spare]
        sets, name = (small, np.append(small, extra)), self._named(node)[0]
        (few, many), (less, more) = map(self._named, sets), (self._gain(part, node) for part in sets)
        message = not_submodular(name, few, many, less, more)
        yield Counterexample("submodular", (frozenset(few), frozenset(many)), name, message)

    def _gain(self, members: Ints, node: Ints) -> float:
        return self._value(np.append(members, node)) - self._value(members)

    def _value(self, members: Ints) -> float:
        subset = frozenset(self._named(members))
        return finite(self._gamma.evaluate(subset), "Γ", subset)

    def _named(self, members: Ints) -> list[Any]:
        return self._gamma.named(np.sort(members))
