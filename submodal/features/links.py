"""Features and links made one: points that are smoothed over the graph, and the weights of Γ."""

import numpy as np
import scipy.sparse as sp

from submodal._util.display import progress
from submodal._util.threads import serial
from submodal.features.matrix import Points, unit_rows
from submodal.features.neighbors import rounded

RESTART, STEPS = 0.15, 10


@serial()
def smooth(points: Points, links: sp.csr_array) -> Points:
    if not links.nnz:
        return points
    links = links / np.median(links.data)
    shared, turn = np.linalg.eigh(points.T @ (_walk(links) @ points))
    start = smoothed = unit_rows(
        points @ turn * np.maximum(shared / abs(shared).max(initial=1e-30), 0.01) ** 0.25
    )
    walk = _walk(links + sp.eye_array(len(points)))
    for _ in progress("smoothing", range(STEPS)):
        smoothed = (1 - RESTART) * (walk @ smoothed) + RESTART * start
    return unit_rows(smoothed - smoothed.mean(axis=0))


def joined(neighbors: sp.csr_array, links: sp.csr_array) -> sp.csr_array:
    if not links.nnz:
        return neighbors
    links = links * (0.5 * neighbors.sum() / links.sum())
    links.data = rounded(links.data)
    return neighbors + links


def _walk(links: sp.csr_array) -> sp.csr_array:
    degrees = links.sum(axis=1)
    scale = sp.diags_array(np.where(degrees > 0, degrees, 1) ** -0.5)
    return (scale @ links @ scale).astype(np.float32)
