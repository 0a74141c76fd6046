"""Check until few are wrong: walk from the surest node to the least sure, and check a few on the way.

A plan says with what chance. Once it has seen as many errors as it may, the walk is cut. The nodes that
it passed without a check are *trusted*, and those after the cut, the *tail*, must all be checked.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from submodal._util.arrays import Floats, Ints, Mask
from submodal.audit.marks import FREE, PENDING, RIGHT, UNSETTLED, WRONG, Marks, errors_left, unchecked
from submodal.audit.plans import Plan
from submodal.audit.subject import Subject, coins


class Trace(NamedTuple):
    """The spots that a walk drew, the chance of each, its cut, and the most errors that it let through."""

    drawn: Ints
    rates: Floats
    cut: int
    limit: int


class Need(NamedTuple):
    """What a plan needs, whatever the pending answers are: these drawn spots, and some of the least sure."""

    drawn: Ints
    others: int


class Track:
    """One plan, with the spots whose coins let it draw them. All the plans share one coin for each spot."""

    def __init__(self, plan: Plan, flips: Floats) -> None:
        self.plan, self.length = plan, len(flips)
        self.spots = np.flatnonzero(flips < max((stage.rate for stage in plan), default=0))
        self._flips = flips[self.spots]
        self._latest: dict[bool, tuple[Mask, Trace]] = {}

    def trace(self, marks: Marks, *, hopeful: bool) -> Trace:
        """The walk if every open answer is an error or, when ``hopeful``, if none is."""
        values = marks.values[self.spots]
        bad = (values == WRONG) | (values == UNSETTLED) if hopeful else values != RIGHT
        if hopeful not in self._latest or not np.array_equal(bad, self._latest[hopeful][0]):
            self._latest[hopeful] = bad, self._follow(bad)
        return self._latest[hopeful][1]

    def _follow(self, bad: Mask) -> Trace:
        drawn, rates, start, cut, limit = [self.spots[:0]], [0.0], 0, 0, 0
        for rate, count, limit in self.plan:  # noqa: B007
            hits = start + np.flatnonzero(self._flips[start:] < rate)
            seen = hits[bad[hits]]
            start = seen[count - 1] + 1 if len(seen) >= count else len(bad)
            drawn.append(self.spots[hits[hits < start]])
            rates.append(rate)
            if len(seen) < count:
                cut = self.length
                break
            cut = int(self.spots[start - 1]) + 1
        return Trace(np.concatenate(drawn), np.repeat(rates, list(map(len, drawn))), cut, limit)


class Walk:
    """Follows all the plans at once, and asks for the one that could finish soonest.

    The last ``pilot`` nodes are checked first and are no part of the walk, which waits for ``arrange``.
    """

    def __init__(self, subject: Subject, key: int, allowed: int, plans: list[Plan], pilot: int) -> None:
        self.subject, self.allowed, self.pilot, self.arranged = subject, allowed, pilot, not pilot
        self.marks = Marks(subject.surest_first(key), subject.size)
        flips = coins(key, len(self.marks.order) - pilot)
        self._tracks = [Track(plan, flips) for plan in ((), *plans)]  # the empty plan trusts nothing

    def arrange(self, doubt: Floats) -> None:
        """Fix the order of the walk, by a number for each spot. No coin has been looked at until now."""
        order, length = self.marks.order.copy(), len(self.marks.order) - self.pilot
        order[:length] = order[np.argsort(doubt[:length], kind="stable")]
        self.marks, self.arranged = self.marks.rearranged(order), True

    def needed(self, count: int) -> Ints:
        """The places of up to this many free nodes: the drawn ones and then the others, least sure first."""
        drawn, others = self.need()
        spots = drawn[::-1][:count].tolist()
        if others := min(others, count - len(spots)):
            taken = set(spots)
            spots += [spot for spot in self.marks.last_free(len(spots) + others) if spot not in taken][
                :others
            ]
        return self.marks.order[spots]

    def need(self) -> Need:
        nothing = self._tracks[0].spots
        if self.met():
            return Need(nothing, 0)
        if not self.arranged:
            return Need(nothing, int(self.marks.at(slice(-self.pilot, None))[FREE]))
        needs = [need for track in self._tracks if (need := self._need_of(track))]
        return min(needs, key=lambda need: len(need.drawn) + need.others)

    def met(self) -> bool:
        return self.errors() <= self.allowed

    def done(self) -> bool:
        return self.met() or (self.arranged and not self.marks.total()[PENDING] and not len(self.needed(1)))

    def errors(self) -> int:
        total = self.marks.total()
        limits = [unchecked(total)]
        for track in self._tracks[1:] if self.arranged else ():
            trace = track.trace(self.marks, hopeful=False)
            drawn = self.marks.at(trace.drawn)
            trusted = self.marks.before(trace.cut) - drawn
            # A tighter limit waits for the whole draw, so that the cost is the same for any batch size.
            limit = self.allowed if drawn[FREE] or drawn[PENDING] else trace.limit
            limits.append(errors_left(limit, trusted) + unchecked(total - trusted))
        return min(limits)

    def fewest_errors(self) -> int:
        return 0

    def estimate(self) -> float | None:
        """Each error seen stands for those that its rate lets through. None until the target is met."""
        if not self.arranged or not self.met():
            return None
        for track in reversed(self._tracks[1:]):
            trace = track.trace(self.marks, hopeful=True)
            values = self.marks.values[trace.drawn]
            if len(values) and values.min() > PENDING:
                found = self.marks.before(trace.cut)[WRONG]
                return float((1 / trace.rates[values == WRONG]).sum() - found)
        return None

    def _need_of(self, track: Track) -> Need | None:
        total, trace = self.marks.total(), track.trace(self.marks, hopeful=True)
        drawn, before = self.marks.at(trace.drawn), self.marks.before(trace.cut)
        trusted, tail = before - drawn, total - before
        left = errors_left(trace.limit, trusted) + drawn[UNSETTLED] + tail[UNSETTLED] + tail[FREE]
        others = max(0, left - trusted[PENDING] - self.allowed)
        if others > tail[FREE]:  # skips must be made up for, by finding as many errors among the trusted
            if track is not self._tracks[-1]:
                return None
            others = min(others, tail[FREE] + (trusted[FREE] if total[UNSETTLED] <= self.allowed else 0))
        return Need(trace.drawn[self.marks.values[trace.drawn] == FREE], int(others))
