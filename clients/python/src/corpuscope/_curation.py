"""The methods that edit groupings and follow them over time."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from ._errors import CorpuscopeError
from ._frames import read_column
from ._handle import CorpusHandle, to_enum_value
from ._values import Record, to_list, to_name, to_record

GROUPING_FIELDS = "name revision documentCount groupCount"


class CurationMethods(CorpusHandle):
    def derive_labels(
        self,
        scheme: str,
        field: str,
        *,
        interval: Literal["year", "quarter", "month", "week", "day"] | None = None,
        width: float | None = None,
        time_zone: str | None = None,
    ) -> Record:
        """Create a label scheme that follows the metadata field `field`, also for documents that are added later.

        Dates are bucketed by `interval`, as they are written or in the IANA zone `time_zone`, and numbers by `width`.
        """
        source = {"field": field, "interval": to_enum_value(interval), "width": width, "timeZone": time_zone}
        selection = f"deriveLabelScheme(corpus: $corpus, name: $name, source: $source) {{ {GROUPING_FIELDS} }}"
        return to_record(self._mutate(selection, name=scheme, source=source))

    def set_titles(
        self, grouping: str, titles: Mapping[Any, str | None], *, base_revision: int | None = None
    ) -> Record:
        """Set the titles of some clusters or labels, from a dict or a Series by their name. None or NaN clears one.

        `base_revision` is as in `set_labels`.
        """
        items = list(titles.items())
        return to_record(
            self._mutate(
                f"""setTitles(
                  corpus: $corpus, grouping: $grouping, groups: $groups, titles: $titles, baseRevision: $revision
                ) {{ {GROUPING_FIELDS} }}""",
                grouping=grouping,
                groups=[to_name(group, "a group") for group, _ in items],
                titles=[title for _, title in items],
                revision=base_revision,
            )
        )

    def merge_groups(self, grouping: str, groups: Iterable[Any], *, into: Any) -> Record:
        """Merge clusters or labels, given by name or by title. `into` keeps its name and its title."""
        stored_groups = list(self._query_nodes("groups", "name title", None, grouping=grouping))
        target, *names = (_find_group_name(stored_groups, group) for group in [into, *to_list(read_column(groups))])
        selection = """mergeGroups(corpus: $corpus, grouping: $grouping, groups: $groups, into: $into) {
          group: name title size
        }"""
        return to_record(self._mutate(selection, grouping=grouping, groups=list(dict.fromkeys(names)), into=target))

    def copy_grouping(
        self, grouping: str, name: str, *, as_labels: bool = False, revision: int | None = None
    ) -> Record:
        """Copy a run or a scheme, as it is now or was at `revision`.

        With `as_labels=True` the copy is a label scheme, in which a cluster's title is its label and noise has none.
        """
        selection = f"""copyGrouping(corpus: $corpus, grouping: $grouping, name: $name, kind: $kind,
          revision: $revision) {{ {GROUPING_FIELDS} }}"""
        kind = "LABEL_SCHEME" if as_labels else None
        return to_record(self._mutate(selection, grouping=grouping, name=name, kind=kind, revision=revision))

    def copy_titles(self, source: str, target: str) -> Record:
        """Give each untitled cluster of `target` the title of its counterpart in `source`; see `get_matches`."""
        selection = f"copyTitles(corpus: $corpus, from: $other, to: $grouping) {{ {GROUPING_FIELDS} }}"
        return to_record(self._mutate(selection, other=source, grouping=target))

    def revert_grouping(self, grouping: str, *, to: int | None = None) -> Record:
        """Undo the last write to a run or a scheme, or return to its version at the revision `to`.

        This writes a new version, so it can be reverted too.
        """
        if to is None:
            versions = self.get_history(grouping, first=2)
            if len(versions) < 2:
                raise CorpuscopeError("NOT_FOUND", f"{grouping!r} has no earlier version to revert to.")
            to = versions[1]["revision"]
        selection = f"revertGrouping(corpus: $corpus, grouping: $grouping, revision: $version) {{ {GROUPING_FIELDS} }}"
        return to_record(self._mutate(selection, grouping=grouping, version=to))

    def get_revision(self) -> int:
        """Return the corpus's current revision, for a later `base_revision`, `since` or `to`."""
        return int(self._query("revision")["revision"])

    def get_history(self, grouping: str, *, first: int | None = None) -> list[Record]:
        """List the versions of a run or a scheme, newest first."""
        selection = "revision createdAt operation changedDocumentCount changedTitleCount"
        return [to_record(version) for version in self._query_nodes("history", selection, first, grouping=grouping)]

    def get_changes(self, grouping: str, *, since: int | None = None, first: int | None = None) -> list[Record]:
        """List the documents whose groups changed since the revision `since`, by default in the last write."""
        selection = "document { key text } before after"
        changes = self._query_nodes(
            "changes(since: $revision)", selection, first, page_size=1000, grouping=grouping, revision=since
        )
        return [change.pop("document") | change for change in changes]

    def delete_documents(self, keys: Iterable[Any]) -> Record:
        """Delete documents, and take them out of every scheme and run."""
        names = [to_name(key, "a key") for key in to_list(read_column(keys))]
        return to_record(self._mutate("deleteDocuments(corpus: $corpus, keys: $keys) { deleted }", keys=names))

    def delete_run(self, run: str) -> None:
        """Delete a run and its history."""
        self._mutate("deleteRun(corpus: $corpus, name: $name)", name=run)

    def delete_labels(self, scheme: str) -> None:
        """Delete a label scheme and its history."""
        self._mutate("deleteLabelScheme(corpus: $corpus, name: $name)", name=scheme)


def _find_group_name(groups: list[Record], name_or_title: Any) -> str:
    """A name takes precedence over a title. An unknown name is left for the server to report."""
    text = to_name(name_or_title, "a group")
    names = [group["name"] for group in groups if group["title"] == text]
    if not names or any(group["name"] == text for group in groups):
        return text
    if len(names) > 1:
        raise ValueError(f"The title {text!r} is ambiguous. Use one of the group names {names}.")
    return str(names[0])
