"""A client for the Corpuscope API.

>>> corpus = corpuscope.Client().corpus("tickets")
>>> corpus.add_documents(frame)
>>> corpus.log_run("kmeans-40", model.labels_, params=model.get_params(), replace=True)
>>> pandas.DataFrame(corpus.get_leaderboard())
"""

from ._client import Client
from ._corpus import Corpus
from ._transport import CorpuscopeError

__all__ = ["Client", "Corpus", "CorpuscopeError"]
