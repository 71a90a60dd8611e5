"""Single steps of an argument about chance: outcome by outcome, through the lowering, or by a derived rule."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from regretproof import clock
from regretproof.language.plain.parser import parse_statement
from regretproof.logic.terms import TRUE, Lambda, Term, app, conjunction, conjuncts, subterms, within
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.lowering import lowered
from regretproof.prover.kernel.wide.rules import detach, for_every, put, suppose, withdraw
from regretproof.prover.refunds import refund
from regretproof.prover.wide.clauses import part_of
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.theories.chance.shadows import Shadows

ROUTINE, THOROUGH = 3, 5  # efforts: for a step that may be false, and for one that is known to be true
AVERAGES = ("E", "Pr", "Var")
_DECLARATIONS = ("exists", "independent", "random", "known", "fresh", "draw", "finite-space")
_INTEGERS = ("j", "m", "n")  # in the text of a rule
_OVERRUN_SECONDS, _MAX_OVERRUNS = 1.0, 2  # for one step of a rule, and how often that may be in vain


def averages_in(*terms: Term) -> list[Term]:
    return [part for part in subterms(*terms) if part.op in AVERAGES]


def pointwise(
    knowledge: Knowledge,
    goal: Term,
    effort: int = ROUTINE,
    search: Callable[[Knowledge, Term, int], Theorem | None] = Knowledge.core,
    shadows: Shadows | None = None,
) -> Theorem | None:
    """By arithmetic at one outcome, where each random name and each expectation is just a number.

    A caller that brings its own `shadows` has chosen the facts too, so none is left out.
    """
    is_chosen, shadows = shadows is not None, shadows or Shadows()
    with suppress(*MISFITS):
        wanted, known = shadows.of(goal), _shadows_of_facts(knowledge, shadows)
        known = known if is_chosen else _bearing_on(wanted, known, shadows)
        proof = search(Knowledge(knowledge.search, tuple(map(suppose, known))), wanted, effort)
        return proof and out_of_the_shadows(knowledge, proof, goal, known, shadows)
    return None


def out_of_the_shadows(
    knowledge: Knowledge, proof: Theorem, goal: Term, known: Mapping[Term, Theorem], shadows: Shadows
) -> Theorem | None:
    """The goal, from a proof of its shadow. `known` gives the theorem for the shadow of each fact."""
    used = [fact for fact in known if fact in proof.hypotheses]
    for fact in reversed(used):
        proof = withdraw(fact, proof)
    proof = put(proof, {name: value for name, value in shadows.values.items() if name in proof.claim.free})
    for fact in used:
        if (premise := _reworded(knowledge, known[fact], proof.claim.args[0])) is None:
            return None
        proof = detach(proof, premise)
    return _reworded(knowledge, proof, goal)


def _reworded(knowledge: Knowledge, theorem: Theorem, formula: Term) -> Theorem | None:
    """Means that differ in the names of bound variables have one letter, which turns back into just one of them."""
    return theorem if theorem.claim is formula else through_means(knowledge, formula, [theorem], 0)


def _shadows_of_facts(knowledge: Knowledge, shadows: Shadows) -> dict[Term, Theorem]:
    found: dict[Term, Theorem] = {}
    for theorem in knowledge.theorems:
        for part in conjuncts(theorem.claim):
            with suppress(*MISFITS):
                if part.op == "surely":
                    found.setdefault(shadows.of(part.args[0]), part_of(part_of(theorem, part), part.args[0]))
                else:
                    found.setdefault(shadows.of(part), part_of(theorem, part))
    return found


def _bearing_on(goal: Term, facts: dict[Term, Theorem], shadows: Shadows) -> dict[Term, Theorem]:
    """A fact about other random names or expectations is left out, however many constants it shares."""
    names, chosen = set(goal.free), set[Term]()
    for _ in range(3):
        for fact in facts:
            letters = fact.free & shadows.values.keys()
            is_definition = fact.op == "=" and fact.args[0].name in names
            if is_definition or not names.isdisjoint(letters or fact.free):
                chosen.add(fact)
        names.update(*[fact.free for fact in chosen])
    return {fact: theorem for fact, theorem in facts.items() if fact in chosen}


def through_means(
    knowledge: Knowledge, goal: Term, premises: Iterable[Theorem | None], effort: int = ROUTINE
) -> Theorem | None:
    """From these premises alone, by all that the lowering knows of E. The rest serves to show that means exist."""
    chosen = list(filter(None, premises))
    with suppress(*MISFITS):
        if knowledge.finite is None:
            formulas = [goal, *[each.claim for each in chosen]]
            chosen += filter(None, [knowledge.prove(need, ROUTINE) for need in _needs(formulas)])
        return knowledge.only(chosen).core(goal, effort)
    return None


def _needs(formulas: Iterable[Term]) -> list[Term]:
    return conjuncts(conjunction(need for formula in formulas for need in lowered(formula, False).needs))


def facts_about(knowledge: Knowledge, goal: Term) -> list[Theorem]:
    """Those that mention no random name but the goal's, and are no declaration or matter of existence."""
    drawn = {part.name for part in subterms(goal) if part.drawn}
    return [
        part_of(theorem, fact)
        for theorem in knowledge.theorems
        for fact in conjuncts(theorem.claim)
        if not any(part.op in _DECLARATIONS or (part.drawn and part.name not in drawn) for part in subterms(fact))
    ]


