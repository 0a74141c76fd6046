"""Pictures of selections, predictions, bounds and experiments. Drawing needs matplotlib.

Each function draws on ``ax``, or on a new pyplot figure, and returns the axes.
"""

from submodal.plot.curves import bound_curve, learning_curves, psi_curve
from submodal.plot.graphs import prediction, selection
from submodal.plot.placement import layout

__all__ = ["bound_curve", "layout", "learning_curves", "prediction", "psi_curve", "selection"]
