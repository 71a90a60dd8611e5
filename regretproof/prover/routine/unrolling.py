"""A bound after many rounds, from what the bound says of one round. The closed form of a weight is such a bound."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from regretproof.logic.normal import normal
from regretproof.logic.terms import ONE, ZERO, Term, app, conjuncts, core_of, quantifiers, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.lowering import lowered
from regretproof.prover.relevance import defined_by
from regretproof.prover.routine.instances import at_indices, in_range, tidy_index
from regretproof.prover.routine.letters import atoms_of, by_letters
from regretproof.prover.routine.places import StepPlace, claims_of
from regretproof.prover.routine.points import is_about_points
from regretproof.prover.routine.signs import by_induction, by_signs, hypothesis_of, rounds_of
from regretproof.prover.routine.views import clauses_for, definitions, from_facts, view
from regretproof.prover.routine.votes import as_a_sum, over_its_span
from regretproof.prover.search.algebra import body_at, literal
from regretproof.prover.wide.shapes import swapped
from regretproof.prover.wide.theories.chance.steps import Rule

_REVERSED = {"<=": ">=", ">=": "<=", "=": "="}
_ONE_MORE_ROUND = {
    (move, op): Rule(
        f"y {op} v",
        [f"x {op} u", f"y {op} x {move} r", f"v = u {move} r", *(["r >= 0"] if move == "*" and op != "=" else [])],
    )
    for move in "+*"
    for op in _REVERSED
}
_PEELING_EFFORT = 3
_LEADERS = ("minimiser", "maximiser")


def round_by_round(place: StepPlace, goal: Term) -> Theorem | None:
    """One side is a state after some number of rounds. The other is a total over those rounds."""
    if goal.op not in _REVERSED:
        return None
    for op, (state, bound) in ((goal.op, goal.args), (_REVERSED[goal.op], goal.args[::-1])):
        for horizon, start in _horizons(place, state):
            named = [each for each in definitions(place, bound) if _is_a_total(each.claim.args[1], horizon)]
            written = swapped(bound, {each.claim.args[0]: each.claim.args[1] for each in named})
            is_a_total = horizon.name in written.free and not any(_horizons(place, written))
            if is_a_total and (found := _unrolled(place, op, state, written, horizon, start)):
                return from_facts(place, goal, [found, *named])
    return None


def _is_a_total(term: Term, horizon: Term) -> bool:
    return any(part.op in ("sum", "prod") and horizon.name in part.last.free for part in subterms(term))


def _horizons(place: StepPlace, term: Term) -> Iterator[tuple[Term, Term]]:
    """The variable that counts the rounds in a state such as `W[n+1]`, and its value before the first round."""
    found: dict[Term, Term] = {}
    for part in subterms(term):
        index = part.indices[0] if part.name and part.indices else ZERO
        counters = [each for each in subterms(index) if each.op == "var" and each.name in term.free]
        shift = literal(index - counters[0]) if len(counters) == 1 and not index.wide else None
        if shift is not None and (first := _first_round(place, part.name)) is not None:
            found.setdefault(counters[0], tidy_index(first - shift))
    yield from found.items()


def _first_round(place: StepPlace, name: str) -> Term | None:
    """Of a name that a recurrence sets or bounds, or that is made from one."""
    for each in sorted(place.givens.glossary.closure([name]), key=lambda other: (other != name, other)):
        if (clause := place.givens.recurrence(each)) and (rounds := rounds_of(clause.claim)):
            return rounds[1]
    for ranges, body in map(quantifiers, claims_of(place.givens.others)):
        rounds_read = {part.indices[0] for part in subterms(body) if part.name == name and part.indices}
        for t, first, _ in ranges[:1]:
            shifts = {literal(each - t) for each in rounds_read if not each.wide}
            if len(shifts) > 1 and None not in shifts:
                return tidy_index(first + min(each for each in shifts if each is not None))
    return None


def _unrolled(place: StepPlace, op: str, state: Term, bound: Term, horizon: Term, start: Term) -> Theorem | None:
    t = place.new_variable("t", integer=True)
    claim = app("forall", t, start, horizon, app(op, state, bound).replacing(horizon, t))
    move, r = "+", _added(claim.body.args[1], t)
    if r is None:
        move, r = "*", _multiplied(claim.body.args[1], t)
    if r is None:
        return None

    def step(inside: StepPlace, after: Term) -> Theorem | None:
        before, outside = hypothesis_of(inside, after)
        (x, u), (y, v) = (before.claim if before else after.args[0]).args, core_of(after).args
        if (one_round := _in_cases(outside, app(op, y, app(move, x, r)), r)) is None:
            return None
        peeled = app("=", v, app(move, u, r))
        premises = [one_round, view(outside, peeled).core(peeled, _PEELING_EFFORT)]
        if move == "*" and op != "=":
            premises.append(by_signs(outside.bare, app(">=", r, 0)) or outside.prove(app(">=", r, 0)))
        if before is None:
            return by_letters(outside, after, premises) if all(premises) else None
        return _ONE_MORE_ROUND[move, op].apply(place.knowledge.only([]), before, *premises, x=x, y=y, u=u, v=v, r=r)

    each = by_induction(place, claim, _at_the_start, step)
    return each and at_indices(place, each, [horizon])


def _at_the_start(place: StepPlace, goal: Term) -> Theorem | None:
    state = goal.args[0]
    names = sorted(place.givens.glossary.closure(state.free))
    later = [place.givens.recurrence(name) for name in names]
    first = [each for name in names for each in place.givens.clauses.get(name, ()) if each not in later]
    own = [each for each in clauses_for(place, state) if each in first]
    if state.op == "card" and own and own[0].claim.op == "=":
        size = app("card", own[0].claim.args[1])
        same = [over_its_span(place, each, as_a_sum(place, size)) for each in (state, size)]
        own = list(filter(None, [place.knowledge.only(same).core(app("=", state, size), 0)]))
    own += [each for each in place.givens.others if each.claim.op != "forall" and state in each.claim.args]
    return view(place, goal, own).core(goal, _PEELING_EFFORT) or view(place, goal, first).prove(goal, _PEELING_EFFORT)


def along_the_leaders(place: StepPlace, goal: Term) -> Theorem | None:
    """Induction on the number of rounds, where each round has a minimiser of its own. There may be no round at all."""
    leaders = [each for each in clauses_for(place, goal) if quantifiers(each.claim)[1].args[1].op in _LEADERS]
    totals = [atom for atom in atoms_of(goal) if atom.op == "sum"]
    counters = [part for total in totals for part in subterms(total.last) if part.op == "var"]
    if not leaders or len(set(counters)) != 1 or (shift := literal(totals[0].last - counters[0])) is None:
        return None
    horizon, t, start = counters[0], place.new_variable("t", integer=True), totals[0].first - shift

    names = {defined_by(each.claim) for each in leaders}
    moves_along = any(
        part.name in names and total.index in part.indices for total in totals for part in subterms(total)
    )

    def with_the_leaders(inside: StepPlace, each: Term) -> Theorem | None:
        return view(inside, each, leaders).knowing(inside.givens.declarations).prove(each, _PEELING_EFFORT)

    def with_rounds(inside: StepPlace) -> Theorem | None:
        if not moves_along:
            return with_the_leaders(inside, goal)
        claim = app("forall", t, tidy_index(start), horizon, goal.replacing(horizon, t))
        each = by_induction(inside, claim, with_the_leaders, with_the_leaders)
        return each and at_indices(inside, each, [horizon])

    cases = [place.assuming(app(">=", horizon, start), with_rounds)]
    if cases[0]:
        none = app("implies", app("<", horizon, start), goal)
        cases.append(view(place, none).core(none, _PEELING_EFFORT))
    return place.knowledge.only(cases).core(goal, 0) if all(cases) else None


def _meaning(formula: Term) -> Term:
    return normal(lowered(formula, True).formula)


def along_the_minimisers(place: StepPlace, goal: Term) -> Theorem | None:
    """The same induction, where a given says of each round's point that no other does better."""
    totals = [atom for atom in atoms_of(goal) if atom.op == "sum"]
    facts = [each for each in claims_of(place.givens.others) if is_about_points(each)]
    moving = [
        total
        for total in totals
        for point in [arg for part in subterms(total.body) if part.op in ("call", "dot") for arg in part.args[1:]]
        if total.index.name in point.free and any(point.name in fact.free for fact in facts)
    ]
    counters = [part for total in moving for part in subterms(total.last) if part.op == "var"]
    if place.is_in_an_induction or len(set(counters)) != 1 or (shift := literal(moving[0].last - counters[0])) is None:
        return None
    horizon, t, inside = counters[0], place.new_variable("t", integer=True), replace(place, is_in_an_induction=True)
    for start in (tidy_index(moving[0].first - shift - less) for less in (0, 1)):
        claim = app("forall", t, start, horizon, goal.replacing(horizon, t))
        if in_range(place, app("<=", start, horizon)) and place.allows(claim):
            each = by_induction(inside, claim, StepPlace.prove, StepPlace.prove)
            return each and at_indices(place, each, [horizon])
    return None


