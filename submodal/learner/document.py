"""A learner's state as a document, and back."""

from __future__ import annotations

from typing import Any

import numpy as np

from submodal._inputs.labels import is_missing
from submodal._util.arrays import Ints
from submodal.gamma.base import Gamma, require_gamma
from submodal.learner.gammas import CODE, dump_gamma, load_gamma
from submodal.learner.ledger import Ledger, Setup
from submodal.learner.methods.registry import method_class
from submodal.storage import archive
from submodal.storage.archive import File, NeedsCode
from submodal.storage.values import dump, load, load_all


def save(path: File, setup: Setup, ledger: Ledger) -> None:
    document = {
        "method": setup.method.name,
        "seed": setup.seed,
        "budget": ledger.budget,
        "priced": ledger.priced,
        "price": ledger.price,
        "asked": ledger.asked,
        "skipped": list(ledger.skipped),
        "labels": [[place, dump(value)] for place, value in ledger.labels.items()],
        "gamma": dump_gamma(setup.method.gamma),
        **setup.method.dump(),
    }
    archive.write(path, document)


def restore(path: File, gamma: Gamma | None, classifier: Any) -> tuple[Setup, Ledger]:
    gamma = None if gamma is None else require_gamma(gamma)
    with archive.reading(path) as document:
        gamma, places = _gamma(document["gamma"], gamma)
        method = method_class(document["method"]).load(gamma, document, classifier)
        return Setup(method, document["seed"]), _ledger(document, places)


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
