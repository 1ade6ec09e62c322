"""Clusters a corpus with scikit-learn, stores each run, and prints the leaderboard.

Usage: python examples/store_run.py [CORPUS]

It needs the Python client and a running server; `npm start` serves the default corpus, `sotu`.
"""

import sys

from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

import corpuscope


def main(corpus_name: str = "sotu") -> None:
    corpus = corpuscope.Client().corpus(corpus_name)
    texts = [document["text"] for document in corpus.get_documents()]
    tfidf = TfidfVectorizer(min_df=5, sublinear_tf=True).fit_transform(texts)
    vectors = normalize(TruncatedSVD(50, random_state=0).fit_transform(tfidf))

    for cluster_count in (3, 5, 8):
        for seed in (0, 1):
            model = KMeans(cluster_count, random_state=seed).fit(vectors)
            corpus.log_run(f"lsa-{cluster_count}-seed{seed}", model, metrics={"inertia": model.inertia_}, replace=True)

    for entry in corpus.get_leaderboard():
        print(entry["rank"], entry["run"], entry["ranked_by"], entry["score"], sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:2])
