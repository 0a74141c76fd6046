"""A document as JSON text and the raw bytes of its arrays, and back.

A document is a dict with string keys. It may hold more such dicts, lists, NumPy arrays of numbers, CSR
matrices, and any id or class that ``values`` knows. Nothing is compressed, so nothing can expand.
"""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal.storage import values

Document = dict[str, Any]
Chunk = bytes | memoryview
CHUNK_BYTES = 2**24  # far below SQLite's limit for one value, and cheap to copy
NUMBERS = "biuf"


def encode(document: Document) -> tuple[str, list[Chunk]]:
    """The text, and the bytes of its arrays in the order in which it names them."""
    chunks: list[Chunk] = []

    def plain(item: Any) -> Any:
        if isinstance(item, dict):
            if not all(isinstance(key, str) and not key.startswith("$") for key in item):
                raise ValueError(f"the keys of a saved dict must be strings, not led by $; got {list(item)}")
            return {key: plain(item[key]) for key in sorted(item)}
        if isinstance(item, list):
            return item if set(map(type, item)) <= values.PLAIN else list(map(plain, item))
        if sp.issparse(item):
            matrix = item.tocsr()
            parts = {part: getattr(matrix, part) for part in ("data", "indices", "indptr")}
            return {"$csr": plain({"shape": list(matrix.shape), **parts})}
        if isinstance(item, np.ndarray):
            content = np.ascontiguousarray(item, _numeric(item.dtype)).reshape(-1).view(np.uint8).data
            chunks.extend(content[i : i + CHUNK_BYTES] for i in range(0, len(content), CHUNK_BYTES))
            return {"$array": [item.dtype.str, list(item.shape)]}
        return {"$value": tagged} if isinstance(tagged := values.dump(item), dict) else tagged

    return json.dumps(plain(document), allow_nan=False, separators=(",", ":")), chunks


def decode(text: str, chunks: Iterator[bytes]) -> Document:
    """The document that ``encode`` was given. The chunks are taken as its arrays need them."""

    def resolve(entry: Document) -> Any:
        if "$value" in entry:
            return values.load(entry["$value"])
        if "$array" in entry:
            return _array(chunks, *entry["$array"])
        return checked_csr(**entry["$csr"]) if "$csr" in entry else entry

    return json.loads(text, object_hook=resolve if '"$' in text else None)


def checked_csr(shape: list[int], data: Any, indices: Any, indptr: Any) -> sp.csr_array:
    matrix = sp.csr_array((data, indices, indptr), shape=tuple(shape))
    matrix.check_format(full_check=True)  # kernels trust the indices
    return matrix


def _array(chunks: Iterator[bytes], name: str, shape: list[int]) -> Any:
    dtype, content = _numeric(np.dtype(name)), bytearray()
    size = math.prod(map(int, shape)) * dtype.itemsize
    while len(content) < size and (chunk := next(chunks, None)):
        content += chunk  # so memory follows the file, whatever the shape claims
    if len(content) != size:
        raise ValueError(f"an array of the shape {shape} has {len(content)} bytes")
    return np.frombuffer(content, dtype).reshape(shape)


def _numeric(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.kind not in NUMBERS:
        raise ValueError(f"a saved array must hold numbers, not {dtype}")
    return dtype
