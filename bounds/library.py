"""The theorems that ship with the package: one `ID.proof` each, in a folder named for its section."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from regretproof.errors import InputError
from regretproof.installation import shipped_theorems
from regretproof.language.plain.prooffile import HIDDEN, ProofFile, parse_proof, written_out


def paths() -> dict[str, Path]:
    return shipped_theorems()


@cache
def theorem(name: str) -> ProofFile:
    """One `.proof` file of the library, parsed.

    >>> print(theorem("halving").statement.claim)
    M <= log2(N)
    """
    if name not in paths():
        raise InputError(f"the library has no theorem {name!r}; it has {', '.join(paths())}")
    return parse_proof(_source(name), str(paths()[name]))


def sources(names: Iterable[str] | None = None) -> dict[str, str]:
    """The texts of the named theorems, or of all, as the prover takes its lemmas.

    Each theorem is also there under a hidden key, by which the library's own proofs find it. So a caller may put
    a lemma of its own in the place of any name.
    """
    offered = paths() if names is None else [theorem(name).id for name in names]
    return {name: _source(name) for name in offered} | {HIDDEN + name: _source(name) for name in paths()}


@cache
def _source(name: str) -> str:
    return written_out(paths()[name].read_text(encoding="utf-8"), str(paths()[name]))
