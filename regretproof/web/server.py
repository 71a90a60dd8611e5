"""The app on a port of this machine."""

from __future__ import annotations

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from waitress.server import create_server

from regretproof.errors import InputError
from regretproof.reports.mathfont import whole_font
from regretproof.web.app import MAX_REQUEST_BYTES, create_app
from regretproof.web.desk import Desk
from regretproof.web.guard import LOOPBACK, Guard

THREADS = 8  # pages of a PDF are drawn while the next answer is asked for


class Serving(NamedTuple):
    guard: Guard  # which has the addresses
    server: Any  # `run` serves until Ctrl-C


@contextmanager
def listening(folder: Path, port: int, unconfined: bool = False) -> Iterator[Serving]:
    """With port 0, a free one is taken."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error.strerror}. Choose another with --port") from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    with listener, closing(Desk(folder, unconfined)) as desk:
        guard = Guard(create_app(desk), listener.getsockname()[1])
        server = create_server(guard, sockets=[listener], threads=THREADS, max_request_body_size=MAX_REQUEST_BYTES)
        threading.Thread(target=whole_font, daemon=True).start()  # it is kept, and takes a second
        with closing(server):
            yield Serving(guard, server)
