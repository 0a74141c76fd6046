"""GraphML and GML. The readers of networkx skip nested graphs, and take 3e-07 for 3."""

import html
import re
from typing import Any
from xml.etree import ElementTree

import numpy as np

from submodal._inputs.adjacency import Graph, of_pairs, of_parallel, require_attribute
from submodal.io.ids import parse_distinct

Edge = tuple[Any, Any, Any]  # two ids, and a weight or None
GML_TOKEN = re.compile(r'#.*|("[^"]*"|[\[\]]|[^\s\[\]]+)')


def read_graphml(content: bytes, weight: str | None, combine: str | None) -> Graph:
    """The one graph in the file, with all that are nested in it. Parallel edges add up."""
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"not valid GraphML: {error}") from None
    if len(graphs := root.findall("{*}graph")) != 1:
        raise ValueError(f"it holds {len(graphs)} graphs; save one graph to a file")
    if root.find(".//{*}hyperedge") is not None:
        raise ValueError("it has hyperedges; save it as HIF and use read_hypergraph")
    keys = [key for key in root.findall("{*}key") if key.get("for", "all") in ("edge", "all")]
    names = [key.get("attr.name") or key.get("id", "") for key in keys]
    fold = str if weight in names else str.lower
    ids = {
        key.get("id"): key for key, name in zip(keys, names, strict=True) if fold(name) == fold(weight or "")
    }
    default = next((key.findtext("{*}default") for key in ids.values()), None)
    edges = [
        (edge.get("source"), edge.get("target"), next((d.text for d in edge if d.get("key") in ids), default))
        for edge in graphs[0].iterfind(".//{*}edge")
    ]
    nodes = [node.get("id") for node in graphs[0].iterfind(".//{*}node")]
    nodes = list(dict.fromkeys(nodes + [end for edge in edges for end in edge[:2]]))
    return _graph(nodes, nodes, edges, weight, combine, True, graphs[0].get("edgedefault") == "directed")


def read_gml(text: str, weight: str | None, combine: str | None) -> Graph:
    """Nodes are their labels if those tell them apart. Parallel edges add up if it says "multigraph 1"."""
    graphs = [value for key, value in _gml_pairs(text) if key == "graph" and isinstance(value, list)]
    if len(graphs) != 1:
        raise ValueError(f"it holds {len(graphs)} graphs in GML; save one graph to a file")
    nodes, links = (
        [dict(v) for k, v in graphs[0] if k == part and type(v) is list] for part in ("node", "edge")
    )
    ids, labels = ([node.get(field) for node in nodes] for field in ("id", "label"))
    by_label = None not in labels and len(set(map(str, labels))) == len(labels)
    key = (weight or "").lower()
    other = "value" if key == "weight" else key  # as in many published files
    edges = [(link.get("source"), link.get("target"), link.get(key, link.get(other))) for link in links]
    flags = (flag in graphs[0] for flag in [("multigraph", "1"), ("directed", "1")])
    return _graph(ids, labels if by_label else ids, edges, weight, combine, *flags)


def _gml_pairs(text: str) -> list[tuple[str, Any]]:
    """The keys, in lower case, and their values: text, or again such a list."""
    stack: list[list[tuple[str, Any]]] = [[]]
    tokens = filter(None, GML_TOKEN.findall(text))
    for key in tokens:
        if key == "]" and len(stack) > 1:
            stack.pop()
        elif (value := next(tokens, "]")) == "]" or not key[0].isalpha():
            raise ValueError(f"not valid GML near {key[:40]!r}; is the file cut short?")
        else:
            stack[-1].append((key.lower(), [] if value == "[" else html.unescape(value.strip('"'))))
            stack += [stack[-1][-1][1]] if value == "[" else []
    if len(stack) > 1:
        raise ValueError("not valid GML: a bracket is never closed; is the file cut short?")
    return stack[0]


def _graph(
    ids: list[Any],
    names: list[Any],
    edges: list[Edge],
    weight: Any,
    combine: Any,
    multi: bool,
    directed: bool,
) -> Graph:
    position = {node: place for place, node in enumerate(ids) if isinstance(node, str)}
    if len(position) < len(ids):
        raise ValueError("a node or an end of an edge has no id, or two nodes have the same one")
    ends = np.array([position.get(str(end), -1) for edge in edges for end in edge[:2]], np.int64).reshape(
        -1, 2
    )
    if (ends < 0).any():
        raise ValueError(f"the edge {edges[(ends < 0).argmax() // 2][:2]} names a node that is not listed")
    require_attribute(weight, not edges or any(value is not None for *_, value in edges))
    nodes, values = parse_distinct(names), [1 if value is None else value for *_, value in edges]
    tails, heads = (ends if directed else np.sort(ends)).T
    return nodes, (of_parallel if multi else of_pairs)(nodes, tails, heads, values, combine)
