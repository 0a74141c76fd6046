"""The files that a command names, read with its options."""

from collections.abc import Iterable
from typing import Any

from submodal.cli.options import LAYOUT, Options, as_flags
from submodal.gamma.cut import Cut
from submodal.io import hypergraphs
from submodal.io.graphs import read_graph
from submodal.io.labels import read_rows
from submodal.io.text import suffix


def given(options: Options, names: Iterable[str], prefix: str = "") -> dict[str, Any]:
    """The options that were passed, as keywords. The others keep the library's defaults."""
    return {name: value for name in names if (value := getattr(options, prefix + name)) is not None}


def load(options: Options, *, need_classes: bool = False) -> tuple[Cut, dict[Any, Any]]:
    """Γ, and the labelled nodes with their classes. A node from a plain list has the class None."""
    sheets = [(path, _labeled_in(path, options, need_classes)) for path in options.labels]
    labels: dict[Any, Any] = {}
    for path, sheet in sheets:
        for node, value in sheet.items():
            if labels.get(node) is None:
                labels[node] = value
            elif value not in (None, labels[node]):
                raise ValueError(
                    f"{path} labels node {node!r} as {value!r}, but an earlier file says {labels[node]!r}"
                )
    gamma = _gamma(options, labels if options.unknown_nodes == "add" else ())
    known = set(gamma.nodes) if labels else set()
    for path, sheet in sheets if options.unknown_nodes is None else ():
        if strangers := [node for node in sheet if node not in known]:
            raise ValueError(
                f"{path}: {options.file} lacks {len(strangers):,} of its {len(sheet):,} labelled nodes, "
                f"such as {strangers[0]!r}; correct the ids, or pass --unknown-nodes add or ignore"
            )
    return gamma, {node: value for node, value in labels.items() if node in known}


def candidates(options: Options) -> list[Any] | None:
    return None if options.candidates is None else list(_rows(options.candidates, options))


def costs(options: Options) -> dict[Any, float] | None:
    if options.costs is None:
        return None
    prices = {}
    for node, price in _rows(options.costs, options).items():
        try:
            prices[node] = float(price)
        except (TypeError, ValueError):
            raise ValueError(f"{options.costs}: the price of node {node!r} is not a number") from None
    return prices


def _gamma(options: Options, extra: Iterable[Any]) -> Cut:
    settings: dict[str, Any] = given(options, LAYOUT) | {"format": options.input_format, "nodes": extra}
    weights: dict[str, Any] = given(options, ["weight", "combine"]) | (
        {"weight": None} if options.unweighted else {}
    )
    kind = options.input_format or hypergraphs.SUFFIXES.get(suffix(options.file))
    if not options.hypergraph and kind not in hypergraphs.SUFFIXES.values():
        return read_graph(options.file, **settings, **weights)
    if weights:
        raise ValueError("--weight, --unweighted and --combine are for graphs, and this is a hypergraph")
    return hypergraphs.read_hypergraph(options.file, **settings)


def _labeled_in(path: str, options: Options, need_classes: bool) -> dict[Any, Any]:
    """The rows that have a class. Where only the nodes matter, a sheet with no class yet is a list."""
    rows = _rows(path, options, need_classes=need_classes, **given(options, ["columns", "first"], "label_"))
    filled = {node: value for node, value in rows.items() if value is not None}
    return filled if filled or need_classes else rows


def _rows(path: str, options: Options, **settings: Any) -> dict[Any, Any]:
    try:
        return read_rows(path, **given(options, set(LAYOUT) - {"columns"}, "label_"), **settings)
    except ValueError as error:
        raise ValueError(as_flags(str(error), "label-")) from None
