"""Ask for random checks of a prediction, and state how many of its labels can be wrong."""

from __future__ import annotations

from collections.abc import Generator, Hashable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

from submodal._inputs.classes import read_classes
from submodal._inputs.labels import Labels, read_answers
from submodal._util.scalars import whole
from submodal.audit.doubt import class_shifts
from submodal.audit.findings import Findings
from submodal.audit.hypergeometric import draws_needed
from submodal.audit.oracle import Oracle, consult, require_oracle
from submodal.audit.state import Setup, State, risk_of, share
from submodal.audit.subject import Subject
from submodal.audit.walk import Walk
from submodal.storage.errors import File, Refusal, refusing
from submodal.storage.journal import Journal, Replay, identify
from submodal.storage.questions import record_answers, serve, withdraw

BATCH = 50  # ``questions`` asks for this many at a time, to spread the work of choosing them


class Audit(Findings):
    """A limit on the errors of any prediction, from checks of random nodes. It assumes only true answers.

    The limit holds at every moment, however people stop, skip or order their answers.

    Args:
        prediction: A result of ``predict``, or a class for every node from any other source.
        checks: Draw this many nodes, to learn how many predictions are wrong.
        target: Or check and correct until at most this share of all the labels is wrong.
        level: The chance that the statement is true.
        scores: A number for each node, higher where the prediction is surer. A result of ``predict``
            has its own. Poor scores cost checks, and never the guarantee.
        labeled: ``{node: true class}`` for nodes that need no check, or just the nodes if their
            predictions are known to be right.
        seed: Makes the draw repeatable. Another prediction gets another draw from the same seed.

    >>> import submodal as sm
    >>> audit = sm.Audit(dict.fromkeys(range(1000), "cat"), 100).run(lambda node: "cat")
    >>> print(audit)
    With 95% confidence, at most 28 of the 1,000 labels (2.8%) are wrong, after 100 checks that corrected 0.
    """

    _by: str | None = None
    _seeded = True  # or else any draw will do, until this one is used

    def __init__(
        self,
        prediction: Any,
        checks: int | None = None,
        *,
        target: float | None = None,
        level: float = 0.95,
        scores: Any = None,
        labeled: Iterable[Hashable] | None = None,
        seed: int | None = None,
    ) -> None:
        setup = Setup.read(Subject.read(prediction, scores, labeled), checks, target, level, seed)
        self._begin(setup, Journal("audit", setup.dump))
        self._seeded = seed is not None

    @staticmethod
    def checks_needed(size: int, margin: float, *, rate: float = 0.5, level: float = 0.95) -> int:
        """How many of ``size`` predictions to check, for a limit at most ``margin`` above the estimate.

        ``rate`` is a guess at the share that is wrong. The default needs about the most checks.
        """
        return draws_needed(
            whole(size, "size", 1), share(margin, "margin"), share(rate, "rate"), risk_of(level)
        )

    def ask(self, count: int = 1) -> list[Any]:
        """Up to this many new nodes to check. No node is asked twice.

        With a target, only nodes that are sure to be needed are asked. So the list can be short or
        empty while answers are pending; ask again after ``tell``, until ``done``.
        """
        return self._ask(whole(count, "count"), shared=False)

    def questions(self, budget: int | None = None) -> Generator[Any, None, None]:
        """Pending nodes and then new ones, one at a time. Nobody else who works this way gets the same.

        Tell or skip each before you take the next, and close the generator if you leave early.
        """
        left = self._setup.subject.size if budget is None else whole(budget, "budget")

        def ask_more() -> bool:
            return bool(self._ask(min(BATCH, left), shared=True))

        def fits(_: Any) -> bool:
            return left > 0

        for node in serve(self._replay, ask_more, fits, self._by):
            left -= 1
            yield node

    def tell(self, labels: Labels) -> None:
        """Record ``{node: true class}``. A new answer replaces your old one, and None is no answer.

        A node that was never drawn is corrected too, but is no evidence about the others.
        """
        with self._replay.remembering() as state:
            nodes = state.subject.nodes
            if type(labels) is not dict or not _all_known(labels.values(), state.classes):
                answers = read_answers(nodes, labels, state.classes)
                labels = dict(zip(nodes.named(list(answers)), answers.values(), strict=True))
        self._record(labels)

    def skip(self, nodes: Iterable[Hashable]) -> None:
        """Stop waiting for these nodes. Each counts as wrong until it is answered."""
        with self._replay.writing() as state:
            nodes = self._named(nodes)
            if answered := [node for node in nodes if node in state.answers.labels]:
                raise ValueError(f"node {answered[0]!r} has an answer; forget it before you skip it")
            self._journal.add("skip", nodes=nodes)

    def forget(self, nodes: Iterable[Hashable]) -> None:
        """Withdraw the answers or skips of these nodes. Those that were asked are pending again."""
        withdraw(self._replay, self._named(nodes))

    def run(self, oracle: Oracle, budget: int | None = None, *, checkpoint: File | None = None) -> Self:
        """Put the pending nodes and then new ones to ``oracle(node)``, which gives a class, or None to skip.

        Each answer is recorded as it comes, so an exception loses none, and the next run goes on.

        Args:
            budget: The most nodes that this call may put to the oracle.
            checkpoint: A file to ``autosave`` to from now on.
        """
        require_oracle(oracle)
        if checkpoint is not None:
            self.autosave(checkpoint, self._by)
        consult(oracle, self.questions(budget), self._answer, self.forget, proven=bool(self.checked))
        return self

    def save(self, path: File) -> None:
        """Write the audit to a file. Answers that others saved there are kept, and taken in.

        A new audit with no ``seed`` takes the file's draw, if it has the same prediction and question.
        """
        self._rejoin(path)
        self._journal.save(path)

    def autosave(self, path: File | None, by: str | None = None) -> Self:
        """Save now and at every step, and see the answers of others as they come. ``by`` signs your own."""
        self._rejoin(path)
        self._journal.follow(path)
        self._by = None if by is None else str(by)
        return self

    @classmethod
    def load(cls, path: File) -> Self:
        """The audit that was saved, with the same draw."""
        journal = Journal.load(path, "audit")
        with refusing(path, "audit"):
            return cls._resume(journal)

    @classmethod
    def _resume(cls, journal: Journal) -> Self:
        audit = cls.__new__(cls)
        audit._begin(Setup.load(journal.setup), journal)
        with audit._replay.reading():  # damage shows here
            return audit

    def _begin(self, setup: Setup, journal: Journal) -> None:
        self._setup, self._journal = setup, journal
        self._replay = Replay(journal, partial(State, setup))

    def _rejoin(self, path: File | None) -> None:
        """Give up an unused draw for the file's, so that a script that is run again goes on with its job."""
        if self._seeded or path is None:
            return
        # A file that cannot be loaded is left for ``save`` to judge.
        with (own := self._journal).reading(), suppress(Refusal):
            if own is self._journal and not own.events and own.last_file is None and Path(path).is_file():
                saved = self.load(path)
                drawn_alike = own.setup | {"draw": saved._journal.setup["draw"]}
                if identify("audit", drawn_alike) == saved._journal.identity:
                    self._begin(saved._setup, saved._journal)

    def _affordable(self, nodes: list[Any]) -> list[Any]:
        """A learner's audit cuts these to its budget."""
        return nodes

    def _named(self, nodes: Iterable[Hashable]) -> list[Any]:
        return self._setup.subject.nodes.named(self._setup.subject.nodes.positions(nodes))

    def _ask(self, count: int, *, shared: bool) -> list[Any]:
        with self._replay.writing() as state:
            design = state.design
            if count and isinstance(design, Walk) and not design.arranged and not design.need().others:
                shifts = class_shifts(state.subject, design.marks, design.pilot)
                self._journal.add("arrange", shifts=shifts.tolist())
            with self._replay.writing() as state:
                nodes = self._affordable(state.subject.nodes.named(state.design.needed(count)))
            if nodes:
                self._journal.add("ask", nodes=list(nodes), by=self._by, shared=shared)
        return nodes

    def _answer(self, node: Hashable, value: Any) -> bool:
        with self._replay.remembering() as state:
            if not _all_known([value], state.classes):
                value = read_classes([value], state.classes)[0]
        if value is None:
            self._journal.add("skip", nodes=[node])
        else:
            self._record({node: value})
        return value is not None

    def _record(self, answers: dict[Any, Any]) -> None:
        with self._replay.remembering() as state:
            nodes = state.subject.nodes.named(state.subject.nodes.locate(answers))
            labels = [state.classes.get(value, value) for value in answers.values()]
        record_answers(self._replay, nodes, labels, self._by)


def _all_known(values: Iterable[Any], classes: dict[Any, Any]) -> bool:
    """Whether the rule for classes has nothing to decide. It costs a pass over all the classes."""
    return all(isinstance(value, Hashable) and value in classes for value in values)
