"""Where stored proofs lie: a file for each step in the user's cache, and a file for each theorem of the library.

Whatever cannot be read counts as missing, and whatever cannot be written is done without.
"""

from __future__ import annotations

import gzip
import hashlib
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from regretproof.errors import InputError
from regretproof.files import write_bytes
from regretproof.installation import shipped_proofs
from regretproof.prover.stored.options import ProofStore
from regretproof.prover.stored.points import PointRows
from regretproof.prover.stored.transcripts import ProofTranscript

FORMAT = 1  # part of every key, so that entries of another format are never met
SUFFIX = ".json.gz"
MAX_FILE_BYTES = 1_000_000
MAX_UNPACKED_BYTES = 20_000_000
# The cache has sixteen times sixteen folders, and a write prunes its own folder to these limits.
MAX_FOLDER_BYTES = 1_000_000
MAX_FOLDER_FILES = 200

_T = TypeVar("_T")


class StoredProof(Struct, frozen=True, tag="proof"):
    lemmas: tuple[str, ...]  # the theorems that the transcript is supplied with: these by name,
    facts: tuple[int, ...]  # and then givens and earlier results, by the `key` of their claims
    claims: ProofTranscript  # those claims in full, each as an `assume`, for when the file no longer has one
    methods: tuple[str, ...]  # the moves that found it, as a verdict lists them
    transcript: ProofTranscript


class StoredPoint(Struct, frozen=True, tag="point"):
    rows: PointRows


class Postponed(Struct, frozen=True, tag="postponed"):
    """A definition was not shown to have a value before the steps, so the attempt is left until after them."""


StoreEntry = StoredProof | StoredPoint | Postponed


class Shelf:
    """The entries of one theorem."""

    def __init__(self, theorem: str, cache: Path | None = None, bundle: Path | None = None, fresh: bool = False):
        self._theorem, self._cache, self._bundle, self._fresh = theorem, cache, bundle, fresh
        self.keeps = cache is not None  # whether a new proof is worth writing down

    def key(self, *parts: object) -> str:
        text = repr((FORMAT, self._theorem, *parts))
        return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:24]

    def entries(self, key: str) -> Iterator[StoreEntry]:
        """What was kept under the key, the latest first."""
        if self._fresh:
            return
        if self._cache and (entry := _read(_file(self._cache, key), _ENTRY)) is not None:
            with suppress(OSError):
                os.utime(_file(self._cache, key))  # pruning takes the least recently used
            yield entry
        if key in self._shipped:
            yield self._shipped[key]

    def served(self, key: str, entry: StoreEntry) -> None:
        """Hear that an entry was confirmed."""

    def keep(self, key: str, entry: StoreEntry) -> None:
        data = packed(entry)
        if self._cache is None or len(data) > MAX_FILE_BYTES:
            return
        path = _file(self._cache, key)
        with suppress(OSError, InputError):
            self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)  # a proof shows its statement
            if not path.is_file() or path.is_symlink():
                path.unlink(missing_ok=True)  # so that nothing is written through a link or into a pipe
            write_bytes(path, data)
            _prune(path.parent)

    @cached_property
    def _shipped(self) -> Mapping[str, StoreEntry]:
        return read_bundle(self._bundle) if self._bundle else {}


def shelf_in(store: ProofStore, theorem: str, in_library: bool) -> Shelf:
    """An author's changed copy of a library file may replay the original's steps, but a student's answer may not."""
    return Shelf(theorem, store.cache, bundle_of(theorem) if in_library or store.cache else None, store.fresh)


_ENTRY: msgspec.json.Decoder[StoreEntry] = msgspec.json.Decoder(StoreEntry)
_BUNDLE = msgspec.json.Decoder(dict[str, StoreEntry])


def packed(content: StoreEntry | Mapping[str, StoreEntry]) -> bytes:
    return gzip.compress(msgspec.json.encode(content), mtime=0)


def bundle_of(theorem: str) -> Path:
    """The file with the proofs of a theorem of the library."""
    return shipped_proofs() / f"{theorem}{SUFFIX}"


def read_bundle(path: Path) -> Mapping[str, StoreEntry]:
    return _read(path, _BUNDLE) or {}


def _file(cache: Path, key: str) -> Path:
    return cache / key[:2] / f"{key}{SUFFIX}"


def _read(path: Path, decoder: msgspec.json.Decoder[_T]) -> _T | None:
    with suppress(OSError, EOFError, ValueError, zlib.error, msgspec.DecodeError, RecursionError):
        if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
            with gzip.open(path) as stream:
                return decoder.decode(stream.read(MAX_UNPACKED_BYTES))
    return None


def _prune(folder: Path) -> None:
    """Keep the latest files that fit. A draft that a killed process left behind goes in its turn."""
    files = []
    for path in folder.iterdir():
        with suppress(OSError):  # another run may be pruning too
            if path.name.endswith((SUFFIX, ".tmp")):
                files.append((path.stat().st_mtime_ns, path.stat().st_size, path))
    total = 0
    for count, (_, size, path) in enumerate(sorted(files, reverse=True)):
        total += size
        if count >= MAX_FOLDER_FILES or total > MAX_FOLDER_BYTES:
            with suppress(OSError):
                path.unlink()
