"""The course of a job for a person: teach the learner, check the result, and get the labels."""

from __future__ import annotations

import math
import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Generator
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from submodal._util.scalars import whole
from submodal.audit.audit import Audit
from submodal.audit.state import RESERVE, risk_of
from submodal.labeling.outcome import Outcome

if TYPE_CHECKING:
    from submodal.gamma.base import Gamma

RECHECK_SHARE = 0.15  # of the answers: enough to hold most slips, even if one answer in ten is a slip
FIXED = "the audit has begun, and the labels that it judges are fixed"
UNAUDITED = "No audit has checked these labels, so there is no guarantee."
STALE = 0.05  # fewer new labels than this share hardly move the estimate, which takes a whole prediction
FEWEST_FOR_ESTIMATE = 10  # an accuracy from fewer labels is mostly the prior


class Desk(ABC):
    """Puts one question at a time to a person. All that counts is kept by the learner or the audit."""

    keeper: Any  # the learner or audit that is saved
    is_over = False  # whether the last call of ``question`` found none
    gamma: Gamma | None = None
    classes_declared = False  # whether an answer outside ``classes`` is refused

    def __init__(self) -> None:
        # The open question: its asker, its node, and the generator that reserves it for us, if any.
        self._held: tuple[Any, Any, Generator[Any, None, None] | None] | None = None
        self._done: list[tuple[Any, Any]] = []  # the asker and the node of each step that can be undone

    @property
    @abstractmethod
    def audit(self) -> Audit | None:
        """The audit of the present labels, if it has begun."""

    @property
    @abstractmethod
    def labels(self) -> dict[Any, Any]:
        """The classes that people have given."""

    @property
    @abstractmethod
    def classes(self) -> list[Any]: ...

    @abstractmethod
    def outcome(self) -> Outcome:
        """Every node's class as things stand, and what can be said of them."""

    @abstractmethod
    def _askers(self) -> Generator[tuple[Any, float | None], None, None]:
        """Who may have questions, in turn, and how many each may put."""

    def question(self) -> list[Any]:
        """The node to label now, in a list that is empty when nothing is left to ask."""
        if self._held is None:
            turns = ((asker, asker.questions(room)) for asker, room in self._askers())
            self._held = next(((asker, node, rest) for asker, rest in turns for node in rest), None)
        self.is_over = self._held is None
        return [] if self._held is None else [self._held[1]]

    def round(self) -> list[Any]:
        """All the questions that can be answered before the next must be chosen."""
        if not self.question():
            return []
        asker = self._release()[0]
        return asker.pending + (asker.ask(sys.maxsize) if isinstance(asker, Audit) else [])

    def answer(self, label: Any) -> None:
        self._step(lambda asker, node: asker.tell({node: label}))

    def skip(self) -> None:
        self._step(lambda asker, node: asker.skip([node]))

    def undo(self) -> None:
        """Withdraw the last answer or skip. Its node is the next question."""
        if not self._done:
            raise ValueError("there is nothing to undo")
        asker, node = self._done[-1]
        if self.audit is not None and asker is not self.audit:
            raise ValueError(FIXED)
        asker.forget([node])
        self.close()
        self._done.pop()
        self._held = asker, node, None

    def close(self) -> None:
        """Let whoever comes next have the present question too."""
        if self._held is not None and self._held[2] is not None:
            self._held[2].close()

    def progress(self) -> str:
        audit: Any = self.audit
        done, total = len(audit.asked) - len(audit.pending), audit.expected_checks
        about = "" if total is None else f" of {'about ' * (audit.checks is None)}{total:,}"
        return f"Check {done + 1:,}{about}"

    def _step(self, record: Any) -> None:
        if self._held is None:
            raise ValueError("no question is open")
        record(*self._held[:2])
        self._done.append(self._release())

    def _release(self) -> tuple[Any, Any]:
        assert self._held is not None
        asker, node, _ = self._held
        self.close()
        self._held = None
        return asker, node


class AuditDesk(Desk):
    """Checks a prediction that came from elsewhere."""

    def __init__(self, audit: Audit) -> None:
        super().__init__()
        self.keeper = self._audit = audit

    @property
    def audit(self) -> Audit:
        return self._audit

    @property
    def labels(self) -> dict[Any, Any]:
        return self._audit.checked

    @property
    def classes(self) -> list[Any]:
        return self._audit.classes

    def outcome(self) -> Outcome:
        return Outcome(self._audit.labels, self.labels, None, self._audit.statement)

    def _askers(self) -> Generator[tuple[Any, float | None], None, None]:
        yield self._audit, None


