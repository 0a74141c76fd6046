"""The relational dependency network: local models, inference, EM and features."""

import itertools

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax
from scipy.stats import bernoulli
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import submodal as sm
from submodal.relational import RDN, ceiling_auc, latent_groups
from submodal.relational.data.pool import Pool
from submodal.relational.models.conditional import Conditional, Linear
from submodal.relational.models.folds import Folds
from submodal.relational.models.gibbs import gibbs
from submodal.relational.models.inference import MeanField, clamped
from submodal.relational.models.maxent import MaxEnt
from submodal.relational.models.newton import regress
from submodal.relational.models.spreading import Spread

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

    def at(self, *arguments):
        return self.model.at(*arguments)


def potts(classes):
    """A model whose conditionals are those of a joint distribution, on a tiny network."""
    rng = np.random.default_rng(classes)
    graph = nx.Graph([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 1)])
    graph.add_node(5)
    network = Pool.read(graph, rng.integers(2, size=(6, 2))).graph
    coupling = rng.normal(0, 0.3, (classes, classes)) + 0.4 * np.eye(classes)
    model = Linear(
        rng.normal(size=(classes, 1)), rng.normal(size=(classes, 1, 2)), coupling + coupling.T, False
    )
    return graph, network, model, np.array([1, -1, -1, -1, -1, -1])


@pytest.mark.parametrize("wrap", [lambda model: model, Opaque])
@pytest.mark.parametrize("classes", [2, 3])
def test_gibbs_marginals_match_enumeration(classes, wrap):
    graph, network, model, codes = potts(classes)
    own = network.attributes.values @ model.weights[:, 0].T + model.intercept.T
    states = np.array([(1, *rest) for rest in itertools.product(range(classes), repeat=5)])
    energy = own[range(6), states].sum(axis=1)
    energy += sum(model.coupling[states[:, u], states[:, v]] for u, v in graph.edges)
    exact = np.einsum("s,snc->cn", softmax(energy), np.eye(classes)[states])
    prior, rng = np.full(classes, 1 / classes), np.random.default_rng(0)
    found = gibbs(wrap(model), network, codes, clamped(codes, prior), prior, False, range(-50, 3000), rng)
    assert found == pytest.approx(exact, abs=0.025)


@pytest.mark.parametrize("classes", [2, 3])
def test_mean_field_reaches_its_fixed_point(classes):
    _, network, model, codes = potts(classes)
    prior = np.full(classes, 1 / classes)
    found = (
        MeanField(network, codes[None], clamped(codes, prior)[:, None]).run(model, 200, prior, False)[:, 0].T
    )
    own = network.attributes.values @ model.weights[:, 0].T + model.intercept.T
    expected = softmax(own + network.adjacency @ found @ model.coupling, axis=1)
    assert found[1:] == pytest.approx(expected[1:], abs=1e-5)
    assert found[0, 1] == 1


@pytest.mark.parametrize("classes", [2, 5])
def test_the_regression_finds_the_most_probable_weights(classes):
    rng = np.random.default_rng(0)
    offset, terms, columns = (rng.normal(size=(*shape, 60)) for shape in [(classes,), (2, classes), (3,)])
    codes = (terms[0] + rng.gumbel(size=(classes, 60))).argmax(axis=0)

    def loss(flat):
        scores = offset + np.tensordot(flat[:2], terms, 1) + flat[2:].reshape(classes, 3) @ columns
        return flat @ flat / 2 - log_softmax(scores, axis=0)[codes, range(60)].sum()

    best, found = minimize(loss, np.zeros(2 + 3 * classes)), regress(codes, offset, terms, columns)
    assert np.r_[found.shared, found.separate.ravel()] == pytest.approx(best.x, abs=0.01)
    assert found.loss == pytest.approx(best.fun, abs=1e-3)


