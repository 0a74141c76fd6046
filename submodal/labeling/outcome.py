"""What a job leaves behind."""

from __future__ import annotations

import html
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from submodal._util.arrays import Floats
from submodal._util.display import Result

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Outcome(Result):
    """A class for every node, and the guarantee that goes with just these classes.

    Attributes:
        labels: ``{node: class}`` for every node.
        checked: The part of ``labels`` that people gave.
        probability: The chance of each predicted class, in the order of ``labels``, if it is known.
        statement: The guarantee, in one sentence.
        slips: The answers that are worth a second look, as from ``Prediction.slips``.
    """

    labels: dict[Any, Any]
    checked: dict[Any, Any]
    probability: Floats | None
    statement: str
    slips: pd.DataFrame | None = None

    def to_frame(self) -> pd.DataFrame:
        """One row for each node. ``recheck`` is the class that the others suggest for a likely slip."""
        import pandas as pd

        checked = np.array([node in self.checked for node in self.labels])
        frame = pd.DataFrame({"node": list(self.labels), "label": list(self.labels.values())})
        if self.probability is not None:
            frame["probability"] = np.where(checked, 1.0, self.probability)
        frame["checked"] = checked
        if self.slips is not None:
            suggested = dict(zip(self.slips["node"], self.slips["suggested"], strict=True))
            frame["recheck"] = pd.Series([suggested.get(node) for node in self.labels], dtype=object)
        return frame

    def _summary(self) -> dict[str, object]:
        return {"nodes": len(self.labels), "checked": len(self.checked)}

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self.statement)}</p>{super()._repr_html_()}"
