import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline

import corpuscope

TOPICS = ["lost card wallet", "stolen purse thief", "exchange rate euro", "delivery parcel courier"]


def create_frame(topics, first_key=0):
    """Returns ten documents for each topic."""
    texts = [f"{topic} n{index % 3}" for topic in topics for index in range(10)]
    return pd.DataFrame({"key": range(first_key, first_key + len(texts)), "text": texts})


@pytest.fixture
def titled(corpus):
    corpus.add_documents(create_frame(TOPICS))
    corpus.log_run("run", np.repeat([0, 1, 2, 3], 10), params={"k": 4})
    corpus.set_titles("run", pd.Series({0: "Lost", 1: "Stolen", 2: "Rates", 3: np.nan}))
    return corpus


def get_titles(corpus, run):
    return {row["cluster"]: row["title"] for row in corpus.get_clusters(run)}


def test_leaderboard_without_labels_ranks_by_quality(titled):
    titled.log_run("random", np.arange(40) % 4)
    first, second = titled.get_leaderboard()
    assert (first["run"], first["ranked_by"], first["separability"]) == ("run", "QUALITY", 1)
    assert second["score"] < 0 < first["score"]
    assert [setting["runs"] for setting in titled.get_settings()] == [["run"], ["random"]]


def test_clusters_have_keywords_and_terms(titled):
    cluster = titled.get_clusters("run", term_count=1)[2]
    assert (cluster["keywords"], cluster["terms"]) == ("exchange rate euro", "euro")


def test_estimator_gives_its_clusters_class_and_params(corpus, get_column):
    frame = create_frame(TOPICS)
    corpus.add_documents(frame)
    pipeline = make_pipeline(TfidfVectorizer(), KMeans(4, random_state=0)).fit(frame.text)
    corpus.log_run("model", pipeline[-1], params={"features": "words"})
    corpus.log_run("pipeline", pipeline)
    model_run, pipeline_run = corpus.get_runs()
    assert (model_run["algorithm"], model_run["params.n_clusters"], model_run["params.features"]) == (
        "KMeans",
        4,
        "words",
    )
    assert (pipeline_run["params.n_clusters"], pipeline_run["params.tfidfvectorizer.dtype"]) == (4, "float64")
    assert [int(row["model"]) for row in corpus.get_documents()] == pipeline[-1].labels_.tolist()
    for estimator in (KMeans(), GaussianMixture().fit([[0], [1]])):
        with pytest.raises(ValueError, match="no labels_"):
            corpus.log_run("unfitted", estimator)


def test_merge_is_listed_and_reverted(titled):
    revision = titled.get_revision()
    assert titled.merge_groups("run", ["Stolen", 3], into="Lost") == {"group": "0", "title": "Lost", "size": 30}
    version = titled.get_history("run")[0]
    assert (version["operation"], version["changed_document_count"]) == ("mergeGroups", 20)
    assert titled.get_changes("run", first=1) == [
        {"key": "10", "text": "stolen purse thief n0", "before": ["1"], "after": ["0"]}
    ]
    assert titled.get_runs()[0]["is_edited"]
    titled.revert_grouping("run")
    assert get_titles(titled, "run") == {"0": "Lost", "1": "Stolen", "2": "Rates", "3": None}
    assert titled.get_changes("run", since=revision) == []
    titled.revert_grouping("run", to=version["revision"])
    assert get_titles(titled, "run") == {"0": "Lost", "2": "Rates"}


def test_ambiguous_title_and_first_version_are_errors(titled):
    titled.set_titles("run", {3: "Lost"})
    with pytest.raises(ValueError, match=r"ambiguous.*\['0', '3'\]"):
        titled.merge_groups("run", 1, into="Lost")
    titled.copy_grouping("run", "copy")
    with pytest.raises(corpuscope.CorpuscopeError, match="no earlier version"):
        titled.revert_grouping("copy")


def test_titled_clusters_become_labels_and_are_deleted(titled):
    titled.copy_grouping("run", "topic", as_labels=True)
    assert list(get_titles(titled, "topic")) == ["3", "Lost", "Rates", "Stolen"]
    assert titled.delete_documents(np.arange(1, 40)) == {"deleted": 39}
    titled.delete_run("run")
    titled.delete_labels("topic")
    assert titled.get_documents() == [{"key": "0", "text": "lost card wallet n0"}]


