"""Small examples of each kind of Γ. None needs a download."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from submodal._util.display import Result
from submodal._util.scalars import whole
from submodal.functions import FacilityLocation
from submodal.gamma.base import Gamma
from submodal.gamma.graph_cut import GraphCut
from submodal.gamma.hypergraph_cut import HypergraphCut
from submodal.gamma.information.mutual_information import MutualInformation
from submodal.gamma.symmetrized import Symmetrized
from submodal.solvers.minnorm.solver import require_size

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Dataset", "digits", "karate", "moons", "ratings", "sensors", "tumors", "wine"]

GENRES = ("action", "comedy", "drama", "horror")


@dataclass(frozen=True, repr=False, eq=False)
class Dataset(Result):
    """A Γ with the truth about its nodes.

    Attributes:
        gamma: The Γ.
        labels: The true class of every node.
        source: Where the data comes from.
        data: What Γ was built from.
        pos: ``{node: (x, y)}`` for ``submodal.plot``, if the nodes have places of their own.
    """

    gamma: Gamma
    labels: dict[Any, Any]
    source: str
    data: Any
    pos: dict[Any, tuple[float, float]] | None = None

    def _summary(self) -> dict[str, object]:
        classes = len(set(self.labels.values()))
        return {"gamma": type(self.gamma).__name__, "nodes": len(self.labels), "classes": classes}

    def to_frame(self) -> pd.DataFrame:
        """One row for each node, with its class."""
        import pandas as pd

        return pd.DataFrame({"node": list(self.labels), "label": list(self.labels.values())})


def karate() -> Dataset:
    """A graph cut: 34 members of a karate club, and the side that each took when it split.

    >>> karate()
    Dataset(gamma='GraphCut', nodes=34, classes=2)
    """
    import networkx as nx

    graph = nx.karate_club_graph()
    return Dataset(GraphCut(graph), dict(graph.nodes(data="club")), "Zachary 1977, from networkx", graph)


def digits() -> Dataset:
    """A graph cut: 1,797 images of handwritten digits, each joined to its 10 nearest."""
    from sklearn.datasets import load_digits

    images, classes = load_digits(return_X_y=True)
    source = "Alpaydin and Kaynak, from scikit-learn"
    return Dataset(GraphCut.from_features(images), dict(enumerate(classes.tolist())), source, images)


def moons(nodes: int = 400, *, seed: int = 0) -> Dataset:
    """A graph cut: random points on two interleaved half circles, each joined to its 10 nearest."""
    from sklearn.datasets import make_moons

    points, side = make_moons(whole(nodes, "nodes", 2), noise=0.11, random_state=whole(seed, "seed"))
    labels = dict(enumerate(np.array(["upper", "lower"])[side].tolist()))
    return Dataset(GraphCut.from_features(points), labels, "generated", points, _places(points))


def ratings(users: int = 300, items: int = 200, per_user: int = 20, *, seed: int = 0) -> Dataset:
    """A hypergraph cut: made-up ratings from 1 to 5. The nodes are the rated items, classed by genre.

    Popularity is heavy-tailed. Each user favours one genre, and rates about ``per_user`` items.
    ``data`` is the table of user, item and rating.
    """
    import pandas as pd

    users, items, rng = whole(users, "users", 1), whole(items, "items", 1), _generator(seed)
    genre, fame = rng.integers(len(GENRES), size=items), rng.lognormal(0, 1.4, items)
    counts = np.ceil(whole(per_user, "per_user", 1) * rng.lognormal(-0.5, 1, users)).astype(np.int64)
    parts = []
    for user, count in enumerate(counts):
        favoured = genre == rng.integers(len(GENRES))
        seen = np.argsort(rng.exponential(size=items) / fame / (1 + 7 * favoured))[:count]
        stars = np.rint(rng.normal(2.3 + 2 * favoured[seen], 0.7)).clip(1, 5)
        parts.append(np.column_stack([np.full(len(seen), user), seen, stars.astype(np.int64)]))
    table = pd.DataFrame(np.vstack(parts), columns=["user", "item", "rating"])
    gamma = HypergraphCut.from_ratings(table["user"], table["item"], table["rating"])
    return Dataset(gamma, {item: GENRES[genre[item]] for item in gamma.nodes}, "generated", table)


def sensors(nodes: int = 60, *, seed: int = 0) -> Dataset:
    """Mutual information: noisy thermometers at random places in a smooth Gaussian field.

    The classes say whether one draw of the field is above its median. ``data`` is the covariance.
    """
    require_size(whole(nodes, "nodes", 2), "mutual information")
    rng = _generator(seed)
    points = rng.random((nodes, 2)) * [1.5, 1]
    distance = np.linalg.norm(points[:, None] - points, axis=2) / 0.25
    field = (1 + distance) * np.exp(-distance)  # Matérn's kernel of order 3/2
    draw = np.linalg.cholesky(field + 1e-9 * np.eye(nodes)) @ rng.normal(size=nodes)
    labels = dict(enumerate(np.where(draw > np.median(draw), "warm", "cold").tolist()))
    covariance = field + 0.05 * np.eye(nodes)
    return Dataset(MutualInformation(covariance), labels, "generated", covariance, _places(points))


def tumors() -> Dataset:
    """Mutual information from samples: 30 measurements of 569 tumours. The nodes are the measurements.

    Ten properties were each summed up in three ways, and the class of a node is its property.
    """
    from sklearn.datasets import load_breast_cancer

    table = load_breast_cancer(as_frame=True).data
    labels = {
        name: name.removeprefix("mean ").removeprefix("worst ").removesuffix(" error") for name in table
    }
    source = "Wolberg, Street and Mangasarian 1995, from scikit-learn"
    return Dataset(MutualInformation.from_samples(table), labels, source, table)


def wine() -> Dataset:
    """Symmetrized facility location: 178 wines of three cultivars, similar by their chemistry."""
    from sklearn.datasets import load_wine
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.preprocessing import scale

    table, classes = load_wine(return_X_y=True)
    similarity = rbf_kernel(scale(table))
    np.fill_diagonal(similarity, 0)  # or each wine would be best served by itself
    labels = dict(enumerate(classes.tolist()))
    return Dataset(
        Symmetrized(FacilityLocation(similarity)), labels, "Forina et al., from scikit-learn", table
    )


def _generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(whole(seed, "seed"))


def _places(points: np.ndarray) -> dict[Any, tuple[float, float]]:
    return {node: (x, y) for node, (x, y) in enumerate(points.tolist())}
