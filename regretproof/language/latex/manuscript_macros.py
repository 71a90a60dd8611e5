"""The macros of a whole document, with its files and packages. A macro that fails costs only its own use."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import islice

from regretproof.errors import InputError
from regretproof.language.latex.cursor import Tokens, texts
from regretproof.language.latex.document import ENDS
from regretproof.language.latex.macros import USUAL, Expander, Include, Macro, macros_in, numbered
from regretproof.language.latex.tidy import is_relation
from regretproof.language.latex.tokens import UNREAD, Token, source

PREAMBLE = "<preamble>"  # under this name, an `Include` may offer the preamble of the file that inputs the text
MAX_EXPANSION = 5_000_000  # the tokens that files and macros may yield together

_MAX_USE = 20_000  # the tokens that one use of a macro may yield
_MAX_ABOVE = 30  # the tokens that stand over a relation sign
_MAX_INPUTS = 20  # of one file, which ends a file that inputs itself

# What beamer and common packages define, and what people mean by a macro whose file is missing.
_LIKELY = r"""
\def\mathpalette#1{#1\textstyle}
\def\pause{} \def\onslide{} \def\only#1{#1} \def\uncover#1{#1} \def\visible#1{#1} \def\alert#1{#1}
\def\alt#1#2{#1} \def\structure#1{#1} \def\red#1{#1} \def\blue#1{#1} \def\colorbox#1#2{#2} \def\bold{\mathbf}
\def\R{\mathbb{R}} \def\N{\mathbb{N}} \def\Z{\mathbb{Z}} \def\reals{\R} \def\real{\R} \def\Bbb{\mathbb}
\def\EE{\mathbb{E}} \def\PP{\mathbb{P}} \def\RR{\R} \def\e{e} \def\half{\frac12} \def\ind{\indicator}
\def\paren#1{\left(#1\right)} \def\inner#1#2{\langle#1,#2\rangle} \def\grad{\nabla} \def\atop{,}
\def\brackets#1{\left[#1\right]} \def\braces#1{\left\{#1\right\}} \def\set{\braces} \def\parens{\paren}
\def\vartriangleq{:=} \def\gets{:=} \def\leftarrow{:=} \def\longleftarrow{:=} \def\cal{\mathcal}
\def\varDelta{\Delta} \def\varPhi{\Phi} \def\varrho{\rho} \def\varsigma{\sigma} \def\texorpdfstring#1#2{#1}
"""
# Styles redefine these for their looks.
_KEPT = re.compile(
    r"\\((sub)*section|chapter|paragraph|left|right|sqrt|frac|item|label|(eq)?ref|cite|footnote|caption|par|[\[\]()\\]"
    r"|text\w\w|emph|maketitle|qed\w*|tag|input|include|hat|bar|tilde|vec|sum|log|min|max|Pr"
    r"|tiny|small|\w+size|[lL]arge)"
)
_TAKES_SLIDES = re.compile(
    r"\\(only|onslide|uncover|visible|alert|alt|item|color|textcolor|textbf|emph|structure|begin\{\w+\})"
)
_SLIDES = re.compile(r"<[-+.,\d()|@: a-z]*>")
_CONDITIONAL = re.compile(r"\\if(?!f$|thenelse$|strempty$|blank$)[a-zA-Z]*")
_TESTS_OF_ARGUMENTS = (r"\ifthenelse", r"\ifstrempty", r"\ifblank")
_COMPARISON = re.compile(r"\\equal\{(?P<left>.*)\}\{(?P<right>[^{}]*)\}|\\isempty\{(?P<empty>.*)\}")
_STATEMENTS = re.compile(r"th[eé]or[eè]m|lemm|propos|coroll|claim|fact|satz|定理|引理", re.I)
_ARGUMENTS = re.compile(r"(O\{(?P<default>[^{}]*)\})?(?P<plain>m*)")


def expanded(text: str, include: Include | None, scan: Callable[[str], list[Token]]) -> list[Token]:
    """`scan` cuts the text of one file into tokens."""
    expander, tokens = _ManuscriptExpander(include, scan), scan(text)
    if include and r"\documentclass" not in text and (preamble := include(PREAMBLE)):
        expander.run(scan(preamble))
    return numbered(expander.run(tokens))


class _ManuscriptExpander(Expander):
    def __init__(self, include: Include | None, scan: Callable[[str], list[Token]]) -> None:
        super().__init__(dict(macros_in(USUAL + _LIKELY)), include)
        self.budget, self._scan = MAX_EXPANSION, scan
        self._inputs: dict[str, int] = {}
        self._switches = {r"\ifmmode": True, r"\iftrue": True, r"\iffalse": False}
        self._below, self._budget_before = 0, 0  # the pending tokens and the budget, before the use that is under way

    def run(self, tokens: Tokens) -> list[Token]:
        self._below = len(tokens)
        return super().run(tokens)

    def _step(self, token: Token) -> list[Token]:
        if len(self.pending) < self._below:
            self._below, self._budget_before = len(self.pending), self.budget
        if token.text[0] != "\\":
            return [token]
        if _TAKES_SLIDES.fullmatch(token.text) and (slides := _SLIDES.match(self._ahead(30))):
            del self.pending[-len(slides[0]) :]
        try:
            if self._budget_before - self.budget > _MAX_USE and token.text in self.macros:
                del self.pending[self._below :], self.macros[token.text]
                raise token.error(f"{token.text} expands without end")
            return [] if self._obeyed(token) else super()._step(token)
        except InputError as error:
            if self.budget < 0:
                raise
            return [token._replace(text=UNREAD, words=str(error).partition(": ")[2])]

    def _ahead(self, count: int) -> str:
        return "".join(texts(self.pending[: -count - 1 : -1]))

    def _group(self, user: Token) -> Tokens:
        """An argument that is never closed does not take the rest of the text with it."""
        depth, closer = 0, "]" if self.pending[-1].text == "[" else "}"
        for token in islice(reversed(self.pending), 1, _MAX_USE):
            if token.text == closer and depth == 0:
                return super()._group(user)
            depth += (token.text == "{") - (token.text == "}")
        raise user.error(f"an argument of {user.text} has no closing {closer}")

    def _file(self, token: Token) -> list[Token]:
        if self._ahead(1) == "{":
            name = source(self._argument(token))
        else:
            name = self._argument(token)[0].text
            while self.pending and not self.pending[-1].spaced and self.pending[-1].text[0] != "\\":
                name += self.pending.pop().text
        found = self._tokens_of(name, token)
        return found if found is not None else [token._replace(text=UNREAD, words=f"the file {name} is not at hand")]

    def _tokens_of(self, name: str, token: Token) -> list[Token] | None:
        self._inputs[name] = self._inputs.get(name, 0) + 1
        text = self.include(name) if self.include and self._inputs[name] <= _MAX_INPUTS else None
        if text is None:
            return None
        self._spend(token, len(text))
        tokens = [each._replace(file=name) for each in self._scan(text)]
        self._below = len(self.pending) + len(tokens)
        return tokens

    def _obeyed(self, token: Token) -> bool:
        """Carry out a command that only a whole document has, if this is one."""
        text = token.text
        if text in (r"\usepackage", r"\RequirePackage", r"\documentclass"):
            self._option(token)
            for name in source(self._argument(token)).split(","):
                self._load(name.strip() + (".cls" if text == r"\documentclass" else ".sty"), token)
        elif text == r"\newif":
            self._switches[self._name(token)] = False
        elif (switch := re.fullmatch(r"\\(\w+)(true|false)", text)) and rf"\if{switch[1]}" in self._switches:
            self._switches[rf"\if{switch[1]}"] = switch[2] == "true"
        elif text in self._switches:
            self._choose(self._switches[text])
        elif text in _TESTS_OF_ARGUMENTS:
            self._choose_an_argument(token)
        elif text == r"\buildrel" and r"\over" in (ahead := texts(self.pending[: -_MAX_ABOVE - 1 : -1])):
            self.pending[-1 - ahead.index(r"\over")] = token._replace(text="}")
            self.pending += token.spelled("{", r"\stackrel")
        elif text in (r"\raisebox", r"\scalebox"):  # a lone symbol is mostly set so within a formula
            _, _, inside = self._argument(token), self._option(token), self._argument(token)
            is_a_symbol = texts(inside[:1]) == ["$"] and not any(map(is_relation, texts(inside)))
            self.pending += reversed([each for each in inside if each.text != "$" or not is_a_symbol])
        elif text == r"\newtheorem":
            self._new_theorem(token)
        elif text in (r"\newenvironment", r"\renewenvironment"):
            self._new_environment(token)
        elif text == r"\NewDocumentCommand":
            name, shape, body = self._name(token), "".join(texts(self._argument(token))), self._argument(token)
            if found := _ARGUMENTS.fullmatch(shape):
                default = self._scan(found["default"]) if found[1] else None
                self.macros[name] = Macro(body, len(found["plain"]) + bool(found[1]), default)
        else:
            return False
        return True

    def _load(self, name: str, token: Token) -> None:
        """A package gives its macros, and no text."""
        if name not in self._inputs and (tokens := self._tokens_of(name, token)):
            pending = self.pending
            self.run(tokens)
            self.pending = pending
        self._below = len(self.pending)

    def _choose(self, is_true: bool) -> None:
        branches, depth = [list[Token]()], 0
        while self.pending and not ((token := self.pending.pop()).text == r"\fi" and depth == 0):
            depth += bool(_CONDITIONAL.fullmatch(token.text)) - (token.text == r"\fi")
            if token.text == r"\else" and depth == 0:
                branches.append([])
            else:
                branches[-1].append(token)
        is_in_a_macro = len(self.pending) >= self._below
        self.pending += reversed(branches[0] if is_true else [*branches, []][1])
        self._below = self._below if is_in_a_macro else len(self.pending)

    def _choose_an_argument(self, token: Token) -> None:
        """By whether a text is empty, or the same as another. Of any other test, the branch is not known."""
        test, if_true, if_false = (self._argument(token) for _ in range(3))
        spelled = "".join(texts(test))
        if token.text != r"\ifthenelse":
            is_true = not spelled
        elif found := _COMPARISON.fullmatch(spelled):
            is_true = found["left"] == found["right"] if found["empty"] is None else not found["empty"]
        else:
            raise token.error("it is not known which branch of this \\ifthenelse is shown")
        self.pending += reversed(if_true if is_true else if_false)

    def _new_theorem(self, token: Token) -> None:
        self._skip("*")
        name, _, title, _ = self._argument(token), self._option(token), self._argument(token), self._option(token)
        kind = "theorem" if _STATEMENTS.search(source(title)) else "".join(filter(str.isalpha, source(title))).lower()
        for edge in ("begin", "end"):
            self.macros[rf"\{edge}{{{source(name)}}}"] = Macro(token.spelled(rf"\{edge}{{{kind}}}"), final=True)

    def _new_environment(self, token: Token) -> None:
        """Only one that opens a display changes how a text is read."""
        self._skip("*")
        name, count, default = source(self._argument(token)), self._option(token), self._option(token)
        opening, closing = self._argument(token), self._argument(token)
        if any(text in ENDS and text != "$" for text in texts(opening)):
            digits = source(count or [])
            self.macros[rf"\begin{{{name}}}"] = Macro(opening, int(digits) if digits.isdecimal() else 0, default)
            self.macros[rf"\end{{{name}}}"] = Macro(closing)

    def _learn(self, name: str, macro: Macro) -> None:
        is_internal = macro.final and texts(macro.body) == [name]  # \def\name@part, or one with delimiters
        if not (_KEPT.fullmatch(name) or is_internal):
            super()._learn(name, macro)
