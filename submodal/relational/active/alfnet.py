"""ALFNET (Bilgic, Mihalkova and Getoor, 2010), as Kuwadekar and Neville run it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import entr

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Floats, Ints, Mask
from submodal.relational.data.communities import CLUSTERS
from submodal.relational.data.pool import Pool
from submodal.relational.models.em import learn
from submodal.relational.models.recipe import Recipe


def disputes(pool: Pool, recipe: Recipe, codes: Ints, classes: int, rng: np.random.Generator) -> Floats:
    """The entropy of three votes: the collective model, the attributes alone, and the cluster's majority."""
    graph, known = pool.graph, codes != UNKNOWN
    collective = learn(recipe, graph, codes, classes, rng).infer(recipe, graph, codes, rng)
    edgeless = replace(graph, indptr=np.zeros_like(graph.indptr), indices=graph.indices[:0])
    content = learn(replace(recipe, em_steps=0), edgeless, codes, classes, rng)
    tally = rng.random((classes, CLUSTERS))  # below one vote, so it only breaks ties
    np.add.at(tally, (codes[known], pool.clusters[known]), 1)
    voters = collective, content.given_known(edgeless, codes), tally[:, pool.clusters]
    return entr(np.mean([np.eye(classes)[voter.argmax(axis=0)] for voter in voters], axis=0)).sum(axis=1)


def across_clusters(clusters: Ints, taken: Mask, candidates: Ints, rng: np.random.Generator) -> Iterator[int]:
    """The start: rounds of one random candidate from each cluster, drawn in proportion to their sizes."""
    nodes = rng.permutation(candidates)
    nodes = nodes[np.argsort(clusters[nodes], kind="stable")]
    home = clusters[nodes]
    turn = np.arange(len(nodes)) - np.searchsorted(home, home) + np.bincount(clusters, taken)[home]
    wait = rng.standard_exponential(len(nodes)) / np.bincount(clusters)[home]
    return iter(nodes[np.lexsort((wait, turn))].tolist())


def most_disputed(
    dispute: Floats, clusters: Ints, taken: Mask, candidates: Ints, rng: np.random.Generator
) -> Iterator[int]:
    """Again and again, the most disputed candidate of the cluster with the most dispute for each label."""
    queues: list[list[int]] = [[] for _ in range(CLUSTERS)]
    for node in candidates[np.lexsort((rng.random(len(candidates)), dispute[candidates].round(9)))].tolist():
        queues[clusters[node]].append(node)
    total, labels = (np.bincount(clusters, weights, CLUSTERS) for weights in (dispute * ~taken, taken))
    for _ in candidates:
        score = (total / np.maximum(labels, 1)).round(9)
        best = max((c for c in rng.permutation(CLUSTERS) if queues[c]), key=score.__getitem__)
        yield (node := queues[best].pop())
        total[best] -= dispute[node]
        labels[best] += 1
