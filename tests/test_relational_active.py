"""The generator, resampling, the utility, the strategies and their evaluation."""

from math import exp, log

import joblib
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import submodal as sm
from submodal import relational
from submodal.relational import RDN, STRATEGIES, LabeledNetwork, Strategy, latent_groups, learning_curves
from submodal.relational.active.alfnet import across_clusters, most_disputed
from submodal.relational.active.strategies import Round
from submodal.relational.data.pool import Pool
from submodal.relational.data.resampling import training_copy
from submodal.relational.evaluation import auc
from submodal.relational.models.em import learn

NET = latent_groups(seed=0)
KNOWN = dict(enumerate(NET.labels[:30].tolist()))


def degree(graph):
    return graph.nnz / graph.shape[0]


@pytest.mark.parametrize(
    ("preset", "expected"),
    [("synthetic", (10.8, 0.5)), ("addhealth-like", (7.5, 0.31)), ("imdb-like", (3.5, 0.17))],
)
def test_presets_have_their_degree_and_autocorrelation(preset, expected):
    networks = [latent_groups(preset, seed=seed) for seed in range(40)]
    found = [(degree(net.graph), relational.autocorrelation(net.graph, net.labels)) for net in networks]
    assert np.mean(found, axis=0) == pytest.approx(expected, rel=0.05, abs=0.03)
    assert degree(latent_groups(preset, nodes=10_000).graph) == pytest.approx(expected[0], rel=0.05)


def test_autocorrelation_is_pearsons():
    expected = np.corrcoef(NET.labels[np.array(NET.graph.nonzero())])[0, 1]
    assert relational.autocorrelation(NET.graph, NET.labels) == pytest.approx(expected)


@pytest.mark.parametrize(("relink", "least_degree"), [(False, 0.55), (True, 0.93)])
def test_resampling_roughly_keeps_degree_and_autocorrelation(relink, least_degree):
    ratios = []
    for seed in range(20):
        net = latent_groups(seed=seed)
        copy = relational.resample(net.graph, net.labels, net.features, relink=relink, seed=seed)
        assert (copy.graph != copy.graph.T).nnz == 0 == copy.graph.diagonal().sum()
        before, after = (relational.autocorrelation(each.graph, each.labels) for each in (net, copy))
        ratios.append((degree(copy.graph) / degree(net.graph), after / before))
    degrees, autocorrelations = np.mean(ratios, axis=0)
    assert least_degree < degrees < 1.05
    assert 0.7 < autocorrelations < 1.1


def test_a_resample_is_made_of_induced_connected_subgraphs():
    graph = nx.relabel_nodes(nx.barabasi_albert_graph(300, 2, seed=0), str)
    graph.add_edges_from(("0", node) for node in list(graph)[1:200])  # a hub takes another path
    copy = relational.resample(graph, {"0": "hub"}, subgraph_size=6)
    pieces = nx.from_scipy_sparse_array(copy.graph)
    assert [len(piece) for piece in nx.connected_components(pieces)] == [6] * 50
    for piece in nx.connected_components(pieces):
        named = nx.relabel_nodes(pieces.subgraph(piece), copy.origin.__getitem__)
        assert nx.utils.edges_equal(named.edges, graph.subgraph(named).edges)
    assert copy.labels == {place: "hub" for place, node in enumerate(copy.origin) if node == "0"}


def test_a_training_copy_is_drawn_again_when_it_lacks_a_class():
    pool, codes, rng = Pool.read(NET.graph, None), np.r_[0, 1, np.full(248, -1)], np.random.default_rng(0)
    copies = [training_copy(pool, codes, 25, False, rng) for _ in range(40)]
    assert np.mean([{0, 1} <= set(copy.origin) for copy in copies]) > 0.9


