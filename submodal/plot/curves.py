"""Pictures of one number against another."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from submodal._util.display import progress
from submodal._util.scalars import nonnegative
from submodal.bounds.errors import BoundCurve
from submodal.gamma.base import Gamma
from submodal.plot.canvas import COLORS, GREY, INK, PLAIN, axes, caption, legend
from submodal.selection.select import select

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

DASHES = ("-", "--", ":", "-.")
MARKERS = "os^Dv"


def psi_curve(
    gamma: Gamma,
    budgets: Iterable[float],
    methods: Iterable[str] = ("psi", "random"),
    *,
    ceiling: bool = True,
    time_limit: float = 2.0,
    ax: Axes | None = None,
    **options: Any,
) -> Axes:
    """Select at each budget by each method, and draw Ψ against the budget.

    Args:
        ceiling: Shade the values of Ψ that ``certify`` proves to be out of reach.
        time_limit: The seconds that ``certify`` may take for each budget.
        options: Passed to ``select``, such as ``labeled``, ``candidates``, ``costs`` or ``seed``.
    """
    sizes = sorted({nonnegative(x, "each budget") for x in budgets}) if isinstance(budgets, Iterable) else []
    methods = [methods] if isinstance(methods, str) else list(methods)
    if not sizes or not methods:
        raise ValueError("give one or more budgets and methods, such as [10, 20, 50] and ['psi', 'random']")
    ax, values, upper, entries = axes(ax), [], [], []
    for size in progress("Ψ curve", sizes):
        chosen = [select(gamma, size, method=method, **options) for method in methods]
        values.append([selection.psi for selection in chosen])
        if ceiling:
            from submodal.selection.certify.certificate import certify

            upper.append(certify(gamma, max(chosen, key=lambda one: one.psi), time_limit=time_limit).upper)
    for place, (method, row) in enumerate(zip(methods, np.transpose(values), strict=True)):
        entries.append((ax.plot(sizes, row, label=method, **_style(place))[0], method))
    if ceiling:
        # A ceiling for one budget holds for every smaller one.
        roof = np.minimum.accumulate(upper[::-1])[::-1]
        line = ax.plot(sizes, roof, "--", color=INK, linewidth=1, label="certified ceiling")[0]
        top = ax.get_ylim()[1]
        ax.fill_between(sizes, roof, top, color=GREY, alpha=0.25, linewidth=0)
        ax.set_ylim(top=top)
        entries.append((line, "certified ceiling"))
    legend(ax, entries, loc="upper left")
    return _framed(ax, "budget", "Ψ")


def bound_curve(
    curve: BoundCurve, *, actual: tuple[float, int] | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a result of ``submodal.bound_curve``: the most errors against the assumption φ.

    Args:
        actual: Φ of the truth and the true number of errors, where they are known, to mark as a point.
    """
    if not isinstance(curve, BoundCurve):
        raise ValueError(f"expected a result of submodal.bound_curve, got a {type(curve).__name__}")
    ax = axes(ax)
    # Between two values of φ, only the bound of the larger one is proved.
    line = ax.step(
        curve.phi, curve.errors, "o-" if len(curve.phi) < 20 else "-", where="pre", color=COLORS[0]
    )[0]
    ax.fill_between(curve.phi, curve.errors, step="pre", color=COLORS[0], alpha=0.12, linewidth=0)
    entries = [
        (line, "proved bound"),
        (ax.axhline(curve.unlabeled, color=GREY, linestyle=":"), "all unlabelled nodes"),
    ]
    if actual is not None:
        ax.plot(*actual, "X", color=INK, markersize=8, clip_on=False)
        ax.annotate("the truth", actual, (0, 7), textcoords="offset points", ha="center", fontsize="small")
    ax.set_ylim(bottom=0)
    legend(ax, entries, loc="upper left", bbox_to_anchor=(0, 0.94))
    return _framed(ax, "φ, the assumed limit on Φ of the truth", "wrong nodes")


def learning_curves(
    results: pd.DataFrame, score: str | None = None, *, versus: Hashable | None = None, ax: Axes | None = None
) -> Axes:
    """Draw each selector's mean score against the budget, in a band of one standard error either way.

    Args:
        results: From ``experiments.compare`` or ``relational.learning_curves``. Several predictors get a
            kind of line each.
        score: The column to draw. By default "accuracy", or else "auc".
        versus: A selector. The curves are then differences from it within each trial.
    """
    from submodal._util.trials import summarize

    score = score or ("auc" if "auc" in results and "accuracy" not in results else "accuracy")
    several = "predictor" in results and results["predictor"].nunique() > 1
    table = summarize(results, score, by=["budget", "predictor"][: 1 + several], versus=versus)
    middle, spread = ("mean", "error") if versus is None else ("difference", "paired_error")
    ax = axes(ax)
    entries: list[tuple[Any, str]] = []
    dashes: dict[Any, str] = {}
    for place, (selector, rows) in enumerate(table.groupby("selector", sort=False)):
        style = _style(place)
        for predictor, part in rows.groupby("predictor", sort=False) if several else [(None, rows)]:
            dash = dashes.setdefault(predictor, DASHES[len(dashes) % len(DASHES)])
            x, y, error = part.sort_values("budget")[["budget", middle, spread]].to_numpy(float).T
            line = ax.plot(x, y, linestyle=dash, label=caption(selector), **style)[0]
            ax.fill_between(x, y - error, y + error, color=style["color"], alpha=0.18, linewidth=0)
            if len(entries) == place:
                entries.append((line, caption(selector)))
    if several:
        entries += [(ax.plot([], [], dash, color=INK)[0], caption(name)) for name, dash in dashes.items()]
    legend(ax, entries, ncols=1 + (len(entries) > 5))
    return _framed(
        ax, "budget", caption(score) + ("" if versus is None else f" minus that of {caption(versus)}")
    )


def _style(place: int) -> dict[str, Any]:
    return {"color": COLORS[place % len(COLORS)], "marker": MARKERS[place % len(MARKERS)], "markersize": 4}


def _framed(ax: Axes, across: str, up: str) -> Axes:
    ax.set_xlabel(across, **PLAIN)
    ax.set_ylabel(up, **PLAIN)
    ax.locator_params("x", integer=True)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
