"""Stores runs through the Python client of one checkout of Corpuscope."""

import importlib
import sys
from types import SimpleNamespace

import numpy as np

state = SimpleNamespace()


def open_corpus(checkout, url, name, runs_path):
    """The file has a line of run names, then a line of clusters for each document."""
    sys.path.insert(0, f"{checkout}/clients/python/src")
    state.corpus = importlib.import_module("corpuscope").Client(url).corpus(name)
    state.runs = np.loadtxt(runs_path, dtype=np.int32, delimiter=",", skiprows=1).T.copy()


def log_runs(prefix, count):
    for index, clusters in enumerate(state.runs[:count]):
        state.corpus.log_run(f"{prefix}-{index}", clusters)
