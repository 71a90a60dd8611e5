"""Finite sets: the span that holds a set, extremes over it, and the size of a majority."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations

from regretproof.logic.normal import normal
from regretproof.logic.terms import (
    INEQUALITIES,
    ONE,
    ZERO,
    Lambda,
    Term,
    app,
    ascending,
    conjuncts,
    quantifiers,
    subterms,
    within,
)
from regretproof.logic.wide_operators import NUMBER, SET
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach, law
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.places import occurrences
from regretproof.prover.wide.shapes import swapped
from regretproof.prover.wide.theories.chance.independence import sequence
from regretproof.prover.wide.theories.chance.steps import Rule, pointwise

_SIDE_EFFORT = 2
_EXTREMES = ("least", "greatest", "minimiser", "maximiser")
_T = "for t in m..n"
_ONE_APART = Rule(
    f"sum(a[t] {_T}) + 1 <= sum(b[t] {_T})",
    [f"a[t] <= b[t] {_T}", "m <= j <= n", "a[j] + 1 <= b[j]"],
    [f"b[j] - a[j] <= sum(b[t] - a[t] {_T})"],
)
_HALVING = Rule(
    f"sum(b[t] {_T}) <= log2(a[m])",
    ["m <= n + 1", "a[t] >= 1 for t in m..n+1", f"b[t] in {{0, 1}} {_T}", f"(1 + b[t])*a[t+1] <= a[t] {_T}"],
    [
        f"b[t] = 0 implies log(a[t+1]) <= log(a[t]) {_T}",
        f"b[t] = 1 implies log(2) + log(a[t+1]) <= log(a[t]) {_T}",
        f"log(2)*b[t] <= log(a[t]) - log(a[t+1]) {_T}",
        f"log(2)*sum(b[t] {_T}) <= log(a[m]) - log(a[n+1])",
    ],
)


def _has_sets(formula: Term) -> bool:
    return any(part.sort is SET and part.op != "span" for part in subterms(formula))


def facts(knowledge: Knowledge, goal: Term, effort: int) -> list[Theorem]:
    if not _has_sets(goal):
        return []
    with suppress(*MISFITS):
        if effort and (theorem := _by_halving(knowledge, goal, effort) or _by_sizes_alone(knowledge, goal, effort)):
            return [theorem]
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
            found.append(knowledge.for_each(ranges, term, _beside_its_complement))
    return [*filter(None, found), *filter(None, _lacking_a_member(knowledge, goal))]


def prove(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    return included(knowledge, goal) if goal.op == "subset" else None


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
    inside = included(knowledge, rule.claim.args[0])
    return detach(rule, inside) if inside else None


def included(knowledge: Knowledge, goal: Term) -> Theorem | None:
    """At once, or by induction along a sequence of sets."""
    part, whole = goal.args
    if theorem := knowledge.core(goal, _SIDE_EFFORT):
        return theorem
    for ranges, body in map(quantifiers, [each for formula in knowledge.formulas for each in conjuncts(formula)]):
        if len(ranges) == len(part.indices) == 1 and part.op == "set" and part.name in body.free:
            t, (_, first, last) = knowledge.new_variable("t", integer=True), ranges[0]
            each = app("forall", t, first, last + 1, app("subset", part.with_args((t, *part.args[1:])), whole))
            if (always := by_induction_along(knowledge, each)) and (found := knowledge.knowing([always]).core(goal, 1)):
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
                views = knowledge, _without_filters(knowledge)
                proofs = [view.core(step, _SIDE_EFFORT + 1) for view, step in zip(views, steps, strict=True)]
                proofs[1] = proofs[1] or (proofs[0] and knowledge.core(steps[1], _SIDE_EFFORT + 1))
                if all(proofs):
                    return knowledge.only(proofs).core(app("=", size, count), 0)
    return None


def _without_filters(knowledge: Knowledge) -> Knowledge:
    """An equation for each set of a sequence slows down every search, and few need it."""
    recursions = [part for part in subterms(*knowledge.formulas) if part.op == "=" and part.args[1].op == "filter"]
    return knowledge.only(each for each in knowledge.theorems if set(recursions).isdisjoint(subterms(each.claim)))


def _beside_its_complement(knowledge: Knowledge, size: Term) -> Theorem | None:
    """Where the size of the rest of a set is spoken of, the two add up."""
    counted = [each.term.args[0] for each in occurrences(*knowledge.formulas) if each.term.op == "card"]
    for kept in _filters(knowledge, size.args[0]):
        for rest in (each for each in counted if each.op == "filter" and each.domain is kept.domain):
            parts = app("=", app("card", kept) + app("card", rest), app("card", kept.domain))
            if rest is not kept and (proof := knowledge.core(parts, _SIDE_EFFORT + 1)):
                same = knowledge.core(app("=", size, app("card", kept)), _SIDE_EFFORT + 1)
                return knowledge.only([same, proof]).core(swapped(parts, {app("card", kept): size}), 0)
    return None


def _lacking_a_member(knowledge: Knowledge, goal: Term) -> Iterator[Theorem | None]:
    """A subset that lacks a member of a set is smaller by 1."""
    sizes = [each.term for each in occurrences(goal) if each.term.op == "card" and not each.ranges]
    stated = [each for formula in knowledge.formulas for each in conjuncts(formula)]
    for small, large in permutations(sizes, 2):
        for member in (each.args[0] for each in stated if each.op == "member" and each.args[1] is large.args[0]):
            if not member.random and knowledge.core(app("not", app("member", member, small.args[0])), 1):
                spans = [part for part in subterms(*stated) if part.op == "span"]
                yield from (_one_apart(knowledge, small, large, member, span) for span in spans[:1])


def _one_apart(knowledge: Knowledge, small: Term, large: Term, member: Term, span: Term) -> Theorem | None:
    sums = list(filter(None, (_confined(knowledge, size, span) for size in (small, large))))
    if len(sums) < 2 or (small + large).random:
        return None
    a, b = [sequence(each.claim.args[1]) for each in sums]
    apart = _ONE_APART.apply(knowledge, a=a, b=b, j=member, m=span.args[0], n=span.args[1])
    return apart and knowledge.only([apart, *sums]).core(app("<=", small + 1, large), 0)


def _by_sizes_alone(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """Where the hypotheses compare the sizes along a sequence of sets, each size is just a number."""
    stated = [quantifiers(each) for formula in knowledge.formulas for each in conjuncts(formula)]
    sizes = [part for ranges, body in stated if ranges and body.op in INEQUALITIES for part in subterms(body)]
    if goal.op not in INEQUALITIES or not any(part.op == "card" and part.args[0].name in goal.free for part in sizes):
        return None

    def is_bounded(inside: Knowledge, inclusion: Term) -> Theorem | None:
        size, (first, last) = app("card", inclusion.args[0]), inclusion.args[1].args
        near = inside.only([inside.core(inclusion, 1), *[each for each in inside.theorems if not each.claim.wide]])
        return near.prove(within(size, ZERO, last - first + 1), _SIDE_EFFORT)

    inclusions = [(ranges, body) for ranges, body in stated if body.op == "subset" and body.args[1].op == "span"]
    return pointwise(knowledge.knowing(knowledge.for_each(*each, is_bounded) for each in inclusions), goal, effort)


def _by_halving(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """A count of rounds is at most the logarithm of a set's first size, if each halves it and a member stays."""
    if goal.op not in ("<=", ">=") or goal.random or (count := ascending(goal)[0]).op != "sum":
        return None
    stated = [each for formula in knowledge.formulas for each in conjuncts(formula)]
    members = [each.args for each in stated if each.op == "member" and each.args[1].op == "set"]
    for member, start in members if any(part.op in ("log", "log2") for part in subterms(goal)) else ():
        if start.indices == (count.first,) and (bound := _halved(knowledge, count, member, start, effort)):
            size, near = app("card", start), _without_filters(knowledge)
            limits = [app("<=", size, span.args[1] - span.args[0] + 1) for span in _spans(knowledge, goal, start)]
            sizes = [near.prove(each, _SIDE_EFFORT + 1) for each in (app(">=", size, 1), *limits)]
            return near.knowing([bound, *sizes]).core(goal, effort)
    return None


