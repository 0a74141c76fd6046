"""What links and features have in common, and how far each is trusted for it."""

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats
from submodal._util.display import progress
from submodal._util.threads import serial
from submodal.features.matrix import SAMPLE, Points, lengths, sample
from submodal.features.neighbors import rounded

RESTART, STEPS = 0.2, 10  # of personalised PageRank
EMPHASIS = 0.25  # the power of its covariance along links, by which a direction is weighed
LEAST_SHARED = 0.01  # of the highest such covariance, so that no direction is lost
FEW = 2.0  # dimensions, in which a point keeps half of its length's say
COMPARED, NODES_EACH = 32, 20  # the directions on which agreement is measured, and the nodes that each needs
LINK_WEIGHT = 0.4  # of all the links beside all the neighbour edges, at an agreement of 1
LINK_WEIGHTS = (0.1, 4.0)  # the least and the most


@serial()
def smooth(points: Points, links: sp.csr_array) -> Points:
    """The points averaged over the links, with more weight on the directions in which linked nodes agree.

    What both sources know is likely to matter, and the rest of each is more often noise.
    """
    shared, turn = np.linalg.eigh(points.T @ (_walk(links) @ points))
    weights = np.maximum(shared / abs(shared).max(initial=1e-30), LEAST_SHARED) ** EMPHASIS
    # A column of ones rides along, to take the degrees out of the result.
    start = smoothed = np.c_[evened(points @ (turn * weights)), np.ones(len(points), np.float32)]
    walk = _walk(links + np.median(links.data) * sp.eye_array(len(points)))
    for _ in progress("smoothing", range(STEPS)):
        smoothed = (1 - RESTART) * (walk @ smoothed) + RESTART * start
    smoothed = smoothed[:, :-1] / smoothed[:, -1:]
    return evened(smoothed - smoothed.mean(axis=0))


def evened(points: Points, like: Points | None = None) -> Points:
    """The points at about unit length, by the rule that suits the points ``like`` them, or themselves.

    In many dimensions a point's length is mostly noise, and only its direction is kept. In few, the
    length tells the middle from the ends, and most of it stays.
    """
    gram = (rows := sample(points if like is None else like, SAMPLE).astype(float)).T @ rows
    if not (total := np.trace(gram)):
        return points
    kept = (FEW * np.square(gram).sum() / total**2) ** 4  # FEW over the effective dimension
    squares = (lengths(points) ** 2 + kept * total / len(rows)) / (1 + kept)
    return (points / np.sqrt(squares)[:, None]).astype(np.float32)


@serial()
def agreement(points: Points, links: sp.csr_array) -> float:
    """How much a node's neighbours tell about its point: their Gaussian mutual information, in nats.

    What chance alone would give is taken off. Points with few directions cannot describe a whole graph
    however well they agree with it, so the figure is scaled by the share of COMPARED that they have.
    """
    own = _whitened(points, min(COMPARED, len(points) // NODES_EACH))
    theirs = _whitened(_walk(links) @ own, COMPARED)
    squares = np.linalg.svd(own.T @ theirs, compute_uv=False) ** 2
    information = -np.log1p(-squares.clip(max=0.99)).sum() / 2 - own.shape[1] ** 2 / len(points) / 2
    return max(float(information), 0.0) * own.shape[1] / COMPARED


def joined(neighbors: sp.csr_array, links: sp.csr_array, agreement: float) -> sp.csr_array:
    """The neighbour graph of the smoothed points plus the links, which weigh more as the two agree less."""
    least, most = LINK_WEIGHTS
    weight = max(LINK_WEIGHT / max(agreement, LINK_WEIGHT / most), least)
    scaled = rounded(links.data / links.data.sum() * weight * neighbors.sum())
    return neighbors + sp.csr_array((scaled, links.indices, links.indptr), links.shape)


def _walk(links: sp.csr_array) -> sp.csr_array:
    degrees = links.sum(axis=1)
    scale = sp.diags_array(np.where(degrees > 0, degrees, 1) ** -0.5)
    return (scale @ links @ scale).astype(np.float32)


def _whitened(points: np.ndarray, most: int) -> Floats:
    """The ``most`` widest directions of the points, or all that have any width, as orthonormal columns."""
    squares, turn = np.linalg.eigh(points.T @ points)
    kept = np.flatnonzero(squares > 1e-5 * squares.max(initial=0))[::-1][:most]
    return points @ (turn[:, kept] / np.sqrt(squares[kept]))
