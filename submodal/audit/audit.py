"""Ask for random checks of a prediction, and state how many of its labels can be wrong."""

from __future__ import annotations

import html
from collections.abc import Generator, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from submodal._inputs.classes import read_classes
from submodal._inputs.labels import Labels, read_answers
from submodal._util.display import Result
from submodal._util.scalars import whole
from submodal.audit import cost, wording
from submodal.audit.doubt import class_shifts
from submodal.audit.hypergeometric import draws_needed
from submodal.audit.marks import PENDING, RIGHT, UNSETTLED, WRONG
from submodal.audit.oracle import Oracle, consult, require_oracle
from submodal.audit.sample import Limits, Sample
from submodal.audit.state import Setup, State, risk_of, share
from submodal.audit.subject import Subject
from submodal.audit.walk import Walk
from submodal.bounds.errors import ErrorBound
from submodal.storage.errors import File, refusing
from submodal.storage.journal import Journal, Replay
from submodal.storage.questions import serve

if TYPE_CHECKING:
    import pandas as pd

BATCH = 50  # ``questions`` asks for this many at a time, to spread the work of choosing them


class Audit(Result):
    """A limit on the errors of any prediction, from checks of random nodes. It assumes only true answers.

    The limit holds at every moment, however people stop, skip or order their answers.

    Args:
        prediction: A result of ``predict``, or a class for every node from any other source.
        checks: Draw this many nodes, to learn how many predictions are wrong.
        target: Or check and correct until at most this share of all the labels is wrong.
        level: The chance that the statement is true.
        scores: A number for each node, higher where the prediction is surer. A result of ``predict``
            has its own. Poor scores cost checks, and never the guarantee.
        labeled: Nodes whose labels are known to be right, and need no check.
        seed: Makes the draw repeatable. Another prediction gets another draw from the same seed.

    >>> import submodal as sm
    >>> audit = sm.Audit(dict.fromkeys(range(1000), "cat"), 100).run(lambda node: "cat")
    >>> print(audit)
    With 95% confidence, at most 28 of the 1,000 labels (2.8%) are wrong, after 100 checks that corrected 0.
    """

    _by: str | None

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
        with self._replay.writing() as state:
            nodes = self._named(nodes)
            self._journal.add("forget", nodes=nodes, knew=sorted(state.answers.events_on(nodes)))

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
        """Write the audit to a file. Answers that others saved there are kept, and taken in."""
        self._journal.save(path)

    def autosave(self, path: File | None, by: str | None = None) -> Self:
        """Save now and at every step, and see the answers of others as they come. ``by`` signs your own."""
        self._journal.follow(path)
        self._by = None if by is None else str(by)
        return self

    @classmethod
    def load(cls, path: File) -> Self:
        """The audit that was saved, with the same draw."""
        journal = Journal.load(path, "audit")
        with refusing(path, "audit"):
            return cls._resume(journal)

    @property
    def errors(self) -> int:
        """At the level, at most this many of ``labels`` are wrong."""
        with self._replay.reading() as state:
            return state.design.errors()

    @property
    def fewest_errors(self) -> int:
        """At the level, at least this many are wrong. Stated together with ``errors``, the risks add up."""
        with self._replay.reading() as state:
            return state.design.fewest_errors()

    @property
    def estimate(self) -> float | None:
        """The likely number of wrong ``labels``, or None while the answers are too few to say."""
        with self._replay.reading() as state:
            estimate = state.design.estimate()
            return None if estimate is None else float(min(max(estimate, self.fewest_errors), self.errors))

    @property
    def labels(self) -> dict[Any, Any]:
        """The prediction, with the answers put in."""
        subject = self._setup.subject
        predicted = map(subject.classes.__getitem__, subject.codes.tolist())
        return dict(zip(subject.nodes.nodes, predicted, strict=True)) | self.checked

    @property
    def checked(self) -> dict[Any, Any]:
        """``{node: answer}``."""
        with self._replay.reading() as state:
            return dict(state.answers.labels)

    @property
    def corrected(self) -> int:
        """How many predictions the answers have put right."""
        with self._replay.reading() as state:
            return int(state.design.marks.total()[WRONG])

    @property
    def asked(self) -> list[Any]:
        """Every node that was asked, in order."""
        with self._replay.reading() as state:
            return list(state.asked)

    @property
    def pending(self) -> list[Any]:
        """The asked nodes that are neither answered nor skipped."""
        with self._replay.reading() as state:
            return state.pending

    @property
    def skipped(self) -> list[Any]:
        with self._replay.reading() as state:
            return list(state.skipped)

    @property
    def conflicts(self) -> dict[Any, list[Any]]:
        """``{node: classes}`` where people differ. Each counts as wrong until it is forgotten."""
        with self._replay.reading() as state:
            return {node: list(classes) for node, classes in state.answers.conflicts.items()}

    @property
    def classes(self) -> list[Any]:
        """The predicted classes, and then any others among the answers."""
        with self._replay.reading() as state:
            return list(state.classes)

    @property
    def level(self) -> float:
        return self._setup.level

    @property
    def target(self) -> float | None:
        return self._setup.target

    @property
    def checks(self) -> int | None:
        """The size of the sample, or None with a target."""
        return self._setup.checks

    @property
    def met(self) -> bool:
        """Whether there is a target, and ``errors`` is within it."""
        with self._replay.reading() as state:
            return state.design.met()

    @property
    def done(self) -> bool:
        """Whether nothing is left to ask or to wait for. Many skips can leave the target unmet."""
        with self._replay.reading() as state:
            return state.design.done()

    @property
    def expected_checks(self) -> int | None:
        """About how many nodes will have been put to people in the end. It sharpens as answers come.

        With a target, it is None until there are answers, unless the scores are between 0 and 1.
        """
        with self._replay.reading() as state:
            return cost.expected_checks(self._setup, state.design)

    @property
    def statement(self) -> str:
        """The result so far, in one sentence."""
        with self._replay.reading() as state:
            return wording.statement(state, self.level)

    def compare(self, bound: ErrorBound) -> str:
        """Say whether the checks show more errors than the Ψ bound of the same prediction allowed."""
        if not isinstance(bound, ErrorBound) or bound.unlabeled > self._setup.subject.size:
            raise ValueError("bound must be the result of error_bound for the prediction that is audited")
        with self._replay.reading() as state:
            return wording.comparison(state, self.level, bound)

    def costs(self) -> pd.DataFrame:
        """What either kind of audit would likely guarantee for a number of checks, as a share of labels."""
        import pandas as pd

        with self._replay.reading() as state:
            return pd.DataFrame(cost.curves(self._setup, state.design), columns=["kind", "checks", "wrong"])

    def precision(self, label: Hashable) -> Limits:
        """Of the nodes predicted to have this class, the share that does. Both limits hold together.

        Like ``recall``, it is about the unlabelled nodes as they were predicted, before any correction.
        """
        with self._class(label) as (sample, code, truly):
            return sample.precision(code, truly, sample.risk / 2)

    def recall(self, label: Hashable) -> Limits:
        """Of the nodes that have this class, the share that was predicted to. Both limits hold together."""
        with self._class(label) as (sample, code, truly):
            return sample.recall(code, truly, sample.risk / 4)

    def by_class(self) -> pd.DataFrame:
        """Precision and recall of each predicted class, with limits so wide that all hold together."""
        import pandas as pd

        classes, rows = self._setup.subject.classes, []
        for label in classes:
            with self._class(label) as (sample, code, truly):
                risk = sample.risk / (4 * len(classes))
                rows.append([label, *sample.precision(code, truly, risk), *sample.recall(code, truly, risk)])
        names = [f"{name}{end}" for name in ("precision", "recall") for end in ("_lower", "", "_upper")]
        return pd.DataFrame(rows, columns=["class", *names])

    def to_frame(self) -> pd.DataFrame:
        """One row for each node that was asked, answered or skipped. Fill in ``label``, and ``tell`` it."""
        import pandas as pd

        names = {PENDING: "pending", UNSETTLED: "skipped", RIGHT: "right", WRONG: "corrected"}
        with self._replay.reading() as state:
            subject, answers = state.subject, state.answers
            nodes = list({**state.asked, **answers.labels, **state.skipped})
            places = subject.nodes.locate(nodes)
            status = [
                "disputed" if node in answers.conflicts else names[state.mark(node, place)]
                for node, place in zip(nodes, places.tolist(), strict=True)
            ]
            return pd.DataFrame(
                {
                    "node": nodes,
                    "predicted": [subject.classes[code] for code in subject.codes[places].tolist()],
                    "label": pd.Series([answers.labels.get(node) for node in nodes], dtype=object),
                    "status": status,
                }
            )

    def __str__(self) -> str:
        return self.statement

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self.statement)}</p>{super()._repr_html_()}"

    def _summary(self) -> dict[str, object]:
        question = {"checks": self.checks} if self.target is None else {"target": self.target}
        counts = {
            "nodes": self._setup.subject.size,
            "checked": len(self.checked),
            "pending": len(self.pending),
        }
        limits = {"errors": self.errors, "estimate": self.estimate, "level": self.level}
        return {**limits, **question, **counts, "done": self.done}

    @classmethod
    def _resume(cls, journal: Journal) -> Self:
        audit = cls.__new__(cls)
        audit._begin(Setup.load(journal.setup), journal)
        with audit._replay.reading():  # damage shows here
            return audit

    def _begin(self, setup: Setup, journal: Journal) -> None:
        self._setup, self._journal = setup, journal
        self._replay = Replay(journal, partial(State, setup))
        self._by = None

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
        """The file is not read first. If it is failing, the answers are still kept in memory."""
        with self._replay.remembering() as state:
            nodes = state.subject.nodes.named(state.subject.nodes.locate(answers))
            knew = sorted(state.answers.events_on(nodes) - self._journal.overheard)
            labels = [state.classes.get(value, value) for value in answers.values()]
        if nodes:
            self._journal.add("tell", nodes=nodes, labels=labels, by=self._by, knew=knew)

    @contextmanager
    def _class(self, label: Hashable) -> Iterator[tuple[Sample, int, np.ndarray]]:
        with self._replay.reading() as state:
            if not isinstance(state.design, Sample):
                raise ValueError("precision and recall need a plain sample, as in Audit(prediction, 200)")
            label = read_classes([label], state.classes, declared=True)[0]
            drawn = state.subject.nodes.named(state.design.drawn)
            truly = np.array([state.answers.labels.get(node) in {label} for node in drawn], dtype=bool)
            yield state.design, list(state.classes).index(label), truly


def _all_known(values: Iterable[Any], classes: dict[Any, Any]) -> bool:
    """Whether the rule for classes has nothing to decide. It costs a pass over all the classes."""
    return all(isinstance(value, Hashable) and value in classes for value in values)
