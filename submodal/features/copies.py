"""Rows that are identical, as many are in a table of categories."""

from typing import NamedTuple

import numpy as np

from submodal._util.arrays import Ints
from submodal.features.matrix import Points


class Copies(NamedTuple):
    """``group`` and ``rank`` give each row's group of identical rows, and its place in that group."""

    group: Ints
    rank: Ints
    rows: Ints  # in the order of their groups
    starts: Ints  # where each group starts among those


def copies(points: Points) -> Copies:
    """Groups are numbered in the order of their first rows."""
    salt = np.random.default_rng(0).integers(2**64, size=points.shape[1], dtype=np.uint64)
    hashes = np.einsum("ij,j->i", points.view(np.uint32), salt)
    firsts, group = np.unique(hashes, return_index=True, return_inverse=True)[1:]
    group = np.argsort(np.argsort(firsts))[group]
    rows = np.argsort(group, kind="stable")
    starts = group[rows].searchsorted(np.arange(len(firsts)))
    return Copies(group, np.argsort(rows) - starts[group], rows, starts)
