"""What is known at a point of a proof."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from regretproof.logic.normal import normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import INEQUALITIES, Lambda, Term, app, conjuncts, fresh, quantifiers, var, within
from regretproof.prover.kernel.rules import Theorem, apply, assume, generalise, specialise
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.search.derived_rules import hence, right
from regretproof.prover.search.engine.memo import Key, Memo
from regretproof.prover.search.engine.session import Session
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import fact

T = TypeVar("T")


@dataclass(frozen=True)
class RewriteRule:
    """An equation that the simplifier applies from left to right."""

    theorem: Theorem  # `left = right`, perhaps for every index
    left: Term  # an atom
    descent: Fraction = Fraction(0)  # for a recurrence, how far its first index goes down


@dataclass(frozen=True)
class Procedures:
    """The parts of the search that recur through each other. The driver supplies them, so no module imports upward.

    As in any conditional rewriter, the simplifier proves side conditions, and a side condition is first simplified.
    Likewise a goal is proved by moves, and a move proves its subgoals.
    """

    simplify: Callable[[Context, Term], Theorem]
    side_condition: Callable[[Context, Term], Theorem | None]
    by_moves: Callable[[Context, Term, float], Theorem | None]


class Context:
    """Facts in simplified form, equations to rewrite with, and sample points that meet them all."""

    def __init__(
        self, session: Session, procedures: Procedures, statement: Statement, parent: Context | None = None
    ) -> None:
        self.session, self.procedures, self.parent = session, procedures, parent
        self.statement = statement  # what the samples are drawn from
        self.depth: int = 0  # how many hypotheses the search has added
        if parent:
            self.depth = parent.depth + len(statement.hypotheses) - len(parent.statement.hypotheses)
        self.facts: list[Theorem] = list(parent.facts) if parent else []
        self.universals: list[Theorem] = list(parent.universals) if parent else []  # the facts for every index
        self.rewrite_rules: list[RewriteRule] = list(parent.rewrite_rules) if parent else []
        # For each t, the least c among the ranges ..t+c in sight. Longer ranges give up their last terms.
        self.shortest: dict[Term, Fraction] = dict(parent.shortest) if parent else {}
        self.local: Term | None = None  # set if this context adds nothing but a new variable
        self.narrow: Callable[[Samples], Samples] = lambda samples: samples  # from the parent's samples to these
        self.memo = Memo(session.memo_stack)
        self._kept: dict[Key, Any] = {}

    # Samples

    @cached_property
    def samples(self) -> Samples:
        if self.parent is None:
            return Samples.draw(self.statement)
        samples = self.narrow(self.parent.samples)
        if len(samples) < min(LIMITS.few_samples, len(self.parent.samples)):
            return max(samples, Samples.draw(self.statement), key=len)
        return samples

    def allows(self, formula: Term) -> bool:
        """False if a sample shows that the formula cannot be proved here."""
        return self.samples.allows(formula)

    # Memoisation

    def keep(self, key: Key, build: Callable[[], T]) -> T:
        """Build once something that no other context inherits, such as a goal or a context inside this one."""
        if key not in self._kept:
            self._kept[key] = build()
        kept: T = self._kept[key]
        return kept

    def forget(self, keep_proofs_only: bool) -> None:
        """Drop what was worked out before the facts and rewrite rules were all in, unless it still stands."""
        self.memo.inherit(self.memo, keep_proofs_only)
        self._kept.clear()

    def home(self, *terms: Term) -> Context:
        """The outermost context that knows as much about the terms as this one. Its answers serve the most goals."""
        if self.parent and self.local and all(self.local.name not in term.free for term in terms):
            return self.parent.home(*terms)
        return self

    # Small proofs

    def simplify(self, term: Term) -> Theorem:
        """That the term or formula equals its simplest form."""
        return self.procedures.simplify(self.home(term), term)

    def simple(self, term: Term) -> Term:
        return right(self.simplify(term))

    def holds(self, formula: Term) -> Theorem | None:
        """A proof of a side condition, if a quick one exists."""
        return self.procedures.side_condition(self, formula)

    def sign(self, term: Term, strict: bool = True) -> int:
        """1 or -1 if the term is known to have that sign, else 0."""
        op = ">" if strict else ">="
        if self.holds(app(op, term, 0)):
            return 1
        return -1 if self.holds(app(op, -term, 0)) else 0

    def use(self, name: str, **values: Term | Lambda | Fraction | int) -> Theorem | None:
        """The conclusion of a standard fact, if its condition holds here."""
        return self.detach(fact(name, **values))

    def detach(self, theorem: Theorem) -> Theorem | None:
        """Modus ponens, with the condition as a side condition."""
        if theorem.claim.op != "implies":
            return theorem
        condition = self.holds(theorem.claim.args[0])
        return apply(theorem, condition) if condition else None

    def instance(self, universal: Theorem, values: Iterable[Term]) -> Theorem | None:
        """A fact for every index at these indices, if they are in its ranges."""
        theorem = universal
        for value in values:
            found = self.detach(specialise(theorem, value))
            if found is None:
                return None
            theorem = found
        return theorem

    # Contexts inside this one. Those that simplify what they learn are in `assumptions`.

    def child(self, *hypotheses: Term) -> Context:
        old = self.statement
        statement = Statement(old.claim, old.hypotheses + hypotheses, old.definitions)
        return Context(self.session, self.procedures, statement, self)

    def add_facts(self, theorems: Iterable[Theorem]) -> None:
        """Only for a context that is still being built."""
        for part in sorted(split_facts(theorems), key=lambda part: part.claim.size):
            if part.claim.op == "forall":
                self.universals.append(part)
            else:
                self.facts.append(part)

    def introducing(self, variable: Term, low: Term | None, high: Term | None, hypothesis: Term) -> Context:
        """With a new variable, sampled between two ends, and a hypothesis on it that the caller must discharge."""
        child = self.child(hypothesis)
        child.local = variable
        child.narrow = lambda samples: samples.extend(variable, low, high).where(hypothesis)
        child.add_facts([assume(hypothesis)])
        return child

    def open(self, first: Term, last: Term) -> tuple[Context, Term]:
        """With an arbitrary index of the range."""

        def build() -> tuple[Context, Term]:
            index = self.session.fresh("i", integer=True)
            return self.introducing(index, first, last, within(index, first, last)), index

        return self.keep(("open", first, last), build)

    def for_each(self, first: Term, last: Term, prove: Callable[[Context, Term], Theorem | None]) -> Theorem | None:
        """What `prove` shows of an arbitrary index, for the whole range."""
        inner, index = self.open(first, last)
        theorem = prove(inner, index)
        return generalise(index, first, last, theorem) if theorem else None


def split_facts(theorems: Iterable[Theorem], normalise: bool = True) -> Iterator[Theorem]:
    """The conjuncts of the theorems. One that is its own only conjunct stays the same object, which memos rely on."""
    for theorem in theorems:
        for part in conjuncts(normal(theorem.claim) if normalise else theorem.claim):
            yield theorem if part is theorem.claim else hence(part, theorem)


@lru_cache(maxsize=4096)
def separated(theorem: Theorem) -> tuple[Theorem, ...]:
    """The parts of `(p[t, j] > 0 for j in 1..N) and W[t] = 1 for t in 1..n`, each for every t. A chain stays whole."""
    claim = theorem.claim
    body = quantifiers(claim)[1]
    if body.op != "and" or all(part.op in INEQUALITIES for part in conjuncts(body)):
        return (theorem,)
    if claim.op == "and":
        return tuple(part for each in conjuncts(claim) for part in separated(hence(each, theorem)))
    index = var(fresh(claim.index.name, claim.free.union(*[each.free for each in theorem.hypotheses])), integer=True)
    instance = apply(specialise(theorem, index), assume(within(index, *claim.ends)))
    return tuple(generalise(index, *claim.ends, part) for part in separated(instance))
