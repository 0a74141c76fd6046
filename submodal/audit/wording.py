"""An audit's result in plain words. Every share is rounded to the safe side."""

import math
from fractions import Fraction


def percent(count: int, size: int, *, up: bool = True) -> str:
    """A share to one decimal place, or to two figures if it is small."""
    exact = Fraction(100 * count, size)
    places = max(1, 1 - math.floor(math.log10(exact))) if count else 1
    rounded = (math.ceil if up else math.floor)(exact * 10**places)
    return f"{rounded / 10**places:.{places}f}".rstrip("0").rstrip(".") + "%"


def confidence(level: float) -> str:
    return f"With {100 * level:.14g}% confidence"


def statement(level: float, errors: int, size: int, checks: int, corrected: int) -> str:
    """The sentence, without its full stop."""
    work = f"after {counted(checks, 'check')} that corrected {corrected:,}"
    verb = "is" if errors == 1 else "are"
    claim = f"at most {errors:,} of the {size:,} labels ({percent(errors, size)}) {verb} wrong"
    return f"{confidence(level)}, {claim}, {work}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
