"""The relational dependency network, for users."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import fields, replace
from typing import Any, Self

import numpy as np

from submodal._inputs.labels import UNKNOWN, Coded, Labels, encode
from submodal._util.arrays import Floats, Ints
from submodal._util.threads import serial
from submodal.prediction.result import Prediction, class_counts, from_proba
from submodal.relational.data.pool import Pool
from submodal.relational.models.conditional import Linear
from submodal.relational.models.em import learn
from submodal.relational.models.recipe import Recipe

LABELS_TO_CALIBRATE = 5  # for each class. With 3, the probabilities on Cora were 18 points off


class RDN(Recipe):
    """A relational dependency network: one model p(y_i | x_i, the neighbours' classes) for all nodes.

    ``fit`` maximises the expected pseudolikelihood of the known labels by EM. Edge weights are not used.

    Args:
        local: "logistic", "bayes" (naive Bayes), "tree", or a scikit-learn classifier, which is cloned.
        inference: "mean-field" or "gibbs".
        maxent: Hold each class's mean probability at the share of the nodes that EM found for it.
            Without this, few labels can spread one class over the whole network. Those shares are
            not imposed on another network.
        em_steps: Rounds of EM. With 0 the model learns from labelled neighbours only.
        sweeps: Passes over the nodes in inference. By default 10 for mean field and 2,000 for Gibbs.
        burn_in: Gibbs sweeps that are discarded before those.
        homophily: A prior that neighbours agree or, if negative, that they differ. It is seldom needed.
        seed: Fixes all the random draws.

    >>> from submodal.relational import RDN, latent_groups
    >>> train, test = latent_groups(seed=0), latent_groups(seed=1)
    >>> model = RDN().fit(train.graph, dict(enumerate(train.labels[:60].tolist())), train.features)
    >>> model.predict()
    Prediction(method='rdn', nodes=250, given=60, unreached=0, classes=[0, 1])
    >>> model.predict_proba(test.graph, features=test.features).shape
    (250, 2)
    """

    def fit(
        self, graph: Any, labels: Labels, features: Any = None, *, classes: Iterable[Hashable] | None = None
    ) -> Self:
        """Learn from a partly labelled graph, in any form that ``GraphCut`` takes.

        Args:
            features: An array or sparse matrix in the order of the nodes, a data frame or mapping
                indexed by node, or the names of networkx or igraph node attributes.
            classes: Every class, as in ``submodal.predict``. One without a label is never predicted.
        """
        pool = Pool.read(graph, features)
        return self._fit(pool, encode(pool.gamma, labels, classes))

    @serial()
    def predict(self, graph: Any = None, labels: Labels | None = None, features: Any = None) -> Prediction:
        """Infer all the classes jointly, with ``labels`` held fixed. No graph means the training graph."""
        pool, known = self._case(graph, labels, features)
        codes, rng = self._learned_codes(known), np.random.default_rng(self.seed)
        proba = self._padded(self._learned.infer(self, pool.graph, codes, rng, elsewhere=graph is not None))
        unreached, component = None, pool.graph.component
        if not len(pool.encoder.arity) and (codes != UNKNOWN).any():
            unreached = ~np.isin(component, component[codes != UNKNOWN])
        calibrated = graph is None and labels is None and self._judged and self.inference == "mean-field"
        return from_proba(pool.gamma.nodes, known, proba, "rdn", unreached, calibrated=calibrated)

    def predict_proba(self, graph: Any = None, labels: Labels | None = None, features: Any = None) -> Floats:
        """The probabilities of ``predict``: a row for each node and a column for each of ``classes_``."""
        return self.predict(graph, labels, features).proba

    def conditional_proba(
        self, graph: Any = None, labels: Labels | None = None, features: Any = None
    ) -> Floats:
        """p(y_i | x_i, the neighbours in ``labels``) for each node, whose own label is not used."""
        pool, known = self._case(graph, labels, features)
        return self._padded(self._learned.given_known(pool.graph, self._learned_codes(known)))

    @property
    def intercept_(self) -> Floats:
        """For the logistic and naive Bayes models: the score of each labelled class where all else is 0."""
        return self._linear().intercept[:, 0]

    @property
    def coef_(self) -> Floats:
        """Class × coded column, or principal component if the logistic model has over 128 columns."""
        return self._linear().weights[:, 0]

    @property
    def coupling_(self) -> Floats:
        """Class × neighbours' class: the weight of their share (logistic) or number (naive Bayes)."""
        return self._linear().coupling

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings, as scikit-learn's ``clone`` expects."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        """Change settings. Those of inference take effect at once, and the others at the next ``fit``."""
        if unknown := settings.keys() - self.get_params().keys():
            raise ValueError(f"unknown setting {min(unknown)!r}; choose from {', '.join(self.get_params())}")
        vars(self).update(replace(self, **settings).get_params())
        return self

    @serial()
    def _fit(self, pool: Pool, known: Coded) -> Self:
        counts = class_counts(known)
        if not counts.any():
            raise ValueError("no label is known; give at least one, as {node: class}")
        self._seen, self._training = np.flatnonzero(counts), (pool, known)
        seen, rng = len(self._seen), np.random.default_rng(self.seed)
        self._learned = learn(self, pool.graph, self._learned_codes(known), seen, rng)
        self.classes_, self.local_ = known.classes, self._learned.local
        self.shares_ = self._padded(self._learned.shares[:, None])[0]
        # Only the logistic model's scale is fitted to hidden labels, which makes its output a probability.
        enough = seen > 1 and bool(counts.sum() >= LABELS_TO_CALIBRATE * seen)
        self._judged = self.local == "logistic" and self.em_steps > 0 and enough
        return self

    def _log_odds(self, pool: Pool, known: Coded) -> Floats:
        """Class × node, given the known neighbours. They are all equal for a class that no label has."""
        odds = np.zeros((len(self.classes_), len(pool.graph)))
        odds[self._seen] = self._learned.log_odds(pool.graph, self._learned_codes(known))
        return odds

    def _learned_codes(self, known: Coded) -> Ints:
        """Codes among the classes that training saw. To the model, a node of any other is unknown."""
        code_of = np.full(len(known.classes) + 1, UNKNOWN)
        code_of[self._seen] = np.arange(len(self._seen))
        return code_of[known.codes]

    def _padded(self, proba: Floats) -> Floats:
        """Node × class, from seen class × node. An unseen class gets its share by add-one smoothing."""
        classes, labels = len(self.classes_), class_counts(self._training[1]).sum()
        padded = np.full((proba.shape[1], classes), 1 / (labels + classes))
        padded[:, self._seen] = proba.T * ((labels + len(self._seen)) / (labels + classes))
        return padded

    def _linear(self) -> Linear:
        if not isinstance(model := getattr(self, "local_", None), Linear):
            raise AttributeError("only a fitted logistic or naive Bayes model has coefficients")
        return model

    def _case(self, graph: Any, labels: Labels | None, features: Any) -> tuple[Pool, Coded]:
        if not hasattr(self, "local_"):
            raise ValueError("the model is not fitted; call fit(graph, labels) first")
        pool, known = self._training
        if graph is not None:
            pool = Pool.read(graph, features, pool)
            known = Coded(np.full(len(pool.graph), UNKNOWN), self.classes_)
        elif features is not None:
            raise ValueError("new features need their graph too")
        return pool, known if labels is None else encode(pool.gamma, labels, self.classes_)


def require_rdn(model: Any) -> RDN:
    """An unfitted copy of an RDN, or the RDN around a local model. None gives the default."""
    if isinstance(model, RDN):
        return replace(model)
    return RDN() if model is None else RDN(model)
