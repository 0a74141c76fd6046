"""Pictures of the nodes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from submodal._inputs.labels import UNKNOWN, Labels, encode_all, encode_truth, recode
from submodal.bounds.objectives import psi
from submodal.gamma.base import Gamma, require_gamma
from submodal.plot.canvas import COLORS, GREY, INK, PLAIN, axes, caption
from submodal.plot.scene import MOST_VECTORS, Positions, Scene
from submodal.prediction.result import Prediction
from submodal.selection.result import Selection

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NAMES = 15


def selection(
    gamma: Gamma,
    nodes: Iterable[Hashable],
    *,
    witness: bool = True,
    names: bool | None = None,
    pos: Positions | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the labelled nodes, and the witness: the set that is cheapest to cut off from them.

    Args:
        gamma: Any Γ. A hyperedge is drawn as a star. Of more than 20,000 lines, a sample is drawn.
        nodes: A result of ``select``, or any nodes.
        witness: Compute Ψ, and show its witness and the ties that leave it.
        names: Write the ids of the labelled nodes. By default, if there are at most 15.
        pos: ``{node: (x, y)}``, or a row for each of ``gamma.nodes``. By default, ``layout(gamma)``.
    """
    picked = require_gamma(gamma).mask(nodes)
    if isinstance(nodes, Selection):
        picked |= gamma.mask(nodes.labeled)
    ax = axes(ax)
    scene = Scene(gamma, pos, ax)
    worst, title = np.zeros_like(picked), f"{picked.sum():,} of {len(picked):,} labelled"
    if witness:
        found = psi(gamma, gamma.named(np.flatnonzero(picked)))
        worst, title = gamma.mask(found.witness), f"{title}, Ψ = {found.value:.3g}"
    scene.lines(leaving=worst)
    scene.dots(~picked & ~worst, None, color=GREY)
    scene.dots(
        worst,
        f"witness ({worst.sum():,})",
        max(scene.area, min(40, 800 / (1 + worst.sum()))),
        color=COLORS[1],
    )
    scene.stars(picked, color=COLORS[0])
    if picked.sum() <= MOST_NAMES if names is None else names:
        for node, point in zip(gamma.named(np.flatnonzero(picked)), scene.points[picked], strict=True):
            backing = {"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.75, "linewidth": 0}
            style: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "fontsize": "small"}
            ax.annotate(caption(node), point, (0, 8), bbox=backing, color=INK, zorder=5, **style, **PLAIN)
    return scene.finish(title)


def prediction(
    gamma: Gamma,
    prediction: Prediction | Labels,
    *,
    truth: Labels | None = None,
    pos: Positions | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Colour the nodes by predicted class, and cross out those that differ from the ``truth``.

    Args:
        gamma: Any Γ, drawn as in ``selection``.
        prediction: A result of ``predict``, whose given labels become stars, or a class for every node.
            The 12 largest classes have colours, and any others are grey.
        truth: The true classes of some nodes or all.
        pos: As in ``selection``.
    """
    guess = encode_all(require_gamma(gamma), prediction, "prediction")
    given = gamma.mask(prediction.given if isinstance(prediction, Prediction) else ())
    wrong = np.zeros_like(given)
    title = f"{(~given).sum():,} predicted from {given.sum():,} labels" if given.any() else ""
    if truth is not None:
        expected = recode(encode_truth(gamma, truth), guess.classes)
        judged = (expected != UNKNOWN) & ~given
        wrong = judged & (expected != guess.codes)
        title = f"{wrong.sum():,} of {judged.sum():,} predictions wrong"
    scene = Scene(gamma, pos, axes(ax))
    scene.lines(leaving=np.zeros_like(given))
    largest = np.sort(np.argsort(-np.bincount(guess.codes), kind="stable")[: len(COLORS)])
    colors = np.full(len(guess.classes), GREY)
    colors[largest] = COLORS[: len(largest)]
    for code in largest:
        scene.dots(guess.codes == code, caption(guess.classes[code]), color=colors[code])
    scene.dots(~np.isin(guess.codes, largest), "other classes", color=GREY)
    scene.crosses(wrong)
    scene.stars(given, color=colors[guess.codes[given]])
    return scene.finish(title)


def confidence(
    gamma: Gamma, prediction: Prediction, *, pos: Positions | None = None, ax: Axes | None = None
) -> Axes:
    """Colour the nodes by how sure the prediction is of them, the least sure darkest. It needs no truth.

    Args:
        gamma: Any Γ, drawn as in ``selection``.
        prediction: A result of ``predict`` for this Γ.
        pos: As in ``selection``.
    """
    if not isinstance(prediction, Prediction) or tuple(prediction.nodes) != require_gamma(gamma).nodes:
        raise ValueError("prediction must be a result of submodal.predict for this Γ")
    sure, given = prediction.confidence, gamma.mask(prediction.given)
    scene = Scene(gamma, pos, axes(ax))
    scene.lines(leaving=np.zeros_like(given))
    order = np.argsort(-sure, kind="stable")  # the doubtful are drawn last, and so lie on top
    x, y = scene.points[order].T
    style: dict[str, Any] = {
        "cmap": "viridis",
        "vmax": 1,
        "linewidths": 0,
        "rasterized": len(x) > MOST_VECTORS,
    }
    marks = scene.ax.scatter(x, y, scene.area, sure[order], zorder=2, label="confidence", **style)
    name = "probability" if prediction.calibrated else "score"
    scene.ax.figure.colorbar(marks, ax=scene.ax, shrink=0.6, label=f"{name} of the predicted class")
    scene.stars(given, color="white")
    expected = f"about {(1 - sure).sum():,.0f} of {(~given).sum():,} predictions expected to be wrong"
    return scene.finish(expected if prediction.calibrated else "")
