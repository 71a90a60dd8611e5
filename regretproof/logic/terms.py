"""Immutable trees for terms and formulas, kept exactly as written so that no domain is lost.

Terms are hash-consed: equal trees are one object, so `is` and `==` agree and both are quick.
Each node is checked against the operator table when it is first built.
"""

from __future__ import annotations

import operator
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn
from weakref import WeakValueDictionary

from regretproof.logic.operators import FORMULA, OPERATORS, Operator, Sort, Syntax, written_as
from regretproof.logic.printer import plain

FUNCTIONS = tuple(entry.name for entry in written_as(Syntax.FUNCTION) if not entry.takes_more)
BIG_OPERATORS = tuple(entry.name for entry in written_as(Syntax.BIG))
RELATIONS = tuple(entry.name for entry in written_as(Syntax.RELATION))
BINDERS = frozenset(entry.name for entry in OPERATORS.values() if entry.binds)
FORMULAS = frozenset(entry.name for entry in OPERATORS.values() if entry.gives is FORMULA)
INEQUALITIES = frozenset({"<=", "<", ">=", ">"})
# For any kind of number that has Python's operators.
ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
}

_NAMED = ("var", "at")
_MAX_QUOTED = 100  # nodes of a term in a message
_ZERO = Fraction(0)
_interned: WeakValueDictionary[tuple[object, ...], Term] = WeakValueDictionary()


class SortError(TypeError):
    """A term would be ill-formed: an unknown operator, too few or too many arguments, or one of the wrong sort."""


class UnsupportedOperatorError(NotImplementedError):
    """An evaluator has no rule for an operator, and the table has no definition to fall back on."""


class Term:
    """A node of a term or a formula. The arithmetic operators build new nodes and simplify nothing."""

    __slots__ = (
        *("__weakref__", "args", "depth", "free", "integer", "key", "name", "op", "size", "sort", "value"),
        *("index", "first", "last", "body"),
    )
    op: str
    args: tuple[Term, ...]
    sort: Sort
    name: str  # of a variable or a sequence
    value: Fraction  # of a number
    integer: bool  # an integer by its form alone; for a name, as it was declared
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
        numerator, denominator = value.as_integer_ratio()
        identity = (op, args, name, numerator, denominator, integer)
        known = _interned.get(identity)
        if known is not None:
            return known

        # This is the prover's hottest path, so one pass over the arguments gathers everything.
        sorts, keys, size, depth = [], [], 0, 0
        free = frozenset([name] if name else [])
        for arg in args:
            sorts.append(arg.sort)
            keys.append(arg.key)
            size += arg.size
            if arg.depth > depth:
                depth = arg.depth
            free |= arg.free
        entry = OPERATORS.get(op)
        if entry is None:
            raise SortError(f"{op} is not in the operator table")
        if tuple(sorts) != entry.takes:
            _check_arguments(entry, args)
        if bool(name) != (op in _NAMED):
            raise SortError("a variable and an entry of a sequence have a name, and no other term has one")

        self, put = object.__new__(cls), object.__setattr__
        if entry.binds:
            index, first, last, body = args
            if index.op != "var":
                raise SortError(f"{op} binds a variable, and {_quoted(index)} is none")
            put(self, "index", index)
            put(self, "first", first)
            put(self, "last", last)
            put(self, "body", body)
            free = first.free | last.free | (body.free - {index.name})
        put(self, "op", op)
        put(self, "args", args)
        put(self, "sort", entry.gives)
        put(self, "name", name)
        put(self, "value", value)
        put(self, "integer", denominator == 1 if op == "num" else integer or entry.integer(args))
        put(self, "free", free)
        put(self, "size", size + 1)
        put(self, "depth", depth + 1)
        top = numerator - 1 if numerator < -1 else numerator  # since -1 and -2 have the same hash
        put(self, "key", hash((zlib.crc32((op + name).encode()), top, denominator, integer, *keys)))
        _interned[identity] = self
        return self

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("terms are immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.args, self.name, self.value, self.integer)

    def __repr__(self) -> str:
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

    def replacing(self, variable: Term, value: Term) -> Term:
        return substitute(self, {variable.name: value})


Operand = Term | Fraction | int


def _quoted(term: Term) -> str:
    return str(term) if term.size <= _MAX_QUOTED else f"a long {term.sort.value}"


def _check_arguments(entry: Operator, args: tuple[Term, ...]) -> None:
    if tuple([arg.sort for arg in args]) == entry.or_takes:
        return
    wanted = entry.sorts(len(args))
    if wanted is None:
        count = f"{len(entry.takes)} or more" if entry.takes_more else len(entry.takes)
        raise SortError(f"{entry.name} has {len(args)} arguments, but takes {count}")
    for arg, sort in zip(args, wanted, strict=True):
        if arg.sort is not sort:
            raise SortError(f"{_quoted(arg)} stands where a {sort.value} is needed")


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
    if len(parts) > 1:
        return Term("and", parts)
    return parts[0] if parts else TRUE


def conjuncts(formula: Term) -> list[Term]:
    if formula.op == "and":
        return [part for a in formula.args for part in conjuncts(a)]
    return [] if formula is TRUE else [formula]


def implies(condition: Term, formula: Term) -> Term:
    return formula if condition is TRUE or formula is TRUE else app("implies", condition, formula)


def domain_of(term: Term) -> Term:
    """Where the term's outermost operator has a value, given that its arguments have one."""
    return conjunction(OPERATORS[term.op].domain(app, *term.args))


def unfolded(term: Term) -> Term:
    """The term with its outermost operator replaced by that operator's definition."""
    definition = OPERATORS[term.op].definition
    if definition is None:
        raise UnsupportedOperatorError(f"{term.op} has no definition, so it needs a rule of its own here")
    result: Term = definition(app, *term.args)
    return result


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
        ranges.append(formula.range)
        formula = formula.body
    return ranges, formula


def quantified(ranges: Iterable[Range], body: Term, op: str = "forall") -> Term:
    """The body under one binder for each range, the first of them outermost."""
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
    """The stem with as many primes as make it a new name."""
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
