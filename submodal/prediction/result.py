"""What ``predict`` returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from submodal._inputs.labels import UNKNOWN, Coded
from submodal._util.arrays import Floats, Ints, Mask
from submodal._util.display import Result

if TYPE_CHECKING:
    import pandas as pd

# Probabilities that differ by less than this are equal, so that rounding does not decide a tie.
TIE = 1e-9


@dataclass(frozen=True, repr=False, eq=False)
class Prediction(Result):
    """A class for every node.

    Attributes:
        nodes: All the nodes, in the order of ``gamma.nodes``.
        classes: The known classes, sorted if they can be.
        proba: A row for each of ``nodes`` and a column for each of ``classes``. Rows sum to 1.
            The entries rank the classes of a node; they are not calibrated.
        method: The predictor that was used.
    """

    nodes: Sequence[Any]
    classes: list[Any]
    proba: Floats
    method: str
    _codes: Ints
    _given: Mask
    _unreached: Mask

    @cached_property
    def labels(self) -> dict[Any, Any]:
        """``{node: class}`` for every node. The given labels are unchanged."""
        return dict(zip(self.nodes, map(self.classes.__getitem__, self._codes.tolist()), strict=True))

    @cached_property
    def given(self) -> frozenset[Any]:
        """The nodes whose labels were known."""
        return frozenset(compress(self.nodes, self._given.tolist()))

    @cached_property
    def unreached(self) -> frozenset[Any]:
        """The nodes that nothing joins to a label. They get the commonest known class."""
        return frozenset(compress(self.nodes, self._unreached.tolist()))

    def _summary(self) -> dict[str, object]:
        counts = {"given": int(self._given.sum()), "unreached": int(self._unreached.sum())}
        return {"method": self.method, "nodes": len(self.nodes), **counts, "classes": self.classes}

    def to_frame(self) -> pd.DataFrame:
        """One row for each node: its label, that label's probability, and if it was given or unreached."""
        import pandas as pd

        return pd.DataFrame(
            {
                "node": list(self.nodes),
                "label": list(self.labels.values()),
                "probability": self.proba[np.arange(len(self.nodes)), self._codes],
                "given": self._given,
                "unreached": self._unreached,
            }
        )


def class_counts(known: Coded) -> Ints:
    """How many known labels each class has."""
    return np.bincount(known.codes[known.codes != UNKNOWN], minlength=len(known.classes))


def precedence(known: Coded) -> Ints:
    """The tie rule: classes with more known labels come first, and equals keep their order."""
    return np.argsort(-class_counts(known), kind="stable")


def likeliest(proba: Floats, order: Ints) -> Ints:
    """The code of each row's likeliest class. Of equals, the first in ``order`` wins."""
    ranked = proba.T[order]
    return order[(ranked >= ranked.max(axis=0) - TIE).argmax(axis=0)]


def from_proba(
    nodes: Sequence[Any], known: Coded, proba: Floats, method: str, unreached: Mask | None = None
) -> Prediction:
    """The prediction that gives each node its likeliest class.

    ``proba`` has a row for each node and a column for each of ``known.classes``, and is not changed.
    The rows of known nodes become certain, and those of ``unreached`` nodes become the class shares.
    """
    given = known.codes != UNKNOWN
    unreached = np.zeros_like(given) if unreached is None else unreached
    counts = class_counts(known)
    proba = np.array(proba, dtype=float)
    proba[unreached] = counts / max(counts.sum(), 1)
    proba[given] = 0
    proba[given, known.codes[given]] = 1
    codes = likeliest(proba, precedence(known))
    return Prediction(nodes, list(known.classes), proba, method, codes, given, unreached)
