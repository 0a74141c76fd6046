"""A ZIP file with one JSON document, and a NumPy file for each array in that document."""

from __future__ import annotations

import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._util.atomic import replacing
from submodal.storage.errors import MALFORMED, File, NeedsCode

FORMAT, VERSION, DOCUMENT = "submodal-learner", 1, "learner.json"


def write(path: File, document: dict[str, Any]) -> None:
    """Replace the file in one step. The same document gives the same bytes."""
    members: dict[str, bytes] = {}

    def refer(value: Any) -> dict[str, Any]:
        if sp.issparse(value):
            parts = {part: getattr(value, part) for part in ("data", "indices", "indptr")}
            return {"csr": {"shape": list(map(int, value.shape)), **parts}}
        np.save(buffer := io.BytesIO(), value, allow_pickle=False)
        members[name := f"{len(members)}.npy"] = buffer.getvalue()
        return {"npy": name}

    text = json.dumps({"format": FORMAT, "version": VERSION, **document}, default=refer, allow_nan=False)
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for name, content in {DOCUMENT: text.encode(), **members}.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)


@contextmanager
def reading(path: File) -> Iterator[dict[str, Any]]:
    """Yield the document. If it cannot be read, or the block can make no sense of it, refuse the file."""
    content, name = Path(path).read_bytes(), repr(os.fspath(path))

    def resolve(entry: dict[str, Any]) -> Any:
        if "npy" in entry:  # read whole, so that the checksum is tested first
            return np.lib.format.read_array(io.BytesIO(archive.read(entry["npy"])), allow_pickle=False)
        return _matrix(**entry["csr"]) if "csr" in entry else entry

    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        text = archive.read(DOCUMENT)
        if (heading := json.loads(text))["format"] != FORMAT:
            raise ValueError(f"its format is {heading['format']!r}")
        if heading["version"] > VERSION:
            raise NeedsCode(
                f"{name} has format version {heading['version']}, and this submodal reads versions up to "
                f"{VERSION}; upgrade submodal"
            )
        yield json.loads(text, object_hook=resolve)
    except NeedsCode:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, *MALFORMED) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{name} is damaged, or is not a saved learner: {cause}") from error


def _matrix(shape: list[int], data: Any, indices: Any, indptr: Any) -> sp.csr_array:
    matrix = sp.csr_array((data, indices, indptr), shape=tuple(shape), dtype=np.float64)
    matrix.check_format(full_check=True)  # kernels trust the indices
    return matrix
