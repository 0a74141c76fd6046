import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

import submodal as sm
from submodal.audit.wording import percent
from submodal.plot.audits import audit_costs

SIZE = 2000
SURE = np.random.default_rng(0).beta(3, 0.6, SIZE)
WRONG = np.random.default_rng(1).random(SIZE) > SURE
PREDICTED = {f"n{i}": ["cat", "dog"][i % 2] for i in range(SIZE)}
TRUTH = {f"n{i}": ["cat", "dog"][(i + WRONG[i]) % 2] for i in range(SIZE)}
SCORES = dict(zip(PREDICTED, SURE.tolist(), strict=True))
QUESTIONS = pytest.mark.parametrize("question", [{"checks": 150}, {"target": 0.05, "scores": SCORES}])


def answer(audit, nodes):
    audit.tell({node: TRUTH[node] for node in nodes})


def wrong_in(audit):
    return sum(label != TRUTH[node] for node, label in audit.labels.items())


def test_a_sample_gives_the_hypergeometric_limits():
    audit = sm.Audit(PREDICTED, 200, seed=0).run(TRUTH.get)
    seen, totals = audit.corrected, np.arange(SIZE + 1)
    assert len(audit.checked) == 200
    assert seen == WRONG.sum() - wrong_in(audit)
    assert audit.errors == totals[hypergeom.cdf(seen, SIZE, totals, 200) > 0.05].max() - seen
    assert audit.fewest_errors == totals[hypergeom.sf(seen - 1, SIZE, totals, 200) > 0.05].min() - seen
    assert audit.estimate == pytest.approx(9 * seen)
    assert (audit.done, audit.met, audit.ask(5)) == (True, False, [])


def test_an_unanswered_node_counts_as_wrong_and_an_undrawn_one_is_no_evidence():
    audit = sm.Audit(PREDICTED, 100, seed=0)
    drawn, limits = audit.ask(100), []
    for node in drawn:
        limits.append(audit.errors)
        answer(audit, [node])
    assert limits[0] == SIZE
    assert limits == sorted(limits, reverse=True)
    errors, others = audit.errors, [node for node in PREDICTED if node not in drawn]
    answer(audit, [node for node in others[:500] if TRUTH[node] == PREDICTED[node]])
    assert audit.errors == errors
    answer(audit, [node for node in others if TRUTH[node] != PREDICTED[node]][:7])
    assert audit.errors == errors - 7


def test_a_limit_that_the_answers_refute_is_not_stated():
    audit = sm.Audit(["cat"] * 1000, 200, seed=0).run(lambda _: "cat")
    audit.tell(dict.fromkeys(sorted(set(range(1000)) - set(audit.checked))[:50], "dog"))
    assert audit.errors == 750


def test_a_target_is_met_for_about_the_expected_cost_and_the_least_sure_come_first():
    audit = sm.Audit(PREDICTED, target=0.05, scores=SCORES, seed=0)
    expected = audit.expected_checks
    assert audit.ask(5) == sorted(SCORES, key=SCORES.get)[:5]
    assert "not finished" in audit.statement
    audit.run(TRUTH.get)
    assert (audit.met, audit.done, audit.ask(5)) == (True, True, [])
    assert wrong_in(audit) <= audit.errors <= 100
    assert audit.expected_checks == len(audit.checked) == pytest.approx(expected, rel=0.25)
    assert audit.estimate == pytest.approx(wrong_in(audit), rel=0.5)


def test_a_good_prediction_takes_few_checks_however_many_nodes_there_are():
    audit = sm.Audit(np.zeros(100_000, int), target=0.05, seed=0).run(lambda _: 0)
    assert audit.met
    assert len(audit.checked) < 250


def test_the_checks_do_not_depend_on_the_batches():
    def checked(batch):
        audit = sm.Audit(PREDICTED, target=0.05, scores=SCORES, seed=3)
        while nodes := audit.ask(batch):
            answer(audit, nodes[::-1])
        return audit.checked

    assert checked(1) == checked(37) == checked(SIZE)