def by_the_writers_induction(place: StepPlace, goal: Term) -> Theorem | None:
    """A claim for every round, where a line takes it from one round to the next."""
    if goal.op != "forall" or place.is_in_an_induction or goal.first.random or goal.last.random:
        return None
    for line in claims_of(place.lines):
        if line.op == "forall" and line.body.op == "implies" and goal.index.name not in line.free:
            before = conjuncts(body_at(line, goal.index).args[0])
            rounds = (goal.body, body_at(goal, goal.index - 1))
            if not set(map(_meaning, before)).isdisjoint(map(_meaning, rounds)):
                return by_induction(replace(place, is_in_an_induction=True), goal, StepPlace.prove, StepPlace.prove)
    return None


def _in_cases(place: StepPlace, goal: Term, change: Term) -> Theorem | None:
    """A round that counts, and one that does not."""
    choices = [part for part in subterms(change) if part.op == "if" and part.free <= change.free]
    if not choices or choices[0].args[0].random:
        return place.prove(goal)
    condition, then, otherwise = choices[0].args
    cases = []
    for case, value in ((condition, then), (app("not", condition), otherwise)):
        branch = swapped(goal, {choices[0]: value})
        in_any_case = place.prove(branch) if value is ZERO and goal.op != "=" else None
        if (proof := in_any_case or place.prove(app("implies", case, branch))) is None:
            return None
        cases.append(proof)
    return from_facts(place, goal, cases)


