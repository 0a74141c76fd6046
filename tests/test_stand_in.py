"""Selection for a Γ that is too dear to minimise often, against enumeration and the definition."""

import itertools

import numpy as np
import pytest
from scipy.linalg import block_diag

import submodal as sm
from submodal.selection.problem import pose
from submodal.selection.psi.search import within_budget
from submodal.selection.psi.stand_in import by_stand_in, for_the_bulk


def towns(size, seed):
    """Sensors in three clusters of unequal size."""
    rng = np.random.default_rng(seed)
    points = rng.random((3, 2))[rng.choice(3, size, p=[0.6, 0.3, 0.1])] + 0.05 * rng.normal(size=(size, 2))
    return np.exp(-np.linalg.norm(points[:, None] - points, axis=2) / 0.15) + 0.05 * np.eye(size)


@pytest.mark.parametrize("count", [1, 4, 7, 11, 12])
def test_removal_gains_follow_the_definition_on_both_sides_of_a_half(count):
    gamma = sm.MutualInformation(towns(12, 0))
    members = np.random.default_rng(count).permutation(12)[:count]
    whole = set(members.tolist())
    expected = [gamma(whole - {node}) - gamma(whole) for node in members.tolist()]
    assert gamma.solver.removal_gains(members) == pytest.approx(expected)


def test_each_pick_for_the_bulk_raises_the_information_most():
    gamma = sm.MutualInformation(towns(15, 1))
    picks = for_the_bulk(pose(gamma, 4, [0], None, None))
    assert len(picks) == 4
    for count, pick in enumerate(picks):
        known = {0, *picks[:count]}
        assert pick == max(set(range(15)) - known, key=lambda node: gamma(known | {node}))


@pytest.mark.parametrize("seed", range(4))
def test_it_comes_near_the_optimum_and_states_its_true_psi(seed):
    gamma = sm.MutualInformation(towns(14, seed))
    problem = pose(gamma, 3, [], None, None)
    picks, psi = by_stand_in(problem, within_budget)
    assert len(set(picks)) == 3
    assert psi == problem.psi(picks)
    assert psi >= 0.75 * max(problem.psi(list(other)) for other in itertools.combinations(range(14), 3))


def test_it_keeps_to_costs_and_candidates_and_reaches_every_component():
    gamma = sm.MutualInformation(block_diag(towns(20, 0), towns(3, 1), [[1]]))
    costs = np.random.default_rng(0).uniform(0.5, 1.5, 24)
    problem = pose(gamma, 5, [0], range(5, 24), costs)
    picks, psi = by_stand_in(problem, within_budget)
    assert min(picks) >= 5
    assert problem.cost(picks) <= 5
    assert problem.is_spent(picks)
    assert psi > 0


@pytest.mark.parametrize("method", ["auto", "psi"])
def test_select_tracks_no_cover_on_a_large_field(method, monkeypatch):
    monkeypatch.setattr("submodal.gamma.information.gaussian.DEAR_SIZE", 30)
    gamma = sm.MutualInformation(towns(40, 0))
    monkeypatch.setattr(gamma.solver, "cover", None)
    chosen = sm.select(gamma, 5, method=method)
    assert len(chosen) == 5
    assert chosen.psi == pytest.approx(float(sm.psi(gamma, chosen.nodes)))
