"""Files as people save them give what the clean file gives, or a refusal that names the cause."""

import bz2
import gzip
import json
import lzma
import unicodedata

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from saved import content, graph, writer, written

import submodal as sm
from submodal._inputs.written import parse_id
from submodal.io.spreadsheet import protect, unprotect


@pytest.fixture
def file(tmp_path):
    return writer(tmp_path)


SAVED = {
    "commas": lambda names, rows: written(rows),
    "spaces": lambda names, rows: written(rows, "  "),
    "tabs": lambda names, rows: written(rows, "\t"),
    "semicolons": lambda names, rows: written(rows, ";"),
    "comma and space": lambda names, rows: written(rows, ", "),
    "crlf and bom": lambda names, rows: "\ufeff" + written(rows, end="\r\n"),
    "cr": lambda names, rows: written(rows, end="\r"),
    "no final newline": lambda names, rows: written(rows).strip(),
    "trailing comma": lambda names, rows: written(rows, end=",\n"),
    "blank rows": lambda names, rows: "\n" + written(rows, end="\n \n") + ",,\n\f\n",
    "comments": lambda names, rows: "# a, b; c\n% d\n" + written(rows[:2]) + "# e\n" + written(rows[2:]),
    "end-of-line comments": lambda names, rows: written(rows, " ", " # a, b\n"),
    "all quoted": lambda names, rows: written([[f'"{cell}"' for cell in row] for row in rows], ";"),
    "header": lambda names, rows: written([names, *rows]),
    "header in capitals": lambda names, rows: written([[name.upper() + " " for name in names], *rows]),
    "title and header": lambda names, rows: "Survey of 2024\n\n" + written([names, *rows]),
    "title": lambda names, rows: "Survey\n\n" + written(rows),
    "sep line": lambda names, rows: "sep=;\n" + written([names, *rows], ";"),
    "fence": lambda names, rows: f"```csv\n{written(rows)}```\n",
    "decomposed": lambda names, rows: unicodedata.normalize("NFD", written(rows)),
    "no-break spaces": lambda names, rows: written(rows).replace(" ", "\xa0"),
}
KINDS = {
    "edges": (sm.read_graph, ["from", "to"], graph, lambda a, b, c, d: [(a, b), (b, c), (c, a), (c, d)]),
    "weighted edges": (
        sm.read_graph,
        ["source", "target", "weight"],
        graph,
        lambda a, b, c, d: [(a, b, 0.1), (b, c, 2), (c, a, 1e-9), (c, d, 4)],
    ),
    "labels": (
        sm.read_labels,
        ["node", "label"],
        dict,
        lambda a, b, c, d: [(a, "big cat"), (b, "dog"), (c, "big cat"), (d, "dog")],
    ),
    "hyperedges": (
        sm.read_hypergraph,
        ["node1", "node2", "node3"],
        lambda rows: content(sm.HypergraphCut(rows)),
        lambda a, b, c, d: [(a, b, c), (c, d), (a, b, d), (b, d)],
    ),
}


@pytest.mark.parametrize(
    "ids", [(1, 20, 3, 10**12), ("Zoë Ng", "Li, Wei", "bo", "NA"), (7, "007", "1e5", -7)]
)
@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("kind", KINDS)
def test_files_as_people_save_them(file, kind, saved, ids):
    read, names, expected, make = KINDS[kind]
    assert content(read(file(SAVED[saved](names, make(*ids))))) == expected(make(*ids))


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".bz2", bz2), (".XZ", lzma)])
def test_compressed_files(file, suffix, module):
    packed = module.compress(b"1 2\n2 3\n")
    assert content(sm.read_graph(file(packed, f"edges.txt{suffix}"))) == graph([(1, 2), (2, 3)])
    with pytest.raises(ValueError, match="cut short"):
        sm.read_graph(file(packed[:-9], f"edges.txt{suffix}"))


