"""The operations on one corpus."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal
from urllib.parse import quote, urlencode

from . import _queries, _records
from ._inputs import (
    KEY_COLUMNS,
    LABEL_COLUMNS,
    create_assignments,
    create_document,
    find_columns,
    read_rows,
    require_columns,
)
from ._transport import CorpuscopeError, Transport
from ._values import Record, to_json_value, to_label_names, to_name

PAGE_SIZE = 5000

DocumentFilter = Mapping[str, Any]


class Corpus:
    """A corpus on a server. Get one from `Client.corpus`.

    Every write is atomic. Every `get_` method returns a list of flat dicts, which `pandas.DataFrame` accepts. `where`
    is a GraphQL `DocumentFilter` as a dict, and `first=None` returns all items. A failed request raises
    CorpuscopeError, and an invalid argument ValueError or TypeError.
    """

    def __init__(self, transport: Transport, name: str) -> None:
        self.name = name
        self._transport = transport
        self._path = f"/corpora/{quote(name, safe='')}"

    def add_documents(
        self,
        documents: Any,
        *,
        text: str | None = None,
        key: str | None = None,
        labels: str | Sequence[str] | None = None,
        metadata: str | Sequence[str] | None = None,
        on_duplicate: Literal["refuse", "skip", "replace"] = "refuse",
        append: bool = False,
        analyzer: Mapping[str, Any] | None = None,
    ) -> Record:
        """Add a DataFrame, dicts or texts, and create the corpus if it is new. Return the counts of changes.

        `text`, `key`, `labels` and `metadata` name columns. By default they are "text"; "key", "id" or a named index;
        "label", "labels", "category" and "class"; and all other columns. Documents without keys are numbered, and need
        `append=True` if the corpus is not empty, because adding them twice would duplicate them.
        """
        columns, rows = read_rows(documents)
        text = text or next(iter(find_columns(columns, ["text"])), "text")
        index_name = getattr(getattr(documents, "index", None), "name", None)
        key = key or next(iter(find_columns(columns, KEY_COLUMNS)), None if index_name is None else str(index_name))
        labels = find_columns(columns, LABEL_COLUMNS) if labels is None else _to_list(labels)
        metadata = None if metadata is None else _to_list(metadata)
        if columns:
            require_columns(columns, "text", [text])
            require_columns(columns, "key", [key] if key else [])
            require_columns(columns, "labels", labels)
            require_columns(columns, "metadata", metadata or [])
        if columns and key is None and not append and (document_count := self._count_documents()):
            raise ValueError(
                f"The corpus {self.name!r} already has {document_count} documents, and the new ones have no keys. "
                "Pass key= to name a column of keys, or append=True to add them anyway."
            )
        counts = self._transport.upload_records(
            f"{self._path}/documents?{urlencode({'onDuplicate': on_duplicate})}",
            {"corpus": {} if analyzer is None else {"analyzer": to_json_value(analyzer)}},
            (create_document(row, text, key, labels, metadata) for row in rows),
        )
        return _records.to_snake_case(counts)

    def log_run(
        self,
        name: str,
        clusters: Any,
        *,
        keys: Iterable[Any] | None = None,
        algorithm: str | None = None,
        params: Mapping[str, Any] | None = None,
        metrics: Mapping[str, Any] | None = None,
        tags: str | Sequence[str] | None = None,
        notes: str | None = None,
        noise: int | str | None = -1,
        replace: bool = False,
    ) -> Record:
        """Store a clustering run. Return its counts.

        `clusters` is in corpus order, unless `keys` is given or it is a dict or a Series with a named index. None and
        NaN leave a document out of the run, and omit an entry of `metrics`.
        """
        logged = {metric: value for metric, value in to_json_value(metrics or {}).items() if value is not None}
        details = {
            "algorithm": algorithm,
            "params": to_json_value(params),
            "metrics": logged or None,
            "tags": None if tags is None else _to_list(tags),
            "notes": notes,
        }
        run = {"kind": "run", "name": name, "mode": "replace" if replace else "create", "noise": _to_cluster(noise)}
        run |= {field: value for field, value in details.items() if value is not None}
        return self._upload_grouping(run, create_assignments("clusters", clusters, keys, _to_cluster))

    def assign_clusters(self, run: str, clusters: Any, *, keys: Iterable[Any] | None = None) -> Record:
        """Set the clusters of some documents in an existing run. None or NaN removes a document from it."""
        assignments = create_assignments("clusters", clusters, keys, _to_cluster, needs_keys=True)
        return self._upload_grouping({"kind": "run", "name": run, "mode": "append"}, assignments)

    def set_labels(self, scheme: str, labels: Any, *, keys: Iterable[Any] | None = None) -> Record:
        """Set labels as `log_run` sets clusters, and create the scheme if it is new. An item may be a list."""
        assignments = create_assignments("labels", labels, keys, to_label_names)
        return self._upload_grouping({"kind": "labels", "name": scheme}, assignments)

    def get_leaderboard(
        self,
        *,
        metric: str | None = None,
        against: str | None = None,
        ascending: bool = False,
        where: DocumentFilter | None = None,
        noise: Literal["as_cluster", "as_singletons", "exclude"] | None = None,
        multi_label: Literal["refuse", "exclude"] | None = None,
        first: int | None = None,
    ) -> list[Record]:
        """Rank the runs: by default by AMI against the default labels or, without labels, by consensus.

        `metric` is an agreement score such as "vMeasure", or "consensus", "likelihoodGain", "coherence" or
        "metrics.NAME". Only the last takes `ascending`.
        """
        variables = _queries.build_ranking_arguments(metric, ascending=ascending) | {
            "against": against,
            "where": where,
            "noise": noise and noise.upper(),
            "multiLabel": multi_label and multi_label.upper(),
        }
        return [
            _records.to_leaderboard_record(entry, page["rankedBy"])
            for page in self._read_pages(_queries.LEADERBOARD, variables, first)
            for entry in page["nodes"]
        ]

    def get_terms(
        self,
        *,
        by: str | None = None,
        group: Any = None,
        metric: str | None = None,
        ungrouped: bool = False,
        where: DocumentFilter | None = None,
        min_df: int | None = None,
        exclude_stop_words: str | Sequence[str] | None = None,
        first: int | None = 100,
    ) -> list[Record]:
        """Rank the terms that distinguish the groups of the scheme or run `by`, or that mark its group `group`.

        `metric` is a field name such as "chi2Max". The default is "informationGain", "logLikelihoodRatio" for a
        group, and "documentFrequency" without labels. `exclude_stop_words` takes language codes.
        """
        variables: Record = {"by": by, "where": where, "filter": _build_term_filter(min_df, exclude_stop_words)}
        enum_value = None if metric is None else _queries.to_enum_value(metric)
        if group is None:
            variables |= {"ungrouped": ungrouped, "orderBy": enum_value and {"metric": enum_value}}
            return self._read_records(
                _queries.build_terms_query(enum_value),
                variables,
                first,
                lambda term: _records.to_term_record(term, metric),
            )
        if ungrouped:
            raise ValueError(f"Expected group or ungrouped=True, but got both (group is {group!r}).")
        enum_value = enum_value or "LOG_LIKELIHOOD_RATIO"
        variables |= {
            "by": by or self._get_default_scheme(),
            "group": to_name(group, "group", allow_fraction=True),
            "orderBy": {"metric": enum_value},
        }
        return self._read_records(
            _queries.build_group_terms_query(enum_value), variables, first, _records.to_group_term_record
        )

    def get_clusters(
        self,
        run: str,
        *,
        term_count: int = 5,
        min_df: int | None = None,
        exclude_stop_words: str | Sequence[str] | None = None,
        first: int | None = None,
    ) -> list[Record]:
        """Describe each cluster of a run, or each label of a scheme, largest first."""
        variables = {"by": run, "terms": term_count, "filter": _build_term_filter(min_df, exclude_stop_words)}
        return self._read_records(_queries.CLUSTERS, variables, first, _records.to_cluster_record, page_size=500)

    def get_mislabels(
        self, *, scheme: str | None = None, where: DocumentFilter | None = None, first: int | None = 100
    ) -> list[Record]:
        """List suspected mislabels: the documents whose terms most clearly predict another label than their own."""
        variables = {"by": scheme or self._get_default_scheme(), "where": where}
        return self._read_records(_queries.MISLABELS, variables, first, _records.to_mislabel_record, page_size=1000)

    def get_documents(self, *, where: DocumentFilter | None = None, tokens: bool = False) -> list[Record]:
        """List the documents in corpus order, with a field for each scheme and run, and "metadata.NAME" fields.

        A multi-label scheme's value is always a list. `tokens=True` adds the terms that the corpus's analyzer makes.
        """
        multi_label_names = {scheme["name"] for scheme in self._get_corpus()["labelSchemes"] if scheme["isMultiLabel"]}
        parameters = {"tokens": json.dumps(tokens)} | ({"where": json.dumps(to_json_value(where))} if where else {})
        header, *documents, _trailer = self._transport.download_records(f"{self._path}/export?{urlencode(parameters)}")
        names = [grouping["name"] for grouping in header["groupings"]]
        return [_records.to_document_record(document, names, multi_label_names) for document in documents]

    def _upload_grouping(self, grouping: Record, assignments: Iterable[Record]) -> Record:
        response = self._transport.upload_records(f"{self._path}/groupings", {"groupings": [grouping]}, assignments)
        return _records.to_snake_case(response["groupings"][0])

    def _count_documents(self) -> int:
        corpus = self._transport.run_query(_queries.CORPUS, {"corpus": self.name})["corpus"]
        return corpus["documentCount"] if corpus else 0

    def _get_corpus(self) -> Record:
        variables = {"corpus": self.name}
        return _require_field(self._transport.run_query(_queries.CORPUS, variables), "corpus", variables)

    def _get_default_scheme(self) -> str:
        for scheme in self._get_corpus()["labelSchemes"]:
            if scheme["isDefault"]:
                return str(scheme["name"])
        raise CorpuscopeError("BAD_USER_INPUT", f"The corpus {self.name!r} has no default label scheme.")

    def _read_records(
        self,
        query: str,
        variables: Record,
        first: int | None,
        to_record: Callable[[Record], Record],
        page_size: int = PAGE_SIZE,
    ) -> list[Record]:
        pages = self._read_pages(query, variables, first, page_size)
        return [to_record(node) for page in pages for node in page["nodes"]]

    def _read_pages(
        self, query: str, variables: Record, first: int | None, page_size: int = PAGE_SIZE
    ) -> Iterator[Record]:
        variables = {name: value for name, value in variables.items() if value is not None} | {"corpus": self.name}
        while True:
            variables["first"] = page_size if first is None else min(first, page_size)
            parent = self._transport.run_query(query, variables)
            while "page" not in parent:
                parent = _require_field(parent, next(iter(parent)), variables)
            page = parent["page"]
            yield page
            first = None if first is None else first - len(page["nodes"])
            if first == 0 or not page["pageInfo"]["hasNextPage"]:
                return
            variables["after"] = page["pageInfo"]["endCursor"]


def _require_field(parent: Record, field: str, variables: Record) -> Record:
    value: Record | None = parent[field]
    if value is None:
        name = variables["by" if field == "grouping" else field]
        kind = "label scheme or run" if field == "grouping" else field
        raise CorpuscopeError("NOT_FOUND", f"There is no {kind} named {name!r}.")
    return value


def _build_term_filter(min_df: int | None, languages: str | Sequence[str] | None) -> Record:
    return {
        "minDocumentFrequency": min_df,
        "excludeStopWordLanguages": None if languages is None else _to_list(languages),
    }


def _to_cluster(value: Any) -> str | None:
    return to_name(value, "a cluster")


def _to_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
