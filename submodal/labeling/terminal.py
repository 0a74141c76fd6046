"""Labelling from the keyboard."""

from __future__ import annotations

import shutil
import textwrap
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from submodal._inputs.classes import read_classes
from submodal.labeling.card import card, harmless, similar, typed_class
from submodal.labeling.desk import Desk

if TYPE_CHECKING:
    import pandas as pd

HELP = "Type a class (Tab completes it), or /skip, /undo or /quit. Each answer is saved."
COMMANDS = {"/skip": "skip", "/s": "skip", "?": "skip", "/undo": "undo", "/u": "undo", "/quit": "", "/q": ""}
LISTED_CLASSES = 20
WIDEST_NAME = 24


def converse(desk: Desk, table: pd.DataFrame | None, noun: str) -> None:
    """Ask until the job ends, the person quits or the input ends. ``noun`` is "Row" or "Node"."""
    _complete_from(desk)
    try:
        if desk.question():
            print(HELP)
        with suppress(EOFError):
            for node in (asked[0] for asked in iter(desk.question, [])):
                _show(desk, f"{noun} {harmless(node)}", card(desk, node, table))
                if not _take_answer(desk):
                    break
    finally:
        desk.close()
        print()


def _show(desk: Desk, title: str, lines: list[tuple[str, str]]) -> None:
    if 0 < len(desk.classes) <= LISTED_CLASSES:
        lines = [*lines, ("Classes", ", ".join(map(harmless, desk.classes)))]
    width = min(WIDEST_NAME, max((len(name) for name, _ in lines), default=0))
    print(f"\n{desk.progress()}\n{title}")
    for name, value in lines:
        head, columns = f"  {name:{width}}  ", max(shutil.get_terminal_size().columns - 1, 2 * WIDEST_NAME)
        print(textwrap.fill(value, columns, initial_indent=head, subsequent_indent=" " * (width + 4)) or head)


def _take_answer(desk: Desk) -> bool:
    """Read lines until one of them moves the job on. False means quit."""
    doubted = None  # a new class must be confirmed, or each slip of a finger would become one
    while True:
        text = input("> ").strip()
        try:
            if text.lower() in COMMANDS:
                if step := COMMANDS[text.lower()]:
                    getattr(desk, step)()
                return bool(step)
            label = typed_class(text, desk.classes) if text else doubted
            if label is None or (text.startswith("/") and label not in desk.classes):
                print(HELP)
            elif read_classes([label], desk.classes) == [None]:
                raise ValueError(f"{text} means no answer; type /skip to pass over this one")
            elif label in desk.classes or label == doubted or not desk.classes or desk.classes_declared:
                desk.answer(label)
                return True
            else:
                doubted = label
                print(_doubt(text, desk.classes))
        except ValueError as error:
            print(harmless(error))


def _doubt(text: str, classes: list[Any]) -> str:
    near = " or ".join(similar(text, classes))
    return f"{harmless(text)} is a new class. Press Enter to add it, or type {near or 'another'}."


def _complete_from(desk: Desk) -> None:
    with suppress(ImportError):  # Windows has no readline
        import readline

        def complete(text: str, number: int) -> str | None:
            names = [
                name for name in map(harmless, desk.classes) if name.casefold().startswith(text.casefold())
            ]
            return names[number] if number < len(names) else None

        readline.set_completer(complete)
        readline.set_completer_delims("")
        readline.parse_and_bind(
            "bind ^I rl_complete" if "libedit" in str(readline.__doc__) else "tab: complete"
        )
