"""Concrete functions and convex sets."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.logic.statement import Statement
from regretproof.prover.instances.narrowing import Narrowed


def narrowed(statement: Statement, quick: bool) -> Iterator[Narrowed]:
    yield Narrowed(statement)
