"""What the default predictor promises, on generated data and the digits."""

import pickle
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.datasets import load_digits, make_circles

import submodal as sm

X, Y = load_digits(return_X_y=True)


@pytest.fixture(scope="module")
def digits():
    return sm.GraphCut.from_features(X)


def drawn(truth, count, seed=0):
    nodes = np.random.default_rng(seed).choice(len(truth), count, replace=False)
    return dict(zip(nodes.tolist(), truth[nodes].tolist(), strict=True))


def groups(sizes, within, between):
    chances = between + (within - between) * np.eye(len(sizes))
    graph = nx.stochastic_block_model(sizes, chances, seed=0)
    return sm.GraphCut(graph), np.repeat(range(len(sizes)), sizes)


def accuracy(prediction, truth):
    return np.delete(np.asarray(prediction) == truth, list(prediction.given)).mean()


def calibration_error(prediction, truth):
    sure, right = (
        np.delete(a, list(prediction.given)) for a in (prediction.confidence, np.asarray(prediction) == truth)
    )
    return np.mean(
        [abs(sure[part].mean() - right[part].mean()) for part in np.array_split(np.argsort(sure), 5)]
    )


def flipped(labels, count, seed):
    rng = np.random.default_rng(seed)
    return {
        node: (labels[node] + int(rng.integers(1, 10))) % 10
        for node in rng.choice(list(labels), count, False).tolist()
    }


@pytest.mark.parametrize("between", [0.001, 0.004, 0.015])
def test_probabilities_follow_how_much_the_graph_knows(between):
    gamma, truth = groups([400, 400, 400], 0.015, between)
    found = [sm.predict(gamma, drawn(truth, 120, seed)) for seed in range(4)]
    assert np.mean([calibration_error(each, truth) for each in found]) < 0.08
    assert np.mean([each.held_out_accuracy - accuracy(each, truth) for each in found]) == pytest.approx(
        0, abs=0.08
    )


def test_a_graph_that_says_nothing_gives_about_the_commonest_class():
    gamma, truth = groups([900, 200, 100], 0.01, 0.01)
    for seed in range(3):
        found = sm.predict(gamma, drawn(truth, 100, seed))
        assert (
            accuracy(found, truth)
            > 0.73
            > accuracy(sm.predict(gamma, drawn(truth, 100, seed), "contrast"), truth)
        )
        assert found.expected_accuracy < found.commonest_share + 0.03
    assert f"commonest_share={round(found.commonest_share, 2)}" in repr(found)


def test_a_rare_class_is_not_inflated(digits):
    nodes, errors = sm.select(digits, 100), {"auto": 0, "contrast": 0}
    for digit in range(10):
        for method in errors:
            found = sm.predict(digits, {node: Y[node] == digit for node in nodes}, method)
            errors[method] += np.count_nonzero(np.asarray(found) != (digit == Y))
    assert errors["auto"] < 0.6 * errors["contrast"]


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_separate_rings_overrule_the_linear_experts(form):
    points, truth = make_circles(1000, noise=0.04, factor=0.5, random_state=0)
    assert accuracy(sm.predict(sm.GraphCut.from_features(form(points)), drawn(truth, 20)), truth) > 0.99


def test_features_help_where_neighbours_say_little():
    points = np.random.default_rng(0).normal(size=(1500, 30))
    truth = points[:, :3].sum(axis=1) > 0
    gamma, labels = sm.GraphCut.from_features(points), drawn(truth, 100)
    alone = sm.predict(sm.GraphCut(gamma.adjacency), labels)
    assert accuracy(sm.predict(gamma, labels), truth) > accuracy(alone, truth) + 0.05


@pytest.mark.parametrize("seed", range(2))
def test_slips_are_listed_first_and_do_little_harm(digits, seed):
    labels = drawn(Y, 200, seed)
    wrong = flipped(labels, 20, seed)
    found = sm.predict(digits, labels | wrong)
    first = found.slips().head(30).set_index("node")
    caught = first.loc[first.index.isin(wrong)]
    assert len(caught) >= 16
    assert caught["label"].to_dict().items() <= wrong.items() <= found.labels.items()
    assert np.mean(caught["suggested"] == Y[caught.index]) > 0.8
    assert first["probability"].is_monotonic_increasing
    assert accuracy(found, Y) > 0.94
    assert calibration_error(found, Y) < 0.08


def test_labels_chosen_for_doubt_keep_it_calibrated(digits):
    labels = drawn(Y, 30)
    for _ in range(7):
        doubt = np.argsort(sm.predict(digits, labels).confidence)[:10]
        labels |= {node: Y[node] for node in doubt.tolist()}
    found = sm.predict(digits, labels)
    assert found.held_out_accuracy < 0.95 < accuracy(found, Y)
    assert calibration_error(found, Y) < 0.05
    assert found.expected_accuracy == pytest.approx(accuracy(found, Y), abs=0.03)
    assert f"held_out_estimate={round(found.expected_accuracy, 2)}" in repr(found)
    assert found.commonest_share == pytest.approx(0.1, abs=0.02)


