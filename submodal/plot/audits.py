"""A picture of what a guarantee costs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from submodal.audit.audit import Audit
from submodal.plot.canvas import COLORS, GREY, INK, PLAIN, axes, legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NAMES = {"sample": "a random sample, expected", "target": "the least sure first, expected"}


def audit_costs(audit: Audit, *, ax: Axes | None = None) -> Axes:
    """Draw the guaranteed share of errors against the checks that it takes, and where the audit stands."""
    if not isinstance(audit, Audit):
        raise ValueError(f"expected an Audit, such as Audit(prediction, target=0.05); got {audit!r:.60}")
    costs, ax, size = audit.costs(), axes(ax), len(audit.labels)
    entries: list[tuple[Any, str]] = []
    for color, (kind, name) in zip(COLORS, NAMES.items(), strict=False):
        rows = costs[costs["kind"] == kind]
        entries.append((ax.plot(rows["checks"], rows["wrong"], color=color, label=name)[0], name))
    if audit.target is not None:
        entries.append((ax.axhline(audit.target, color=GREY, linestyle="--", zorder=1), "the target"))
    if checked := len(audit.checked):
        entries.append(
            (ax.plot(checked, audit.errors / size, "o", color=INK, clip_on=False)[0], "this audit")
        )
    legend(ax, entries, loc="upper right")
    ax.set_xlabel("checks", **PLAIN)
    ax.set_ylabel(f"wrong labels at most, with {100 * audit.level:.14g}% confidence", **PLAIN)
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    ax.set(xlim=(0, None), ylim=(0, None))
    ax.spines[["top", "right"]].set_visible(False)
    return ax
