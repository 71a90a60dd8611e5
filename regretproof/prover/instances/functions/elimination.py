"""Quantifiers and extremes over points, as finitely many tests. Each result is exact."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from regretproof.logic.terms import INEQUALITIES, TRUE, ZERO, Term, ascending, conjuncts
from regretproof.prover.instances.building import clamped, length, make, put, total
from regretproof.prover.instances.functions.pieces import changes, distinct, pieces
from regretproof.prover.instances.functions.polynomials import (
    Factors,
    as_term,
    expansion,
    is_affine,
    is_polynomial,
    names_of,
)
from regretproof.prover.instances.functions.shapes import Chart, Entries, LineStretch
from regretproof.prover.instances.narrowing import OutOfReachError

_MAX_CUTS = 8  # of a line into cells


class _Lows(NamedTuple):
    """If a term is `bounded` below on an interval, its infimum is its value at one of the places, or a limit."""

    places: list[Term]
    limits: list[Term]
    bounded: Term


class Infimum(NamedTuple):
    value: Term
    is_finite: Term
    is_attained: Term


def _lows(term: Term, variable: Term, interval: LineStretch) -> _Lows:
    names = frozenset([variable.name])
    monomials = expansion(term, names)
    if interval.is_bounded and all(_is_concave(factors, each, names) for factors, each in monomials.items()):
        return _Lows(distinct(interval.ends), [], TRUE)
    square, is_quadratic = monomials.get((variable, variable), ZERO), all(is_polynomial(each, 2) for each in monomials)
    if is_quadratic and square.op == "num" and square.value > 0:
        vertex = make("/", monomials.get((variable,), ZERO), make("*", -2, square))
        return _Lows([clamped(vertex, *interval)], [], TRUE)
    varying = [factors for factors in monomials if factors]
    if len(varying) == 1 and [factor.op for factor in varying[0]] == ["exp"]:
        return _of_an_exponential(monomials.get((), ZERO), monomials[varying[0]], varying[0][0], variable, interval)
    parts = pieces(term, variable)
    if not parts.continuous:
        raise OutOfReachError(f"{term} may jump")
    places = distinct([*interval.ends, *[clamped(turn, *interval) for turn in parts.turns(variable)]]) or [ZERO]
    rising = []
    for end, last, step in ((interval.low, "min", -1), (interval.high, "max", 1)):
        if end is None:
            outermost = make(last, *places)
            there, beyond = [put(term, [variable], [make("+", outermost, each)]) for each in (0, step)]
            rising.append(make("<=", there, beyond))
    if is_quadratic:
        rising = [_polynomial_is_bounded(square, monomials.get((variable,), ZERO), interval)]
    return _Lows(places, [], make("and", *rising))


def _polynomial_is_bounded(square: Term, slope: Term, interval: LineStretch) -> Term:
    """The same test in a form that can be solved for the slope."""
    if interval.is_bounded:
        return TRUE
    level = make("=" if not interval.ends else "<=" if interval.low is None else ">=", slope, 0)
    return make("and", make(">=", square, 0), make("implies", make("=", square, 0), level))


def _is_concave(factors: Factors, coefficient: Term, names: frozenset[str]) -> bool:
    if is_polynomial(factors, 1):
        return True
    if coefficient.op != "num" or coefficient.value > 0:
        return False
    if len(factors) > 1:
        return is_polynomial(factors, 2)
    atom, inside = factors[0], factors[0].args[0]
    return is_affine(inside, names) if atom.op in ("abs", "exp") else atom.op == "sqrt" and _is_square(inside, names)


def _is_square(term: Term, names: frozenset[str]) -> bool:
    """Whether it is the squared length of an affine vector."""
    if term.op == "+":
        return all(_is_square(part, names) for part in term.args)
    if term.op == "num":
        return term.value >= 0
    return term.op == "^" and term.args[1].op == "num" and term.args[1].value == 2 and is_affine(term.args[0], names)


def _of_an_exponential(constant: Term, weight: Term, atom: Term, variable: Term, interval: LineStretch) -> _Lows:
    names = frozenset([variable.name])
    rate = expansion(atom.args[0], names).get((variable,), ZERO)
    if not is_affine(atom.args[0], names) or not (interval.is_bounded or (rate.op == "num" and rate.value)):
        raise OutOfReachError(f"{atom} is not plainly monotone")
    fading, growing = interval if rate.value > 0 else interval[::-1]
    bounded = make(">=", weight, 0) if growing is None else TRUE
    return _Lows(interval.ends or [ZERO], [constant] if fading is None else [], bounded)


def for_all(formula: Term, chart: Chart) -> Term:
    for variable, interval in reversed(list(zip(chart.variables, chart.intervals, strict=True))):
        formula = _throughout(formula, variable, interval)
    return formula


def _throughout(formula: Term, variable: Term, interval: LineStretch) -> Term:
    """The interval is not empty."""
    op, args, name = formula.op, formula.args, variable.name
    if name not in formula.free:
        return formula
    if op == "and":
        return make("and", *[_throughout(part, variable, interval) for part in args])
    if op == "forall" and name not in formula.first.free | formula.last.free:
        if any(end and formula.index.name in end.free for end in interval):
            raise OutOfReachError(f"an end of the interval has the name of the index {formula.index}")
        return make("forall", *formula.range, _throughout(formula.body, variable, interval))
    if op == "or" and sum(name in part.free for part in args) == 1:
        return make("or", *[_throughout(part, variable, interval) for part in args])
    if op == "implies" and (cut := _narrowed_by(args[0], variable, interval)):
        return make("implies", cut[1], _throughout(args[1], variable, cut[0]))
    if op == "=":
        return _vanishes(make("-", *args), variable, interval)
    if op in INEQUALITIES:
        smaller, larger = ascending(formula)
        difference = make("-", larger, smaller)
        if not _may_jump(difference, name):
            lows = _lows(difference, variable, interval)
            tests = [put(formula, [variable], [place]) for place in lows.places]
            return make("and", lows.bounded, *tests, *[make(">=", limit, 0) for limit in lows.limits])
    return _in_each_cell(formula, variable, interval)


def _may_jump(term: Term, name: str) -> bool:
    if name not in term.free:
        return False
    return (term.op == "if" and name in term.args[0].free) or any(_may_jump(arg, name) for arg in term.args)


def _vanishes(term: Term, variable: Term, interval: LineStretch) -> Term:
    monomials = expansion(term, frozenset([variable.name]))
    if not any(monomials):
        return make("=", monomials.get((), ZERO), 0)
    if not all(is_polynomial(factors, len(factors)) for factors in monomials):
        return _throughout(make("and", make("<=", term, 0), make(">=", term, 0)), variable, interval)
    identically = make("and", *[make("=", coefficient, 0) for coefficient in monomials.values()])
    if not interval.is_bounded:
        return identically
    at_an_end = make("=", put(term, [variable], interval.ends[:1]), 0)
    return make("and", make("implies", make("<", *interval.ends), identically), at_an_end)


def _in_each_cell(formula: Term, variable: Term, interval: LineStretch) -> Term:
    places = _cell_points(changes(formula, variable), interval)
    return make("and", *[put(formula, [variable], [place]) for place in places])


def _cell_points(cuts: list[Term], interval: LineStretch) -> list[Term]:
    """The cuts and the ends, a point between any two of them, and one beyond them on each side."""
    cuts = distinct([*interval.ends, *cuts]) or [ZERO]
    if len(cuts) > _MAX_CUTS:
        raise OutOfReachError("there are too many cases")
    middles = [make("/", make("+", a, b), 2) for a, b in combinations(cuts, 2)]
    beyond = [make("-", make("min", *cuts), 1), make("+", make("max", *cuts), 1)]
    return distinct(clamped(place, *interval) for place in [*cuts, *middles, *beyond])


def restricted(chart: Chart, condition: Term, closure: bool) -> tuple[Chart, Term]:
    """The box in which the condition holds, or else its `closure`, and that it is not empty."""
    names, intervals = names_of(chart.variables), []
    for variable, interval in zip(chart.variables, chart.intervals, strict=True):
        cut = _narrowed_by(condition, variable, interval, closure)
        if cut is None:
            raise OutOfReachError(f"{condition} does not describe a box")
        condition = cut[1]
        intervals.append(cut[0])
    if condition.free & names or any(end.free & names for each in intervals for end in each.ends):
        raise OutOfReachError(f"{condition} does not describe a box")
    return chart._replace(intervals=tuple(intervals)), condition


def on_a_part(term: Term, chart: Chart, condition: Term) -> Infimum:
    """Where a condition holds that describes a box, or an interval that may lack its ends."""
    is_open = len(chart.variables) == 1 and any(part.op in ("<", ">") for part in conjuncts(condition))
    chart, is_not_empty = restricted(chart, condition, closure=is_open)
    value, is_finite, is_attained = infimum(term, chart)
    if is_open:
        places = _cell_points(_lows(term, chart.variables[0], chart.intervals[0]).places, chart.intervals[0])
        found = [[put(each, chart.variables, [place]) for each in (condition, term)] for place in places]
        is_attained = make("or", *[make("and", inside, make("<=", there, value)) for inside, there in found])
    return Infimum(value, make("and", is_not_empty, is_finite), make("and", is_not_empty, is_finite, is_attained))


def on_a_ball(term: Term, chart: Chart, condition: Term) -> Infimum | None:
    """For an affine term, on a ball about the origin in the Euclidean norm or the 1-norm."""
    names = names_of(chart.variables)
    if condition.op != "<=" or condition.args[1].free & names or any(each.ends for each in chart.intervals):
        return None
    if not is_affine(term, names):
        return None
    (norm, radius), monomials = condition.args, expansion(term, names)
    slopes = [monomials.get((variable,), ZERO) for variable in chart.variables]
    duals = {
        length(chart.variables): length(slopes),
        total(make("abs", each) for each in chart.variables): make("max", *[make("abs", each) for each in slopes]),
    }
    if norm not in duals:
        return None
    is_not_empty = make(">=", radius, 0)
    return Infimum(make("-", monomials.get((), ZERO), make("*", radius, duals[norm])), is_not_empty, is_not_empty)


def _narrowed_by(
    condition: Term, variable: Term, interval: LineStretch, closure: bool = False
) -> tuple[LineStretch, Term] | None:
    """The part of the interval where the condition holds, or else its `closure`, and that this part is not empty."""
    (low, high), rest, strict = interval, [], []
    for part in conjuncts(condition):
        if variable.name not in part.free:
            rest.append(part)
            continue
        if part.op not in INEQUALITIES or ("=" not in part.op and not closure):
            return None
        smaller, larger = ascending(part)
        if smaller.op in ("abs", "max") and variable.name not in larger.free:
            pieces_of = smaller.args if smaller.op == "max" else (smaller.args[0], make("neg", smaller.args[0]))
            sides = [make("<=" if "=" in part.op else "<", each, larger) for each in pieces_of]
            others = [each for each in conjuncts(condition) if each is not part]
            return _narrowed_by(make("and", *others, *sides), variable, interval, closure)
        monomials = expansion(make("-", larger, smaller), frozenset([variable.name]))
        slope = monomials.get((variable,), ZERO)
        if slope.op != "num" or not slope.value or not all(is_polynomial(factors, 1) for factors in monomials):
            return None
        end = make("/", make("neg", monomials.get((), ZERO)), slope)
        if slope.value > 0:
            low = end if low is None else make("max", low, end)
        else:
            high = end if high is None else make("min", high, end)
        if "=" not in part.op:
            strict.append((slope.value > 0, end))
    if low is not None and high is not None and (low, high) != interval:
        rest.append(make("<=", low, high))
    if low is not None and high is not None:
        rest += [make("<", end, high) if is_low else make("<", low, end) for is_low, end in strict]
    return LineStretch(low, high), make("and", *rest)


def _separated(term: Term, chart: Chart) -> list[Term] | None:
    """A term in each variable, which add up to the term, if the variables do not bear on each other."""
    names = names_of(chart.variables)
    if len(names) == 1:
        return [term]
    monomials = expansion(term, names)
    owners = {factors: names & frozenset().union(*[each.free for each in factors]) for factors in monomials}
    if any(len(each) > 1 for each in owners.values()) or any(
        end.free & names for interval in chart.intervals for end in interval.ends
    ):
        return None
    owner = {factors: min(each or names) for factors, each in owners.items()}
    return [as_term({k: c for k, c in monomials.items() if owner[k] == each.name}) for each in chart.variables]


def infimum(term: Term, chart: Chart) -> Infimum:
    if not chart.variables:
        return Infimum(term, TRUE, TRUE)
    if (parts := _separated(term, chart)) is not None:
        values, finite, attained = zip(*map(_on_a_line, parts, chart.variables, chart.intervals), strict=True)
        return Infimum(total(values), make("and", *finite), make("and", *attained))
    if not all(interval.is_bounded for interval in chart.intervals):
        raise OutOfReachError(f"{term} mixes unbounded variables")
    *outer, variable = chart.variables
    rest = Chart(tuple(outer), chart.intervals[:-1], ())
    places = _lows(term, variable, chart.intervals[-1]).places
    return Infimum(make("min", *[infimum(put(term, [variable], [each]), rest).value for each in places]), TRUE, TRUE)


def _on_a_line(term: Term, variable: Term, interval: LineStretch) -> Infimum:
    lows = _lows(term, variable, interval)
    least = make("min", *[put(term, [variable], [place]) for place in lows.places])
    attained = make("and", lows.bounded, *[make("<=", least, limit) for limit in lows.limits])
    return Infimum(make("min", least, *lows.limits), lows.bounded, attained)


def minimiser(term: Term, chart: Chart, favourites: Sequence[Term]) -> Entries:
    """For each variable, the first minimiser from its favourite on, or else the last one before it.

    So the choice depends on the values of the term, and not on how it is written.
    """
    parts = _separated(term, chart) if chart.variables else []
    if parts is None:
        raise OutOfReachError(f"{term} mixes its variables")
    chosen = list(map(_best_place, parts, chart.variables, chart.intervals, favourites))
    return [put(entry, chart.variables, chosen) for entry in chart.point]


def _best_place(term: Term, variable: Term, interval: LineStretch, favourite: Term) -> Term:
    favourite, monomials = clamped(favourite, *interval), expansion(term, frozenset([variable.name]))
    if all(is_polynomial(factors, 2) for factors in monomials):
        square, slope = [monomials.get((variable,) * degree, ZERO) for degree in (2, 1)]
        return _best_for_a_parabola(square, slope, interval, favourite)
    term = as_term({factors: each for factors, each in monomials.items() if factors})
    places = distinct([favourite, *_lows(term, variable, interval).places])
    values = [put(term, [variable], [place]) for place in places]
    best = [make("<=", value, make("min", *values)) for value in values]
    onward = [make("and", make(">=", place, favourite), each) for place, each in zip(places, best, strict=True)]
    first = make("min", *[make("if", each, at, make("max", *places)) for each, at in zip(onward, places, strict=True)])
    last = make("max", *[make("if", each, at, make("min", *places)) for each, at in zip(best, places, strict=True)])
    return make("if", make("or", *onward), first, last)


def _best_for_a_parabola(square: Term, slope: Term, interval: LineStretch, favourite: Term) -> Term:
    """The same choice in a short form, since a recurrence reads it in every round."""
    low, high = [favourite if end is None else end for end in interval]
    chord = make("+", make("*", square, make("+", low, high)), slope)  # its sign tells which end is lower
    tie = make("if", make("or", make("=", square, 0), make("=", favourite, low)), favourite, high)
    at_an_end = make("if", make(">", chord, 0), low, make("if", make("<", chord, 0), high, tie))
    vertex = clamped(make("/", make("neg", slope), make("*", 2, square)), *interval)
    return make("if", make(">", square, 0), vertex, at_an_end)
