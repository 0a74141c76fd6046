"""The user's labels, checked and turned into class codes."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from submodal._inputs.align import align, scatter
from submodal._inputs.classes import declare, is_missing, read_classes, refuse_measurements  # noqa: F401
from submodal._inputs.frames import is_frame, is_series
from submodal._inputs.nodes import Nodes
from submodal._util.arrays import Ints

Labels = Mapping[Any, Any] | Iterable[Any]
UNKNOWN = -1


class Coded(NamedTuple):
    """``codes[i]`` is the place of node i's class in ``classes``, or UNKNOWN."""

    codes: Ints
    classes: list[Hashable]


def encode(nodes: Nodes, labels: Labels, classes: Iterable[Hashable] | None = None) -> Coded:
    """Code the labels that are known so far: by node in a mapping, series or frame, or in node order.

    Declared ``classes`` keep their order, have a code even if unseen, and refuse any other answer.
    Otherwise the classes are sorted where they can be. Labels that are coded already pass unchanged.
    """
    coded = encode_truth(nodes, labels, "labels", classes)
    if classes is None and coded is not labels:
        _refuse_minus_one(labels, coded)
        refuse_measurements(coded.classes, np.count_nonzero(coded.codes != UNKNOWN))
    return coded


def encode_truth(
    nodes: Nodes, labels: Labels, name: str = "truth", classes: Iterable[Hashable] | None = None
) -> Coded:
    """As ``encode``, for an argument that may well cover every node, so that −1 is a class like any other."""
    if isinstance(labels, Coded):
        return labels
    declared = None if classes is None else declare(classes)
    return _code(nodes, labels, name, declared or (), declared)


def encode_all(nodes: Nodes, labels: Any, name: str) -> Coded:
    """As ``encode_truth``, for an argument that must give every node a class. A prediction will do."""
    coded = encode_truth(nodes, labels, name)
    if len(missing := np.flatnonzero(coded.codes == UNKNOWN)):
        raise ValueError(
            f"{name} must give every node a class, but {len(missing)} have none, "
            f"such as {nodes.nodes[missing[0]]!r}"
        )
    return coded


def read_answers(
    nodes: Nodes, labels: Labels, known: Iterable[Hashable] = (), *, declared: bool = False
) -> dict[int, Any]:
    """{position: class} for new answers, checked against the classes that are ``known`` or ``declared``."""
    known = list(known)
    coded = _code(nodes, labels, "labels", known, known if declared else None)
    places = np.flatnonzero(coded.codes != UNKNOWN)
    if not declared:
        _refuse_minus_one(labels, coded)
        refuse_measurements(coded.classes, len(places))
    return {place: coded.classes[coded.codes[place]] for place in places.tolist()}


def recode(coded: Coded, classes: Sequence[Hashable]) -> Ints:
    """The codes by another list of classes. A class that it lacks gets the code ``len(classes)``."""
    code_of = {value: code for code, value in enumerate(classes)}
    return np.array([*(code_of.get(value, len(classes)) for value in coded.classes), UNKNOWN])[coded.codes]


def _code(nodes: Nodes, labels: Any, name: str, known: Iterable[Any], declared: list[Any] | None) -> Coded:
    if not is_frame(labels) and not is_series(labels) and isinstance(getattr(labels, "labels", 0), Mapping):
        labels = labels.labels
        known = [*known, *dict.fromkeys(labels.values())]  # a result's classes have been through the rule
    places, values = align(nodes, labels, name)
    values = read_classes(values, known, declared=declared is not None)
    classes = declared or _ordered([values[i] for i in np.argsort(places, kind="stable").tolist()])
    code_of = {value: code for code, value in enumerate(classes)} | {None: UNKNOWN}
    given = np.fromiter(map(code_of.__getitem__, values), np.int64, len(values))
    return Coded(scatter(nodes, places, given, given != UNKNOWN, UNKNOWN, "labels"), classes)


def _ordered(values: list[Any]) -> list[Hashable]:
    classes = [value for value in dict.fromkeys(values) if value is not None]
    try:
        return sorted(classes)
    except TypeError:
        return classes


def _refuse_minus_one(labels: Labels, coded: Coded) -> None:
    """scikit-learn marks a gap with −1. Read as a class, it would leave nothing to predict."""
    full = not isinstance(labels, Mapping) and (coded.codes != UNKNOWN).all()
    if full and -1 in coded.classes and set(coded.classes) != {-1, 1}:
        raise ValueError(
            "every node has a label and some are -1, which here is a class and not a gap. Mark unknown "
            "labels with None or NaN, as in np.where(y == -1, None, y). If -1 is a class, pass a dict"
        )
