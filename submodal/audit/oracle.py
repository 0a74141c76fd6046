"""Putting questions to a function, and noticing early that it is the wrong one."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

Oracle = Callable[[Any], Any]
# An oracle that knows half of the nodes begins with this many gaps once in 256 jobs.
MOST_GAPS = 8
FEWEST_GAPS = 3  # a shorter run says nothing about its oracle


def require_oracle(oracle: Any) -> None:
    if not callable(oracle):
        raise ValueError("oracle must be a function from a node to its class, such as truth.get")


def consult(
    oracle: Oracle,
    questions: Generator[Any, None, None],
    record: Callable[[Any, Any], bool],
    forget: Callable[[list[Any]], None],
    *,
    proven: bool,
) -> None:
    """Record each answer as it comes. ``record(node, answer)`` says whether it was one, or else skips.

    Unless the oracle is ``proven`` by earlier answers, a start of nothing but gaps is undone and refused.
    """
    gaps = []
    with closing(questions):
        for node in questions:
            answer = oracle(node)
            try:
                proven |= record(node, answer)
            except ValueError as error:
                raise ValueError(f"the oracle gave {answer!r} for node {node!r}: {error}") from None
            if not proven:
                gaps.append(node)
                if len(gaps) == MOST_GAPS:
                    break
    if not proven and len(gaps) >= FEWEST_GAPS:
        forget(gaps)
        raise ValueError(
            f"the oracle had no answer for any of its first {len(gaps)} nodes, so the run was stopped, and "
            f"they are pending again. Does it know ids of the type {type(gaps[0]).__name__}, such as "
            f"{gaps[0]!r}? If these nodes really have no class, call skip({gaps!r}) and run again"
        )
