"""The front door to the predictors."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from submodal._inputs.labels import UNKNOWN, Coded, Labels, encode, predicted_in
from submodal._util.arrays import Floats, Mask
from submodal.gamma.base import Gamma, require_gamma
from submodal.prediction.auto import infer
from submodal.prediction.chances import certain
from submodal.prediction.mincut import mincut, smallest_side
from submodal.prediction.propagation import Propagation
from submodal.prediction.result import (
    Prediction,
    class_counts,
    from_inference,
    from_proba,
    likeliest,
    precedence,
)

METHODS = ("auto", "contrast", "harmonic", "poisson", "mincut")
MOST_PROBABILITIES = 200_000_000  # nodes times classes; several arrays of this size are alive at once


def predict(
    gamma: Gamma, labels: Labels, method: str | None = "auto", *, classes: Iterable[Hashable] | None = None
) -> Prediction:
    """Give every node a class, from the known ``labels``, which are never changed.

    A tie goes to the class with more known labels, and then to the earlier one in ``classes``. So
    does a node that has no features, and that nothing joins to a label.

    Args:
        gamma: The Γ that says which labellings are smooth.
        labels: ``{node: class}``, a series, or an entry for each of ``gamma.nodes``. None and NaN
            mean unknown.
        method: "auto" lets the labels decide how far to trust the graph, the features that Γ keeps and
            the class shares. It alone gives calibrated probabilities. "contrast" is harmonic propagation
            made to work with few labels. "harmonic" is the classic form, with class mass normalisation.
            "poisson" is Poisson learning. "mincut" minimises Φ: exactly for two classes, and by
            α-expansion for more.
        classes: Every class, those that no label has shown included. Any other answer is refused.

    >>> import networkx as nx, submodal as sm
    >>> gamma = sm.GraphCut(nx.Graph(["ab", "bc", "cd", "yz"]))
    >>> prediction = sm.predict(gamma, {"a": "cat", "d": "dog"})
    >>> prediction.labels
    {'a': 'cat', 'b': 'cat', 'c': 'dog', 'd': 'dog', 'y': 'cat', 'z': 'cat'}
    >>> sorted(prediction.unreached)
    ['y', 'z']
    """
    method = METHODS[0] if method is None else method
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}; choose one of {', '.join(METHODS)}")
    found = _predict(gamma, _checked(encode(require_gamma(gamma), labels, classes)), method)
    if len(guesses := predicted_in(gamma, labels)):  # an audit must not take an older prediction to be true
        given = found._given.copy()
        given[guesses] = False
        return replace(found, _given=given, calibrated=False)
    return found


def _predict(gamma: Gamma, known: Coded, method: str) -> Prediction:
    if method == "auto":
        return from_inference(gamma.nodes, known, infer(gamma, known.codes, len(known.classes)))
    solver, given, order = gamma.solver, known.codes != UNKNOWN, precedence(class_counts(known))
    if method == "mincut":
        component = solver.components()
        unreached = ~np.isin(component, component[given])
        proba = certain(mincut(solver, known.codes, order), len(known.classes), float)
        return from_proba(gamma.nodes, known, proba, method, unreached)

    proba, unreached = _propagate(solver.affinity(), known, method)
    if unreached.any() and solver.value(unreached):
        # Γ can bind nodes in a way that no pair of them shows. Such nodes get the smoothest classes.
        codes = np.where(given | unreached, known.codes, likeliest(proba, order))
        proba[unreached] = certain(mincut(solver, codes, order)[unreached], len(known.classes))
        unreached &= ~smallest_side(solver, given, np.zeros_like(given))
    return from_proba(gamma.nodes, known, proba, method, unreached)


def _checked(known: Coded) -> Coded:
    if (known.codes == UNKNOWN).all():
        raise ValueError("no label is known; give at least one, as {node: class}")
    if len(known.codes) * len(known.classes) > MOST_PROBABILITIES:
        raise ValueError(
            f"{len(known.classes):,} classes are too many for {len(known.codes):,} nodes: their product "
            f"is limited to {MOST_PROBABILITIES:,}. Merge rare classes, or bin a numeric label"
        )
    return known


def _propagate(graph: sp.csr_array, known: Coded, method: str) -> tuple[Floats, Mask]:
    """Probabilities, and the nodes that no path joins to a label."""
    size, classes = len(known.codes), len(known.classes)
    count, component = connected_components(graph, connection="strong")
    given = np.flatnonzero(known.codes != UNKNOWN)
    sole = np.full(count, UNKNOWN)
    sole[component[given]] = known.codes[given]
    contested = np.zeros(count, bool)
    contested[component[given[sole[component[given]] != known.codes[given]]]] = True
    codes = sole[component[:size]]
    proba = certain(codes, classes, float)
    if contested.any():
        rows = contested[component]
        graph, component = graph if rows.all() else graph[rows][:, rows], contested.cumsum()[component[rows]]
        spread = Propagation(graph, component - 1, known.codes[rows[:size]], classes)
        proba[rows[:size]] = getattr(spread, method)()
    return proba, codes == UNKNOWN