def _added(term: Term, t: Term) -> Term | None:
    """What round t + 1 adds to the term, if that is plain from its form."""
    if t.name not in term.free:
        return ZERO
    if term is t:
        return ONE
    if term.op == "sum":
        return _next_term(term, t)
    parts = [_added(arg, t) for arg in term.args] if term.op in ("+", "-", "neg", "*", "/") else [None]
    changes = list(filter(None, parts))
    if len(changes) < len(parts):
        return None
    if term.op in ("*", "/"):
        moving = [place for place, arg in enumerate(term.args) if t.name in arg.free]
        if moving != [0] and (moving != [1] or term.op == "/"):
            return None
        changes[1 - moving[0]] = term.args[1 - moving[0]]
    return term.with_args(changes)


def _multiplied(term: Term, t: Term) -> Term | None:
    """What round t + 1 multiplies the term by, likewise."""
    if t.name not in term.free:
        return ONE
    if term.op == "prod":
        return _next_term(term, t)
    if term.op == "exp" or (term.op == "^" and t.name not in term.args[0].free):
        exponent = _added(term.args[-1], t)
        return exponent and term.with_args((*term.args[:-1], exponent))
    factors = list(filter(None, (_multiplied(arg, t) for arg in term.args))) if term.op in ("*", "/") else []
    if len(factors) < 2:
        return None
    if (factors[0], term.op) == (ONE, "*"):
        return factors[1]
    return factors[0] if factors[1] is ONE else term.with_args(factors)


