"""What the default learner asks."""

import networkx as nx
import numpy as np
import pytest
from kinds import EVERY_KIND
from test_auto import UNTIDY, accuracy, untidy

import submodal as sm
from submodal.learner.methods import sample


def clouds(sizes, spread, seed=0, width=8):
    """A Γ of points around a centre for each class, and the classes."""
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    points = rng.normal(size=(len(truth), width)) + spread * rng.normal(size=(len(sizes), width))[truth]
    return sm.GraphCut.from_features(points), truth


def halves(size=800):
    """Points in a square. Nothing but the answers can tell where the two classes meet."""
    points = np.random.default_rng(0).uniform(-1, 1, (size, 2))
    height = points @ [0.6, 0.8] - 0.2
    return sm.GraphCut.from_features(points), (height > 0).astype(int), abs(height)


def score(gamma, truth, labels):
    found = np.array(list(sm.predict(gamma, labels).labels.values()))
    return np.delete(found == truth, list(labels)).mean()


@pytest.mark.parametrize(
    "gamma", [UNTIDY["pendant nodes"](0)[0], clouds([50] * 4, 2)[0]], ids=["links", "points"]
)
def test_it_starts_as_select_does(gamma):
    assert sm.Learner(gamma, seed=3).ask(25) == sm.select(gamma, 25, seed=3).nodes


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_it_learns_on_every_gamma_and_keeps_to_its_terms(kind):
    size = 28
    costs, known = 1 + np.arange(size) % 3, {node: node % 2 for node in range(20)}
    learner = sm.Learner(EVERY_KIND[kind](0, size), labels=known, candidates=range(size - 1), costs=costs)
    learner.skip([20])
    first = learner.ask(4)
    second = learner.ask(4)
    assert 0 < costs[first].sum() <= 4 >= costs[second].sum() > 0
    assert sorted(first + second + learner.ask(99)) == list(range(21, size - 1))


def test_it_asks_where_the_classes_meet_and_beats_typical_labels():
    gamma, truth, distance = halves()
    learner = sm.Learner(gamma).run(truth.item, 60)
    assert np.median(distance[learner.asked[30:]]) < np.median(distance) / 3
    assert 1 - score(gamma, truth, learner.labels) < 0.75 * (1 - accuracy(gamma, truth, sm.select(gamma, 60)))


@pytest.mark.parametrize("batch", [1, 40])
@pytest.mark.parametrize("shape", ["many components", "hypergraph"])
def test_single_questions_and_large_batches_beat_random_labels(shape, batch):
    gamma, truth = UNTIDY[shape](0)
    rng = np.random.default_rng(0)
    chance = np.mean([accuracy(gamma, truth, rng.choice(len(truth), 60, replace=False)) for _ in range(5)])
    learner = sm.Learner(gamma).run(truth.item, 20).run(truth.item, 40, batch=batch)
    assert score(gamma, truth, learner.labels) > chance


def test_one_wrong_answer_in_ten_leaves_it_above_random_labels_with_the_same_slips():
    leads = []
    for seed, (gamma, truth) in enumerate([clouds([100] * 6, 1), halves()[:2], UNTIDY["many components"](0)]):
        rng, classes = np.random.default_rng(seed), truth.max() + 1
        said = (truth + (rng.random(len(truth)) < 0.1) * rng.integers(1, classes, len(truth))) % classes
        draws = [rng.choice(len(truth), 80, replace=False).tolist() for _ in range(5)]
        chance = np.mean([score(gamma, truth, {node: said.item(node) for node in nodes}) for nodes in draws])
        leads.append(score(gamma, truth, sm.Learner(gamma).run(said.item, 80).labels) - chance)
    assert min(leads) > -0.01
    assert np.mean(leads) > 0.01


def test_it_finds_a_small_class_far_from_its_labels():
    gamma, truth = clouds([400, 400, 15], 3)
    known = {node: truth.item(node) for node in range(0, 800, 25)}
    assert 2 in sm.Learner(gamma, labels=known).run(truth.item, 5).classes


def test_it_finds_many_classes_sooner_than_random_labels():
    gamma, truth = clouds([20] * 40, 1.5, width=16)
    assert len(sm.Learner(gamma).run(truth.item, 60).classes) >= 39  # chance finds 32


def test_a_batch_and_the_pending_questions_are_unlike_each_other():
    graph = nx.disjoint_union(nx.planted_partition_graph(2, 40, 0.5, 0.02, seed=0), nx.caveman_graph(6, 20))
    learner = sm.Learner(graph, labels={node: node // 40 for node in range(0, 80, 2)})
    nodes = learner.ask(3) + learner.ask(1) + learner.ask(2)
    assert sorted(node // 20 for node in nodes) == list(range(4, 10))


def test_a_dear_node_gives_way_to_a_cheap_one_like_it():
    gamma, truth, _ = halves()
    costs = np.where(np.arange(len(truth)) % 2, 10, 1)
    learner = sm.Learner(gamma, costs=costs).run(truth.item, 60)
    assert learner.spent == len(learner.labels) == 60


def test_a_huge_batch_is_filled():
    gamma, truth = clouds([1000] * 3, 2, width=3)
    learner = sm.Learner(gamma).run(truth.item, 30)
    assert len({*learner.ask(2700), *learner.labels}) == 2730


@pytest.mark.parametrize("stop", [10, 35])
def test_a_loaded_learner_goes_on_as_if_it_had_never_stopped(stop, tmp_path):
    gamma, truth = UNTIDY["many components"](0)
    features = np.random.default_rng(0).normal(size=(len(truth), 6)) + np.eye(6)[truth]
    learner = sm.Learner(gamma.adjacency, features=features, seed=5).run(truth.item, stop)
    learner.skip(learner.ask(3)[:1])
    learner.save(tmp_path / "job.db")
    loaded = sm.Learner.load(tmp_path / "job.db")
    assert loaded.run(truth.item, 30).asked == learner.run(truth.item, 30).asked
    assert np.array_equal(loaded.predict(features[:5]).proba, learner.predict(features[:5]).proba)


@pytest.mark.parametrize("batch", [None, 1])
def test_features_of_noise_leave_it_above_random_labels_on_the_links_alone(batch):
    gamma, truth = untidy(0, 6, 130, 0.05, 0.003)
    rng = np.random.default_rng(0)
    learner = sm.Learner(gamma.adjacency, features=rng.normal(size=(len(truth), 30)))
    chance = np.mean([accuracy(gamma, truth, rng.choice(len(truth), 40, replace=False)) for _ in range(5)])
    assert score(learner.gamma, truth, learner.run(truth.item, 40, batch=batch).labels) > chance


def test_a_large_pool_is_sampled_and_its_terms_are_kept(monkeypatch):
    monkeypatch.setattr(sample, "LARGE", 1500)
    monkeypatch.setattr(sample, "SIZE", 500)
    gamma, truth, distance = halves(3000)
    learner = sm.Learner(gamma, candidates=range(0, 3000, 3)).run(truth.item, 50)
    nodes = learner.ask(10) + learner.ask(10)
    assert np.median(distance[nodes]) < 0.6 * np.median(distance)
    assert {node % 3 for node in nodes} == {0}
    assert len({*learner.ask(2000), *nodes, *learner.labels}) == 1000
