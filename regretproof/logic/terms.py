"""Immutable trees for terms and formulas, kept exactly as written so that no domain is lost.

Equal trees are one object, so `is` and `==` agree and both are quick.

    op                                    args
    num                                   none; the number is `value`
    var                                   none; `name`, `integer`
    at                                    the indices of the sequence `name`; `integer` is about its entries
    e pi true false                       none
    + - * / ^                             two terms
    neg, FUNCTIONS                        one term
    min max                               two terms or more
    if                                    condition, then, else
    BIG_OPERATORS, forall                 bound variable, first index, last index, body
    RELATIONS                             two terms
    in                                    a term, then the members of the set
    and or / not / implies                formulas: any number / one / two
"""

from __future__ import annotations

import operator
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn
from weakref import WeakValueDictionary

FUNCTIONS = ("exp", "log", "log2", "sqrt", "cosh", "sinh", "tanh", "abs", "floor", "ceil", "factorial")
# argmax and argmin give the lowest index that attains the extreme.
BIG_OPERATORS = ("sum", "prod", "bigmax", "bigmin", "argmax", "argmin")
BINDERS = frozenset({*BIG_OPERATORS, "forall"})
RELATIONS = ("<=", "<", ">=", ">", "=", "!=")
INEQUALITIES = frozenset({"<=", "<", ">=", ">"})
FORMULAS = frozenset({*RELATIONS, "in", "and", "or", "not", "implies", "forall", "true", "false"})
# For any kind of number that has Python's operators.
ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
}

_KEEPS_INTEGERS = frozenset({"+", "-", "*", "neg", "abs", "min", "max"})
_ALWAYS_INTEGER = frozenset({"floor", "ceil", "argmax", "argmin"})
_ZERO = Fraction(0)
_interned: WeakValueDictionary[tuple[object, ...], Term] = WeakValueDictionary()


class SortError(TypeError):
    """A replacement does not fit: a real for an integer, or the wrong number of indices."""


