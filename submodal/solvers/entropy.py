"""The entropy of the columns of a table of categories, by partition refinement."""

from __future__ import annotations

import numpy as np

from submodal.arrays import Floats, Ints
from submodal.jit import kernel
from submodal.solvers.symmetrized import SymmetrizedSolver


def entropy_solver(samples: Ints) -> SymmetrizedSolver:
    """Mutual information is symmetrized entropy. ``samples`` has a column of codes for each node."""
    rows, counts = np.unique(samples, axis=0, return_counts=True)
    columns, kinds = np.ascontiguousarray(rows.T, dtype=np.uint32), int(rows.max(initial=0)) + 1
    shares = np.arange(1, len(samples) + 1) / len(samples)
    surprise = np.append(0.0, -shares * np.log(shares))

    def gains(order: Ints) -> Floats:
        found = np.zeros(len(order))
        _refine(columns, counts, kinds, surprise, order, found)
        return found

    return SymmetrizedSolver(gains, samples.shape[1], len(rows))


@kernel
def _refine(columns: Ints, counts: Ints, kinds: int, surprise: Floats, order: Ints, gains: Floats) -> None:
    """Split the groups of rows that agree so far by each column in turn. A row left alone drops out.

    Group g is ``rows[ends[g - 1]:ends[g]]``, and ``surprise[c]`` is −p log p for a group of c samples.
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
