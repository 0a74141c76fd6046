"""The public data sets, read from the folder that $SUBMODAL_DATA names.

Nodes are always 0..n-1, and classes 0..k-1. Results are cached, so callers must not change them.
"""

import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp

import submodal as sm
from submodal._util.arrays import Ints

EDGE_LISTS = {
    "ca-GrQc": "ca-GrQc.txt",
    "ca-HepTh": "ca-HepTh.txt",
    "facebook": "facebook.txt",
    "cora": "cora.cites",
    "citeseer": "citeseer.cites",
    "pubmed": "pubmed.edges",
    "email-Eu-core": "email-Eu-core.txt",
    "polblogs": "polblogs.edges",
}
NETWORKS = ("cora", "citeseer", "pubmed", "email-Eu-core", "polblogs")
FEATURES = ("digit1", "usps", "text", "g241c", "g241d", "bci")
TWITCH = ("twitch-ES", "twitch-PTBR", "twitch-RU")
HYPERGRAPHS = ("coauthorship-cora", "house-committees", "senate-committees", "walmart-trips")


def path(*parts: str) -> Path:
    if not os.environ.get("SUBMODAL_DATA"):
        raise SystemExit("set SUBMODAL_DATA to the folder of public data sets")
    return Path(os.environ["SUBMODAL_DATA"], *parts)


@cache
def graph(name: str) -> sp.csr_array:
    """The largest component of one of EDGE_LISTS, unweighted."""
    return largest_component(sm.GraphCut.from_edges(np.loadtxt(path("graphs", EDGE_LISTS[name]), int)))[0]


@cache
def features(name: str) -> tuple[Any, Ints]:
    """The rows and classes of one of FEATURES."""
    stored = scipy.io.loadmat(path("features", f"{name}.mat"))
    return stored["X"], coded(stored["y"].ravel())


def network(name: str) -> tuple[sm.GraphCut, Any]:
    """All the labelled nodes of one of NETWORKS, and their classes as written."""
    ids, classes = np.loadtxt(path("graphs", f"{name}.labels"), str).T
    edges = np.loadtxt(path("graphs", EDGE_LISTS[name]), str)
    return sm.GraphCut.from_edges(edges[np.isin(edges, ids).all(axis=1)], nodes=ids), classes


@cache
def labeled_graph(name: str) -> tuple[sp.csr_array, Ints]:
    """The largest component of one of NETWORKS, FEATURES or TWITCH, and its classes."""
    if name in FEATURES:
        rows, classes = features(name)
        gamma = sm.GraphCut.from_features(rows)
    elif name in TWITCH:
        classes = pd.read_csv(path("networks", f"{name}-nodes.csv")).sort_values("new_id")["mature"].array
        gamma = sm.GraphCut.from_edges(pd.read_csv(path("networks", f"{name}-edges.csv")))
    else:
        gamma, classes = network(name)
    adjacency, kept = largest_component(gamma)
    return adjacency, coded(classes[kept])


@cache
def hypergraph(name: str) -> tuple[sm.HypergraphCut, Ints]:
    """All the nodes of one of HYPERGRAPHS, and their classes."""
    lines = path("hypergraphs", f"{name}.hyperedges").read_text().split()
    if name == "coauthorship-cora":
        ids, classes = np.loadtxt(path("hypergraphs", f"{name}.labels"), int).T
    else:
        classes = np.loadtxt(path("hypergraphs", f"{name}.classes"), int)
        ids = 1 + np.arange(len(classes))
    whole = sm.HypergraphCut([list(map(int, line.split(","))) for line in lines], nodes=ids)
    return sm.HypergraphCut.from_incidence(whole.incidence.T), coded(classes)


def largest_component(gamma: Any) -> tuple[sp.csr_array, Ints]:
    component = gamma.solver.components()
    kept = np.flatnonzero(component == np.bincount(component).argmax())
    return gamma.adjacency[kept][:, kept], kept


def coded(classes: Any) -> Ints:
    return np.unique(classes, return_inverse=True)[1]
