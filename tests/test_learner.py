"""Asking and telling, for every method."""

import pickle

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
every_method = pytest.mark.parametrize("method", ["auto", "psi", "ral"])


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


@every_method
def test_the_method_is_the_only_change(method):
    network = latent_groups(seed=2)
    learner = sm.Learner(network.graph, method, features=network.features, budget=60)
    prediction = learner.run(network.labels.item).predict()
    assert len(learner.labels) == learner.spent == 60
    assert learner.labels.items() <= prediction.labels.items()
    assert np.mean(list(prediction.labels.values()) == network.labels) > 0.8


@pytest.mark.parametrize("kind", KINDS)
def test_the_psi_learner_is_select_and_predict_on_any_gamma(kind):
    learner = sm.Learner(gamma := KINDS[kind](0, 9), "psi")
    first = learner.ask(2)
    assert first == sm.select(gamma, budget=2, method="psi").nodes
    learner.tell({first[0]: "a"})
    learner.skip([first[1]])
    others = set(gamma.nodes) - set(first)
    assert (
        learner.ask(2) == sm.select(gamma, budget=2, method="psi", labeled=first[:1], candidates=others).nodes
    )
    assert learner.predict().labels == sm.predict(gamma, learner.labels).labels


def test_psi_plans_as_if_the_pending_answers_had_come():
    learner = sm.Learner(nx.disjoint_union(nx.complete_graph(6), nx.complete_graph(5)), "psi")
    assert sorted(node < 6 for node in learner.ask() + learner.ask()) == [False, True]


def test_the_ral_model_applies_to_another_network():
    train, test = latent_groups(seed=0), latent_groups(seed=1)
    learner = sm.Learner(train.graph, "ral", features=train.features).run(train.labels.item, 100)
    alone = RDN().fit(train.graph, learner.labels, train.features)
    assert np.array_equal(learner.predict().proba, alone.predict_proba())
    assert ceiling_auc(learner.fit(), test.graph, test.labels, test.features) > 0.85


@every_method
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


@every_method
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
            learner.run(lambda node, paid=paid: paid.append(node) or node % 5 or None, number)
        elif action == "tell":
            learner.tell({number: number % 2})
        elif number not in learner.labels:
            learner.skip([number])
        assert not closed & set(learner.asked[len(before) :])
        assert len(set(learner.asked)) == len(learner.asked)
        assert sum(map(costs.get, paid)) <= number
        assert learner.spent == sum(map(costs.get, learner.asked)) <= 9


@every_method
@pytest.mark.parametrize(("price", "budget", "count"), [(0.1, 0.3, 3), (1 / 3, 7, 21), (2, 7, 3), (9, 7, 0)])
def test_prices_that_fit_the_budget_are_all_bought(method, price, budget, count):
    learner = sm.Learner(
        GRAPH, method, costs=[price] * 34, budget=budget, strategy="random" if method == "ral" else None
    )
    assert len(learner.run(TRUTH.get, batch=price).labels) == count


@every_method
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
        (lambda learner: learner.tell({1: "b"}, by=7), "person's name"),
        (lambda learner: setattr(learner, "classes", ["b"]), "have the class 'a'"),
        (lambda learner: learner.ask(-1), "whole number"),
        (lambda learner: learner.run(TRUTH, 5), "must be a function"),
        (lambda learner: learner.run(TRUTH.get), "give a budget"),
        (lambda learner: learner.run(TRUTH.get, 5, batch=0), "more than 0"),
        (lambda learner: learner.run(lambda node: [1], 5), r"gave \[1\] for node.*must be hashable"),
    ],
)
def test_a_bad_call_changes_nothing(method, call, message):
    learner = sm.Learner(GRAPH, method, labels={0: "a"})
    learner.ask(2)
    before = state(learner)
    with pytest.raises(ValueError, match=message):
        call(learner)
    assert state(learner) == before


@every_method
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


@pytest.mark.parametrize(("budget", "calls"), [(30, 8), (4, 4)])
def test_an_oracle_that_never_knows_is_stopped_and_costs_nothing(budget, calls):
    learner, seen = sm.Learner(GRAPH, "psi", budget=budget), []
    with pytest.raises(ValueError, match=f"no answer for any of its first {calls} nodes.*type int"):
        learner.run(seen.append)
    assert (len(seen), learner.skipped) == (calls, [])
    assert len(learner.run(TRUTH.get).labels) == budget


def test_an_oracle_that_has_answered_may_have_any_number_of_gaps():
    answers = iter([None, "", "?", "a"])
    learner = sm.Learner(GRAPH, "psi").run(lambda node: next(answers, None), 20)
    assert (len(learner.labels), len(learner.skipped), learner.spent) == (1, 19, 20)


def test_an_oracle_of_measurements_is_stopped_and_its_answers_are_kept():
    learner = sm.Learner(GRAPH, "psi", budget=30)
    with pytest.raises(ValueError, match="interpolate"):
        learner.run(lambda node: node / 7.1)
    assert len(learner.labels) == 12


