"""Small steps of a proof. Each shows the core only the few formulas that it needs, so it is quick and sure."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from regretproof.logic.terms import (
    BINDERS,
    Lambda,
    Range,
    Term,
    app,
    at,
    conjunction,
    conjuncts,
    quantified,
    quantifiers,
    substitute,
    subterms,
    var,
)
from regretproof.logic.wide_operators import POINT
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.lowering import lowered
from regretproof.prover.kernel.wide.plainness import ROUND_OPERATORS
from regretproof.prover.kernel.wide.reading import almost_surely
from regretproof.prover.kernel.wide.rules import detach, law, put, suppose, withdraw
from regretproof.prover.search.algebra import sequences_in
from regretproof.prover.search.views import is_plain
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.places import bearing_on
from regretproof.prover.wide.shapes import binds
from regretproof.prover.wide.theories.chance.steps import through_means

ROUTINE = 2  # rounds of the core's search, for a step that is sure to be easy

_REACH = 2  # of a chain of facts about indices, from one that shares a name with the goal

Prover = Callable[[Knowledge, Term], Theorem | None]


@lru_cache(maxsize=2_000)
def has_rounds(term: Term) -> bool:
    return term.wide and any(part.op in ROUND_OPERATORS for part in subterms(term))


def remembered(knowledge: Knowledge, key: tuple[object, ...], find: Callable[[], Theorem | None]) -> Theorem | None:
    """By what is known, whichever theorems say it."""
    known = frozenset((each.claim, each.hypotheses) for each in knowledge.theorems)
    return knowledge.search.remembered((*key, known), find)


def supposed(knowledge: Knowledge, formula: Term) -> Theorem:
    """The same theorem each time, so that what follows from it is remembered."""
    return knowledge.search.answers.setdefault(("supposed", formula), suppose(formula)) or suppose(formula)


def by_arithmetic(knowledge: Knowledge, goal: Term, *premises: Theorem) -> Theorem | None:
    """From the premises and the plain facts about constants, such as the ranges of the indices."""
    plain = [each for each in knowledge.theorems if not each.claim.wide and each.claim.op not in ("forall", "true")]
    names = goal.free.union(*[each.claim.free for each in premises])
    for _ in range(_REACH):
        names = names.union(*[each.claim.free for each in plain if not each.claim.free.isdisjoint(names)])
    # An index may itself be an entry, as in X[t, arm[t]], and its range is then known for every round.
    entries = sequences_in(goal) if not goal.wide else frozenset[str]()
    universals = [each for each in knowledge.theorems if each.claim.op == "forall" and not each.claim.wide]
    ranges = [each for each in universals if not entries.isdisjoint(each.claim.free) and is_plain(each.claim)]
    near = knowledge.only([*[each for each in plain if each.claim.free <= names], *ranges, *premises])
    return remembered(near, ("arithmetic", goal), lambda: near.core(goal, 1 if ranges else 0))


def by_logic(knowledge: Knowledge, goal: Term, *premises: Theorem | None, effort: int = 1) -> Theorem | None:
    """From these premises alone, if each was proved."""
    return through_means(knowledge, goal, premises, effort) if all(premises) else None


def applied(knowledge: Knowledge, rule: Theorem, conclusion: str, prove: Prover) -> Theorem | None:
    """What a law concludes, which has this operator outermost, once each of its conditions is proved."""
    if rule.claim.op == conclusion:
        return rule
    proofs = []
    for part in conjuncts(rule.claim.args[0]):
        if (proof := prove(knowledge, part)) is None:
            return None
        proofs.append(proof)
    return detach(rule, *proofs)


def exactly(knowledge: Knowledge, goal: Term, theorem: Theorem | None) -> Theorem | None:
    """The goal as it is written, from a theorem that differs in its bound letters or by a rearrangement."""
    return theorem if theorem is None or theorem.claim is goal else by_logic(knowledge, goal, theorem)


def cut(theorem: Theorem, proof: Theorem) -> Theorem:
    """The theorem without the hypothesis that has now been proved."""
    return detach(withdraw(proof.claim, theorem), proof) if proof.claim in theorem.hypotheses else theorem


def letter(stem: str, like: Term, indices: Sequence[Term], drawn: bool) -> Term:
    """A name that can stand in for the term."""
    if like.dimension:
        return Term("vec", (*indices, like.dimension), stem, drawn=drawn)
    return at(stem, *indices, integer=like.integer, drawn=drawn) if indices else var(stem, like.integer, drawn)


def in_general(
    knowledge: Knowledge, goal: Term, premises: Sequence[tuple[Term, Theorem]], values: dict[str, Lambda], effort: int
) -> Theorem | None:
    """Prove a goal about letters from premises about them, and then give the letters their values.

    Each premise comes with the theorem that it then becomes. The core never sees how large the values are.
    """
    if knowledge.finite is None:
        needs = conjuncts(conjunction(need for each in (goal, *dict(premises)) for need in lowered(each, False).needs))
        proofs = [knowledge.prove(substitute(need, values), ROUTINE) for need in needs]
        premises = [*premises, *[(need, proof) for need, proof in zip(needs, proofs, strict=True) if proof]]
    general = [supposed(knowledge, formula) for formula, _ in premises]
    if (theorem := knowledge.only(general).core(goal, effort)) is None:
        return None
    theorem = put(theorem, values)
    for premise, (_, proof) in zip(general, premises, strict=True):
        if (wanted := exactly(knowledge, put(premise, values).claim, proof)) is None:
            return None
        theorem = cut(theorem, wanted)
    return theorem


class ReplacedPart(NamedTuple):
    """A part of a term that is replaced."""

    letters: tuple[Term, Term]  # for the old part and the new
    equation: Theorem  # under the part's ranges


class Rewriting:
    """A term or a formula in which the outermost parts for which `step` proves an equation are replaced."""

    def __init__(self, knowledge: Knowledge, term: Term, wanted: Callable[[Term], bool], step: Prover) -> None:
        self._knowledge, self._wanted, self._step = knowledge, wanted, step
        self._sites: dict[tuple[Term, tuple[Range, ...]], ReplacedPart | None] = {}
        self._values: dict[str, Lambda] = {}
        self.old = term
        self._before, self._after = self._walk(term, (), frozenset())
        self.changed = bool(self._values)
        self.new = substitute(self._after, self._values)

    def _walk(self, term: Term, ranges: tuple[Range, ...], hidden: frozenset[str]) -> tuple[Term, Term]:
        if not term.wide or term.op in ("call", "exists", "known"):
            return term, term
        is_wanted = term.sort in POINT and term.free.isdisjoint(hidden) and self._wanted(term)
        if is_wanted and (site := self._site(term, bearing_on(term.free, ranges))):
            return site.letters
        if binds(term):
            ends = term.ends if term.op in BINDERS else term.domain.args if term.domain.op == "span" else None
            if ends and not any(end.wide or not end.free.isdisjoint(hidden) for end in ends):
                bodies = self._walk(term.body, (*ranges, (term.index, ends[0], ends[1])), hidden - {term.index.name})
            else:
                bodies = self._walk(term.body, ranges, hidden | {term.index.name})
            return term.with_body(bodies[0]), term.with_body(bodies[1])
        if term.name:
            return term, term
        pairs = [self._walk(arg, ranges, hidden) for arg in term.args]
        return term.with_args([pair[0] for pair in pairs]), term.with_args([pair[1] for pair in pairs])

    def _site(self, term: Term, ranges: tuple[Range, ...]) -> ReplacedPart | None:
        if (term, ranges) not in self._sites:
            self._sites[term, ranges] = None
            if equation := self._knowledge.for_each(ranges, term, self._step):
                own, body = quantifiers(equation.claim)
                names = f"old'{len(self._values)}'", f"new'{len(self._values)}'"
                for name, side in zip(names, body.args, strict=True):
                    self._values[name] = Lambda(tuple(index for index, _, _ in own), side)
                self._sites[term, ranges] = ReplacedPart(_letters(names, body, ranges), equation)
        return self._sites[term, ranges]

    def _premises(self) -> list[tuple[Term, Theorem]]:
        premises = []
        for site in filter(None, self._sites.values()):
            ranges, body = quantifiers(site.equation.claim)
            names = site.letters[0].name, site.letters[1].name
            premises.append((quantified(ranges, app("=", *_letters(names, body, ranges))), site.equation))
        ends = [each for each in self._knowledge.theorems if not each.claim.wide and each.claim.op != "forall"]
        has_extremes = any(part.op in ("bigmax", "bigmin") for part in subterms(self._before))
        return premises + [(each.claim, each) for each in ends if has_extremes]

    def equation(self) -> Theorem | None:
        """That the old term equals the new."""
        goal = app("=", self._before, self._after)
        theorem = in_general(self._knowledge, goal, self._premises(), self._values, ROUTINE)
        return exactly(self._knowledge, app("=", self.old, self.new), theorem)

    def done(self, proof: Theorem) -> Theorem | None:
        """The new formula, from a proof of the old."""
        premises = [*self._premises(), (self._before, proof)]
        return exactly(
            self._knowledge, self.new, in_general(self._knowledge, self._after, premises, self._values, ROUTINE)
        )

    def undone(self, proof: Theorem | None) -> Theorem | None:
        """The old formula, from a proof of the new."""
        if proof is None:
            return None
        premises = [*self._premises(), (self._after, proof)]
        return exactly(
            self._knowledge, self.old, in_general(self._knowledge, self._before, premises, self._values, ROUTINE)
        )


def _letters(names: tuple[str, str], equation: Term, ranges: Sequence[Range]) -> tuple[Term, Term]:
    indices = [index for index, _, _ in ranges]
    old, new = [letter(name, side, indices, side.random) for name, side in zip(names, equation.args, strict=True)]
    return old, new


def rewritten(knowledge: Knowledge, term: Term, wanted: Callable[[Term], bool], step: Prover) -> Theorem | None:
    """That the term equals what rewriting makes of it, if that changes it."""
    rewriting = Rewriting(knowledge, term, wanted, step)
    return rewriting.equation() if rewriting.changed else None


def replaced(knowledge: Knowledge, term: Term, equation: Theorem | None) -> Theorem | None:
    """That the term equals itself with the equation's right side for its left."""
    if equation is None:
        return None
    return rewritten(knowledge, term, lambda part: part is equation.claim.args[0], lambda *_: equation)


