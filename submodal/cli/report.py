"""A command's result, for people and for programs."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from typing import Any

import pandas as pd

from submodal._inputs.written import is_number
from submodal.io.spreadsheet import protect

Columns = Mapping[str, Sequence[Any]]

WIDTH = 100
NAMED = 8
REMARKS = (
    "probability",
    "score",
    "checked",
    "given",
    "unreached",
    "recheck",
)  # what a result says of a class


class Cell(str):
    """Text from the user's own table. It goes back as it came, unless a spreadsheet would run it."""


@dataclass(frozen=True)
class Report:
    facts: dict[str, str]  # for people, in order
    details: str  # for people, and left out when the table goes to a file or a program
    table: Columns  # the columns of the CSV
    document: dict[str, Any]  # the JSON
    draw: Callable[[Any], object] | None = None  # takes matplotlib axes

    def as_summary(self, *, details: bool = True) -> str:
        width = max(map(len, self.facts))
        facts = "".join(f"{name:{width}}  {text}\n" for name, text in self.facts.items())
        return f"{facts}\n{self.details}\n" if details and self.details else facts

    def as_json(self) -> str:
        return json.dumps(_finite(self.document), ensure_ascii=False, allow_nan=False) + "\n"


def beside(table: Columns, cells: pd.DataFrame | None) -> Columns:
    """Our columns, followed by the user's own for the same nodes."""
    if cells is None:
        return table
    joined = dict(table)
    for name, column in cells.iloc[cells.index.get_indexer(table["node"])].items():
        while str(name).lower() in (*REMARKS, *map(str.lower, joined)):
            name = f"{name}_input"
        joined[str(name)] = list(map(Cell, column))
    return joined


def as_csv(table: Columns, delimiter: str = ",") -> str:
    text = io.StringIO()
    # Only if a carriage return ends the lines does csv put quotes around a cell that holds one.
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\r\n")
    writer.writerow(_guarded(Cell(name)) for name in table)
    writer.writerows(zip(*(map(_guarded, column) for column in table.values()), strict=True))
    return text.getvalue().replace("\r\n", "\n")


def _guarded(value: object) -> str:
    if isinstance(value, Cell):
        return f"'{value}" if value.startswith(tuple("=+-@\t\r")) and not is_number(value) else value
    return "" if value is None else protect(value)


def shown(value: object) -> str:
    """A node or class for a terminal, in quotes if it has a space or a control character."""
    text = str(value)
    return text if text and text.isprintable() and " " not in text else repr(text)


def rounded_up(bound: float) -> str:
    """An upper bound in six digits, and still an upper bound.

    >>> rounded_up(2 / 9), rounded_up(0.1)
    ('0.222223', '0.1')
    """
    return f"{float(Context(prec=6, rounding=ROUND_CEILING).create_decimal(str(bound))):.6g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listing(values: Iterable[object]) -> str:
    """The values side by side, in lines that fit a terminal. None is split."""
    lines = [""]
    for text in map(shown, values):
        if lines[-1] and len(lines[-1]) + len(text) >= WIDTH:
            lines.append("")
        lines[-1] += f" {text}" if lines[-1] else text
    return "\n".join(lines)


def some(values: Sequence[object]) -> str:
    """The first few values, and how many more there are."""
    return ", ".join(map(shown, values[:NAMED])) + f" and {len(values) - NAMED:,} more" * (
        len(values) > NAMED
    )


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A table with its first column flush left and the others flush right."""
    left, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([name.ljust(left), *map(str.rjust, rest, widths)]) for name, *rest in rows)


def _finite(value: Any) -> Any:
    """JSON has no infinity, so null stands for it."""
    if isinstance(value, dict):
        return {name: _finite(part) for name, part in value.items()}
    return None if isinstance(value, float) and math.isinf(value) else value
