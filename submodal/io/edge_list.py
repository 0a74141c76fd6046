"""Edge lists: text, CSV and TSV."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from submodal._inputs.adjacency import Graph, of_pairs
from submodal._util.arrays import Floats, Ints
from submodal.io import headers
from submodal.io.ids import number_cells
from submodal.io.table import Table
from submodal.io.text import is_number

NOT_WEIGHTS = frozenset({"id", "key", "time", "timestamp", "date", "year", "label", "type"})


def without_attributes(text: str, weight: str | None) -> str:
    """Replace the dictionary that networkx writes after each edge by the weight in it."""
    if "}\n" not in text[:10_000]:
        return text
    entry = re.compile(rf"'{re.escape(weight or '')}': (?:np\.\w+\()?([^,)}}]+)")

    def replace(attributes: re.Match[str]) -> str:
        found = entry.search(attributes[0])
        return found[1] if found else "1"

    return re.sub(r"(?m)\{(?<=[ \t,;]\{)(?:'.*)?\}$", replace, text)


def of_table(
    table: Table,
    columns: Sequence[int | str] | None,
    weight: str | None,
    combine: str | None,
    extra: Iterable[Any],
    header_guessed: bool,
) -> Graph:
    """The graph with an edge for each row."""
    if not len(table.rows):
        raise ValueError("the file has a header and no edges; if that line is an edge, pass header=False")
    if len(table.columns) < 2:
        table.refuse(table.rows >= 0, 'an edge needs two nodes; name what divides them, as in delimiter="|"')
    places = _choose_columns(table, weight) if columns is None else table.find(columns)
    if len(places) not in (2, 3):
        raise ValueError("columns must name the two ends of an edge, and then the weight if there is one")
    table.refuse(
        table.blank(places[0]) | table.blank(places[1]),
        "an edge needs two nodes. Is the file cut short? If this is a title or a note, put # before it",
    )
    count = len(table.rows)
    weights = _weights(table, places[2]) if len(places) == 3 and weight is not None else np.ones(count)
    nodes, codes = number_cells([table.columns[place] for place in places[:2]], extra)
    tails, heads = codes[:count], codes[count:]
    if header_guessed and not table.names and count > headers.ROWS_FOR_DOUBT:
        _check_first_row(table, nodes, tails, heads)
    return nodes, of_pairs(nodes, tails, heads, weights, combine)


def _choose_columns(table: Table, weight: str | None) -> list[int]:
    names, width = table.names, len(table.columns)
    tails, heads = headers.named(names, headers.TAIL), headers.named(names, headers.HEAD)
    places = list(range(1 if names and not names[0] and width > 2 else 0, width))
    ends = tails + heads if len(tails) == len(heads) == 1 and tails != heads else places[:2]
    rest = [place for place in places if place not in ends]
    if weight not in ("weight", None):
        return ends + table.find([str(weight)])
    if weight is None or not rest:
        return ends
    for place in rest:
        if (blank := table.blank(place)).mean() > 0.5 and not (names and names[place]):
            table.refuse(~blank, "it has more cells than most rows; put quotes around an id that has spaces")
    if names:
        weights = headers.named(names, frozenset({"weight"})) or headers.named(names, headers.WEIGHT)
        if len(weights := [place for place in weights if place in rest]) == 1:
            return ends + weights
        numeric = [place for place in rest if is_number(table.columns[place][0])]
        if all(headers.words(names[place]) & NOT_WEIGHTS for place in numeric) and ends == tails + heads:
            return ends
    if len(rest) == 1 and not (names and headers.words(names[rest[0]])):
        return ends + rest
    if len(table.rows) == len(places) > 3:
        raise ValueError("this is a square matrix, not a list of edges; load it and pass it to GraphCut")
    raise ValueError(
        f"it is not clear which of the columns {table.describe()} are the two ends and the weight; "
        f"pass columns={(*ends, rest[0])}, or columns={tuple(ends)} for no weights"
    )


def _weights(table: Table, place: int) -> Floats:
    cells = table.columns[place]
    try:
        weights = cells.astype(np.float64)
    except ValueError:
        table.refuse(table.blank(place), "it has no weight, and other rows do. Is the file cut short?")
        texts = pd.Series(cells).astype(str).str.strip()
        if texts.str.fullmatch(r"0,\d+|\d+,(\d\d?|\d{4,})").any() and not texts.str.contains(r"\.").any():
            texts = texts.str.replace(",", ".")  # some of these commas can only be decimal marks
        table.refuse(
            ~texts.str.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?").to_numpy(dtype=bool),
            "its weight is not a plain number such as 1234.5; to ignore that column, pass columns=(0, 1)",
        )
        weights = texts.to_numpy(dtype=object).astype(np.float64)
    table.refuse(~(np.isfinite(weights) & (weights >= 0)), "a weight must be a finite number, 0 or more")
    return weights


def _check_first_row(table: Table, nodes: list[Any], tails: Ints, heads: Ints) -> None:
    """Refuse a first row that is as likely to be a header as an edge."""
    uses = np.bincount(np.concatenate([tails, heads]))
    tail, head = nodes[tails[0]], nodes[heads[0]]
    if uses[heads[0]] > 1 + (tail == head):
        return
    if (
        head == len(tails) - 1
        and tail in (len(nodes) - 2, len(nodes) - 1, len(nodes))
        and head >= len(nodes) - 2
    ):
        raise table.doubt("counts the nodes and edges")
    alone = (uses[tails] == 1) & (uses[heads] == 1)
    weighted = any(is_number(column[0]) for column in table.columns)
    others = [nodes[place] for place in tails[1:1000]]
    if alone[0] and alone.mean() < 0.05 and not weighted and headers.could_be_names([tail, head], others):
        raise table.doubt("names the columns")
