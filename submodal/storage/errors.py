"""Why a file cannot be loaded."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

File = str | os.PathLike[str]
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError, MemoryError)


class Refusal(ValueError):
    """Its message names the file and the cause already."""


class NeedsCode(Refusal):
    """The file is sound, but cannot be loaded with the code at hand."""


class Damaged(Refusal):
    def __init__(self, path: File, kind: str, cause: object) -> None:
        super().__init__(path, kind, str(cause))

    def __str__(self) -> str:
        path, kind, cause = self.args
        return f"{os.fspath(path)!r} is damaged, or is not a saved {kind}: {cause}"


@contextmanager
def refusing(path: File, kind: str, *also: type[Exception]) -> Iterator[None]:
    """If the block can make no sense of what it read from the file, refuse the file."""
    failures = MALFORMED + also
    try:
        yield
    except Refusal:
        raise
    except failures as error:
        raise Damaged(path, kind, f"it lacks {error}" if isinstance(error, KeyError) else error) from error
