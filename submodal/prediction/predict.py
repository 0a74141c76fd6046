"""The front door to the predictors."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

from submodal.gamma.base import Gamma, require_gamma
from submodal.gamma.labels import UNKNOWN, Labels, encode
from submodal.prediction.mincut import mincut
from submodal.prediction.result import Prediction, class_counts, from_proba

METHODS = ("blend", "harmonic", "poisson", "mincut")


def predict(gamma: Gamma, labels: Labels, method: str | None = None) -> Prediction:
    """Give every node a class, from the known ``labels``."""
    method = "blend" if method is None else method
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}; choose one of {', '.join(METHODS)}")
    known = encode(require_gamma(gamma), labels)
    if not known.classes:
        raise ValueError("no label is known; give at least one, as {node: class}")
    size, graph = len(gamma.nodes), gamma.solver.affinity()
    codes = np.r_[known.codes, np.full(graph.shape[0] - size, UNKNOWN)]
    component = connected_components(graph, directed=False)[1]
    reached = np.isin(component, component[codes != UNKNOWN])
    if method == "mincut":
        proba = np.eye(len(known.classes))[mincut(gamma.solver, known.codes, None)]
    else:
        proba = np.eye(len(known.classes))[codes] * (codes != UNKNOWN)[:, None]
        free = np.flatnonzero(reached & (codes == UNKNOWN))
        if len(free):
            laplacian = (sp.diags_array(graph.sum(axis=1)) - graph).tocsr()[free][:, free].tocsc()
            score = splu(laplacian, permc_spec="MMD_AT_PLUS_A").solve(graph[free] @ proba)
            score *= class_counts(codes) / np.maximum(score.sum(axis=0), 1e-300)
            proba[free] = score / score.sum(axis=1, keepdims=True)
    return from_proba(gamma.nodes, known, proba[:size], method, ~reached[:size])