def test_skips_are_made_up_for_while_that_is_possible():
    def skipping(every):
        audit = sm.Audit(PREDICTED, target=0.05, scores=SCORES, seed=0)
        return audit.run(lambda node: TRUTH[node] if int(node[1:]) % every else None)

    few, many = skipping(40), skipping(3)
    assert few.skipped
    assert few.met
    assert wrong_in(few) <= 100
    assert (many.done, many.met) == (True, False)
    assert "skipped" in many.statement
    answer(many, many.skipped)
    assert many.met


def test_one_skip_does_not_make_a_good_prediction_dear():
    audit = sm.Audit([0] * 5000, target=0.05, seed=0)
    audit.skip(audit.ask(1))
    assert audit.run(lambda _: 0).met
    assert len(audit.checked) < 600


@pytest.mark.parametrize(
    ("question", "checks", "errors"),
    [({"checks": 99}, 10, 0), ({"target": 0}, 10, 0), ({"target": 0.01}, 10, 0), ({"target": 0.9}, 1, 9)],
)
def test_extreme_questions_get_the_plain_answer(question, checks, errors):
    audit = sm.Audit(["a"] * 10, seed=0, **question).run(lambda _: "b")
    assert (len(audit.checked), audit.errors, audit.done) == (checks, errors, True)


def test_a_target_too_small_for_a_sample_shows_its_cost_even_without_scores():
    assert sm.Audit(PREDICTED, target=0.0001).expected_checks == SIZE


@pytest.mark.parametrize("question", [{"checks": 5}, {"target": 0.1}])
def test_known_labels_need_no_check(question):
    audit = sm.Audit(["a"] * 10, labeled=range(10), **question)
    assert (audit.ask(3), audit.errors, audit.done, audit.expected_checks) == ([], 0, True, 0)
    assert "none of the 10 is wrong" in str(audit)


def test_known_classes_overrule_the_prediction_and_a_gap_is_not_known(tmp_path):
    predicted = np.zeros(4, int)
    sm.Audit(predicted, 4, labeled={0: 0, 1: 7, 2: None}).save(tmp_path / "job")
    audit = sm.Audit.load(tmp_path / "job")
    assert audit.labels == {0: 0, 1: 7, 2: 0, 3: 0}
    assert (audit.errors, sorted(audit.ask(4)), predicted.any()) == (2, [2, 3], False)


def test_a_result_of_predict_brings_its_scores_and_known_labels():
    gamma, labels = sm.GraphCut(nx.path_graph(100)), {0: "left", 99: "right"}
    prediction = sm.predict(gamma, labels, method="harmonic")
    assert set(sm.Audit(prediction, 100).ask(100)) == set(range(1, 99))
    assert set(sm.Audit(prediction, target=0).ask(2)) == {49, 50}


def test_errors_beyond_a_bound_show_that_phi_was_too_low():
    gamma, labels = sm.GraphCut(nx.barbell_graph(100, 0)), {0: "left", 199: "right"}
    prediction = sm.predict(gamma, labels, method="mincut")
    bound = sm.error_bound(gamma, labels, prediction, phi=1)
    rough = sm.Audit(prediction, 50, seed=0).run(lambda node: ["left", "right"][node % 2])
    assert rough.compare(bound).startswith("φ was too low")
    assert "With 95% confidence, φ was too low" in rough.compare(type(bound)(**vars(bound) | {"errors": 50}))
    assert "do not contradict" in sm.Audit(prediction, 50).run(prediction.labels.get).compare(bound)


def test_precision_and_recall_are_exact_once_all_is_checked():
    audit = sm.Audit(list("aaaabb"), 6).run("aaabbc".__getitem__)
    assert (audit.precision("a"), audit.recall("a")) == ((0.75,) * 3, (1,) * 3)
    assert (audit.precision("b"), audit.recall("b"), audit.recall("c")) == ((0.5,) * 3, (0.5,) * 3, (0,) * 3)
    assert math.isnan(audit.precision("c").estimate)
    with pytest.raises(ValueError, match="not one of the classes"):
        audit.precision("d")
    with pytest.raises(ValueError, match="plain sample"):
        sm.Audit(PREDICTED, target=0.1).recall("cat")


def test_the_checks_for_a_margin_are_known_beforehand():
    assert sm.Audit.checks_needed(10**6, 0.05, rate=0) == 59
    assert sm.Audit.checks_needed(10**6, 0.02) == pytest.approx((1.645 * 0.5 / 0.02) ** 2, rel=0.05)
    assert sm.Audit.checks_needed(30, 0) == 30


