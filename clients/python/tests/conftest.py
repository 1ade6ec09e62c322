"""The tests need a server at CORPUSCOPE_URL, whose write token is CORPUSCOPE_TOKEN, and `corpuscope` on PATH."""

from uuid import uuid4

import pytest

import corpuscope


@pytest.fixture
def client():
    return corpuscope.Client()


@pytest.fixture
def corpus(client):
    return client.corpus(f"test/{uuid4()} ?é")


@pytest.fixture
def get_column(corpus):
    """Returns a function that reads one field of the documents of `corpus`, by their texts."""
    return lambda name: {document["text"]: document[name] for document in corpus.get_documents()}
