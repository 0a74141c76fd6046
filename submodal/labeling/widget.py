"""Labelling by clicking, in Jupyter."""

from __future__ import annotations

import html
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from submodal._inputs.classes import read_classes
from submodal._inputs.frames import as_pandas
from submodal.labeling.card import card, harmless, typed_class
from submodal.labeling.desk import LearnerDesk
from submodal.labeling.outcome import Outcome

try:
    import ipywidgets as ui
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "the widget needs ipywidgets: pip install ipywidgets", name=error.name
    ) from error

if TYPE_CHECKING:
    import pandas as pd

GLANCE = 0.25  # seconds. A click that comes sooner was meant for the question before: a double click
LISTED_SLIPS = 10

_desks: WeakSet[LearnerDesk] = WeakSet()


class Widget(ui.VBox):
    """A question, and a button for each class. ``result()`` gives the labels and their guarantee."""

    def __init__(self, desk: LearnerDesk, show: Any = None) -> None:
        for earlier in _desks:  # a cell that is run again leaves its old widget holding a question
            earlier.close()
        _desks.add(desk)
        self._desk, self._shown_at = desk, 0.0
        self._show = show if callable(show) else None
        self._table = None if show is None or callable(show) else _by_node(show, desk.learner.gamma)
        self._heading, self._card, self._message, self._picture = ui.HTML(), ui.HTML(), ui.HTML(), ui.Output()
        self._buttons = ui.HBox(layout={"flex_flow": "row wrap"})
        self._button_for: dict[Any, ui.Button] = {}
        self._new = ui.Text(placeholder="A new class", continuous_update=False)
        self._add, self._skip = self._button("Add class", self._typed), self._button("Skip", desk.skip)
        self._undo = self._button("Undo", desk.undo)
        self._controls = ui.HBox()
        super().__init__(
            [self._heading, self._picture, self._card, self._buttons, self._controls, self._message]
        )
        self._refresh()

    def result(self) -> Outcome:
        """The result as things stand, with ``labels``, ``statement``, ``slips`` and ``to_frame()``."""
        return self._desk.outcome()

    def close(self) -> None:
        self._desk.close()
        super().close()

    def _button(self, title: str, step: Callable[[], object], **style: Any) -> ui.Button:
        button = ui.Button(description=title, tooltip=title, layout={"width": "auto"}, **style)
        button.on_click(lambda _: self._take(step))
        return button

    def _take(self, step: Callable[[], object]) -> None:
        if time.monotonic() - self._shown_at < GLANCE:
            return
        try:
            step()
            self._refresh()
        except Exception as error:  # Jupyter would put it in a log that nobody reads
            self._message.value = _paragraph(f"{type(error).__name__}: {error}", "color: #c0392b")

    def _typed(self) -> None:
        label = typed_class(self._new.value, self._desk.classes)
        if read_classes([label], self._desk.classes) == [None]:
            raise ValueError("type the name of the class first")
        self._desk.answer(label)
        self._new.value = ""

    def _refresh(self) -> None:
        desk, asked = self._desk, self._desk.question()
        self._message.value = ""
        self._picture.outputs = ()
        for value in desk.classes:
            if value not in self._button_for:
                answer = partial(desk.answer, value)
                self._button_for[value] = self._button(harmless(value), answer, button_style="primary")
        self._buttons.children = [self._button_for[value] for value in desk.classes if asked]
        typing = [] if desk.classes_declared else [self._new, self._add]
        self._controls.children = [*typing, self._skip, self._undo] if asked else [self._undo]
        if asked:
            self._present(asked[0])
        else:
            self._conclude()
        self._shown_at = time.monotonic()

    def _present(self, node: Any) -> None:
        self._heading.value = _paragraph(self._desk.progress(), "font-weight: bold")
        self._card.value = _rows([("Node", harmless(node)), *card(self._desk, node, self._table)])
        seen = None if self._show is None else self._show(node)
        if isinstance(seen, str):
            lines = "\n".join(map(harmless, seen.splitlines()))
            self._picture.append_stdout(lines)
        elif seen is not None:
            self._picture.append_display_data(seen)

    def _conclude(self) -> None:
        outcome = self._desk.outcome()
        self._heading.value = _paragraph(f"Done. {outcome.statement}", "font-weight: bold")
        slips = [] if outcome.slips is None else list(outcome.slips.head(LISTED_SLIPS).itertuples())
        self._card.value = _rows(
            [
                (
                    f"Check {harmless(slip.node)} again",
                    harmless(f"{slip.label}, but it looks like {slip.suggested}"),
                )
                for slip in slips
            ]
        )


def _by_node(rows: Any, gamma: Any) -> pd.DataFrame:
    """A table or a series of texts, indexed by node."""
    import pandas as pd

    from submodal._inputs.align import rows_of

    rows = as_pandas(rows)
    table = (
        pd.DataFrame(rows) if isinstance(rows, pd.DataFrame | pd.Series) else pd.Series(rows).to_frame("text")
    )
    if "node" in table and table["node"].is_unique:  # as from_features reads it
        table = table.set_index("node")
    by_order = (
        isinstance(table.index, pd.RangeIndex) and not table.index.name and len(table) == len(gamma.nodes)
    )
    if not by_order or set(gamma.nodes) == set(table.index):
        table = table.iloc[rows_of(gamma.nodes, table.index, "show")]
    return table.set_axis(pd.Index(gamma.nodes, tupleize_cols=False))


def _paragraph(text: str, style: str) -> str:
    return f'<p style="{style}; line-height: 1.4">{html.escape(harmless(text))}</p>'


def _rows(lines: list[tuple[str, str]]) -> str:
    cells = '<th style="text-align: left; vertical-align: top; padding-right: 1.5em">{}</th><td>{}</td>'
    rows = "".join(f"<tr>{cells.format(*map(html.escape, line))}</tr>" for line in lines)
    return f'<table class="tex2jax_ignore mathjax_ignore" style="line-height: 1.5">{rows}</table>'
