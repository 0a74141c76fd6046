"""Delimited text: its lines, its comments, and what divides its cells."""

import csv
import re

from submodal._inputs.written import ERRORS

QUOTED = r'(?<![^\n\t,;| ])"(?:[^"]++|"")*+"'
EMPTY = ' \t\f\v\xa0\u3000\x1a,;|"'  # all that a row of empty cells is made of
REMARK = re.compile(r"[ \t]#(?: |\Z)")


def split_lines(text: str, marks: str) -> list[str]:
    """The lines, with "" for each that has no filled cell. A quoted cell may hold line breaks."""
    comment = rf"[ \t]*[{re.escape(marks)}].*|" if marks else ""  # in which a quote opens no cell
    row = rf'({comment}(?:[^"\n]++|{QUOTED}|")*+)\n'
    lines = re.findall(row, f"{text}\n") if '"' in text else text.split("\n")
    if lines[0].strip(EMPTY).startswith("sep="):  # it tells Excel the delimiter
        lines[0] = ""
    return [line if line.strip(EMPTY) else "" for line in lines]


def take_comments(text: str, lines: list[str], marks: str) -> dict[int, str]:
    """Blank the lines of comment, and any Markdown fence. Returns them by their places."""
    # A spreadsheet puts quotes around a comment that holds a comma.
    openers = ("```", *marks, *(f'"{mark} ' for mark in marks))
    head = lines[: text.count("\n", 0, max(map(text.rfind, f"`{marks}")) + 1) + 1]  # no mark comes later
    found = {place: line.strip() for place, line in enumerate(head) if line.lstrip().startswith(openers)}
    found = {place: line for place, line in found.items() if not line.startswith(ERRORS)}
    for place in found:
        lines[place] = ""
    return found


def before_remark(line: str) -> str:
    """The line up to a " # " that is outside quotes."""
    remark = REMARK.search(line, line.rfind('"') + 1)
    return line[: remark.start()] if remark else line


def split_row(line: str, delimiter: str) -> list[str]:
    """The cells of a row, unquoted and trimmed. A space stands for any run of spaces and tabs."""
    if '"' in line:
        line = line.replace("\t", " ").strip() if delimiter == " " else line
        return list(map(str.strip, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))))
    return line.split() if delimiter == " " else list(map(str.strip, line.split(delimiter)))


def find_delimiter(lines: list[str]) -> str:
    """The tab, semicolon or comma that is in the most lines, if that is half of them. Otherwise a space."""
    if lines[0] == "node":  # one column of ids, which may hold spaces
        return ","
    lines = [re.sub(QUOTED, "x", line) for line in lines]
    if not set(before_remark(lines[0])) & set("\t;,"):
        lines = list(map(before_remark, lines))
    lines = [line for line in lines if set(line) & set("\t;,") or len(line.split()) > 1]
    counts = {mark: sum(mark in line for line in lines) for mark in "\t;,"}
    mark = max(counts, key=counts.__getitem__)
    if 2 * counts[mark] < len(lines) or not any(mark in line.strip() for line in lines):
        return " "
    if mark == "\t" and any(re.fullmatch(r"[\d.\s]*", x) and re.search(r"\d +\d", x) for x in lines):
        return " "  # numbers divided by tabs here and by spaces there
    if mark == "," and all(re.fullmatch(r"\s*\S+ +\S+ +\d+,\d+\s*", x) for x in lines if "," in x):
        raise ValueError('each comma may be a decimal mark; pass delimiter=" " or delimiter=","')
    return mark
