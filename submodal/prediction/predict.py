"""The front door to the predictors."""

from __future__ import annotations

import numpy as np
from scipy.sparse.csgraph import connected_components

from submodal.gamma.base import Gamma, require_gamma
from submodal.gamma.labels import UNKNOWN, Labels, encode
from submodal.prediction.mincut import mincut
from submodal.prediction.propagation import Propagation
from submodal.prediction.result import Prediction, from_proba, precedence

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
        proba = np.eye(len(known.classes))[mincut(gamma.solver, known.codes, precedence(known.codes))]
    else:
        spread = Propagation(graph, component, known.codes)
        proba = spread.poisson() if method == "poisson" else spread.harmonic()
        proba /= np.maximum(proba.sum(axis=1, keepdims=True), 1e-300)
    return from_proba(gamma.nodes, known, proba, method, ~reached[:size])
