"""What ``select`` returns."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from submodal._util.arrays import Floats
from submodal._util.display import Result

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Selection(Result):
    """The nodes to label. Iterating over it gives ``nodes``.

    Attributes:
        nodes: The new nodes, in the order of picking.
        psi: Ψ of these nodes together with those that were labelled before.
        method: The selector that chose them.
        cost: The sum of their prices, or their number if there were no prices.
        budget: The budget that was given, or None for a target.
        labeled: The nodes that were labelled before.
        optimal: For ``method="exact"``, whether the proof was finished in time. Otherwise None.
        labels_needed: Where Ψ is 0, how many new labels a positive Ψ would take. Otherwise None.
    """

    nodes: list[Any]
    psi: float
    method: str
    cost: float
    budget: float | None
    labeled: list[Any]
    optimal: bool | None
    labels_needed: int | None
    _price: Floats  # of every node, as in Problem: this is how certify knows the candidates and costs
    _picked: list[int]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.nodes)

    def __len__(self) -> int:
        return len(self.nodes)

    def _summary(self) -> dict[str, object]:
        facts = {"psi": self.psi, "size": len(self), "nodes": self.nodes}
        extras = {"optimal": self.optimal, "labels_needed": self.labels_needed}
        return facts | {name: value for name, value in extras.items() if value is not None}

    def to_frame(self) -> pd.DataFrame:
        """One row for each pick, with its node and its cost."""
        import pandas as pd

        return pd.DataFrame({"node": self.nodes, "cost": self._price[self._picked]})
