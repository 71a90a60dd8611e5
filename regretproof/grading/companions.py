"""A student's code with the files that it imports or names, in their folders.

Nothing else goes along, so an edit to an unrelated file changes no outcome, and equal answers share one.
"""

from __future__ import annotations

import io
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from regretproof.errors import InputError
from regretproof.grading.answer import MAIN, Answer
from regretproof.grading.archives import Entry
from regretproof.grading.documents import Document, read_document
from regretproof.grading.naming import original_stem
from regretproof.grading.references import References, references_of
from regretproof.grading.submitted import SubmittedFile
from regretproof.sandbox.bundle import CODE_SUFFIXES

MAX_CONFIGURATION = 100_000  # bytes of a data file that is searched for the names of others
MAX_OUTPUT_FOLDERS = 10

_FILE_IN_FOLDER = re.compile(r"(?:\./)?((?:[\w-]+/)+)[\w{}-]+\.[a-z]+")


def with_companions(
    home: SubmittedFile, files: list[SubmittedFile], handout: Mapping[str, bytes], rivals: Iterable[SubmittedFile]
) -> tuple[Answer, list[SubmittedFile]]:
    """The answer whose class is in `home`, and the student's other files that are part of it.

    The files of the handout lie beside the code, unless the student has one of the name.
    `rivals` define the class too.
    """
    own = _by_path(home, files)
    folder = PurePosixPath(home.entry.name).parent
    names = {path.name for path in own}
    given = {folder / name: _handed_out(name, data) for name, data in handout.items() if name not in names}
    gathering = _Gathering(home, given | own)
    used = [file for path, file in gathering.needed.items() if file is not home and path not in given]
    if any(rival not in used for rival in rivals):
        gathering.doubts.add("another file defines the class too")
    return gathering.answer(), used


