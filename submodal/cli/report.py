"""A command's result, for people and for programs."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from typing import Any

from submodal.io.spreadsheet import protect

WIDTH = 100


@dataclass(frozen=True)
class Report:
    facts: dict[str, str]  # for people, in order
    details: str  # for people, and left out when the table goes to a file or a program
    table: dict[str, Sequence[Any]]  # the columns of the CSV
    document: dict[str, Any]  # the JSON
    draw: Callable[[Any], object]  # takes matplotlib axes

    def as_summary(self, *, details: bool = True) -> str:
        width = max(map(len, self.facts))
        facts = "".join(f"{name:{width}}  {text}\n" for name, text in self.facts.items())
        return f"{facts}\n{self.details}\n" if details and self.details else facts

    def as_csv(self, delimiter: str = ",") -> str:
        text = io.StringIO()
        # Only if a carriage return ends the lines does csv put quotes around a cell that holds one.
        writer = csv.writer(text, delimiter=delimiter, lineterminator="\r\n")
        writer.writerow(self.table)
        writer.writerows(zip(*(map(protect, column) for column in self.table.values()), strict=True))
        return text.getvalue().replace("\r\n", "\n")

    def as_json(self) -> str:
        return json.dumps(_finite(self.document), ensure_ascii=False, allow_nan=False) + "\n"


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


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A table with its first column flush left and the others flush right."""
    left, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([name.ljust(left), *map(str.rjust, rest, widths)]) for name, *rest in rows)


def _finite(value: Any) -> Any:
    """JSON has no infinity, so null stands for it."""
    if isinstance(value, dict):
        return {name: _finite(part) for name, part in value.items()}
    return None if isinstance(value, float) and math.isinf(value) else value
