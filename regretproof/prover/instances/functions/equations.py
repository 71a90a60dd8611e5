"""Functions that a statement defines, by `define` or by a hypothesis such as `F(y) = f(y) + h(y) for y in K`.

Such an equation is only taken as a guess at the function. It stays among the hypotheses, and is checked like any other.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from regretproof.logic.terms import Term, substitute


class FunctionEquation(NamedTuple):
    indices: tuple[Term, ...]
    arguments: tuple[Term, ...]
    value: Term

    def value_of(self, function: Term, arguments: Iterable[Term]) -> Term:
        pairs = zip([*self.indices, *self.arguments], [*function.indices, *arguments], strict=True)
        return substitute(self.value, {variable.name: value for variable, value in pairs})


def function_equations(formulas: Iterable[Term]) -> dict[str, FunctionEquation]:
    """By the function's name. None of them leads back to itself."""
    found: dict[str, FunctionEquation] = {}
    for name, equation in (each for formula in formulas for each in _equations(formula, ())):
        reached = set(equation.value.free)
        for _ in found:
            reached.update(*[each.value.free for other, each in found.items() if other in reached])
        if name not in found and name not in reached:
            found[name] = equation
    return found


def _equations(formula: Term, bound: tuple[Term, ...]) -> Iterator[tuple[str, FunctionEquation]]:
    if formula.op in ("forall", "all"):
        yield from _equations(formula.body, (*bound, formula.index))
    elif formula.op in ("and", "implies"):
        for part in formula.args[formula.op == "implies" :]:
            yield from _equations(part, bound)
    elif formula.op == "=":
        for call, value in (formula.args, formula.args[::-1]):
            if call.op == "call" and call.args[0].name:
                function, *arguments = call.args
                variables = [*function.indices, *arguments]
                others = {each.name for each in bound if each not in variables}
                if len(set(variables) & set(bound)) == len(variables) and others.isdisjoint(value.free):
                    yield function.name, FunctionEquation(function.indices, tuple(arguments), value)
