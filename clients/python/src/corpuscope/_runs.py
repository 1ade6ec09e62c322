"""The methods that rank and compare runs."""

from typing import Literal

from ._handle import PAGE_SIZE, CorpusHandle, DocumentFilter, to_enum_value
from ._values import Record, flatten_record, to_record

NoisePolicy = Literal["as_cluster", "as_singletons", "exclude"]
MultiLabelPolicy = Literal["refuse", "exclude"]

RUN_METRICS = ("QUALITY", "CONSENSUS", "LIKELIHOOD_GAIN", "COHERENCE")
RUN_FIELDS = "name algorithm params metrics groupCount noiseCount unassignedCount isEdited"
SCOPE_ARGUMENTS = "against: $against, where: $where, noise: $noise, multiLabel: $multiLabel"
COMPARISON_SCORES = """documentCount coverage noiseRatio matching adjustedMutualInformation adjustedRandIndex
  vMeasure(beta: $beta) homogeneity completeness mutualInformation
  normalizedMutualInformation variationOfInformation randIndex fowlkesMallows
  jaccardIndex purity inversePurity accuracy normalizedAccuracy pairSetsIndex bCubedPrecision bCubedRecall bCubedF1
  cohenKappa macroF1"""


class RunMethods(CorpusHandle):
    def get_runs(self) -> list[Record]:
        """List the runs, oldest first, with their "params.NAME" and "metrics.NAME"."""
        runs = self._query_nodes("runs", f"{RUN_FIELDS} tags notes createdAt", None)
        return [
            {"run": run["name"], "created_at": run["createdAt"], "tags": run["tags"], "notes": run["notes"]}
            | _describe_run(run)
            for run in runs
        ]

    def get_leaderboard(
        self,
        *,
        metric: str | None = None,
        against: str | None = None,
        ascending: bool = False,
        beta: float | None = None,
        where: DocumentFilter | None = None,
        noise: NoisePolicy | None = None,
        multi_label: MultiLabelPolicy | None = None,
        common_documents: bool = False,
        first: int | None = None,
    ) -> list[Record]:
        """Rank the runs: by default by AMI against the default labels or, without labels, by quality.

        `metric` is an agreement score such as "vMeasure", or "quality", "consensus", "likelihoodGain", "coherence" or
        "metrics.NAME". Only the last takes `ascending`, and only "vMeasure" `beta`. A run that assigns far fewer
        documents than another "is_partial", and follows the others; `common_documents=True` scores all on the documents
        that they share.
        """
        pages = self._query_pages(
            f"leaderboard({SCOPE_ARGUMENTS}, orderBy: $orderBy, rankBy: $rankBy, commonDocuments: $commonDocuments)",
            f"rankedBy nodes {{ rank score separability coverage isPartial run {{ {RUN_FIELDS} }} }}",
            first,
            commonDocuments=common_documents,
            **_build_ranking_variables(metric, beta, ascending=ascending),
            **_build_scope_variables(against, where, noise, multi_label),
        )
        return [
            {
                "rank": entry["rank"],
                "run": entry["run"]["name"],
                "score": entry["score"],
                "ranked_by": page["rankedBy"],
                "separability": entry["separability"],
                "coverage": entry["coverage"],
                "is_partial": entry["isPartial"],
                **_describe_run(entry["run"]),
            }
            for page in pages
            for entry in page["nodes"]
        ]

    def get_settings(
        self,
        *,
        metric: str | None = None,
        against: str | None = None,
        ascending: bool = False,
        beta: float | None = None,
        where: DocumentFilter | None = None,
        noise: NoisePolicy | None = None,
        multi_label: MultiLabelPolicy | None = None,
        first: int = 100,
    ) -> list[Record]:
        """Rank like `get_leaderboard`, with one record for the runs whose params differ only in their seed."""
        settings = self._query(
            f"""settings({SCOPE_ARGUMENTS}, orderBy: $orderBy, rankBy: $rankBy, first: $first) {{
              algorithm meanScore standardDeviation stability meanSeparability isPartial runs {{ name }} params
            }}""",
            first=first,
            **_build_ranking_variables(metric, beta, ascending=ascending),
            **_build_scope_variables(against, where, noise, multi_label),
        )["settings"]
        records = []
        for setting in settings:
            params = flatten_record("params", setting.pop("params"))
            records.append(to_record(setting) | {"runs": [run["name"] for run in setting["runs"]]} | params)
        return records

    def get_comparison(
        self,
        grouping: str,
        *,
        against: str | None = None,
        matching: Literal["by_name", "optimal"] | None = None,
        beta: float | None = None,
        where: DocumentFilter | None = None,
        noise: NoisePolicy | None = None,
        multi_label: MultiLabelPolicy | None = None,
    ) -> Record:
        """Score the agreement of a run or a scheme with `against`, by default the default label scheme.

        The result has every score and two lists of records: "cells" counts the documents of each pair of groups,
        largest first, and "labels" has each label's precision, recall and F1 if the groups are matched by name.
        """
        variables = _build_scope_variables(against, where, noise, multi_label)
        variables |= {"grouping": grouping, "matching": to_enum_value(matching), "beta": beta}
        field = f"compare({SCOPE_ARGUMENTS}, matching: $matching)"
        labels = "labels: labelScores(first: $first) { label: name support precision recall f1 }"
        comparison = self._query(f"{field} {{ {COMPARISON_SCORES} {labels} }}", first=PAGE_SIZE, **variables)["compare"]
        cells = self._query_nodes(
            "cells", "reference { name } candidate { name } count precision recall", None, parents=[field], **variables
        )
        return to_record(comparison) | {
            "cells": [cell | {side: cell[side]["name"] for side in ("reference", "candidate")} for cell in cells]
        }

    def get_advantage(
        self,
        run: str,
        *,
        over: str,
        metric: str = "adjustedMutualInformation",
        against: str | None = None,
        where: DocumentFilter | None = None,
        noise: NoisePolicy | None = None,
        multi_label: MultiLabelPolicy | None = None,
    ) -> Record | None:
        """Test whether `run` agrees better with `against` than the run `over` does.

        The result has the "estimate" of the difference, the "low" and "high" of its 95% interval, and a "p_value". It
        is None if there are too few documents for an interval.
        """
        advantage = self._query(
            f"""... on ClusteringRun {{
              advantage(over: $other, score: $orderBy, {SCOPE_ARGUMENTS}) {{
                documentCount pValue difference {{ estimate standardError low high }}
              }}
            }}""",
            grouping=run,
            other=over,
            orderBy={"metric": to_enum_value(metric)},
            **_build_scope_variables(against, where, noise, multi_label),
        )
        if "advantage" not in advantage:
            raise ValueError(f"Expected run to name a run, but {run!r} is a label scheme.")
        result = advantage["advantage"]
        return None if result is None else to_record(result.pop("difference") | result)


