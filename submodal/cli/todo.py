"""Labelling in a spreadsheet: one CSV file, which grows by a round of questions at a time."""

from pathlib import Path
from typing import Any

import pandas as pd

import submodal as sm
from submodal.cli.outputs import delimiter_of, write
from submodal.cli.report import Cell, as_csv, beside, counted
from submodal.io.labels import read_rows
from submodal.labeling.desk import Desk

SKIP = "?"


def exchange(desk: Desk, path: Path, cells: pd.DataFrame | None) -> str | None:
    """Record the sheet's answers, and add the next questions. Returns what to do, or None at the end."""
    sheet = sm.read_table(path, id="node", text=True) if path.exists() and path.stat().st_size else None
    if sheet is not None:
        sheet = sheet.rename(columns=lambda name: "label" if str(name).lower() == "label" else name)
        _record(desk, path, sheet)
    if not (waiting := desk.round()):
        return None
    if new := [node for node in waiting if sheet is None or node not in sheet.index]:
        write(path, as_csv(_extended(sheet, new, cells), delimiter_of(path)), is_csv=True)
    return (
        f"{path} has {counted(len(waiting), 'row')} to label. Fill in the column label, with {SKIP} to skip "
        "a row, and run this command again."
    )


def _record(desk: Desk, path: Path, sheet: pd.DataFrame) -> None:
    keeper, known = desk.keeper, desk.labels
    ours = {*keeper.asked, *known}
    if "label" not in sheet or not ours.issuperset(sheet.index):
        raise ValueError(
            f"{path} is not this job's sheet, or has rows that it did not ask; name another file"
        )
    answers = read_rows(path, ("node", "label"), classes=desk.classes if desk.classes_declared else None)
    keeper.tell({node: label for node, label in answers.items() if label != known.get(node)})
    marked = set(sheet.index[sheet["label"].str.strip() == SKIP])
    if skipped := [node for node in keeper.pending if node in marked]:
        keeper.skip(skipped)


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