def _next_term(total: Term, t: Term) -> Term | None:
    is_so_far = t.name not in total.first.free | total.body.free and literal(total.last - t) is not None
    return body_at(total, tidy_index(total.last + 1)) if is_so_far else None


def closed_form(place: StepPlace, name: str) -> Theorem | None:
    """Of entries that each round multiplies by a factor, such as `w[t, i] = w[1, i]*exp(-eta*sum(...))`."""
    top = StepPlace(place.givens)
    return top.remembered(("closed form", name), partial(_closed_form, top, name))


def _closed_form(place: StepPlace, name: str) -> Theorem | None:
    clause = place.givens.recurrence(name)
    if clause is None or (rounds := rounds_of(clause.claim)) is None or rounds[3].op != "at":
        return None
    (ranges, equation), (t, first, last, entries) = quantifiers(clause.claim), rounds
    earlier = [atom for atom in atoms_of(equation.args[1]) if atom.name == name]
    if len(earlier) != 1 or (factor := _cofactor(equation.args[1], earlier[0])) is None:
        return None
    s, (_, low, _) = place.new_variable("s", integer=True), next(each for each in ranges if each[0] is t)
    rounds_so_far = s, low, tidy_index(t - first + low - 1)
    value = entries.replacing(t, first) * _product(place, rounds_so_far, factor.replacing(t, s))
    others = [each for each in ranges if each[0] is not t]
    return place.for_each([(t, first, last), *others], app("=", entries, value), round_by_round)


def _cofactor(term: Term, entry: Term) -> Term | None:
    """The r of `term = entry*r`."""
    if term is entry:
        return ONE
    if term.op == "if":
        then, otherwise = [_cofactor(branch, entry) for branch in term.args[1:]]
        return then and otherwise and app("if", term.args[0], then, otherwise)
    holders = [arg for arg in term.args if entry.name in arg.free]
    if len(holders) != 1 or not (term.op == "*" or (term.op == "/" and holders[0] is term.args[0])):
        return None
    if (inner := _cofactor(holders[0], entry)) is None:
        return None
    if inner is ONE and term.op == "*":
        return term.args[term.args[0] is holders[0]]
    return term.with_args(inner if arg is holders[0] else arg for arg in term.args)


def _product(place: StepPlace, rounds: tuple[Term, Term, Term], factor: Term) -> Term:
    """The product of the factors, with a sum in an exponent where a text would write one."""
    if factor.op == "if" and ONE in factor.args[1:]:
        condition, then, otherwise = factor.args
        count = _indicator(place, condition if otherwise is ONE else app("not", condition))
        factor = (then if otherwise is ONE else otherwise) ** count
    if factor.op == "exp" or (factor.op == "^" and rounds[0].name not in factor.args[0].free):
        return factor.with_args((*factor.args[:-1], app("sum", *rounds, factor.args[-1])))
    return app("prod", *rounds, factor)


def _indicator(place: StepPlace, condition: Term) -> Term:
    """For `c = 1`, where c is 0 or 1, that is c itself."""
    listed = [quantifiers(each.claim)[1] for each in place.givens.ranges]
    bits = {each.args[0].name for each in listed if each.op == "in" and {*each.args[1:]} == {ZERO, ONE}}
    is_a_bit = condition.op == "=" and condition.args[0].name in bits and condition.args[1] is ONE
    return condition.args[0] if is_a_bit else app("if", condition, ONE, ZERO)
