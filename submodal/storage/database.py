"""The SQLite file under a journal: numbered documents, each with an id and a checksum."""

from __future__ import annotations

import errno
import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from submodal.storage.documents import Chunk, Document, decode, encode
from submodal.storage.errors import Damaged, File, NeedsCode, refusing

APPLICATION, VERSION = int.from_bytes(b"subm"), 2
TABLES = [
    "CREATE TABLE entries (number INTEGER PRIMARY KEY, id TEXT, document TEXT, checksum INTEGER)",
    "CREATE TABLE chunks (number INTEGER, place INTEGER, bytes BLOB, PRIMARY KEY (number, place))",
]
PATIENCE = 60  # seconds to wait for another writer, which may be saving a large graph
ERRNOS = {
    sqlite3.SQLITE_FULL: errno.ENOSPC,
    sqlite3.SQLITE_IOERR: errno.EIO,
    sqlite3.SQLITE_BUSY: errno.ETIMEDOUT,
    sqlite3.SQLITE_READONLY: errno.EACCES,
    sqlite3.SQLITE_CANTOPEN: errno.EACCES,
}


class NotSQLite(Damaged):
    """Some other kind of file, such as a learner of version 1."""


@contextmanager
def opened(path: File, kind: str, *, write: bool) -> Iterator[Database]:
    """One transaction, which is on the disk when the block ends. Writers take turns.

    Nothing stays open in between, so the file can be copied, and its user forked or pickled. Only SQLite
    may open the file: on POSIX, to close any handle of it drops the locks of the whole process.
    """
    file = Path(path).absolute()
    if file.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), os.fspath(path))
    if not (file.parent if write else file).exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path))
    try:
        with closing(sqlite3.connect(file, timeout=PATIENCE, isolation_level=None)) as connection:
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield Database(connection, path, kind)
            connection.execute("COMMIT")
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in ERRNOS:
            raise OSError(ERRNOS[code], str(error), os.fspath(path)) from error
        raise (NotSQLite if code == sqlite3.SQLITE_NOTADB else Damaged)(path, kind, error) from error
    except UnicodeDecodeError as error:  # SQLite's message quotes the damage
        raise Damaged(path, kind, "its tables cannot be read") from error


class Database:
    """Entry 0 is the setup, and the events follow it."""

    def __init__(self, connection: sqlite3.Connection, path: File, kind: str) -> None:
        self._execute, self._path, self._kind = connection.execute, path, kind
        tables = [sql for (sql,) in self._execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL")]
        application, version = self._pragma("application_id"), self._pragma("user_version")
        self.is_empty = not tables and not application
        if application == APPLICATION and version > VERSION:
            raise NeedsCode(
                f"{os.fspath(path)!r} has format version {version}, and this submodal reads versions up to "
                f"{VERSION}; upgrade submodal"
            )
        # A view or a trigger would be code, and could make any amount of data.
        if not self.is_empty and (application, version, tables) != (APPLICATION, VERSION, TABLES):
            raise Damaged(path, kind, "it is another kind of database")

    def check(self) -> None:
        """Find the damage that checksums miss: entries that the tables no longer lead to."""
        if (verdict := self._pragma("quick_check(1)")) != "ok":
            raise Damaged(self._path, self._kind, verdict.splitlines()[-1])
        if self.id_at(0) is None:
            raise Damaged(self._path, self._kind, "it is empty")

    def clear(self) -> None:
        if self.is_empty:
            marks = f"PRAGMA application_id = {APPLICATION}", f"PRAGMA user_version = {VERSION}"
            for statement in (*TABLES, *marks):
                self._execute(statement)
        self._execute("DELETE FROM entries")
        self._execute("DELETE FROM chunks")
        self.is_empty = False

    def id_at(self, number: int) -> str | None:
        if self.is_empty:
            return None
        row = self._execute("SELECT id FROM entries WHERE number = ?", [number]).fetchone()
        return None if row is None else str(row[0])

    def read(self, start: int) -> Iterator[tuple[str, Document]]:
        """The id and document of each entry from this number on."""
        rows = self._execute("SELECT * FROM entries WHERE number >= ? ORDER BY number", [start]).fetchall()
        for expected, (number, name, text, checksum) in enumerate(rows, start):
            with refusing(self._path, self._kind):
                chunks = self._chunks(number) if '"$array"' in text else []
                if _checksum(expected, name, text, chunks) != checksum:
                    raise ValueError(f"entry {expected} is missing, or does not match its checksum")
                document = decode(text, (chunks.pop(0) for _ in range(len(chunks))))
            yield name, document

    def write(self, number: int, name: str, document: Document) -> None:
        text, chunks = encode(document)
        checksum = _checksum(number, name, text, chunks)
        self._execute("INSERT INTO entries VALUES (?, ?, ?, ?)", [number, name, text, checksum])
        for place, chunk in enumerate(chunks):
            self._execute("INSERT INTO chunks VALUES (?, ?, ?)", [number, place, chunk])

    def _chunks(self, number: int) -> list[bytes]:
        rows = self._execute("SELECT bytes FROM chunks WHERE number = ? ORDER BY place", [number])
        return [chunk for (chunk,) in rows]

    def _pragma(self, name: str) -> Any:
        return self._execute(f"PRAGMA {name}").fetchone()[0]


def _checksum(number: int, name: str, text: str, chunks: Sequence[Chunk]) -> int:
    checksum = zlib.crc32(f"{number} {name} {text}".encode())
    for chunk in chunks:
        checksum = zlib.crc32(chunk, checksum)
    return checksum
