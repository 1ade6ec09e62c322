"""The entry point of the package."""

import os
from collections.abc import Mapping
from typing import Any

from ._corpus import Corpus
from ._transport import Transport

DEFAULT_URL = "http://127.0.0.1:4000"


class Client:
    """A connection to one server.

    `url` defaults to CORPUSCOPE_URL and then to http://127.0.0.1:4000, and `token` to CORPUSCOPE_TOKEN.
    """

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self._transport = Transport(
            url or os.environ.get("CORPUSCOPE_URL") or DEFAULT_URL, token or os.environ.get("CORPUSCOPE_TOKEN")
        )

    def corpus(self, name: str) -> Corpus:
        """Return a handle for the corpus `name`. It sends no request; `add_documents` creates the corpus."""
        return Corpus(self._transport, name)

    def query(self, query: str, variables: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Run a GraphQL operation and return its `data`. Raises CorpuscopeError for the first error."""
        return self._transport.run_query(query, variables)
