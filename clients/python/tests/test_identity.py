"""A value reaches a document by a key that was given both times, or by position if nothing contradicts that."""

import random

import pandas as pd
import pytest

import corpuscope

# Each document's cluster is its text in upper case.
FRAME = pd.DataFrame({"text": list("abcdef"), "cluster": list("ABCDEF"), "score": [1, None, 3, 4, None, 6]})


def assert_aligned(clusters_by_text):
    assert clusters_by_text == {text: text.upper() for text in clusters_by_text}


@pytest.mark.parametrize("frame", [FRAME, FRAME.dropna(), FRAME[1:], FRAME.dropna().sample(frac=1, random_state=1)])
def test_index_of_a_filtered_or_shuffled_frame_names_its_documents(corpus, get_column, frame):
    corpus.add_documents(frame)
    assert get_column("key") == {text: str(key) for key, text in frame.text.items()}
    corpus.log_run("keys", frame.cluster.to_numpy(), keys=frame.index)
    corpus.log_run("dict", frame.cluster.to_dict())
    corpus.log_run("series", frame.cluster)
    corpus.log_run("reversed", frame.cluster[::-1], keys=frame.index[::-1])
    for run in ("keys", "dict", "series", "reversed"):
        assert_aligned(get_column(run))


@pytest.mark.parametrize("on_duplicate", ["refuse", "skip", "replace"])
def test_index_never_identifies_stored_documents(corpus, get_column, on_duplicate):
    corpus.add_documents(FRAME)
    later_frame = FRAME.assign(text=list("uvwxyz")).dropna()
    with pytest.raises(corpuscope.CorpuscopeError, match=r"reset_index\(drop=True\) and append=True"):
        corpus.add_documents(later_frame, on_duplicate=on_duplicate, append=True)
    assert list(get_column("key")) == list("abcdef")


def test_index_of_appended_frame_is_rejected_and_generated_keys_work(corpus, get_column):
    corpus.add_documents(FRAME[:4])
    corpus.log_run("run", FRAME.cluster[:4])
    later_frame = FRAME[4:].reset_index(drop=True)
    keys = corpus.add_documents(later_frame, append=True)["keys"]
    assert keys == range(4, 6)
    with pytest.raises(ValueError, match=r'2 rows and the corpus has 6 documents.*"keys" that add_documents returned'):
        corpus.assign_clusters("run", later_frame.cluster, keys=later_frame.index)
    corpus.assign_clusters("run", later_frame.cluster, keys=keys)
    assert_aligned(get_column("run"))


def test_generated_keys_skip_stored_ones(corpus):
    assert "keys" not in corpus.add_documents([{"key": 2, "text": "a"}])
    keys = corpus.add_documents(["b", "c", "d"], append=True)["keys"]
    assert [str(key) for key in keys] == [document["key"] for document in corpus.get_documents()[1:]] == ["1", "3", "4"]


def test_series_in_another_order_than_the_corpus_is_rejected(corpus):
    corpus.add_documents(FRAME[::-1])
    with pytest.raises(ValueError, match=r"row 0 has the key '5'.*keys=list\(index\)"):
        corpus.log_run("run", FRAME.cluster)
    with pytest.raises(ValueError, match="different orders"):
        corpus.log_run("run", FRAME.cluster, keys=FRAME.index.to_series()[::-1])


def test_series_of_a_filtered_frame_with_a_key_column_goes_by_position(corpus, get_column):
    frame = FRAME.assign(id=list("uvwxyz")).dropna()
    corpus.add_documents(frame)
    corpus.log_run("run", frame.cluster)
    assert_aligned(get_column("run"))
    with pytest.raises(ValueError, match="ambiguous"):
        corpus.log_run("reversed", frame.cluster[::-1])


def test_default_index_that_overlaps_a_key_column_is_rejected_only_as_keys(corpus, get_column):
    corpus.add_documents(FRAME.assign(id=range(1, 7)))
    with pytest.raises(ValueError, match="row 0 has the key '1'"):
        corpus.log_run("run", FRAME.cluster, keys=FRAME.index)
    corpus.log_run("run", FRAME.cluster)
    assert_aligned(get_column("run"))


@pytest.mark.parametrize("seed", range(10))
def test_rows_of_any_reordered_frame_are_aligned_or_rejected(corpus, get_column, seed):
    generator = random.Random(seed)
    stored = FRAME.sample(generator.choice([4, 6]), random_state=seed)
    corpus.add_documents(stored)
    for number, frame in enumerate([stored.sort_index(), stored[:3], stored.sample(frac=1, random_state=seed + 1)]):
        for keys in (None, frame.index):
            name = f"{number} {keys is None}"
            try:
                corpus.set_labels(name, frame.cluster, keys=keys)
            except ValueError:
                assert keys is None or list(keys) == list(range(len(keys)))
            else:
                assert_aligned({text: get_column(name)[text] for text in frame.text})