class _Gathering:
    def __init__(self, home: SubmittedFile, files: dict[PurePosixPath, SubmittedFile]) -> None:
        self.needed: dict[PurePosixPath, SubmittedFile] = {}  # by the path under which the code looks for it
        self._home, self._place = home, _without_copy_mark(PurePosixPath(home.entry.name))
        self.doubts: set[str] = set()
        self._seen = References()  # of all the code so far
        self._files = files
        self._starts: defaultdict[str, set[PurePosixPath]] = defaultdict(set)  # the folders that hold each name
        for path in files:
            for each in (path, *path.parents[:-1]):
                self._starts[each.name.removesuffix(".py")].add(each.parent)
        self._pending = [(self._place, home)]
        while self._pending:
            self._follow(*self._pending.pop())

    def answer(self) -> Answer:
        others = {path: file for path, file in sorted(self.needed.items()) if file is not self._home}
        root = self._root(others)
        modules = tuple(
            (str(path.relative_to(root)), file.document.code)
            for path, file in others.items()
            if path.suffix in CODE_SUFFIXES
        )
        data = tuple(
            (str(path.relative_to(root)), file.data)
            for path, file in others.items()
            if path.suffix not in CODE_SUFFIXES
        )
        is_named = self._place in self.needed or (data and self._seen.knows_its_place)
        place = self._place if is_named or self._place.name == "__init__.py" else self._place.with_name(MAIN)
        path, folder = str(place.relative_to(root)), str(self._working_folder(root).relative_to(root))
        data += tuple(self._under_windows_names(folder, dict(data)))
        data += tuple((f"{name}/.keep", b"") for name in self._folders_for_output(root / folder, root))
        return Answer(self._home.document.code, modules, data, path, folder, tuple(sorted(self.doubts)))

    def _follow(self, place: PurePosixPath, file: SubmittedFile) -> None:
        if file is not self._home and place.suffix not in CODE_SUFFIXES:
            if len(file.data) <= MAX_CONFIGURATION:
                self._take(path for path in self._files if path.suffix and path.name.encode() in file.data)
            return
        found = references_of(file.document.code)
        self._seen.paths |= found.paths
        self._seen.backslashed |= found.backslashed
        self._seen.words |= found.words | {part for _, name in found.imports for part in name.split(".")}
        self._seen.makes_folders |= found.makes_folders
        self._seen.knows_its_place |= found.knows_its_place
        for level, name in sorted(found.imports):
            self._take(self._modules(place.parent, level, name.split(".")))
        # Windows and macOS find a file whatever the case of its name.
        spellings = {word.casefold(): word for word in sorted(found.words)}
        for path in list(self._files):
            in_listed_folder = found.lists_folders and not found.words.isdisjoint(path.parent.parts[-1:])
            if path.name in found.words or found.matches(path.name) or in_listed_folder:
                self._take([path])
            elif path.suffix and (spelling := spellings.get(path.name.casefold())):
                self._files.setdefault(path.with_name(spelling), self._files[path])
                self._take([path.with_name(spelling)])

    def _modules(self, folder: PurePosixPath, level: int, parts: list[str]) -> Iterator[PurePosixPath]:
        """The files that an import may run. An absolute one may start from any folder, as `sys.path` can."""
        if not level and (parts[0] in sys.stdlib_module_names or parts[0] == "numpy"):
            rival = self._files.get(folder / f"{parts[0]}.py")
            if rival and rival is not self._home and rival.document.code.strip():
                self.doubts.add(f"{parts[0]}.py has the name of a library, which was imported in its place")
            return
        if level:
            packages = [folder, *folder.parents][:level]
            yield from (package / "__init__.py" for package in packages)
            starts = {packages[-1]}
        else:
            starts = self._starts[parts[0]]
        for start in sorted(starts):
            for part in parts:
                if part == "*":  # `__all__` may name any module of the package
                    yield from (path for path in self._files if path.parent == start and path.suffix == ".py")
                yield start / f"{part}.py"
                start /= part
                yield start / "__init__.py"

    def _take(self, paths: Iterable[PurePosixPath]) -> None:
        for path in list(paths):
            file = self._files.get(path)
            if file is None or path in self.needed:
                continue
            is_lost = (
                file.error if path.suffix in CODE_SUFFIXES else len(file.data) < file.entry.size or file.entry.refusal
            )
            if is_lost:
                self.doubts.add(f"{path.name} was not read: {file.error}")
                continue
            self.needed[path] = file
            if file is not self._home:
                self._pending.append((path, file))

    def _under_windows_names(self, folder: str, data: dict[str, bytes]) -> Iterator[tuple[str, bytes]]:
        """Outside Windows a backslash is part of a name, so a path written with those gets a copy of its file."""
        for text in sorted(self._seen.backslashed):
            target = posixpath.normpath(posixpath.join(folder, text.replace("\\", "/")))
            if target in data and "/" not in text and not text.startswith("\\"):
                yield posixpath.normpath(posixpath.join(folder, text)), data[target]

    def _folders_for_output(self, folder: PurePosixPath, root: PurePosixPath) -> list[PurePosixPath]:
        """Such as `logs` for `logs/run.log`. An empty folder does not survive an upload, and old logs are dropped."""
        if self._seen.makes_folders:
            return []
        named = {folder / match[1] for path in self._seen.paths if (match := _FILE_IN_FOLDER.fullmatch(path))}
        present = {parent for path in self.needed for parent in path.parents}
        return [path.relative_to(root) for path in sorted(named - present)[:MAX_OUTPUT_FOLDERS]]

    def _root(self, others: Iterable[PurePosixPath]) -> PurePosixPath:
        """The deepest folder that holds everything, and every folder that the code names."""
        root = PurePosixPath()
        for parts in zip(*(path.parent.parts for path in (self._place, *others)), strict=False):
            if len(set(parts)) > 1 or (others and parts[0] in self._seen.words):
                break
            root /= parts[0]
        return root

    def _working_folder(self, root: PurePosixPath) -> PurePosixPath:
        """The folder, from the code's own upwards, in which most of its relative paths lead somewhere."""
        targets = {str(each) for path in self.needed for each in (path, *path.parents[:-1])}
        paths = self._seen.paths - {"", ".", ".."}

        def hits(folder: PurePosixPath) -> int:
            return sum(posixpath.normpath(f"{folder}/{path}") in targets for path in paths)

        return max((folder for folder in self._place.parents if folder.is_relative_to(root)), key=hits)


def _by_path(home: SubmittedFile, files: list[SubmittedFile]) -> dict[PurePosixPath, SubmittedFile]:
    """Each file under its own name, and under the name that it had before a platform marked it as a copy."""

    def archive(file: SubmittedFile) -> str:
        return file.entry.path.removesuffix(file.entry.name)

    def rank(file: SubmittedFile) -> tuple[bool, int, bool, bool]:
        return file is home, file.entry.order, archive(file) == archive(home), original_stem(file.stem) == file.stem

    by_path = {}
    for file in sorted(files, key=rank):
        path = PurePosixPath(file.entry.name)
        if path.name and not path.is_absolute() and ".." not in path.parts:
            by_path[path] = by_path[_without_copy_mark(path)] = file
    return by_path


def _handed_out(name: str, data: bytes) -> SubmittedFile:
    entry, document, error = Entry(name, name, len(data), lambda: io.BytesIO(data)), Document(), ""
    if entry.suffix in CODE_SUFFIXES:
        try:
            document = read_document(entry.suffix, data)
        except InputError as refusal:
            error = str(refusal)
    return SubmittedFile(entry, document, error, "", data)


def _without_copy_mark(path: PurePosixPath) -> PurePosixPath:
    return path.with_stem(original_stem(path.stem) or path.stem)
