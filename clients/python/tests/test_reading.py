import socket

import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score, v_measure_score

import corpuscope

TEXTS = ["cat dog pet", "cat pet vet", "dog pet bone", "stock bond", "stock fund", "bond fund", "dog vet bone"]
LABELS = ["pets"] * 3 + ["money"] * 4
RUNS = {"a": [0, 0, 0, 1, 1, 1, 0], "b": [0, 0, 1, 1, 2, 2, 2], "c": [0, 1, 0, 1, 1, 1, -1]}


@pytest.fixture
def unlabelled(corpus):
    corpus.add_documents(TEXTS)
    for loss, (name, clusters) in enumerate(RUNS.items()):
        params = KMeans(2).get_params() | {"kernel": len, "umap": {"seed": 1}}
        corpus.log_run(name, clusters, params=params, metrics={"loss": loss, "missing": float("nan")})
    return corpus


@pytest.fixture
def labelled(unlabelled):
    unlabelled.set_labels("topic", LABELS)
    return unlabelled


def test_leaderboard_without_labels_ranks_by_consensus(unlabelled):
    frame = pd.DataFrame(unlabelled.get_leaderboard()).set_index("run")
    for name, clusters in RUNS.items():
        scores = [adjusted_rand_score(clusters, other) for other in RUNS.values() if other is not clusters]
        assert frame.score[name] == pytest.approx(sum(scores) / 2)
    columns = ["ranked_by", "cluster_count", "noise_count", "params.kernel", "params.umap.seed", "metrics.loss"]
    assert frame.loc["c", columns].tolist() == ["CONSENSUS", 2, 1, "len", 1, 2]


def test_leaderboard_ranks_by_a_logged_metric(unlabelled):
    assert [row["run"] for row in unlabelled.get_leaderboard(metric="metrics.loss", ascending=True)] == ["a", "b", "c"]


@pytest.mark.parametrize(("metric", "score"), [(None, adjusted_mutual_info_score), ("vMeasure", v_measure_score)])
def test_leaderboard_with_labels_equals_scikit_learn(labelled, metric, score):
    scores = {row["run"]: row["score"] for row in labelled.get_leaderboard(metric=metric)}
    assert scores == pytest.approx({name: score(LABELS, clusters) for name, clusters in RUNS.items()})


def test_terms_of_a_corpus_and_of_a_group(labelled):
    # "pet" is in exactly the documents of one label, so its χ² is the number of documents.
    expected = {"term": "pet", "score": pytest.approx(7), "document_frequency": 3}
    assert labelled.get_terms(metric="chi2Max", first=1) == [expected | {"group": "pets"}]
    assert labelled.get_terms(group="pets", metric="chi2", first=1) == [expected | {"group_document_frequency": 3}]
    assert labelled.get_terms(ungrouped=True, first=1) == [
        {"term": "dog", "score": 3, "document_frequency": 3, "group": None}
    ]


def test_long_list_is_paged(corpus):
    words = [f"w{index}" for index in range(11_000)]
    corpus.add_documents([" ".join(words)])
    assert [row["term"] for row in corpus.get_terms(first=None)] == sorted(words)
    assert len(corpus.get_terms(first=5001)) == 5001


def test_clusters_are_described(unlabelled):
    largest, smallest = unlabelled.get_clusters("a", term_count=2)
    assert (largest["size"], largest["terms"], largest["nearest_cluster"]) == (4, "dog, pet", "1")
    assert smallest["example"] in TEXTS[3:6]


def test_suspected_mislabel_is_found_and_corrected(labelled):
    [suspect] = labelled.get_mislabels()
    assert (suspect["key"], suspect["label"], suspect["suggested_label"]) == ("6", "money", "pets")
    assert labelled.set_labels("topic", [suspect["suggested_label"]], keys=[suspect["key"]])["changed"] == 1
    assert labelled.get_mislabels() == []


def test_documents_are_filtered_and_tokenized(labelled):
    [document] = labelled.get_documents(where={"containing": ["stock", "fund"]}, tokens=True)
    assert (document["key"], document["tokens"], document["topic"]) == ("4", ["stock", "fund"], "money")


def test_query_returns_data(client, labelled):
    data = client.query("query ($name: String!) { corpus(name: $name) { documentCount } }", {"name": labelled.name})
    assert data == {"corpus": {"documentCount": 7}}


def test_errors_carry_the_code(client, labelled):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        calls = [
            ("NOT_FOUND", client.corpus("absent").get_terms),
            ("NOT_FOUND", client.corpus("absent").get_documents),
            ("NOT_FOUND", lambda: labelled.get_clusters("absent")),
            ("NOT_FOUND", lambda: labelled.get_terms(group="absent")),
            ("BAD_USER_INPUT", lambda: labelled.get_leaderboard(metric="absent")),
            ("UNAUTHENTICATED", corpuscope.Client(token="wrong").corpus("absent").get_terms),
            ("UNAVAILABLE", corpuscope.Client(f"http://127.0.0.1:{unused.getsockname()[1]}").corpus("a").get_terms),
        ]
        for code, call in calls:
            with pytest.raises(corpuscope.CorpuscopeError) as error:
                call()
            assert error.value.code == code