def entailed(knowledge: Knowledge, goal: Term, *implications: tuple[Term, Term]) -> Theorem | None:
    """A relation between indicators, from implications between their events. The core sees no quantifier in an `if`."""
    proofs: list[Theorem] = []
    for one, other in implications:
        if (proof := surely(knowledge, app("implies", one, other))) is None:
            return None
        proofs.append(proof)
    return pointwise(knowledge.only(proofs), goal, 0) or through_means(knowledge, goal, proofs, 2)


def constant_facts(knowledge: Knowledge) -> list[Theorem]:
    """Those that have nothing to do with chance."""
    return facts_about(knowledge, TRUE)


def surely(knowledge: Knowledge, goal: Term, effort: int = ROUTINE) -> Theorem | None:
    """As `pointwise`, but facts about sets and vectors count too."""
    if proof := pointwise(knowledge, goal, effort):
        return proof
    facts = [each for each in facts_about(knowledge, goal) if not averages_in(each.claim)]
    parts = subterms(goal, *[each.claim for each in facts if not each.claim.free.isdisjoint(goal.free)])
    if any(part.op in ("member", "subset", "vec") for part in parts):
        return through_means(knowledge, goal, facts, effort)
    return None


@dataclass(frozen=True, eq=False)
class Rule:
    """A derived rule. The search proves it, by these steps, the first time that a process needs it.

    The names A, B and Z stand for any terms, and the others for constants. `j`, `m` and `n` are integers.
    """

    claim: str
    given: Sequence[str] = ()
    steps: Sequence[str] = ()
    # Each proof, with the library's lemmas that it rests on. Another search may not be allowed them.
    _proofs: list[tuple[Theorem, dict[Theorem, str]]] = field(default_factory=list)
    _failures: Counter[Term] = field(default_factory=Counter)  # of each step

    @cached_property
    def _formulas(self) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
        """The conditions; the steps and then the claim."""
        texts = ["random(A, B, Z)", *self.given, *self.steps]
        statement = parse_statement(self.claim, texts, _INTEGERS)
        formulas = statement.hypotheses[1:]
        return formulas[: len(self.given)], (*formulas[len(self.given) :], statement.claim)

    def apply(self, knowledge: Knowledge, *premises: Theorem | None, **values: Term | Lambda) -> Theorem | None:
        """The claim at these values. A condition that is no premise is proved. A premise of None is a failure."""
        given = list(filter(None, premises))
        if len(given) < len(premises) or (theorem := self.theorem(knowledge)) is None:
            return None
        theorem = put(theorem, values)
        for _ in range(len(self._conditions)):
            if (proof := _established(knowledge, theorem.claim.args[0], given)) is None:
                return None
            theorem = detach(theorem, proof)
        return theorem

    @cached_property
    def _conditions(self) -> list[Term]:
        given, steps = self._formulas
        return [*given, *_needs([*given, *steps])]

    def theorem(self, knowledge: Knowledge) -> Theorem | None:
        """`condition implies (condition implies ... claim)`."""
        session = knowledge.search.session
        for theorem, lemmas in self._proofs:
            if not lemmas or {lemma.name for lemma in session.lemmas()}.issuperset(lemmas.values()):
                session.used.update(lemmas)
                return theorem
        inside = Knowledge(knowledge.search, tuple(map(suppose, self._conditions)))
        for formula in self._formulas[1]:
            if (proof := self._uncharged_step(inside, formula)) is None:
                return None
            inside = inside.knowing([proof])
        assert proof is not None
        for condition in reversed(self._conditions):
            proof = withdraw(condition, proof)
        self._proofs.append((proof, {each: session.used[each] for each in _ancestors(proof) if each in session.used}))
        return proof

    def _uncharged_step(self, knowledge: Knowledge, formula: Term) -> Theorem | None:
        """It serves the whole process, so it may overrun the share of whoever asked first, who gets the time back."""
        session, start = knowledge.search.session, clock.now()
        deadline = session.deadline
        if start <= deadline and self._failures[formula] < _MAX_OVERRUNS:
            session.deadline = max(deadline, min(session.last_deadline, start + _OVERRUN_SECONDS))
        self._failures[formula] += 1
        try:
            proof = _next_step(knowledge, formula)
        finally:
            session.deadline = deadline
        if proof:
            self._failures[formula] -= 1
            refund(start)
        return proof


