"""Matches clusters or labels to documents: by key, or by position if nothing in the input contradicts that."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ._frames import is_default_index, read_column
from ._values import Record, to_json_value


@dataclass
class Assignments:
    # The name of the argument that gave `values`.
    parameter: str
    values: Any
    keys: list[Any] | None = None
    # An unnamed pandas index, which must not contradict the order of the documents.
    index: Any = None
    is_index_passed_as_keys: bool = False

    def read_rows(self) -> Iterable[Record]:
        values = read_column(self.values)
        if self.keys is None:
            return ({"value": value} for value in values)
        return ({"key": key, "value": value} for key, value in zip(self.keys, values, strict=True))

    def get_features(self) -> Record:
        """Return the type of a Hugging Face column, in which the server finds the names of class labels."""
        features = getattr(getattr(self.values, "source", None), "features", None)
        return (
            {"value": features.to_dict()[self.values.column_name]} if hasattr(features, "to_dict") and features else {}
        )


def create_assignments(parameter: str, values: Any, keys: Any, *, needs_keys: bool = False) -> Assignments:
    """Take the keys from `keys`, else from a dict or a named pandas index."""
    if isinstance(values, str | bytes | set | frozenset) or hasattr(type(values), "columns"):
        advice = " Select one column. For a 0/1 matrix of labels, pass its array and one_hot=."
        raise TypeError(
            f"Expected {parameter} to have one item for each document, in order, but got a {type(values).__name__}."
            + (advice if hasattr(type(values), "columns") else "")
        )
    if isinstance(keys, str | bytes | set | frozenset):
        raise TypeError(f"Expected keys to have one item for each document, in order, but got a {type(keys).__name__}.")
    if hasattr(values, "toarray"):
        values = values.toarray()
    index = values.index if hasattr(values, "iloc") else None
    if isinstance(values, Mapping):
        keys, values = (values.keys() if keys is None else keys), values.values()
    elif keys is None and index is not None and index.name is not None:
        keys = index
    elif index is not None and hasattr(keys, "iloc") and _is_reordered(index, keys.index):
        raise ValueError(f"The Series keys and {parameter} are in different orders. Take both from one DataFrame.")
    if keys is None:
        if needs_keys:
            raise ValueError(f"Expected keys, or {parameter} to be a dict or a Series with a named index.")
        return Assignments(parameter, values, index=index)
    values = values if hasattr(values, "__len__") else list(values)
    key_list = list(read_column(keys))
    if len(key_list) != len(values):
        raise ValueError(
            f"Expected keys and {parameter} to have equal length, but got {len(key_list)} and {len(values)}."
        )
    if not set(map(type, key_list)) <= {int, str} and None in (plain_keys := to_json_value(key_list)):
        raise ValueError(
            f"Expected every item of {parameter} to have a key, but index {plain_keys.index(None)} has none."
        )
    # Every new frame has the index 0 to n - 1, so those are row numbers, not keys.
    if key_list and hasattr(keys, "is_monotonic_increasing") and hasattr(keys, "names") and is_default_index(keys):
        return Assignments(parameter, values, index=keys, is_index_passed_as_keys=True)
    return Assignments(parameter, values, key_list)


def check_index(assignments: Assignments, comparison: Record) -> None:
    """Raise ValueError unless the server's `comparison` of the index with the keys allows matching by position."""
    index, parameter = assignments.index, assignments.parameter
    if comparison["isKeyList"]:
        return
    if len(index) != comparison["documentCount"]:
        cause = f"it has {len(index)} rows and the corpus has {comparison['documentCount']} documents"
    # The index of a Series can be meant as keys only if all of its values are keys.
    elif (mismatch := comparison.get("mismatch")) and (
        assignments.is_index_passed_as_keys or comparison["hasOnlyKeys"]
    ):
        cause = (
            f"the document at row {mismatch['rowIndex']} has the key {mismatch['key']!r}, which is another row's index"
        )
    elif not index.is_monotonic_increasing:
        cause = "it is not sorted, so the order of its documents is ambiguous"
    else:
        return
    raise ValueError(
        f"An unnamed pandas index cannot match {parameter} to the documents: {cause}. For documents that were just "
        'added without keys, pass the "keys" that add_documents returned. If the index holds the keys, pass '
        f"keys=list(index). If there is one item for each document, in corpus order, pass list({parameter}) alone."
    )


def _is_reordered(index: Any, other_index: Any) -> bool:
    return not index.equals(other_index) and set(index) == set(other_index)
