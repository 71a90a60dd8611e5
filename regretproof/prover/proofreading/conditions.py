"""The signs and ranges that a writer takes for granted. Each is about one symbol, or one argument of a function."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from fractions import Fraction

from regretproof.language.latex.sorts import stem
from regretproof.logic.normal import normal
from regretproof.logic.terms import (
    ONE,
    RELATIONS,
    TRUE,
    Range,
    Term,
    app,
    conjunction,
    conjuncts,
    core_of,
    quantified,
    subterms,
)
from regretproof.prover.kernel.domain import defined
from regretproof.prover.proofreading.distributions import is_a_concentration_bound
from regretproof.prover.proofreading.shapes import bounded_symbol, divisors_in, has_a_moment, head_of, norms_in
from regretproof.prover.wide.places import bearing_on, symbols_in

_EITHER_SIGN = re.compile(r"[abuvxyzXYZ]|sigma|xi|mu|nu|tau|theta")  # unless a domain says otherwise
_RATE = re.compile(r"(var)?(eta|epsilon|delta|gamma|beta|alpha|rho|nu|theta|lambda|kappa)|[pq]")
_LOSS = re.compile(r"[cglmrxyz]|ell")  # as a sequence
_COUNT = re.compile(r"[NKTMHnmd]")
_CHANCE = re.compile(r"[pqPQD]|pi")
_LABEL = re.compile(r"y|sigma|(var)?epsilon")
_ITERATE = re.compile(r"(^|\()(x|w|theta)($|[\[‹])")  # or a call at one
_BOUNDS = ("G", "L", "C", "X", "B", "R", "D", "U", "W")  # on a gradient or an input first
_HALF, _TINY, _LARGE = Fraction(1, 2), Fraction(1, 20), 30


class Custom(Enum):
    """How the unwritten signs and ranges are filled in."""

    SIGNS = auto()  # sizes are at least 1, and parameters positive
    POSITIVE = auto()  # so is every other number
    UNIT = auto()  # and rates and losses are at most 1, and chances add up to 1
    SMALL = auto()  # and rates are at most 1/2
    LABELS = auto()  # as SIGNS, with labels that are -1 or 1
    # A line is never said to follow under these. They only keep it from being suspected.
    TINY = auto()  # all in lower case is near 0, and counts are large
    LARGE = auto()  # every number is
    NEGATIVE = auto()  # what may have either sign is a little below 0
    BOUNDED = auto()  # as UNIT, and a norm on one side is at most the constant that takes its place on the other


SUPPOSABLE = (Custom.SIGNS, Custom.POSITIVE, Custom.UNIT, Custom.SMALL, Custom.LABELS)
EXTREMES = (Custom.TINY, Custom.LARGE, Custom.NEGATIVE)


def is_a_rate(name: str) -> bool:
    return bool(_RATE.fullmatch(stem(name)))


def is_a_parameter(name: str) -> bool:
    return is_a_rate(name) or bool(_COUNT.fullmatch(stem(name)))


def domains(formulas: Sequence[Term]) -> list[Term]:
    """Where they are defined, as a writer would put it."""
    return conjuncts(conjunction(_plainer(defined(each)) for each in formulas))


def _plainer(domain: Term) -> Term:
    """A power is defined in three ways, of which the writer means one."""
    if domain.op in ("forall", "implies", "surely", "all"):
        inner = _plainer(domain.args[-1])
        return TRUE if inner is TRUE else domain.with_body(inner)
    if domain.op == "and":
        return conjunction(map(_plainer, domain.args))
    if domain.op == "or" and len(domain.args) == 3 and domain.args[0].op == ">":
        base, exponent = domain.args[0].args[0], domain.args[1].args[1].args[0]
        is_natural = not exponent.free and normal(app(">=", exponent, 0)) is TRUE
        if exponent.integer:
            return TRUE if is_natural else _plainer(app(">" if exponent.free else "!=", base, 0))
        return _plainer(app(">=" if is_natural else ">", base, 0))
    return TRUE if not (domain.free or domain.wide) and normal(domain) is TRUE else domain


def supposed(custom: Custom, claim: Term, premises: Sequence[Term], stated: Sequence[Term]) -> list[Term]:
    """Nothing is supposed against what is `stated`, nor about a symbol whose range is the very claim."""
    if custom is Custom.BOUNDED:
        return [*_norm_bounds(claim, premises), *_supposed(Custom.UNIT, claim, premises, stated, may_cap=True)]
    # An upper bound gives an equation only by pinning a value, and a tail bound only by making it exceed 1.
    may_cap = not (claim.op == "=" or is_a_concentration_bound(claim)) or custom not in SUPPOSABLE
    return _supposed(custom, claim, premises, stated, may_cap)


def _supposed(
    custom: Custom, claim: Term, premises: Sequence[Term], stated: Sequence[Term], may_cap: bool
) -> list[Term]:
    limits: dict[str, list[Term]] = {}
    for formula in stated:
        if symbol := bounded_symbol(formula):
            limits.setdefault(symbol.name, []).extend(conjuncts(core_of(formula)))
    own = bounded_symbol(claim)
    set_equal = {head.name for head in map(head_of, premises) if head}
    valued = {head.name for each in premises if (head := head_of(each)) and not core_of(each).args[1].free}
    is_quoted = len(claim.free) == 1  # a standard inequality, in a letter of its own
    divisors = {each.name for each in divisors_in(claim, *premises)}
    # Whoever writes |a| allows a either sign. A capital there is a set.
    signed = {part.args[0].name for part in subterms(claim) if part.op == "abs" and part.args[0].name.islower()}
    found = _settled(claim)
    for symbol, around in dict.fromkeys(each for formula in (claim, *premises) for each in symbols_in(formula)):
        if (own and symbol.name == own.name) or symbol.op == "vec" or (symbol.name in valued and not symbol.args):
            continue
        if custom is Custom.LABELS and _is_a_label(symbol, claim) and symbol.name not in limits:
            found.append(quantified(bearing_on(symbol.free, around), app("in", symbol, -1, 1)))
            continue
        ranges, given = bearing_on(symbol.free, around), limits.get(symbol.name, [])
        is_left_open = any(map(_bounds_from_below, given)) or (custom in SUPPOSABLE and symbol.name in signed)
        bounds = [] if is_left_open else list(_lower(custom, symbol, is_quoted))
        is_free = not given or (custom is Custom.TINY and all(map(_bounds_from_below, given)))
        is_tuned = is_a_rate(symbol.name) and symbol.name in claim.free
        is_free &= not (symbol.args and symbol.name in divisors and _COUNT.fullmatch(stem(symbol.name)))  # it counts
        if is_free and may_cap and not symbol.integer and (symbol.name not in set_equal or is_tuned):
            bounds += _upper(custom, symbol, is_quoted and symbol.name in claim.free)
        found += [quantified(ranges, each) for each in bounds]
        if custom in (Custom.UNIT, Custom.SMALL) and symbol.name not in set_equal:
            found += _totals(symbol, ranges, claim)
    return list(dict.fromkeys(found))


def _settled(claim: Term) -> list[Term]:
    """What stands beside a mean is not averaged over: the first iterate, or that of the round that is given."""
    if not (claim.random and has_a_moment(claim)):
        return []
    rounds = {part.args[1] for part in subterms(claim) if part.op == "E-given" and part.args[1].integer}
    found = []
    for term in _beside_means(claim):
        symbols = [each for each in subterms(term) if each.drawn]
        iterates = [each for each in symbols if _ITERATE.search(each.name) and len(set(each.indices)) == 1]
        if iterates == symbols and not any(each.indices[0].free for each in iterates):
            found.append(app("=", term, app("E", term)))
        elif len(rounds) == 1:
            found += [app("known", each, *rounds) for each in iterates if each.indices[0].op == "var"]
    return found


def _beside_means(term: Term) -> Iterator[Term]:
    """Its random summands and factors that have no mean in them."""
    if term.random and term.op in (*RELATIONS, "+", "-", "*", "/", "neg"):
        for arg in term.args:
            yield from _beside_means(arg)
    elif term.random and not has_a_moment(term):
        yield term


def _norm_bounds(claim: Term, premises: Sequence[Term]) -> Iterator[Term]:
    """A norm that changes with the round goes with G or L, and another with what is left."""
    spoken_of = {side.args[0] if side.op == "^" else side for each in premises for side in core_of(each).args}
    for small, large in (claim.args, claim.args[::-1]) if claim.op in RELATIONS else ():
        norms = {norm: ranges for norm, ranges in norms_in(small) if norm not in {*subterms(large), *spoken_of}}
        names = [each for each, _ in symbols_in(large) if each.op == "var" and each.name not in small.free]
        letters = sorted({each for each in names if each.name in _BOUNDS}, key=lambda each: _BOUNDS.index(each.name))
        if len(norms) == len(letters):
            for norm, letter in zip(sorted(norms, key=lambda each: not norms[each]), letters, strict=True):
                yield quantified(norms[norm], app("<=", norm, letter))


def _is_a_label(symbol: Term, claim: Term) -> bool:
    """It has a label's letter, and only ever multiplies."""
    parents = {part.op for part in subterms(claim) if any(arg.name == symbol.name for arg in part.args)}
    return (
        bool(_LABEL.fullmatch(stem(symbol.name)))
        and "*" in parents
        and parents <= {"*", "^", "neg"}
        and (claim.wide or bool(symbol.args))
    )


