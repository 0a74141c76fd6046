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


class Constraints(NamedTuple):
    """matrix·(x, y) ≥ least, for some further variables y ≥ floors."""

    matrix: sp.csr_array
    least: Floats
    floors: Floats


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


def fractional_cover(
    rows: sp.csr_array, waste: Waste, price: Floats, held: Mask, deadline: float
) -> Solution:
    """The least cost with x = 1 on ``held``. Each pair has a column z, and a row z ≥ x_u + x_v − 1."""
    (count, size), pairs = rows.shape, waste.ends.shape[1]
    highs = _highs(np.append(price, np.zeros(pairs)), np.append(held, np.zeros(pairs)), deadline)
    _require(highs, sp.hstack([rows, -waste.losses], format="csr") if pairs else rows, np.ones(count))
    columns = np.vstack([waste.ends, size + np.arange(pairs)]).T.ravel()
    links = sp.csr_array(
        (np.tile([-1.0, -1, 1], pairs), columns, 3 * np.arange(pairs + 1)), (pairs, size + pairs)
    )
    _require(highs, links, -np.ones(pairs))
    every = np.arange(count, dtype=np.int32)
    highs.addCol(FORFEIT * price.sum() + FORFEIT, 0, 1, count, every, 1 + waste.losses.sum(axis=1))
    highs.setOptionValue("presolve", "off")
    _run(highs, Status.kOptimal)
    solution = highs.getSolution()
    duals = np.maximum(solution.row_dual, 0)
    return Solution(
        highs.getObjectiveValue(), np.array(solution.col_value[:size]), duals[:count], duals[count:]
    )


def whole_cover(
    rows: sp.csr_array,
    more: Constraints | None,
    price: Floats,
    funds: float,
    barred: list[Mask],
    deadline: float,
) -> Mask | None:
    """Any x of zeros and ones that costs at most ``funds`` and holds no ``barred`` set, or None."""
    if not (size := len(price)):
        return None if rows.shape[0] else np.zeros(0, bool)
    highs, every = _highs(price, np.zeros(size), deadline), np.arange(size, dtype=np.int32)
    highs.setOptionValue("mip_feasibility_tolerance", 1e-8)
    highs.setOptionValue("mip_max_improving_sols", 1)
    highs.changeColsIntegrality(size, every, np.ones(size, np.uint8))
    highs.addRow(0, funds, size, every, price.astype(float))
    for members in barred:
        highs.addRow(0, members.sum() - 1, size, every, members.astype(float))
    _require(highs, rows, np.ones(rows.shape[0]))
    if more is not None:
        highs.addVars(len(more.floors), more.floors.astype(float), np.full(len(more.floors), np.inf))
        _require(highs, more.matrix, more.least)
    if _run(highs, Status.kOptimal, Status.kSolutionLimit, Status.kInfeasible) == Status.kInfeasible:
        return None
    return np.array(highs.getSolution().col_value[:size]) > 0.5


def _highs(price: Floats, floors: Floats, deadline: float) -> highspy.Highs:
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("time_limit", seconds_until(deadline))
    highs.addVars(len(price), floors.astype(float), np.ones(len(price)))
    highs.changeColsCost(len(price), np.arange(len(price), dtype=np.int32), price.astype(float))
    return highs


def _require(highs: highspy.Highs, matrix: sp.csr_array, least: Floats) -> None:
    most = np.full(len(least), np.inf)
    status = highs.addRows(
        len(least), least.astype(float), most, matrix.nnz, matrix.indptr[:-1], matrix.indices, matrix.data
    )
    if status == highspy.HighsStatus.kError:
        raise RuntimeError("HiGHS refused the rows of a covering programme")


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
