"""What an audit is about, and what its events have led to."""

from __future__ import annotations

import math
import secrets
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from submodal._util.scalars import simplest, whole
from submodal.audit.doubt import pilot_size, ranks
from submodal.audit.marks import FREE, PENDING, RIGHT, UNSETTLED, WRONG
from submodal.audit.plans import Plan, Stage, plans
from submodal.audit.sample import Sample
from submodal.audit.subject import Subject
from submodal.audit.walk import Walk
from submodal.storage.documents import Document
from submodal.storage.journal import Event
from submodal.storage.questions import Questions

RESERVE = Fraction(1, 3)  # of a budget for a whole job, which learning leaves for checks


@dataclass(frozen=True, eq=False)
class Setup:
    """Fixed before the first check. It has ``checks``, or else a ``target`` with its plans and pilot."""

    subject: Subject
    level: float
    key: int
    checks: int | None = None
    target: float | None = None
    plans: tuple[Plan, ...] = ()
    pilot: int = 0

    @classmethod
    def read(cls, subject: Subject, checks: Any, target: Any, level: Any, seed: Any) -> Setup:
        if (checks is None) == (target is None):
            raise ValueError(
                "give either a number of checks, as in Audit(prediction, 200), "
                "or the share that may stay wrong, as in Audit(prediction, target=0.05)"
            )
        risk = risk_of(level)
        key = subject.key(secrets.randbits(128) if seed is None else whole(seed, "seed"))
        if target is None:
            if isinstance(checks, float) and 0 < checks < 1:
                raise ValueError(f"checks must be a whole number; did you mean target={checks}?")
            return cls(subject, float(level), key, min(whole(checks, "checks", 1), len(subject.unlabeled)))
        allowed = allowed_by(target := share(target, "target"), subject.size)
        walks = plans(allowed, float(risk)) if allowed < len(subject.unlabeled) else ((),)
        return cls(subject, float(level), key, None, target, walks, pilot_size(subject, allowed))

    def dump(self) -> Document:
        """The plans are saved too, so that an audit goes on as it began under any later version."""
        draw = {
            "key": str(self.key),
            "pilot": self.pilot,
            "plans": [list(map(list, plan)) for plan in self.plans],
        }
        question = {"level": self.level, "checks": self.checks, "target": self.target}
        return {"prediction": self.subject.dump(), "question": question, "draw": draw}

    @classmethod
    def load(cls, document: Document) -> Setup:
        draw = document["draw"]
        walks = tuple(tuple(Stage(*stage) for stage in plan) for plan in draw["plans"])
        subject = Subject.load(document["prediction"])
        return cls(subject, key=int(draw["key"]), plans=walks, pilot=draw["pilot"], **document["question"])

    def design(self) -> Sample | Walk:
        if self.checks is not None:
            return Sample(self.subject, self.key, self.checks, risk_of(self.level))
        allowed = allowed_by(self.target, self.subject.size)
        return Walk(self.subject, self.key, allowed, list(self.plans), self.pilot)


class State(Questions):
    """Keeps the design's marks in step with the questions, and also folds the event "arrange"."""

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.subject, self.design = setup.subject, setup.design()
        self.classes = {value: value for value in setup.subject.classes}  # predicted, or ever answered

    def apply(self, event: Event) -> None:
        super().apply(event)
        if event["kind"] == "tell":
            self.classes |= {value: value for value in event["labels"] if value not in self.classes}
        if event["kind"] == "arrange" and isinstance(self.design, Walk) and not self.design.arranged:
            order, shifts = self.design.marks.order, np.array(event["shifts"])
            self.design.arrange(ranks(self.subject, order) + shifts[self.subject.codes[order]])
        elif event["kind"] != "take":
            nodes = event.get("nodes", [])
            for node, place in zip(nodes, self.subject.nodes.locate(nodes).tolist(), strict=True):
                self.design.marks.put(place, self.mark(node, place))

    @property
    def checked(self) -> dict[Any, Any]:
        """A dispute never overrules a prediction that one side agrees with, so it cannot add an error."""
        subject, conflicts = self.subject, self.answers.conflicts
        predicted = map(subject.classes.__getitem__, subject.codes[subject.nodes.locate(conflicts)].tolist())
        pairs = zip(conflicts, predicted, strict=True)
        return self.answers.labels | {node: label for node, label in pairs if label in conflicts[node]}

    def mark(self, node: Any, place: int) -> int:
        if node in self.skipped or node in self.answers.conflicts:
            return UNSETTLED
        if node in self.answers.labels:
            agrees = self.subject.classes[self.subject.codes[place]] in {self.answers.labels[node]}
            return RIGHT if agrees else WRONG
        return PENDING if node in self.asked else FREE


def share(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise ValueError(f"{name} must be a share from 0 to below 1, such as 0.05 for 5%; got {value!r}")
    return float(value)


def risk_of(level: Any) -> Fraction:
    """The chance that a statement at this level is false."""
    if not isinstance(level, Real) or not 0.5 <= float(level) < 1:
        raise ValueError(f"level must be at least 0.5 and below 1, such as 0.95 for 95%; got {level!r}")
    return 1 - simplest(float(level))


def allowed_by(target: Any, size: int) -> int:
    """The most errors within the target. 0.29 of 100 nodes is 29, though the float is a little less."""
    return math.floor(simplest(target) * size)