@pytest.mark.filterwarnings("error")
def test_a_resample_that_lacks_a_class_still_gives_a_model():
    pool, recipe, rng = Pool.read(nx.empty_graph(2), None), RDN(), np.random.default_rng(0)
    fit = learn(recipe, pool.graph, np.array([0, 0]), 2, rng)
    assert fit.infer(recipe, pool.graph, np.array([0, -1]), rng)[0, 1] > 0.9


def kl(p, q):
    return p * log(p / q) + (1 - p) * log((1 - p) / (1 - q))


def test_wdd_on_a_worked_example():
    graph = nx.Graph(["ab", "bc", "cd"])
    graph.add_node("e")
    proba = [[0.9, 0.6, 0.2, 1.0, 0.3], [0.8, 0.7, 0.1, 1.0, 0.8]]  # the means without d are 0.5 and 0.6

    def parts(d):
        v = [d(0.9, 0.5) + d(0.8, 0.6), d(0.6, 0.5) + d(0.7, 0.6), d(0.2, 0.5) + d(0.1, 0.6)]
        c = [
            exp(-d(0.9, 0.6) - d(0.8, 0.7)),
            exp(-d(0.6, 0.9) - d(0.7, 0.8)) + exp(-d(0.6, 0.2) - d(0.7, 0.1)),
            exp(-d(0.2, 0.6) - d(0.1, 0.7)) + exp(-d(0.2, 0.999) - d(0.1, 0.999)),
        ]
        return np.array([*v, d(0.3, 0.5) + d(0.8, 0.6)]), np.array([*c, 0])

    def found(**form):
        utility = relational.wdd(graph, proba, ["d"], **form)
        assert utility[3] == 0
        return pytest.approx(np.delete(utility, 3))

    v, c = parts(kl)
    assert found() == v * c
    assert found(confident=False) == (v.max() - v) * c
    assert found(consistent=False) == v * (c.max() - c)
    assert found(confident=False, consistent=False) == (v.max() - v) * (c.max() - c)
    v, c = parts(lambda p, q: p * log(p / q))
    assert v.min() < 0
    assert found(literal=True) == v.clip(0) * c


def learner(strategy, graph=NET.graph, **options):
    return sm.Learner(graph, "ral", strategy=strategy, **options)


VARIANTS = [Strategy(relink=True), Strategy(literal=True), Strategy("uncertainty", proportional=True)]


@pytest.mark.parametrize("strategy", [*STRATEGIES, *VARIANTS], ids=str)
def test_every_strategy_repeats_itself_and_keeps_to_the_candidates(strategy):
    options = {"labels": KNOWN, "features": NET.features, "candidates": range(0, 250, 2)}
    picks = learner(strategy, **options).ask(20)
    assert picks == learner(strategy, **options).ask(20)
    assert len(set(picks) & set(range(30, 250, 2))) == 20


@pytest.mark.parametrize("strategy", [*STRATEGIES, Strategy(relink=True)], ids=str)
@pytest.mark.parametrize("graph", [nx.empty_graph(7), nx.star_graph(6), nx.Graph([(0, 1), (2, 3), (4, 4)])])
def test_every_strategy_exhausts_an_awkward_graph(strategy, graph):
    done = learner(strategy, graph, model=RDN(em_steps=1)).run(lambda node: node % 3, 99, batch=2)
    assert sorted(done.asked) == sorted(graph)


def test_draws_follow_the_utility_and_zeros_come_last():
    graph = nx.star_graph(3)
    graph.add_node(4)
    gamma = sm.GraphCut(graph)
    orders = np.array([learner("degree", gamma, seed=seed).ask(5) for seed in range(600)])
    assert np.bincount(orders[:, 0]) / 600 == pytest.approx([3 / 6, 1 / 6, 1 / 6, 1 / 6], abs=0.05)
    assert (orders[:, -1] == 4).all()


