"""Delimited text: what separates its cells, which lines are comments, and how numbers are written."""

import csv
import re
from collections.abc import Callable
from itertools import islice
from statistics import multimode

from submodal._inputs.columns import named_ends
from submodal._inputs.written import (
    ERRORS,
    is_number,
)

SAMPLE_ROWS = 200
QUOTED = r'(?<![^\n\t,;| ])"(?:[^"]++|"")*+"'
ROW = re.compile(rf"(?:{QUOTED}|.)++")  # a quoted cell may hold line breaks
# Lines that hold no data: empty cells, a Markdown fence, and the line that tells Excel the delimiter.
EMPTY = r'\n(?:(?:[^\S\n]|[,;|\x1a]|"")++|```\w*|"?sep=.[",;]*)(?![^\n])'


def first_rows(text: str) -> list[re.Match[str]]:
    """The first rows that are not blank."""
    return list(islice(ROW.finditer(text), SAMPLE_ROWS))


def split_row(row: str, delimiter: str) -> list[str]:
    """The cells of a row, unquoted and trimmed."""
    if '"' in row:
        row = row.replace("\t", " ").strip() if delimiter == " " else row
        return list(map(str.strip, next(csv.reader([row], delimiter=delimiter, skipinitialspace=True))))
    return row.split() if delimiter == " " else list(map(str.strip, row.split(delimiter)))


def clean(text: str, comments: str | None, delimiter: str | None) -> tuple[str, str]:
    """The text without its comments, and its delimiter. Lines keep their numbers.

    Unless ``comments`` names the marks, they are # and %, and a comment that could be data is refused.
    """
    text, tight = _unquoted(EMPTY, lambda _: "\n", f"\n{text}"), []

    def note(comment: re.Match[str]) -> str:
        tight.extend(re.findall(r"^\s*([#%]\w.*)", comment[0]))
        return "\n"

    marks = [re.escape(mark) for mark in ("#%" if comments is None else comments) if mark in text]
    for mark in marks:  # a spreadsheet quotes a comment that holds a comma
        text = _unquoted(rf'\n[ \t]*+(?!{"|".join(map(re.escape, ERRORS))})(?:{mark}|"{mark} ).*', note, text)
    delimiter = _find_delimiter(text) if delimiter is None else delimiter
    if not isinstance(delimiter, str) or len(delimiter) != 1 or delimiter in '\n\r"':
        raise ValueError(f"delimiter must be one character, such as a comma; got {delimiter!r}")
    if r"\#" in marks and "#" in text:
        text = _without_remarks(text, delimiter, sure=comments is not None)
    if tight and comments is None:
        _refuse_rows_among(tight, text, delimiter)
    return text[1:], delimiter


def _unquoted(pattern: str, replace: Callable[[re.Match[str]], str], text: str) -> str:
    """Replace the matches that are outside quoted cells."""
    if '"' not in text or not re.search(pattern, text):
        return re.sub(pattern, replace, text)
    return re.sub(
        f"{pattern}|{QUOTED}", lambda found: found[0] if found[0][0] == '"' else replace(found), text
    )


def _without_remarks(text: str, delimiter: str, sure: bool) -> str:
    """Remove the comments that follow a whole row. Where cells may hold spaces, " # " may be part of one."""
    rows = [split_row(re.sub(QUOTED, "x", row[0]), delimiter) for row in first_rows(text)]
    width = min(multimode(map(len, rows)), default=1)
    ours = rows and rows[0][0] == "node" and rows[0][-1] != "label"  # the command line writes no comments

    def remove(found: re.Match[str]) -> str:
        before = split_row(text[text.rfind("\n", 0, found.start()) + 1 : found.start()], delimiter)
        if delimiter != " " and (ours or len(before) < width):
            return found[0]
        if delimiter == " " or sure or re.fullmatch(r"[\d.\s]*", before[-1]):
            return ""
        line = text.count("\n", 0, found.start())
        raise ValueError(
            f"in line {line}, {found[0][1:41]!r} may be a comment or the end of a cell; "
            'pass comments="#" or comments=""'
        )

    return _unquoted(r'[ \t]#(?: [^"\n]*+)?(?![^\n])', remove, text)


def _refuse_rows_among(comments: list[str], text: str, delimiter: str) -> None:
    """Refuse a comment such as "#ai,bob", which has the shape of the rows."""
    rows = [split_row(row[0], delimiter) for row in first_rows(text)]
    only_numbers = all(is_number(cell) for row in rows[1:] or rows for cell in row if cell)
    for comment in comments[:SAMPLE_ROWS]:
        cells = split_row(comment, delimiter)
        prose = cells[0].endswith(":") or (only_numbers and not any(map(is_number, cells)))
        if not prose and len(cells) in set(map(len, rows)) and not named_ends(cells) and cells[0] != "#node":
            raise ValueError(
                f"{comment[:40]!r} may be a comment, or a row whose id starts with {comment[0]}; "
                f'pass comments="{comment[0]}" or comments=""'
            )


def _find_delimiter(text: str) -> str:
    """The character between cells. A space stands for any run of spaces and tabs."""
    rows = [re.sub(QUOTED, "x", row[0]) for row in first_rows(text)]
    if rows[:1] == ["node"]:  # one column of ids, which may hold spaces
        return ","
    # After " # " comes a comment, unless the rest of the row does.
    lines = [row if re.search(r"[\t;,]", rows[0].split(" # ")[0]) else row.split(" # ")[0] for row in rows]
    divided = [line for line in lines if re.search(r"[\t;,]|\S +\S", line)]
    # A mark that is in every line goes before one that is only in most.
    for mark in sorted("\t;,", key=lambda mark: not all(mark in line for line in divided)):
        marked = [line for line in divided if mark in line]
        if mark == "," and marked and all(re.fullmatch(r"\s*\S+ +\S+ +\d+,\d+\s*", line) for line in marked):
            raise ValueError(
                f"the comma in {marked[0]!r} may be a decimal mark or may divide two cells; "
                'pass delimiter=" " or delimiter=","'
            )
        if mark == "\t" and any(re.fullmatch(r"[\d.\s]*", x) and re.search(r"\d +\d", x) for x in lines):
            continue  # numbers divided by tabs here and by spaces there
        if 2 * len(marked) >= len(divided) and any(mark in line.strip() for line in marked):
            return mark
    return " "
