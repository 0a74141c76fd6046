"""Putting questions to a function, and noticing early that it is the wrong one."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

from submodal._inputs.classes import refuse_measurements
from submodal.learner.job import Job

Oracle = Callable[[Any], Any]
# An oracle that knows half of the nodes begins with this many gaps once in 256 jobs.
MOST_GAPS = 8
FEWEST_GAPS = 3  # a shorter run says nothing about its oracle
FIRST_LABELS = 12  # among fewer, real classes are often all different


def require_oracle(oracle: Any) -> None:
    if not callable(oracle):
        raise ValueError("oracle must be a function from a node to its class, such as truth.get")


def consult(job: Job, oracle: Oracle, questions: Generator[Any, None, None]) -> None:
    """Record each answer as it comes."""
    with job.reading() as ledger:
        proven = any(node in ledger.labels for node in ledger.asked)
    gaps = []
    with closing(questions):
        for node in questions:
            if _record(job, node, oracle(node)):
                proven = True
            elif not proven:
                gaps.append(node)
                if len(gaps) == MOST_GAPS:
                    break
    if not proven and len(gaps) >= FEWEST_GAPS:
        job.forget(gaps)
        raise ValueError(
            f"the oracle had no answer for any of its first {len(gaps)} nodes, so the run was stopped, and "
            f"they are pending again. Does it know ids of the type {type(gaps[0]).__name__}, such as "
            f"{gaps[0]!r}? If these nodes really have no class, call learner.skip({gaps!r}) and run again"
        )


def _record(job: Job, node: Any, answer: Any) -> bool:
    """Whether it was an answer."""
    try:
        told = job.tell({node: answer})
    except ValueError as error:
        raise ValueError(f"the oracle gave {answer!r} for node {node!r}: {error}") from None
    if not told:
        job.journal.add("skip", nodes=[node])
        return False
    with job.replay.remembering() as ledger:
        counts = ledger.answers.counts
        if not ledger.is_declared and counts[told[node]] == 1 and len(ledger.labels) >= FIRST_LABELS:
            refuse_measurements(counts, len(ledger.labels))
    return True
