"""The tests need a server at CORPUSCOPE_URL, whose write token is CORPUSCOPE_TOKEN."""

from uuid import uuid4

import pytest

import corpuscope


@pytest.fixture
def client():
    return corpuscope.Client()


@pytest.fixture
def corpus(client):
    return client.corpus(f"test/{uuid4()} ?é")
