"""What a person waits for in ``submodal label``: the first question, and each later one."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import data, sets
from benchmarks.timing import duration, table


def waits(arguments: str, truth: Sequence[str], folder: str) -> list[float]:
    """Answer a whole job through a pipe. Returns the seconds before each question."""
    words = [sys.executable, "-m", "submodal", "label", *arguments.split()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    start, times, screen = time.perf_counter(), [], b""
    with subprocess.Popen(words, cwd=folder, **pipes) as child:
        while piece := child.stdout.read(2**16):
            if not (screen := screen + piece).endswith(b"> "):
                continue
            row = re.search(rb"(?m)^Row (\d+)$", screen)  # without one, a new class is to be confirmed
            times += [time.perf_counter() - start] * bool(row)
            start, screen = time.perf_counter(), b""
            child.stdin.write(f"{truth[int(row[1])] if row else ''}\n".encode())
    return times


def main() -> None:
    credit = sets.load("credit")
    banking = pd.read_csv(data.path("points", "banking77.csv.gz"))
    jobs = {
        "credit, 4,454 rows": ("credit.csv", credit.y),
        "Banking77, 10,003 texts": ("texts.csv", banking["category"]),
        "Banking77, their embeddings": ("vectors.npy --ids texts.csv", banking["category"]),
    }
    with tempfile.TemporaryDirectory() as folder:
        credit.X.to_csv(Path(folder, "credit.csv"), index=False)
        banking[["text"]].to_csv(Path(folder, "texts.csv"), index=False)
        np.save(Path(folder, "vectors.npy"), sets.load("banking77").X)
        rows = []
        for name, (arguments, truth) in jobs.items():
            waits(f"{arguments} --budget 45 --job warm{len(rows)}", truth, folder)  # compiles the kernels
            first, *later = waits(f"{arguments} --budget 300", truth, folder)
            rows.append([name, *map(duration, (first, np.median(later), max(later)))])
    table(["300 answers", "First question", "Later, median", "Later, longest"], rows)
