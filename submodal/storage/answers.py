"""Every answer that was given for each node, and which of them stand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from submodal.storage.journal import Event


@dataclass(slots=True)
class Answer:
    label: Any
    by: str | None
    event: str
    time: float | None
    status: str = "stands"  # or "corrected", "withdrawn" or "repeated"


class Answers:
    """Folds the events "tell" (nodes, labels, by, knew) and "forget" (nodes, knew).

    ``knew`` lists the earlier events on those nodes that the writer had seen. An answer corrects those
    that were given under its name, and the nameless ones that it knew. Any others stand beside it.
    """

    def __init__(self) -> None:
        self.history: dict[Any, list[Answer]] = {}
        self.labels: dict[Any, Any] = {}  # the newest answer that stands
        self.counts: Counter[Any] = Counter()  # how many labels each class has
        self.conflicts: dict[Any, list[Any]] = {}  # the classes that stand, where there are several

    def events_on(self, nodes: Iterable[Hashable]) -> set[str]:
        return {answer.event for node in nodes for answer in self.history.get(node, ())}

    def tell(self, event: Event) -> None:
        by, knew = event["by"], set(event["knew"])
        for node, label in zip(event["nodes"], event["labels"], strict=True):
            answer, earlier = Answer(label, by, event["id"], event["time"]), self.history.setdefault(node, [])
            own = [old for old in earlier if old.by == by and old.status != "repeated"]
            if any(old.label == label for old in own) and not any(old.event in knew for old in own):
                answer.status = "repeated"  # an old script that is run again must not undo a correction
            else:
                for old in earlier:
                    if old.status == "stands" and (old.event in knew if old.by is None else old.by == by):
                        old.status = "corrected"
            earlier.append(answer)
            self._weigh(node)

    def forget(self, event: Event) -> None:
        knew = set(event["knew"])
        for node in event["nodes"]:
            for old in self.history.get(node, ()):
                if old.status == "stands" and old.event in knew:
                    old.status = "withdrawn"
            self._weigh(node)

    def _weigh(self, node: Hashable) -> None:
        standing = [answer.label for answer in self.history.get(node, ()) if answer.status == "stands"]
        if node in self.labels:
            self.counts[old := self.labels[node]] -= 1
            if not self.counts[old]:
                del self.counts[old]
        if standing:
            self.counts[standing[-1]] += 1
            self.labels[node] = standing[-1]
        else:
            self.labels.pop(node, None)
        if len(classes := list(dict.fromkeys(standing))) > 1:
            self.conflicts[node] = classes
        else:
            self.conflicts.pop(node, None)
