"""Files as text: opening them, their comments, and what separates their cells."""

import bz2
import csv
import gzip
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

from submodal.io import spreadsheet

File = str | os.PathLike[str]

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
DELIMITERS = "\t;,"
SAMPLE_LINES = 200
QUOTED = re.compile(r'"[^"]*"')
NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][+-]?\d+)?")
# Lines that hold no data: empty cells, a Markdown fence, and the line that tells Excel the delimiter.
EMPTY = re.compile(r'\n(?:(?:[^\S\n]|[,;|"\x1a])++|```\w*|"?sep=.[",;]*)(?![^\n])')


@contextmanager
def reading(path: File) -> Iterator[None]:
    """Turn whatever is wrong with a file's content into a ValueError that names the file."""
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"expected the path of a file, got a {type(path).__name__}")
    try:
        yield
    except UnicodeError as error:
        raise ValueError(
            f"{path}: cannot be read as text ({error}); save it as UTF-8, "
            'or name its encoding, as in encoding="cp1252" or encoding="utf-16"'
        ) from None
    except (EOFError, OSError, zlib.error, lzma.LZMAError, BadZipFile) as error:
        if getattr(error, "errno", None):  # the system's own errors, such as a missing file
            raise
        raise ValueError(f"{path}: the file is cut short or is not what its suffix says ({error})") from None
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


def suffix(path: File) -> str:
    """The suffix that tells the format, which comes before any that tells the compression."""
    name = Path(os.fspath(path).lower())
    return (name.with_suffix("") if name.suffix in OPENERS else name).suffix


def choose_format(path: File, given: str | None, suffixes: Mapping[str, str], default: str) -> str:
    """The format that was asked for, or else the one that the suffix stands for."""
    known = dict.fromkeys([default, *suffixes.values()])
    if given is not None and given not in known:
        raise ValueError(f"format must be one of {', '.join(known)}; got {given!r}")
    return given or suffixes.get(suffix(path), default)


def open_file(path: File, mode: str, encoding: str | None = None) -> IO[Any]:
    """Open a file, compressed or not."""
    file = Path(path).expanduser()
    return OPENERS.get(file.suffix.lower(), open)(file, mode, encoding=encoding)


def read_text(path: File, encoding: str) -> str:
    """The whole text, with plain line ends and no byte-order mark."""
    try:
        with open_file(path, "rt", encoding) as file:
            text = file.read().removeprefix("\ufeff")
    except LookupError:
        raise ValueError(f"there is no encoding called {encoding!r}") from None
    if "\0" in text:
        raise UnicodeError("it holds zero bytes")
    return text


def clean(text: str, marks: str, delimiter: str | None) -> tuple[str, str]:
    """The text without its comments, and its delimiter. Lines keep their numbers."""
    text = EMPTY.sub("\n", f"\n{text}")
    errors = "|".join(map(re.escape, spreadsheet.ERRORS))
    for mark in (re.escape(mark) for mark in marks if mark in text):
        tight = re.search(rf"\n(?!{errors}){mark}\w.*", text)
        # A spreadsheet quotes a comment that holds a comma.
        text = re.sub(rf'\n[ \t]*(?!{errors})(?:{mark}|"{mark} ).*', "\n", text)
        if tight and re.search(rf"{mark}(?<=[ \t,;|]{mark})\w", text):
            raise ValueError(
                f"{tight[0][1:41]!r} may be a comment, but some ids also start with {tight[0][1]}; "
                'if the file has no comments, pass comments=""'
            )
    delimiter = _find_delimiter(text) if delimiter is None else delimiter
    if not isinstance(delimiter, str) or len(delimiter) != 1 or delimiter in '\n\r"':
        raise ValueError(f"delimiter must be one character, such as a comma; got {delimiter!r}")
    if "#" in marks and "#" in text:
        # Where ids may hold spaces, only a comment that follows a number cannot be part of one.
        cell = "" if delimiter == " " else rf"{re.escape(delimiter)} *[\d.]*"
        text = re.sub(rf'(?m)({cell})[ \t]+#(?: [^"\n]*)?$', r"\1", text)
        if unclear := re.search(r'(?m) # [^"\n]*$', text):
            line = text.count("\n", 0, unclear.start())
            raise ValueError(
                f"in line {line}, {unclear[0][1:41]!r} may be a comment or the end of a cell; "
                'give a comment its own line, or pass comments=""'
            )
    return text[1:], delimiter


def first_lines(text: str) -> list[re.Match[str]]:
    """The first lines that are not blank."""
    return list(islice(re.finditer(".+", text), SAMPLE_LINES))


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of a line, unquoted and trimmed."""
    if '"' in line:
        line = line.replace("\t", " ").strip() if delimiter == " " else line
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    elif delimiter == " ":
        return line.split()
    else:
        cells = line.split(delimiter)
    return list(map(str.strip, cells))


def is_number(cell: object) -> bool:
    """Whether a cell is written as a number. NaN and inf are words."""
    return NUMBER.fullmatch(str(cell).strip()) is not None


def _find_delimiter(text: str) -> str:
    """The character between cells. A space stands for any run of spaces and tabs."""
    lines = [QUOTED.sub("x", line[0]).split(" # ")[0] for line in first_lines(text)]
    divided = [line for line in lines if re.search(r"[\t;,]|\S +\S", line)]
    # A mark that is in every line goes before one that is only in most.
    for mark in sorted(DELIMITERS, key=lambda mark: not all(mark in line for line in divided)):
        marked = [line for line in divided if mark in line]
        if mark == "," and marked and all(re.fullmatch(r"\s*\S+ +\S+ +\d+,\d+\s*", line) for line in marked):
            raise ValueError(
                f"the comma in {marked[0]!r} may be a decimal mark or may divide two cells; "
                'pass delimiter=" " or delimiter=","'
            )
        if mark == "\t" and any(
            re.fullmatch(r"[\d.\s]*", line) and re.search(r"\d +\d", line) for line in lines
        ):
            continue  # numbers divided by tabs here and by spaces there
        if 2 * len(marked) >= len(divided) and any(mark in line.strip() for line in marked):
            return mark
    return " "
