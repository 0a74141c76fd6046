"""The default predictor as a semi-supervised classifier of scikit-learn."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags, assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from submodal._inputs.classes import read_classes
from submodal._inputs.frames import as_pandas, is_frame
from submodal._util.arrays import Floats, Mask
from submodal.features.rows import as_table
from submodal.gamma.graph_cut import GraphCut
from submodal.prediction.predict import predict
from submodal.prediction.result import Prediction


class GraphClassifier(ClassifierMixin, BaseEstimator):
    """Learns from labelled and unlabelled rows together, and classifies new rows.

    X is anything that ``GraphCut.from_features`` takes, raw data frames included, and the arguments are
    that method's. In y, −1, None, NaN and blank text mean "no label". A y of nothing but −1 and 1 holds
    two classes.

    Attributes:
        classes_: The classes that have a label.
        transduction_: The class of each row of the fit. Given labels are unchanged.
        label_distributions_: The probabilities of those rows.
        gamma_: Their Γ, whose nodes are the row numbers.

    >>> model = GraphClassifier(2).fit([[0], [1], [2], [7], [8], [9]], [5, -1, -1, -1, -1, 6])
    >>> model.transduction_, model.predict([[2.5], [6.5]])
    (array([5, 5, 5, 6, 6, 6]), array([5, 6]))
    """

    def __init__(
        self,
        n_neighbors: int = 10,
        *,
        columns: Mapping[Hashable, str] | None = None,
        metric: str = "euclidean",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.columns = columns
        self.metric = metric

    def fit(self, X: Any, y: Any) -> Self:
        X = self._rows(X, reset=True)
        if y is None:
            raise ValueError("GraphClassifier requires y to be passed, but the target y is None")
        y = _read(column_or_1d(y, warn=True))
        check_consistent_length(X, y)
        if signed := set(pd.unique(y[~pd.isna(y)])) == {-1, 1}:
            warnings.warn(
                "y holds only -1 and 1, which are read as two classes. If -1 means no label, label a row "
                "of a second class; if not, recode it as 0",
                stacklevel=2,
            )
        known = _labeled(y, signed)
        if not known.any():
            assert_all_finite(y, input_name="y")
            raise ValueError("no row has a label: y is -1 throughout")
        answers = _plain(y[known])
        assert_all_finite(answers, input_name="y")
        check_classification_targets(answers)
        self.classes_, codes = np.unique(answers, return_inverse=True)
        self.gamma_ = GraphCut.from_features(
            X, self.n_neighbors, columns=self.columns, metric=self.metric, nodes=range(len(y))
        )
        labels = dict(zip(np.flatnonzero(known).tolist(), codes.tolist(), strict=True))
        self._prediction = predict(self.gamma_, labels, "auto", classes=range(len(self.classes_)))
        self.label_distributions_ = _proba(self._prediction)
        self.transduction_ = self.classes_[np.asarray(self._prediction)]
        return self

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of ``classes_``. Each row is judged alone, as a new one."""
        check_is_fitted(self)
        return _proba(self._prediction.classify(self._rows(X, reset=False)))

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on those rows that have a label."""
        predicted, y = self.predict(X), _read(column_or_1d(y))
        check_consistent_length(predicted, y, sample_weight)
        if not (known := _labeled(y, -1 in self.classes_.tolist())).any():
            raise ValueError("no row has a label, so there is nothing to score")
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(accuracy_score(_plain(y[known]), predicted[known], sample_weight=weights))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _rows(self, X: Any, *, reset: bool) -> Any:
        if not is_frame(X := as_table(X)):
            return validate_data(self, X, reset=reset, accept_sparse="csr")
        X = as_pandas(X).reset_index(drop=True)  # a resampled frame repeats its ids
        return validate_data(self, X, reset=reset, skip_check_array=True)


def _read(y: np.ndarray) -> np.ndarray:
    """Text goes by the one rule for classes, so "" and "?" are no labels."""
    if y.dtype.kind not in "OU":
        return y
    classes = read_classes(y.tolist())
    return np.array(classes) if y.dtype.kind == "U" else np.fromiter(classes, object, len(y))


def _labeled(y: np.ndarray, signed: bool) -> Mask:
    """An array that mixes strings with −1 holds it as a string too."""
    return ~(pd.isna(y) | pd.Series(y).isin([] if signed else [-1, "-1"]).to_numpy())


def _plain(labels: np.ndarray) -> np.ndarray:
    """Numbers that stood among None, as an array of numbers."""
    return pd.Series(labels).infer_objects().to_numpy() if labels.dtype == object else labels


def _proba(prediction: Prediction) -> Floats:
    return prediction.proba / prediction.proba.sum(axis=1, keepdims=True)
