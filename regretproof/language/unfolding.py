"""Inside `diff(term, x)` a defined name stands for its definition, so that `define c = x^2` gives `diff(c, x) = 2*x`.

To the kernel any name but `x` is a constant there. So those that depend on `x` are written out as a file is read.
"""

from __future__ import annotations

from collections.abc import Sequence

from regretproof.errors import InputError
from regretproof.language.borrowing import left_side
from regretproof.logic.terms import BINDERS, WIDE_BINDERS, Lambda, Term, app, substitute, subterms

_MAX_SIZE = 5_000  # symbols, of a term that is written out


def unfolded_in_derivatives(term: Term, definitions: Sequence[Term], bound: frozenset[str] = frozenset()) -> Term:
    if not term.wide:
        return term
    if term.op not in BINDERS and term.op not in WIDE_BINDERS:
        return term.with_args([unfolded_in_derivatives(arg, definitions, bound) for arg in term.args])
    index, *outside, body = term.args
    body = unfolded_in_derivatives(body, definitions, bound | {index.name})
    if term.op == "diff":
        body = _written_out(body, index.name, definitions, bound)
    return term.with_args([index, *[unfolded_in_derivatives(each, definitions, bound) for each in outside], body])


def _written_out(body: Term, x: str, definitions: Sequence[Term], bound: frozenset[str]) -> Term:
    moving = {x}
    for _ in definitions:
        moving |= {left_side(clause).name for clause in definitions if _reads(clause) & moving}
    for _ in range(len(definitions) + 1):
        if not (names := sorted((body.free - bound - {x}) & moving)):
            return body
        values = {name: _value(name, x, definitions) for name in names}
        if body.size > _MAX_SIZE or any(value.free & bound for value in values.values()):
            break
        body = substitute(body, values)
    raise _too_hard(names[0], x)


def _equation(clause: Term) -> Term:
    return _equation(clause.body) if clause.op in ("forall", "all") else clause


def _reads(clause: Term) -> frozenset[str]:
    return clause.free - {left_side(clause).name}


def _value(name: str, x: str, definitions: Sequence[Term]) -> Term | Lambda:
    clause, *others = [each for each in definitions if left_side(each).name == name]
    equation, indices = _equation(clause), left_side(clause).indices
    is_simple = not others and equation.op == "=" and all(index.op == "var" for index in indices)
    if not is_simple or any(part.op == "diff" for part in subterms(equation)):
        raise _too_hard(name, x)
    left, value = equation.args
    if left.op == "call":
        if len(left.args) > 2:
            raise _too_hard(name, x)
        size = left.args[1].dimension
        value = app("lambda", left.args[1], app("space", size) if size else app("reals"), value)
    return Lambda(indices, value) if indices else value


def _too_hard(name: str, x: str) -> InputError:
    return InputError(f"{name} depends on {x}, and its definition cannot be written out inside diff(..., {x})")
