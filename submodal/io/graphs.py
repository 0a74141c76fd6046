"""Graph files."""

import re
from collections.abc import Hashable, Iterable
from typing import Any

import scipy.sparse as sp

from submodal._inputs.adjacency import of_matrix, of_pairs
from submodal.gamma.cut import Cut
from submodal.gamma.graph_cut import GraphCut
from submodal.io import edge_list, markup, matrix_market, metis
from submodal.io.ids import with_extra
from submodal.io.kinds import are_features
from submodal.io.rows import Columns, Rows, by_name
from submodal.io.sheets import read_cells
from submodal.io.table import Table
from submodal.io.text import File, choose_format, read_archive, read_bytes, reading, suffix

SUFFIXES = {".mtx": "mtx", ".mm": "mtx", ".graph": "metis", ".metis": "metis", ".matrix": "matrix"}
SUFFIXES |= {".graphml": "graphml", ".gml": "gml", ".npz": "npz"}
# Read as an edge list, some of these would give a wrong graph and no error.
HYPERGRAPHS = (".hgr", ".hmetis", ".hif", ".json", ".hyperedges")
UNSUPPORTED = r"\.(gexf|net|paj|dot|gv|xml|adjlist|adj|lgl|tgf|sif|gdf|dl|gw|dimacs|col|gr|g6|s6|mat|npy|zip)"


def read_graph(
    path: File,
    *,
    format: str | None = None,
    weight: str | None = "weight",
    combine: str | None = None,
    nodes: Iterable[Hashable] = (),
    columns: Columns | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    comments: str | None = None,
    encoding: str = "utf-8",
) -> GraphCut:
    """The cut function of the graph in a file, which may be compressed (.gz, .bz2, .xz).

    An id that is written as a plain integer becomes an int. Any other, such as 007, stays text.

    Args:
        path: The file. Its suffix gives the format, and any unknown suffix means an edge list.
        format: "edges", "matrix", "mtx" (Matrix Market), "metis", "graphml", "gml" or "npz" (scipy).
        weight: The attribute or column that holds the weight. None gives every edge the weight 1.
        combine: What to make of different weights for one pair: "sum", "max" or "mean".
        nodes: More nodes, which are isolated unless the file has them. Labels can be passed here.
        columns: In an edge list, the two ends and perhaps the weight, by name or by position from 0.
        delimiter: The character between cells, where it is not found rightly.
        header: Whether the first row names the columns, where that is not found rightly.
        comments: The characters that start a comment. By default # and %, where that is beyond doubt.
        encoding: The encoding of the text.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "edges.csv")
    ...     _ = path.write_text("source,target,weight\\n7,007,2\\n007,NA,1\\n")
    ...     gamma = read_graph(path)
    >>> gamma.nodes, gamma(["007"])
    ((7, '007', 'NA'), 3.0)
    """
    with reading(path):
        if format is None and (suffix(path) in HYPERGRAPHS or re.fullmatch(UNSUPPORTED, suffix(path))):
            advice = "use read_hypergraph" if suffix(path) in HYPERGRAPHS else "save it as CSV or GraphML"
            raise ValueError(f'{suffix(path)} is not read as a graph; {advice}, or pass format="edges"')
        kind, text = choose_format(path, format, SUFFIXES, "edges"), ""
        if kind not in ("npz", "graphml"):
            text, delimiter, comments = read_cells(path, encoding, delimiter, comments)
        if kind == "npz":
            names, adjacency = of_matrix(_load_npz(path), weight is not None, combine, None)
        elif kind == "graphml":
            names, adjacency = markup.read_graphml(read_bytes(path), weight, combine)
        elif kind == "gml":
            names, adjacency = markup.read_gml(text, weight, combine)
        elif kind in ("metis", "mtx") or (format is None and re.match("%%?MatrixMarket", text)):
            size, tails, heads, values = (metis.parse_graph if kind == "metis" else matrix_market.parse)(text)
            names = range(1, size + 1)
            adjacency = of_pairs(names, tails, heads, values != 0 if weight is None else values, combine)
        else:
            if (plain := edge_list.without_attributes(text, weight)) != text:
                weight = weight and "weight"
            wanted = columns or ([] if weight in ("weight", None) else [str(weight)])
            rows = Rows(plain, delimiter, comments, header, by_name(wanted))
            table = Table(rows, floats=[] if wanted else edge_list.weight_column(rows))
            square = not (format or wanted) and edge_list.is_matrix(table)
            if kind == "matrix" or (square and table.names):
                names, adjacency = edge_list.of_square(table, weight, combine)
            elif square:
                raise ValueError('this looks like a square matrix; pass format="matrix" or format="edges"')
            elif not (format or wanted) and are_features(table):
                raise ValueError(
                    f"the columns {table.describe()} may be features of the rows, and not the ends of edges. "
                    "For features use read_table. For edges, pass columns=(0, 1), and perhaps header=True"
                )
            else:
                names, adjacency = edge_list.of_table(table, columns, weight, combine, nodes)
                nodes = ()
        names = with_extra(names, nodes)
        adjacency.resize(len(names), len(names))
        gamma = GraphCut.__new__(GraphCut)  # the matrix is checked already
        Cut.__init__(gamma, names, adjacency)
        return gamma


def _load_npz(path: File) -> Any:
    try:
        matrix = sp.load_npz(read_archive(path))
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)  # scipy's own loops trust the indices
    except (ValueError, LookupError, TypeError, RuntimeError, MemoryError, OverflowError) as error:
        raise ValueError(f"not a whole sparse matrix as scipy.sparse.save_npz writes it ({error})") from None
    return matrix
