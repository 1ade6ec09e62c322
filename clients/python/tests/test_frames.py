"""A frame gives the corpus that `corpuscope import` gives for its Parquet file."""

import subprocess
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum, IntEnum
from pathlib import Path
from uuid import UUID
from zoneinfo import ZoneInfo

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

BERLIN = ZoneInfo("Europe/Berlin")

TABLE = pa.table(
    {
        "Text": ["猫 吃 鱼", None, "line\nbreak", " padded "],
        "Category": ["weather ", "cafe\u0301", None, "weather"],
        "labels": ["['a', 'b']", "[]", None, "['b']"],
        "class": pa.array([0.1, None, 2, 0.1], pa.float32()),
        "label": pa.array([["x", "y"], [], None, ["x"]], pa.list_(pa.string())),
        "count": [1, None, 2**62, -3],
        "score": [1.7e18, float("nan"), float("inf"), 0.1],
        "vector": pa.array([[0.1, 0.7], None, [1 / 3, None], []], pa.list_(pa.float32())),
        "flag": [True, False, None, True],
        "bytes": [b"caf\xc3\xa9", b"\xff\x00", None, b""],
        "kind": pa.array(["p", "q", None, "p"]).dictionary_encode(),
        "day": [date(2024, 5, 6), None, date(1900, 1, 1), date(2024, 1, 1)],
        "written": ["31/01/2024", "01/02/2024", None, "13/12/2023"],
        "naive": np.array(["2024-05-06T07:30", "2024-01-01", "NaT", "2024-05-06T00:00:10.12"], "M8[us]"),
        "utc": pa.array([datetime(2024, 1, 1, tzinfo=UTC)] * 4, pa.timestamp("ms", "UTC")),
        "zoned": [datetime(2024, 1, 1, tzinfo=BERLIN), datetime(2024, 7, 1, 12, tzinfo=BERLIN), None, None],
        "nanoseconds": pa.array([1_700_000_000_123_456_789, None, 0, -1], pa.timestamp("ns")),
        "zoned nanoseconds": pa.array([1, None, 0, 10**9], pa.timestamp("ns", "Europe/Berlin")),
        "london": pa.array([None, 0, 1_704_067_200, 1_719_792_000], pa.timestamp("s", "Europe/London")),
        "short duration": pa.array([None, 1, -1_500_000_000, 0], pa.duration("ns")),
        "time": [time(7, 30), time(0, 0), None, time(1, 2, 3, 400)],
        "duration": [timedelta(minutes=90), timedelta(0), timedelta(days=-2, seconds=0.5), None],
        "price": pa.array(
            [Decimal("1.50"), Decimal("12345678901234567890.12"), None, Decimal(2)], pa.decimal128(30, 2)
        ),
        "nested": pa.array(
            [{"share": 0.1, "price": Decimal("0.10"), "tags": ["a"]}, None, {"share": None}, {"tags": []}],
            pa.struct({"share": pa.float32(), "price": pa.decimal128(5, 2), "tags": pa.list_(pa.string())}),
        ),
    }
)
PLAIN_FRAME = pd.DataFrame({"text": list("abcdef"), "label": [1, None, 2, 1, None, 2], "year": range(2000, 2006)})


def create_dataset():
    features = {
        "text": datasets.Value("string"),
        "label": datasets.ClassLabel(names=["bad", "good"]),
        "labels": datasets.List(datasets.ClassLabel(names=["x", "y", "z"])),
        "source": datasets.ClassLabel(names=["web", "mail"]),
    }
    columns = {"text": list("abcd"), "label": [1, 0, -1, 1], "labels": [[0, 2], [], [1], [2]], "source": [0, 1, 1, 0]}
    return datasets.Dataset.from_dict(columns, datasets.Features(features))


FRAMES = {
    "arrow": lambda: TABLE,
    "arrow from pandas": lambda: pa.Table.from_pandas(PLAIN_FRAME[1::2]),
    "arrow from datasets": lambda: create_dataset().data.table,
    "pandas": lambda: TABLE.drop_columns(["vector", "nested"]).to_pandas(),
    "pandas on arrow": lambda: TABLE.to_pandas(types_mapper=pd.ArrowDtype),
    "pandas filtered and shuffled": lambda: PLAIN_FRAME.dropna().sample(frac=1, random_state=0),
    "pandas without its first row": lambda: PLAIN_FRAME[1:],
    "pandas concatenated": lambda: pd.concat([PLAIN_FRAME, PLAIN_FRAME]),
    "pandas filtered with keys": lambda: PLAIN_FRAME.assign(id=list("uvwxyz")).dropna(),
    "polars": lambda: pl.from_arrow(TABLE),
    "datasets": lambda: datasets.Dataset(TABLE.drop_columns("kind")),
    "datasets with class labels": lambda: create_dataset().shuffle(seed=0).select(range(3)),
}


