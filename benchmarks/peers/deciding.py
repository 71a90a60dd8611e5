"""One plan for every peer, run in a warm process that is killed if it overruns."""

from __future__ import annotations

import multiprocessing
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from peers.preparation import eliminated, facts_of, induction, sizes_of, unrolled
from regretproof.language.plain.parser import parse_statement
from regretproof.logic.statement import Point, Statement
from regretproof.logic.terms import TRUE, Term, conjunction, subterms
from regretproof.prover.kernel.domain import defined
from regretproof.prover.numeric.confirm import counterexample
from regretproof.prover.numeric.exact import Exact, source_of

PEERS = ("z3", "cvc5", "sympy")  # as they are imported
SIZES = (1, 2, 3, 6)
GRACE = 0.5  # seconds past the limit, for an answer that is on its way
Ask = Callable[[list[Term], Term, float], Iterator[Point | bool]]


def _asker(peer: str) -> Ask:
    if peer == "sympy":
        from peers.algebra import ask_sympy

        return ask_sympy
    from peers.solvers import ask_cvc5, ask_z3

    return ask_z3 if peer == "z3" else ask_cvc5


def _confirmed(statement: Statement, point: Point) -> str | None:
    """A model counts only if exact or ball arithmetic bears it out."""
    names = [term for term in subterms(statement.claim, *statement.hypotheses) if term.op == "var"]
    point = {name.name: point.get(name.name, Fraction(0)) for name in names}
    if any(name.integer and point[name.name].denominator > 1 for name in names):
        return None
    found = counterexample(Exact(source_of(point)), statement.hypotheses, statement.claim)
    return found.status if found else None


def _settle(ask: Ask, statement: Statement, goal: Term, seconds: float, *assumed: Term) -> str | None:
    if goal is TRUE:
        return "proved"
    with suppress(NotImplementedError):  # the peer has no way to say it
        for answer in ask([*facts_of(statement), *assumed], goal, seconds):
            if status := "proved" if answer is True else _confirmed(statement, answer):
                return status
    return None


def decide(peer: str, statement: Statement, timeout: float) -> str:
    """Definedness, then the claim, then induction on each size, then small sizes written out."""
    ask, end = _asker(peer), time.monotonic() + timeout
    statement = eliminated(statement)
    claim, sizes = statement.claim, sizes_of(statement)

    def share(parts: float) -> float:
        return (end - time.monotonic()) / parts

    domain = _settle(ask, statement, defined(claim), share(4))
    if domain not in ("proved", None):
        return domain
    if domain or not sizes:
        steps = [induction(facts_of(statement), claim, size) for size in sizes]
        for assumed in [[], steps] if steps else [[]]:
            status = _settle(ask, statement, claim, share(3 if sizes else 1), *assumed)
            if status and (domain or status != "proved"):
                return status
    for done, size in enumerate(SIZES if sizes else ()):
        small = unrolled(statement, size)
        status = _settle(ask, small, conjunction([defined(small.claim), small.claim]), share(len(SIZES) - done))
        if status not in ("proved", None):
            return status
    return "unknown"


class Peer:
    def __init__(self, name: str) -> None:
        self.name = name
        self._pool: Any = None

    def decide(self, statement: Statement, timeout: float) -> tuple[str, float]:
        """The status and the seconds taken. Starting the process is not counted."""
        if self._pool is None:
            self._pool = multiprocessing.get_context("spawn").Pool(1)
            self._pool.apply(decide, (self.name, parse_statement("x^2 + 1 >= x"), 10))
        start = time.monotonic()
        try:
            status = self._pool.apply_async(decide, (self.name, statement, timeout)).get(timeout + GRACE)
        except multiprocessing.TimeoutError:
            self.close()
            return "unknown", timeout + GRACE
        except Exception as error:
            status = f"error: {error!r}"
        return status, time.monotonic() - start

    def close(self) -> None:
        if self._pool is not None:
            self._pool.terminate()
            self._pool = None
