"""A PDF that TeX made, read back into LaTeX. The result is a guess, so it serves only to propose a mark."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache, partial

from regretproof.errors import InputError
from regretproof.workers import LazyModule, LostError, Workers

MAX_BYTES = 5_000_000  # a larger file is a scan, or mostly pictures
SECONDS = 30

_prose = LazyModule("regretproof.grading.printed.prose")
_READERS = Workers(_prose.start)  # a malformed file may hang its reader, or exhaust its memory


@lru_cache(maxsize=4)
def transcript(data: bytes) -> str:
    """Empty if the file holds no text that can be read."""
    if len(data) <= MAX_BYTES and data.startswith(b"%PDF") and b"endobj" in data:
        with suppress(LostError, InputError):
            return str(_READERS.run(partial(_prose.latex_of, data), SECONDS))
    return ""
