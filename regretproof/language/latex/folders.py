"""Where on disk a document finds the files that it inputs, and the preamble that holds its macros."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from regretproof.errors import InputError
from regretproof.files import read_text

_SUFFIXES = (".tex", ".sty", ".cls")
_MAX_LEVELS = 4  # of folders above the document's own
_MAX_NEIGHBOURS = 40  # the files of one folder among which the main one is sought
_MAX_INPUTS = 200  # that are followed from a main file
_COMMAND = re.compile(r"\\[A-Za-z]+")
_INPUT = re.compile(r"^[^%\n]*\\(?:input|include|subfile)\s*\{([^{}]+)\}", re.M)


def input_places(document: Path, name: str) -> list[Path]:
    """Where the file may lie. TeX looks beside the main file, which may be further up. Only its own kinds are read."""
    folders, name = _folders(document), name if name.endswith(_SUFFIXES) else f"{name}.tex"
    paths = [] if "\0" in name else [folder / name for folder in [document.parent, *folders[1:]]]
    targets = {path: Path(os.path.realpath(path)) for path in paths}
    return [path for path, real in targets.items() if real.suffix in _SUFFIXES and real.is_relative_to(folders[-1])]


def preamble_of(document: Path) -> str | None:
    """That of a main file, beside the document or above it, which inputs it.

    A draft that none inputs takes the preamble beside it which knows most of its commands.
    """
    beside: dict[str, Path] = {}
    for folder in _folders(document) if document.suffix == ".tex" else ():
        with suppress(OSError):
            for main in sorted(islice(folder.glob("*.tex"), _MAX_NEIGHBOURS)):
                with suppress(InputError):
                    preamble, mark, body = read_text(main).partition(r"\begin{document}")
                    if mark and document.resolve() in islice(_inputs(main, body), _MAX_INPUTS):
                        return preamble
                    beside |= {preamble: main} if mark and folder == document.resolve().parent else {}
    return max(beside, key=lambda preamble: _commands_shared(document, beside[preamble], preamble), default=None)


def _commands_shared(document: Path, main: Path, preamble: str) -> int:
    with suppress(InputError):
        texts = [preamble, *map(read_text, islice(_inputs(main, preamble), _MAX_INPUTS))]
        return len(set(_COMMAND.findall(read_text(document))).intersection(_COMMAND.findall("".join(texts))))
    return 0


def _folders(document: Path) -> list[Path]:
    """Its own and those above it, up to the top of its repository."""
    above = list(islice(document.resolve().parents, _MAX_LEVELS + 1))
    top = next((place for place, folder in enumerate(above) if os.path.exists(folder / ".git")), len(above))
    return above[: top + 1]


def _inputs(main: Path, body: str) -> Iterator[Path]:
    waiting, seen = [body], set[Path]()
    while waiting:
        for name in _INPUT.findall(waiting.pop()):
            if (path := next(filter(os.path.isfile, input_places(main, name)), None)) and path not in seen:
                seen.add(path)
                yield path.resolve()
                waiting.append(read_text(path))
