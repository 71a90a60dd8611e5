"""Normal formulas as SMT-LIB, and z3's answer. Each atom is an unknown real: no division or power reaches z3."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, Literal

from regretproof.logic.normal import Monomial, expand, monomial_order
from regretproof.logic.terms import ZERO, Term, UnsupportedOperatorError, subterms

Method = Literal["linear", "nonlinear", "algebraic", "integer"]

# Spelt out, because the factoring step of z3's own `qfnra-nlsat` corrupts the heap when a limit stops it.
_NLSAT = "(then simplify propagate-values solve-eqs elim-term-ite tseitin-cnf simplify nlsat)"
_TACTICS = {"linear": "smt", "nonlinear": "smt", "algebraic": _NLSAT, "integer": "smt"}
_MAX_DEGREE = 12
_STEPS_PER_MILLISECOND = 100  # z3 does not count all of its work, so a time limit backs up the count
_LEAST_MILLISECONDS = 400


@lru_cache(maxsize=4096)
def _number(value: Fraction | int) -> str:
    size = f"{abs(value.numerator)}.0"
    size = size if value.denominator == 1 else f"(/ {size} {value.denominator}.0)"
    return f"(- {size})" if value < 0 else size


def _apply(op: str, parts: Sequence[str], neutral: str = "") -> str:
    """cvc5 wants two operands or more."""
    if len(parts) > 1:
        return f"({op} {' '.join(parts)})"
    return parts[0] if parts else neutral


@lru_cache(maxsize=20_000)
def _exponentials(formula: Term) -> Monomial:
    return tuple(factor for term in subterms(formula) if term.op == "exp" for factor in next(iter(expand(term))))


class Script:
    """Abstraction: each atom becomes a fresh constant, and so does each product of atoms for the linear method."""

    def __init__(self, formulas: Sequence[Term], method: Method) -> None:
        self.method = method
        self.lines: list[str] = []
        self.names: dict[object, str] = {}
        self.factors: dict[tuple[Term, Fraction | int], list[str]] = {}
        # exp(x/2), exp(x) and exp(2*x) are powers of one unknown, while the degree stays small.
        self.powers: dict[Term, set[Fraction]] = {}
        for formula in formulas if method != "linear" else ():
            for atom, power in _exponentials(formula):
                self.powers.setdefault(atom, set()).add(abs(Fraction(power)))
        for formula in formulas:
            self.require(self.formula(formula))

    def require(self, text: str) -> None:
        self.lines.append(f"(assert {text})")

    def declare(self, key: object, sort: str = "Real") -> str:
        name = f"v{len(self.names)}"
        self.lines.append(f"(declare-const {name} {sort})")
        self.names[key] = f"(to_real {name})" if sort == "Int" else name
        return self.names[key]

    def formula(self, formula: Term) -> str:
        if formula.op in ("and", "or", "not", "true", "false"):
            return f"({formula.op} {' '.join(map(self.formula, formula.args))})" if formula.args else formula.op
        if formula.op == "forall":
            return self.names.get(formula) or self.declare(formula, "Bool")
        if formula.op not in (">=", ">", "=") or formula.args[1] is not ZERO:
            raise UnsupportedOperatorError(f"{formula} is not in normal form")
        poly, text = expand(formula.args[0]), self.term(formula.args[0])
        if all(atom.integer for factors in poly for atom, _ in factors):
            gap = Fraction(1, math.lcm(*[c.denominator for c in poly.values()]))  # no value lies nearer to zero
            self.require(f"(or (<= {text} {_number(-gap)}) (= {text} 0.0) (>= {text} {_number(gap)}))")
        return f"({formula.op} {text} 0.0)"

    def term(self, term: Term) -> str:
        # In a fixed order: that of the expansion depends on what the process has done before.
        ordered = sorted(expand(term).items(), key=lambda item: monomial_order(item[0]))
        parts = [_apply("*", [_number(c), *self.monomial(factors)]) for factors, c in ordered]
        return _apply("+", parts, "0.0")

    def monomial(self, factors: Monomial) -> list[str]:
        if self.method != "linear" or not factors or (len(factors), factors[0][1]) == (1, 1):
            return [name for factor in factors for name in self.factor(*factor)]
        return [self.names.get(factors) or self.declare(factors)]

    def factor(self, atom: Term, power: Fraction | int) -> list[str]:
        if atom.op != "exp":
            return [self.names.get(atom) or self.atom(atom)] * int(power)
        if (atom, power) not in self.factors:
            self.factors[atom, power] = self.exponential(atom, Fraction(power))
        return self.factors[atom, power]

    def exponential(self, atom: Term, power: Fraction) -> list[str]:
        powers = self.powers.get(atom, set()) | {abs(power)}
        unit = Fraction(math.gcd(*[p.numerator for p in powers]), math.lcm(*[p.denominator for p in powers]))
        unit = unit if max(powers) <= _MAX_DEGREE * unit and self.method != "linear" else abs(power)
        if (atom, unit) not in self.names:
            self.require(f"(> {self.declare((atom, unit))} 0.0)")
        if power < 0 and (atom, -unit) not in self.names:
            inverse = self.declare((atom, -unit))
            self.require(f"(and (> {inverse} 0.0) (= (* {inverse} {self.names[atom, unit]}) 1.0))")
        return [self.names[atom, unit if power > 0 else -unit]] * int(abs(power) / unit)

    def atom(self, atom: Term) -> str:
        name = self.declare(atom, "Int" if atom.integer and self.method == "integer" else "Real")
        if atom.op == "if":
            condition, then, otherwise = self.formula(atom.args[0]), *map(self.term, atom.args[1:])
            self.require(f"(ite {condition} (= {name} {then}) (= {name} {otherwise}))")
        elif atom.op == "max":
            args = [self.term(a) for a in atom.args]
            self.require(_apply("and", [f"(>= {name} {a})" for a in args]))
            self.require(_apply("or", [f"(= {name} {a})" for a in args]))
        return name


@cache
def _context() -> Any:
    import z3

    return z3.Context()


def contradiction(formulas: Sequence[Term], method: Method, effort: int) -> str | None:
    """The script that z3 found unsatisfiable, or None. `effort` counts z3's steps, so load does not change it."""
    import z3

    body = "\n".join(Script(formulas, method).lines)
    milliseconds = max(effort // _STEPS_PER_MILLISECOND, _LEAST_MILLISECONDS)
    limits = f"(set-option :rlimit {effort})(set-option :timeout {milliseconds})"
    try:
        answer = z3.Z3_eval_smtlib2_string(
            _context().ref(), f"(push){body}{limits}(check-sat-using {_TACTICS[method]})(set-option :rlimit 0)(pop)"
        )
    except z3.Z3Exception:
        _context.cache_clear()  # it may hold half a script
        return None
    if answer.strip() != "unsat":
        return None
    logic = {"linear": "QF_LRA", "integer": "QF_NIRA"}.get(method, "QF_NRA")
    return f"(set-logic {logic})\n{body}\n(check-sat)\n"
