"""The methods that store documents, runs and labels."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, Literal

from ._assignments import Assignments, check_index, create_assignments
from ._errors import CorpuscopeError
from ._frames import encode_rows, read_frame
from ._handle import CorpusHandle, to_enum_value
from ._integer_columns import encode_integer_columns
from ._values import Record, convert_param, omit_none, to_json_value, to_list, to_name, to_record

INDEX_BATCH_SIZE = 50_000
# The columns in which the server may find a role that no argument gives, so that `metadata=` must not omit them.
ROLE_COLUMNS = {"text": ["text"], "key": ["key", "id"], "label": ["label", "labels", "category", "class"]}


class ImportMethods(CorpusHandle):
    def add_documents(
        self,
        documents: Any,
        *,
        text: str | Sequence[str] | None = None,
        key: str | Literal[False] | None = None,
        labels: str | Sequence[str] | None = None,
        metadata: str | Sequence[str] | None = None,
        on_duplicate: Literal["refuse", "skip", "replace"] = "refuse",
        append: bool = False,
        analyzer: Mapping[str, Any] | None = None,
        label_separator: str | Literal[False] | None = None,
        one_hot: Mapping[str, Sequence[str]] | None = None,
        missing: str | Sequence[str] | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        date_format: Mapping[str, str] | None = None,
    ) -> Record:
        """Add a pandas, polars, Arrow or Hugging Face table, dicts or texts, and create the corpus if it is new.

        The rows are read as `corpuscope import` reads a Parquet file, and the arguments are its flags. `text`, `key`,
        `labels` and `metadata` name columns. By default they are "text"; "key", "id" or else a pandas index that is
        named, or unique and not 0 to n - 1; "label", "labels", "category" and "class"; and all other columns.

        `one_hot` maps a scheme to its 0/1 columns, or a column of 0/1 vectors to the label of each index.
        `date_format` maps a column to a pattern, "epoch-s" or "epoch-ms". `label_separator=False` says that a label
        such as "4,27" is one label.

        Documents without keys, or with `key=False`, are numbered. They need `append=True` if the corpus is not empty,
        because adding them twice would duplicate them. The result has the counts of changes and, for such documents,
        their "keys", to pass to `log_run` or `set_labels`.
        """
        if on_duplicate.lower() not in ("refuse", "skip", "replace"):
            raise ValueError(f"Expected on_duplicate to be 'refuse', 'skip' or 'replace', but got {on_duplicate!r}.")
        options: Record = {
            "text": None if text is None else _to_column_names(text),
            "key": key if key is None or key is False else str(key),
            "label": None if labels is None else _to_column_names(labels),
            "labelSeparator": label_separator,
            "oneHot": _to_one_hot_option(one_hot),
            "missing": None if missing is None else _to_column_names(missing),
            "dateOrder": date_order,
            "dateFormat": [{"column": name, "format": pattern} for name, pattern in (date_format or {}).items()],
            "onDuplicate": to_enum_value(on_duplicate),
            "append": append,
        }
        if metadata is None:
            frame = read_frame(documents)
        else:
            frame = read_frame(documents, _create_column_filter(options, _to_column_names(metadata)))
        options |= {"features": frame.features, "indexName": frame.index_name}
        options |= {"corpus": {} if analyzer is None else {"analyzer": analyzer}}
        counts = self._upload_table("documents", options, frame.rows, "documents")
        ranges = counts.pop("keyRanges")
        if ranges is None:
            return to_record(counts)
        keys = range(*ranges[0]) if len(ranges) == 1 else list(chain.from_iterable(range(*pair) for pair in ranges))
        return to_record(counts) | {"keys": keys}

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
        """Store a clustering run, from a cluster for each document or from a fitted scikit-learn estimator.

        An estimator, or a pipeline's last step, gives its `labels_`, its class as `algorithm`, and its params, to which
        `params` adds. Clusters are in corpus order, unless `keys` is given or they are a dict or a Series with a named
        index. None and NaN leave a document out of the run, and omit an entry of `metrics`.

        With `replace=True`, a title moves to the cluster that continues its own. The result has the run's counts, and
        then also the "dropped_titles" and "dropped_params" that did not survive.
        """
        if hasattr(clusters, "get_params"):
            clusters, class_name, estimator_params = _describe_estimator(clusters)
            algorithm, params = algorithm or class_name, {**estimator_params, **(params or {})}
        logged_metrics = omit_none(to_json_value(metrics or {}))
        details = {
            "algorithm": algorithm,
            "params": to_json_value(params, convert_param),
            "metrics": logged_metrics or None,
            "tags": None if tags is None else to_list(tags),
            "notes": notes,
        }
        run: Record = {"kind": "run", "name": name, "mode": "replace" if replace else "create"}
        run |= {"noise": None if noise is None else to_name(noise, "noise"), **omit_none(details)}
        try:
            return self._upload_grouping(run, create_assignments("clusters", clusters, keys))
        except CorpuscopeError as error:
            if error.code == "CONFLICT" and not replace:
                error.add_note("To replace a stored run, pass replace=True.")
            raise

    def assign_clusters(
        self, run: str, clusters: Any, *, keys: Iterable[Any] | None = None, base_revision: int | None = None
    ) -> Record:
        """Set the clusters of some documents in an existing run. None or NaN removes a document from it.

        `base_revision` is as in `set_labels`.
        """
        assignments = create_assignments("clusters", clusters, keys, needs_keys=True)
        grouping = {"kind": "run", "name": run, "mode": "append"}
        return self._upload_grouping(grouping, assignments, baseRevision=base_revision)

    def set_labels(
        self,
        scheme: str,
        labels: Any,
        *,
        keys: Iterable[Any] | None = None,
        base_revision: int | None = None,
        label_separator: str | Literal[False] | None = None,
        one_hot: Sequence[str] | None = None,
    ) -> Record:
        """Set labels as `log_run` sets clusters, and create the scheme if it is new. An item may be a list.

        For a 0/1 matrix, `one_hot` names the label of each of its columns. With `base_revision`, the result of
        `get_revision` when the labels were read, only values that differ from that revision's are stored, and it is a
        CONFLICT if someone else has changed one of them since.
        """
        return self._upload_grouping(
            {"kind": "labels", "name": scheme},
            create_assignments("labels", labels, keys),
            baseRevision=base_revision,
            labelSeparator=label_separator,
            oneHot=None if one_hot is None else _to_one_hot_option({"value": one_hot}),
        )

    def _upload_grouping(self, grouping: Record, assignments: Assignments, **options: Any) -> Record:
        if grouping["kind"] == "run" and getattr(assignments.values, "ndim", 1) != 1:
            shape = assignments.values.shape
            raise ValueError(f"Expected a string or an integer for each document, but clusters has the shape {shape}.")
        if assignments.index is not None:
            check_index(assignments, self._compare_index(assignments.index))
        features = assignments.get_features()
        is_plain_run = grouping["kind"] == "run" and not features and not omit_none(options)
        if is_plain_run and (lines := encode_integer_columns(assignments.values, assignments.keys)):
            response = self._transport.upload(f"{self._path}/groupings", {"groupings": [grouping]}, lines)
        else:
            options |= {"grouping": grouping, "hasKeys": assignments.keys is not None, "features": features}
            response = self._upload_table("grouping", options, assignments.read_rows(), assignments.parameter)
        return to_record(response["groupings"][0])

    def _upload_table(self, route: str, options: Record, rows: Iterable[Record], parameter: str) -> Record:
        path = f"{self._path}/table/{route}"
        return self._transport.upload(path, omit_none(options), encode_rows(rows, parameter))

    def _compare_index(self, index: Any) -> Record:
        to_key = (
            str
            if index.dtype.kind in "iu"
            else lambda value: str(to_json_value(value, convert_param)).removesuffix(".0")
        )
        batches = (
            index[start : start + INDEX_BATCH_SIZE].to_list() for start in range(0, len(index), INDEX_BATCH_SIZE)
        )
        rows = ({"values": list(map(to_key, batch))} for batch in batches)
        return self._upload_table("index", {"values": []}, rows, "index")


def _describe_estimator(estimator: Any) -> tuple[Any, str, Record]:
    """Return the clusters, the class name and the params. The earlier steps of a pipeline are params too."""
    *earlier_steps, (_, model) = getattr(estimator, "steps", [(None, estimator)])
    if not hasattr(model, "labels_"):
        raise ValueError(
            f"Expected a fitted estimator, but the {type(model).__name__} has no labels_. Fit it first; if it only "
            "predicts, pass its predict(vectors) as clusters and its get_params() as params."
        )
    params = dict(model.get_params(deep=False))
    for step_name, step in earlier_steps:
        params[step_name] = step.get_params(deep=False) if hasattr(step, "get_params") else step
    return model.labels_, type(model).__name__, params


def _create_column_filter(options: Record, metadata: Sequence[str]) -> Callable[[str], bool]:
    """Select the columns that an argument names, also as the start of a path, or that may have a role by default."""
    names = [
        *metadata,
        *(name for option in options["oneHot"] or [] for name in [option["scheme"], *option["columns"]]),
    ]
    for role, default_names in ROLE_COLUMNS.items():
        names += default_names if options[role] is None else to_list(options[role] or [])
    selected_names = {spelling.strip().lower() for name in names for spelling in (name, name.partition(".")[0])}
    return lambda column: column.strip().lower() in selected_names


def _to_column_names(names: Any) -> list[str]:
    return [str(name) for name in to_list(names)]


def _to_one_hot_option(one_hot: Mapping[str, Sequence[str]] | None) -> list[Record] | None:
    return (
        None if one_hot is None else [{"scheme": name, "columns": _to_column_names(one_hot[name])} for name in one_hot]
    )