@pytest.mark.parametrize("odd", ["007", "+7", "-0", "7.0", "1e5", "NA", "nan", "None", "True", "0x7", "1_0"])
@pytest.mark.parametrize("before", [0, 300])
def test_one_id_rule_wherever_the_id_stands(file, odd, before):
    rows = [(node, node + 1) for node in range(before)] + [(7, 0), (odd, 7), (2**70, 7)]
    path = file(written(rows))
    assert content(sm.read_graph(path)) == graph(rows)
    assert set(sm.read_hypergraph(path).nodes) == graph(rows)[0]
    assert set(sm.read_labels(file(written([(node, 1) for node, _ in rows])))) == {node for node, _ in rows}


@pytest.mark.parametrize("style", ["%.1f", "%.18e"])
def test_integers_that_a_program_wrote_as_floats(tmp_path, style):
    np.savetxt(tmp_path / "rows", [(0, 10), (10, 123456)], style)
    assert content(sm.read_graph(tmp_path / "rows")) == graph([(0, 10), (10, 123456)])
    assert sm.read_labels(tmp_path / "rows") == {0: 10, 10: 123456}


@pytest.mark.parametrize(
    ("text", "options", "rows"),
    [
        ("1 2\n2 1\n1 2\n2 2\n", {}, [(1, 2)]),
        ("1 2 1\n2 1 3\n", {"combine": "mean"}, [(1, 2, 2)]),
        ("1 2 -5\n2 3 x\n", {"weight": None}, [(1, 2), (2, 3)]),
        ("1.0 1.1\n1.10 2.0\n", {}, [("1.0", "1.1"), ("1.10", "2.0")]),
        ("1.23E+11,1\n1.24E+11,1\n", {}, [("1.23E+11", 1), ("1.24E+11", 1)]),
        ("1 2\n2\t3\n 3  \t4 \n", {}, [(1, 2), (2, 3), (3, 4)]),
        ("a;b;0,5\nb;c;2\n", {}, [("a", "b", 0.5), ("b", "c", 2)]),
        ("a b 0,5\nb c 1,5\n", {"delimiter": " "}, [("a", "b", 0.5), ("b", "c", 1.5)]),
        ("a;1,b\na;1,c\nb,c\n", {}, [("a;1", "b"), ("a;1", "c"), ("b", "c")]),
        ("a|1 b\nb c|2\n", {}, [("a|1", "b"), ("b", "c|2")]),
        ("a|b\n", {"delimiter": "|"}, [("a", "b")]),
        ("1,2 # note\n2,3\n", {}, [(1, 2), (2, 3)]),
        ("C#,50 % off\n", {}, [("C#", "50 % off")]),
        ("#a,#b\n#b,c\n", {"comments": ""}, [("#a", "#b"), ("#b", "c")]),
        ("0 1 {'weight': 2.5, 'x': 'y z'}\n1 2 {}\n", {}, [(0, 1, 2.5), (1, 2, 1)]),
        (",source,target\n0,5,6\n1,6,7\n", {}, [(5, 6), (6, 7)]),
        (",0,1\n0,5,6\n1,6,7\n", {}, [(5, 6), (6, 7)]),
        ("Source,Target,Type,Id,Weight\n1,2,Undirected,9,3\n", {}, [(1, 2, 3)]),
        ("weight,note,to,from\n3,ok,1,2\n", {}, [(1, 2, 3)]),
        ("weight,node_2,node_1\n3,1,2\n", {}, [(1, 2, 3)]),
        ("user,item\n1,70\n2,80\n", {}, [(1, 70), (2, 80)]),
        ("paper,cites\n35,1033\n1033,887\n", {}, [(35, 1033), (1033, 887)]),
        ("a,b\na,b\nb,c\n", {"header": True}, [("a", "b"), ("b", "c")]),
        ("from,to\n1,2\ntotal,2\n", {"header": True}, [(1, 2), ("total", 2)]),
        ("0 1 {'weight': 2} \n", {}, [(0, 1, 2)]),
        ("from,to,time\n1,2,1700000000\n", {}, [(1, 2)]),
        ("from,to\n1,2\nfrom,to\n2,3\n", {}, [(1, 2), (2, 3)]),
        ("a,b,km,cost\n1,2,3,4\n", {"weight": "cost"}, [(1, 2, 4)]),
        ("a,b,km,cost\n1,2,3,4\n", {"columns": ["b", "km", 0]}, [(2, 3, 1)]),
        ("start,end\nend,hub\n", {}, [("start", "end"), ("end", "hub")]),
        ("node1 node2\nnode3 node4\n", {}, [("node1", "node2"), ("node3", "node4")]),
        ("from,to\n1,2\n", {"header": False}, [("from", "to"), (1, 2)]),
        ("é,b\n".encode("cp1252"), {"encoding": "cp1252"}, [("é", "b")]),
        ("é\tb\n".encode("utf-16"), {"encoding": "utf-16"}, [("é", "b")]),
    ],
)
def test_edge_lists(file, text, options, rows):
    assert content(sm.read_graph(file(text), **options)) == graph(rows)