class Term:
    """A node of a term or a formula. The arithmetic operators build new nodes and simplify nothing."""

    __slots__ = (
        *("__weakref__", "args", "depth", "free", "integer", "key", "name", "op", "size", "value"),
        *("index", "first", "last", "body"),
    )
    op: str
    args: tuple[Term, ...]
    name: str
    value: Fraction
    integer: bool  # an integer by its form alone
    free: frozenset[str]  # names of the free variables and sequences
    size: int
    depth: int
    key: int  # sorts terms the same way in every process
    # Only a binder has these: `sum(body for index in first..last)`.
    index: Term
    first: Term
    last: Term
    body: Term

    def __new__(
        cls, op: str, args: tuple[Term, ...] = (), name: str = "", value: Fraction = _ZERO, integer: bool = False
    ) -> Term:
        integer = integer and bool(name)
        identity = (op, args, name, value.numerator, value.denominator, integer)
        known = _interned.get(identity)
        if known is not None:
            return known
        self, put = object.__new__(cls), object.__setattr__
        if op in BINDERS:
            index, first, last, body = args
            put(self, "index", index)
            put(self, "first", first)
            put(self, "last", last)
            put(self, "body", body)
            free = first.free | last.free | (body.free - {index.name})
        else:
            free = frozenset([name] if name else []).union(*[a.free for a in args])
        put(self, "op", op)
        put(self, "args", args)
        put(self, "name", name)
        put(self, "value", value)
        put(self, "integer", integer or _is_integer(op, args, value))
        put(self, "free", free)
        put(self, "size", 1 + sum([a.size for a in args]))
        put(self, "depth", 1 + max([a.depth for a in args], default=0))
        top = value.numerator - (value.numerator < -1)  # since -1 and -2 have the same hash
        put(self, "key", hash((zlib.crc32((op + name).encode()), top, *identity[4:], *[a.key for a in args])))
        _interned[identity] = self
        return self

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("terms are immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.args, self.name, self.value, self.integer)

    def __repr__(self) -> str:
        from regretproof.logic.printer import plain

        return plain(self)

    def __add__(self, other: Operand) -> Term:
        return app("+", self, other)

    def __sub__(self, other: Operand) -> Term:
        return app("-", self, other)

    def __mul__(self, other: Operand) -> Term:
        return app("*", self, other)

    def __truediv__(self, other: Operand) -> Term:
        return app("/", self, other)

    def __pow__(self, other: Operand) -> Term:
        return app("^", self, other)

    def __neg__(self) -> Term:
        return app("neg", self)

    def with_args(self, args: Iterable[Term]) -> Term:
        return Term(self.op, tuple(args), self.name, self.value, self.integer)

    @property
    def ends(self) -> tuple[Term, Term]:
        """A binder's first and last index."""
        return self.first, self.last

    @property
    def range(self) -> Range:
        """A binder's variable and its ends."""
        return self.index, self.first, self.last

    def with_body(self, body: Term) -> Term:
        """The same binder over the same range, with another body."""
        return self.with_args((*self.range, body))


Operand = Term | Fraction | int


def _is_integer(op: str, args: tuple[Term, ...], value: Fraction) -> bool:
    if op == "num":
        return value.denominator == 1
    if op in _KEEPS_INTEGERS:
        return all(a.integer for a in args)
    if op == "^":
        return args[0].integer and args[1].op == "num" and args[1].integer and args[1].value >= 0
    if op == "if":
        return args[1].integer and args[2].integer
    return op in _ALWAYS_INTEGER or (op in ("sum", "prod") and args[3].integer)


def num(value: Fraction | int) -> Term:
    if not isinstance(value, Fraction | int):
        raise TypeError(f"a number in a term must be exact, not {type(value).__name__}")
    return _number(value)


@lru_cache(maxsize=4096)
def _number(value: Fraction | int) -> Term:
    return Term("num", value=Fraction(value))


def var(name: str, integer: bool = False) -> Term:
    return Term("var", name=name, integer=integer)


def at(name: str, *indices: Term, integer: bool = False) -> Term:
    return Term("at", indices, name, integer=integer)


def app(op: str, *args: Operand) -> Term:
    return Term(op, tuple([a if isinstance(a, Term) else num(a) for a in args]))


TRUE, FALSE, ZERO, ONE = app("true"), app("false"), num(0), num(1)


def conjunction(formulas: Iterable[Term]) -> Term:
    parts = tuple(dict.fromkeys(part for formula in formulas for part in conjuncts(formula)))
    return Term("and", parts) if len(parts) > 1 else parts[0] if parts else TRUE


def conjuncts(formula: Term) -> list[Term]:
    if formula.op == "and":
        return [part for a in formula.args for part in conjuncts(a)]
    return [] if formula is TRUE else [formula]


def implies(condition: Term, formula: Term) -> Term:
    return formula if condition is TRUE or formula is TRUE else app("implies", condition, formula)


def ascending(inequality: Term) -> tuple[Term, ...]:
    """The smaller side, then the larger."""
    return inequality.args if "<" in inequality.op else inequality.args[::-1]


def within(index: Term, first: Term, last: Term) -> Term:
    return app("and", app("<=", first, index), app("<=", index, last))


Range = tuple[Term, Term, Term]  # variable, first, last


def quantifiers(formula: Term) -> tuple[list[Range], Term]:
    """Split `body for t in .. for j in ..` into its ranges, outermost first, and its body."""
    ranges = []
    while formula.op == "forall":
        index, first, last, formula = formula.args
        ranges.append((index, first, last))
    return ranges, formula


def quantified(ranges: Iterable[Range], body: Term, op: str = "forall") -> Term:
    for bounds in reversed(list(ranges)):
        body = app(op, *bounds, body)
    return body


def subterms(*terms: Term) -> Iterator[Term]:
    """Each distinct subterm once, parents first. Those under a binder may mention its variable."""
    seen, stack = set(), list(reversed(terms))
    while stack:
        term = stack.pop()
        if term not in seen:
            seen.add(term)
            yield term
            stack.extend(reversed(term.args))


def transform(term: Term, change: Callable[[Term], Term]) -> Term:
    """Rebuild from the leaves up. It knows nothing of scope; `substitute` does."""
    return change(term.with_args([transform(a, change) for a in term.args]) if term.args else term)


def fresh(stem: str, taken: Iterable[str]) -> str:
    taken = set(taken)
    while stem in taken:
        stem += "'"
    return stem


class Lambda(NamedTuple):
    """What stands in for a sequence: its entry as a term in the variables `indices`."""

    indices: tuple[Term, ...]
    body: Term

    @property
    def free(self) -> frozenset[str]:
        return self.body.free - {index.name for index in self.indices}


Substitution = Mapping[str, Term | Lambda]


def substitute(term: Term, values: Substitution) -> Term:
    """Replace free names all at once, renaming bound variables to avoid capture. Integers stay integers."""
    if term.free.isdisjoint(values):
        return term
    if term.op in BINDERS:
        index, first, last, body = term.args
        inner = {name: value for name, value in values.items() if name != index.name and name in body.free}
        incoming = frozenset().union(*[value.free for value in inner.values()])
        if index.name in incoming:
            renamed = var(fresh(index.name, incoming | body.free), integer=True)
            inner[index.name], index = renamed, renamed
        return term.with_args((index, substitute(first, values), substitute(last, values), substitute(body, inner)))
    args = [substitute(a, values) for a in term.args]
    if not term.name or term.name not in values:
        return term.with_args(args)
    value = values[term.name]
    indices, body = value if isinstance(value, Lambda) else ((), value)
    if len(indices) != len(args):
        raise SortError(f"{term.name} takes {len(args)} indices here, and its replacement takes {len(indices)}")
    result = substitute(body, {index.name: a for index, a in zip(indices, args, strict=True)})
    if result.op in FORMULAS:
        raise SortError(f"{term.name} is a number, and {result} is not")
    if term.integer and not result.integer:
        raise SortError(f"{term.name} is an integer, and {result} need not be")
    return result
