"""A name for a step that is the same in every answer which makes it, so that the staff decide on it once."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from regretproof.logic.terms import BINDERS, INEQUALITIES, RELATIONS, WIDE_BINDERS, ZERO, Term, ascending, conjuncts

KEY_LENGTH = 16
_UNORDERED = ("and", "or", "max", "min", "dot")


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:KEY_LENGTH]


def _operands(term: Term, op: str, sign: int = 1) -> Iterator[tuple[int, Term]]:
    """The terms of a sum with their signs, or the factors of a product with their powers."""
    inverse = {"+": "-", "*": "/"}[op]
    if term.op in (op, inverse):
        yield from _operands(term.args[0], op, sign)
        yield from _operands(term.args[1], op, sign if term.op == op else -sign)
    elif term.op == "neg" and op == "+":
        yield from _operands(term.args[0], op, -sign)
    else:
        yield sign, term


def _spelling(term: Term, bound: Mapping[str, int]) -> str:
    """The same whatever the order of terms and factors, the bound letters, and the side on which a term stands."""
    if term.op == "num":
        return str(term.value)
    op, args = term.op, term.args
    if op in BINDERS or op in WIDE_BINDERS:
        inner = {**bound, args[0].name: max(bound.values(), default=0) + 1}
        parts = [*[_spelling(arg, bound) for arg in args[1:-1]], _spelling(args[-1], inner)]
    elif op in ("+", "-", "neg", "*", "/"):
        op = "*" if op in ("*", "/") else "+"
        parts = sorted(f"{sign:+}{_spelling(part, bound)}" for sign, part in _operands(term, op))
    elif op in RELATIONS:
        ways = [ascending(term)] if op in INEQUALITIES else [args, args[::-1]]
        op, parts = op.replace(">", "<"), min(_difference(low, high, bound) for low, high in ways)
    else:
        parts = [_spelling(arg, bound) for arg in args]
    return f"{op}:{bound.get(term.name, term.name)}({','.join(sorted(parts) if op in _UNORDERED else parts)})"


def _difference(low: Term, high: Term, bound: Mapping[str, int]) -> list[str]:
    terms = [*_operands(high, "+"), *_operands(low, "+", -1)]
    return sorted(f"{sign:+}{_spelling(part, bound)}" for sign, part in terms if part is not ZERO)


def _spellings(formulas: Iterable[Term]) -> list[str]:
    return sorted({_spelling(part, {}) for formula in formulas for part in conjuncts(formula)})


@dataclass(frozen=True)
class StepKeys:
    """The keys of one answer's steps."""

    goal: Term
    choices: tuple[Term, ...]
    definitions: tuple[Term, ...]  # of the student's own names, in their order
    claims: tuple[Term, ...]  # all that the answer asserts
    given_names: frozenset[str] = frozenset()

    def of_claim(self, formula: Term, assumptions: Iterable[Term] = ()) -> str:
        """Every answer ends in the goal. Whether that step is fine depends on the others, so its key does too."""
        case = tuple(assumptions)
        names, read = formula.free.union(*[each.free for each in case]), []
        for definition in reversed(self.definitions):
            if definition.free & names - self.given_names:
                names |= definition.free
                read.append(definition)
        is_goal = _spelling(formula, {}) == _spelling(self.goal, {})
        return _digest(*map(_spellings, ([formula], case, self.choices, read, self.claims if is_goal else ())))

    def of_unread(self, source: str) -> str:
        return _digest("".join(source.split()), _spellings(self.choices))
