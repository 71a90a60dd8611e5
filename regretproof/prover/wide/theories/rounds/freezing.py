"""A goal about E[t] as one about E, in which all that is settled by round t is a constant."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from regretproof.logic.normal import normal
from regretproof.logic.terms import (
    BINDERS,
    TRUE,
    Lambda,
    Term,
    app,
    conjuncts,
    fresh,
    substitute,
    subterms,
    var,
    within,
)
from regretproof.prover.kernel.rules import Theorem, require
from regretproof.prover.kernel.wide.conditioning import conditioned, given_rounds, has_the_same_law
from regretproof.prover.kernel.wide.plainness import CONDITIONALS, ROUND_OPERATORS
from regretproof.prover.kernel.wide.rules import put
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.shapes import binds
from regretproof.prover.wide.theories.rounds.clauses import aligned, bound_names, clauses, stated
from regretproof.prover.wide.theories.rounds.settling import condition, is_settled, may_be_settled_whole
from regretproof.prover.wide.theories.rounds.steps import (
    Prover,
    cut,
    exactly,
    has_rounds,
    letter,
    supposed,
)

PLACE = var("round'", integer=True)  # stands for the round, since a formula may bind the round's own letter
_REACH = 2  # how often the facts about a goal's names bring in the facts about their own


def is_same_round(one: Term, other: Term) -> bool:
    return one is other or (not one.wide and not other.wide and normal(one) is normal(other))


def inside_of(knowledge: Knowledge, binder: Term) -> tuple[Knowledge, Term]:
    """A binder with a new variable, and what is known of that. It serves to make guesses, and proves nothing."""
    ends = binder.ends if binder.op in BINDERS else binder.domain.args if binder.domain.op == "span" else None
    if any(binder.index.name in formula.free for formula in knowledge.formulas):
        index = Term(
            binder.index.op,
            binder.index.args,
            fresh(binder.index.name, _names(knowledge, binder)),
            integer=binder.index.integer,
        )
        binder = binder.with_args((index, *binder.args[1:-1], binder.body.replacing(binder.index, index)))
    if ends is None or any(end.wide for end in ends):
        return knowledge, binder
    return knowledge.knowing([supposed(knowledge, within(binder.index, *ends))]), binder


def _names(knowledge: Knowledge, term: Term) -> frozenset[str]:
    return term.args[-1].free.union(*[formula.free for formula in knowledge.formulas])


class _Freezer:
    """Formulas as they read to one who knows the first rounds, and the way back."""

    def __init__(self, knowledge: Knowledge, rounds: Term) -> None:
        self._knowledge, self._rounds = knowledge, rounds
        self._letters: dict[tuple[Term, tuple[Term, ...]], Term] = {}
        self.settled: set[str] = set()
        self.values: dict[str, Lambda] = {}

    def frozen(self, term: Term, knowledge: Knowledge | None = None, bound: tuple[Term, ...] = ()) -> Term:
        knowledge = knowledge or self._knowledge
        if not term.wide:
            return term
        is_now = term.op in CONDITIONALS and is_same_round(term.args[1], self._rounds)
        if is_now and self._rounds.free.isdisjoint(index.name for index in bound):
            return app(term.op.removesuffix("-given"), self.frozen(term.args[0], knowledge, bound))
        if term.op in ("E", "Pr", "Var", *CONDITIONALS):
            return self._letter(term, bound, is_settled(knowledge, term, self._rounds))
        require(term.op not in (*ROUND_OPERATORS, "independent"), "this formula says nothing given the rounds")
        if term.drawn and is_settled(knowledge, term, self._rounds):
            return self._letter(term, bound, True) if any(arg.wide for arg in term.args) else self._twin(term)
        if binds(term):
            outside = [self.frozen(each, knowledge, bound) for each in term.args[1:-1]]
            inside, term = inside_of(knowledge, term)
            return term.with_args((term.index, *outside, self.frozen(term.body, inside, (*bound, term.index))))
        result = term.with_args([self.frozen(arg, knowledge, bound) for arg in term.args])
        if result.random and may_be_settled_whole(knowledge, term) and is_settled(knowledge, term, self._rounds):
            return self._letter(term, bound, True)
        return result

    def _twin(self, name: Term) -> Term:
        """A constant name with the same indices, so that a vector and its entries stay one thing."""
        twin = f"{name.name}'known"
        places = tuple(var(f"place'{number}", integer=True) for number in range(len(name.indices)))
        if twin not in self.values or name.op == "vec":
            self.values[twin] = Lambda(places, name.with_args((*places, *name.args[len(places) :])))
        self.settled.add(twin)
        return Term(name.op, name.args, twin, integer=name.integer)

    def _letter(self, term: Term, bound: Sequence[Term], is_constant: bool) -> Term:
        indices = tuple(index for index in dict.fromkeys(bound) if index.name in term.free)
        require(all(index.integer for index in indices), "a letter takes only integers")
        if (term, indices) not in self._letters:
            name = f"part'{len(self._letters)}'{self._rounds.key % 997}"
            self._letters[term, indices] = letter(name, term, indices, drawn=not is_constant)
            self.values[name] = Lambda(indices, term)
            if is_constant and term.random:
                self.settled.add(name)
        return self._letters[term, indices]


def frozen_proof(
    knowledge: Knowledge,
    goal: Term,
    rounds: Term,
    facts: Sequence[Theorem],
    prove: Prover,
    freshness: Theorem | None = None,
    kept: Sequence[Theorem] = (),
) -> Theorem | None:
    """The goal, if `prove` shows its frozen form from those of the facts. What is `kept` is about fresh terms."""
    freezer = _Freezer(knowledge, rounds)
    wanted = freezer.frozen(goal)
    sources = {theorem.claim: theorem for theorem in kept}
    for fact in (each for each in facts if each is not knowledge.finite):
        with suppress(*MISFITS):
            sources.setdefault(freezer.frozen(fact.claim), fact)
    theorem = prove(knowledge.only([supposed(knowledge, formula) for formula in sources]), wanted)
    if theorem is None:
        return None
    names, values = sorted(freezer.settled), {**freezer.values, PLACE.name: Lambda((), rounds)}
    unchanged = [each.claim for each in kept if each.claim in theorem.hypotheses]
    used = [formula for formula in sources if formula in theorem.hypotheses and formula not in unchanged]
    result = put(
        conditioned(theorem, PLACE, names, freshness.claim if freshness and unchanged else TRUE, unchanged), values
    )
    for formula in used:
        needed = substitute(given_rounds(formula, PLACE, names, is_whole=True), values)
        if (proof := exactly(knowledge, needed, sources[formula])) is None:
            return None
        result = cut(result, proof)
    for formula in unchanged:
        result = cut(result, sources[formula])
    return exactly(knowledge, goal, discharged(knowledge.knowing([freshness]), result))


def discharged(knowledge: Knowledge, theorem: Theorem) -> Theorem | None:
    """The theorem without the hypotheses that conditioning gave it."""
    allowed = frozenset[Term]().union(*[each.hypotheses for each in knowledge.theorems])
    for formula in sorted(theorem.hypotheses - allowed, key=lambda each: each.key):
        if (proof := condition(knowledge, formula)) is None:
            return None
        theorem = cut(theorem, proof)
    return theorem


def facts_about(knowledge: Knowledge, goal: Term) -> list[Theorem]:
    """What is known of the goal's random names, at the indices that they have there, and of its constants."""
    facts = {each.claim: each for each in knowledge.theorems if not any(part.drawn for part in subterms(each.claim))}
    formulas, asked = [goal], set[tuple[object, ...]]()
    usable = [
        each for each in clauses(knowledge) if each.body.op not in ("known", "fresh", "draw", "random", "independent")
    ]
    for _ in range(_REACH):
        bound = bound_names(*formulas) - frozenset[str]().union(*[each.free for each in formulas])
        names = [part for part in subterms(*formulas) if part.drawn]
        formulas = []
        for clause in usable:
            for own in (part for part in subterms(clause.body) if part.drawn):
                for name in (each for each in names if each.name == own.name):
                    values = aligned(own, name, clause.names)
                    values = {key: value for key, value in values.items() if value.free.isdisjoint(bound)}
                    if (key := (clause, *sorted(values.items(), key=lambda item: item[0]))) in asked:
                        continue
                    asked.add(key)
                    fact = stated(knowledge, clause, values)
                    if fact and fact.claim not in facts:
                        facts[fact.claim] = fact
                        formulas.append(fact.claim)
    return list(facts.values())


def about_the_fresh(
    knowledge: Knowledge, goal: Term, rounds: Term, facts: Sequence[Theorem]
) -> tuple[Theorem | None, list[Theorem]]:
    """A declaration that a name of the goal is fresh, and the facts that speak only of its law in later rounds."""
    clause = next((each for each in clauses(knowledge, "fresh") if each.body.args[0].name in goal.free), None)
    declaration = stated(knowledge, clause) if clause else None
    if declaration is None:
        return None, []

    def is_kept(formula: Term) -> bool:
        if has_rounds(formula) or not any(part.drawn for part in subterms(formula)):
            return False
        with suppress(*MISFITS):
            needs = has_the_same_law(formula, declaration.claim, rounds)
            return all(condition(knowledge.knowing([declaration]), each) for each in conjuncts(needs))
        return False

    return declaration, [each for each in facts if is_kept(each.claim)]
