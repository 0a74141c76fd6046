"""Graph files."""

import io
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import scipy.sparse as sp

from submodal._inputs.adjacency import Graph, of_matrix, of_networkx, of_pairs
from submodal._inputs.limits import check_size
from submodal.gamma.graph_cut import GraphCut
from submodal.io import edge_list, metis
from submodal.io.ids import parse_distinct, with_extra
from submodal.io.table import read_table
from submodal.io.text import File, choose_format, open_file, read_text, reading, suffix

SUFFIXES = {
    ".mtx": "mtx",
    ".mm": "mtx",
    ".graph": "metis",
    ".metis": "metis",
    ".graphml": "graphml",
    ".gml": "gml",
    ".npz": "npz",
}
# Read as an edge list, some of these would give a wrong graph and no error.
HYPERGRAPHS = (".hgr", ".hmetis", ".hif", ".json", ".hyperedges")
UNSUPPORTED = (".gexf", ".net", ".dot", ".xml", ".adjlist", ".xlsx", ".mat", ".npy", ".parquet", ".zip")


def read_graph(
    path: File,
    *,
    format: str | None = None,
    weight: str | None = "weight",
    combine: str | None = None,
    nodes: Iterable[Hashable] = (),
    columns: Sequence[int | str] | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    comments: str = "#%",
    encoding: str = "utf-8",
) -> GraphCut:
    """The cut function of the graph in a file, which may be compressed (.gz, .bz2, .xz).

    An id that is written as a plain integer becomes an int. Any other, such as 007, stays text.

    Args:
        path: The file. Its suffix gives the format, and any unknown suffix means an edge list.
        format: "edges", "mtx" (Matrix Market), "metis", "graphml", "gml" or "npz" (scipy).
        weight: The attribute or column that holds the weight. None gives every edge the weight 1.
        combine: What to make of different weights for one pair: "sum", "max" or "mean".
        nodes: More nodes, which are isolated unless the file has them. Labels can be passed here.
        columns: In an edge list, the two ends and perhaps the weight, by name or by position from 0.
        delimiter: The character between cells, where it is not found rightly.
        header: Whether the first row names the columns, where that is not found rightly.
        comments: The characters that start a comment.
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
        if format is None and suffix(path) in HYPERGRAPHS + UNSUPPORTED:
            advice = "use read_hypergraph" if suffix(path) in HYPERGRAPHS else "save it as CSV or GraphML"
            raise ValueError(f'{suffix(path)} is not read as a graph; {advice}, or pass format="edges"')
        kind = choose_format(path, format, SUFFIXES, "edges")
        text = "" if kind in ("npz", "graphml") else read_text(path, encoding)
        if kind == "npz":
            names, adjacency = of_matrix(_load_npz(path), weight is not None, combine, None)
        elif kind in ("graphml", "gml"):
            names, adjacency = _read_with_networkx(path, text, kind, weight, combine)
        elif kind in ("metis", "mtx") or (format is None and text.startswith("%%MatrixMarket")):
            size, tails, heads, values = metis.parse_graph(text) if kind == "metis" else _parse_mtx(text)
            names = range(1, size + 1)
            adjacency = of_pairs(names, tails, heads, values != 0 if weight is None else values, combine)
        else:
            wanted = columns or ([] if weight in ("weight", None) else [str(weight)])
            plain = edge_list.without_attributes(text, weight)
            if plain != text:
                wanted, weight = columns or [], weight and "weight"
            table = read_table(plain, delimiter, header, comments, wanted, weighted=True)
            names, adjacency = edge_list.of_table(table, columns, weight, combine, nodes, header is None)
            nodes = ()
        names = with_extra(names, nodes)
        adjacency.resize(len(names), len(names))
        return GraphCut(adjacency, nodes=names)


def _load_npz(path: File) -> Any:
    try:
        with open_file(path, "rb") as file:
            matrix = sp.load_npz(file)
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)  # scipy's own loops trust the indices
    except (ValueError, KeyError, TypeError, NotImplementedError):
        raise ValueError("not a sparse matrix as scipy.sparse.save_npz writes it") from None
    return matrix


def _parse_mtx(text: str) -> tuple[int, Any, Any, Any]:
    from scipy.io import mminfo, mmread

    content = text.encode() + b"\n"
    try:
        size, width, entries, _, _, symmetry = mminfo(io.BytesIO(content))
        if size != width:
            raise ValueError(f"a graph needs a square matrix, and this one is {size:,} by {width:,}")
        check_size(nodes=size)
        if entries > 2 * len(content):
            raise ValueError(f"the header promises {entries:,} entries; is the file cut short?")
        matrix = sp.coo_array(mmread(io.BytesIO(content), spmatrix=False))
    except OverflowError as error:
        raise ValueError(str(error)) from None
    tails, heads = matrix.coords
    written = tails >= heads if symmetry == "symmetric" else slice(None)
    return size, tails[written], heads[written], matrix.data[written]


def _read_with_networkx(path: File, text: str, kind: str, weight: str | None, combine: str | None) -> Graph:
    import networkx as nx

    try:
        if kind == "gml":
            graph = nx.parse_gml(text, label=None)
        else:
            with open_file(path, "rb") as file:
                graph = nx.read_graphml(file)
    except (nx.NetworkXError, SyntaxError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"not valid {kind.upper()}: {' '.join(str(error).split())}") from None
    labels = [label for _, label in graph.nodes(data="label")]
    by_label = kind == "gml" and None not in labels and len(set(map(str, labels))) == len(labels)
    default = graph.graph.get("edge_default", {}) if kind == "graphml" else {}
    for *_, edge in graph.edges(data=True):
        # Many published GML files call the weight "value".
        if (given := default.get(weight, edge.get("value") if kind == "gml" else None)) is not None:
            edge.setdefault("weight" if kind == "gml" else weight, given)
    return parse_distinct(labels if by_label else graph), of_networkx(graph, weight, combine)[1]
