"""The methods that list documents."""

from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile
from urllib.parse import urlencode

from ._handle import CorpusHandle, DocumentFilter
from ._transport import encode_json
from ._values import Record, flatten_record

RESERVED_DOCUMENT_FIELDS = ("key", "text", "tokens")


class ReviewMethods(CorpusHandle):
    def get_documents(self, *, where: DocumentFilter | None = None, tokens: bool = False) -> list[Record]:
        """List the documents in corpus order, with a field for each scheme and run, and "metadata.NAME" fields.

        A multi-label scheme's value is always a list. `tokens=True` adds the terms that the corpus's analyzer makes.
        """
        schemes = self._query("labelSchemes { name isMultiLabel }")["labelSchemes"]
        multi_label_names = {scheme["name"] for scheme in schemes if scheme["isMultiLabel"]}
        parameters = {"tokens": encode_json(tokens)} | ({"where": encode_json(where)} if where else {})
        header, documents = self._transport.download_export(f"{self._path}/export?{urlencode(parameters)}")
        names = [grouping["name"] for grouping in header["groupings"]]
        return [_to_document_record(document, names, multi_label_names) for document in documents]

    def get_duplicates(
        self,
        *,
        threshold: float = 0.9,
        spanning: str | None = None,
        where: DocumentFilter | None = None,
        first: int | None = None,
    ) -> list[Record]:
        """List the documents of the `first` largest sets of duplicates, each with its "set" and that set's "size".

        Two documents are duplicates if the Jaccard index of their terms is at least `threshold`. With `spanning`, only
        the sets whose documents differ in that scheme or run are listed, and each document has its "groups" in it.
        `where` lists the sets with a document that passes; to leave duplicates out of a statistic, give that method
        `where={"deduplicate": threshold}`.
        """
        field = "duplicates(threshold: $threshold, spanning: $by, where: $where)"
        document_fields = "key text" + ("" if spanning is None else " groups(by: $by) { name }")
        variables: Record = {"threshold": threshold, "by": spanning, "where": where}
        selection = f"edges {{ cursor }} nodes {{ size documents(first: 10) {{ nodes {{ {document_fields} }} }} }}"
        records: list[Record] = []
        previous_cursor, set_index = None, 0
        for page in self._query_pages(field, selection, first, page_size=500, **variables):
            for edge, duplicate_set in zip(page["edges"], page["nodes"], strict=True):
                size, documents = duplicate_set["size"], duplicate_set["documents"]["nodes"]
                if len(documents) < size:
                    documents = self._query_duplicate_set(
                        field, document_fields, variables | {"previous": previous_cursor}
                    )
                for document in documents:
                    groups = {} if spanning is None else {"groups": [group["name"] for group in document["groups"]]}
                    records.append({"set": set_index, "size": size} | document | groups)
                previous_cursor, set_index = edge["cursor"], set_index + 1
        return records

    def get_mislabels(
        self, *, scheme: str | None = None, where: DocumentFilter | None = None, first: int | None = 100
    ) -> list[Record]:
        """List suspected mislabels: the documents whose terms most clearly predict another label than their own."""
        return [
            {
                "key": prediction["document"]["key"],
                "label": prediction["group"]["name"],
                "suggested_label": prediction["predictedGroup"]["name"],
                "margin": prediction["margin"],
                "text": prediction["document"]["text"],
            }
            for prediction in self._query_predictions("MISMATCHED", scheme, where, first)
        ]

    def get_predictions(
        self,
        by: str | None = None,
        *,
        where: DocumentFilter | None = None,
        include_noise: bool = False,
        min_margin: float = 0,
        first: int | None = None,
    ) -> list[Record]:
        """Suggest a group of the scheme or run `by` for each document that has none, highest margin first.

        A run's noise documents get one only with `include_noise=True`. Nothing is stored: pass the "group" and the
        "key" of the records to `assign_clusters` or `set_labels`.
        """
        predictions = self._query_predictions("UNASSIGNED", by, where, first, include_noise)
        return [
            {
                "key": prediction["document"]["key"],
                "group": prediction["predictedGroup"]["name"],
                "title": prediction["predictedGroup"]["title"],
                "margin": prediction["margin"],
                "text": prediction["document"]["text"],
            }
            for prediction in takewhile(lambda prediction: prediction["margin"] >= min_margin, predictions)
        ]

    def _query_duplicate_set(self, field: str, selection: str, variables: Record) -> Iterator[Record]:
        """Yield all documents of the set that follows the cursor in the variable `previous`."""
        parents = [field.replace("(", "(first: 1, after: $previous, "), "nodes"]
        return self._query_nodes("documents", selection, None, page_size=1000, parents=parents, **variables)

    def _query_predictions(
        self,
        subset: str,
        grouping: str | None,
        where: DocumentFilter | None,
        first: int | None,
        include_noise: bool = False,
    ) -> Iterator[Record]:
        return self._query_nodes(
            "predictions(subset: $subset, where: $where, includeNoise: $includeNoise)",
            "margin document { key text } group { name } predictedGroup { name title }",
            first,
            page_size=1000,
            subset=subset,
            grouping=self._resolve_grouping(grouping),
            where=where,
            includeNoise=include_noise,
        )


def _to_document_record(document: Record, grouping_names: Sequence[str], multi_label_names: Collection[str]) -> Record:
    record = {field: document[field] for field in RESERVED_DOCUMENT_FIELDS if field in document}
    for name, groups in zip(grouping_names, document["groups"], strict=True):
        if name in multi_label_names and not isinstance(groups, list):
            groups = [] if groups is None else [groups]
        is_reserved = name in RESERVED_DOCUMENT_FIELDS or name.startswith(("metadata.", "groups."))
        record[f"groups.{name}" if is_reserved else name] = groups
    return record | flatten_record("metadata", document.get("metadata"))
