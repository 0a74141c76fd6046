"""A network whose labels are for sale."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from submodal._util.arrays import Ints
from submodal.gamma.cut import Cut
from submodal.relational.data.attributes import Encoder
from submodal.relational.data.communities import communities
from submodal.relational.data.features import read_features
from submodal.relational.data.network import Network, graph_cut
from submodal.relational.data.relinking import Sketches, sketch


@dataclass(frozen=True, eq=False)
class Pool:
    """A graph, its coded features, and what is worth keeping from one round of labelling to the next."""

    gamma: Cut
    network: Network
    encoder: Encoder

    @classmethod
    def read(cls, graph: Any, features: Any, encoder: Encoder | None = None) -> Pool:
        """From the user's input. Without an ``encoder``, one is fitted to the features."""
        gamma = graph_cut(graph)
        table = read_features(graph, gamma, features)
        encoder = encoder or Encoder.fit(table)
        return cls(gamma, Network.of(gamma.adjacency, encoder(table)), encoder)

    @cached_property
    def sketches(self) -> Sketches:
        return sketch(self.network)

    @cached_property
    def clusters(self) -> Ints:
        return communities(self.network)
