"""Finding a witness's files after their folder has been moved or copied, perhaps to another system."""

from __future__ import annotations

import os
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath


class Move:
    """A witness that was saved in the folder `saved`, if that is known, now lies in `now`."""

    def __init__(self, saved: str | None, now: Path) -> None:
        self._saved, self._now = None if saved is None else _pure(saved), Path(os.path.abspath(now))

    def of(self, recorded: str) -> str:
        """The file that has moved with the witness; else the one at its old place; else one of its name nearby.

        A relative path is left as it is.
        """
        path = _pure(recorded)
        if not path.is_absolute():
            return recorded
        places = [Path(recorded), *(self._now.joinpath(*path.parts[start:]) for start in range(1, len(path.parts)))]
        if self._saved and (shared := [each for each in path.parents if self._saved.is_relative_to(each)]):
            upwards = [os.pardir] * len(self._saved.relative_to(shared[0]).parts)
            places.insert(0, Path(os.path.normpath(self._now.joinpath(*upwards, *path.relative_to(shared[0]).parts))))
        return next((str(place) for place in places if os.path.exists(place)), recorded)


def _pure(text: str) -> PurePath:
    return PureWindowsPath(text) if PureWindowsPath(text).drive else PurePosixPath(text)
