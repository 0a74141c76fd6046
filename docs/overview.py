"""Draws overview.png, the figure of the README."""

from pathlib import Path

from matplotlib.figure import Figure

import submodal as sm

moons = sm.datasets.moons()
gamma, truth = moons.gamma, moons.labels
chosen = sm.select(gamma, budget=12, method="psi")
labels = {node: truth[node] for node in chosen}
prediction = sm.predict(gamma, labels)
curve = sm.bound_curve(gamma, labels, prediction, classes=["upper", "lower"])
wrong = sum(prediction.labels[node] != truth[node] for node in truth)

figure = Figure(figsize=(12, 3.2), layout="constrained")
left, middle, right = figure.subplots(1, 3, width_ratios=[4, 4, 3])
sm.plot.selection(gamma, chosen, witness=False, names=False, pos=moons.pos, ax=left)
sm.plot.prediction(gamma, prediction, truth=truth, pos=moons.pos, ax=middle)
sm.plot.bound_curve(curve, actual=(sm.phi(gamma, truth), wrong), ax=right).set_xlim(2, 14)
figure.savefig(Path(__file__).with_suffix(".png"), dpi=110, bbox_inches="tight")
