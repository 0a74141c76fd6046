"""Raw features as points: a few dense dimensions, at about unit length."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse as sp

DIMENSIONS = 128


def reduced(X: Any) -> np.ndarray:
    """TF-IDF and a truncated SVD for a sparse matrix of counts, and principal components otherwise."""
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.utils.extmath import randomized_svd

    counts = sp.issparse(X) and X.min() >= 0
    X = (
        X / (abs(X).max() or 1)
        if not counts
        else TfidfTransformer(sublinear_tf=X.data.min() >= 1).fit_transform(X)
    )
    X = (X if sp.issparse(X) else X - X.mean(axis=0)).astype(np.float32)
    if X.shape[1] > DIMENSIONS:
        X = X @ randomized_svd(X, DIMENSIONS, n_iter=3, random_state=0)[2].T
    X = X.toarray() if sp.issparse(X) else X
    X = X - X.mean(axis=0)
    return unit_rows(X) if counts else X / (np.linalg.norm(X) / len(X) ** 0.5 or 1)


def unit_rows(points: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    return points / np.where(lengths > 0, lengths, 1)


def coded(frame: Any) -> np.ndarray:
    """A table with its numbers scaled, its gaps filled and its categories one-hot coded."""
    import narwhals as nw
    import pandas as pd

    table = nw.from_native(frame).to_pandas()
    numbers = table.select_dtypes("number")
    numbers = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
    rest = table.drop(columns=numbers.columns)
    return np.hstack([numbers.to_numpy(float), *(pd.get_dummies(rest[c]).to_numpy(float) for c in rest)])
