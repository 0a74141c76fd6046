"""The files of submodal 0.1.0, read as journals."""

from __future__ import annotations

import hashlib
import math
from pathlib import Path
from typing import Any

import numpy as np

from submodal._inputs.classes import is_missing
from submodal._util.arrays import Floats
from submodal._util.atomic import replacing
from submodal.storage import archive, locks
from submodal.storage.database import NotSQLite
from submodal.storage.documents import Document, encode
from submodal.storage.errors import File, Refusal, refusing
from submodal.storage.journal import Event, Journal, identify
from submodal.storage.values import load, load_all

SETTINGS = {"psi": ["slack"], "ral": ["strategy", "model", "features"]}


def read(path: File) -> Journal:
    old = archive.read(path)
    with refusing(path, "learner"):
        events = _events(old)
        setup = {
            **{key: old[key] for key in ("method", "seed", "gamma")},
            "settings": {key: old[key] for key in SETTINGS[old["method"]]},
            "costs": {"price": _prices(old), "priced": old["priced"]},
        }
        return Journal.restored("learner", identify("learner", setup), setup, events)


def upgrade(path: File, journal: Journal) -> None:
    """Rewrite the file in today's format, so that this journal can be saved to it."""
    with locks.holding(Path(path).resolve(), "upgrade"):
        try:
            journal.save(path)  # another process may have been quicker
        except NotSQLite:
            try:
                old = read(path)
            except Refusal as error:
                raise Refusal(f"{error}. It was left as it is; save under another name") from None
            if old.identity != journal.identity and any(event.get("nodes") for event in old.events):
                raise journal.clash(path, old.identity) from None
            with replacing(path) as temporary:
                old.save(temporary)


def _events(old: Document) -> list[Event]:
    nodes = load_all(old["gamma"]["nodes"])

    def named(places: list[Any]) -> list[Any]:
        if len(set(places)) < len(places) or not all(type(i) is int and 0 <= i < len(nodes) for i in places):
            raise ValueError("it lists a node twice, or one that does not exist")
        return [nodes[place] for place in places]

    labeled, labels = (
        named([place for place, _ in old["labels"]]),
        [load(value) for _, value in old["labels"]],
    )
    if any(map(is_missing, labels)):
        raise ValueError("it holds an impossible label")
    events: list[Event] = [
        {"kind": "start", "settings": {"budget": old["budget"]}},
        {"kind": "ask", "nodes": named(old["asked"])},
        {"kind": "tell", "nodes": labeled, "labels": labels, "by": None, "knew": []},
        {"kind": "skip", "nodes": named(old["skipped"])},
    ]
    # Everyone who reads the file gives its events the same ids, so that they merge.
    ids = (hashlib.sha256(encode(event)[0].encode()).hexdigest()[:16] for event in events)
    return [event | {"id": name, "time": None} for event, name in zip(events, ids, strict=True)]


def _prices(old: Document) -> Floats:
    """Version 1 gave the constructor's labels no price. Where every other node costs 1, so do they."""
    unlabeled = np.delete(old["price"], [place for place, _ in old["labels"]])
    return old["price"] if old["priced"] or math.inf in unlabeled else np.ones(len(old["price"]))
