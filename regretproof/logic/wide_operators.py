"""The operators of the wide language: vectors, sets, functions, probability, calculus, growth. This file is trusted.

The table gives each its arguments. kernel/domain.py says where it has a value, and the lowering and the kernel's
laws say what that value is. The operators of operators.py are called the *core*.
"""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass

from regretproof.logic.operators import Sort

FORMULA, NUMBER = Sort.FORMULA, Sort.NUMBER
VECTOR, SET, REGION, FUNCTION, ROW = Sort.VECTOR, Sort.SET, Sort.REGION, Sort.FUNCTION, Sort.ROW
POINT = NUMBER | VECTOR
DOMAIN = SET | REGION
OBJECT = POINT | SET | FUNCTION | ROW  # what can be random


@dataclass(frozen=True)
class WideOperator:
    name: str
    takes: tuple[Sort, ...]
    gives: Sort | int  # a number is the place of the argument whose sort and dimension it has
    _: KW_ONLY
    takes_more: Sort | None = None
    written: str = ""  # its word in the plain syntax, if that is not its name
    binds: bool = False  # its arguments are a variable, the domain that it runs over, and a body
    named: bool = False  # its arguments are the name's indices, and then those of `takes`
    mixes: bool = False  # its arguments may differ in dimension
    averages: bool = False  # it reads its arguments at every outcome, so that a constant in them must stay one
    constant: bool = False  # it is the same at every outcome

    @property
    def word(self) -> str:
        return self.written or self.name


def _name(name: str, takes: tuple[Sort, ...], gives: Sort) -> WideOperator:
    return WideOperator(name, takes, gives, takes_more=NUMBER, named=True)


def _binder(name: str, domain: Sort, body: Sort, gives: Sort | int, written: str = "") -> WideOperator:
    return WideOperator(name, (POINT, domain, body), gives, binds=True, written=written)


def _average(name: str, takes: tuple[Sort, ...], gives: Sort | int, more: Sort | None = None) -> WideOperator:
    return WideOperator(name, takes, gives, takes_more=more, mixes=True, averages=True, constant=True)


def _conditional(word: str, takes: Sort, gives: Sort | int) -> WideOperator:
    """Its second argument is the number of rounds that are given."""
    return WideOperator(f"{word}-given", (takes, NUMBER), gives, written=word, averages=True)


# A vector is a sequence with a written dimension. Only `entry` reads past that, where it is undefined.
_VECTORS = (
    _name("vec", (NUMBER,), VECTOR),  # the entries x[..., i] for i from 1 to the dimension
    WideOperator("origin", (NUMBER,), VECTOR),
    _binder("vector", SET, NUMBER, VECTOR),  # over a span from 1
    WideOperator("entry", (VECTOR, NUMBER), NUMBER),
    WideOperator("dot", (VECTOR, VECTOR), NUMBER),
    WideOperator("norm", (VECTOR,), NUMBER),
    WideOperator("norm-1", (VECTOR,), NUMBER),
    WideOperator("norm-inf", (VECTOR,), NUMBER),
)

_SETS = (
    _name("set", (NUMBER, NUMBER), SET),  # some of the integers between these two ends
    WideOperator("span", (NUMBER, NUMBER), SET),  # all of them
    _binder("filter", DOMAIN, FORMULA, 1),
    WideOperator("member", (POINT, DOMAIN), FORMULA),
    WideOperator("subset", (SET, SET), FORMULA),
    WideOperator("card", (SET,), NUMBER),
    _binder("sum-over", SET, POINT, 2, "sum"),
    _binder("prod-over", SET, NUMBER, NUMBER, "prod"),
)

# A region is a set of points: of numbers if it has no dimension, and otherwise of vectors.
_REGIONS = (
    _name("region", (NUMBER,), REGION),
    WideOperator("reals", (), REGION),
    WideOperator("space", (NUMBER,), REGION, written="reals"),
    WideOperator("simplex", (NUMBER,), REGION),
    WideOperator("interval", (NUMBER, NUMBER), REGION),  # closed at each finite end
    WideOperator("integers", (NUMBER, NUMBER), REGION),
    WideOperator("infinity", (), NUMBER, written="inf"),  # it and its negative stand only as ends of the last two
    _binder("all", DOMAIN, FORMULA, FORMULA),
    _binder("witness", REGION, FORMULA, 0),  # a point of the region at which the formula fails, if there is one
    _binder("least", DOMAIN, NUMBER, NUMBER, "min"),
    _binder("greatest", DOMAIN, NUMBER, NUMBER, "max"),
    _binder("minimiser", DOMAIN, NUMBER, 0, "argmin"),  # the lowest in a set, and any in a region
    _binder("maximiser", DOMAIN, NUMBER, 0, "argmax"),
    _binder("inf", REGION, NUMBER, NUMBER),
    _binder("sup", REGION, NUMBER, NUMBER),
    # That an expectation, a subgradient, an extreme, a derivative, an integral or a series has a value.
    WideOperator("exists", (POINT,), FORMULA),
)

