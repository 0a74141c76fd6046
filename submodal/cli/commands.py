"""The commands that work on the user's files."""

from collections import Counter
from dataclasses import asdict
from fractions import Fraction
from typing import Any

import submodal as sm
from submodal.cli import inputs, outputs
from submodal.cli.demo import demo
from submodal.cli.options import Options
from submodal.cli.report import Report, aligned, counted, listing, rounded_up, shown

WITNESS_SHOWN = 100
CLASSES_SHOWN = 50


def run(options: Options) -> None:
    outputs.check(options)
    command = {"select": select, "psi": psi, "predict": predict, "demo": demo}[options.command]
    outputs.deliver(command(options), options)


def select(options: Options) -> Report:
    gamma, labeled = inputs.load(options)
    settings = inputs.given(options, ["budget", "target", "method", "slack", "seed"])
    limits: dict[str, Any] = {"candidates": inputs.candidates(options), "costs": inputs.costs(options)}
    chosen = sm.select(gamma, labeled=list(labeled), **limits, **settings)
    cost = f" at a cost of {chosen.cost:g}" if options.costs else ""
    before = f", beside {len(labeled):,} labelled before" if labeled else ""
    facts = {"Γ": repr(gamma), "Selected": f"{counted(len(chosen), 'node')}{cost}{before}"}
    facts["Ψ"] = f"{chosen.psi:.6g}"
    if chosen.labels_needed is not None:
        facts["Ψ"] += f" (it is positive only with {counted(chosen.labels_needed, 'new label')} or more)"
    if chosen.optimal is not None:
        facts["Optimal"] = "proved" if chosen.optimal else "not proved within the time limit"
    fields = ("nodes", "psi", "method", "cost", "labels_needed", "optimal")
    document = {name: getattr(chosen, name) for name in fields}
    if options.certify:
        proof = sm.certify(gamma, chosen)
        document["certificate"] = asdict(proof)
        verdict = "so this selection is optimal" if proof.optimal else "for any selection within the budget"
        facts["Ceiling"] = f"Ψ ≤ {rounded_up(proof.upper)}, {verdict}"
    return Report(
        facts,
        listing(chosen.nodes),
        {"node": chosen.nodes, "label": [""] * len(chosen)},
        document,
        lambda ax: sm.plot.selection(gamma, [*labeled, *chosen.nodes], ax=ax),
    )


def psi(options: Options) -> Report:
    gamma, labeled = inputs.load(options)
    found = sm.psi(gamma, list(labeled))
    witness = [node for node in gamma.nodes if node in found.witness]
    facts = {"Γ": repr(gamma), "Labelled": counted(len(labeled), "node"), "Ψ": f"{found.value:.6g}"}
    if found.exact is not None and Fraction(facts["Ψ"]) != found.exact:
        facts["Ψ"] += f" (exactly {found.exact})"
    if witness:
        facts["Worst set"] = f"{counted(len(witness), 'node')}, with a cut of {gamma(witness):.6g}"
    more = f"\nand {len(witness) - WITNESS_SHOWN:,} more; --format csv lists them all"
    exact = None if found.exact is None else str(found.exact)
    return Report(
        facts,
        listing(witness[:WITNESS_SHOWN]) + more * (len(witness) > WITNESS_SHOWN),
        {"node": witness},
        {"psi": found.value, "exact": exact, "lower": found.lower, "witness": witness},
        lambda ax: sm.plot.selection(gamma, list(labeled), ax=ax),
    )


def predict(options: Options) -> Report:
    gamma, labels = inputs.load(options, need_classes=True)
    if not labels:
        raise ValueError(f"no node of {options.file} has a label in {', '.join(options.labels)} yet")
    found = sm.predict(gamma, labels, method=options.method)
    table = {str(name): column.tolist() for name, column in found.to_frame().items()}
    table["label"] = list(found.labels.values())
    roughness = sm.phi(gamma, found.labels)
    facts = {"Γ": repr(gamma), "Labelled": counted(len(labels), "node")}
    facts["Predicted"] = f"{counted(len(gamma.nodes) - len(labels), 'node')}, by {found.method}"
    facts["Φ"] = f"{roughness:.6g} for this prediction"
    if found.unreached:
        lost = counted(len(found.unreached), "node")
        facts["Unreached"] = f"{lost} with no path to a label, given the commonest known class"
    document = {"method": found.method, "classes": found.classes, "phi": roughness, "bound": None, **table}
    if options.phi is not None:
        classes = found.classes if options.all_classes_seen else None
        bound = sm.error_bound(gamma, labels, found, options.phi, classes=classes)
        facts["Errors"] = f"at most {bound.errors:,}, if the true labelling has Φ ≤ {options.phi}"
        document["bound"] = asdict(bound)
    return Report(
        facts,
        _class_sizes(Counter(labels.values()), Counter(table["label"])),
        table,
        document,
        lambda ax: sm.plot.prediction(gamma, found, ax=ax),
    )


def _class_sizes(labeled: Counter[Any], total: Counter[Any]) -> str:
    rows = [
        [shown(value), f"{labeled[value]:,}", f"{count - labeled[value]:,}"]
        for value, count in total.most_common(CLASSES_SHOWN)
    ]
    more = f"\nand {len(total) - CLASSES_SHOWN:,} smaller classes" * (len(total) > CLASSES_SHOWN)
    hint = "\n\nTo get the class of each node, pass --output FILE."
    return aligned([["class", "labelled", "predicted"], *rows]) + more + hint
