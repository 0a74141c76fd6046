"""The two covering programmes that HiGHS solves: x between 0 and 1, with rows·x ≥ 1."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor, wait
from time import monotonic
from typing import NamedTuple

import highspy
import numpy as np
import scipy.sparse as sp
from highspy import HighsModelStatus as Status

from submodal._util.arrays import Floats, Mask
from submodal.selection.certify.pairs import Waste

# The price of missing the rows altogether, in budgets. It keeps the linear programme feasible.
FORFEIT = 1e4


class Solution(NamedTuple):
    """Of the linear programme. All of it is approximate."""

    cost: float
    x: Floats
    duals: Floats  # of the rows
    pair_duals: Floats


class OutOfTime(Exception):
    """The time limit has passed."""


def seconds_until(deadline: float) -> float:
    """The time left on the monotonic clock, if there is any."""
    if (left := deadline - monotonic()) <= 0:
        raise OutOfTime
    return left


def fractional_cover(rows: sp.csr_array, waste: Waste, price: Floats, held: Mask, deadline: float) -> Solution:
    """The least cost with x = 1 on ``held``."""
    highs, count = _covering(rows, waste, price, held.astype(float), deadline), rows.shape[0]
    most = 1 + waste.losses.sum(axis=1)
    highs.addCol(FORFEIT * price.sum() + FORFEIT, 0, 1, count, np.arange(count, dtype=np.int32), most)
    highs.setOptionValue("presolve", "off")
    _run(highs, Status.kOptimal)
    solution = highs.getSolution()
    x, duals = np.array(solution.col_value[: len(price)]), np.maximum(solution.row_dual, 0)
    return Solution(highs.getObjectiveValue(), x, duals[:count], duals[count:])


def whole_cover(
    rows: sp.csr_array, waste: Waste, price: Floats, funds: float, barred: list[Mask], deadline: float
) -> Mask | None:
    """Any x of zeros and ones that costs at most ``funds`` and holds no ``barred`` set, or None."""
    if not (count := len(price)):
        return None if rows.shape[0] else np.zeros(0, bool)
    highs, every = _covering(rows, waste, price, np.zeros(count), deadline), np.arange(count, dtype=np.int32)
    highs.setOptionValue("mip_feasibility_tolerance", 1e-8)
    highs.setOptionValue("mip_max_improving_sols", 1)
    highs.changeColsIntegrality(count, every, np.ones(count, np.uint8))
    highs.addRow(0, funds, count, every, price)
    for members in barred:
        highs.addRow(0, members.sum() - 1, count, every, members.astype(float))
    if _run(highs, Status.kOptimal, Status.kSolutionLimit, Status.kInfeasible) == Status.kInfeasible:
        return None
    return np.array(highs.getSolution().col_value[:count]) > 0.5


def _covering(rows: sp.csr_array, waste: Waste, price: Floats, least: Floats, deadline: float) -> highspy.Highs:
    """After the nodes comes a column z for each pair, and after the rows its own: z − x_u − x_v ≥ −1."""
    highs, count, pairs = highspy.Highs(), len(price), waste.ends.shape[1]
    highs.silent()
    highs.setOptionValue("time_limit", seconds_until(deadline))
    highs.addVars(count + pairs, np.append(least, np.zeros(pairs)), np.ones(count + pairs))
    highs.changeColsCost(count, np.arange(count, dtype=np.int32), price)
    rows, ones = sp.hstack([rows, -waste.losses], format="csr"), np.ones(rows.shape[0])
    highs.addRows(len(ones), ones, ones * np.inf, rows.nnz, rows.indptr[:-1], rows.indices, rows.data)
    ones, columns = np.ones(pairs), np.vstack([waste.ends, count + np.arange(pairs)]).T.ravel()
    highs.addRows(pairs, -ones, ones * np.inf, 3 * pairs, 3 * np.arange(pairs), columns, np.tile([-1, -1, 1], pairs))
    return highs


def _run(highs: highspy.Highs, *expected: Status) -> Status:
    """Solve on another thread, so that this one hears Ctrl-C."""
    highs.HandleUserInterrupt = True
    worker = ThreadPoolExecutor(1)
    job = worker.submit(highs.run)
    worker.shutdown(wait=False)
    try:
        while not job.done():
            wait([job], timeout=0.2)
    finally:
        highs.cancelSolve()
    job.result()
    if (status := highs.getModelStatus()) == Status.kTimeLimit:
        raise OutOfTime
    if status not in expected:
        raise RuntimeError(f"HiGHS failed on a covering programme: {highs.modelStatusToString(status)}")
    return status
