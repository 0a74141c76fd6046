"""The files that a command names, read with its options."""

from typing import Any, NamedTuple

import pandas as pd

import submodal as sm
from submodal._inputs.classes import read_classes
from submodal._inputs.written import classes_in
from submodal.cli import sources
from submodal.cli.options import Options, as_flags, given
from submodal.io.labels import read_rows
from submodal.io.text import reading

LABEL_LAYOUT = ("sheet", "delimiter", "header", "comments", "encoding")


class Loaded(NamedTuple):
    gamma: sm.Gamma
    labels: dict[Any, Any]  # a node from a plain list has the class None
    cells: pd.DataFrame | None  # the row of each node, as it is written


def load(options: Options, *, need_classes: bool = False) -> Loaded:
    kind = sources.kind_of(options)
    path = sources.table_path(options, kind)
    rows = None if path is None else sources.read_rows(path, options)
    sheets = labels_by_file(options, need_classes) | ({} if rows is None else {path: rows.labels})
    labels = merged(sheets)
    if options.unknown_nodes == "add" and kind not in ("graph", "hypergraph"):
        raise ValueError("--unknown-nodes add is for graphs and hypergraphs")
    gamma = sources.read_gamma(options, kind, rows, labels if options.unknown_nodes == "add" else ())
    return Loaded(gamma, of_nodes(gamma, labels, sheets, options), None if rows is None else rows.cells)


def labels_by_file(options: Options, need_classes: bool) -> dict[Any, dict[Any, Any]]:
    return {path: _labeled_in(path, options, need_classes) for path in getattr(options, "labels", ())}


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


def candidates(options: Options) -> list[Any] | None:
    return None if options.candidates is None else list(_rows(options.candidates, options))


def classes(options: Options) -> list[Any] | None:
    return None if options.classes is None else classes_in(options.classes)


def numbers(path: str, options: Options, noun: str) -> dict[Any, float]:
    """Rows of a node and a number. A blank one is left out."""
    found: dict[Any, float] = {}
    for node, value in _rows(path, options).items():
        try:
            found |= {} if value is None else {node: float(value)}
        except (TypeError, ValueError):
            raise ValueError(f"{path}: the {noun} of node {node!r} is not a number") from None
    return found


def _labeled_in(path: str, options: Options, need_classes: bool) -> dict[Any, Any]:
    """The rows that have a class. Where only the nodes matter, a sheet with no class yet is a list."""
    rows = _rows(path, options, need_classes=need_classes, **given(options, ["columns", "first"], "label_"))
    filled = {node: value for node, value in rows.items() if value is not None}
    return filled if filled or need_classes else rows


def _rows(path: str, options: Options, **settings: Any) -> dict[Any, Any]:
    try:
        return read_rows(path, **given(options, LABEL_LAYOUT, "label_"), **settings)
    except ValueError as error:
        raise ValueError(as_flags(str(error), "label-")) from None
