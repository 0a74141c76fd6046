"""The one rule by which text becomes an id, in every kind of file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from submodal._inputs.frames import as_list
from submodal._inputs.ids import listed, number_nodes
from submodal._inputs.written import parse_id, whole_float
from submodal._util.arrays import Ints


def parse_distinct(names: Iterable[object]) -> list[int | str]:
    """The ids of nodes that a file keeps apart. Two that would become one are refused."""
    ids = list(map(parse_id, names))
    if len(set(ids)) < len(ids):
        twice = Counter(ids).most_common(1)[0][0]
        raise ValueError(f"two different nodes are both written {twice}; rename one")
    return ids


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
