"""Saving and loading a learner."""

import enum
import io
import json
import shutil
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from ipaddress import ip_address
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple
from uuid import UUID

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.tree import DecisionTreeClassifier

import submodal as sm
from submodal import functions
from submodal.relational import RDN, STRATEGIES, Strategy, latent_groups

FIXTURES = Path(__file__).parent / "fixtures"


class Color(enum.Enum):
    RED = "red"


class Point(NamedTuple):
    x: int
    y: int


class Balance(sm.Gamma):
    def evaluate(self, subset):
        return min(len(subset), len(self.nodes) - len(subset))


VALUES = [
    *(-1, 10**30, True, 2.5, float("inf"), 1j, Fraction(1, 3), Decimal("0.10")),
    *("007", "", "é\n\udc80", b"\xff", (), (1, ("a", None)), frozenset({"a", 2}), Color.RED),
    *(date(2020, 1, 2), datetime(2020, 1, 2, 3, tzinfo=UTC), time(1, 2), timedelta(-1, 2, 3)),
    *(pd.Timestamp(1), pd.Timedelta(7), pd.Period("2020Q1"), pd.Interval(0, 1.5), np.datetime64("2021-05")),
    *(UUID(int=5), ip_address("192.0.2.1"), Path("a/b"), PurePosixPath("c"), PureWindowsPath("C:/d")),
]
NODES = list("abcdef")


