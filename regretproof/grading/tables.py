"""TOML files that people edit, read so that every error names its key and line."""

from __future__ import annotations

import difflib
import math
import re
import tomllib
from bisect import bisect_left
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from regretproof.errors import InputError
from regretproof.files import read_text

MAX_BYTES = 20_000_000
MAX_QUOTED = 120  # characters of a faulty line, in an error

# What may hold any character: a remark, or a string of one of TOML's four kinds.
FREE_TEXT = re.compile(
    "|".join(["#.*", r"'{3}[\s\S]*?'{3,5}", r"'[^'\n]*'", r'"{3}(?:\\[\s\S]|[^\\])*?"{3,5}', r'"(?:\\.|[^"\\\n])*"'])
)
# The escapes that people mean as TOML. `\beta`, `\frac`, `\rho`, `\to` and `\nu` only start like one.
_ESCAPE = re.compile(
    r'\\(?:[\\"]|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[ \t]*\n|[bfrt](?![a-zA-Z])'
    r"|n(?!(?:u|e|eq|eg|i|abla|ot|otin|orm|[lg]eqs?|less|gtr|mid|sim|subseteq|exists|ewline|icefrac)(?![a-zA-Z])))"
)

T = TypeVar("T")
Keys = tuple[str | int, ...]
_WORDS = {
    "str": "text in quotes",
    "int": "a whole number",
    "bool": "true or false",
    "list": "a list",
    "dict": "a table",
}


@dataclass(frozen=True)
class Table:
    path: Path
    source: str
    keys: Keys  # the way down from the top of the file
    values: dict[str, Any]

    def error(self, key: str, problem: str) -> InputError:
        """With no key, it is about the whole table."""
        line = _line(self.source, (*self.keys, key) if key in self.values else self.keys)
        return InputError(f"{self.path}:{line}: {f'key `{key}`: ' if key else ''}{problem}")

    @contextmanager
    def blame(self, key: str) -> Iterator[None]:
        """Put this key's place on any `InputError` from the block."""
        try:
            yield
        except InputError as error:
            raise self.error(key, str(error)) from None

    def allow(self, known: Collection[str]) -> None:
        for key in self.values:
            if key not in known:
                raise self.error(key, f"unknown here; {_advice(key, known)}")

    def version(self, current: int) -> None:
        if self.get("version", int, current) != current:
            raise self.error("version", f"this release reads version {current} only")

    def get(self, key: str, kind: type[T], default: T | None = None) -> T:
        """The value under `key`, which is required unless there is a default."""
        value = self.values.get(key, default)
        if value is None:
            raise self.error(key, "missing")
        if type(value) is not kind:
            raise self.error(key, f"must be {_WORDS.get(kind.__name__, 'a ' + kind.__name__)}, not {value!r}")
        return value

    def number(self, key: str, default: float | None = None, *, most: float = math.inf) -> float:
        value = self.values.get(key, default)
        if value is None:
            raise self.error(key, "missing")
        if type(value) not in (int, float) or not 0 <= value <= most or value == math.inf:
            span = "0 or more" if most == math.inf else f"from 0 to {most:g}"
            raise self.error(key, f"must be a number, {span}, not {value!r}")
        return float(value)

    def choice(self, key: str, options: Collection[str], default: str | None = None) -> str:
        value = self.get(key, str, default)
        if value not in options:
            raise self.error(key, f"{value!r} is unknown; {_advice(value, options)}")
        return value

    def strings(self, key: str) -> tuple[str, ...]:
        value = self.values.get(key, [])
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise self.error(key, f"must be a list of texts in quotes, not {value!r}")
        return tuple(items)

    def table(self, key: str) -> Table:
        return Table(self.path, self.source, (*self.keys, key), self.get(key, dict, {}))

    def tables(self, key: str) -> list[Table]:
        items = self.values.get(key, [])
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            raise self.error(key, f"must be a list of tables, each under [[{key}]]")
        return [Table(self.path, self.source, (*self.keys, key, place), item) for place, item in enumerate(items)]


def read_table(path: Path) -> Table:
    return parse_table(path, read_text(path, MAX_BYTES))


def parse_table(path: Path, text: str) -> Table:
    source = FREE_TEXT.sub(_keep_latex, text)
    try:
        return Table(path, source, (), tomllib.loads(source))
    except tomllib.TOMLDecodeError as error:
        place = str(error).rpartition("at line ")[2].partition(",")[0]
        lines = text.rstrip("\n").split("\n")
        line = min(int(place), len(lines)) if place.isdigit() else len(lines)
        raise InputError(f"{path}:{line}: not TOML: {error}: {lines[line - 1].strip()[:MAX_QUOTED]}") from None
    except RecursionError:
        raise InputError(f"{path}: its brackets nest too deeply") from None


def _keep_latex(match: re.Match[str]) -> str:
    """A string in double quotes that holds LaTeX is taken as typed, so its backslashes are escaped."""
    text = match[0]
    if not text.startswith('"') or "\\" not in _ESCAPE.sub("", text):
        return text
    return re.sub(r"\\[\s\S]", lambda pair: pair[0] if pair[0] == r"\"" else pair[0].replace("\\", r"\\"), text)


def quoted(text: str) -> str:
    """A TOML string that `parse_table` reads back as this text."""
    if "\\" in text and "'" not in text and text.isprintable():
        return f"'{text}'"
    escaped = re.sub(r'[\\"]', r"\\\g<0>", text)
    return '"' + re.sub(r"[\x00-\x1f\x7f]", lambda control: rf"\u{ord(control[0]):04X}", escaped) + '"'


def _advice(word: str, options: Collection[str]) -> str:
    close = difflib.get_close_matches(word, options, n=1)
    return f"did you mean `{close[0]}`?" if close else f"the choices are {', '.join(options)}"


def _line(source: str, keys: Keys) -> int:
    """Where `keys` is set. tomllib keeps no places, so find the shortest start of the file that sets it."""
    lines = source.split("\n")

    def is_set_by(count: int) -> bool:
        for end in range(count, len(lines) + 1):
            try:
                value: Any = tomllib.loads("\n".join(lines[:end]))
                for key in keys:
                    value = value[key]
            except tomllib.TOMLDecodeError:
                continue  # the cut fell inside a value of several lines
            except LookupError:
                return False
            break
        return True

    return bisect_left(range(len(lines) + 1), True, lo=1, key=is_set_by)