def test_with_many_labels_the_logistic_model_is_plain_logistic_regression():
    net = latent_groups(nodes=5000)
    design = np.c_[net.features, net.graph @ net.labels / net.graph.sum(axis=1)]
    expected = LogisticRegression(C=1e4).fit(design, net.labels).predict_proba(design)
    for steps in (0, 5):
        model = RDN(em_steps=steps).fit(net.graph, net.labels, net.features)
        assert model.conditional_proba() == pytest.approx(expected, abs=0.01)


def test_labels_spread_by_walks_of_odd_and_even_length():
    graph = nx.to_numpy_array(nx.lollipop_graph(4, 3))
    degree, codes = graph.sum(axis=1), np.array([0, 0, -1, 2, -1, -1, 1])
    sources = (np.eye(3)[codes] - 1 / 3) * (np.array([0.5, 0.5, 0, 1, 0, 0, 1]) / degree)[:, None]
    walks = [np.linalg.matrix_power(graph / degree[:, None], steps) @ sources for steps in range(1, 11)]
    found = Spread.of(Pool.read(sp.csr_array(graph), None).graph, codes[None], 3)
    assert found.odd[:, 0] == pytest.approx(sum(walks[::2]).T, abs=1e-6)
    assert found.even[:, 0] == pytest.approx(sum(walks[1::2]).T, abs=1e-6)


def test_each_label_is_hidden_in_one_fold_unless_it_is_the_only_one_of_its_class():
    codes = np.r_[[0] * 8, [1] * 4, 2, [-1] * 237]
    hidden = Folds(Pool.read(NET.graph, None).graph, codes, 3).codes != codes
    assert hidden.sum(axis=0).tolist() == [1] * 12 + [0] * 238
    assert hidden[:, :8].sum(axis=1).tolist() == [2] * 4


