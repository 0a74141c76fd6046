"""The commands that put questions to a person, and keep the answers from one run to the next."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import submodal as sm
from submodal.cli import inputs, outputs, sources, todo
from submodal.cli.options import Options, given
from submodal.cli.report import Report, as_csv, beside, shown, some
from submodal.io.table import find_column
from submodal.labeling.desk import UNAUDITED, AuditDesk, Desk, LearnerDesk
from submodal.labeling.terminal import converse

BUDGET, CHECKS, LEVEL = 150, 200, 0.95
SCORES = ("probability", "score", "confidence")
# What decides Γ. A job keeps these, so that a later run needs only the file's name.
READING = (
    *("input_format", "hypergraph", "ids", "unknown_nodes", *sources.GRAPH_OPTIONS),
    *(*sources.TABLE_OPTIONS, *sources.TABLE_LAYOUT),
)
FINGERPRINT = "Fingerprint of the table: "


def label(options: Options) -> None:
    job = Path(options.job or f"{_stem(options.file)}.submodal")
    _check_targets(options, job)
    learner, cells = _resume(options, job) if job.exists() else _begin(options)
    before = learner.notes.get("plan"), learner.budget
    plan = learner.notes.get("plan", {}) | given(options, ["level"])
    if goal := given(options, ["checks", "target"]):
        plan |= {"checks": None, "target": None} | goal
    budget = learner.budget if options.budget is None else options.budget
    if options.target is not None and options.budget is None:
        budget = None
    learner.budget = BUDGET if budget is None and plan.get("target") is None else budget
    desk = LearnerDesk(learner, plan.get("checks"), plan.get("target"), plan.get("level", LEVEL))
    if before != (plan, learner.budget):
        desk.require_room()
    learner.note(plan=plan)
    learner.autosave(job, by=options.by)
    _work(desk, cells, job, options)


def audit(options: Options) -> None:
    job = Path(options.job or f"{_stem(options.file)}.audit.submodal")
    _check_targets(options, job)
    cells, predicted, _ = sources.read_rows(options.file, options)
    if blank := [node for node in cells.index if node not in predicted]:
        raise ValueError(
            f"{options.file} gives no class for {some(blank)}; each row needs one in the column label, "
            "or in the one that --class-column names"
        )
    table = sm.read_table(options.file, **given(options, sources.TABLE_LAYOUT))
    names = {str(name).lower(): name for name in table}
    score = options.score or next((names[name] for name in SCORES if name in names), None)
    score = score and table.columns[find_column(list(table.columns), score)]
    scores = None if score is None else table[score]
    goal = given(options, ["checks", "target", "level"])
    if options.checks is not None:
        goal["checks"] = min(options.checks, len(cells))
    if job.exists():
        checks = sm.Audit.load(job)
        same = checks.labels == predicted | checks.checked and all(
            getattr(checks, x) == goal[x] for x in goal
        )
        if not same or (options.score and not np.all(checks.scores == np.asarray(scores))):
            raise ValueError(
                f"{job} audits other predictions, or has other options; pass --job with a new name"
            )
    else:
        if options.target is None:
            goal.setdefault("checks", min(CHECKS, len(cells)))
        checks = sm.Audit(predicted, scores=scores, **goal)
    checks.autosave(job, by=options.by)
    _work(AuditDesk(checks), cells.loc[:, cells.columns != score], job, options)


def _begin(options: Options) -> tuple[sm.Learner, pd.DataFrame | None]:
    gamma, labels, cells = inputs.load(options, need_classes=True)
    learner = sm.Learner(
        gamma, labels=labels, classes=inputs.classes(options), candidates=inputs.candidates(options, cells)
    )
    reading = {name: getattr(options, name) for name in READING}
    learner.note(reading=reading, table=cells is not None, inputs=_fingerprint(options))
    learner.note(candidates=options.candidates and _digest([Path(options.candidates)]))
    if gamma.features is not None and (report := gamma.features.columns) is not None:
        for kind, group in report.groupby("kind", sort=False):
            print(f"{f'{kind}:'.capitalize():10}{some(group.index.tolist())}")
    return learner, cells


def _resume(options: Options, job: Path) -> tuple[sm.Learner, pd.DataFrame | None]:
    learner = sm.Learner.load(job)
    notes = learner.notes
    old = job if job.suffix == ".submodal" else "with its last result"
    fresh = f"To start afresh, pass --job with a new name, and --labels {old} if the rows keep their ids"
    if "reading" not in notes:
        raise ValueError(f"{job} was not begun by this command. {fresh}")
    for name, value in given(options, READING).items():
        if value != notes["reading"][name] and name not in ("features", "ids"):
            raise ValueError(f"{job} was begun with another --{name.replace('_', '-')}. {fresh}")
    vars(options).update(notes["reading"] | given(options, ["features", "ids"]))
    if notes["inputs"] != _fingerprint(options):
        raise ValueError(f"{job} was begun on other data, or {options.file} has changed since. {fresh}")
    if options.candidates is not None and notes["candidates"] != _digest([Path(options.candidates)]):
        raise ValueError(f"{job} was begun with other --candidates. {fresh}")
    if options.classes is not None:
        learner.classes = inputs.classes(options)
    path = options.features or options.ids or options.file
    cells = sources.read_rows(path, options).cells if notes["table"] else None
    sheets = inputs.labels_by_file(options, cells, True)
    told = inputs.of_nodes(learner.gamma, inputs.merged(sheets), sheets, options)
    known = learner.labels
    learner.tell({node: value for node, value in told.items() if value != known.get(node)}, by=options.by)
    return learner, cells


def _work(desk: Desk, cells: pd.DataFrame | None, job: Path, options: Options) -> None:
    if options.todo is None:
        converse(desk, cells, "Node" if cells is None else "Row")
    elif advice := todo.exchange(desk, Path(options.todo), cells, options.label_encoding):
        print(f"{desk.progress()}\n{advice}")
        return
    facts = {"Answers": f"{len(desk.labels):,}, kept in {job}"}
    if not desk.is_over:
        facts["Answers"] += ". Run this command again to go on"
    if desk.labels or desk.audit is not None:
        facts |= _deliver(desk, cells, Path(options.output or f"{_stem(options.file)}.labeled.csv"))
    print(Report(facts, "", {}, {}).as_summary(), end="")


def _deliver(desk: Desk, cells: pd.DataFrame | None, target: Path) -> dict[str, str]:
    """Write the table, and the guarantee beside it.

    A table that anyone has changed is never replaced, nor an audited one by one that is not.
    """
    outcome, first, number = desk.outcome(), target, 1
    while not _is_spare(target, outcome.statement):
        number += 1
        target = first.with_stem(f"{first.stem}-{number}")
    table: dict[str, Any] = {str(name): column.tolist() for name, column in outcome.to_frame().items()}
    table |= {"node": list(outcome.labels), "label": list(outcome.labels.values())}
    outputs.write(target, as_csv(beside(table, cells), outputs.delimiter_of(target)), is_csv=True)
    outputs.write(_note_of(target), f"{outcome.statement}\n{FINGERPRINT}{_digest([target])}\n", is_csv=False)
    facts = {"Result": f"{target}, and its guarantee in {_note_of(target)}"}
    if outcome.slips is not None and len(outcome.slips):
        facts["Check again"] = f"{some(outcome.slips['node'].tolist())}: see the column recheck"
    if conflicts := desk.keeper.conflicts:
        pairs = [f"{shown(node)} ({' or '.join(map(shown, classes))})" for node, classes in conflicts.items()]
        facts["Disputed"] = ", ".join(pairs)
    return facts | {"Guarantee": outcome.statement}


def _is_spare(target: Path, statement: str) -> bool:
    note = _note_of(target)
    text = note.read_text("utf-8", "replace") if note.is_file() else UNAUDITED + FINGERPRINT
    unchanged = FINGERPRINT + (_digest([target]) if target.is_file() else "") in text
    return unchanged and (text.startswith(UNAUDITED) or not statement.startswith(UNAUDITED))


def _note_of(target: Path) -> Path:
    return target.with_suffix(".guarantee.txt")


def _check_targets(options: Options, job: Path) -> None:
    outputs.check_targets(options, given(options, ["output", "todo"]).values())
    if sources.suffix(options.output or "") == ".json":
        raise ValueError(f"{options.output}: this result is a table; give it the suffix .csv or .tsv")
    if job.resolve() in {
        Path(path).resolve() for path in given(options, ["file", "output", "todo"]).values()
    }:
        raise ValueError(f"the job needs a file of its own, and not {job}")


def _stem(path: str) -> str:
    """The name without its format and compression."""
    name = Path(path).name
    return name[: name.lower().rindex(ending)] if (ending := sources.suffix(path)) else name


def _fingerprint(options: Options) -> str:
    return _digest([Path(path) for path in given(options, ["file", "features", "ids"]).values()])


def _digest(paths: list[Path]) -> str:
    parts = []
    for path in paths:
        with path.expanduser().open("rb") as file:
            parts.append(hashlib.file_digest(file, "sha256").hexdigest()[:16])
    return "".join(parts)
