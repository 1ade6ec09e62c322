"""The methods that score terms."""

from collections.abc import Iterable, Sequence
from typing import Any

from ._handle import PAGE_SIZE, CorpusHandle, DocumentFilter, build_term_filter, to_enum_value, to_field_name
from ._values import Record, omit_none, to_group_record, to_list, to_name, to_record

TERM_SCORES = """documentFrequency occurrences idf entropy informationGain gainRatio symmetricUncertainty klDivergence
  expectedCrossEntropy miMax chi2Avg chi2Max chi2 pValue"""


class TermMethods(CorpusHandle):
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
        smoothing: float | None = None,
        positive_only: bool = False,
        first: int | None = 100,
    ) -> list[Record]:
        """Rank the terms that distinguish the groups of the scheme or run `by`, or that mark its group `group`.

        `metric` is a field name such as "chi2Max". The default is "informationGain", "logLikelihoodRatio" for a
        group, and "documentFrequency" without labels. `exclude_stop_words` takes language codes. `smoothing` is for
        "miAvg", "miMax" and "pmi", and `positive_only` for "chi2Avg" and "chi2Max".

        To look a listed term up again, pass `exact=True`, or "exact": True in `where`: a stem need not stem to itself.
        """
        options = omit_none({"smoothing": smoothing, "positiveOnly": positive_only or None})
        variables: Record = {"where": where, "filter": build_term_filter(min_df, exclude_stop_words), **options}
        if group is not None:
            if ungrouped:
                raise ValueError(f"Expected group or ungrouped=True, but got both (group is {group!r}).")
            variables |= {"grouping": self._resolve_grouping(by), "group": to_name(group, "group")}
            return self._get_group_terms(metric or "logLikelihoodRatio", options, first, variables)
        terms = self._query_nodes(
            "terms(by: $by, ungrouped: $ungrouped, where: $where, filter: $filter, orderBy: $termOrder)",
            f"text documentFrequency score: {_select_score(metric or 'informationGain', options)}"
            " associations(first: 1) { group { name } }",
            first,
            by=by,
            ungrouped=ungrouped,
            termOrder=metric and {"metric": to_enum_value(metric), **options},
            **variables,
        )
        return [
            {
                "term": term["text"],
                "score": term["score" if metric or term["associations"] else "documentFrequency"],
                "document_frequency": term["documentFrequency"],
                "group": next((association["group"]["name"] for association in term["associations"]), None),
            }
            for term in terms
        ]

    def get_term(
        self,
        text: str,
        *,
        by: str | None = None,
        exact: bool = False,
        ungrouped: bool = False,
        where: DocumentFilter | None = None,
        example_count: int = 3,
    ) -> Record | None:
        """Score one word or phrase against the scheme or run `by`. Return None if no document in scope has it.

        `text` is analysed as a document is; with `exact=True` it is a term as `get_terms` lists it. The result has the
        term's scores, a record for each of its "groups", most associated first, and passages as "examples".
        """
        term = self._query(
            f"""term(text: $text, exact: $exact, by: $by, ungrouped: $ungrouped, where: $where) {{
              term: text surfaceForm {TERM_SCORES}
              associations(first: $first) {{
                group {{ name title }} groupDocumentFrequency: withTermInGroup isOverRepresented chi2 logLikelihoodRatio
              }}
              documents(first: $count) {{ nodes {{ key example: snippet(around: $text, exact: $exact) }} }}
            }}""",
            text=text,
            exact=exact,
            by=by,
            ungrouped=ungrouped,
            where=where,
            first=PAGE_SIZE,
            count=example_count,
        )["term"]
        if term is None:
            return None
        groups = [to_group_record(association) for association in term.pop("associations")]
        examples = term.pop("documents")["nodes"]
        return to_record(term) | {"groups": groups, "examples": examples}

    def get_term_matrix(
        self,
        texts: str | Iterable[str],
        *,
        by: str | None = None,
        exact: bool = False,
        where: DocumentFilter | None = None,
    ) -> dict[str, dict[str, int]]:
        """Count the documents of each group of `by` that have each of `texts`, as `{text: {group: count}}`.

        `pandas.DataFrame` makes that a table with a row for each group. `texts` are read as in `get_term`.
        """
        texts = to_list(texts)
        matrix = self._query(
            "termMatrix(texts: $texts, exact: $exact, by: $by, where: $where) { groups { name } counts }",
            texts=texts,
            exact=exact,
            by=by,
            where=where,
        )["termMatrix"]
        groups = [group["name"] for group in matrix["groups"]]
        return {text: dict(zip(groups, row, strict=True)) for text, row in zip(texts, matrix["counts"], strict=True)}

    def _get_group_terms(self, metric: str, options: Record, first: int | None, variables: Record) -> list[Record]:
        score = _select_score(metric, options)
        associations = self._query_nodes(
            "terms(where: $where, filter: $filter, orderBy: $associationOrder)",
            "term { text documentFrequency } withTermInGroup"
            f" score: {'withTermInGroup' if score == 'documentFrequency' else score}",
            first,
            associationOrder={"metric": to_enum_value(metric), **options},
            **variables,
        )
        return [
            {
                "term": association["term"]["text"],
                "score": association["score"],
                "document_frequency": association["term"]["documentFrequency"],
                "group_document_frequency": association["withTermInGroup"],
            }
            for association in associations
        ]


def _select_score(metric: str, options: Record) -> str:
    arguments = ", ".join(f"{name}: ${name}" for name in options)
    return to_field_name(metric) + (f"({arguments})" if options else "")
