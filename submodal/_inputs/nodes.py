"""The user's nodes, and the sets of them that calls take."""

import reprlib
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from submodal._inputs.classes import tidy
from submodal._inputs.columns import named, words
from submodal._inputs.frames import as_pandas, is_frame, is_series
from submodal._inputs.ids import in_order, listed
from submodal._util.arrays import Ints, Mask

UNHASHABLE = "a node must be hashable, such as a number, string or tuple"


class Nodes:
    """Distinct ids in a fixed order."""

    def __init__(self, nodes: Iterable[Hashable]) -> None:
        if not isinstance(nodes, Iterable):
            raise ValueError(f"nodes must list the nodes, as range(10) does; got {nodes!r}")
        self.nodes: tuple[Any, ...] = tuple(listed(nodes))
        if isinstance(nodes, set | frozenset):  # their order depends on the hash seed
            self.nodes = tuple(in_order(nodes))
        if not isinstance(nodes, range | Mapping) and len(self._position) < len(self.nodes):
            twice = Counter(self.nodes).most_common(1)[0][0]
            raise ValueError(f"node {twice!r} is listed more than once; nodes must be distinct")

    def positions(self, nodes: Iterable[Hashable]) -> Ints:
        """Where the nodes of a user's node set stand in ``self.nodes``. An unknown node is refused.

        The set is any collection of ids, a boolean mask, or labels: a mapping, series or frame, of which
        the nodes with a class are meant.
        """
        if isinstance(nodes, str | bytes) or not (isinstance(nodes, Iterable) or is_frame(nodes)):
            raise ValueError(f"expected a collection of nodes, got {nodes!r}; for one node write [{nodes!r}]")
        if is_frame(nodes):
            return self.locate(_in_frame(nodes))
        if isinstance(nodes, Mapping):
            values = list(nodes.values())  # all None in dict.fromkeys(nodes), which is an ordered set
            plain = all(value is None for value in values)
            return self.locate(nodes if plain else _with_class(list(nodes), values))
        values = listed(nodes)
        if is_series(nodes):
            return self.locate(self._in_series(nodes, values))
        if self._are_flags(values):
            if len(values) != len(self.nodes):
                raise ValueError(f"a mask needs an entry for each of the {len(self.nodes)} nodes")
            return np.flatnonzero(values)
        places = self.locate(values)
        if len(places) == len(self.nodes) > 2 and _are_few(values, hasattr(nodes, "shape")):
            raise ValueError(
                "this has an entry for each node but few different values, so it looks like classes or "
                "a mask of 0 and 1; pass a boolean mask, or a set if the values are nodes"
            )
        return places

    def locate(self, ids: Iterable[Hashable]) -> Ints:
        """Where each of these ids stands in ``self.nodes``, for callers that know they have plain ids."""
        try:
            return np.array([self._position[node] for node in ids], dtype=np.int64)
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

    def _are_flags(self, values: list[Any]) -> bool:
        """Whether these are truth values, and not the nodes True and False."""
        if not values or not all(isinstance(value, bool | np.bool_) for value in values):
            return False
        return not any(isinstance(node, bool) for node in self.nodes)

    def _in_series(self, series: Any, values: list[Any]) -> list[Any]:
        """A series is a column of nodes, or is indexed by node and holds a mask or classes."""
        index = series.index.tolist()
        if self._are_flags(values):
            if len(values) == len(self.nodes) or all(values):
                return list(compress(index, values))
            raise ValueError(
                "this series of truth values covers only some nodes, so it may be a mask or classes; "
                "pass series.index[series] for the true ones, or series.index for all"
            )
        if series.name == "node" or values == index or not all(key in self._position for key in index):
            return values
        are_nodes = [isinstance(value, Hashable) and value in self._position for value in values]
        plain_column = len(index) < len(self.nodes) and index == list(range(len(index)))
        if not any(are_nodes) and not plain_column:
            return _with_class(index, values)
        if series.is_unique and (plain_column or set(values) == set(index)):
            return values
        raise ValueError(
            "it is not clear whether the nodes are this series' values or its index; "
            "pass series.tolist() for the values, or series.dropna().index"
        )

    def _unknown(self, node: Hashable) -> str:
        for twin in self.nodes:
            if str(twin) == str(node):
                kinds = f"{type(twin).__name__}, not {type(node).__name__}"
                return f"unknown node {node!r}; did you mean {twin!r}? That id is of type {kinds}"
        return f"unknown node {node!r}; the nodes are {reprlib.repr(self.nodes)}"


def _are_few(values: list[Any], is_array: bool) -> bool:
    distinct = set(values)
    return distinct <= {0, 1} or (is_array and 2 * len(distinct) < len(values))


def _with_class(ids: list[Any], classes: list[Any]) -> list[Any]:
    return [node for node, value in zip(ids, classes, strict=True) if tidy(value) is not None]


def _in_frame(table: Any) -> list[Any]:
    frame = as_pandas(table)
    if frame.index.name == "node" and "node" not in frame.columns:
        frame = frame.reset_index()
    names = list(frame.columns)
    if not (keys := [place for place in named(names, {"node"}) if words(names[place]) <= {"node", "id"}]):
        raise ValueError("a frame of nodes needs a column called 'node'; or pass one column, or its index")
    ids = frame.iloc[:, keys[0]].tolist()
    classes = [place for place in named(names, {"label"}, {"class"}) if len(words(names[place])) == 1]
    return _with_class(ids, frame.iloc[:, classes[0]].tolist()) if classes else ids
