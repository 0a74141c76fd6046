import networkx as nx
import numpy as np
import pandas as pd
import pytest

import submodal as sm
from submodal._inputs.align import align_all, align_numbers
from submodal._inputs.classes import read_classes
from submodal._inputs.labels import encode, encode_all, read_answers, recode
from submodal._inputs.nodes import Nodes
from submodal.functions import ConcaveOfModular, FacilityLocation

LETTERS, NUMBERS = Nodes("abcde"), Nodes(range(7))


@pytest.fixture(params=["pandas", "polars", "pyarrow"])
def frame(request):
    library = pytest.importorskip(request.param)
    return library.table if request.param == "pyarrow" else library.DataFrame


@pytest.mark.parametrize(
    "given",
    [
        {1, 4},
        np.isin(np.arange(7), [1, 4]),
        [False, True, False, False, True, False, False],
        pd.Series(np.isin(np.arange(7), [2, 5]), index=range(6, -1, -1)),
        pd.Series([1, 4]),
        pd.Series({1: "cat", 4: "dog", 5: None}),
        pd.Series([None, "cat", None, "?", "dog", None, None]),
        {1: "cat", 4: "dog", 5: None},
        dict.fromkeys([1, 4]),
    ],
)
def test_node_sets(given):
    assert np.flatnonzero(NUMBERS.mask(given)).tolist() == [1, 4]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([True, False], "an entry for each"),
        (np.array([0, 1, 0, 0, 1, 0, 0]), "mask of 0 and 1"),
        ([0, 1, 0, 0, 1, 0, 0], "mask of 0 and 1"),
        (pd.Series({3: 0, 5: 1}), "values or its index"),
        (pd.Series([0, 1, 0, 0, 1, 0, 0]), "values or its index"),
        (pd.Series({3: True, 5: False}), "mask or classes"),
        (pd.Series(["1", "4"]), "did you mean 1"),
        (pd.DataFrame({0: [1], 1: [2]}), "column called 'node'"),
        (range(10**30), "too many"),
    ],
)
def test_unclear_node_sets_are_refused(given, message):
    with pytest.raises(ValueError, match=message):
        NUMBERS.positions(given)


def test_truth_values_can_be_nodes():
    assert Nodes([True, False]).positions([False]).tolist() == [1]


def test_frames_of_any_library(frame):
    filled = frame({"node": ["d", "a", "b"], "cost": [1.0, 2.0, 3.0], "label": [7, 5, None]})
    codes, classes = encode(LETTERS, filled)
    assert (codes.tolist(), classes) == ([0, -1, -1, 1, -1], [5, 7])
    assert LETTERS.positions(filled).tolist() == [3, 0]
    assert LETTERS.positions(filled["node"]).tolist() == [3, 0, 1]
    np.testing.assert_equal(align_numbers(LETTERS, filled, "costs"), [2, 3, np.nan, 1, np.nan])
    assert encode(LETTERS, frame({"node": ["a"], "cost": [1.0], "species": ["cat"]})).classes == ["cat"]
    with pytest.raises(ValueError, match="which of the columns"):
        encode(LETTERS, frame({"node": ["a"], "cost": [1.0]}))


def test_values_follow_their_ids():
    assert align_all(["b", "a"], {"a": 9, "b": 16, "c": 0}, "weights") == [16, 9]
    with pytest.raises(ValueError, match="no entry for node 'b'"):
        align_all(["b", "a"], {"a": 9}, "weights")
    with pytest.raises(ValueError, match="node 'a' has 'dear'"):
        align_numbers(LETTERS, {"b": pd.NA, "a": "dear"}, "costs")
    with pytest.raises(ValueError, match="two different costs"):
        align_numbers(LETTERS, pd.Series([1, 2], ["a", "a"]), "costs")


def test_the_rule_for_classes():
    assert read_classes(["cat ", "", " ?", "N/A", "NA", "none"]) == ["cat", None, None, None, None, "none"]
    assert read_classes(["NA", "EU", "AS"]) == ["NA", "EU", "AS"]
    assert read_classes(["Aa", "AA", "A-", "A", -1, 1]) == ["Aa", "AA", "A-", "A", -1, 1]
    assert read_classes(["?", "Cat"], known=["?", "cat", "Cat"]) == ["?", "Cat"]
    for one, other in [("cat", "Cat"), (1, "1"), (1, "1.0"), (True, "true"), ("top up", "top_up")]:
        with pytest.raises(ValueError, match="differ only"):
            read_answers(LETTERS, {"a": other}, [one])
    with pytest.raises(ValueError, match="'NA' may be a class"):
        read_classes(["YES", "NO", "NA"])


