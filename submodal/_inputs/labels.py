"""The user's labels, checked and turned into class codes."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from submodal._inputs.align import align, scatter
from submodal._inputs.classes import declare, is_missing, read_classes, refuse_measurements
from submodal._inputs.columns import mark_column
from submodal._inputs.frames import as_pandas, is_frame, is_series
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
        _refuse_mistakes(nodes, labels, coded.classes, int((coded.codes != UNKNOWN).sum()))
    return coded


def encode_truth(
    nodes: Nodes, labels: Labels, name: str = "truth", classes: Iterable[Hashable] | None = None
) -> Coded:
    """As ``encode``, for an argument that may well cover every node, so that −1 is a class like any other."""
    if isinstance(labels, Coded):
        return labels
    declared = None if classes is None else declare(classes)
    places, values = _read(nodes, labels, name, declared or (), declared is not None)
    classes = declared or _ordered([values[i] for i in np.argsort(places, kind="stable").tolist()])
    code_of = {value: code for code, value in enumerate(classes)} | {None: UNKNOWN}
    given = np.fromiter(map(code_of.__getitem__, values), np.int64, len(values))
    return Coded(scatter(nodes, places, given, given != UNKNOWN, UNKNOWN, "labels"), classes)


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
    places, values = _read(nodes, labels, "labels", known, declared)
    refuse_predictions(nodes, labels)
    answers: dict[int, Any] = {}
    for place, value in zip(places.tolist(), values, strict=True):
        if value is not None and answers.setdefault(place, value) != value:
            raise ValueError(f"node {nodes.nodes[place]!r} has two different labels; keep one")
    if not declared:
        _refuse_mistakes(nodes, labels, list(dict.fromkeys(answers.values())), len(answers))
    return dict(sorted(answers.items()))


def predicted_in(nodes: Nodes, labels: Any) -> Ints:
    """Where labels that are a result, or its frame, hold a prediction and no answer."""
    if is_frame(labels) and (mark := mark_column((frame := as_pandas(labels)).columns)) is not None:
        places, values = align(nodes, labels, "labels")
        rows = zip(frame.iloc[:, mark].tolist(), values, strict=True)
        return places[[said is False and not is_missing(value) for said, value in rows]]
    said = getattr(labels, "given", getattr(labels, "checked", None))
    guesses = labels.labels.keys() - said if isinstance(said, Mapping | frozenset) else ()
    return nodes.locate(guesses)


def refuse_predictions(nodes: Nodes, labels: Any) -> None:
    if len(predicted_in(nodes, labels)):
        raise ValueError(
            "some of these labels are predictions, and a guarantee would take them to be true. "
            "Pass only those that are checked or given, or mark the ones that you have checked as True"
        )


def recode(coded: Coded, classes: Sequence[Hashable]) -> Ints:
    """The codes by another list of classes. A class that it lacks gets the code ``len(classes)``."""
    code_of = {value: code for code, value in enumerate(classes)}
    return np.array([*(code_of.get(value, len(classes)) for value in coded.classes), UNKNOWN])[coded.codes]


def _read(
    nodes: Nodes, labels: Any, name: str, known: Iterable[Any], declared: bool
) -> tuple[Ints, list[Any]]:
    if not is_frame(labels) and not is_series(labels) and isinstance(getattr(labels, "labels", 0), Mapping):
        labels = labels.labels
        if not declared:  # a result's classes have been through the rule
            known = [*known, *dict.fromkeys(labels.values())]
    places, values = align(nodes, labels, name)
    return places, read_classes(values, known, declared=declared)


def _ordered(values: list[Any]) -> list[Hashable]:
    classes = [value for value in dict.fromkeys(values) if value is not None]
    classes = [x.item() if isinstance(x, np.generic) and x.dtype.kind in "biufU" else x for x in classes]
    try:
        return sorted(classes)
    except TypeError:
        return classes


def _refuse_mistakes(nodes: Nodes, labels: Labels, classes: list[Any], count: int) -> None:
    """Refuse measurements, and scikit-learn's −1 for a gap, which as a class leaves nothing to predict."""
    refuse_measurements(classes, count)
    full = count == len(nodes.nodes) and not isinstance(labels, Mapping) and not hasattr(labels, "labels")
    # In an array of text, numpy turns −1 into "-1".
    numbers = {{"-1": -1, "1": 1, "+1": 1}.get(value, value) for value in classes}
    if full and -1 in numbers and numbers != {-1, 1}:
        raise ValueError(
            "every node has a label and some are -1, which here is a class and not a gap. Mark unknown "
            "labels with None or NaN, as in np.where(y == -1, None, y). If -1 is a class, pass a dict"
        )
