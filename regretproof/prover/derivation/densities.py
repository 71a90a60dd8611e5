"""An integral against a density that the problem lacks, read as the expectation that it stands for."""

from __future__ import annotations

from contextlib import suppress

from regretproof.errors import InputError
from regretproof.language.latex.cursor import Cursor, Tokens, outside, texts
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tidy import GAP, RELATIONS, is_letter
from regretproof.language.latex.tokens import Token
from regretproof.prover.derivation.uses import TokenReplacement, spelled_name, use_at


def as_an_expectation(symbols: Symbols, tokens: Tokens, formula: Tokens) -> TokenReplacement | None:
    """`\\int_A h(y) p(y) dy` is `E(h(Y) if A else 0)`, for a random number Y of the problem."""
    place, cursor, scripts = tokens[0], Cursor(tokens[1:], tokens[0]), dict[str, Tokens]()
    if place.text != r"\int" or not symbols.random:
        return None
    with suppress(InputError):
        while cursor.text in ("_", "^"):
            mark = cursor.take().text
            scripts[mark] = _script(cursor)
    rest = cursor.tokens[cursor.position :]
    end = next((at for at in outside(rest, ("d", r"\dd")) if any(map(is_letter, texts(rest[at + 1 : at + 2])))), None)
    if end is None:
        return None
    letter = rest[end + 1]
    name = letter.text.removeprefix("\\")
    drawn = next((each for each in (name, name.upper()) if each in symbols.random and not symbols.arities[each]), None)
    weighed = _without_density(symbols, [each for each in rest[:end] if each.text != GAP], letter)
    if not drawn or weighed is None or (name != drawn and name in symbols.arities):
        return None
    event = _event(scripts, letter, formula)
    factors = [*place.spelled(r"\indicator", "["), *event, *place.spelled("]", r"\cdot")] if event else []
    inside = [*factors, *place.spelled("("), *(weighed or place.spelled("1")), *place.spelled(")")]
    mean = [*place.spelled(r"\mathbb{E}", "["), *inside, *place.spelled("]")]
    if event and not weighed:
        mean = [*place.spelled(r"\Pr", "["), *event, *place.spelled("]")]
    named = [new for each in mean for new in (spelled_name(each, drawn) if each.text == letter.text else [each])]
    return TokenReplacement(named, 1 + cursor.position + end + 2, f"the integral is taken over the law of {drawn}")


def _script(cursor: Cursor) -> Tokens:
    start = cursor.position
    if not cursor.skip(r"\frac"):
        return cursor.argument()
    cursor.argument()
    cursor.argument()
    return cursor.tokens[start : cursor.position]


def _without_density(symbols: Symbols, integrand: Tokens, letter: Token) -> Tokens | None:
    """None unless it is a product of which one factor is an unknown function of the variable."""
    if any(outside(integrand[1:], ("+", "-", "/"))):
        return None
    for start in outside(integrand, {text for text in texts(integrand) if is_letter(text)}):
        use = use_at(symbols, integrand[start:])
        if use and texts(use.arguments or []) == [letter.text] and not symbols.spelled(*use.name.spellings):
            before = integrand[: start - 1] if texts(integrand[:start][-1:]) == [r"\cdot"] else integrand[:start]
            return [*before, *integrand[start + use.length :]]
    return None


def _event(scripts: dict[str, Tokens], letter: Token, formula: Tokens) -> list[Token]:
    """Empty for the whole space. Where another integral starts at the upper end, that end is left to it."""
    low, high = scripts.get("_", []), scripts.get("^", [])
    if not high:
        return [] if RELATIONS.isdisjoint(texts(low)) else list(low)
    is_shared = f"_{''.join(texts(high))}" in "".join(texts(formula)).replace("_{", "_")
    above = [] if r"\infty" in texts(high) else [*letter.spelled("<" if is_shared else "<="), *high]
    below = [] if r"\infty" in texts(low) else [*low, *letter.spelled("<=")]
    return [*below, letter, *above] if above or below else []