@pytest.mark.parametrize(
    "prediction",
    [pd.Series(PREDICTED), pd.DataFrame({"node": list(PREDICTED), "label": list(PREDICTED.values())})],
)
def test_series_and_frames_are_predictions_too(prediction):
    assert sm.Audit(prediction, 20, seed=1).ask(20) == sm.Audit(PREDICTED, 20, seed=1).ask(20)


def test_without_a_seed_each_audit_draws_afresh():
    assert sm.Audit(PREDICTED, 20).ask(20) != sm.Audit(PREDICTED, 20).ask(20)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either a number of checks"),
        ({"checks": 5, "target": 0.1}, "either a number of checks"),
        ({"checks": 0.05}, "did you mean target"),
        ({"checks": 0}, "whole number"),
        ({"target": 5}, "0.05 for 5%"),
        ({"target": math.nan}, "0.05 for 5%"),
        *(({"checks": 5, "level": level}, "0.95 for 95%") for level in (95, 1, 0.05, "high")),
        ({"target": 0.1, "scores": {"n0": 1}}, "1,999 have none"),
        ({"target": 0.1, "scores": {0: 1}}, "unknown node"),
        ({"checks": 5, "prediction": {}}, "at least one node"),
        ({"checks": 5, "prediction": {1: "a", 2: None}}, "every node a class"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        sm.Audit(**{"prediction": PREDICTED} | arguments)


def test_answers_pass_the_rule_for_classes_and_a_filled_frame_is_accepted():
    audit = sm.Audit(PREDICTED, 3, seed=0)
    first, second, third = audit.ask(3)
    with pytest.raises(ValueError, match="differ only in case"):
        audit.tell({first: "cat", second: "Dog"})
    assert not audit.checked
    audit.tell(audit.to_frame().assign(label=[f"{PREDICTED[first]} ", "bird", "?"]))
    assert audit.to_frame().status.tolist() == ["right", "corrected", "pending"]
    audit.forget([second])
    assert (audit.pending, audit.corrected) == ([second, third], 0)


def test_an_oracle_that_fails_or_knows_nothing_loses_nothing():
    audit = sm.Audit(PREDICTED, 30, seed=0)
    with pytest.raises(ValueError, match="no answer for any"):
        audit.run({}.get)
    with pytest.raises(KeyError):
        audit.run(lambda node: TRUTH[node if len(audit.checked) < 4 else None])
    assert (len(audit.checked), audit.skipped) == (4, [])
    assert len(audit.run(TRUTH.get, budget=10).checked) == 14


@QUESTIONS
@pytest.mark.parametrize("stop", [0, 30, 120])
def test_a_saved_audit_goes_on_with_the_same_draw(tmp_path, question, stop):
    audit = sm.Audit(PREDICTED, **question).run(TRUTH.get, stop)
    audit.skip(audit.ask(3)[:1])
    audit.save(tmp_path / "job")
    for again in (sm.Audit.load(tmp_path / "job"), pickle.loads(pickle.dumps(audit))):
        assert (again.errors, again.pending, again.skipped) == (audit.errors, audit.pending, audit.skipped)
    again = sm.Audit.load(tmp_path / "job")
    assert again.run(TRUTH.get).checked == audit.run(TRUTH.get).checked
    assert again.statement == audit.statement


@QUESTIONS
@pytest.mark.parametrize("budget", [0, 70])
def test_a_script_that_is_run_again_goes_on_with_the_saved_draw(tmp_path, question, budget):
    first = sm.Audit(PREDICTED, **question).autosave(tmp_path / "job").run(TRUTH.get, budget)
    alone = pickle.loads(pickle.dumps(first)).autosave(None)
    again = sm.Audit(PREDICTED, **question).autosave(tmp_path / "job")
    assert again.checked == first.checked
    assert again.run(TRUTH.get).checked == alone.run(TRUTH.get).checked == first.checked
    sm.Audit(PREDICTED, **question).save(tmp_path / "job")
    assert sm.Audit.load(tmp_path / "job").statement == alone.statement


def test_another_audit_does_not_replace_a_file_of_answers(tmp_path):
    sm.Audit(PREDICTED, 20).run(TRUTH.get, checkpoint=tmp_path / "job")
    others = [
        sm.Audit(PREDICTED, 21),
        sm.Audit(PREDICTED, 20, level=0.9),
        sm.Audit(PREDICTED, 20, seed=1),
        sm.Audit(PREDICTED | {"n0": "dog"}, 20),
        sm.Audit(PREDICTED, 20).run(TRUTH.get, 3),
    ]
    for other in others:
        with pytest.raises(ValueError, match="another audit"):
            other.autosave(tmp_path / "job")
    assert len(others[-1].checked) == 3
    assert len(sm.Audit.load(tmp_path / "job").checked) == 20


def test_a_dispute_over_a_node_that_was_not_drawn_adds_no_error(tmp_path):
    checker = sm.Audit(["cat"] * 50, 10, seed=0).autosave(tmp_path / "job", by="checker").run(lambda _: "cat")
    reviewer = sm.Audit.load(tmp_path / "job").autosave(tmp_path / "job", by="reviewer")
    others = dict.fromkeys(set(range(50)) - set(checker.asked), "cat")
    checker.tell(others)
    reviewer.tell(dict.fromkeys(others, "dog"))
    assert len(checker.conflicts) == 40
    assert set(checker.labels.values()) == {"cat"}


def test_the_scores_are_a_copy_in_the_order_of_the_labels():
    audit = sm.Audit(PREDICTED, 5, scores=dict(reversed(SCORES.items())))
    audit.scores[:] = 0
    assert dict(zip(audit.labels, audit.scores, strict=True)) == SCORES
    assert sm.Audit(PREDICTED, 5).scores is None


def test_two_people_share_the_questions_and_a_dispute_counts_as_wrong(tmp_path):
    checker = sm.Audit(PREDICTED, 40, seed=0).autosave(tmp_path / "job", by="checker")
    reviewer = sm.Audit.load(tmp_path / "job").autosave(tmp_path / "job", by="reviewer")
    first, second = checker.ask(20), reviewer.ask(20)
    answer(checker, first)
    answer(reviewer, second)
    assert (len(checker.checked), checker.done) == (40, True)
    errors, node = checker.errors, next(node for node in first if TRUTH[node] == PREDICTED[node])
    reviewer.tell({node: "bird"})
    assert checker.conflicts == {node: [TRUTH[node], "bird"]}
    assert checker.errors > errors


@QUESTIONS
def test_threads_never_get_the_same_node(question):
    audit, calls = sm.Audit(PREDICTED, **question), []
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(audit.run, [lambda node: calls.append(node) or TRUTH[node]] * 3))
    assert audit.done
    assert sorted(calls) == sorted(audit.checked)


