"""A few clusters of high modularity."""

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Ints
from submodal.relational.data.graph import AttributedGraph

CLUSTERS = 5


def communities(graph: AttributedGraph) -> Ints:
    """Each node's cluster. The largest Louvain communities take in the others, by the gain in modularity."""
    import networkx as nx

    plain = nx.empty_graph(len(graph))
    plain.add_edges_from(np.transpose(sp.triu(graph.adjacency).coords).tolist())
    found = sorted(nx.community.louvain_communities(plain, seed=0), key=len, reverse=True)
    community = np.empty(len(graph), dtype=np.int64)
    for number, members in enumerate(found):
        community[list(members)] = number
    ends = np.repeat(community, graph.degree), community[graph.indices]
    links = sp.csr_array((np.ones(len(graph.indices)), ends), shape=(len(found), len(found)))
    volume, cluster = links.sum(axis=1), np.minimum(np.arange(len(found)), CLUSTERS)
    for small in range(CLUSTERS, len(found)):
        row = slice(*links.indptr[small : small + 2])
        toward = np.bincount(cluster[links.indices[row]], links.data[row], CLUSTERS)[:CLUSTERS]
        cluster[small] = np.argmax(toward * len(graph.indices) - volume[small] * volume[:CLUSTERS])
        volume[cluster[small]] += volume[small]
    return cluster[community]
