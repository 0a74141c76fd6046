"""Putting a learner's questions to a function."""

from __future__ import annotations

from collections.abc import Generator
from functools import partial
from typing import Any

from submodal._inputs.classes import refuse_measurements
from submodal.audit.oracle import Oracle, consult
from submodal.learner.job import Job

FIRST_LABELS = 12  # among fewer, real classes are often all different


def teach(job: Job, oracle: Oracle, questions: Generator[Any, None, None]) -> None:
    with job.reading() as ledger:
        proven = any(node in ledger.labels for node in ledger.asked)
    consult(oracle, questions, partial(_record, job), job.forget, proven=proven)


def _record(job: Job, node: Any, answer: Any) -> bool:
    """Whether it was an answer."""
    if not (told := job.tell({node: answer})):
        job.journal.add("skip", nodes=[node])
        return False
    with job.replay.remembering() as ledger:
        counts = ledger.answers.counts
        if not ledger.is_declared and counts[told[node]] == 1 and len(ledger.labels) >= FIRST_LABELS:
            refuse_measurements(counts, len(ledger.labels))
    return True
