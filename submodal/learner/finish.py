"""The whole job: learn while that is cheaper than checking, and then audit."""

from __future__ import annotations

import math
from collections.abc import Generator
from typing import Any

import numpy as np

from submodal._util.arrays import Floats
from submodal.audit.audit import Audit
from submodal.audit.oracle import Oracle
from submodal.audit.plans import plans
from submodal.audit.state import RESERVE, allowed_by, risk_of, share
from submodal.learner import audits
from submodal.learner.job import Job
from submodal.learner.ledger import Ledger
from submodal.learner.oracle import teach
from submodal.storage.questions import serve

FIRST_ROUND = 20  # with fewer labels, a prediction knows too little of its own errors
GROWTH = 1 / 4  # the total cost is flat near its least, so rounds can be this coarse
COMFORT = 0.75  # of the allowed errors. Any nearer to all of them, and an audit must sample heavily


def is_ready(job: Job, target: float, level: float) -> bool:
    """Whether the labels outnumber the nodes that an audit would have to check one by one.

    Those are the doubtful ones, so to learn from them is free while they last, and mends others too.
    Twice the labels could at best remove them all, which no longer pays once they are the fewer.
    A learner that has only the reserve of its budget left is ready too.
    """
    size, risk = len(job.setup.price), float(risk_of(level))
    allowed = allowed_by(share(target, "target"), size)
    with job.reading() as ledger:
        audits.require_reachable(ledger, target)
        count = len(ledger.labels)
        if count and _room(ledger) < ledger.mean_price:
            return True
    if count < min(FIRST_ROUND, size):
        return False
    return count >= doubtful(1 - job.predict().confidence, int(COMFORT * allowed), risk)


def doubtful(chances: Floats, allowed: int, risk: float) -> int:
    """How many nodes with these chances of an error lie beyond those that an audit is likely to trust."""
    passed = sum(stage.count / stage.rate for stage in plans(allowed, risk)[-1])
    return int(np.count_nonzero(np.cumsum(np.sort(chances)) > passed))


def finish(job: Job, oracle: Oracle, target: float, level: float, seed: int | None) -> Audit:
    """One audit is run. To go on from a look at its answers to another would spend the risk twice."""
    audit = audits.latest(job, None, target, level)
    if audit is None or not audit.asked or (audit.done and not audit.is_current):
        is_ready(job, target, level)  # a bad or unreachable target shows before anything is paid
        teach(job, oracle, _lessons(job, target, level))
        audit = closing_audit(job, target, level, seed)
    return audit.run(oracle)


def closing_audit(job: Job, target: float, level: float, seed: int | None) -> audits.LearnerAudit:
    """The audit for the target or, if the budget is unlikely to pay for it, a sample of all that is left.

    Half a walk proves next to nothing, where a sample of the same cost gives a useful limit.
    """
    draft = Audit(job.predict(), target=target, level=level, seed=seed)
    with job.reading() as ledger:
        audits.require_reachable(ledger, target)
        price, left = ledger.mean_price, ledger.left
        last = audits.audits(job)[-1] if ledger.audits else None
        unlabeled = len(job.setup.price) - len(ledger.labels)
    if left < math.inf and (draft.expected_checks or 0) * price > left:
        if last is not None and last.target is None and last.level == level and last.is_current:
            return last
        if checks := min(int(left / price), unlabeled):
            return audits.begin(job, Audit(job.predict(), checks, level=level, seed=seed), checks)
    return audits.begin(job, draft, None)


def _room(ledger: Ledger) -> float:
    """What may still be spent on learning."""
    return ledger.left - float(RESERVE) * (ledger.budget or 0)


def _lessons(job: Job, target: float, level: float) -> Generator[Any, None, None]:
    def ask_more() -> bool:
        if is_ready(job, target, level):
            return False
        with job.reading() as ledger:
            count = max(FIRST_ROUND - len(ledger.labels), math.ceil(GROWTH * len(ledger.labels)))
            amount = min(count * ledger.mean_price, max(_room(ledger), ledger.mean_price))
        return bool(job.ask(amount, shared=True))

    return serve(job.replay, ask_more, lambda node: True, job.by)
