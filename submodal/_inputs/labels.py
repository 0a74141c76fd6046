"""The user's labels, checked and turned into class codes."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from submodal._inputs.nodes import Nodes
from submodal._util.arrays import Ints

Labels = Mapping[Any, Any] | Iterable[Any]
UNKNOWN = -1


class Coded(NamedTuple):
    """``codes[i]`` is the place of node i's class in ``classes``, or UNKNOWN."""

    codes: Ints
    classes: list[Hashable]


def is_missing(value: object) -> bool:
    """Whether a value is None, NaN or one of pandas's missing values."""
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA has no truth value
        return True


def encode(gamma: Nodes, labels: Labels) -> Coded:
    """Code a mapping or series from node to class, or one class for each node in order.

    None and NaN mean unknown. Classes are sorted where they can be; otherwise they follow the nodes.
    """
    if hasattr(labels, "items"):
        pairs = list(labels.items())
        places, values = gamma.positions(node for node, _ in pairs), [value for _, value in pairs]
    else:
        values = labels.tolist() if hasattr(labels, "tolist") else list(labels)
        places = np.arange(len(values))
        if len(values) != len(gamma.nodes) or isinstance(labels, set | frozenset | str):
            raise ValueError(
                f"labels must be a mapping {{node: class}}, or a sequence with one entry for each of "
                f"the {len(gamma.nodes)} nodes; got a {type(labels).__name__} of {len(values)}"
            )
    try:
        seen = dict.fromkeys(values[i] for i in np.argsort(places, kind="stable").tolist())
    except TypeError as error:
        raise ValueError(f"a class must be hashable, such as a number, string or tuple: {error}") from None
    classes = _ordered([value for value in seen if not is_missing(value)])
    code_of = {value: code for code, value in enumerate(classes)}
    given = np.array([code_of.get(value, UNKNOWN) for value in values], dtype=np.int64)
    codes = np.full(len(gamma.nodes), UNKNOWN)
    known = given != UNKNOWN
    codes[places[known]] = given[known]
    if len(clashes := places[known & (codes[places] != given)]):
        raise ValueError(f"node {gamma.nodes[clashes[0]]!r} has two different labels; keep one")
    return Coded(codes, classes)


def encode_all(gamma: Nodes, labels: Labels, name: str) -> Coded:
    """As ``encode``, for an argument called ``name`` that must give every node a class."""
    coded = encode(gamma, labels)
    if len(missing := np.flatnonzero(coded.codes == UNKNOWN)):
        raise ValueError(
            f"{name} must give every node a class, but {len(missing)} have none, "
            f"such as {gamma.nodes[missing[0]]!r}"
        )
    return coded


def _ordered(classes: list[Any]) -> list[Hashable]:
    try:
        return sorted(classes)
    except TypeError:
        return classes
