"""Immutable trees for terms and formulas, kept exactly as written so that no domain is lost.

Terms are hash-consed: equal trees are one object, so `is` and `==` agree and both are quick.
Each node is checked against the operator tables when it is first built.
"""

from __future__ import annotations

import operator
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn
from weakref import WeakValueDictionary

from regretproof.logic.operators import FORMULA, NUMBER, OPERATORS, Operator, Sort, Syntax, written_as
from regretproof.logic.printer import plain
from regretproof.logic.wide_operators import OVERLOADS, POINT, REGION, SET, VECTOR, WIDE_OPERATORS, WideOperator

FUNCTIONS = tuple(entry.name for entry in written_as(Syntax.FUNCTION) if not entry.takes_more)
BIG_OPERATORS = tuple(entry.name for entry in written_as(Syntax.BIG))
RELATIONS = tuple(entry.name for entry in written_as(Syntax.RELATION))
BINDERS = frozenset(entry.name for entry in OPERATORS.values() if entry.binds)
WIDE_BINDERS = frozenset(entry.name for entry in WIDE_OPERATORS.values() if entry.binds)
_TABLES: dict[str, Operator | WideOperator] = {**OPERATORS, **WIDE_OPERATORS}
FORMULAS = frozenset(entry.name for entry in _TABLES.values() if entry.gives is FORMULA)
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
_WHICH_ARE_NAMED = "a variable and an entry of a sequence have a name, and no other term has one"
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
    domain: Term  # a wide binder has this in place of the two ends
    # A term that is not of the core alone has values of its own for these. See `_WideTerm`.
    wide: bool = False
    drawn: bool = False  # a name that was declared random
    random: bool = False  # its value may depend on the outcome
    dimension: Term | None = None  # of a vector, or of a region's points

    def __new__(
        cls,
        op: str,
        args: tuple[Term, ...] = (),
        name: str = "",
        value: Fraction = _ZERO,
        integer: bool = False,
        drawn: bool = False,
    ) -> Term:
        integer = integer and bool(name)
        numerator, denominator = value.as_integer_ratio()
        identity = (op, args, name, numerator, denominator, integer, drawn)
        known = _interned.get(identity)
        if known is not None:
            return known

        # This is the prover's hottest path, so one pass over the arguments gathers everything.
        sorts, keys, size, depth, wide = [], [], 0, 0, drawn
        free = frozenset([name] if name else [])
        for arg in args:
            sorts.append(arg.sort)
            keys.append(arg.key)
            size += arg.size
            if arg.depth > depth:
                depth = arg.depth
            if arg.wide:
                wide = True
            free |= arg.free
        entry, put = OPERATORS.get(op), object.__setattr__
        if entry is None or wide:
            self: Term = _wide_node(op, args, name, drawn)
            whole = integer or _is_wide_integer(op, args)
        else:
            if tuple(sorts) != entry.takes:
                _check_arguments(entry, args)
            if bool(name) != (op in _NAMED):
                raise SortError(_WHICH_ARE_NAMED)
            self = object.__new__(cls)
            put(self, "sort", entry.gives)
            whole = denominator == 1 if op == "num" else integer or entry.integer(args)

        if entry is not None and entry.binds:
            index, first, last, body = args
            if index.op != "var" or index.wide:
                raise SortError(f"{op} binds a variable, and {_quoted(index)} is none")
            put(self, "index", index)
            put(self, "first", first)
            put(self, "last", last)
            put(self, "body", body)
            free = first.free | last.free | (body.free - {index.name})
        elif op in WIDE_BINDERS:
            index, domain, body = args
            put(self, "index", index)
            put(self, "domain", domain)
            put(self, "body", body)
            free = domain.free | (body.free - {index.name})
        put(self, "op", op)
        put(self, "args", args)
        put(self, "name", name)
        put(self, "value", value)
        put(self, "integer", whole)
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
        return Term, (self.op, self.args, self.name, self.value, self.integer, self.drawn)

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
        return Term(self.op, tuple(args), self.name, self.value, self.integer, self.drawn)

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
        return self.with_args((*self.args[:-1], body))

    @property
    def indices(self) -> tuple[Term, ...]:
        """A name's own indices, without the dimension or the ends that follow them."""
        entry = WIDE_OPERATORS.get(self.op)
        return self.args[: len(self.args) - len(entry.takes)] if entry else self.args

    def replacing(self, variable: Term, value: Term) -> Term:
        return substitute(self, {variable.name: value})


class _WideTerm(Term):
    """A class of its own, so that the core's terms are no slower to build."""

    __slots__ = ("dimension", "domain", "drawn", "random")
    wide = True


Operand = Term | Fraction | int


def _quoted(term: Term) -> str:
    return str(term) if term.size <= _MAX_QUOTED else f"a long {term.sort.noun}"


