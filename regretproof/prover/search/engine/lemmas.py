"""A lemma that the search may apply unasked, and the trigger that says where."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial

from regretproof.language.plain.parser import parse_term
from regretproof.logic.normal import expand, normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, conjunction, subterms, var
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import TOTALS, sequences_in
from regretproof.prover.search.triggers import is_trigger

TRIGGER_INDEX = var("j", integer=True)
LAST_SUM = var("S")  # in a trigger's limit


@dataclass(frozen=True)
class DeclaredTrigger:
    """Patterns for the terms of some sums, or the factors of some products, over one range."""

    op: str
    patterns: tuple[Term, ...]
    values: tuple[tuple[str, Term], ...]  # the lemma's sequences that are no letters of the patterns
    limit: Term | None = None  # that the lemma sets on the first sum, given the last. The goal must hold there too

    @cached_property
    def letters(self) -> frozenset[str]:
        return frozenset[str]().union(*[pattern.free for pattern in self.patterns]) - {TRIGGER_INDEX.name}

    @cached_property
    def sequences(self) -> frozenset[str]:
        return frozenset[str]().union(*map(sequences_in, self.patterns))


def _trigger(*patterns: str, op: str = "sum", limit: str = "", **values: str) -> DeclaredTrigger:
    term = partial(parse_term, ints=[TRIGGER_INDEX.name])
    entries = tuple((name, term(text)) for name, text in values.items())
    return DeclaredTrigger(op, tuple(map(term, patterns)), entries, term(limit) if limit else None)


@cache
def _declared() -> dict[str, tuple[DeclaredTrigger, ...]]:
    """The library's lemmas that are tried only on a goal as it was written, after the cheaper moves have failed.

    Those with no trigger are there for the moves that find their instances.
    """
    return {
        **dict.fromkeys(["holder-means", "cauchy-schwarz-terms", "holder", "holder-dual", "visits"], ()),
        "minkowski": (
            _trigger("w[j] * abs(f[j] + g[j])^p", x="abs(f[j])", y="abs(g[j])", z="abs(f[j] + g[j])"),
            _trigger(*[f"w[j] * abs({name}[j])^p" for name in "hfg"], x="abs(f[j])", y="abs(g[j])", z="abs(h[j])"),
        ),
        "power-sum": (_trigger("x[j]^p", "x[j]", limit="S^p"),),
        "norm-order": (_trigger("x[j]^p", "x[j]^q", limit="S^(p/q)"),),
        "pinsker": (_trigger("abs(p[j] - q[j])"), _trigger("abs(q[j] - p[j])")),
        "chebyshev-sum-sorted": tuple(
            _trigger("w[j] * f[j] * g[j]", x=f"{a}f[j]", y=f"{b}g[j]") for a in ("", "-") for b in ("", "-")
        ),
        "chebyshev-sum": (_trigger("w[j] * x[j] * y[j]"), _trigger("w[j] * x[j] * g[j]", y="-g[j]")),
        **dict.fromkeys(["exp-series", "exp-remainder"], (_trigger("x^j / factorial(j)"),)),
        "basel-partial": (_trigger("1 / j^2", limit="pi^2/6"),),
        "binomial": (_trigger("binom(N, j) * x^j * y^(N - j)"),),
        "log-remainder": (_trigger("x^j / j"),),
        "weighted-geometric-mean": (_trigger("x[j]^w[j]", op="prod"), _trigger("x[j]", op="prod", w="1")),
    }


@dataclass(frozen=True)
class Lemma:
    name: str
    statement: Statement
    theorem: Callable[[], Theorem | None]  # `givens implies claim`, checked when it is first asked for

    @cached_property
    def letters(self) -> frozenset[str]:
        return conjunction([self.statement.claim, *self.statement.hypotheses]).free

    @cached_property
    def first_total(self) -> Term | None:
        """The claim's first sum or product up to a named length."""
        return next(
            (part for part in subterms(self.statement.claim) if part.op in TOTALS and part.last.op == "var"), None
        )

    @property
    def is_declared(self) -> bool:
        return self.name in _declared() and self.first_total is not None

    @property
    def declared_triggers(self) -> tuple[DeclaredTrigger, ...]:
        return _declared()[self.name] if self.is_declared else ()

    @cached_property
    def trigger(self) -> Term | None:
        """The part of the claim that must match an atom of a goal: a function of its only letter, or a sum."""
        claim = self.statement.claim
        if self.is_declared:
            return self.first_total
        if len(self.letters) == 1:
            return next((part for part in subterms(claim) if part.free == self.letters and is_trigger(part)), None)
        return _total_of_every_sequence(claim)


def _total_of_every_sequence(claim: Term) -> Term | None:
    """The first sum or product with all the claim's sequences in it, if it is one monomial up to a named length."""
    sequences = sequences_in(claim)
    totals = [part for part in subterms(claim) if part.op in TOTALS and sequences <= part.free]
    if not sequences or not totals:
        return None
    total = normal(totals[0])
    return total if total.op in TOTALS and total.last.op == "var" and len(expand(total.body)) == 1 else None
