"""The two covering programmes that HiGHS solves: x between 0 and 1, with rows·x ≥ 1."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from time import monotonic
from typing import Any, cast

import numpy as np
import scipy.sparse as sp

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
    import cvxpy as cp

    x = cp.Variable(len(price) + 1, bounds=[np.append(held, False).astype(float), np.ones(len(price) + 1)])
    covered = sp.hstack([rows, np.ones((rows.shape[0], 1))], format="csc") @ x >= 1
    program = cp.Problem(cp.Minimize(np.append(price, FORFEIT * price.sum() + FORFEIT) @ x), [covered])
    options = {"time_limit": seconds_until(deadline), "presolve": "off"}
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # "may be inaccurate"
        try:
            _patiently(lambda: program.solve(solver=cp.HIGHS, highs_options=options))
        except cp.SolverError:
            raise OutOfTime from None
    if program.status != cp.OPTIMAL:
        raise OutOfTime
    return cast(float, program.value), np.asarray(x.value)[:-1], np.maximum(covered.dual_value, 0)


def whole_cover(
    rows: sp.csr_array, price: Floats, funds: float, barred: list[Mask], deadline: float
) -> Mask | None:
    """Any x of zeros and ones that costs at most ``funds`` and holds no ``barred`` set, or None.

    This goes to HiGHS directly, because a search that cvxpy has started cannot be cancelled.
    """
    import highspy

    if not len(price):
        return None if rows.shape[0] else np.zeros(0, bool)
    highs, count = highspy.Highs(), len(price)
    highs.silent()
    highs.setOptionValue("time_limit", seconds_until(deadline))
    highs.setOptionValue("mip_feasibility_tolerance", 1e-8)
    highs.setOptionValue("mip_max_improving_sols", 1)
    highs.HandleUserInterrupt = True
    every, ones = np.arange(count, dtype=np.int32), np.ones(count)
    highs.addVars(count, np.zeros(count), ones)
    highs.changeColsCost(count, every, price)
    highs.changeColsIntegrality(count, every, np.ones(count, np.uint8))
    highs.addRow(0, funds, count, every, price)
    for members in barred:
        highs.addRow(0, members.sum() - 1, count, every, members.astype(float))
    ones = np.ones(rows.shape[0])
    highs.addRows(len(ones), ones, ones * np.inf, rows.nnz, rows.indptr[:-1], rows.indices, rows.data)
    try:
        _patiently(highs.run)
    finally:
        highs.cancelSolve()
    if highs.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
        return None
    if highs.getInfo().primal_solution_status != highspy.kSolutionStatusFeasible:
        raise OutOfTime
    return np.array(highs.getSolution().col_value) > 0.5


def _patiently(call: Callable[[], Any]) -> None:
    """Run on another thread, so that this one hears Ctrl-C."""
    worker = ThreadPoolExecutor(1)
    job = worker.submit(call)
    worker.shutdown(wait=False)
    while not job.done():
        wait([job], timeout=0.2)
    job.result()
