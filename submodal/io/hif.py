"""The Hypergraph Interchange Format, a JSON standard."""

import json
from collections.abc import Iterable
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from submodal._inputs.ids import number_nodes
from submodal._inputs.limits import checked_weights
from submodal._util.arrays import Floats, Ints
from submodal.io.ids import parse_distinct, with_extra

ID, NUMBER = (str, int), (int, float)
PARTS = ("incidences", "nodes", "edges")
# For each part of a file: the types of its fields, and the fields that it must have.
SCHEMA: dict[str, tuple[dict[str, tuple[type, ...]], tuple[str, ...]]] = {
    "the file": (
        {"network-type": (str,), "metadata": (dict,)} | dict.fromkeys(PARTS, (list,)),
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
    _check([data], "the file")
    for part in PARTS:
        _check(data.get(part, []), part)
    if data.get("network-type") == "directed":
        raise ValueError(
            'the hypergraph is directed, and Γ must be symmetric; to drop the directions, set "network-type" '
            'to "undirected"'
        )
    members, holders = (
        np.fromiter(map(itemgetter(field), data["incidences"]), object) for field in ("node", "edge")
    )
    (pins, used), (owners, edges) = pd.factorize(members), pd.factorize(holders)
    names = dict.fromkeys(used.tolist() + [record["node"] for record in data.get("nodes", ())])
    nodes, places = number_nodes(with_extra(parse_distinct(names), extra))
    edges, ranks = number_nodes(edges)
    weights: dict[Any, Any] = {}
    for record in data.get("edges", ()):
        weight = record.get("weight", record.get("attrs", {}).get("weight"))
        if weight is not None and weights.setdefault(record["edge"], weight) not in (weight,):
            raise ValueError(f"hyperedge {record['edge']!r} has two different weights; keep one")
    values = checked_weights([weights.get(edge, 1) for edge in edges], lambda i: f"hyperedge {edges[i]!r}")
    return nodes, ranks[owners], places[pins], values


def _number(text: str) -> float:
    """To JSON Schema, 7.0 is an integer and so a valid id."""
    value = float(text)
    return int(value) if value.is_integer() else value


def _check(records: list[Any], part: str) -> None:
    types, required = SCHEMA[part]
    for place, record in enumerate(records):
        if type(record) is not dict:
            raise _invalid(part, place, "is not a JSON object")
        for field in required:
            if field not in record:
                raise _invalid(part, place, f'has no "{field}"')
        for field, value in record.items():
            if field not in types:
                raise _invalid(part, place, f"has the unknown field {field!r}")
            if type(value) not in types[field] or (field in CHOICES and value not in CHOICES[field]):
                allowed = " or ".join(CHOICES.get(field) or [kind.__name__ for kind in types[field]])
                raise _invalid(part, place, f"has {field} {value!r:.40}, which should be {allowed}")


def _invalid(part: str, place: int, fault: str) -> ValueError:
    return ValueError(f"not valid HIF: {part if part == 'the file' else f'{part}[{place}]'} {fault}")
