"""Collective inference with the known labels clamped: Gibbs sampling and mean field.

A linear model is swept by a kernel. Any other is asked about all the nodes of one colour at a time.
"""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints
from submodal._util.display import progress
from submodal.relational.data.network import Network, add_counts
from submodal.relational.models.conditional import Conditional, Linear, softmax
from submodal.relational.models.maxent import correction
from submodal.relational.models.sweeps import gibbs_sweeps, mean_field_sweep, two_class_sweeps, write_proba

WORK_PER_CALL = 20_000_000  # so that Ctrl-C is heard


class Field:
    """A model applied to the ``free`` nodes. ``scores`` holds theirs, class × node, as last computed."""

    def __init__(self, model: Conditional, network: Network, free: Ints, classes: int) -> None:
        self.model, self.network, self.free = model, network, free
        self.table = model.table(network.attributes, network.origin[free])
        self.scores = np.zeros((classes, len(free)))
        self.offset = np.zeros(classes)

    def resample(self, uniforms: Floats, codes: Ints, counts: Floats, watched: Ints, seen: Floats) -> None:
        """One Gibbs sweep for each row of ``uniforms``, as in ``gibbs_sweeps``."""
        if isinstance(self.model, Linear):
            sweeps = two_class_sweeps if len(self.offset) == 2 else gibbs_sweeps
            sweeps(
                *self._arrays(self.model), self.offset, uniforms, codes, counts, self.scores, watched, seen
            )
            return
        graph = self.network.indptr, self.network.indices
        for draws, record in zip(uniforms, seen, strict=True):
            for places, nodes, table in self._blocks:
                proba = self._update(places, table, counts[nodes])
                new = (proba.cumsum(axis=0)[:-1] <= draws[places]).sum(axis=0)
                add_counts(*graph, nodes, codes[nodes], -1.0, counts)
                add_counts(*graph, nodes, new, 1.0, counts)
                codes[nodes] = new
            record[:] = counts[watched].T

    def relax(self, marginals: Floats) -> None:
        """One mean-field sweep."""
        if isinstance(self.model, Linear):
            mean_field_sweep(*self._arrays(self.model), self.offset, marginals, self.scores)
            return
        for (places, nodes, table), links in zip(self._blocks, self._links, strict=True):
            counts = np.stack([links @ row for row in marginals], axis=1)
            marginals[:, nodes] = self._update(places, table, counts)

    def settle(self, shares: Floats | None, marginals: Floats) -> None:
        """Write the last sweep's probabilities. With ``shares``, they are corrected from now on."""
        if shares is not None:
            self.offset = correction(self.scores, shares)
        write_proba(self.scores, self.offset, self.free, marginals)

    def _update(self, places: Ints, table: Any, counts: Floats) -> Floats:
        self.scores[:, places] = scores = self.model.scores(table, counts)
        return softmax(scores + self.offset[:, None])

    def _arrays(self, model: Linear) -> tuple[Any, Any, Any, Floats, bool, Floats]:
        return *self.network.arcs, self.free.view(np.uint64), self.table, model.averaged, model.coupling

    @cached_property
    def _blocks(self) -> list[tuple[Ints, Ints, Any]]:
        colors = self.network.colors[self.free]
        groups = np.split(np.argsort(colors, kind="stable"), np.cumsum(np.bincount(colors)))
        return [(places, self.free[places], self.table[places]) for places in groups if len(places)]

    @cached_property
    def _links(self) -> list[Any]:
        return [self.network.adjacency[nodes] for _, nodes, _ in self._blocks]


class Chain:
    """A Gibbs chain. It starts from the ``prior``, and visits the unknown nodes in one random order."""

    def __init__(self, network: Network, codes: Ints, prior: Floats, rng: np.random.Generator) -> None:
        self.free = rng.permutation(np.flatnonzero(codes == UNKNOWN))
        self.codes = codes.copy()
        self.codes[self.free] = np.searchsorted(prior.cumsum()[:-1], rng.random(len(self.free)))
        self.counts = network.counts(self.codes, len(prior))
        self.rng = rng

    def run(self, field: Field, sweeps: int, watched: Ints) -> Floats:
        """Advance, and return the neighbour counts of the ``watched`` nodes as class × sweep × node."""
        seen = np.empty((sweeps, self.counts.shape[1], len(watched)))
        work = len(field.network.indices) + self.counts.size * self.counts.shape[1]
        at_once = max(1, WORK_PER_CALL // work)
        for first in range(0, sweeps, at_once):
            part = seen[first : first + at_once]
            field.resample(
                self.rng.random((len(part), len(self.free))), self.codes, self.counts, watched, part
            )
        return seen.transpose(1, 0, 2)


def gibbs(
    model: Conditional,
    network: Network,
    codes: Ints,
    prior: Floats,
    maxent: bool,
    sweeps: int,
    burn_in: int,
    rng: np.random.Generator,
) -> Floats:
    """Marginals, class × node. They average the conditionals, which vary less than the draws do."""
    chain, marginals = Chain(network, codes, prior, rng), clamped(codes, prior)
    field = Field(model, network, chain.free, len(prior))
    total = np.zeros(marginals.shape)
    for sweep in progress("Gibbs sweeps", range(-burn_in, sweeps)):
        chain.run(field, 1, chain.free[:0])
        field.settle(prior if maxent else None, marginals)
        if sweep >= 0:
            total += marginals
    field.scores[:], field.offset[:] = np.log(np.maximum(total[:, chain.free] / sweeps, 1e-300)), 0
    field.settle(prior if maxent else None, marginals)
    return marginals


def mean_field(
    model: Conditional, network: Network, codes: Ints, prior: Floats, maxent: bool, sweeps: int
) -> Floats:
    """Marginals, class × node."""
    free, marginals = np.flatnonzero(codes == UNKNOWN), clamped(codes, prior)
    field = Field(model, network, free, len(prior))
    for _ in range(sweeps):
        field.relax(marginals)
        if maxent:
            field.settle(prior, marginals)
    return marginals


def given_known(model: Conditional, network: Network, codes: Ints, classes: int) -> Floats:
    """Each node's conditional, class × node, given only the neighbours that are known."""
    return softmax(
        model.scores(model.table(network.attributes, network.origin), network.counts(codes, classes))
    )


def clamped(codes: Ints, prior: Floats) -> Floats:
    """Class × node: certainty for a known node, and the prior for any other."""
    return np.hstack([np.eye(len(prior)), prior[:, None]]).take(codes, axis=1)


def smoothed_shares(codes: Ints, classes: int) -> Floats:
    """The class shares of the known nodes, with add-one smoothing."""
    counts = np.bincount(codes[codes != UNKNOWN], minlength=classes) + 1
    return counts / counts.sum()
