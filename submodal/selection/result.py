"""What ``select`` returns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from submodal._util.arrays import Floats
from submodal._util.display import Result

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Selection(Result, Sequence[Any]):
    """The nodes to label. It acts as the list ``nodes``, so ``X[chosen]`` and ``frame.loc[chosen]`` work.

    Attributes:
        nodes: The new nodes, in the order of picking.
        psi: Ψ of these nodes together with those that were labelled before.
        method: The selector that chose them.
        cost: The sum of their prices, or their number if there were no prices.
        budget: The budget that was given, or None for a target.
        labeled: The nodes that were labelled before.
        optimal: For ``method="exact"``, whether the proof was finished in time. Otherwise None.
        unreached: How many nodes lie in components without a label. Ψ is 0 if there are any.
        in_tiny_components: For "psi" and "exact", how many of ``nodes`` lie in a component that has under
            half the nodes that there are for each label. They raise Ψ, but say little about the rest.
        labels_needed: Where Ψ is 0, the number of components without an earlier label. Otherwise None.
            A budget of about that size is the worst for ``method="psi"``, which spends it on them.
    """

    nodes: list[Any]
    psi: float
    method: str
    cost: float
    budget: float | None
    labeled: list[Any]
    optimal: bool | None
    unreached: int
    in_tiny_components: int | None
    labels_needed: int | None
    _price: Floats  # of every node, as in Problem: this is how certify knows the candidates and costs
    _picked: list[int]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.nodes)

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, index: Any) -> Any:
        return self.nodes[index]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        """Whole numbers can index an array. Other ids stay as they are, even tuples."""
        numbered = all(isinstance(node, int | np.integer) and abs(int(node)) < 2**63 for node in self.nodes)
        return np.asarray(np.fromiter(self.nodes, np.int64 if numbered else object), dtype)

    def _summary(self) -> dict[str, object]:
        facts = {"psi": self.psi, "size": len(self), "nodes": self.nodes}
        counts = {"unreached": self.unreached, "in_tiny_components": self.in_tiny_components}
        proof = {} if self.optimal is None else {"optimal": self.optimal}
        return facts | proof | {name: count for name, count in counts.items() if count}

    def to_frame(self) -> pd.DataFrame:
        """One row for each pick, with its node and its cost."""
        import pandas as pd

        return pd.DataFrame({"node": self.nodes, "cost": self._price[self._picked]})
