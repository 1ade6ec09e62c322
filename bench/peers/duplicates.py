"""Sets of duplicates among the documents that terms.py has loaded. A set is a list of ascending indexes."""

from types import SimpleNamespace

import datasketch
import numpy as np
import terms
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

PERMUTATIONS = 128
ROWS_PER_PRODUCT = 500

prepared = SimpleNamespace()


def prepare_token_sets():
    matrix = terms.corpus.matrix
    vocabulary = np.array([text.encode() for text in terms.corpus.vocabulary], dtype=object)
    prepared.token_sets = [set(vocabulary[row]) for row in np.split(matrix.indices, matrix.indptr[1:-1])]
    return f"datasketch {datasketch.__version__}"


def find_with_minhash(threshold):
    """The candidates of MinHash LSH, each verified. It finds no false pair, and misses some true ones."""
    index = datasketch.MinHashLSH(threshold=threshold, num_perm=PERMUTATIONS)
    token_sets, pairs = prepared.token_sets, []
    for row, sketch in enumerate(datasketch.MinHash.generator(token_sets, num_perm=PERMUTATIONS)):
        if tokens := token_sets[row]:
            candidates = ((other, token_sets[other]) for other in index.query(sketch))
            pairs += [
                (row, other) for other, terms in candidates if len(tokens & terms) / len(tokens | terms) >= threshold
            ]
            index.insert(row, sketch)
    return list_components(pairs)


def find_with_all_pairs(threshold):
    lengths = np.diff(terms.corpus.matrix.indptr)
    order = np.argsort(lengths)
    matrix, lengths, pairs = terms.corpus.matrix[order], lengths[order], []
    for start in range(0, len(order), ROWS_PER_PRODUCT):
        end = min(len(order), start + ROWS_PER_PRODUCT)
        overlaps = (matrix[start:end] @ matrix[:end].T).tocoo()
        rows, columns = overlaps.row + start, overlaps.col
        is_linked = overlaps.data / (lengths[rows] + lengths[columns] - overlaps.data) >= threshold
        pairs += zip(order[rows[is_linked]], order[columns[is_linked]], strict=True)
    return list_components(pairs)


def list_components(pairs):
    document_count = terms.corpus.matrix.shape[0]
    rows, columns = np.array(pairs, dtype=int).reshape(-1, 2).T
    _, labels = connected_components(coo_array((np.ones(len(rows)), (rows, columns)), (document_count,) * 2), False)
    components = {}
    for index in np.flatnonzero(np.bincount(labels)[labels] > 1).tolist():
        components.setdefault(labels[index], []).append(index)
    return sorted(components.values(), key=len, reverse=True)
