"""Failures of the connection, against a mock server on loopback."""

import os
import traceback
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

import corpuscope

SCHEMES = b'{"data":{"corpus":{"labelSchemes":[]}}}'
EXPORT = b'{"groupings":[]}\n{"key":"0","text":"a","groups":[]}\n{"key":"1","text":"b","groups":[]}\n'


@contextmanager
def serve_responses(*responses):
    """Yields a corpus on a server that sends each of the raw `responses` in turn, and then closes the connection."""
    remaining = list(responses)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.wfile.write(remaining.pop(0))

        def do_POST(self):
            self.do_GET()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield corpuscope.Client(f"http://127.0.0.1:{server.server_port}").corpus("mock")
        finally:
            server.shutdown()


def create_response(status, body, headers=""):
    return f"HTTP/1.1 {status}\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body


def create_unfinished_response(body):
    return b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + (
        b"%x\r\n%b\r\n" % (len(body), body) if body else b""
    )


@pytest.mark.parametrize("body", [b"", EXPORT[:17], EXPORT[:-5], EXPORT, EXPORT + b'{"documentCount":3}\n'])
def test_truncated_download_is_an_error(body):
    with (
        serve_responses(create_response("200 OK", SCHEMES), create_unfinished_response(body)) as corpus,
        pytest.raises(corpuscope.CorpuscopeError, match="UNAVAILABLE"),
    ):
        corpus.get_documents()


def test_download_with_its_trailer_is_complete():
    export = create_response("200 OK", EXPORT + b'{"documentCount":2}\n')
    with serve_responses(create_response("200 OK", SCHEMES), export) as corpus:
        assert [document["text"] for document in corpus.get_documents()] == ["a", "b"]


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (create_response("413 Request Entity Too Large", b"<html>"), "HTTP 413 .*client_max_body_size"),
        (create_response("301 Moved", b"<html>", "Location: https://moved.invalid/\r\n"), "HTTP 301 .*https://moved"),
        (create_response("502 Bad Gateway", b'{"errors": "upstream"}'), "HTTP 502"),
        (create_response("403 Forbidden", b"\xff"), "HTTP 403"),
        (create_response("200 OK", b"[]"), "HTTP 200"),
    ],
)
def test_response_of_a_proxy_gives_its_status(response, message):
    with serve_responses(response, response) as corpus:
        with pytest.raises(corpuscope.CorpuscopeError, match=message):
            corpus.get_runs()
        with pytest.raises(corpuscope.CorpuscopeError, match=message):
            corpus.add_documents(["word " * 1000] * 2000)


@pytest.mark.parametrize(
    "error", [RuntimeError("a"), BrokenPipeError("b"), ConnectionRefusedError("c"), TypeError("d")]
)
def test_exception_of_the_input_is_raised_and_nothing_is_stored(corpus, error):
    def generate_documents():
        yield from ({"key": index, "text": f"word{index} " * 20} for index in range(5000))
        raise error

    with pytest.raises(type(error)) as raised:
        corpus.add_documents(generate_documents())
    assert raised.value is error
    assert corpus.add_documents(["a"])["document_count"] == 1


def test_white_space_around_a_token_is_ignored():
    assert corpuscope.Client(token=f"{os.environ['CORPUSCOPE_TOKEN']}\n").query("{ __typename }")


@pytest.mark.parametrize("token", ["secret\nvalue", "secret…"])
def test_invalid_token_is_not_printed(token):
    with pytest.raises(ValueError, match="token") as error:
        corpuscope.Client(token=token)
    assert "secret" not in "".join(traceback.format_exception(error.value))
