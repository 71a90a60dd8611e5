"""A document's own macros, expanded within a fixed budget."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from regretproof.language.latex.cursor import CLOSERS, Tokens, texts
from regretproof.language.latex.tokens import UNREAD, Token, source, tokenize

MAX_EXPANSION = 200_000  # the tokens that all uses of macros may yield together

Include = Callable[[str], str | None]  # the text of the file that an \input names, if it is at hand

_INCLUDES = (r"\input", r"\include", r"\subfile")
_COMMANDS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
# Course templates define these in a file that the student does not hand in.
USUAL = r"""
\DeclarePairedDelimiter\abs\lvert\rvert \DeclarePairedDelimiter\norm\lVert\rVert
\DeclarePairedDelimiter\ceil\lceil\rceil \DeclarePairedDelimiter\floor\lfloor\rfloor
\def\eps{\epsilon} \def\nicefrac{\frac} \def\sfrac{\frac}
"""


class Macro(NamedTuple):
    body: Tokens
    arguments: int = 0
    default: Tokens | None = None  # of the first argument, which is then optional
    sized: bool = False  # a pair of brackets, which may take a star or a size first
    final: bool = False  # made by \let from one of TeX's own commands, so not expanded again


def expand(tokens: Tokens, include: Include | None = None) -> list[Token]:
    return numbered(Expander(dict(macros_in(USUAL)), include).run(tokens))


def numbered(tokens: Tokens) -> list[Token]:
    return [token._replace(order=order) for order, token in enumerate(tokens)]


@cache
def macros_in(text: str) -> dict[str, Macro]:
    expander = Expander({})
    expander.run(tokenize(text))
    return expander.macros


class Expander:
    def __init__(self, macros: dict[str, Macro], include: Include | None = None) -> None:
        self.macros, self.include = macros, include
        self.pending: list[Token] = []  # in reverse, so that the next token is the last
        self.budget = MAX_EXPANSION

    def run(self, tokens: Tokens) -> list[Token]:
        self.pending, done = list(reversed(tokens)), list[Token]()
        while self.pending:
            done += self._step(self.pending.pop())
        return done

    def _step(self, token: Token) -> list[Token]:
        """What is final once this token is dealt with."""
        macro = self.macros.get(token.text)
        if macro and macro.final:
            return token.spelled(*texts(macro.body))
        if macro:
            self.pending += reversed(self._use(token, macro))
        elif token.text in _INCLUDES:
            self.pending += reversed(self._file(token))
        elif not self._define(token):
            return [token]
        return []

    def _file(self, token: Token) -> list[Token]:
        """What an \\input stands for. All of it is placed at the \\input."""
        name = source(self._argument(token))
        text = self.include(name) if self.include else None
        if text is None:
            return [token._replace(text=UNREAD, words=f"the file {name} is not at hand")]
        self._spend(token, len(text) + 1)
        inside = [each for each in tokenize(text) if each.text not in (r"\begin{document}", r"\end{document}")]
        return [each._replace(line=token.line, column=token.column) for each in inside]

    def _spend(self, token: Token, cost: int) -> None:
        self.budget -= cost
        if self.budget < 0:
            raise token.error(f"{token.text} expands without end, or past {MAX_EXPANSION} symbols")

    def _use(self, token: Token, macro: Macro) -> list[Token]:
        if macro.sized:
            self._skip("*")
            self._option(token)
        values = []
        if macro.default is not None:
            given = self._option(token)
            values.append(macro.default if given is None else given)
        values += [self._argument(token) for _ in range(macro.arguments - len(values))]
        arguments = {str(number): value for number, value in enumerate(values, 1)}
        result: list[Token] = []
        parts = iter(macro.body)
        for part in parts:
            mark = next(parts, part) if part.text == "#" else None
            if mark and mark.text in arguments:
                new = arguments[mark.text]
            else:
                spaced = part.spaced if result else token.spaced
                new = [Token((mark or part).text, token.line, token.column, spaced, part.words, file=token.file)]
            result += new
            self._spend(token, len(new) + 1)
        return result

    def _define(self, token: Token) -> bool:
        """Take in the definition that starts here, if one does."""
        if token.text in _COMMANDS:
            name = self._name(token)
            count, default = self._count(token, name, "0"), self._option(token)
            macro = Macro(self._argument(token), count, default)
            if token.text == r"\providecommand":
                macro = self.macros.get(name, macro)
        elif token.text in (r"\def", r"\gdef", r"\edef"):
            name, pattern = self._name(token), ""
            while self.pending and self.pending[-1].text != "{":
                pattern += self.pending.pop().text
            macro = Macro(self._argument(token), pattern.count("#"))
            if pattern != "#1#2#3#4#5#6#7#8#9"[: 2 * macro.arguments]:
                macro = Macro(token.spelled(name), final=True)  # delimited arguments: reported where it is used
        elif token.text == r"\let":
            name = self._name(token)
            self._skip("=")
            meaning = self._argument(token)
            macro = self.macros.get("".join(texts(meaning)), Macro(meaning, final=True))
        elif token.text == r"\DeclareMathOperator":
            name = self._name(token)
            macro = Macro([*token.spelled(r"\operatorname", "{"), *self._argument(token), *token.spelled("}")])
        elif token.text in (r"\DeclarePairedDelimiter", r"\DeclarePairedDelimiterX"):
            name = self._name(token)
            count, left, right = self._count(token, name, "1"), self._argument(token), self._argument(token)
            inside = self._argument(token) if token.text.endswith("X") else token.spelled("#", "1")
            body = [*token.spelled(r"\left", *texts(left)), *inside, *token.spelled(r"\right", *texts(right))]
            macro = Macro([each for each in body if each.text != r"\delimsize"], count, sized=True)
        else:
            return False
        self._learn(name, macro)
        return True

    def _count(self, token: Token, name: str, usual: str) -> int:
        digits = "".join(texts(self._option(token) or [])) or usual
        if digits not in list("0123456789"):
            raise token.error(f"{name} must take from 0 to 9 arguments")
        return int(digits)

    def _learn(self, name: str, macro: Macro) -> None:
        self.macros[name] = macro

    def _name(self, token: Token) -> str:
        self._skip("*")
        name = "".join(texts(self._argument(token)))
        if not name.startswith("\\"):
            raise token.error(f"{token.text} must be followed by the name of a macro")
        return name

    def _skip(self, text: str) -> None:
        if self.pending and self.pending[-1].text == text:
            self.pending.pop()

    def _option(self, user: Token) -> Tokens | None:
        return self._group(user) if self.pending and self.pending[-1].text == "[" else None

    def _argument(self, user: Token) -> Tokens:
        if not self.pending:
            raise user.error(f"{user.text} lacks an argument")
        return self._group(user) if self.pending[-1].text == "{" else [self.pending.pop()]

    def _group(self, user: Token) -> Tokens:
        closer, depth = CLOSERS[self.pending.pop().text], 0
        inside: list[Token] = []
        while self.pending:
            token = self.pending.pop()
            if token.text == closer and depth == 0:
                return inside
            depth += (token.text == "{") - (token.text == "}")
            inside.append(token)
        raise user.error(f"an argument of {user.text} has no closing {closer}")
