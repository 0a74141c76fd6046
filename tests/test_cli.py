"""The command line, as a person and as a program use it."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

import submodal as sm
from submodal.cli import main

ODD_IDS = ["=1+1", "007", 7, "1e5", "NA", "+7", "@home", "-x", -3, "3/4", "SEPT2", "TRUE", "1.0", 10**17 + 1]
ODD_IDS += ["Li, Wei", "a;b", 'say "hi"', "Zoë", "'quoted", "50%", "a # b"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_edgelist(nx.barbell_graph(5, 2), "edges.txt", data=False)
    Path("labels.csv").write_text("node,label\n0,left\n11,right\n5,\n")


@pytest.fixture
def run(capsys):
    def call(line, status=0):
        try:
            returned = main(line.split())
        except SystemExit as stop:
            returned = stop.code
        out, err = capsys.readouterr()
        assert returned == status, err
        if status:
            assert (out, err.count("\n")) == ("", 1)
        return err if status else out

    return call


def read_rows(name, **layout):
    with open(name, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **layout))


def write_rows(name, rows, encoding="utf-8", **layout):
    with open(name, "w", encoding=encoding, newline="") as file:
        csv.writer(file, **layout).writerows(rows)


def test_select_agrees_with_the_library_in_every_format(run):
    chosen = sm.select(sm.read_graph("edges.txt"), budget=3)
    found = json.loads(run("select edges.txt --budget 3 --format json --certify"))
    assert (found["nodes"], found["psi"]) == (chosen.nodes, chosen.psi)
    assert found["certificate"]["upper"] >= chosen.psi
    assert run("select edges.txt -k 3 -f csv").split() == ["node,label", *(f"{node}," for node in chosen)]
    summary = run("select edges.txt -k 3")
    assert f"{chosen.psi:.6g}" in summary
    assert summary.splitlines()[-1].split() == list(map(str, chosen))


def test_select_with_limits(run):
    Path("allowed.txt").write_text("3\n5\n6\n")
    Path("costs.csv").write_text("node,cost\n3,1\n5,2.5\n6,9\n")
    limits = "--labels labels.csv --candidates allowed.txt --costs costs.csv"
    found = json.loads(run(f"select edges.txt -k 3.5 {limits} -f json"))
    assert (sorted(found["nodes"]), found["cost"]) == ([3, 5], 3.5)
    assert json.loads(run("select edges.txt --target 1/3 -f json"))["psi"] >= 1 / 3
    assert json.loads(run("select edges.txt -k 99 -f json"))["psi"] is None


def test_select_says_why_psi_is_zero_and_what_a_positive_one_costs(run):
    nx.write_edgelist(
        nx.disjoint_union_all([nx.path_graph(size) for size in (40, 2, 2)]), "g.txt", data=False
    )
    assert "no label reaches 4 nodes" in run("select g.txt -k 3")
    assert "took 2 of the 3 labels" in run("select g.txt -k 3 --method psi")


def test_psi_of_a_list_a_blank_sheet_and_a_partly_filled_one(run):
    Path("list.txt").write_text("0\n11\n")
    Path("blank.csv").write_text("node,label\n0,\n11,\n")
    expected = sm.psi(sm.read_graph("edges.txt"), [0, 11])
    for name in ("list.txt", "blank.csv", "labels.csv"):
        found = json.loads(run(f"psi edges.txt -l {name} -f json"))
        assert (found["exact"], set(found["witness"])) == (str(expected.exact), expected.witness)


def test_predict_with_a_bound(run):
    gamma, labels = sm.read_graph("edges.txt"), {0: "left", 11: "right"}
    prediction = sm.predict(gamma, labels, method="mincut")
    bound = sm.error_bound(gamma, labels, prediction, phi=2).errors
    line = "predict edges.txt -l labels.csv --method mincut --phi 2"
    assert f"at most {bound}," in run(f"{line} -o out.json")
    found = json.loads(Path("out.json").read_text())
    assert dict(zip(found["node"], found["label"], strict=True)) == prediction.labels
    assert found["bound"]["errors"] == bound
    for _ in range(2):  # a prediction may be overwritten
        run(f"{line} -o out.csv")
    assert sm.read_labels("out.csv") == prediction.labels


def test_hypergraphs(run):
    Path("h.hgr").write_text("2 4\n1 2 3\n3 4\n")
    Path("h.txt").write_text("1 2 3\n3 4\n")
    for source in ("h.hgr", "h.txt --hypergraph", "h.txt --input-format lines"):
        assert json.loads(run(f"select {source} -k 1 -f json"))["nodes"] == [3]


@pytest.mark.parametrize(
    ("name", "saving", "keeps_apostrophes"),
    [
        ("todo.csv", {}, True),
        ("todo.csv", {"delimiter": ";", "encoding": "utf-8-sig"}, True),
        ("todo.csv", {"quoting": csv.QUOTE_ALL}, False),
        ("todo.tsv", {"delimiter": "\t"}, True),
    ],
)
def test_round_trip_through_a_spreadsheet(run, name, saving, keeps_apostrophes):
    write_rows("odd.csv", nx.cycle_graph(ODD_IDS).edges, quoting=csv.QUOTE_ALL)
    run(f"select odd.csv -k {len(ODD_IDS)} -o {name}")
    header, *rows = read_rows(name, delimiter="\t" if name.endswith("tsv") else ",")
    cells = {cell for cell, _ in rows}
    assert {"'=1+1", "'007", "7", "-3", "'3/4", "'SEPT2", "'TRUE", f"'{10**17 + 1}", "Zoë"} <= cells
    assert not [cell for cell in cells - {"-3"} if cell.startswith(tuple("=+-@"))]
    order = json.loads(run(f"select odd.csv -k {len(ODD_IDS)} -f json"))["nodes"]
    assert set(order) == set(ODD_IDS)
    typed = {node: f"class {place}" for place, node in enumerate(order) if node not in ("NA", 7)}
    filled = [
        [
            cell if keeps_apostrophes or node == "'quoted" else cell.removeprefix("'"),
            typed.get(node, ""),
            "ok",
        ]
        for (cell, _), node in zip(rows, order, strict=True)
    ]
    write_rows(name, [[*header, "notes"], *filled[::-1], ["", "", ""]], **saving)
    found = json.loads(run(f"predict odd.csv -l {name} -f json"))
    columns = zip(found["node"], found["label"], found["given"], strict=True)
    assert {node: label for node, label, given in columns if given} == typed


def test_a_class_is_no_formula_either(run):
    Path("labels.csv").write_text("0,=cmd\n11,-1\n")
    run("predict edges.txt -l labels.csv -o out.csv")
    assert {row[1] for row in read_rows("out.csv")[1:]} == {"'=cmd", "-1"}


def test_labels_in_several_rounds(run):
    Path("more.csv").write_text("node,label\n5,middle\n99,far\n")
    line = "predict edges.txt -l labels.csv -l more.csv -f json"
    assert "such as 99" in run(line, 1)
    assert json.loads(run(f"{line} --unknown-nodes ignore"))["classes"] == ["left", "middle", "right"]
    assert json.loads(run(f"{line} --unknown-nodes add"))["node"][-1] == 99


@pytest.mark.parametrize(
    ("line", "text", "status", "cause"),
    [
        ("", "", 2, "COMMAND"),
        ("select edges.txt", "", 2, "--budget"),
        ("select edges.txt -k many", "", 2, "'many' is not a number"),
        ("select edges.txt -k -1", "", 1, "budget must be"),
        ("select edges.txt -k 1 --method best", "", 1, "unknown method"),
        ("select absent.txt -k 1", "", 1, "absent.txt: No such file"),
        ("select x -k 1", "1 2 1\n2 1 2\n", 1, '--combine "sum"'),
        ("select x -k 1", "1 2 3 4\n", 1, "--columns 0,1"),
        ("select edges.txt -k 1 --costs x", "1,dear\n", 1, "price of node 1"),
        ("select edges.txt -k 1 --hypergraph --unweighted", "", 1, "does not apply to the hypergraph"),
        ("select edges.txt -k 1 -o nowhere/out.csv", "", 1, "no folder nowhere"),
        ("select edges.txt -k 1 --plot out.doc", "", 1, ".png"),
        ("predict edges.txt -l x", "node,label\n1,\n", 1, "has a label in x yet"),
        ("predict edges.txt -l x", "a\nb\n", 1, "--label-first 0"),
        ("predict edges.txt -l labels.csv -l x", "0,right\n", 1, "an earlier file says 'left'"),
        ("predict edges.txt -l labels.csv -l x", "3,Left\n", 1, "differ only in case"),
        ("predict edges.txt -l labels.csv --phi 0.5", "", 1, "--phi 0.5 contradicts"),
    ],
)
def test_an_error_is_one_line(run, line, text, status, cause):
    Path("x").write_text(text)
    assert cause in run(line, status)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_inputs_and_filled_sheets_are_not_overwritten(run, encoding):
    write_rows("done.csv", [("node", "label"), (1, "é" if encoding == "utf-8-sig" else "café")], encoding)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "labels in it" in run("select edges.txt -k 2 -o done.csv", 1)
    assert "also an input" in run("select edges.txt -k 2 -o ./edges.txt", 1)
    assert "also an input" in run("predict edges.txt -l labels.csv -o labels.csv", 1)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "text",
    [
        "node,class\n1,cat\n",
        "1 cat\n",
        "cat\ndog\n",
        "node,label,answer\n1,,cat\n",
        "node,label\n1,,cat\n",
        '{"1": "cat"}',
    ],
)
@pytest.mark.parametrize("command", ["select edges.txt -k 2", "predict edges.txt -l labels.csv"])
def test_labels_of_any_form_are_not_overwritten(run, command, text):
    Path("done.csv").write_text(text)
    assert "labels in it" in run(f"{command} -o done.csv", 1)
    assert Path("done.csv").read_text() == text


@pytest.mark.parametrize("output", ["-o o.json", "-o o.tsv", "-o o.txt -f summary", "--plot o.svg"])
@pytest.mark.parametrize("command", ["select -k 2", "psi -l labels.csv", "predict -l labels.csv"])
def test_a_second_run_is_as_the_first(run, command, output):
    assert run(f"{command} edges.txt {output}") == run(f"{command} edges.txt {output}")


@pytest.mark.parametrize(("failure", "status"), [(OSError(28, "No space left"), 1), (KeyboardInterrupt, 130)])
def test_a_failed_write_leaves_the_old_file(run, monkeypatch, failure, status):
    def write_half(path, text, encoding):
        path.write_bytes(text[:5].encode(encoding))
        raise failure

    run("select edges.txt -k 1 -o todo.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    monkeypatch.setattr(Path, "write_text", write_half)
    run("select edges.txt -k 2 -o todo.csv", status)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_demo(run):
    found = json.loads(run("demo --format json"))
    ours, chance = found["selected"], found["random"]
    assert found["audit"]["errors"] <= found["audit"]["bound"] <= 0.02 * found["nodes"]
    assert ours["errors"] <= ours["bound"] < chance["bound"]
    assert chance["errors"] <= chance["bound"]
    assert ours["psi"] > chance["psi"]
    header, row = (re.split(r"  +", line) for line in run("demo").splitlines()[4:6])
    shown = dict(zip(header, row, strict=True))
    assert (shown["Ψ bound"], shown["true errors"]) == (str(ours["bound"]), str(ours["errors"]))


def test_help_loads_no_library_and_survives_an_ascii_locale():
    command = [sys.executable, "-X", "importtime", "-m", "submodal", "psi", "--help"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "Ψ" in done.stdout.decode()
    assert b"numpy" not in done.stderr


def test_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "submodal", "psi", "edges.txt", "-l", "labels.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_a_public_file_as_it_is(run, data):
    Path("graph.txt").symlink_to(data / "graphs/ca-GrQc.txt")
    found = json.loads(run("select graph.txt --budget 400 --method psi -f json"))
    assert len(set(found["nodes"])) == 400
    assert found["psi"] == sm.psi(sm.read_graph("graph.txt"), found["nodes"]).value > 0
