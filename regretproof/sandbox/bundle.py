"""The files of a learner, as they will lie in its scratch folder."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from regretproof.errors import InputError
from regretproof.sandbox.notebooks import notebook_cells, notebook_code
from regretproof.sandbox.source import module_code

MAX_FILE_BYTES = 20_000_000  # a notebook holds its plots too
MAX_BUNDLE_BYTES = 60_000_000
MAX_FILES = 300
CODE_SUFFIXES = (".py", ".ipynb")


@dataclass(frozen=True)
class Bundle:
    files: Mapping[str, bytes]  # by relative path, with `/` between folders
    main: str  # the one that defines the class
    folder: str = "."  # the working folder
    origin: Path | None = None  # where the main file came from, if it was read from the disk
    helpers: Sequence[Path] = ()  # and the other files or folders


def read_bundle(path: Path, helpers: Sequence[Path] = ()) -> Bundle:
    """A file, with further files or folders that keep their places around it."""
    main = Path(os.path.abspath(path))
    contents = {main: _content(path, is_code=True)}
    for helper in (file for each in helpers for file in _files_of(each)):
        contents.setdefault(Path(os.path.abspath(helper)), _content(helper, helper.suffix in CODE_SUFFIXES))
        if len(contents) > MAX_FILES or sum(map(len, contents.values())) > MAX_BUNDLE_BYTES:
            raise InputError(f"{helper}: a learner may have {MAX_FILES} files, of {MAX_BUNDLE_BYTES:,} bytes in all")
    try:
        root = Path(os.path.commonpath([file.parent for file in contents]))
    except ValueError:
        raise InputError(f"{path}: its helpers must be on the same drive") from None
    if root / "__init__.py" in contents:  # a package keeps its name
        root = root.parent
    files = {file.relative_to(root).as_posix(): content for file, content in contents.items()}
    folder = Path.cwd() if Path.cwd().is_relative_to(root) and main.is_relative_to(Path.cwd()) else main.parent
    return Bundle(files, main.relative_to(root).as_posix(), folder.relative_to(root).as_posix(), path, helpers)


def _files_of(helper: Path) -> Iterator[Path]:
    """Hidden files, caches and links in a folder are left out."""
    if not helper.is_dir():
        yield helper
    for parent, folders, names in os.walk(helper):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.is_file() and not path.is_symlink())


def _content(path: Path, is_code: bool) -> bytes:
    """The code of a module or a notebook is read as the grader reads it."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"a learner's file may have at most {MAX_FILE_BYTES:,} bytes")
        data = path.read_bytes()
        if not is_code:
            return data
        return (notebook_code(notebook_cells(data)) if path.suffix.lower() == ".ipynb" else module_code(data)).encode()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
