"""What a learner knows: its fixed setup, and the ledger that its events add up to."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from submodal._inputs.align import align_numbers
from submodal._inputs.labels import UNKNOWN, Coded
from submodal._util.arrays import Floats
from submodal._util.scalars import nonnegative, whole
from submodal.gamma.base import Gamma
from submodal.learner.methods.base import Method, State
from submodal.selection.problem import Costs, pose
from submodal.storage.journal import Event
from submodal.storage.questions import Questions

ROUNDING = 1e-15  # of a sum of prices, as a share of the sum


@dataclass(frozen=True, eq=False)
class Setup:
    method: Method
    seed: int
    price: Floats  # infinite for a node that may not be asked
    priced: bool  # whether amounts are costs, or else numbers of nodes

    @property
    def gamma(self) -> Gamma:
        return self.method.gamma

    def amount(self, value: Any, name: str) -> float:
        """A number from the user, checked."""
        return float(nonnegative(value, name)) if self.priced else whole(value, name)

    def price_of(self, node: Hashable) -> float:
        return float(self.price[self.gamma.locate([node])[0]])

    def left(self, limit: float | None, spent: float) -> float:
        """What remains of a limit, with room for rounding."""
        return math.inf if limit is None else max(0, limit - spent + self.priced * ROUNDING * limit)


def price_list(
    gamma: Gamma, known: list[int], candidates: Iterable[Hashable] | None, costs: Costs | None
) -> Floats:
    """The price of each candidate. A known node needs none, but keeps one in case its label is forgotten."""
    allowed = np.ones(len(gamma.nodes), bool) if candidates is None else gamma.mask(candidates)
    given = np.ones(len(allowed)) if costs is None else align_numbers(gamma, costs, "costs")
    if costs is not None:
        pose(gamma, None, gamma.named(known), gamma.named(np.flatnonzero(allowed)), given)
    return np.where(allowed & (given > 0), given, math.inf)


class Ledger(Questions):
    """Each node is charged once, when it is first asked."""

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.setup = setup
        self.budget: float | None = None
        self.notes: dict[str, Any] = {}
        self.audits: list[Event] = []  # the event that began each
        self._declared: list[Any] | None = None
        self._arguments: dict[str, Any] = {}
        self._charges: list[float] = []

    def apply(self, event: Event) -> None:
        places = self.setup.gamma.locate(event.get("nodes", ()))  # a damaged file may name any node
        match event["kind"]:
            case "ask":
                prices = dict(zip(event["nodes"], self.setup.price[places].tolist(), strict=True))
                if math.inf in prices.values():
                    raise ValueError("a node was asked that has no price")
                self._charges += [price for node, price in prices.items() if node not in self.asked]
            case "start":  # a constructor that is run again must not undo later changes
                given = event["settings"]
                self._set({name: given[name] for name in given if self._arguments.get(name) != given[name]})
                self._arguments |= given
            case "set":
                self._set(event["settings"])
            case "note":
                self.notes |= event["notes"]
            case "audit":
                self.audits.append(event)
        super().apply(event)

    @property
    def labels(self) -> dict[Any, Any]:
        return self.answers.labels

    @property
    def spent(self) -> float:
        return math.fsum(self._charges) if self.setup.priced else len(self._charges)

    @property
    def left(self) -> float:
        return self.setup.left(self.budget, self.spent)

    @property
    def offers(self) -> Floats:
        """The price of each node that can still be asked, and infinity for the others."""
        price = self.setup.price.copy()
        price[self.setup.gamma.locate([*self.asked, *self.labels, *self.skipped])] = math.inf
        return price

    @property
    def mean_price(self) -> float:
        """Of the nodes that can still be asked, or 0 if there are none."""
        offers = self.offers
        return float(prices.mean()) if len(prices := offers[np.isfinite(offers)]) else 0.0

    @property
    def is_declared(self) -> bool:
        return self._declared is not None

    @property
    def classes(self) -> list[Any]:
        """The declared classes and any others that a merge brought, or else those of the labels."""
        try:
            seen = sorted(self.answers.counts)
        except TypeError:
            seen = sorted(self.answers.counts, key=repr)
        return list(dict.fromkeys([*(self._declared or ()), *seen]))

    def is_fresh(self, node: Hashable) -> bool:
        return node not in self.asked and node not in self.labels and node not in self.skipped

    def can_ask(self, node: Hashable) -> bool:
        return node in self.open or (self.is_fresh(node) and self.setup.price_of(node) < math.inf)

    def coded(self, classes: list[Any]) -> Coded:
        """The labels met the rule for classes when they were given, and do not meet it again."""
        gamma, code_of = self.setup.gamma, {value: code for code, value in enumerate(classes)}
        codes = np.full(len(gamma.nodes), UNKNOWN)
        codes[gamma.locate(self.labels)] = [code_of[value] for value in self.labels.values()]
        return Coded(codes, classes)

    def state(self, amount: float, planned: float | None) -> State:
        """A copy of what a method needs, to ask for up to ``amount``."""
        gamma, classes = self.setup.gamma, self.classes
        return State(
            gamma=gamma,
            known=self.coded([value for value in classes if value in self.answers.counts]),
            asked=gamma.locate(self.asked).tolist(),
            pending=gamma.locate(self.pending).tolist(),
            price=self.offers,
            amount=min(amount, self.left),
            spent=self.spent,
            planned=planned,
            seed=self.setup.seed,
        )

    def _set(self, settings: dict[str, Any]) -> None:
        budget = settings.get("budget", self.budget)
        self.budget = None if budget is None else self.setup.amount(budget, "budget")
        self._declared = settings.get("classes", self._declared)
