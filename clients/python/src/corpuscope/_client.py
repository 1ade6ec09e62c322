"""The entry point of the package."""

import os
from collections.abc import Mapping
from typing import Any

from ._corpus import Corpus
from ._handle import PAGE_INFO
from ._transport import Transport
from ._values import to_record

DEFAULT_URL = "http://127.0.0.1:4000"
CORPORA_QUERY = f"""query ($after: String) {{
  corpora(first: 1000, after: $after) {{ {PAGE_INFO} nodes {{ name description documentCount createdAt }} }}
}}"""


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

    def get_corpora(self) -> list[dict[str, Any]]:
        """List the corpora, with their descriptions and numbers of documents."""
        corpora: list[dict[str, Any]] = []
        page: dict[str, Any] = {"pageInfo": {"hasNextPage": True, "endCursor": None}}
        while page["pageInfo"]["hasNextPage"]:
            page = self.query(CORPORA_QUERY, {"after": page["pageInfo"]["endCursor"]})["corpora"]
            corpora += map(to_record, page["nodes"])
        return corpora

    def delete_corpus(self, name: str) -> None:
        """Delete the corpus `name`, with all its documents, labels and runs."""
        self.query("mutation ($name: String!) { deleteCorpus(name: $name) }", {"name": name})

    def query(self, query: str, variables: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Run a GraphQL operation and return its `data`. Raises CorpuscopeError for the first error."""
        return self._transport.run_query(query, variables)