def test_rounding_never_flatters():
    assert [percent(*pair) for pair in [(1, 3), (0, 9), (9, 9), (1, 20), (501, 10**4), (1, 3 * 10**6)]] == [
        *("33.4%", "0%", "100%", "5%", "5.1%", "0.000034%")
    ]
    assert sm.Audit([0] * 100, target=0.29, seed=0)._setup.design().allowed == 29
    assert "99.999%" in sm.Audit([0], 1, level=0.99999).statement
    assert "With 99.9999999999999%" in sm.Audit([0], 1, level=1 - 1e-15).statement
    assert "With 90%" in sm.Audit([0], 1, level=0.9).statement


@QUESTIONS
def test_views(question):
    audit = sm.Audit(
        {"<b>": "<i>"} | PREDICTED, labeled=["<b>"], seed=0, **{"scores": SCORES} | question
    ).run(TRUTH.get)
    audit.tell({"<b>": "<i>"})
    assert audit.statement in audit._repr_html_()
    assert "<b>" not in audit._repr_html_()
    costs = audit.costs().groupby("kind")
    cost = {kind: np.interp(0.05, rows.wrong[::-1], rows.checks[::-1]) for kind, rows in costs}
    assert cost["target"] < cost["sample"]
    assert audit_costs(audit).lines[-1].get_xydata().tolist() == [
        [len(audit.checked), audit.errors / (SIZE + 1)]
    ]
