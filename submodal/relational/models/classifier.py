"""Any scikit-learn classifier as the local model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints
from submodal.relational.data.attributes import Attributes
from submodal.relational.models.bayes import fit_bayes
from submodal.relational.models.conditional import Conditional, Examples, shares

LEAST_PROBABILITY = 1e-6
DENSE_ENTRIES = 20_000_000


@dataclass(frozen=True, eq=False)
class Classifier(Conditional):
    """An estimator whose columns are the attributes and then each class's share of the neighbours."""

    estimator: Any
    dense: bool

    def table(self, attributes: Attributes, rows: Ints) -> Any:
        values = attributes.values[rows]
        return values.toarray() if self.dense else values

    def scores(self, table: Any, counts: Floats) -> Floats:
        rows, seen = _design(table, counts.T), self.estimator.classes_
        if hasattr(self.estimator, "predict_proba"):
            found = np.log(np.fmax(self.estimator.predict_proba(rows), LEAST_PROBABILITY)).T
        elif hasattr(self.estimator, "decision_function"):
            found = self.estimator.decision_function(rows).T
            found = np.outer([0, 1], found) if found.ndim == 1 else found
        else:
            found = np.log(LEAST_PROBABILITY) * (self.estimator.predict(rows) != seen[:, None])
        scores = np.tile(found.max(axis=0) + np.log(LEAST_PROBABILITY), (counts.shape[1], 1))
        scores[seen] = found
        return scores


def fit_classifier(template: Any, examples: Examples, rng: np.random.Generator) -> Conditional:
    """Fit a clone to all the draws if it takes sample weights, and otherwise to the last draw."""
    from sklearn.base import clone
    from sklearn.utils.validation import has_fit_parameter

    if np.ptp(examples.codes) == 0:  # a resample may hold one class, which many classifiers refuse
        return fit_bayes(examples)
    estimator = clone(template)
    settings = estimator.get_params().items()
    unseeded = [name for name, value in settings if name.endswith("random_state") and value is None]
    estimator.set_params(**{name: int(rng.integers(2**31)) for name in unseeded})
    weighted = has_fit_parameter(estimator, "sample_weight")
    counts = examples.counts if weighted else examples.counts[:, -1:]
    draws, dense = counts.shape[1], _fits_densely(examples.attributes)
    values = examples.attributes.values[np.tile(examples.rows, draws)]
    rows = _design(values.toarray() if dense else values, counts.reshape(len(counts), -1))
    weights = {"sample_weight": np.full(rows.shape[0], 1 / draws)} if weighted else {}
    estimator.fit(rows, np.tile(examples.codes, draws), **weights)
    return Classifier(estimator, dense)


def _fits_densely(attributes: Attributes) -> bool:
    rows, columns = attributes.values.shape
    return rows * columns <= max(DENSE_ENTRIES, 4 * attributes.values.nnz)


def _design(values: Any, counts: Floats) -> Any:
    terms = shares(counts).T
    if not sp.issparse(values):
        return np.hstack([values, terms])
    rows = sp.hstack([values, sp.csr_array(terms)], format="csr")
    rows.indices, rows.indptr = sp.safely_cast_index_arrays(rows)  # several estimators need 32 bits
    return rows
