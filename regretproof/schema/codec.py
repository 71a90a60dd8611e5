"""Records to and from JSON.

msgspec checks the types, and the standard library reads and writes the text. msgspec's own writer would turn NaN and
the infinities into null, refuse the lone surrogates of a file's name, and leave letters that a code page cannot show.
"""

from __future__ import annotations

import json
from typing import Any, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")


def encode(record: object, indent: int | None = None) -> str:
    return json.dumps(to_plain(record), indent=indent)


def decode(text: str, record_type: type[T]) -> T:
    """Raises ValueError, naming the field, unless the text holds such a record. Unknown keys are ignored."""
    return msgspec.convert(json.loads(text), record_type)


def to_plain(record: object) -> Any:
    """As dicts, lists, strings and numbers."""
    return msgspec.to_builtins(record, enc_hook=_builtin)


def _builtin(value: object) -> object:
    """msgspec takes no subclass of a built-in type, such as NumPy's float or a token of the parser."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, str):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no form in JSON")


def json_schema(record_type: type) -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(record_type)}
