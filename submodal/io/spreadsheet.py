"""Cells that come back from a spreadsheet as they went in."""

import re

FORMULA = re.compile(r"'*[=+\-@\t\r]")
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*+"
# What a spreadsheet would rewrite as a number, date or truth value, and what we would skip as a comment.
FRAGILE = re.compile(
    rf"'*+(?:[#%].*|true|false|[$€£(.]*\d[\d.,:/ e%)+-]*(?:[ap]m)?"
    rf"|(?:\d+[ /-]?)?{MONTH}[ ,/\d-]*(?<=\d)|\d+[ /-]?{MONTH})",
    re.IGNORECASE | re.DOTALL,
)
SHOWN_IN_FULL = 10**11  # spreadsheets save larger integers as 1.23E+11


def protect(value: object) -> str:
    """A CSV cell that a spreadsheet will neither run nor rewrite: an apostrophe guards it.

    >>> [protect(node) for node in [-7, "cat", "=1+1", "007"]]
    ['-7', 'cat', "'=1+1", "'007"]
    """
    text = str(value)
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < SHOWN_IN_FULL):
        return text
    return f"'{text}" if FORMULA.match(text) or FRAGILE.fullmatch(text) else text


def unprotect(cell: object) -> str:
    """The text that ``protect`` turned into this cell."""
    text = str(cell).strip()
    return text[1:] if text.startswith("'") and protect(text[1:]) == text else text
