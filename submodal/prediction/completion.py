"""What the results of ``predict`` and ``interpolate`` have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from submodal._util.arrays import Mask
from submodal._util.display import Result

if TYPE_CHECKING:
    import pandas as pd


class Completion(Result):
    """An answer for every node, made from the answers that were given."""

    _column: ClassVar[str]  # what an answer is called
    nodes: Sequence[Any]
    method: str
    _given: Mask
    _unreached: Mask

    @abstractmethod
    def _array(self) -> np.ndarray:
        """The answers in the order of the nodes, in an array that nothing else holds."""

    @cached_property
    def given(self) -> frozenset[Any]:
        """The nodes whose answers were known."""
        return frozenset(compress(self.nodes, self._given.tolist()))

    @cached_property
    def unreached(self) -> frozenset[Any]:
        """The nodes that nothing joins to a given one."""
        return frozenset(compress(self.nodes, self._unreached.tolist()))

    def __len__(self) -> int:
        return len(self.nodes)

    def __iter__(self) -> Iterator[Any]:
        """The answers. Without it, pandas would take the whole result for one cell."""
        return iter(self._array().tolist())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        if copy is False:
            raise ValueError("a result becomes an array only by copying")
        return np.asarray(self._array(), dtype)

    def to_series(self) -> pd.Series:
        """The answers, indexed by node."""
        import pandas as pd

        return pd.Series(
            self._array(), pd.Index(self.nodes, name="node", tupleize_cols=False), name=self._column
        )

    def _summary(self) -> dict[str, object]:
        counts = {"given": int(self._given.sum()), "unreached": int(self._unreached.sum())}
        return {"method": self.method, "nodes": len(self.nodes), **counts}
