import os
import shutil
import subprocess
import sys

from submodal._util import jit

KERNEL = "from toy._util.jit import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"
SCRIPT = "from toy.caller import outer; print(outer(), sum(outer.stats.cache_hits.values()))"


def test_an_upgrade_recompiles_the_callers_of_a_changed_kernel(tmp_path):
    package = tmp_path / "toy"
    (package / "_util").mkdir(parents=True)
    shutil.copy(jit.__file__, package / "_util")
    (package / "caller.py").write_text(KERNEL.format("from toy.callee import inner", "outer", "inner() + 1"))
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def result_and_hits():
        words = [sys.executable, "-B", "-c", SCRIPT]
        return subprocess.check_output(words, cwd=tmp_path, env=environment, text=True).split()

    (package / "callee.py").write_text(KERNEL.format("", "inner", 10))
    assert result_and_hits() == ["11", "0"]
    assert result_and_hits() == ["11", "1"]
    (package / "callee.py").write_text(KERNEL.format("", "inner", 20))
    assert result_and_hits() == ["21", "0"]
    assert len(list(tmp_path.rglob("*.nbi"))) == 2  # the old edition is gone
