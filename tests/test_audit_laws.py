"""The level of an audit, against exact laws and against people who try hard to break it."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import binom, hypergeom

import submodal as sm
from submodal.audit import hypergeometric
from submodal.audit.marks import RIGHT, WRONG, Marks
from submodal.audit.plans import Stage, plans
from submodal.audit.walk import Track


def guess(wrong):
    """A prediction with two classes and these errors, and the truth."""
    predicted = np.arange(len(wrong)) % 2
    return predicted, (predicted ^ wrong).tolist()


def left(audit, wrong):
    return int(np.delete(wrong, list(audit.checked)).sum())


def assert_rarely(failures, risk):
    assert binom.sf(sum(failures) - 1, len(failures), risk) > 1e-3


def slips(plan, most):
    """The law of the slips at the end of each stage, one error at a time."""
    law = np.eye(1, most + 1)[0]
    for stage in plan:
        for _ in range(stage.count):
            law = lfilter([stage.rate], [1, stage.rate - 1], law)
        yield law


@pytest.mark.parametrize("risk", [Fraction(1, 20), Fraction(1, 2), Fraction(1, 5)])
@pytest.mark.parametrize("size", [1, 5, 16, 20])
def test_limits_are_those_of_whole_numbers_even_at_ties(size, risk):
    def chance(counts, drawn, total):
        ways = sum(math.comb(total, k) * math.comb(size - total, drawn - k) for k in counts)
        return Fraction(ways, math.comb(size, drawn))

    for hits, drawn in itertools.combinations_with_replacement(range(size + 1), 2):
        high = max(t for t in range(size + 1) if chance(range(hits + 1), drawn, t) > risk)
        low = min(t for t in range(size + 1) if chance(range(hits, drawn + 1), drawn, t) > risk)
        assert hypergeometric.upper(hits, drawn, size, risk) == high
        assert hypergeometric.lower(hits, drawn, size, risk) == low


@pytest.mark.parametrize(("hits", "drawn", "size"), [(0, 59, 10**6), (40, 200, 50_000), (900, 5000, 10**7)])
def test_large_limits_agree_with_scipy(hits, drawn, size):
    limit = hypergeometric.upper(hits, drawn, size, Fraction(1, 20))
    assert hypergeom.cdf(hits, size, limit + 1, drawn) <= 0.05 < hypergeom.cdf(hits, size, limit - 1, drawn)


@pytest.mark.parametrize("risk", [0.5, 0.05, 0.001, 1e-9])
@pytest.mark.parametrize("allowed", [0, 1, 2, 7, 114, 2500])
def test_the_risks_of_the_plans_add_up_to_the_risk_at_most(allowed, risk):
    total = 0
    for plan in plans(allowed, risk):
        assert [stage.rate for stage in plan] == sorted(stage.rate for stage in plan)
        assert [stage.limit for stage in plan] == sorted(min(stage.limit, allowed) for stage in plan)
        risks = [
            1 - law[: stage.limit + 1].sum() for stage, law in zip(plan, slips(plan, allowed), strict=True)
        ]
        total += max(risks, default=0)
    assert total <= risk
    assert total > 0.85 * risk or allowed < 100 or risk < 1e-6


@pytest.mark.parametrize("errors", range(1, 8))
def test_every_fall_of_the_coins_breaks_a_walk_as_often_as_the_proof_says(errors):
    plan, broken = (Stage(0.4, 1, 2), Stage(0.7, 2, 3)), 0
    marks = Marks(np.arange(errors + 1), errors + 1)
    for place in range(errors + 1):
        marks.put(place, RIGHT if place == 1 else WRONG)
    for fall in itertools.product({0.2: 0.4, 0.5: 0.3, 0.9: 0.3}.items(), repeat=errors):
        flips, chances = zip(*fall, strict=True)
        trace = Track(plan, np.insert(flips, 1, 0.1)).trace(marks, hopeful=False)
        broken += math.prod(chances) * (
            marks.before(trace.cut)[WRONG] - marks.at(trace.drawn)[WRONG] > trace.limit
        )
    seen = [stage for stage in plan for _ in range(stage.count)]
    laws = list(slips([stage._replace(count=1) for stage in seen], errors))
    decisive = [j for j, stage in enumerate(seen) if errors - j > stage.limit]
    assert (
        broken <= max(1 - law[: stage.limit + 1].sum() for stage, law in zip(seen, laws, strict=True)) + 1e-12
    )
    if errors >= 6:  # enough for the last stage to decide
        assert broken == pytest.approx(1 - laws[decisive[-1]][:4].sum())


def misuse(audit, truth, rng):
    """Look at the limit after each step, while skipping errors, erring, and telling what was not asked."""
    predicted, size = audit.labels, len(truth)
    while not audit.done:
        audit.ask(int(rng.integers(1, 30)))
        for node in rng.permutation(audit.pending)[: rng.integers(1, 30)].tolist():
            if truth[node] != predicted[node] and rng.random() < 0.3:
                audit.skip([node])
            else:
                audit.tell({node: predicted[node]})
                audit.tell({node: truth[node]})
        yield
        audit.tell({node: truth[node] for node in rng.integers(size, size=2).tolist()})
        audit.forget(rng.integers(size, size=2).tolist())
        yield


def is_unlucky(audit, wrong):
    """Whether the draw breaks the limit when every node gets its true answer."""
    design = audit._setup.design()
    order = design.marks.order
    if audit.target is None:
        return wrong.sum() > hypergeometric.upper(
            int(wrong[design.drawn].sum()), audit.checks, len(order), design.risk
        )
    for place in order:
        design.marks.put(place, WRONG if wrong[place] else RIGHT)
    traces = [track.trace(design.marks, hopeful=False) for track in design._tracks]
    return any(wrong[order[: one.cut]].sum() - wrong[order[one.drawn]].sum() > one.limit for one in traces)


@pytest.mark.parametrize("share", [0.1, 0.3])
@pytest.mark.parametrize("question", [{"checks": 40}, {"target": 0.1}])
def test_no_misuse_breaks_a_limit_unless_the_draw_itself_was_unlucky(question, share):
    wrong = np.random.default_rng(0).random(200) < share
    predicted, truth = guess(wrong)
    for seed in range(40):
        audit = sm.Audit(predicted, level=0.6, scores=np.arange(200), seed=seed, **question)
        broken = [
            left(audit, wrong) > audit.errors for _ in misuse(audit, truth, np.random.default_rng(seed))
        ]
        assert not any(broken) or is_unlucky(audit, wrong)


@pytest.mark.parametrize("scores", ["useless", "good", "reversed", "by class"])
def test_the_level_holds_whatever_the_scores(scores):
    rng, failures = np.random.default_rng(0), []
    chance = np.linspace(0.02, 0.4, 800) * (np.arange(800) % 2 + 0.2 if scores == "by class" else 1)
    wrong = rng.random(800) < chance
    predicted, truth = guess(wrong)
    sure = {"good": 1 - chance, "reversed": chance}.get(scores)
    for seed in range(120):
        audit = sm.Audit(predicted, target=0.05, level=0.8, scores=sure, seed=seed)
        while nodes := audit.ask(800):
            audit.tell({node: truth[node] for node in nodes})
        assert audit.met
        failures.append(left(audit, wrong) > audit.errors)
    assert any(failures)  # so the limit is not wasteful
    assert_rarely(failures, 0.2)


def test_a_retrained_model_is_judged_on_a_fresh_draw_even_with_the_same_seed():
    wrong, failures = np.arange(300) % 3 == 0, []
    predicted, truth = guess(wrong)
    for seed in range(100):
        first = sm.Audit(predicted, 30, seed=seed).run(truth.__getitem__)
        second = sm.Audit(first.labels, 30, seed=seed).run(truth.__getitem__)
        failures.append(sum(label != truth[node] for node, label in second.labels.items()) > second.errors)
    assert_rarely(failures, 0.05)


def test_every_node_is_as_likely_to_be_drawn_and_to_come_first():
    draws = np.array([sm.Audit([0] * 6, 3, scores=range(6), seed=seed).ask(3) for seed in range(900)])
    assert np.all(abs(np.bincount(draws[:, 0]) - 150) < 40)
    assert np.all(abs(np.bincount(draws.ravel()) - 450) < 50)


def test_the_limits_of_all_classes_hold_together_when_errors_are_skipped():
    rng, failures = np.random.default_rng(0), []
    truth = rng.integers(3, size=400)
    predicted = np.where(rng.random(400) < 0.3, 0, truth)
    hits = np.bincount(truth[truth == predicted])
    real = {"precision": hits / np.bincount(predicted), "recall": hits / np.bincount(truth)}
    for seed in range(40):
        audit = sm.Audit(predicted, 120, level=0.8, seed=seed)
        audit.tell({v: int(truth[v]) for v in audit.ask(120) if truth[v] == predicted[v] or (v + seed) % 4})
        table = audit.by_class()
        failures.append(
            any(((table[f"{k}_lower"] > v) | (table[f"{k}_upper"] < v)).any() for k, v in real.items())
        )
    assert_rarely(failures, 0.2)
