import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import submodal

PACKAGE = Path(submodal.__file__).parent
# A part may import the parts before it, and no others.
ORDER = [
    *("_util", "_inputs", "storage", "linalg", "solvers", "features", "gamma", "functions"),
    *("bounds", "io", "datasets", "selection", "prediction", "audit", "relational", "labeling"),
    *("learner", "estimators", "experiments", "plot", "cli", "__main__"),
]
MODULES = {
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): file
    for file in PACKAGE.rglob("*.py")
}


def imported_by(module):
    """Every module of the package that this one names, inside functions and for type checks too."""
    found = set()
    for statement in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(statement, ast.Import):
            found |= {alias.name for alias in statement.names}
        elif isinstance(statement, ast.ImportFrom):
            assert not statement.level, f"{module} has a relative import"
            names = [f"{statement.module}.{alias.name}" for alias in statement.names]
            found |= {name if name in MODULES else statement.module for name in names}
    return found & MODULES.keys()


def rank(module):
    """The package's own front page may name any part, so only the command line comes after it."""
    return ORDER.index("cli" if module == "submodal" else module.split(".")[1])


@pytest.mark.parametrize("module", sorted(MODULES))
def test_imports_run_one_way(module):
    assert not {other for other in imported_by(module) if rank(other) > rank(module)}


def test_no_imports_form_a_circle():
    order = TopologicalSorter({module: imported_by(module) for module in MODULES}).static_order()
    assert set(order) == MODULES.keys()


def test_importing_loads_no_heavy_library():
    code = "import sys, submodal; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numba", "pandas", "sklearn", "highspy", "matplotlib"} & set(loaded.split())
