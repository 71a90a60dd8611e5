"""Files in folders and archives, read into memory within limits. Nothing is ever unpacked onto the disk."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import os
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from regretproof.errors import InputError
from regretproof.files import decode

MAX_FILE_BYTES = 20_000_000
MAX_SUBMISSION_BYTES = 60_000_000  # all that is read for one student, archives and their contents alike
MAX_ARCHIVE_FILES = 2_000  # in all of one student's archives together
MAX_NESTING = 3
MAX_NAME = 300  # characters in the name of a file in an archive, with its folders

_SYSTEM = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "site-packages", "node_modules"}
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)
_ZIP_RECORD = b"PK\x01\x02"  # starts each entry of a zip's directory
_TAR_MARK, _TAR_MARK_OFFSET = b"ustar", 257
_DECOMPRESSORS: dict[str, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_TAR_SHORTHANDS = {".tgz": ".gz", ".tbz": ".bz2", ".tbz2": ".bz2", ".txz": ".xz"}
ARCHIVE_SUFFIXES = {".zip", ".tar", *_DECOMPRESSORS, *_TAR_SHORTHANDS}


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
            raise _damaged(error) from None


def _damaged(error: Exception) -> InputError:
    return InputError(f"it is damaged or locked ({getattr(error, 'strerror', None) or error})")


class Allowance:
    """Reads one student's files, and refuses once they add up to too much."""

    def __init__(self) -> None:
        self._bytes_left = MAX_SUBMISSION_BYTES
        self._members_left = MAX_ARCHIVE_FILES

    def read(self, entry: Entry) -> bytes:
        if self._bytes_left < entry.size <= MAX_FILE_BYTES:
            raise InputError(f"the submission has more than {MAX_SUBMISSION_BYTES:,} bytes")
        data = entry.read()
        self._bytes_left -= len(data)
        return data

    def expand(self, stream: io.BufferedIOBase) -> bytes:
        """Read a compressed stream, which does not declare its size. A refused one is charged too."""
        limit = min(self._bytes_left, MAX_FILE_BYTES)
        data = stream.read(limit + 1)
        self._bytes_left -= min(len(data), limit)
        if len(data) > limit:
            raise InputError(f"it expands to more than {limit:,} bytes")
        return data

    def check_members(self, count: int) -> None:
        if count > self._members_left:
            raise InputError(f"a submission's archives may hold at most {MAX_ARCHIVE_FILES:,} files in all")

    def admit_members(self, count: int) -> None:
        self.check_members(count)
        self._members_left -= count


def folder_entries(folder: Path, prefix: str = "") -> Iterator[Entry]:
    """Every file under the folder. A folder that cannot be listed is an entry that refuses to be read."""
    failures: list[OSError] = []
    for root, folders, files in os.walk(folder, onerror=failures.append):
        folders.sort()
        for file in sorted(files + [name for name in folders if os.path.islink(Path(root, name))]):
            path = Path(root, file)
            yield file_entry(path, prefix + path.relative_to(folder).as_posix())
    for failure in failures:
        name = prefix + (Path(failure.filename) / "*").relative_to(folder).as_posix()
        yield _refused(name, f"its folder cannot be listed ({failure.strerror})")


def file_entry(path: Path, name: str) -> Entry:
    try:
        status = path.lstat()
    except OSError as error:
        return _refused(name, str(_damaged(error)))
    if not stat.S_ISREG(status.st_mode):  # a link could point at the solution or at another student's work
        return _refused(name, "it is a link or a device, not a file")
    return Entry(tidy(name), tidy(name), status.st_size, lambda: path.open("rb"))


def _refused(name: str, cause: str) -> Entry:
    return Entry(tidy(name), tidy(name), 0, io.BytesIO, cause)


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
        if not name or name.endswith(("/", "\\")):
            continue
        refusal = ""
        if stat.S_ISLNK(member.external_attr >> 16):
            refusal = "it is a link, not a file"
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile expands other methods without a bound, whatever size the archive declares.
            refusal = "it is compressed by an unusual method; use an ordinary zip"
        yield _member(name, member.file_size, partial(archive.open, member), refusal)


def _tar_entries(data: bytes) -> Iterator[Entry]:
    # The archive lies in memory, and stays open for as long as its entries are in use.
    archive = tarfile.TarFile(fileobj=io.BytesIO(data), encoding="utf-8")
    for member in archive:
        if not member.isdir():
            refusal = "" if member.isfile() else "it is a link or a device, not a file"
            yield _member(member.name, member.size, partial(archive.extractfile, member), refusal)


def _member(name: str, size: int, opener: Callable[[], Any], refusal: str) -> Entry:
    if len(name) > MAX_NAME:
        return _refused(name[:MAX_NAME], f"its name has more than {MAX_NAME} characters")
    name = tidy(name.replace("\\", "/")).removeprefix("./")
    if name.startswith("/") or ".." in name.split("/"):
        refusal = "its path leads outside the archive"
    return Entry(name, name, size, opener, refusal)


def unpacked(entries: Iterable[Entry], allowance: Allowance, depth: int = 0) -> Iterator[Entry]:
    """The entries, with the contents of each archive in its place. One that stays shut is kept, with its refusal."""
    for entry in entries:
        if entry.suffix not in ARCHIVE_SUFFIXES or entry.is_system:
            yield entry
            continue
        try:
            if depth == MAX_NESTING:
                raise InputError(f"archives may nest at most {MAX_NESTING} deep")
            inside = _contents(entry, allowance)
            if not inside:
                raise InputError("the archive is empty")
            allowance.admit_members(len(inside))
        except InputError as error:
            yield replace(entry, refusal=str(error))
            continue
        placed = [replace(member, path=f"{entry.path}/{member.path}", order=entry.order) for member in inside]
        yield from unpacked(placed, allowance, depth + 1)


def _contents(archive: Entry, allowance: Allowance) -> list[Entry]:
    data = allowance.read(archive)
    if archive.suffix == ".zip":
        allowance.check_members(data.count(_ZIP_RECORD))  # before zipfile builds an object for each
        return list(zip_entries(open_zip(io.BytesIO(data))))
    try:
        if decompress := _DECOMPRESSORS.get(_TAR_SHORTHANDS.get(archive.suffix, archive.suffix)):
            data = allowance.expand(decompress(io.BytesIO(data)))
        # A platform may rename hw.tar.gz to hw.tar-1.gz, so the content tells whether it is a tar.
        if archive.suffix in _DECOMPRESSORS and not data.startswith(_TAR_MARK, _TAR_MARK_OFFSET):
            return [_member(archive.name[: -len(archive.suffix)], len(data), partial(io.BytesIO, data), "")]
        return list(islice(_tar_entries(data), MAX_ARCHIVE_FILES + 1))
    except InputError:
        raise
    except _DAMAGE as error:
        raise _damaged(error) from None


def tidy(name: str) -> str:
    """One spelling for accents, and letters for the bytes of a name that is not UTF-8."""
    if not name.isprintable():
        name = "/".join(decode(part.encode(errors="surrogateescape")) for part in name.split("/"))
    return unicodedata.normalize("NFC", name)
