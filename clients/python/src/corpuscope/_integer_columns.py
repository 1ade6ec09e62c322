"""Encodes integer clusters as the columns of the groupings route: each distinct value once, and an index for each row.

No rule of an import changes an integer, so these need not go to the server as a table, which is many times slower.
"""

import json
import struct
import sys
from base64 import b64encode
from collections.abc import Iterator
from typing import Any

from ._frames import read_column

BATCH_ROW_COUNT = 2**16


def encode_integer_columns(clusters: Any, keys: list[Any] | None) -> Iterator[bytes] | None:
    """Return the request's lines, provided that `clusters` are integers or None, and `keys` integers or strings."""
    if not hasattr(clusters, "__len__") or not len(clusters) or not set(map(type, keys or [])) <= {int, str}:
        return None
    if type(clusters).__name__ == "ndarray" and clusters.dtype.kind in "iu":
        return _encode_lines(clusters, keys)
    values = list(read_column(clusters))
    return _encode_lines(values, keys) if set(map(type, values)) <= {int, type(None)} else None


def _encode_lines(clusters: Any, keys: list[Any] | None) -> Iterator[bytes]:
    for start in range(0, len(clusters), BATCH_ROW_COUNT):
        rows = slice(start, start + BATCH_ROW_COUNT)
        values, indexes = _encode_list(clusters[rows]) if isinstance(clusters, list) else _encode_array(clusters[rows])
        names = [None if value is None else str(value) for value in values]
        column = {"values": names, "indexes": b64encode(indexes).decode()}
        line = {"keys": keys and list(map(str, keys[rows])), "columns": [column]}
        yield json.dumps(line).encode() + b"\n"


def _encode_array(clusters: Any) -> tuple[list[Any], bytes]:
    numpy = sys.modules["numpy"]
    values = numpy.unique(clusters)
    return values.tolist(), numpy.searchsorted(values, clusters).astype(f"<{_get_index_type(len(values))}").tobytes()


def _encode_list(clusters: list[Any]) -> tuple[list[Any], bytes]:
    indexes = {value: index for index, value in enumerate(dict.fromkeys(clusters))}
    return list(indexes), struct.pack(f"<{len(clusters)}{_get_index_type(len(indexes))}", *map(indexes.get, clusters))


def _get_index_type(value_count: int) -> str:
    """Return the type code of one or two unsigned bytes. A batch has too few rows to need more."""
    return "B" if value_count <= 2**8 else "H"
