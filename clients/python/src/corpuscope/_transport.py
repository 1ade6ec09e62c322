"""HTTP requests to the GraphQL endpoint and the streaming routes."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from itertools import chain
from typing import Any
from urllib.parse import urlsplit

from ._errors import CorpuscopeError, create_server_error
from ._values import Record, to_json_value


class Transport:
    """Opens one connection for each request, so it is safe to use from several threads."""

    def __init__(self, url: str, token: str | None) -> None:
        self._url = urlsplit(url.strip())
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise ValueError(f"Expected url to look like http://127.0.0.1:4000, but got {url!r}.")
        self._root_path = self._url.path.rstrip("/").removesuffix("/graphql")
        token = (token or "").strip()
        # `http.client` would reject such a header with an exception that contains the token.
        if not (token.isascii() and token.isprintable()):
            raise ValueError("Expected token to consist of printable ASCII characters.")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def run_query(self, query: str, variables: Mapping[str, Any] | None = None) -> Record:
        body = encode_json({"query": query, "variables": variables or {}})
        with self._open_response("POST", "/graphql", body, "application/json") as response:
            data: Record = self._read_json(response, "data")["data"]
            return data

    def upload(self, path: str, header: Record, chunks: Iterable[bytes]) -> Record:
        """Stream the line `header`, then `chunks`. If `chunks` raises, so does this, and the server stores nothing."""
        body = chain([encode_json(header) + b"\n"], chunks)
        with self._open_response("POST", path, body, "application/x-ndjson") as response:
            return self._read_json(response)

    def download_export(self, path: str) -> tuple[Record, list[Record]]:
        """Return the header and the documents of an export, which must end in its trailer."""
        with self._open_response("GET", path) as response:
            if response.status != 200:
                self._read_json(response)
            try:
                header, *documents, trailer = map(json.loads, response)
            except ValueError:
                trailer = None
        # Iterating over a response ends without an error if the connection closes.
        if trailer is None or trailer != {"documentCount": len(documents)}:
            raise self._create_unavailable_error("the response ended before its last document.")
        return header, documents

    @contextmanager
    def _open_response(
        self, method: str, path: str, body: bytes | Iterable[bytes] = b"", content_type: str | None = None
    ) -> Iterator[HTTPResponse]:
        connection_class = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        with closing(connection_class(self._url.hostname or "", self._url.port)) as connection:
            try:
                connection.connect()
            except OSError as error:
                raise self._create_unavailable_error(f"{error}. Is `corpuscope serve` running?") from error
            headers = self._headers | ({"Content-Type": content_type} if content_type else {})
            _send_request(connection, method, self._root_path + path, headers, body)
            try:
                yield connection.getresponse()
            except (OSError, HTTPException) as error:
                raise self._create_unavailable_error(f"expected a Corpuscope response, but got {error!r}") from error

    def _read_json(self, response: HTTPResponse, required_field: str | None = None) -> Record:
        try:
            body = json.load(response)
        except ValueError:
            body = None
        match body:
            case {"errors": [{"message": str()} as error, *_]}:
                raise create_server_error(error)
            case dict() if response.status == 200 and (required_field is None or required_field in body):
                return body
        cause = f"expected a Corpuscope response, but got HTTP {response.status} {response.reason}."
        if location := response.getheader("Location"):
            cause += f" It redirects to {location}; pass that server's address as url."
        elif response.status == 413:
            cause += " A proxy limits the size of the request; in nginx, set client_max_body_size to 0."
        raise self._create_unavailable_error(cause)

    def _create_unavailable_error(self, cause: str) -> CorpuscopeError:
        address = self._url.netloc.rpartition("@")[2]
        return CorpuscopeError("UNAVAILABLE", f"The request to {address} failed: {cause}")


def encode_json(value: Any) -> bytes:
    return json.dumps(to_json_value(value), separators=(",", ":")).encode()


def _send_request(
    connection: HTTPConnection, method: str, path: str, headers: Mapping[str, str], body: bytes | Iterable[bytes]
) -> None:
    """Unlike `connection.request`, this distinguishes an OSError of the socket from one that `body` raises."""
    framing = {"Content-Length": str(len(body))} if isinstance(body, bytes) else {"Transfer-Encoding": "chunked"}
    connection.putrequest(method, path)
    for name, value in {**headers, **framing}.items():
        connection.putheader(name, value)
    frames = (
        [body]
        if isinstance(body, bytes)
        else chain((b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in body if chunk), [b"0\r\n\r\n"])
    )
    for index, frame in enumerate(frames):
        try:
            (connection.send if index else connection.endheaders)(frame)
        except OSError:
            # A server that rejects an upload early may stop reading it, but its response is still readable.
            return
