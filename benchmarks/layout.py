"""``plot.layout`` beside networkx's layouts: time, and how well each keeps neighbours together."""

from functools import partial

import networkx as nx
import numpy as np
import scipy.sparse as sp
from sklearn.neighbors import kneighbors_graph

import submodal as sm
from benchmarks import data
from benchmarks.timing import duration, table, timed

NEAREST = 10


def faithfulness(pos: dict, classes: np.ndarray) -> float:
    """The share of a node's nearest points in the picture that have its class."""
    tails, heads = sp.coo_array(kneighbors_graph([pos[node] for node in range(len(classes))], NEAREST)).coords
    return (classes[tails] == classes[heads]).mean()


def row(name: str) -> list[str]:
    adjacency, classes = data.labeled_graph(name)
    graph, cells = nx.Graph(adjacency), [name]
    for call in (
        partial(sm.plot.layout, sm.GraphCut(adjacency)),
        partial(nx.spring_layout, graph, seed=0),
        partial(nx.spectral_layout, graph),
    ):
        pos, seconds = timed(call, patience=5, runs=2)
        cells.append(f"{duration(seconds)}, {faithfulness(pos, classes):.0%}")
    return cells


def main() -> None:
    table(["Graph", "`plot.layout`", "*spring_layout*", "*spectral_layout*"], map(row, ["usps", "cora"]))
