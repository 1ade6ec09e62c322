"""Coherence and suspected mislabels, on the matrix that terms.py has loaded."""

from types import SimpleNamespace

import numpy as np
import terms
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import normalize

prepared = SimpleNamespace()


def prepare_texts():
    matrix, vocabulary = terms.corpus.matrix, terms.corpus.vocabulary
    prepared.texts = [vocabulary[row].tolist() for row in np.split(matrix.indices, matrix.indptr[1:-1])]
    prepared.dictionary = Dictionary(prepared.texts)


def compute_coherence(topics):
    """A window longer than any document makes gensim count co-occurrences in whole documents."""
    window_size = max(map(len, prepared.texts)) + 1
    model = CoherenceModel(
        topics=topics,
        texts=prepared.texts,
        dictionary=prepared.dictionary,
        coherence="c_npmi",
        window_size=window_size,
        topn=len(topics[0]),
    )
    return model.get_coherence()


def compute_exact_coherence(topics):
    """The mean NPMI by its definition, with -1 for a pair that never co-occurs and 0 for one in every document."""
    columns = {text: index for index, text in enumerate(terms.corpus.vocabulary)}
    means = []
    for topic in topics:
        presence = (terms.corpus.matrix[:, [columns[text] for text in topic]] > 0).astype(float)
        joint = (presence.T @ presence).toarray() / presence.shape[0]
        with np.errstate(all="ignore"):
            npmi = np.log(joint / np.outer(joint.diagonal(), joint.diagonal())) / -np.log(joint)
        means.append(np.select([joint == 0, joint == 1], [-1, 0], npmi)[np.triu_indices(len(topic), 1)].mean())
    return float(np.mean(means))


def prepare_matrix():
    prepared.matrix = normalize(terms.corpus.matrix)


def find_mislabels(labels, count):
    """The indexes of the documents whose own label is least likely, relative to the best, out of fold."""
    labels = np.array(labels)
    probabilities = cross_val_predict(LogisticRegression(C=10), prepared.matrix, labels, cv=5, method="predict_proba")
    margins = probabilities.max(axis=1) - probabilities[np.arange(len(labels)), labels]
    return np.argsort(-margins)[:count].tolist()
