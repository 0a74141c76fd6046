"""Saving a job to a file of any version, and loading it."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from submodal.gamma.base import Gamma
from submodal.learner import version1
from submodal.learner.document import load_setup
from submodal.learner.job import Job
from submodal.storage.database import NotSQLite
from submodal.storage.errors import File, refusing
from submodal.storage.journal import Journal

_checkpoints: Counter[Journal] = Counter()  # how many runs use each, since threads may share a learner
_checkpoints_lock = threading.Lock()


def load(path: File, gamma: Gamma | None, classifier: Any) -> Job:
    try:
        journal = Journal.load(path, "learner")
    except NotSQLite:
        journal = version1.read(path)
    with refusing(path, "learner"):
        job = Job(load_setup(journal.setup, gamma, classifier), journal)
        with job.reading():
            return job


def save(journal: Journal, path: File) -> None:
    try:
        journal.save(path)
    except NotSQLite:
        version1.upgrade(path, journal)
        journal.save(path)


def follow(journal: Journal, path: File | None) -> None:
    if path is not None:
        save(journal, path)
    journal.follow(path)


@contextmanager
def checkpointing(journal: Journal, path: File | None) -> Iterator[None]:
    """Follow the file during the block, unless it is followed for good."""
    with _checkpoints_lock:
        if path is not None and journal.path not in (None, Path(path).resolve()):
            raise ValueError(f"this learner saves to {str(journal.path)!r} already; leave out checkpoint=")
        if temporary := path is not None and (journal.path is None or journal in _checkpoints):
            follow(journal, path)
            _checkpoints[journal] += 1
    try:
        yield
    finally:
        with _checkpoints_lock:
            _checkpoints[journal] -= temporary
            if not _checkpoints[journal]:
                del _checkpoints[journal]
                if temporary:
                    journal.follow(None)
