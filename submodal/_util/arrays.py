"""Names for the kinds of array that the package passes around."""

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Ints = NDArray[np.integer]
Unsigned = NDArray[np.uint32]  # as an index, it spares a kernel the test for a negative one
Floats = NDArray[np.floating]
