"""Looking into wide terms: when two are the same, how one fits a pattern, and the parts of a linear combination."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

from regretproof.logic.normal import normal
from regretproof.logic.terms import ONE, ZERO, Term, app, substitute
from regretproof.logic.wide_operators import POINT, REGION
from regretproof.prover.kernel.wide.laws.convexity import HIGHEST, LOWEST, point_named
from regretproof.prover.kernel.wide.lowering import lowered
from regretproof.prover.search.algebra import offset
from regretproof.prover.wide.clauses import Values
from regretproof.prover.wide.knowledge import MISFITS
from regretproof.prover.wide.shapes import binds

NAMES = ("var", "at", "vec")
SLOPES = ("grad", "subgrad")
APPLICATIONS = ("call", *SLOPES, "proj")
NORMS = ("norm", "norm-1", "norm-inf")


def is_extreme(term: Term) -> bool:
    return term.op in (*LOWEST, *HIGHEST) and term.domain.sort is REGION


@lru_cache(maxsize=20_000)
def key(term: Term) -> Term:
    """Two terms have one key if algebra alone makes them equal."""
    if not term.wide:
        return normal(term)
    if term.op in ("fn", "region"):
        return term.with_args(map(key, term.args)) if not any(each.wide for each in term.args) else term
    if term.sort not in POINT:
        return term
    try:
        return normal(lowered(app("=", point_named("key'", term), term), True).formula)
    except MISFITS:
        return term


@lru_cache(maxsize=20_000)
def closed_parts(term: Term) -> tuple[Term, ...]:
    """The subterms that mention no variable which the term binds, parents first."""
    if term.op in ("witness", "lambda"):
        return (term,)
    parts = [part for arg in (term.args[1:-1] if binds(term) else term.args) for part in closed_parts(arg)]
    if binds(term):
        parts += [part for part in closed_parts(term.body) if term.index.name not in part.free]
    return (term, *dict.fromkeys(parts))


def matched(pattern: Term, term: Term, variables: Mapping[str, Term], values: Values | None = None) -> Values | None:
    """Values for the variables that make the pattern the term, up to the arithmetic of its indices."""
    values, later = dict(values or {}), list[tuple[Term, Term]]()

    def fits(a: Term, b: Term) -> bool:
        if a.sort is not b.sort or a.dimension is not b.dimension:
            return False
        if a.free.isdisjoint(variables) and a is b:
            return True
        if a.name in variables and variables[a.name] is a and (b.integer or not a.integer):
            return key(values.setdefault(a.name, b)) is key(b)
        if a.integer and not (a.wide or b.wide):
            base, shift = offset(a)
            if base.op == "var" and base.name in variables and base.name not in values and b.integer:
                values[base.name] = normal(b - shift)
            later.append((a, b))
            return True
        if (a.op, a.name, a.value, len(a.args)) != (b.op, b.name, b.value, len(b.args)):
            return False
        if not binds(a):
            return all(map(fits, a.args, b.args))
        if a.index.dimension is not b.index.dimension or a.index.integer != b.index.integer:
            return False
        common = Term(a.index.op, a.index.args, f"bound'{b.depth}", integer=a.index.integer)
        bodies = [each.body.replacing(each.index, common) for each in (a, b)]
        return all(map(fits, a.args[1:-1], b.args[1:-1])) and fits(*bodies)

    if not fits(pattern, term) or any(name.startswith("bound'") for each in values.values() for name in each.free):
        return None
    settled = [(a, b) for a, b in later if a.free.intersection(variables) <= values.keys()]
    return values if all(key(substitute(a, values)) is key(b) for a, b in settled) else None


def origin(like: Term) -> Term:
    return app("origin", like.dimension) if like.dimension else ZERO


def times(factor: Term, term: Term) -> Term:
    return term if factor is ONE else factor if term is ONE else factor * term


def linear_parts(term: Term, varies: Callable[[Term], bool], scale: Term = ONE) -> Iterator[tuple[Term, Term]]:
    """Pairs of a coefficient and a part. A product is taken apart if one factor `varies` and the other does not."""
    match term.op, term.args:
        case "+", args:
            yield from (pair for arg in args for pair in linear_parts(arg, varies, scale))
        case "-", (a, b):
            yield from linear_parts(a, varies, scale)
            yield from linear_parts(b, varies, -scale)
        case "neg", (a,):
            yield from linear_parts(a, varies, -scale)
        case "*", (a, b) if varies(a) != varies(b):
            factor, rest = (b, a) if varies(a) else (a, b)
            yield from linear_parts(rest, varies, times(scale, factor))
        case "/", (a, b) if varies(a) and not varies(b):
            yield from linear_parts(a, varies, scale / b)
        case _:
            yield scale, term
