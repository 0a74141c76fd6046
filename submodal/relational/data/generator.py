"""Latent-group networks (Neville and Jensen), and the autocorrelation of labels."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from submodal._inputs.labels import UNKNOWN, Labels, encode_truth
from submodal._util.arrays import Ints
from submodal._util.display import Result
from submodal._util.scalars import whole
from submodal.relational.data.graph import graph_cut

if TYPE_CHECKING:
    import pandas as pd

GROUP_SIZE = 25
ATTRIBUTE_AGREEMENT = 0.75


class Preset(NamedTuple):
    nodes: int
    purity: float  # the chance that a node's class is its group's type
    within: float  # the chance of an edge inside a group
    between: float


PRESETS = {
    "synthetic": Preset(250, 0.88, 0.4, 0.004),
    "addhealth-like": Preset(400, 0.80, 0.27, 0.002),
    "imdb-like": Preset(275, 0.73, 0.125, 0.0016),
}


@dataclass(frozen=True, repr=False, eq=False)
class LabeledNetwork(Result):
    """A ``graph``, the ``labels`` of all its nodes and their ``features``, in the forms of ``RDN.fit``."""

    graph: Any
    labels: Any
    features: Any = None

    def _summary(self) -> dict[str, object]:
        gamma = graph_cut(self.graph)
        sizes = {"nodes": len(gamma.nodes), "edges": gamma.adjacency.nnz // 2}
        return sizes | {"autocorrelation": round(autocorrelation(gamma, self.labels), 2)}

    def to_frame(self) -> pd.DataFrame:
        """One row for each node, with its label and degree."""
        import pandas as pd

        gamma = graph_cut(self.graph)
        codes, classes = encode_truth(gamma, self.labels, "labels")
        labels = [None if code == UNKNOWN else classes[code] for code in codes.tolist()]
        return pd.DataFrame({"node": gamma.nodes, "label": labels, "degree": np.diff(gamma.adjacency.indptr)})


def latent_groups(preset: str = "synthetic", *, nodes: int | None = None, seed: int = 0) -> LabeledNetwork:
    """A random network whose nodes link mostly inside hidden groups of about 25, which tend to one class.

    The graph is a sparse matrix, the labels are 0 and 1, and of the three boolean features the first
    agrees with the label three times in four. ``nodes`` changes the size and keeps the mean degree.

    Args:
        preset: "synthetic" (250 nodes, mean degree 11, autocorrelation 0.5), "addhealth-like"
            (400, 7.5, 0.3) or "imdb-like" (275, 3.5, 0.17).

    >>> network = latent_groups("imdb-like", seed=1)
    >>> network.graph.shape, network.features.shape
    ((275, 275), (275, 3))
    """
    if preset not in tuple(PRESETS):
        raise ValueError(f"unknown preset {preset!r}; choose one of {', '.join(PRESETS)}")
    usual, purity, within, between = PRESETS[preset]
    size = usual if nodes is None else whole(nodes, "nodes", 2 * GROUP_SIZE)
    rng, groups = np.random.default_rng(whole(seed, "seed")), round(size / GROUP_SIZE)
    while not 0.2 <= (types := rng.random(groups) < 0.5).mean() <= 0.8:
        pass
    group = rng.integers(groups, size=size)
    labels = types[group] == (rng.random(size) < purity)
    features = rng.random((size, 3)) < [ATTRIBUTE_AGREEMENT, 0.5, 0.5]
    features[:, 0] = features[:, 0] == labels

    # In the order of the groups, each node's later partners are two runs: inside its group, and beyond.
    order, places = np.argsort(group, kind="stable"), np.arange(size)
    ends = np.bincount(group).cumsum()[group[order]]
    near = _pairs(places + 1, ends, within, rng)
    far = _pairs(ends, np.full(size, size), between * usual / size, rng)
    left, right = order[np.c_[near, far]]
    upper = sp.csr_array((np.ones(len(left)), (left, right)), shape=(size, size))
    return LabeledNetwork(upper + upper.T, labels.astype(np.int64), features)


def autocorrelation(graph: Any, labels: Labels) -> float:
    """(e − Σ a_c²)/(1 − Σ a_c²), over the edges whose ends are both labelled, or NaN if it is 0/0.

    e is the share of those edges with equal ends, and a_c the share of the ends in class c. For two
    classes it is the Pearson correlation of the labels across edges, taken in both directions.

    >>> import networkx as nx
    >>> autocorrelation(nx.cycle_graph(4), ["a", "b", "a", "b"])
    -1.0
    """
    gamma = graph_cut(graph)
    ends = encode_truth(gamma, labels, "labels").codes[np.array(gamma.adjacency.nonzero())]
    left, right = ends[:, (ends != UNKNOWN).all(axis=0)]
    if not len(left) or (chance := float(np.sum((np.bincount(left) / len(left)) ** 2))) == 1:
        return float("nan")
    return (float(np.mean(left == right)) - chance) / (1 - chance)


def _pairs(starts: Ints, ends: Ints, chance: float, rng: np.random.Generator) -> Ints:
    """Each pair (i, j) with starts[i] ≤ j < ends[i], independently with this chance."""
    before = np.r_[0, np.cumsum(ends - starts)]
    drawn = rng.choice(before[-1], rng.binomial(before[-1], chance), replace=False, shuffle=False)
    rows = np.searchsorted(before, drawn, side="right") - 1
    return np.array([rows, starts[rows] + drawn - before[rows]])
