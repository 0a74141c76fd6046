"""A learner at work. Every change is an event in its journal, so threads and processes can share it."""

from __future__ import annotations

import math
import threading
from collections.abc import Generator
from contextlib import AbstractContextManager
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from submodal._inputs.labels import Labels, read_answers
from submodal.learner.ledger import Ledger, Setup
from submodal.learner.methods.base import State
from submodal.prediction.result import Prediction
from submodal.storage.journal import Journal, Replay
from submodal.storage.questions import record_answers, serve, withdraw


class Job:
    """Choosing and predicting are slow, so they work on a copy of the ledger and hold up nobody's answer."""

    def __init__(self, setup: Setup, journal: Journal) -> None:
        self.setup, self.journal = setup, journal
        self.replay = Replay(journal, partial(Ledger, setup))
        self.by: str | None = None
        self.audits: dict[str, Any] = {}  # those that have been opened, by id
        self._thinking = threading.Lock()  # methods and solvers keep caches
        self._predicted: tuple[Any, Prediction] | None = None

    def reading(self) -> AbstractContextManager[Ledger]:
        return self.replay.reading()

    def ask(self, amount: float, *, shared: bool = False) -> list[Any]:
        """Shared questions are for whoever is free, in a job whose budget is a limit and no plan."""
        while True:
            with self._thinking:
                with self.reading() as ledger:
                    state = ledger.state(amount, None if shared else ledger.budget)
                if (nodes := self._put(state, shared)) is not None:
                    return nodes

    def questions(self, limit: float | None, batch: float | None) -> Generator[Any, None, None]:
        """Open questions and then new ones, whose prices sum to at most ``limit``."""
        setup, served = self.setup, Fraction()  # a sum without rounding

        def left() -> float:
            return setup.left(limit, float(served))

        def ask_more() -> bool:
            with self._thinking:
                with self.reading() as ledger:
                    funds = min(left(), ledger.left)
                    state = ledger.state(funds, ledger.spent + funds if funds < math.inf else None)
                    allowance = min((x for x in (limit, ledger.budget) if x is not None), default=math.inf)
                size = batch or setup.method.batch(state, allowance)
                size = 0 if size == funds == math.inf else min(size, funds)  # not all nodes at once
                size = max(size if setup.priced else math.ceil(size), state.price.min(initial=math.inf))
                return self._put(replace(state, amount=min(size, funds)), shared=True) != []

        for node in serve(self.replay, ask_more, lambda node: setup.price_of(node) <= left(), self.by):
            served += Fraction(setup.price_of(node))
            yield node

    def tell(self, labels: Labels, by: str | None = None, **tags: Any) -> dict[Any, Any]:
        """Record the answers, and return them by node. The file is not read first: it may be failing."""
        gamma = self.setup.gamma
        with self.replay.remembering() as ledger:
            answers = read_answers(gamma, labels, ledger.classes, declared=ledger.is_declared)
        nodes, values = gamma.named(list(answers)), list(answers.values())
        record_answers(self.replay, nodes, values, by or self.by, **tags)
        return dict(zip(nodes, values, strict=True))

    def skip(self, nodes: list[Any]) -> None:
        with self.replay.writing() as ledger:
            if labeled := [node for node in nodes if node in ledger.labels]:
                raise ValueError(f"node {labeled[0]!r} has a label; forget it before you skip it")
            self.journal.add("skip", nodes=nodes)

    def forget(self, nodes: list[Any]) -> None:
        withdraw(self.replay, nodes)

    def predict(self) -> Prediction:
        with self._thinking:
            with self.reading() as ledger:
                declared = ledger.classes if ledger.is_declared else None
                basis = ledger.labels.copy(), declared
                if self._predicted is not None and self._predicted[0] == basis:
                    return self._predicted[1]
                known = ledger.coded(ledger.classes)
            self._predicted = basis, self.setup.method.predict(known)
            return self._predicted[1]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_thinking": None, "_predicted": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _thinking=threading.Lock())

    def _put(self, state: State, shared: bool) -> list[Any] | None:
        """Choose and charge new nodes. None means that others changed too much meanwhile: try again."""
        if not len(state.problem.candidates):
            return []
        nodes = state.gamma.named(self.setup.method.choose(state))
        with self.replay.writing() as ledger:
            unchanged = len(ledger.asked) == len(state.asked) and ledger.left >= state.amount
            if not unchanged or not all(map(ledger.is_fresh, nodes)):
                return None
            self.journal.add("ask", nodes=nodes, by=self.by, shared=shared)
        return nodes