def test_the_ensemble_decides_what_wdd_and_uncertainty_ask(monkeypatch):
    positive = np.array([[0, 1, 0.5, 0.5, 0.25, 0.75], [0, 1, 0.25, 0.75, 0.875, 0.125]])
    monkeypatch.setattr(Round, "_ensemble", lambda _: np.stack([1 - positive, positive], axis=1))
    graph, known = nx.path_graph(6), {0: 0, 1: 1}
    assert sorted(learner("uncertainty", graph, labels=known).ask(2)) == [4, 5]
    gamma, utility = sm.GraphCut(graph), relational.wdd(graph, positive, known)
    firsts = [learner("wdd", gamma, labels=known, seed=seed).ask()[0] for seed in range(600)]
    assert np.bincount(firsts) / 600 == pytest.approx(utility / utility.sum(), abs=0.05)


def test_the_psi_strategy_is_select():
    expected = sm.select(sm.GraphCut(NET.graph), budget=10, method="psi", labeled=KNOWN).nodes
    assert learner("psi", labels=KNOWN).ask(10) == expected


def test_alfnet_finds_planted_clusters():
    graph = nx.ring_of_cliques(5, 12)
    graph.add_edges_from([(60, 61), (61, 62), (62, 60), (62, 63), (63, 60), (63, 61), (60, 3)])
    clusters = Pool.read(graph, None).clusters
    assert sorted(map(set, clusters[:60].reshape(5, 12)), key=min) == [{0}, {1}, {2}, {3}, {4}]
    assert set(clusters[60:]) == {clusters[3]}


