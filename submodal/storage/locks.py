"""Locks between processes that end when their holder does, even by ``kill -9``.

Each is an empty hidden file beside a job's file. SQLite locks it, since it can on every system.
"""

from __future__ import annotations

import glob
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from submodal.storage.database import PATIENCE


@contextmanager
def holding(path: Path, name: str) -> Iterator[None]:
    """Hold the lock of this name during the block, and remove its file afterwards."""
    file = _file(path, name)
    try:
        connection = sqlite3.connect(file, timeout=PATIENCE, isolation_level=None, check_same_thread=False)
        connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        raise OSError(f"cannot lock {str(file)!r}: {error}") from error
    try:
        with closing(connection):
            yield
    finally:
        _remove(file)


def is_held(path: Path, name: str) -> bool:
    """Whether some process or thread holds the lock. A dead holder's file is cleared away."""
    if not name.isalnum() or not (file := _file(path, name)).exists():
        return False
    try:
        with closing(sqlite3.connect(file, timeout=0)) as connection:
            connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    _remove(file)
    return False


def sweep(path: Path) -> None:
    """Clear away the files of all dead holders. Nobody may be taking a lock meanwhile."""
    for file in path.parent.glob(glob.escape(f".{path.name}.") + "*.lock"):
        is_held(path, file.suffixes[-2][1:])


def _remove(file: Path) -> None:
    with suppress(OSError):  # it may be another user's, or on Windows still open
        file.unlink()


def _file(path: Path, name: str) -> Path:
    return path.with_name(f".{path.name}.{name}.lock")
