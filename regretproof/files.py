"""Reading and writing users' files."""

from __future__ import annotations

import io
import logging
import os
import threading
from pathlib import Path

from regretproof.errors import InputError

MAX_BYTES = 1_000_000

# Tried in this order, after a byte-order mark. Latin-1 takes the five bytes that Windows-1252 leaves undefined.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]

# The decoder logs a warning about lost characters for an empty file.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def decode(data: bytes) -> str:
    """The text of bytes saved as UTF-8, UTF-16 or Windows-1252. Line ends stay as they are."""
    if data.isascii():
        return data.decode()
    from bs4.dammit import UnicodeDammit  # slow to load

    return UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """The text of a user's file, with a newline for each line end, or an error that says why there is none."""
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path}: a file may have at most {limit} bytes")
        return io.StringIO(decode(path.read_bytes()), newline=None).read()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def write_text(path: Path, text: str) -> None:
    """Write text as UTF-8, in the way of `write_bytes`."""
    write_bytes(path, text.encode("utf-8", errors="replace"))


def write_bytes(path: Path, data: bytes) -> None:
    """Leave the old file or the whole new one, whatever interrupts. Its mode is kept, and missing folders are made."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
            path.write_bytes(data)
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".regretproof-{os.getpid()}-{threading.get_native_id()}.tmp")
        try:
            with draft.open("wb") as stream:
                if target.exists():  # before the first byte, so that a private file is never open to others
                    draft.chmod(target.stat().st_mode)
                stream.write(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
