"""The sign of a term from its written form, as a reader sees that a sum of squares, or a weight, is positive."""

from __future__ import annotations

from functools import partial

from regretproof.logic.terms import ONE, ZERO, Term, app, quantified, quantifiers, subterms, var
from regretproof.logic.wide_operators import NUMBER
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach, law
from regretproof.prover.routine.instances import in_range, instances, tidy_index
from regretproof.prover.routine.letters import atoms_of, by_letters
from regretproof.prover.routine.places import StepPlace, Tactic, gives_a_range, parts_of, terms_of
from regretproof.prover.wide.theories.chance.moments import MEAN_OF_EXP_IS_POSITIVE
from regretproof.prover.wide.theories.chance.shadows import entry
from regretproof.prover.wide.theories.chance.steps import Rule
from regretproof.prover.wide.theories.sets import by_induction_along

_SIGNS = (">", ">=")
_WORDS = {"sum": "sum", "prod": "prod", "bigmin": "min", "bigmax": "max"}
_OF_TERMS = {
    (op, sign): Rule(
        f"{word}(a[t] for t in m..n) {sign} 0",
        [f"a[t] {sign} 0 for t in m..n", *(() if op == "prod" or (op, sign) == ("sum", ">=") else ("m <= n",))],
    )
    for op, word in _WORDS.items()
    for sign in _SIGNS
}
_OF_A_MEAN = Rule("E(A) >= 0", ["A >= 0"])
_OF_A_CHANCE = Rule("0 <= E(A) <= 1", ["0 <= A <= 1"])
_SET_EFFORT = 3
_SIZES = ("norm", "norm-1", "norm-inf", "card")


def plain_facts(place: StepPlace, *terms: Term) -> list[Theorem]:
    """The ranges and the signs of the terms' parts, and what is assumed of them here."""
    stated = instances(place, [*place.givens.ranges, *place.local], *terms)
    names = [part for part in subterms(*terms) if part.op == "var" and part.name in place.givens.clauses]
    return [*stated, *filter(None, [sign_of(place, atom) for atom in (*atoms_of(*terms), *names)])]


def by_signs(place: StepPlace, goal: Term) -> Theorem | None:
    """By logic, or from the plain facts alone."""
    return by_its_form(place, goal, _from_plain_facts)


def _from_plain_facts(place: StepPlace, goal: Term) -> Theorem | None:
    return by_letters(place, goal, plain_facts(place, goal))


def by_its_form(place: StepPlace, goal: Term, tactic: Tactic) -> Theorem | None:
    """Take `and`, `implies` and `for` apart, and hand what is left to the tactic."""
    inner = partial(by_its_form, tactic=tactic)
    if goal.op == "and":
        proofs = []
        for part in goal.args:
            if (proof := inner(place, part)) is None:
                return None
            proofs.append(proof)
        return place.knowledge.only(proofs).core(goal, 0)
    if goal.op == "implies" and not goal.args[0].random:
        return place.assuming(goal.args[0], lambda inside: inner(inside, goal.args[1]))
    if goal.op == "forall" and not (goal.first.random or goal.last.random):
        each = place.for_each([goal.range], goal.body, inner)
        return each and place.knowledge.only([each]).core(goal, 0)
    return tactic(place, goal)


def by_induction(place: StepPlace, universal: Term, base: Tactic, step: Tactic) -> Theorem | None:
    rule = law("induction", universal)
    first, each = rule.claim.args[0].args
    start = by_its_form(place, first, base)
    onward = start and by_its_form(place, each, step)
    return detach(rule, start, onward) if start and onward else None


def sign_of(place: StepPlace, atom: Term) -> Theorem | None:
    """That it is positive, or else that it is not negative."""
    return place.bare.remembered(("sign", atom), partial(_sign_of, place.bare, atom))


def _sign_of(place: StepPlace, atom: Term) -> Theorem | None:
    if atom.op in _WORDS:
        return _of_terms(place, atom)
    if atom.op in ("var", "at"):
        return _of_a_name(place, atom)
    if atom.op == "E" and atom.args[0].op == "exp":
        return MEAN_OF_EXP_IS_POSITIVE.apply(place.knowledge, A=atom.args[0].args[0])
    if atom.op == "E":
        return _OF_A_MEAN.apply(place.knowledge, by_signs(place, app(">=", atom.args[0], 0)), A=atom.args[0])
    if atom.op == "Pr":
        mean = _OF_A_CHANCE.apply(place.knowledge.only(place.givens.declarations), A=app("if", atom.args[0], 1, 0))
        return mean and place.knowledge.only([mean]).core(app("and", app(">=", atom, 0), app("<=", atom, 1)), 0)
    if atom.op == "card" and (filled := _by_a_survivor(place, atom)):
        return filled
    if atom.op in _SIZES:
        return place.knowledge.only([]).core(app(">=", atom, 0), 2)
    return None


