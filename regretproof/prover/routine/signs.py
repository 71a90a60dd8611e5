"""The sign of a term from its written form, as a reader sees that a sum of squares, or a weight, is positive."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from regretproof.logic.terms import (
    ONE,
    ZERO,
    Term,
    app,
    conjuncts,
    core_of,
    num,
    quantified,
    quantifiers,
    subterms,
    var,
)
from regretproof.logic.wide_operators import NUMBER, REGION
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach, law, put
from regretproof.prover.relevance import names_in, subjects
from regretproof.prover.routine.instances import in_range, instances, tidy_index
from regretproof.prover.routine.letters import atoms_of, by_letters, spelling
from regretproof.prover.routine.places import StepPlace, Tactic, gives_a_range, parts_of, terms_of
from regretproof.prover.routine.points import at_a_point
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
_SIGN_OF = {"exp": Rule("exp(x) > 0"), "^": Rule("x^2 >= 0")}
_OF_A_POWER = Rule("x > 0 implies x^z > 0")
_WEAKENED = {op: Rule(f"x > 0 implies x {op} 0") for op in (">=", "!=")}
_OF_OPERANDS: dict[tuple[str, ...], Rule] = {
    (op, one, other): Rule(f"x {one} 0 and y {other} 0 implies x {op} y {'>' if strict else '>='} 0")
    for one, other in product(_SIGNS, repeat=2)
    for op, strict in (("+", ">" in (one, other)), ("*", one == other == ">"), ("/", one == ">"))
    if op != "/" or other == ">"
}
_OF_OPERANDS |= {("sqrt", sign): Rule(f"x {sign} 0 implies sqrt(x) {sign} 0") for sign in _SIGNS}
_OF_A_MEAN = Rule("E(A) >= 0", ["A >= 0"])
_OF_A_VARIANCE = Rule("Var(A) >= 0")
_OF_A_CHANCE = Rule("0 <= E(A) <= 1", ["0 <= A <= 1"])
_SET_EFFORT = 3
_SIZES = ("norm", "norm-1", "norm-inf", "card")


def plain_facts(place: StepPlace, *terms: Term) -> list[Theorem]:
    """The ranges and the signs of the terms' parts, and what is assumed of them here."""
    stated = instances(place, [*place.givens.ranges, *place.local], *terms)
    names = [part for part in subterms(*terms) if part.op == "var" and part.name in place.givens.clauses]
    signs = [sign_of(place, atom) for atom in (*atoms_of(*terms), *names)]
    return [*stated, *filter(None, signs), *_from_domains(place, terms), *_of_distances(place, terms)]


def _from_domains(place: StepPlace, terms: Sequence[Term]) -> list[Theorem]:
    """Those that speak of nothing but the terms' parts."""
    near = [each for each in place.domains if each.claim.op != "exists" and subjects(each.claim) <= names_in(terms)]
    own = set(map(spelling, atoms_of(*terms)))
    return [each for each in instances(place, near, *terms) if own.issuperset(map(spelling, atoms_of(each.claim)))]


def _of_distances(place: StepPlace, terms: Sequence[Term]) -> list[Theorem]:
    """A given about any two points of a set, such as its diameter, for the two in `norm(a - b)`."""
    about_pairs = [each for each in place.givens.others if each.claim.op == each.claim.args[-1].op == "all"]
    distances = (
        [atom for atom in atoms_of(*terms) if atom.op == "norm" and atom.args[0].op == "-"] if about_pairs else []
    )
    found = [
        place.bare.remembered((fact.claim, each), partial(_at_points, place.bare, fact, each.args[0].args))
        for each in distances
        for fact in about_pairs
    ]
    return list(filter(None, found))


def _at_points(place: StepPlace, fact: Theorem, points: Sequence[Term]) -> Theorem | None:
    for point in points:
        if point.op != "vec" or point.random or point.dimension is not fact.claim.index.dimension:
            return None
        if (there := at_a_point(place, fact, point)) is None:
            return None
        fact = there
    return fact


def by_signs(place: StepPlace, goal: Term) -> Theorem | None:
    """By logic, or from the plain facts alone."""
    return by_its_form(place, goal, _from_plain_facts)


