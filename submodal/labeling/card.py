"""What a person sees of a node, and what they mean by a typed answer."""

from __future__ import annotations

import difflib
from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from submodal._inputs.classes import is_missing
from submodal._inputs.written import classes_in
from submodal.labeling.desk import Desk

if TYPE_CHECKING:
    import pandas as pd

MOST_COLUMNS = 40
LONGEST_CELL = 2_000  # characters: about a screen
NEAR_CLASSES = 4
HOPS = 2  # with few labels, a node's own neighbours seldom have one
JOINERS = "\u200c\u200d"  # invisible, but part of the spelling in Persian, Hindi and emoji


def harmless(value: object) -> str:
    r"""One line of text that cannot steer a terminal or reorder what is around it.

    >>> print(harmless("red\x1b[31m\nZoë"))
    red\x1b[31m Zoë
    """
    text = " ".join(str(value).split())
    return "".join(x if x.isprintable() or x in JOINERS else ascii(x)[1:-1] for x in text)


def card(desk: Desk, node: Any, table: pd.DataFrame | None) -> list[tuple[str, str]]:
    """Names and values, safe to print: the node's row of the table, and the known classes near it."""
    lines = []
    if table is not None:
        row = table.iloc[[table.index.get_loc(node)], :MOST_COLUMNS]
        lines = [(harmless(name), _cell(column.iloc[0])) for name, column in row.items()]
        if table.shape[1] > MOST_COLUMNS:
            lines.append(("…", f"and {table.shape[1] - MOST_COLUMNS:,} more columns"))
    if near := classes_near(desk, node):
        lines.append(("Labelled nearby", ", ".join(f"{harmless(name)} ({count})" for name, count in near)))
    return lines


def classes_near(desk: Desk, node: Any) -> list[tuple[Any, int]]:
    """The commonest known classes among the node's neighbours, or failing that among theirs."""
    if desk.gamma is None:
        return []
    graph, labels, size = desk.gamma.solver.affinity(), desk.labels, len(desk.gamma.nodes)
    ring = desk.gamma.locate([node])
    for _ in range(HOPS):
        ring = np.unique(graph[ring].indices)
        near = [labels[other] for other in desk.gamma.named(ring[ring < size]) if other in labels]
        if near:
            return Counter(near).most_common(NEAR_CLASSES)
    return []


def typed_class(text: str, classes: list[Any]) -> Any:
    """The known class that is written so, in any case, or else a new one, as a labels file would give it."""
    for same in (str, lambda value: harmless(value).casefold()):
        if len(matches := [value for value in classes if same(value) == same(text.strip())]) == 1:
            return matches[0]
    return text.strip() if any(isinstance(value, str) for value in classes) else classes_in([text])[0]


def similar(text: str, classes: list[Any]) -> list[str]:
    """Known classes that the text may have been meant for."""
    names, typed = [harmless(value) for value in classes], text.strip().casefold()
    within = [name for name in names if typed in name.casefold()]
    return (within or difflib.get_close_matches(typed, names))[:NEAR_CLASSES]


def _cell(value: Any) -> str:
    text = "" if (np.isscalar(value) and is_missing(value)) or value is None else str(value)
    return harmless(text[:LONGEST_CELL]) + " …" * (len(text) > LONGEST_CELL)
