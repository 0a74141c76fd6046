"""The files that a command names, read with its options."""

import shlex
import sys
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

import submodal as sm
from submodal._inputs.classes import read_classes
from submodal._inputs.written import classes_in
from submodal.cli import sources
from submodal.cli.options import Options, as_flags, given
from submodal.cli.report import counted
from submodal.io.column_types import typed
from submodal.io.labels import Sheet, read_sheet
from submodal.io.text import reading, suffix

Cells: TypeAlias = pd.DataFrame | None  # the row of each node, as it is written

LABEL_LAYOUT = ("sheet", "delimiter", "header", "comments", "encoding")


class Loaded(NamedTuple):
    gamma: sm.Gamma
    labels: dict[Any, Any]  # a node from a plain list has the class None
    cells: Cells


def load(options: Options, *, need_classes: bool = False) -> Loaded:
    kind = sources.kind_of(options)
    path = sources.table_path(options, kind)
    rows = None if path is None else sources.read_rows(path, options)
    cells = None if rows is None else rows.cells
    sheets = labels_by_file(options, cells, need_classes)
    if path is not None and rows is not None:
        sheets[path] = _answers(path, rows.labels, rows.predicted)
    labels = merged(sheets)
    if options.unknown_nodes == "add" and kind not in ("graph", "hypergraph"):
        raise ValueError("--unknown-nodes add is for graphs and hypergraphs")
    gamma = sources.read_gamma(options, kind, rows, labels if options.unknown_nodes == "add" else ())
    return Loaded(gamma, of_nodes(gamma, labels, sheets, options), cells)


def labels_by_file(options: Options, cells: Cells, need_classes: bool) -> dict[Any, dict[Any, Any]]:
    return {path: _labeled_in(path, options, cells, need_classes) for path in getattr(options, "labels", ())}


def merged(sheets: dict[Any, dict[Any, Any]]) -> dict[Any, Any]:
    """The labels of several files, which must agree, also in how they spell a class."""
    labels: dict[Any, Any] = {}
    for path, sheet in sheets.items():
        with reading(path):
            values = read_classes(sheet.values(), set(labels.values()) - {None})
            for node, value in zip(sheet, values, strict=True):
                if labels.get(node) is None:
                    labels[node] = value
                elif value not in (None, labels[node]):
                    raise ValueError(f"node {node!r} is {value!r}, but an earlier file says {labels[node]!r}")
    return labels


def of_nodes(
    gamma: sm.Gamma, labels: dict[Any, Any], sheets: dict[Any, dict[Any, Any]], options: Options
) -> dict[Any, Any]:
    """The labels of Γ's own nodes. Any others are refused, unless an option says otherwise."""
    known = set(gamma.nodes) if labels else set()
    for path, sheet in sheets.items() if options.unknown_nodes is None else ():
        if strangers := [node for node in sheet if node not in known]:
            raise ValueError(
                f"{path}: {options.file} lacks {len(strangers):,} of its {len(sheet):,} labelled nodes, "
                f"such as {strangers[0]!r}; correct the ids, or pass --unknown-nodes add or ignore"
            )
    return {node: value for node, value in labels.items() if node in known}


def candidates(options: Options, cells: Cells) -> list[Any] | None:
    return None if options.candidates is None else list(_sheet(options.candidates, options, cells).values)


def classes(options: Options) -> list[Any] | None:
    return None if options.classes is None else classes_in(options.classes)


def numbers(path: str, options: Options, cells: Cells, noun: str) -> dict[Any, float]:
    """Rows of a node and a number. A blank one is left out."""

    def parse(column: np.ndarray, delimiter: str) -> list[Any]:
        values = typed(pd.Series(column, name=noun).astype(str), delimiter, options.label_decimal, None)
        return [None if pd.isna(value) else value for value in values.tolist()]

    sheet, found = _sheet(path, options, cells, parse=parse), dict[Any, float]()
    for node, value in sheet.values.items():
        try:
            found |= {} if value is None else {node: float(value)}
        except (TypeError, ValueError):
            raise ValueError(f"{path}: the {noun} of node {node!r} is not a number") from None
    return found


def _labeled_in(path: str, options: Options, cells: Cells, need_classes: bool) -> dict[Any, Any]:
    """The rows that have a class. Where only the nodes matter, a sheet with no class yet is a list."""
    if suffix(path) == ".submodal":
        return sm.Learner.load(path).labels
    settings = given(options, ["columns", "first"], "label_")
    sheet = _sheet(path, options, cells, need_classes=need_classes, **settings)
    filled = {node: value for node, value in sheet.values.items() if value is not None}
    return _answers(path, filled, sheet.predicted) if filled or need_classes else sheet.values


def _answers(path: str, labels: dict[Any, Any], predicted: frozenset[Any]) -> dict[Any, Any]:
    """A guarantee takes answers to be true, so a result's own predictions must not come back as answers."""
    if count := len(predicted & labels.keys()):
        print(
            f"submodal: {path} marks {counted(count, 'row')} as not checked or given, so those are no "
            "answers. To make one count, change its False to True",
            file=sys.stderr,
        )
    return {node: value for node, value in labels.items() if node not in predicted}


def _sheet(path: str, options: Options, cells: Cells, **settings: Any) -> Sheet:
    try:
        sheet = read_sheet(path, **given(options, LABEL_LAYOUT, "label_"), **settings)
    except ValueError as error:
        raise ValueError(as_flags(str(error), "label-")) from None
    if cells is not None and sheet.key and sheet.key.lower() in (str(name).lower() for name in cells):
        raise ValueError(
            f"{path} names its rows by {sheet.key!r}, which is not the table's column of ids; "
            f"pass --id {shlex.quote(sheet.key)}"
        )
    return sheet
