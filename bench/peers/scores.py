"""Runs scored against labels and each other, from arrays in memory. Groups are numbered from 0 with no gaps."""

from functools import cached_property
from itertools import combinations, islice
from types import SimpleNamespace

import numpy as np
from scipy.special import entr, gammaln
from sklearn import metrics

stored = SimpleNamespace()


def load_runs(path, document_count):
    """The file contains 32-bit integers: the labels, then each run."""
    stored.labels, *stored.runs = np.fromfile(path, dtype=np.int32).reshape(-1, document_count).astype(np.intp)


class ScikitLearn:
    def __init__(self, reference, candidate):
        self.pair = reference, candidate

    def vMeasure(self, beta):
        return metrics.v_measure_score(*self.pair, beta=beta)

    def adjustedRandIndex(self):
        return metrics.adjusted_rand_score(*self.pair)

    def adjustedMutualInformation(self):
        return metrics.adjusted_mutual_info_score(*self.pair)


class NumPy:
    """One dense table serves every score."""

    def __init__(self, reference, candidate):
        height, width = reference.max() + 1, candidate.max() + 1
        self.table = np.bincount(reference * width + candidate, minlength=height * width).reshape(height, width)
        self.rows, self.columns, self.total = self.table.sum(axis=1), self.table.sum(axis=0), len(reference)

    @cached_property
    def information(self):
        """H(C), H(K) and I."""
        rows, columns, joint = (entr(counts / self.total).sum() for counts in (self.rows, self.columns, self.table))
        return rows, columns, rows + columns - joint

    def vMeasure(self, beta):
        rows, columns, shared = self.information
        return (1 + beta) * shared / (beta * columns + rows)

    def adjustedRandIndex(self):
        rows, columns, both = (float((counts * (counts - 1)).sum()) for counts in (self.rows, self.columns, self.table))
        expected = rows * columns / (self.total * (self.total - 1))
        return (both - expected) / ((rows + columns) / 2 - expected)

    def adjustedMutualInformation(self):
        rows, columns, shared = self.information
        expected = self.compute_expected_information()
        return (shared - expected) / ((rows + columns) / 2 - expected)

    def compute_expected_information(self):
        """Each cell's hypergeometric is summed over ten standard deviations on either side of its mean."""
        a, b = (sizes.reshape(-1, 1) for sizes in np.meshgrid(self.rows, self.columns))
        mean = a * b / self.total
        radius = int(10 * np.sqrt(mean.max())) + 10
        n = mean.astype(np.intp) + np.arange(-radius, radius + 1)
        possible = (n >= np.maximum(1, a + b - self.total)) & (n <= np.minimum(a, b))
        n = np.where(possible, n, np.minimum(a, b))
        log_factorial = gammaln(np.arange(1, self.total + 2))

        def log_choose(size, chosen):
            return log_factorial[size] - log_factorial[chosen] - log_factorial[size - chosen]

        probability = np.exp(log_choose(a, n) + log_choose(self.total - a, b - n) - log_choose(self.total, b))
        return (possible * probability * n * np.log(n / mean)).sum() / self.total


SCORERS = {"scikit-learn": ScikitLearn, "NumPy": NumPy}


def score_against_labels(scorer, scores):
    """For each run, each of the scores: a list of [name, *arguments]."""
    comparisons = (SCORERS[scorer](stored.labels, run) for run in stored.runs)
    return [getattr(comparison, name)(*arguments) for comparison in comparisons for name, *arguments in scores]


def score_run_pairs(scorer, step):
    """The ARI of every `step`-th pair of runs."""
    return [SCORERS[scorer](*pair).adjustedRandIndex() for pair in islice(combinations(stored.runs, 2), 0, None, step)]
