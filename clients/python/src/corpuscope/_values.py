"""Converts Python, NumPy and pandas values to JSON, without importing NumPy or pandas."""

import math
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

Record = dict[str, Any]

MAX_EXACT_FLOAT = 2**53


def to_json_value(value: Any) -> Any:
    """Return `value` as JSON data. NaN, NaT and NA become None, and an object of any other type its `str`."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        if math.isinf(value):
            return "Infinity" if value > 0 else "-Infinity"
        return None if math.isnan(value) else float(value)
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, Decimal):
        return int(value) if value.is_finite() and value == int(value) else to_json_value(float(value))
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {str(name): to_json_value(item) for name, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(to_json_value, value), key=str)
    if isinstance(value, list | tuple):
        return [to_json_value(item) for item in value]
    if isinstance(value, type):
        return value.__name__
    if type(value).__name__ == "datetime64":
        # `tolist` would give nanoseconds as an integer.
        return None if str(value) == "NaT" else str(value)
    if hasattr(value, "tolist"):
        return to_json_value(list(value) if getattr(value, "ndim", 0) else value.tolist())
    # The `str` of a function contains its address, which would make equal params differ.
    return getattr(value, "__qualname__", None) or str(value)


def to_name(value: Any, description: str, *, allow_fraction: bool = False) -> str | None:
    """Return a key, label or cluster as a string, or None if it is missing.

    A float with an integer value loses its ".0", because pandas stores integers as floats in a column with NaN.
    """
    value = to_json_value(value)
    if value is None or value == "":
        return None
    if isinstance(value, float) and value.is_integer():
        if abs(value) >= MAX_EXACT_FLOAT:
            raise ValueError(
                f"Expected {description} of 2^53 or more to be an int or a str, but got the float {value}."
            )
        return str(int(value))
    if isinstance(value, list | dict) or (isinstance(value, float) and not allow_fraction):
        raise ValueError(f"Expected {description} to be a string or an integer, but got {value!r}.")
    return str(value)


def to_label_names(value: Any) -> list[str]:
    """Return one label, or a collection of labels, as a list of names."""
    value = to_json_value(value)
    names = (to_name(item, "a label", allow_fraction=True) for item in (value if isinstance(value, list) else [value]))
    return [name for name in names if name is not None]


def flatten_record(prefix: str, values: Mapping[str, Any] | None) -> Record:
    """Return the leaves of `values`, named by their dotted paths after `prefix`."""
    record: Record = {}
    for name, value in (values or {}).items():
        path = f"{prefix}.{name}"
        record |= flatten_record(path, value) if isinstance(value, dict) and value else {path: value}
    return record
