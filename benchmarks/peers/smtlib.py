"""A query as SMT-LIB text. Every axiom is guarded by its domain, so `unsat` is a proof; a model is only a candidate.

An operation that the solver lacks becomes a new symbol, with true facts about it. Outside a quantifier the symbol
is a constant, which keeps a scalar query within real arithmetic, where both solvers are strongest.
"""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from itertools import combinations, combinations_with_replacement

from regretproof.logic.terms import FORMULAS, ONE, Term, app, at, num, substitute, unfolded, var, within

MAX_POWER = 64
MAX_POINTS = 8  # of the graph of exp, for the law of products, which takes them three at a time


def _number(value: Fraction) -> str:
    return f"(- {_number(-value)})" if value < 0 else f"(/ {value.numerator}.0 {value.denominator}.0)"


def _constant(term: Term) -> Fraction | None:
    match term.op, [_constant(a) for a in term.args]:
        case "num", []:
            return term.value
        case "neg", [Fraction() as a]:
            return -a
        case "/", [Fraction() as a, Fraction() as b] if b:
            return a / b
    return None


class Query:
    """`native` uses the solver's own exp. `laws` adds more facts about exp and log, which cost the solver time."""

    def __init__(self, formulas: list[Term], *, native: bool, laws: bool) -> None:
        self.native, self.laws = native, laws
        self.variables: dict[str, str] = {}  # our name -> the solver's
        self._symbols: dict[object, str] = {}
        self._declarations: list[str] = []
        self._facts: list[str] = []
        self._bound: list[Term] = []
        self._texts: dict[tuple[Term, tuple[Term, ...]], str] = {}
        self._graph = [("true", "0.0", "1.0")]  # (condition, x, exp x)
        self._facts += [self._text(formula) for formula in formulas]
        if laws or not native:
            self._relate_points()

    def __str__(self) -> str:
        return "\n".join([*self._declarations, *[f"(assert {fact})" for fact in self._facts]])

    def _symbol(self, key: object, arguments: list[str], sort: str = "Real") -> str:
        if key not in self._symbols:
            self._symbols[key] = f"v{len(self._symbols)}"
            self._declarations.append(f"(declare-fun {self._symbols[key]} ({'Int ' * len(arguments)}) {sort})")
        return f"({self._symbols[key]} {' '.join(arguments)})" if arguments else self._symbols[key]

    def _scope(self, term: Term) -> list[str]:
        return [index.name for index in self._bound if index.name in term.free]

    def _new(self, term: Term, sort: str = "Real") -> str:
        return self._symbol((term, sort), self._scope(term), sort)

    def _state(self, about: Term, fact: str) -> None:
        scope = " ".join(f"({name} Int)" for name in self._scope(about))
        self._facts.append(f"(forall ({scope}) {fact})" if scope else fact)

    def _integer(self, term: Term) -> str:
        if term in self._bound:
            return term.name
        if term.op == "var" and term.integer:
            return self.variables.setdefault(term.name, self._symbol(term, [], "Int"))
        if term.op == "num" and term.integer and term.value >= 0:
            return str(term.value)
        if term.op in ("+", "-", "*") and term.integer:
            return f"({term.op} {' '.join(map(self._integer, term.args))})"
        return f"(to_int {self._text(term)})"

    def _text(self, term: Term) -> str:
        key = term, tuple(index for index in self._bound if index.name in term.free)
        if key not in self._texts:
            self._texts[key] = self._formula(term) if term.op in FORMULAS else self._real(term)
        return self._texts[key]

    def _formula(self, term: Term) -> str:
        match term.op, term.args:
            case "true" | "false", ():
                return term.op
            case "in", (x, *members):
                return f"(or false {' '.join(self._text(app('=', x, member)) for member in members)})"
            case "forall", (index, first, last, body):
                inner = var(f"i!{len(self._bound)}", integer=True)
                self._bound.append(inner)
                text = self._text(app("implies", within(inner, first, last), substitute(body, {index.name: inner})))
                return f"(forall (({self._bound.pop().name} Int)) {text})"
        head = {"!=": "distinct", "implies": "=>", "and": "and true", "or": "or false"}.get(term.op, term.op)
        return f"({head} {' '.join(map(self._text, term.args))})"

    def _real(self, term: Term) -> str:
        text = self._text
        match term.op, term.args:
            case "num", ():
                return _number(term.value)
            case "var", () if term.integer:
                return f"(to_real {self._integer(term)})"
            case "var", ():
                return self.variables.setdefault(term.name, self._new(term))
            case "at", indices:
                entry = self._symbol(term.name, [*map(self._integer, indices)], "Int" if term.integer else "Real")
                return f"(to_real {entry})" if term.integer else entry
            case "+" | "-" | "*" | "/" | "neg" | "if", args:
                return f"({ {'neg': '-', 'if': 'ite'}.get(term.op, term.op) } {' '.join(map(text, args))})"
            case "min" | "max", args:
                order = "<=" if term.op == "min" else ">="
                return text(reduce(lambda a, b: app("if", app(order, a, b), a, b), args))
            case "floor", (x,):
                return f"(to_real (to_int {text(x)}))"
            case "^", (base, power):
                return self._power(term, base, power)
            case "sum" | "prod", _:
                return self._fold(term)
            case "bigmax" | "bigmin", _:
                return self._extreme(term)
            case "e" | "pi" | "exp" | "log" | "factorial", _:
                return self._transcendental(term)
        return text(_rewritten(term))

    def _transcendental(self, term: Term) -> str:
        if term.op == "e":
            y = self._text(app("exp", 1))
            self._facts.append(f"(< 2.718281828459 {y} 2.718281828460)")
            return y
        if term.op == "pi":
            self._facts.append(f"(< 3.141592653589 {self._new(term)} 3.141592653590)")
            return self._new(term)
        x = self._text(term.args[0])
        y = f"(exp {x})" if term.op == "exp" and self.native else self._new(term)
        if term.op == "factorial":
            self._state(term, f"(and (>= {y} 1.0) (>= {y} {x}))")
        elif term.op == "exp":
            self._point(term, "true", x, y)
        else:
            self._point(term, f"(> {x} 0.0)", y, x)
            if term.args[0] is num(2):
                self._facts.append(f"(< 0.693147180559 {y} 0.693147180560)")
        return y

    def _point(self, about: Term, condition: str, x: str, y: str) -> None:
        """Where the condition holds, y = exp(x)."""
        facts = [f"(= {y} (exp {x}))"] if self.native else []
        if self.laws or not self.native:
            facts += [f"(> {y} 0.0)", f"(or (= {x} 0.0) (and (> {y} (+ 1.0 {x})) (< (* {y} (- 1.0 {x})) 1.0)))"]
            facts += [f"(= (= {x} 0.0) (= {y} 1.0))"]
        if self.laws:
            square = f"(+ 1.0 {x} (* 0.5 {x} {x}))"
            facts += [f"(ite (>= {x} 0.0) (>= {y} {square}) (<= {y} {square}))"]
        self._state(about, f"(=> {condition} (and true {' '.join(facts)}))")
        if not self._scope(about):
            self._graph.append((condition, x, y))

    def _relate_points(self) -> None:
        for (p, a, u), (q, b, v) in combinations(self._graph, 2):
            self._facts.append(f"(=> (and {p} {q}) (and (= (< {a} {b}) (< {u} {v})) (= (= {a} {b}) (= {u} {v}))))")
        if self.laws and len(self._graph) <= MAX_POINTS:
            for (p, a, u), (q, b, v) in combinations_with_replacement(self._graph[1:], 2):
                for r, c, w in self._graph:
                    if c not in (a, b):
                        same = " ".join(f"(= ({s} (+ {a} {b}) {c}) ({s} (* {u} {v}) {w}))" for s in "<>")
                        self._facts.append(f"(=> (and {p} {q} {r}) (and {same}))")

    def _power(self, term: Term, base: Term, power: Term) -> str:
        x, exponent = self._text(base), _constant(power)
        if exponent is None or max(abs(exponent.numerator), exponent.denominator) > MAX_POWER:
            y, n, positive = self._new(term), self._text(power), self._text(app("exp", power * app("log", base)))
            self._state(term, f"(=> (> {x} 0.0) (= {y} {positive}))")
            self._state(term, f"(and (=> (and (= {x} 0.0) (> {n} 0.0)) (= {y} 0.0)) (=> (= {n} 0.0) (= {y} 1.0)))")
            return y
        if exponent < 0:
            return self._text(ONE / base**-exponent)
        if exponent.denominator == 1:
            return f"(* 1.0 1.0{f' {x}' * exponent.numerator})"
        if exponent.numerator > 1:
            return self._text((base ** Fraction(1, exponent.denominator)) ** exponent.numerator)
        y = self._new(term)
        self._state(term, f"(=> (>= {x} 0.0) (and (>= {y} 0.0) (= {x} (*{f' {y}' * exponent.denominator}))))")
        return y

    def _fold(self, term: Term) -> str:
        """A function of the last index, with its recursive definition at that index, and its sign."""
        index, first, last, body = term.args
        shape = at("pair", first, substitute(body, {index.name: var("k!", integer=True)}))
        ends = [[*self._scope(shape), self._integer(end)] for end in (last, last - 1)]
        y, before = [self._symbol((term.op, shape), arguments) for arguments in ends]
        empty, entry = self._text(app("<", last, first)), self._text(substitute(body, {index.name: last}))
        unit, sign = ("0.0", "+") if term.op == "sum" else ("1.0", "*")
        self._state(term, f"(= {y} (ite {empty} {unit} ({sign} {before} {entry})))")
        for order in (">=", ">"):
            each = self._text(app("forall", index, first, last, app(order, body, 0)))
            self._state(term, f"(=> {each} (or {empty} ({order} {y} 0.0)))")
        return y

    def _extreme(self, term: Term) -> str:
        """The entry at a new index, which no other entry beats."""
        index, first, last, body = term.args
        name, outer = f"best!{term.key}", [i for i in self._bound if i.name in term.free]
        best = at(name, *outer, integer=True) if outer else var(name, integer=True)
        value = substitute(body, {index.name: best})
        other = var(f"k!{term.depth}", integer=True)
        beaten = app("<=" if term.op == "bigmax" else ">=", substitute(body, {index.name: other}), value)
        fact = app("and", within(best, first, last), app("forall", other, first, last, beaten))
        self._state(term, self._text(app("implies", app("<=", first, last), fact)))
        return self._text(value)


def _rewritten(term: Term) -> Term:
    """In terms of the operators that the solvers are given. Where exp(-x) would be a new point, 1/exp(x) is used."""
    if term.op not in ("cosh", "sinh", "tanh"):
        return unfolded(term)
    up = app("exp", term.args[0])
    down = ONE / up
    return {"cosh": (up + down) / 2, "sinh": (up - down) / 2, "tanh": (up - down) / (up + down)}[term.op]
