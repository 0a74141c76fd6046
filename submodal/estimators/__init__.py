"""Adapters for scikit-learn and scikit-activeml."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, submod_attrs={"classifier": ["GraphClassifier"], "query": ["QueryStrategy"]}
)
