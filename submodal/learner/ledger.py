"""What a learner knows: its fixed setup, and the ledger of its questions and answers."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from submodal._util.arrays import Floats
from submodal._util.scalars import nonnegative, whole
from submodal.learner.methods.base import Method

ROUNDING = 1e-15  # of a sum of prices, as a share of the sum


@dataclass(eq=False)
class Setup:
    method: Method
    seed: int
    classes: list[Any] | None = None

    def __post_init__(self) -> None:
        self.seed = whole(self.seed, "seed")


@dataclass(eq=False)
class Ledger:
    """Nodes are given by position. Each is charged once, when it is asked."""

    price: Floats  # infinite for a node that may not be asked
    priced: bool  # whether amounts are costs, or else numbers of nodes
    budget: float | None
    asked: list[int] = field(default_factory=list)
    labels: dict[int, Any] = field(default_factory=dict)
    skipped: dict[int, None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.budget = None if self.budget is None else self.amount(self.budget, "budget")

    def amount(self, value: Any, name: str) -> float:
        """A number from the user, checked."""
        return float(nonnegative(value, name)) if self.priced else whole(value, name)

    def cost(self, places: list[int]) -> float:
        return math.fsum(self.price[places]) if self.priced else len(places)

    def left(self, limit: float | None, places: list[int]) -> float:
        """What remains of a limit after these nodes, with room for rounding."""
        return (
            math.inf if limit is None else max(0, limit - self.cost(places) + self.priced * ROUNDING * limit)
        )

    @property
    def pending(self) -> list[int]:
        return [place for place in self.asked if place not in self.labels and place not in self.skipped]

    @property
    def offers(self) -> Floats:
        """The price of each node that can still be asked, and infinity for the others."""
        price = self.price.copy()
        price[[*self.asked, *self.labels, *self.skipped]] = np.inf
        return price

    def record(self, place: int, value: Any) -> None:
        self.labels[place] = value
        self.skipped.pop(place, None)
