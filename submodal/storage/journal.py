"""A job as a setup that never changes, and a list of events that only grows.

Whatever else is known of the job follows from these by ``Replay``. So to save is to add the events that a
file lacks, and nobody's work can replace another's.
"""

from __future__ import annotations

import hashlib
import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

from submodal.storage.database import Database, opened
from submodal.storage.documents import Document, encode
from submodal.storage.errors import Damaged, File, Refusal

Event = Document  # has a "kind", an "id" and a "time"; one that is about some nodes lists them as "nodes"


class Mark(NamedTuple):
    """A file began with the journal's first ``count`` events when they last met, in that ``era``."""

    count: int  # type: ignore[assignment]
    era: int


class Journal:
    """Lives in memory, and is merged with a file by ``save``, or at every step after ``follow``.

    Args:
        kind: What the file holds, such as "learner".
        describe: Gives the setup. It is not called until a file needs it.
    """

    def __init__(self, kind: str, describe: Callable[[], Document]) -> None:
        self.kind, self._describe = kind, describe
        self.events: list[Event] = []
        self.era = 0  # rises when a merge changes the order of the events
        self.path: Path | None = None  # the file that is followed
        self.overheard: set[str] = set()  # the events that others added to a file after this one had met it
        self._marks: dict[Path, Mark] = {}
        self._lock, self._writing = threading.RLock(), False

    @classmethod
    def load(cls, path: File, kind: str) -> Self:
        with opened(path, kind, write=False) as database:
            database.check()
            (identity, setup), *entries = database.read(0)
        if (found := identity.partition(" ")[0]) != kind:
            raise Damaged(path, kind, f"it holds a saved {found}; use {found.title()}.load")
        journal = cls.restored(kind, identity, setup, [event | {"id": name} for name, event in entries])
        journal._marks[Path(path).resolve()] = Mark(len(entries), 0)
        return journal

    @classmethod
    def restored(cls, kind: str, identity: str, setup: Document, events: list[Event]) -> Self:
        """It keeps the identity that it had, even if this version would describe the job differently."""
        journal = cls(kind, partial(dict, setup))
        journal.identity, journal.events = identity, events
        return journal

    @property
    def setup(self) -> Document:
        return self._describe()

    @property
    def last_file(self) -> Path | None:
        """Of the files that it was loaded from or saved to, the one that it met last."""
        return next(reversed(self._marks), None)

    @cached_property
    def identity(self) -> str:
        """Journals merge if theirs are equal."""
        return identify(self.kind, self.setup)

    def save(self, path: File) -> None:
        """Give the file the events that it lacks, and take those that this journal lacks."""
        with self._lock, self._merging(path):
            pass

    def follow(self, path: File | None) -> None:
        """Save, and from now on write each event at once and read those of others. None ends that."""
        with self._lock:
            if path is not None:
                self.save(path)
            self.path = None if path is None else Path(path).resolve()

    @contextmanager
    def reading(self, *, catch_up: bool = True) -> Iterator[None]:
        """The events are up to date, and no thread changes them during the block."""
        with self._lock:
            if catch_up and self.path is not None and not self._writing and self.path.exists():
                with opened(self.path, self.kind, write=False) as database:
                    if database.id_at(0) == self.identity:
                        self._take(database, self.path)
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """As ``reading``, and no other process adds an event either. So keep the block short."""
        with self._lock:
            nested, self._writing = self._writing, True
            try:
                with nullcontext() if nested or self.path is None else self._merging(self.path):
                    yield
            finally:
                self._writing = nested

    def add(self, kind: str, **content: Any) -> None:
        """Add an event. If the file fails, that is raised, but the event is kept for the next write."""
        event = {**content, "kind": kind, "id": secrets.token_hex(8), "time": round(time.time(), 3)}
        if self.path is not None:
            encode(event)  # an event that can never be written would hold up all the later ones
        with self._lock:
            try:
                with self.writing():
                    self.events.append(event)
            finally:
                if not self.events or self.events[-1] is not event:
                    self.events.append(event)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None, "_writing": False}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    @contextmanager
    def _merging(self, path: File) -> Iterator[None]:
        identity, file = self.identity, Path(path).resolve()
        with opened(path, self.kind, write=True) as database:
            if (found := database.id_at(0)) != identity:
                if found is not None and any(event.get("nodes") for _, event in database.read(1)):
                    raise self.clash(path, found)
                database.clear()
                database.write(0, identity, self.setup)
            saved = self._take(database, file)
            yield
            for number, event in enumerate(self.events[saved:], saved + 1):
                database.write(number, event["id"], {key: event[key] for key in event.keys() - {"id"}})
        self._marks[file] = Mark(len(self.events), self.era)

    def _take(self, database: Database, file: Path) -> int:
        """Put the file's events first, in its order, and return their number."""
        shared, era = self._marks.get(file, Mark(0, 0))
        if era != self.era or (shared and database.id_at(shared) != self.events[shared - 1]["id"]):
            shared = 0  # the file may have been replaced by an older copy
        if theirs := {name: event | {"id": name} for name, event in database.read(shared + 1)}:
            ours = {event["id"]: event for event in self.events[shared:]}
            if file in self._marks:
                self.overheard |= theirs.keys() - ours.keys()
            self.era += any(one != other for one, other in zip(ours, theirs, strict=False))
            self.events[shared:] = (theirs | ours).values()
        self._marks[file] = Mark(shared + len(theirs), self.era)
        return shared + len(theirs)

    def clash(self, path: File, identity: str) -> Refusal:
        """The refusal to save over a job that has another identity."""
        kind, *theirs = identity.split()
        parts = sorted({part.partition(":")[0] for part in set(theirs) ^ set(self.identity.split()[1:])})
        other = (
            f"a saved {kind}" if kind != self.kind else f"another {kind} (it differs in {', '.join(parts)})"
        )
        return Refusal(
            f"{os.fspath(path)!r} holds {other}, and may hold answers, so it was left as it is. Go on from "
            f"it with {kind.title()}.load(path), save under another name, or delete the file"
        )


