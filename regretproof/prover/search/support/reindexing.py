"""Changing the index of a sum, and moving a lemma about 1..N to a range that starts elsewhere."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from regretproof.logic.normal import normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    BINDERS,
    ONE,
    ZERO,
    Lambda,
    Substitution,
    Term,
    app,
    at,
    conjunction,
    fresh,
    substitute,
    subterms,
    unfolded,
    var,
    within,
)
from regretproof.prover.kernel.rules import (
    RuleError,
    Theorem,
    apply,
    assume,
    deduce,
    discharge,
    generalise,
    induction,
    instantiate,
    specialise,
    termwise,
)
from regretproof.prover.search.algebra import body_at, is_ground
from regretproof.prover.search.derived_rules import hence, replaced
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.identities import around
from regretproof.prover.search.engine.lemmas import Lemma
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import about, fact

SHIFT = var("shift'", integer=True)  # how far a lemma's range has been moved
_A, _B, _J, _K, _M = (var(name, integer=True) for name in "abjkm")


# The facts, each derived once for any sequence f.


def _by_length(sides: Callable[[Term], tuple[Term, Term]], last_term: Callable[[Term], list[Theorem]]) -> Theorem:
    """That two totals over a..b are equal, from what gives each its `last_term` over a..m."""

    def empty(m: Term) -> list[Theorem]:
        return [fact(f"{side.op}-empty", **about(side)) for side in sides(m)]

    rule = induction(app("forall", _M, _A - 1, _B, app("=", *sides(_M))))
    base, step = rule.claim.args[0].args
    grown = deduce(step.body, [assume(within(*step.range)), *last_term(_M + 1)], "nonlinear")
    if grown is None:
        raise RuleError(f"cannot derive {step}")
    each = apply(rule, hence(base, *empty(_A - 1)), generalise(*step.range, grown))
    return hence(app("=", *sides(_B)), specialise(each, _B), *empty(_B))


@cache
def _total_shift(op: str) -> Theorem:
    def sides(m: Term) -> tuple[Term, Term]:
        return app(op, _J, _A, m, at("f", _J)), app(op, _J, _A + _K, m + _K, at("f", _J - _K))

    return _by_length(sides, lambda m: [fact(f"{op}-step", **about(side)) for side in sides(m)])


@cache
def _sum_reversal() -> Theorem:
    def sides(m: Term) -> tuple[Term, Term]:
        return app("sum", _J, _A, m, at("f", _J)), app("sum", _J, _K - m, _K - _A, at("f", _K - _J))

    def last_term(m: Term) -> list[Theorem]:
        forwards, backwards = sides(m)
        return [fact("sum-step", **about(forwards)), *around(backwards, backwards.first)]

    return _by_length(sides, last_term)


@cache
def _argmax_shift() -> Theorem:
    """Each of the two maximisers is as high as the other, and neither comes first."""
    p, q = app("argmax", _J, _A, _B, at("f", _J)), app("argmax", _J, _A + _K, _B + _K, at("f", _J - _K))
    known = [fact("argmax-range", **about(best)) for best in (p, q)]
    for best, rival in ((p, q - _K), (q, p + _K)):
        known += [fact(name, **about(best), k=rival) for name in ("argmax-bound", "argmax-first")]
    return hence(app("implies", app("<=", _A, _B), app("=", p, q - _K)), *known)


def shifted(total: Term, by: Term) -> Theorem:
    """That a sum or a product equals itself over a range that is so much later."""
    return instantiate(_total_shift(total.op), about(total) | {"k": by})


def reversed_sum(total: Term) -> Theorem:
    """That a sum equals itself from its last term to its first."""
    return instantiate(_sum_reversal(), about(total) | {"k": total.first + total.last})


# Moving a formula. A range is moved if its ends mention SHIFT.


def _moves(term: Term) -> bool:
    return term.op in BINDERS and SHIFT.name in term.first.free | term.last.free


def _one_later(binder: Term) -> Term:
    """The binder over its range plus SHIFT, with the ranges inside it not yet moved."""
    return app(
        binder.op, binder.index, binder.first + SHIFT, binder.last + SHIFT, body_at(binder, binder.index - SHIFT)
    )


def _moved(term: Term) -> Term:
    if SHIFT.name not in term.free:
        return term
    if not _moves(term):
        return term.with_args(map(_moved, term.args))
    later = _one_later(term)
    later = later.with_body(_moved(later.body))
    return later - SHIFT if term.op in ("argmax", "argmin") else later


def _equals_moved(term: Term) -> Theorem:
    """That the term equals `_moved(term)`. It assumes that the range of a maximum is not empty."""
    claim = app("=", term, _moved(term))
    if normal(term) is normal(claim.args[1]):
        return hence(claim)
    if term.op in ("bigmax", "bigmin", "argmin"):
        return hence(claim, _equals_moved(unfolded(term)))
    if term.op not in BINDERS:
        return hence(claim, replaced(term, [_equals_moved(part) for part in _outermost_binders(term)]))
    later = _one_later(term) if _moves(term) else term
    index = var(fresh("i'", later.free | later.body.free), integer=True)
    inside = termwise(term.op, generalise(index, *later.ends, _equals_moved(body_at(later, index))))
    return hence(claim, inside, *([_binder_shift(term, later, index)] if _moves(term) else []))


def _outermost_binders(term: Term) -> list[Term]:
    return [term] if term.op in BINDERS else [part for arg in term.args for part in _outermost_binders(arg)]


def _binder_shift(binder: Term, later: Term, index: Term) -> Theorem:
    if binder.op == "argmax":
        return apply(instantiate(_argmax_shift(), about(binder) | {"k": SHIFT}), assume(app("<=", *binder.ends)))
    if binder.op != "forall":
        return shifted(binder, SHIFT)
    ways = []
    for known, wanted, place in ((binder, later, index - SHIFT), (later, binder, index + SHIFT)):
        there = apply(specialise(assume(known), place), assume(within(index, *wanted.ends)))
        ways.append(discharge(known, generalise(index, *wanted.ends, there)))
    return hence(app("=", binder, later), *ways)


def _shifting(formula: Term, length: Term) -> dict[str, Term | Lambda]:
    """The values by which a formula about 1..N reads each of its sequences SHIFT places later."""
    places: dict[str, set[int]] = {}
    entries: dict[str, Term] = {}

    def visit(term: Term, moving: frozenset[str]) -> None:
        if term.op == "at":
            entries[term.name] = term
            places.setdefault(term.name, set()).update(k for k, index in enumerate(term.args) if moving & index.free)
        if term.op in BINDERS and moving & (term.first.free | term.last.free):
            moving |= {term.index.name}
        for arg in term.args:
            visit(arg, moving)

    visit(formula, frozenset([length.name]))
    values: dict[str, Term | Lambda] = {length.name: length - SHIFT}
    for name, entry in entries.items():
        indices = tuple(var(f"#i{k}", integer=True) for k in range(len(entry.args)))
        later = [index + SHIFT if k in places[name] else index for k, index in enumerate(indices)]
        values[name] = Lambda(indices, entry.with_args(later))
    return values


@lru_cache(maxsize=256)
def _moved_theorem(theorem: Theorem, length: Term) -> Theorem:
    """From `givens implies claim` about 1..N, the same about 1+SHIFT..N."""
    instance = instantiate(theorem, _shifting(theorem.claim, length))
    condition, claim = instance.claim.args
    equations = [_equals_moved(condition), _equals_moved(claim)]
    assumed = sorted(frozenset[Term]().union(*[each.hypotheses for each in equations]), key=lambda term: term.key)
    shown = hence(app("implies", _moved(condition), _moved(claim)), instance, *equations)
    for formula in assumed:
        shown = discharge(formula, shown)
    return hence(app("implies", conjunction([*assumed, _moved(condition)]), _moved(claim)), shown)


@lru_cache(maxsize=256)
def _movable(lemma: Lemma, length: Term) -> Lemma:
    """The lemma with SHIFT as a further letter: its ranges that end at `length` start so much later."""
    statement = lemma.statement
    values = _shifting(conjunction([statement.claim, *statement.hypotheses]), length)
    claim, *hypotheses = (_moved(substitute(part, values)) for part in (statement.claim, *statement.hypotheses))

    def theorem() -> Theorem | None:
        proved = lemma.theorem()
        return _moved_theorem(proved, length) if proved else None

    return Lemma(lemma.name, Statement(claim, tuple(hypotheses)), theorem)


def over_range(lemma: Lemma, ends: tuple[Term, Term], own: Term | None = None) -> tuple[Lemma, dict[str, Term]]:
    """The lemma, and the values of its letters that give these ends to one of its `own` sums, by default the first."""
    own = own or lemma.first_total
    if own is None:
        raise RuleError(f"{lemma.name} has no range")
    first, last = ends
    shift = normal(first - own.first)
    if shift is ZERO:
        return lemma, {own.last.name: last}
    return _movable(lemma, own.last), {own.last.name: last, SHIFT.name: shift}


def _ranges(formulas: Iterable[Term]) -> list[tuple[Term, ...]]:
    binders = [part for part in subterms(*map(normal, formulas)) if part.op in BINDERS]
    return list(
        dict.fromkeys(part.ends for part in binders if all(is_ground(end) and end.integer for end in part.ends))
    )


def lemma_instances(ctx: Context, theorem: Theorem, values: Substitution, formula: Term) -> list[Theorem]:
    """The instances of `givens implies claim` that may serve to prove the formula, the likeliest first.

    If the formula has none of the lemma's ranges, the lemma is moved to those that it has.
    """
    plain = instantiate(theorem, values)
    wanted = _ranges([formula]) or _ranges(ctx.statement.hypotheses)
    options = [(theorem, dict(values))]
    for first, length in _ranges([theorem.claim]):
        last = values.get(length.name)
        if first is ONE and length.op == "var" and isinstance(last, Term) and (first, normal(last)) not in wanted:
            later = [ends for ends in wanted if ends[0] is not ONE]
            fitting = [ends for ends in later if normal(ends[1] - ends[0] + 1 - last) is ZERO] or later
            options = [
                _over(*option, length, ends) for option in options for ends in fitting[: LIMITS.shifted_ranges]
            ] + options
    moved = [instantiate(*option) for option in options[:-1]]
    return [*[instance for instance in moved if ctx.allows(instance.claim.args[0])], plain]


def _over(
    theorem: Theorem, values: Substitution, length: Term, ends: tuple[Term, ...]
) -> tuple[Theorem, dict[str, Term | Lambda]]:
    first, last = ends
    moved = instantiate(_moved_theorem(theorem, length), {SHIFT.name: var(f"{length.name}'", integer=True)})
    return moved, {**values, length.name: last, f"{length.name}'": first - 1}
