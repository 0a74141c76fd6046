"""The one rule for classes, whether they come from a file, a frame, an oracle or the keyboard."""

import difflib
import re
import reprlib
import unicodedata
from collections.abc import Collection, Hashable, Iterable
from numbers import Real
from typing import Any

from submodal._inputs.frames import as_list

NO_ANSWER = re.compile(r"\?*|(?i:#?n/a|<na>)|nan|NaN")
# How R and databases write a gap. But NA is also North America and Namibia.
PERHAPS_NO_ANSWER = frozenset({"NA", "na", "NULL", "null"})
LONGEST_CODE = 2  # in codes this short, such as Aa and AA, the case is meant
MOST_GRADES = 20  # a scale of grades, such as half stars, has no more steps than this
MANY_LABELS = 100  # fewer whole numbers than this may well be all different classes


def is_missing(value: object) -> bool:
    """Whether a value is None, NaN or one of pandas's missing values."""
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA has no truth value
        return True
    except ValueError:  # nor has an array
        return False


def tidy(value: Any) -> Any:
    """Text without stray white space, any other class as it is, and None for no answer.

    >>> [tidy(value) for value in ["cat ", "", "?", "N/A", float("nan"), -1]]
    ['cat', None, None, None, None, -1]
    """
    if not isinstance(value, str):
        return None if is_missing(value) else value
    text = unicodedata.normalize("NFC", value.replace("\xa0", " ").strip())
    return None if NO_ANSWER.fullmatch(text) else value if text == value else text


def declare(classes: Iterable[Hashable]) -> list[Any]:
    """A user's list of all the classes, checked. Each stays just as it is written."""
    if isinstance(classes, str | bytes) or not isinstance(classes, Iterable):
        raise ValueError(f"classes must list every class, as in ['cat', 'dog']; got {classes!r}")
    distinct = _distinct(as_list(classes))
    if not distinct or any(map(is_missing, distinct)):
        raise ValueError("classes must list at least one class, and neither None nor NaN")
    return sorted(distinct, key=repr) if isinstance(classes, set | frozenset) else distinct


def read_classes(
    values: Iterable[Any], known: Iterable[Hashable] = (), *, declared: bool = False
) -> list[Any]:
    """The class that each value stands for, or None where it is no answer.

    A new class that is another spelling of a ``known`` one, or of another new one, is refused. If the
    known classes were ``declared`` to be all there are, any new class is refused.

    >>> read_classes(["dog ", "?", "cat"], known=["cat"])
    ['dog', None, 'cat']
    """
    values, exact = as_list(values), {value: value for value in known}
    tidied = {tidy(value): value for value in exact} | {None: None}
    meaning = {value: tidy(value) for value in _distinct(values) if value not in exact}
    new = [value for value in dict.fromkeys(meaning.values()) if value not in tidied]
    if gaps := [value for value in new if value in PERHAPS_NO_ANSWER]:
        others = [value for value in (*exact, *new) if value not in gaps]
        if declared or _are_gaps(gaps, others):
            tidied |= dict.fromkeys(gaps)
            new = [value for value in new if value not in gaps]
    if new and declared:
        raise ValueError(_undeclared(new[0], list(exact)))
    _refuse_twins(exact, new)
    meaning = {value: tidied.get(neat, neat) for value, neat in meaning.items()} | exact
    return list(map(meaning.get, values))


def refuse_measurements(classes: Collection[Any], count: int) -> None:
    """Refuse the distinct ``classes`` of ``count`` labels if they are plainly measured amounts."""
    if len(classes) < 3 or not all(isinstance(value, Real) for value in classes):
        return
    if any(value % 1 for value in classes):
        finer_than_halves = sum(bool(value % 0.5) for value in classes)
        varied = 2 * len(classes) > count and (finer_than_halves >= 3 or 2 * len(classes) > MOST_GRADES)
        measured = varied or len(classes) > MOST_GRADES + 1
    else:  # numbered classes lie close together, or come again
        scattered = max(classes) - min(classes) > 10 * len(classes)
        measured = scattered and count >= MANY_LABELS and len(classes) > 0.9 * count
    if measured:
        raise ValueError(
            f"the {count:,} labels have {len(classes):,} different values, {reprlib.repr(list(classes))}, "
            "so they look like measurements. To predict real values, use submodal.interpolate. "
            "If they are classes, write them as text"
        )


def _distinct(values: list[Any]) -> list[Any]:
    try:
        return list(dict.fromkeys(values))
    except TypeError as error:
        raise ValueError(f"a class must be hashable, such as a number, string or tuple: {error}") from None


def _are_gaps(gaps: list[str], others: list[Any]) -> bool:
    """NA is a gap beside cat and dog, or 0 and 1, and a class beside EU and AS. Beside YES it is unclear."""
    if not all(isinstance(value, str) and value.isupper() for value in others) or gaps != ["NA"]:
        return True
    if set(others) - {"NO", "OK"} and all(len(value) == len("NA") for value in others):
        return False
    raise ValueError(
        "'NA' may be a class or may mean that there is no answer. Leave a gap blank; "
        "rename a class, or list it in classes"
    )


def _spelling(value: Any) -> str:
    """What is left of a class without its case, its type, a final stop and the marks between its words."""
    text = unicodedata.normalize("NFKC", str(value)).replace("’", "'")
    text = re.sub(r"(?<=\d)\.0+$|(?<=\w\w\w)\.$", "", text)
    return text if len(text) <= LONGEST_CODE else re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", text).casefold()


def _refuse_twins(known: Iterable[Any], new: list[Any]) -> None:
    seen = {_spelling(value): value for value in known} if new else {}
    for value in new:
        twin = seen.setdefault(_spelling(value), value)
        if twin is not value and (isinstance(twin, str) or isinstance(value, str)):
            raise ValueError(
                f"the classes {twin!r} and {value!r} differ only in case, punctuation or type; "
                "write them alike, or rename one"
            )


def _undeclared(value: Any, classes: list[Any]) -> str:
    spelled = {_spelling(known).casefold(): known for known in classes}
    near = difflib.get_close_matches(_spelling(value).casefold()[:200], spelled, n=1)
    hint = f"; did you mean {spelled[near[0]]!r}?" if near else ""
    return f"{value!r} is not one of the classes {reprlib.repr(classes)}{hint}"
