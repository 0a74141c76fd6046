"""Where each node of an audit stands."""

import numpy as np

from submodal._util.arrays import Ints

# UNSETTLED: skipped, or given two different answers. The first three may hide an error.
FREE, PENDING, UNSETTLED, RIGHT, WRONG = range(KINDS := 5)
BLOCK = 2048  # marks are counted by the block, so that no answer costs a pass over all the nodes


class Marks:
    """A mark for each node of ``order``. A *spot* indexes that order, and a *place* all the nodes."""

    def __init__(self, order: Ints, size: int) -> None:
        self.order, self.values = order, np.full(len(order), FREE, dtype=np.int8)
        self.spot_of = np.full(size, -1)
        self.spot_of[order] = np.arange(len(order))
        self._counts = np.zeros((len(order) // BLOCK + 1, KINDS), dtype=np.int64)
        self._counts[:, FREE] = BLOCK
        self._counts[-1, FREE] = len(order) % BLOCK

    def put(self, place: int, mark: int) -> None:
        """Mark a node. One that is not in the order is passed over."""
        if (spot := int(self.spot_of[place])) >= 0:
            counts = self._counts[spot // BLOCK]
            counts[int(self.values[spot])] -= 1
            counts[mark] += 1
            self.values[spot] = mark

    def rearranged(self, order: Ints) -> "Marks":
        """The same marks in another order."""
        marks = Marks(order, len(self.spot_of))
        for spot in np.flatnonzero(self.values != FREE):
            marks.put(self.order[spot], self.values[spot])
        return marks

    def before(self, stop: int) -> Ints:
        """How many of each mark there are before this spot."""
        block = stop // BLOCK
        return self._counts[:block].sum(axis=0) + self.at(slice(block * BLOCK, stop))

    def at(self, spots: Ints | slice) -> Ints:
        """How many of each mark there are at these spots."""
        return np.bincount(self.values[spots], minlength=KINDS)

    def total(self) -> Ints:
        return self._counts.sum(axis=0)

    def last_free(self, count: int) -> list[int]:
        """Up to this many free spots, from the end backwards."""
        spots: list[int] = []
        for start in np.flatnonzero(self._counts[:, FREE])[::-1] * BLOCK:
            if len(spots) >= count:
                break
            free = start + np.flatnonzero(self.values[start : start + BLOCK] == FREE)
            spots += free[::-1][: count - len(spots)].tolist()
        return spots


def unchecked(counts: Ints) -> int:
    """Of these counts of marks, the nodes that may hide an error."""
    return int(counts[:RIGHT].sum())


def errors_left(limit: int, counts: Ints) -> int:
    """The most errors left among nodes with these counts of marks, which held at most ``limit`` at first.

    If more than that have turned up, the draw was one of the unlucky ones, and it says nothing.
    """
    left = limit - int(counts[WRONG])
    return unchecked(counts) if left < 0 else min(left, unchecked(counts))
