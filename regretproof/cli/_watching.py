"""Doing a command's work again each time that one of its files is saved."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import click

from regretproof.errors import InputError

POLL_SECONDS = 0.2

_Stamps = dict[Path, tuple[int, ...]]


def watch(files: Callable[[], Iterable[Path]], work: Callable[[], object]) -> None:
    """Call `work` now and after each change, until Ctrl-C. `files` is asked anew each time, so it may find new ones.

    It polls, which also works on network drives and with editors that replace a file to save it.
    """
    with suppress(KeyboardInterrupt):
        stamps = _stamps(files())
        while True:
            try:
                work()
            except (InputError, OSError) as error:
                if isinstance(error, BrokenPipeError):
                    raise
                click.secho(f"Error: {error}", fg="red", err=True)
            click.secho("\nWatching for changes. Press Ctrl-C to stop.", dim=True, err=True)
            stamps = _after_a_change(files, stamps)  # against those from before the work, so that no save is missed
            click.echo(f"\nChanged at {time.strftime('%H:%M:%S')}", err=True)


def _after_a_change(files: Callable[[], Iterable[Path]], before: _Stamps) -> _Stamps:
    """Wait until the files differ and have stood still for a moment, since a save may take several writes."""
    last = before
    while True:
        time.sleep(POLL_SECONDS)
        now = _stamps(files())
        if now == last != before:
            return now
        last = now


def _stamps(paths: Iterable[Path]) -> _Stamps:
    stamps: _Stamps = {}
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
    return stamps
