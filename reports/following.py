"""A page that an open browser loads again each time that it is rewritten, with no server."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from regretproof.files import write_text
from regretproof.reports.page import with_script


class FollowedPage:
    """Beside the page lies its beacon, a script that names the latest edition. Closing leaves an ordinary page."""

    def __init__(self, path: Path) -> None:
        self._path, self.beacon = path, path.with_name(f"{path.name}.watch.js")
        self._html = self._edition = ""

    def write(self, html: str, notice: str = "") -> None:
        if html != self._html:
            self._html, self._edition = html, str(time.time_ns())
            write_text(
                self._path, with_script(html, "following.js", beacon=quote(self.beacon.name), edition=self._edition)
            )
        self.say(notice)

    def say(self, notice: str) -> None:
        """Show a line in a corner of the page."""
        if self._edition:
            write_text(self.beacon, f"regretproofEdition({json.dumps(self._edition)}, {json.dumps(notice)});\n")

    def close(self) -> None:
        with suppress(OSError):
            self.beacon.unlink()
        if self._html:
            write_text(self._path, self._html)
