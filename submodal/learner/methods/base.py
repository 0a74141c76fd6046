"""What a learner's method is given, and what it must provide."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from submodal._inputs.labels import UNKNOWN, Coded
from submodal._util.arrays import Floats
from submodal.gamma.base import Gamma
from submodal.prediction.predict import predict
from submodal.prediction.result import Prediction
from submodal.selection.problem import Picks, Problem


@dataclass(frozen=True, eq=False)
class State:
    """All that a choice may depend on. Nodes are positions, and amounts are costs or numbers of nodes."""

    gamma: Gamma
    known: Coded  # the labels so far; its classes are those that some label has
    asked: Picks  # in order, whether answered, skipped or pending
    pending: Picks
    price: Floats  # infinite for a node that cannot be asked, or not again
    amount: float  # the most that this choice may cost
    spent: float
    planned: float | None  # what ``spent`` will be in the end, if a budget tells
    seed: int

    @cached_property
    def problem(self) -> Problem:
        """The choice as a selection problem, in which the pending nodes count as labelled."""
        expected = self.known.codes != UNKNOWN
        expected[self.pending] = True
        return Problem(self.gamma.solver, expected, self.price, self.amount)

    def rng(self) -> np.random.Generator:
        """New draws for each choice, with no random state to save."""
        return np.random.default_rng([self.seed, len(self.asked)])


class Method(ABC):
    """Chooses nodes and predicts, on one Γ.

    Every result depends on the arguments alone, so that a learner that was loaded asks what an unbroken
    one would. A method may keep what it has computed, but only to save time.
    """

    name: ClassVar[str]

    def __init__(self, gamma: Gamma) -> None:
        self.gamma = gamma

    @abstractmethod
    def choose(self, state: State) -> Picks:
        """Distinct nodes whose prices fit ``state.amount``. At least one node does fit."""

    def batch(self, state: State, allowance: float) -> float:
        """How much ``run`` should ask next, when it was given ``allowance`` and has ``state.amount`` left.

        Both are infinite where no budget is known. The learner rounds it up to a whole node,
        and cuts it down to what is left.
        """
        return math.inf

    def predict(self, labels: Coded) -> Prediction:
        """A class for every node, from labels that are coded by the declared classes, if any."""
        return predict(self.gamma, labels)

    def dump(self) -> dict[str, Any]:
        """The settings as JSON, with arrays and CSR matrices anywhere in it."""
        return {}

    @classmethod
    def load(cls, gamma: Gamma, entry: dict[str, Any], classifier: Any) -> Self:
        """The method that ``dump`` describes. ``classifier`` is what the user gave to ``Learner.load``."""
        return cls(gamma)