def _halved(knowledge: Knowledge, count: Term, member: Term, start: Term, effort: int) -> Theorem | None:
    t, (first, last) = knowledge.new_variable("t", integer=True), count.ends
    now, later = [start.with_args((index, *start.args[1:])) for index in (t, t + 1)]
    size, after, share = app("card", now), app("card", later), count.body.replacing(count.index, t)
    stays = by_induction_along(knowledge, app("forall", t, first, last + 1, app("member", member, now)))
    if stays is None:
        return None

    def is_not_empty(inside: Knowledge, body: Term) -> Theorem | None:
        return inside.knowing([inside.using(inside.instance(stays, t), 0)]).core(body, _SIDE_EFFORT + 1)

    def shrinks(inside: Knowledge, body: Term) -> Theorem | None:
        same = [inside.core(app("=", after, app("card", kept)), _SIDE_EFFORT + 1) for kept in _filters(inside, later)]
        within = [inside.only([]).core(app("<=", each.claim.args[1], size), _SIDE_EFFORT) for each in same if each]
        numbers = [each for each in inside.theorems if not _has_sets(each.claim)]
        return inside.only([*numbers, *same, *within, _counted_by_votes(inside, after)]).core(body, effort)

    filled = knowledge.for_each([(t, first, last + 1)], app(">=", size, 1), is_not_empty)
    halved = knowledge.for_each([(t, first, last)], app("<=", (ONE + share) * after, size), shrinks)
    return _HALVING.apply(knowledge, filled, halved, a=Lambda((t,), size), b=Lambda((t,), share), m=first, n=last)


def by_induction_along(knowledge: Knowledge, universal: Term) -> Theorem | None:
    rule = law("induction", universal)
    cases = [knowledge.core(case, _SIDE_EFFORT) for case in rule.claim.args[0].args]
    return detach(rule, *filter(None, cases)) if all(cases) else None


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
