"""Errors that the learner's code met and went on from, and which of them the sandbox may have caused.

This module is loaded in the confined process too.
"""

from __future__ import annotations

import errno
import socket
import traceback
import types
from dataclasses import dataclass

# An import failed, or the sandbox refused something. On the student's own computer the code may take another path.
WALL = "wall"
# A file, an encoding or a library's name is not as the code expects. This too may differ between computers.
MISMATCH = "mismatch"
# A statement at the top of a file failed for any other reason, and was skipped.
SKIPPED = "skipped"

_REFUSALS = (errno.EFBIG, errno.EMFILE, errno.ENOSPC, errno.EROFS, errno.ENOSYS)
_ARRAY_LIBRARIES = ("numpy", "pandas", "scipy")
_MAX_CAUSES = 10


@dataclass(frozen=True)
class Setback:
    kind: str
    message: str
    traceback: str = ""


class Interrupted(BaseException):
    """A statement at the top of a file ran for too long."""


def cause_of(error: BaseException) -> str | None:
    """WALL or MISMATCH, unless the error would be the same on any computer. A library may have wrapped it."""
    link: BaseException | None = error
    cause = None
    for _ in range(_MAX_CAUSES):
        if link is None:
            break
        if isinstance(link, ImportError | PermissionError | MemoryError | socket.gaierror | Interrupted):
            return WALL
        if isinstance(link, OSError) and link.errno in _REFUSALS:
            return WALL
        if _lacks_a_name(link) or isinstance(link, OSError | UnicodeError | SyntaxError):
            cause = MISMATCH
        link = link.__cause__ or link.__context__
    return cause


def _lacks_a_name(error: BaseException) -> bool:
    """Whether a module, or a library's array, lacks something that another release of it may have, such as `np.Inf`."""
    if not isinstance(error, AttributeError):
        return False
    if isinstance(error.obj, types.ModuleType) or type(error.obj).__module__.partition(".")[0] in _ARRAY_LIBRARIES:
        return True
    # A module that explains a removed name does so in a function of this name.
    return any(frame.f_code.co_qualname == "__getattr__" for frame, _ in traceback.walk_tb(error.__traceback__))
