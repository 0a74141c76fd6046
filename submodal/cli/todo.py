"""Labelling in a spreadsheet: one CSV file, which grows by a round of questions at a time."""

from pathlib import Path
from typing import Any

import pandas as pd

import submodal as sm
from submodal.cli.options import as_flags
from submodal.cli.outputs import delimiter_of, write
from submodal.cli.report import Cell, as_csv, beside, counted, some
from submodal.io.labels import as_classes, read_sheet
from submodal.io.spreadsheet import unprotect
from submodal.labeling.desk import FIXED, Desk

SKIP = "?"


def exchange(desk: Desk, path: Path, cells: pd.DataFrame | None, encoding: str | None) -> str | None:
    """Record the sheet's answers, and add the next questions. Returns what to do, or None at the end."""
    sheet, classes = None, desk.classes
    if path.exists() and path.stat().st_size:
        sheet, answers = _read(desk, path, encoding or "utf-8")
        _record(desk, path, answers)
    if classes and (added := [value for value in desk.classes if value not in classes]):
        print(f"New classes: {some(added)}. If one is a slip, correct it in {path}.")
    if not (waiting := desk.round()):
        return None
    if new := [node for node in waiting if sheet is None or node not in sheet.index]:
        write(path, as_csv(_extended(sheet, new, cells), delimiter_of(path)), is_csv=True)
    return (
        f"{path} has {counted(len(waiting), 'row')} to label. Fill in the column label, with {SKIP} to skip "
        "a row, and run this command again."
    )


def _read(desk: Desk, path: Path, encoding: str) -> tuple[pd.DataFrame, dict[Any, Any]]:
    """The sheet as it is written, and its filled cells. None is a skip."""
    try:
        sheet = sm.read_table(path, id="node", text=True, encoding=encoding)
    except ValueError as error:
        raise ValueError(as_flags(str(error), "label-")) from None
    sheet = sheet.rename(columns=lambda name: "label" if str(name).lower() == "label" else unprotect(name))
    if "label" not in sheet or not {*desk.keeper.asked, *desk.labels}.issuperset(sheet.index):
        raise ValueError(
            f"{path} is not this job's sheet, or has rows that it did not ask; name another file"
        )
    parse = as_classes(desk.classes if desk.classes_declared else None)
    values = read_sheet(path, ("node", "label"), parse=parse, encoding=encoding).values
    skips = dict.fromkeys(sheet.index[sheet["label"].str.strip() == SKIP].tolist())
    return sheet, {node: value for node, value in values.items() if value is not None} | skips


def _record(desk: Desk, path: Path, answers: dict[Any, Any]) -> None:
    """Only what has changed in the sheet counts, or it would undo corrections that were made elsewhere."""
    keeper, known, note = desk.keeper, desk.labels, f"sheet {path.name}"
    seen = dict(keeper.notes.get(note, ())) if isinstance(keeper, sm.Learner) else known
    changed = {node: x for node, x in answers.items() if node not in seen or seen[node] != x}
    withdrawn = [node for node, x in changed.items() if x is None and node in known and node in seen]
    if desk.audit is not None and (fixed := set(withdrawn) - set(desk.audit.asked)):
        raise ValueError(f"{path}: {some(list(fixed))} can be corrected but not withdrawn, for {FIXED}")
    keeper.tell({node: x for node, x in changed.items() if x != known.get(node)})
    if withdrawn:
        keeper.forget(withdrawn)
    if skipped := [node for node in keeper.pending if answers.get(node, SKIP) is None]:
        keeper.skip(skipped)
    if changed and isinstance(keeper, sm.Learner):
        keeper.note(**{note: list(map(list, answers.items()))})


def _extended(
    sheet: pd.DataFrame | None, nodes: list[Any], cells: pd.DataFrame | None
) -> dict[str, list[Any]]:
    """The old rows stay as they are, with any columns that people have added."""
    new = beside({"node": nodes, "label": [None] * len(nodes)}, cells)
    old: dict[str, list[Any]] = {"node": []}
    if sheet is not None:
        old = {"node": sheet.index.tolist()} | {str(name): list(map(Cell, sheet[name])) for name in sheet}
    gap = [None] * len(old["node"])
    own = {name.lower(): name for name in old}  # a header may have come back in capitals
    new = {own.get(name.lower(), name): column for name, column in new.items()}
    return {name: [*old.get(name, gap), *new.get(name, [None] * len(nodes))] for name in {**old, **new}}
