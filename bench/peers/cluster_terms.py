"""The terms of a run's clusters, on the matrix that terms.py has loaded."""

from types import SimpleNamespace

import numpy as np
import terms
from scipy.sparse import csr_matrix

run = SimpleNamespace()


def load_run(clusters):
    run.clusters = np.array(clusters)


def rank_scipy_terms(size):
    """One sparse product counts the table, and only its nonzero cells are scored."""
    total = len(run.clusters)
    table = csr_matrix((np.ones(total), (run.clusters, np.arange(total)))) @ terms.corpus.matrix
    all_frequencies = np.bincount(table.indices, table.data)
    rankings = {}
    for cluster, cluster_size in enumerate(np.bincount(run.clusters)):
        cells = slice(*table.indptr[cluster : cluster + 2])
        frequencies = all_frequencies[table.indices[cells]]
        difference = np.maximum(table.data[cells] * total - frequencies * cluster_size, 0)
        variance = frequencies * (total - frequencies) * cluster_size * (total - cluster_size)
        scores = total * difference**2 / np.maximum(variance, 1)
        ranking = terms.select_top(scores, size, table.indices[cells])
        rankings[cluster] = [(term, score) for term, score in ranking if score > 0]
    return rankings
