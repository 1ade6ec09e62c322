"""What all methods of a corpus share: its name, and how GraphQL selections are sent and paged."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from ._errors import CorpuscopeError, InvalidInputError
from ._transport import Transport
from ._values import Record, omit_none, to_list, to_snake_case

DocumentFilter = Mapping[str, Any]

PAGE_SIZE = 5000
PAGE_INFO = "pageInfo { hasNextPage endCursor }"

# An operation declares the variables that its selection uses with these types.
VARIABLE_TYPES = {
    **dict.fromkeys(["corpus", "grouping", "name", "other", "group", "text"], "String!"),
    **dict.fromkeys(["after", "against", "by", "previous"], "String"),
    **dict.fromkeys(["first", "count", "revision"], "Int"),
    **dict.fromkeys(["commonDocuments", "exact", "includeNoise", "positiveOnly", "ungrouped"], "Boolean"),
    **dict.fromkeys(["where", "baseline"], "DocumentFilter"),
    **dict.fromkeys(["groups", "keys"], "[ID!]!"),
    **dict.fromkeys(["beta", "smoothing", "threshold"], "Float"),
    "associationOrder": "AssociationOrder",
    "filter": "TermFilter",
    "foreground": "DocumentFilter!",
    "into": "ID!",
    "kind": "GroupingKind",
    "matching": "GroupMatching",
    "multiLabel": "MultiLabelPolicy",
    "noise": "NoisePolicy",
    "orderBy": "AgreementScore",
    "rankBy": "RunScore",
    "source": "MetadataSourceInput!",
    "subset": "PredictionSubset!",
    "termOrder": "TermOrder",
    "texts": "[String!]!",
    "titles": "[String]!",
    "version": "Int!",
}


class CorpusHandle:
    def __init__(self, transport: Transport, name: str) -> None:
        self.name = name
        self._transport = transport
        self._path = f"/corpora/{quote(name, safe='')}"

    def __repr__(self) -> str:
        return f"Corpus({self.name!r})"

    def _run_operation(self, operation: str, selection: str, variables: Record) -> Any:
        """Return the value of the one field of `selection`. A variable that is None gets the server's default."""
        declarations = [f"${name}: {VARIABLE_TYPES[name]}" for name in dict.fromkeys(re.findall(r"\$(\w+)", selection))]
        variables = omit_none(variables) | {"corpus": self.name}
        [value] = self._transport.run_query(
            f"{operation} ({' '.join(declarations)}) {{ {selection} }}", variables
        ).values()
        return value

    def _mutate(self, selection: str, **variables: Any) -> Any:
        return self._run_operation("mutation", selection, variables)

    def _query(self, selection: str, **variables: Any) -> Record:
        """Select fields of the corpus or, given the variable `grouping` and then `group`, of that object."""
        path = [field for field in ("corpus", "grouping", "group") if field == "corpus" or field in variables]
        for field in reversed(path):
            selection = f"{field}(name: ${field}) {{ {selection} }}"
        node = {"corpus": self._run_operation("query", selection, variables)}
        for field in path:
            if (node := node[field]) is None:
                kind = "label scheme or run" if field == "grouping" else field
                raise CorpuscopeError("NOT_FOUND", f"There is no {kind} named {variables.get(field, self.name)!r}.")
        return node

    def _query_pages(
        self,
        field: str,
        selection: str,
        first: int | None,
        page_size: int = PAGE_SIZE,
        parents: Sequence[str] = (),
        **variables: Any,
    ) -> Iterator[Record]:
        """Yield pages of the connection `field`, nested in the fields `parents`, up to `first` nodes in all."""
        name, _, arguments = field.removesuffix(")").partition("(")
        selection = f"page: {name}(first: $first, after: $after, {arguments}) {{ {PAGE_INFO} {selection} }}"
        for parent in reversed(parents):
            selection = f"page: {parent} {{ {selection} }}"
        while True:
            variables["first"] = page_size if first is None else min(first, page_size)
            page = self._query(selection, **variables)["page"]
            for _ in parents:
                page = (page[0] if isinstance(page, list) else page)["page"]
            yield page
            first = None if first is None else first - len(page["nodes"])
            if first == 0 or not page["pageInfo"]["hasNextPage"]:
                return
            variables["after"] = page["pageInfo"]["endCursor"]

    def _query_nodes(
        self, field: str, selection: str, first: int | None, page_size: int = PAGE_SIZE, **variables: Any
    ) -> Iterator[Record]:
        for page in self._query_pages(field, f"nodes {{ {selection} }}", first, page_size, **variables):
            yield from page["nodes"]

    def _resolve_grouping(self, name: str | None) -> str:
        """Return `name`, or else that of the default label scheme."""
        if name is not None:
            return name
        for scheme in self._query("labelSchemes { name isDefault }")["labelSchemes"]:
            if scheme["isDefault"]:
                return str(scheme["name"])
        raise InvalidInputError("BAD_USER_INPUT", f"The corpus {self.name!r} has no default label scheme.")


def build_term_filter(min_df: int | None, languages: Any) -> Record:
    return {
        "minDocumentFrequency": min_df,
        "excludeStopWordLanguages": None if languages is None else to_list(languages),
    }


def to_enum_value(name: str | None) -> str | None:
    """Convert "chi2Max" or "chi2_max" to "CHI2_MAX"."""
    return None if name is None else to_snake_case(name).upper()


def to_field_name(metric: str) -> str:
    """Convert "chi2_max" or "chi2Max" to "chi2Max". The result is safe to insert into a query."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", metric):
        raise ValueError(f"Expected metric to be a name such as 'chi2Max', but got {metric!r}.")
    first_word, *other_words = to_snake_case(metric).split("_")
    return first_word + "".join(word.capitalize() for word in other_words)
