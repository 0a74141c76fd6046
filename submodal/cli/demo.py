"""The whole job on scikit-learn's handwritten digits, beside random labels."""

from statistics import median_low
from typing import Any

import submodal as sm
from submodal._util.scalars import whole
from submodal.cli.options import Options
from submodal.cli.report import Report, aligned

DRAWS = 5
TARGET = 0.02
HEADINGS = {"psi": "Ψ", "bound": "Ψ bound", "errors": "true errors"}
READING = """\
The Ψ bound is certain and free, but needs a limit on Φ, the weight of the edges between different
digits. Here Φ is known to be {phi:.4g}. An audit needs no such number. It checks the least sure
predictions and a random few of the others, here until at most {target:.0%} can be wrong:

{statement}
In truth, {wrong:,} are. Next: submodal label YOUR_FILE"""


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
        for title, scores in [("chosen", ours), (f"random (median of {DRAWS})", chance)]
    ]
    size = len(prediction.given)
    audit = sm.Audit(prediction, target=TARGET, seed=seed).run(truth.get)
    wrong = sum(label != truth[node] for node, label in audit.labels.items())
    audited = {"checks": len(audit.checked), "bound": audit.errors, "errors": wrong, "level": audit.level}
    reading = READING.format(phi=phi, target=TARGET, statement=audit.statement, wrong=wrong)
    return Report(
        {
            "Data": f"{len(truth):,} images of handwritten digits ({digits.source})",
            "Γ": f"{gamma!r}, joining each image to its 10 nearest",
            "Task": f"label {size:,} images, predict the others, and state how many are wrong",
        },
        f"{aligned([['labels', *HEADINGS.values()], *rows])}\n\n{reading}",
        {"selector": ["auto", "random"]} | {name: [ours[name], chance[name]] for name in HEADINGS},
        {
            "nodes": len(truth),
            "labels": size,
            "phi": phi,
            "selected": ours,
            "random": chance,
            "audit": audited,
        },
        lambda ax: sm.plot.prediction(gamma, prediction, truth=truth, ax=ax),
    )
