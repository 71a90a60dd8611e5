"""A name as it is typed, with all that is attached to it, and the tokens that spell another in its place."""

from __future__ import annotations

import re
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.language.latex import names
from regretproof.language.latex.cursor import Cursor, Tokens, split, texts
from regretproof.language.latex.grammar import Reader
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tidy import TEXT
from regretproof.language.latex.tokens import Token
from regretproof.language.letters import GREEK

_BINDS = r"(\\(sum|prod|max|min|sup|inf|argm..) _|\\exists|\\int .* d)"


class NameUse(NamedTuple):
    name: names.Written
    head: int  # the number of its tokens, scripts included
    arguments: Tokens | None
    length: int  # with the arguments

    @property
    def index_count(self) -> int:
        raised = self.name.above if self.name.above and not self.name.above[0].text.isdigit() else None
        return sum(len(split(part, ",")[0]) for part in (self.name.below, raised, self.arguments) if part)


class TokenReplacement(NamedTuple):
    """What takes the place of the next so many tokens."""

    tokens: Tokens
    length: int
    doubt: str = ""  # why it may not be what was meant


def use_at(symbols: Symbols, tokens: Tokens) -> NameUse | None:
    """The one with which the tokens start."""
    if not tokens or not names.starts_name(tokens[0].text):
        return None
    reader = Reader(symbols, tokens[0])
    reader.cursor = cursor = Cursor(tokens, tokens[0])
    try:
        name = names.written(reader)
        head = len(tokens) - len(cursor.tokens) + cursor.position
        arguments = cursor.group() if cursor.text == "(" else None
    except InputError:
        return None
    return NameUse(name, head, arguments, len(tokens) - len(cursor.tokens) + cursor.position)


def stem_length(symbols: Symbols, tokens: Tokens) -> int:
    """Of `log`, `Reg` or `\\bar{u}`, whose letters are no names of their own. 1 for anything else."""
    use = use_at(symbols, tokens)
    marks = (place for place, token in enumerate(tokens[: use.head] if use else ()) if token.text in ("_", "^"))
    return function_word_at(symbols, tokens) or next(marks, use.head if use else 1)


def is_bound(letter: str, chain: Tokens) -> bool:
    """By a big operator or a quantifier, or as the variable of an integral."""
    return bool(re.search(rf"{_BINDS} {re.escape(letter)}( |$)", " ".join(t for t in texts(chain) if t != "{")))


def function_word_at(symbols: Symbols, tokens: Tokens) -> int:
    """The length of a function's name that is typed without its backslash, or 0."""
    reader = Reader(symbols, tokens[0])
    reader.cursor = Cursor(tokens, tokens[0])
    try:
        return len(names.function_word(reader)[1:])
    except InputError:
        return 0


def spelled_name(place: Token, name: str) -> list[Token]:
    return [place._replace(text=TEXT, words=name, is_name=True)]


def spelled_letter(place: Token, letter: str) -> list[Token]:
    return place.spelled("\\" + letter if letter in GREEK else letter)


def script(mark: str, inside: Tokens | None, place: Token) -> list[Token]:
    return [*place.spelled(mark, "{"), *inside, *place.spelled("}")] if inside else []


def is_an_index(arguments: Tokens) -> bool:
    """As against a factor in brackets."""
    return len(arguments) <= len("t+1") and r"\cdot" not in texts(arguments)


def is_unknown_set(symbols: Symbols, token: Token) -> bool:
    letter = token.text.removeprefix(r"\mathcal{").removesuffix("}")
    return len(letter) == 1 and letter.isupper() and not symbols.spelled(letter, f"cal{letter}")
