"""Run the named benchmarks, or all that measure time. Each prints Markdown tables."""

import sys
from importlib import import_module

TIMES = [
    *("startup", "labeling", "rounds", "saving", "neighbors", "prediction", "selection", "exact"),
    *("calls", "million", "shapes", "gammas", "relational", "files", "layout"),
]
QUALITY = ["accuracy", "curves", "features", "audits", "whole_job", "relational_within"]

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= {*TIMES, *QUALITY}:
        raise SystemExit(f"usage: python -m benchmarks [{' '.join(TIMES + QUALITY)}]")
    for name in sys.argv[1:] or TIMES:
        print(f"## {name}\n", flush=True)
        import_module(f"benchmarks.{name}").main()
