"""The relational dependency network: local models, inference, EM and features."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import submodal as sm
from submodal.relational import RDN, ceiling_auc, latent_groups
from submodal.relational.data.pool import Pool
from submodal.relational.models.conditional import Conditional, Linear
from submodal.relational.models.inference import gibbs, mean_field
from submodal.relational.models.maxent import correction

NET, OTHER = latent_groups(seed=0), latent_groups(seed=1)


def some(labels, count, seed=0):
    nodes = np.random.default_rng(seed).choice(len(labels), count, replace=False).tolist()
    return {node: labels[node].item() for node in nodes}


def blocks(classes, size=40, seed=0):
    graph = nx.planted_partition_graph(classes, size, 0.25, 0.01, seed=seed)
    return nx.to_scipy_sparse_array(graph, range(classes * size)), np.arange(classes * size) // size


def accuracy(prediction, truth):
    return np.mean(np.array(list(prediction.labels.values())) == truth)


class Opaque(Conditional):
    """A linear model that inference cannot recognise, so that it takes the path of other models."""

    def __init__(self, model):
        self.model = model

    def table(self, *arguments):
        return self.model.table(*arguments)

    def scores(self, *arguments):
        return self.model.scores(*arguments)


def potts(classes):
    """A model whose conditionals are those of a joint distribution, on a tiny network."""
    rng = np.random.default_rng(classes)
    graph = nx.Graph([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 1)])
    graph.add_node(5)
    network = Pool.read(graph, rng.integers(2, size=(6, 2))).network
    coupling = rng.normal(0, 0.3, (classes, classes)) + 0.4 * np.eye(classes)
    model = Linear(rng.normal(size=classes), rng.normal(size=(2, classes)), coupling + coupling.T, False)
    return graph, network, model, np.array([1, -1, -1, -1, -1, -1])


@pytest.mark.parametrize("wrap", [lambda model: model, Opaque])
@pytest.mark.parametrize("classes", [2, 3])
def test_gibbs_marginals_match_enumeration(classes, wrap):
    graph, network, model, codes = potts(classes)
    own = network.attributes.values @ model.weights + model.intercept
    states = np.array([(1, *rest) for rest in itertools.product(range(classes), repeat=5)])
    energy = own[range(6), states].sum(axis=1)
    energy += sum(model.coupling[states[:, u], states[:, v]] for u, v in graph.edges)
    exact = np.einsum("s,snc->cn", softmax(energy), np.eye(classes)[states])
    prior, rng = np.full(classes, 1 / classes), np.random.default_rng(0)
    assert gibbs(wrap(model), network, codes, prior, False, 4000, 50, rng) == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize("wrap", [lambda model: model, Opaque])
@pytest.mark.parametrize("classes", [2, 3])
def test_mean_field_reaches_its_fixed_point(classes, wrap):
    _, network, model, codes = potts(classes)
    found = mean_field(wrap(model), network, codes, np.full(classes, 1 / classes), False, 100).T
    own = network.attributes.values @ model.weights + model.intercept
    assert found[1:] == pytest.approx(softmax(own + network.adjacency @ found @ model.coupling, axis=1)[1:])
    assert found[0, 1] == 1


def test_the_logistic_model_is_that_of_scikit_learn():
    share = NET.graph @ NET.labels / NET.graph.sum(axis=1)
    # A constant column of √10 gives the intercept a precision of 0.1.
    design = np.c_[np.full(250, 10**0.5), NET.features - 0.5, 2 * share - 1]
    peer = LogisticRegression(fit_intercept=False, tol=1e-10).fit(design, NET.labels)
    model = RDN().fit(NET.graph, NET.labels, NET.features)
    assert model.conditional_proba() == pytest.approx(peer.predict_proba(design), abs=1e-3)


def test_the_logistic_model_of_three_classes_is_the_most_probable():
    graph, truth = blocks(3, 15)
    graph = graph + nx.to_scipy_sparse_array(nx.cycle_graph(45)) > 0  # no node is isolated
    features = np.random.default_rng(0).integers(2, size=(45, 1))
    share = graph @ np.eye(3)[truth] / graph.sum(axis=1)[:, None]
    design = np.c_[np.ones(45), features - 0.5, share - 1 / 3]

    def loss(flat):
        weights = flat.reshape(5, 3)
        prior = 0.1 * weights[0] @ weights[0] + np.sum(weights[1:] ** 2) - 2 * (weights[2:].trace() / 3) ** 2
        return prior / 2 - log_softmax(design @ weights, axis=1)[range(45), truth].sum()

    best = softmax(design @ minimize(loss, np.zeros(15)).x.reshape(5, 3), axis=1)
    assert RDN().fit(graph, truth, features).conditional_proba() == pytest.approx(best, abs=1e-3)


def test_naive_bayes_is_that_of_scikit_learn_times_the_neighbour_table():
    members = np.eye(2)[NET.labels]
    counts, prior = NET.graph @ members, (members.sum(axis=0) + 1) / 252
    table = counts.T @ members + 1
    own = BernoulliNB(class_prior=prior).fit(NET.features, NET.labels).predict_log_proba(NET.features)
    expected = softmax(own + counts @ np.log(table / table.sum(axis=0)), axis=1)
    assert RDN("bayes").fit(NET.graph, NET.labels, NET.features).conditional_proba() == pytest.approx(
        expected
    )


def test_the_tree_finds_a_planted_rule_and_ignores_noise():
    features = np.random.default_rng(0).random((250, 3)) < 0.5
    truth = features[:, 0] & features[:, 2]
    model = RDN("tree").fit(NET.graph, truth, features)
    assert model.local_.columns.tolist() == [0, 2]
    assert accuracy(model.predict(OTHER.graph, features=features), truth) == 1


def test_em_recovers_planted_parameters_where_disjoint_learning_does_not():
    size, weight, pull = 6000, 1.5, 2.0
    rng = np.random.default_rng(0)
    graph = nx.to_scipy_sparse_array(nx.random_regular_graph(4, size, seed=0), range(size))
    features, truth = rng.integers(2, size=(size, 1)), rng.integers(2, size=size)
    colors = Pool.read(graph, None).network.colors
    for color in list(range(colors.max() + 1)) * 100:
        chance = expit(weight * (features[:, 0] - 0.5) + pull * (graph @ truth / 2 - 1))
        truth = np.where(colors == color, rng.random(size) < chance, truth)

    def learned(**settings):
        model = RDN(**settings).fit(graph, some(truth, size // 2), features)
        return model.coef_[1, 0], model.coupling_[1, 1]

    assert learned() == pytest.approx((weight, pull), rel=0.12)
    assert learned(em_steps=0)[1] < 0.7 * pull


@pytest.mark.parametrize(
    "settings", [{}, {"local": "bayes"}, {"inference": "gibbs", "sweeps": 60, "burn_in": 10}], ids=str
)
def test_predictions_do_not_collapse(settings):
    collapsed = {True: 0, False: 0}
    for seed in range(20):
        network = latent_groups(seed=seed)
        model = RDN(**settings).fit(network.graph, some(network.labels, 30, seed), network.features)
        for maxent in collapsed:
            guesses = model.set_params(maxent=maxent).predict()
            share = np.mean([label for node, label in guesses.labels.items() if node not in guesses.given])
            collapsed[maxent] += not 0.05 < share < 0.95
    assert collapsed[True] == 0 < collapsed[False]


@pytest.mark.parametrize("shares", [[0.8, 0.2], [0.5, 0.3, 0.2]])
def test_maxent_gives_each_class_its_share(shares):
    scores = np.random.default_rng(0).normal(size=(len(shares), 10_000)) + 3 * np.arange(len(shares))[:, None]
    winners = (scores + correction(scores, np.array(shares))[:, None]).argmax(axis=0)
    assert np.bincount(winners) / 10_000 == pytest.approx(shares, abs=0.01)


LOCALS = [
    "logistic",
    "bayes",
    "tree",
    LogisticRegression(),
    LinearSVC(),
    KNeighborsClassifier(),
    make_pipeline(StandardScaler(), RandomForestClassifier(3)),
]


@pytest.mark.parametrize("local", LOCALS, ids=lambda local: str(local)[:12])
@pytest.mark.parametrize("classes", [2, 4])
def test_every_local_model_learns_and_carries_over(local, classes):
    graph, truth = blocks(classes)
    known = some(truth, 25 * classes)
    first, again = (RDN(local, em_steps=1, sweeps=3).fit(graph, known) for _ in range(2))
    prediction = first.predict()
    assert accuracy(prediction, truth) > 0.9
    assert known.items() <= prediction.labels.items()
    assert np.array_equal(prediction.proba, again.predict_proba())
    assert ceiling_auc(first, *blocks(classes, seed=1)) > 0.9


def test_heterophily_is_learned():
    graph = nx.bipartite.random_graph(50, 50, 0.15, seed=0)
    truth = np.arange(100) // 50
    assert accuracy(RDN().fit(graph, some(truth, 40)).predict(), truth) > 0.95


def test_all_forms_of_features_agree():
    known, frame = some(NET.labels, 60), pd.DataFrame(NET.features, columns=list("abc"))
    graph = nx.from_scipy_sparse_array(NET.graph)
    nx.set_node_attributes(graph, frame.to_dict("index"))
    nx.set_node_attributes(graph, dict(enumerate(NET.features)), "vector")
    expected = RDN().fit(NET.graph, known, NET.features).predict_proba()
    rows = dict(enumerate(NET.features.tolist()))
    for features in (
        frame[::-1],
        sp.coo_array(NET.features),
        list("abc"),
        "vector",
        rows,
        list(rows.values()),
    ):
        assert RDN().fit(graph, known, features).predict_proba() == pytest.approx(expected)


@pytest.mark.parametrize("local", ["logistic", "bayes", "tree"])
@pytest.mark.parametrize("kind", ["number", "category"])
def test_a_feature_keeps_its_coding_on_another_network(local, kind):
    def frame(network):
        rng = np.random.default_rng(0)
        number = 1e9 + 1e6 * (network.labels + rng.normal(0, 0.2, 250))
        column = pd.Series(number if kind == "number" else np.array(["cat", "dog"])[network.labels])
        return pd.DataFrame({"signal": column.mask(rng.random(250) < 0.05), "constant": 7, "empty": np.nan})

    edgeless = sp.csr_array((250, 250))
    model = RDN(local).fit(edgeless, some(NET.labels, 100), frame(NET))
    assert ceiling_auc(model, edgeless, OTHER.labels, frame(OTHER).iloc[::-1, ::-1]) > 0.95


def test_a_list_of_strings_is_a_column_and_the_unit_of_a_number_does_not_matter():
    known, signal = some(NET.labels, 60), NET.features[:, 0]

    def proba(features):
        return RDN().fit(NET.graph, known, features).predict_proba()

    assert proba(list(map(str, signal))) == pytest.approx(proba(pd.Series(signal, dtype="str")))
    assert proba(1e300 * signal) == pytest.approx(proba(1e-300 * signal))


def test_ids_and_classes_come_back_as_given():
    graph = nx.Graph([("a", (1, 2)), ((1, 2), 10**12), ("x", "y")])
    prediction = RDN().fit(graph, {"a": -1, 10**12: ("b",)}).predict()
    assert (list(prediction.labels), prediction.classes) == (list(graph), [-1, ("b",)])
    assert prediction.unreached == {"x", "y"}
    assert set(RDN().fit(graph, {"a": "only"}).predict().labels.values()) == {"only"}


def test_scikit_learn_can_clone_it():
    assert clone(RDN("bayes", em_steps=3)).get_params() == RDN("bayes", em_steps=3).get_params()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RDN("forest"), "local must be"),
        (lambda: RDN(inference="exact"), "inference must be"),
        (lambda: RDN().predict(), "not fitted"),
        (lambda: RDN().fit(NET.graph, {}), "no label"),
        (lambda: RDN().fit(NET.graph, range(250)), "250 classes"),
        (lambda: RDN().fit(NET.graph, NET.labels, NET.features[1:]), "249 rows"),
        (lambda: RDN().fit(NET.graph, NET.labels, np.full(250, np.inf)), "infinite"),
        (lambda: RDN().fit(NET.graph, NET.labels, pd.DataFrame(NET.features)[1:]), "no row for node 0"),
        (lambda: RDN().fit(NET.graph, NET.labels, NET.features).predict(NET.graph), "fitted on 3 features"),
        (lambda: RDN().fit(NET.graph, NET.labels).predict(NET.graph, {0: "new"}), "'new' is not among"),
        (lambda: RDN().fit(sm.HypergraphCut([[0, 1, 2]]), {0: 1}), "needs a graph"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
