"""The MaxEnt correction of Pfeiffer, Neville and Bennett, for any number of classes.

Where neighbours agree strongly, a class that gets ahead takes the whole network. The correction holds
each class's mean probability at its share. It does not force the class to win that many nodes, which on
weak evidence would be worse than always guessing the commonest class.
"""

import numpy as np

from submodal._util.arrays import Floats, Mask

ROUNDS = 20
CLOSE = 0.02  # on the logarithm of a share


class MaxEnt:
    """Keeps an ``offset`` for each class and fold, which is added to the scores of the ``free`` nodes."""

    def __init__(self, shares: Floats, free: Mask) -> None:
        count = np.maximum(free.sum(axis=1), 1)
        self._weights = (free / count[:, None]).astype(np.float32)
        # A share is met within a standard error, so that a few last nodes are not forced into a class.
        error = np.sqrt((shares * (1 - shares))[:, None] / count)
        self._least, self._most = shares[:, None] - error, shares[:, None] + error
        self.offset = np.zeros((*error.shape, 1), np.float32)

    def correct(self, proba: Floats) -> None:
        """Rescale probabilities that came from scores with the offset, and move the offset to match."""
        for _ in range(ROUNDS):
            mean = np.einsum("cfn,fn->cf", proba, self._weights) + 1e-9
            factor = (mean.clip(self._least, self._most) / mean).astype(np.float32)[..., None]
            if np.abs(np.log(factor)).max() < CLOSE:
                break
            self.offset += np.log(factor)
            proba *= factor
            proba /= proba.sum(axis=0)
