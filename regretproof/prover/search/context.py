"""What is known at a point of a proof."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from regretproof.logic.normal import expand, normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import BIG_OPERATORS, Lambda, Term, app, conjuncts, subterms, var, within
from regretproof.prover.kernel.rules import Theorem, apply, assume, generalise, specialise
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.search import arithmetic, simplify
from regretproof.prover.search.algebra import atoms, is_ground, offset, sequences_in
from regretproof.prover.search.equations import Equation, oriented
from regretproof.prover.search.identities import branches
from regretproof.prover.search.memory import Key, Memory, Tracker
from regretproof.prover.search.toolkit import fact, hence, right

if TYPE_CHECKING:
    from regretproof.prover.search.goals import Tactic
    from regretproof.prover.search.lemmas import Lemma

T = TypeVar("T")
FEW_SAMPLES = 25


class OutOfTimeError(Exception):
    pass


class PauseError(Exception):
    """One line of search has had its turn."""


@dataclass
class Session:
    """What all the contexts of one search share."""

    deadline: float
    lemmas: Callable[[], Iterable[Lemma]] = tuple
    shallow: bool = False
    tactics: Sequence[tuple[int, tuple[str, ...], Tactic]] = ()
    givens: frozenset[Term] = frozenset()
    proved: dict[Term, Theorem] = field(default_factory=dict)  # from the givens alone, so good in any context
    tracker: Tracker = field(default_factory=Tracker)
    work: int = 0  # counted, not timed, so that the order of the search is the same on any machine
    pause_at: float = math.inf
    nesting: int = 0  # of side conditions
    variables: int = 0
    effort: int = 1  # grows as the search goes deeper
    used: dict[Theorem, str] = field(default_factory=dict)  # the lemmas that were applied, by name
    methods: dict[Theorem, str] = field(default_factory=dict)  # the moves that closed a goal

    def tick(self, work: int = 1) -> None:
        self.work += work
        if self.work > self.pause_at:
            raise PauseError
        if time.monotonic() > self.deadline:
            raise OutOfTimeError

    def fresh(self, stem: str, integer: bool) -> Term:
        self.variables += 1
        return var(f"{stem}'{self.variables}", integer)


class Context:
    """Facts in simplified form, equations to rewrite with, and points that meet them all."""

    def __init__(self, session: Session, statement: Statement, parent: Context | None = None) -> None:
        self.session = session
        self.statement = statement  # what the samples are drawn from
        self.parent = parent
        self.depth: int = (
            parent.depth + len(statement.hypotheses) - len(parent.statement.hypotheses) if parent else 0
        )  # the hypotheses that the search has added
        self.facts: list[Theorem] = list(parent.facts) if parent else []
        self.universals: list[Theorem] = list(parent.universals) if parent else []
        self.equations: list[Equation] = list(parent.equations) if parent else []
        # For each t, the least c among the ranges ..t+c in sight. Longer ranges give up their last terms.
        self.shortest: dict[Term, Fraction] = dict(parent.shortest) if parent else {}
        self.local: Term | None = None  # set if this context adds nothing but a new variable
        self.narrow: Callable[[Samples], Samples] = lambda samples: samples
        self._memory = Memory(session.tracker)
        self._kept: dict[Key, Any] = {}

    @cached_property
    def samples(self) -> Samples:
        if self.parent is None:
            return Samples.draw(self.statement)
        samples = self.narrow(self.parent.samples)
        if len(samples) < min(FEW_SAMPLES, len(self.parent.samples)):
            return max(samples, Samples.draw(self.statement), key=len)
        return samples

    def allows(self, formula: Term) -> bool:
        """False if a sample shows that the formula cannot be proved here."""
        return self.samples.allows(formula)

    def remember(self, key: Key, compute: Callable[[], T], meanwhile: T) -> T:
        return self._memory.answer(key, compute, meanwhile)

    def keep(self, key: Key, build: Callable[[], T]) -> T:
        """Build once something that belongs to this very context: a goal, or a context inside it."""
        if key not in self._kept:
            self._kept[key] = build()
        kept: T = self._kept[key]
        return kept

    def home(self, *terms: Term) -> Context:
        """The outermost context that knows as much about the terms as this one."""
        if self.parent is None or self.local is None or any(self.local.name in term.free for term in terms):
            return self
        return self.parent.home(*terms)

    def simplify(self, term: Term) -> Theorem:
        return simplify.simplify(self.home(term), term)

    def simple(self, term: Term) -> Term:
        return right(self.simplify(term))

    def holds(self, formula: Term) -> Theorem | None:
        """A proof of a side condition, if a quick one exists."""
        return arithmetic.side_condition(self, formula)

    def use(self, name: str, **values: Term | Lambda | Fraction | int) -> Theorem | None:
        """The conclusion of a fact of the toolkit, if its condition holds here."""
        return self.detach(fact(name, **values))

    def detach(self, theorem: Theorem) -> Theorem | None:
        if theorem.claim.op != "implies":
            return theorem
        condition = self.holds(theorem.claim.args[0])
        return condition and apply(theorem, condition)

    def instance(self, universal: Theorem, values: Iterable[Term]) -> Theorem | None:
        theorem: Theorem | None = universal
        for value in values:
            theorem = theorem and self.detach(specialise(theorem, value))
        return theorem

    def instances(self, term: Term, universals: Iterable[Theorem]) -> Iterator[Theorem]:
        return arithmetic.instances(self, [term], universals)

    def sign(self, term: Term, strict: bool = True) -> int:
        """1 or -1 if the term is known to have that sign, else 0."""
        op = ">" if strict else ">="
        return 1 if self.holds(app(op, term, 0)) else -1 if self.holds(app(op, -term, 0)) else 0

    def _child(self, *assumptions: Term) -> Context:
        old = self.statement
        return Context(self.session, Statement(old.claim, old.hypotheses + assumptions, old.definitions), self)

    def knowing(self, theorems: Iterable[Theorem], rewrite: Iterable[Theorem] = ()) -> Context:
        """With more facts, which follow from the old ones or define new names. Some of them are to rewrite with."""
        child = self._child()
        child._learn(list(theorems), list(rewrite))
        return child

    def assuming(self, formula: Term) -> Context:
        """With the hypothesis `formula`, which the caller must discharge."""

        def build() -> Context:
            child = self._child(formula)
            child.narrow = lambda samples: samples.where(formula)
            child._learn([assume(formula)], [assume(formula)], refresh=True)
            return child

        return self.keep(("assuming", formula), build)

    def introducing(self, variable: Term, low: Term | None, high: Term | None, hypothesis: Term) -> Context:
        """With a new variable, sampled between two ends, and a hypothesis on it that the caller must discharge."""
        child = self._child(hypothesis)
        child.local = variable
        child.narrow = lambda samples: samples.extend(variable, low, high).where(hypothesis)
        child._learn([assume(hypothesis)], [])
        return child

    def open(self, first: Term, last: Term) -> tuple[Context, Term]:
        """With an arbitrary index of the range."""

        def build() -> tuple[Context, Term]:
            index = self.session.fresh("i", integer=True)
            return self.introducing(index, first, last, within(index, first, last)), index

        return self.keep(("open", first, last), build)

    def for_each(self, first: Term, last: Term, prove: Callable[[Context, Term], Theorem | None]) -> Theorem | None:
        inner, index = self.open(first, last)
        theorem = prove(inner, index)
        return theorem and generalise(index, first, last, theorem)

    def aligned(self, formula: Term) -> Context:
        """With the sums of the formula and of the facts cut to the same lengths."""
        shortest = dict(self.shortest)
        for part in subterms(formula, *[known.claim for known in self.facts]):
            if part.op in BIG_OPERATORS and part.args[2].free and is_ground(part.args[2]):
                base, shift = offset(part.args[2])
                if -4 < shift < shortest.get(base, 0):
                    shortest[base] = shift
        if shortest == self.shortest:
            return self

        def build() -> Context:
            child = self._child()
            child.shortest = shortest
            child._learn([], [], refresh=True)
            return child

        return self.keep(("aligned", *shortest.items()), build)

    def _learn(self, theorems: list[Theorem], rewrite: list[Theorem], refresh: bool = False) -> None:
        # The facts go in as they are, then each is simplified with the help of the others.
        old = len(self.facts)
        for part in sorted(_parts(theorems), key=lambda part: part.claim.size):
            (self.universals if part.claim.op == "forall" else self.facts).append(part)
        if self.local:
            return
        if self.parent:
            self._memory.inherit(self.parent._memory, everything=not refresh)
        # A fact may settle a `max` or an `if` in itself, and be simplified away. What settled it must stay.
        choices = [atom for known in self.facts[old:] for atom in atoms(known.claim) if atom.op in ("max", "if")]
        settled = list(filter(None, [self.holds(normal(case)) for atom in choices for case, _ in branches(atom)]))
        self.facts += _parts(settled)
        for theorem in _parts(rewrite + settled, raw=True):
            if equation := oriented(self, theorem):
                self.equations.append(equation)
                self._forget(everything=False)
                refresh = True
        for known in self.facts[0 if refresh else old :]:
            self.session.tick()
            better = simplify.tidied(self, known)
            if better is not known:
                place = self.facts.index(known)
                parts = list(_parts([better]))
                self.facts[place : place + 1] = [part for part in parts if part.claim.op != "forall"]
                self.universals += [part for part in parts if part.claim.op == "forall"]
        self.facts = list({known.claim: known for known in self.facts}.values())
        self._forget(everything=True)

    def _forget(self, everything: bool) -> None:
        """Drop what was worked out before the facts and equations were all in, unless it still stands."""
        self._memory.inherit(self._memory, everything)
        self._kept.clear()

    def written_out(self, names: frozenset[str]) -> frozenset[str]:
        """The names, and the sequences that the equations may put in their place."""
        for equation in [*self.equations[::-1], *self.equations]:
            if equation.left.name in names:
                names |= sequences_in(equation.theorem.claim)
        return names

    def origin(self, universal: Theorem) -> Context:
        """The outermost context that would write the fact as this one does."""
        parent = self.parent
        if parent is None or (universal not in parent.universals and not self.local):
            return self
        if self.local:
            return self if self.local.name in universal.claim.free else parent.origin(universal)
        unchanged = self.shortest == parent.shortest and all(
            equation.left.free.isdisjoint(universal.claim.free) for equation in self.equations[len(parent.equations) :]
        )
        return parent.origin(universal) if unchanged else self

    def positive_sums(self, first: Term, last: Term, near: Term) -> list[Term]:
        """Sums over the range that are known to be positive, such as the total of a distribution."""
        known = [theorem.claim for theorem in arithmetic.related(self, near)]
        tops = [atom for claim in known if claim.op in (">=", ">", "=") for m in expand(claim.args[0]) for atom, _ in m]
        sums = [atom for atom in dict.fromkeys(tops) if atom.op == "sum" and atom.args[1:3] == (first, last)]
        return [atom for atom in sums if self.holds(app(">", atom, 0))]


def _parts(theorems: Iterable[Theorem], raw: bool = False) -> Iterator[Theorem]:
    for theorem in theorems:
        for part in conjuncts(theorem.claim if raw else normal(theorem.claim)):
            yield theorem if part is theorem.claim else hence(part, theorem)
