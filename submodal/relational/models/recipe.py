"""The settings of a relational dependency network."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

from submodal._util.scalars import whole

LOCAL_MODELS = ("logistic", "bayes", "tree")
DEFAULT_SWEEPS = {"mean-field": 10, "gibbs": 2000}


@dataclass(eq=False)
class Recipe:
    """The settings of an ``RDN``, which documents them."""

    local: Any = "logistic"
    _: KW_ONLY
    inference: str = "mean-field"
    maxent: bool = True
    em_steps: int = 5
    sweeps: int | None = None
    burn_in: int = 100
    homophily: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        is_classifier = hasattr(self.local, "fit") and not isinstance(self.local, type)
        if not is_classifier and self.local not in LOCAL_MODELS:
            names = ", ".join(LOCAL_MODELS)
            raise ValueError(f"local must be {names} or a scikit-learn classifier; got {self.local!r}")
        if self.inference not in tuple(DEFAULT_SWEEPS):
            raise ValueError(f"inference must be {' or '.join(DEFAULT_SWEEPS)}; got {self.inference!r}")
        if not isinstance(self.homophily, Real) or not math.isfinite(self.homophily):
            raise ValueError(f"homophily must be a finite number; got {self.homophily!r}")
        for name in ("em_steps", "burn_in", "seed"):
            setattr(self, name, whole(getattr(self, name), name))
        self.maxent, self.homophily = bool(self.maxent), float(self.homophily)
        self.sweeps = None if self.sweeps is None else whole(self.sweeps, "sweeps", 1)
