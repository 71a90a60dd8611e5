"""What a course proves once and then quotes: second-order bounds, the usual sums, and Cauchy-Schwarz."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from fractions import Fraction

from regretproof.logic.normal import factor_term, poly_term
from regretproof.logic.terms import INEQUALITIES, ONE, TRUE, ZERO, Term, app, core_of, within
from regretproof.prover.sizing.forms import SPELLING, Form, atoms, cofactor, entry, free_subterms, is_square, single
from regretproof.prover.sizing.scope import Scope

Fact = tuple[Term, Term]  # a term, and when it is not negative

HALF = Fraction(1, 2)
MAX_NORMS = 3  # that are compared in pairs


def quotable(scope: Scope, target: Form) -> Iterator[Form]:
    """Forms that are not negative. The samples say whether an argument is in a fact's range."""
    own = [factor_term(x, power) if x.op == "exp" else x for factors in target for x, power in factors]
    terms = [term for term in dict.fromkeys([*scope.written_terms, *own]) if term.free]
    for term in terms:
        for gap, condition in _facts(scope, term):
            if scope.samples.allows(condition):
                yield scope.laws.form(gap)


def _facts(scope: Scope, term: Term) -> Iterator[Fact]:
    match term.op, term.args:
        case "exp", (u,):
            yield ONE + u + u**2 / 2 - term, app("<=", u, 0)
            yield term - ONE - u - u**2 / 2, app(">=", u, 0)
            yield ONE + u + u**2 - term, app("<=", u, 1)
            yield ONE + u + (app("exp", 1) - 2) * u**2 - term, app("<=", u, 1)
            for share in (part for part in free_subterms(u) if part.op == "at"):
                if share not in free_subterms(rate := scope.laws.tidy(u / share)):
                    yield _chord(term, app("exp", rate), share)
        case "^", (base, power) if power.free:
            yield _chord(term, base, power)
        case "log", (inside,):
            u = inside - 1
            yield term - u + u**2, app(">=", u, -HALF)
            yield term - u + u**2 / 2, app(">=", u, 0)
            yield u - u**2 / 2 - term, app("<=", u, 0)
            yield term - u / 2, within(u, ZERO, ONE)
        case "sum", _ if term.first is ONE:
            yield from _usual_sums(term, scope.laws.form(term.body))


def _chord(power: Term, base: Term, share: Term) -> Fact:
    """`base^share` is convex, so from 0 to 1 it lies under its chord."""
    return ONE + (base - 1) * share - power, within(share, ZERO, ONE)


def _usual_sums(total: Term, body: Form) -> Iterator[Fact]:
    n, is_started = total.last, app(">=", total.last, 1)
    if body == single(total.index, -1):
        yield ONE + app("log", n) - total, is_started
        yield total - app("log", n + 1), TRUE
    if body == single(total.index, -HALF):
        yield app("sqrt", n) * 2 - total, TRUE
        yield app("sqrt", n) * 2 - 1 - total, is_started
    if body == single(total.index, -2):
        yield ONE * 2 - total, TRUE
        yield app("pi") ** 2 / 6 - total, TRUE


def cauchy_schwarz(scope: Scope) -> Iterator[Form]:
    """For each inner product that is written and each two norms: as it is, squared, and with ab <= (a^2 + b^2)/2."""
    totals = [term for term in scope.written_terms if term.op == "sum"]
    norms = [total.with_body(total.body.args[0]) for total in totals if is_square(total.body)]
    pairs = [(total, *total.body.args) for total in totals if total.body.op == "*"]
    pairs += [(total, total.body, ONE) for total in totals if total.body.op == "sqrt" or total in norms]
    if len(norms) <= MAX_NORMS:
        pairs += [(a, a.body, entry(b, a.index)) for a, b in itertools.combinations(norms, 2) if a.ends == b.ends]
    for total, x, y in dict.fromkeys(pairs):
        product, first, second = (total.with_body(body) for body in (x * y, x**2, y**2))
        yield scope.laws.form(first * second - product**2)
        for bound in (app("sqrt", first) * app("sqrt", second), (first + second) / 2):
            yield from (scope.laws.form(gap) for gap in (bound - product, bound + product))


def young(scope: Scope) -> Iterator[Form]:
    """`2ab <= c*a^2 + b^2/c` for two squared norms, with the weights that the line itself gives them."""
    relation = core_of(scope.written[0])
    if scope.indices and scope.written[0].op == "forall":
        relation = core_of(entry(scope.written[0], scope.indices[0]))
    if relation.op not in INEQUALITIES:
        return
    gap = SPELLING.gap(relation)
    squares = [(atom, _as_a_norm(atom, relation)) for atom in atoms(gap) if atom.op == "sum"]
    weighted = [
        (poly_term(cofactor(gap, atom)), norm) for atom, norm in squares if norm and len(cofactor(gap, atom)) == 1
    ]
    for (c, a), (d, b) in itertools.combinations(weighted[:MAX_NORMS], 2):
        if a.ends == b.ends and scope.samples.allows(app("and", app(">", c, 0), app(">", d, 0))):
            product = app("sqrt", c * d) * 2 * a.with_body(a.body.args[0] * entry(b, a.index).args[0])
            yield from (scope.laws.form(c * a + d * b + product * sign) for sign in (1, -1))


def _as_a_norm(atom: Term, relation: Term) -> Term | None:
    """The sum of squares, as the relation writes it, that the atom is."""
    norms = (part for part in free_subterms(relation) if part.op == "sum" and is_square(part.body))
    return next((norm for norm in norms if SPELLING.form(norm) == single(atom)), None)
