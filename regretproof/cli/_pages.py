"""The page that a command writes with --html, once or after each save."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from regretproof.cli import _watching
from regretproof.errors import InputError
from regretproof.files import write_text

if TYPE_CHECKING:
    from regretproof.reports.following import FollowedPage

html_option = click.option(
    "--html", type=click.Path(dir_okay=False, path_type=Path), help="Write a page that shows the text with its marks."
)


class PageOutput:
    """With no path, it writes nothing."""

    def __init__(self, path: Path | None, inputs: Iterable[Path], watch: bool = False) -> None:
        if path and path.exists() and any(map(path.samefile, inputs)):
            raise InputError(f"--html would overwrite {path}, which is to be read; name another file")
        self._path, self._watch = path, watch
        self._followed: FollowedPage | None = None
        if path and watch:
            from regretproof.reports import following

            self._followed = following.FollowedPage(path)

    @property
    def files(self) -> list[Path]:
        """Those that it writes."""
        return [path for path in (self._path, self._followed.beacon if self._followed else None) if path]

    def write(self, html: Callable[[], str], notice: str = "") -> None:
        if self._followed:
            self._followed.write(html(), notice)
        elif self._path:
            write_text(self._path, html())

    def run(self, work: Callable[[], None], watched: Callable[[], Iterable[Path]]) -> None:
        """Once, or under --watch until Ctrl-C."""
        if not self._watch:
            work()
            return
        own = {path.resolve() for path in self.files}
        try:
            _watching.watch(
                lambda: [path for path in watched() if path.resolve() not in own], lambda: self._telling_the_page(work)
            )
        finally:
            if self._followed:
                self._followed.close()

    def _telling_the_page(self, work: Callable[[], None]) -> None:
        say = self._followed.say if self._followed else lambda notice: None
        say("Checking the change")
        try:
            work()
        except InputError as error:
            say(f"Error: {error}")
            raise
