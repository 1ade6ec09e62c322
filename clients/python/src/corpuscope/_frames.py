"""Reads the rows of pandas, polars, Arrow and Hugging Face tables, without importing those libraries.

The server decides what each column means, by the rules of `corpuscope import`.
"""

import json
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ._values import Record, convert_object, format_duration, format_iso_time, to_json_value

BATCH_ROW_COUNT = 4096
CHUNK_CHARACTERS = 2**18
# The name under which pandas stores an unnamed index in Parquet.
INDEX_COLUMN = "__index_level_0__"

_encode_row = json.JSONEncoder(default=convert_object, separators=(",", ":")).encode


@dataclass
class Frame:
    rows: Iterable[Record]
    # Hugging Face's column types, in which the server finds the names of class labels.
    features: Record = field(default_factory=dict)
    # The column that holds a named pandas index.
    index_name: str | None = None


def read_frame(documents: Any, is_selected: Callable[[str], bool] = lambda _: True) -> Frame:
    """Return the selected columns of a table or of an iterable of dicts. Any other item is a text."""
    if hasattr(documents, "iloc"):
        return _read_pandas_frame(documents if documents.ndim == 2 else documents.to_frame("text"), is_selected)
    if hasattr(documents, "iter_slices"):
        return Frame(_read_batches(documents.iter_slices(BATCH_ROW_COUNT), documents.columns, is_selected))
    if hasattr(documents, "with_format") and not isinstance(documents, Mapping):
        batches = documents.with_format("arrow").iter(BATCH_ROW_COUNT)
        rows = (row for batch in batches for row in _read_batches([batch], batch.schema.names, is_selected))
        return Frame(rows, documents.features.to_dict() if documents.features else {})
    if type(documents).__module__.startswith("pyarrow") and hasattr(documents, "schema"):
        return _read_arrow_table(documents, is_selected)
    if isinstance(documents, str | bytes | Mapping) or hasattr(type(documents), "columns"):
        raise TypeError(f"Expected documents to be a DataFrame or a list, but got a {type(documents).__name__}.")
    return Frame(
        {name: value for name, value in item.items() if is_selected(str(name))}
        if isinstance(item, Mapping)
        else {"text": item}
        for item in read_column(documents)
    )


def read_column(column: Any) -> Iterable[Any]:
    """Return the items of a Series, an Arrow array or any other iterable, with None or NaN for a missing one."""
    data_type = getattr(column, "dtype", None)
    if hasattr(data_type, "pyarrow_dtype"):
        column = getattr(column, "array", column).__arrow_array__()
    if hasattr(column, "to_pylist"):
        return _shorten_floats(column.to_pylist(maps_as_pydicts="strict"), column.type)
    if hasattr(data_type, "is_temporal") and (
        getattr(data_type, "time_unit", None) == "ns" or str(data_type) == "Time"
    ):
        return _format_nanoseconds(column)
    if hasattr(column, "to_list"):
        return _shorten_floats(column.to_list(), data_type)
    items: Iterable[Any] = column
    return items


def is_default_index(index: Any) -> bool:
    """Whether a pandas index is unnamed and runs from 0 to n - 1, and so identifies nothing."""
    return bool(index.names == [None] and index.to_list() == list(range(len(index))))


def encode_rows(rows: Iterable[Record], parameter: str) -> Iterator[bytes]:
    """Yield `rows` as chunks of JSON Lines. `parameter` names them in an error."""
    lines: list[str] = []
    length = 0
    for index, row in enumerate(rows):
        try:
            line = _encode_row(row)
        except TypeError:
            line = _encode_row({str(name): _convert_cell(row, name, index, parameter) for name in row})
        lines.append(line)
        length += len(line)
        if length >= CHUNK_CHARACTERS:
            yield "\n".join([*lines, ""]).encode()
            lines, length = [], 0
    yield "\n".join(lines).encode()


def _convert_cell(row: Record, name: str, index: int, parameter: str) -> Any:
    """Convert what `json` rejects, such as a dict with NumPy keys, or raise a TypeError that locates the cell."""
    try:
        return to_json_value(row[name])
    except TypeError as error:
        column = "" if name == "value" and parameter != "documents" else f", column {name!r}"
        raise TypeError(f"{parameter}, index {index}{column}: {error}") from None


