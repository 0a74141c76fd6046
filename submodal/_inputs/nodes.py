"""The user's nodes, and the sets of them that calls take."""

from collections import Counter
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from submodal._util.arrays import Ints, Mask

UNHASHABLE = "a node must be hashable, such as a number, string or tuple"


class Nodes:
    """Distinct ids in a fixed order."""

    def __init__(self, nodes: Iterable[Hashable]) -> None:
        if not isinstance(nodes, Iterable):
            raise ValueError(f"nodes must list the nodes, as range(10) does; got {nodes!r}")
        self.nodes: tuple[Any, ...] = tuple(nodes.tolist() if hasattr(nodes, "tolist") else nodes)
        if isinstance(nodes, set | frozenset):  # their order depends on the hash seed
            self.nodes = tuple(sorted(nodes, key=lambda v: (0, v) if type(v) is int else (1, repr(v))))
        if not isinstance(nodes, range) and len(self._position) < len(self.nodes):
            twice = Counter(self.nodes).most_common(1)[0][0]
            raise ValueError(f"node {twice!r} is listed more than once; nodes must be distinct")

    def positions(self, nodes: Iterable[Hashable]) -> Ints:
        """Where each of these nodes stands in ``self.nodes``. An unknown node is refused."""
        if isinstance(nodes, str | bytes) or not isinstance(nodes, Iterable):
            raise ValueError(f"expected a collection of nodes, got {nodes!r}; for one node write [{nodes!r}]")
        nodes = nodes.tolist() if hasattr(nodes, "tolist") else nodes
        try:
            return np.array([self._position[node] for node in nodes], dtype=np.int64)
        except KeyError as error:
            raise ValueError(self._unknown(error.args[0])) from None
        except TypeError as error:
            raise ValueError(f"{UNHASHABLE}: {error}") from None

    def mask(self, nodes: Iterable[Hashable]) -> Mask:
        """These nodes as a boolean array over ``self.nodes``."""
        mask = np.zeros(len(self.nodes), dtype=bool)
        mask[self.positions(nodes)] = True
        return mask

    def named(self, positions: Ints | list[int]) -> list[Any]:
        """The nodes that stand at these positions."""
        return [self.nodes[i] for i in np.asarray(positions).tolist()]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.nodes):,} nodes)"

    @cached_property
    def _position(self) -> dict[Hashable, int]:
        try:
            return dict(zip(self.nodes, range(len(self.nodes)), strict=True))
        except TypeError as error:
            raise ValueError(f"{UNHASHABLE}: {error}") from None

    def _unknown(self, node: Hashable) -> str:
        for twin in self.nodes:
            if str(twin) == str(node):
                kinds = f"{type(twin).__name__}, not {type(node).__name__}"
                return f"unknown node {node!r}; did you mean {twin!r}? That id is of type {kinds}"
        return f"unknown node {node!r}; the nodes are listed in gamma.nodes"