def _describe_run(run: Record) -> Record:
    return {
        "cluster_count": run["groupCount"] - (1 if run["noiseCount"] else 0),
        "noise_count": run["noiseCount"],
        "unassigned_count": run["unassignedCount"],
        "is_edited": run["isEdited"],
        "algorithm": run["algorithm"],
        **flatten_record("metrics", run["metrics"]),
        **flatten_record("params", run["params"]),
    }


def _build_scope_variables(
    against: str | None, where: DocumentFilter | None, noise: str | None, multi_label: str | None
) -> Record:
    return {"against": against, "where": where, "noise": to_enum_value(noise), "multiLabel": to_enum_value(multi_label)}


def _build_ranking_variables(metric: str | None, beta: float | None = None, *, ascending: bool = False) -> Record:
    if beta is not None:
        if to_enum_value(metric) != "V_MEASURE":
            raise ValueError(f"Expected beta only with the metric 'vMeasure', but got {metric!r}.")
        return {"orderBy": {"metric": "V_MEASURE", "beta": beta}}
    if metric is not None and metric.startswith("metrics."):
        score = {"metric": "LOGGED", "name": metric.removeprefix("metrics.")}
        return {"rankBy": score | {"direction": "ASC" if ascending else "DESC"}}
    if ascending:
        raise ValueError(f"Expected ascending=True only with a metric of the form 'metrics.NAME', but got {metric!r}.")
    if metric is None:
        return {}
    enum_value = to_enum_value(metric)
    return {"rankBy" if enum_value in RUN_METRICS else "orderBy": {"metric": enum_value}}
