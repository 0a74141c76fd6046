"""The built-in Γs as documents. They are rebuilt by their public constructors, which check the arrays."""

from __future__ import annotations

from typing import Any

from submodal.functions import ConcaveOfModular, Coverage, FacilityLocation
from submodal.gamma.base import Gamma, Sum, positive
from submodal.gamma.cut import Cut
from submodal.gamma.graph_cut import GraphCut
from submodal.gamma.hypergraph_cut import HypergraphCut
from submodal.gamma.information.mutual_information import MutualInformation
from submodal.gamma.symmetrized import Symmetrized
from submodal.storage.values import dump_all, load_all

CODE = "code"


def dump_gamma(gamma: Gamma) -> dict[str, Any]:
    entry = {**_definition(gamma), "nodes": dump_all(gamma.nodes)}
    if gamma.features is not None and entry["kind"] != CODE:
        entry["features"] = gamma.features.dump()
    return entry


def load_gamma(entry: dict[str, Any]) -> Gamma:
    gamma = _built(entry)
    if "features" in entry:
        from submodal.features.space import Features

        gamma.features = Features.load(entry["features"])
        if len(gamma.features.points) != len(gamma.nodes):
            raise ValueError("its features do not fit its nodes")
    return gamma


def _definition(gamma: Any) -> dict[str, Any]:
    kind = type(gamma)  # exactly, since a subclass may mean something else
    if kind is GraphCut:
        return {"kind": "graph", "adjacency": gamma.adjacency}
    if kind is HypergraphCut:
        return {"kind": "hypergraph", "incidence": gamma.incidence, "weights": gamma.weights}
    if kind is Cut:
        return {
            "kind": "cut",
            **{part: getattr(gamma, part) for part in ("adjacency", "incidence", "weights")},
        }
    if kind is MutualInformation and gamma.covariance is not None:
        return {"kind": "gaussian", "covariance": gamma.covariance}
    if kind is MutualInformation:
        return {"kind": "discrete", "samples": gamma.samples}
    if kind is Sum:
        terms = [[factor, dump_gamma(term)] for factor, term in gamma.terms]
        if all(term["kind"] != CODE for _, term in terms):
            return {"kind": "sum", "terms": terms}
    f = gamma.f if kind is Symmetrized else None
    if type(f) is Coverage:
        return _definition(f.as_cut(gamma.nodes))
    if type(f) is FacilityLocation:
        return {"kind": "facility", "similarity": f.similarity, "columns": dump_all(f.nodes)}
    if type(f) is ConcaveOfModular:
        return {"kind": "concave", "weights": f.weights, "concave": f.concave, "columns": dump_all(f.nodes)}
    return {"kind": CODE, "name": kind.__name__}


def _built(entry: dict[str, Any]) -> Gamma:
    nodes = load_all(entry["nodes"])
    match entry["kind"]:
        case "graph":
            return GraphCut(entry["adjacency"], nodes=nodes)
        case "hypergraph":
            return _hypergraph(entry, nodes)
        case "cut":
            graph, hypergraph = GraphCut(entry["adjacency"], nodes=nodes), _hypergraph(entry, nodes)
            return Cut(nodes, graph.adjacency, hypergraph.incidence, hypergraph.weights)
        case "gaussian":
            return MutualInformation(entry["covariance"], nodes)
        case "discrete":
            return MutualInformation.from_samples(entry["samples"], discrete=True, nodes=nodes)
        case "sum":
            return Sum([(positive(factor), load_gamma(term)) for factor, term in entry["terms"]])
        case "facility":
            return Symmetrized(FacilityLocation(entry["similarity"], load_all(entry["columns"])), nodes)
        case "concave":
            f = ConcaveOfModular(entry["weights"], entry["concave"], load_all(entry["columns"]))
            return Symmetrized(f, nodes)
    raise ValueError(f"it holds an unknown kind of Γ, {entry['kind']!r}")


def _hypergraph(entry: dict[str, Any], nodes: list[Any]) -> HypergraphCut:
    return HypergraphCut.from_incidence(entry["incidence"].T, entry["weights"], nodes)