def chained(knowledge: Knowledge, first: Theorem | None, second: Theorem | None) -> Theorem | None:
    """From a = b and b = c, that a = c. Either may be missing."""
    if first is None or second is None:
        return first or second
    terms = *first.claim.args, second.claim.args[1]
    is_random = any(term.random for term in terms)
    a, b, c = letters = [
        letter(name, term, (), is_random) for name, term in zip(("a'", "b'", "c'"), terms, strict=True)
    ]
    values = {each.name: Lambda((), term) for each, term in zip(letters, terms, strict=True)}
    return in_general(knowledge, app("=", a, c), [(app("=", a, b), first), (app("=", b, c), second)], values, ROUTINE)


def by_induction(knowledge: Knowledge, bounds: Range, claim: Term, base: Prover, step: Prover) -> Theorem | None:
    """The claim at the end of the range. `step` is given it at one index, and is asked for it at the next."""
    rule = law("induction", app("forall", *bounds, almost_surely(claim)))
    first, steps = rule.claim.args[0].args

    def under(prove: Prover) -> Prover:
        def shown(inside: Knowledge, goal: Term) -> Theorem | None:
            return exactly(inside, goal, prove(inside, goal.args[0] if claim.random else goal))

        return lambda outer, goal: outer.assuming(goal.args[0], lambda inside: shown(inside, goal.args[1]))

    if not by_arithmetic(knowledge, first.args[0]) or (start := under(base)(knowledge, first)) is None:
        return None
    if (rest := exactly(knowledge, steps, knowledge.for_each([steps.range], steps.body, under(step)))) is None:
        return None
    return by_arithmetic_on(knowledge, knowledge.instance(detach(rule, start, rest), bounds[2]))


def by_arithmetic_on(knowledge: Knowledge, implication: Theorem) -> Theorem | None:
    condition = by_arithmetic(knowledge, implication.claim.args[0])
    return detach(implication, condition) if condition else None