def test_weights_keep_every_digit(file):
    weights = np.exp(np.random.default_rng(0).uniform(-20, 20, 500)).tolist()
    rows = [(f"n{place}", f"n{place + 1}", weight) for place, weight in enumerate(weights)]
    assert content(sm.read_graph(file(written(rows)))) == graph(rows)


RING = list(nx.cycle_graph(30).edges)
WORDS = [(chr(97 + u % 26) * (1 + u // 26), chr(97 + v % 26) * (1 + v // 26)) for u, v in RING]
MTX = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.txt", "", "no data"),
        ("g.txt", "from,to\n", "no edges"),
        ("g.txt", "# note\n1 2\n\n3", "line 4 .* two nodes. Is the file cut short"),
        ("g.txt", ",1\n1,2\n2,3\n", "line 1 .* two nodes"),
        ("g.txt", "1 2 5\n2 3", "line 2 .* no weight"),
        ("g.txt", "1 2 5\n2 3 -1\n", r"line 2 reads as \['2', '3', '-1'\]"),
        ("g.txt", "1 2 nan\n", "finite"),
        ("g.txt", "1;2;1,234\n", "not a plain number"),
        ("g.txt", "1 2 1\n2 1 3\n", 'combine="sum"'),
        ("g.txt", "1 2 3 4\n", r"columns=\(0, 1, 2\)"),
        ("g.txt", "a b\nb c\nNew York c\n", "line 3 .* quotes"),
        ("g.txt", written(RING * 10) + "1,2,3\n", "line 301"),
        ("g.txt", "a b 0,5\n", "decimal mark"),
        ("g.txt", "a|b\n", "delimiter="),
        ("g.txt", 'a,b\nb,"c\nc,d\n', "quotes"),
        ("g.txt", "#a,#b\nc,#b\n", 'comments=""'),
        ("g.txt", "a,b\nb,Flat # 5\n", 'line 2.*comments=""'),
        ("g.txt", "1,2\n#N/A,3\n", "spreadsheet's error"),
        ("g.txt", written([("writer", "reader"), *WORDS]), "line 1 .* header=True or False"),
        ("g.txt", written([(30, 30), *RING]), "counts the nodes and edges; pass header="),
        ("g.txt", written(np.eye(4, dtype=int)), "square matrix"),
        ("g.txt", "é,b\n".encode("cp1252"), "encoding="),
        ("g.txt", "a,b\n".encode("utf-16-le"), "encoding="),
        ("g.txt.gz", "1 2\n", "not what its suffix says"),
        ("g.xlsx", "PK", "not what its suffix says"),
        ("g.hgr", "1 2\n1 2\n", "read_hypergraph"),
        ("g.npz", "1 2\n", "not what its suffix says"),
        ("g.gml", "graph [ node [", "not valid GML"),
        ("g.graphml", "<graphml><graph", "not valid GraphML"),
        ("g.graph", f"{10**12} 1\n2\n1\n", "nodes are too many"),
        ("g.graph", "3 2\n2\n1 3", "promises 3 lines"),
        ("g.graph", "3 2\n2\n1 3\n", "promises 4 numbers"),
        ("g.graph", "2 1\n2\n5\n", "line 3 names node 5"),
        ("g.graph", "2 1\n2\nx\n", "line 3: 'x' is not a number"),
        ("g.graph", "3 1\n2\n3\n\n", "only one of its ends"),
        ("g.graph", "2 1 1\n2 4\n1 5\n", "two weights"),
        ("g.mtx", f"{MTX}{10**12} {10**12} 1\n1 2 1\n", "nodes are too many"),
        ("g.mtx", f"{MTX}3 3 {10**12}\n1 2 1\n", "cut short"),
        ("g.mtx", f"{MTX}3 3 2\n1 2 1\n", "Truncated"),
        ("g.mtx", f"{MTX}3 4 1\n1 2 1\n", "square"),
    ],
)
def test_bad_graph_files(file, name, text, cause):
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        sm.read_graph(file(text, name))


def write_metis(network, path):
    lines = [[7, *(x for v in network[u] for x in (v, network[u][v]["weight"]))] for u in network]
    path.write_text("% a comment\n" + written([(len(network), network.size(), "011"), *lines], " "))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("g.gml", nx.write_gml),
        ("g.graphml", nx.write_graphml),
        ("g.graphml.gz", nx.write_graphml),
        ("g.graph", write_metis),
        ("g.mtx", lambda g, path: scipy.io.mmwrite(path, nx.to_scipy_sparse_array(g), symmetry="symmetric")),
        ("g.mtx", lambda g, path: scipy.io.mmwrite(path, nx.to_scipy_sparse_array(g), symmetry="general")),
        ("g.mtx", lambda g, path: scipy.io.mmwrite(path, nx.to_numpy_array(g))),
        ("g.npz", lambda g, path: sp.save_npz(path, nx.to_scipy_sparse_array(g))),
    ],
)
def test_graph_formats(tmp_path, name, write):
    club = nx.karate_club_graph()
    club.add_node(34)
    club = nx.convert_node_labels_to_integers(club, first_label=0 if name == "g.npz" else 1)
    write(club, tmp_path / name)
    assert content(sm.read_graph(tmp_path / name)) == content(sm.GraphCut(club))
    club.add_node("more")
    found = sm.read_graph(tmp_path / name, weight=None, nodes=[1, "more"])
    assert content(found) == content(sm.GraphCut(club, weight=None))