def _check_arguments(entry: Operator, args: tuple[Term, ...]) -> None:
    if tuple([arg.sort for arg in args]) == entry.or_takes:
        return
    wanted = entry.sorts(len(args))
    if wanted is None:
        count = f"{len(entry.takes)} or more" if entry.takes_more else len(entry.takes)
        raise SortError(f"{entry.name} has {len(args)} arguments, but takes {count}")
    for arg, sort in zip(args, wanted, strict=True):
        if arg.sort is not sort:
            raise SortError(f"{_quoted(arg)} stands where a {sort.noun} is needed")


def _wide_node(op: str, args: tuple[Term, ...], name: str, drawn: bool) -> Term:
    """A new node with its sort, its dimension and whether it is random."""
    entry = _TABLES.get(op)
    if entry is None:
        raise SortError(f"{op} is not in the operator table")
    if bool(name) != (entry.named if isinstance(entry, WideOperator) else op in _NAMED) or (drawn and not name):
        raise SortError(_WHICH_ARE_NAMED)
    if isinstance(entry, WideOperator):
        sort, dimension = _wide_sort(entry, args)
        # Whether an expectation exists is a matter of all the outcomes, even if it is conditional.
        constant = entry.constant or (op == "exists" and args[0].op.endswith("-given"))
    else:
        if (overloaded := OVERLOADS.get((op, tuple([arg.sort for arg in args])))) is None:
            _check_arguments(entry, args)
        sort, dimension, constant = overloaded or entry.gives, _common_dimension(args), False
    if sort not in VECTOR | REGION:
        dimension = None
    if dimension is not None and (dimension.wide or (entry.binds and args[0].name in dimension.free)):
        raise SortError(f"the dimension {dimension} must be a constant, and may not depend on an index")
    node, put = object.__new__(_WideTerm), object.__setattr__
    put(node, "sort", sort)
    put(node, "dimension", dimension)
    put(node, "drawn", drawn)
    put(node, "random", drawn or (not constant and any(arg.random for arg in args)))
    return node


def _wide_sort(entry: WideOperator, args: tuple[Term, ...]) -> tuple[Sort, Term | None]:
    extra = len(args) - len(entry.takes)
    if extra < 0 or (extra and not entry.takes_more):
        raise SortError(f"{entry.word} has {len(args)} arguments, but takes {len(entry.takes)}")
    for arg, sort in zip(args, entry.takes + (entry.takes_more or NUMBER,) * extra, strict=True):
        if arg.sort not in sort:
            raise SortError(f"{_quoted(arg)} stands where a {sort.noun} is needed")
    if entry.averages and len(entry.takes) > 1 and args[-1].random:
        raise SortError(f"the round {args[-1]} must be a constant")
    if entry.binds:
        _check_bound_variable(entry, args[0], args[1])
    elif not entry.mixes:
        _common_dimension(args)
        if any(arg.sort in SET | REGION for arg in args) and entry.name in ("member", "proj", "subgrad"):
            _check_lies_in(*[next(arg for arg in args if arg.sort in sort) for sort in (POINT, SET | REGION)])
    if isinstance(entry.gives, int):
        return args[entry.gives].sort, args[entry.gives].dimension
    if entry.gives not in VECTOR | REGION or entry.name in ("reals", "interval", "integers"):
        return entry.gives, None
    return entry.gives, args[1].args[1] if entry.binds else args[-1]


def _check_bound_variable(entry: WideOperator, index: Term, domain: Term) -> None:
    if index.op not in ("var", "vec") or index.indices or index.drawn:
        raise SortError(f"{entry.word} binds a variable, and {_quoted(index)} is none")
    if entry.name == "vector" and (domain.op != "span" or domain.args[0] is not ONE):
        raise SortError("the entries of a vector are numbered from 1, as in vector(a[i] for i in 1..d)")
    _check_lies_in(index, domain)


def _check_lies_in(point: Term, domain: Term) -> None:
    if point.dimension is not domain.dimension:
        kinds = [f"a vector of {each.dimension} entries" if each.dimension else "a number" for each in (point, domain)]
        raise SortError(f"{_quoted(point)} is {kinds[0]}, and a member of {_quoted(domain)} is {kinds[1]}")


def _common_dimension(args: tuple[Term, ...]) -> Term | None:
    vectors = [arg for arg in args if arg.dimension is not None]
    for one, other in zip(vectors, vectors[1:], strict=False):
        if one.dimension is not other.dimension:
            raise SortError(f"{_quoted(one)} has {one.dimension} entries, and {_quoted(other)} has {other.dimension}")
    return vectors[0].dimension if vectors else None


def _is_wide_integer(op: str, args: tuple[Term, ...]) -> bool:
    if op in OPERATORS:
        return all(arg.sort in NUMBER | FORMULA for arg in args) and OPERATORS[op].integer(args)
    if op in ("sum-over", "prod-over"):
        return args[2].sort is NUMBER and args[2].integer
    if op in ("minimiser", "maximiser", "witness"):
        return args[1].sort is SET or args[1].op == "integers"
    return op == "card"


