"""What written text stands for, in a file, a cell or at the keyboard: an id, a number or a class."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

from submodal._inputs.classes import declare, read_classes, tidy
from submodal._inputs.frames import as_list

INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
# How programs print a float: 7.0, or 7.000e+00.
FLOAT = re.compile(r"-?(?:0|[1-9][0-9]{0,14})\.0+|-?[0-9](?:\.([0-9]+))?[eE]\+(0[0-9]|1[0-4])")
NUMBER = re.compile(r"[+-]?(?:\d++[.,]?\d*+|\.\d++)(?:[eE][+-]?\d++)?")
# For each decimal mark, a number that may have its thousands set apart.
GROUPED = {
    mark: re.compile(rf"[+-]?(?:[1-9]\d{{0,2}}(?:[{other}' \xa0\u202f]\d{{3}})+|\d++)(?:[{mark}]\d++)?")
    for mark, other in (".,", ",.")
}
ERRORS = ("#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
GAPS_AMONG_NUMBERS = frozenset({"na", "nan", "none", "null", "-", "."})
LIKE_DIGITS = frozenset("OoIl")
BOOLEANS = {"false": False, "true": True}


def parse_id(cell: object) -> int | str:
    """An int if Python would print that int in just this way, and otherwise the text.

    Texts that look the same are the same: accents are composed, and a no-break space is a space.

    >>> [parse_id(text) for text in ["7", "-7", "007", "1e5", "NA"]]
    [7, -7, '007', '1e5', 'NA']
    """
    text = str(cell).strip()
    if INTEGER.fullmatch(text):
        return int(text)
    if text in ERRORS:
        raise ValueError(f"a cell holds {text}, which is a spreadsheet's error; repair its formula")
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")


def whole_float(cell: object) -> int | None:
    """The integer that is written here as a float, with all its digits. 1.23E+11 has lost some."""
    found = FLOAT.fullmatch(str(cell).strip())
    if not found or int(found[2] or 0) > len(found[1] or "") or float(found[0]) % 1:
        return None
    return int(float(found[0]))


def is_number(cell: object) -> bool:
    """Whether a cell is written as a number. NaN and inf are words."""
    return NUMBER.fullmatch(str(cell).strip()) is not None


def read_numbers(cells: list[str]) -> dict[str, list[float]]:
    """The numbers, under each decimal mark with which all the cells can be read."""
    found = {}
    for mark, grouped in GROUPED.items():
        other = "," if mark == "." else "."
        if all(grouped.fullmatch(cell) or (other not in cell and is_number(cell)) for cell in cells):
            plain = str.maketrans(mark, ".", f"{other}' \xa0\u202f")
            found[mark] = [float(cell.translate(plain)) for cell in cells]
    return found


def is_no(cell: object) -> bool:
    """Whether a cell of a column of truth values is false, as Python or a spreadsheet writes that."""
    return str(cell).strip().lower() in ("false", "0")


def classes_in(cells: Iterable[object], classes: Iterable[Hashable] | None = None) -> list[Any]:
    """The class in each cell, or None. They are numbers or truth values if all are, however each is spelled.

    >>> classes_in(["1", "+1", "0.0", "NA", ""]), classes_in(["cat ", "?", "7"])
    ([1, 1, 0, None, None], ['cat', None, 7])
    """
    cells, known = as_list(cells), [] if classes is None else declare(classes)
    counts = Counter(cells)
    parsed = {cell: None if tidy(cell) is None else parse_id(cell) for cell in counts}
    given = [x for x in dict.fromkeys(parsed.values()) if str(x).lower() not in GAPS_AMONG_NUMBERS]
    words = {value for value in given if not is_number(value)}
    meaning: dict[Any, Any] = {value: value for value in parsed.values()}
    if given and all(str(value).lower() in BOOLEANS for value in given):
        meaning = {value: BOOLEANS[str(value).lower()] for value in given}
    elif given and not words:
        meaning = dict(zip(given, _numbers(given), strict=True))
    elif not known and 2 * len(words) <= len(given):
        for cell, value in parsed.items():  # O for 0, or a word used once beside several numbers
            if value in words & LIKE_DIGITS or (
                value in words and counts[cell] == 1 < len(given) - len(words)
            ):
                raise ValueError(
                    f"the class {value!r} stands among numbers; correct it, or list every class in classes"
                )
    spelled = {str(value): value for value in known}
    found = [
        spelled.get(str(value), meaning.get(value)) if value is not None else None
        for value in parsed.values()
    ]
    found = read_classes(found, known, declared=bool(known))
    return list(map(dict(zip(parsed, found, strict=True)).__getitem__, cells))


def _numbers(values: list[Any]) -> list[Any]:
    """Whole numbers or floats, unless that would change codes such as 007, or merge 1.1 with 1.10."""
    unsigned = [parse_id(str(value).removeprefix("+")) for value in values]
    wholes = [value if isinstance(value, int) else whole_float(value) for value in unsigned]
    if None not in wholes:
        return wholes
    readings = read_numbers(list(map(str, values)))
    floats = readings.get(".") or readings.get(",", [])
    parts = [number for number, whole in zip(floats, wholes, strict=False) if whole is None]
    return floats if parts and all(part % 1 for part in parts) and len(set(parts)) == len(parts) else values