def test_a_blank_metis_line_is_an_isolated_node(file):
    assert content(sm.read_graph(file("4 1\n3\n\n1\n\n"), format="metis")) == graph([(1, 3)], [1, 2, 3, 4])


def test_gml_calls_the_weight_value(file):
    text = "graph [ node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 value 3 ] ]"
    assert content(sm.read_graph(file(text, "g.gml"))) == graph([(0, 1, 3)])


def test_a_missing_file_is_the_systems_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        sm.read_graph(tmp_path / "absent.txt")


def hif(**parts):
    pins = [{"edge": edge, "node": node} for edge, node in [("x", 1), ("x", "2"), (0.0, "2"), (0, 3), (0, 4)]]
    return json.dumps({"incidences": pins} | parts)


@pytest.mark.parametrize(
    ("name", "text", "options", "weights"),
    [
        ("h.hgr", "% note\n2 5\n1 2\n2 3 4\n", {}, [1, 1]),
        ("h.hgr", "2 5 11\n7 1 2\n3 2 3 4\n1\n1\n9\n1\n1\n", {}, [7, 3]),
        ("h.txt", "2 5 1\n7 1 2\n3 2 3 4\n", {"format": "hmetis"}, [7, 3]),
        ("h.txt", "1 2 2\n2 3 4\n5\n", {}, [1, 1]),
        ("h.csv", "node,note,edge\n1,,a\n2,,a\n2,,b\n3,,b\n4,ok,b\n", {"nodes": [5]}, [1, 1]),
        ("h.csv", "Title\n\nedge,node\na,1\na,2\nb,2\nb,3\nb,4\nc,5\n", {}, [1, 1]),
        ("h.csv", "1,1\n2,1\n2,2\n3,2\n4,2\n5,3\n", {"columns": (1, 0)}, [1, 1]),
        ("h.hif", hif(nodes=[{"node": 5}], edges=[{"edge": "x", "weight": 2.5}]), {}, [2.5, 1]),
        ("h.json", hif(edges=[{"edge": 0, "attrs": {"weight": 4}}]), {"nodes": [5]}, [1, 4]),
    ],
)
def test_hypergraph_formats(file, name, text, options, weights):
    expected = sm.HypergraphCut([[1, 2], [2, 3, 4]], weights, nodes=range(1, 6))
    assert content(sm.read_hypergraph(file(text, name), **options)) == content(expected)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("h.txt", "# nothing\n", "no data"),
        ("h.txt", "a|b|c\nb|d\n", "delimiter="),
        ("h.txt", "Our baskets\n\ntea milk\nmilk jam bread\n", "may be a title"),
        ("h.csv", "user,item,rating\n1,7,4\n1,8,5\n2,7,1\n", "from_ratings"),
        ("h.csv", "edge,node\na,1\na,\n", "line 3"),
        ("h.csv", "edge,node\n1,5\n1,6\nTotal,11\n", "line 4 .* total"),
        ("h.csv", "edge,node\n-,-\n1,5\n1,6\n", "line 2 .* second header"),
        ("h.csv", "Our,data\nedge,node\nx,1\nx,2\n", "line 1 .* title"),
        ("h.txt", "Survey of 2024\n1 2 3\n2 4\n", "line 1 .* title"),
        ("h.hgr", f"1 {10**12}\n1 2\n", "nodes are too many"),
        ("h.hgr", "3 4\n1 2\n", "cut short"),
        ("h.hgr", "1 2\n0 1\n", "line 2 names node 0"),
        ("h.hgr", "1 2 1\n-1 1 2\n", "weight -1"),
        ("h.hif", hif()[:-5], "cut short"),
        ("h.hif", hif(**{"network-type": "directed"}), "directed"),
        ("h.hif", hif(nodes=[{"weight": 1}]), r'nodes\[0\] has no "node"'),
        ("h.hif", hif(nodes=[{"node": "1"}]), "both written 1"),
        ("h.hif", hif(edges=[{"edge": "x", "weight": 1}, {"edge": "x", "weight": 2}]), "different weights"),
    ],
)
def test_bad_hypergraph_files(file, name, text, cause):
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        sm.read_hypergraph(file(text, name))


