"""The marks from which the pictures of nodes are made."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp

from submodal._inputs.align import align_all
from submodal._inputs.frames import as_pandas, is_frame
from submodal._util.arrays import Floats, Mask
from submodal.gamma.base import Gamma
from submodal.plot.canvas import COLORS, GREY, INK, legend
from submodal.plot.placement import place, skeleton

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Positions = Mapping[Any, Any] | Floats
MOST_LINES = 20_000
MOST_VECTORS = 5_000  # more marks than this become an image within a PDF or SVG


class Scene:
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

    def crosses(self, chosen: Mask) -> None:
        """Few crosses are drawn large, so that they can be found. A white edge lifts them from any colour."""
        area = float(np.clip(600 / (1 + chosen.sum()) ** 0.5, 8, 90))
        self.dots(
            chosen,
            "wrong",
            area,
            marker="X",
            color=INK,
            edgecolors="white",
            linewidths=area**0.5 / 10,
            zorder=3,
        )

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
                handle.set_sizes([36])
                if name == "labelled":  # the stars have every class's colour, so the sample has none
                    handle.set(sizes=[90], facecolor="white")
        return self.ax


def _points(gamma: Gamma, pos: Any) -> Floats:
    if is_frame(pos):
        pos = as_pandas(pos)
        pos = dict(zip(pos.index, pos.to_numpy(), strict=True))
    if hasattr(pos, "items"):
        pos = align_all(gamma.nodes, pos, "pos")
    points = np.asarray(pos, dtype=float)
    if points.shape != (len(gamma.nodes), 2) or not np.isfinite(points).all():
        raise ValueError(f"pos must give a finite (x, y) for each of the {len(gamma.nodes):,} nodes")
    return points
