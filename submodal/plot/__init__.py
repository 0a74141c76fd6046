"""Pictures of selections, predictions, bounds and experiments. Drawing needs matplotlib.

Each function draws on ``ax``, or on a new pyplot figure, and returns the axes.
"""

from submodal.plot.audits import audit_costs
from submodal.plot.curves import bound_curve, learning_curves, psi_curve
from submodal.plot.graphs import confidence, prediction, selection
from submodal.plot.placement import layout

__all__ = [
    "audit_costs",
    "bound_curve",
    "confidence",
    "layout",
    "learning_curves",
    "prediction",
    "psi_curve",
    "selection",
]
