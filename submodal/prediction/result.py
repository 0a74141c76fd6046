"""What ``predict`` returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from submodal._inputs.labels import UNKNOWN, Coded
from submodal._util.arrays import Floats, Ints, Mask
from submodal.prediction.auto import Inference, Model
from submodal.prediction.chances import blocks
from submodal.prediction.completion import Completion
from submodal.prediction.trial import HeldOut

if TYPE_CHECKING:
    import pandas as pd

# Probabilities that differ by less than this are equal, so that rounding does not decide a tie.
TIE = 1e-9


@dataclass(frozen=True, repr=False, eq=False)
class Prediction(Completion):
    """A class for every node. ``np.asarray`` gives them in the order of ``nodes``.

    Attributes:
        nodes: All the nodes, in the order of ``gamma.nodes``.
        classes: The declared classes, or else the known ones, sorted if they can be.
        proba: A row for each of ``nodes`` and a column for each of ``classes``. Rows sum to 1, except
            that "auto" is not certain of a class for being the only one that it knows.
        method: The predictor that was used.
        calibrated: Whether ``proba`` holds probabilities. If not, it only ranks the classes of a node.
        unseen_share: With "auto", the estimated share of nodes in classes that no label has shown.
        unreached: Without features, these get the commonest known class.
    """

    _column = "label"

    nodes: Sequence[Any]
    classes: list[Any]
    proba: Floats
    method: str
    _codes: Ints
    _given: Mask
    _unreached: Mask
    calibrated: bool = False
    unseen_share: float | None = None
    _held_out: HeldOut | None = None
    _model: Model | None = None

    @cached_property
    def labels(self) -> dict[Any, Any]:
        """``{node: class}`` for every node. The given labels are unchanged."""
        return dict(zip(self.nodes, self._named(self._codes), strict=True))

    @property
    def confidence(self) -> Floats:
        """The entry of ``proba`` for each node's own class."""
        return self.proba[np.arange(len(self.nodes)), self._codes]

    @property
    def expected_accuracy(self) -> float | None:
        """The mean probability of the predicted classes. It is an estimate, never a bound.

        "auto" fits its probabilities to held-out labels. So this is the held-out score, carried over from
        the labels to the other nodes, which may be easier or harder.
        """
        return float(self.confidence[~self._given].mean()) if self._estimates else None

    @property
    def commonest_share(self) -> float | None:
        """What always guessing one class would score in place of ``expected_accuracy``."""
        free = ~self._given
        return float((free @ self.proba).max() / free.sum()) if self._estimates else None

    @property
    def held_out_accuracy(self) -> float | None:
        """The share of the given labels that the others predict, with "auto".

        It can be far too low on labels that were chosen for doubt. The only label of a class is left out.
        """
        held = self._held_out
        return float(np.mean(held.guesses == self._codes[held.places])) if held and len(held.places) else None

    def slips(self) -> pd.DataFrame:
        """The given labels that the others contradict, the least likely first.

        Each row has the ``node``, its ``label``, the ``probability`` of that label given the others, and
        the class that they have ``suggested``.
        """
        import pandas as pd

        if self._held_out is None:
            raise ValueError('likely slips come only from predict(gamma, labels, method="auto")')
        places, guesses, support = self._held_out
        rows = np.lexsort((places, support))
        rows = rows[guesses[rows] != self._codes[places[rows]]]
        return pd.DataFrame(
            {
                "node": [self.nodes[place] for place in places[rows].tolist()],
                "label": self._named(self._codes[places[rows]]),
                "probability": support[rows].astype(float),
                "suggested": self._named(guesses[rows]),
            }
        )

    def classify(self, rows: Any) -> Prediction:
        """The prediction for new ``rows``, in the form of those that ``GraphCut.from_features`` was given.

        Each is judged by its own features and its nearest nodes, so no row affects another, or any node.
        """
        if self._model is None:
            raise ValueError(
                'new rows need a Γ from GraphCut.from_features, and a prediction with method="auto"'
            )
        nodes, proba = self._model.classify(rows, self.proba)
        nobody = np.zeros(len(nodes), bool)
        codes = likeliest(proba, precedence(self._model.counts))
        return Prediction(
            nodes, self.classes, proba, self.method, codes, nobody, nobody, True, self.unseen_share
        )

    def _array(self) -> np.ndarray:
        classes = np.fromiter(self.classes, object, len(self.classes))
        if len(set(map(type, self.classes))) == 1 and np.isscalar(self.classes[0]):
            classes = np.array(self.classes)
        return classes[self._codes]

    def to_frame(self) -> pd.DataFrame:
        """One row for each node: its label, that label's probability, and if it was given or unreached.

        Where ``proba`` is not calibrated, the column is called ``score``.
        """
        import pandas as pd

        return pd.DataFrame(
            {
                "node": list(self.nodes),
                "label": self._named(self._codes),
                "probability" if self.calibrated else "score": self.confidence,
                "given": self._given,
                "unreached": self._unreached,
            }
        )

    def _summary(self) -> dict[str, object]:
        facts = super()._summary() | {"classes": self.classes}
        if self.held_out_accuracy is None:  # no label has tested the probabilities
            return facts
        estimates = {"held_out_estimate": self.expected_accuracy, "commonest_share": self.commonest_share}
        return facts | {name: round(value, 2) for name, value in estimates.items() if value is not None}

    @property
    def _estimates(self) -> bool:
        return self.calibrated and not self._given.all()

    def _named(self, codes: Ints) -> list[Any]:
        return list(map(self.classes.__getitem__, codes.tolist()))


def class_counts(known: Coded) -> Ints:
    """How many known labels each class has."""
    return np.bincount(known.codes[known.codes != UNKNOWN], minlength=len(known.classes))


def precedence(counts: Ints) -> Ints:
    """The tie rule: more labels come first, and equals keep their order. A class with none never wins."""
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts) or None]


def likeliest(proba: Floats, order: Ints) -> Ints:
    """The code of each row's likeliest class among ``order``. Of equals, the first in ``order`` wins."""
    codes = np.empty(len(proba), np.int64)
    for rows in blocks(*proba.shape):
        ranked = proba[rows].T[order]
        codes[rows] = order[(ranked >= ranked.max(axis=0) - TIE).argmax(axis=0)]
    return codes


def from_proba(
    nodes: Sequence[Any],
    known: Coded,
    proba: Floats,
    method: str,
    unreached: Mask | None = None,
    *,
    calibrated: bool = False,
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
    codes = likeliest(proba, precedence(counts))
    return Prediction(nodes, list(known.classes), proba, method, codes, given, unreached, calibrated)


def from_inference(nodes: Sequence[Any], known: Coded, found: Inference) -> Prediction:
    """The prediction of "auto"."""
    return Prediction(
        nodes,
        list(known.classes),
        found.proba,
        "auto",
        likeliest(found.proba, precedence(class_counts(known))),
        known.codes != UNKNOWN,
        found.unreached,
        calibrated=True,
        unseen_share=found.unseen,
        _held_out=found.held_out,
        _model=found.model,
    )
