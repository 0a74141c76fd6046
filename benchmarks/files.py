"""Building a cut from memory and from files, beside the quickest way to the same matrix without us."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp
from scipy.sparse.csgraph import breadth_first_order
from sklearn.neighbors import kneighbors_graph

import submodal as sm
from benchmarks import data, generators
from benchmarks.timing import duration, table, timed

NODES, EDGES = 200_000, 1_100_000  # repeats fall away, which leaves about a million


def symmetric(tails, heads, weights, size):
    arcs = sp.csr_array((weights, (tails, heads)), shape=(size, size))
    return arcs.maximum(arcs.T)


def by_pandas(path, **options):
    """What a user would write for a clean file whose layout they know. It checks nothing."""
    frame = pd.read_csv(path, **options)
    codes, ids = pd.factorize(pd.concat([frame.iloc[:, 0], frame.iloc[:, 1]]), sort=True)
    weights = frame.iloc[:, 2] if frame.shape[1] > 2 else np.ones(len(frame))
    return symmetric(*codes.reshape(2, -1), weights, len(ids))


def matrices() -> Iterator[list[str]]:
    graphs = {name: partial(data.graph, name) for name in ("cora", "facebook", "pubmed")}
    graphs["grid"] = partial(generators.grid_graph, 500, 500)
    graphs["social"] = partial(generators.social_graph, 1_000_000, 5_000_000)
    for name, make in graphs.items():
        graph = make()
        one_pass = timed(partial(breadth_first_order, graph, 0, return_predecessors=False))[1]
        gamma, seconds = timed(partial(sm.GraphCut, graph))
        yield [name, repr(gamma), duration(seconds), f"{seconds / one_pass:.1f}"]


def graph_files(folder: Path, graph: sp.csr_array) -> Iterator[list[str]]:
    rng = np.random.default_rng(0)
    ends = rng.permutation(np.transpose(sp.triu(graph).nonzero()))
    frame = pd.DataFrame(ends, columns=["source", "target"])
    plain = {"sep": " ", "header": None}
    for title, name, rows, options in [
        ("integers", "g.txt", frame, plain),
        ("integers, gzip", "g.txt.gz", frame, plain),
        ("CSV with float weights", "w.csv", frame.assign(weight=rng.random(len(frame))), {}),
        ("CSV with text ids", "t.csv", "user" + frame.astype(str), {}),
    ]:
        rows.to_csv(folder / name, index=False, **options)
        yield file_row(title, folder / name, "pandas", partial(by_pandas, **options))
    yield file_row("integers", folder / "g.txt", "networkx", partial(nx.read_edgelist, nodetype=int))
    scipy.io.mmwrite(folder / "g.mtx", graph, symmetry="symmetric")
    yield file_row("Matrix Market", folder / "g.mtx", "scipy", lambda path: scipy.io.mmread(path).tocsr())
    sp.save_npz(folder / "g.npz", graph)
    yield file_row("npz", folder / "g.npz", "scipy", sp.load_npz)
    write_lines(
        folder / "g.graph", [[graph.shape[0], len(ends)], *np.split(graph.indices + 1, graph.indptr[1:-1])]
    )
    yield file_row("METIS", folder / "g.graph")
    small = nx.from_scipy_sparse_array(graph[:10_000, :10_000])
    for title, write, read in [
        ("GraphML", nx.write_graphml, nx.read_graphml),
        ("GML", nx.write_gml, nx.read_gml),
    ]:
        write(small, folder / f"g.{title}")
        yield file_row(title, folder / f"g.{title}", "networkx", read)


def other_files(folder: Path) -> Iterator[list[str]]:
    rng = np.random.default_rng(0)
    hyperedges = [rng.integers(1, NODES + 1, size).tolist() for size in rng.integers(2, 9, NODES)]
    write_lines(folder / "h.txt", hyperedges)
    write_lines(folder / "h.hgr", [[len(hyperedges), NODES], *hyperedges])
    pins = [{"edge": edge, "node": node} for edge, members in enumerate(hyperedges) for node in members]
    (folder / "h.hif").write_text(json.dumps({"incidences": pins}))
    for title, name in [("hyperedge lines", "h.txt"), ("hMETIS", "h.hgr"), ("HIF", "h.hif")]:
        gamma, seconds = timed(partial(sm.read_hypergraph, folder / name))
        yield [title, repr(gamma), duration(seconds), "", ""]
    write_lines(folder / "l.txt", enumerate(rng.choice(["cat", "dog"], 1_000_000).tolist()))
    labels, seconds = timed(partial(sm.read_labels, folder / "l.txt"))
    peer = timed(lambda: pd.read_csv(folder / "l.txt", sep=" ", header=None, index_col=0)[1].to_dict())[1]
    yield ["labels", f"{len(labels):,} labels", duration(seconds), "pandas", duration(peer)]


def tables(folder: Path) -> Iterator[list[str]]:
    rng, size = np.random.default_rng(0), 100_000
    mixed = {
        "id": [f"r{row}" for row in range(size)],
        "age": rng.integers(18, 90, size),
        "amount": rng.lognormal(5, 1, size).round(2),
        "kind": rng.choice(["cat", "dog", None], size),
        "joined": np.datetime64("2020-01-01") + rng.integers(0, 2000, size),
    }
    floats = pd.DataFrame(rng.normal(size=(10_000, 100)).round(5)).add_prefix("x")
    for title, rows, options in [
        ("table of floats", floats, {}),
        ("table of mixed types", pd.DataFrame(mixed), {"index_col": "id", "parse_dates": ["joined"]}),
    ]:
        rows.to_csv(folder / "x.csv", index=False)
        frame, seconds = timed(partial(sm.read_table, folder / "x.csv"))
        peer = timed(partial(pd.read_csv, folder / "x.csv", **options))[1]
        yield [title, f"{len(frame):,} × {frame.shape[1]}", duration(seconds), "pandas", duration(peer)]


def file_row(title, path, peer="", read=None) -> list[str]:
    gamma, seconds = timed(partial(sm.read_graph, path))
    return [
        title,
        repr(gamma),
        duration(seconds),
        peer,
        duration(timed(partial(read, path))[1]) if read else "",
    ]


def write_lines(path, rows) -> None:
    path.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))


def neighbors() -> Iterator[list[str]]:
    for shape in [(2_000, 64), (20_000, 64), (100_000, 3)]:
        points = np.random.default_rng(0).normal(size=shape)
        ours = timed(partial(sm.GraphCut.from_features, points))[1]
        peer = timed(partial(kneighbors_graph, points, 10, mode="distance", n_jobs=-1))[1]
        yield [f"{shape[0]:,} × {shape[1]}", duration(ours), duration(peer)]


def main() -> None:
    table(["Matrix", "Γ", "GraphCut(csr)", "In breadth-first passes"], matrices())
    with tempfile.TemporaryDirectory() as name:
        header = ["File", "Result", "submodal", "Peer", "Its time"]
        table(header, graph_files(Path(name), generators.social_graph(NODES, EDGES)))
        table(header, other_files(Path(name)))
        table(header, tables(Path(name)))
    table(["Points", "from_features", "scikit-learn's kneighbors_graph"], neighbors())
