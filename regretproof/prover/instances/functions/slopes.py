"""Gradients and subgradients of a concrete function, from its one-sided derivatives."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from regretproof.logic.terms import ARITHMETIC, ONE, RELATIONS, TRUE, ZERO, Term, num, unfolded
from regretproof.prover.instances.building import make, put
from regretproof.prover.instances.functions.polynomials import names_of
from regretproof.prover.instances.functions.shapes import BoxShape, ConvexShape, Entries, LineStretch
from regretproof.prover.instances.narrowing import OutOfReachError

LEFT, RIGHT = -1, 1
_TWO = num(2)
_BY_DEFINITION = ("log2", "cosh", "sinh", "tanh")
_REGULAR = (
    *(*ARITHMETIC, *RELATIONS, *_BY_DEFINITION),
    *("var", "^", "exp", "log", "sqrt", "abs", "max", "min", "if", "sum", "and", "or", "not", "implies"),
)


@lru_cache(maxsize=20_000)
def slope(term: Term, variable: Term, side: int = RIGHT) -> Term:
    """The derivative from one side, wherever `is_regular` holds."""
    if variable.name not in term.free:
        return ZERO

    def of(part: Term) -> Term:
        return slope(part, variable, side)

    match term.op, term.args:
        case "var", _:
            return ONE
        case "+" | "-" | "neg", args:
            return make(term.op, *map(of, args))
        case "*", (a, b):
            return make("+", make("*", of(a), b), make("*", a, of(b)))
        case "/", (a, b):
            return make("/", make("-", of(a), make("*", term, of(b))), b)
        case "^", (a, b) if b is _TWO and a.op == "max" and len(a.args) == 2 and a.args[0] is ZERO:
            return make("*", make("*", 2, a), of(a.args[1]))  # the square smooths the kink
        case "^", (a, b) if variable.name not in b.free:
            lower = make("-", b, 1)
            return make("*", make("*", b, ONE if lower is ZERO else a if lower is ONE else make("^", a, lower)), of(a))
        case "exp", (a,):
            return make("*", term, of(a))
        case "log", (a,):
            return make("/", of(a), a)
        case "sqrt", (a,):
            return make("/", of(a), make("*", 2, term))
        case "abs", (a,):
            return _of_a_maximum(a, ZERO, of(a), make("neg", of(a)), side)
        case "max" | "min", (a, *rest):
            b = make(term.op, *rest)
            return (
                _of_a_maximum(a, b, of(a), of(b), side)
                if term.op == "max"
                else _of_a_maximum(b, a, of(a), of(b), -side)
            )
        case "if", (condition, then, otherwise):
            return make("if", condition, of(then), of(otherwise))
        case "sum", (index, first, last, body) if variable.name not in first.free | last.free:
            return make("sum", index, first, last, of(body))
        case op, _ if op in _BY_DEFINITION:
            return of(unfolded(term))
    raise OutOfReachError(f"{term} has no known derivative")


def _of_a_maximum(a: Term, b: Term, of_a: Term, of_b: Term, side: int) -> Term:
    at_a_tie = make("max" if side == RIGHT else "min", of_a, of_b)
    return make("if", make(">", a, b), of_a, make("if", make("<", a, b), of_b, at_a_tie))


def is_regular(term: Term, names: frozenset[str], kinks: bool) -> Term:
    """That the chain rule applies. With `kinks`, it may give two sides at a corner in one variable."""
    if term.free.isdisjoint(names):
        return TRUE
    op, args = term.op, term.args
    constants = term.ends if op == "sum" else args[1:] if op == "^" else ()
    if op not in _REGULAR or not all(each.free.isdisjoint(names) for each in constants):
        raise OutOfReachError(f"{term} has no known derivative")
    if op == "sum":
        return make("forall", *term.range, is_regular(term.body, names, kinks))
    parts = [is_regular(arg, names, kinks) for arg in args]
    if op == "if":
        branches = [make("implies", args[0], parts[1]), make("implies", make("not", args[0]), parts[2])]
        return make("and", parts[0], *branches)
    is_natural_power = op == "^" and args[1].op == "num" and args[1].integer and args[1].value >= 0
    if op in ("log", "log2", "sqrt", "^") and not is_natural_power:
        parts.append(make(">", args[0], 0))
    elif op == "/" and not args[1].free.isdisjoint(names):
        parts.append(make("!=", args[1], 0))
    elif op in RELATIONS:
        parts.append(make("!=", *args))
    elif op in ("abs", "max", "min") and not (kinks and len(term.free & names) == 1):
        sides = [*args, ZERO] if op == "abs" else args
        parts += [make("!=", a, b) for place, a in enumerate(sides) for b in sides[:place]]
    return make("and", *parts)


class Graph:
    """A function's value, as a term in one variable for each entry of its argument."""

    def __init__(self, value: Term, variables: Sequence[Term]) -> None:
        self.value, self.variables = value, variables

    def gradient(self, point: Entries, side: int = RIGHT) -> Entries:
        return [put(slope(self.value, variable, side), self.variables, point) for variable in self.variables]

    def is_regular(self, point: Entries, kinks: bool = True) -> Term:
        """If so, each directional derivative is the sum of those along the axes."""
        return put(is_regular(self.value, names_of(self.variables), kinks), self.variables, point)

    def sides_agree(self, point: Entries) -> Term:
        pairs = zip(self.gradient(point, LEFT), self.gradient(point, RIGHT), strict=True)
        return make("and", *[make("=", left, right) for left, right in pairs])

    def subgradient(self, point: Entries, shape: ConvexShape, favourite: Entries) -> Entries:
        """Of a convex function, wherever `has_subgradient` holds. On a box it is the nearest to the favourite."""
        if not isinstance(shape, BoxShape):
            return self.gradient(point)
        slopes = self.gradient(point, LEFT), self.gradient(point, RIGHT)
        return list(map(_between, favourite, *slopes, point, shape.sides))

    def has_subgradient(self, point: Entries, shape: ConvexShape) -> Term:
        return self.is_regular(point, kinks=isinstance(shape, BoxShape))


def _between(favourite: Term, left: Term, right: Term, entry: Term, side: LineStretch) -> Term:
    """At an end of the interval nothing bounds the slope from that side."""
    if side.is_point:
        return favourite
    if left is right and not side.ends:
        return left
    has_left = TRUE if side.low is None else make(">", entry, side.low)
    has_right = TRUE if side.high is None else make("<", entry, side.high)
    capped = make("if", has_right, make("min", favourite, right), favourite)
    return make("if", has_left, make("max", capped, left), capped)