def test_declared_classes():
    coded = encode(LETTERS, {"a": "cat ", "b": "?"}, ["dog", "cat"])
    assert (coded.codes.tolist(), coded.classes) == ([1, -1, -1, -1, -1], ["dog", "cat"])
    assert recode(coded, ["cat"]).tolist() == [0, -1, -1, -1, -1]
    assert recode(coded, ["bird", "fish"])[0] == 2
    with pytest.raises(ValueError, match="did you mean 'dog'"):
        encode(LETTERS, {"a": "dgo"}, ["dog", "cat"])


def test_minus_one_is_no_gap():
    for full in (np.array([0, -1, -1, 1, -1]), pd.Series([0, -1, -1, 1, -1], list("abcde"))):
        with pytest.raises(ValueError, match="None or NaN"):
            encode(LETTERS, full)
        assert encode_all(LETTERS, full, "truth").classes == [-1, 0, 1]
    assert encode(LETTERS, [1, -1, -1, 1, -1]).classes == [-1, 1]
    assert encode(LETTERS, [0, -1, None, 1, -1]).classes == [-1, 0, 1]


def test_measurements_are_refused_and_many_classes_are_not():
    nodes, rng = Nodes(range(1000)), np.random.default_rng(0)
    for values in ([21.3, 19.8, 25.1], rng.normal(20, 3, 900).round(1), rng.integers(10**6, size=200)):
        with pytest.raises(ValueError, match="interpolate"):
            encode(nodes, dict(enumerate(values)))
    for values in (range(77), range(0, 7700, 100), np.arange(500.0), map(str, range(77)), [0.5, 1.5, 2.5]):
        labels = dict(enumerate(values))
        assert len(encode(nodes, labels).classes) == len(labels)


def test_names_are_matched_and_not_laid_over():
    for weights in ({"x": 4, "y": 25}, pd.Series({"x": 4, "y": 25}), pd.DataFrame({"x": [4], "y": [25]})):
        assert ConcaveOfModular(weights, nodes=["y", "x"])({"x"}) == 2
    assert ConcaveOfModular(pd.Series([4, 25]), nodes=["y", "x"])({"x"}) == 5
    square = pd.DataFrame([[2, 1, 0], [1, 2, 0], [0, 0, 9]], list("xyz"), list("xyz"))
    for kind, value in [(sm.GraphCut, 0), (sm.MutualInformation, 0), (FacilityLocation, 9)]:
        assert kind(square, nodes=list("zxy"))({"z"}) == pytest.approx(value)
    assert sm.HypergraphCut.from_incidence(square, nodes=list("zxy"))({"z"}) == 0


def test_matrices_in_frames_of_any_library(frame):
    square = frame({"x": [2.0, 1, 0], "y": [1.0, 2, 0], "z": [0.0, 0, 9]})
    indexed = square.set_axis(square.columns) if isinstance(square, pd.DataFrame) else square
    assert sm.GraphCut(indexed)({"x"}) == 1
    assert sm.MutualInformation(square, list("zyx"))({"x"}) == pytest.approx(np.log(4 / 3) / 2)
    assert sm.MutualInformation.from_samples(square, discrete=True)({"z"}) > 0
    assert ConcaveOfModular(square)({"z"}) == 3
    assert sm.HypergraphCut.from_incidence(square)({0}) == 2
    ratings = frame({"user": [1, 1], "item": ["x", "y"], "stars": [5, 4]})
    assert sm.HypergraphCut.from_ratings(ratings["user"], ratings["item"], ratings["stars"])({"x"}) == 1


def test_an_edge_index_and_frames_that_only_look_indexed():
    assert sm.GraphCut.from_edges(np.array([[0, 1, 1, 2], [1, 0, 2, 1]]), nodes=range(4))({1}) == 2
    assert sm.GraphCut.from_edges(np.array([[0, 1, 5], [1, 2, 7]]))({1}) == 12
    for names in (["id", "friend", "weight"], [0, 1, "weight"], ["a", "b", "km"]):
        assert sm.GraphCut.from_edges(pd.DataFrame([[0, 1, 5], [1, 2, 7]], columns=names))({1}) == 12


