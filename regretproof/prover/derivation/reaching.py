"""Whether a derivation's own conclusions reach the goal, so that the prover's work is not credited to the student.

The goal is reached if it is a conclusion, or if it follows in one of these ways and does not without them:
by adding up conclusions and givens, each times a positive factor; or by algebra from the conclusions and
the givens that only bound or rename one symbol; by induction; or by a last move that the text names in words.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from regretproof.logic.normal import Monomial, TooLargeError, expand, monomial, normal
from regretproof.logic.statement import Statement, Verdict
from regretproof.logic.terms import (
    INEQUALITIES,
    RELATIONS,
    TRUE,
    ZERO,
    Term,
    app,
    ascending,
    conjunction,
    conjuncts,
    implies,
    num,
    quantifiers,
    substitute,
    subterms,
    var,
)
from regretproof.prover.decide import decide
from regretproof.prover.derivation.ledger import MAX_NEAR, Ledger, nearest
from regretproof.prover.derivation.steps import BAD

_MAX_FACTORS = 8
_MAX_RESPELLED = 3  # the last conclusions, which may be the goal in other functions
_COMPARISONS = (">=", ">", "=")
_Sum = dict[Monomial, Fraction]


def reaches(ledger: Ledger, conclusions: Sequence[Term], timeout: float, ends_in_words: bool = False) -> bool | None:
    """True only if the goal is then in the ledger. None if it could not be decided."""
    whole = ledger.problem.claim
    parts = [part for fact in conclusions for part in conjuncts(fact)]
    follows: bool | None = True
    for goal in [goal for goal in conjuncts(whole) if goal not in parts]:
        problem = replace(ledger.problem, claim=goal)
        try:
            parts += filter(None, [_in_its_case(fact, goal) for fact in parts])
            found = _follows(problem, nearest(parts, goal), timeout / 2)
            if not found and len(parts) > MAX_NEAR:
                found = _follows(problem, parts, timeout / 2)
            if not found and ends_in_words and _is_one_move_away(problem, parts[-1:], timeout / 2):
                found = True
        except TooLargeError:
            found = None
        if found is False:
            return False
        follows = follows and found
    # `_follows` says whose work it is. That the goal is defined and true is the kernel's to say.
    status = ledger.decide(whole, timeout, nearest(conclusions, whole)).status
    return follows if status == "proved" else False if status in BAD else None


def _follows(problem: Statement, conclusions: Sequence[Term], timeout: float) -> bool | None:
    goal = problem.claim
    if any(_is_same(fact, goal) or _is_inductive_step(fact, goal) for fact in conclusions):
        return True
    own, slight = _own(problem, conclusions), _slight(problem)
    if not own:
        return False

    def added_up(facts: list[Term]) -> Verdict:
        return decide(_linear(goal, facts, slight), timeout, shallow=True)

    def rearranged(facts: list[Term]) -> Verdict:
        return decide(Statement(goal, tuple(facts)), timeout, shallow=True)

    is_settled = True
    for way, helpers in ((added_up, _givens(problem)), (added_up, slight), (rearranged, slight)):
        verdict = way(helpers + own)
        gave_up = verdict.status == "unknown" and (verdict.seconds > 0.9 * timeout or "no point" in verdict.message)
        if gave_up and way is rearranged and 0 < len(bounds := [fact for fact in own if fact.op != "="]) < len(own):
            # Few points can be shown to meet an equation exactly, and the chains' ends already take it in.
            gave_up = way(helpers + bounds).status != "refuted"
        if (verdict.status == "proved" or gave_up) and way(helpers).status != "proved":
            if not gave_up:
                return True
            is_settled = False
    if any(_is_respelled(fact, goal, slight, timeout / _MAX_RESPELLED) for fact in own[-_MAX_RESPELLED:]):
        return True
    return False if is_settled else None


def _givens(problem: Statement) -> list[Term]:
    return [part for given in problem.hypotheses for part in conjuncts(given)]


def _slight(problem: Statement) -> list[Term]:
    return [given for given in _givens(problem) if _is_slight(given)]


def _own(problem: Statement, conclusions: Sequence[Term]) -> list[Term]:
    """Those that do more than restate a given."""
    restated = {TRUE, *map(normal, _givens(problem))}
    return [fact for fact in dict.fromkeys(conclusions) if normal(fact) not in restated]


def _is_respelled(fact: Term, goal: Term, signs: list[Term], timeout: float) -> bool:
    """Whether the two inequalities have equal sides, such as 2^(-n) and (1/2)^n."""
    if not {fact.op, goal.op} <= INEQUALITIES or fact.free != goal.free:
        return False
    if "=" in fact.op and "=" not in goal.op:
        return False
    equal = conjunction(app("=", a, b) for a, b in zip(ascending(fact), ascending(goal), strict=True))
    return decide(Statement(equal, tuple(signs)), timeout).status == "proved"


def _is_same(fact: Term, goal: Term) -> bool:
    if normal(fact) is not normal(goal):
        return False
    if normal(goal) is not TRUE:
        return True
    # Any two identities are equivalent, so the sides themselves must match.
    sides, wanted = quantifiers(fact)[1].args, quantifiers(goal)[1].args
    return len(set(sides)) == 2 and {*map(normal, sides)} == {*map(normal, wanted)}


def _is_one_move_away(problem: Statement, last: list[Term], timeout: float) -> bool:
    """Whether the last conclusion gives the goal, in place of the givens, once a function is applied to it."""
    slight, last = tuple(_slight(problem)), _own(problem, last)
    if not last or decide(Statement(problem.claim, slight), timeout, shallow=True).status not in BAD:
        return False
    return decide(Statement(problem.claim, (*slight, *last)), timeout).status == "proved"


def _in_its_case(fact: Term, goal: Term) -> Term | None:
    """`y = 1 implies goal`, if that is what the fact says with 1 written for y."""
    case, body = fact.args if fact.op == "implies" else (TRUE, fact)
    if case.op != "=" or case.args[0].op != "var" or case.args[1].free or not case.args[1].integer:
        return None
    value = {case.args[0].name: case.args[1]}
    return implies(case, goal) if _is_same(substitute(body, value), substitute(goal, value)) else None


def _is_inductive_step(fact: Term, goal: Term) -> bool:
    """Whether the fact ends in the goal at n + 1, perhaps with another letter for n."""
    while fact.op == "implies":
        fact = fact.args[1]
    others = _counters(fact) - _counters(goal)
    return any(_is_same(fact, substitute(goal, {n.name: k + 1})) for n in _counters(goal) for k in (n, *others))


def _counters(formula: Term) -> set[Term]:
    return {part for part in subterms(formula) if part.op == "var" and part.integer and part.name in formula.free}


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
            return compared(formula.op, signed_terms(formula))
        if formula.op in ("and", "or", "not", "true", "false"):
            return formula.with_args(map(abstract, formula.args))
        return app(">", unknown(formula), ZERO)

    wanted = [m for part in conjuncts(goal) if part.op in _COMPARISONS for m in signed_terms(part)]
    hypotheses, sums = [], []
    for fact in [part for each in facts for part in conjuncts(normal(_opened(each, ranges)))]:
        hypotheses.append(abstract(fact))
        if fact.op in _COMPARISONS:
            sums.append((fact.op, signed_terms(fact)))
    # The factors worth trying turn a term of some fact into a term of the goal.
    ratios = [monomial([*a, *[(x, -p) for x, p in b]]) for a in wanted for _, terms in sums for b in terms if a and b]
    usable = Counter(ratio for ratio in ratios if ratio and all(x in positive or x.op == "exp" for x, _ in ratio))
    for factor, _ in usable.most_common(_MAX_FACTORS):
        hypotheses += [compared(op, {monomial(m + factor): c for m, c in terms.items()}) for op, terms in sums]
    return Statement(implies(conjunction(hypotheses), abstract(goal)))


def _opened(fact: Term, ranges: list[tuple[Term, Term, Term]]) -> Term:
    """A fact for every index, taken at the goal's index."""
    own, body = quantifiers(fact)
    indices = {(normal(first), normal(last)): index for index, first, last in ranges}
    values = {index.name: indices.get((normal(first), normal(last))) for index, first, last in own}
    known = {name: value for name, value in values.items() if value}
    return substitute(body, known) if len(known) == len(values) else fact


def signed_terms(comparison: Term) -> _Sum:
    """The left side of `p >= 0`, with 1/x as x to the power -1 so that it cancels."""
    terms: _Sum = {}
    for factors, coefficient in expand(comparison.args[0]).items():
        key = monomial((x.args[1], -power) if x.op == "/" else (x, power) for x, power in factors)
        terms[key] = terms.get(key, Fraction(0)) + coefficient
    return terms


def _positive_atom(given: Term) -> Iterator[Term]:
    """The x of `x > 0` or `x >= 1`."""
    if given.op in (">", ">="):
        terms = signed_terms(given)
        constant = terms.pop((), 0)
        if len(terms) == 1 and (constant < 0 or (constant == 0 and given.op == ">")):
            [(factors, coefficient)] = terms.items()
            if coefficient > 0 and len(factors) == 1 and factors[0][1] == 1:
                yield factors[0][0]
