"""The terms of a run's clusters, on the matrix that terms.py has loaded."""

from types import SimpleNamespace

import numpy as np
import terms

run = SimpleNamespace()


def load_run(clusters):
    run.clusters = np.array(clusters)


def rank_numpy_terms(size):
    all_scores = terms.compute_signed_chi2(*terms.count_terms(run.clusters))
    rankings = (terms.select_top(scores, size) for scores in all_scores)
    return {cluster: [each for each in ranking if each[1] > 0] for cluster, ranking in enumerate(rankings)}