@pytest.mark.parametrize("name", FRAMES)
def test_frame_equals_its_parquet_file(client, corpus, tmp_path, name):
    frame, path = FRAMES[name](), tmp_path / "frame.parquet"
    if isinstance(frame, pa.Table):
        pq.write_table(frame, path)
    else:
        (frame.write_parquet if isinstance(frame, pl.DataFrame) else frame.to_parquet)(path)
    subprocess.run(["corpuscope", "import", f"{corpus.name} file", path], check=True, capture_output=True)
    assert corpus.add_documents(frame)["added"] == len(frame)
    assert corpus.get_documents() == client.corpus(f"{corpus.name} file").get_documents()


@pytest.mark.parametrize("frame", [TABLE, TABLE.to_batches()[0], TABLE.to_reader(), pl.from_arrow(TABLE)])
def test_values_are_stored_exactly(corpus, frame):
    corpus.add_documents(frame)
    assert corpus.get_documents()[0] == {
        "key": "0",
        "text": "猫 吃 鱼",
        "category": "weather",
        "labels": ["a", "b"],
        "class": "0.1",
        "label": ["x", "y"],
        "metadata.count": 1,
        "metadata.score": 1.7e18,
        "metadata.vector": [0.1, 0.7],
        "metadata.flag": True,
        "metadata.bytes": "café",
        "metadata.kind": "p",
        "metadata.day": "2024-05-06",
        "metadata.written": "2024-01-31",
        "metadata.naive": "2024-05-06T07:30:00",
        "metadata.utc": "2024-01-01T00:00:00Z",
        "metadata.zoned": "2024-01-01T00:00:00+01:00",
        "metadata.nanoseconds": "2023-11-14T22:13:20.123456789",
        "metadata.zoned nanoseconds": "1970-01-01T01:00:00.000000001+01:00",
        "metadata.time": "07:30:00",
        "metadata.duration": "PT1H30M",
        "metadata.price": 1.5,
        "metadata.nested.share": 0.1,
        "metadata.nested.price": 0.1,
        "metadata.nested.tags": ["a"],
    }


def test_class_labels_have_their_names(corpus, get_column):
    dataset = create_dataset()
    corpus.add_documents(dataset.to_iterable_dataset())
    corpus.set_labels("copy", dataset["label"])
    assert get_column("label") == get_column("copy") == {"a": "good", "b": "bad", "c": None, "d": "good"}
    assert get_column("labels") == {"a": ["x", "z"], "b": [], "c": ["y"], "d": ["z"]}


@pytest.mark.parametrize(
    "clusters",
    [
        pa.array([1, None, 2]),
        pa.chunked_array([[1], [None, 2]]),
        pl.Series([1, None, 2]),
        pd.Series([1, None, 2], dtype="Int64"),
        pd.Categorical([1, None, 2]),
        np.array([1, np.nan, 2], dtype=np.float32),
        np.ma.array([1, 0, 2], mask=[False, True, False]),
        iter([np.int64(1), pd.NA, "2"]),
    ],
)
def test_missing_cluster_leaves_its_document_out(corpus, get_column, clusters):
    corpus.add_documents(pl.Series(["a", "b", "c"]))
    corpus.log_run("run", clusters)
    assert get_column("run") == {"a": "1", "b": None, "c": "2"}


@pytest.mark.parametrize("create_column", [pl.Series, pa.array, pd.Series])
def test_list_column_gives_several_labels(corpus, get_column, create_column):
    corpus.add_documents(["a", "b", "c"])
    corpus.set_labels("tags", create_column([["x", "y"], None, ["y"]]))
    assert get_column("tags") == {"a": ["x", "y"], "b": [], "c": ["y"]}


