"""A file that lets the learner's process play many rounds in one turn, and still see none of them early.

Each round is a record: what is shown, a blank for the prediction, and the answer. The learner's process can only read
and write at the file's position, which moves one way. So it reaches an answer only by passing the blank before it, and
cannot go back. A blank that it skips holds NaN, which no game allows.
"""

from __future__ import annotations

import mmap
import os
import sys
import tempfile
from typing import IO

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.sandbox.calls import SCRATCH_BYTES, TAPE_BYTES, column_of, record

# The tape ends at the largest size that a learner's file may have, so nothing can be written past it. Windows has no
# such limit, and would fill the gap with zeros.
_OFFSET = 0 if sys.platform == "win32" else SCRATCH_BYTES - TAPE_BYTES


class Tape:
    """The referee's end. Between turns the position is at the end of the file."""

    def __init__(self) -> None:
        try:
            self.file = _blank_file("/dev/shm")  # writing there costs half of what it does on a disk
        except OSError:
            self.file = _blank_file(None)
        self._memory = mmap.mmap(self.file.fileno(), TAPE_BYTES, offset=_OFFSET)

    def close(self) -> None:
        self._memory.close()
        self.file.close()

    def position(self) -> int:
        return os.lseek(self.file.fileno(), 0, os.SEEK_CUR) - _OFFSET

    def load(self, shown: tuple[Array, ...], shape: tuple[int, ...], answers: tuple[Array, ...], rounds: int) -> int:
        """Put on as many of these rounds as there is room for, and count them. The last one ends the file."""
        self._record = record([*map(column_of, shown), ("d", shape), *map(column_of, answers)])
        self._blank, self._answer_bytes = len(shown), record([*map(column_of, answers)]).itemsize
        self._rounds = min(rounds, TAPE_BYTES // self._record.itemsize)
        self._start = TAPE_BYTES - self._rounds * self._record.itemsize
        for index, values in enumerate([*shown, None, *answers]):
            self._column(index)[...] = np.nan if values is None else values[: self._rounds]
        os.lseek(self.file.fileno(), _OFFSET + self._start, os.SEEK_SET)
        return self._rounds

    def unload(self) -> Array:
        """The predictions of the rounds whose blanks were passed."""
        passed = self.position() - self._start
        os.lseek(self.file.fileno(), 0, os.SEEK_END)
        rounds = (passed + self._answer_bytes) // self._record.itemsize
        return self._column(self._blank)[:rounds].copy()

    def _column(self, index: int) -> Array:
        records = np.ndarray(self._rounds, self._record, self._memory, self._start)
        column: Array = records[(self._record.names or ())[index]]
        return column


def _blank_file(folder: str | None) -> IO[bytes]:
    """It has no name, and no holes where it is mapped: on a full disk, touching one would end this process."""
    file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 - the tape closes it
    file.seek(_OFFSET)
    file.write(bytes(TAPE_BYTES))
    file.flush()
    return file
