"""Relational active learning (Kuwadekar and Neville, 2011): models, resampling, strategies, evaluation.

To label a network, use ``submodal.Learner(graph, method="ral")``.
"""

from submodal.relational.active.strategies import STRATEGIES, Strategy
from submodal.relational.active.utility import wdd
from submodal.relational.data.generator import PRESETS, LabeledNetwork, autocorrelation, latent_groups
from submodal.relational.data.resampling import Resample, resample
from submodal.relational.evaluation import ceiling_auc, learning_curves
from submodal.relational.models.rdn import RDN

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