class LearnerDesk(Desk):
    """Teaches a learner, and then spends the last ``checks`` of its budget on an audit.

    With a ``target``, it takes the course of ``Learner.finish``.
    """

    def __init__(self, learner: Any, checks: int | None, target: float | None, level: float) -> None:
        super().__init__()
        if checks is not None and target is not None:
            raise ValueError("give either checks or a target: a target takes as many checks as it needs")
        if target is None and learner.budget is None:
            raise ValueError(
                "the job needs an end: give the learner a budget, as in budget=150, or target=0.05"
            )
        if checks is not None and whole(checks, "checks") > learner.budget:
            raise ValueError(f"checks={checks} is more than the whole budget of {learner.budget}")
        # What it would take to ask about every node. A budget that covers it leaves nothing to check.
        self._all = len(learner.gamma.nodes) - len(learner.labels.keys() - set(learner.asked))
        if checks is None and learner.budget is not None and learner.budget < self._all:
            checks = int(RESERVE * Fraction(learner.budget))
        risk_of(level)  # a bad level or target is refused now, and not when the labels have been paid for
        if target is not None:
            learner.ready(target, level)
        self.keeper, self.learner, self.gamma = learner, learner, learner.gamma
        self.classes_declared = learner.classes_declared
        self._checks, self._target, self._level = checks or 0, target, level
        self._estimated = 0, ""  # from how many labels, and in words

    @property
    def audit(self) -> Audit | None:
        audits, asked = self.learner.audits, self.learner.asked
        if audits and (not audits[-1].done or set(asked[-1:]) <= set(audits[-1].asked)):
            return audits[-1]
        return None

    @property
    def labels(self) -> dict[Any, Any]:
        return self.learner.labels | ({} if (audit := self.audit) is None else audit.checked)

    @property
    def classes(self) -> list[Any]:
        return list(dict.fromkeys([*self.learner.classes, *self.labels.values()]))

    def outcome(self) -> Outcome:
        if not (labels := self.labels):
            raise ValueError("no node has a label yet")
        prediction, audit = self.learner.predict(), self.audit
        most = math.ceil(RECHECK_SHARE * len(labels))
        slips = prediction.slips().head(most) if prediction.method == "auto" else None
        if audit is None:
            sure = prediction.confidence if prediction.calibrated else None
            whole_job = len(labels) == len(prediction.nodes)
            statement = "A person gave every label." if whole_job else UNAUDITED + self._estimate()
            return Outcome(prediction.labels, labels, sure, statement, slips)
        sure = audit.scores if prediction.calibrated else None
        return Outcome(audit.labels | labels, labels, sure, audit.statement, slips)

    def progress(self) -> str:
        if self.audit is not None:
            return super().progress()
        done = self.learner.spent - len(self.learner.pending)
        total = "" if self._target else f" of {min(self.learner.budget - self._checks, self._all):,g}"
        later = f", then {self._checks:,} checks" * bool(self._checks and not self._target)
        if abs(len(self.learner.labels) - self._estimated[0]) > STALE * self._estimated[0]:
            self._estimated = len(self.learner.labels), self._estimate()
        return f"Label {done + 1:,g}{total}{later}.{self._estimated[1]}"

    def require_room(self) -> None:
        """Refuse new settings for a finished job, if they leave too little for a fresh audit."""
        if (audit := self.audit) is not None and audit.done and self._target is None and self._room() <= 0:
            raise ValueError(
                f"the audit is done, after {self.learner.spent:,g} answers in all. More labels and a fresh "
                f"audit need a budget above that plus the checks, which would be {self._checks:,}"
            )

    def _estimate(self) -> str:
        sizes = Counter(self.learner.labels.values())
        count = sum(size for size in sizes.values() if size > 1)  # a class's only label cannot be held out
        if count < max(FEWEST_FOR_ESTIMATE, sizes.total() / 2):
            return ""
        if (accuracy := self.learner.predict().expected_accuracy) is None:
            return ""
        # It is judged by so many labels, and no surer than a poll of that size (Agresti and Coull).
        centre = (count * accuracy + 2) / (count + 4)
        margin = 2 * math.sqrt(centre * (1 - centre) / (count + 4))
        return f" Estimated accuracy: {max(centre - margin, 0):.0%} to {min(centre + margin, 1):.0%}."

    def _room(self) -> float:
        """What is left of a budget for teaching."""
        return self.learner.budget - self._checks - self.learner.spent + len(self.learner.pending)

    def _askers(self) -> Generator[tuple[Any, float | None], None, None]:
        learner, audit = self.learner, self.audit
        if audit is not None and not audit.done:
            yield audit, None
        elif self._target is None:
            if (room := self._room()) > 0:
                yield learner, room
            unlabeled = len(learner.gamma.nodes) - len(learner.labels)
            checks = int(min(self._checks, learner.budget - learner.spent, unlabeled))
            if checks and learner.labels and self.audit is None:
                yield learner.audit(checks, level=self._level), None
        elif audit is None or (audit.target, audit.level) != (self._target, self._level):
            if learner.pending or not learner.ready(self._target, self._level):
                yield learner, None if learner.budget is None else max(self._room(), 0)
            if learner.labels and learner.spent != learner.budget:
                yield learner.closing_audit(self._target, level=self._level), None
