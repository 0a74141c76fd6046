"""How results and long work look in a terminal and in a notebook."""

from __future__ import annotations

import html
import reprlib
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

if TYPE_CHECKING:
    import pandas as pd

PREVIEW_ROWS = 8


def brief(value: object) -> str:
    """A value in a few characters, however large it is."""
    return f"{value:.6g}" if isinstance(value, float) else reprlib.repr(value)


class Result(ABC):
    """A result with a short repr, an escaped HTML view and a table.

    Subclasses are dataclasses with ``frozen=True, repr=False``.
    """

    @abstractmethod
    def _summary(self) -> dict[str, object]:
        """The few facts that a person wants to see first."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The result as a data frame."""

    def __repr__(self) -> str:
        facts = ", ".join(f"{name}={brief(value)}" for name, value in self._summary().items())
        return f"{type(self).__name__}({facts})"

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(max_rows=PREVIEW_ROWS, index=False, escape=True, border=0)
        # The two classes stop MathJax from typesetting a user's text that holds dollar signs.
        heading = f"<p><code>{html.escape(repr(self))}</code></p>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{heading}{table}</div>'


def progress(description: str, steps: Iterable[Any] | None = None, *, total: float | None = None) -> tqdm:
    """A bar that appears after a second of work in a terminal or a notebook, and nowhere else."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    hidden = {} if watched else {"disable": True}  # to pass False would override the user's TQDM_DISABLE
    return tqdm(steps, desc=description, total=total, delay=1, leave=False, **hidden)
