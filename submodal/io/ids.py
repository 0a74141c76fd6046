"""The one rule by which text becomes an id, in every kind of file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from submodal._inputs.frames import as_list
from submodal._inputs.ids import listed, number_nodes
from submodal._util.arrays import Ints
from submodal.io import spreadsheet

INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
# How programs print a float: 7.0, or 7.000e+00.
FLOAT = re.compile(r"-?(?:0|[1-9][0-9]{0,14})\.0+|-?[0-9](?:\.([0-9]+))?[eE]\+(0[0-9]|1[0-4])")


def parse_id(cell: object) -> int | str:
    """An int if Python would print that int in just this way, and otherwise the text.

    Texts that look the same are the same: accents are composed, and a no-break space is a space.

    >>> [parse_id(text) for text in ["7", "-7", "007", "1e5", "NA"]]
    [7, -7, '007', '1e5', 'NA']
    """
    text = str(cell).strip()
    if INTEGER.fullmatch(text):
        return int(text)
    if text in spreadsheet.ERRORS:
        raise ValueError(f"a cell holds {text}, which is a spreadsheet's error; repair its formula")
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")


def parse_distinct(names: Iterable[object]) -> list[int | str]:
    """The ids of nodes that a file keeps apart. Two that would become one are refused."""
    ids = list(map(parse_id, names))
    if len(set(ids)) < len(ids):
        twice = Counter(ids).most_common(1)[0][0]
        raise ValueError(f"two different nodes are both written {twice}; rename one")
    return ids


def whole_float(cell: object) -> int | None:
    """The integer that is written here as a float, with all its digits. 1.23E+11 has lost some."""
    found = FLOAT.fullmatch(str(cell).strip())
    if not found or int(found[2] or 0) > len(found[1] or "") or float(found[0]) % 1:
        return None
    return int(float(found[0]))


def without_points(column: np.ndarray) -> np.ndarray:
    """The column as integers if a program has written all of it as floats, and otherwise as it is."""
    if not len(column) or whole_float(column[0]) is None:
        return column
    codes, distinct = pd.factorize(column)
    numbers = list(map(whole_float, distinct))
    return column if None in numbers else np.array(numbers)[codes]


def number_cells(columns: Iterable[np.ndarray], extra: Iterable[Any]) -> tuple[list[Any], Ints]:
    """The nodes that these columns and ``extra`` name, and the position of each cell's node."""
    codes, distinct = pd.factorize(np.concatenate(list(map(without_points, columns))))
    ids = distinct if distinct.dtype.kind == "i" else list(map(parse_id, distinct.tolist()))
    nodes, places = number_nodes(with_extra(ids, extra))
    return nodes, places[codes]


def with_extra(nodes: Any, extra: Iterable[Any]) -> Sequence[Any]:
    """The nodes as they are, and then those of ``extra`` that are new."""
    if not (extra := listed(extra)):
        return nodes
    known = set(nodes := as_list(nodes))
    return nodes + [node for node in dict.fromkeys(extra) if node not in known]
