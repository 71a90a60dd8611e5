"""The inequalities that a reader may add to a step: premises, their instances and sums, and a few standard facts."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

from regretproof.logic.normal import Monomial, monomial, poly_term
from regretproof.logic.terms import (
    BINDERS,
    INEQUALITIES,
    ONE,
    ZERO,
    SortError,
    Term,
    app,
    ascending,
    num,
    substitute,
    subterms,
    within,
)
from regretproof.prover.sizing.forms import (
    SPELLING,
    UNIT,
    Form,
    add,
    atoms,
    cofactor,
    entry,
    free_subterms,
    is_square,
    scale,
    single,
    subtract,
)
from regretproof.prover.sizing.quotations import cauchy_schwarz, quotable, young
from regretproof.prover.sizing.record import STRICT, Record, using
from regretproof.prover.sizing.scope import Premise, Scope

TWO = num(2)
MAX_INSTANCES = 150  # of one premise
MAX_COMPARED = 3  # logarithms or exponentials that are compared in pairs
MAX_FACTOR = 3  # terms in a factor of a product that unrolls a recurrence
MAX_SQUARED = 4  # terms of a relation
MAX_VALUES = 12  # tried for a letter that shares its premise with another


@dataclass(frozen=True, eq=False)
class Estimate:
    """A form that is at least zero, or is zero, if its conditions hold."""

    form: Form
    record: Record
    conditions: tuple[Term, ...] = ()
    is_equation: bool = False
    relation: Term | None = None  # as the premise has it

    @cached_property
    def atoms(self) -> list[Term]:
        return atoms(self.form)

    @cached_property
    def compares_two_products(self) -> bool:
        """As it is written too, since a squared norm has several terms once it is multiplied out."""
        return len(self.form) == 2 or (self.relation is not None and len(SPELLING.gap(self.relation)) == 2)

    @cached_property
    def is_range(self) -> bool:
        return self.record - {STRICT} == using("signs")


def routine(scope: Scope, target: Form) -> list[Estimate]:
    """The premises, and what needs no idea."""
    found = list(from_premises(scope, target))
    if scope.by_laws:
        found += [_with_strictness(scope, bound) for bound in _extremes(scope, target)]
        found += [_with_strictness(scope, bound) for bound in _swapped_sums(scope, target)]
    return found


def from_ranges(scope: Scope, target: Form) -> list[Estimate]:
    """What the ranges say, and that the squares and squared norms which are written are not negative."""
    found = _instances(scope, [premise for premise in scope.premises if premise.record == using("signs")], target)
    squares = [term for term in scope.written_terms if is_square(term.body if term.op == "sum" else term)]
    return [*found, *[Estimate(scope.laws.form(term), using("signs")) for term in squares if scope.by_laws]]


def by_ideas(scope: Scope, target: Form) -> list[Estimate]:
    """The premises in roots, in logarithms and summed, and the standard facts."""
    if not scope.by_laws:
        return []
    stated, mine = from_premises(scope, target), list(filter(scope.varies, atoms(target)))
    found = [each for bound in stated for each in in_roots(scope, bound)]
    if any(power == 2 for factors in target for _, power in factors):
        found += [each for bound in stated for each in in_squares(scope, bound)]
    if any(atom.op == "log" for atom in mine):
        found += [each for bound in stated for each in in_logarithms(scope, bound)]
    if any(part.op in ("sum", "at") for part in free_subterms(*mine)):
        found += summed(scope, target)
    return [*found, *standard_facts(scope, target)]


def from_premises(scope: Scope, target: Form) -> list[Estimate]:
    """The premises, each taken where the target suggests."""
    return scope.remember(("premises", *atoms(target)), lambda: _instances(scope, scope.premises, target))


def _instances(scope: Scope, stated: Iterable[Premise], target: Form) -> list[Estimate]:
    found: list[Estimate] = []
    for premise in stated:
        if premise.body.op not in INEQUALITIES and premise.body.op != "=":
            continue
        names = [variable.name for variable in (*premise.indices, *premise.letters)]
        is_quoted = any(not letter.integer for letter in premise.letters)
        options = [_index_values(scope, premise, index, target) for index in premise.indices]
        options += [_letter_values(scope, premise, letter, target) for letter in premise.letters]
        for values in itertools.islice(itertools.product(*options), MAX_INSTANCES):
            instances = _instance(scope, premise, dict(zip(names, values, strict=True)))
            found += [each for each in instances if not is_quoted or _brings_nothing_new(each.form, target)]
    return found


def _brings_nothing_new(form: Form, target: Form) -> bool:
    """Whether the target has each of the form's logarithms and exponentials."""
    return {atom for atom in atoms(form) if atom.op in ("exp", "log") and atom.free} <= set(atoms(target))


