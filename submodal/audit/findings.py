"""All that can be read off an audit. Nothing here changes it."""

from __future__ import annotations

import html
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from submodal._util.arrays import Floats
from submodal._util.display import Result
from submodal.audit import cost, tables, wording
from submodal.audit.marks import WRONG
from submodal.audit.sample import Limits
from submodal.audit.state import Setup, State
from submodal.bounds.errors import ErrorBound
from submodal.storage.journal import Replay

if TYPE_CHECKING:
    import pandas as pd


class Findings(Result):
    """The read-only half of ``Audit``. Each value takes in the answers that others have saved."""

    _setup: Setup
    _replay: Replay[State]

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
        """``{node: answer}``. Of disputed answers, one that agrees with the prediction stands."""
        with self._replay.reading() as state:
            return state.checked

    @property
    def scores(self) -> Floats | None:
        """How sure each prediction was, in the order of ``labels``, or None if no scores are known."""
        scores = self._setup.subject.scores
        return None if scores is None else scores.copy()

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
        with self._replay.reading() as state:
            return tables.precision(state, label)

    def recall(self, label: Hashable) -> Limits:
        """Of the nodes that have this class, the share that was predicted to. Both limits hold together."""
        with self._replay.reading() as state:
            return tables.recall(state, label)

    def by_class(self) -> pd.DataFrame:
        """Precision and recall of each predicted class, with limits so wide that all hold together."""
        with self._replay.reading() as state:
            return tables.by_class(state)

    def to_frame(self) -> pd.DataFrame:
        """One row for each node that was asked, answered or skipped. Fill in ``label``, and ``tell`` it."""
        with self._replay.reading() as state:
            return tables.sheet(state)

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
