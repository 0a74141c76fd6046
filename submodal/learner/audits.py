"""Audits that live in a learner's journal, so that they share its file, its budget and its answers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import accumulate, compress
from pathlib import Path
from typing import Any, cast

import numpy as np

from submodal.audit.audit import Audit
from submodal.learner import files
from submodal.learner.job import Job
from submodal.learner.ledger import Ledger
from submodal.storage.errors import File
from submodal.storage.journal import Event, Journal, Replay

ANSWERING = ("tell", "skip", "forget", "take")


class Heard:
    """The events that one audit hears: its own, and all that is said of the nodes that those name.

    So an answer counts whether it is told to the audit or to the learner, and what the learner goes on to
    learn of other nodes changes neither the audit's labels nor its statement.
    """

    def __init__(self, audit: str) -> None:
        self.audit, self.begun = audit, False
        self.events: list[Event] = []
        self.overtaken = False  # whether the learner has since had answers for other nodes
        self._named: set[Any] = set()
        self._unheard: defaultdict[Any, list[tuple[Event, int]]] = defaultdict(list)

    def apply(self, event: Event) -> None:
        self.begun |= event["id"] == self.audit
        if event.get("audit") == self.audit:
            for node in event.get("nodes", ()):
                self._named.add(node)
                self.events += [_about(*earlier) for earlier in self._unheard.pop(node, ())]
            self.events.append(event | {"kind": "skip"} if event["kind"] == "pass" else event)
        elif event["kind"] in ANSWERING:
            for place, node in enumerate(event["nodes"]):
                if node in self._named:
                    self.events.append(_about(event, place))
                else:
                    self._unheard[node].append((event, place))
                    self.overtaken |= self.begun and event["kind"] in ("tell", "forget")


def _about(event: Event, place: int) -> Event:
    """The part of an event that concerns one of its nodes."""
    return event | {key: [event[key][place]] for key in ("nodes", "labels") if key in event}


class Excerpt:
    """What an audit takes for its own journal."""

    def __init__(self, job: Job, start: Event) -> None:
        self.job, self.id, self.setup = job, start["id"], start["setup"]
        self.heard = Replay(job.journal, partial(Heard, self.id))

    @property
    def events(self) -> list[Event]:
        with self.heard.remembering() as heard:
            return heard.events

    @property
    def era(self) -> int:
        return self.job.journal.era

    @property
    def path(self) -> Path | None:
        return self.job.journal.path

    @property
    def overheard(self) -> set[str]:
        return self.job.journal.overheard

    def reading(self, *, catch_up: bool = True) -> AbstractContextManager[None]:
        return self.job.journal.reading(catch_up=catch_up)

    def writing(self) -> AbstractContextManager[None]:
        return self.job.journal.writing()

    def add(self, kind: str, **content: Any) -> None:
        if kind == "tell":
            labels = dict(zip(content["nodes"], content["labels"], strict=True))
            self.job.tell(labels, content["by"], audit=self.id)
        else:
            self.job.journal.add(kind, **content, audit=self.id)

    def save(self, path: File) -> None:
        files.save(self.job.journal, path)

    def follow(self, path: File | None) -> None:
        files.follow(self.job.journal, path)


class LearnerAudit(Audit):
    """An ``Audit`` from ``Learner.audit``. To save it is to save its learner."""

    _excerpt: Excerpt

    @classmethod
    def of(cls, job: Job, start: Event) -> LearnerAudit:
        if start["id"] not in job.audits:
            audit = job.audits[start["id"]] = cls._resume(cast(Journal, excerpt := Excerpt(job, start)))
            audit._excerpt = excerpt
        return job.audits[start["id"]]

    @property
    def is_current(self) -> bool:
        """Whether the learner has had no answers since, apart from this audit's."""
        with self._excerpt.heard.reading() as heard:
            return not heard.overtaken

    def _affordable(self, nodes: list[Any]) -> list[Any]:
        """Nodes that the learner has settled, or may not ask, are put to nobody. Others take their place."""
        job, count = self._excerpt.job, len(nodes)
        with job.reading() as ledger:
            while closed := [node for node in nodes if not ledger.can_ask(node)]:
                self._excerpt.add("reuse", nodes=[node for node in closed if node in ledger.labels])
                self._excerpt.add("pass", nodes=[node for node in closed if node not in ledger.labels])
                with self._replay.reading() as state:
                    nodes = state.subject.nodes.named(state.design.needed(count))
            left = ledger.left
            return list(compress(nodes, (total <= left for total in accumulate(_charges(ledger, nodes)))))


def audits(job: Job) -> list[LearnerAudit]:
    with job.reading() as ledger:
        return [LearnerAudit.of(job, start) for start in ledger.audits]


def latest(job: Job, checks: Any, target: Any, level: Any) -> LearnerAudit | None:
    """The last audit, if it asks the same."""
    with job.reading() as ledger:
        if ledger.audits and ledger.audits[-1]["question"] == [checks, target, level]:
            return LearnerAudit.of(job, ledger.audits[-1])
    return None


def unfinished(job: Job, checks: Any, target: Any, level: Any) -> LearnerAudit | None:
    """The audit that a repeated call goes on with."""
    audit = latest(job, checks, target, level)
    return audit if audit is not None and audit.is_current and not audit.done else None


def resume_or_begin(job: Job, checks: Any, target: Any, level: Any, seed: Any) -> LearnerAudit:
    if same := unfinished(job, checks, target, level):
        return same
    draft = Audit(job.predict(), checks, target=target, level=level, seed=seed)
    with job.reading() as ledger:
        if draft.target is not None:
            require_reachable(ledger, draft.target)
        _require_funds(ledger, draft)
    return begin(job, draft, checks)


def begin(job: Job, draft: Audit, checks: Any) -> LearnerAudit:
    """Make an audit the learner's, unless someone has just begun the same."""
    question = [checks and int(checks), draft.target, draft.level]
    with job.replay.writing():
        if same := unfinished(job, *question):
            return same
        job.journal.add("audit", setup=draft._journal.setup, question=question)
        return LearnerAudit.of(job, job.journal.events[-1])


def require_reachable(ledger: Ledger, target: float) -> None:
    """Refuse a target that the nodes which nobody may check would use up."""
    gamma, barred = ledger.setup.gamma, np.isinf(ledger.setup.price)
    barred[gamma.locate(ledger.labels)] = False
    if barred.sum() > target * len(barred):
        raise ValueError(
            f"{barred.sum():,} unlabelled nodes are no candidates, and all of them could be wrong, so the "
            "target is out of reach. If they can be checked after all, use Audit(learner.predict(), ...)"
        )


def _require_funds(ledger: Ledger, audit: Audit) -> None:
    """Refuse an audit that could only end unfinished. A sample that is cut short proves very little.

    The nodes that were drawn must not decide this, or people would try again until the draw was cheap.
    """
    checks = min(audit.checks or 1, int(np.isfinite(ledger.offers).sum()))
    if not audit.done and (cost := checks * ledger.mean_price) > ledger.left:
        need = f"costs {'about ' * ledger.setup.priced}{cost:g}" if audit.checks else "needs checks"
        raise ValueError(
            f"the audit {need}, but only {ledger.left:.12g} of the learner's budget is left; "
            "raise learner.budget, or set it to None"
        )


def _charges(ledger: Ledger, nodes: list[Any]) -> Iterator[float]:
    return (0 if node in ledger.asked else ledger.setup.price_of(node) for node in nodes)
