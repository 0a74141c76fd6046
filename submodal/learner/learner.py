"""One ask-and-tell learner for Ψ selection and relational active learning."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from submodal._inputs.labels import UNKNOWN, Coded, Labels, encode, is_missing
from submodal.gamma.base import Gamma
from submodal.learner.ledger import Ledger, Setup
from submodal.learner.methods.base import State
from submodal.learner.methods.registry import make_method
from submodal.prediction.result import Prediction
from submodal.selection.problem import Costs, Picks, pose

if TYPE_CHECKING:
    import pandas as pd

    from submodal.relational import RDN, Strategy
    from submodal.storage.archive import File


class Learner:
    """Asks for labels, remembers the answers, and predicts the rest.

    Each method passes over the other's settings, so ``method`` is all that has to change.

    Args:
        graph: Anything that ``GraphCut`` takes. For "psi", also any Γ.
        method: "psi" asks for the nodes that raise Ψ most. "ral" is relational active learning.
        labels: Labels that are known already. They cost nothing.
        budget: The most nodes that may ever be asked. With ``costs``, the most that they may cost.
        candidates, costs, slack: As in ``select``. Only "psi" uses ``slack``.
        features: For "ral", as in ``relational.RDN.fit``.
        strategy: For "ral", a ``relational.Strategy`` or its name.
        model: For "ral", a ``relational.RDN`` or its local model.
        seed: Fixes the random draws of ``ask``.

    >>> import networkx as nx, submodal as sm
    >>> learner = sm.Learner(nx.path_graph(9), "psi")
    >>> sorted(learner.ask(3))
    [1, 4, 7]
    >>> learner.tell({1: "left", 7: "right"})
    >>> learner.pending, learner.predict().labels[8]
    ([4], 'right')
    """

    def __init__(
        self,
        graph: Any = None,
        method: str | None = None,
        *,
        labels: Labels | None = None,
        budget: float | None = None,
        candidates: Iterable[Hashable] | None = None,
        costs: Costs | None = None,
        slack: float | None = None,
        features: Any = None,
        strategy: Strategy | str | None = None,
        model: Any = None,
        classes: Iterable[Hashable] | None = None,
        seed: int = 0,
    ) -> None:
        chosen = make_method(method, graph, features, slack=slack, strategy=strategy, model=model)
        self._setup = Setup(chosen, seed, None if classes is None else list(classes))
        gamma = chosen.gamma
        known = self._checked({} if labels is None else labels)
        price = pose(gamma, None, gamma.named(list(known)), candidates, costs).price
        self._ledger = Ledger(price, costs is not None, budget, labels=known)
        self._files: set[Path] = set()  # those that it was saved to or loaded from

    def ask(self, budget: float = 1) -> list[Any]:
        """Up to this many new nodes to label, or with ``costs``, nodes that cost up to this much.

        No node is asked twice: those that wait for an answer are in ``pending``. The list is shorter
        when the learner's own budget or its candidates run out.
        """
        return self.gamma.named(self._ask(self._ledger.amount(budget, "budget"), self.budget))

    def tell(self, labels: Labels) -> None:
        """Record ``{node: class}`` for any nodes, asked or not. A new answer replaces an old one.

        None and NaN are no answer, and change nothing. If any entry is refused, none is recorded.
        """
        for place, value in self._checked(labels).items():
            self._ledger.record(place, value)

    def skip(self, nodes: Iterable[Hashable]) -> None:
        """Never ask for these nodes, and stop waiting for them. They are still predicted."""
        places = self.gamma.positions(nodes).tolist()
        if labeled := [place for place in places if place in self._ledger.labels]:
            raise ValueError(
                f"node {self.gamma.nodes[labeled[0]]!r} has a label; forget it before you skip it"
            )
        self._ledger.skipped |= dict.fromkeys(places)

    def forget(self, nodes: Iterable[Hashable]) -> None:
        """Withdraw the labels or skips of these nodes. Those that were asked are pending again."""
        for place in self.gamma.positions(nodes).tolist():
            self._ledger.labels.pop(place, None)
            self._ledger.skipped.pop(place, None)

    def run(
        self,
        oracle: Callable[[Any], Any],
        budget: float | None = None,
        *,
        batch: float | None = None,
        checkpoint: File | None = None,
    ) -> Self:
        """Put the pending nodes and then new ones to ``oracle(node)``, which gives a class, or None to skip.

        Each answer is recorded as it comes, so an exception loses none, and the next run goes on.

        Args:
            budget: The most that this call may put to the oracle. By default, all of the learner's budget.
            batch: How much to ask at once. By default everything for "psi", and a fifth for "ral".
            checkpoint: A file to save to at the start, and after each batch of questions and each answer.
        """
        ledger = self._ledger
        if not callable(oracle):
            raise ValueError("oracle must be a function from a node to its class, such as truth.get")
        if budget is None and ledger.budget is None:
            raise ValueError("give a budget, as run(oracle, budget=50) or Learner(graph, budget=50)")
        limit = None if budget is None else ledger.amount(budget, "budget")
        if batch is not None and not (batch := ledger.amount(batch, "batch")):
            raise ValueError("batch must be more than 0")
        if checkpoint is not None and self._is_foreign(Path(checkpoint)):  # a script restarted after a crash
            raise ValueError(
                f"the checkpoint {str(checkpoint)!r} exists and may hold answers; go on from it with "
                "Learner.load(path), or replace it first with learner.save(path)"
            )
        save = (lambda: None) if checkpoint is None else (lambda: self.save(checkpoint))
        save()  # a file that cannot be written shows before anything is paid
        for places in self._batches(limit, batch):
            save()
            for place in places:
                self._answer(place, oracle(self.gamma.nodes[place]))
                save()
        return self

    def predict(self) -> Prediction:
        """A class for every node: by ``submodal.predict`` for "psi", and by the fitted RDN for "ral"."""
        return self._setup.method.predict(self.labels, self._setup.classes)

    def fit(self) -> RDN:
        """For "ral": the RDN that learns from the labels so far, to apply to other networks."""
        if not hasattr(method := self._setup.method, "fit"):
            raise ValueError(f'the "{method.name}" method fits no model; use predict(), or method="ral"')
        return method.fit(self.labels, self._setup.classes)

    def save(self, path: File) -> None:
        """Write everything to one file. If that fails or is cut short, the old file stays whole."""
        from submodal.learner.document import save

        save(path, self._setup, self._ledger)
        self._files.add(Path(path).resolve())

    @classmethod
    def load(cls, path: File, *, gamma: Gamma | None = None, classifier: Any = None) -> Self:
        """The learner that was saved. A file holds no code, so pass your own Γ or classifier again."""
        from submodal.learner.document import restore

        learner = cls.__new__(cls)
        learner._setup, learner._ledger = restore(path, gamma, classifier)
        learner._files = {Path(path).resolve()}
        return learner

    @property
    def method(self) -> str:
        return self._setup.method.name

    @property
    def gamma(self) -> Gamma:
        """The Γ, or the cut function of the graph."""
        return self._setup.method.gamma

    @property
    def labels(self) -> dict[Any, Any]:
        """A copy of ``{node: class}`` for the labelled nodes."""
        return {self.gamma.nodes[place]: value for place, value in self._ledger.labels.items()}

    @property
    def asked(self) -> list[Any]:
        """Every node that was asked, in order."""
        return self.gamma.named(self._ledger.asked)

    @property
    def pending(self) -> list[Any]:
        """The asked nodes that are neither labelled nor skipped."""
        return self.gamma.named(self._ledger.pending)

    @property
    def skipped(self) -> list[Any]:
        return self.gamma.named(list(self._ledger.skipped))

    @property
    def spent(self) -> float:
        """The number or cost of the nodes that were asked, whether they were answered or not."""
        return self._ledger.cost(self._ledger.asked)

    @property
    def budget(self) -> float | None:
        """The limit on ``spent``, or None. It can be changed."""
        return self._ledger.budget

    @budget.setter
    def budget(self, budget: float | None) -> None:
        self._ledger.budget = None if budget is None else self._ledger.amount(budget, "budget")

    def to_frame(self) -> pd.DataFrame:
        """One row for each node that was asked, labelled or skipped."""
        import pandas as pd

        ledger, asked = self._ledger, set(self._ledger.asked)
        places = list(dict.fromkeys([*ledger.asked, *ledger.labels, *ledger.skipped]))
        status = dict.fromkeys(ledger.skipped, "skipped") | dict.fromkeys(ledger.labels, "labeled")
        return pd.DataFrame(
            {
                "node": self.gamma.named(places),
                "label": pd.Series([ledger.labels.get(place) for place in places], dtype=object),
                "status": [status.get(place, "pending") for place in places],
                "asked": [place in asked for place in places],
            }
        )

    def __repr__(self) -> str:
        ledger = self._ledger
        return (
            f"Learner(method={self.method!r}, nodes={len(self.gamma.nodes)}, labeled={len(ledger.labels)}, "
            f"pending={len(ledger.pending)}, skipped={len(ledger.skipped)}, spent={self.spent:.12g}, "
            f"budget={ledger.budget})"
        )

    @property
    def _known(self) -> Coded:
        return encode(self.gamma, self.labels)

    def _checked(self, labels: Labels) -> dict[int, Any]:
        if not isinstance(labels, Iterable):
            raise ValueError(f"labels must be a mapping {{node: class}}; got {labels!r}")
        codes, classes = encode(self.gamma, labels)
        return {place: classes[codes[place]] for place in np.flatnonzero(codes != UNKNOWN).tolist()}

    def _is_foreign(self, file: Path) -> bool:
        return file.is_file() and file.stat().st_size > 0 and file.resolve() not in self._files

    def _state(self, amount: float, planned: float | None) -> State:
        setup, ledger = self._setup, self._ledger
        amount = min(amount, ledger.left(ledger.budget, ledger.asked))
        history = setup.classes, ledger.asked.copy(), ledger.pending
        return State(
            self.gamma, self._known, *history, ledger.offers, amount, self.spent, planned, setup.seed
        )

    def _ask(self, amount: float, planned: float | None) -> Picks:
        state = self._state(amount, planned)
        picks = self._setup.method.choose(state) if len(state.problem.candidates) else []
        self._ledger.asked += picks
        return picks

    def _batches(self, limit: float | None, batch: float | None) -> Iterator[Picks]:
        ledger = self._ledger
        put: Picks = []
        for place in ledger.pending:
            if ledger.price[place] <= ledger.left(limit, put):
                put.append(place)
        if put:
            yield put.copy()
        allowance = min(amount for amount in (limit, ledger.budget) if amount is not None)
        while True:
            left = min(ledger.left(limit, put), ledger.left(ledger.budget, ledger.asked))
            planned = self.spent + left
            size = batch or self._setup.method.batch(self._state(left, planned), allowance)
            size = size if ledger.priced or math.isinf(size) else math.ceil(size)
            # A batch must be able to buy the cheapest node.
            if not (picks := self._ask(min(max(size, ledger.offers.min(initial=np.inf)), left), planned)):
                return
            put += picks
            yield picks

    def _answer(self, place: int, value: Any) -> None:
        try:
            hash(value)
        except TypeError:
            raise ValueError(
                f"the oracle gave {value!r} for node {self.gamma.nodes[place]!r}; "
                "a class must be hashable, such as a number, string or tuple"
            ) from None
        if is_missing(value):
            self._ledger.skipped[place] = None
        else:
            self._ledger.record(place, value)
