"""The moves that count as an idea. Each turns a form into others, from which it follows."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import reduce

from regretproof.logic.normal import normal, poly_term
from regretproof.logic.terms import (
    BIG_OPERATORS,
    FUNCTIONS,
    ONE,
    ZERO,
    Term,
    app,
    ascending,
    conjunction,
    conjuncts,
    fresh,
    substitute,
    var,
)
from regretproof.prover.kernel import calculus
from regretproof.prover.kernel.calculus import NotSmoothError
from regretproof.prover.sizing.bounds import from_premises, ranges_in_sight, sides
from regretproof.prover.sizing.forms import (
    SPELLING,
    Form,
    add,
    atoms,
    cofactor,
    entry,
    free_subterms,
    inverted,
    scale,
    subtract,
    up_to_scale,
)
from regretproof.prover.sizing.record import NOTHING, Record, uses_a_line, using
from regretproof.prover.sizing.scope import Scope, denied
from regretproof.prover.sizing.signs import Signs

Parts = list[tuple[Scope, Form]]


def logarithms(scope: Scope, target: Form, signs: Signs) -> Iterator[Parts]:
    """Compare the two sides, or two of the terms, by their logarithms."""
    larger, smaller = sides(target)
    pairs: list[tuple[Form, Form]] = [({a: c}, {b: d}) for a, c in larger.items() for b, d in smaller.items()]
    for high, low in [(larger, smaller), *pairs] if len(pairs) > 1 else pairs:
        gap = subtract(high, low)
        rest = subtract(target, gap)
        has_log = any(atom.op == "log" and atom.free and power == 1 for factors in gap for atom, power in factors)
        is_apt = len(target) == 2 or scope.has_logarithms or any(atom.op == "exp" for atom in atoms(gap))
        is_likely = is_apt and not has_log and scope.may_hold(gap) and scope.may_hold(rest)
        if is_likely and all(signs.of_product(scope, factors) > 0 for factors in gap):
            yield [(scope, subtract(scope.laws.log(high), scope.laws.log(low))), (scope, rest)]


def products(scope: Scope, target: Form, signs: Signs) -> Iterator[Parts]:
    """Where a product is written, its logarithm is only the way to compare it factor by factor."""
    if any(term.op == "prod" for term in scope.written_terms) and len(target) == 2:
        for (inner, gap), _ in logarithms(scope, target, signs):
            yield from termwise(inner, gap, signs)


def exponentials(scope: Scope, target: Form, signs: Signs) -> Iterator[Parts]:
    """Compare the logarithms among the terms by what is inside them."""
    laws, logs = scope.laws, [atom for atom in atoms(target) if atom.op == "log" and atom.free]
    for unit in dict.fromkeys(factors for atom in logs for factors in cofactor(target, atom)):
        if sign := signs.of_product(scope, unit):
            whole = laws.times(target, {inverted(unit): Fraction(sign)})
            bare: Form = {factors: c for factors, c in whole.items() if [x.op for x, _ in factors] == ["log"]}
            for exponent in [whole] if bare == whole else [whole, bare]:
                rest = subtract(whole, exponent)
                if scope.may_hold(exponent) and scope.may_hold(rest):
                    yield [(scope, subtract(*map(laws.exp, sides(exponent)))), (scope, rest)]


def squares(scope: Scope, target: Form, signs: Signs) -> Iterator[Parts]:
    """A root is at least anything whose square it is at least."""
    laws = scope.laws
    for factors, coefficient in target.items():
        is_root = any(atom.free and Fraction(power).denominator == 2 for atom, power in factors)
        if is_root and coefficient * signs.of_product(scope, factors) > 0:
            root, other = {factors: coefficient}, subtract({factors: coefficient}, target)
            yield [(scope, subtract(laws.times(root, root), laws.times(other, other)))]


def termwise(scope: Scope, target: Form, signs: Signs) -> Iterator[Parts]:
    """Bring the sums over one range under one sign, with or without the other terms in equal shares."""
    laws, totals = scope.laws, [atom for atom in atoms(target) if atom.op == "sum"]
    if not totals or not scope.may_open:
        return
    for first, last in dict.fromkeys([*ranges_in_sight(scope), *[total.ends for total in totals]]):
        inner, index = scope.opening(first, last)
        body: Form = {}
        left = target
        # A sum as it is written may be several of the atoms, shifted and with terms split off.
        for total in [*[term for term in scope.written_terms if term.op == "sum"], *totals]:
            own = [atom for atom in atoms(laws.form(total)) if atom.op == "sum"]
            if own and not any(laws.form(total.last - last)) and len(unit := cofactor(laws.form(total), own[0])) == 1:
                factor = laws.times(cofactor(left, own[0]), laws.power(unit, Fraction(-1)))
                body = add(body, laws.times(factor, laws.form(entry(total, index))))
                left = subtract(left, laws.times(factor, laws.form(total)))
        rest = subtract(target, laws.form(app("sum", index, first, last, poly_term(body))))
        share = laws.times(rest, laws.power(laws.form(last - first + 1), Fraction(-1)))
        if body and inner.may_hold(body) and scope.may_hold(rest):
            yield [(inner, body), (scope, rest)]
        if body and rest and inner.may_hold(add(body, share)):
            yield [(inner, add(body, share))]


def cases(scope: Scope, target: Form, signs: Signs) -> Iterator[Parts]:
    """Split on a maximum, a conditional, or a name with a few values."""
    term = poly_term(target)
    splits = [[app("=", each.args[0], value) for value in each.args[1:]] for each in scope.memberships(term)]
    splits += [_branches(part) for part in free_subterms(term) if part.op in ("max", "if")]
    for split in splits:
        possible = [case for case in split if scope.assuming(case).may_arise]
        # That a case never arises may be the whole exercise, as in `abs(g) = g`.
        if possible and (possible == split or any(signs.is_routine(scope, _condition_of(case)) for case in possible)):
            yield [(inner, inner.laws.form(term)) for inner in map(scope.assuming, possible)]


def _condition_of(case: Term) -> Term:
    """Without the value that it gives a maximum or a conditional."""
    return conjunction(conjuncts(case)[:-1]) if case.op == "and" else case


def derivative(scope: Scope, target: Form, signs: Signs) -> Iterator[Parts]:
    """Move from a point along a slope. Only one that a line of the writer's gives, since finding it is the work."""
    laws, term = scope.laws, poly_term(target)
    lines = [
        bound.form for bound in from_premises(scope, target) if uses_a_line(bound.record) and not bound.is_equation
    ]
    written = {up_to_scale(signs.cleared(scope, form)[-1]) for form in lines}
    for x in (part for part in free_subterms(term) if written and part.op == "var" and not part.integer):
        with suppress(NotSmoothError):
            slope = laws.form(calculus.derivative(normal(term), x))
            for start, sign in itertools.product((ZERO, ONE), (1, -1)):
                is_written = slope and up_to_scale(signs.cleared(scope, scale(slope, sign))[-1]) in written
                if is_written and scope.seems_nonnegative(scale(laws.form(x - start), sign)):
                    yield [(scope, scale(slope, sign)), (scope, laws.form(substitute(term, {x.name: start})))]


