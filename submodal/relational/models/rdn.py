"""The relational dependency network, for users."""

from __future__ import annotations

from dataclasses import fields, replace
from typing import Any, Self

import numpy as np
from scipy.sparse.csgraph import connected_components

from submodal._inputs.labels import UNKNOWN, Coded, Labels, encode
from submodal._util.arrays import Floats, Ints
from submodal.gamma.base import Gamma
from submodal.prediction.result import Prediction, from_proba
from submodal.relational.data.pool import Pool
from submodal.relational.models.conditional import Linear
from submodal.relational.models.inference import given_known, smoothed_shares
from submodal.relational.models.recipe import Recipe, infer, learn


class RDN(Recipe):
    """A relational dependency network: one model p(y_i | x_i, the neighbours' classes) for all nodes.

    ``fit`` maximises the expected pseudolikelihood of the known labels by EM. Edge weights are not used.

    Args:
        local: "logistic", "bayes" (naive Bayes), "tree", or a scikit-learn classifier, which is cloned.
        inference: "mean-field" or "gibbs".
        maxent: Shift the predictions so that each class keeps its share of the training labels.
            Without this, few labels often spread one class over the whole network.
        em_steps: Rounds of EM. With 0 the model learns from labelled neighbours only.
        sweeps: Passes over the nodes in inference. By default 10 for mean field and 2,000 for Gibbs.
        burn_in: Gibbs sweeps that are discarded before those.
        homophily: The prior mean of the logistic model's weight on like neighbours.
        seed: Fixes all the random draws.

    >>> from submodal.relational import RDN, latent_groups
    >>> train, test = latent_groups(seed=0), latent_groups(seed=1)
    >>> model = RDN().fit(train.graph, dict(enumerate(train.labels[:60].tolist())), train.features)
    >>> model.predict()
    Prediction(method='rdn', nodes=250, given=60, unreached=0, classes=[0, 1])
    >>> model.predict_proba(test.graph, features=test.features).shape
    (250, 2)
    """

    def fit(self, graph: Any, labels: Labels, features: Any = None) -> Self:
        """Learn from a partly labelled graph, in any form that ``GraphCut`` takes.

        ``features`` is an array or sparse matrix in the order of the nodes, a data frame or mapping
        indexed by node, or the names of networkx node attributes.
        """
        pool = Pool.read(graph, features)
        return self._fit(pool, encode(pool.gamma, labels))

    def predict(self, graph: Any = None, labels: Labels | None = None, features: Any = None) -> Prediction:
        """Infer all the classes jointly, with ``labels`` held fixed. No graph means the training graph."""
        pool, codes = self._case(graph, labels, features)
        network = pool.network
        marginals = infer(self, self.local_, network, codes, self.shares_, np.random.default_rng(self.seed))
        unreached = None
        if not len(network.attributes.arity) and (codes != UNKNOWN).any():
            component = connected_components(network.adjacency, directed=False)[1]
            unreached = ~np.isin(component, component[codes != UNKNOWN])
        return from_proba(pool.gamma.nodes, Coded(codes, self.classes_), marginals.T, "rdn", unreached)

    def predict_proba(self, graph: Any = None, labels: Labels | None = None, features: Any = None) -> Floats:
        """The probabilities of ``predict``: a row for each node and a column for each of ``classes_``."""
        return self.predict(graph, labels, features).proba

    def conditional_proba(
        self, graph: Any = None, labels: Labels | None = None, features: Any = None
    ) -> Floats:
        """p(y_i | x_i, the neighbours in ``labels``) for each node, whose own label is not used."""
        pool, codes = self._case(graph, labels, features)
        return given_known(self.local_, pool.network, codes, len(self.classes_)).T

    @property
    def intercept_(self) -> Floats:
        """For the logistic and naive Bayes models: each class's score where all else is 0."""
        return self._linear().intercept

    @property
    def coef_(self) -> Floats:
        """Class × coded attribute: the weights in the scores."""
        return self._linear().weights.T

    @property
    def coupling_(self) -> Floats:
        """Class × neighbours' class: the weight of their share (logistic) or number (naive Bayes)."""
        return self._linear().coupling.T

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings, as scikit-learn's ``clone`` expects."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        """Change settings. Those of inference take effect at once, and the others at the next ``fit``."""
        if unknown := settings.keys() - self.get_params().keys():
            raise ValueError(f"unknown setting {min(unknown)!r}; choose from {', '.join(self.get_params())}")
        vars(self).update(replace(self, **settings).get_params())
        return self

    def _fit(self, pool: Pool, known: Coded) -> Self:
        codes, classes = known
        if not classes:
            raise ValueError("no label is known; give at least one, as {node: class}")
        self.local_ = learn(self, pool.network, codes, len(classes), np.random.default_rng(self.seed))
        self.classes_, self.shares_ = classes, smoothed_shares(codes, len(classes))
        self._training = pool, codes
        return self

    def _linear(self) -> Linear:
        if not isinstance(model := getattr(self, "local_", None), Linear):
            raise AttributeError("only a fitted logistic or naive Bayes model has coefficients")
        return model

    def _case(self, graph: Any, labels: Labels | None, features: Any) -> tuple[Pool, Ints]:
        if not hasattr(self, "local_"):
            raise ValueError("the model is not fitted; call fit(graph, labels) first")
        pool, codes = self._training
        if graph is not None:
            pool = Pool.read(graph, features, pool.encoder)
            codes = np.full(len(pool.network), UNKNOWN)
        elif features is not None:
            raise ValueError("new features need their graph too")
        return pool, codes if labels is None else codes_among(self.classes_, pool.gamma, labels)


def codes_among(classes: list[Any], gamma: Gamma, labels: Labels) -> Ints:
    """The labels as places in the ``classes`` of a training network."""
    given = encode(gamma, labels)
    if new := [value for value in given.classes if value not in classes]:
        raise ValueError(f"the class {new[0]!r} is not among the training classes {classes}")
    return np.array([*map(classes.index, given.classes), UNKNOWN])[given.codes]


def require_rdn(model: Any) -> RDN:
    """An unfitted copy of an RDN, or the RDN around a local model. None gives the default."""
    if isinstance(model, RDN):
        return replace(model)
    return RDN() if model is None else RDN(model)