@pytest.mark.parametrize(
    ("text", "options", "labels"),
    [
        ("1 -1\n2 +1\n3 1.0\n4 NA\n5\n", {}, {1: -1, 2: 1, 3: 1}),
        ("1,NA\n2,EU\n3,\n4,#N/A\n", {}, {1: "NA", 2: "EU"}),
        ("1,TRUE\n2,False\n3,true\n", {}, {1: True, 2: False, 3: True}),
        ("1,1.1\n2,1.10\n", {}, {1: "1.1", 2: "1.10"}),
        ("1,Aa\n2,AA\n", {}, {1: "Aa", 2: "AA"}),
        ("1,a\n1,a\n1,\n2,\n2,b\n", {}, {1: "a", 2: "b"}),
        ("node,label\n1,\n", {}, {}),
        ("label,note,node\ncat,sure,1\n", {}, {1: "cat"}),
        ("party,name\nred,ann\nred,bo\n", {"header": True}, {"ann": "red", "bo": "red"}),
        ("name,party\nann,red\n", {}, {"ann": "red"}),
        (",0\n5,a\n", {}, {5: "a"}),
        ("id,age,adult\n1,40,yes\n", {"columns": ("id", "adult")}, {1: "yes"}),
        ("node,label\n'007,'=x\n'=1+1,'tis\n", {}, {"007": "=x", "=1+1": "'tis"}),
        ("'007,a\n", {}, {"'007": "a"}),
        ("a\nb\na\n", {"first": 0}, {0: "a", 1: "b", 2: "a"}),
        ("1,a\n2,b\n", {"nodes": [2, 3]}, {2: "b"}),
    ],
)
def test_label_files(file, text, options, labels):
    assert repr(sm.read_labels(file(text), **options)) == repr(labels)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("l.txt", "1,a\n\n1,b\n", "line 3 .* earlier line labels node 1 as 'a'"),
        ("l.txt", "1,a\n,b\n", "line 2 .* no node"),
        ("l.txt", "1,cat\n2,Cat\n", "differ only in case"),
        ("l.txt", "1,cat\n2,cat.\n", "differ only in"),
        ("l.txt", "1,cat\n2,\uff43\uff41\uff54\n", "differ only in"),
        ("l.txt", "id,class\n1,4\n2,5\nTotal,9\n", "line 4 .* total"),
        ("l.txt", "1,cat\n2,#REF!\n", "spreadsheet's error"),
        ("l.txt", "1 cat\n2 dog\n3 big cat\n", "line 3 .* quotes"),
        ("l.txt", "1,2,3\n4,5,6\n", "columns="),
        ("l.txt", "a\nb\n", "first=0"),
        ("l.txt", written([("paper", "topic"), *((u, "x") for u, _ in WORDS)]), "header="),
        ("l.classes", "1\n2\n\n1\n", "line 3 has no class"),
    ],
)
def test_bad_label_files(file, name, text, cause):
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        sm.read_labels(file(text, name))


