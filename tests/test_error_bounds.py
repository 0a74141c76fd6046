import math
from fractions import Fraction

import brute
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from kinds import KINDS
from scipy.optimize import linprog

import submodal as sm


def instance(kind, seed, size=6):
    """A Γ, a few known labels, and an arbitrary prediction that keeps them."""
    rng = np.random.default_rng(seed)
    gamma = KINDS[kind](seed, size)
    known = rng.choice(size, rng.integers(1, 4), replace=False)
    labels = {gamma.nodes[v]: "abc"[i % (1 + seed % 3)] for i, v in enumerate(known)}
    guesses = sorted(set(labels.values())) + ["d"] * (seed % 4 == 0)
    return gamma, labels, {v: str(rng.choice(guesses)) for v in gamma.nodes} | labels


def worst_errors(gamma, labels, prediction, classes):
    """For each number of errors, the labelling with the least Φ."""
    table = {part: gamma(part) for part in brute.subsets(gamma.nodes)}
    smoothest = {}
    for truth in brute.labelings(gamma.nodes, labels, classes):
        wrong = sum(truth[v] != prediction[v] for v in truth)
        phi = brute.phi(table.get, truth)
        if phi < smoothest.get(wrong, (math.inf,))[0]:
            smoothest[wrong] = phi, truth
    return {wrong: truth for wrong, (_, truth) in smoothest.items()}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("unseen", [(), ("x", "y")])
def test_no_labelling_breaks_a_bound(kind, seed, unseen):
    gamma, labels, prediction = instance(kind, seed)
    classes = sorted(set(prediction.values()))
    for wrong, truth in worst_errors(gamma, labels, prediction, [*classes, *unseen]).items():
        bound = sm.error_bound(
            gamma, labels, prediction, sm.phi(gamma, truth), classes=None if unseen else classes
        )
        assert wrong <= bound.errors <= min(bound.classic, bound.profile, bound.conditional, 6 - len(labels))


def relaxation(groups, allowance):
    """The most distance from a mixture of (cost, distance) points in each group: the dual of the best λ."""
    cost, distance = np.concatenate(groups).T
    member = np.repeat(np.eye(len(groups)), [len(group) for group in groups], axis=1)
    return -linprog(-distance, [cost], [allowance], member, np.ones(len(groups))).fun


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(6))
def test_newton_steps_find_the_best_lambda(kind, seed):
    gamma, labels, prediction = instance(kind, seed, size=7)
    parts = list(brute.subsets(set(gamma.nodes) - set(labels)))
    classes = sorted(set(prediction.values()))
    by_class = []
    for name in classes:
        held = {v for v in labels if labels[v] == name}
        predicted = {v for v in prediction if prediction[v] == name}
        by_class.append([(gamma(part | held), len((part | held) ^ predicted)) for part in parts])
    least = sum(min(group)[0] for group in by_class) / 2
    rough = sm.phi(gamma, prediction)
    for phi in least + np.array([0.013, 0.21, 1.07, 3.3]):
        bound = sm.error_bound(gamma, labels, prediction, phi, classes=classes)
        profile = relaxation([[(gamma(part), len(part)) for part in parts]], phi + rough)
        assert bound.profile == math.floor(profile + 1e-7)
        assert bound.conditional == min(math.floor(relaxation(by_class, 2 * phi) / 2 + 1e-7), bound.unlabeled)
        psi = brute.psi(gamma, gamma.nodes, labels)
        assert bound.classic == (pytest.approx((phi + rough) / psi, rel=1e-5) if psi else math.inf)


def test_a_class_that_nobody_has_seen_is_allowed_for():
    gamma, labels = sm.GraphCut(nx.path_graph(4)), {0: "a", 3: "b"}
    assert sm.phi(gamma, list("accb")) == 2
    assert sm.error_bound(gamma, labels, list("aabb"), phi=2).errors == 2
    assert sm.error_bound(gamma, labels, list("aabb"), phi=2, classes=["a", "b", "c"]).errors == 2
    assert sm.error_bound(gamma, labels, list("aabb"), phi=2, classes=["a", "b"]).errors == 1
    assert sm.error_bound(gamma, {0: True, 3: False}, [True, True, False, False], phi=2).errors == 1


