"""Nodes that lie close to many others which no label is close to: greedy facility location on points.

A node is served by the most similar label, and a pick gains what it adds to that similarity, summed over
the nodes by their need. With equal needs this is MaxHerding (Bae, Noh and Sutherland 2024). Here the sum
and the candidates are sampled, so a pick costs the same on a million nodes as on a few thousand.
"""

import heapq
import math

import numpy as np

from submodal._util.arrays import Floats, Ints
from submodal._util.threads import serial
from submodal.selection.auto.places import Places
from submodal.selection.problem import Picks, Problem

SHARPNESS = 2.0  # the similarity of two unit vectors is exp(SHARPNESS · (cosine − 1))
SAMPLE = 1000, 2500  # the least and the most nodes in a sample
ROOM = 50  # between those, a sample has this many nodes for each pick
MOST_PICKS = 300  # from one sample. After them, too few of its nodes are left to tell good from lucky
MOST_SAMPLES = 8  # a batch so large covers everything, and the rest of it is drawn by need
BLOCK = 2048  # labels that are compared with a sample at once


@serial()
def herd(
    problem: Problem, places: Places, need: Floats, merit: Floats, rng: np.random.Generator, picks: Picks
) -> Picks:
    """Extend ``picks`` until the funds are spent. ``need`` and ``merit`` are positive, one for each node.

    A candidate's gain counts in proportion to its merit for its price.
    """
    worth, picks = merit / problem.price, list(picks)
    for _ in range(MOST_SAMPLES):
        known, funds = problem.known(picks), problem.funds - problem.cost(picks)
        allowed = np.flatnonzero(~known & np.isfinite(problem.price) & (problem.price <= funds))
        if not len(allowed):
            return picks
        size = int(np.clip(ROOM * funds / problem.price[allowed].mean(), *SAMPLE))
        wait = rng.exponential(size=len(need)) / need  # the first to arrive are a sample by need
        served, weight = _sample(np.flatnonzero(~known), wait, need, size)
        offered = _sample(allowed, wait / np.where(worth > 0, worth, 1), need, size)[0]
        targets, labels = places.directions(served).T, np.flatnonzero(known)
        nearest = np.zeros(len(served), np.float32)
        for block in np.array_split(labels, len(labels) // BLOCK + 1):
            nearest = np.maximum(
                nearest, _similarity(places.directions(block), targets).max(axis=0, initial=0)
            )
        similarity = _similarity(places.directions(offered), targets)
        chosen = _greedy(similarity, nearest, weight, worth[offered], problem.price[offered], funds)
        picks += offered[chosen].tolist()
    return problem.afford(allowed[np.argsort(wait[allowed] / worth[allowed])], picks)


def _sample(nodes: Ints, wait: Floats, need: Floats, size: int) -> tuple[Ints, Floats]:
    """The nodes with the shortest waits, and the need that each stands for (Horvitz and Thompson)."""
    if len(nodes) <= size:
        return nodes, need[nodes]
    first = nodes[np.argpartition(wait[nodes], size)[: size + 1]]
    drawn = np.sort(first[:size])
    return drawn, need[drawn] / -np.expm1(-need[drawn] * wait[first[size]])


def _similarity(rows: Floats, targets: Floats) -> Floats:
    exponent = SHARPNESS * rows @ targets
    exponent -= SHARPNESS
    return np.exp(exponent, out=exponent)


def _greedy(
    similarity: Floats, nearest: Floats, weight: Floats, worth: Floats, price: Floats, funds: float
) -> Picks:
    """Rows of ``similarity``. Gains only fall, so one that is fresh and still the highest is the best."""
    weight = (weight / weight.max()).astype(np.float32)
    gains = worth * (np.maximum(similarity - nearest, 0) @ weight)
    heap = [(-gain, row, 0) for row, gain in enumerate(gains.tolist())]
    heapq.heapify(heap)
    chosen: Picks = []
    cheapest = price.min(initial=math.inf)
    while heap and funds >= cheapest and len(chosen) < MOST_PICKS:
        _, row, measured = heapq.heappop(heap)
        if price[row] > funds:
            continue
        if measured == len(chosen):
            chosen.append(row)
            nearest, funds = np.maximum(nearest, similarity[row]), funds - price[row]
        else:
            gain = worth[row] * (np.maximum(similarity[row] - nearest, 0) @ weight)
            heapq.heappush(heap, (-float(gain), row, len(chosen)))
    return chosen
