"""Audits that a learner begins."""

import pickle

import networkx as nx
import pytest

import submodal as sm

GAMMA = sm.GraphCut(nx.path_graph(400))
KNOWN = {0: "low", 399: "high"}  # so the prediction is wrong from 140 to 199


def truth(node):
    return "low" if node < 140 else "high"


def wrong(labels):
    return sum(label != truth(node) for node, label in labels.items())


def fresh(**options):
    return sm.Learner(GAMMA, labels=KNOWN, **options)


@pytest.mark.parametrize("question", [{"checks": 50}, {"target": 0.1}])
def test_it_is_the_plain_audit_of_the_frozen_prediction_on_the_learners_budget(question):
    learner = fresh()
    plain = sm.Audit(learner.predict(), seed=1, **question).run(truth)
    audit = learner.audit(seed=1, **question).run(truth)
    assert (audit.asked, audit.errors, audit.labels) == (plain.asked, plain.errors, plain.labels)
    assert (learner.labels, learner.spent) == (KNOWN | audit.checked, len(audit.asked))
    assert wrong(audit.labels) <= audit.errors


def test_the_statement_stays_with_its_labels_and_the_next_audit_is_new():
    learner = fresh()
    first = learner.audit(30, seed=0).run(truth)
    before = first.labels, first.statement
    learner.run(truth, 10)
    second = learner.audit(30, seed=0).run(truth)
    assert (first.labels, first.statement) == before
    assert not set(first.asked) & set(second.asked)
    assert (learner.audits, learner.spent) == ([first, second], 70)


def test_it_is_resumed_from_the_learners_file_with_the_same_draw(tmp_path):
    learner = fresh()
    audit = learner.audit(40).run(truth, 10)
    audit.ask(3)
    audit.save(tmp_path / "job")
    for copy in (sm.Learner.load(tmp_path / "job"), pickle.loads(pickle.dumps(learner))):
        assert copy.audit(40) is copy.audits[0]
        assert copy.pending == copy.audit(40).pending == audit.asked[10:13]
        copy.audit(40).run(truth)
    assert (copy.audits[0].asked, copy.audits[0].errors) == (audit.run(truth).asked, audit.errors)


def test_two_people_share_one_audit(tmp_path):
    one, two = (fresh().autosave(tmp_path / "job", by=name) for name in ("first", "second"))
    ours, theirs = one.audit(20).ask(12), two.audit(20).ask(12)
    assert len({*ours, *theirs}) == len(ours + theirs) == 20
    one.tell({node: truth(node) for node in ours})  # to the learner
    two.audits[0].tell({node: truth(node) for node in theirs} | {ours[0]: "other"})
    assert one.audits[0].done
    assert one.audits[0].conflicts == one.conflicts == {ours[0]: [truth(ours[0]), "other"]}


def test_a_look_at_the_cost_does_not_pin_the_prediction():
    learner = fresh()
    first = learner.audit(target=0.1)
    assert learner.run(truth, 5).audit(target=0.1) is not first


def test_what_the_learner_has_settled_or_may_not_ask_is_put_to_nobody():
    drawn = sm.Audit(fresh().predict(), 20, seed=0).ask(20)
    learner = fresh(candidates=set(range(400)) - {drawn[0]})
    learner.skip([drawn[1]])
    audit = learner.audit(20, seed=0)
    learner.tell({drawn[2]: truth(drawn[2])})
    assert audit.ask(2) == drawn[3:5]
    audit.run(truth)
    assert (audit.done, set(audit.skipped), learner.spent) == (True, set(drawn[:2]), 17)
    assert (drawn[2] in audit.checked, learner.skipped) == (True, [drawn[1]])


def test_it_stops_at_the_budget_and_goes_on_when_that_is_raised():
    learner = fresh(budget=11, costs=[2] * 400)
    audit = learner.audit(target=0.1, seed=0).run(truth)
    assert (learner.spent, audit.met) == (10, False)
    learner.budget = None
    assert audit.run(truth).met


