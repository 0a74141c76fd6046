"""The default learner as a query strategy of scikit-activeml."""

from __future__ import annotations

from typing import Any

import joblib
import numpy as np

from submodal._util.arrays import Floats, Ints
from submodal.gamma.graph_cut import GraphCut
from submodal.learner.learner import Learner

try:
    from skactiveml.base import SingleAnnotatorPoolQueryStrategy
    from skactiveml.utils import MISSING_LABEL, is_labeled
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("QueryStrategy needs another package: pip install scikit-activeml") from error


class QueryStrategy(SingleAnnotatorPoolQueryStrategy):
    """Asks what ``Learner`` would ask, given the labels in y. It needs no classifier.

    ``method`` is the learner's, ``n_neighbors`` and ``metric`` are those of ``GraphCut.from_features``, and
    the rest are scikit-activeml's. Γ is built once, and again only when X changes.

    >>> X, y = [[0], [1], [2], [7], [8], [9]], np.full(6, np.nan)
    >>> sorted(QueryStrategy(n_neighbors=2, random_state=0).query(X, y, batch_size=2).tolist())
    [1, 4]
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        n_neighbors: int = 10,
        metric: str = "euclidean",
        missing_label: Any = MISSING_LABEL,
        random_state: Any = None,
    ) -> None:
        super().__init__(missing_label=missing_label, random_state=random_state)
        self.method = method
        self.n_neighbors = n_neighbors
        self.metric = metric

    def query(
        self, X: Any, y: Any, candidates: Any = None, batch_size: int = 1, return_utilities: bool = False
    ) -> Ints | tuple[Ints, Floats]:
        """The rows to label next, as scikit-activeml's strategies give them.

        A batch is chosen as a whole, so a utility is 1 for the row that is picked and 0 for the others.
        """
        X, y, candidates, batch_size, return_utilities = self._validate_data(
            X, y, candidates, batch_size, return_utilities
        )
        rows, pool = self._transform_candidates(candidates, X, y, allow_only_unlabeled=True)
        offset = 0
        if pool is None:  # the candidates are rows of their own, and are numbered from 0
            offset, pool, X = len(X), len(X) + np.arange(len(rows)), np.vstack([X, rows])
        known = np.flatnonzero(is_labeled(y, self.missing_label_))
        codes = np.unique(y[known], return_inverse=True)[1]
        labels = dict(zip(known.tolist(), codes.tolist(), strict=True))
        seed = self.random_state_.randint(2**31 - 1)
        learner = Learner(self._gamma(X), self.method, labels=labels, candidates=pool.tolist(), seed=seed)
        picks = np.array(learner.ask(batch_size), dtype=int) - offset
        return (picks, _utilities(picks, pool - offset, len(X) - offset)) if return_utilities else picks

    def _gamma(self, X: np.ndarray) -> GraphCut:
        key = joblib.hash((X, self.n_neighbors, self.metric))
        if getattr(self, "_key", None) != key:
            self.gamma_, self._key = GraphCut.from_features(X, self.n_neighbors, metric=self.metric), key
        return self.gamma_


def _utilities(picks: Ints, pool: Ints, size: int) -> Floats:
    """A row for each pick, with NaN for whatever could not be picked at that step."""
    utilities = np.full((len(picks), size), np.nan)
    utilities[:, pool] = 0
    for step, pick in enumerate(picks):
        utilities[step, pick], utilities[step + 1 :, pick] = 1, np.nan
    return utilities
