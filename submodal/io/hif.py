"""The Hypergraph Interchange Format, a JSON standard."""

import json
from collections.abc import Iterable
from operator import itemgetter
from typing import Any

import numpy as np

from submodal._inputs.ids import number_nodes
from submodal._inputs.limits import checked_weights
from submodal._util.arrays import Floats, Ints
from submodal.io.ids import parse_distinct, with_extra

ID, NUMBER = (str, int), (int, float)
# For each part of a file: the types of its fields, and the fields that it must have.
SCHEMA: dict[str, tuple[dict[str, tuple[type, ...]], tuple[str, ...]]] = {
    "the file": (
        {
            "network-type": (str,),
            "metadata": (dict,),
            "incidences": (list,),
            "nodes": (list,),
            "edges": (list,),
        },
        ("incidences",),
    ),
    "incidences": (
        {"edge": ID, "node": ID, "weight": NUMBER, "direction": (str,), "attrs": (dict,)},
        ("edge", "node"),
    ),
    "nodes": ({"node": ID, "weight": NUMBER, "attrs": (dict,)}, ("node",)),
    "edges": ({"edge": ID, "weight": NUMBER, "attrs": (dict,)}, ("edge",)),
}
CHOICES = {"network-type": ("undirected", "directed", "asc"), "direction": ("head", "tail")}


def parse(text: str, extra: Iterable[Any]) -> tuple[list[Any], Ints, Ints, Floats]:
    """The nodes with ``extra``, each pin's hyperedge and node position, and each hyperedge's weight."""
    try:
        data = json.loads(text, parse_float=_number)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"not valid JSON ({error}); the file is cut short or was edited wrongly") from None
    _check(data, "the file", None)
    for part in ("incidences", "nodes", "edges"):
        _check_all(data.get(part, []), part)
    if data.get("network-type") == "directed":
        raise ValueError(
            'the hypergraph is directed, and Γ must be symmetric; to drop the directions, set "network-type" '
            'to "undirected"'
        )
    members, holders = (list(map(itemgetter(field), data["incidences"])) for field in ("node", "edge"))
    names = dict.fromkeys([record["node"] for record in data.get("nodes", ())] + members)
    nodes, places = number_nodes(with_extra(parse_distinct(names), extra))
    position = dict(zip(names, places.tolist(), strict=False))
    edges, owners = number_nodes(holders)
    weights: dict[Any, Any] = {}
    for record in data.get("edges", ()):
        weight = record.get("weight", record.get("attrs", {}).get("weight"))
        if weight is not None and weights.setdefault(record["edge"], weight) not in (weight,):
            raise ValueError(f"hyperedge {record['edge']!r} has two different weights; keep one")
    values = checked_weights([weights.get(edge, 1) for edge in edges], lambda i: f"hyperedge {edges[i]!r}")
    return nodes, owners, np.fromiter(map(position.__getitem__, members), np.int64), values


def _number(text: str) -> float:
    """To JSON Schema, 7.0 is an integer and so a valid id."""
    value = float(text)
    return int(value) if value.is_integer() else value


def _check_all(records: list[Any], part: str) -> None:
    """Check field by field, which is quick, and record by record only to name the one at fault."""
    types, required = SCHEMA[part]
    valid = set(map(type, records)) <= {dict}
    shapes = set(map(tuple, records)) if valid else set()
    valid = valid and all(set(required) <= set(shape) <= types.keys() for shape in shapes)
    for field in set().union(*shapes) if valid else ():
        values = [record[field] for record in records if field in record]
        valid = valid and set(map(type, values)) <= set(types[field])
        valid = valid and (field not in CHOICES or set(values) <= set(CHOICES[field]))
    for place, record in enumerate(() if valid else records):
        _check(record, part, place)


def _check(record: Any, part: str, place: int | None) -> None:
    if fault := _fault(record, *SCHEMA[part]):
        raise ValueError(f"not valid HIF: {part if place is None else f'{part}[{place}]'} {fault}")


def _fault(record: Any, types: dict[str, tuple[type, ...]], required: tuple[str, ...]) -> str | None:
    if not isinstance(record, dict):
        return "is not a JSON object"
    for field in required:
        if field not in record:
            return f'has no "{field}"'
    for field, value in record.items():
        if field not in types:
            return f"has the unknown field {field!r}"
        if type(value) not in types[field] or (field in CHOICES and value not in CHOICES[field]):
            allowed = CHOICES.get(field) or [kind.__name__ for kind in types[field]]
            return f"has {field} {value!r:.40}, which should be {' or '.join(allowed)}"
    return None
