"""An audit's results in plain words. No limit is rounded to the wrong side."""

from __future__ import annotations

import math
from decimal import Decimal
from fractions import Fraction

from submodal.audit.marks import UNSETTLED, WRONG, unchecked
from submodal.audit.state import State
from submodal.bounds.errors import ErrorBound


def statement(state: State, level: float) -> str:
    design, size, counts = state.design, state.subject.size, state.design.marks.total()
    errors, checks = design.errors(), len(state.answers.labels)
    claim = f"at most {errors:,} of the {size:,} labels ({percent(errors, size)}) {_be(errors)} wrong"
    work = f"after {checks:,} check{'s' * (checks != 1)} that corrected {counts[WRONG]:,}"
    if not unchecked(counts) and not state.answers.conflicts:
        return f"Every label is checked or was known, so none of the {size:,} is wrong, {work}."
    text = f"{_confidence(level)}, {claim}, {work}"
    if not design.done():
        return f"{text}; the audit is not finished, so this limit is still loose."
    if (unsettled := counts[UNSETTLED]) and not design.met():
        return f"{text}; {unsettled:,} skipped or disputed {_be(unsettled)} counted as wrong."
    return f"{text}."


def comparison(state: State, level: float, bound: ErrorBound) -> str:
    found, promise = state.design.marks.total()[WRONG], f"the bound of {bound.errors:,} at φ = {bound.phi:g}"
    if found > bound.errors:
        return f"φ was too low: the checks found {found:,} wrong predictions, more than {promise}."
    if (fewest := found + state.design.fewest_errors()) > bound.errors:
        return (
            f"{_confidence(level)}, φ was too low: at least {fewest:,} predictions were wrong, "
            f"more than {promise}."
        )
    return f"The checks do not contradict {promise}, which does not show that φ was high enough."


def percent(count: int, size: int) -> str:
    """A share rounded up: to one decimal place, or to two figures if it is small."""
    exact = Fraction(100 * count, size)
    places = max(1, 1 - math.floor(math.log10(exact))) if count else 1
    return f"{math.ceil(exact * 10**places) / 10**places:.{places}f}".rstrip("0").rstrip(".") + "%"


def _confidence(level: float) -> str:
    return f"With {(100 * Decimal(repr(level))).normalize():f}% confidence"


def _be(count: int) -> str:
    return "is" if count == 1 else "are"
