"""HTTP requests to the GraphQL endpoint and the streaming routes."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from ._values import Record, to_json_value

CHUNK_BYTES = 2**18


class CorpuscopeError(Exception):
    """A request failed.

    `code` is the server's error code, such as NOT_FOUND or CONFLICT, or UNAVAILABLE if no valid response arrived.
    `index` is the index of the input item that caused the error, if one did.
    """

    def __init__(self, code: str, message: str, index: int | None = None) -> None:
        super().__init__(code, message, index)
        self.code = code
        self.message = message
        self.index = index

    def __str__(self) -> str:
        location = "" if self.index is None else f" (at index {self.index} of the input)"
        return f"{self.code}: {self.message}{location}"


class Transport:
    """Opens one connection for each request, so it is safe to use from several threads."""

    def __init__(self, url: str, token: str | None) -> None:
        self._url = urlsplit(url)
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise ValueError(f"Expected url to look like http://127.0.0.1:4000, but got {url!r}.")
        self._root_path = self._url.path.rstrip("/").removesuffix("/graphql")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def run_query(self, query: str, variables: Mapping[str, Any] | None = None) -> Record:
        body = _encode_json({"query": query, "variables": to_json_value(variables or {})})
        with self._open_response("POST", "/graphql", body, "application/json") as response:
            data: Record = self._read_json(response)["data"]
            return data

    def upload_records(self, path: str, header: Record, records: Iterable[Record]) -> Record:
        """Stream `header` and `records` as JSON Lines. If `records` raises, the server stores nothing."""
        with self._open_response("POST", path, _encode_chunks(header, records), "application/x-ndjson") as response:
            return self._read_json(response)

    def download_records(self, path: str) -> Iterator[Record]:
        with self._open_response("GET", path) as response:
            if response.status != 200:
                self._read_json(response)
            for line in response:
                yield json.loads(line)

    @contextmanager
    def _open_response(
        self, method: str, path: str, body: bytes | Iterable[bytes] | None = None, content_type: str | None = None
    ) -> Iterator[HTTPResponse]:
        connection_class = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        headers = self._headers | ({"Content-Type": content_type} if content_type else {})
        with closing(connection_class(self._url.hostname or "", self._url.port)) as connection:
            try:
                connection.connect()
            except OSError as error:
                raise self._create_unavailable_error(f"{error}. Is `corpuscope serve` running?") from error
            try:
                # A server that rejects an upload early may stop reading it, but its response is still readable.
                with suppress(BrokenPipeError, ConnectionResetError):
                    connection.request(method, self._root_path + path, body, headers)
                yield connection.getresponse()
            except (ConnectionError, HTTPException, json.JSONDecodeError) as error:
                raise self._create_unavailable_error(f"expected a Corpuscope response, but got {error!r}") from error

    def _read_json(self, response: HTTPResponse) -> Record:
        body: Record = json.load(response)
        if body.get("errors"):
            error = body["errors"][0]
            extensions = error.get("extensions", {})
            # Lines count from 1, and the first is the header.
            index = extensions["line"] - 2 if extensions.get("line", 0) > 1 else None
            raise CorpuscopeError(extensions.get("code", "UNAVAILABLE"), error["message"], index)
        if response.status != 200:
            raise self._create_unavailable_error(f"expected status 200, but got {response.status}")
        return body

    def _create_unavailable_error(self, cause: str) -> CorpuscopeError:
        address = self._url.netloc.rpartition("@")[2]
        return CorpuscopeError("UNAVAILABLE", f"The request to {address} failed: {cause}")


def _encode_json(value: Any) -> bytes:
    return json.dumps(value, allow_nan=False, separators=(",", ":")).encode()


def _encode_chunks(header: Record, records: Iterable[Record]) -> Iterator[bytes]:
    chunk = bytearray(_encode_json(header))
    for record in records:
        chunk += b"\n" + _encode_json(record)
        if len(chunk) >= CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk + b"\n")
