"""The two covering programmes that HiGHS solves: x between 0 and 1, with rows·x ≥ 1."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor, wait
from time import monotonic

import highspy
import numpy as np
import scipy.sparse as sp
from highspy import HighsModelStatus as Status

from submodal._util.arrays import Floats, Mask

# The price of missing the rows altogether, in budgets. It keeps the linear programme feasible.
FORFEIT = 1e4


class OutOfTime(Exception):
    """The time limit has passed."""


def seconds_until(deadline: float) -> float:
    """The time left on the monotonic clock, if there is any."""
    if (left := deadline - monotonic()) <= 0:
        raise OutOfTime
    return left


def fractional_cover(
    rows: sp.csr_array, price: Floats, held: Mask, deadline: float
) -> tuple[float, Floats, Floats]:
    """The least cost with x = 1 on ``held``, that x, and the rows' duals. All three are approximate."""
    highs = _covering(rows, price, held.astype(float), deadline)
    every = np.arange(rows.shape[0], dtype=np.int32)
    highs.addCol(FORFEIT * price.sum() + FORFEIT, 0, 1, len(every), every, np.ones(len(every)))
    highs.setOptionValue("presolve", "off")
    _run(highs, Status.kOptimal)
    solution = highs.getSolution()
    return highs.getObjectiveValue(), np.array(solution.col_value[:-1]), np.maximum(solution.row_dual, 0)


def whole_cover(
    rows: sp.csr_array, price: Floats, funds: float, barred: list[Mask], deadline: float
) -> Mask | None:
    """Any x of zeros and ones that costs at most ``funds`` and holds no ``barred`` set, or None."""
    if not (count := len(price)):
        return None if rows.shape[0] else np.zeros(0, bool)
    highs, every = _covering(rows, price, np.zeros(count), deadline), np.arange(count, dtype=np.int32)
    highs.setOptionValue("mip_feasibility_tolerance", 1e-8)
    highs.setOptionValue("mip_max_improving_sols", 1)
    highs.changeColsIntegrality(count, every, np.ones(count, np.uint8))
    highs.addRow(0, funds, count, every, price)
    for members in barred:
        highs.addRow(0, members.sum() - 1, count, every, members.astype(float))
    if _run(highs, Status.kOptimal, Status.kSolutionLimit, Status.kInfeasible) == Status.kInfeasible:
        return None
    return np.array(highs.getSolution().col_value) > 0.5


def _covering(rows: sp.csr_array, price: Floats, least: Floats, deadline: float) -> highspy.Highs:
    highs, count, ones = highspy.Highs(), len(price), np.ones(rows.shape[0])
    highs.silent()
    highs.setOptionValue("time_limit", seconds_until(deadline))
    highs.addVars(count, least, np.ones(count))
    highs.changeColsCost(count, np.arange(count, dtype=np.int32), price)
    highs.addRows(len(ones), ones, ones * np.inf, rows.nnz, rows.indptr[:-1], rows.indices, rows.data)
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
