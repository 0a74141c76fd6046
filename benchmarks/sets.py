"""Labelled public sets, whole: small components, isolated nodes and gaps are kept.

Nodes are 0..n-1, and classes 0..k-1. Results are cached, so callers must not change them.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

import submodal as sm
from benchmarks import data

ATTRIBUTED = ("cora", "citeseer", "photo", "coauthor-cs", "acm", "blogcatalog", "actor")
NETWORKS = ("pubmed", "email-Eu-core", "polblogs")
POINTS = ("mnist", "banking77")
TABLES = ("credit", "hpc", "attrition", "penguins")


class Labeled(NamedTuple):
    """The true classes, with a graph, features or both."""

    y: np.ndarray
    graph: sp.csr_array | None = None
    X: Any = None

    @property
    def classes(self) -> int:
        return int(self.y.max()) + 1

    def labels(self, nodes: Any) -> dict[int, int]:
        return {int(node): int(self.y[node]) for node in nodes}


@cache
def load(name: str) -> Labeled:
    """One of ATTRIBUTED, NETWORKS, POINTS, TABLES or ``data.FEATURES``."""
    if name in data.FEATURES:
        X, y = data.features(name)
        return Labeled(y, X=X)
    if name in TABLES:
        table = pd.read_csv(data.path("tables", f"{name}.csv.gz"))
        return Labeled(data.coded(table.pop("y")), X=table)
    if name in NETWORKS:
        gamma, classes = data.network(name)
        return Labeled(data.coded(classes), gamma.adjacency)
    stored = np.load(data.path("points" if name in POINTS else "attributed", f"{name}.npz"))
    y = data.coded(stored["y"])
    if "X" in stored:
        X = stored["X"]
    else:
        X = sp.csr_array((stored["data"], stored["indices"], stored["indptr"]), tuple(stored["shape"]))
    if "edges" not in stored:
        return Labeled(y, X=X)
    return Labeled(y, sm.GraphCut.from_edges(stored["edges"], nodes=range(len(y))).adjacency, X)
