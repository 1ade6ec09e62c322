"""A client for the Corpuscope API.

>>> corpus = corpuscope.Client().corpus("tickets")
>>> corpus.add_documents(frame)
>>> corpus.log_run("kmeans-40", model, replace=True)
>>> pandas.DataFrame(corpus.get_leaderboard())
"""

from ._client import Client
from ._corpus import Corpus
from ._errors import CorpuscopeError

__all__ = ["Client", "Corpus", "CorpuscopeError"]
