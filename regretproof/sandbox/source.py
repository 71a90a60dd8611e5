"""Python source as students save it."""

from __future__ import annotations

import ast
import re
import warnings
from importlib.util import decode_source

from regretproof.errors import InputError

MAX_CODE = 300_000  # characters in one file

CLASS = re.compile(r"(?m)^[^\S\n]*class ")
_CODING = re.compile(r"\A((?:.*\n)??[ \t]*#.{0,200}?)coding[:=]")
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:[%!?]|```|\w+ *= *[%!]|[\w.]+\?+$).*")
_PASTED = str.maketrans("\xa0\u2007\u2009\u202f\u2212\u2018\u2019\u201c\u201d", "    -''\"\"", "\u200b\ufeff")


def module_code(data: bytes) -> str:
    """The code of a .py file. From here on it is UTF-8, whatever it declares."""
    try:
        text = decode_source(data)
    except (UnicodeDecodeError, SyntaxError):
        raise InputError("it is not UTF-8 text; save it as UTF-8") from None
    if len(text) > MAX_CODE:
        raise InputError(f"it has more than {MAX_CODE:,} characters")
    return unpasted(_CODING.sub(r"\1", text))


def is_module_with_class(text: str) -> bool:
    return bool(CLASS.search(text)) and parse_python(text) is not None


def unpasted(code: str) -> str:
    """Code that does not parse, without what pasting from a page or a notebook put into it."""
    plain = code.translate(_PASTED)
    return next((text for text in (code, plain, _MAGIC.sub(r"\1pass", plain)) if parse_python(text)), code)


def parse_python(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code) if len(code) <= MAX_CODE else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
