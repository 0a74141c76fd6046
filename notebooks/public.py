"""Finds the public data for the notebooks. docs/data.md says where it comes from."""

import os
import tempfile
from pathlib import Path

import networkx as nx

import submodal as sm


def folder(instead: str) -> Path | None:
    """The folder that SUBMODAL_DATA names. If there is none, say what is used ``instead``."""
    if name := os.environ.get("SUBMODAL_DATA"):
        return Path(name)
    print(f"SUBMODAL_DATA is not set, so this run uses {instead}. See docs/data.md for the public data.")
    return None


def example_files() -> tuple[Path, Path]:
    """A file of edges and a file of labels: Cora's, or else those of the built-in digits."""
    if data := folder(instead="handwritten digits"):
        return data / "graphs" / "cora.cites", data / "graphs" / "cora.labels"
    digits, scratch = sm.datasets.digits(), Path(tempfile.mkdtemp())
    nx.write_weighted_edgelist(nx.Graph(digits.gamma.adjacency), scratch / "edges.txt")
    digits.to_frame().to_csv(scratch / "labels.csv", index=False)
    return scratch / "edges.txt", scratch / "labels.csv"
