"""Reading and writing users' text files."""

from __future__ import annotations

import os
from pathlib import Path

from regretproof.errors import InputError

MAX_BYTES = 1_000_000


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """The text of a user's file, or an error that says why there is none."""
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path}: a file may have at most {limit} bytes")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8; save the file as UTF-8") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def write_text(path: Path, text: str) -> None:
    """Leave the old file or the whole new one, whatever interrupts. Missing folders are made."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
            path.write_text(text, encoding="utf-8", errors="replace")
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".regretproof-{os.getpid()}.tmp")
        try:
            draft.write_text(text, encoding="utf-8", errors="replace")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