def _brings_no_power(form: Form, target: Form) -> bool:
    """A bound on a sum may bring a logarithm. Any other is of use only if it is about the target's own functions."""
    return any(atom.op == "sum" for atom in atoms(form)) or _brings_nothing_new(form, target)


def _instance(scope: Scope, premise: Premise, values: Mapping[str, Term]) -> list[Estimate]:
    def build() -> list[Estimate]:
        try:
            relation, *conditions = (substitute(term, values) for term in (premise.body, *premise.conditions))
        except SortError:
            return []
        record = premise.record | {STRICT} if relation.op in ("<", ">") else premise.record
        return [Estimate(scope.algebra.gap(relation), record, tuple(conditions), relation.op == "=", relation)]

    return scope.algebra.remember((premise, *values.values()), build)


def _index_values(scope: Scope, premise: Premise, index: Term, target: Form) -> list[Term]:
    """Where an entry of the premise would be one of the target's. Without entries, the integers in sight."""
    laws, theirs = scope.laws, free_subterms(*atoms(target))
    own = laws.remember(("places", premise.body), lambda: _places(*atoms(laws.gap(premise.body))))
    places = [(place, at) for place, at in own if index.name in at.free]
    values = [
        laws.remember(("index", value, at, index), lambda: laws.tidy(value - at + index))  # noqa: B023
        for place, at in places
        for other, value in _places(*atoms(target))
        if other == place
    ]
    values += scope.indices
    values += [end for own, ends in zip(premise.indices, premise.ranges, strict=True) if own is index for end in ends]
    if not places or any(part.op == "sum" and index.name in part.last.free for part in free_subterms(premise.body)):
        values += [part + shift for part in theirs if part.op == "var" and part.integer for shift in (0, 1)]
    names = scope.names | _free(target)
    return [value for value in dict.fromkeys(values) if value.integer and value.free <= names]


@lru_cache(maxsize=4096)
def _places(*terms: Term) -> tuple[tuple[tuple[str, int], Term], ...]:
    """Each index of an entry, also inside a sum, with the name of the sequence and which of its indices it is."""
    entries = [part for part in subterms(*terms) if part.op == "at"]
    return tuple(dict.fromkeys(((part.name, place), at) for part in entries for place, at in enumerate(part.args)))


def _free(form: Form) -> frozenset[str]:
    return frozenset[str]().union(*[atom.free for atom in atoms(form)])


def _letter_values(scope: Scope, premise: Premise, letter: Term, target: Form) -> list[Term]:
    itself = [letter] if letter.name in scope.names else []
    if letter.integer:
        return [*itself, *_index_values(scope, premise, letter, target)]
    written = [term for term in scope.written_terms if term.free]
    if len(premise.letters) > 1:
        return list(dict.fromkeys([*itself, *written]))[:MAX_VALUES]
    insides = [term.args[0] for term in written if term.op in ("exp", "log")]
    changed = [value for inside in insides for value in (-inside, inside - 1, ONE - inside)]
    return list(dict.fromkeys([*itself, *insides, *changed, *written]))


def sides(form: Form) -> tuple[Form, Form]:
    """The larger and the smaller side, by the signs of the coefficients."""
    larger = {factors: coefficient for factors, coefficient in form.items() if coefficient > 0}
    return larger, subtract(larger, form)


def _log_ratios(scope: Scope, relation: Term) -> list[Form]:
    """The logarithm of the larger side less that of the smaller, as written and with the terms moved about."""
    laws = scope.laws
    low, high = map(laws.form, ascending(relation))
    if any(atom.op == "log" and atom.free for atom in (*atoms(low), *atoms(high))):
        return []
    pairs = [(high, low), sides(subtract(high, low))]
    return [subtract(laws.log(a), laws.log(b)) for a, b in pairs[: 1 if pairs[0] == pairs[1] else 2] if a and b]


