"""Selects terms on a training split, trains a classifier on them, and prints its accuracy on the other documents.

Usage: python examples/train_classifier.py [CORPUS [SCHEME [TERM_COUNT]]]

It needs the Python client and a running server; `npm start` serves the default corpus, `sotu`.
"""

import sys

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import corpuscope


def main(corpus_name: str = "sotu", scheme: str = "era", term_count: str = "2000") -> None:
    corpus = corpuscope.Client().corpus(corpus_name)
    documents = corpus.get_documents(where={"inGroups": [{"grouping": scheme}]}, tokens=True)
    train, test = train_test_split(documents, random_state=0)

    # Selecting terms on all documents would leak the test labels into the features.
    where = {"keys": [document["key"] for document in train]}
    terms = [row["term"] for row in corpus.get_terms(by=scheme, where=where, first=int(term_count))]

    # `analyzer=list` counts the corpus's own tokens. The default analyzer would tokenize the texts by other rules, and
    # never find stems, n-grams or most Chinese words.
    model = make_pipeline(CountVectorizer(analyzer=list, vocabulary=terms), MultinomialNB())
    model.fit([document["tokens"] for document in train], [document[scheme] for document in train])
    accuracy = model.score([document["tokens"] for document in test], [document[scheme] for document in test])
    print(f"Accuracy with {len(terms)} terms on {len(test)} documents: {accuracy:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:4])