_FUNCTIONS = (
    _name("fn", (), FUNCTION),
    _binder("lambda", REGION, NUMBER, FUNCTION),  # over all numbers, or all vectors of a dimension
    WideOperator("call", (FUNCTION, POINT), NUMBER, takes_more=POINT, mixes=True),
    WideOperator("function", (FUNCTION,), FORMULA),
    WideOperator("convex", (FUNCTION, REGION), FORMULA),
    WideOperator("concave", (FUNCTION, REGION), FORMULA),
    WideOperator("differentiable", (FUNCTION, REGION), FORMULA),
    WideOperator("smooth", (FUNCTION, NUMBER, REGION), FORMULA),
    WideOperator("lipschitz", (FUNCTION, NUMBER, REGION), FORMULA),
    WideOperator("strongly_convex", (FUNCTION, NUMBER, REGION), FORMULA),
    WideOperator("strongly_convex-1", (FUNCTION, NUMBER, REGION), FORMULA, written="strongly_convex"),
    WideOperator("convex_set", (REGION,), FORMULA),
    WideOperator("grad", (FUNCTION, POINT), 1),
    WideOperator("subgrad", (FUNCTION, POINT, REGION), 1, written="grad"),  # any one, relative to the region
    WideOperator("proj", (REGION, POINT), 1),
)

_PROBABILITY = (
    _average("E", (POINT,), 0),
    _average("Pr", (FORMULA,), NUMBER),
    _average("Var", (NUMBER,), NUMBER),
    _average("surely", (FORMULA,), FORMULA),  # with probability 1
    _conditional("E", POINT, 0),
    _conditional("Pr", FORMULA, NUMBER),
    _conditional("Var", NUMBER, NUMBER),
    _name("row", (), ROW),  # all the entries that begin with these indices
    _binder("family", SET, OBJECT, ROW),
    _average("random", (OBJECT,), FORMULA, OBJECT),
    _average("independent", (OBJECT,), FORMULA, OBJECT),  # each member of a family counts as an argument
    _average("known", (OBJECT, NUMBER), FORMULA),
    _average("fresh", (OBJECT, NUMBER), FORMULA),
    _average("draw", (NUMBER, VECTOR, NUMBER), FORMULA),  # A ~ p, and the round
    _average("finite-space", (), FORMULA),  # that there are finitely many outcomes. No user can write it
)

_CALCULUS = (
    _binder("diff", NUMBER, NUMBER, NUMBER),  # in place of a domain, the number at which it is taken
    _binder("integral", REGION, NUMBER, NUMBER),  # over an interval
    _binder("series", REGION, NUMBER, NUMBER, "sum"),  # over integers
)

EXPECTATIONS = ("E", "Var", "E-given", "Var-given")  # they may fail to exist, which a chance cannot
ORDERS = ("O", "Omega", "Theta", "o")
_GROWTH = (
    *[WideOperator(order, (NUMBER,), NUMBER) for order in ORDERS],
    WideOperator("eventually", (FORMULA, NUMBER), FORMULA),  # as this variable tends to infinity
    WideOperator("growth", (FORMULA,), FORMULA, takes_more=ROW),  # a whole claim, and the names that it fixes
)

WIDE_OPERATORS = {
    entry.name: entry for entry in (*_VECTORS, *_SETS, *_REGIONS, *_FUNCTIONS, *_PROBABILITY, *_CALCULUS, *_GROWTH)
}

# What the core's operators also take, and then give.
OVERLOADS: dict[tuple[str, tuple[Sort, ...]], Sort] = {
    **{(op, (VECTOR, VECTOR)): VECTOR for op in "+-"},
    ("neg", (VECTOR,)): VECTOR,
    ("*", (NUMBER, VECTOR)): VECTOR,
    **{(op, (VECTOR, NUMBER)): VECTOR for op in "*/"},
    ("sum", (NUMBER, NUMBER, NUMBER, VECTOR)): VECTOR,
    **{("if", (FORMULA, sort, sort)): sort for sort in (VECTOR, SET)},
    **{(op, (sort, sort)): FORMULA for op in ("=", "!=") for sort in (VECTOR, SET)},
}