def _branches(choice: Term) -> list[Term]:
    """Each condition, with the value that it gives."""
    if choice.op == "if":
        condition, then, otherwise = choice.args
        branches = [(condition, then), (denied(condition), otherwise)]
    else:
        branches = [(conjunction(app(">=", a, b) for b in choice.args if b is not a), a) for a in choice.args]
    return [conjunction([condition, app("=", choice, value)]) for condition, value in branches]


Idea = Callable[[Scope, Form, Signs], Iterator[Parts]]
IDEAS: dict[Idea, str] = {
    logarithms: "monotone",
    exponentials: "monotone",
    squares: "monotone",
    termwise: "termwise",
    products: "termwise",
    cases: "cases",
    derivative: "derivative",
}


def _term_by_term(low: Term, high: Term, op: str) -> Iterator[Term]:
    """For multiples of sums over one range as they are written, since the laws would telescope some of them away."""
    gap = SPELLING.form(high - low)
    totals = [atom for atom in atoms(gap) if atom.op == "sum"]
    if op == "<=" and len({total.ends for total in totals}) == 1 and not low.op == high.op == "sum":
        shares = [(cofactor(gap, total), total) for total in totals]
        if sum(len(share) for share, _ in shares) == len(gap):
            index = var(fresh("t", high.free | low.free), integer=True)
            body = reduce(Term.__add__, [poly_term(share) * entry(total, index) for share, total in shares])
            yield app("forall", index, *totals[0].ends, app(">=", body, 0))


def cores(claim: Term) -> Iterator[tuple[Record, Term]]:
    """For f(a) <= f(b) as it is written, a and b compared both ways."""
    (a, b), record = ascending(claim), NOTHING
    op = claim.op.replace(">", "<")
    yield from ((using("termwise"), core) for core in _term_by_term(a, b, op))
    while a.op == b.op and a.op not in ("at", "if") and len(a.args) == len(b.args):
        if a.op in BIG_OPERATORS:
            if a.ends == b.ends and not a.integer:
                yield record | using("termwise"), app("forall", *a.range, app("<=", a.body, entry(b, a.index)))
            break
        differing = [pair for pair in zip(a.args, b.args, strict=True) if pair[0] is not pair[1]]
        if len(differing) != 1:
            break
        if a.op in (*FUNCTIONS, "^", "max", "min"):
            record = using("same function")
        a, b = differing[0]
        if record:
            yield from ((record, app(op, *pair)) for pair in ((a, b), (b, a)))