@pytest.mark.parametrize("weight", [0.1, 1 / 3, 1e-9, 0.7 * 2**40])
def test_rounding_does_not_lose_a_bound_that_is_attained(weight):
    for leaves in range(1, 12):
        gamma = sm.GraphCut.from_edges([(0, leaf, weight) for leaf in range(1, 13)])
        phi = sm.phi(gamma, {v: int(1 <= v <= leaves) for v in range(13)})
        bound = sm.error_bound(gamma, {0: 0}, dict.fromkeys(range(13), 0), math.nextafter(phi, 0))
        assert bound.errors == leaves <= bound.classic


def test_finite_where_psi_is_zero():
    gamma = sm.GraphCut(nx.disjoint_union(nx.complete_graph(6), nx.path_graph(2)))
    bound = sm.error_bound(gamma, {0: "a"}, ["a"] * 8, phi=0)
    assert (bound.errors, bound.classic) == (2, math.inf)


def test_nothing_known_and_everything_known():
    gamma, guess = sm.GraphCut(nx.path_graph(4)), dict(enumerate("aabb"))
    assert sm.error_bound(gamma, {}, guess, phi=1).errors == 4
    assert sm.error_bound(gamma, guess, guess, phi=1).errors == 0
    assert sm.bound_curve(gamma, guess, guess).to_frame().values.tolist() == [[1, 0]]


def test_every_form_of_prediction_gives_the_same_bound():
    gamma, labels = sm.GraphCut(nx.karate_club_graph()), {0: -1, 33: 1}
    made = sm.predict(gamma, labels, method="mincut")
    ordered = [made.labels[v] for v in gamma.nodes]
    forms = [made, made.labels, pd.Series(made.labels)[::-1], ordered, np.array(ordered, float)]
    assert len({sm.error_bound(gamma, labels, form, phi=Fraction(25)) for form in forms}) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"phi": 0.5}, "least Φ that they allow is 1"),
        ({"phi": -1}, "phi must be"),
        ({"phi": math.nan}, "phi must be"),
        ({"prediction": list("babb")}, "node 0 the class 'b', but its known label is 'a'"),
        ({"prediction": list("aaaa")}, "node 3 the class 'a', but its known label is 'b'"),
        ({"prediction": {0: "a", 3: "b"}}, "prediction must give every node a class"),
        ({"classes": ["a"]}, "'b' is not one of the classes"),
        ({"classes": 2}, "classes must list"),
    ],
)
def test_refusals(change, message):
    call = {"labels": {0: "a", 3: "b"}, "prediction": list("aabb"), "phi": 1} | change
    with pytest.raises(ValueError, match=message):
        sm.error_bound(sm.GraphCut(nx.path_graph(4)), **call)


def test_with_three_classes_the_refusal_gives_a_lower_bound():
    gamma, labels = sm.GraphCut(nx.star_graph(3)), {1: "a", 2: "b", 3: "c"}
    with pytest.raises(ValueError, match=r"Φ of at least 1\.5"):
        sm.error_bound(gamma, labels, list("aabc"), phi=1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", [1, 4, 7])
def test_the_curve_runs_from_the_least_phi_to_every_node(kind, seed):
    gamma, labels, prediction = instance(kind, seed)
    curve = sm.bound_curve(gamma, labels, prediction)
    least = min(brute.phi(gamma, truth) for truth in brute.labelings(gamma.nodes, labels, "ab"))
    assert curve.phi[0] == pytest.approx(least, abs=1e-9)
    assert (np.diff(curve.phi) > 0).all()
    assert (curve.errors[:-1] < curve.errors[-1]).all()
    assert curve.errors[-1] == 6 - len(labels)
    for phi, errors in list(zip(curve.phi, curve.errors, strict=True))[::15]:
        assert sm.error_bound(gamma, labels, prediction, phi).errors == errors


def test_a_bound_of_every_unlabelled_node_points_to_the_audit():
    gamma, labels = sm.GraphCut(nx.barbell_graph(5, 2)), {0: "left", 11: "right"}
    guess = sm.predict(gamma, labels)
    useful, vacuous = (sm.error_bound(gamma, labels, guess, phi) for phi in (1, 100))
    assert (useful.vacuous, vacuous.vacuous) == (False, True)
    assert "Audit" not in repr(useful) + repr(sm.bound_curve(gamma, labels, guess))
    for text in repr(vacuous), vacuous._repr_html_(), repr(sm.bound_curve(gamma, labels, guess, [100])):
        assert "proves nothing. sm.Audit" in text