def _bounds_from_below(relation: Term) -> bool:
    if relation.op in ("in", "member") or any(side.op == "abs" for side in relation.args):
        return True
    return relation.op != "!=" and bool(relation.args[0].free) == (relation.op[0] == ">")


def _lower(custom: Custom, symbol: Term, is_quoted: bool) -> Iterator[Term]:
    letter = stem(symbol.name)
    is_a_count = not symbol.args and bool(_COUNT.fullmatch(letter))
    has_a_sign = not (symbol.random or symbol.name.startswith("‹") or _EITHER_SIGN.fullmatch(letter))
    if symbol.integer:
        yield app(">=", symbol, 3 if custom is Custom.LARGE or (is_a_count and custom is Custom.TINY) else 1)
    elif custom is Custom.LARGE or (custom is Custom.TINY and is_a_count):
        yield app(">=", symbol, _LARGE)
    elif custom is Custom.NEGATIVE and (not has_a_sign or is_quoted):
        yield from (app(">=", symbol, -_HALF), app("<", symbol, 0))
    elif custom in (Custom.UNIT, Custom.SMALL) and is_a_count:
        yield app(">=", symbol, 1)
    elif has_a_sign or custom not in (Custom.SIGNS, Custom.LABELS):
        yield app(">=" if symbol.random else ">", symbol, 0)


def _upper(custom: Custom, symbol: Term, is_quoted: bool) -> Iterator[Term]:
    letter = stem(symbol.name)
    is_small = is_quoted or is_a_rate(symbol.name)
    if custom is Custom.TINY and (is_small or letter.islower()) and (symbol.args or not _COUNT.fullmatch(letter)):
        yield app("<=", symbol, _TINY)
    elif custom is Custom.SMALL and is_small and not (symbol.args and _CHANCE.fullmatch(letter)):
        yield app("<=", symbol, _HALF)
    elif custom in (Custom.UNIT, Custom.SMALL) and (is_small or (symbol.args and _LOSS.fullmatch(letter))):
        yield app("<=", symbol, 1)


def _totals(symbol: Term, ranges: Sequence[Range], claim: Term) -> Iterator[Term]:
    """Chances add up to 1 over their innermost range, unless that is the very claim."""
    if ranges and _CHANCE.fullmatch(stem(symbol.name)) and ranges[-1][0] in symbol.args and ranges[-1][1] is ONE:
        total = app("sum", *ranges[-1], symbol)
        if ranges[-1][0].name[0] not in "ts" and total not in claim.args:
            yield quantified(ranges[:-1], app("=", total, 1))
