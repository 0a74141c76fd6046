"""Files that are easy to misread: each gives its right value, or a refusal that names the way out."""

import bz2
import io
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from saved import content, graph, writer, written

import submodal as sm


@pytest.fixture
def file(tmp_path):
    return writer(tmp_path)


BANNER = "%%MatrixMarket matrix "
KEY = '<key id="k" for="{}" attr.name="{}"><default>5</default></key>'
PAIR = '<node id="p"/><node id="q"/><node id="r"/><edge source="p" target="q"><data key="k">7</data></edge>'
NODES = "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ] "
PATH = [(1, 2), (2, 3)]


def graphml(inside, keys=""):
    return f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{keys}<graph>{inside}</graph></graphml>'


@pytest.mark.parametrize(
    ("name", "text", "options", "rows"),
    [
        ("g.txt", "top mid\nlow top\nfrom to\nmid to\n", {}, ["top mid", "low top", "from to", "mid to"]),
        ("g.txt", "x y\nsource target\nz w\n", {}, ["x y", "source target", "z w"]),
        ("g.txt", "gene1 gene2\nprot1 prot2\n", {}, ["gene1 gene2", "prot1 prot2"]),
        (
            "g.txt",
            "x y\nsource target\ny source\n",
            {"header": True, "format": "edges"},
            ["source target", "y source"],
        ),
        ("g.txt", "Road map\n\nsource target\n1 2\n2 3\n", {}, PATH),
        ("g.txt", "#generated today\n1 2\n2 3\n", {}, PATH),
        ("g.txt", "#1 3\n1 2\n2 3\n", {"comments": "#"}, PATH),
        ("g.txt", "# src dst time\n1 2 5\n2 3 9\n", {}, PATH),
        ("g.txt", "# src dst weight\n1 2 1999\n2 3 2001\n", {}, [(1, 2, 1999), (2, 3, 2001)]),
        ("g.txt", '"from" "to"\n"1" 1 2\n"2" 2 3\n', {}, PATH),
        ("g.txt", "% bip posweighted\n1 1 4\n2 1 5\n", {}, [("L1", "R1", 4), ("L2", "R1", 5)]),
        (
            "g.txt",
            "1 2 {'a': {'weight': 8}}\n2 3 {'b': \"'weight': 8\", 'weight': 3}",
            {},
            [(1, 2), (2, 3, 3)],
        ),
        ("g.csv", "from,to\nFlat # 5,b\nb,c\n", {}, [("Flat # 5", "b"), ("b", "c")]),
        ("g.csv", "id_1,id_2\n10,20\n", {}, [(10, 20)]),
        ("g.csv", "paper,cites\n1,2\n2,3\n", {}, PATH),
        ("g.csv", ",x,y,z\nz,0,4,0\nx,0,2,0\ny,2,0,4\n", {}, [("x", "y", 2), ("y", "z", 4)]),
        ("g.csv", ",e\u0301,y\n\xe9 ,0,2\ny,2,0\n", {}, [("é", "y", 2)]),
        ("g.csv", "node,1,2,3\n1,0,1,0\n2,1,0,1\n3,0,1,0\n", {}, PATH),
        ("g.csv", "source,target,ts\n1,2,5\n3,2,6\n", {}, PATH),
        ("g.csv", "gene,disease,score\ng,d,0.5\n", {}, [("g", "d", 0.5)]),
        ("g.csv", "x,y,z\n0,2,0\n2,0,4\n0,4,0\n", {}, [("x", "y", 2), ("y", "z", 4)]),
        ("g.csv", ",0,1,2\n0,0,2,0\n1,2,0,4\n2,0,4,0\n", {}, [(0, 1, 2), (1, 2, 4)]),
        ("g.txt", "0 2 0\n2 0 4\n0 4 0\n", {"format": "matrix"}, [(0, 1, 2), (1, 2, 4)]),
        (
            "g.gml",
            NODES + "edge [ source 1 target 2 Weight 2E-9 ] edge [ source 3 target 2 ] ]",
            {},
            [(1, 2, 2e-9), (2, 3)],
        ),
        (
            "g.gml",
            NODES + "directed 1 " + "edge [ source 1 target 2 ] edge [ source 2 target 3 ] " * 2 + "]",
            {},
            PATH,
        ),
        (
            "g.graphml",
            graphml(PAIR + '<edge source="q" target="r"/>', KEY.format("all", "WEIGHT")),
            {},
            [("p", "q", 7), ("q", "r", 5)],
        ),
        (
            "g.graphml",
            graphml(f'<node id="g"><graph>{PAIR}</graph></node><edge source="g" target="r"/>'),
            {},
            ["p q", "g r"],
        ),
        (
            "g.mtx",
            BANNER + "coordinate integer general\n3 3 2\n1 2 0.25\n2 3 1d2\n",
            {},
            [(1, 2, 0.25), (2, 3, 100)],
        ),
        ("g.mtx", BANNER + "coordinate pattern general\n3 3 2\n1 2 4\n2 3 5\n", {}, [(1, 2, 4), (2, 3, 5)]),
        ("g.mtx", BANNER[1:] + "coordinate real general\n%3 3 2\n1 2 1\n2 3 1\n", {}, PATH),
        ("g.graph", "3 2 011 0\n9 2 4\n9 1 4 3 5\n9 2 5\n", {}, [(1, 2, 4), (2, 3, 5)]),
    ],
)
def test_graphs(file, name, text, options, rows):
    rows = [row.split() if isinstance(row, str) else row for row in rows]
    assert content(sm.read_graph(file(text, name), **options)) == graph(rows)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.csv", "#tag,x\nx,y\n", 'comments=""'),
        ("g.txt", "x y\n%41 y\n", 'comments=""'),
        ("g.txt", "1 2 1600000123\n2 3 1600009000\n", r"columns=\(0, 1\)"),
        ("g.txt", "1 2 20240105\n2 1 20240209\n", r"columns=\(0, 1\)"),
        ("g.txt", "1 2 45306\n2 3 45400\n", r"columns=\(0, 1\)"),
        ("g.txt", "0 5 0\n0 0 2\n1 0 0\n", 'format="matrix"'),
        ("g.csv", "Age,Amount\n30,800\n58,1000\n", "read_table"),
        ("g.txt", "Survey of 2024\n1 2 0.5\n2 3 1\n", "line 1 .* title"),
        ("g.txt", "Road map\n\nx y\ny z\n", "line 1 .* title"),
        ("g.csv", "height,age,weight\n170,30,60\n180,41,82\n", "read_table"),
        ("g.csv", "colour,shape\n" + "red,round\nblue,flat\n" * 4, "read_table"),
        ("g.csv", written(np.random.default_rng(0).random((30, 2))), "read_table"),
        ("g.tgf", "1 x\n2 y\n#\n1 2\n", "not read as a graph"),
        ("g.graphml", graphml("</graph><graph>"), "2 graphs"),
        ("g.graphml", graphml("<hyperedge/>"), "read_hypergraph"),
        ("g.gml", NODES + "edge [ source 1 target 4 ] ]", "not listed"),
        ("g.mtx", BANNER + "coordinate real general\n2 2 1\n1 2 2,5\n", "line 3"),
        ("g.mtx", BANNER + "coordinate real general\n2 2 1\n1 2 2.5+02\n", "line 3"),
        ("g.mtx", BANNER + "array real symmetric\n2 2\n0\n1\n", "cut short"),
        ("g.graph", "3 3\n2 2\n3 3\n1 1\n", "only one of its ends"),
        ("g.txt", "1 2 " + "9" * 50_000 + "x\n", "not a plain number"),
        ("g.txt", "7 " * 10_000 + "\n" + "1 2\n" * 20_000, "no table"),
        ("g.txt.bz2", bz2.compress(b"1" * 2_000_000) * 2000, "expands"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_refused_graphs(file, name, text, cause):
    with pytest.raises(ValueError, match=cause):
        sm.read_graph(file(text, name))


def test_multigraphs_come_back_from_their_files(tmp_path):
    multi = nx.MultiGraph([("é", "b", {"weight": 2}), ("b", "é", {"weight": 0.5}), ("b", "c")])
    for name, write in [("g.gml", nx.write_gml), ("g.graphml", nx.write_graphml)]:
        write(multi, tmp_path / name)
        assert content(sm.read_graph(tmp_path / name)) == content(sm.GraphCut(multi))


def test_damaged_and_boastful_npz_files(file):
    sp.save_npz(whole := io.BytesIO(), sp.eye_array(3, k=1, format="csr"))
    saved = whole.getvalue()
    for place in range(0, len(saved), 7):
        try:
            found = sm.read_graph(file(saved[:place] + b"\xff" + saved[place + 1 :], "g.npz"))
        except ValueError:
            continue
        assert content(found) == graph([(0, 1), (1, 2)])
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    with zipfile.ZipFile(whole) as old, zipfile.ZipFile(boast := io.BytesIO(), "w") as new:
        for name in set(old.namelist()) - {"data.npy"}:
            new.writestr(name, old.read(name))
        with new.open("data.npy", "w") as member:
            np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(ValueError, match="not a whole sparse matrix"):
        sm.read_graph(file(boast.getvalue(), "g.npz"))


@pytest.mark.parametrize(
    "build",
    [
        lambda nodes, path: sm.read_graph(path, nodes=nodes),
        lambda nodes, path: sm.read_hypergraph(path, nodes=nodes),
        lambda nodes, path: sm.read_labels(path, nodes=nodes),
        lambda nodes, path: sm.GraphCut.from_edges([(1, 2)], nodes=nodes),
        lambda nodes, path: sm.GraphCut(np.eye(2), nodes=nodes),
        lambda nodes, path: sm.HypergraphCut([[1, 2]], nodes=nodes),
        lambda nodes, path: sm.MutualInformation(np.eye(2), nodes=nodes),
        lambda nodes, path: sm.Symmetrized(len, nodes),
    ],
)
def test_too_many_nodes_are_refused_before_they_are_listed(file, build):
    with pytest.raises(ValueError, match="nodes"):
        build(range(10**12), file("1 2\n"))


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("# note\n" * 30 + "x y\ny z\n", ["xy", "yz"]),
        ("x1 x2\ny1 y2\n", [["x1", "x2"], ["y1", "y2"]]),
        ("user item group\nx y\nx y z\n", [["user", "item", "group"], "xy", "xyz"]),
        ("hub 1 5\n1 2\n2 3\n", [["hub", 1, 5], [1, 2], [2, 3]]),
        ("BRCA1 BRCA2\nTP53 ATM\n", [["BRCA1", "BRCA2"], ["TP53", "ATM"]]),
        (",2,3\n2,4\n", [[2, 3], [2, 4]]),
        (written([range(3000), *[(1, 2)] * 20_000], " "), [range(3000), *[(1, 2)] * 20_000]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_hyperedges(file, text, edges):
    assert content(sm.read_hypergraph(file(text))) == content(sm.HypergraphCut(map(list, edges)))


@pytest.mark.parametrize(
    ("name", "text", "options", "labels"),
    [
        ("l.csv", "faq,help\nid,type\nshop,type\n", {}, {"faq": "help", "id": "type", "shop": "type"}),
        ("l.csv", "faq,help\nname,group\nshop,sale\n", {}, {"faq": "help", "name": "group", "shop": "sale"}),
        ("l.csv", "x,NA\ny,1\nz,2\nw,1\n", {}, {"y": 1, "z": 2, "w": 1}),
        ("l.csv", "node,label\nhub,\n1,cat\n", {}, {1: "cat"}),
        ("l.csv", "node,label\nmean,cat\nsum,\n", {}, {"mean": "cat"}),
        ("l.csv", "sample,label\nx,cat\n", {}, {"x": "cat"}),
        ("l.classes", "?\n4\n5\n4\n", {}, {2: 4, 3: 5, 4: 4}),
        ("l.classes", "class\n4\n5\n", {}, {1: 4, 2: 5}),
        ("l.csv", "1,owl \n2,NULL\n3,n/a\n4,??\n5,none\n", {}, {1: "owl", 5: "none"}),
        ("l.csv", "1;20,5\n2;19\n", {}, {1: 20.5, 2: 19.0}),
        ("l.csv", "1,1\n2,2\n3,x\n", {"classes": ["1", "2", "x"]}, {1: "1", 2: "2", 3: "x"}),
        ("l.csv", "1,NA\n2,EMEA\n", {"classes": ["NA", "EMEA"]}, {1: "NA", 2: "EMEA"}),
        ("l.csv", "node,label\nFlat # 5,cat\nb,\n", {}, {"Flat # 5": "cat"}),
        (
            "l.csv",
            'node,id,class,text,label\n1,9,x,"a\n# b; c\n",cat\n2,8,y,d # e,dog\n',
            {},
            {1: "cat", 2: "dog"},
        ),
        ("l.csv", 'node,a,b,label\n1,"x,y",5 # z,cat\n2,x,y,dog\n', {}, {1: "cat", 2: "dog"}),
        ("l.csv", "node,label,text\n1,cat,room # 4\n2,,x\n", {}, {1: "cat"}),
    ],
)
def test_labels(file, name, text, options, labels):
    assert repr(sm.read_labels(file(text, name), **options)) == repr(labels)


@pytest.mark.parametrize(
    ("name", "text", "options", "cause"),
    [
        ("l.csv", "1,0\n2,l\n3,l\n", {}, "'l' stands among numbers"),
        ("l.csv", "1,0\n2,1\n3,1q\n", {}, "'1q' stands among numbers"),
        ("l.classes", "x\n1\n2\n1\n", {}, "'x' stands among numbers"),
        ("l.classes", '""\n1\n2\n', {}, "line 1 has no class"),
        ("l.classes", "y\nn\nn\n", {}, "line 1 .* header="),
        ("l.classes", "species\n" + "cat\ndog\n" * 15, {}, "line 1 .* header="),
        ("l.classes", "big cat\ndog\nbig cat\n", {}, "keep lines whole"),
        ("l.csv", "1,cat\n2,dgo\n", {"classes": ["cat", "dog"]}, "did you mean 'dog'"),
        ("l.csv", "#x,cat\ny,dog\n", {}, 'comments=""'),
    ],
)
def test_refused_labels(file, name, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        sm.read_labels(file(text, name), **options)


@pytest.mark.parametrize(
    "names",
    [
        "id source target",
        "Weight Source Target",
        "source target timestamp",
        "index u v",
        "u v w",
        "type to weight from",
    ],
)
@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_a_frame_of_edges_is_read_as_its_file_is(tmp_path, names, library):
    roles = {"source": [1, 2], "u": [1, 2], "from": [1, 2], "target": [2, 3], "v": [2, 3], "to": [2, 3]}
    data = {name: roles.get(name.lower(), [50, 60]) for name in names.split()}
    pd.DataFrame(data).to_csv(tmp_path / "g.csv", index=False)
    module = pytest.importorskip(library)
    frame = module.table(data) if library == "pyarrow" else module.DataFrame(data)
    expected = graph([(1, 2, 50), (2, 3, 60)] if {"w", "weight"} & {*names.lower().split()} else PATH)
    assert content(sm.GraphCut.from_edges(frame)) == content(sm.read_graph(tmp_path / "g.csv")) == expected
