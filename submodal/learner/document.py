"""A learner's state as a document, and back."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import numpy as np

from submodal._inputs.labels import is_missing
from submodal._util.arrays import Ints
from submodal.gamma.base import Gamma, require_gamma
from submodal.learner.gammas import CODE, dump_gamma, load_gamma
from submodal.learner.ledger import Ledger, Setup
from submodal.relational.active.strategies import Strategy
from submodal.relational.data.attributes import Attributes, Encoder
from submodal.relational.data.network import Network, graph_cut
from submodal.relational.data.pool import Pool
from submodal.relational.models.rdn import RDN
from submodal.storage import archive
from submodal.storage.archive import File, NeedsCode
from submodal.storage.values import dump, dump_all, load, load_all


def save(path: File, setup: Setup, ledger: Ledger) -> None:
    document = {
        "method": "psi" if setup.pool is None else "ral",
        "seed": setup.seed,
        "slack": setup.slack,
        "budget": ledger.budget,
        "priced": ledger.priced,
        "price": ledger.price,
        "asked": ledger.asked,
        "skipped": list(ledger.skipped),
        "labels": [[place, dump(value)] for place, value in ledger.labels.items()],
        "gamma": dump_gamma(setup.gamma),
    }
    if setup.pool is not None:
        model = setup.model.get_params()
        model["local"] = model["local"] if isinstance(model["local"], str) else {CODE: repr(model["local"])}
        document |= {"strategy": asdict(setup.strategy), "model": model, "features": _features(setup.pool)}
    archive.write(path, document)


def restore(path: File, gamma: Gamma | None, classifier: Any) -> tuple[Setup, Ledger]:
    gamma = None if gamma is None else require_gamma(gamma)
    classifier = None if classifier is None else RDN(classifier).local
    with archive.reading(path) as document:
        gamma, places = _gamma(document["gamma"], gamma)
        pool, strategy, model = None, Strategy(), RDN()
        if {"psi": False, "ral": True}[document["method"]]:
            pool, strategy = _pool(gamma, document["features"]), Strategy(**document["strategy"])
            model = RDN(**document["model"] | {"local": _local(document["model"]["local"], classifier)})
        return Setup(gamma, pool, strategy, model, document["slack"], document["seed"]), _ledger(
            document, places
        )


def _gamma(entry: dict[str, Any], given: Gamma | None) -> tuple[Gamma, Ints]:
    """The Γ, and the position in it of each saved node."""
    if entry["kind"] != CODE:
        if given is not None:
            raise NeedsCode("this file holds its own Γ; leave out gamma=")
        return load_gamma(entry), np.arange(len(entry["nodes"]))
    if given is None:
        raise NeedsCode(
            f"this learner's Γ is your own code ({entry['name']}); pass it as load(path, gamma=...)"
        )
    nodes = load_all(entry["nodes"])
    if strays := set(nodes) ^ set(given.nodes):
        raise NeedsCode(f"gamma must have the saved nodes, but only one has {min(strays, key=repr)!r}")
    return given, given.positions(nodes)


def _local(saved: Any, classifier: Any) -> Any:
    if isinstance(saved, str):
        if classifier is not None:
            raise NeedsCode(f"this learner uses the local model {saved!r}; leave out classifier=")
        return saved
    if classifier is None:
        raise NeedsCode(
            f"this learner uses the classifier {saved[CODE]}; pass it as load(path, classifier=...)"
        )
    return classifier


def _ledger(document: dict[str, Any], places: Ints) -> Ledger:
    def moved(saved: list[Any]) -> list[int]:
        if len(set(saved)) < len(saved) or not all(type(i) is int and 0 <= i < len(places) for i in saved):
            raise ValueError("it lists a node twice, or one that does not exist")
        return places[saved].tolist()

    price, asked = np.empty(len(places)), moved(document["asked"])
    price[places] = document["price"].reshape(len(places))
    values = [load(value) for _, value in document["labels"]]
    if not (price > 0).all() or np.isinf(price[asked]).any() or any(map(is_missing, values)):
        raise ValueError("it holds an impossible price or label")
    labels = dict(zip(moved([place for place, _ in document["labels"]]), values, strict=True))
    skipped = dict.fromkeys(moved(document["skipped"]))
    return Ledger(price, bool(document["priced"]), document["budget"], asked, labels, skipped)


def _features(pool: Pool) -> dict[str, Any]:
    encoder = pool.encoder
    return {
        "values": pool.network.attributes.values,
        "names": dump_all(encoder.names),
        "levels": [[dump(name), dump_all(levels)] for name, levels in encoder.levels.items()],
        **{part: getattr(encoder, part) for part in ("shift", "scale", "arity")},
    }


def _pool(gamma: Gamma, entry: dict[str, Any]) -> Pool:
    graph, values, arity = graph_cut(gamma), entry["values"], entry["arity"]
    if values.shape != (len(graph.nodes), *arity.shape) or not np.isfinite(values.data).all():
        raise ValueError("its features do not fit its graph")
    levels = {load(name): load_all(levels) for name, levels in entry["levels"]}
    encoder = Encoder(load_all(entry["names"]), levels, entry["shift"], entry["scale"], arity)
    return Pool(graph, Network.of(graph.adjacency, Attributes.of(values, arity)), encoder)
