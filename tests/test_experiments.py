"""Experiments, and the built-in data sets."""

import joblib
import numpy as np
import pandas as pd
import pytest

import submodal as sm
from submodal.experiments import compare

SELECTORS = {
    "psi": "psi",
    "loose": {"slack": 0.5},
    "metis": "metis",
    "first": lambda gamma, k, seed: range(k),
}


@pytest.fixture(scope="module")
def club():
    return sm.datasets.karate()


def test_a_row_is_what_the_user_would_compute(club):
    results = compare(club.gamma, club.labels, SELECTORS, ["mincut", "poisson"], budgets=[2, 5], trials=3)
    assert len(results) == 3 * 4 * 2 * 2
    row = results.set_index(["trial", "selector", "budget", "predictor"]).loc[2, "loose", 5, "poisson"]
    chosen = sm.select(club.gamma, 5, slack=0.5)
    guess = sm.predict(club.gamma, {node: club.labels[node] for node in chosen}, "poisson").labels
    assert row.psi == chosen.psi
    assert row.accuracy == np.mean([guess[v] == club.labels[v] for v in guess if v not in chosen.nodes])


def test_a_learner_goes_on_from_round_to_round_and_predicts_for_itself(club):
    made = []

    def relational(gamma, seed):
        made.append(sm.Learner(gamma, "ral", seed=seed))
        return made[-1]

    learners = {"ral": relational, "one by one": {"method": "psi", "batch": 1}}
    results = compare(club.gamma, club.labels, [], learners=learners, budgets=[6, 3], trials=2)
    assert results.budget.tolist() == [3, 6] * 4
    assert [learner.spent for learner in made] == [6, 6]
    rows = results.set_index(["trial", "selector", "budget"])
    stepwise = sm.Learner(club.gamma, "psi").run(club.labels.get, 6, batch=1)
    for title, learner in ("ral", made[1]), ("one by one", stepwise):
        guess, row = learner.predict().labels, rows.loc[1, title, 6]
        assert row.accuracy == np.mean([guess[v] == club.labels[v] for v in guess if v not in learner.labels])
        assert row.psi == sm.psi(club.gamma, learner.labels).value


def test_nodes_without_a_true_class_are_neither_selected_nor_scored(club):
    truth = {node: value for node, value in club.labels.items() if node % 2}
    oracle = {"oracle": lambda *_: truth}
    results = compare(club.gamma, truth, predictors=oracle, learners="auto", budgets=[3, 17], trials=2)
    assert results.accuracy.isna().equals(results.budget == 17)
    assert results.groupby("budget").accuracy.mean().tolist() == pytest.approx([1, np.nan], nan_ok=True)


def test_a_dask_cluster_gives_the_serial_results(club):
    distributed = pytest.importorskip("distributed")

    def tables(n_jobs):
        options = {"learners": ["auto"], "budgets": [3, 24], "trials": 4, "n_jobs": n_jobs}
        yield compare(club.gamma, club.labels, SELECTORS, **options)
        yield sm.relational.learning_curves(strategies=["wdd"], budgets=[30, 60], trials=2, n_jobs=n_jobs)

    serial = list(tables(None))
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.Client(**options), joblib.parallel_config(backend="dask"):
        for spread, expected in zip(tables(-1), serial, strict=True):
            pd.testing.assert_frame_equal(spread, expected)


def test_workers_can_use_a_graph_that_reaches_them_read_only():
    moons = sm.datasets.moons()
    arguments = moons.gamma, moons.labels, ["random", "hubs"]
    options = {"learners": ["auto"], "budgets": [4, 25], "trials": 2}
    with joblib.parallel_config(max_nbytes=100):
        spread = compare(*arguments, **options, n_jobs=2)
    pd.testing.assert_frame_equal(spread, compare(*arguments, **options))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"selectors": []}, "one or more names"),
        ({"selectors": [{"slack": 0.2}]}, "title: selector"),
        ({"selectors": ["best"]}, "unknown method 'best'"),
        ({"predictors": {"mine": 3}}, "predictor 'mine' is 3"),
        ({"learners": {"random": "auto"}}, "title of a selector and of a learner"),
        ({"budgets": [0]}, "above 0"),
    ],
)
def test_refusals(club, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        compare(club.gamma, club.labels, **arguments)


@pytest.mark.parametrize("name", sorted(set(sm.datasets.__all__) - {"Dataset"}))
def test_each_data_set_repeats_itself_and_is_smoother_than_chance(name):
    data, again = (getattr(sm.datasets, name)() for _ in range(2))
    assert list(data.labels) == list(data.gamma.nodes)
    assert sm.phi(data.gamma, data.labels) == sm.phi(again.gamma, again.labels)
    shuffled = np.random.default_rng(0).permutation(list(data.labels.values()))
    assert sm.phi(data.gamma, data.labels) < sm.phi(data.gamma, shuffled)
