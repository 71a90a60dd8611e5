"""Whether a derivation's own conclusions reach the goal, so that the prover's work is not credited to the student.

The goal is reached if it is a conclusion, or if it follows in one of these ways and does not without them:
by adding up conclusions and givens, each times a positive factor; or by algebra from the conclusions and
the givens that only bound or rename one symbol.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from prover.decide import decide
from prover.kernel.normal import Monomial, TooLargeError, expand, monomial, normal
from prover.statement import Statement
from prover.terms import RELATIONS, TRUE, ZERO, Term, app, conjuncts, num, quantifiers, substitute, var

_MAX_MULTIPLES = 12  # of one fact
_COMPARISONS = (">=", ">", "=")
_Sum = dict[Monomial, Fraction]


def reaches(problem: Statement, conclusions: Sequence[Term], timeout: float) -> bool | None:
    """None if the goal seems to follow but that could not be confirmed."""
    conclusions = [part for fact in conclusions for part in conjuncts(fact)]
    missing = [goal for goal in conjuncts(problem.claim) if goal not in conclusions]
    try:
        if not all(_follows(replace(problem, claim=goal), conclusions, timeout) for goal in missing):
            return False
    except TooLargeError:
        return None
    for goal in missing:  # the tests above pass over whether the goal is defined
        statement = Statement(goal, (*problem.hypotheses, *conclusions), problem.definitions)
        status = decide(statement, timeout / 4, shallow=True).status
        status = decide(statement, timeout).status if status == "unknown" else status
        if status != "proved":
            return None if status == "unknown" else False
    return True


def _follows(problem: Statement, conclusions: Sequence[Term], timeout: float) -> bool:
    goal = problem.claim
    if any(_is_same(fact, goal) for fact in conclusions):
        return True
    givens = [part for given in problem.hypotheses for part in conjuncts(given)]
    restated = {TRUE, *map(normal, givens)}
    own = [fact for fact in dict.fromkeys(conclusions) if normal(fact) not in restated]
    slight = [given for given in givens if _is_slight(given)]

    def adds_up(facts: list[Term]) -> bool:
        return decide(_linear(goal, facts, slight), timeout / 4, shallow=True).status == "proved"

    def by_algebra(facts: list[Term]) -> bool:
        return decide(Statement(goal, tuple(facts)), timeout / 4, shallow=True).status == "proved"

    ways: list[tuple[Callable[[list[Term]], bool], list[Term]]] = [
        (adds_up, givens),
        (adds_up, slight),
        (by_algebra, slight),
    ]
    return bool(own) and any(way(helpers + own) and not way(helpers) for way, helpers in ways)


def _is_same(fact: Term, goal: Term) -> bool:
    if normal(fact) is not normal(goal):
        return False
    if normal(goal) is not TRUE:
        return True
    # Any two identities are equivalent, so the sides themselves must match.
    sides, wanted = quantifiers(fact)[1].args, quantifiers(goal)[1].args
    return len(set(sides)) == 2 and {*map(normal, sides)} == {*map(normal, wanted)}


def _is_slight(given: Term) -> bool:
    """`eta > 0`, `0 <= p[j] <= 1 for j in 1..N` or `W[1] = N`."""
    for part in conjuncts(quantifiers(given)[1]):
        symbols = [side for side in part.args if side.free]
        plain = all(side.op in ("var", "at") or (side.op == "abs" and side.args[0].name) for side in symbols)
        if part.op not in (*RELATIONS, "in") or not plain or (len(symbols) > 1 and part.op != "="):
            return False
    return True


def _linear(goal: Term, facts: Iterable[Term], signs: Iterable[Term]) -> Statement:
    """The question with each product of symbols as one unknown, so that only adding up is left."""
    ranges, body = quantifiers(goal)
    goal, unknowns = normal(body), dict[object, Term]()
    positive = {atom for given in signs for atom in _positive_atom(normal(given))}

    def unknown(key: object) -> Term:
        return unknowns.setdefault(key, var(f"u{len(unknowns)}"))

    def compared(op: str, terms: _Sum) -> Term:
        return app(op, sum((num(c) * unknown(m) if m else num(c) for m, c in terms.items()), ZERO), ZERO)

    def abstract(formula: Term) -> Term:
        if formula.op in _COMPARISONS:
            return compared(formula.op, _terms(formula))
        if formula.op in ("and", "or", "not", "true", "false"):
            return formula.with_args(map(abstract, formula.args))
        return app(">", unknown(formula), ZERO)

    wanted = [m for part in conjuncts(goal) if part.op in _COMPARISONS for m in _terms(part)]
    hypotheses = []
    for fact in [part for fact in facts for part in conjuncts(normal(_opened(fact, ranges)))]:
        hypotheses.append(abstract(fact))
        if fact.op in _COMPARISONS:
            terms = _terms(fact)
            factors = dict.fromkeys(monomial([*a, *[(x, -p) for x, p in b]]) for a in wanted for b in terms)
            usable = [factor for factor in factors if factor and all(x in positive or x.op == "exp" for x, _ in factor)]
            for factor in usable[:_MAX_MULTIPLES]:
                hypotheses.append(compared(fact.op, {monomial(m + factor): c for m, c in terms.items()}))
    return Statement(abstract(goal), tuple(dict.fromkeys(hypotheses)))


def _opened(fact: Term, ranges: list[tuple[Term, Term, Term]]) -> Term:
    """A fact for every index, taken at the goal's index."""
    own, body = quantifiers(fact)
    indices = {(normal(first), normal(last)): index for index, first, last in ranges}
    values = {index.name: indices.get((normal(first), normal(last))) for index, first, last in own}
    known = {name: value for name, value in values.items() if value}
    return substitute(body, known) if len(known) == len(values) else fact


def _terms(comparison: Term) -> _Sum:
    """The left side of `p >= 0`, with 1/x as x to the power -1 so that it cancels."""
    terms: _Sum = {}
    for factors, coefficient in expand(comparison.args[0]).items():
        key = monomial((x.args[1], -power) if x.op == "/" else (x, power) for x, power in factors)
        terms[key] = terms.get(key, Fraction(0)) + coefficient
    return terms


def _positive_atom(given: Term) -> Iterator[Term]:
    """The x of `x > 0` or `x >= 1`."""
    if given.op in (">", ">="):
        terms = _terms(given)
        constant = terms.pop((), 0)
        if len(terms) == 1 and (constant < 0 or (constant == 0 and given.op == ">")):
            [(factors, coefficient)] = terms.items()
            if coefficient > 0 and len(factors) == 1 and factors[0][1] == 1:
                yield factors[0][0]