class Folded(Protocol):
    def apply(self, event: Event) -> None:
        """Take in the next event. Merges interleave people's events, so any order must make sense."""


State = TypeVar("State", bound=Folded)


class Replay(Generic[State]):
    """The state that a journal's events lead to, from the one that ``blank()`` gives."""

    def __init__(self, journal: Journal, blank: Callable[[], State]) -> None:
        self.journal, self._blank = journal, blank
        self._state, self._applied, self._era = blank(), 0, journal.era

    @contextmanager
    def reading(self) -> Iterator[State]:
        with self.journal.reading():
            yield self._current()

    @contextmanager
    def remembering(self) -> Iterator[State]:
        """As ``reading``, without a look at the file."""
        with self.journal.reading(catch_up=False):
            yield self._current()

    @contextmanager
    def writing(self) -> Iterator[State]:
        """For an event that depends on the state: check the state, and ``journal.add`` within the block."""
        with self.journal.writing():
            yield self._current()

    def _current(self) -> State:
        if self._era != self.journal.era:
            self._state, self._applied = self._blank(), 0
        self._era = -1  # if Ctrl-C leaves an event half applied, start again
        for event in self.journal.events[self._applied :]:
            self._state.apply(event)
        self._applied, self._era = len(self.journal.events), self.journal.era
        return self._state


def identify(kind: str, setup: Document) -> str:
    """The kind, and a digest of each part of the setup."""
    return " ".join([kind, *(f"{key}:{_digest(part)}" for key, part in sorted(setup.items()))])


def _digest(part: Any) -> str:
    text, chunks = encode({"part": part})
    digest = hashlib.sha256(text.encode())
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()[:16]
