"""Imports every library that a peer needs, so that a missing one fails before any timing."""

import gensim
import numpy
import sklearn


def describe_versions():
    return f"scikit-learn {sklearn.__version__}, NumPy {numpy.__version__}, gensim {gensim.__version__}"
