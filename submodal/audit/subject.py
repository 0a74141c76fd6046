"""The prediction that an audit judges, frozen, and the random numbers that go with it."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable, Iterable, Mapping, Sized
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from submodal._inputs.align import align_numbers
from submodal._inputs.columns import label_columns, pairs_in
from submodal._inputs.frames import as_pandas, is_frame, is_series
from submodal._inputs.labels import encode_all, read_answers
from submodal._inputs.nodes import Nodes
from submodal._util.arrays import Floats, Ints, Mask
from submodal.prediction.result import Prediction
from submodal.storage.documents import Document

SHUFFLE, COINS = range(2)  # independent streams of random numbers


@dataclass(frozen=True, eq=False)
class Subject:
    """``codes[i]`` is the place in ``classes`` of node i's predicted class."""

    nodes: Nodes
    classes: list[Any]
    codes: Ints
    given: Mask  # the labels that were known, and are taken to be right
    scores: Floats | None
    calibrated: bool

    @classmethod
    def read(cls, prediction: Any, scores: Any, labeled: Iterable[Hashable] | None) -> Subject:
        if isinstance(prediction, Prediction):
            nodes, classes = Nodes(prediction.nodes), list(prediction.classes)
            codes, given = prediction._codes.copy(), prediction._given.copy()
            sure = prediction.confidence.copy()
        else:
            nodes = _nodes_of(prediction)
            codes, classes = encode_all(nodes, prediction, "prediction")
            given, sure = np.zeros(len(codes), dtype=bool), None
        if labeled is not None and _has_classes(nodes, labeled):  # they overrule the prediction
            known = read_answers(nodes, labeled, classes)
            classes = list(dict.fromkeys([*classes, *known.values()]))
            code_of = {label: code for code, label in enumerate(classes)}
            codes = codes.astype(np.int64)  # a copy, with room for new classes
            codes[list(known)], given[list(known)] = [code_of[label] for label in known.values()], True
        elif labeled is not None:
            given |= nodes.mask(labeled)
        if scores is not None:
            sure = align_numbers(nodes, scores, "scores")
            if len(missing := np.flatnonzero(np.isnan(sure) & ~given)):
                raise ValueError(
                    f"scores must give every predicted node a number, but {len(missing):,} have none, "
                    f"such as {nodes.nodes[missing[0]]!r}; give those the lowest score"
                )
            sure[given] = 1
        return cls(
            nodes, classes, codes, given, sure, scores is None and getattr(prediction, "calibrated", False)
        )

    def dump(self) -> Document:
        entry = {field.name: getattr(self, field.name) for field in fields(self)}
        return entry | {"nodes": list(self.nodes.nodes)}

    @classmethod
    def load(cls, entry: Document) -> Subject:
        codes, given, scores = entry["codes"], entry["given"], entry["scores"]
        subject = cls(Nodes(entry["nodes"]), entry["classes"], codes, given, scores, entry["calibrated"])
        if {len(part) for part in (codes, given, codes if scores is None else scores)} != {subject.size}:
            raise ValueError("its prediction does not have one entry for each node")
        if not 0 <= codes.min() <= codes.max() < len(subject.classes):
            raise ValueError("its prediction names a class that it does not list")
        return subject

    @property
    def size(self) -> int:
        return len(self.nodes.nodes)

    @cached_property
    def unlabeled(self) -> Ints:
        return np.flatnonzero(~self.given)

    def key(self, seed: int) -> int:
        """What fixes the draw. It takes in the prediction, so one seed draws afresh for a retrained model."""
        digest = hashlib.sha256(str(seed).encode())
        digest.update(self.codes.astype("<i4").tobytes() + self.given.tobytes())
        if self.scores is not None:
            with np.errstate(over="ignore"):
                digest.update(self.scores.astype("<f4").tobytes())
        return int.from_bytes(digest.digest()[:16])

    def shuffled(self, key: int) -> Ints:
        """The unlabelled nodes in a random order."""
        return self.unlabeled[np.argsort(_bits(key, SHUFFLE, len(self.unlabeled)))]

    def surest_first(self, key: int) -> Ints:
        """The unlabelled nodes by falling score, with ties in a random order."""
        order = self.shuffled(key)
        return order if self.scores is None else order[np.argsort(-self.scores[order], kind="stable")]


def coins(key: int, count: int) -> Floats:
    """Uniform numbers between 0 and 1."""
    return (_bits(key, COINS, count) >> 11) * 2.0**-53


def _bits(key: int, stream: int, count: int) -> np.ndarray:
    # NumPy promises these bits for good, which it does not for a Generator's methods. Saved audits need that.
    return np.random.PCG64([stream, key]).random_raw(count)


def _has_classes(nodes: Nodes, labeled: Any) -> bool:
    """Whether a set of nodes comes as labels, and not as a list, a mask or a column of ids."""
    if is_frame(labeled):
        return bool(label_columns(list(as_pandas(labeled).columns))[1])
    if is_series(labeled) and labeled.dtype != bool:
        return nodes.named(nodes.positions(labeled)) != labeled.tolist()
    return isinstance(getattr(labeled, "labels", labeled), Mapping)


def _nodes_of(prediction: Any) -> Nodes:
    ids: Any = None
    if is_frame(prediction) or is_series(prediction):
        ids = pairs_in(prediction, "prediction")[0]
    elif isinstance(labels := getattr(prediction, "labels", prediction), Mapping):
        ids = prediction = list(labels)
    if not isinstance(prediction, Sized) or isinstance(prediction, str | bytes) or not len(prediction):
        raise ValueError(
            "prediction must be a result of predict, a mapping {node: class} or a sequence of classes, "
            f"with at least one node; got {prediction!r:.60}"
        )
    return Nodes(range(len(prediction)) if ids is None else ids)
