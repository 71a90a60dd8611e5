"""Text in the plain syntax, read into a tree of phrases. It is never evaluated, and names mean nothing yet."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import Any, cast

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from regretproof.errors import InputError
from regretproof.language.plain.declare import MAX_DEPTH, MAX_SIZE, TOO_DEEP, TOO_LONG

MAX_LENGTH = 10_000

_SIGNS = str.maketrans(
    {"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*"}
    | {"∈": " in ", "π": " pi ", "\ufeff": " ", "\u200b": " ", "∼": "~", "∞": " inf ", "→": "->"}
)
_RAISED = re.compile("[⁰¹²³⁴-⁹]+")
_FIXING = re.compile(r"(?<=\S)\s+fixing\s+([^\W\d]\w*(?:\s*,\s*[^\W\d]\w*)*)\s*$")
_LIMIT = re.compile(r"(?<=\S)\s+as\s+([^\W\d]\w*)\s*->\s*inf\s*$")


@dataclass(slots=True, eq=False)
class Phrase:
    """A node of the tree. Its kind is an operator of the core, a rule of statements.lark, or `for`.

    A `name` has its indices as parts, and a `call` has a name and then the arguments. A `for` has a domain and a body,
    and its variable as its word. The domain may be a `filter`, which has a domain and a condition.
    """

    kind: str
    parts: tuple[Phrase, ...] = ()
    word: str = ""
    column: int = 0
    depth: int = field(init=False)
    size: int = field(init=False)  # the middle of a chain counts twice, as it will in the term

    def __post_init__(self) -> None:
        self.depth = 1 + max([part.depth for part in self.parts], default=0)
        self.size = 1 + sum([part.size for part in self.parts])
        # A call is two phrases. `declare` applies the limits themselves.
        if self.depth > 2 * MAX_DEPTH:
            raise InputError(TOO_DEEP)
        if self.size > 2 * MAX_SIZE:
            raise InputError(TOO_LONG)

    def is_name(self, word: str) -> bool:
        return self.kind == "name" and self.word == word and not self.parts

    @property
    def function(self) -> str:
        """The word before the round bracket, if this is a call."""
        return self.parts[0].word if self.kind == "call" else ""

    def walk(self) -> Iterator[Phrase]:
        stack = [self]
        while stack:
            yield (phrase := stack.pop())
            stack += reversed(phrase.parts)


_Range = tuple[Token, Phrase]


@v_args(inline=True)
class _PhraseBuilder(Transformer[Token, Phrase]):
    """One method for each rule of statements.lark."""

    def number(self, token: Token) -> Phrase:
        return Phrase("number", (), str(token), token.column or 0)

    def name(self, token: Token, indices: tuple[Phrase, ...] = ()) -> Phrase:
        return Phrase("name", indices, str(token), token.column or 0)

    entry = name

    def indices(self, *parts: Phrase) -> tuple[Phrase, ...]:
        return parts

    arguments = indices

    def call(self, token: Token, *lists: tuple[Phrase, ...]) -> Phrase:
        return Phrase("call", (self.name(token, *lists[:-1]), *lists[-1]), column=token.column or 0)

    def group(self, phrase: Phrase) -> Phrase:
        return phrase

    def coordinate(self, vector: Phrase, index: Phrase) -> Phrase:
        return Phrase("coordinate", (vector, index))

    def listed(self, members: tuple[Phrase, ...]) -> Phrase:
        return Phrase("listed", members)

    def builder(self, member: Phrase, each: _Range) -> Phrase:
        token, domain = each
        if not member.is_name(token):
            raise InputError(f"column {token.column}: a set is written {{{token} for {token} in 1..N if ...}}")
        return domain

    def span(self, first: Phrase, last: Phrase) -> Phrase:
        return Phrase("span", (first, last))

    def range(self, token: Token, domain: Phrase, condition: Phrase | None = None) -> _Range:
        return token, Phrase("filter", (domain, condition), str(token), token.column or 0) if condition else domain

    def forall(self, body: Phrase, *ranges: _Range) -> Phrase:
        for token, domain in reversed(ranges):
            body = Phrase("for", (domain, body), str(token), token.column or 0)
        return body

    def chain(self, *parts: Any) -> Phrase:
        sides, signs = parts[::2], parts[1::2]
        links = [Phrase(sign.replace("==", "="), pair) for sign, pair in zip(signs, pairwise(sides), strict=True)]
        return Phrase("and", tuple(links)) if len(links) > 1 else links[0]

    def binary(self, left: Phrase, sign: Token, right: Phrase) -> Phrase:
        return Phrase(str(sign), (left, right))

    def power(self, base: Phrase, exponent: Phrase) -> Phrase:
        return Phrase("^", (base, exponent))

    def minus(self, _: Token, phrase: Phrase) -> Phrase:
        return Phrase("neg", (phrase,))

    def plus(self, _: Token, phrase: Phrase) -> Phrase:
        return phrase

    def member(self, *parts: Phrase) -> Phrase:
        return Phrase("member", parts)

    def draw(self, *parts: Phrase) -> Phrase:
        return Phrase("draw", parts)

    def choice(self, then: Phrase, condition: Phrase, otherwise: Phrase) -> Phrase:
        return Phrase("if", (condition, then, otherwise))

    def implication(self, *parts: Phrase) -> Phrase:
        return Phrase("implies", parts)

    def disjunction(self, *parts: Phrase) -> Phrase:
        return Phrase("or", parts)

    def conjunction(self, *parts: Phrase) -> Phrase:
        return Phrase("and", parts)

    def deny(self, formula: Phrase) -> Phrase:
        return Phrase("not", (formula,))


@cache
def _grammar() -> Lark:
    return Lark.open_from_package(
        __name__, "statements.lark", parser="lalr", lexer="basic", transformer=_PhraseBuilder()
    )


@lru_cache(maxsize=1024)
def read(text: str) -> Phrase:
    """A text is read once for what it declares, and again for its term, so the last few are kept."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"a statement may have at most {MAX_LENGTH} characters, and this has {len(text)}")
    if max(accumulate((c in "([{") - (c in ")]}") for c in text), default=0) > MAX_DEPTH:
        raise InputError(f"brackets may nest at most {MAX_DEPTH} deep")
    if "..." in text:  # or else 1...5 would end at .5
        raise InputError(f"column {text.index('...') + 1}: a range has two dots, as in sum(A[j] for j in 1..N)")
    text = _RAISED.sub(lambda digits: f"^{unicodedata.normalize('NFKC', digits[0])} ", text.translate(_SIGNS))
    if odd := [c for c in text if unicodedata.decomposition(c).startswith(("<super>", "<fraction>"))]:
        raise InputError(f"cannot read {odd[0]!r}; write a power with ^ and a fraction with /")
    return _with_its_ending(text)


