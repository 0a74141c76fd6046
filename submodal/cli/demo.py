"""The whole method on scikit-learn's handwritten digits, beside random labels."""

from statistics import median_low
from typing import Any

import submodal as sm
from submodal._util.scalars import whole
from submodal.cli.options import Options
from submodal.cli.report import Report, aligned

DRAWS = 5
HEADINGS = {"psi": "Ψ", "bound": "error bound", "errors": "true errors"}
READING = """\
A high Ψ means that no large group of images is cheap to cut off from the labels. The bound is
proved from Φ, the weight of the edges between different digits. Here Φ is known; on your own
data it is an assumption. Next: submodal select YOUR_GRAPH --budget 50"""


def demo(options: Options) -> Report:
    budget, seed = whole(options.budget, "budget", 1), whole(options.seed, "seed")
    digits = sm.datasets.digits()
    gamma, truth = digits.gamma, digits.labels
    phi = sm.phi(gamma, truth)

    def trial(**settings: Any) -> tuple[dict[str, float], sm.Prediction]:
        chosen = sm.select(gamma, budget=budget, **settings)
        labels = {node: truth[node] for node in chosen}
        found = sm.predict(gamma, labels)
        bound = sm.error_bound(gamma, labels, found, phi, classes=range(10)).errors
        errors = sum(found.labels[node] != digit for node, digit in truth.items())
        return {"psi": chosen.psi, "bound": bound, "errors": errors}, found

    ours, prediction = trial()
    draws = [trial(method="random", seed=DRAWS * seed + draw)[0] for draw in range(DRAWS)]
    chance = {name: median_low(draw[name] for draw in draws) for name in ours}
    rows = [
        [title, f"{scores['psi']:.4g}", f"{scores['bound']:,}", f"{scores['errors']:,}"]
        for title, scores in [("chosen for Ψ", ours), (f"random (median of {DRAWS})", chance)]
    ]
    size = len(prediction.given)
    return Report(
        {
            "Data": f"{len(truth):,} images of handwritten digits ({digits.source})",
            "Γ": f"{gamma!r}, joining each image to its 10 nearest",
            "Task": f"label {size:,} images and predict the others; the true digits have Φ = {phi:.4g}",
        },
        f"{aligned([['labels', *HEADINGS.values()], *rows])}\n\n{READING}",
        {"selector": ["psi", "random"]} | {name: [ours[name], chance[name]] for name in HEADINGS},
        {"nodes": len(truth), "labels": size, "phi": phi, "selected": ours, "random": chance},
        lambda ax: sm.plot.prediction(gamma, prediction, truth=truth, ax=ax),
    )