def test_igraph():
    igraph = pytest.importorskip("igraph")
    graph = igraph.Graph(4, [(0, 1), (1, 0), (1, 2)], edge_attrs={"weight": [2, 0.5, None]})
    assert (sm.GraphCut(graph).nodes, sm.GraphCut(graph)({1})) == ((0, 1, 2, 3), 3.5)
    graph.vs["name"] = list("wxyz")
    assert sm.GraphCut(graph, weight=None)({"x"}) == 3
    with pytest.raises(ValueError, match="no edge has the attribute 'km'"):
        sm.GraphCut(graph, weight="km")


def test_a_filled_in_selection_is_labels():
    gamma = sm.GraphCut.from_edges([("a", "b"), ("b", "c"), ("x", "y")])
    sheet = sm.select(gamma, 2, method="psi").to_frame().assign(label=["cat", "dog"])
    assert sm.predict(gamma, sheet).given == set(sheet.node)


def test_edges_with_named_fields_are_read_by_name():
    frame = pd.DataFrame({"weight": [0.5, 2], "target": [2, 3], "source": [1, 2]})
    batch = pytest.importorskip("pyarrow").RecordBatch.from_pandas(frame)
    for rows in (frame.to_dict("records"), frame.to_records(index=False), batch):
        gamma = sm.GraphCut.from_edges(rows)
        assert (gamma.nodes, gamma([1]), gamma([3])) == ((1, 2, 3), 0.5, 2)
    with pytest.raises(ValueError, match="edge 0"):
        sm.GraphCut.from_edges(iter(frame.to_dict("records")))


def test_classes_from_numpy_are_plain():
    assert repr(encode(LETTERS, dict(zip("ab", np.array([1.5, 2]), strict=True))).classes) == "[1.5, 2.0]"


def test_an_edge_index_of_lists():
    path = sm.GraphCut.from_edges([[0, 1, 2, 3], [1, 2, 3, 4]])
    assert [path([node]) for node in path.nodes] == [1, 2, 2, 2, 1]


def test_minus_one_in_an_array_of_text():
    path = sm.GraphCut(nx.path_graph(4))
    with pytest.raises(ValueError, match="None or NaN"):
        sm.predict(path, np.array(["cat", -1, -1, "dog"]))


@pytest.mark.parametrize("names", [["Node", "Label"], ["node_id", "class"]])
def test_only_the_filled_rows_of_a_frame_are_labeled(names):
    path, frame = sm.GraphCut(nx.path_graph(4)), pd.DataFrame([(3, "cat"), (1, None)], columns=names)
    assert path.positions(frame).tolist() == [3]
    assert path.positions(frame.set_index(names[0]).rename_axis("node")).tolist() == [3]


def test_predictions_are_no_answers():
    gamma = sm.GraphCut(nx.path_graph(9))
    prediction = sm.predict(gamma, {0: "left", 8: "right"})
    frame = prediction.to_frame()
    for labels in (prediction, frame, sm.Audit(prediction, 2)):
        with pytest.raises(ValueError, match="labels are predictions"):
            sm.Learner(gamma, labels=labels)
    with pytest.raises(ValueError, match="labels are predictions"):
        sm.error_bound(gamma, frame, prediction, phi=1)
    again = sm.predict(gamma, frame)
    assert (again.labels, again.given) == (prediction.labels, {0, 8})
    assert sm.Learner(gamma, labels=frame[frame["given"]]).labels == {0: "left", 8: "right"}


@pytest.mark.parametrize(
    "known", [{3: "dog"}, pd.Series({3: "dog"}), pd.DataFrame({"node": [3, 4], "label": ["dog", None]})]
)
def test_an_audit_takes_known_classes_in_any_form(known):
    audit = sm.Audit(dict.fromkeys(range(9), "cat"), 9, labeled=known)
    assert audit.labels[3] == "dog"
    assert set(audit.ask(9)) == set(range(9)) - {3}
    assert 3 not in sm.Audit(dict.fromkeys(range(9), "cat"), 9, labeled=pd.Series([3])).ask(9)


def test_a_feature_called_node_is_no_id_in_a_new_row():
    table = pd.DataFrame({"node": ["a", "b"] * 20, "load": np.arange(40.0) % 7})
    prediction = sm.predict(sm.GraphCut.from_features(table), dict(enumerate("xy" * 6)))
    assert prediction.classify(table.iloc[[21]]).labels == {21: "y"}
