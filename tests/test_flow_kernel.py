"""The flow kernel as a process meets it: with Ctrl-C, and without PyMaxflow."""

import subprocess
import sys

import numpy as np
import pytest

import submodal as sm
from submodal.solvers.flow import stcut

INTERRUPT = """
import os, signal, sys, threading, time, traceback
import numpy as np, scipy.sparse as sp, submodal as sm

def grid(side):
    forward = sp.kronsum(*[sp.eye_array(side, k=1)] * 2, format="csr")
    return sm.GraphCut(forward + forward.T)

def run(gamma):
    labeled = np.random.default_rng(0).choice(len(gamma.nodes), 40, replace=False).tolist()
    return sm.psi(gamma, labeled).exact, sm.select(gamma, 40, method="psi").nodes

def interrupt():
    # A kernel drops the GIL, so this thread finds the main one at the line that called it.
    while "settle(" not in traceback.extract_stack(sys._current_frames()[main])[-1].line:
        time.sleep(0.001)
    os.kill(os.getpid(), signal.SIGINT)

expected, gamma, main = run(grid(120)), grid(120), threading.get_ident()
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    threading.Thread(target=interrupt, daemon=True).start()
    while True:
        run(gamma)
except KeyboardInterrupt:
    print(run(gamma) == expected)
"""

WITHOUT_PYMAXFLOW = """
import sys
sys.modules["maxflow"] = None
import networkx as nx, submodal as sm
graph = nx.karate_club_graph()
gamma = sm.GraphCut(graph)
labels = sm.predict(gamma, {0: "a", 33: "b"}, "mincut").labels
print(sm.phi(gamma, labels) == nx.minimum_cut_value(graph, 0, 33, capacity="weight"))
"""


def output(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True, timeout=300).strip()


@pytest.mark.skipif(sys.platform == "win32", reason="there os.kill ends the process")
def test_ctrl_c_in_a_kernel_leaves_gamma_usable():
    assert output(INTERRUPT) == "True"


def test_without_pymaxflow_the_kernel_takes_every_cut():
    assert output(WITHOUT_PYMAXFLOW) == "True"


@pytest.mark.parametrize("seed", range(40))
def test_the_kernel_finds_the_smallest_minimum_cut_of_a_hypergraph(seed, monkeypatch):
    monkeypatch.setattr(stcut, "HAS_PYMAXFLOW", False)
    rng = np.random.default_rng(seed)
    gamma = sm.HypergraphCut([rng.choice(10, rng.integers(2, 7), False) for _ in range(12)], nodes=range(10))
    sides = [{0, *(2 + np.flatnonzero(bits)).tolist()} for bits in np.ndindex(*[2] * 8)]
    best = min(sides, key=lambda side: (gamma(side), len(side)))
    found = sm.predict(gamma, {0: "in", 1: "around"}, "mincut").labels
    assert {node for node, label in found.items() if label == "in"} == best
