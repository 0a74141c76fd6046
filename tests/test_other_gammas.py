"""Mutual information, symmetrized functions, sums and the user's own Γ, against their formulas."""

import math
from fractions import Fraction

import brute
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

import submodal as sm
from submodal.functions import ConcaveOfModular, Coverage, FacilityLocation
from submodal.solvers.minnorm import duality, wolfe

TABLE = np.random.default_rng(0).random((4, 5))
NODES = frozenset(range(5))
COVERS = [["a"], ["a", "b"], ["b", "c"], [], ["c"]]


def own(function, size=6):
    return type("Own", (sm.Gamma,), {"evaluate": lambda self, subset: function(subset)})(range(size))


def test_gaussian_information_is_a_difference_of_entropies():
    covariance = TABLE.T @ TABLE + np.eye(5)
    gamma = sm.MutualInformation(covariance)

    def entropy(part):
        return np.linalg.slogdet(covariance[np.ix_(sorted(part), sorted(part))])[1] / 2

    for part in brute.subsets(NODES, 1):
        rest = entropy(NODES - part) if NODES - part else 0
        assert gamma(part) == pytest.approx(entropy(part) + rest - entropy(NODES), abs=1e-12)


def test_discrete_information_is_that_of_scikit_learn():
    samples = np.random.default_rng(0).choice(["x", "y", "z"], (60, 5))
    gamma = sm.MutualInformation.from_samples(samples, discrete=True)
    for part in brute.subsets(NODES):
        sides = (["".join(row[sorted(side)]) for row in samples] for side in (part, NODES - part))
        assert gamma(part) == pytest.approx(mutual_info_score(*sides), abs=1e-12)


def test_more_columns_than_samples_are_shrunk_and_units_do_not_matter():
    samples = pd.DataFrame(TABLE, columns=list("abcde")).assign(constant=1.0)
    gamma, scaled = (sm.MutualInformation.from_samples(samples * factor) for factor in (1, 1e200))
    assert gamma(["constant"]) == 0
    assert 0 <= gamma(["a"]) == pytest.approx(scaled(["a"]))


@pytest.mark.parametrize(
    ("ready", "plain"),
    [
        (FacilityLocation(TABLE), lambda part: TABLE[:, sorted(part)].max(axis=1, initial=0).sum()),
        (ConcaveOfModular(TABLE), lambda part: np.sqrt(TABLE[:, sorted(part)].sum(axis=1)).sum()),
        (Coverage(COVERS), lambda part: len({item for node in part for item in COVERS[node]})),
    ],
)
def test_ready_functions_are_their_formulas(ready, plain):
    gamma = sm.Symmetrized(ready)
    for part in brute.subsets(NODES):
        assert ready(part) == pytest.approx(plain(part))
        assert gamma(part) == pytest.approx(plain(part) + plain(NODES - part) - plain(NODES), abs=1e-12)


def test_a_sum_of_cuts_stays_exact_and_matches_nodes_by_name():
    path = sm.GraphCut(nx.path_graph("abcd"))
    total = path + 2 * sm.HypergraphCut([["a", "c", "d"]], nodes="dcba")
    assert total(["a", "b"]) == 3
    assert sm.psi(total, ["b"]).exact == Fraction(2, 3)


@pytest.mark.parametrize(
    ("function", "rule"),
    [
        (lambda part: 1, "empty"),
        (lambda part: len(part) ** 0.5, "symmetric"),
        (lambda part: min(len(part), 6 - len(part)) ** 2, "submodular"),
    ],
)
def test_a_counterexample_is_real(function, rule):
    found = sm.check_gamma(own(function))
    assert found.rule == rule
    if rule == "submodular":
        less, more = (function(part | {found.node}) - function(part) for part in found.sets)
        assert found.sets[0] < found.sets[1]
        assert less < more
    with pytest.raises(ValueError, match=rule):
        sm.select(own(function), 2, method="psi")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sm.MutualInformation([[1, 1], [1, 1]]), "singular"),
        (lambda: sm.MutualInformation([[1, 0.5], [0.1, 1]]), "not symmetric"),
        (lambda: sm.MutualInformation([[1, 2], [2, 1]]), "not positive definite"),
        (lambda: sm.MutualInformation(TABLE), "must be square"),
        (lambda: sm.MutualInformation.from_samples([[1, math.nan], [2, 3]]), "row 0 for node 1"),
        (lambda: sm.MutualInformation(np.broadcast_to(1.0, (10**6, 10**6))), "limited to 2,000 nodes"),
        (lambda: sm.Symmetrized(len, range(10**9)), "limited to 1,000 nodes"),
        (lambda: sm.psi(sm.Symmetrized(lambda part: math.nan, range(4)), [0]), "must be a finite number"),
        (lambda: sm.psi(sm.Symmetrized(lambda part: len(part) ** 2, range(4)), [0]), "submodular"),
        (lambda: FacilityLocation([[1, -1]]), "0 or more"),
        (lambda: own(len, 3) + own(len, 4), "same nodes"),
        (lambda: -1 * own(len), "positive"),
    ],
)
def test_refusals_name_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_failure_to_converge_is_not_silent(monkeypatch):
    gamma = sm.datasets.sensors().gamma
    true = sm.psi(gamma, [0, 1, 2]).value
    monkeypatch.setattr(wolfe, "PATIENCE", 0)
    with pytest.warns(RuntimeWarning, match="before it proved its answer"):
        assert sm.psi(gamma, [0, 1, 2]).lower <= true
    monkeypatch.undo()
    monkeypatch.setattr(duality, "SWEEPS_PER_NODE", 0)
    with pytest.raises(RuntimeError, match="did not converge"):
        sm.psi(gamma, [0, 1, 2])