@given(st.text("'=+-@#%017e./:,; \"aT", max_size=5).map(parse_id))
def test_a_guarded_id_comes_back(node):
    assert parse_id(unprotect(protect(node))) == node
    assert isinstance(node, int) or not protect(node).startswith(tuple("=+-@"))


@pytest.mark.parametrize(
    "name",
    ["ca-GrQc.txt", "ca-HepTh.txt", "facebook.txt", "email-Eu-core.txt", "citeseer.cites", "cora.cites"],
)
def test_public_graphs_agree_with_networkx(data, name):
    network = nx.read_edgelist(data / "graphs" / name, data=False)
    nodes, arcs, _ = content(sm.read_graph(data / "graphs" / name))
    assert set(map(str, nodes)) == set(network)
    assert {(str(u), str(v)) for u, v in arcs} == {(u, v) for u, v in nx.DiGraph(network).edges if u != v}


@pytest.mark.parametrize(
    ("name", "labels", "unlabeled", "isolated"),
    [
        ("graphs/citeseer.cites", ".labels", 15, 0),
        ("graphs/cora.cites", ".labels", 0, 0),
        ("graphs/email-Eu-core.txt", ".labels", 0, 0),
        ("graphs/polblogs.edges", ".labels", 0, 266),
        ("graphs/pubmed.edges", ".labels", 0, 0),
        ("hypergraphs/coauthorship-cora.hyperedges", ".labels", 0, 320),
        ("hypergraphs/house-committees.hyperedges", ".classes", 0, 0),
        ("hypergraphs/senate-committees.hyperedges", ".classes", 0, 0),
        ("hypergraphs/walmart-trips.hyperedges", ".classes", 0, 0),
    ],
)
def test_public_labels_match_their_graphs(data, name, labels, unlabeled, isolated):
    nodes = set((sm.read_hypergraph if "hyper" in name else sm.read_graph)(data / name).nodes)
    known = sm.read_labels((data / name).with_suffix(labels)).keys()
    assert (len(nodes - known), len(known - nodes)) == (unlabeled, isolated)


def test_public_files_in_other_formats(data):
    assert repr(sm.read_graph(data / "graphs/mdual.graph.gz")) == "GraphCut(258,569 nodes, 513,132 edges)"
    plain, weighted = (sm.read_hypergraph(data / "hypergraphs" / f"ibm01{x}.hgr") for x in ("", ".weight"))
    assert plain.incidence.shape == (14_111, 12_752)
    assert (plain.incidence != weighted.incidence).nnz == 0
    mature = sm.read_labels(data / "networks/twitch-RU-nodes.csv", columns=("new_id", "mature"))
    assert set(mature) == set(sm.read_graph(data / "networks/twitch-RU-edges.csv").nodes)


def test_the_samples_of_the_hif_standard(data):
    paths = sorted((data / "hypergraphs/hif").rglob("*.json"))
    assert paths
    for path in paths:
        stored = json.loads(path.read_text("utf-8"))
        invalid = "non-compliant" in path.parent.name or "schema" in path.name
        if invalid or stored.get("network-type") == "directed":
            with pytest.raises(ValueError, match="not valid HIF" if invalid else "is directed"):
                sm.read_hypergraph(path)
        else:
            nodes = {str(record["node"]).strip() for record in stored.get("nodes", []) + stored["incidences"]}
            assert len(sm.read_hypergraph(path).nodes) == len(nodes)
