"""A max-heap in two arrays: the items, and their keys by place."""

import numpy as np

from submodal._util.arrays import Ints
from submodal._util.jit import kernel


@kernel
def sift(heap: Ints, key: np.ndarray, length: int, place: int) -> None:
    """Let the item at ``place`` sink until no child has a greater key."""
    item, value = heap[place], key[place]
    while 2 * place + 1 < length:
        child = 2 * place + 1
        if child + 1 < length and key[child + 1] > key[child]:
            child += 1
        if key[child] <= value:
            break
        heap[place], key[place], place = heap[child], key[child], child
    heap[place], key[place] = item, value
