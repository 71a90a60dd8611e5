"""What a reader takes for granted of a sum, a product, an extreme or a given, and no text states."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, permutations

from regretproof.logic.terms import (
    ONE,
    Term,
    app,
    ascending,
    conjunction,
    conjuncts,
    fresh,
    quantified,
    quantifiers,
    subterms,
    var,
    within,
)
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach, put
from regretproof.prover.relevance import names_in
from regretproof.prover.routine.instances import at_indices, in_range, index_values, instances, tidy_index
from regretproof.prover.routine.letters import atoms_of, spelling
from regretproof.prover.routine.peeling import at_their_ends
from regretproof.prover.routine.places import StepPlace, claims_of, parts_of, terms_of
from regretproof.prover.routine.signs import by_induction, by_its_form, by_signs
from regretproof.prover.routine.termwise import compared
from regretproof.prover.routine.views import definitions, from_facts, lines_in_force, stated, view
from regretproof.prover.search.algebra import body_at, literal
from regretproof.prover.wide.theories.chance.independence import EXP_OF_A_SUM, sequence
from regretproof.prover.wide.theories.chance.shadows import divided, entry, indicator, tidy
from regretproof.prover.wide.theories.chance.steps import Rule
from regretproof.prover.wide.theories.rounds.settling import after_the_draw

_T = "for t in m..n"
_ONE_TERM = {
    "sum": Rule(f"sum(a[t] {_T}) >= a[j]", ["m <= j", "j <= n", f"a[t] >= 0 {_T}"]),
    "bigmax": Rule(f"max(a[t] {_T}) >= a[j]", ["m <= j", "j <= n"]),
    "bigmin": Rule(f"min(a[t] {_T}) <= a[j]", ["m <= j", "j <= n"]),
}
_SO_FAR = Rule(
    f"sum(a[t] for t in m..j) <= sum(a[t] {_T})",
    ["m <= j + 1", "j <= n", f"a[t] >= 0 {_T}"],
    [f"sum(a[t] {_T}) = sum(a[t] for t in m..j) + sum(a[t] for t in j+1..n)", "sum(a[t] for t in j+1..n) >= 0"],
)
_BETWEEN_POWERS = Rule("2^j <= x and x < 2*2^j", ["j = floor(log2(x))", "x > 0"], ["j <= log2(x)", "log2(x) < j + 1"])
_BELOW_A_POWER = Rule("n + 1 <= 2*2^j", ["n < 2*2^j", "j >= 0"])
_NO_MEAN_TO_SPARE = Rule("A <= 0", ["A >= 0", "E(A) <= 0"])
_DECAY = Rule("x^z <= exp(z*(x - 1))", ["x > 0", "z >= 0"], ["z*log(x) <= z*(x - 1)"])
_OF_SQUARES = Rule(
    f"sum(a[t] {_T})^2 <= (n - m + 1)*sum(b[t] {_T})",
    [f"a[t]^2 = b[t] {_T}", "m <= n"],
    [f"sum(a[t]^2 {_T}) = sum(b[t] {_T})", f"sum(a[t] {_T})^2 <= (n - m + 1)*sum(a[t]^2 {_T})"],
)
_DECAY_BY_ROUNDS = Rule("x^n <= exp(n*(x - 1))", ["x >= 0", "n >= 0"], ["x > 0 implies n*log(x) <= n*(x - 1)"])
_ONE_ARM = Rule(f"m <= j and j <= n and (t != j implies a[t] = 0 {_T}) implies sum(a[t] {_T}) = a[j]")
_JENSEN = Rule(
    "exp(x) <= E(exp(A))",
    ["x = E(A)"],
    ["1 + A - x <= exp(A - x)", "1 + E(A) - x <= E(exp(A - x))", "1 <= E(exp(A - x))"],
)
_CLASSICAL: tuple[tuple[Callable[[Term], Term], list[Rule]], ...] = tuple(
    (body, [Rule(f"sum({text} for t in 1..n) {bound}", ["n >= 1"]) for bound in bounds])
    for body, text, bounds in (
        (lambda t: ONE / t, "1/t", ["<= 1 + log(n)"]),
        (lambda t: ONE / app("sqrt", t), "1/sqrt(t)", ["<= 2*sqrt(n) - 1"]),
        (lambda t: ONE / t**2, "1/t^2", ["<= 2 - 1/n"]),
    )
)
_CLOSING_EFFORT = 3


def against_its_term(place: StepPlace, total: Term, index: Term) -> Theorem | None:
    """A sum of terms that are not negative, or an extreme, compared with one term."""
    premises = [in_range(place, each) for each in within(index, *total.ends).args]
    if total.op == "sum" and all(premises):
        premises.append(_no_term_is_negative(place, total))
    return _ONE_TERM[total.op].apply(place.knowledge.only([]), *premises, j=index, **terms_of(total))


def _no_term_is_negative(place: StepPlace, total: Term) -> Theorem | None:
    return by_signs(place.bare, app("forall", *total.range, app(">=", total.body, 0)))


def of_extremes(place: StepPlace, *terms: Term) -> Iterator[Theorem | None]:
    """Each bounds its term at the indices in sight."""
    for atom in atoms_of(*terms):
        for index in index_values(atom.index, atom.body, terms) if atom.op in ("bigmax", "bigmin") else ():
            yield against_its_term(place, atom, index)


def about_totals(place: StepPlace, *terms: Term) -> list[Theorem]:
    atoms = atoms_of(*terms)
    sums = [atom for atom in atoms if atom.op == "sum"]
    found = [*of_extremes(place, *terms), *[_geometric(place, total) for total in sums]]
    found += [fact for total in sums for fact in _of_a_classical_sum(place, total)]
    found += [_of_a_weighted_mean(place, total) for total in sums]
    found += [_cauchy_schwarz(place, each, atoms) for each in atoms if each.op == "dot"]
    found += [_so_far(place, *pair) for pair in permutations(sums, 2)]
    if any(part.op in ("sqrt", "^") for part in subterms(*terms)):
        found += [_below_its_squares(place, *pair) for pair in permutations(sums, 2)]
    found += [_at_the_draw(place, total) for total in sums if total.random]
    found += [_in_order(place, *pair) for pair in permutations(atoms, 2) if _is_a_round_later(place, *pair)]
    found += [_by_jensen(place, mean, terms) for mean in atoms if mean.op == "E" and mean.args[0].op == "exp"]
    if any(part.op in ("exp", "log") for part in subterms(*terms)):
        found += [_below_an_exponential(place, each) for each in atoms if each.op == "prod" and each.body.op in "+-"]
        found += [_power_below_an_exponential(place, part) for part in subterms(*terms) if is_a_decay(part, terms)]
    return list(filter(None, found))


def with_what_is_granted(place: StepPlace, goal: Term) -> Theorem | None:
    facts = [*definitions(place, goal), *stated(place, goal)]
    if vectors := {atom.args[0] for atom in atoms_of(goal) if atom.op == "norm"}:
        lines = instances(place, lines_in_force(place), goal)
        facts += [
            each for each in lines if any(atom.op == "dot" and vectors & {*atom.args} for atom in atoms_of(each.claim))
        ]
    granted = about_totals(place, goal, *claims_of(facts))
    if any(part.op == "norm" for part in subterms(*claims_of(granted))):
        facts += stated(place, conjunction(claims_of(granted)))
    if goal.random:  # the term that a draw picks may be a name too
        facts += definitions(place, *claims_of(granted))
    return from_facts(place, goal, [*facts, *granted]) if granted else None


def _so_far(place: StepPlace, part: Term, whole: Term) -> Theorem | None:
    if spelling(app("sum", part.index, part.first, whole.last, part.body)) is not spelling(whole):
        return None
    ends = [in_range(place, app("<=", *each)) for each in ((part.first, part.last + 1), (part.last, whole.last))]
    signs = _no_term_is_negative(place, whole) if all(ends) else None
    return _SO_FAR.apply(place.knowledge.only([]), *ends, signs, j=part.last, **terms_of(whole))


def _at_the_draw(place: StepPlace, total: Term) -> Theorem | None:
    """A sum whose terms are 0 but for the arm that was drawn."""
    names = [each for each in subterms(total.body) if each.op == "at" and total.index in each.args]
    clauses = [clause for each in names for clause in place.givens.clauses.get(each.name, ())]
    tests = [part.args[0] for part in subterms(total.body, *claims_of(clauses)) if part.op == "if"]
    drawn = next((side for test in tests if test.op == "=" for side in test.args if side.drawn), None)
    rounds = [index for each in names[:1] for index in each.args if index is not total.index]
    if drawn is None or len(drawn.args) > len(rounds):
        return None
    arm = drawn.with_args(rounds[: len(drawn.args)])
    rule = _ONE_ARM.apply(place.knowledge.only([]), j=arm, **terms_of(total))
    needs = conjuncts(rule.claim.args[0]) if rule else []
    proofs = [
        by_its_form(place.bare, need, _by_its_definitions) if need.op == "forall" else in_range(place, need)
        for need in needs
    ]
    return detach(rule, *filter(None, proofs)) if rule and all(proofs) else None


def _by_its_definitions(place: StepPlace, goal: Term) -> Theorem | None:
    return from_facts(place, goal, definitions(place, goal))


def _in_its_range(place: StepPlace, arm_is_drawn: Term, draw: Theorem) -> Theorem | None:
    here = at_indices(place, draw, [each[0] for each in quantifiers(draw.claim)[0]])
    settled = here and after_the_draw(place.knowledge, here)
    return settled and place.knowledge.only([settled]).core(arm_is_drawn, 0)


def _is_a_round_later(place: StepPlace, one: Term, other: Term) -> bool:
    """Of a sequence that the givens state outright, as they do a step size."""
    is_a_pair = one.op == "at" and one.name == other.name and len(one.args) == 1
    is_a_pair = is_a_pair and not (one.args[0].wide or other.args[0].wide)
    is_outright = one.name in place.givens.clauses and not place.givens.recurrence(one.name)
    return is_a_pair and is_outright and literal(one.args[0] - other.args[0]) == 1


def _in_order(place: StepPlace, later: Term, earlier: Term) -> Theorem | None:
    def find(here: StepPlace) -> Theorem | None:
        facts = definitions(here, later, earlier)
        sums = [atom for atom in atoms_of(*claims_of(facts)) if atom.op == "sum"]
        facts += filter(None, [_so_far(here, *pair) for pair in permutations(sums, 2)])
        return next(filter(None, (from_facts(here, app(op, later, earlier), facts) for op in ("<=", ">="))), None)

    return place.bare.remembered(("order", later, earlier), partial(find, place.bare))


def _by_jensen(place: StepPlace, mean: Term, terms: Sequence[Term]) -> Theorem | None:
    """For an exponential in sight whose exponent has a mean."""
    exponents = [part.args[0] for part in subterms(*terms) if part.op == "exp" and not part.random]
    value = next((each for each in exponents if any(atom.op == "E" for atom in atoms_of(each))), None)
    return _JENSEN.apply(place.knowledge, A=mean.args[0].args[0], x=value) if value else None


def _cauchy_schwarz(place: StepPlace, inner: Term, atoms: Sequence[Term]) -> Theorem | None:
    """If the length of one of the two is in sight. It is proved once, for any vectors."""
    if {spelling(app("norm", each)) for each in inner.args}.isdisjoint(map(spelling, atoms)):
        return None
    a, b = (Term("vec", (inner.args[0].dimension or ONE,), name) for name in ("a#any", "b#any"))
    claim = app("<=", app("abs", app("dot", a, b)), app("norm", a) * app("norm", b))
    general = place.knowledge.only([]).prove(claim, _CLOSING_EFFORT)
    return general and put(general, {a.name: inner.args[0], b.name: inner.args[1]})


def _below_its_squares(place: StepPlace, total: Term, squares: Term) -> Theorem | None:
    """Cauchy-Schwarz against a vector of ones."""
    if total.ends != squares.ends or total.index.name in squares.free:
        return None
    square = body_at(squares, total.index)
    claim = app("forall", *total.range, app("=", total.body**2, square))
    if not place.seems_to_hold(claim):
        return None
    premises = by_signs(place.bare, claim), in_range(place, app("<=", *total.ends))
    return _OF_SQUARES.apply(place.knowledge.only([]), *premises, b=sequence(total, square), **terms_of(total))


def _of_a_classical_sum(place: StepPlace, total: Term) -> Iterator[Theorem | None]:
    """Or of a constant multiple of one."""
    t, nothing = total.index, place.knowledge.only([])
    if total.first is not ONE or total.wide or t.name not in total.body.free:
        return
    for body, rules in _CLASSICAL:
        factor = divided(total.body / body(t))
        if t.name not in factor.free:
            filled = in_range(place, app(">=", total.last, 1))
            yield from (rule.apply(nothing, filled, n=total.last) for rule in rules)
            yield nothing.core(app("=", total, factor * total.with_body(body(t))), 0)


def _of_a_weighted_mean(place: StepPlace, total: Term) -> Theorem | None:
    """It is at most 1, as a mean of losses is."""
    claim = app("<=", total, 1)
    entries = [part for part in subterms(total.body) if part.op == "at" and part.free <= total.body.free]
    totals = (app("=", total.with_body(each), ONE) for each in entries if each is not total.body)
    if not (any(map(place.seems_to_hold, totals)) and place.seems_to_hold(claim)):
        return None
    return place.bare.remembered(claim, partial(place.bare.prove, claim))


def _geometric(place: StepPlace, total: Term) -> Theorem | None:
    powers = [part for part in subterms(total.body) if part.op == "^" and total.index.name in part.args[1].free]
    if total.wide or not powers or any(part.op == "at" for part in subterms(total.body)):
        return None
    ratio = body_at(total, total.first + 1) / body_at(total, total.first)
    ends = body_at(total, tidy_index(total.last + 1)) - body_at(total, total.first)
    closed = app("=", total * (ratio - 1), ends)
    scalars = [each for each in place.givens.consequences if not each.claim.free.isdisjoint(closed.free)]
    return view(place, closed, scalars).core(closed, _CLOSING_EFFORT)


def _below_an_exponential(place: StepPlace, product: Term) -> Theorem | None:
    """By `1 + u <= exp(u)` in each factor."""
    exponent, nothing = product.body - 1, place.knowledge.only([])
    bound = compared(place.bare, "<=", product, product.with_body(app("exp", exponent)))
    value = bound and EXP_OF_A_SUM.apply(nothing, **terms_of(product.with_body(exponent)))
    goal = app("<=", product, app("exp", tidy(app("sum", *product.range, exponent))))
    return value and nothing.knowing([bound, value]).core(goal, 1)


def is_a_decay(power: Term, terms: Sequence[Term]) -> bool:
    """As `(1 - x)^T` is."""
    is_closed = power.op == "^" and power.args[1].free and power.free <= names_in(terms)
    return bool(is_closed) and power.args[0].op in ("+", "-") and power.args[0].args[0] is ONE


def _power_below_an_exponential(place: StepPlace, power: Term) -> Theorem | None:
    x, z = power.args
    signs = [by_signs(place.bare, each) for each in (app(">=" if z.integer else ">", x, 0), app(">=", z, 0))]
    if z.integer:
        return _DECAY_BY_ROUNDS.apply(place.knowledge.only([]), *signs, x=x, n=z)
    return _DECAY.apply(place.knowledge.only([]), *signs, x=x, z=z)


def of_the_givens(place: StepPlace) -> Iterator[Theorem | None]:
    for clauses in place.givens.clauses.values():
        yield from _of_a_rounded_logarithm(place, clauses[0])
        yield from _of_a_running_total(place, clauses[0])
        yield _from_the_first_round(place, clauses[0])
        yield _of_the_best_index(place, clauses[0])
        yield _of_normalised_weights(place, clauses[0])
    yield from (_of_a_bound_on_sizes(place, each) for each in (*place.givens.ranges, *place.givens.others))
    yield from (each for given in place.givens.ranges for each in _of_a_distribution(place, given))
    for draw in place.givens.declarations:
        ranges, body = quantifiers(draw.claim)
        if body.op == "draw" and (arms := body.args[1].dimension):
            yield place.for_each(ranges, within(body.args[0], ONE, arms), partial(_in_its_range, draw=draw))
    chances = [each for each in place.givens.others if _is_the_chance_of_a_value(each.claim)]
    for pair in combinations(chances, 2):
        (ranges, one), (other_ranges, other) = (quantifiers(each.claim) for each in pair)
        (entry, a), (other_entry, b) = (each.args[0].args[0].args for each in (one, other))
        if (ranges, entry) == (other_ranges, other_entry) and tidy(one.args[1] + other.args[1]) is ONE:
            yield place.for_each(ranges, app("in", entry, a, b), partial(_takes_two_values, chances=pair))


def _of_a_distribution(place: StepPlace, given: Theorem) -> Iterator[Theorem | None]:
    """`p in simplex(N)` in terms of its entries."""
    ranges, body = quantifiers(given.claim)
    if body.op != "member" or body.args[1].op != "simplex" or body.args[0].op != "vec":
        return
    index = var(fresh("i", {part.name for part in subterms(given.claim)}), integer=True)
    weights = app("sum", index, ONE, *body.args[1].args, entry(body.args[0], index))
    signs = app("forall", *weights.range, app(">=", weights.body, 0))
    for claim in (signs, signs.with_body(app("<=", weights.body, 1)), app("=", weights, ONE)):
        yield place.knowledge.only([given]).core(quantified(ranges, claim), _CLOSING_EFFORT)


def _of_a_bound_on_sizes(place: StepPlace, given: Theorem) -> Theorem | None:
    """`norm(x[t]) <= R` makes R at least 0, if there is a round."""
    ranges, body = quantifiers(given.claim)
    size, bound = ascending(last) if (last := conjuncts(body)[-1]).op in ("<=", ">=") else (ONE, ONE)
    if bound.op != "var" or last.random or size.op not in ("abs", "norm", "norm-1", "norm-inf"):
        return None
    first = parts_of(filter(None, [at_indices(place, given, [each[1] for each in ranges])]))
    signs = (">", ">=") if len(first) > 1 else (">=",)
    return next(filter(None, (from_facts(place, app(sign, bound, 0), first) for sign in signs if first)), None)


def _of_the_best_index(place: StepPlace, clause: Theorem) -> Theorem | None:
    """`b = argmax(...)` lies in its range."""
    ranges, equation = quantifiers(clause.claim)
    name, best = equation.args
    if best.op not in ("argmax", "argmin") or not name.integer:
        return None
    claim = quantified(ranges, within(name, *best.ends))
    return view(place, clause.claim, [clause]).core(claim, _CLOSING_EFFORT)


def _of_normalised_weights(place: StepPlace, clause: Theorem) -> Theorem | None:
    """`p[i] = w[i]/W` adds up to 1."""
    ranges, equation = quantifiers(clause.claim)
    name, own = equation.args[0], [each for each in ranges if equation.args[0].args[-1:] == each[:1]]
    if name.op != "at" or name.random or not own or all(part.op != "/" for part in subterms(equation.args[1])):
        return None
    claim = quantified([each for each in ranges if each not in own], app("=", app("sum", *own[0], name), ONE))
    if not place.seems_to_hold(claim):
        return None
    names = sorted(place.givens.glossary.closure([name.name]))
    outright = [
        each for used in names if not place.givens.recurrence(used) for each in place.givens.clauses.get(used, ())
    ]
    return view(place, claim, outright).core(claim, _CLOSING_EFFORT)


def _of_a_running_total(place: StepPlace, clause: Theorem) -> Iterator[Theorem | None]:
    """`S[t] = sum(a[s] for s in 1..t)` as a recurrence, with its first value."""
    ranges, equation = quantifiers(clause.claim)
    name, total = equation.args
    if len(ranges) != 1 or total.op != "sum" or name.op != "at":
        return
    t, first, last = ranges[0]
    if literal(total.last - t) is None or t.name in total.body.free | total.first.free:
        return

    def by_one_term(inside: StepPlace, goal: Term) -> Theorem | None:
        facts = instances(inside, [clause], goal, by_head=True)
        return inside.knowledge.only([*facts, *at_their_ends(inside, *claims_of(facts))]).core(goal, 0)

    step = app("=", name, name.replacing(t, t - 1) + body_at(total, total.last))
    yield place.for_each([(t, tidy_index(first + 1), last)], step, by_one_term)
    if literal(total.last.replacing(t, first) - total.first) == -1:
        yield by_one_term(place, app("=", name.replacing(t, first), 0))


def _from_the_first_round(place: StepPlace, clause: Theorem) -> Theorem | None:
    """That a sequence is positive throughout, from its first value and from `0 < W[t+1]`."""
    start = clause.claim.args[0]
    if clause.claim.op != "=" or start.op != "at" or len(start.args) != 1 or place.givens.recurrence(start.name):
        return None
    for given in (*place.givens.ranges, *place.givens.others):
        ranges, body = quantifiers(given.claim)
        for t, first, last in ranges if len(ranges) == 1 and start.name in body.free else ():
            later = start.with_args([t + 1])
            if {app("<", 0, later), app(">", later, 0)}.isdisjoint(conjuncts(body)):
                continue

            def at_one(inside: StepPlace, goal: Term, given: Theorem = given) -> Theorem | None:
                return from_facts(inside, goal, [clause, *instances(inside, [given], goal)])

            always = app("forall", t, first, last + 1, app(">", start.with_args([t]), 0))
            return by_induction(place, always, at_one, at_one)
    return None


def _of_a_rounded_logarithm(place: StepPlace, clause: Theorem) -> Iterator[Theorem | None]:
    """`q = floor(log2(n))` puts n between two powers."""
    name, value = clause.claim.args[:2] if clause.claim.op == "=" else (ONE, ONE)
    if name.integer and value.op == "floor" and value.args[0].op == "log2":
        size, known = value.args[0].args[0], view(place, clause.claim, [clause])
        yield (between := _BETWEEN_POWERS.apply(known, clause, j=name, x=size))
        yield (sign := known.core(app(">=", name, 0), _CLOSING_EFFORT))
        if size.integer:
            yield _BELOW_A_POWER.apply(known, between, sign, j=name, n=size)


def _is_the_chance_of_a_value(formula: Term) -> bool:
    body = quantifiers(formula)[1]
    event = body.args[0].args[0] if body.op == "=" and body.args[0].op == "Pr" else body
    return event is not body and event.op == "=" and event.args[0].drawn and not event.args[1].free


def _takes_two_values(place: StepPlace, listed: Term, chances: Sequence[Theorem]) -> Theorem | None:
    """Their chances add up to 1."""
    entry, a, b = listed.args
    neither = ONE - indicator(app("=", entry, a)) - indicator(app("=", entry, b))
    known = place.knowledge.only([*place.local, *chances, *place.givens.declarations])
    no_mean = known.core(app("<=", app("E", neither), 0), _CLOSING_EFFORT)
    never = _NO_MEAN_TO_SPARE.apply(place.knowledge.only(place.givens.declarations), no_mean, A=neither)
    return never and from_facts(place, listed, [never])
