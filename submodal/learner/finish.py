"""The whole job: learn while that is cheaper than checking, and then audit."""

from __future__ import annotations

from submodal.audit.audit import Audit
from submodal.learner.job import Job

FEWEST_LABELS = 20


def is_ready(job: Job, target: float, level: float) -> bool:
    with job.reading() as ledger:
        count = len(ledger.labels)
    if count < min(FEWEST_LABELS, len(job.setup.price)):
        return False
    return (Audit(job.predict(), target=target, level=level, seed=0).expected_checks or 0) <= 2 * count
