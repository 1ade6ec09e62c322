"""Converts Python, NumPy and pandas values to JSON, without importing NumPy or pandas.

A value gets the form that `corpuscope import` gives the same value in a Parquet file.
"""

import math
import re
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

Record = dict[str, Any]

NANOSECONDS_PER_SECOND = 10**9


def convert_object(value: Any) -> Any:
    """Convert the outermost level of a value that `json` cannot encode. Raise TypeError if it has no JSON form."""
    if type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if hasattr(value, "dtype") and hasattr(value, "tolist"):
        return _convert_numpy_value(value)
    match value:
        case Enum():
            return value.value
        case bytes() | bytearray():
            return _decode_bytes(value)
        case datetime():
            return format_iso_time(value.isoformat(), value.tzname())
        case date():
            return value.isoformat()
        case time():
            return format_iso_time(value.isoformat())
        case timedelta():
            return format_duration(value // timedelta(microseconds=1) * 1000 + getattr(value, "nanoseconds", 0))
        case Decimal():
            return _convert_decimal(value)
        case UUID():
            return str(value)
        case Mapping():
            return dict(value)
        case set() | frozenset():
            return sorted(value, key=str)
        case Sequence():
            return list(value)
    # The results of pandas' `to_period` and `cut`.
    if type(value).__name__ in ("Period", "Interval"):
        return str(value)
    if hasattr(value, "as_py"):
        return value.as_py()
    if hasattr(value, "to_list"):
        return value.to_list()
    raise TypeError(f"Expected a string, number, date, list or dict, but got an object of type {type(value).__name__}.")


def to_json_value(value: Any, convert: Callable[[Any], Any] = convert_object) -> Any:
    """Return `value` as standard JSON data, in which NaN is None and an infinity is a string."""
    if isinstance(value, Enum):
        return to_json_value(value.value, convert)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        if math.isinf(value):
            return "Infinity" if value > 0 else "-Infinity"
        return None if math.isnan(value) else float(value)
    if isinstance(value, dict):
        return {str(to_json_value(name, convert)): to_json_value(item, convert) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json_value(item, convert) for item in value]
    return to_json_value(convert(value), convert)


def convert_param(value: Any) -> Any:
    """Like `convert_object`, but describe any other object. Its address would make equal params differ."""
    if isinstance(value, type):
        return value.__name__
    try:
        return convert_object(value)
    except TypeError:
        return getattr(value, "__qualname__", None) or re.sub(r" at 0x[0-9A-Fa-f]+", "", str(value))


def to_name(value: Any, parameter: str) -> str:
    """Return the name of a group, or a key, as a string. pandas stores integers as floats in a column with NaN."""
    value = to_json_value(value)
    if value is None or isinstance(value, list | dict):
        raise ValueError(f"Expected {parameter} to be a string or a number, but got {value!r}.")
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def to_list(names: Any) -> list[Any]:
    """Return one name, or an iterable of names, as a list."""
    return [names] if isinstance(names, str) or not hasattr(names, "__iter__") else list(names)


def omit_none(record: Record) -> Record:
    return {name: value for name, value in record.items() if value is not None}


def to_snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def to_record(node: Mapping[str, Any]) -> Record:
    """Return the fields of a response object under names in snake case."""
    return {to_snake_case(name): value for name, value in node.items()}


def to_group_record(node: Record) -> Record:
    """Like `to_record`, with the name and the title of the node's `group` as fields."""
    return {"group": None, "title": node["group"]["title"]} | to_record(node) | {"group": node["group"]["name"]}


def flatten_record(prefix: str, values: Mapping[str, Any] | None) -> Record:
    """Return the leaves of `values`, named by their dotted paths after `prefix`."""
    record: Record = {}
    for name, value in (values or {}).items():
        path = f"{prefix}.{name}"
        record |= flatten_record(path, value) if isinstance(value, dict) and value else {path: value}
    return record


def _convert_numpy_value(value: Any) -> Any:
    """`tolist` alone would give nanoseconds as an integer, and the float32 0.1 as 0.10000000149011612."""
    kind = getattr(value.dtype, "kind", None)
    is_narrow_float = kind == "f" and value.dtype.itemsize < 8
    if not (is_narrow_float or kind in ("M", "m")):
        return value.tolist()
    if value.ndim:
        return list(value)
    if is_narrow_float:
        return float(str(value))
    if str(value) == "NaT":
        return None
    return format_iso_time(str(value)) if kind == "M" else format_duration(int(value.astype("m8[ns]").astype("i8")))


def _decode_bytes(value: bytes | bytearray) -> str | Record:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return {"base64": b64encode(value).decode()}


def _convert_decimal(value: Decimal) -> int | float | str:
    """Return a number if it has the same digits as `value`, and otherwise the digits as a string."""
    if value.is_finite() and value == int(value):
        return int(value)
    return float(value) if not value.is_finite() or Decimal(repr(float(value))) == value else f"{value:f}".rstrip("0")


def format_iso_time(text: str, time_zone: str | None = None) -> str:
    """Omit the trailing zeros of a fraction, and midnight if there is no offset. Write UTC as Z."""
    text = re.sub(r"\.(\d+)", lambda match: match[0].rstrip("0").rstrip("."), text) if "." in text else text
    return text.replace("+00:00", "Z") if time_zone == "UTC" else text.removesuffix("T00:00:00")


def format_duration(nanoseconds: int) -> str:
    seconds, fraction = divmod(abs(nanoseconds), NANOSECONDS_PER_SECOND)
    amounts = (str(seconds // 3600), str(seconds // 60 % 60), f"{seconds % 60}.{fraction:09}".rstrip("0").rstrip("."))
    text = "".join(amount + unit for amount, unit in zip(amounts, "HMS", strict=True) if amount != "0")
    return f"{'-' if nanoseconds < 0 else ''}PT{text or '0S'}"
