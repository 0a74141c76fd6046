"""The entropy of the columns of a table of categories, by partition refinement."""

from __future__ import annotations

import numpy as np

from submodal._util.arrays import Floats, Ints
from submodal._util.jit import kernel


class Entropy:
    """A ``Monotone``. ``samples`` has a column of codes for each node."""

    def __init__(self, samples: Ints) -> None:
        rows, self._counts = np.unique(samples, axis=0, return_counts=True)
        self._columns, self._kinds = np.ascontiguousarray(rows.T, dtype=np.uint32), int(rows.max()) + 1
        shares = np.arange(1, len(samples) + 1) / len(samples)
        self._surprise = np.append(0.0, -shares * np.log(shares))  # −p log p, by the number of samples
        self.terms = len(rows)

    def gains(self, order: Ints) -> Floats:
        gains = np.zeros(len(order))
        _refine(self._columns, self._counts, self._kinds, self._surprise, order, gains)
        return gains

    def flipped(self, members: Ints, nodes: Ints) -> Floats:
        values = np.zeros(len(nodes))
        _flip(self._columns, self._counts, self._surprise, members, nodes, values)
        return values


@kernel
def _refine(columns: Ints, counts: Ints, kinds: int, surprise: Floats, order: Ints, gains: Floats) -> None:
    """Split the groups of rows that agree so far by each column in turn. A row left alone drops out.

    Group g is ``rows[ends[g - 1]:ends[g]]``.
    """
    rows, next_rows = np.arange(len(counts)), np.empty(len(counts), np.int64)
    ends, next_ends = np.full(len(counts), len(counts)), np.empty(len(counts), np.int64)
    size, mass, seen = np.zeros(kinds, np.int64), np.zeros(kinds, np.int64), np.empty(kinds, np.int64)
    groups = 1
    for turn in range(len(order)):
        column = columns[order[turn]]
        first, kept, next_groups = 0, 0, 0
        for last in ends[:groups]:
            parts, total, entropy = 0, 0, 0.0
            for row in rows[first:last]:
                code = column[row]
                if not size[code]:
                    seen[parts] = code
                    parts += 1
                size[code] += 1
                mass[code] += counts[row]
            for code in seen[:parts]:
                total, entropy = total + mass[code], entropy + surprise[mass[code]]
                mass[code] = kept  # from here on, where the part's next row goes
                if size[code] > 1:
                    kept += size[code]
                    next_ends[next_groups] = kept
                    next_groups += 1
            gains[turn] += entropy - surprise[total]
            for row in rows[first:last]:
                code = column[row]
                if size[code] > 1:
                    next_rows[mass[code]] = row
                    mass[code] += 1
            for code in seen[:parts]:
                size[code], mass[code] = 0, 0
            first = last
        rows, next_rows, ends, next_ends, groups = next_rows, rows, next_ends, ends, next_groups
        if not groups:
            return


@kernel
def _flip(columns: Ints, counts: Ints, surprise: Floats, members: Ints, nodes: Ints, values: Floats) -> None:
    """Tell rows apart by the XOR of a 64-bit hash of each cell. No value of Γ or bound rests on this."""
    keys = np.zeros(len(counts), np.uint64)
    for node in members:
        for row in range(len(counts)):
            keys[row] ^= _scramble(node, columns[node, row])
    slots = 2 ** int(np.log2(len(counts)) + 2)
    held, mass, used = np.zeros(slots, np.uint64), np.zeros(slots, np.int64), np.empty(slots, np.int64)
    for turn, node in enumerate(nodes):
        groups = 0
        for row in range(len(counts)):
            key = keys[row] ^ _scramble(node, columns[node, row])
            slot = np.int64(key) & (slots - 1)
            while mass[slot] and held[slot] != key:
                slot = (slot + 1) & (slots - 1)
            if not mass[slot]:
                held[slot], used[groups] = key, slot
                groups += 1
            mass[slot] += counts[row]
        for slot in used[:groups]:
            values[turn] += surprise[mass[slot]]
            mass[slot] = 0


@kernel
def _scramble(node: int, code: int) -> np.uint64:
    """The finaliser of SplitMix64."""
    bits = np.uint64((node + 1 << 32) + code)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)