def in_logarithms(scope: Scope, bound: Estimate) -> list[Estimate]:
    def build(relation: Term) -> list[Estimate]:
        if not all(scope.seems_nonnegative(scope.laws.form(side)) for side in relation.args):
            return []
        record = bound.record | using("monotone")
        return [replace(bound, form=form, record=record, relation=None) for form in _log_ratios(scope, relation)]

    relation = bound.relation
    return scope.remember(("logarithms", relation, bound.record), lambda: build(relation)) if relation else []


def summed(scope: Scope, target: Form) -> Iterator[Estimate]:
    """Each premise about one index, added up and multiplied up over its own range and those in sight."""
    for premise in scope.premises:
        variables = (*premise.indices, *premise.letters)
        if len(variables) != 1 or not variables[0].integer or premise.body.op not in (*INEQUALITIES, "="):
            continue
        ranges = [*premise.ranges, *ranges_in_sight(scope)]
        for first, _ in premise.ranges:
            ranges += [(first, last) for last in _index_values(scope, premise, variables[0], target)]
        for first, last in dict.fromkeys(ranges):
            key = "summed", premise, first, last
            yield from scope.remember(key, lambda: list(_summed(scope, premise, variables[0], first, last)))  # noqa: B023


def _weights(scope: Scope, index: Term) -> list[Term]:
    """The entries, such as p[i], that multiply the terms of a written sum."""
    bodies = [scope.laws.form(entry(term, index)) for term in scope.written_terms if term.op == "sum"]
    return list(dict.fromkeys(x for body in bodies for x in atoms(body) if x.op == "at" and index in x.args))


def in_roots(scope: Scope, bound: Estimate) -> list[Estimate]:
    """From a^2 <= b, that a and -a are at most the root of b."""
    low, high = ascending(bound.relation) if bound.relation else (ONE, ONE)
    if low.op != "^" or low.args[1] is not TWO or bound.is_equation:
        return []
    root = app("sqrt", high)
    if high.op == "^" and high.args[1] is TWO:
        sign = scope.likely_sign(scope.laws.form(high.args[0]))
        root = high.args[0] * sign if sign else app("abs", high.args[0])
    forms = [scope.laws.form(root + low.args[0] * sign) for sign in (1, -1)]
    record = bound.record | using("monotone")
    return [replace(bound, form=form, record=record, relation=None) for form in forms if scope.may_hold(form)]


def in_squares(scope: Scope, bound: Estimate) -> Iterator[Estimate]:
    """From 0 <= a <= b, that a^2 <= b^2, where one of the squares is written."""
    if bound.is_equation or bound.is_range or len(bound.form) > MAX_SQUARED:
        return
    laws, record = scope.laws, bound.record - {STRICT} | using("monotone")
    for base in (laws.form(term.args[0]) for term in scope.written_terms if term.op == "^" and term.args[1] is TWO):
        for ratio in dict.fromkeys(
            base[factors] / c for factors, c in bound.form.items() if factors and factors in base
        ):
            other = subtract(base, scale(bound.form, ratio))
            low, high = (other, base) if ratio > 0 else (base, other)
            if low and scope.seems_nonnegative(low):
                yield Estimate(subtract(laws.times(high, high), laws.times(low, low)), record, bound.conditions)


def ranges_in_sight(scope: Scope) -> list[tuple[Term, Term]]:
    return list(dict.fromkeys(term.ends for term in scope.written_terms if term.op in BINDERS))


