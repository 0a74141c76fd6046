"""Values that users give for nodes: by id in a mapping, series or frame, or in order in a sequence."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from submodal._inputs.classes import tidy
from submodal._inputs.columns import pairs_in
from submodal._inputs.frames import as_list, is_frame
from submodal._inputs.ids import listed
from submodal._inputs.nodes import Nodes
from submodal._util.arrays import Floats, Ints


def align(nodes: Nodes, given: Any, name: str) -> tuple[Ints, list[Any]]:
    """The positions of the nodes for which the argument ``name`` has a value, and those values.

    An id that is no node is refused. From a frame with several columns, "costs" takes ``cost``, and so on.
    """
    ids, values = _split(given, name, len(nodes.nodes), "node")
    in_order = ids is None or (len(ids) == len(nodes.nodes) and tuple(ids) == nodes.nodes)
    return np.arange(len(values)) if in_order else nodes.locate(ids or ()), values


def align_numbers(nodes: Nodes, given: Any, name: str) -> Floats:
    """As ``align``, with a float for every node: NaN where it has no value, or a missing one."""
    places, values = align(nodes, given, name)
    try:
        numbers = np.array(values, dtype=np.float64).reshape(len(values))
    except (TypeError, ValueError, OverflowError):
        numbers = np.array([_number(nodes.nodes[i], v, name) for i, v in zip(places, values, strict=True)])
    return scatter(nodes, places, numbers, ~np.isnan(numbers), np.nan, name)


def align_all(ids: Sequence[Hashable], given: Any, name: str, kind: str = "node") -> list[Any]:
    """The value of each of ``ids``, in their order. Values for other ids are passed over."""
    keys, values = _split(given, name, len(ids), kind)
    return values if keys is None else [values[row] for row in rows_of(ids, keys, name, kind).tolist()]


def rows_of(ids: Iterable[Hashable], index: Iterable[Hashable], name: str, kind: str = "node") -> Ints:
    """Where each of ``ids`` stands in the ``index`` of a table, which may have other rows too."""
    keys = as_list(index)
    row_of = dict(zip(keys, range(len(keys)), strict=True))
    if len(row_of) < len(keys):
        twice = next(key for row, key in enumerate(keys) if row_of[key] != row)
        raise ValueError(f"{name} lists the {kind} {twice!r} twice")
    try:
        return np.array([row_of[key] for key in ids], dtype=np.int64)
    except KeyError as error:
        raise ValueError(
            f"{name} has no entry for {kind} {error.args[0]!r}; its ids start {keys[:3]}. "
            f"Index it by {kind}, or pass an array in the order of the {kind}s"
        ) from None


def by_name(frame: Any, nodes: Iterable[Hashable] | None, axis: int = 0) -> tuple[Any, Sequence[Any]]:
    """A pandas frame or series, and the nodes of its rows or columns: ``nodes``, or else their own names.

    If ``nodes`` lists those very names, the frame is put in that order. Otherwise it renames them.
    """
    index = frame.axes[axis]
    names = listed(index if nodes is None else nodes)
    numbered = hasattr(index, "step")  # a RangeIndex, which pandas gives to what has no names
    if nodes is not None and not numbered and set(names) == set(index):
        frame = frame.take(rows_of(names, index, "the frame"), axis=axis)
    return frame, names


def scatter(nodes: Nodes, places: Ints, values: np.ndarray, known: Any, gap: Any, name: str) -> Any:
    """An array over all the nodes, with the ``known`` values at their places and ``gap`` elsewhere."""
    places, values = places[known], values[known]
    spread = np.full(len(nodes.nodes), gap)
    spread[places] = values
    if len(clashes := places[spread[places] != values]):
        raise ValueError(f"node {nodes.nodes[clashes[0]]!r} has two different {name}; keep one")
    return spread


def _split(given: Any, name: str, size: int, kind: str) -> tuple[list[Any] | None, list[Any]]:
    """The ids, or None if the values are in order, and the values."""
    if is_frame(given) or hasattr(given, "items"):
        ids, values = pairs_in(given, name)
        if ids is not None or len(values) == size:
            return ids, values
    elif isinstance(given, Iterable) and not isinstance(given, str | bytes | set | frozenset):
        if len(values := as_list(given)) == size:
            return None, values
    else:
        values = []
    raise ValueError(
        f"{name} must be a mapping by {kind}, or a sequence with one entry for each of the {size} {kind}s; "
        f"got a {type(given).__name__}{f' of {len(values)}' if values else ''}"
    )


def _number(node: Hashable, value: Any, name: str) -> float:
    try:
        return np.nan if tidy(value) is None else float(value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} must be numbers, but node {node!r} has {value!r:.40}") from None
