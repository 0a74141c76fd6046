"""Node ids and class values as JSON. Each comes back equal to what it was, and with the same hash."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
import pandas as pd

from submodal.storage.errors import NeedsCode

PLAIN = {int, str}


def dump(value: Any) -> Any:
    if value is None or type(value) in (int, str, bool) or (type(value) is float and math.isfinite(value)):
        return value
    for tag, kind in KINDS.items():
        if isinstance(value, kind.types):
            return {tag: kind.dump(value)}
    if isinstance(value, np.generic) and not isinstance(plain := value.item(), np.generic):
        return dump(plain)
    if isinstance(value, int | str):
        return int(value) if isinstance(value, int) else str.__str__(value)
    raise ValueError(
        f"{value!r}, of type {type(value).__name__}, cannot be saved as a node, class or category; "
        "use numbers, strings, dates, enums or tuples of these"
    )


def load(entry: Any) -> Any:
    if not isinstance(entry, dict):
        hash(entry)  # a bare list is no value
        return entry
    ((tag, content),) = entry.items()
    return KINDS[tag].load(content)


def dump_all(values: Iterable[Any]) -> list[Any]:
    items = list(values)
    return items if set(map(type, items)) <= PLAIN else list(map(dump, items))


def load_all(entries: Iterable[Any]) -> list[Any]:
    items = list(entries)
    return items if set(map(type, items)) <= PLAIN else list(map(load, items))


def _member(names: list[str]) -> Enum:
    """Looked up among the enums that are already defined, so that a file can make nothing be imported."""
    module, name, member = names
    found = [kind for kind in _descendants(Enum) if kind.__qualname__ == name and member in kind.__members__]
    if not found:
        raise NeedsCode(f"the file holds {name}.{member}; define that enum, or import {module}, before load")
    return max(reversed(found), key=lambda kind: kind.__module__ == module)[member]  # the newest definition


def _descendants(base: type[Enum]) -> Iterator[type[Enum]]:
    for kind in base.__subclasses__():
        yield kind
        yield from _descendants(kind)


def _names(member: Enum) -> list[str]:
    if member.name not in type(member).__members__:
        raise ValueError(f"{member!r} has no name of its own, so it cannot be saved; use its value")
    return [type(member).__module__, type(member).__qualname__, member.name]


def _fraction(text: str) -> Fraction:
    """Whole numbers only: ``Fraction("1e999999999")`` would write out all the digits."""
    return Fraction(*map(int, text.split("/")))


class Kind(NamedTuple):
    types: Any
    dump: Callable[[Any], Any]
    load: Callable[[Any], Any]


# A subclass stands before its base.
KINDS = {
    "enum": Kind(Enum, _names, _member),
    "tuple": Kind(tuple, dump_all, lambda items: tuple(load_all(items))),
    "frozenset": Kind(
        frozenset,
        lambda items: sorted(dump_all(items), key=json.dumps),
        lambda items: frozenset(load_all(items)),
    ),
    "float": Kind(float, lambda number: repr(float(number)), float),
    "complex": Kind(complex, lambda number: repr(complex(number)), complex),
    "fraction": Kind(Fraction, str, _fraction),
    "decimal": Kind(Decimal, str, Decimal),
    "bytes": Kind(bytes, bytes.hex, bytes.fromhex),
    "uuid": Kind(UUID, str, UUID),
    "ip": Kind(IPv4Address | IPv6Address, str, ip_address),
    "path": Kind(Path, Path.as_posix, Path),
    "posix path": Kind(PurePosixPath, PurePath.as_posix, PurePosixPath),
    "windows path": Kind(PureWindowsPath, PurePath.as_posix, PureWindowsPath),
    "timestamp": Kind(pd.Timestamp, pd.Timestamp.isoformat, pd.Timestamp),
    "datetime": Kind(datetime, datetime.isoformat, datetime.fromisoformat),
    "date": Kind(date, date.isoformat, date.fromisoformat),
    "time": Kind(time, time.isoformat, time.fromisoformat),
    "nanoseconds": Kind(pd.Timedelta, lambda span: span.value, pd.Timedelta),
    "timedelta": Kind(
        timedelta, lambda span: [span.days, span.seconds, span.microseconds], lambda parts: timedelta(*parts)
    ),
    "datetime64": Kind(np.datetime64, str, np.datetime64),
    "period": Kind(pd.Period, lambda span: [str(span), span.freqstr], lambda parts: pd.Period(*parts)),
    "interval": Kind(
        pd.Interval,
        lambda span: dump_all([span.left, span.right, span.closed]),
        lambda parts: pd.Interval(*load_all(parts)),
    ),
}
