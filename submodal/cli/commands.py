"""The commands that read files and report at once."""

from collections import Counter
from dataclasses import asdict, replace
from fractions import Fraction
from functools import partial
from typing import Any

import submodal as sm
from submodal.cli import inputs, jobs, outputs, sources
from submodal.cli.demo import demo
from submodal.cli.options import Options, given, refuse_options
from submodal.cli.report import Report, aligned, beside, counted, listing, rounded_up, shown, some
from submodal.selection.problem import pose

WITNESS_SHOWN = 100
CLASSES_SHOWN = 50


def run(options: Options) -> None:
    if options.command in ("label", "audit"):
        return getattr(jobs, options.command)(options)
    outputs.check(options)
    command = {"select": select, "psi": psi, "predict": predict, "interpolate": interpolate, "demo": demo}
    return outputs.deliver(command[options.command](options), options)


def select(options: Options) -> Report:
    gamma, labeled, cells = inputs.load(options)
    chosen = _choose(gamma, labeled, cells, options)
    cost = f" at a cost of {chosen.cost:g}" if options.costs else ""
    before = f", beside {len(labeled):,} labelled before" if labeled else ""
    facts = {"Γ": repr(gamma), "Selected": f"{counted(len(chosen), 'node')}{cost}{before}"}
    facts["Ψ"] = f"{chosen.psi:.6g}"
    if chosen.unreached:
        facts["Ψ"] += f" (no label reaches {counted(chosen.unreached, 'node')})"
    if chosen.in_tiny_components:
        facts["Tiny components"] = f"took {chosen.in_tiny_components:,} of the {len(chosen):,} labels"
    if chosen.optimal is not None:
        facts["Optimal"] = "proved" if chosen.optimal else "not proved within the time limit"
    fields = ("nodes", "psi", "method", "cost", "labels_needed", "unreached", "in_tiny_components", "optimal")
    document = {name: getattr(chosen, name) for name in fields}
    if options.certify:
        proof = sm.certify(gamma, chosen)
        document["certificate"] = asdict(proof)
        verdict = "so this selection is optimal" if proof.optimal else "for any selection within the budget"
        facts["Ceiling"] = f"Ψ ≤ {rounded_up(proof.upper)}, {verdict}"
    return Report(
        facts,
        listing(chosen.nodes),
        beside({"node": chosen.nodes, "label": [""] * len(chosen)}, cells),
        document,
        lambda ax: sm.plot.selection(gamma, [*labeled, *chosen.nodes], ax=ax),
    )


def _choose(gamma: sm.Gamma, labeled: dict[Any, Any], cells: inputs.Cells, options: Options) -> sm.Selection:
    """By ``select``, or where there are answers to learn from, as the learner would."""
    settings = given(options, ["budget", "target", "method", "slack", "seed"])
    candidates = inputs.candidates(options, cells)
    costs = None if options.costs is None else inputs.numbers(options.costs, options, cells, "price")
    select = partial(sm.select, gamma, labeled=list(labeled), costs=costs, **settings)
    if (
        not labeled
        or None in labeled.values()
        or options.method not in (None, "auto")
        or {"target", "slack"} & settings.keys()
    ):
        return select(candidates=candidates)
    learner = sm.Learner(
        gamma, labels=labeled, candidates=candidates, costs=costs, **given(options, ["seed"])
    )
    offered = pose(gamma, None, list(labeled), candidates, costs).price  # a ceiling must cover them all
    return replace(select(candidates=learner.ask(options.budget)), _price=offered)


