"""Copies of all that `grade` was given, so that the output folder can be reviewed by itself, on any machine.

Each file lies in `originals/` under the digest of its bytes. The store tells which is which.
"""

from __future__ import annotations

import hashlib
import io
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from regretproof.errors import InputError
from regretproof.files import write_bytes
from regretproof.grading.archives import Entry
from regretproof.grading.assignment import Assignment, read_assignment
from regretproof.grading.assignmentcopy import written_out
from regretproof.grading.marking import Solutions, with_solutions
from regretproof.grading.platforms import Download, Submission
from regretproof.grading.rosters import Roster, read_roster
from regretproof.grading.store import Store
from regretproof.schema.codec import decode, encode

FOLDER = "originals"
MAX_KEPT_BYTES = 150_000_000  # of one student. A scan that is too large to judge can still be looked at

_DIGEST = re.compile(r"[0-9a-f]{64}")


@dataclass(frozen=True)
class _CopiedFile:
    path: str
    name: str
    size: int
    refusal: str
    order: int
    digest: str  # empty if it was not copied


@dataclass(frozen=True)
class _CopiedSubmission:
    student: str
    ids: tuple[str, ...]
    late: bool
    files: list[_CopiedFile]
    name: str
    return_as: str
    may_have_extension: bool
    digest: str


@dataclass(frozen=True)
class Inventory:
    assignment: dict[str, str]  # the digest of each file, by its path
    solutions: Solutions
    platform: str
    submissions: list[_CopiedSubmission]
    strays: list[tuple[str, str]]
    tells_lateness: bool


@dataclass(frozen=True)
class KeptRoster:
    name: str
    digest: str
    column: str | None


class Originals:
    def __init__(self, out: Path, store: Store) -> None:
        self._folder, self._store = out / FOLDER, store

    def copy(self, assignment: Assignment, solutions: Solutions, download: Download) -> Inventory:
        """The copies count only once they are `commit`ted."""
        files = {path: self._copied(data) for path, data in written_out(assignment, secrets=True).items()}
        submissions = [
            _CopiedSubmission(
                each.student,
                each.ids,
                each.late,
                list(self._copied_files(each.files)),
                each.name,
                each.return_as,
                each.may_have_extension,
                each.digest,
            )
            for each in download.submissions
        ]
        return Inventory(files, solutions, download.platform, submissions, download.strays, download.tells_lateness)

    def commit(self, inventory: Inventory) -> None:
        self._store.set_fact("originals", encode(inventory))
        self._store.set_fact("runs", self.runs() + 1)

    def runs(self) -> int:
        """How often the class has been graded into this folder."""
        return self._store.fact("runs") or 0

    def keep_roster(self, name: str, data: bytes | None, column: str | None) -> None:
        self._store.set_fact("roster", None if data is None else encode(KeptRoster(name, self._copied(data), column)))

    def remove_unused(self, inventory: Inventory) -> None:
        used = {*inventory.assignment.values(), *(f.digest for each in inventory.submissions for f in each.files)}
        used |= {roster.digest} if (roster := self.kept_roster()) else set()
        for path in self._folder.iterdir():
            if _DIGEST.fullmatch(path.name) and path.name not in used:
                path.unlink(missing_ok=True)

    def reopen(self) -> tuple[Assignment, Solutions, Download]:
        with self._store.explained():
            inventory = decode(self._store.fact("originals"), Inventory)
        with tempfile.TemporaryDirectory(prefix="regretproof-") as scratch:
            for name, digest in inventory.assignment.items():
                if not (path := Path(scratch, name).resolve()).is_relative_to(Path(scratch).resolve()):
                    raise InputError(f"{self._folder}: the path {name!r} leads outside the assignment")
                write_bytes(path, self._read(digest))
            assignment = with_solutions(read_assignment(Path(scratch, "assignment.toml")), inventory.solutions)
        submissions = [self._submission(each) for each in inventory.submissions]
        download = Download(inventory.platform, submissions, inventory.strays, inventory.tells_lateness)
        return assignment, inventory.solutions, download

    def kept_roster(self) -> KeptRoster | None:
        with self._store.explained():
            return decode(text, KeptRoster) if (text := self._store.fact("roster")) else None

    def roster(self, assignment: Assignment) -> Roster | None:
        if kept := self.kept_roster():
            return roster_from(kept.name, self._read(kept.digest), assignment, kept.column)
        return None

    def _copied_files(self, entries: list[Entry]) -> Iterator[_CopiedFile]:
        room = MAX_KEPT_BYTES
        for entry in entries:
            digest, refusal = "", entry.refusal
            try:
                data = b"" if entry.is_system else entry.read(room)
            except InputError as error:
                refusal = str(error)
            else:
                digest, room = self._copied(data), room - len(data)
            yield _CopiedFile(entry.path, entry.name, entry.size, refusal, entry.order, digest)

    def _copied(self, data: bytes) -> str:
        path = self._folder / hashlib.sha256(data).hexdigest()
        with suppress(OSError):
            if path.stat().st_size == len(data):
                return path.name
        write_bytes(path, data)
        return path.name

    def _submission(self, copy: _CopiedSubmission) -> Submission:
        files = [
            Entry(each.path, each.name, each.size, partial(self._open, each.digest), each.refusal, each.order)
            for each in copy.files
        ]
        submission = Submission(
            copy.student, copy.ids, copy.late, files, copy.name, copy.return_as, copy.may_have_extension
        )
        submission.digest = copy.digest
        return submission

    def _open(self, digest: str) -> io.BytesIO:
        return io.BytesIO(self._read(digest))

    def _read(self, digest: str) -> bytes:
        path = self._folder / digest
        if not _DIGEST.fullmatch(digest) or not path.is_file():
            raise InputError(f"a file is missing from {self._folder}; run `regretproof grade` again to restore it")
        return path.read_bytes()


def roster_from(name: str, data: bytes, assignment: Assignment, column: str | None) -> Roster:
    """A roster that is no file on this machine. Messages call it by its name."""
    with tempfile.TemporaryDirectory(prefix="regretproof-") as scratch:
        path = Path(scratch, "roster")
        write_bytes(path, data)
        try:
            return replace(read_roster(path, assignment, column), path=Path(name))
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
