"""Γ from the file that a command names: a graph, a hypergraph, a table, embeddings or a covariance."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import submodal as sm
from submodal._inputs.columns import mark_column
from submodal._inputs.written import classes_in, is_no
from submodal.cli.options import LAYOUT, Options, given, refuse_options
from submodal.cli.report import REMARKS
from submodal.io import hypergraphs
from submodal.io.graphs import SUFFIXES as GRAPH_SUFFIXES
from submodal.io.graphs import UNSUPPORTED
from submodal.io.ids import parse_distinct
from submodal.io.kinds import table_kind
from submodal.io.spreadsheet import unprotect
from submodal.io.text import reading, suffix

TABLE_LAYOUT = ("id", "sheet", "decimal", "dayfirst", "delimiter", "header", "encoding")
TABLE_OPTIONS = ("id", "decimal", "dayfirst", "ignore", "treat", "class_column")
GRAPH_OPTIONS = ("weight", "unweighted", "combine", "columns", "comments", "features")
ADVICE = "to say what it holds, pass --input-format table, or --columns 0,1 for edges"


class Rows(NamedTuple):
    """What a table says of the nodes."""

    cells: pd.DataFrame  # as they are written, without the classes
    labels: dict[Any, Any]
    predicted: frozenset[Any] = frozenset()  # the nodes whose class a result's own table marks as no answer


def kind_of(options: Options) -> str:
    """One of "graph", "hypergraph", "table", "embeddings" and "covariance"."""
    named, ending = options.input_format, suffix(options.file)
    if options.hypergraph or (named or hypergraphs.SUFFIXES.get(ending)) in hypergraphs.SUFFIXES.values():
        return "hypergraph"
    if named is not None:
        return named if named in ("table", "embeddings", "covariance") else "graph"
    if ending == ".npy":
        return "embeddings"
    if ending in GRAPH_SUFFIXES or re.fullmatch(UNSUPPORTED, ending) or given(options, GRAPH_OPTIONS):
        return "graph"
    if given(options, TABLE_OPTIONS):
        return "table"
    try:
        found = table_kind(options.file, **given(options, ["sheet", "delimiter", "header", "encoding"]))
    except ValueError as error:
        raise ValueError(f"{error} ({ADVICE})") from None
    # ``label`` shows the rows, so a misreading would be seen before the first answer.
    if found == "features" and options.command != "label" and _could_be_edges(options):
        raise ValueError(
            f"{options.file}: its first two columns may be features, or the ends of edges ({ADVICE})"
        )
    return "table" if found == "features" else "graph"


def _could_be_edges(options: Options) -> bool:
    """Two or three columns that begin with words or whole numbers, as ``user,item`` and ``age,amount`` do."""
    cells = sm.read_table(options.file, text=True, **given(options, TABLE_LAYOUT))
    narrow = cells.index.name is None and cells.shape[1] in (2, 3)
    return narrow and all(re.fullmatch(r"[^\s.,]+", cell) for cell in cells.iloc[:, :2].to_numpy().flat)


def table_path(options: Options, kind: str) -> str | None:
    """The file that has a row for each node, if there is one."""
    return options.file if kind == "table" else options.features or options.ids


def read_rows(path: str, options: Options) -> Rows:
    """A column called label, or the one that ``--class-column`` names, holds the classes known so far."""
    cells = sm.read_table(path, text=True, **given(options, TABLE_LAYOUT))
    if (name := _class_column(cells, options)) is None:
        return Rows(cells, {})
    with reading(path):
        pairs = zip(cells.index.tolist(), classes_in(map(unprotect, cells[name])), strict=True)
    mark = mark_column([*cells.columns, cells.index.name])
    predicted = () if mark is None else cells.index[cells.iloc[:, mark].map(is_no)].tolist()
    labels = {node: value for node, value in pairs if value is not None}
    return Rows(_own_columns(cells, name), labels, frozenset(predicted))


def read_features(path: str, options: Options) -> pd.DataFrame:
    table = sm.read_table(path, **given(options, TABLE_LAYOUT))
    name = _class_column(table, options)
    return table if name is None else _own_columns(table, name)


def read_array(path: str) -> np.ndarray:
    with reading(path):
        try:
            return np.asarray(np.load(path, mmap_mode="r"))  # mapped, so that no header can claim too much
        except (EOFError, ValueError):
            raise ValueError("it is not a whole .npy file of numbers, as numpy.save writes it") from None


def read_gamma(options: Options, kind: str, rows: Rows | None, extra: Iterable[Any] = ()) -> sm.Gamma:
    """``extra`` are nodes to add to a graph or hypergraph that lacks them."""
    if kind in ("graph", "hypergraph"):
        refuse_options(options, ["ids", *(TABLE_OPTIONS if rows is None else ())], kind)
        return _cut(options, kind, [*extra, *(() if rows is None else rows.cells.index.tolist())])
    refuse_options(options, GRAPH_OPTIONS, kind)
    if kind == "table":
        refuse_options(options, ["ids"], kind)
        return sm.GraphCut.from_features(read_features(options.file, options), columns=_treatment(options))
    refuse_options(options, ["ignore", "treat"], kind)
    nodes = None if rows is None else rows.cells.index.tolist()
    if kind == "embeddings":
        return sm.GraphCut.from_features(read_array(options.file), nodes=nodes)
    if suffix(options.file) == ".npy":
        return sm.MutualInformation(read_array(options.file), nodes)
    matrix = sm.read_table(options.file, **given(options, set(TABLE_LAYOUT) - {"id"}))
    return sm.MutualInformation(matrix.to_numpy(), nodes or parse_distinct(matrix.columns))


def _cut(options: Options, kind: str, extra: list[Any]) -> sm.Gamma:
    settings: dict[str, Any] = given(options, LAYOUT) | {"format": options.input_format, "nodes": extra}
    if kind == "hypergraph":
        refuse_options(options, ["weight", "unweighted", "combine", "features"], kind)
        return sm.read_hypergraph(options.file, **settings)
    settings |= given(options, ["weight", "combine"]) | ({"weight": None} if options.unweighted else {})
    graph = sm.read_graph(options.file, **settings)
    if options.features is None:
        return graph
    table = read_features(options.features, options)
    return sm.GraphCut.from_features(table, graph=graph, columns=_treatment(options))


def _treatment(options: Options) -> dict[Any, str]:
    return dict.fromkeys(options.ignore or (), "ignore") | dict(options.treat or ())


def _own_columns(table: pd.DataFrame, classes: Any) -> pd.DataFrame:
    """Without the classes, or what a result says of them, which would sway a checker and a predictor."""
    is_result = mark_column([*table.columns, table.index.name]) is not None
    return table.drop(columns=[classes, *(x for x in table if is_result and str(x).lower() in REMARKS)])


def _class_column(table: pd.DataFrame, options: Options) -> Any:
    wanted = options.class_column or "label"
    names = [name for name in table.columns if str(name).lower() == wanted.lower()]
    if options.class_column and not names:
        raise ValueError(f"there is no column {wanted!r}; the columns are {list(table.columns)[:20]}")
    return names[0] if names else None
