"""A few clusters of high modularity."""

import numpy as np
import scipy.sparse as sp

from submodal._util.arrays import Ints
from submodal.relational.data.network import Network

CLUSTERS = 5


def communities(network: Network) -> Ints:
    """Each node's cluster. The largest Louvain communities take in the others, by the gain in modularity."""
    import networkx as nx

    graph = nx.empty_graph(len(network))
    graph.add_edges_from(np.transpose(sp.triu(network.adjacency).coords).tolist())
    found = sorted(nx.community.louvain_communities(graph, seed=0), key=len, reverse=True)
    community = np.empty(len(network), dtype=np.int64)
    for number, members in enumerate(found):
        community[list(members)] = number
    ends = np.repeat(community, network.degree), community[network.indices]
    links = sp.csr_array((np.ones(len(network.indices)), ends), shape=(len(found), len(found)))
    volume, cluster = links.sum(axis=1), np.minimum(np.arange(len(found)), CLUSTERS)
    for small in range(CLUSTERS, len(found)):
        row = slice(*links.indptr[small : small + 2])
        toward = np.bincount(cluster[links.indices[row]], links.data[row], CLUSTERS)[:CLUSTERS]
        cluster[small] = np.argmax(toward * len(network.indices) - volume[small] * volume[:CLUSTERS])
        volume[cluster[small]] += volume[small]
    return cluster[community]
