"""What a caller says about stored proofs. It is apart from the store, so that only the workers load the kernel."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ProofStore:
    """Which stored proofs a check may replay, and where it keeps new ones."""

    cache: Path | None = None  # with none, as in grading, only the library's own files are ever replayed
    fresh: bool = False  # search for every proof, whatever is stored


SHIPPED = ProofStore()
