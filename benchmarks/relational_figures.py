"""Figures 1 and 2 of Kuwadekar and Neville (2011), on the three presets and the Twitch networks."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import submodal as sm
from benchmarks import data
from benchmarks.timing import table
from submodal._util.trials import summarize
from submodal.relational import PRESETS, RDN, LabeledNetwork, Strategy, learning_curves

BUDGETS = (30, 60, 90, 120, 150)
BASELINES = ("random", "degree", "uncertainty", "ral-dl", "alfnet", "psi")
FIGURE_1 = {name: Strategy(name, relink=True) for name in ("wdd", *BASELINES)}
FIGURE_2 = {
    "wdd": FIGURE_1["wdd"],
    "least confident": Strategy(relink=True, confident=False),
    "least consistent": Strategy(relink=True, consistent=False),
    "least of both": Strategy(relink=True, confident=False, consistent=False),
    "as printed": Strategy(relink=True, literal=True),
}


def twitch(name: str) -> LabeledNetwork:
    users = pd.read_csv(data.path("networks", f"{name}-nodes.csv"), index_col="new_id")
    graph = sm.GraphCut.from_edges(pd.read_csv(data.path("networks", f"{name}-edges.csv")))
    features = users[["days", "partner"]].assign(views=np.log1p(users["views"]))
    return LabeledNetwork(graph, users["mature"], features)


def rows(curves: pd.DataFrame, selectors: list[str], versus: str) -> Iterator[list[str]]:
    """The first batch is shared, so a difference is the mean over the later budgets."""
    means = curves.pivot_table("auc", "selector", "budget")
    gaps = summarize(curves[curves["budget"] > BUDGETS[0]], "auc", by=[], versus=versus).set_index("selector")
    for name in selectors:
        gap = f"{gaps['difference'][name]:+.4f} ± {gaps['paired_error'][name]:.4f}"
        yield [name, *(f"{mean:.3f}" for mean in means.loc[name]), "" if name == versus else gap]


def draw(curves: pd.DataFrame, path: Path) -> None:
    figure = Figure(layout="constrained")
    sm.plot.learning_curves(curves, ax=figure.subplots())
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--networks", nargs="+", choices=[*PRESETS, "twitch"], default=[*PRESETS, "twitch"])
    parser.add_argument("--trials", type=int, default=200, help="fresh pairs of networks for each preset")
    parser.add_argument("--twitch-trials", type=int, default=30)
    parser.add_argument("--local", choices=["logistic", "bayes", "tree"], default="logistic")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--output", type=Path, help="a folder for every trial's scores and the figures")
    options = parser.parse_args()
    sources = {name: name if name in PRESETS else list(map(twitch, data.TWITCH)) for name in options.networks}
    if options.output:
        options.output.mkdir(parents=True, exist_ok=True)
    for name, networks in sources.items():
        trials = options.trials if name in PRESETS else options.twitch_trials
        curves = learning_curves(
            networks,
            FIGURE_1 | FIGURE_2,
            budgets=BUDGETS,
            trials=trials,
            model=RDN(options.local, maxent=False),
            references=True,
            n_jobs=options.jobs,
        )
        if options.output:
            curves.to_csv(options.output / f"{name}.csv", index=False)
        figures = [([*FIGURE_1, "all labels", "untrained"], "random"), (list(FIGURE_2), "wdd")]
        for number, (selectors, versus) in enumerate(figures, 1):
            print(f"Figure {number}, {name}: ceiling AUC over {trials} trials.\n")
            header = ["Strategy", *map(str, BUDGETS), f"Less {versus} ± paired error"]
            table(header, rows(curves, selectors, versus))
            if options.output:
                draw(curves[curves["selector"].isin(selectors)], options.output / f"{name}-{number}.png")


if __name__ == "__main__":
    main()
