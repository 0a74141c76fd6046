"""How large a cut may be, and which weights it may have."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Floats

# The flow kernel numbers its arcs with int32. An edge takes two arcs and a pin at most five, so a
# graph and a hypergraph at these limits still fit when they are added.
LIMITS = {"nodes": 20_000_000, "edges": 500_000_000, "pins": 200_000_000}


def check_size(**counts: int) -> None:
    """Refuse more ``nodes``, ``edges`` or ``pins`` than a cut can hold. Call it before allocating."""
    for name, count in counts.items():
        if count > LIMITS[name]:
            raise ValueError(f"{count:,} {name} are too many; a cut holds at most {LIMITS[name]:,}")


def checked_weights(values: Any, describe: Callable[[int], str]) -> Floats:
    """The values as floats, finite and not negative. ``describe(i)`` names the owner of value i."""
    try:
        weights = np.asarray(values)
        if weights.dtype.kind in "cmM" or weights.ndim != 1:
            raise TypeError
        weights = weights.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        weights = np.array([_float_or_nan(value) for value in values])
    if len(weights) and not (weights.min() >= 0 and weights.max() < np.inf):
        place = int(np.argmin(np.isfinite(weights) & (weights >= 0)))
        value = values[place].item() if isinstance(values[place], np.generic) else values[place]
        raise ValueError(
            f"{describe(place)} has the weight {value!r}; a weight must be a finite number, 0 or more"
        )
    return weights


def check_total(weights: Floats, counts: Any = 1) -> None:
    """Refuse weights whose sum over all nodes, each taken ``counts`` times, is not a float."""
    with np.errstate(over="ignore"):
        total = weights.sum() if np.isscalar(counts) else weights @ counts
    if not np.isfinite(total):
        raise ValueError("the total weight overflows a float; divide all the weights by one large number")


def compact(matrix: Any) -> sp.csr_array:
    """The arrays of a CSR matrix with 32-bit indices, so that each kernel is compiled once."""
    indices, indptr = (part.astype(np.int32, copy=False) for part in (matrix.indices, matrix.indptr))
    return sp.csr_array((matrix.data, indices, indptr), shape=matrix.shape)


def _float_or_nan(value: Any) -> float:
    try:
        return np.nan if np.iscomplexobj(value) else float(value)
    except (TypeError, ValueError, OverflowError):
        return np.nan
