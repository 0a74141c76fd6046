"""The file of version 1: a ZIP with one JSON document, and a NumPy file for each array in it."""

from __future__ import annotations

import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from submodal.storage.documents import Document, checked_csr
from submodal.storage.errors import File, refusing

FORMAT, DOCUMENT = "submodal-learner", "learner.json"
# Version 1 was written at zlib's level 1, which packs even a run of zeros no tighter than 230 to 1.
MOST_EXPANSION, SMALL_BYTES = 250, 2**24


def read(path: File) -> Document:
    content = Path(path).read_bytes()
    allowance = max(MOST_EXPANSION * len(content), SMALL_BYTES)

    def member(name: str) -> bytes:
        nonlocal allowance
        info = archive.getinfo(name)
        allowance -= info.file_size
        if allowance < 0 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"it could expand to more than {MOST_EXPANSION} times its size")
        with archive.open(info) as packed:
            return packed.read(info.file_size + 1)  # to its end, so that the checksum is tested

    def resolve(entry: Document) -> Any:
        if "npy" in entry:
            return np.lib.format.read_array(io.BytesIO(member(entry["npy"])), allow_pickle=False)
        return checked_csr(**entry["csr"]).astype(np.float64, copy=False) if "csr" in entry else entry

    with refusing(path, "learner", zipfile.BadZipFile, zlib.error, EOFError, OSError):
        archive = zipfile.ZipFile(io.BytesIO(content))
        document = json.loads(member(DOCUMENT), object_hook=resolve)
        if (document["format"], document["version"]) != (FORMAT, 1):
            raise ValueError(f"its format is {document['format']!r}, version {document['version']!r}")
        return document
