"""Bounds on the number of nodes that a prediction gets wrong."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from submodal._inputs.labels import UNKNOWN, Labels, encode, encode_all, recode, refuse_predictions
from submodal._util.arrays import Floats, Ints
from submodal._util.display import Result, progress
from submodal._util.scalars import nonnegative
from submodal.bounds.frontier import ROUNDING, Frontier, Term
from submodal.bounds.objectives import roughness
from submodal.gamma.base import Gamma, require_gamma

if TYPE_CHECKING:
    import pandas as pd

CURVE_POINTS = 100
VACUOUS = (
    "\nThat is every unlabelled node, so this bound proves nothing. "
    "sm.Audit(prediction, 200) limits the errors by random checks, and needs no phi."
)


@dataclass(frozen=True, repr=False)
class ErrorBound(Result):
    """How many nodes a prediction can get wrong, if the truth has Φ ≤ ``phi``.

    Attributes:
        errors: The least of the three bounds and ``unlabeled``.
        classic: (φ + Φ(prediction))/Ψ. It may exceed the number of nodes, and is infinite at Ψ = 0.
        profile: The profile bound, rounded down and at most ``unlabeled``.
        conditional: The conditional bound, likewise.
        phi: The assumption φ.
        unlabeled: The number of nodes without a known label.
    """

    errors: int
    classic: float
    profile: int
    conditional: int
    phi: float
    unlabeled: int

    @property
    def vacuous(self) -> bool:
        """Whether the bound is every unlabelled node, and so proves nothing. ``Audit`` still can."""
        return 0 < self.errors == self.unlabeled

    def __repr__(self) -> str:
        return super().__repr__() + VACUOUS * self.vacuous

    def _summary(self) -> dict[str, object]:
        return {"errors": self.errors, "unlabeled": self.unlabeled, "phi": self.phi, "classic": self.classic}

    def to_frame(self) -> pd.DataFrame:
        """One row for each of the three bounds."""
        import pandas as pd

        names = ["classic", "profile", "conditional"]
        return pd.DataFrame({"bound": names, "errors": [getattr(self, name) for name in names]})


@dataclass(frozen=True, repr=False, eq=False)
class BoundCurve(Result):
    """If the truth has Φ ≤ ``phi[i]``, the prediction has at most ``errors[i]`` wrong nodes.

    Attributes:
        phi: The assumptions, in rising order.
        errors: The best bound under each.
        unlabeled: The number of nodes without a known label.
    """

    phi: Floats
    errors: Ints
    unlabeled: int

    def __repr__(self) -> str:
        return super().__repr__() + VACUOUS * (0 < int(self.errors[0]) == self.unlabeled)

    def _summary(self) -> dict[str, object]:
        return {
            "phi": f"{self.phi[0]:.6g} to {self.phi[-1]:.6g}",
            "errors": f"{self.errors[0]} to {self.errors[-1]}",
            "points": len(self.phi),
        }

    def to_frame(self) -> pd.DataFrame:
        """One row for each φ, with its bound."""
        import pandas as pd

        return pd.DataFrame({"phi": self.phi, "errors": self.errors})


def error_bound(
    gamma: Gamma, labels: Labels, prediction: Any, phi: float, *, classes: Iterable[Hashable] | None = None
) -> ErrorBound:
    """The most nodes on which a prediction can differ from any truth y with Φ(y) ≤ φ.

    φ is an assumption about the truth, and nothing here can check it. If it is too low, so may the
    bound be. ``bound_curve`` shows how much depends on it.

    Args:
        gamma: The Γ that measures how rough a labelling is.
        labels: The known labels.
        prediction: A result of ``predict``, or a class for every node from any other source. It must
            keep the known labels.
        phi: The assumption φ ≥ Φ(y).
        classes: Every class that the truth can have. This tightens the bound, which otherwise
            allows for classes that nobody has seen yet. Booleans need no such list.

    >>> import networkx as nx, submodal as sm
    >>> gamma, labels = sm.GraphCut(nx.barbell_graph(5, 2)), {0: "left", 11: "right"}
    >>> guess = {node: "left" if node < 6 else "right" for node in gamma.nodes}
    >>> sm.error_bound(gamma, labels, guess, phi=1)
    ErrorBound(errors=1, unlabeled=10, phi=1, classic=2.5)
    """
    phi = nonnegative(phi, "phi")
    bounds = _Bounds(gamma, labels, prediction, classes)
    allowed = bounds.allow(phi)
    classic = bounds.classic(phi)
    profile = bounds.profile(allowed, math.floor(min(classic, bounds.unlabeled)))
    conditional = bounds.conditional(allowed, bounds.unlabeled)
    return ErrorBound(min(profile, conditional), classic, profile, conditional, float(phi), bounds.unlabeled)


def bound_curve(
    gamma: Gamma,
    labels: Labels,
    prediction: Any,
    phi: Iterable[float] | None = None,
    *,
    classes: Iterable[Hashable] | None = None,
) -> BoundCurve:
    """``error_bound`` against φ, from the least Φ that the labels allow until every node may be wrong.

    With three or more known classes the least Φ is NP-hard to find. The curve then starts at a lower
    bound on it, which is at least half of it. Pass ``phi`` to choose the values of φ yourself.

    >>> import networkx as nx, submodal as sm
    >>> gamma, labels = sm.GraphCut(nx.barbell_graph(5, 2)), {0: "left", 11: "right"}
    >>> guess = {node: "left" if node < 6 else "right" for node in gamma.nodes}
    >>> sm.bound_curve(gamma, labels, guess, phi=[1, 2, 4, 10]).errors
    array([ 1,  2,  5, 10])
    """
    bounds = _Bounds(gamma, labels, prediction, classes)
    if phi is None:
        grid = bounds.whole_range()
    elif not isinstance(phi, Iterable) or not len(
        grid := np.unique([float(nonnegative(x, "phi")) for x in phi])
    ):
        raise ValueError(f"phi must be a list of one or more numbers; got {phi!r}. For one φ use error_bound")
    errors = np.array([bounds.best(bounds.allow(value)) for value in progress("bound curve", grid)])
    # A bound under a weaker assumption also holds under a stronger one.
    errors = np.minimum.accumulate(errors[::-1])[::-1]
    end = len(grid) if phi is not None else np.searchsorted(errors, bounds.unlabeled) + 1
    return BoundCurve(grid[:end], errors[:end], bounds.unlabeled)


class _Bounds:
    """The three bounds for one prediction, as functions of φ."""

    def __init__(
        self, gamma: Gamma, labels: Labels, prediction: Any, classes: Iterable[Hashable] | None
    ) -> None:
        solver = self._solver = require_gamma(gamma).solver
        known, guess, unseen = _align(gamma, labels, prediction, classes)
        free = self._free = known == UNKNOWN
        self.unlabeled = int(free.sum())
        self._roughness = roughness(solver, guess)
        anywhere = Term.anywhere(free)
        self._profile = Frontier(solver, [anywhere])

        self._known_classes = len(np.unique(known[~free]))
        codes, copies = np.unique(guess), 1
        if len(codes) == self._known_classes == 2:  # each class is the other's complement
            codes, copies = codes[:1], 2
        terms, self._least, self._start = [], Fraction(0), Fraction(0)
        for code in codes:
            inside, outside = known == code, ~free & (known != code)
            signs = np.where(guess == code, -anywhere.signs, anywhere.signs)
            cut = solver.minimize(Fraction(0), signs, inside, outside)
            terms.append(Term(signs, inside, outside, cut.members, copies))
            self._least += copies * cut.lower / 2
            self._start += copies * cut.value / 2
        # A wrong node leaves one class and joins another. Unseen classes count as one, since merging
        # them lowers Φ and keeps the errors.
        self._conditional = Frontier(solver, terms + [anywhere] * unseen, per_error=2)

    def allow(self, phi: float) -> Fraction:
        """φ with room for the rounding of whoever computed it. An impossible φ is refused."""
        allowed = Fraction(float(phi)) * (1 + ROUNDING)
        if allowed < self._least:
            exact = self._known_classes <= 2 or self._start >= self._roughness
            found = (
                "the least Φ that they allow is"
                if exact
                else "every labelling that keeps them has Φ of at least"
            )
            raise ValueError(
                f"phi={float(phi):.12g} contradicts the known labels: {found} {float(self._start):.12g}. "
                "Pass a larger phi, or see bound_curve"
            )
        return allowed

    def classic(self, phi: float) -> float:
        if not self.unlabeled:
            return 0.0
        psi = self._solver.least_ratio(self._free).lower
        if psi <= 0:
            return math.inf
        ratio = (Fraction(float(phi)) + self._roughness) / psi
        # Errors are whole, so rounding matters only just below a whole number.
        return float(max(ratio, Fraction(math.floor(ratio * (1 + ROUNDING)))))

    def profile(self, allowed: Fraction, ceiling: int) -> int:
        return self._profile.errors(allowed + self._roughness * (1 + ROUNDING), ceiling)

    def conditional(self, allowed: Fraction, ceiling: int) -> int:
        return self._conditional.errors(2 * allowed, ceiling)

    def best(self, allowed: Fraction) -> int:
        return self.profile(allowed, self.conditional(allowed, self.unlabeled))

    def whole_range(self) -> Floats:
        """Values of φ up to one at which the bound says nothing, closest together where it is low."""
        start = max(self._start, Fraction(0))
        span = max(start, self._profile.farthest.cost, self._conditional.farthest.cost / 2) - start
        if self.best(self.allow(float(start))) == self.unlabeled:
            return np.array([float(start)])
        while self.best(self.allow(float(start + span / 2))) == self.unlabeled:
            span /= 2
        return np.unique(float(start) + float(span) * np.linspace(0, 1, CURVE_POINTS) ** 2)


def _align(
    gamma: Gamma, labels: Labels, prediction: Any, classes: Iterable[Hashable] | None
) -> tuple[Ints, Ints, bool]:
    """The labels and the prediction in the same codes, and whether the truth may have a further class."""
    given = encode(gamma, labels, classes)
    refuse_predictions(gamma, labels)
    guess = encode_all(gamma, prediction, "prediction")
    known = recode(given, guess.classes)
    if len(changed := np.flatnonzero((known != UNKNOWN) & (known != guess.codes))):
        node, guessed = changed[0], guess.classes[guess.codes[changed[0]]]
        raise ValueError(
            f"the prediction gives node {gamma.nodes[node]!r} the class {guessed!r}, but "
            f"its known label is {given.classes[given.codes[node]]!r}. It must keep the known labels, and "
            f"changes {len(changed)}; for dicts, pass prediction | labels"
        )
    if classes is not None:
        possible = set(given.classes)
    elif all(isinstance(value, bool | np.bool_) for value in guess.classes):
        possible = {False, True}
    else:
        return known, guess.codes, True
    return known, guess.codes, not possible <= set(guess.classes)
