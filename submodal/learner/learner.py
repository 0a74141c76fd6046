"""The learner as its users see it. ``job`` does the work."""

from __future__ import annotations

from collections.abc import Generator, Hashable, Iterable
from copy import deepcopy
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from submodal._inputs.classes import declare
from submodal._inputs.frames import is_frame, is_series
from submodal._inputs.labels import Labels, read_answers
from submodal._util.scalars import whole
from submodal.audit.audit import Audit
from submodal.audit.oracle import Oracle, require_oracle
from submodal.gamma.base import Gamma, require_gamma
from submodal.learner import audits, files, finish, tables
from submodal.learner.document import dump_setup
from submodal.learner.job import Job
from submodal.learner.ledger import Setup, price_list
from submodal.learner.methods.registry import make_method
from submodal.learner.oracle import teach
from submodal.prediction.result import Prediction
from submodal.selection.problem import Costs
from submodal.storage.documents import encode
from submodal.storage.errors import File
from submodal.storage.journal import Journal

if TYPE_CHECKING:
    import pandas as pd

    from submodal.labeling.widget import Widget
    from submodal.relational import RDN, Strategy

WIDGET_FILE = "labels.submodal"


class Learner:
    """Asks for labels, remembers the answers, and predicts the rest.

    Args:
        graph: A Γ, or anything that ``GraphCut`` takes. With ``features`` it may be left out.
        method: "auto", the default, learns from the answers what to ask next. "psi" asks for the nodes
            that raise Ψ most. "ral" is relational active learning.
        features: As in ``GraphCut.from_features``, or for "ral" as in ``relational.RDN.fit``.
        labels: Labels that are known already. They cost nothing.
        classes: All the classes, if you know them. Any other answer is then refused.
        budget: The most nodes that may ever be asked. With ``costs``, the most that they may cost.
        candidates, costs: As in ``select``.
        slack: As in ``select``. It implies "psi".
        strategy: A ``relational.Strategy`` or its name. It implies "ral".
        model: A ``relational.RDN`` or its local model. It implies "ral".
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
        features: Any = None,
        labels: Labels | None = None,
        classes: Iterable[Hashable] | None = None,
        budget: float | None = None,
        candidates: Iterable[Hashable] | None = None,
        costs: Costs | None = None,
        slack: float | None = None,
        strategy: Strategy | str | None = None,
        model: Any = None,
        seed: int = 0,
    ) -> None:
        seed, settings = whole(seed, "seed"), {} if classes is None else {"classes": declare(classes)}
        chosen = make_method(method, graph, features, slack=slack, strategy=strategy, model=model)
        gamma, given = chosen.gamma, {} if labels is None else labels
        known = read_answers(gamma, given, settings.get("classes", ()), declared=classes is not None)
        setup = Setup(chosen, seed, price_list(gamma, list(known), candidates, costs), costs is not None)
        journal = Journal("learner", partial(dump_setup, setup))
        limit = {} if budget is None else {"budget": setup.amount(budget, "budget")}
        journal.add("start", settings=settings | limit)
        if known:
            journal.add("tell", nodes=gamma.named(list(known)), labels=[*known.values()], by=None, knew=[])
        self._job = Job(setup, journal)
        self._rows = features if _is_readable(features) else None  # for the widget to show; never saved

    # Asking and telling

    def ask(self, budget: float = 1) -> list[Any]:
        """Up to this many new nodes to label, or with ``costs``, nodes that cost up to this much.

        No node is asked twice: those that wait for an answer are in ``pending``. The list is shorter
        when the learner's own budget or its candidates run out.
        """
        return self._job.ask(self._job.setup.amount(budget, "budget"))

    def tell(self, labels: Labels, *, by: str | None = None) -> None:
        """Record ``{node: class}`` for any nodes, asked or not. The newest answer is a node's label.

        None, NaN, "" and "?" are no answer, and change nothing. If any entry is refused, none is recorded.
        ``by`` names who gave the answers: where two people differ, the node is in ``conflicts``.
        """
        self._job.tell(labels, _person(by))

    def skip(self, nodes: Iterable[Hashable]) -> None:
        """Never ask for these nodes, and stop waiting for them. They are still predicted."""
        self._job.skip(self._own(nodes))

    def forget(self, nodes: Iterable[Hashable]) -> None:
        """Withdraw the labels or skips of these nodes. Those that were asked are pending again."""
        self._job.forget(self._own(nodes))

    def questions(
        self, budget: float | None = None, *, batch: float | None = None
    ) -> Generator[Any, None, None]:
        """Yield the pending nodes and then new ones, one at a time, for you to ``tell`` or ``skip``.

        Threads, and processes that ``autosave`` to one file, never get the same node. Close the generator
        to hand back a node that you did not answer. The arguments are those of ``run``.
        """
        amount = self._job.setup.amount
        if batch is not None and not (batch := amount(batch, "batch")):
            raise ValueError("batch must be more than 0")
        return self._job.questions(None if budget is None else amount(budget, "budget"), batch)

    def run(
        self,
        oracle: Oracle,
        budget: float | None = None,
        *,
        batch: float | None = None,
        checkpoint: File | None = None,
    ) -> Self:
        """Put the pending nodes and then new ones to ``oracle(node)``, which gives a class, or None to skip.

        Each answer is recorded as it comes, so an exception loses none, and the next run goes on.

        Args:
            budget: The most that this call may put to the oracle. By default, all of the learner's budget.
            batch: How much to ask at once. By default the method decides.
            checkpoint: A file to ``autosave`` to during this call.
        """
        require_oracle(oracle)
        questions = self.questions(budget, batch=batch)
        with files.checkpointing(self._job.journal, checkpoint):
            if budget is None and self.budget is None:
                raise ValueError("give a budget, as run(oracle, budget=50) or Learner(graph, budget=50)")
            teach(self._job, oracle, questions)
        return self

    def widget(
        self,
        show: Any = None,
        *,
        path: File | None = None,
        checks: int | None = None,
        target: float | None = None,
        level: float = 0.95,
        by: str | None = None,
    ) -> Widget:
        """Label by clicking, in Jupyter.

        Args:
            show: A function from a node to text or anything that Jupyter can display, or a table with a
                row for each node. By default, the table or texts that were given as ``features``.
            path: Every answer is saved to it. By default the learner's own file, or "labels.submodal".
            checks: The last so many of the budget go to an audit. By default a third.
            target: In place of ``checks``, audit until at most this share of the labels is wrong.
            level, by: As in ``audit`` and ``autosave``.
        """
        from submodal.labeling.desk import LearnerDesk
        from submodal.labeling.widget import Widget

        if self._job.setup.priced and self.budget is not None:
            raise ValueError("the widget counts answers and not costs; give it a target, and no budget")
        journal = self._job.journal
        self.autosave(path or journal.path or journal.last_file or WIDGET_FILE, by=by or self._job.by)
        return Widget(LearnerDesk(self, checks, target, level), self._rows if show is None else show)

    # Results

    def predict(self, rows: Any = None) -> Prediction:
        """A class for every node, or for new ``rows`` in the form of the learner's features.

        The work on the nodes is done once for each state of the labels.
        """
        prediction = self._job.predict()
        return prediction if rows is None else prediction.classify(rows)

    def audit(
        self,
        checks: int | None = None,
        *,
        target: float | None = None,
        level: float = 0.95,
        seed: int | None = None,
    ) -> Audit:
        """Freeze the present prediction, and begin an ``Audit`` of it with these arguments.

        The audit charges this learner's budget and is saved in its file, and its answers become labels.
        To call this again in the same way returns the same audit, as long as that is unfinished and the
        learner has had no other answers.
        """
        return audits.resume_or_begin(self._job, checks, target, level, seed)

    def finish(
        self,
        oracle: Oracle,
        target: float,
        *,
        level: float = 0.95,
        checkpoint: File | None = None,
        seed: int | None = None,
    ) -> Audit:
        """The whole job: learn until ``ready``, then audit until at most ``target`` of the labels are wrong.

        The result has the ``labels``, and prints their guarantee. Learning leaves a third of any budget.
        If that is unlikely to reach the target, it goes to a plain sample, whose ``target`` is None and
        whose statement says what was reached. Call again to go on, also after a crash.
        ``oracle`` and ``checkpoint`` are as in ``run``, and the rest as in ``audit``.
        """
        require_oracle(oracle)
        seed = None if seed is None else whole(seed, "seed")
        with files.checkpointing(self._job.journal, checkpoint):
            return finish.finish(self._job, oracle, target, level, seed)

    def ready(self, target: float, level: float = 0.95) -> bool:
        """Whether an audit with this target is now cheaper than more learning, or the budget calls for it."""
        return finish.is_ready(self._job, target, level)

    def closing_audit(self, target: float, *, level: float = 0.95, seed: int | None = None) -> Audit:
        """The audit that ``finish`` ends on: one for the target, or a plain sample if the budget is short."""
        return finish.closing_audit(self._job, target, level, seed)

    def fit(self) -> RDN:
        """For "ral": the RDN that learns from the labels so far, to apply to other networks."""
        if not hasattr(method := self._job.setup.method, "fit"):
            raise ValueError(f'the "{method.name}" method fits no model; use predict(), or method="ral"')
        with self._job.reading() as ledger:
            known = ledger.coded(ledger.classes)
        return method.fit(known)

    def to_frame(self) -> pd.DataFrame:
        """One row for each node that was asked, labelled or skipped."""
        with self._job.reading() as ledger:
            return tables.by_node(ledger)

    def history(self) -> pd.DataFrame:
        """One row for each answer that was ever given: by whom, when, and whether it still stands."""
        with self._job.reading() as ledger:
            return tables.by_answer(ledger)

    # The file

    def save(self, path: File) -> None:
        """Write everything to one file.

        If the file holds the same job, the two are merged, and this learner gains the file's answers too.
        A file that holds another job's answers, or anything else, is refused and left as it is.
        """
        files.save(self._job.journal, path)

    def autosave(self, path: File | None, *, by: str | None = None) -> Self:
        """``save`` now, and from here on write every change at once and see those of others. None ends that.

        ``by`` is the name under which this learner asks and answers.
        """
        by = _person(by)
        files.follow(self._job.journal, path)
        self._job.by = by
        return self

    @classmethod
    def load(cls, path: File, *, gamma: Gamma | None = None, classifier: Any = None) -> Self:
        """The learner that was saved. A file holds no code, so pass your own Γ or classifier again."""
        learner = cls.__new__(cls)
        learner._job = files.load(path, None if gamma is None else require_gamma(gamma), classifier)
        learner._rows = None
        return learner

    def note(self, **notes: Any) -> None:
        """Keep small facts of your own with the job, such as where its data came from."""
        encode(notes)  # what cannot be saved is refused now
        self._job.journal.add("note", notes=deepcopy(notes))

    # The state. Lists and dicts are copies.

    @property
    def method(self) -> str:
        return self._job.setup.method.name

    @property
    def gamma(self) -> Gamma:
        """The Γ, or the cut function of the graph."""
        return self._job.setup.gamma

    @property
    def labels(self) -> dict[Any, Any]:
        """``{node: class}`` for the labelled nodes."""
        with self._job.reading() as ledger:
            return ledger.labels.copy()

    @property
    def conflicts(self) -> dict[Any, list[Any]]:
        """``{node: classes}`` where people gave different answers. To settle one, ``forget`` and ``tell``."""
        with self._job.reading() as ledger:
            return {node: classes.copy() for node, classes in ledger.answers.conflicts.items()}

    @property
    def asked(self) -> list[Any]:
        """Every node that was asked, in order."""
        with self._job.reading() as ledger:
            return list(ledger.asked)

    @property
    def pending(self) -> list[Any]:
        """The asked nodes that are neither labelled nor skipped."""
        with self._job.reading() as ledger:
            return ledger.pending

    @property
    def skipped(self) -> list[Any]:
        with self._job.reading() as ledger:
            return list(ledger.skipped)

    @property
    def spent(self) -> float:
        """The number or cost of the nodes that were asked, whether they were answered or not."""
        with self._job.reading() as ledger:
            return ledger.spent

    @property
    def budget(self) -> float | None:
        """The limit on ``spent``, or None. It can be changed."""
        with self._job.reading() as ledger:
            return ledger.budget

    @budget.setter
    def budget(self, budget: float | None) -> None:
        limit = None if budget is None else self._job.setup.amount(budget, "budget")
        self._job.journal.add("set", settings={"budget": limit})

    @property
    def classes(self) -> list[Any]:
        """The declared classes, or else those of the labels. Set it to declare them, or to None."""
        with self._job.reading() as ledger:
            return ledger.classes

    @classes.setter
    def classes(self, classes: Iterable[Hashable] | None) -> None:
        declared = None if classes is None else declare(classes)
        with self._job.replay.writing() as ledger:
            if declared and (strays := [value for value in ledger.answers.counts if value not in declared]):
                raise ValueError(f"some labels have the class {strays[0]!r}; list it, or change them first")
            self._job.journal.add("set", settings={"classes": declared})

    @property
    def classes_declared(self) -> bool:
        """Whether an answer outside ``classes`` is refused."""
        with self._job.reading() as ledger:
            return ledger.is_declared

    @property
    def audits(self) -> list[Audit]:
        """Those that ``audit`` began, finished or not, with the newest last."""
        return list(audits.audits(self._job))

    @property
    def notes(self) -> dict[str, Any]:
        """What was given to ``note``."""
        with self._job.reading() as ledger:
            return deepcopy(ledger.notes)

    def __repr__(self) -> str:
        with self._job.reading() as ledger:
            conflicts = f", conflicts={len(ledger.answers.conflicts)}" if ledger.answers.conflicts else ""
            return (
                f"Learner(method={self.method!r}, nodes={len(self.gamma.nodes)}, "
                f"labeled={len(ledger.labels)}, pending={len(ledger.open)}, skipped={len(ledger.skipped)}"
                f"{conflicts}, spent={ledger.spent:.12g}, budget={ledger.budget})"
            )

    def _own(self, nodes: Iterable[Hashable]) -> list[Any]:
        """A user's set of nodes, with the ids as Γ has them."""
        return self.gamma.named(self.gamma.positions(nodes))


def _is_readable(features: Any) -> bool:
    """Whether a person could judge a node by these features: a table, or a text for each node."""
    texts = isinstance(features, list | tuple) and all(isinstance(row, str) for row in features)
    return texts or is_frame(features) or is_series(features)


def _person(by: Any) -> str | None:
    if by is not None and not (isinstance(by, str) and by.strip()):
        raise ValueError(f"by must be a person's name, as text; got {by!r}")
    return by