def test_bytes_enums_and_uuids_give_their_values(corpus):
    letter, level = Enum("Letter", {"A": "a"}).A, IntEnum("Level", {"HIGH": 3}).HIGH
    corpus.add_documents(
        [{"text": b"caf\xc3\xa9", "key": UUID(int=1), "label": letter}, {"text": letter, "key": level}]
    )
    corpus.log_run("run", {level: b"x", UUID(int=1): level})
    assert corpus.get_documents() == [
        {"key": "00000000-0000-0000-0000-000000000001", "text": "café", "label": "a", "run": "3"},
        {"key": "3", "text": "a", "label": None, "run": "x"},
    ]


@pytest.mark.parametrize("column", ["text", "key", "label", "other"])
def test_other_object_is_a_type_error(corpus, column):
    row = {"text": "b", "key": "b"} | {column: Path("b.txt")}
    with pytest.raises(TypeError, match=f"index 1, column '{column}'.*PosixPath"):
        corpus.add_documents([{"text": "a", "key": "a"}, row])


@pytest.mark.parametrize("documents", ["text", {"text": ["a"]}, pl.LazyFrame({"text": ["a"]})])
def test_other_container_is_a_type_error(corpus, documents):
    with pytest.raises(TypeError, match="a DataFrame or a list"):
        corpus.add_documents(documents)


def test_periods_and_intervals_are_labels(corpus):
    frame = pd.DataFrame({"text": ["a"], "label": pd.Period("2024-01", "M"), "class": pd.cut([1], [0, 5])})
    corpus.add_documents(frame)
    assert corpus.get_documents() == [{"key": "0", "text": "a", "label": "2024-01", "class": "(0, 5]"}]


def test_metadata_selects_columns(corpus):
    corpus.add_documents(pd.DataFrame({"ID": [7], "Text": "a", "year": 2024, "shape": object()}), metadata="year")
    assert corpus.get_documents() == [{"key": "7", "text": "a", "metadata.year": 2024}]


def test_column_goes_to_the_scheme_of_its_exact_name(corpus, get_column):
    corpus.add_documents([{"key": 1, "text": "a"}])
    corpus.set_labels("Category", ["x"])
    corpus.add_documents([{"key": 2, "text": "b", "Category": "y"}])
    assert corpus.get_documents()[1] == {"key": "2", "text": "b", "Category": "y"}


def test_indicator_matrix_needs_one_hot(corpus, get_column):
    matrix = np.array([[1, 0, 1], [0, 1, 0]])
    rows = [{"text": text, "labels": vector} for text, vector in zip("ab", matrix, strict=True)]
    with pytest.raises(ValueError, match=r"0/1 vectors.* with one_hot=, or"):
        corpus.add_documents(rows)
    corpus.add_documents(rows, one_hot={"labels": ["x", "y", "z"]})
    with pytest.raises(ValueError, match=r"0/1 vectors.*one_hot="):
        corpus.set_labels("tags", matrix)
    with pytest.raises(TypeError, match="one_hot="):
        corpus.set_labels("tags", pd.DataFrame(matrix))
    corpus.set_labels("tags", matrix, one_hot=["x", "y", "z"])
    assert get_column("labels") == get_column("tags") == {"a": ["x", "z"], "b": ["y"]}


def test_joined_labels_need_label_separator(corpus, get_column):
    corpus.add_documents(["a", "b"])
    with pytest.raises(ValueError, match=r'pass label_separator=","; if .* pass label_separator=False.'):
        corpus.set_labels("tags", ["4", "4,27"])
    corpus.set_labels("tags", ["4", "4,27"], label_separator=",")
    corpus.set_labels("codes", ["4", "4,27"], label_separator=False)
    assert (get_column("tags")["b"], get_column("codes")["b"]) == (["4", "27"], "4,27")


def test_dates_are_read_as_the_arguments_say(corpus, get_column):
    corpus.add_documents([{"key": 1, "text": "a", "at": 1_700_000_000}], date_format={"at": "epoch-s"})
    later_batch = [{"key": 2, "text": "b", "at": "01/02/2024"}]
    with pytest.raises(ValueError, match='date_order="dmy" or date_order="mdy"'):
        corpus.add_documents(later_batch)
    corpus.add_documents(later_batch, date_order="dmy")
    assert get_column("metadata.at") == {"a": "2023-11-14T22:13:20Z", "b": "2024-02-01"}
