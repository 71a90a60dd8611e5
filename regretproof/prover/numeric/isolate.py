"""Solving one relation for one of its names. The answers are proposals: nothing rests on their being right."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache

from regretproof.logic.terms import ONE, ZERO, Lambda, Term, app, at, num, substitute, subterms, var
from regretproof.prover.numeric.clauses import DRAFT


@lru_cache(maxsize=4096)
def isolated(relation: Term, target: Term) -> tuple[Term, Term] | None:
    """For `left <= right`, a bound and a slope: target <= bound if the slope is positive, and >= if negative."""
    left, right = relation.args
    if left is target and not _mentions(right, target):
        return right, ONE
    if right is target and not _mentions(left, target):
        return left, num(-1)
    if line := _linear(left - right, target):
        slope, rest = line
        return -rest / slope, slope
    if _mentions(left, target) == _mentions(right, target):
        return None
    side, other, slope = (left, right, ONE) if _mentions(left, target) else (right, left, num(-1))
    while side is not target:
        step = _undo(side, other, target, relation.op == "=")
        if step is None:
            return None
        side, other, factor = step
        slope = slope * factor
    return other, slope


@lru_cache(maxsize=20_000)
def _mentions(term: Term, target: Term) -> bool:
    return target.name in term.free and any(part is target for part in subterms(term))


def _linear(term: Term, target: Term) -> tuple[Term, Term] | None:
    """`term` as slope*target + rest."""
    if term is target:
        return ONE, ZERO
    if not _mentions(term, target):
        return ZERO, term
    if term.op not in ("+", "-", "neg", "*", "/"):
        return None
    first, last = _linear(term.args[0], target), _linear(term.args[-1], target)
    if first is None or last is None:
        return None
    if term.op == "neg":
        return -first[0], -first[1]
    if term.op in ("+", "-"):
        return app(term.op, first[0], last[0]), app(term.op, first[1], last[1])
    if last[0] is ZERO:
        return app(term.op, first[0], last[1]), app(term.op, first[1], last[1])
    return (first[1] * last[0], first[1] * last[1]) if first[0] is ZERO and term.op == "*" else None


def _undo(side: Term, other: Term, target: Term, equation: bool) -> tuple[Term, Term, Term] | None:
    """Move the outermost operation of `side` across. The third term has the sign of that operation's slope."""
    holders = [arg for arg in side.args if _mentions(arg, target)]
    if len(holders) != 1:
        return None
    inner, a, b = holders[0], side.args[0], side.args[-1]
    first = inner is a
    match side.op:
        case "+":
            return inner, other - (b if first else a), ONE
        case "-":
            return (inner, other + b, ONE) if first else (inner, a - other, num(-1))
        case "neg":
            return inner, -other, num(-1)
        case "*":
            return inner, other / (b if first else a), b if first else a
        case "/":
            return (inner, other * b, b) if first else (inner, a / other, -a)
        case "exp":
            return inner, app("log", other), ONE
        case "log":
            return inner, app("exp", other), ONE
        case "log2":
            return inner, num(2) ** other, ONE
        case "sqrt":
            return inner, other**2, ONE
        case "^" if not first:
            return inner, app("log", other) / app("log", a), app("log", a)
        case "^" if equation and b.op == "num" and b.value % 2 == 0:
            return inner, _either_sign(other ** (ONE / b), target), b
        case "^" if equation:
            return inner, other ** (ONE / b), b
        case "abs" if equation:
            return inner, _either_sign(other, target), ONE
    return None


def draft(entry: Term) -> Term:
    """The same entry of the values that were drawn before any adjustment."""
    return Term(entry.op, entry.args, entry.name + DRAFT)


def _either_sign(root: Term, target: Term) -> Term:
    """A freely drawn draft of the target picks between the two roots."""
    return app("if", app("<", draft(target), 0), -root, root)


def _degree(term: Term, name: str) -> Fraction | None:
    """The k for which scaling the sequence `name` by c > 0 scales `term` by c^k."""
    if name not in term.free or term.name:
        return Fraction(1 if term.name == name else 0)
    if term.op in ("sum", "bigmax", "bigmin"):
        return _degree(term.body, name)
    degrees = [_degree(arg, name) for arg in term.args]
    a, b = degrees[0], degrees[-1]
    if a is None or b is None:
        return None
    if term.op in ("+", "-", "neg", "abs", "min", "max"):
        return a if len(set(degrees)) == 1 else None
    if term.op == "^" and term.args[1].op == "num":
        return a * term.args[1].value
    return {"*": a + b, "/": a - b, "sqrt": a / 2}.get(term.op)


@lru_cache(maxsize=4096)
def adjusted(relation: Term, entry: Term) -> Term:
    """A new value for `entry` that, given to every entry of its sequence, makes the two sides equal."""
    name = entry.name
    side, other = relation.args if name in relation.args[0].free else reversed(relation.args)
    degree = _degree(side, name) if name not in other.free else None
    if degree and other is not ZERO:
        return entry * (other / side if degree == 1 else (other / side) ** num(1 / degree))
    indices = tuple(var(f"#{k}", integer=True) for k in range(len(entry.args)))
    gap, old = side - other, at(name, *indices)

    def gap_at(values: Term) -> Term:
        return substitute(gap, {name: Lambda(indices, values)})

    if not degree:
        return entry - gap / (gap_at(old + 1) - gap)
    # Shrinking the entries of the heavier sign keeps them inside any interval around zero.
    up, down = gap_at(app("max", old, 0)), -gap_at(app("min", old, 0))
    heavier = app("if", app(">", entry, 0), up, down)
    return app("if", app("=", heavier, 0), entry, entry * app("min", up, down) / heavier)
