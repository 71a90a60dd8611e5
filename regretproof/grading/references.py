"""The modules and files that a piece of Python names, found without running it."""

from __future__ import annotations

import ast
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from regretproof.sandbox.source import parse_python

MAX_PATH = 300  # characters; a longer string is no file's name
MAX_PATTERNS = 100

_JOINS = {"join", "joinpath", "Path"}
_IMPORTS = {"import_module", "__import__"}
_LISTINGS = {"listdir", "scandir", "walk", "iterdir", "glob", "iglob", "rglob", "iter_modules"}
_BLANK = re.compile(r"\{[^{}]*\}|%[\d.]*[sd]|^(?=\.\w+$)")  # what a format fills in, or what comes before a suffix
_PATTERN = re.compile(r"[^\[\]]*\*[^\[\]]*\.\w+")


@dataclass
class References:
    imports: set[tuple[int, str]] = field(default_factory=set)  # the number of leading dots, and the dotted name
    paths: set[str] = field(default_factory=set)  # every string that could be a path, with `/` between folders
    backslashed: set[str] = field(default_factory=set)  # those that Windows wrote, as they were
    words: set[str] = field(default_factory=set)  # the parts of those paths
    patterns: set[str] = field(default_factory=set)  # such as `run-*.csv`, for names that are put together
    lists_folders: bool = False
    makes_folders: bool = False
    knows_its_place: bool = False  # it uses `__file__`

    def matches(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.patterns)


def references_of(code: str) -> References:
    found, tree = References(), parse_python(code) or ast.Module([], [])
    # Docstrings name files without opening them, and the pieces of a path count only together.
    skipped = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                found.imports.update((0, alias.name) for alias in names)
            case ast.ImportFrom(module, names, level):
                found.imports.update((level, ".".join(filter(None, (module, alias.name)))) for alias in names)
            case ast.Name("__file__"):
                found.knows_its_place = True
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), arguments):
                found.lists_folders |= name in _LISTINGS
                found.makes_folders |= name in ("mkdir", "makedirs")
                if name in _IMPORTS:
                    found.imports.update((0, text) for text in _joined(arguments[:1]))
                if name == "run_line_magic" and [*map(_text, arguments[:1])] == ["run"]:
                    found.words.update(f"{word}.py" for each in arguments[1:] for word in _text(each).split())
                if name in _JOINS:
                    for text in _joined(arguments):
                        _add_path(found, text)
                    skipped.update(each for each in arguments if isinstance(each, ast.Constant))
            case ast.JoinedStr(values):
                _add_path(found, "".join(_text(value) or "{}" for value in values))
                skipped.update(values)
            case ast.Constant(str(text)) if node not in skipped:
                _add_path(found, text)
    return found


def _text(node: ast.expr) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _joined(arguments: list[ast.expr]) -> Iterator[str]:
    """Each run of constant strings, as one path."""
    return ("/".join(run) for is_text, run in itertools.groupby(map(_text, arguments), bool) if is_text)


def _add_path(found: References, text: str) -> None:
    if len(text) > MAX_PATH:
        return
    path = text.replace("\\", "/")
    found.paths.add(path)
    if path != text:
        found.backslashed.add(text)
    # A magic's line holds options too.
    for word in (*path.split("/"), *re.split(r"[/\s]", path)):
        found.words.add(word)
        if len(found.patterns) < MAX_PATTERNS and _PATTERN.fullmatch(pattern := _BLANK.sub("*", word)):
            found.patterns.add(pattern)
