"""Bring the library's stored proofs in `proofs/` up to date: `python -m regretproof.bounds.regenerate`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import click

from regretproof.bounds import library
from regretproof.files import write_bytes
from regretproof.installation import shipped_proofs
from regretproof.prover.library import Library
from regretproof.prover.stored.store import SUFFIX, Shelf, StoreEntry, bundle_of, packed, read_bundle
from regretproof.prover.worker_setup import prepare
from regretproof.workers import LazyModule, Workers, report

MAX_SHIPPED_BYTES = 2_000_000
_PASSING = {False: ("proved", "conditional"), True: ("refuted", "undefined")}  # for a theorem, and for an erratum


class GatheredProofs(NamedTuple):
    theorem: str
    passes: bool
    searched: int  # how many of its entries are new
    data: bytes


class _GatheringShelf(Shelf):
    """Gathers just the entries that a check uses, old or new."""

    def __init__(self, theorem: str, fresh: bool) -> None:
        super().__init__(theorem, bundle=bundle_of(theorem), fresh=fresh)
        self.keeps, self.searched = True, 0
        self.gathered: dict[str, StoreEntry] = {}

    def served(self, key: str, entry: StoreEntry) -> None:
        self.gathered[key] = entry

    def keep(self, key: str, entry: StoreEntry) -> None:
        self.gathered[key] = entry
        self.searched += 1


def gather(names: Sequence[str], fresh: bool) -> None:
    """In a worker: check each theorem, and report its bundle and those of the lemmas that it uses."""
    shelves: dict[str, _GatheringShelf] = {}
    lemmas = Library(library.sources(), lambda name, _: shelves.setdefault(name, _GatheringShelf(name, fresh)))
    reported: set[str] = set()
    for name in names:
        lemmas.checked(name)
        for checked in [checked for checked in shelves if checked not in reported]:
            passes = lemmas.checked(checked).result.status in _PASSING[library.theorem(checked).erratum]
            report(GatheredProofs(checked, passes, shelves[checked].searched, packed(shelves[checked].gathered)))
            reported.add(checked)


@click.command()
@click.argument("theorems", nargs=-1, type=click.Choice(list(library.paths())), metavar="[THEOREM]...")
@click.option("--fresh", is_flag=True, help="Search for every proof, even if the stored one replays.")
def main(theorems: tuple[str, ...], fresh: bool) -> None:
    """Store the proofs of these theorems, or of the whole library. A file whose entries all replay is left alone."""
    failed = []

    def write(bundle: GatheredProofs) -> None:
        path = bundle_of(bundle.theorem)
        if not bundle.passes:
            failed.append(bundle.theorem)
        if not path.is_file() or packed(read_bundle(path)) != bundle.data:
            write_bytes(path, bundle.data)
        click.echo(f"{bundle.theorem:<30} {bundle.searched:>3} searched {len(bundle.data):>8} bytes")

    job = LazyModule("regretproof.bounds.regenerate").gather  # the worker cannot import `__main__`
    Workers(prepare).run(partial(job, theorems or list(library.paths()), fresh), progress=write)
    for path in shipped_proofs().glob(f"*{SUFFIX}"):
        if path.name.removesuffix(SUFFIX) not in library.paths():
            path.unlink()
    size = sum(path.stat().st_size for path in shipped_proofs().iterdir())
    click.echo(f"{shipped_proofs()}: {size} bytes")
    if failed:
        raise click.ClickException(f"not certified: {', '.join(failed)}")
    if size > MAX_SHIPPED_BYTES:
        raise click.ClickException(f"the stored proofs may have at most {MAX_SHIPPED_BYTES} bytes")


if __name__ == "__main__":
    main()