def _summed(scope: Scope, premise: Premise, index: Term, first: Term, last: Term) -> Iterator[Estimate]:
    laws = scope.laws
    if index.name in first.free | last.free:
        return
    gap = laws.gap(premise.body)
    record = premise.record | using("termwise")
    if premise.body.op in ("<", ">"):
        record |= {STRICT}
    entries = [part.name for part in subterms(*atoms(gap)) if part.op == "at" and index.name in part.free]
    is_recurrence = len(set(entries)) < len(entries)
    if is_recurrence:
        record |= using("telescoping")
    conditions = tuple(app("forall", index, first, last, condition) for condition in premise.conditions)

    def total(form: Form) -> Form:
        return laws.form(app("sum", index, first, last, poly_term(form)))

    is_equation = premise.body.op == "="
    yield Estimate(total(gap), record, conditions, is_equation)
    inner, place = scope.opening(first, last)
    for weight in _weights(scope, index) if not is_recurrence else ():
        if inner.seems_nonnegative(laws.form(substitute(weight, {index.name: place}))):
            yield Estimate(total(laws.times(laws.form(weight), gap)), record - {STRICT}, conditions, is_equation)
    signs = [laws.form(substitute(side, {index.name: place})) for side in premise.body.args]
    for ratio in _log_ratios(scope, premise.body) if all(map(inner.seems_nonnegative, signs)) else ():
        if any(atom.op == "log" and len(laws.form(atom.args[0])) > MAX_FACTOR for atom in atoms(ratio)):
            continue
        yield Estimate(subtract(laws.exp(total(ratio)), UNIT), record, conditions, is_equation)
        yield Estimate(total(ratio), record | using("monotone"), conditions, is_equation)


def standard_facts(scope: Scope, target: Form) -> Iterator[Estimate]:
    """What anyone knows of the target's atoms."""
    tangents = [bound for bound in _tangents(scope, target) if _brings_nothing_new(bound.form, target)]
    quoted = [Estimate(form, using("quotation")) for form in quotable(scope, target)]
    quoted = [bound for bound in quoted if _brings_no_power(bound.form, target)]
    products = scope.remember(cauchy_schwarz, lambda: [*cauchy_schwarz(scope), *young(scope)])
    quoted += [Estimate(form, using("cauchy-schwarz")) for form in products if form]
    for bound in (*tangents, *quoted, *_product_tangents(scope), *_about_sums(scope, target)):
        yield _with_strictness(scope, bound)


def _with_strictness(scope: Scope, bound: Estimate) -> Estimate:
    is_strict = scope.seems_positive(bound.form) and not bound.is_equation
    return replace(bound, record=bound.record | {STRICT}) if is_strict else bound


def _tangents(scope: Scope, target: Form) -> Iterator[Estimate]:
    """1 + u <= exp(u) and log(u) <= u - 1, where the text has such a u."""
    laws = scope.laws
    written = [term.args[0] for term in scope.written_terms if term.op == "exp"]
    powers = written + [atom.args[0] * power for factors in target for atom, power in factors if atom.op == "exp"]
    pairs = itertools.permutations(written, 2) if len(written) <= MAX_COMPARED else ()
    for u, v in dict.fromkeys([*[(u, ZERO) for u in powers], *pairs]):
        yield Estimate(laws.form(app("exp", u) - app("exp", v) * (ONE + u - v)), using("exp tangent"))
    insides = [atom.args[0] for atom in atoms(target) if atom.op == "log" and atom.free]
    written = [term.args[0] for term in scope.written_terms if term.op == "log" and term.free]
    if any(term.op == "prod" for term in scope.written_terms):
        written += [term.args[0] for term in scope.written_terms if term.op == "sqrt" and term.free]
    groups = [group for group in (insides, written) if len(group) <= MAX_COMPARED]
    ratios = [a / b for group in groups for a, b in itertools.combinations(group, 2)]
    for u in dict.fromkeys([*written, *insides, *ratios]):
        yield Estimate(laws.form(u - 1 - app("log", u)), using("log tangent"))
        yield Estimate(laws.form(app("log", u) - 1 + ONE / u), using("log tangent"))


def _product_tangents(scope: Scope) -> list[Estimate]:
    """Either tangent over a whole range, where the text has a product, or a sum of logarithms."""

    def build() -> Iterator[Estimate]:
        for total in scope.written_terms:
            if total.op == "prod":
                gap = app("exp", app("sum", *total.range, total.body - 1)) - total
            elif total.op == "sum" and total.body.op == "log":
                gap = total.with_body(total.body.args[0] - 1) - total
            else:
                continue
            if scope.seems_nonnegative(form := scope.laws.form(gap)):
                yield Estimate(form, using("product tangent"))

    return scope.remember("product tangents", lambda: list(build()))


