"""Arrays with a row of chances for each node, and a column for each class."""

import numpy as np

from submodal._util.arrays import Floats, Ints, runs

TINY = 1e-12
BLOCK = 1 << 17  # entries that are worked on at once, so that large results need no large temporaries


def blocks(rows: int, classes: int) -> list[slice]:
    return runs(rows, classes, BLOCK)


def certain(codes: Ints, classes: int, dtype: type = np.float32) -> Floats:
    """Rows that are 1 at their code. A negative code gives a row of zeros."""
    return (codes[:, None] == np.arange(classes)).astype(dtype)


def row_sums(values: Floats) -> Floats:
    """A column of sums. The product is several times as fast as ``sum`` along short rows."""
    return (values @ np.ones(values.shape[1], values.dtype))[:, None]


def sharpen(values: Floats, power: int) -> Floats:
    """Make each row proportional to a power of its positive part, in place."""
    np.maximum(values, 1e-6, out=values)
    values **= power
    values /= row_sums(values)
    return values


def softmax(logits: Floats) -> Floats:
    """Rows in proportion to exp(``logits``), which it may overwrite."""
    logits = np.asfortranarray(logits)  # by columns, the maximum of a short row is quick
    logits -= logits.max(axis=1, keepdims=True)
    np.exp(logits, out=logits)
    logits /= row_sums(logits)
    return logits