@pytest.mark.parametrize(
    ("options", "question", "message"),
    [
        ({"budget": 10}, {"checks": 11}, "costs 11, but only 10"),
        ({"budget": 0}, {"target": 0.1}, "needs checks, but only 0"),
        ({"candidates": range(300)}, {"target": 0.1}, "99 unlabelled nodes are no candidates"),
        ({}, {"checks": 5, "level": 95}, "level must be"),
    ],
)
def test_an_audit_that_cannot_be_finished_is_refused(options, question, message):
    learner = fresh(**options)
    with pytest.raises(ValueError, match=message):
        learner.audit(**question)
    assert learner.audits == []


def test_its_answers_meet_the_declared_classes():
    audit = fresh(classes=["low", "high"]).audit(5)
    with pytest.raises(ValueError, match="not one of the classes"):
        audit.tell({audit.ask()[0]: "middle"})
    assert audit.checked == {}


def test_the_whole_job_ends_on_labels_with_their_guarantee():
    learner = sm.Learner(GAMMA)
    assert not learner.ready(0.1)
    audit = learner.finish(truth, 0.1, seed=0)
    assert learner.ready(0.1)
    assert audit.met
    assert wrong(audit.labels) <= audit.errors <= 40
    assert (len(audit.labels), learner.audits) == (400, [audit])
    assert learner.spent < 200


def test_a_harder_job_learns_for_longer():
    def stripes(node):
        return node // 10 % 2

    lessons = []
    for oracle in (truth, stripes):
        audit = (learner := sm.Learner(GAMMA)).finish(oracle, 0.1, seed=0)
        lessons.append(learner.spent - len(audit.asked))
    assert lessons[0] < lessons[1]


@pytest.mark.parametrize("crash", [10, 60])
def test_the_whole_job_goes_on_after_a_crash_and_is_not_paid_for_twice(crash, tmp_path):
    whole, calls = sm.Learner(GAMMA), []
    whole.finish(truth, 0.1, seed=0)

    def oracle(node):
        calls.append(node)
        if len(calls) == crash:
            raise ConnectionError
        return truth(node)

    with pytest.raises(ConnectionError):
        sm.Learner(GAMMA).finish(oracle, 0.1, seed=0, checkpoint=tmp_path / "job")
    for _ in range(2):
        assert sm.Learner(GAMMA).finish(oracle, 0.1, seed=0, checkpoint=tmp_path / "job").met
    assert list(dict.fromkeys(calls)) == whole.asked
    assert len(calls) == whole.spent + 1


def test_a_budget_too_small_for_the_target_ends_on_a_sample_and_can_be_raised():
    learner = sm.Learner(GAMMA, budget=67.5, costs=[1.5] * 400)
    audit = learner.finish(truth, 0.02, seed=0)
    assert (learner.spent, audit.target, audit.met) == (67.5, None, False)
    assert len(audit.checked) >= 15
    assert wrong(audit.labels) <= audit.errors < 150
    assert learner.finish(truth, 0.02) is audit
    learner.budget = None
    assert learner.finish(truth, 0.02).met


def test_an_ample_budget_changes_nothing():
    free, limited = sm.Learner(GAMMA), sm.Learner(GAMMA, budget=300)
    assert free.finish(truth, 0.1, seed=0).asked == limited.finish(truth, 0.1, seed=0).asked


@pytest.mark.parametrize("budget", [1, 2, 5])
def test_the_whole_job_keeps_to_a_tiny_budget(budget):
    learner = sm.Learner(GAMMA, budget=budget)
    assert not learner.finish(truth, 0.1).met
    assert learner.spent == budget


@pytest.mark.parametrize("options", [{"target": 5}, {"target": 0.1, "level": 2}, {"target": 0.1, "seed": -1}])
def test_a_bad_argument_of_the_whole_job_costs_nothing(options):
    with pytest.raises(ValueError, match="must be"):
        (learner := sm.Learner(GAMMA)).finish(truth, **options)
    assert learner.spent == 0