def two_squares(scope: Scope, target: Form) -> Iterator[Estimate]:
    """2ab <= a^2 + b^2, where the target has all three terms."""
    squares = {factors: c for factors, c in target.items() if c > 0}
    for (a, c), (b, _) in itertools.permutations(squares.items(), 2):
        middle = monomial((atom, Fraction(power) / 2) for atom, power in (*a, *b))
        if middle in target and middle not in (a, b):
            bound = {a: c, middle: target[middle], b: target[middle] ** 2 / (4 * c)}
            if scope.seems_nonnegative({a: c}) and scope.seems_nonnegative({b: c}):
                yield Estimate(bound, using("two squares"))


def _indices_in(scope: Scope, target: Form) -> list[Term]:
    entries = [part for part in free_subterms(*atoms(target)) if part.op == "at"]
    maximisers = [part for part in free_subterms(*atoms(target)) if part.op == "argmax"]
    return list(dict.fromkeys([*scope.indices, *maximisers, *[index for part in entries for index in part.args]]))


def _extremes(scope: Scope, target: Form) -> Iterator[Estimate]:
    laws = scope.laws
    for atom in atoms(target):
        if atom.op == "max":
            yield from (Estimate(laws.form(atom - option), using("extreme")) for option in atom.args)
        if atom.op == "floor":
            yield from (
                Estimate(laws.form(gap), using("extreme")) for gap in (atom.args[0] - atom, atom + 1 - atom.args[0])
            )
    for best in (part for part in free_subterms(*atoms(target)) if part.op == "argmax"):
        # The maximum itself, and each term of the target that is an increasing function of it.
        bodies = [best.body, *[_generalised(factors, best) for factors in target]]
        for body in dict.fromkeys(bodies):
            if laws.tidy(best.with_body(body)) is best:
                for index in _indices_in(scope, target):
                    gap = laws.form(entry(best.with_body(body), best) - entry(best.with_body(body), index))
                    yield Estimate(gap, using("extreme"), (within(index, *best.ends),))


def _generalised(factors: Monomial, best: Term) -> Term:
    """The product with the bound variable in place of the maximiser."""

    def replaced(term: Term) -> Term:
        if term is best or term.op in BINDERS:
            return best.index if term is best else term
        return term.with_args(map(replaced, term.args))

    return replaced(poly_term({factors: Fraction(1)}))


def _about_sums(scope: Scope, target: Form) -> Iterator[Estimate]:
    laws = scope.laws
    totals = [term for term in (*atoms(target), *scope.written_terms) if term.op == "sum"]
    for total in dict.fromkeys(totals):
        for index in _indices_in(scope, target):
            signs = app("forall", *total.range, app(">=", total.body, 0))
            yield Estimate(
                laws.form(total - entry(total, index)), using("one term"), (signs, within(index, *total.ends))
            )
    for total in (atom for atom in atoms(target) if atom.op == "sum"):
        if closed := _closed_sum(scope, total):
            yield Estimate(closed, using("closed sum"), is_equation=True)


def _swapped_sums(scope: Scope, target: Form) -> Iterator[Estimate]:
    laws = scope.laws
    for total in (atom for atom in atoms(target) if atom.op == "sum"):
        for inner in (atom for atom in atoms(laws.form(total.body)) if atom.op == "sum"):
            if total.index.name not in inner.first.free | inner.last.free:
                body = poly_term(cofactor(laws.form(total.body), inner)) * inner.body
                swapped = laws.form(inner.with_body(total.with_body(body)))
                yield Estimate(subtract(single(total), swapped), using("swap"), is_equation=True)


def _closed_sum(scope: Scope, total: Term) -> Form | None:
    """A form that is zero by the formula for an arithmetic or a geometric sum."""
    laws = scope.laws
    if total.body is total.index:
        return laws.form(total - total.last * (total.last + 1) / 2)
    ratio = laws.tidy(entry(total, total.index + 1) / total.body)
    if total.index.name in ratio.free:
        return None
    return add(laws.form((ratio - 1) * total), scale(laws.form(entry(total, total.last + 1) - entry(total, ONE)), -1))
