"""Evenly spaced labels for long, thin graphs, where greedy leaves gaps of every length."""

import dataclasses

import numpy as np
from scipy.sparse.csgraph import depth_first_tree

from submodal.gamma.graph_cut import GraphCut
from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.forest import Forest

HUB = 50  # neighbours. A graph with hubs is not thin, and scipy's search takes the square of their degree


def along_a_tree(problem: Problem) -> Picks:
    """The best picks for a depth-first tree, which winds along such a graph, or none."""
    graph = problem.solver.graph
    if graph is None or np.diff(graph.indptr).max() > HUB or problem.component.any():
        return []
    tree = depth_first_tree(graph, 0)
    forest = Forest.of(dataclasses.replace(problem, solver=GraphCut(tree + tree.T).solver))
    return forest.best().picks if forest else []