def _next_step(knowledge: Knowledge, formula: Term) -> Theorem | None:
    """After a step that holds at each outcome, the next most often just takes means."""
    if formula.random or not averages_in(formula):
        proof = pointwise(knowledge, formula, THOROUGH)
    else:
        recent = knowledge.theorems[-1:] if knowledge.theorems and knowledge.formulas[-1].random else ()
        existence = [each for each in knowledge.theorems if _is_about_existence(each.claim)]
        proof = knowledge.only([*recent, *existence, *constant_facts(knowledge)]).core(formula, 2) if recent else None
    return proof or knowledge.core(formula, THOROUGH)


def _is_about_existence(formula: Term) -> bool:
    return any(part.op in ("exists", "finite-space") for part in subterms(formula))


def _ancestors(theorem: Theorem) -> set[Theorem]:
    seen, stack = set(), [theorem]
    while stack:
        if (each := stack.pop()) not in seen:
            seen.add(each)
            stack += each.premises
    return seen


def renamed(knowledge: Knowledge, theorem: Theorem, universal: Term) -> Theorem | None:
    """The formula, if the theorem says the same with another letter for the index."""
    claim = theorem.claim
    if not (claim.op == universal.op == "forall" and claim.ends == universal.ends) or claim.first.random:
        return None
    index, inside = universal.index, within(*universal.range)
    is_taken = claim.last.random or any(index.name in each.free for each in (claim, *theorem.hypotheses))
    if is_taken or claim.body.replacing(claim.index, index) is not universal.body:
        return None
    each = detach(knowledge.instance(theorem, index), suppose(inside))
    return for_every(*universal.range, withdraw(inside, each))


def _established(knowledge: Knowledge, condition: Term, premises: Sequence[Theorem]) -> Theorem | None:
    """What `detach` takes for the condition."""
    bare = condition.args[0] if condition.op == "surely" else condition
    if known := next((each for each in premises if each.claim is bare and bare.random), None):
        return known
    if known := next((each for each in premises if each.claim is condition), None):
        return known
    if known := next(filter(None, (renamed(knowledge, each, condition) for each in premises)), None):
        return known
    if _is_about_existence(condition):
        return knowledge.prove(condition, ROUTINE)
    proof = through_means(knowledge, bare, premises, 0) or surely(knowledge.knowing(premises), bare)
    if proof is None and not bare.wide:  # that a dimension is positive is part of a random vector's declaration
        proof = knowledge.core(bare, 0)
    if proof is None and averages_in(bare) and not bare.random:
        proof = through_means(knowledge, bare, [*premises, *constant_facts(knowledge)], 2)
    if proof is None or bare.random or bare is condition:
        return proof
    return through_means(knowledge, condition, [proof], 0)


MONOTONE = Rule("E(A) <= E(B)", ["A <= B"])
MEANS_OF_EQUALS = Rule("E(A) = E(B)", ["A = B"])
