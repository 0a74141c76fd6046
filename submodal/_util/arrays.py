"""Names for the kinds of array that the package passes around, and how to cut them up."""

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Ints = NDArray[np.integer]
Unsigned = NDArray[np.uint32]  # as an index, it spares a kernel the test for a negative one
Floats = NDArray[np.floating]


def runs(rows: int, width: int, cells: int) -> list[slice]:
    """Runs of rows that hold about this many cells each."""
    length = max(cells // max(width, 1), 1)
    return [slice(start, min(start + length, rows)) for start in range(0, rows, length)]
