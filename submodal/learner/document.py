"""A learner's setup as a document, and back."""

from __future__ import annotations

from typing import Any

import numpy as np

from submodal._util.arrays import Ints
from submodal._util.scalars import whole
from submodal.gamma.base import Gamma
from submodal.learner.gammas import CODE, dump_gamma, load_gamma
from submodal.learner.ledger import Setup
from submodal.learner.methods.registry import method_class
from submodal.storage.documents import Document
from submodal.storage.errors import NeedsCode
from submodal.storage.values import load_all


def dump_setup(setup: Setup) -> Document:
    return {
        "method": setup.method.name,
        "settings": setup.method.dump(),
        "seed": setup.seed,
        "gamma": dump_gamma(setup.gamma),
        "costs": {"price": setup.price, "priced": setup.priced},
    }


def load_setup(document: Document, gamma: Gamma | None, classifier: Any) -> Setup:
    gamma, places = _gamma(document["gamma"], gamma)
    price = np.empty(len(places))
    price[places] = document["costs"]["price"].reshape(len(places))
    if not (price > 0).all():
        raise ValueError("it holds an impossible price")
    if classifier is not None and document["method"] != "ral":
        raise NeedsCode("this learner has no local model; leave out classifier=")
    method = method_class(document["method"]).load(gamma, document["settings"], classifier)
    return Setup(method, whole(document["seed"], "seed"), price, bool(document["costs"]["priced"]))


def _gamma(entry: Document, given: Gamma | None) -> tuple[Gamma, Ints]:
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
    return given, given.locate(nodes)
