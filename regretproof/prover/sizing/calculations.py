"""Which equations only work something out. Such a line cannot be copied from a goal that is an inequality."""

from __future__ import annotations

from regretproof.logic.statement import Statement
from regretproof.logic.terms import INEQUALITIES, Term, core_of, subterms
from regretproof.prover.sizing.arguments import separated

# With these no equation says what an inequality does, as `abs(g) = g` and `floor(g) = 0` do.
_SMOOTH = frozenset(
    ["num", "var", "at", "pi", "+", "-", "*", "/", "neg", "exp", "sum", "prod", "factorial", "infinity"]
    + ["vec", "origin", "entry", "dot", "fn", "call", "grad", "row", "integral", "series", "span", "interval"]
    + ["integers", "lambda", "E", "Var", "E-given", "Var-given"]
)


def is_calculation(formula: Term, problem: Statement) -> bool:
    equation, stated = core_of(formula), set(subterms(*problem.formulas))
    if equation.op != "=" or any(core_of(part).op not in INEQUALITIES for part in separated(problem.claim)):
        return False
    return all(_hides_no_inequality(side, stated) for side in equation.args)


def _hides_no_inequality(term: Term, stated: set[Term]) -> bool:
    if term in stated or not term.free:
        return True
    match term.op, term.args:
        case "^", (base, power) if base.op == "norm" and power.op == "num" and power.value == 2:
            parts = list(base.args)
        case "^", (base, power) if power.integer or _is_plain(base, stated):
            parts = [base, power]
        case "sqrt" | "log" | "log2", (inside,):
            return _is_plain(inside, stated)
        case "least" | "greatest", (_, domain, body) if domain in stated and domain.op == "region":
            parts = [body]
        case "if", (condition, *branches) if condition.op == "=" or condition in stated:
            parts = [*condition.args, *branches]
        case op, args if op in _SMOOTH:
            parts = list(args)
        case _:
            return False
    return all(_hides_no_inequality(part, stated) for part in parts)


def _is_plain(term: Term, stated: set[Term]) -> bool:
    """It has no difference in it, whose sign a root or a logarithm would vouch for."""
    if not term.free:
        return term.op == "num" and term.value >= 0 or term.op == "sqrt"
    if term in stated or term.name:
        return True
    if term.op == "exp":
        return _hides_no_inequality(term, stated)
    is_signless = term.op in ("+", "*", "/", "^", "sqrt", "sum", "prod", "E")
    return is_signless and all(_is_plain(arg, stated) for arg in term.args)
