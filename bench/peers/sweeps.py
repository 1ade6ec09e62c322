"""Parameter sweeps on LSA vectors, and the rank correlation that evaluates a score on them."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import spearmanr
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

CLUSTER_COUNTS = [3, 5, 8, 12, 20, 30, 50, 80, 120, 160]
VECTORIZER_OPTIONS = {
    "words": {"stop_words": "english"},
    "characters": {"analyzer": "char_wb", "ngram_range": (4, 4), "max_df": 0.5},
}


def fit_sweep(texts, features):
    """Each run's clusters, by run name. HDBSCAN's noise is -1."""
    with threadpool_limits(1):
        weights = TfidfVectorizer(min_df=3, sublinear_tf=True, **VECTORIZER_OPTIONS[features]).fit_transform(texts)
        vectors = normalize(TruncatedSVD(100, random_state=0).fit_transform(weights))
        tree = linkage(vectors, "ward")
        runs = {
            "hdbscan": HDBSCAN(min_cluster_size=15, min_samples=5, copy=True).fit_predict(vectors),
            "random": np.random.default_rng(0).integers(20, size=len(texts)),
        }
        for k in CLUSTER_COUNTS:
            runs[f"ward-{k}"] = fcluster(tree, k, "maxclust")
            for seed in (0, 1):
                runs[f"kmeans-{k}-seed{seed}"] = KMeans(k, random_state=seed).fit_predict(vectors)
    return {name: clusters.tolist() for name, clusters in runs.items()}


def compute_spearman(left, right):
    return float(spearmanr(left, right).statistic)
