"""That a derivative, an integral or a series exists, what it equals, or that it has no value."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from regretproof.logic.normal import normal
from regretproof.logic.terms import Term, app, is_infinite, num, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import law
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.theories.calculus.guesses import borders, classical_values, primitive_of, tail_of

LIMITS_TAKEN = frozenset({"diff", "integral", "series"})
_SMALL = num(Fraction(1, 100))


def takes_a_limit(formula: Term) -> bool:
    return formula.wide and any(part.op in LIMITS_TAKEN for part in subterms(formula))


def by_law(knowledge: Knowledge, effort: int, name: str, *terms: Term, given: Theorem | None = None) -> Theorem | None:
    """A law's conclusion. Its conditions are about no other limit, so what is known of those is left out."""
    plain = knowledge.only(each for each in knowledge.theorems if not takes_a_limit(each.claim))
    with suppress(*MISFITS):
        return plain.knowing([given]).using(law(name, *terms), effort)
    return None


def _remembered(knowledge: Knowledge, find: Callable[..., Theorem | None], term: Term, effort: int) -> Theorem | None:
    key = (find, term, effort, knowledge.theorems)
    return knowledge.search.remembered(key, lambda: find(knowledge, term, effort))


def value(knowledge: Knowledge, term: Term, effort: int) -> Theorem | None:
    """`exists(term) and term = value`."""
    return _remembered(knowledge, _value, term, effort)


def existence(knowledge: Knowledge, term: Term, effort: int) -> Theorem | None:
    """A theorem whose claim is, or holds, `exists(term)`."""
    return _remembered(knowledge, _existence, term, effort)


def _existence(knowledge: Knowledge, term: Term, effort: int) -> Theorem | None:
    found = knowledge.core(app("exists", term), 0)
    if not found and term.op != "diff":
        found = by_law(knowledge, effort, "convergence", term)
    return found or value(knowledge, term, effort)


def _value(knowledge: Knowledge, term: Term, effort: int) -> Theorem | None:
    if term.op == "diff":
        return by_law(knowledge, effort, "derivative", term)
    direct = _by_a_primitive if term.op == "integral" else _by_its_tail
    return direct(knowledge, term, effort) or _by_a_classical_value(knowledge, term, effort)


def _by_a_primitive(knowledge: Knowledge, integral: Term, effort: int) -> Theorem | None:
    primitive = primitive_of(integral.body, integral.index)
    return with_the_primitive(knowledge, integral, primitive, effort) if primitive else None


def with_the_primitive(knowledge: Knowledge, integral: Term, primitive: Term, effort: int) -> Theorem | None:
    with suppress(*MISFITS):
        _, *one_sign = law("antiderivative", integral, primitive).claim.args[0].args[-1].args
        integrable = knowledge.core(app("exists", integral), 0) or by_law(knowledge, effort, "convergence", integral)
        for sign in one_sign:
            integrable = integrable or knowledge.prove(sign, effort)
        return integrable and by_law(knowledge, effort, "antiderivative", integral, primitive, given=integrable)
    return None


def _by_its_tail(knowledge: Knowledge, series: Term, effort: int) -> Theorem | None:
    tail = tail_of(series.body, series.index)
    exists = by_law(knowledge, effort, "convergence", series) if tail else None
    return by_law(knowledge, effort, "telescope", series, tail, given=exists) if tail and exists else None


def _concluded(knowledge: Knowledge, total: Term, worth: Term, *facts: Theorem | None) -> Theorem | None:
    return knowledge.only(facts).core(app("and", app("exists", total), app("=", total, worth)), 2)


def worth_of(theorem: Theorem) -> Term:
    """The right side in what `value` gives."""
    return theorem.claim.args[1].args[1]


def _by_a_classical_value(knowledge: Knowledge, total: Term, effort: int) -> Theorem | None:
    for name, terms, weight in classical_values(total):
        if (known := by_law(knowledge, effort, name, *terms)) is None:
            continue
        other = known.claim.args[0].args[0]
        whole = total.with_args((total.index, other.domain, total.body))
        scaled = by_law(knowledge, effort, "multiple", whole, weight, other, given=known)
        scaled = scaled and _concluded(knowledge, whole, weight * worth_of(known), known, scaled)
        if scaled and whole is total:
            return scaled
        if scaled and total.op == "series":
            return _from_a_later_start(knowledge, total, scaled, effort)
    return None


def _from_a_later_start(knowledge: Knowledge, series: Term, whole: Theorem, effort: int) -> Theorem | None:
    longer, cut = whole.claim.args[0].args[0], normal(series.domain.args[0] - 1)
    parts = by_law(knowledge, effort, "split-total", longer, cut, given=whole)
    if parts is None:
        return None
    head = app("sum", longer.index, longer.domain.args[0], cut, longer.body)
    return _concluded(knowledge, series, worth_of(whole) - head, whole, parts)


def absence(knowledge: Knowledge, term: Term, effort: int) -> Theorem | None:
    """`not exists(term)`."""
    if existence(knowledge, term, effort):
        return None
    attempts = borders(term) if term.op == "diff" else _divergences(term)
    return next(filter(None, (by_law(knowledge, effort, name, term, *terms) for name, terms in attempts)), None)


def _divergences(total: Term) -> Iterator[tuple[str, tuple[Term, ...]]]:
    first, last = total.domain.args
    if is_infinite(last):
        yield "divergence", (_SMALL, num(3))
    if total.op == "integral" and not (first.wide or is_infinite(first)):
        yield "pole", (_SMALL, first, normal(first + _SMALL))
    if total.op == "integral" and not (last.wide or is_infinite(last)):
        yield "pole", (_SMALL, last, normal(last - _SMALL))