def num(value: Fraction | int) -> Term:
    if not isinstance(value, Fraction | int):
        raise TypeError(f"a number in a term must be exact, not {type(value).__name__}")
    return _number(value)


@lru_cache(maxsize=4096)
def _number(value: Fraction | int) -> Term:
    return Term("num", value=Fraction(value))


def var(name: str, integer: bool = False, drawn: bool = False) -> Term:
    return Term("var", name=name, integer=integer, drawn=drawn)


def at(name: str, *indices: Term, integer: bool = False, drawn: bool = False) -> Term:
    return Term("at", indices, name, integer=integer, drawn=drawn)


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


def is_infinite(end: Term) -> bool:
    return (end.args[0] if end.op == "neg" else end).op == "infinity"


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


def core_of(formula: Term) -> Term:
    """What stands under its ranges and conditions."""
    return core_of(formula.args[-1]) if formula.op in ("forall", "all", "implies") else formula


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

    @property
    def random(self) -> bool:
        return self.body.random


Substitution = Mapping[str, Term | Lambda]


def substitute(term: Term, values: Substitution) -> Term:
    """Replace free names all at once, renaming bound variables to avoid capture. Integers stay integers."""
    if term.free.isdisjoint(values):
        return term
    if term.op in BINDERS or term.op in WIDE_BINDERS:
        index, *outside, body = term.args
        inner = {name: value for name, value in values.items() if name != index.name and name in body.free}
        incoming = frozenset().union(*[value.free for value in inner.values()])
        sizes = tuple([substitute(size, values) for size in index.args])
        if index.name in incoming:
            name = fresh(index.name, incoming | body.free)
            integer = index.integer or term.op in BINDERS
            inner[index.name] = index = Term(index.op, sizes, name, integer=integer)
        elif sizes:
            index = index.with_args(sizes)
        return term.with_args((index, *[substitute(each, values) for each in outside], substitute(body, inner)))
    if term.wide and term.op in WIDE_OPERATORS and WIDE_OPERATORS[term.op].averages:
        _check_constants_stay(term, values)
    args = [substitute(a, values) for a in term.args]
    if term.name and term.name in values:
        return _value_of(term.with_args(args) if term.wide else term, args, values[term.name])
    if term.op == "call" and args[0].op == "lambda" and len(args) == 2:
        return args[0].body.replacing(args[0].index, args[1])
    return term.with_args(args)


def _check_constants_stay(average: Term, values: Substitution) -> None:
    """`E(X[j])` at a random `j` is not `E(X[J])`."""
    for part in subterms(average):
        if part.name in average.free and part.name in values and values[part.name].random and not part.drawn:
            raise SortError(f"{part.name} is a constant in {_quoted(average)}, and its replacement is random")


def _value_of(named: Term, args: list[Term], value: Term | Lambda) -> Term:
    """What a name becomes. A vector and the sequence of its entries have one name, and either replaces both."""
    places, body = value if isinstance(value, Lambda) else ((), value)
    indices = args[: len(named.indices)]
    if named.op == "vec" and body.sort is NUMBER and len(places) == len(indices) + 1:
        coordinate = var(fresh("i", body.free | named.free), integer=True)
        entry = _value_of(at(named.name, *indices, coordinate, integer=named.integer), [*indices, coordinate], value)
        return app("vector", coordinate, app("span", 1, args[-1]), entry)
    is_entry = named.op == "at" and body.sort is VECTOR and len(places) == len(indices) - 1
    if len(places) != len(indices) - is_entry:
        raise SortError(f"{named.name} takes {len(indices)} indices here, and its replacement takes {len(places)}")
    result = substitute(body, {place.name: index for place, index in zip(places, indices, strict=False)})
    if is_entry:
        result = app("entry", result, indices[-1])
    if result.sort is not named.sort or result.dimension is not named.dimension:
        size = f" in {named.dimension} dimensions" if named.dimension else ""
        raise SortError(f"{named.name} is a {named.sort.noun}{size}, and {result} is not")
    if is_infinite(result) or result.op == "family":  # as an end, and in `independent`, they mean more than a name does
        raise SortError(f"{result} cannot take the place of {named.name}")
    if named.integer and not result.integer:
        raise SortError(f"{named.name} is an integer, and {result} need not be")
    if named.op == "set" and not _lies_between(result, named.args[-2:]):
        raise SortError(f"the set {named.name} can be replaced only by a set between the same ends")
    return result


def _lies_between(whole: Term, ends: tuple[Term, ...]) -> bool:
    if whole.op == "if":
        return all(_lies_between(branch, ends) for branch in whole.args[1:])
    return _lies_between(whole.domain, ends) if whole.op == "filter" else whole.args[-2:] == ends
