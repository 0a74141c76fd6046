"""How many are wrong? A sample of fixed size answers that."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from submodal._util.arrays import Ints, Mask
from submodal.audit.hypergeometric import lower, upper
from submodal.audit.marks import FREE, RIGHT, UNSETTLED, WRONG, Marks, errors_left, unchecked
from submodal.audit.subject import Subject


class Limits(NamedTuple):
    """A share between its limits. The estimate is NaN where no answer bears on it."""

    lower: float
    estimate: float
    upper: float


class Sample:
    """The first nodes of a random order are drawn.

    A drawn node without an answer counts against whichever limit is wanted. So each limit is at least
    as wide as the one from all the answers, whenever and whyever it is read.
    """

    def __init__(self, subject: Subject, key: int, checks: int, risk: Fraction) -> None:
        self.subject, self.checks, self.risk = subject, checks, risk
        self.marks = Marks(subject.shuffled(key), subject.size)

    def needed(self, count: int) -> Ints:
        return self.drawn[self.marks.values[: self.checks] == FREE][:count]

    @property
    def drawn(self) -> Ints:
        return self.marks.order[: self.checks]

    def met(self) -> bool:
        return False

    def done(self) -> bool:
        return not self.marks.before(self.checks)[:UNSETTLED].any()

    def errors(self) -> int:
        not_right = self.checks - int(self.marks.before(self.checks)[RIGHT])
        return errors_left(
            upper(not_right, self.checks, len(self.marks.order), self.risk), self.marks.total()
        )

    def fewest_errors(self) -> int:
        wrong, total = int(self.marks.before(self.checks)[WRONG]), self.marks.total()
        left = lower(wrong, self.checks, len(self.marks.order), self.risk) - int(total[WRONG])
        return min(max(left, 0), unchecked(total))

    def estimate(self) -> float | None:
        right, wrong = self.marks.before(self.checks)[RIGHT:].tolist()
        if not right + wrong:
            return None
        return wrong / (right + wrong) * len(self.marks.order) - int(self.marks.total()[WRONG])

    def precision(self, code: int, truly: Mask, risk: Fraction) -> Limits:
        """``truly`` says which drawn nodes were answered with the class. Each limit takes ``risk``."""
        claimed = self.subject.codes == code
        size = np.count_nonzero(claimed[self.marks.order])
        if not size:
            return Limits(0.0, np.nan, 1.0)
        return Limits(*(float(count / size) for count in self._members(claimed, truly, risk)))

    def recall(self, code: int, truly: Mask, risk: Fraction) -> Limits:
        """As ``precision``. It rests on four limits: the two of the precision, and two on the misses."""
        claimed = self.subject.codes == code
        found, missed = self._members(claimed, truly, risk), self._members(~claimed, truly, risk)
        return Limits(
            _share(found.lower, missed.upper, 0.0),
            _share(found.estimate, missed.estimate, np.nan),
            _share(found.upper, missed.lower, 1.0),
        )

    def _members(self, group: Mask, truly: Mask, risk: Fraction) -> Limits:
        """How many unlabelled nodes of a group are of the class. Its drawn nodes are a sample of it."""
        size, inside = int(group[self.marks.order].sum()), group[self.drawn]
        answered = inside & (self.marks.values[: self.checks] >= RIGHT)
        drawn, answers, hits = int(inside.sum()), int(answered.sum()), int(truly[answered].sum())
        estimate = hits / answers * size if answers else np.nan if size else 0.0
        return Limits(
            lower(hits, drawn, size, risk), estimate, upper(hits + drawn - answers, drawn, size, risk)
        )


def _share(part: float, rest: float, otherwise: float) -> float:
    return part / (part + rest) if part + rest else otherwise
