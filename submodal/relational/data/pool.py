"""A network whose labels are for sale."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from submodal._util.arrays import Ints
from submodal.gamma.cut import Cut
from submodal.relational.data.attributes import Attributes
from submodal.relational.data.communities import communities
from submodal.relational.data.encoder import Encoder
from submodal.relational.data.features import read_features
from submodal.relational.data.graph import AttributedGraph, graph_cut
from submodal.relational.data.relinking import Sketches, sketch


@dataclass(frozen=True, eq=False)
class Pool:
    """A graph, its coded features, and what is worth keeping from one round of labelling to the next."""

    gamma: Cut
    graph: AttributedGraph
    encoder: Encoder

    @classmethod
    def read(cls, graph: Any, features: Any, training: Pool | None = None) -> Pool:
        """From the user's input. The features are coded as those of the ``training`` pool, if any."""
        gamma = graph_cut(graph)
        given = read_features(graph, gamma, features)
        encoder = training.encoder if training else Encoder.fit(given)
        attributes = Attributes(
            encoder(given), encoder.arity, training.graph.attributes if training else None
        )
        return cls(gamma, AttributedGraph.of(gamma.adjacency, attributes), encoder)

    @cached_property
    def sketches(self) -> Sketches:
        return sketch(self.graph)

    @cached_property
    def clusters(self) -> Ints:
        return communities(self.graph)
