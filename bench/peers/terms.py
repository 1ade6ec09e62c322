"""Terms ranked from a ready matrix of documents x terms. A ranking is a list of (term, score), best first."""

import gzip
import json
from types import SimpleNamespace

import numpy as np
from scipy.special import xlogy
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import chi2

corpus = SimpleNamespace()


def load_texts(path, scheme):
    with gzip.open(path) as lines:
        documents = [json.loads(line) for line in lines]
    vectorize_documents([document["text"] for document in documents], token_pattern=r"\w+")
    corpus.labels = np.unique([document["labels"][scheme] for document in documents], return_inverse=True)[1]


def load_terms(path):
    """Takes each document's terms as the server made them, so that both sides count the same in any language."""
    with open(path) as lines:
        documents = [json.loads(line) for line in lines]
    vectorize_documents([document["terms"] for document in documents], analyzer=iter)
    corpus.labels = np.array([document["label"] for document in documents])


def vectorize_documents(documents, **options):
    vectorizer = CountVectorizer(binary=True, dtype=np.float64, **options)
    corpus.matrix = vectorizer.fit_transform(documents)
    corpus.vocabulary = vectorizer.get_feature_names_out()


def select_top(scores, size, term_ids=None):
    best = np.argpartition(-scores, min(size, len(scores)) - 1)[:size]
    best = best[np.argsort(-scores[best])]
    texts = corpus.vocabulary[best if term_ids is None else term_ids[best]]
    return list(zip(texts.tolist(), scores[best].tolist(), strict=True))


def rank_sklearn_chi2(size):
    return select_top(chi2(corpus.matrix, corpus.labels)[0], size)


def rank_sklearn_file_to_chi2(path, scheme, size):
    load_texts(path, scheme)
    return rank_sklearn_chi2(size)


def count_terms(groups):
    """The table of groups x terms, and the groups' sizes."""
    sizes = np.bincount(groups)
    width = corpus.matrix.shape[1]
    cells = np.repeat(groups * width, np.diff(corpus.matrix.indptr)) + corpus.matrix.indices
    return np.bincount(cells, minlength=len(sizes) * width).reshape(-1, width), sizes


def compute_signed_chi2(table, sizes):
    """Yields each group's χ² with every term, negative where the group avoids the term."""
    total = float(sizes.sum())
    frequencies = table.sum(axis=0).astype(float)
    variance = frequencies * (total - frequencies)
    weights = np.divide(total, variance, out=np.zeros_like(variance), where=variance > 0)
    for row, size in zip(table, sizes, strict=True):
        difference = row * total - frequencies * size
        yield difference * np.abs(difference) * weights / (size * (total - size))


def rank_numpy_chi2(size):
    best = np.zeros(len(corpus.vocabulary))
    for scores in compute_signed_chi2(*count_terms(corpus.labels)):
        np.maximum(best, np.abs(scores), out=best)
    return select_top(best, size)


def rank_numpy_information_gain(size):
    table, sizes = count_terms(corpus.labels)
    total = sizes.sum()
    counts = np.arange(total + 1)
    n_log_n = xlogy(counts, counts)
    frequencies = table.sum(axis=0)
    gain = n_log_n[total] - n_log_n[sizes].sum() - n_log_n[frequencies] - n_log_n[total - frequencies]
    for row, group_size in zip(table, sizes, strict=True):
        gain += (n_log_n[: group_size + 1] + n_log_n[group_size::-1])[row]
    return select_top(gain / (total * np.log(2)), size)