def test_naive_bayes_multiplies_the_tables_of_the_features_and_the_neighbours():
    members = np.eye(2)[NET.labels]
    counts, prior = NET.graph @ members, (members.sum(axis=0) + 1) / 252
    table = counts.T @ members + 1
    rate = (members.T @ NET.features + 2 * (NET.features.sum(axis=0) + 1) / 252) / (252 * prior + 1)[:, None]
    own = np.log(prior) + bernoulli.logpmf(NET.features[:, None], rate).sum(axis=2)
    expected = softmax(own + counts @ np.log(table / table.sum(axis=0)), axis=1)
    assert RDN("bayes").fit(NET.graph, NET.labels, NET.features).conditional_proba() == pytest.approx(
        expected, abs=1e-5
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
    colors = Pool.read(graph, None).graph.colors
    for color in list(range(colors.max() + 1)) * 100:
        chance = expit(weight * (features[:, 0] - 0.5) + pull * (graph @ truth / 2 - 1))
        truth = np.where(colors == color, rng.random(size) < chance, truth)

    def learned(**settings):
        model = RDN(**settings).fit(graph, some(truth, size // 2), features)
        return np.diff(model.coef_[:, 0]).item(), np.diff(np.diff(model.coupling_), axis=0).item() / 2

    assert learned() == pytest.approx((weight, pull), rel=0.15)
    assert learned(em_steps=0)[1] < 0.7 * pull


@pytest.mark.parametrize(
    "settings", [{}, {"local": "bayes"}, {"inference": "gibbs", "sweeps": 60, "burn_in": 10}], ids=str
)
def test_predictions_do_not_collapse(settings):
    for seed in range(20):
        network = latent_groups(seed=seed)
        guesses = (
            RDN(**settings).fit(network.graph, some(network.labels, 30, seed), network.features).predict()
        )
        assert 0.05 < np.mean(np.delete(np.asarray(guesses), list(guesses.given))) < 0.95


@pytest.mark.parametrize("shares", [[0.8, 0.2], [0.5, 0.3, 0.2]])
def test_maxent_gives_each_class_its_share_by_one_offset(shares):
    scores = np.random.default_rng(0).normal(size=(len(shares), 1, 10_000)) + np.c_[: len(shares)][..., None]
    proba, correction = softmax(scores, axis=0), MaxEnt(np.array(shares), np.ones((1, 10_000), bool))
    correction.correct(proba)
    assert proba.mean(axis=(1, 2)) == pytest.approx(shares, abs=0.02)
    assert proba == pytest.approx(softmax(scores + correction.offset, axis=0), abs=1e-5)


def worded(seed, classes=4, size=150):
    """Links and 2,000 words, each of which says a little about the class."""
    rng, truth = np.random.default_rng(seed), np.arange(classes * size) // size
    graph = nx.planted_partition_graph(classes, size, 3.5 / size, 0.4 / size, seed=seed)
    rate = np.where(np.arange(2000) % 20 == truth[:, None], 0.05, 0.01)
    return nx.to_scipy_sparse_array(graph, range(len(truth))), truth, sp.csr_array(rng.poisson(rate))


def test_links_and_words_together_beat_either_and_carry_over():
    (graph, truth, words), (other, _, its_words) = worded(0), worded(1)
    known = some(truth, 32)
    links_alone = accuracy(sm.predict(sm.GraphCut(graph), known, "contrast"), truth)
    words_alone = LogisticRegression().fit(words[list(known)], list(known.values())).score(words, truth)
    model = RDN().fit(graph, known, words)
    assert accuracy(model.predict(), truth) > max(links_alone, words_alone) + 0.1
    assert accuracy(model.predict(other, features=its_words), truth) > max(links_alone, words_alone)
    assert accuracy(RDN().fit(graph, known).predict(), truth) > links_alone - 0.03
    assert RDN().fit(graph, known, words.toarray()).predict_proba() == pytest.approx(model.predict_proba())
    assert RDN(MultinomialNB(), em_steps=1).fit(graph, known, words).predict().proba.shape == (600, 4)


def test_rare_words_do_not_give_naive_bayes_to_the_class_with_the_most_labels():
    graph, truth, words = worded(0)
    known = {node: truth[node] for node in np.r_[:30, 150:165, 300:315, 450:465].tolist()}
    model = RDN("bayes", maxent=False).fit(graph, known, words > 0)
    assert accuracy(model.predict(), truth) > 0.6


def test_the_ceiling_ranks_nodes_whose_probabilities_round_to_0_or_1():
    edgeless, truth = sp.csr_array((200, 200)), np.arange(200) // 100
    model = RDN("bayes").fit(edgeless, truth, np.arange(200.0))
    assert ceiling_auc(model, edgeless, truth, 1e5 + 50 * np.arange(200.0)) == 1


def test_the_class_shares_are_not_imposed_on_another_network():
    (graph, truth, words), (other, _, its_words) = worded(0), worded(1)
    model = RDN().fit(graph, some(truth, 100), words)
    assert accuracy(model.predict(other[:300, :300], features=its_words[:300]), truth[:300]) > 0.85


def test_the_class_shares_do_not_follow_a_biased_choice_of_labels():
    graph, truth, words = worded(0)
    nodes = np.r_[:40, 150:155, 300:305, 450:455]
    model = RDN().fit(graph, dict(zip(nodes.tolist(), truth[nodes].tolist(), strict=True)), words)
    assert model.shares_[0] < 0.4  # the labels say 0.73, and the truth is 0.25


def test_only_calibrated_output_is_called_a_probability():
    sure, right = [], []
    for seed in range(10):
        net = latent_groups("addhealth-like", seed=seed)
        model = RDN().fit(net.graph, some(net.labels, 80, seed), net.features)
        rest = model.predict().to_frame().query("not given")
        sure += rest["probability"].tolist()
        right += (rest["label"] == net.labels[rest["node"]]).tolist()
    bins = np.array_split(np.argsort(sure), 10)
    assert np.mean([abs(np.subtract(sure, right)[part].mean()) for part in bins]) < 0.07
    for prediction in (
        model.predict(OTHER.graph, features=OTHER.features),
        RDN("bayes").fit(NET.graph, some(NET.labels, 80)).predict(),
        RDN().fit(NET.graph, some(NET.labels, 4)).predict(),
    ):
        assert "probability" not in prediction.to_frame()


def test_a_declared_class_without_labels_has_a_column_and_is_never_predicted():
    known = some(NET.labels, 40)
    model, plain = RDN().fit(NET.graph, known, classes=[7, 1, 0]), RDN().fit(NET.graph, known)
    prediction = model.predict()
    assert (prediction.classes, prediction.labels) == ([7, 1, 0], plain.predict().labels)
    assert prediction.proba.sum(axis=1) == pytest.approx(1)
    assert np.delete(prediction.proba[:, 0], list(known)) == pytest.approx(1 / 43)
    assert list(model.predict(OTHER.graph, {3: 7, 4: 0}).labels.values()).count(7) == 1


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


@pytest.mark.parametrize("agree", [True, False])
def test_the_sign_is_learned_where_no_two_labels_are_neighbours(agree):
    near, far = (0.02, 0.002) if agree else (0.002, 0.02)
    for seed in range(5):
        graph, truth = nx.planted_partition_graph(2, 300, near, far, seed=seed), np.arange(600) // 300
        known = some(truth, 50, seed)
        known = {node: label for node, label in known.items() if not known.keys() & graph[node]}
        model = RDN().fit(graph, known)
        assert accuracy(model.predict(), truth) > 0.9
        assert (model.coupling_[1, 1] > model.coupling_[1, 0]) == agree


def test_a_weak_weight_of_like_neighbours_keeps_its_sign():
    graph, truth = nx.planted_partition_graph(2, 500, 0.011, 0.009, seed=0), np.arange(1000) // 500
    gamma, features = sm.GraphCut(graph), truth + np.random.default_rng(0).normal(0, 2, 1000)
    couplings = [RDN().fit(gamma, some(truth, 100, seed), features).coupling_ for seed in range(30)]
    assert np.mean([coupling[1, 1] > coupling[1, 0] for coupling in couplings]) >= 0.9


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
        pl.DataFrame(frame.to_dict("list")),
        pa.table(frame[::-1].reset_index(names="node").to_dict("list")),
        list(rows.values()),
    ):
        assert RDN().fit(graph, known, features).predict_proba() == pytest.approx(expected)


def test_features_can_name_the_attributes_of_an_igraph_graph():
    known = some(NET.labels, 60)
    graph = igraph.Graph(250, np.transpose(sp.triu(NET.graph).coords), vertex_attrs={"a": NET.features[:, 0]})
    expected = RDN().fit(NET.graph, known, NET.features[:, 0]).predict_proba()
    assert RDN().fit(graph, known, "a").predict_proba() == pytest.approx(expected)


@pytest.mark.parametrize("local", ["logistic", "bayes", "tree"])
@pytest.mark.parametrize("kind", ["number", "category", "text"])
def test_a_feature_keeps_its_coding_on_another_network(local, kind):
    def frame(network):
        rng = np.random.default_rng(0)
        number = 1e9 + 1e6 * (network.labels + rng.normal(0, 0.2, 250))
        column = pd.Series(number if kind == "number" else np.array(["cat", "dog"])[network.labels])
        if kind == "text":
            column += [f" seen on day{day}" for day in rng.integers(60, size=250)]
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
        (lambda: RDN().fit(NET.graph, np.arange(250) // 2), "125 classes"),
        (lambda: RDN().fit(NET.graph, NET.labels, NET.features[1:]), "249 rows"),
        (lambda: RDN().fit(NET.graph, NET.labels, np.full(250, np.inf)), "infinite"),
        (lambda: RDN().fit(NET.graph, NET.labels, pd.DataFrame(NET.features)[1:]), "no entry for node 0"),
        (lambda: RDN().fit(NET.graph, NET.labels, NET.features).predict(NET.graph), "fitted on 3 features"),
        (lambda: RDN().fit(NET.graph, NET.labels).predict(NET.graph, {0: "new"}), "'new' is not one of"),
        (lambda: RDN().fit(sm.HypergraphCut([[0, 1, 2]]), {0: 1}), "needs a graph"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
