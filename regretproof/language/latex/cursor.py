"""Walking along tokens, a bracketed group at a time."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from regretproof.language.latex.tokens import Token

Tokens = Sequence[Token]

CLOSERS = {
    "{": "}",
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    r"\langle": r"\rangle",
    r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil",
    r"\lvert": r"\rvert",
    r"\lVert": r"\rVert",
    r"\begin{cases}": r"\end{cases}",
}
DEPTH = dict.fromkeys(CLOSERS, 1) | dict.fromkeys(CLOSERS.values(), -1)
_MIXED = ("(", "["), (")", "]")


class Cursor:
    def __init__(self, tokens: Tokens, place: Token) -> None:
        """`place` is where to point if there are no tokens."""
        self.tokens, self.position = tokens, 0
        self._end = (tokens[-1] if tokens else place)._replace(text="", spaced=False)

    @property
    def text(self) -> str:
        """The next token's text, which is empty at the end."""
        return self.peek().text

    def peek(self, ahead: int = 0) -> Token:
        position = self.position + ahead
        return self.tokens[position] if 0 <= position < len(self.tokens) else self._end

    def take(self) -> Token:
        token = self.peek()
        if not token.text:
            raise token.error("the formula ends too early")
        self.position += 1
        return token

    def skip(self, *texts: str) -> bool:
        found = self.text in texts
        self.position += found
        return found

    def group(self) -> Tokens:
        """What stands between the next token, an opening bracket, and its mate."""
        opener = self.take()
        closer = CLOSERS[opener.text]
        own = (opener.text,), (closer,)
        # Both kinds are counted first, for the interval in P[x \in (a, b]].
        for openers, closers in (_MIXED, own) if closer in _MIXED[1] else (own,):
            end = self._mate(openers, closers)
            if end is not None and self.tokens[end].text == closer:
                inside, self.position = self.tokens[self.position : end], end + 1
                return inside
        raise opener.error(f"this {opener.text} has no closing {closer}")

    def _mate(self, openers: Collection[str], closers: Collection[str]) -> int | None:
        depth = 1
        for end in range(self.position, len(self.tokens)):
            text = self.tokens[end].text
            depth += (text in openers) - (text in closers)
            if depth == 0:
                return end
        return None

    def argument(self) -> Tokens:
        """A macro's argument, as TeX takes it: a group in braces, or one token."""
        return self.group() if self.text == "{" else [self.take()]

    def option(self) -> Tokens | None:
        return self.group() if self.text == "[" else None


def texts(tokens: Tokens) -> list[str]:
    return [token.text for token in tokens]


def outside(tokens: Tokens, marks: Collection[str]) -> Iterator[int]:
    """Where the marks stand outside all brackets."""
    depth = 0
    for position, token in enumerate(tokens):
        if depth == 0 and token.text in marks:
            yield position
        depth = max(0, depth + DEPTH.get(token.text, 0))


def split(tokens: Tokens, marks: Collection[str]) -> tuple[list[Tokens], list[Token]]:
    """The pieces between the marks that are outside all brackets, and those marks."""
    cuts = list(outside(tokens, marks))
    pieces = [tokens[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]
    return pieces, [tokens[cut] for cut in cuts]


def is_wrapped(tokens: Tokens, openers: Collection[str]) -> bool:
    """Whether all of this is one bracketed group."""
    if len(tokens) < 2 or tokens[0].text not in openers or DEPTH.get(tokens[-1].text) != -1:
        return False
    depth = 0
    for token in tokens[:-1]:
        depth += DEPTH.get(token.text, 0)
        if depth == 0:
            return False
    return depth == 1