def test_alfnet_starts_with_one_node_from_each_cluster_and_the_large_ones_first():
    assert sorted(node // 12 for node in learner("alfnet", nx.ring_of_cliques(5, 12)).ask(5)) == [*range(5)]
    clusters, rng = np.repeat([0, 1, 2], [6, 3, 1]), np.random.default_rng(0)
    orders = clusters[[list(across_clusters(clusters, clusters < 0, np.arange(10), rng)) for _ in range(900)]]
    assert (np.sort(orders[:, :3]) == [0, 1, 2]).all()
    assert np.bincount(orders[:, 0]) / 900 == pytest.approx([0.6, 0.3, 0.1], abs=0.05)


def test_a_labelled_neighbour_that_agrees_is_as_consistent_as_an_unlabelled_one(monkeypatch):
    ensembles, real = [], Round._ensemble
    monkeypatch.setattr(Round, "_ensemble", lambda self: ensembles.append(real(self)) or ensembles[0])
    learner("wdd", labels=KNOWN, features=NET.features).ask(1)
    proba, (node, other) = ensembles[0][:, 1].clip(0.001, 0.999), NET.graph[30:].nonzero()
    own, theirs = proba[:, 30 + node], proba[:, other]
    closeness = np.exp(-np.vectorize(kl)(own, theirs).sum(axis=0))
    agree = NET.labels[30 + node] == NET.labels[other]
    assert closeness[agree & (other < 30)].mean() == pytest.approx(closeness[agree].mean(), abs=0.1)


def test_the_default_strategy_beats_random_labels():
    gains = []
    for seed in range(8):
        graph = nx.planted_partition_graph(6, 60, 0.08, 0.003, seed=seed)
        for strategy in (None, "random"):
            done = learner(strategy, graph, seed=seed).run(lambda node: node // 60, 30)
            gains.append(np.mean(np.asarray(done.predict()) == np.arange(360) // 60))
    assert np.mean(gains[::2]) > np.mean(gains[1::2]) + 0.01


@pytest.mark.parametrize("strategy", ["doubt", "wdd", "alfnet"])
@pytest.mark.parametrize("total", [None, 30])
@pytest.mark.parametrize("answered", [6, 16])
def test_a_resumed_run_asks_what_an_unbroken_one_would(strategy, total, answered, tmp_path):
    options = {"features": pd.DataFrame(NET.features).astype(str), "budget": total, "model": RDN(em_steps=1)}
    unbroken = learner(strategy, **options).run(NET.labels.item, None if total else 30)
    broken, path = learner(strategy, **options), tmp_path / "learner"

    def tires(node):
        if len(broken.labels) == answered:
            raise KeyboardInterrupt
        return NET.labels.item(node)

    with pytest.raises(KeyboardInterrupt):
        broken.run(tires, None if total else 30, checkpoint=path)
    assert (
        sm.Learner.load(path).run(NET.labels.item, None if total else 30 - answered).asked == unbroken.asked
    )


def test_alfnet_weighs_dispute_against_the_labels_of_a_cluster():
    dispute, clusters = np.array([9, 9, 0.6, 0.5, 0.3, 0.4, 0.35]), np.array([0, 0, 0, 0, 0, 1, 1])
    order = most_disputed(dispute, clusters, np.arange(7) < 2, np.arange(2, 7), np.random.default_rng(0))
    assert list(order) == [5, 2, 6, 3, 4]  # the winning scores are 0.75/1, 1.4/2, 0.35/1, 0.8/3, 0.3/4


@pytest.mark.parametrize("classes", [2, 4])
def test_auc_is_that_of_scikit_learn_with_ties(classes):
    rng = np.random.default_rng(0)
    truth, scores = rng.integers(classes, size=200), rng.multinomial(4, [1 / classes] * classes, 200) / 4
    expected = roc_auc_score(truth, scores[:, 1] if classes == 2 else scores, multi_class="ovr")
    assert auc(scores.T, truth) == pytest.approx(expected)


def test_the_ceiling_uses_the_neighbours_labels_and_not_a_nodes_own():
    test, model = latent_groups(seed=1), RDN().fit(NET.graph, NET.labels)
    share = test.graph @ test.labels / test.graph.sum(axis=1)
    assert relational.ceiling_auc(model, test.graph, test.labels) == pytest.approx(
        roc_auc_score(test.labels, share)
    )


def test_curves_share_their_first_batch_and_do_not_depend_on_each_other():
    options = {"budgets": [10, 20], "trials": 2, "model": RDN(em_steps=2)}
    curves = learning_curves(**options, references=True)
    assert curves.selector.unique().tolist() == [*STRATEGIES, "all labels", "untrained"]
    spread = (
        curves[curves.selector.isin(set(STRATEGIES) - {"alfnet", "doubt"})]
        .groupby(["budget", "trial"])
        .auc.nunique()
    )
    assert spread[10].max() == 1 < spread[20].min()
    alone = learning_curves(strategies={"mine": Strategy("degree")}, **options)
    assert alone.auc.tolist() == curves[curves.selector == "degree"].auc.tolist()


def test_curves_are_the_same_in_other_processes():
    options = {"strategies": "doubt", "budgets": [10, 20], "trials": 2}
    with joblib.parallel_config("multiprocessing"):
        assert learning_curves(**options, n_jobs=2).equals(learning_curves(**options))


def test_curves_on_given_networks_rise_and_buy_only_labels_that_exist():
    networks = []
    for seed in range(3):
        net = latent_groups(seed=seed)
        names = pd.Series(np.array(["no", "yes"])[net.labels])
        networks.append(LabeledNetwork(net.graph, names[:200], net.features))
    curves = learning_curves(networks, "random", budgets=[4, 200], trials=8, references=True)
    means = curves.groupby(["selector", "budget"]).auc.mean()
    assert max(means["random", 4], means["untrained", 4]) < means["random", 200] == means["all labels", 200]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Strategy("best"), "unknown strategy"),
        (lambda: Strategy(ensemble=0), "ensemble"),
        (lambda: latent_groups("imdb"), "unknown preset"),
        (lambda: relational.wdd(NET.graph, [[0.5]]), "250 nodes"),
        (lambda: learning_curves([NET]), "two or more"),
        (lambda: learning_curves(budgets=[60, 30]), "increasing"),
        (lambda: learning_curves(budgets=[300]), "exceeds"),
        (lambda: learning_curves(strategies=["wdd", Strategy(relink=True)]), "same name"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
