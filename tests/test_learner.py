"""Asking and telling, for both methods."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kinds import KINDS

import submodal as sm
from submodal.relational import RDN, ceiling_auc, latent_groups

GRAPH = nx.karate_club_graph()
TRUTH = dict(GRAPH.nodes(data="club"))
both = pytest.mark.parametrize("method", ["psi", "ral"])


class Oracle:
    """Answers from TRUTH, keeps a list of the questions, and fails on one of them."""

    def __init__(self, fails_at=None, error=ConnectionError):
        self.calls, self.fails_at, self.error = [], fails_at, error

    def __call__(self, node):
        self.calls.append(node)
        if len(self.calls) == self.fails_at:
            raise self.error
        return TRUTH[node]


def state(learner):
    return learner.labels, learner.asked, learner.pending, learner.skipped, learner.spent, learner.budget


@both
def test_the_method_is_the_only_change(method):
    network = latent_groups(seed=2)
    learner = sm.Learner(
        network.graph, method, features=network.features if method == "ral" else None, budget=60
    )
    prediction = learner.run(network.labels.item).predict()
    assert len(learner.labels) == learner.spent == 60
    assert learner.labels.items() <= prediction.labels.items()
    assert np.mean(list(prediction.labels.values()) == network.labels) > 0.8


@pytest.mark.parametrize("kind", KINDS)
def test_the_psi_learner_is_select_and_predict_on_any_gamma(kind):
    learner = sm.Learner(gamma := KINDS[kind](0, 9), "psi")
    first = learner.ask(2)
    assert first == sm.select(gamma, budget=2).nodes
    learner.tell({first[0]: "a"})
    learner.skip([first[1]])
    others = set(gamma.nodes) - set(first)
    assert learner.ask(2) == sm.select(gamma, budget=2, labeled=first[:1], candidates=others).nodes
    assert learner.predict().labels == sm.predict(gamma, learner.labels).labels


def test_psi_plans_as_if_the_pending_answers_had_come():
    learner = sm.Learner(nx.disjoint_union(nx.complete_graph(6), nx.complete_graph(5)))
    assert sorted(node < 6 for node in learner.ask() + learner.ask()) == [False, True]


def test_the_ral_model_applies_to_another_network():
    train, test = latent_groups(seed=0), latent_groups(seed=1)
    learner = sm.Learner(train.graph, "ral", features=train.features).run(train.labels.item, 100)
    alone = RDN().fit(train.graph, learner.labels, train.features)
    assert np.array_equal(learner.predict().proba, alone.predict_proba())
    assert ceiling_auc(learner.fit(), test.graph, test.labels, test.features) > 0.85


@both
def test_a_person_answers_in_part_skips_corrects_and_volunteers(method):
    learner = sm.Learner(GRAPH, method, budget=10)
    a, b, c, d = learner.ask(4)
    extra = min(set(GRAPH) - {a, b, c, d})
    learner.tell(pd.Series({a: "wrong", b: None, extra: TRUTH[extra]}))
    learner.skip([c])
    learner.tell({a: TRUTH[a], extra: np.nan})
    assert state(learner) == ({a: TRUTH[a], extra: TRUTH[extra]}, [a, b, c, d], [b, d], [c], 4, 10)
    assert learner.to_frame().status.tolist() == ["labeled", "pending", "skipped", "pending", "labeled"]
    learner.forget([a])
    learner.tell({c: "found after all"})
    assert (learner.pending, learner.skipped) == ([a, b, d], [])
    assert len(set(learner.ask(100)) - {a, b, c, d, extra}) == 6
    assert learner.ask(1) == []
    learner.budget += 1
    assert len(learner.ask(5)) == 1


@both
@given(st.lists(st.tuples(st.sampled_from(["ask", "tell", "skip", "run"]), st.integers(0, 9)), max_size=8))
def test_no_history_asks_twice_or_overspends(method, history):
    costs = {node: 1 + node % 3 / 2 for node in range(10)}
    learner = sm.Learner(
        nx.cycle_graph(10), method, budget=9, costs=costs, model=RDN(em_steps=0) if method == "ral" else None
    )
    for action, number in history:
        before, closed = learner.asked, {*learner.asked, *learner.labels, *learner.skipped}
        paid = []
        if action == "ask":
            paid = learner.ask(number)
        elif action == "run":
            learner.run(lambda node, paid=paid: paid.append(node) or node % 3 or None, number)
        elif action == "tell":
            learner.tell({number: number % 2})
        elif number not in learner.labels:
            learner.skip([number])
        assert not closed & set(learner.asked[len(before) :])
        assert len(set(learner.asked)) == len(learner.asked)
        assert sum(map(costs.get, paid)) <= number
        assert learner.spent == sum(map(costs.get, learner.asked)) <= 9


@both
@pytest.mark.parametrize(("price", "budget", "count"), [(0.1, 0.3, 3), (1 / 3, 7, 21), (2, 7, 3), (9, 7, 0)])
def test_prices_that_fit_the_budget_are_all_bought(method, price, budget, count):
    learner = sm.Learner(
        GRAPH, method, costs=[price] * 34, budget=budget, strategy="random" if method == "ral" else None
    )
    assert len(learner.run(TRUTH.get, batch=price).labels) == count


@both
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda learner: learner.tell({1: "a", "7": "b"}), "did you mean 7"),
        (lambda learner: learner.tell({1: "a", 2: ["b"]}), "hashable"),
        (lambda learner: learner.tell(pd.Series(["a", "b"], index=[1, 1])), "two different labels"),
        (lambda learner: learner.tell([(1, "a")]), "must be a mapping"),
        (lambda learner: learner.tell(1), "must be a mapping"),
        (lambda learner: learner.skip([1, 0]), "forget it"),
        (lambda learner: learner.skip(1), "collection of nodes"),
        (lambda learner: learner.forget([0, 99]), "unknown node 99"),
        (lambda learner: learner.ask(-1), "whole number"),
        (lambda learner: learner.run(TRUTH, 5), "must be a function"),
        (lambda learner: learner.run(TRUTH.get), "give a budget"),
        (lambda learner: learner.run(TRUTH.get, 5, batch=0), "more than 0"),
        (lambda learner: learner.run(lambda node: [1], 5), "must be hashable"),
    ],
)
def test_a_bad_call_changes_nothing(method, call, message):
    learner = sm.Learner(GRAPH, method, labels={0: "a"})
    learner.ask(2)
    before = state(learner)
    with pytest.raises(ValueError, match=message):
        call(learner)
    assert state(learner) == before


@both
@pytest.mark.parametrize("error", [ConnectionError, KeyboardInterrupt])
def test_an_exception_in_the_oracle_loses_nothing(method, error, tmp_path):
    whole = sm.Learner(GRAPH, method, budget=12).run(TRUTH.get, batch=4)
    learner, oracle = sm.Learner(GRAPH, method, budget=12), Oracle(6, error)
    with pytest.raises(error):
        learner.run(oracle, batch=4, checkpoint=tmp_path / "file")
    assert list(learner.labels) == oracle.calls[:5]
    assert state(learner) == state(loaded := sm.Learner.load(tmp_path / "file"))
    assert state(loaded.run(oracle, batch=4)) == state(whole)
    assert len(oracle.calls) == 13


@both
def test_an_oracle_that_never_knows_is_still_paid_for(method):
    learner = sm.Learner(GRAPH, method).run(lambda node: None, 7)
    assert (len(learner.skipped), learner.labels) == (7, {})
    with pytest.raises(ValueError, match="no label"):
        learner.predict()


def test_an_unwritable_checkpoint_is_found_before_any_question(tmp_path):
    oracle = Oracle()
    with pytest.raises(FileNotFoundError):
        sm.Learner(GRAPH).run(oracle, 5, checkpoint=tmp_path / "missing" / "file")
    assert oracle.calls == []


def test_a_restarted_script_does_not_overwrite_its_checkpoint(tmp_path):
    path = tmp_path / "file"
    sm.Learner(GRAPH).run(TRUTH.get, 2, checkpoint=path).run(TRUTH.get, 2, checkpoint=path)
    with pytest.raises(ValueError, match="may hold answers"):
        sm.Learner(GRAPH).run(TRUTH.get, 2, checkpoint=path)
    assert len(sm.Learner.load(path).run(TRUTH.get, 2, checkpoint=path).labels) == 6


def test_wrong_methods_are_refused():
    with pytest.raises(ValueError, match="unknown method"):
        sm.Learner(GRAPH, "wdd")
    with pytest.raises(ValueError, match="needs a graph"):
        sm.Learner(KINDS["gaussian"](0, 5), "ral")
    with pytest.raises(ValueError, match="fits no model"):
        sm.Learner(GRAPH).fit()
