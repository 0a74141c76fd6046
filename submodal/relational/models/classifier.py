"""Any scikit-learn classifier as the local model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints
from submodal.relational.data.attributes import Attributes
from submodal.relational.models.bayes import fit_bayes
from submodal.relational.models.conditional import Conditional, Examples, Scorer, fold_by_fold

LEAST_PROBABILITY = 1e-6
DENSE_ENTRIES = 20_000_000


@dataclass(frozen=True, eq=False)
class Classifier(Conditional):
    """An estimator whose columns are the attributes and then each class's share of the neighbours."""

    estimator: Any
    dense: bool

    def at(self, attributes: Attributes, rows: Ints, degree: Ints) -> Scorer:
        values = attributes.values[rows].toarray() if self.dense else attributes.values[rows]
        return fold_by_fold(lambda shares: self._scores(_design(values, shares), len(shares)))

    def _scores(self, rows: Any, classes: int) -> Floats:
        seen = self.estimator.classes_
        if hasattr(self.estimator, "predict_proba"):
            found = np.log(np.fmax(self.estimator.predict_proba(rows), LEAST_PROBABILITY)).T
        elif hasattr(self.estimator, "decision_function"):
            found = self.estimator.decision_function(rows).T
            found = np.outer([0, 1], found) if found.ndim == 1 else found
        else:
            found = np.log(LEAST_PROBABILITY) * (self.estimator.predict(rows) != seen[:, None])
        scores = np.tile(found.max(axis=0) + np.log(LEAST_PROBABILITY), (classes, 1))
        scores[seen] = found
        return scores


def fit_classifier(template: Any, examples: Examples, rng: np.random.Generator) -> Conditional:
    """Fit a clone, with a seed wherever it has none."""
    from sklearn.base import clone

    if np.ptp(examples.codes) == 0:  # a resample may hold one class, which many classifiers refuse
        return fit_bayes(examples)
    estimator = clone(template)
    settings = estimator.get_params().items()
    unseeded = [name for name, value in settings if name.endswith("random_state") and value is None]
    estimator.set_params(**{name: int(rng.integers(2**31)) for name in unseeded})
    values, dense = examples.attributes.values[examples.rows], _fits_densely(examples.attributes)
    estimator.fit(_design(values.toarray() if dense else values, examples.shares), examples.codes)
    return Classifier(estimator, dense)


def _fits_densely(attributes: Attributes) -> bool:
    rows, columns = attributes.values.shape
    return rows * columns <= max(DENSE_ENTRIES, 4 * attributes.values.nnz)


def _design(values: Any, shares: Floats) -> Any:
    terms = shares.T
    if not sp.issparse(values):
        return np.hstack([values, terms])
    rows = sp.hstack([values, sp.csr_array(terms)], format="csr")
    rows.indices, rows.indptr = sp.safely_cast_index_arrays(rows)  # several estimators need 32 bits
    return rows
