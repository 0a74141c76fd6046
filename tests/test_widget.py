"""The Jupyter widget, driven through its buttons."""

import ipywidgets as ui
import numpy as np
import pandas as pd
import pytest

import submodal as sm
from submodal.labeling import widget

HOSTILE = "<img src=x onerror=alert(1)> $x$ \x1b[31m"
TABLE = pd.DataFrame({"size": np.r_[np.arange(40), 500 + np.arange(40)] * 0.5, "note": HOSTILE})
TRUTH = ["small"] * 40 + [HOSTILE] * 40


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(widget, "GLANCE", 0)


def parts(box, kind):
    for child in box.children:
        yield from parts(child, kind) if isinstance(child, ui.Box) else [child] * isinstance(child, kind)


def click(panel, title):
    next(button for button in parts(panel, ui.Button) if button.description.startswith(title)).click()


def page(panel):
    return "".join(part.value for part in parts(panel, ui.HTML))


def start(seen, **settings):
    learner = sm.Learner(features=TABLE, budget=12, **settings)
    return learner, learner.widget(show=lambda node: seen.append(node) or HOSTILE)


def test_a_job_goes_on_when_its_cell_is_run_again_and_ends_on_a_guarantee():
    seen = []
    _, panel = start(seen, classes=["small", HOSTILE])
    for _ in range(5):
        click(panel, TRUTH[seen[-1]][:4])
    learner, panel = start(seen, classes=["small", HOSTILE])
    assert (len(learner.labels), seen[-1]) == (5, seen[-2])
    for _ in range(7):
        click(panel, TRUTH[seen[-1]][:4])
    outcome = panel.result()
    assert outcome.statement == learner.audits[0].statement
    assert outcome.statement in page(panel)
    assert outcome.to_frame()["label"].tolist() == TRUTH
    assert outcome.to_frame()["checked"].sum() == 12


def test_a_new_class_skip_and_undo():
    learner, panel = start(seen := [])
    click(panel, "Add class")
    assert "type the name" in page(panel)
    next(parts(panel, ui.Text)).value = "small"
    click(panel, "Add class")
    click(panel, "Skip")
    assert (learner.labels, learner.skipped) == ({seen[0]: "small"}, [seen[1]])
    click(panel, "Undo")
    click(panel, "small")
    assert (learner.labels, learner.skipped) == (dict.fromkeys(seen[:2], "small"), [])


def test_a_double_click_labels_one_node(monkeypatch):
    learner, panel = start([], classes=["small", "large"])
    click(panel, "small")
    monkeypatch.setattr(widget, "GLANCE", 60)
    click(panel, "small")
    assert len(learner.labels) == 1


def test_text_stays_text():
    panel = sm.Learner(features=TABLE, budget=12).widget()
    assert "&lt;img" in page(panel)
    assert "<img" not in page(panel)
    panel.close()
    assert "\x1b" not in next(parts(start([])[1], ui.Output)).outputs[0]["text"]


def test_rows_are_shown_by_their_column_of_nodes():
    table = pd.DataFrame({"node": np.arange(80)[::-1], "size": TABLE["size"] ** 2})
    learner = sm.Learner(features=table, budget=12)
    panel = learner.widget(table.assign(note=[f"of node {node}." for node in table["node"]]))
    assert f"of node {learner.pending[0]}." in page(panel)
