"""The operator table: each operator's arguments, its domain and its meaning. This file is trusted.

A term can be built only from an operator of this table, with arguments that fit its entry.
docs/extending-operators.md shows how to add one.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, Flag, auto
from fractions import Fraction
from typing import Any

# Terms are built on this table, so it cannot import them. Its functions are handed `app`, which applies an operator.
App = Callable[..., Any]


class Sort(Flag):
    NUMBER = auto()
    FORMULA = auto()
    # Only the terms of wide_operators.py have these.
    VECTOR = auto()
    SET = auto()
    REGION = auto()
    FUNCTION = auto()
    ROW = auto()

    @property
    def noun(self) -> str:
        """As messages call it."""
        nouns = {"FORMULA": "relation", "SET": "set of integers", "REGION": "set of points", "ROW": "sequence"}
        return " or a ".join(nouns.get(str(each.name), str(each.name).lower()) for each in self)


NUMBER, FORMULA = Sort.NUMBER, Sort.FORMULA


class Syntax(Enum):
    """How the plain syntax writes an operator."""

    CONSTANT = auto()  # pi
    FUNCTION = auto()  # log(x)
    BIG = auto()  # sum(body for index in first..last)
    RELATION = auto()  # a <= b, which may be chained
    SPECIAL = auto()  # by a rule of its own in the grammar and the printer


def _never(args: Sequence[Any]) -> bool:
    return False


def _always(args: Sequence[Any]) -> bool:
    return True


def _if_all_are(args: Sequence[Any]) -> bool:
    return all(arg.integer for arg in args)


def _if_the_body_is(args: Sequence[Any]) -> bool:
    *_, body = args
    return bool(body.integer)


@dataclass(frozen=True)
class Operator:
    name: str
    syntax: Syntax
    takes: tuple[Sort, ...]
    gives: Sort
    _: KW_ONLY
    # From `app` and the arguments, the conditions for a value, given that the arguments have one.
    domain: Callable[..., list[Any]]

    # The meaning is one or more of these three.
    definition: Callable[..., Any] | None = None  # from `app` and the arguments, an equal term in other operators
    axioms: Mapping[str, str] = field(default_factory=dict)  # a, b, c, d and k are integers, and f is any sequence
    built_in: bool = False  # the normal form and the kernel's rules know it

    takes_more: Sort | None = None  # any number of further arguments
    or_takes: tuple[Sort, ...] | None = None
    binds: bool = False  # its arguments are a variable, that variable's first and last value, and a body
    # From the arguments, whether the value is an integer. It must be one outside the domain too.
    integer: Callable[[Sequence[Any]], bool] = _never
    written: str = ""  # its word in the plain syntax, if that is not its name
    reserved: bool = False  # no variable may have its name. For a new operator this would break users' files

    def __post_init__(self) -> None:
        if not (self.definition or self.axioms or self.built_in):
            raise TypeError(f"{self.name} needs a definition or axioms")

    @property
    def word(self) -> str:
        return self.written or self.name

    def sorts(self, count: int) -> tuple[Sort, ...] | None:
        """The sorts of `count` arguments, or None if it does not take so many."""
        if self.takes_more and count > len(self.takes):
            return self.takes + (self.takes_more,) * (count - len(self.takes))
        return self.takes if count == len(self.takes) else None


def everywhere(app: App, *args: Any) -> list[Any]:
    return []


def _whole(app: App, x: Any) -> list[Any]:
    return [] if x.integer else [app("=", app("floor", x), x)]


def _natural(app: App, x: Any) -> list[Any]:
    return [app(">=", x, 0), *_whole(app, x)]


def _positive(app: App, x: Any) -> list[Any]:
    return [app(">", x, 0)]


def _not_empty(app: App, index: Any, first: Any, last: Any, body: Any) -> list[Any]:
    return [app("<=", first if first.integer else app("ceil", first), last)]


def _power_domain(app: App, base: Any, exponent: Any) -> list[Any]:
    whole_power = app("or", app(">=", exponent, 0), app("!=", base, 0))
    if not exponent.integer:
        whole_power = app("and", *_whole(app, exponent), whole_power)
    return [app("or", app(">", base, 0), app("and", app(">=", base, 0), app(">", exponent, 0)), whole_power)]


def _is_natural_power_of_integer(args: Sequence[Any]) -> bool:
    base, exponent = args
    return bool(base.integer and exponent.op == "num" and exponent.integer and exponent.value >= 0)


def _body_at(extreme: str) -> Callable[..., Any]:
    return lambda app, index, first, last, body: body.replacing(index, app(extreme, index, first, last, body))


def _function(name: str, arity: int, **entry: Any) -> Operator:
    return Operator(name, Syntax.FUNCTION, (NUMBER,) * arity, NUMBER, **entry)


def _big(name: str, **entry: Any) -> Operator:
    return Operator(name, Syntax.BIG, (NUMBER,) * 4, NUMBER, binds=True, **entry)


def _relation(name: str, **entry: Any) -> Operator:
    return Operator(name, Syntax.RELATION, (NUMBER, NUMBER), FORMULA, built_in=True, **entry)


def _special(name: str, takes: tuple[Sort, ...], gives: Sort, **entry: Any) -> Operator:
    return Operator(name, Syntax.SPECIAL, takes, gives, **entry)


_LEAVES = (
    _special("num", (), NUMBER, domain=everywhere, built_in=True),
    _special("var", (), NUMBER, domain=everywhere, built_in=True),
    _special("at", (NUMBER,), NUMBER, takes_more=NUMBER, domain=everywhere, built_in=True),  # a sequence at indices
    Operator("e", Syntax.CONSTANT, (), NUMBER, domain=everywhere, definition=lambda app: app("exp", 1)),
    Operator("pi", Syntax.CONSTANT, (), NUMBER, domain=everywhere, built_in=True),
)

_ARITHMETIC = (
    _special("+", (NUMBER, NUMBER), NUMBER, domain=everywhere, built_in=True, integer=_if_all_are),
    _special("-", (NUMBER, NUMBER), NUMBER, domain=everywhere, built_in=True, integer=_if_all_are),
    _special("*", (NUMBER, NUMBER), NUMBER, domain=everywhere, built_in=True, integer=_if_all_are),
    _special(
        "neg", (NUMBER,), NUMBER, domain=everywhere, definition=lambda app, x: app("*", -1, x), integer=_if_all_are
    ),
    _special(
        "/",
        (NUMBER, NUMBER),
        NUMBER,
        domain=lambda app, _, divisor: [app("!=", divisor, 0)],
        built_in=True,
        axioms={"inverse": "x != 0 implies x * (1/x) = 1"},
    ),
    _special(
        "^",
        (NUMBER, NUMBER),
        NUMBER,
        domain=_power_domain,
        built_in=True,
        axioms={
            "power-exp": "x > 0 implies x^y = exp(y * log(x))",
            "power-zero": "y > 0 implies 0^y = 0",
            "power-sign": "x >= 0 and y >= 0 implies x^y >= 0",
            "power-product": "x >= 0 and z >= 0 and y > 0 implies (x*z)^y = x^y * z^y",
            "power-power": "x >= 0 and y > 0 and z > 0 implies (x^y)^z = x^(y*z)",
            "power-step": "k >= 1 implies x^k = x * x^(k-1)",
            "power-integer": "k >= 0 implies floor(a^k) = a^k",
        },
        integer=_is_natural_power_of_integer,
    ),
    _special(
        "if",  # condition, then, else
        (FORMULA, NUMBER, NUMBER),
        NUMBER,
        domain=everywhere,
        built_in=True,
        integer=lambda args: _if_all_are(args[1:]),
    ),
)

_FUNCTIONS = (
    _function(
        "exp",
        1,
        domain=everywhere,
        built_in=True,
        axioms={
            "exp-tangent": "exp(x) >= 1 + x and (x != 0 implies exp(x) > 1 + x)",
            "exp-order": "(x <= y implies exp(x) <= exp(y)) and (x < y implies exp(x) < exp(y))",
        },
        reserved=True,
    ),
    _function(
        "log",
        1,
        domain=_positive,
        built_in=True,
        axioms={
            "exp-log": "x > 0 implies exp(log(x)) = x",
            "log-exp": "log(exp(x)) = x",
            "log-product": "x > 0 and y > 0 implies log(x*y) = log(x) + log(y)",
            "log-tangent": "x > 0 implies log(x) <= x - 1 and (x != 1 implies log(x) < x - 1)",
            "log-order": "(0 < x <= y implies log(x) <= log(y)) and (0 < x < y implies log(x) < log(y))",
        },
        reserved=True,
    ),
    _function("log2", 1, domain=_positive, definition=lambda app, x: app("log", x) / app("log", 2), reserved=True),
    _function(
        "sqrt",
        1,
        domain=lambda app, x: [app(">=", x, 0)],
        definition=lambda app, x: x ** Fraction(1, 2),
        reserved=True,
    ),
    _function(
        "cosh", 1, domain=everywhere, definition=lambda app, x: (app("exp", x) + app("exp", -x)) / 2, reserved=True
    ),
    _function(
        "sinh", 1, domain=everywhere, definition=lambda app, x: (app("exp", x) - app("exp", -x)) / 2, reserved=True
    ),
    _function("tanh", 1, domain=everywhere, definition=lambda app, x: app("sinh", x) / app("cosh", x), reserved=True),
    _function(
        "abs", 1, domain=everywhere, definition=lambda app, x: app("max", x, -x), integer=_if_all_are, reserved=True
    ),
    _function(
        "floor",
        1,
        domain=everywhere,
        built_in=True,
        axioms={"floor": "floor(x) <= x < floor(x) + 1"},
        integer=_always,
        reserved=True,
    ),
    _function(
        "ceil", 1, domain=everywhere, definition=lambda app, x: -app("floor", -x), integer=_always, reserved=True
    ),
    _function(
        "factorial",
        1,
        domain=_natural,
        axioms={"factorial": "k >= 0 implies factorial(k) = prod(j for j in 1..k)"},
        reserved=True,
    ),
    _function(
        "binom",
        2,
        domain=lambda app, n, k: [*_natural(app, n), *_whole(app, k)],
        definition=lambda app, n, k: app(
            "if",
            app("and", app("<=", 0, k), app("<=", k, n)),
            app("factorial", n) / (app("factorial", k) * app("factorial", n - k)),
            0,
        ),
    ),
    _function("max", 2, takes_more=NUMBER, domain=everywhere, built_in=True, integer=_if_all_are),
    _function(
        "min",
        2,
        takes_more=NUMBER,
        domain=everywhere,
        definition=lambda app, *args: -app("max", *[-x for x in args]),
        integer=_if_all_are,
    ),
)

_BIG_OPERATORS = (
    _big(
        "sum",
        domain=everywhere,
        built_in=True,
        axioms={
            "sum-empty": "b < a implies sum(f[j] for j in a..b) = 0",
            "sum-step": "a <= b implies sum(f[j] for j in a..b) = sum(f[j] for j in a..b-1) + f[b]",
            "sum-count": "a <= b + 1 implies sum(1 for j in a..b) = b - a + 1",
            "sum-split": "a <= k + 1 <= b + 1 implies "
            "sum(f[j] for j in a..b) = sum(f[j] for j in a..k) + sum(f[j] for j in k+1..b)",
            "sum-telescope": "a <= b + 1 implies sum(f[j+1] - f[j] for j in a..b) = f[b+1] - f[a]",
            "sum-swap": "sum(f[i, j] for i in a..b for j in c..d) = sum(f[i, j] for j in c..d for i in a..b)",
            "sum-sign": "(f[j] >= 0 for j in a..b) implies sum(f[j] for j in a..b) >= 0",
            "sum-member": "(f[j] >= 0 for j in a..b) and a <= k <= b implies sum(f[j] for j in a..b) >= f[k]",
            "sum-witness": "sum(f[j] for j in a..b) > 0 implies a <= b and max(f[j] for j in a..b) > 0",
        },
        integer=_if_the_body_is,
    ),
    _big(
        "prod",
        domain=everywhere,
        axioms={
            "prod-empty": "b < a implies prod(f[j] for j in a..b) = 1",
            "prod-step": "a <= b implies prod(f[j] for j in a..b) = prod(f[j] for j in a..b-1) * f[b]",
            "prod-sign": "(f[j] >= 0 for j in a..b) implies prod(f[j] for j in a..b) >= 0",
            "prod-exp": "(f[j] > 0 for j in a..b) implies prod(f[j] for j in a..b) = exp(sum(log(f[j]) for j in a..b))",
        },
        integer=_if_the_body_is,
    ),
    _big("bigmax", written="max", domain=_not_empty, definition=_body_at("argmax")),
    _big("bigmin", written="min", domain=_not_empty, definition=_body_at("argmin")),
    _big(
        "argmax",  # the lowest index that attains the maximum
        domain=_not_empty,
        axioms={
            "argmax-range": "a <= b implies a <= argmax(f[j] for j in a..b) <= b",
            "argmax-bound": "a <= k <= b implies f[k] <= max(f[j] for j in a..b)",
            "argmax-first": "a <= k < argmax(f[j] for j in a..b) implies f[k] < max(f[j] for j in a..b)",
        },
        integer=_always,
    ),
    _big(
        "argmin",
        domain=_not_empty,
        definition=lambda app, index, first, last, body: app("argmax", index, first, last, -body),
        integer=_always,
    ),
)

_FORMULAS = (
    _relation("<=", domain=everywhere),
    _relation("<", domain=everywhere),
    _relation(">=", domain=everywhere),
    _relation(">", domain=everywhere),
    _relation("=", domain=everywhere, or_takes=(FORMULA, FORMULA)),  # the kernel rewrites with equivalences too
    _relation("!=", domain=everywhere),
    _special("in", (NUMBER, NUMBER), FORMULA, takes_more=NUMBER, domain=everywhere, built_in=True),  # x, then the set
    _special("true", (), FORMULA, domain=everywhere, built_in=True),
    _special("false", (), FORMULA, domain=everywhere, built_in=True),
    _special("not", (FORMULA,), FORMULA, domain=everywhere, built_in=True),
    _special("and", (), FORMULA, takes_more=FORMULA, domain=everywhere, built_in=True),
    _special("or", (), FORMULA, takes_more=FORMULA, domain=everywhere, built_in=True),
    _special("implies", (FORMULA, FORMULA), FORMULA, domain=everywhere, built_in=True),
    _special("forall", (NUMBER, NUMBER, NUMBER, FORMULA), FORMULA, binds=True, domain=everywhere, built_in=True),
)

OPERATORS = {entry.name: entry for entry in (*_LEAVES, *_ARITHMETIC, *_FUNCTIONS, *_BIG_OPERATORS, *_FORMULAS)}


def written_as(syntax: Syntax) -> list[Operator]:
    return [entry for entry in OPERATORS.values() if entry.syntax is syntax]
