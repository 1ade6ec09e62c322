import pickle
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import corpuscope


def test_frame_round_trips_with_missing_values(corpus):
    frame = pd.DataFrame(
        {
            "id": [1234567890123456789, 2, 3],
            "Text": ["猫 吃 鱼", None, "line\nbreak"],
            "label": [1, np.nan, 2],
            "at": pd.to_datetime(["2021-03-04T23:30:00", None, "2021-01-01T00:00:00"]),
            "count": pd.array([1, None, 3], dtype="Int64"),
            "score": [1.7e18, np.nan, np.inf],
        }
    )
    assert corpus.add_documents(frame)["added"] == 3
    assert corpus.get_documents() == [
        {
            "key": "1234567890123456789",
            "text": "猫 吃 鱼",
            "label": "1",
            "metadata.at": "2021-03-04T23:30:00",
            "metadata.count": 1,
            "metadata.score": 1.7e18,
        },
        {"key": "2", "text": "", "label": None},
        {
            "key": "3",
            "text": "line\nbreak",
            "label": "2",
            "metadata.at": "2021-01-01",
            "metadata.count": 3,
            "metadata.score": "Infinity",
        },
    ]


def test_numpy_and_standard_values_become_json(corpus):
    values = {"day": np.datetime64("2021-03-04T00:00:00", "ns"), "flag": np.True_, "vector": np.array([1.5, np.nan])}
    corpus.add_documents([{"text": "a"}, {"text": "b", "price": Decimal("1.5"), "date": date(2020, 1, 2), **values}])
    assert corpus.get_documents()[1] == {
        "key": "1",
        "text": "b",
        "metadata.day": "2021-03-04",
        "metadata.flag": True,
        "metadata.vector": [1.5, None],
        "metadata.price": 1.5,
        "metadata.date": "2020-01-02",
    }


def test_multi_label_scheme_is_always_a_list(corpus):
    corpus.add_documents([{"text": "a", "tags": tags} for tags in (["x", "y"], "x", [])], labels="tags")
    assert [document["tags"] for document in corpus.get_documents()] == [["x", "y"], ["x"], []]


def test_named_index_gives_keys_and_aligns_a_shuffled_series(corpus):
    texts = pd.Series(["a", "b", "c"], index=pd.Index([10, 20, 30], name="ticket"))
    corpus.add_documents(texts)
    corpus.log_run("run", pd.Series([2, 0, 1], index=pd.Index([30, 10, 20], name="ticket")))
    assert [(row["key"], row["run"]) for row in corpus.get_documents()] == [("10", "0"), ("20", "1"), ("30", "2")]


def test_documents_without_keys_are_not_added_twice_by_default(corpus):
    corpus.add_documents(["a", "b"])
    with pytest.raises(ValueError, match="append=True"):
        corpus.add_documents(["a", "b"])
    assert corpus.add_documents(np.array(["c"]), append=True)["document_count"] == 3


def test_run_is_replaced_and_extended(corpus):
    corpus.add_documents(["a", "b", "c"])
    corpus.log_run("run", np.array([0, 0, 1], dtype=np.int32))
    with pytest.raises(corpuscope.CorpuscopeError) as error:
        corpus.log_run("run", [0, 1, 1])
    assert error.value.code == "CONFLICT"
    corpus.log_run("run", np.array([0.0, -1.0, np.nan]), replace=True)
    assert [row["run"] for row in corpus.get_documents()] == ["0", "-1", None]
    assert corpus.assign_clusters("run", {"2": 7, 0: None})["changed"] == 1
    assert [row["run"] for row in corpus.get_documents()] == [None, "-1", "7"]


@pytest.mark.parametrize(
    ("clusters", "keys", "message"),
    [
        ([0.5, 1, 2], None, "a string or an integer, but got 0.5"),
        (np.zeros((3, 2)), None, "a string or an integer"),
        ([0, 1], [0, 1, 2], "equal length, but got 3 and 2"),
        (pd.Series([0, 1, 2], index=[2, 0, 1]), None, "unnamed pandas index cannot match"),
        ([0, 1], [0, np.nan], "index 1 has none"),
        ([0], [1e18], "2\\^53"),
    ],
)
def test_invalid_clusters_are_rejected_and_store_nothing(corpus, clusters, keys, message):
    corpus.add_documents(["a", "b", "c"])
    with pytest.raises(ValueError, match=message):
        corpus.log_run("run", clusters, keys=keys)
    assert "run" not in corpus.get_documents()[0]


def test_early_rejection_of_a_large_upload_has_its_code_and_index(corpus):
    corpus.add_documents([{"key": 5, "text": "a"}])
    with pytest.raises(corpuscope.CorpuscopeError) as error:
        corpus.add_documents({"key": index, "text": "word " * 200} for index in range(20_000))
    assert "on_duplicate=" in error.value.message
    assert (error.value.code, error.value.index) == ("CONFLICT", 5)
    assert pickle.loads(pickle.dumps(error.value)).code == "CONFLICT"


def test_unknown_column_is_named(corpus):
    with pytest.raises(ValueError, match=r'(?s)no column named "text".*text="COLUMN".*"body"'):
        corpus.add_documents(pd.DataFrame({"body": ["a"]}))


def test_invalid_value_has_its_index(corpus):
    with pytest.raises(corpuscope.CorpuscopeError, match="expected a text") as error:
        corpus.add_documents(["a", "b", ["c"]])
    assert error.value.index == 2


def test_empty_input_changes_nothing(corpus):
    assert corpus.add_documents([])["document_count"] == 0
    corpus.add_documents(["a"])
    corpus.log_run("run", [0])
    assert corpus.assign_clusters("run", {})["changed"] == 0


def test_integer_clusters_of_any_range_are_stored(corpus):
    corpus.add_documents([""] * 70_000)
    permutation = np.random.default_rng(0).permutation(70_000)
    runs = {count: permutation % count * 2**40 - 1 for count in (256, 257, 70_000)}
    for count, clusters in runs.items():
        corpus.log_run(f"array {count}", clusters)
        corpus.log_run(f"list {count}", clusters[::-1].tolist(), keys=range(69_999, -1, -1))
    frame = pd.DataFrame(corpus.get_documents())
    for count, clusters in runs.items():
        assert frame[f"array {count}"].tolist() == frame[f"list {count}"].tolist() == list(map(str, clusters))
