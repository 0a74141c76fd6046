"""Pictures of the nodes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp

from submodal._inputs.labels import UNKNOWN, Labels, encode, encode_all
from submodal._util.arrays import Floats, Mask
from submodal.bounds.objectives import psi
from submodal.gamma.base import Gamma, require_gamma
from submodal.plot.canvas import COLORS, GREY, INK, PLAIN, axes, caption, legend
from submodal.plot.placement import place, skeleton
from submodal.prediction.result import Prediction
from submodal.selection.result import Selection

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Positions = Mapping[Any, Any] | Floats
MOST_LINES = 20_000
MOST_NAMES = 15
MOST_VECTORS = 5_000  # more marks than this become an image within a PDF or SVG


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
    scene = _Scene(gamma, pos, ax)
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
    labels: Any = prediction.labels if isinstance(prediction, Prediction) else prediction
    guess = encode_all(require_gamma(gamma), labels, "prediction")
    given = gamma.mask(prediction.given if isinstance(prediction, Prediction) else ())
    wrong = np.zeros_like(given)
    title = f"{(~given).sum():,} predicted from {given.sum():,} labels" if given.any() else ""
    if truth is not None:
        real, code_of = encode(gamma, truth), {value: code for code, value in enumerate(guess.classes)}
        expected = np.array([*(code_of.get(value, UNKNOWN) for value in real.classes), UNKNOWN])[real.codes]
        judged = (real.codes != UNKNOWN) & ~given
        wrong = judged & (expected != guess.codes)
        title = f"{wrong.sum():,} of {judged.sum():,} predictions wrong"
    scene = _Scene(gamma, pos, axes(ax))
    scene.lines(leaving=np.zeros_like(given))
    largest = np.sort(np.argsort(-np.bincount(guess.codes), kind="stable")[: len(COLORS)])
    colors = np.full(len(guess.classes), GREY)
    colors[largest] = COLORS[: len(largest)]
    for code in largest:
        scene.dots(guess.codes == code, caption(guess.classes[code]), color=colors[code])
    scene.dots(~np.isin(guess.codes, largest), "other classes", color=GREY)
    scene.dots(wrong, "wrong", 0.6 * scene.area, marker="x", color=INK, linewidths=scene.area**0.5 / 7)
    scene.stars(given, color=colors[guess.codes[given]])
    return scene.finish(title)


class _Scene:
    """The nodes of one Γ on one pair of axes."""

    def __init__(self, gamma: Gamma, pos: Positions | None, ax: Axes) -> None:
        self.ax, self.graph, size = ax, skeleton(gamma), len(gamma.nodes)
        self.points = place(self.graph)[:size] if pos is None else _points(gamma, pos)
        self.area = float(np.clip(400 / max(size, 1) ** 0.5, 1, 60))
        self.entries: list[tuple[Any, str]] = []

    def lines(self, leaving: Mask) -> None:
        """Draw the ties, and pick out those that join a set to the other nodes."""
        from matplotlib.collections import LineCollection

        members = self.graph[len(leaving) :, : len(leaving)].sign()
        sizes, inside = members.sum(axis=1), members @ leaving
        points = np.vstack([self.points, members @ self.points / sizes[:, None]])
        tails, heads = sp.triu(self.graph).coords
        share = np.r_[leaving, inside / sizes]
        cut = share[tails] != share[heads]
        order = np.random.default_rng(0).permutation(len(cut))
        for chosen, color, strength in ((~cut, GREY, 12), (cut, COLORS[1], 20)):
            shown = order[chosen[order]][:MOST_LINES]
            alpha = float(np.clip(strength / (1 + len(shown)) ** 0.5, 0.1, 0.9))
            ends: Any = np.stack([points[tails[shown]], points[heads[shown]]], axis=1)
            width, many = 0.3 + alpha * strength / 20, len(shown) > MOST_VECTORS
            lines = LineCollection(ends, color=color, alpha=alpha, linewidth=width, zorder=1, rasterized=many)
            self.ax.add_collection(lines)

    def dots(self, chosen: Mask, name: str | None, area: float | None = None, **style: Any) -> None:
        if chosen.any():
            style = {"linewidths": 0, "zorder": 2, "rasterized": len(chosen) > MOST_VECTORS} | style
            x, y = self.points[chosen].T
            marks = self.ax.scatter(x, y, area or self.area, label=name, **style)
            if name is not None:
                self.entries.append((marks, name))

    def stars(self, chosen: Mask, color: Any) -> None:
        area = float(np.clip(700 / (1 + chosen.sum()) ** 0.5, 6, 220))
        self.dots(chosen, None, area, marker="*", color="white", linewidths=area**0.5 / 4)
        self.dots(chosen, "labelled", area, marker="*", facecolors=color, edgecolors=INK, linewidths=0.7)

    def finish(self, title: str) -> Axes:
        self.ax.set(title=title, aspect="equal", ymargin=0.08)
        self.ax.set_axis_off()
        if self.entries:
            columns = min(len(self.entries), 6 if max(len(name) for _, name in self.entries) < 10 else 3)
            spacing = {"ncols": columns, "handletextpad": 0, "columnspacing": 0.8, "scatteryoffsets": [0.5]}
            legend(self.ax, self.entries, loc="upper center", bbox_to_anchor=(0.5, 0.02), **spacing)
            box: Any = self.ax.get_legend()
            for handle, (_, name) in zip(box.legend_handles, self.entries, strict=True):
                handle.set_sizes([90 if name == "labelled" else 36])
        return self.ax


def _points(gamma: Gamma, pos: Any) -> Floats:
    if hasattr(pos, "columns"):
        pos = dict(zip(pos.index, pos.to_numpy(), strict=True))
    if hasattr(pos, "items"):
        if missing := [node for node in gamma.nodes if node not in pos]:
            raise ValueError(f"pos has no point for node {missing[0]!r}")
        pos = [pos[node] for node in gamma.nodes]
    points = np.asarray(pos, dtype=float)
    if points.shape != (len(gamma.nodes), 2) or not np.isfinite(points).all():
        raise ValueError(f"pos must give a finite (x, y) for each of the {len(gamma.nodes):,} nodes")
    return points
