"""Who may reach the app, and what a page of it may do.

The key is the first part of every path. A cookie would not do: a browser sends it to every port of this machine.
"""

from __future__ import annotations

import secrets
import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING

from werkzeug.utils import redirect
from werkzeug.wrappers import Response

if TYPE_CHECKING:
    from _typeshed.wsgi import StartResponse, WSGIApplication, WSGIEnvironment

LOOPBACK = "127.0.0.1"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# For a student's own bytes. Opened by itself, such a file has no origin and runs nothing.
INERT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; sandbox"
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


class Guard:
    def __init__(self, app: WSGIApplication, port: int) -> None:
        self._app, self._key = app, secrets.token_urlsafe(24)
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}
        self.address = f"http://{LOOPBACK}:{port}/{self._key}/"
        # A browser's command line can be read by other users of the machine, so it gets an address that serves once.
        self._ticket, self._ticket_taken = secrets.token_urlsafe(24), threading.Lock()
        self.single_use_address = f"http://{LOOPBACK}:{port}/{self._ticket}"

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        key, _, path = environ["PATH_INFO"].removeprefix("/").partition("/")
        if self._takes_the_ticket(key):
            return redirect(self.address)(environ, start_response)
        if refusal := self._refusal(environ, key):
            return Response(refusal, 403, HEADERS, mimetype="text/plain")(environ, start_response)
        return self._app(environ | {"SCRIPT_NAME": f"/{key}", "PATH_INFO": f"/{path}"}, start_response)

    def _takes_the_ticket(self, offered: str) -> bool:
        is_right = secrets.compare_digest(offered.encode(), self._ticket.encode())
        return is_right and self._ticket_taken.acquire(blocking=False)

    def _refusal(self, environ: WSGIEnvironment, key: str) -> str:
        host, origin = environ.get("HTTP_HOST"), environ.get("HTTP_ORIGIN")
        if host not in self._hosts:
            return f"This server answers only as {' or '.join(sorted(self._hosts))}."
        only_reads = environ["REQUEST_METHOD"] in ("GET", "HEAD")
        if origin != f"http://{host}" and (origin or not only_reads):
            return "This request did not come from a page of this server."
        if not secrets.compare_digest(key.encode(), self._key.encode()):
            return "Open the whole address that `regretproof review` printed. It is a new one each time."
        return ""
