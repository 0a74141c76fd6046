"""Names for the kinds of array that the package passes around."""

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Ints = NDArray[np.signedinteger]
Floats = NDArray[np.float64]
