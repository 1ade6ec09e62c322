"""The methods that describe clusters, and follow them across runs and periods."""

from collections.abc import Sequence

from ._handle import CorpusHandle, DocumentFilter, build_term_filter
from ._values import Record, to_group_record

CLUSTER_PAGE_SIZE = 500


class ClusterMethods(CorpusHandle):
    def get_clusters(
        self,
        run: str | None = None,
        *,
        by: str | None = None,
        where: DocumentFilter | None = None,
        term_count: int = 5,
        min_df: int | None = None,
        exclude_stop_words: str | Sequence[str] | None = None,
        first: int | None = None,
    ) -> list[Record]:
        """Describe each cluster of `run`, or each label of the scheme `by` or the default one, largest first.

        "keywords" are phrases for people to read, and "terms" the top terms of the index. With `where`, every field is
        of the documents that pass it.
        """
        if run is not None and by is not None:
            raise ValueError(f"Expected run or by, but got both ({run!r} and {by!r}).")
        size = "size" if where is None else "selected: documents(where: $where, first: 0) { totalCount }"
        groups = self._query_nodes(
            "groups",
            f"""name title isNoise {size}
            likelihoodGain(where: $where)
            keywords(first: $count, filter: $filter, where: $where)
            terms(first: $count, filter: $filter, where: $where) {{ nodes {{ term {{ text }} }} }}
            nearestGroups(first: 1, where: $where) {{ group {{ name }} similarity }}
            representativeDocuments(first: 1, where: $where) {{ key snippet }}""",
            first if where is None else None,
            page_size=CLUSTER_PAGE_SIZE,
            grouping=self._resolve_grouping(by if run is None else run),
            count=term_count,
            filter=build_term_filter(min_df, exclude_stop_words),
            where=where,
        )
        records = [record for record in map(_to_cluster_record, groups) if record["size"]]
        return sorted(records, key=lambda record: -record["size"])[:first]

    def get_matches(self, run: str, *, against: str) -> list[Record]:
        """Say which clusters of `run` continue one of the earlier run `against`, which are new, and which are gone.

        "status" is "continued", "new" or "gone". "overlap" is the Jaccard index of the two clusters' documents, and
        "similarity" the cosine of their terms, or for a new or gone cluster that with the "nearest" of the other run.
        Noise is left out. `copy_titles` carries the titles over.
        """
        selection = """name title size isNoise keywords(first: 5) terms(first: 5) { nodes { term { text } } }
          nearestGroups(in: $other, first: 1) { group { name } similarity }
          counterpart(in: $other) { group { name title size } jaccardIndex similarity }"""
        clusters, earlier_clusters = (
            [
                group
                for group in self._query_nodes("groups", selection, None, CLUSTER_PAGE_SIZE, grouping=name, other=other)
                if not group["isNoise"]
            ]
            for name, other in ((run, against), (against, run))
        )
        return [_to_match_record(cluster, is_gone=False) for cluster in clusters] + [
            _to_match_record(cluster, is_gone=True) for cluster in earlier_clusters if not cluster["counterpart"]
        ]

    def get_trends(
        self, by: str, *, where: DocumentFilter, baseline: DocumentFilter | None = None, first: int | None = None
    ) -> list[Record]:
        """Compare each group's share of the documents that pass `where` with its share of the others.

        `baseline` limits those others. The groups of `by` that grew most come first, and those that shrank most last.
        """
        shifts = self._query(
            """shifts(where: $foreground, baseline: $baseline, first: $first) {
              group { name title } count share baselineCount baselineShare logLikelihoodRatio qValue
            }""",
            grouping=by,
            foreground=where,
            baseline=baseline,
            first=self._query("groupCount", grouping=by)["groupCount"] if first is None else first,
        )["shifts"]
        return [to_group_record(shift) for shift in shifts]


def _to_cluster_record(group: Record) -> Record:
    nearest = next(iter(group["nearestGroups"]), None)
    example = next(iter(group["representativeDocuments"]), None)
    return {
        "cluster": group["name"],
        "title": group["title"],
        "size": group["size"] if "size" in group else group["selected"]["totalCount"],
        "is_noise": group["isNoise"],
        **_describe_words(group),
        "likelihood_gain": group["likelihoodGain"],
        "nearest_cluster": nearest and nearest["group"]["name"],
        "nearest_similarity": nearest and nearest["similarity"],
        "example_key": example and example["key"],
        "example": example and example["snippet"],
    }


def _to_match_record(group: Record, *, is_gone: bool) -> Record:
    counterpart = group["counterpart"] or {}
    nearest = None if counterpart else next(iter(group["nearestGroups"]), None)
    cluster, earlier_cluster = ({}, group) if is_gone else (group, counterpart.get("group", {}))
    return {
        "status": "gone" if is_gone else "continued" if counterpart else "new",
        "cluster": cluster.get("name"),
        "title": cluster.get("title"),
        "size": cluster.get("size"),
        "previous": earlier_cluster.get("name"),
        "previous_title": earlier_cluster.get("title"),
        "previous_size": earlier_cluster.get("size"),
        **_describe_words(group),
        "overlap": counterpart.get("jaccardIndex"),
        "similarity": (nearest or counterpart).get("similarity"),
        "nearest": nearest and nearest["group"]["name"],
    }


def _describe_words(group: Record) -> Record:
    terms = (node["term"]["text"] for node in group["terms"]["nodes"])
    return {"keywords": ", ".join(group["keywords"]), "terms": ", ".join(terms)}
