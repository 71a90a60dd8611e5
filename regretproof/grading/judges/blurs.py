"""Formulas with part of their meaning forgotten, so that the prover can reason about them only weakly."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence

from regretproof.logic.normal import TooLargeError, expand, monomial, monomial_term, normal
from regretproof.logic.terms import (
    BIG_OPERATORS,
    BINDERS,
    FORMULAS,
    FUNCTIONS,
    ONE,
    RELATIONS,
    TRUE,
    ZERO,
    Term,
    app,
    at,
    conjunction,
    implies,
    num,
    quantifiers,
    substitute,
    transform,
    var,
    within,
)
from regretproof.prover.derivation.reaching import signed_terms

MAX_INDICES = 4
_ANY_INDEX = var("any index", integer=True)

Blur = Callable[[Term], Term]  # forgets part of a formula's meaning


def same(a: Term, b: Term) -> bool:
    """Whether two formulas differ only by moving terms about. Multiplying out a bracket is more than that."""
    return a is b or canonical(linear(a)) is canonical(linear(b)) is not TRUE


def canonical(term: Term) -> Term:
    try:
        return normal(term)
    except TooLargeError:
        return term


def without_denominators(formula: Term) -> Term:
    """An inequality multiplied by the names that divide its terms, whatever their signs."""
    formula = canonical(formula)
    if formula.op not in (">=", ">"):
        return formula
    terms = signed_terms(formula)
    feet = {x: -power for x, power in sorted(itertools.chain(*terms), key=lambda f: -f[1]) if x.name and power < 0}
    whole = sum((monomial_term(monomial([*factors, *feet.items()]), c) for factors, c in terms.items()), ZERO)
    return canonical(app(formula.op, whole, 0))


def without_quantifiers(claim: Term, given: Sequence[Term]) -> tuple[Term, list[Term]]:
    """The claim at an unknown index, and each fact for every index only at the indices that are written out."""
    known = [formula for formula in given if formula.op != "forall"]
    while claim.op == "forall":
        index, first, last, body = claim.args
        unknown = var(f"i{claim.key % 2**62}", integer=True)
        known.append(within(unknown, first, last))
        claim = substitute(body, {index.name: unknown})
    entries = [term for formula in (claim, *known) for term in outermost(formula, _is_opaque) if term.op == "at"]
    written = [index for entry in entries for index in entry.args if index.free and index.op != "argmax"]
    ends = [formula.args[2] for formula in given if formula.op == "forall"]
    places = list(dict.fromkeys([*written, *ends]))[:MAX_INDICES]
    for formula in given:
        ranges, body = quantifiers(formula)
        for indices in itertools.product(places, repeat=len(ranges)) if 0 < len(ranges) <= 2 else ():
            guarded = implies(conjunction(within(*each) for each in ranges), body)
            known.append(
                substitute(guarded, {each[0].name: index for each, index in zip(ranges, indices, strict=True)})
            )
    return claim, known


def is_transcendental(term: Term) -> bool:
    return term.op in (*FUNCTIONS, *BIG_OPERATORS) or (term.op == "^" and term.args[1].op != "num")


def outermost(term: Term, wanted: Callable[[Term], bool]) -> Iterator[Term]:
    if wanted(term):
        yield term
    else:
        for arg in term.args:
            yield from outermost(arg, wanted)


def is_one_of(keys: set[Term], term: Term) -> bool:
    return canonical(term) in keys


def _unknown(term: Term) -> Term:
    """A fresh variable, the same for equal terms."""
    return var(f"u{canonical(term).key % 2**62}")


def hiding(hidden: Callable[[Term], bool]) -> Blur:
    """Puts unknowns in place of the chosen terms. It does not look under a binder."""

    def blur(term: Term) -> Term:
        if term.op not in FORMULAS and hidden(term):
            return _unknown(term)
        if term.op in (*BIG_OPERATORS, "forall", "at"):
            return term
        return term.with_args(map(blur, term.args))

    return blur


def _is_opaque(term: Term) -> bool:
    return term.op in (*BIG_OPERATORS, "at")


opaque = hiding(_is_opaque)


def _is_nonlinear(term: Term) -> bool:
    if term.op == "*":
        return all(arg.free for arg in term.args)
    if term.op == "/":
        return bool(term.args[1].free)
    return bool(term.free and term.args) and term.op not in ("+", "-", "neg")


def linear(term: Term) -> Term:
    """Each product as an unknown, with no bracket multiplied out."""
    if term.op in FORMULAS or not _is_nonlinear(term):
        return term if term.op == "forall" else term.with_args(map(linear, term.args))
    try:
        return _monomials(term) if len(expand(term)) <= 1 else var(f"v{term.key % 2**62}")
    except TooLargeError:
        return _unknown(term)


def expanded(formula: Term) -> Term:
    """Each product as an unknown, after multiplying out."""
    if formula.op in RELATIONS:
        try:
            return formula.with_args(map(_monomials, formula.args))
        except TooLargeError:
            return linear(formula)
    return formula.with_args(map(expanded, formula.args)) if formula.op in ("and", "or", "not", "implies") else formula


def entrywise(term: Term, index: Term | None = None) -> Term:
    """Under a sum or a quantifier, each function of the index as an entry of an unknown sequence."""
    if term.op in ("sum", "forall") and index is None:
        return term.with_args((*term.args[:3], entrywise(term.args[3], term.args[0])))
    if index is not None and index.name in term.free and term.op not in FORMULAS:
        moving = [arg for arg in term.args if index.name in arg.free]
        is_scaled = len(moving) == 1 and (term.op == "*" or (term.op == "/" and moving[0] is term.args[0]))
        if term.op not in ("+", "-", "neg") and not is_scaled:
            return at(_unknown(substitute(term, {index.name: _ANY_INDEX})).name, index)
    return term if term.op in BINDERS else term.with_args(entrywise(arg, index) for arg in term.args)


def by_laws(term: Term) -> Term:
    """One spelling for terms that differ by the laws of logarithms, powers and extremes. It ignores domains."""
    return transform(term, _by_law)


def _by_law(term: Term) -> Term:
    match term.op, term.args:
        case "log", (x,):
            return _log(x)
        case "log2", (x,):
            return _log(x) / app("log", 2)
        case "^", (base, power) if base.op == "exp":
            return app("exp", base.args[0] * power)
        case "bigmin", (*bounds, body):
            return -_by_law(app("bigmax", *bounds, body.args[0] if body.op == "neg" else -body))
        case "bigmax", (index, first, last, body) if body.op == "*":
            factor, rest = sorted(body.args, key=lambda arg: index.name in arg.free)
            if factor.op == "var" and factor is not index:
                return factor * app("bigmax", index, first, last, rest)
    return term


def _log(x: Term) -> Term:
    match x.op, x.args:
        case "*" | "/", (a, b):
            return _log(a) + _log(b) if x.op == "*" else _log(a) - _log(b)
        case "^", (base, power):
            return power * _log(base)
        case "sqrt", (a,):
            return _log(a) / 2
        case "exp", (a,):
            return a
    return ZERO if x is ONE else app("log", x)


def _monomials(term: Term) -> Term:
    parts = [num(c) * _unknown(monomial_term(factors)) if factors else num(c) for factors, c in expand(term).items()]
    return sum(parts, ZERO)
