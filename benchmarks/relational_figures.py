"""Figures 1 and 2 of Kuwadekar and Neville (2011), on real networks cut in two and on its own generator.

It takes about six minutes for each local model.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pymetis
from matplotlib.figure import Figure

import submodal as sm
from benchmarks import sets
from benchmarks.timing import table
from submodal._util.trials import summarize
from submodal.relational import RDN, LabeledNetwork, Strategy, learning_curves

BUDGETS = (30, 60, 90, 120, 150)
TRIALS = {"cora": 21, "citeseer": 18, "acm": 12, "photo": 8, "synthetic": 25}  # each class equally often
PARTS = 64  # two halves of a network would hold different classes, and two random sets few edges
FIGURE_1 = {
    name: Strategy(name, relink=True)
    for name in ("wdd", "random", "degree", "uncertainty", "ral-dl", "alfnet", "doubt")
}
FIGURE_2 = {
    "wdd": FIGURE_1["wdd"],
    "least confident": Strategy(relink=True, confident=False),
    "least consistent": Strategy(relink=True, consistent=False),
    "least of both": Strategy(relink=True, confident=False, consistent=False),
    "as printed": Strategy(relink=True, literal=True),
}


def halves(name: str, trial: int) -> list[LabeledNetwork]:
    """Two networks, each of half the METIS parts. One class stands against the rest.

    The parts are paired by their share of that class, and a coin splits each pair.
    """
    whole = sets.load(name)
    adjacency = pymetis.CSRAdjacency(whole.graph.indptr, whole.graph.indices)
    part = np.array(pymetis.part_graph(PARTS, adjacency, options=pymetis.Options(seed=trial))[1])
    labels = (whole.y == trial % whole.classes).astype(int)
    rank = np.argsort(np.argsort(np.bincount(part, labels) / np.bincount(part), kind="stable"))[part]
    side = (rank + np.random.default_rng(trial).integers(2, size=PARTS // 2)[rank // 2]) % 2
    return [
        LabeledNetwork(whole.graph[nodes][:, nodes], labels[nodes], whole.X[nodes])
        for nodes in (np.flatnonzero(side == 0), np.flatnonzero(side == 1))
    ]


def trial_curves(name: str, trial: int, local: str) -> pd.DataFrame:
    networks = halves(name, trial) if name in sets.ATTRIBUTED else name
    options = {"budgets": BUDGETS, "model": RDN(local, maxent=False), "references": True}
    curves = learning_curves(networks, FIGURE_1 | FIGURE_2, trials=1, seed=trial, **options)
    return curves.assign(trial=f"{name} {trial}")


def kept_curves(name: str, trial: int, local: str, folder: Path | None) -> pd.DataFrame:
    if folder is None:
        return trial_curves(name, trial, local)
    if not (path := folder / f"{local}-{name}-{trial}.csv").exists():
        trial_curves(name, trial, local).to_csv(path, index=False)
    return pd.read_csv(path)


def levels(results: dict[str, pd.DataFrame]) -> Iterator[list[str]]:
    means = [curves.groupby(["selector", "budget"])["auc"].mean() for curves in results.values()]
    for title, key in {
        "30 random labels": ("random", 30),
        "60 random labels": ("random", 60),
        "150 random labels": ("random", 150),
        "All labels": ("all labels", 30),
        "Untrained": ("untrained", 30),
    }.items():
        yield [title, *(f"{mean[key]:.3f}" for mean in means)]


def differences(results: dict[str, pd.DataFrame], selectors: list[str], versus: str) -> Iterator[list[str]]:
    """The first batch is shared, so a difference is the mean over the later budgets."""
    gaps = [
        summarize(curves[curves["budget"] > BUDGETS[0]], "auc", by=[], versus=versus).set_index("selector")
        for curves in results.values()
    ]
    for name in selectors:
        if name != versus:
            yield [name, *(f"{gap.difference[name]:+.4f} ± {gap.paired_error[name]:.4f}" for gap in gaps)]


def draw(curves: pd.DataFrame, path: Path) -> None:
    figure = Figure(layout="constrained")
    sm.plot.learning_curves(curves, ax=figure.subplots())
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--networks", nargs="+", choices=TRIALS, default=list(TRIALS))
    parser.add_argument("--local", choices=["logistic", "bayes"], default="logistic", help="the local model")
    parser.add_argument("--trials", type=int, help="for each network")
    parser.add_argument("--output", type=Path, help="a folder for figures, and for trials that a rerun skips")
    options = parser.parse_args()
    if options.output:
        options.output.mkdir(parents=True, exist_ok=True)
    results = {
        name: pd.concat(
            kept_curves(name, trial, options.local, options.output)
            for trial in range(options.trials or TRIALS[name])
        )
        for name in options.networks
    }
    if len(real := [curves for name, curves in results.items() if name in sets.ATTRIBUTED]) > 1:
        results["all real"] = pd.concat(real)
    table(["Ceiling AUC", *results], levels(results))
    for number, (figure, versus) in enumerate([(FIGURE_1, "random"), (FIGURE_2, "wdd")], 1):
        table([f"Less {versus}", *results], differences(results, list(figure), versus))
        for name, curves in results.items() if options.output else ():
            draw(
                curves[curves["selector"].isin(figure)],
                options.output / f"{options.local}-{name}-{number}.png",
            )


if __name__ == "__main__":
    main()