def test_any_labels_on_tiny_graphs_give_probabilities():
    rng = np.random.default_rng(0)
    for _ in range(60):
        size = int(rng.integers(2, 14))
        points, graph = rng.integers(3, size=(size, 2)) + 0.0, nx.gnp_random_graph(size, rng.random(), rng)
        labels = drawn(rng.integers(3, size=size), rng.choice([1, size // 2, size - 1, size]), rng)
        for gamma in sm.GraphCut(graph), sm.GraphCut.from_features(points, graph=graph):
            found = sm.predict(gamma, labels, classes=range(3))
            assert labels.items() <= found.labels.items()
            np.testing.assert_allclose(found.proba.sum(axis=1), 1)


def test_there_is_room_for_a_class_that_no_label_has_shown():
    gamma = sm.GraphCut.from_edges(nx.path_graph(60).edges, nodes=range(61))
    few, many = (sm.predict(gamma, dict.fromkeys(range(count), "a")) for count in (1, 50))
    assert (few.confidence[-2:] < many.confidence[-2:]).all()
    assert many.confidence[-2:] == pytest.approx(1 - many.unseen_share)
    declared = sm.predict(gamma, {0: "a"}, classes=["b", "a", "c"])
    assert set(declared.labels.values()) == {"a"}
    np.testing.assert_allclose(
        declared.proba[-2:], [np.array([0.5, -1, 0.5]) * few.unseen_share + [0, 1, 0]] * 2
    )


def test_one_label_of_each_class_gives_no_estimate():
    found = sm.predict(sm.GraphCut(nx.path_graph(4)), {0: "a", 3: "b"})
    assert (found.held_out_accuracy, len(found.slips()), "estimate" in repr(found)) == (None, 0, False)


def test_many_classes_need_little_more_memory_than_their_result():
    size, classes = 6000, 600
    gamma = sm.GraphCut(sp.kron(sp.eye_array(classes), np.ones((10, 10))) + sp.eye_array(size, k=-15))
    labels = {node: f"class {node // 10}" for node in range(size) if node % 10 == 0 or node % 100 == 1}
    sm.predict(gamma, {0: "a", 99: "b"})
    tracemalloc.start()
    try:
        found = sm.predict(gamma, labels)
        assert tracemalloc.get_traced_memory()[1] < 3 * found.proba.nbytes
    finally:
        tracemalloc.stop()


def test_new_rows_are_classified_one_by_one_and_change_nothing():
    order = np.random.default_rng(0).permutation(len(Y))
    old, new = order[:1400], order[1400:]
    gamma = sm.GraphCut.from_features(X[old])
    prediction = sm.predict(gamma, {node: Y[old[node]] for node in sm.select(gamma, 60)})
    before, found = prediction.proba.copy(), prediction.classify(X[new])
    assert accuracy(found, Y[new]) >= 0.93
    assert calibration_error(found, Y[new]) < 0.08
    np.testing.assert_array_equal(prediction.proba, before)
    alone = pickle.loads(pickle.dumps(prediction)).classify(X[new[5:6]])
    np.testing.assert_allclose(alone.proba, found.proba[5:6], atol=1e-5)
    np.testing.assert_array_equal(prediction.classify(X[old[:200]]).proba, before[:200])


def test_new_rows_keep_the_ids_of_their_frame():
    frame = pd.DataFrame({"size": [1.0, 2, 3, 11, 12, 13], "kind": list("aaabbb")})
    prediction = sm.predict(sm.GraphCut.from_features(frame, 2), {0: "small", 5: "large"})
    new = pd.DataFrame({"size": [12.5, 1.5], "kind": ["b", "a"]}, index=["x", "y"])
    assert prediction.classify(new).labels == {"x": "large", "y": "small"}


def test_a_result_fills_a_column():
    gamma = sm.GraphCut(nx.path_graph(4))
    frame = pd.DataFrame(index=range(4))
    frame["class"], frame["value"] = sm.predict(gamma, {0: "a", 3: "b"}), sm.interpolate(gamma, {0: 0, 3: 3})
    assert frame.round().to_dict("list") == {"class": list("aabb"), "value": [0, 1, 2, 3]}


def test_what_only_the_default_offers_is_refused_elsewhere(digits):
    with pytest.raises(ValueError, match="from_features"):
        sm.predict(sm.GraphCut(nx.path_graph(3)), {0: "a"}).classify([[1.0]])
    fixed = sm.predict(digits, {0: "a"}, "contrast")
    for call in fixed.slips, lambda: fixed.classify(X):
        with pytest.raises(ValueError, match='method="auto"'):
            call()
