"""Reprs, HTML, frames, progress bars and pictures."""

import io
import sys

import networkx as nx
import numpy as np
import pytest
from kinds import KINDS
from matplotlib.figure import Figure

import submodal as sm
from submodal._util.display import progress

HOSTILE = r"<b>$\frac$"


@pytest.fixture
def ax():
    figure = Figure()
    yield figure.subplots()
    figure.savefig(io.BytesIO())  # text that cannot be typeset fails only here


@pytest.fixture(scope="module")
def story():
    gamma = sm.GraphCut(nx.path_graph([f"{HOSTILE}{i}" for i in range(40)]))
    truth = {node: f"_{HOSTILE}{i // 23}" for i, node in enumerate(gamma.nodes)}
    chosen = sm.select(gamma, 3)
    labels = {node: truth[node] for node in chosen}
    return gamma, truth, chosen, labels, sm.predict(gamma, labels)


def marks(ax, name):
    return [tuple(xy) for part in ax.collections if part.get_label() == name for xy in part.get_offsets()]


def test_every_result_is_short_escaped_and_a_table(story):
    gamma, truth, chosen, labels, guess = story
    bounds = sm.error_bound(gamma, labels, guess, 1), sm.bound_curve(gamma, labels, guess)
    data = sm.datasets.Dataset(gamma, truth, HOSTILE, None)
    for result in (chosen, guess, sm.psi(gamma, chosen), sm.certify(gamma, chosen), data, *bounds):
        assert len(repr(result)) < 200
        assert "<b>" not in result._repr_html_()
        assert len(result.to_frame())
    assert "&lt;b&gt;" in chosen._repr_html_()


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_shows_only_where_someone_watches(terminal, monkeypatch):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with progress("work") as bar:
        assert bar.disable != terminal


def test_a_selection_shows_its_picks_and_its_witness(story, ax):
    gamma, _, chosen, *_ = story
    pos, witness = sm.plot.layout(gamma), sm.psi(gamma, chosen).witness
    assert sm.plot.selection(gamma, chosen, pos=pos, ax=ax) is ax
    assert set(marks(ax, "labelled")) == {pos[node] for node in chosen}
    assert set(marks(ax, f"witness ({len(witness)})")) == {pos[node] for node in witness}
    assert {text.get_text() for text in ax.texts} == set(chosen)


def test_a_prediction_shows_its_errors(story, ax):
    gamma, truth, _, _, guess = story
    pos, odd = sm.plot.layout(gamma), gamma.nodes[0]
    truth = truth | {odd: truth[gamma.nodes[-1]]}
    sm.plot.prediction(gamma, guess, truth=truth, pos=pos, ax=ax)
    assert set(marks(ax, "wrong")) == {pos[v] for v in truth if truth[v] != guess.labels[v]} >= {pos[odd]}
    assert {text.get_text() for text in ax.get_legend().get_texts()} > set(truth.values())


def test_confidence_draws_the_least_sure_nodes_on_top(story, ax):
    gamma, *_, guess = story
    pos = sm.plot.layout(gamma)
    sm.plot.confidence(gamma, guess, pos=pos, ax=ax)
    assert marks(ax, "confidence")[-1] == pos[gamma.nodes[guess.confidence.argmin()]]
    assert ax.figure.axes[-1].get_ylabel().startswith("probability")


def test_the_psi_curve_stays_below_its_ceiling(story, ax):
    sm.plot.psi_curve(story[0], [4, 1, 2], ax=ax)
    lines = {line.get_label(): line.get_ydata() for line in ax.lines}
    assert lines["psi"].tolist() == [sm.select(story[0], budget, method="psi").psi for budget in (1, 2, 4)]
    assert (np.maximum(lines["psi"], lines["random"]) <= lines["certified ceiling"]).all()


def test_the_bound_curve(story, ax):
    gamma, _, _, labels, guess = story
    curve = sm.bound_curve(gamma, labels, guess)
    assert sm.plot.bound_curve(curve, actual=(1, 2), ax=ax).lines[0].get_ydata().tolist() == [*curve.errors]


def test_learning_curves_are_means_in_bands(story, ax):
    results = sm.experiments.compare(*story[:2], {HOSTILE: "random"}, budgets=[2, 4], trials=5)
    sm.plot.learning_curves(results, ax=ax)
    scores = results.groupby("budget").accuracy
    assert ax.lines[0].get_ydata() == pytest.approx(scores.mean())
    assert ax.collections[0].get_paths()[0].vertices[:, 1].max() == (scores.mean() + scores.sem()).max()


@pytest.mark.parametrize("kind", [*KINDS, "no edges"])
def test_any_gamma_can_be_drawn(kind, ax):
    gamma = KINDS[kind](0, 12) if kind in KINDS else sm.GraphCut(nx.empty_graph(12))
    assert len(set(sm.plot.layout(gamma).values())) == 12
    assert len(marks(sm.plot.selection(gamma, [0, 5], ax=ax), "labelled")) == 2