def _from_plain_facts(place: StepPlace, goal: Term) -> Theorem | None:
    if goal.op in (*_SIGNS, "!=") and goal.args[1] is ZERO and (sign := _by_operators(place, goal.args[0])):
        if sign.claim is goal:
            return sign
        if sign.claim.op == ">":
            return _from_signs(place, _WEAKENED[goal.op], [sign])
    return by_letters(place, goal, plain_facts(place, goal))


def _by_operators(place: StepPlace, term: Term) -> Theorem | None:
    """That it is positive, or else not negative, from the signs of its operands. No search is made."""
    if term.op == "exp" or (term.op == "^" and term.args[1] is num(2) and not _is_positive(place, term.args[0])):
        return _SIGN_OF[term.op].apply(place.knowledge.only([]), x=term.args[0])
    if term.op == "^":
        base = _by_operators(place, term.args[0])
        return _from_signs(place, _OF_A_POWER, [base], z=term.args[1]) if base and base.claim.op == ">" else None
    if term.op not in ("+", "*", "/", "sqrt"):
        return _of_an_operand(place, term)
    signs = []
    for operand in term.args:
        if (sign := _by_operators(place, operand)) is None:
            return None
        signs.append(sign)
    rule = _OF_OPERANDS.get((term.op, *[each.claim.op for each in signs]))
    return _from_signs(place, rule, signs) if rule else None


def _is_positive(place: StepPlace, term: Term) -> bool:
    sign = _by_operators(place, term)
    return sign is not None and sign.claim.op == ">"


def _from_signs(place: StepPlace, rule: Rule, signs: Sequence[Theorem], **others: Term) -> Theorem | None:
    operands = {letter: sign.claim.args[0] for letter, sign in zip("xy", signs, strict=False)}
    instance = rule.apply(place.knowledge.only([]), **operands, **others)
    return instance and detach(instance, *signs)


def _of_an_operand(place: StepPlace, term: Term) -> Theorem | None:
    """By linear arithmetic on the ranges of its parts."""

    def find() -> Theorem | None:
        facts = plain_facts(place, term)
        return next(filter(None, (by_letters(place, app(sign, term, 0), facts, 0) for sign in _SIGNS)), None)

    return place.remembered(("operand", term), find)


def by_its_form(place: StepPlace, goal: Term, tactic: Tactic) -> Theorem | None:
    """Take `and`, `implies` and the quantifiers apart, and hand what is left to the tactic."""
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
    if goal.op == "all" and goal.domain.sort is REGION and not goal.random:
        return place.knowledge.at_any_point(goal, partial(inner, place))
    return tactic(place, goal)


def by_induction(place: StepPlace, universal: Term, base: Tactic, step: Tactic) -> Theorem | None:
    rule = law("induction", universal)
    first, each = rule.claim.args[0].args
    start = by_its_form(place, first, base)
    onward = start and by_its_form(place, each, step)
    return detach(rule, start, onward) if start and onward else None


def hypothesis_of(place: StepPlace, step: Term) -> tuple[Theorem | None, StepPlace]:
    """In the step of an induction, and the place without it. A random one stays in the goal, as its condition."""
    return (None, place) if step.op == "implies" else (place.local[-1], replace(place, local=place.local[:-1]))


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
    if atom.op == "Var" and not atom.args[0].dimension:
        return _OF_A_VARIANCE.apply(place.knowledge, A=atom.args[0])
    if atom.op == "Pr":
        mean = _OF_A_CHANCE.apply(place.knowledge.only(place.givens.declarations), A=app("if", atom.args[0], 1, 0))
        return mean and place.knowledge.only([mean]).core(app("and", app(">=", atom, 0), app("<=", atom, 1)), 0)
    if atom.op == "card" and (filled := _by_a_survivor(place, atom)):
        return filled
    if atom.op in _SIZES:
        return stated_positive(place, atom) or _of_distinct_points(place, atom) or _of_a_size(place, atom)
    return None


