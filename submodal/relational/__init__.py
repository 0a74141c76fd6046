"""Relational active learning (Kuwadekar and Neville, 2011): models, resampling, strategies, evaluation.

To label a network, use ``submodal.Learner(graph, method="ral")``.
"""

from submodal.relational.evaluation import ceiling_auc, learning_curves
from submodal.relational.generator import PRESETS, LabeledNetwork, autocorrelation, latent_groups
from submodal.relational.rdn import RDN
from submodal.relational.resampling import Resample, resample
from submodal.relational.strategies import STRATEGIES, Strategy
from submodal.relational.utility import wdd

__all__ = [
    "PRESETS",
    "RDN",
    "STRATEGIES",
    "LabeledNetwork",
    "Resample",
    "Strategy",
    "autocorrelation",
    "ceiling_auc",
    "latent_groups",
    "learning_curves",
    "resample",
    "wdd",
]
