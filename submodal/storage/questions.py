"""The questions of a job, and how those who work on it at the same time share them out."""

from __future__ import annotations

import os
import secrets
from collections.abc import Callable, Generator, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from submodal.storage import locks
from submodal.storage.answers import Answers
from submodal.storage.journal import Event, Journal, Replay

_workers: set[tuple[int, str]] = set()  # with the process id, since a fork copies the set and not the work


@dataclass(slots=True)
class Question:
    number: int
    by: str | None
    shared: bool  # it was asked for whoever is free, and not handed to a person
    worker: str | None = None  # who took it last


class Questions:
    """Folds the events "ask", "take", "tell", "skip" and "forget", and passes over any others."""

    def __init__(self) -> None:
        self.answers = Answers()
        self.asked: dict[Any, Question] = {}
        self.open: dict[Any, Question] = {}  # those that are neither answered nor skipped
        self.skipped: dict[Any, None] = {}

    @property
    def pending(self) -> list[Any]:
        """The open questions, in the order of asking."""
        return sorted(self.open, key=lambda node: self.open[node].number)

    def apply(self, event: Event) -> None:
        kind, nodes = event["kind"], event.get("nodes", ())
        if kind == "tell":
            self.answers.tell(event)
        elif kind == "forget":
            self.answers.forget(event)
        for node in nodes:
            if kind == "ask" and node not in self.asked:
                self.asked[node] = Question(len(self.asked), event.get("by"), event.get("shared", False))
            elif kind == "take" and node in self.asked:
                self.asked[node].worker = event["worker"]
            elif kind == "skip":
                self.skipped[node] = None
            elif kind == "forget":
                self.skipped.pop(node, None)
            self._sort(node)

    def _sort(self, node: Hashable) -> None:
        if answered := node in self.answers.labels:
            self.skipped.pop(node, None)
        if question := self.asked.get(node):
            if answered or node in self.skipped:
                self.open.pop(node, None)
                question.worker = None
            else:
                self.open[node] = question


def record_answers(
    replay: Replay[Any], nodes: list[Any], labels: list[Any], by: str | None, **tags: Any
) -> None:
    """Add a "tell". The file is not read first: if it is failing, the answers are still kept in memory."""
    with replay.remembering() as questions:
        knew = sorted(questions.answers.events_on(nodes) - replay.journal.overheard)
    if nodes:
        replay.journal.add("tell", nodes=nodes, labels=labels, by=by, knew=knew, **tags)


def withdraw(replay: Replay[Any], nodes: list[Any]) -> None:
    """Add a "forget" of all that has been said of these nodes so far."""
    with replay.writing() as questions:
        replay.journal.add("forget", nodes=nodes, knew=sorted(questions.answers.events_on(nodes)))


def serve(
    replay: Replay[Any],
    ask_more: Callable[[], bool],
    fits: Callable[[Any], bool],
    by: str | None = None,
) -> Generator[Any, None, None]:
    """Open questions one at a time, none of which another thread or process is being served.

    A worker holds a question until it is answered, or until the worker ends or dies.

    Args:
        replay: Its state is a ``Questions``.
        ask_more: Adds questions, with ``shared=True``, when none is free. It returns False if it has no more.
        fits: Whether this worker may take a node.
        by: Questions that were handed to a person of another name are left to them.
    """
    journal = replay.journal
    with replay.reading() as questions:
        begun = len(questions.asked)  # what is handed to a person after this is being answered

    def is_free(node: Any, question: Question) -> bool:
        ours = question.shared or (question.number < begun and question.by in (None, by))
        return ours and not _is_working(journal, question.worker) and fits(node)

    with _working(journal) as worker:
        more = True
        while True:
            with replay.writing() as questions:
                if taken := next(([item[0]] for item in questions.open.items() if is_free(*item)), []):
                    journal.add("take", nodes=taken, worker=worker)
            if not taken and not more:
                return
            yield from taken
            more = bool(taken) or ask_more()


@contextmanager
def _working(journal: Journal) -> Iterator[str]:
    worker = secrets.token_hex(8)
    with ExitStack() as stack:
        with journal.writing():
            if journal.path is not None:
                locks.sweep(journal.path)
                stack.enter_context(locks.holding(journal.path, worker))
        _workers.add(name := (os.getpid(), worker))
        stack.callback(_workers.discard, name)
        yield worker


def _is_working(journal: Journal, worker: str | None) -> bool:
    if worker is None:
        return False
    return (os.getpid(), worker) in _workers or (
        journal.path is not None and locks.is_held(journal.path, worker)
    )
