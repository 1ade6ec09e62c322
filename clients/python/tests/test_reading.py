import math
import socket

import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import (
    adjusted_mutual_info_score,
    adjusted_rand_score,
    cohen_kappa_score,
    f1_score,
    v_measure_score,
)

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


def test_leaderboard_ranks_by_consensus(unlabelled):
    frame = pd.DataFrame(unlabelled.get_leaderboard(metric="consensus")).set_index("run")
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


def test_partial_run_follows_the_others_unless_documents_are_common(labelled):
    labelled.log_run("partial", {0: "x", 3: "y"})
    last_entry = labelled.get_leaderboard()[-1]
    assert (last_entry["run"], last_entry["score"], last_entry["is_partial"]) == ("partial", 1, True)
    assert last_entry["coverage"] == pytest.approx(2 / 7)
    entries = labelled.get_leaderboard(common_documents=True)
    assert {(entry["is_partial"], entry["score"]) for entry in entries} == {(False, 1)}


def test_comparison_equals_scikit_learn(labelled):
    comparison = labelled.get_comparison("a")
    assert comparison["v_measure"] == pytest.approx(v_measure_score(LABELS, RUNS["a"]))
    cells = {(cell["reference"], cell["candidate"]): cell["count"] for cell in comparison["cells"]}
    assert cells == {("pets", "0"): 3, ("money", "1"): 3, ("money", "0"): 1}
    other_labels = [*LABELS[:-1], "pets"]
    labelled.set_labels("other", other_labels)
    comparison = labelled.get_comparison("other", against="topic")
    assert comparison["cohen_kappa"] == pytest.approx(cohen_kappa_score(LABELS, other_labels))
    assert comparison["labels"][0]["f1"] == pytest.approx(f1_score(LABELS, other_labels, pos_label="money"))


def test_options_of_a_metric_apply_to_its_score(labelled):
    expected = pytest.approx(v_measure_score(LABELS, RUNS["b"], beta=2))
    assert labelled.get_comparison("b", beta=2)["v_measure"] == expected
    assert {row["run"]: row["score"] for row in labelled.get_leaderboard(metric="vMeasure", beta=2)}["b"] == expected
    # "pet" marks only the label "pets", which has 3 of the 7 documents.
    assert labelled.get_terms(metric="chi2Avg", positive_only=True, first=1)[0]["score"] == pytest.approx(7 * 3 / 7)
    # With smoothing its four cells are 4, 1, 1 and 5.
    scores = {row["term"]: row["score"] for row in labelled.get_terms(group="pets", metric="pmi", smoothing=1)}
    assert scores["pet"] == pytest.approx(math.log2(4 * 11 / (5 * 5)))


def test_advantage_is_the_difference_of_two_scores(corpus):
    corpus.add_documents({"text": "", "label": label} for label in LABELS * 30)
    for name in "ab":
        corpus.log_run(name, RUNS[name] * 30)
    advantage = corpus.get_advantage("a", over="b", metric="vMeasure")
    expected = v_measure_score(LABELS, RUNS["a"]) - v_measure_score(LABELS, RUNS["b"])
    assert advantage["low"] < advantage["estimate"] == pytest.approx(expected)


def test_error_names_the_python_argument(labelled):
    labelled.set_labels("topic", {0: ["pets", "money"]})
    with pytest.raises(ValueError, match='multi_label="exclude"'):
        labelled.get_comparison("a")
    with pytest.raises(ValueError, match="`metric` has invalid value"):
        labelled.get_leaderboard(metric="absent")


def test_one_term_or_phrase_is_scored(labelled):
    term = labelled.get_term("Pet", example_count=1)
    assert (term["term"], term["document_frequency"], term["chi2_max"]) == ("pet", 3, pytest.approx(7))
    assert (term["groups"][0]["group"], term["groups"][0]["group_document_frequency"]) == ("pets", 3)
    assert term["examples"] == [{"key": "0", "example": "cat dog pet"}]
    assert labelled.get_term("dog pet", ungrouped=True)["document_frequency"] == 2
    assert labelled.get_term("absent") is None


def test_exact_term_is_not_stemmed_again(corpus):
    corpus.add_documents(["election", "elections", "electioneering"], analyzer={"stemmer": "en"})
    assert [corpus.get_term("election", exact=exact)["document_frequency"] for exact in (False, True)] == [2, 1]
    assert len(corpus.get_documents(where={"containing": ["election"], "exact": True})) == 1


def test_term_matrix_counts_documents_by_group(labelled):
    assert labelled.get_term_matrix(["Dog", "stock bond", "absent"]) == {
        "Dog": {"money": 1, "pets": 2},
        "stock bond": {"money": 1, "pets": 0},
        "absent": {"money": 0, "pets": 0},
    }


def test_predictions_leave_noise_alone_by_default(corpus):
    corpus.add_documents(TEXTS)
    corpus.log_run("run", [0, 0, None, 1, 1, 1, -1])
    assert [(row["key"], row["group"]) for row in corpus.get_predictions("run")] == [("2", "0")]
    assert {row["key"] for row in corpus.get_predictions("run", include_noise=True)} == {"2", "6"}
    assert corpus.get_predictions("run", min_margin=1000) == []


def test_duplicates_are_listed_and_filtered_out(corpus):
    texts = ["a b"] * 1005 + ["c d"] * 12 + ["e f", "f e", "g"]
    corpus.add_documents({"text": text, "label": text} for text in texts)
    frame = pd.DataFrame(corpus.get_duplicates())
    assert frame.key.tolist() == [str(key) for key in range(1019)]
    assert frame.groupby(["set", "size"]).size().to_dict() == {(0, 1005): 1005, (1, 12): 12, (2, 2): 2}
    assert [row["groups"] for row in corpus.get_duplicates(spanning="label")] == [["e f"], ["f e"]]
    assert [row["text"] for row in corpus.get_documents(where={"deduplicate": 0.9})] == ["a b", "c d", "e f", "g"]


def test_corpus_is_listed_and_deleted(client, unlabelled):
    assert {row["name"]: row["document_count"] for row in client.get_corpora()}[unlabelled.name] == 7
    client.delete_corpus(unlabelled.name)
    assert unlabelled.name not in [row["name"] for row in client.get_corpora()]


def test_long_list_is_paged(corpus):
    words = [f"w{index}" for index in range(11_000)]
    corpus.add_documents([" ".join(words)])
    assert [row["term"] for row in corpus.get_terms(first=None)] == sorted(words)
    assert len(corpus.get_terms(first=5001)) == 5001


def test_clusters_are_described(unlabelled):
    largest, smallest = unlabelled.get_clusters("a", term_count=2)
    assert (largest["size"], largest["terms"], largest["nearest_cluster"]) == (4, "dog, pet", "1")
    assert smallest["example"] in TEXTS[3:6]


def test_labels_are_described_within_a_filter(labelled):
    groups = labelled.get_clusters(by="topic", where={"containingAny": ["dog", "cat"]})
    assert [(group["cluster"], group["size"]) for group in groups] == [("pets", 3), ("money", 1)]
    assert groups[1]["example"] == "dog vet bone"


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
