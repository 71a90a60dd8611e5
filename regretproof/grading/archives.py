"""Files in folders and zip archives, read into memory within limits. Nothing is ever unpacked onto the disk."""

from __future__ import annotations

import io
import lzma
import os
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from regretproof.errors import InputError

MAX_FILE_BYTES = 20_000_000
MAX_SUBMISSION_BYTES = 60_000_000  # all that is read for one student, archives and their contents alike
MAX_ARCHIVE_FILES = 2_000
MAX_NESTING = 3

_SYSTEM = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "site-packages", "node_modules"}
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class Entry:
    """A file that has not been read yet."""

    path: str  # where it lies in the download, for the account of files
    name: str  # the student's own name for it, with their folders
    size: int
    opener: Callable[[], io.BufferedIOBase]
    refusal: str = ""  # why it will not be read
    order: int = 0  # grows with the time of upload, where the platform tells

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def is_system(self) -> bool:
        parts = self.name.lower().split("/")
        return any(part in _SYSTEM or (part.startswith((".", "~$")) and part not in (".", "..")) for part in parts)

    def read(self, limit: int = MAX_FILE_BYTES) -> bytes:
        if self.refusal:
            raise InputError(self.refusal)
        if self.size > limit:
            raise InputError(f"it has {self.size:,} bytes, and the limit is {limit:,}")
        try:
            with self.opener() as stream:
                return stream.read(self.size + 1)  # the extra byte makes zipfile verify its checksum
        except _DAMAGE as error:
            raise InputError(f"it is damaged or locked ({getattr(error, 'strerror', None) or error})") from None


class Allowance:
    """Reads one student's files, and refuses once they add up to too much."""

    def __init__(self) -> None:
        self._left = MAX_SUBMISSION_BYTES

    def read(self, entry: Entry) -> bytes:
        if self._left < entry.size <= MAX_FILE_BYTES:
            raise InputError(f"the submission has more than {MAX_SUBMISSION_BYTES:,} bytes")
        data = entry.read()
        self._left -= len(data)
        return data


def folder_entries(folder: Path, prefix: str = "") -> Iterator[Entry]:
    for root, folders, files in os.walk(folder):
        folders.sort()
        for file in sorted(files + [name for name in folders if Path(root, name).is_symlink()]):
            path = Path(root, file)
            yield file_entry(path, prefix + path.relative_to(folder).as_posix())


def file_entry(path: Path, name: str) -> Entry:
    # A link could point at the solution or at another student's work.
    status = path.lstat()
    refusal = "" if stat.S_ISREG(status.st_mode) else "it is a link or a device, not a file"
    return Entry(tidy(name), tidy(name), status.st_size, lambda: path.open("rb"), refusal)


def open_zip(source: Path | io.BytesIO) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except _DAMAGE as error:
        raise InputError(f"it is not a readable zip archive ({error})") from None


def zip_entries(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & 0x800:
            with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so
                name = name.encode("cp437").decode()
        name = tidy(name.replace("\\", "/")).removeprefix("./")
        if not name or name.endswith("/"):
            continue
        refusal = ""
        if name.startswith("/") or ".." in name.split("/"):
            refusal = "its path leads outside the archive"
        elif stat.S_ISLNK(member.external_attr >> 16):
            refusal = "it is a link, not a file"
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile expands other methods without a bound, whatever size the archive declares.
            refusal = "it is compressed by an unusual method; use an ordinary zip"
        yield Entry(name, name, member.file_size, partial(archive.open, member), refusal)  # type: ignore[arg-type]


def unpacked(entries: Iterable[Entry], allowance: Allowance, depth: int = 0) -> Iterator[Entry]:
    """The entries, with the contents of each zip in its place. A zip that stays shut is kept, with its refusal."""
    for entry in entries:
        if entry.suffix != ".zip" or entry.is_system:
            yield entry
            continue
        try:
            if depth == MAX_NESTING:
                raise InputError(f"archives may nest at most {MAX_NESTING} deep")
            archive = open_zip(io.BytesIO(allowance.read(entry)))
            if len(archive.infolist()) > MAX_ARCHIVE_FILES:
                raise InputError(f"an archive may hold at most {MAX_ARCHIVE_FILES:,} files")
            inside = list(zip_entries(archive))
            if not inside:
                raise InputError("the archive is empty")
        except InputError as error:
            yield replace(entry, refusal=str(error))
            continue
        placed = [replace(member, path=f"{entry.path}/{member.path}", order=entry.order) for member in inside]
        yield from unpacked(placed, allowance, depth + 1)


def tidy(name: str) -> str:
    """One spelling for accents, and no bytes that a UTF-8 report could not hold."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())
