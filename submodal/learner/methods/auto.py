"""The default method."""

from __future__ import annotations

from typing import Any

from submodal.learner.methods.base import Method, State
from submodal.learner.methods.psi import selected
from submodal.prediction.predict import predict
from submodal.prediction.result import Prediction
from submodal.selection.problem import Picks


class Auto(Method):
    """Chooses as ``select`` does, and predicts as ``predict`` does."""

    name = "auto"

    def choose(self, state: State) -> Picks:
        return selected(state)

    def predict(self, labels: dict[Any, Any], classes: list[Any] | None) -> Prediction:
        return predict(self.gamma, labels)
