import joblib
import numpy as np
import pandas as pd
import pytest
import scipy.stats

from submodal._util.trials import run_trials, summarize


@pytest.fixture
def trial():
    def rows(seed):
        rng = np.random.default_rng(seed)
        luck = rng.normal()
        for budget in (10, 20):
            for selector in "ab":
                yield {"selector": selector, "budget": budget, "score": luck + rng.normal(0, 0.1)}

    return rows


def test_more_trials_extend_fewer_and_seeds_differ(trial):
    few = run_trials(trial, 3)
    pd.testing.assert_frame_equal(few, run_trials(trial, 5).head(len(few)))
    assert not set(few.score) & set(run_trials(trial, 3, seed=1).score)


def test_processes_give_the_serial_results(trial):
    pd.testing.assert_frame_equal(run_trials(trial, 6, n_jobs=2), run_trials(trial, 6))


def seeded_row(seed):
    return [{"seed": seed}]


@pytest.mark.parametrize("backend", ["multiprocessing", "threading", "sequential"])
def test_any_backend_gives_the_serial_results(backend):
    with joblib.parallel_config(backend=backend):
        found = run_trials(seeded_row, 4, n_jobs=2)
    pd.testing.assert_frame_equal(found, run_trials(seeded_row, 4))


def test_the_paired_error_is_that_of_a_paired_t_test(trial):
    results = run_trials(trial, 12).sample(frac=1, random_state=0)
    row = summarize(results, "score", versus="a").set_index(["selector", "budget"]).loc["b", 20]
    scores = results[results.budget == 20].pivot(index="trial", columns="selector", values="score")
    assert row.difference / row.paired_error == pytest.approx(scipy.stats.ttest_rel(scores.b, scores.a)[0])
    assert row.error == pytest.approx(scipy.stats.sem(scores.b))


def test_unknown_names_are_refused(trial):
    with pytest.raises(ValueError, match="no column 'auc'"):
        summarize(run_trials(trial, 2), "auc")
    with pytest.raises(ValueError, match="not among the selectors"):
        summarize(run_trials(trial, 2), "score", versus="c")
