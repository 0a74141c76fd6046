import re
import subprocess
import sys
from pathlib import Path

import pytest

import submodal

PACKAGE = Path(submodal.__file__).parent
ORDER = [
    *("arrays", "atomic", "display", "jit", "scalars", "trials"),
    *("solvers", "gamma", "functions", "bounds", "io", "datasets", "selection", "prediction", "relational"),
    *("ledger", "storage", "learner", "experiments", "plot", "cli"),
]


@pytest.mark.parametrize("part", ORDER)
def test_imports_run_one_way(part):
    files = [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/*.py")]
    text = "".join(file.read_text("utf-8") for file in files)
    assert files
    assert set(re.findall(r"(?m)^ *from submodal\.(\w+)", text)) <= set(ORDER[: ORDER.index(part) + 1])


def test_importing_loads_no_heavy_library():
    code = "import sys, submodal; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numba", "pandas", "sklearn", "cvxpy", "matplotlib"} & set(loaded.split())
