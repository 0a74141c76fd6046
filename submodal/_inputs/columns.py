"""Which columns of a table hold what, judged by their names. Files and frames share these rules."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from submodal._inputs.frames import as_list, as_pandas, is_frame, is_series

TAIL = frozenset({"source", "src", "from", "start", "origin", "citing", "parent", "follower", "sender"})
HEAD = frozenset(
    {"target", "tgt", "dst", "dest", "destination", "to", "end", "cited", "child", "followee", "receiver"}
)
WEIGHT = frozenset({"weight", "w", "wt", "value", "count", "strength", "similarity", "score", "capacity"})
TIME = frozenset({"time", "timestamp", "t", "unixt", "date", "datetime", "year", "day", "created"})
NO_WEIGHT = TIME | {"id", "key", "index", "label", "type"}
NODE = frozenset({"node", "vertex", "id", "name", "index", "item", "user", "member"})
CLASS = frozenset({"label", "class", "category", "target", "y", "group", "community", "type", "answer"})
EDGE = frozenset({"edge", "hyperedge"})
ROLES = TAIL | HEAD | NODE | WEIGHT | CLASS | EDGE | {"head", "tail", "col", "column", "u", "v"}


def words(name: object) -> set[str]:
    """The words of a column's name, in the singular: "FromNodeIds" has from, node and id."""
    found = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(name)[:200])
    return {word if word == "class" else word.removesuffix("s") for word in map(str.lower, found)}


def named(names: Sequence[object], *vocabularies: frozenset[str] | set[str]) -> list[int]:
    """The columns that use the first vocabulary that any uses: those with no other word, if there are any."""
    for vocabulary in vocabularies:
        if some := [place for place, name in enumerate(names) if words(name) & vocabulary]:
            return [place for place in some if words(names[place]) <= vocabulary] or some
    return []


def are_names(row: Sequence[str]) -> bool:
    """Whether two cells name what a column is for. The plainest names, such as "id", do alone."""
    cells = [cell for cell in row if cell] or [""]
    plain = cells[0].lower() in ("node", "id", "name", "vertex") or cells[-1].lower() in ("label", "class")
    return plain or sum(bool(words(cell) & ROLES) for cell in cells) >= min(len(cells), 2)


def named_ends(names: Sequence[object]) -> list[int]:
    """The columns that are named as the two ends of an edge, or nothing."""
    names = ["" if words(name) & TIME else name for name in names]  # start_date is no start of an edge
    tails, heads = named(names, TAIL), named(names, HEAD)
    return tails + heads if len(tails) == len(heads) == 1 and tails != heads else []


def edge_columns(names: Sequence[object], numeric: Sequence[bool], weighted: bool = True) -> list[int] | None:
    """The columns of the two ends and of the weight, if there is one. None if the names leave it unclear.

    A column without a name has the name "". ``numeric`` says which columns hold numbers.
    """
    places = list(range(len(names)))
    if len(names) > 2 and _counts_rows(*map(str, names[:3])):
        places = places[1:]
    ends = named_ends(names) or sorted(places, key=lambda place: words(names[place]) == {"weight"})[:2]
    rest = [place for place in places if place not in ends]
    if not weighted or not rest:
        return ends
    others = [names[place] if place in rest else "" for place in range(len(names))]
    if len(weights := named(others, {"weight"}, WEIGHT)) == 1:
        return ends + weights
    if len(rest) == 1 and not words(names[rest[0]]):
        return ends + rest
    spare = [words(names[place]) & NO_WEIGHT or (named_ends(names) and not numeric[place]) for place in rest]
    return ends if all(spare) else None


def _counts_rows(first: str, second: str, third: str) -> bool:
    """Whether a first column is an index: it has no name or is "index", or is "id" before a pair of names."""
    paired = words(second) == words(third) or len(second) == len(third) == 1
    return bool(second) and (
        first.lower() in ("", "index", "unnamed: 0") or (first.lower() == "id" and paired)
    )


def label_columns(names: Sequence[object]) -> tuple[list[int], list[int]]:
    """The columns that may hold the node, and those that may hold its class."""
    nodes = [place for place, name in enumerate(names) if name == "node"] or named(names, {"node"}, NODE)
    classes = [place for place, name in enumerate(names) if name == "label"]
    classes = classes or named(names, {"label"}, {"class"}, CLASS)
    return [place for place in nodes if place not in classes], classes


def mark_column(names: Sequence[object]) -> int | None:
    """In a result's own table, the column that is False where the class is predicted, and no answer."""
    lower = [str(name).lower() for name in names]
    marks = [place for place, name in enumerate(lower) if name in ("checked", "given")]
    return marks[0] if marks and {"node", "label"} <= set(lower) else None


def pairs_in(given: Any, name: str) -> tuple[list[Any] | None, list[Any]]:
    """The ids and the values in a mapping, a series or a frame, for the argument called ``name``.

    A frame has its ids in a column called node or id, or else in its index. None means that it has neither.
    """
    if isinstance(given, Mapping):
        return list(given), list(given.values())
    if is_series(given):
        return given.index.tolist(), given.tolist()
    if not is_frame(given):
        pairs = list(given.items())
        return [key for key, _ in pairs], [value for _, value in pairs]
    frame = as_pandas(given)
    names = list(frame.columns)
    keys, classes = label_columns(names)
    # Beside an index of ids, a column such as "name" is one more fact about the node.
    keys = [place for place in keys if words(names[place]) <= {"node", "id"}][:1]
    others = [place for place in range(len(names)) if place not in keys]
    wanted = named(names, words(name)) or (classes if name in ("labels", "truth", "prediction") else [])
    wanted = wanted or [place for place in others if names[place] != "cost"]  # as in Selection.to_frame
    if len(wanted) != 1:
        raise ValueError(
            f"it is not clear which of the columns {names[:20]} holds the {name}; "
            f"call it {name.removesuffix('s')!r}, or pass a mapping"
        )
    ids = frame.iloc[:, keys[0]] if keys else frame.index if frame is given else None
    return None if ids is None else as_list(ids), as_list(frame.iloc[:, wanted[0]])
