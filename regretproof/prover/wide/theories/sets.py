"""Finite sets: the span that holds a set, extremes over it, and the size of a majority."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from regretproof.logic.normal import normal
from regretproof.logic.terms import Term, app, conjuncts, quantifiers, subterms
from regretproof.logic.wide_operators import NUMBER, SET
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach, law
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.places import occurrences

_SIDE_EFFORT = 2
_EXTREMES = ("least", "greatest", "minimiser", "maximiser")


def facts(knowledge: Knowledge, goal: Term, effort: int) -> list[Theorem]:
    if not any(part.sort is SET and part.op != "span" for part in subterms(goal)):
        return []
    found: list[Theorem | None] = []
    for term, ranges in occurrences(goal):
        if term.op in _EXTREMES and term.domain.sort is SET:
            found.append(knowledge.for_each(ranges, term, _extreme))
        elif term.op == "card" or (term.op == "sum-over" and term.sort is NUMBER):
            found += [
                knowledge.for_each(ranges, term, partial(_confined, span=s)) for s in _spans(knowledge, goal, term)
            ]
        if term.op == "card":
            found.append(knowledge.for_each(ranges, term, _counted_by_votes))
    return list(filter(None, found))


def prove(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    return _included(knowledge, goal) if goal.op == "subset" else None


def _extreme(knowledge: Knowledge, term: Term) -> Theorem | None:
    with suppress(*MISFITS):
        return knowledge.using(law("extreme over a set", term), _SIDE_EFFORT)
    return None


def _spans(knowledge: Knowledge, goal: Term, total: Term) -> list[Term]:
    """For a set whose ends are hidden: the spans of the hypotheses that the goal may have in mind."""
    if "%first" not in total.free:
        return []
    spans = [part for part in subterms(*knowledge.formulas) if part.op == "span"]
    return [span for span in spans if not span.free.isdisjoint(goal.free)]


def _confined(knowledge: Knowledge, total: Term, span: Term) -> Theorem | None:
    rule = law("confined", total, span)
    inside = _included(knowledge, rule.claim.args[0])
    return detach(rule, inside) if inside else None


def _included(knowledge: Knowledge, goal: Term) -> Theorem | None:
    """At once, or by induction along a sequence of sets."""
    part, whole = goal.args
    if theorem := knowledge.core(goal, _SIDE_EFFORT):
        return theorem
    for ranges, body in map(quantifiers, [each for formula in knowledge.formulas for each in conjuncts(formula)]):
        if len(ranges) == len(part.indices) == 1 and part.op == "set" and part.name in body.free:
            t, (_, first, last) = knowledge.new_variable("t", integer=True), ranges[0]
            each = app("forall", t, first, last + 1, app("subset", part.with_args((t, *part.args[1:])), whole))
            rule = law("induction", each)
            cases = [knowledge.core(case, _SIDE_EFFORT) for case in rule.claim.args[0].args]
            if all(cases) and (found := knowledge.knowing([detach(rule, *filter(None, cases))]).core(goal, 1)):
                return found
    return None


def _counted_by_votes(knowledge: Knowledge, size: Term) -> Theorem | None:
    """Where experts say one of two things, the number that agree with an outcome is linear in their votes."""
    listed = [part for part in subterms(*knowledge.formulas) if part.op == "in" and len(part.args) == 3]
    for kept in _filters(knowledge, size.args[0]) if listed else ():
        if kept.body.op in ("=", "!=") and kept.body.args[0].sort is NUMBER:
            for low, high in dict.fromkeys(part.args[1:] for part in listed):
                vote, outcome = sorted(kept.body.args, key=lambda side: kept.index.name not in side.free)
                voters, votes = app("card", kept.domain), app("sum-over", kept.index, kept.domain, vote)
                against = voters * (outcome * (low + high) - low * high * 2) + votes * (low + high - outcome * 2)
                against /= (high - low) ** 2
                count = against if kept.body.op == "!=" else voters - against
                steps = [app("=", size, app("card", kept)), app("=", app("card", kept), count)]
                proofs = [knowledge.core(step, _SIDE_EFFORT + 1) for step in steps]
                if all(proofs):
                    return knowledge.only(proofs).core(app("=", size, count), 0)
    return None


def _filters(knowledge: Knowledge, whole: Term) -> Iterator[Term]:
    """The set itself, or what a hypothesis such as `C[t+1] = {...}` sets it equal to."""
    if whole.op == "filter":
        yield whole
    for ranges, body in map(quantifiers, [each for formula in knowledge.formulas for each in conjuncts(formula)]):
        if body.op == "=" and body.args[1].op == "filter" and body.args[0].name == whole.name != "":
            if not ranges:
                yield body.args[1]
            elif len(ranges) == len(whole.indices) == 1:
                index, written = ranges[0][0], body.args[0].indices[0]
                yield body.args[1].replacing(index, normal(whole.indices[0] - written + index))
