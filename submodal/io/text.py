"""Opening files: their formats, their compression, and the limits on both."""

import bz2
import csv
import gzip
import io
import lzma
import os
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

File = str | os.PathLike[str]

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# A compressed file may expand to the larger of these. Real data stays far below the ratio.
MOST_EXPANSION, ALWAYS_ALLOWED = 200, 50_000_000


@contextmanager
def reading(path: File) -> Iterator[None]:
    """Turn whatever is wrong with a file's content into a ValueError that names the file."""
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"expected the path of a file, got a {type(path).__name__}")
    try:
        yield
    except UnicodeError as error:
        raise ValueError(
            f"{path}: cannot be read as text ({error}); save it as UTF-8, "
            'or name its encoding, as in encoding="cp1252" or encoding="utf-16"'
        ) from None
    except (EOFError, OSError, zlib.error, lzma.LZMAError, BadZipFile) as error:
        if getattr(error, "errno", None):  # the system's own errors, such as a missing file
            raise
        raise ValueError(f"{path}: the file is cut short or is not what its suffix says ({error})") from None
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


def suffix(path: File) -> str:
    """The suffix that tells the format, which comes before any that tells the compression."""
    name = Path(os.fspath(path).lower())
    return (name.with_suffix("") if name.suffix in OPENERS else name).suffix


def choose_format(path: File, given: str | None, suffixes: Mapping[str, str], default: str) -> str:
    """The format that was asked for, or else the one that the suffix stands for."""
    known = dict.fromkeys([default, *suffixes.values()])
    if given is not None and given not in known:
        raise ValueError(f"format must be one of {', '.join(known)}; got {given!r}")
    return given or suffixes.get(suffix(path), default)


def read_bytes(path: File) -> bytes:
    """The whole content, unpacked."""
    file = Path(path).expanduser()
    content = file.read_bytes()
    if opener := OPENERS.get(file.suffix.lower()):
        with opener(io.BytesIO(content)) as stream:
            packed, content = len(content), stream.read(_room(len(content)) + 1)
        _check_expansion(packed, len(content))
    return content


def read_archive(path: File) -> io.BytesIO:
    """The content of a zip file, such as an .npz or a workbook."""
    content = read_bytes(path)
    with ZipFile(io.BytesIO(content)) as archive:
        _check_expansion(len(content), sum(member.file_size for member in archive.infolist()))
    return io.BytesIO(content)


def read_text(path: File, encoding: str) -> str:
    """The whole text, with plain line ends and no byte-order mark."""
    try:
        text = io.TextIOWrapper(io.BytesIO(read_bytes(path)), encoding).read().removeprefix("\ufeff")
    except LookupError:
        raise ValueError(f"there is no encoding called {encoding!r}") from None
    if "\0" in text:
        raise UnicodeError("it holds zero bytes")
    return text


def _room(packed: int) -> int:
    return max(MOST_EXPANSION * packed, ALWAYS_ALLOWED)


def _check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > _room(packed):
        raise ValueError(
            f"it expands to more than {MOST_EXPANSION} times its size; if you trust it, save it uncompressed"
        )
