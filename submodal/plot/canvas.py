"""What all the pictures share: the axes, the colours, and text that is never typeset."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers can tell apart, and then others.
COLORS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#7b52ab", "#8c613c", "#b5bd22", "#17525a", "#f4b6c2", "#9bd9a8"),
)
GREY = "#a9b0b8"
INK = "#1b1f24"
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
LONGEST_NAME = 30


def axes(ax: Axes | None) -> Axes:
    """The axes that were given, or those of a new figure."""
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "drawing needs matplotlib: pip install matplotlib", name=error.name
        ) from error
    return pyplot.subplots(layout="constrained")[1]


def caption(value: object) -> str:
    """A user's id or name as one short line."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(value))
    return text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 1] + "…"


def legend(ax: Axes, entries: list[tuple[Any, str]], **options: Any) -> None:
    """A legend of (artist, text) pairs."""
    handles = [handle for handle, _ in entries]
    # The texts are set afterwards, since matplotlib may drop one that starts with an underscore.
    box = ax.legend(handles, [""] * len(entries), frameon=False, fontsize="small", **options)
    for text, (_, name) in zip(box.get_texts(), entries, strict=True):
        text.set(text=name, **PLAIN)