def psi(options: Options) -> Report:
    gamma, labeled, _ = inputs.load(options)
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
    if options.job is not None:
        return _classify(options)
    gamma, labels, cells = inputs.load(options, need_classes=True)
    if not labels:
        where = f"in {', '.join(options.labels)} yet" if options.labels else "; pass --labels FILE"
        raise ValueError(f"no node of {options.file} has a label {where}".replace(" ;", ";"))
    found = sm.predict(gamma, labels, options.method, classes=inputs.classes(options))
    table, roughness = _columns(found), sm.phi(gamma, found.labels)
    facts = {"Γ": repr(gamma), "Labelled": counted(len(labels), "node")}
    facts["Predicted"] = f"{counted(len(gamma.nodes) - len(labels), 'node')}, by {found.method}"
    if found.held_out_accuracy is not None and found.expected_accuracy is not None:
        facts["Estimate"] = (
            f"about {found.expected_accuracy:.0%} are right, to judge by held-out labels; "
            f"the commonest class has {found.commonest_share:.0%}"
        )
    if found.method == "auto" and len(slips := found.slips()):
        facts["Check again"] = some(slips["node"].tolist())
    facts["Φ"] = f"{roughness:.6g} for this prediction"
    if found.unreached:
        facts["Unreached"] = f"{counted(len(found.unreached), 'node')} with no path to a label"
    document: dict[str, Any] = {"method": found.method, "classes": found.classes, "phi": roughness}
    document |= {"bound": None, **table}
    if options.phi is not None:
        classes = found.classes if options.all_classes_seen or options.classes else None
        bound = sm.error_bound(gamma, labels, found, options.phi, classes=classes)
        facts["Errors"] = f"at most {bound.errors:,}, if the true labelling has Φ ≤ {options.phi}"
        if bound.errors == bound.unlabeled > 0:
            facts["Errors"] += ". That is every prediction: use submodal audit"
        document["bound"] = asdict(bound)
    return Report(
        facts,
        _class_sizes(Counter(labels.values()), Counter(table["label"])),
        beside(table, cells),
        document,
        lambda ax: sm.plot.prediction(gamma, found, ax=ax),
    )


def _classify(options: Options) -> Report:
    """New rows, by what a job has learnt."""
    refuse_options(options, ["method", "phi", "classes", "plot", "features", "ignore", "treat"], "new rows")
    if options.labels:
        raise ValueError("give either --labels or --job: a job has its own labels")
    learner = sm.Learner.load(options.job)
    options.id = options.id or learner.notes.get("reading", {}).get("id")
    is_array = sources.suffix(options.file) == ".npy"
    path = options.ids if is_array else options.file
    cells = None if path is None else sources.read_rows(path, options).cells
    found = learner.predict(
        sources.read_array(options.file) if is_array else sources.read_features(path, options)
    )
    if cells is not None and len(cells) != len(found.nodes):
        raise ValueError(f"{path} has {len(cells):,} rows, and {options.file} has {len(found.nodes):,}")
    table = {name: column for name, column in _columns(found).items() if name not in ("given", "unreached")}
    table["node"] = list(found.nodes) if cells is None else cells.index.tolist()
    facts = {
        "Classified": f"{counted(len(found.nodes), 'new row')}, from {counted(len(learner.labels), 'label')}"
    }
    facts["Guarantee"] = "none for new rows; submodal audit can give one"
    sizes = _class_sizes(Counter(), Counter(table["label"]))
    return Report(facts, sizes, beside(table, cells), {"classes": found.classes, **table})


def interpolate(options: Options) -> Report:
    refuse_options(options, ["plot"], "values")
    gamma, _, cells = inputs.load(options)
    known = inputs.numbers(options.values, options, cells, "value")
    found = sm.interpolate(gamma, inputs.of_nodes(gamma, known, {options.values: known}, options))
    table = {str(name): column.tolist() for name, column in found.to_frame().items()}
    facts = {"Γ": repr(gamma), "Known": counted(sum(table["given"]), "value")}
    facts["Range"] = f"{min(found.values.values()):.6g} to {max(found.values.values()):.6g}"
    return Report(facts, "To get the value of each node, pass --output FILE.", beside(table, cells), table)


def _columns(found: sm.Prediction) -> dict[str, list[Any]]:
    table = {str(name): column.tolist() for name, column in found.to_frame().items()}
    return table | {"node": list(found.nodes), "label": list(found.labels.values())}  # with their own types


def _class_sizes(labeled: Counter[Any], total: Counter[Any]) -> str:
    rows = [
        [shown(value), f"{labeled[value]:,}", f"{count - labeled[value]:,}"]
        for value, count in total.most_common(CLASSES_SHOWN)
    ]
    more = f"\nand {len(total) - CLASSES_SHOWN:,} smaller classes" * (len(total) > CLASSES_SHOWN)
    hint = "\n\nTo get the class of each node, pass --output FILE."
    return aligned([["class", "labelled", "predicted"], *rows]) + more + hint
