"""Hypergraph files."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._inputs.columns import EDGE, NODE, named
from submodal._util.arrays import Floats, Ints
from submodal.gamma.hypergraph_cut import HypergraphCut
from submodal.io import hif, metis
from submodal.io.cells import split_row
from submodal.io.ids import number_cells, with_extra
from submodal.io.rows import Columns, Rows, are_numbers, are_twins, by_name
from submodal.io.sheets import read_cells
from submodal.io.table import Table
from submodal.io.text import File, choose_format, reading

SUFFIXES = {".hyperedges": "lines", ".hgr": "hmetis", ".hmetis": "hmetis", ".hif": "hif", ".json": "hif"}


def read_hypergraph(
    path: File,
    *,
    format: str | None = None,
    nodes: Iterable[Hashable] = (),
    columns: Columns | None = None,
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
        rows = Rows(text, delimiter, comments, header, by_name(columns))
        if columns is not None or (len(named(rows.names, EDGE)) == 1 < len(rows.names)):
            return _of_memberships(Table(rows), columns, nodes)
        if header is None and _opens_with_nodes(rows):
            rows = Rows(text, delimiter, comments, False)
        return _of_lines(rows, nodes)


def _build(nodes: Sequence[Any], owners: Ints, pins: Ints, weights: Floats) -> HypergraphCut:
    incidence = sp.coo_array((np.ones(len(pins)), (pins, owners)), shape=(len(nodes), len(weights)))
    return HypergraphCut.from_incidence(incidence, weights, nodes)


def _opens_with_nodes(rows: Rows) -> bool:
    """Lines of many lengths have no columns to name, so words such as "user item" above words are nodes."""
    ragged = len(set(map(len, rows.sample))) > 1
    return (
        ragged and bool(rows.names) and not (rows.titles or are_twins(rows.names) or are_numbers(rows.sample))
    )


def _of_lines(rows: Rows, extra: Iterable[Hashable]) -> HypergraphCut:
    # Names such as member1, member2 and member3 head a hyperedge. Different ones head a record.
    if rows.guessed and len(names := [*filter(None, rows.names)]) > 1 and not are_twins(names):
        raise ValueError(
            f"this may be a table with the columns {names[:20]}. If each row puts one node into one "
            "hyperedge, name those two, as in columns=(0, 1) with the hyperedge first. If each row is a "
            "hyperedge, pass header=True, or header=False to keep that one. For ratings, use "
            "HypergraphCut.from_ratings"
        )
    for title in () if rows.names else rows.titles:  # a hyperedge may be of any length
        if any(title[1:]) and (not are_numbers(rows.sample) or are_numbers([title[1:]])):
            raise ValueError(f"{title[:6]} may be a title; put # before a title, or pass header=False")
    # Tuples, because the garbage collector would walk so many lists again and again.
    edges = [tuple(filter(None, split_row(line, rows.delimiter))) for line in rows.lines if line]
    if max(sizes := list(map(len, edges)), default=0) < 2:
        raise ValueError('no line has two nodes; name what divides them, as in delimiter="|"')
    nodes, pins = number_cells([np.array(list(chain.from_iterable(edges)), dtype=object)], extra)
    return _build(nodes, np.repeat(np.arange(len(edges)), sizes), pins, np.ones(len(edges)))


def _of_memberships(table: Table, columns: Columns | None, extra: Iterable[Hashable]) -> HypergraphCut:
    if columns is None:
        holders = named(table.names, EDGE)
        others = [place for place in range(len(table.names)) if place not in holders]
        columns = holders + ([place for place in named(table.names, NODE) if place in others] or others)
    if len(columns) != 2:
        raise ValueError(
            f"name the hyperedge's and the node's among {table.describe()}, as in columns=(0, 1)"
        )
    edge, node = table.find(columns)
    table.refuse(table.blank(edge) | table.blank(node), "each row needs a hyperedge and a node")
    edges, owners = number_cells([table.columns[edge]], ())
    nodes, pins = number_cells([table.columns[node]], extra)
    return _build(nodes, owners, pins, np.ones(len(edges)))