def test_refit_reports_what_did_not_survive(titled):
    result = titled.log_run("run", [*np.repeat([7, 8], 10), *np.arange(20) % 4], replace=True)
    assert (result["dropped_titles"], result["dropped_params"]) == ([{"group": "2", "title": "Rates"}], ["k"])
    assert get_titles(titled, "run")["8"] == "Stolen"


def test_clusters_are_matched_and_titles_copied(titled):
    titled.add_documents(create_frame(["pin code blocked"], 40))
    titled.log_run("refit", np.repeat(["a", "b", "-1", "d", "e"], 10))
    frame = pd.DataFrame(titled.get_matches("refit", against="run")).fillna("")
    assert frame[["status", "cluster", "previous", "overlap"]].to_numpy().tolist() == [
        ["continued", "a", "0", 1],
        ["continued", "b", "1", 1],
        ["continued", "d", "3", 1],
        ["new", "e", "", ""],
        ["gone", "", "2", ""],
    ]
    titled.copy_titles("run", "refit")
    assert get_titles(titled, "refit") == {"-1": None, "a": "Lost", "b": "Stolen", "d": None, "e": None}


def test_edits_from_a_base_revision_do_not_overwrite_others(corpus, get_column):
    corpus.add_documents(["a", "b", "c"])
    corpus.set_labels("topic", ["x", "x", "x"])
    corpus.log_run("run", [0, 0, 0])
    revision = corpus.get_revision()
    corpus.set_labels("topic", {0: "y"})
    corpus.assign_clusters("run", {0: 1})
    corpus.set_titles("run", {0: "Zero"})
    assert corpus.set_labels("topic", ["x", "z", "x"], base_revision=revision)["skipped"] == 1
    assert get_column("topic") == {"a": "y", "b": "z", "c": "x"}
    for write in (
        lambda: corpus.set_labels("topic", {0: "z"}, base_revision=revision),
        lambda: corpus.assign_clusters("run", {0: 2}, base_revision=revision),
        lambda: corpus.set_titles("run", {0: "Other"}, base_revision=revision),
    ):
        with pytest.raises(corpuscope.CorpuscopeError, match="CONFLICT"):
            write()


def test_derived_months_give_trends(corpus, get_column):
    dates = ["2024-01-15", "2024-01-16", "2024-02-01T00:00:00+01:00", "2024-02-02"]
    corpus.add_documents(pd.DataFrame({"text": list("abcd"), "label": list("xyyy"), "at": dates}))
    assert corpus.derive_labels("month", "at", interval="month")["group_count"] == 2
    corpus.derive_labels("utc", "at", interval="month", time_zone="UTC")
    assert (get_column("month")["c"], get_column("utc")["c"]) == ("2024-02", "2024-01")
    trends = corpus.get_trends("label", where={"inGroups": [{"grouping": "month", "groups": ["2024-02"]}]})
    assert [(row["group"], row["share"], row["baseline_share"]) for row in trends] == [("y", 1, 0.5), ("x", 0, 0.5)]


def test_weekly_round_example(client, tmp_path, monkeypatch, request):
    path = Path(__file__).parents[3] / "examples/weekly_round.py"
    assert len([line for line in path.read_text().rpartition('"""')[2].splitlines() if line]) < 15
    corpus = client.corpus("tickets")
    corpus.add_documents(create_frame(TOPICS))
    request.addfinalizer(lambda: client.delete_corpus("tickets"))
    corpus.log_run("week-1", np.repeat([0, 1, 2, 3], 10))
    corpus.set_titles("week-1", dict(enumerate(["Lost card", "Stolen card", "Rates", "Delivery"])))
    monkeypatch.chdir(tmp_path)
    create_frame(["pin code blocked"], 40).to_csv("week-2.csv", index=False)
    runpy.run_path(path)
    sizes = {row["title"].partition(",")[0]: row["size"] for row in corpus.get_clusters("week-2")}
    assert sizes == {"Lost card": 20, "Rates": 10, "Delivery": 10, "pin code blocked": 10}
    assert "pin code blocked" in Path("report.html").read_text()