def _with_its_ending(text: str) -> Phrase:
    """`as` and `fixing` are words only at the end of a text, and elsewhere they are names."""
    if "fixing" in text and (ending := _FIXING.search(text)):
        names = [Phrase("name", word=word) for word in ending[1].replace(",", " ").split()]
        return Phrase("fixing", (_with_its_ending(text[: ending.start()]), *names))
    if "->" in text and (ending := _LIMIT.search(text)):
        return Phrase("eventually", (_parsed(text[: ending.start()]), Phrase("name", word=ending[1])))
    return _parsed(text)


def _parsed(text: str) -> Phrase:
    try:
        return cast(Phrase, _grammar().parse(text))
    except UnexpectedCharacters as error:
        advice = " (this is the plain syntax, not LaTeX)" if error.char == "\\" else ""
        raise InputError(f"column {error.column}: cannot read {error.char!r}{advice}") from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            unclosed = sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))
            advice = "; it lacks a closing bracket" if unclosed else ""
            raise InputError(f"the text ends too early{advice}") from None
        advice = "; a product needs *" if error.token.type in ("NAME", "NUMBER", "LPAR") else ""
        if error.token in ("as", "fixing"):
            advice = "; an order of growth ends like this: as T -> inf fixing N, d"
        raise InputError(f"column {error.column}: did not expect {str(error.token)!r}{advice}") from None
