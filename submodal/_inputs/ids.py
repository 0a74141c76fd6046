"""The user's node ids, turned into positions."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from submodal._inputs.classes import is_missing
from submodal._inputs.frames import as_list
from submodal._inputs.limits import check_size
from submodal._util.arrays import Ints


def listed(nodes: Iterable[Hashable]) -> list[Any]:
    """The nodes as a list. Too many are refused before the list is made."""
    if isinstance(nodes, range):  # which may be too long for len
        check_size(nodes=(nodes.stop - nodes.start) // nodes.step)
    return as_list(nodes)


def name_rows(nodes: Iterable[Hashable] | None, size: int) -> Sequence[Any]:
    """The ids of a matrix's rows: ``nodes``, or the row numbers."""
    # A range of the right length stays a range, which need not be checked for repeats.
    kept = isinstance(nodes, range) and len(nodes[: size + 1]) == size
    names: Any = range(size) if nodes is None else nodes if kept else listed(nodes)
    if len(names) != size:
        raise ValueError(f"nodes must name each of the {size} rows; got {len(names)} names")
    return names


def number_nodes(ids: Any, nodes: Iterable[Hashable] | None = None) -> tuple[list[Any], Ints]:
    """The distinct nodes, and the position among them of each of ``ids``, a list or flat array.

    Unless ``nodes`` lists them, they are sorted, so that neither the order of the rows nor that of a
    set can change a result.
    """
    if isinstance(ids, np.ndarray) and ids.dtype.kind in "iuf":
        distinct, codes = np.unique(ids, return_inverse=True)
        if ids.dtype.kind == "f" and np.all((distinct == np.floor(distinct)) & (abs(distinct) <= 2**53)):
            distinct = distinct.astype(np.int64)  # a column of weights made floats of them
        if nodes is None and distinct.dtype.kind != "f":
            return distinct.tolist(), codes
        nodes, places = number_nodes(distinct.tolist(), nodes)
        return nodes, places[codes]
    ids = as_list(ids)
    try:
        nodes = _sorted(dict.fromkeys(ids)) if nodes is None else listed(nodes)
        position = {node: place for place, node in enumerate(nodes)}
        return nodes, np.fromiter(map(position.__getitem__, ids), np.int64, len(ids))
    except TypeError as error:
        raise ValueError(f"a node must be hashable, such as a number, string or tuple: {error}") from None
    except KeyError as error:
        raise ValueError(f"node {error.args[0]!r} is in an edge but not in nodes; add it there") from None


def in_order(values: Iterable[Any]) -> list[Any]:
    """The values sorted. Where their types do not compare, each type is sorted by itself."""
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=lambda v: (type(v).__name__, v if type(v) is int else repr(v)))


def _sorted(distinct: Iterable[Any]) -> list[Any]:
    nodes = list(distinct)
    if not set(map(type, nodes)) <= {int, str}:
        nodes = [node.item() if isinstance(node, np.number | np.str_) else node for node in nodes]
        if any(map(is_missing, nodes)):
            raise ValueError("a node id is missing (None or NaN); drop the rows that have none")
    return in_order(nodes)
