"""The plain statement syntax, read into terms. Text is never evaluated."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable
from fractions import Fraction
from functools import cache
from itertools import accumulate
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from regretproof.errors import InputError
from regretproof.language.plain.declare import MAX_DEPTH, check_names, declare
from regretproof.logic.statement import Statement
from regretproof.logic.terms import FORMULAS, FUNCTIONS, Range, Term, app, at, num, quantified, var

MAX_LENGTH = 10_000
MAX_DIGITS = 1_000

_SIGNS = str.maketrans(
    {"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*"}
    | {"∈": " in ", "π": " pi ", "\ufeff": " ", "\u200b": " "}
)
_RAISED = re.compile("[⁰¹²³⁴-⁹]+")
_BIG = {"sum": "sum", "prod": "prod", "max": "bigmax", "min": "bigmin", "argmax": "argmax", "argmin": "argmin"}


@v_args(inline=True)
class _Build(Transformer[Token, Term]):
    def number(self, token: Token) -> Term:
        digits, _, exponent = token.lower().partition("e")
        if len(digits) > MAX_DIGITS or len(exponent) > 5 or abs(int(exponent or 0)) > MAX_DIGITS:
            raise InputError(f"column {token.column}: a number may have at most {MAX_DIGITS} digits")
        return num(Fraction(token))

    def name(self, token: Token) -> Term:
        if token in FUNCTIONS or token == "ln":
            raise InputError(f"column {token.column}: {token} is a function; write {token}(...)")
        return app(str(token)) if token in ("e", "pi") else var(str(token))

    def entry(self, token: Token, *indices: Term) -> Term:
        return at(str(token), *indices)

    def call(self, token: Token, *args: Term) -> Term:
        name, place = "log" if token == "ln" else str(token), f"column {token.column}"
        if name in FUNCTIONS and len(args) != 1:
            raise InputError(f"{place}: {token} takes one argument, not {len(args)}")
        if name in FUNCTIONS or (name in ("min", "max") and len(args) > 1):
            return app(name, *args)
        if name in _BIG:
            raise InputError(f"{place}: {name} needs a range, as in {name}(A[j] for j in 1..N)")
        raise InputError(f"{place}: {name} is no function; write {name}*(...) for a product, {name}[...] for an entry")

    def big(self, token: Token, body: Term, *ranges: Range) -> Term:
        if token not in _BIG or (token.startswith("arg") and len(ranges) > 1):
            raise InputError(f"column {token.column}: {token} cannot run over this range; sum, prod, max and min can")
        return quantified(ranges, body, _BIG[token])

    def range(self, token: Token, first: Term, last: Term) -> Range:
        if self.name(token).op != "var":
            raise InputError(f"column {token.column}: {token} is a constant and cannot be an index")
        return var(str(token), integer=True), first, last

    def forall(self, body: Term, *ranges: Range) -> Term:
        return quantified(ranges, body)

    def chain(self, *parts: Any) -> Term:
        links = [app(parts[i].replace("==", "="), parts[i - 1], parts[i + 1]) for i in range(1, len(parts), 2)]
        return app("and", *links) if len(links) > 1 else links[0]

    def binary(self, left: Term, sign: Token, right: Term) -> Term:
        return app(str(sign), left, right)

    def power(self, base: Term, exponent: Term) -> Term:
        return base**exponent

    def minus(self, _: Token, term: Term) -> Term:
        return -term

    def plus(self, _: Token, term: Term) -> Term:
        return term

    def member(self, *args: Term) -> Term:
        return app("in", *args)

    def choice(self, then: Term, condition: Term, otherwise: Term) -> Term:
        return app("if", condition, then, otherwise)

    def implication(self, condition: Term, formula: Term) -> Term:
        return app("implies", condition, formula)

    def disjunction(self, *args: Term) -> Term:
        return app("or", *args)

    def conjunction(self, *args: Term) -> Term:
        return app("and", *args)

    def deny(self, formula: Term) -> Term:
        return app("not", formula)


@cache
def _grammar() -> Lark:
    return Lark.open_from_package(__name__, "statements.lark", parser="lalr", lexer="basic", transformer=_Build())


def _read(text: str) -> Term:
    if len(text) > MAX_LENGTH:
        raise InputError(f"a statement may have at most {MAX_LENGTH} characters, and this has {len(text)}")
    if max(accumulate((c in "([") - (c in ")]") for c in text), default=0) > MAX_DEPTH:
        raise InputError(f"brackets may nest at most {MAX_DEPTH} deep")
    if "..." in text:  # or else 1...5 would end at .5
        raise InputError(f"column {text.index('...') + 1}: a range has two dots, as in sum(A[j] for j in 1..N)")
    text = _RAISED.sub(lambda digits: f"^{unicodedata.normalize('NFKC', digits[0])} ", text.translate(_SIGNS))
    if odd := [c for c in text if unicodedata.decomposition(c).startswith(("<super>", "<fraction>"))]:
        raise InputError(f"cannot read {odd[0]!r}; write a power with ^ and a fraction with /")
    try:
        term: Any = _grammar().parse(text)
    except UnexpectedCharacters as error:
        advice = " (this is the plain syntax, not LaTeX)" if error.char == "\\" else ""
        raise InputError(f"column {error.column}: cannot read {error.char!r}{advice}") from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            missing = (
                "a closing bracket" if text.count("(") + text.count("[") > text.count(")") + text.count("]") else ""
            )
            raise InputError(f"the text ends too early{missing and '; it lacks ' + missing}") from None
        advice = "; a product needs *" if error.token.type in ("NAME", "NUMBER", "LPAR") else ""
        raise InputError(f"column {error.column}: did not expect {str(error.token)!r}{advice}") from None
    return term  # type: ignore[no-any-return]


def _parse(text: str, ints: Collection[str], formula: bool) -> Term:
    try:
        term = declare(_read(text), ints)
        if (term.op in FORMULAS) != formula:
            raise InputError("expected a relation such as a <= b" if formula else "expected a term, not a relation")
    except InputError as error:
        raise InputError(f"in {text if len(text) <= 200 else text[:60] + '...'!r}: {error}") from None
    return term


def parse_formula(text: str, ints: Collection[str] = ()) -> Term:
    return _parse(text, ints, formula=True)


def parse_term(text: str, ints: Collection[str] = ()) -> Term:
    return _parse(text, ints, formula=False)


def parse_statement(claim: str, given: Iterable[str] = (), ints: Collection[str] = ()) -> Statement:
    statement = Statement(parse_formula(claim, ints), tuple(parse_formula(text, ints) for text in given))
    check_names([statement.claim, *statement.hypotheses])
    return statement