def _of_a_size(place: StepPlace, size: Term) -> Theorem | None:
    """That of a norm is proved once, for any vector."""
    nothing, dimension = place.knowledge.only([]), size.args[0].dimension
    if dimension is None:
        return nothing.core(app(">=", size, 0), 2)
    general = nothing.core(app(">=", size.with_args([Term("vec", (dimension,), "v#any")]), 0), 2)
    return general and put(general, {"v#any": size.args[0]})


def _of_distinct_points(place: StepPlace, size: Term) -> Theorem | None:
    """`norm(a - b) > 0` in the case `a != b`."""
    dimension = size.args[0].dimension
    cases = [each for each in parts_of(place.local) if each.claim.op in ("!=", "not") and each.claim.free <= size.free]
    if size.op != "norm" or not (dimension and cases and place.allows(app(">", size, 0))):
        return None
    v, nothing = Term("vec", (dimension,), "v#any"), place.knowledge.only([])
    claim = app("implies", app("<=", app("norm", v), 0), app("=", v, app("origin", dimension)))
    general = nothing.prove(claim, _SET_EFFORT)
    return general and nothing.knowing([put(general, {v.name: size.args[0]}), *cases]).core(app(">", size, 0), 0)


def _is_a_strict_sign(formula: Term) -> bool:
    return formula.op in ("<", ">") and ZERO in formula.args


def stated_positive(place: StepPlace, size: Term) -> Theorem | None:
    givens = [each for each in place.givens.others if any(map(_is_a_strict_sign, conjuncts(core_of(each.claim))))]
    facts = [each for each in instances(place, givens, size) if spelling(size) in map(spelling, each.claim.args)]
    return by_letters(place, app(">", size, 0), facts, 0) if facts else None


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
    if name.indices and (known := instances(place, _of_every_entry(place, name.name), name)):
        may_be_strict = known[0].claim.op == ">=" and place.seems_to_hold(app(">", name, 0))
        return (_by_its_definition(place, name) if may_be_strict else None) or known[0]
    return _by_its_definition(place, name)


def _of_every_entry(place: StepPlace, name: str) -> list[Theorem]:
    """Proved once, for a name that is stated outright."""
    top, found = StepPlace(place.givens), list[Theorem | None]()
    for clause in entrywise(place, name):
        ranges, equation = quantifiers(clause.claim)
        find = partial(top.for_each, ranges, equation.args[0], _by_its_definition)
        found.append(top.remembered(("signs", clause.claim), find))
    return list(filter(None, found))


def _by_its_definition(place: StepPlace, name: Term) -> Theorem | None:
    for clause in instances(place, entrywise(place, name.name), name, by_head=True):
        if not gives_a_range(clause.claim) and name.name not in clause.claim.args[1].free:
            sign = _by_operators(place, clause.claim.args[1])
            if sign and (sign.claim.op == ">" or clause.claim.args[1].op in ("*", "/", "sqrt")):
                return by_letters(place, app(sign.claim.op, name, 0), [clause, sign], 0)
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
        sign = core_of(goal)  # of a random name, the step stays one implication
        if sign.op not in _SIGNS or sign.args[1] is not ZERO:
            return None
        clauses = instances(inside, entrywise(inside, name), sign, by_head=True)
        return by_letters(inside, goal, [*clauses, *plain_facts(inside, goal, *[each.claim for each in clauses])])

    def find() -> Theorem | None:
        clause = place.givens.recurrence(name)
        if clause is None or (rounds := rounds_of(clause.claim)) is None or rounds[3].op != "at":
            return None
        variable, first, last, entries = rounds
        others = [each for each in quantifiers(clause.claim)[0] if each[0] is not variable]
        for sign in _SIGNS:
            along = partial(by_induction, base=in_one_round, step=in_one_round)
            if found := top.for_each(others, app("forall", variable, first, last, app(sign, entries, 0)), along):
                return found
        return None

    return top.remembered(("invariant", name), find)


def signs_throughout(place: StepPlace, names: frozenset[str]) -> list[Theorem]:
    """Of every entry of the defined names."""
    found: list[Theorem | None] = []
    for name in sorted(names & place.givens.clauses.keys()):
        found += [invariant(place, name)] if place.givens.recurrence(name) else _of_every_entry(place, name)
    return parts_of(filter(None, found))
