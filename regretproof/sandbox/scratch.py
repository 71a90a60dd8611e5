"""The private folder of one learner's process: a copy of its files, in which it may also write."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from regretproof.sandbox.bundle import Bundle
from regretproof.sandbox.calls import FILES, HOME, SCRATCH_BYTES

MAX_NEW_FILES = 2000


class Scratch:
    def __init__(self, bundle: Bundle) -> None:
        self._outer = Path(tempfile.mkdtemp(prefix="regretproof-")).resolve()
        self.canary = self._outer / "canary"  # a file just outside, which the learner must be unable to read
        self.path = self._outer / "private"
        try:
            self.canary.touch()
            (self.path / HOME).mkdir(parents=True)
            for name, content in bundle.files.items():
                (self.path / FILES / name).parent.mkdir(parents=True, exist_ok=True)
                (self.path / FILES / name).write_bytes(content)
            self._given = list(self._sizes())
        except OSError:
            self.remove()
            raise

    def overflows(self, pid: int) -> bool:
        """Whether that process has written too much, or has made a folder that cannot be measured."""
        files, size = -len(self._given), self._deleted_bytes(pid) - sum(self._given)
        try:
            for each in self._sizes():
                files, size = files + 1, size + each
                if files > MAX_NEW_FILES:
                    return True
        except OSError:
            return True
        return size > SCRATCH_BYTES

    def remove(self) -> None:
        """Each folder is moved to the top before it is emptied, so that no depth of nesting can defeat this."""
        pending, moved = [self.path], 0
        with contextlib.suppress(OSError):
            self.canary.unlink(missing_ok=True)
            while pending:
                folder = pending.pop()
                for entry in list(os.scandir(folder)):
                    if entry.is_dir(follow_symlinks=False):
                        os.chmod(entry, 0o700)
                        moved += 1
                        pending.append(Path(entry).rename(self._outer / str(moved)))
                    else:
                        os.unlink(entry)
                folder.rmdir()
            self._outer.rmdir()

    def _sizes(self) -> Iterator[int]:
        pending = [str(self.path)]
        while pending:
            # The learner may delete a file while it is being counted.
            with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(pending.pop()) as entries:
                for entry in entries:
                    with contextlib.suppress(FileNotFoundError):
                        yield entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)

    def _deleted_bytes(self, pid: int) -> int:
        """A deleted file keeps its room while it is open or mapped. A mapped one counts as half of the limit."""
        size = 0
        with contextlib.suppress(OSError):  # only Linux tells
            for link in Path(f"/proc/{pid}/fd").iterdir():
                with contextlib.suppress(FileNotFoundError):
                    status = link.stat()
                    if not status.st_nlink and link.readlink().is_relative_to(self.path):
                        size += status.st_size
            for line in Path(f"/proc/{pid}/maps").read_bytes().split(b"\n"):
                if line.endswith(b"(deleted)") and bytes(self.path) in line:
                    size += SCRATCH_BYTES // 2
        return size
