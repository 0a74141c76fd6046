"""The Hypergraph Interchange Format, a JSON standard."""

import json
from typing import Any

from submodal.io.ids import parse_distinct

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


def parse(text: str) -> tuple[list[Any], dict[Any, list[Any]], dict[Any, Any]]:
    """The nodes, the members of each hyperedge, and its weight."""
    try:
        data = json.loads(text, parse_float=_number)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"not valid JSON ({error}); the file is cut short or was edited wrongly") from None
    _check(data, "the file", None)
    for part in ("incidences", "nodes", "edges"):
        for place, record in enumerate(data.get(part, ())):
            _check(record, part, place)
    if data.get("network-type") == "directed":
        raise ValueError(
            'the hypergraph is directed, and Γ must be symmetric; to drop the directions, set "network-type" '
            'to "undirected"'
        )
    names = dict.fromkeys(record["node"] for record in data.get("nodes", []) + data["incidences"])
    node_of = dict(zip(names, parse_distinct(names), strict=True))
    members: dict[Any, list[Any]] = {}
    for record in data["incidences"]:
        members.setdefault(record["edge"], []).append(node_of[record["node"]])
    weights: dict[Any, Any] = {}
    for record in data.get("edges", ()):
        weight = record.get("weight", record.get("attrs", {}).get("weight"))
        if weight is not None and weights.setdefault(record["edge"], weight) not in (weight,):
            raise ValueError(f"hyperedge {record['edge']!r} has two different weights; keep one")
    return list(node_of.values()), members, dict.fromkeys(members, 1) | weights


def _number(text: str) -> float:
    """To JSON Schema, 7.0 is an integer and so a valid id."""
    value = float(text)
    return int(value) if value.is_integer() else value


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
