"""The best move to one class, posed as a cut."""

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints


def expansion_cut(
    adjacency: sp.csr_array, incidence: sp.csr_array, weights: Floats, classes: Ints, alpha: int
) -> tuple[sp.csr_array, sp.csr_array, Floats]:
    """A cut on the nodes and one more, the source, that prices the moves to class ``alpha``.

    For a set A that holds the source and the class, its value is Γ(A) + Σ_{c≠α} Γ(V_c ∖ A). An edge or
    hyperedge within one class counts twice. Any other counts once, and once more for each of its other
    classes unless A takes that class's whole share of it: a hyperedge on the share and the source.
    """
    size = len(classes)
    tails = np.repeat(np.arange(size), np.diff(adjacency.indptr))
    mixed = classes[tails] != classes[adjacency.indices]
    edges = sp.csr_array((adjacency.data * (2 - mixed), adjacency.indices, adjacency.indptr), adjacency.shape)
    pull = sp.csr_array((np.bincount(tails, adjacency.data * mixed, size) * (classes != alpha))[None])
    edges = sp.vstack([sp.hstack([edges, pull.T.tocsr()]), sp.hstack([pull, sp.csr_array((1, 1))])])
    if not len(weights):
        return edges, sp.csr_array((0, size + 1)), weights

    owners, pins = np.repeat(np.arange(len(weights)), np.diff(incidence.indptr)), incidence.indices
    first = classes[pins[incidence.indptr[:-1]]]
    mixed = np.bincount(owners, classes[pins] != first[owners]) > 0
    moving, base = mixed[owners] & (classes[pins] != alpha), classes.max() + 1
    shares, share = np.unique(owners[moving] * base + classes[pins[moving]], return_inverse=True)
    rows = np.concatenate([owners, len(weights) + share, len(weights) + np.arange(len(shares))])
    columns = np.concatenate([pins, pins[moving], np.full(len(shares), size)])
    hyperedges = sp.csr_array((np.ones(len(rows)), (rows, columns)), (len(weights) + len(shares), size + 1))
    return edges, hyperedges, np.concatenate([weights * (2 - mixed), weights[shares // base]])
