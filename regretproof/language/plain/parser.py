"""The plain statement syntax, read into terms. Text is never evaluated."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable
from fractions import Fraction
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, cast

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from regretproof.errors import InputError
from regretproof.language.plain.declare import MAX_DEPTH, check_names, declare
from regretproof.logic.operators import OPERATORS, Syntax, written_as
from regretproof.logic.statement import Statement
from regretproof.logic.terms import FORMULAS, Range, SortError, Term, app, at, num, quantified, var

MAX_LENGTH = 10_000
MAX_DIGITS = 1_000

_SIGNS = str.maketrans(
    {"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*"}
    | {"∈": " in ", "π": " pi ", "\ufeff": " ", "\u200b": " "}
)
_RAISED = re.compile("[⁰¹²³⁴-⁹]+")
_MAX_QUOTED, _QUOTED_START = 200, 60  # characters: of a longer text, a message quotes the start

_CONSTANTS = {entry.word: entry for entry in written_as(Syntax.CONSTANT)}
_FUNCTIONS = {entry.word: entry for entry in written_as(Syntax.FUNCTION)} | {"ln": OPERATORS["log"]}
_BIG_OPERATORS = {entry.word: entry for entry in written_as(Syntax.BIG)}


@v_args(inline=True)
class _TermBuilder(Transformer[Token, Term]):
    """One method for each rule of statements.lark."""

    def number(self, token: Token) -> Term:
        digits, _, exponent = token.lower().partition("e")
        if len(digits) > MAX_DIGITS or len(exponent) > len(f"-{MAX_DIGITS}") or abs(int(exponent or 0)) > MAX_DIGITS:
            raise InputError(f"column {token.column}: a number may have at most {MAX_DIGITS} digits")
        return num(Fraction(token))

    def name(self, token: Token) -> Term:
        if token in _FUNCTIONS and _FUNCTIONS[token].reserved:
            raise InputError(f"column {token.column}: {token} is a function; write {token}(...)")
        return app(_CONSTANTS[token].name) if token in _CONSTANTS else var(str(token))

    def entry(self, token: Token, *indices: Term) -> Term:
        return at(str(token), *indices)

    def call(self, token: Token, *args: Term) -> Term:
        place, function = f"column {token.column}", _FUNCTIONS.get(token)
        if function and function.sorts(len(args)):
            return app(function.name, *args)
        if token in _BIG_OPERATORS:
            raise InputError(f"{place}: {token} needs a range, as in {token}(A[j] for j in 1..N)")
        if function:
            wanted = "one argument" if len(function.takes) == 1 else f"{len(function.takes)} arguments"
            raise InputError(f"{place}: {token} takes {wanted}, not {len(args)}")
        advice = f"write {token}*(...) for a product, {token}[...] for an entry"
        raise InputError(f"{place}: {token} is no function; {advice}")

    def big(self, token: Token, body: Term, *ranges: Range) -> Term:
        if token not in _BIG_OPERATORS or (token in ("argmax", "argmin") and len(ranges) > 1):
            raise InputError(f"column {token.column}: {token} cannot run over this range; sum, prod, max and min can")
        return quantified(ranges, body, _BIG_OPERATORS[token].name)

    def range(self, token: Token, first: Term, last: Term) -> Range:
        if self.name(token).op != "var":
            raise InputError(f"column {token.column}: {token} is a constant and cannot be an index")
        return var(str(token), integer=True), first, last

    def forall(self, body: Term, *ranges: Range) -> Term:
        return quantified(ranges, body)

    def chain(self, *parts: Any) -> Term:
        sides, signs = parts[::2], parts[1::2]
        links = [app(sign.replace("==", "="), *pair) for sign, pair in zip(signs, pairwise(sides), strict=True)]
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
    return Lark.open_from_package(__name__, "statements.lark", parser="lalr", lexer="basic", transformer=_TermBuilder())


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
        return cast(Term, _grammar().parse(text))
    except UnexpectedCharacters as error:
        advice = " (this is the plain syntax, not LaTeX)" if error.char == "\\" else ""
        raise InputError(f"column {error.column}: cannot read {error.char!r}{advice}") from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            unclosed = text.count("(") + text.count("[") > text.count(")") + text.count("]")
            advice = "; it lacks a closing bracket" if unclosed else ""
            raise InputError(f"the text ends too early{advice}") from None
        advice = "; a product needs *" if error.token.type in ("NAME", "NUMBER", "LPAR") else ""
        raise InputError(f"column {error.column}: did not expect {str(error.token)!r}{advice}") from None


def _parse(text: str, ints: Collection[str], formula: bool) -> Term:
    try:
        term = declare(_read(text), ints)
        if (term.op in FORMULAS) != formula:
            raise InputError("expected a relation such as a <= b" if formula else "expected a term, not a relation")
    except (InputError, SortError) as error:
        quoted = text if len(text) <= _MAX_QUOTED else text[:_QUOTED_START] + "..."
        raise InputError(f"in {quoted!r}: {error}") from None
    return term


def parse_formula(text: str, ints: Collection[str] = ()) -> Term:
    return _parse(text, ints, formula=True)


def parse_term(text: str, ints: Collection[str] = ()) -> Term:
    return _parse(text, ints, formula=False)


def parse_statement(claim: str, given: Iterable[str] = (), ints: Collection[str] = ()) -> Statement:
    statement = Statement(parse_formula(claim, ints), tuple(parse_formula(text, ints) for text in given))
    check_names([statement.claim, *statement.hypotheses])
    return statement
