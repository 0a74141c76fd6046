"""The formats of the partitioners METIS and hMETIS. Nodes count from 1, and node weights are ignored."""

import re

import numpy as np

from submodal._inputs.limits import check_size
from submodal._inputs.written import is_number
from submodal._util.arrays import Floats, Ints


def parse_graph(text: str) -> tuple[int, Ints, Ints, Floats]:
    """The number of nodes, and each edge's two positions and weight."""
    header, lines = _split(text, "nodes, edges and perhaps a format code", "edges")
    size, edges, code, constraints = header + [0, 0, 0, 1][len(header) :]
    check_size(nodes=size, edges=edges)
    _check_code(code, (0, 1, 10, 11, 100, 101, 110, 111))
    while len(lines) > size and not lines[-1][1].strip():  # any other blank line is an isolated node
        lines.pop()
    _check_count(size, len(lines), "lines of neighbours", "edges")
    values, owners, ranks = _numbers(lines)
    ranks -= code // 100 + code // 10 % 10 * min(constraints or 1, len(values))
    step = 1 + code % 10
    places = np.flatnonzero((ranks >= 0) & (ranks % step == 0))
    _check_count(2 * edges * step, int((ranks >= 0).sum()), "numbers for the edges", "edges")
    tails, heads = owners[places], _positions(values, places, owners, lines, size)
    if step == 2 and len(odd := np.flatnonzero(np.bincount(owners[ranks >= 0]) % 2)):
        raise ValueError(f"line {lines[odd[0]][0]} has a neighbour without a weight")
    there, back = tails * size + heads, heads * size + tails
    if not np.array_equal(np.sort(there), np.sort(back)):
        raise ValueError("some edge is listed at only one of its ends; is the file cut short?")
    weights = values[places + 1] if step == 2 else np.ones(len(places))
    if step == 2 and not np.array_equal(weights[there.argsort()], weights[back.argsort()]):
        return size, tails, heads, weights  # the two ends disagree, and the caller's rule decides
    once = tails < heads
    return size, tails[once], heads[once], weights[once]


def parse_hypergraph(text: str) -> tuple[int, Ints, Ints, Floats]:
    """The number of nodes, each pin's hyperedge and node position, and each hyperedge's weight."""
    header, lines = _split(text, "hyperedges, nodes and perhaps a format code", "lines")
    count, size, code = [*header, 0][:3]
    check_size(nodes=size, pins=count)
    _check_code(code, (0, 1, 10, 11))
    lines = [line for line in lines if line[1].strip()]
    _check_count(count + code // 10 * size, len(lines), "more lines", "lines")
    values, owners, ranks = _numbers(lines[:count])
    places = np.flatnonzero(ranks >= code % 10)
    weights = values[ranks == 0] if code % 10 else np.ones(count)
    return size, owners[places], _positions(values, places, owners, lines, size), weights


def _split(text: str, meaning: str, other_format: str) -> tuple[list[int], list[tuple[int, str]]]:
    """The header, and the numbered lines after it."""
    lines = [line for line in enumerate(text.split("\n"), 1) if line[1].lstrip()[:1] not in ("%", "#")]
    start = next((place for place, line in enumerate(lines) if line[1].strip()), None)
    if start is None:
        raise ValueError("the file has no data")
    number, header = lines[start]
    if not re.fullmatch(r"\s*[0-9]{1,30}(\s+[0-9]{1,30}){1,3}\s*", header):
        raise ValueError(
            f"line {number} should give the numbers of {meaning}, but is {header[:40]!r}; "
            f'for a plain list, pass format="{other_format}"'
        )
    return list(map(int, header.split())), lines[start + 1 :]


def _check_code(code: int, allowed: tuple[int, ...]) -> None:
    if code not in allowed:
        raise ValueError(f"the header's format code is {code}; it must be one of {allowed}")


def _check_count(promised: int, found: int, what: str, other_format: str) -> None:
    if promised != found:
        raise ValueError(
            f"the header promises {promised:,} {what}, but there are {found:,}. "
            f'Is the file cut short? For a plain list, pass format="{other_format}"'
        )


def _numbers(lines: list[tuple[int, str]]) -> tuple[Floats, Ints, Ints]:
    """Every number, with the index of its line and its place in that line."""
    counts = np.array([len(line.split()) for _, line in lines], dtype=np.int64)
    owners = np.repeat(np.arange(len(lines)), counts)
    cells = " ".join(line for _, line in lines).split()
    try:
        values = np.fromiter(map(float, cells), np.float64, len(cells))
    except ValueError:
        place = next(place for place, cell in enumerate(cells) if not is_number(cell) or "," in cell)
        raise ValueError(f"line {lines[owners[place]][0]}: {cells[place][:40]!r} is not a number") from None
    return values, owners, np.arange(len(values)) - (np.cumsum(counts) - counts)[owners]


def _positions(values: Floats, places: Ints, owners: Ints, lines: list[tuple[int, str]], size: int) -> Ints:
    ids = values[places]
    if len(bad := places[~((ids >= 1) & (ids <= size) & (ids == np.floor(ids)))]):
        line = lines[owners[bad[0]]][0]
        raise ValueError(f"line {line} names node {values[bad[0]]:.15g}, but the nodes are 1 to {size}")
    return ids.astype(np.int64) - 1