def test_answers_meet_the_rule_for_classes():
    learner = sm.Learner(GRAPH, labels={0: "Officer"})
    learner.tell({1: "Officer ", 2: "", 3: "?"})
    with pytest.raises(ValueError, match="differ only in case"):
        learner.run(lambda node: "officer", 1)
    assert (learner.labels, len(learner.pending)) == ({0: "Officer", 1: "Officer"}, 1)


@every_method
def test_declared_classes_refuse_others_and_can_be_added_to(method):
    learner = sm.Learner(GRAPH, method, classes=["yes", "no", "maybe"], labels={0: "yes", 33: "no"})
    with pytest.raises(ValueError, match="did you mean 'maybe'"):
        learner.tell({1: "mabye"})
    assert learner.predict().classes == ["yes", "no", "maybe"]
    learner.classes += ["never"]
    learner.tell({1: "never"})
    assert learner.predict().classes == learner.classes == ["yes", "no", "maybe", "never"]


@pytest.mark.parametrize(
    ("options", "asked"),
    [
        ({}, [0, 1, 2]),
        ({"costs": [2, 1, 1]}, [0, 1, 2]),
        ({"costs": {1: 1, 2: 1}}, [1, 2]),
        ({"candidates": [2]}, [2]),
    ],
)
def test_a_label_of_the_constructor_can_be_forgotten_and_asked(options, asked):
    learner = sm.Learner(nx.path_graph(3), labels={0: "a"}, **options)
    learner.forget([0])
    assert sorted(learner.ask(9)) == asked


def test_a_prediction_is_kept_until_the_labels_change():
    learner = sm.Learner(GRAPH, labels={0: "a", 33: "b"})
    first = learner.predict()
    learner.skip(learner.ask(1))
    assert learner.predict() is first
    learner.tell({33: "a"})
    assert set(learner.predict().labels.values()) == {"a"}


def test_a_question_that_is_handed_back_comes_again():
    learner = sm.Learner(GRAPH, "psi")
    one, two = learner.questions(), learner.questions()
    held = next(one)
    assert next(two) != held != next(one)
    one.close()
    assert next(two) == held


def test_a_copy_goes_its_own_way():
    learner = sm.Learner(GRAPH, budget=9).run(TRUTH.get, 4)
    copy = pickle.loads(pickle.dumps(learner))
    assert state(copy.run(TRUTH.get)) != state(learner)
    assert state(copy) == state(learner.run(TRUTH.get))


@pytest.mark.parametrize(
    ("options", "method"),
    [({}, "auto"), ({"slack": 0}, "psi"), ({"strategy": "random"}, "ral"), ({"model": "bayes"}, "ral")],
)
def test_a_setting_implies_its_method_and_is_refused_by_the_others(options, method):
    assert sm.Learner(GRAPH, **options).method == method
    for other in {"auto", "psi", "ral"} - {method} if options else ():
        with pytest.raises(ValueError, match=f'is a setting of method="{method}"'):
            sm.Learner(GRAPH, other, **options)


def test_features_are_short_for_from_features():
    X = np.random.default_rng(0).normal(size=(34, 3))
    for graph in (GRAPH, None):
        expected = sm.GraphCut.from_features(X, graph=graph).adjacency
        assert (sm.Learner(graph, features=X).gamma.adjacency != expected).nnz == 0


def test_an_unwritable_checkpoint_is_found_before_any_question(tmp_path):
    oracle = Oracle()
    with pytest.raises(FileNotFoundError):
        sm.Learner(GRAPH).run(oracle, 5, checkpoint=tmp_path / "missing" / "file")
    assert oracle.calls == []


def test_a_restarted_script_goes_on_from_its_checkpoint(tmp_path):
    path, oracle = tmp_path / "file", Oracle(4)
    with pytest.raises(ConnectionError):
        sm.Learner(GRAPH, budget=6).run(oracle, checkpoint=path)
    learner = sm.Learner(GRAPH, budget=6).run(oracle, checkpoint=path)
    assert state(learner) == state(sm.Learner(GRAPH, budget=6).run(TRUTH.get))
    assert len(oracle.calls) == 7
    learner.forget(learner.asked)  # the run is over, so this is not saved
    assert len(sm.Learner.load(path).labels) == 6


def test_wrong_methods_are_refused():
    with pytest.raises(ValueError, match="unknown method"):
        sm.Learner(GRAPH, "wdd")
    with pytest.raises(ValueError, match="strategy is a setting"):
        sm.Learner(GRAPH, slack=0.1, strategy="wdd")
    with pytest.raises(ValueError, match="give a graph"):
        sm.Learner()
    with pytest.raises(ValueError, match="needs a graph"):
        sm.Learner(KINDS["gaussian"](0, 5), "ral")
    with pytest.raises(ValueError, match="fits no model"):
        sm.Learner(GRAPH).fit()
