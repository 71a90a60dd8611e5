from __future__ import annotations

import signal
import threading
import webbrowser
from pathlib import Path

import click

from regretproof.cli._grading import trusted_option


@click.command("review")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port to listen on.  [default: a free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@trusted_option
def command(folder: Path, port: int, no_browser: bool, trusted: bool) -> None:
    """Mark a graded class in the browser.

    DIR is the output folder of `grade`. Each decision is saved at once, so Ctrl-C loses nothing.
    """
    from regretproof.sandbox.session import can_confine
    from regretproof.web.server import listening

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listening(folder, port, unconfined=trusted and not can_confine()) as (guard, server):
        click.echo(f"Review at {guard.address}")
        click.echo("The address holds the key, so give it only to those who mark. Ctrl-C stops the server.")
        if not no_browser:  # a browser in the terminal would not return
            threading.Thread(target=webbrowser.open, args=[guard.single_use_address], daemon=True).start()
        server.run()
