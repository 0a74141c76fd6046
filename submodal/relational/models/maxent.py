"""The MaxEnt correction of Pfeiffer, Neville and Bennett, for any number of classes."""

import math

import numpy as np

from submodal._util.arrays import Floats

TIE = 1e-6
ROUNDS = 10


def correction(scores: Floats, shares: Floats) -> Floats:
    """An offset for each class's scores, after which it wins its share of the nodes.

    A share counts as met within one standard error of a sample of this many nodes, rounded outward.
    So a few last nodes are not forced into a class. Nodes with equal scores stay together.
    """
    classes, size = scores.shape
    offset = np.zeros(classes)
    for _ in range(1 if classes == 2 else ROUNDS):
        before = offset.copy()
        for c, share in list(enumerate(shares.tolist()))[classes == 2 :]:
            rival = scores[0] if classes == 2 else np.delete(scores + offset[:, None], c, 0).max(axis=0)
            lead = scores[c] + offset[c] - rival
            error = math.sqrt(size * share * (1 - share))
            wins = np.count_nonzero(lead > 0)
            if (excess := wins - math.ceil(size * share + error)) > 0:
                offset[c] -= _past(lead[lead > 0], excess)
            elif (lack := math.floor(size * share - error) - wins) > 0:
                offset[c] += _past(-lead[lead <= 0], lack)
        if (offset == before).all():
            break
    return offset


def _past(gaps: Floats, count: int) -> float:
    """A distance that closes as nearly ``count`` of the gaps as their ties allow."""
    last = np.partition(gaps, count - 1)[count - 1]
    fewer, more = np.count_nonzero(gaps < last - TIE), np.count_nonzero(gaps <= last + TIE)
    if more - count <= count - fewer:
        return last + TIE
    return gaps[gaps < last - TIE].max() + TIE / 2 if fewer else 0.0