def _by_a_survivor(place: StepPlace, size: Term) -> Theorem | None:
    """A set that shrinks from round to round is not empty, if a named member stays in it."""
    top, name = StepPlace(place.givens), size.args[0].name
    clause = place.givens.recurrence(name)
    if clause is None or (rounds := rounds_of(clause.claim)) is None:
        return None
    t, first, last, whole = rounds
    for member in (each.args[0] for each in place.givens.problem.hypotheses if each.op == "member"):
        if member.integer:
            about = [each for each in parts_of(top.knowledge.theorems) if not each.claim.free.isdisjoint(member.free)]
            known = top.knowledge.only([*about, *place.givens.clauses[name]])
            stays = app("forall", t, first, last, app("member", member, whole))
            always = top.remembered(stays, partial(by_induction_along, known, stays))
            if here := instances(place, filter(None, [always]), size):
                return place.knowledge.only(here).core(app(">=", size, 1), _SET_EFFORT)
    return None


def _of_terms(place: StepPlace, total: Term) -> Theorem | None:
    for sign in _SIGNS:
        rule = _OF_TERMS[total.op, sign]
        filled = [in_range(place, app("<=", *total.ends))] if "m <= n" in rule.given else []
        if all(filled) and (terms := by_signs(place, app("forall", *total.range, app(sign, total.body, 0)))):
            return rule.apply(place.knowledge.only([]), terms, *filled, **terms_of(total))
    return None


def _of_a_name(place: StepPlace, name: Term) -> Theorem | None:
    if place.givens.recurrence(name.name):
        return next(iter(instances(place, filter(None, [invariant(place, name.name)]), name)), None)
    for clause in instances(place, entrywise(place, name.name), name, by_head=True):
        if not gives_a_range(clause.claim) and name.name not in clause.claim.args[1].free:
            facts = [clause, *plain_facts(place, clause.claim.args[1])]
            if found := next(filter(None, (by_letters(place, app(sign, name, 0), facts) for sign in _SIGNS)), None):
                return found
    return None


def entrywise(place: StepPlace, name: str) -> list[Theorem]:
    """The clauses of a name. Those of a vector are put in terms of its entries."""
    top = StepPlace(place.givens)

    def of_entries(clause: Theorem) -> Theorem | None:
        ranges, equation = quantifiers(clause.claim)
        if (dimension := equation.args[0].dimension) is None:
            return clause if equation.args[0].sort is NUMBER else None
        index = var("i#", integer=True)
        entries = app("=", *[entry(side, index) for side in equation.args])
        goal = quantified([*ranges, (index, ONE, dimension)], entries)
        return top.remembered(goal, lambda: top.knowledge.only([clause]).core(goal, 1))

    return list(filter(None, map(of_entries, place.givens.clauses.get(name, ()))))


def rounds_of(clause: Term) -> tuple[Term, Term, Term, Term] | None:
    """Of a recurrence: a variable for the round, its first and last value, and the entries of that round."""
    ranges, equation = quantifiers(clause)
    left = equation.args[0]
    for variable, first, last in ranges:
        if variable.name in left.indices[0].free:
            ends = [tidy_index(left.indices[0].replacing(variable, end)) for end in (first - 1, last)]
            return variable, ends[0], ends[1], left.with_args((variable, *left.args[1:]))
    return None


def invariant(place: StepPlace, name: str) -> Theorem | None:
    """The sign that a recurrence keeps from round to round."""
    top = StepPlace(place.givens)

    def in_one_round(inside: StepPlace, goal: Term) -> Theorem | None:
        if goal.op not in _SIGNS or goal.args[1] is not ZERO:
            return None
        clauses = instances(inside, entrywise(inside, name), goal, by_head=True)
        return by_letters(inside, goal, [*clauses, *plain_facts(inside, goal, *[each.claim for each in clauses])])

    def find() -> Theorem | None:
        clause = place.givens.recurrence(name)
        if clause is None or (rounds := rounds_of(clause.claim)) is None or rounds[3].op != "at":
            return None
        variable, first, last, entries = rounds
        others = [each for each in quantifiers(clause.claim)[0] if each[0] is not variable]
        claims = [quantified([(variable, first, last), *others], app(sign, entries, 0)) for sign in _SIGNS]
        return next(filter(None, (by_induction(top, claim, in_one_round, in_one_round) for claim in claims)), None)

    return top.remembered(("invariant", name), find)


def signs_throughout(place: StepPlace, names: frozenset[str]) -> list[Theorem]:
    """Of every entry of the defined names."""
    top, found = StepPlace(place.givens), list[Theorem | None]()
    for name in sorted(names & place.givens.clauses.keys()):
        if place.givens.recurrence(name):
            found.append(invariant(place, name))
            continue
        for clause in entrywise(place, name):
            ranges, equation = quantifiers(clause.claim)
            found.append(
                top.remembered(("signs", clause.claim), partial(top.for_each, ranges, equation.args[0], sign_of))
            )
    return parts_of(filter(None, found))
