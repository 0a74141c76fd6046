"""Run the named benchmarks, or all of them. Each prints Markdown tables."""

import sys
from importlib import import_module

NAMES = [
    *("startup", "selection", "calls", "shapes", "million", "gammas", "files", "relational"),
    *("accuracy", "relational_within"),
]

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(NAMES):
        raise SystemExit(f"usage: python -m benchmarks [{' '.join(NAMES)}]")
    for name in sys.argv[1:] or NAMES:
        print(f"## {name}\n", flush=True)
        import_module(f"benchmarks.{name}").main()
