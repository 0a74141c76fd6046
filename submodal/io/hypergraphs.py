"""Hypergraph files."""

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, dropwhile, islice
from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._inputs.columns import NODE, named
from submodal._inputs.written import (
    is_number,
)
from submodal._util.arrays import Floats, Ints
from submodal.gamma.hypergraph_cut import HypergraphCut
from submodal.io import headers, hif, metis
from submodal.io.cells import ROW, SAMPLE_ROWS, clean, split_row
from submodal.io.ids import number_cells, with_extra
from submodal.io.sheets import read_cells
from submodal.io.table import Table, split_table
from submodal.io.text import File, choose_format, reading

Row = tuple[str, ...]

MOST_COLUMNS = 100  # a longer line is a hyperedge, and no title of a table
SUFFIXES = {".hyperedges": "lines", ".hgr": "hmetis", ".hmetis": "hmetis", ".hif": "hif", ".json": "hif"}


def read_hypergraph(
    path: File,
    *,
    format: str | None = None,
    nodes: Iterable[Hashable] = (),
    columns: Sequence[int | str] | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    comments: str | None = None,
    encoding: str = "utf-8",
) -> HypergraphCut:
    """The cut function of the hypergraph in a file. Ids and options are as in ``read_graph``.

    ``format`` is "lines" (one hyperedge a line), "hmetis" (.hgr) or "hif" (.hif, .json). A table with one
    membership a row is read too: ``columns`` gives the hyperedge's column and the node's, unless the
    header says ``edge`` and ``node``.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "baskets.txt")
    ...     _ = path.write_text("tea milk sugar\\nmilk bread\\n")
    ...     read_hypergraph(path)
    HypergraphCut(4 nodes, 2 hyperedges, 5 pins)
    """
    with reading(path):
        kind = choose_format(path, format, SUFFIXES, "lines")
        text, delimiter, comments = read_cells(path, encoding, delimiter, comments)
        if kind == "hif":
            return _build(*hif.parse(text, nodes))
        if kind == "hmetis":
            size, owners, pins, weights = metis.parse_hypergraph(text)
            return _build(with_extra(range(1, size + 1), nodes), owners, pins, weights)
        text, delimiter = clean(text, comments, delimiter)
        split = re.findall(rf"({ROW.pattern}|)\n", f"{text}\n") if '"' in text else text.split("\n")
        # Tuples, because the garbage collector would walk so many lists again and again.
        lines = [tuple(split_row(line, delimiter)) for line in split]
        rows = [row if all(row) else tuple(filter(None, row)) for row in lines]
        if columns is not None or _has_columns(lines, header):
            table = split_table(text, delimiter, header, "", columns or ())
            if places := _membership_columns(table, columns, header):
                return _of_memberships(table, places[0], places[1], nodes)
        if max(map(len, rows := rows[_count_headings(rows, header) :]), default=0) < 2:
            raise ValueError('no line has two nodes; name what divides them, as in delimiter="|"')
        names, pins = number_cells([np.array(list(chain.from_iterable(rows)), dtype=object)], nodes)
        return _build(names, np.repeat(np.arange(len(rows)), list(map(len, rows))), pins, np.ones(len(rows)))


def _build(nodes: Sequence[Any], owners: Ints, pins: Ints, weights: Floats) -> HypergraphCut:
    incidence = sp.coo_array((np.ones(len(pins)), (pins, owners)), shape=(len(nodes), len(weights)))
    return HypergraphCut.from_incidence(incidence, weights, nodes)


def _has_columns(lines: list[Row], header: bool | None) -> bool:
    """Whether the rows below any titles are all equally long, and may have a header."""
    widths = [len(row) for row in lines if any(row)]
    below = set(widths[min(headers.MOST_TITLE_ROWS, len(widths) // 2) :])
    return header is not False and len(below) == 1 and min(below) > 1 and max(widths) <= MOST_COLUMNS


def _membership_columns(table: Table, columns: Sequence[int | str] | None, header: bool | None) -> list[int]:
    """The hyperedge's column and the node's, or nothing if each row is a hyperedge."""
    if columns is not None:
        if len(columns) != 2:
            raise ValueError("columns must name two columns: the hyperedge's and the node's")
        return table.find(columns)
    edges = named(table.names, headers.EDGE)
    others = [place for place in range(len(table.names)) if place not in edges]
    members = [place for place in named(table.names, NODE) if place in others] or others
    if len(edges) == len(members) == 1:
        return edges + members
    # Names such as member1, member2 and member3 head a hyperedge. Different ones head a record.
    if header is None and len(names := [*filter(None, table.names)]) > 1 and not headers.are_twins(names):
        raise ValueError(
            f"this is a table with the columns {table.describe()}. If each row puts one node into one "
            "hyperedge, name those two, as in columns=(0, 1) with the hyperedge first. If each row is a "
            "hyperedge, pass header=True. For ratings, use HypergraphCut.from_ratings"
        )
    return []


def _of_memberships(table: Table, edge: int, node: int, extra: Iterable[Hashable]) -> HypergraphCut:
    table.refuse(table.blank(edge) | table.blank(node), "each row needs a hyperedge and a node")
    edges, owners = number_cells([table.columns[edge]], ())
    nodes, pins = number_cells([table.columns[node]], extra)
    return _build(nodes, owners, pins, np.ones(len(edges)))


def _count_headings(rows: list[Row], header: bool | None) -> int:
    """How many of the first rows, blank ones too, are titles or a header. None shares its first node."""
    if not (places := list(islice((place for place, row in enumerate(rows) if row), SAMPLE_ROWS))):
        raise ValueError("the file has no data")
    start = 0
    for turn, place in enumerate(places[:-1][: 0 if header is False else headers.MOST_TITLE_ROWS]):
        row, below, apart = rows[place], [rows[i] for i in places[turn + 1 :]], not rows[place + 1]
        others = set(chain(*below))
        named = headers.are_twins(row) and headers.are_names(row) and headers.could_be_names(row, [*others])
        if len(row) > 1 and (named or (header and not apart)):
            return place + 1
        if is_number(row[0]) or row[0] in others:
            break
        # Words above numbers are no hyperedge, unless they share a node and do not read as a sentence.
        numbers = set(chain(*dropwhile(lambda row: not is_number(row[0]), below)))
        sentence = sum(map(is_number, row)) * 2 < len(row) > 3
        if len(row) == 1 or (
            numbers and all(map(is_number, numbers)) and (sentence or others.isdisjoint(row))
        ):
            start = place + 1 if apart or numbers else start
        elif apart and () not in rows[place + 3 : places[-1]] and others.isdisjoint(row):
            raise ValueError(f"{list(row[:6])} may be a title; put # before a title, or pass header=False")
        else:
            break
    return start