def _read_pandas_frame(frame: Any, is_selected: Callable[[str], bool]) -> Frame:
    index_name = frame.index.name
    if not is_default_index(frame.index):
        names = [f"__index_level_{level}__" if name is None else name for level, name in enumerate(frame.index.names)]
        frame = frame.copy(deep=False)
        for level, name in enumerate(names):
            if name not in frame.columns:
                frame.insert(len(frame.columns), name, frame.index.get_level_values(level))
    batches = (frame.iloc[start : start + BATCH_ROW_COUNT] for start in range(0, len(frame), BATCH_ROW_COUNT))
    index_columns = [INDEX_COLUMN, str(index_name)]
    rows = _read_batches(batches, list(frame.columns), lambda name: name in index_columns or is_selected(name))
    return Frame(rows, index_name=None if index_name is None else str(index_name))


def _read_arrow_table(table: Any, is_selected: Callable[[str], bool]) -> Frame:
    """Read a Table, RecordBatch or RecordBatchReader, with the index and the features in its schema's metadata."""
    schema, row_count = table.schema, getattr(table, "num_rows", None)
    features = json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
    index, *other_levels = (schema.pandas_metadata or {}).get("index_columns") or [None]
    index_name = (index["name"] or INDEX_COLUMN) if isinstance(index, dict) else index
    offsets = range(0, row_count or 0, BATCH_ROW_COUNT)
    batches = table if row_count is None else (table.slice(offset, BATCH_ROW_COUNT) for offset in offsets)
    rows = _read_batches(batches, schema.names, lambda name: name == index_name or is_selected(name))
    has_index = index_name in schema.names
    # pandas stores an evenly spaced index in the metadata only, where it is stale once the table has been filtered.
    if isinstance(index, dict) and not has_index:
        values = range(index["start"], index["stop"], index["step"])
        if has_index := len(values) == row_count:
            rows = (row | {index_name: value} for row, value in zip(rows, values, strict=True))
    return Frame(rows, features, index_name if has_index and index_name != INDEX_COLUMN and not other_levels else None)


def _read_batches(batches: Iterable[Any], columns: list[Any], is_selected: Callable[[str], bool]) -> Iterator[Record]:
    columns = [column for column in columns if is_selected(str(column))]
    names = [str(column) for column in columns]
    if len(set(names)) < len(names):
        raise ValueError(f"Expected the columns of documents to have distinct names, but got {names}.")
    for batch in batches:
        for cells in zip(*(read_column(batch[column]) for column in columns), strict=True):
            yield dict(zip(names, cells, strict=True))


def _format_nanoseconds(column: Any) -> list[str | None]:
    """Format a polars column whose `to_list` would drop the nanoseconds."""
    if str(column.dtype).startswith("Duration"):
        return [None if value is None else format_duration(value) for value in column.dt.total_nanoseconds()]
    time_zone = getattr(column.dtype, "time_zone", None)
    return [text and format_iso_time(text, time_zone) for text in column.dt.to_string("iso:strict")]


def _shorten_floats(values: list[Any], data_type: Any) -> list[Any]:
    """Give each float32 among `values`, which are of `data_type`, its shortest decimal form."""
    convert = _create_float_converter(data_type)
    return values if convert is None else [None if value is None else convert(value) for value in values]


def _create_float_converter(data_type: Any) -> Callable[[Any], Any] | None:
    if str(data_type) in ("float", "float32", "Float32"):
        return _shorten_float32
    item_type = getattr(data_type, "inner", None) or getattr(data_type, "value_type", None)
    if item_type is not None:
        if (convert := _create_float_converter(item_type)) is None:
            return None
        # A dictionary-encoded Arrow column has a `value_type` too.
        return convert if hasattr(data_type, "index_type") else lambda items: _shorten_floats(items, item_type)
    types = {item.name: getattr(item, "dtype", None) or item.type for item in getattr(data_type, "fields", None) or []}
    if not any(map(_create_float_converter, types.values())):
        return None
    return lambda fields: {name: _shorten_floats([value], types[name])[0] for name, value in fields.items()}


def _shorten_float32(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    packed = struct.pack("f", value)
    for precision in (6, 7, 8):
        if struct.pack("f", candidate := float(f"{value:.{precision}g}")) == packed:
            return candidate
    return float(f"{value:.9g}")
