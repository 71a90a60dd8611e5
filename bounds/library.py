"""The theorems that ship with the package: one `ID.proof` each, in a folder named for its section."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.language.plain.prooffile import HIDDEN, ProofFile, read_proof


@cache
def paths() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.rglob("*.proof"))}


@cache
def theorem(name: str) -> ProofFile:
    if name not in paths():
        raise InputError(f"the library has no theorem {name!r}; it has {', '.join(paths())}")
    return read_proof(paths()[name])


def sources(names: Iterable[str] | None = None) -> dict[str, str]:
    """The texts of the theorems, as the prover takes its lemmas. Those not named serve only in the others' proofs."""
    allowed = paths() if names is None else {theorem(name).id for name in names}
    return {name if name in allowed else HIDDEN + name: _source(name) for name in paths()}


@cache
def _source(name: str) -> str:
    return read_text(paths()[name])
