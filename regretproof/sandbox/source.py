"""Python source as students save it."""

from __future__ import annotations

import ast
import re
import warnings
from importlib.util import decode_source

from regretproof.errors import InputError
from regretproof.files import decode

MAX_CODE = 300_000  # characters in one file
MAX_MAGIC_WORK = 3_000_000  # characters times magics, since IPython reads the text again after each magic

CLASS = re.compile(r"(?m)^[^\S\n]*class ")
_CODING = re.compile(r"\A((?:.*\n)??[ \t]*#.{0,200}?)coding[:=]")
_FENCE = re.compile(r"(?m)^[ \t]*```.*")
_ESCAPE = re.compile(r"(?m)^[ \t]*[%!?,;/]|= *[%!]|\?[ \t]*$")
_PASTED = str.maketrans("\xa0\u2007\u2009\u202f\u2212\u2018\u2019\u201c\u201d", "    -''\"\"", "\u200b\ufeff")


def module_code(data: bytes) -> str:
    """The code of a .py file. From here on it is UTF-8, whatever it declares."""
    try:
        text = decode_source(data)
    except (UnicodeDecodeError, SyntaxError, LookupError):  # Python would refuse it, so it is read as any other text
        text = re.sub(r"\r\n?", "\n", decode(data))
    if len(text) > MAX_CODE:
        raise InputError(f"it has more than {MAX_CODE:,} characters")
    return unpasted(_CODING.sub(r"\1", text))


def is_module_with_class(text: str) -> bool:
    return bool(CLASS.search(text)) and parse_python(text) is not None


def unpasted(code: str) -> str:
    """Code that does not parse, without what pasting from a page or a notebook put into it."""
    if parse_python(code):
        return code
    plain = without_typography(code)
    if _ESCAPE.search(plain) and not parse_python(plain):
        plain = from_ipython(plain)
    return plain if parse_python(plain) else code


def without_typography(code: str) -> str:
    return _FENCE.sub("", code.translate(_PASTED))


def from_ipython(cell: str) -> str:
    """The Python that IPython would run for this cell, with each magic as a call. If it cannot tell, the cell."""
    if len(_ESCAPE.findall(cell)) * len(cell) > MAX_MAGIC_WORK:
        return cell
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        with warnings.catch_warnings(action="ignore"):
            return TransformerManager().transform_cell(cell)  # type: ignore[no-untyped-call, unused-ignore]
    except Exception:  # IPython too takes any failure here for a fault of the cell
        return cell


def parse_python(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code) if len(code) <= MAX_CODE else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
