"""Σ-optimality (Ma, Garnett and Schneider 2013).

Take the Laplacian as the precision of a Gaussian field, with covariance C given the labelled nodes.
Labelling v lowers the variance of the field's sum by (Σ_u C_uv)² / C_vv, and greedy takes the most.
"""

import numpy as np
import scipy.sparse as sp
from scipy.linalg import lapack
from scipy.sparse.csgraph import connected_components

from submodal._util.arrays import Floats, Ints, Mask
from submodal.linalg.lanes import WIDTH
from submodal.linalg.laplacian import LIGHTEST, Laplacian
from submodal.selection.baselines.stepwise import buy
from submodal.selection.problem import Picks, Problem

MOST_DENSE = 1500  # rows; beyond them, sampling is quicker than an inverse
SAMPLES = 32
ROUGH, FINE = 1e-1, 1e-9  # the range of tolerances for one pick's solve
TIE = 1e-9  # gains this close are equal, so that the rounding of BLAS does not choose


def sigma(problem: Problem, rng: np.random.Generator) -> Picks:
    """Greedy by gain for the price: exact on small graphs, and from a sampled shortlist on large ones."""
    graph = _leaky(problem.solver.affinity(), problem.labeled)
    small = graph.shape[0] - 1 <= MOST_DENSE
    field = Dense(graph, problem.labeled) if small else Sampled(graph, problem.labeled, rng)
    worth = problem.price.min() / problem.price
    return buy(problem, "Σ-optimality", lambda allowed, _: field.label_best(allowed, worth))


def _leaky(graph: sp.csr_array, labeled: Mask) -> sp.csr_array:
    """The graph and one more vertex, the ground, to which each vertex has a very light edge.

    Without it the variance of a component with no label is infinite. With it, such a component of n
    nodes is as uncertain as a path of n nodes, so a large one is labelled at once and a tiny one late.
    """
    component = connected_components(graph, connection="strong")[1]
    graph = graph / (graph.data.mean() if graph.nnz else 1)
    graph.data = graph.data.clip(LIGHTEST)
    sizes, volume = np.bincount(component), np.bincount(component, graph.sum(axis=1))
    leak = np.where(volume > 0, volume, 1) / sizes**3.0
    leak[component[: len(labeled)][labeled]] *= 1e-3  # here it only guards against rounding
    ground = sp.csr_array(leak[component][None])
    return sp.block_array([[graph, ground.T.tocsr()], [ground, sp.csr_array((1, 1))]], format="csr")


def _first_best(gain: Floats) -> int:
    return int(np.argmax(gain >= gain.max() * (1 - TIE)))


class Dense:
    """The covariance of the nodes, as an inverse less one outer product for each pick."""

    def __init__(self, graph: sp.csr_array, labeled: Mask) -> None:
        size, degree, known = len(labeled), graph.sum(axis=1)[:-1], np.flatnonzero(labeled)
        precision = (-graph[:-1, :-1]).toarray(order="F")
        precision[known] = precision[:, known] = 0
        np.fill_diagonal(precision, degree)
        factor = lapack.dpotrf(precision, lower=True, overwrite_a=True)[0]
        self._lower = lapack.dpotri(factor, lower=True, overwrite_c=True)[0][:size, :size]
        self._least, self._variance = 1 / degree[:size], self._lower.diagonal().copy()
        self._total = self._lower.sum(axis=0) + self._lower.sum(axis=1) - self._variance
        self._explained, self._count = np.empty((size, size)), 0

    def label_best(self, allowed: Mask, worth: Floats) -> int:
        node = _first_best(np.where(allowed, worth * self._total**2 / self._variance, -1))
        earlier = self._explained[: self._count]
        column = np.r_[self._lower[node, :node], self._lower[node:, node]] - earlier[:, node] @ earlier
        column /= np.sqrt(self._variance[node])
        self._total -= column * column.sum()
        self._variance = np.maximum(self._variance - column**2, self._least)
        self._explained[self._count], self._count = column, self._count + 1
        return node


class Sampled:
    """Draws of the field estimate each C_vv. One solve then finds the true gains of the best few nodes."""

    def __init__(self, graph: sp.csr_array, labeled: Mask, rng: np.random.Generator) -> None:
        self._graph, self._size = graph, len(labeled)
        self._grounded = np.append(np.flatnonzero(labeled), graph.shape[0] - 1)
        self._least = 1 / graph.sum(axis=1)[: self._size]
        system = Laplacian(graph, self._grounded)
        self._total = system.solve(self._currents(self._grounded[:0]))[: self._size, 0]
        # A random current along each edge has the Laplacian as its covariance, so its potential has C.
        edges = sp.triu(graph, format="coo")
        ends = np.column_stack([edges.row, edges.col]).ravel()
        flows = np.outer(np.sqrt(edges.data), [1, -1]).ravel()
        incidence = sp.csc_array((flows, ends, np.arange(edges.nnz + 1) * 2), (graph.shape[0], edges.nnz))
        self._draws, self._around = np.empty((2, SAMPLES, self._size))
        for start in range(0, SAMPLES, WIDTH):
            potential = system.solve(incidence @ rng.choice([-1.0, 1.0], (edges.nnz, WIDTH)))
            self._draws[start : start + WIDTH] = potential[: self._size].T
            self._around[start : start + WIDTH] = (graph @ potential)[: self._size].T * self._least

    def label_best(self, allowed: Mask, worth: Floats) -> int:
        variance, nodes = self._variance(), np.flatnonzero(allowed)
        estimate, count = (worth * self._total**2 / variance)[nodes], min(WIDTH - 1, len(nodes))
        few = np.sort(nodes[np.argpartition(-estimate, count - 1)[:count]])
        # A pick can cancel all of a variance but the node's own noise, and what remains must be accurate.
        tolerance = max(ROUGH * (self._least[few] / variance[few]).min(), FINE)
        solved = Laplacian(self._graph, self._grounded, tolerance).solve(self._currents(few))[: self._size].T
        total, columns = solved[0], solved[1:]
        best = _first_best(worth[few] * total[few] ** 2 / columns[:, few].diagonal())
        node = int(few[best])
        share = columns[best] / columns[best, node]
        self._total = total - share * total[node]
        for draw, around in zip(self._draws, self._around, strict=True):
            explained = share * draw[node]
            draw -= explained
            around -= explained
        self._grounded = np.append(self._grounded, node)
        return node

    def _currents(self, nodes: Ints) -> Floats:
        """A unit into every node, whose potentials are the sums of C, and a unit into each of these."""
        current = np.zeros((self._graph.shape[0], 1 + len(nodes)))
        current[: self._size, 0] = current[nodes, 1 + np.arange(len(nodes))] = 1
        return current

    def _variance(self) -> Floats:
        """C_vv has two known parts: the node's own noise, and its share in the sum. Draws give the rest."""
        spread = np.sqrt(np.abs(self._total).sum())
        shared, sums = (self._total - self._least) / spread, self._draws.sum(axis=1) / spread
        rest = sum((around - shared * own) ** 2 for around, own in zip(self._around, sums, strict=True))
        return self._least + shared**2 + rest / SAMPLES
