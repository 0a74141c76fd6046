"""From the arguments of ``Learner`` to its method."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from submodal.gamma.base import Gamma
from submodal.gamma.graph_cut import GraphCut
from submodal.learner.methods.base import Method

METHODS = ("auto", "psi", "ral")
OWNERS = {"slack": "psi", "strategy": "ral", "model": "ral"}


def method_class(name: str) -> Any:
    """Imported when it is needed, so that nobody waits for a method that they do not use."""
    if name not in METHODS:
        raise ValueError(f"unknown method {name!r}; choose one of {', '.join(METHODS)}")
    return getattr(import_module(f"submodal.learner.methods.{name}"), name.title())


def make_method(name: str | None, graph: Any, features: Any, **settings: Any) -> Method:
    """A setting that is not None implies its method, and is refused by the others."""
    given = {setting: value for setting, value in settings.items() if value is not None}
    name = next((OWNERS[setting] for setting in given), "auto") if name is None else name
    kind = method_class(name)
    if stray := next((setting for setting in given if OWNERS[setting] != name), None):
        raise ValueError(f'{stray} is a setting of method="{OWNERS[stray]}", and "{name}" would not use it')
    if name == "ral":
        return kind.read(graph, features, settings["strategy"], settings["model"])
    return kind(_gamma(graph, features), **given)


def _gamma(graph: Any, features: Any) -> Gamma:
    if features is not None:
        return GraphCut.from_features(features, graph=graph)
    if graph is None:
        raise ValueError("give a graph, a Γ or features, as Learner(graph) or Learner(features=table)")
    return graph if isinstance(graph, Gamma) else GraphCut(graph)