def gammas():
    rng = np.random.default_rng(0)
    graph = sm.GraphCut.from_edges([(u, v, rng.random()) for u, v in ["ab", "bc", "cd", "de", "ef", "ad"]])
    hypergraph = sm.HypergraphCut(map(list, ["abc", "cde", "ef", "ef"]), [1, 0.1, 2, 3], NODES[::-1])
    gaussian = sm.MutualInformation.from_samples(rng.normal(size=(9, 6)).cumsum(axis=1), nodes=NODES)
    facility = functions.FacilityLocation(rng.random((4, 7)), [*NODES, "unused"])
    return {
        "graph": graph,
        "hypergraph": hypergraph,
        "cut": graph + hypergraph / 3,
        "gaussian": gaussian,
        "discrete": sm.MutualInformation.from_samples(rng.integers(3, size=(20, 6)), True, nodes=NODES),
        "facility": sm.Symmetrized(facility, NODES),
        "concave": sm.Symmetrized(functions.ConcaveOfModular(rng.random((2, 6)), "log1p", NODES)),
        "coverage": sm.Symmetrized(functions.Coverage({v: {i // 2, i // 3} for i, v in enumerate(NODES)})),
        "sum": 0.3 * gaussian + hypergraph,
    }


def state(learner):
    facts = "method", "labels", "asked", "pending", "skipped", "spent", "budget"
    return learner.gamma.nodes, *(getattr(learner, fact) for fact in facts)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "learner.db"


def assert_goes_on_alike(learner, path, **code):
    learner.save(path)
    loaded = sm.Learner.load(path, **code)
    assert state(loaded) == state(learner)
    assert loaded.ask(2) == learner.ask(2) != []
    assert np.array_equal(loaded.predict().proba, learner.predict().proba)
    return loaded


@pytest.mark.parametrize("kind", gammas())
def test_every_built_in_gamma_is_saved(kind, path):
    gamma = gammas()[kind]
    learner = sm.Learner(gamma, labels={"a": 0, "f": 1}, costs=[1, 1, 0.5, 2, 1, 1], budget=4, slack=0.1)
    loaded = assert_goes_on_alike(learner, path).gamma
    assert [loaded(NODES[:size]) for size in range(7)] == [gamma(NODES[:size]) for size in range(7)]


@pytest.mark.parametrize("strategy", [*STRATEGIES, Strategy(relink=True, ensemble=np.int64(3))], ids=str)
def test_every_strategy_goes_on_alike(strategy, path):
    network = latent_groups()
    options = {"features": sp.csr_array(network.features), "candidates": range(200), "seed": 5}
    learner = sm.Learner(network.graph, "ral", strategy=strategy, model=RDN(homophily=1, seed=3), **options)
    learner.run(network.labels.item, 20, batch=10).skip(learner.ask(3)[:1])
    assert_goes_on_alike(learner, path)


def test_the_coding_of_features_is_saved(path):
    numbers = np.arange(12.0)
    frame = pd.DataFrame({"size": numbers, "band": pd.cut(numbers, 3), ("a", 1): ["x", None, "y"] * 4})
    learner = sm.Learner(nx.path_graph(12), "ral", features=frame, labels={0: "a", 11: "b"}, model="bayes")
    loaded = assert_goes_on_alike(learner, path)
    other = {"graph": nx.cycle_graph(8), "features": frame[4:].reset_index(drop=True)}
    assert np.array_equal(loaded.fit().predict_proba(**other), learner.fit().predict_proba(**other))


def test_features_are_saved_and_classify_new_rows(path):
    rng = np.random.default_rng(0)
    kind = rng.choice(["red", "blue"], 120)
    frame = pd.DataFrame({"size": rng.normal(size=120) + 6 * (kind == "red"), "shade": kind}, range(7, 127))
    learner = sm.Learner(features=frame[:100]).run(lambda node: frame.shade[node], 12)
    loaded = assert_goes_on_alike(learner, path)
    assert loaded.predict(frame[100:]).labels == frame.shade[100:].to_dict()
    assert np.array_equal(loaded.predict(frame[100:]).proba, learner.predict(frame[100:]).proba)
    (again := sm.Learner(features=frame[:100])).save(path)
    assert again.labels == learner.labels


def test_ids_and_classes_keep_their_values_and_types(path):
    sm.Learner(nx.path_graph(VALUES), labels=VALUES[::-1], classes=VALUES).save(path)
    pairs = list(sm.Learner.load(path).labels.items())
    assert pairs == list(zip(VALUES, VALUES[::-1], strict=True))
    assert [(type(node), type(label)) for node, label in pairs] == [
        (type(node), type(label)) for node, label in zip(VALUES, VALUES[::-1], strict=True)
    ]


def test_numpy_scalars_and_named_tuples_come_back_as_their_equals(path):
    values = [
        np.int64(3),
        np.float32(0.1),
        np.float64(0.3),
        np.str_("a"),
        np.True_,
        Point(1, 2),
        np.bytes_("b"),
    ]
    sm.Learner(nx.path_graph(values), labels=dict(zip(values, values, strict=True))).save(path)
    assert sm.Learner.load(path).labels == dict(zip(values, values, strict=True))


def test_a_value_that_cannot_be_saved_leaves_the_old_file(path):
    (learner := sm.Learner(nx.path_graph(3))).save(path)
    learner.tell({0: object()})
    with pytest.raises(ValueError, match="of type object, cannot be saved"):
        learner.save(path)
    assert sm.Learner.load(path).labels == {}


@pytest.mark.parametrize(
    "make",
    [Balance, lambda nodes: sm.Symmetrized(lambda part: len(part) ** 0.5, nodes), lambda v: 2 * Balance(v)],
)
def test_a_users_gamma_is_passed_again(make, path):
    learner = sm.Learner(make(NODES), labels={"b": 1}, candidates=["a", "c", "d", "e"])
    assert_goes_on_alike(learner, path, gamma=make(NODES))
    turned = sm.Learner.load(path, gamma=make(NODES[::-1]))
    assert (turned.labels, sorted(turned.ask(9))) == ({"b": 1}, list("acde"))
    with pytest.raises(ValueError, match=r"^this learner's Γ is your own code"):
        sm.Learner.load(path)
    with pytest.raises(ValueError, match="only one has 'a'"):
        sm.Learner.load(path, gamma=make(NODES[1:]))


def test_a_classifier_is_passed_again(path):
    tree, network = DecisionTreeClassifier(max_features=1), latent_groups()
    options = {"strategy": Strategy(ensemble=2), "model": RDN(tree, em_steps=1, sweeps=2)}
    learner = sm.Learner(network.graph, "ral", labels=dict(enumerate(network.labels[:40])), **options)
    assert_goes_on_alike(learner, path, classifier=tree)
    with pytest.raises(ValueError, match=r"^this learner uses the classifier DecisionTreeClassifier"):
        sm.Learner.load(path)


@pytest.mark.parametrize("name", ["learner-v1-{}.zip", "learner-v2-{}.db"])
@pytest.mark.parametrize("kind", gammas())
def test_old_files_of_each_gamma_still_load(kind, name):
    learner = sm.Learner.load(FIXTURES / name.format(kind))
    assert state(learner)[1:] == ("psi", {"a": "x"}, ["b", "c"], ["c"], ["b"], 1.5, 4)
    assert learner.gamma(["a", "c"]) == pytest.approx(gammas()[kind](["a", "c"]))
    assert sorted(learner.ask(9)) == ["d", "e"]


def test_the_version_2_file_with_links_a_table_and_an_open_audit_still_loads():
    learner = sm.Learner.load(FIXTURES / "learner-v2-features.db")
    assert (learner.method, len(learner.labels), learner.spent, learner.budget) == ("auto", 25, 26, 40)
    assert learner.classes == ["low", "high"]
    rows = pd.DataFrame({"size": [3, 80], "shade": ["red", "blue"], "note": ["ripe fruit", "cold stone"]})
    assert learner.predict(rows).labels == {0: "low", 1: "high"}
    (audit,) = learner.audits
    assert (len(audit.checked), audit.done) == (3, False)
    assert len(audit.run(lambda node: "low" if node < 20 else "high").checked) == 5
    assert len(learner.ask(3)) == 3


def test_the_version_1_file_of_a_relational_learner_still_loads():
    learner = sm.Learner.load(FIXTURES / "learner-v1-ral.zip")
    labels = {VALUES[0]: Color.RED, VALUES[5]: ("b", 2)}
    assert state(learner) == (tuple(VALUES), "ral", labels, VALUES[5:8], [VALUES[7]], [VALUES[6]], 3, 5)
    assert len(learner.ask(9)) == 2
    other = pd.DataFrame({"size": [0, 29], "kind": ["u", "v"]})
    assert learner.fit().predict(nx.empty_graph(2), features=other).labels[0] == Color.RED


@pytest.mark.parametrize("name", ["learner-v1-graph.zip", "learner-v2-graph.db"])
def test_a_cut_or_flipped_file_is_refused_or_harmless(name, path):
    content, expected = (FIXTURES / name).read_bytes(), sm.Learner.load(FIXTURES / name)
    used = np.flatnonzero(list(content))[::5].tolist()
    flipped = [content[:i] + bytes([content[i] ^ 1 << i % 8]) + content[i + 1 :] for i in used]
    messages = []
    for damaged in [content[:size] for size in range(0, len(content), len(content) // 50)] + flipped:
        path.write_bytes(damaged)
        try:
            loaded = sm.Learner.load(path)
        except ValueError as error:
            messages.append(str(error))
        else:
            assert state(loaded) == state(expected)
            assert (loaded.gamma.adjacency != expected.gamma.adjacency).nnz == 0
    assert len(messages) > len(used) / 2
    assert all("learner.db' is damaged" in message or "version" in message for message in messages)


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("learner-v*")), ids=lambda file: file.stem)
def test_every_old_file_can_be_saved_over_itself_by_two_people(fixture, path):
    shutil.copy(fixture, path)
    one, two = sm.Learner.load(path), sm.Learner.load(path)
    assert path.read_bytes() == fixture.read_bytes()
    one.tell({one.pending[0]: one.classes[0]})
    two.budget += 1
    for learner in (one, two, one):
        learner.save(path)
    assert state(sm.Learner.load(path)) == state(one) == state(two)
    assert (one.pending, one.budget) == ([], sm.Learner.load(fixture).budget + 1)
    assert list(path.parent.iterdir()) == [path]


def test_the_first_days_cell_does_not_destroy_a_version_1_file(path):
    shutil.copy(FIXTURES / "learner-v1-graph.zip", path)
    with pytest.raises(ValueError, match=r"may hold answers.*Learner\.load"):
        sm.Learner(gammas()["graph"]).save(path)
    assert path.read_bytes() == (FIXTURES / "learner-v1-graph.zip").read_bytes()


def test_version_1_labels_do_not_meet_the_rule_for_classes_again(path):
    labels = [[0, "?"], [3, "cat"], [4, "Cat "]]
    edited(
        path, {"labels": labels, "priced": False, "asked": []}, {"0.npy": npy(np.array([np.inf, *[1] * 5]))}
    )
    sm.Learner.load(path).save(path)
    learner = sm.Learner.load(path)
    assert {"a": "?", "d": "cat", "e": "Cat "}.items() <= learner.predict().labels.items()
    learner.forget(["a"])
    assert "a" in learner.ask(4)


def edited(path, entries, members):
    with zipfile.ZipFile(FIXTURES / "learner-v1-graph.zip") as source, zipfile.ZipFile(path, "w") as target:
        members = {"learner.json": json.dumps(json.loads(source.read("learner.json")) | entries), **members}
        for name in source.namelist():
            target.writestr(name, members.get(name) or source.read(name), zipfile.ZIP_DEFLATED)


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("entries", "members", "message"),
    [
        ({"labels": [[0, {"fraction": "1e999999999"}]]}, {}, "damaged"),
        ({}, {"0.npy": bytes(2**25)}, "more than 250 times its size"),
        ({"asked": [5]}, {}, "damaged.*no price"),
        ({"format": "other"}, {}, "not a saved learner"),
        ({"asked": [1, 1]}, {}, "damaged.*twice"),
        ({"labels": [[6, "x"]]}, {}, "damaged.*does not exist"),
        ({"labels": [[0, {"enum": ["theirs", "Mood", "SAD"]}]]}, {}, "^the file holds Mood.SAD"),
        ({"budget": -1}, {}, "damaged.*budget"),
        ({}, {"0.npy": npy(np.ones(1))}, "damaged"),
        ({}, {"0.npy": npy(np.array([None] * 6))}, "damaged.*pickle"),
        ({}, {"2.npy": npy(np.full(12, 99))}, "damaged.*indices"),
    ],
)
def test_an_edited_file_is_refused(entries, members, message, path):
    edited(path, entries, members)
    with pytest.raises(ValueError, match=message):
        sm.Learner.load(path)


def test_a_missing_file_is_not_called_damaged(path):
    with pytest.raises(FileNotFoundError):
        sm.Learner.load(path)


def test_a_file_of_another_kind_is_not_written_over(path):
    path.write_text("node,label\na,cat\n")
    with pytest.raises(ValueError, match=r"not a saved learner.*left as it is"):
        sm.Learner(nx.path_graph(3)).save(path)
    assert path.read_text() == "node,label\na,cat\n"
