"""Relational active learning."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np

from submodal._inputs.labels import Coded
from submodal.gamma.base import Gamma
from submodal.learner.methods.base import Method, State
from submodal.prediction.result import Prediction
from submodal.relational.active.strategies import Round, Strategy, require_strategy
from submodal.relational.data.attributes import Attributes
from submodal.relational.data.encoder import Encoder
from submodal.relational.data.graph import AttributedGraph, graph_cut
from submodal.relational.data.pool import Pool
from submodal.relational.models.rdn import RDN, require_rdn
from submodal.selection.problem import Picks
from submodal.storage.errors import NeedsCode
from submodal.storage.values import dump, dump_all, load, load_all

BATCHES = 5  # as in the paper
GROWTH = 4  # without a budget, a batch adds a quarter to what was spent


class Ral(Method):
    """Asks by a ``Strategy``, and predicts by a relational dependency network."""

    name = "ral"

    def __init__(self, pool: Pool, strategy: Strategy, model: RDN) -> None:
        super().__init__(pool.gamma)
        self.pool, self.strategy, self.model = pool, strategy, model

    @classmethod
    def read(cls, graph: Any, features: Any, strategy: Strategy | str | None, model: Any) -> Self:
        """From the arguments of ``Learner``. None stands for the default."""
        strategy = require_strategy("doubt" if strategy is None else strategy)
        return cls(Pool.read(graph, features), strategy, require_rdn(model))

    def choose(self, state: State) -> Picks:
        return Round(self.strategy, self.model, self.pool, state.known, state.problem, state.rng()).choose()

    def batch(self, state: State, allowance: float) -> float:
        """A share of all that will have been spent, which is the same for a run that is resumed."""
        return state.spent / GROWTH if state.planned is None else state.planned / BATCHES

    def predict(self, labels: Coded) -> Prediction:
        return self.fit(labels).predict()

    def fit(self, labels: Coded) -> RDN:
        """The model that ``Learner.fit`` returns."""
        return replace(self.model)._fit(self.pool, labels)

    def dump(self) -> dict[str, Any]:
        model = self.model.get_params()
        model["local"] = model["local"] if isinstance(model["local"], str) else {"code": repr(model["local"])}
        return {"strategy": asdict(self.strategy), "model": model, "features": _dump_features(self.pool)}

    @classmethod
    def load(cls, gamma: Gamma, entry: dict[str, Any], classifier: Any) -> Self:
        """``entry`` may also be the whole document of a version 1 file."""
        model = RDN(**entry["model"] | {"local": _local(entry["model"]["local"], classifier)})
        return cls(_load_pool(gamma, entry["features"]), Strategy(**entry["strategy"]), model)


def _local(saved: Any, classifier: Any) -> Any:
    if isinstance(saved, str):
        if classifier is not None:
            raise NeedsCode(f"this learner uses the local model {saved!r}; leave out classifier=")
        return saved
    if classifier is None:
        raise NeedsCode(
            f"this learner uses the classifier {saved['code']}; pass it as load(path, classifier=...)"
        )
    try:
        return RDN(classifier).local
    except ValueError as error:  # the fault is the argument's, and not the file's
        raise NeedsCode(str(error)) from None


def _dump_features(pool: Pool) -> dict[str, Any]:
    encoder = pool.encoder
    return {
        "values": pool.graph.attributes.values,
        "table": encoder.table and encoder.table.dump(),
        "names": dump_all(encoder.names),
        "levels": [[dump(name), dump_all(levels)] for name, levels in encoder.levels.items()],
        **{part: getattr(encoder, part) for part in ("shift", "scale", "arity")},
    }


def _load_pool(gamma: Gamma, entry: dict[str, Any]) -> Pool:
    graph, values, arity = graph_cut(gamma), entry["values"], entry["arity"]
    if values.shape != (len(graph.nodes), *arity.shape) or not np.isfinite(values.data).all():
        raise ValueError("its features do not fit its graph")
    levels = {load(name): load_all(levels) for name, levels in entry["levels"]}
    table = None
    if entry.get("table"):  # version 1 has none
        from submodal.features.table import Table

        table = Table.load(entry["table"])
    encoder = Encoder(load_all(entry["names"]), entry["shift"], entry["scale"], arity, table, levels)
    return Pool(graph, AttributedGraph.of(graph.adjacency, Attributes(values, arity)), encoder)
