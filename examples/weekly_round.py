"""Adds a week's tickets, refits, matches the clusters to last week's, merges two, titles the new ones, and reports.

It needs a running server whose corpus `tickets` has the titled run `week-1`, and the new tickets in `week-2.csv`.
"""

import subprocess

import pandas
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

import corpuscope

corpus = corpuscope.Client().corpus("tickets")
corpus.add_documents(pandas.read_csv("week-2.csv"))
vectors = TfidfVectorizer(stop_words="english").fit_transform(row["text"] for row in corpus.get_documents())
corpus.log_run("week-2", KMeans(5, n_init=10, random_state=0).fit(vectors))
matches = corpus.get_matches("week-2", against="week-1")
corpus.copy_titles("week-1", "week-2")
corpus.merge_groups("week-2", ["Stolen card"], into="Lost card")
corpus.set_titles("week-2", {row["cluster"]: row["keywords"] for row in matches if row["status"] == "new"})
subprocess.run(["corpuscope", "report", "tickets", "--run", "week-2", "--out", "report.html"], check=True)
