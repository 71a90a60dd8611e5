"""Expectations, variances and probabilities, with what they are conditioned on, and events."""

from __future__ import annotations

import re
from contextlib import suppress

from regretproof.errors import InputError
from regretproof.language.latex import dots
from regretproof.language.latex.cursor import Cursor, Tokens, is_wrapped, outside, split, texts
from regretproof.language.latex.open_symbols import OpenSymbols, named_term, parts_of
from regretproof.language.latex.ranges import limits, settled
from regretproof.language.latex.reader import TermReader
from regretproof.language.latex.relations import condition
from regretproof.language.latex.stand_ins import proposition, stand_in
from regretproof.language.latex.tidy import GAP, INCLUDED, RELATIONS, TEXT, is_letter
from regretproof.language.latex.tokens import Token, source
from regretproof.language.latex.usage import COUNTERS
from regretproof.logic.ranges import shift_of, shifted_by
from regretproof.logic.terms import ONE, ZERO, SortError, Term, app, conjunction, quantified, subterms, var

_SPELLINGS = {
    **dict.fromkeys([r"\mathbb{E}", r"\mathcal{E}", r"\E", "E", "Ex"], "E"),
    **dict.fromkeys([r"\mathbb{P}", r"\Pr", r"\P", "Pr", "Prob", "P", "p"], "Pr"),
    **dict.fromkeys([r"\mathbb{V}ar", r"\mathbb{V}", r"\Var", "Var", "var"], "Var"),
}
_BRACKETS = ("(", "[", r"\{", "{")
_HISTORY = re.compile(r"(\\math(cal|scr|frak)\{[FGH]\}|[FGH])_")
_AND, _OR = (r"\land", r"\cap", ",", "and"), (r"\lor", r"\vee", r"\cup", "or")
_SOME, _EVERY = (r"\exists", r"\bigcup", r"\cup"), (r"\forall", r"\bigcap", r"\cap")
_A_DRAW = re.compile(r"\\?[A-Za-z]+ [_^] (\{ )?(\( )?(?P<round>[a-z])( \))?( \})?")  # i_t
_NAMED_EVENT = re.compile(r"[A-Z]|\\(bar|Omega|mathcal\{.\})")


def average_ahead(reader: TermReader) -> tuple[str, int] | None:
    """Which of E, Pr and Var starts at the cursor, and how many tokens spell it. A name of the problem is none."""
    cursor = reader.cursor
    for length in (4, 3, 2, 1):
        tokens = [cursor.peek(place) for place in range(length)]
        word = "".join(token.words or token.text for token in tokens)
        if word in _SPELLINGS and tokens[-1].text and not any(token.spaced for token in tokens[1:]):
            if word in ("E", r"\mathcal{E}") and not reader.symbols.is_open and _names_an_event(reader):
                return None
            if word.startswith("\\") and not (reader.symbols.is_open and word == r"\mathcal{E}"):
                return _SPELLINGS[word], length
            is_taken = word in reader.symbols.arities or word in reader.bound
            is_applied = cursor.peek(length).text in (*_BRACKETS, "_") or (word == "E" and bool(reader.symbols.random))
            if isinstance(reader.symbols, OpenSymbols):
                return (_SPELLINGS[word], length) if _is_meant(reader, reader.symbols, word, length) else None
            if is_applied and not is_taken and reader.symbols.random and word != "p":
                return _SPELLINGS[word], length
    return None


def _names_an_event(reader: TermReader) -> bool:
    """An E that is applied to nothing."""
    rest = Cursor(reader.cursor.tokens[reader.cursor.position + 1 :], reader.cursor.peek())
    with suppress(InputError):
        if rest.skip("_"):
            rest.argument()
    return rest.text in ("", "^", "=", ":=", *_AND, *_OR)


def holds_an_event(cursor: Cursor, ahead: int) -> bool:
    """Whether a bracket with a relation in it opens that far ahead, perhaps after a subscript."""
    rest = Cursor(cursor.tokens[cursor.position + ahead :], cursor.peek())
    with suppress(InputError):
        if rest.skip("_"):
            rest.argument()
        return rest.text in _BRACKETS[:3] and not RELATIONS.isdisjoint(texts(rest.group()))
    return False


def _is_meant(reader: TermReader, symbols: OpenSymbols, word: str, length: int) -> bool:
    """With no problem to go by: a plain E is an expectation unless it is a number, and P needs an event."""
    cursor = reader.cursor
    if word in ("P", "p"):
        is_named = word == "P" and cursor.peek(1).text in "([" and _NAMED_EVENT.fullmatch(cursor.peek(2).text)
        return holds_an_event(cursor, 1) or bool(is_named and symbols.usage.events)
    after = cursor.peek(length).text
    if word not in ("E", r"\mathcal{E}") or after in ("[", r"\{"):
        return after in (*_BRACKETS, "_")
    return word == "E" and word not in reader.bound and not symbols.usage.is_a_number(word) and after not in "^'"


def average(reader: TermReader, op: str, length: int) -> Term:
    cursor, token = reader.cursor, reader.cursor.peek()
    cursor.position += length
    below = [each for each in reader.script() if each.text != GAP] if cursor.skip("_") else []
    reader.skip_gaps()
    if r"\sim" in texts(below) and (weighted := _under_weights(reader, op, below, token)):
        return weighted
    if not (reader.symbols.random or reader.symbols.is_open):
        raise token.error("nothing in the problem is random; write the expectation as a sum")
    body, given = _argument(reader, op, token)
    past = None if reader.symbols.is_open else _past(reader, given)
    rounds = past or _rounds(reader, below, body, token)
    if not (body.random or reader.symbols.is_open):
        reader.doubt = f"{body} is not random in this problem, and may be meant to be"
    if given and rounds is None and (history := _HISTORY.match("".join(texts(given)))) and history[1] != source(given):
        rounds = _round_of(reader, given)
    elif given and isinstance(reader.symbols, OpenSymbols) and not _is_a_known_event(reader.symbols, given):
        rounds, reader.is_abstract = stand_in(reader, [*below, *given]), True
    elif given and past is None:
        return _given_an_event(op, body, event(reader, given), rounds, token)
    return app(op, body) if rounds is None else app(f"{op}-given", body, rounds)


def _argument(reader: TermReader, op: str, token: Token) -> tuple[Term, Tokens]:
    """What is averaged, and what stands after its bar."""
    cursor = reader.cursor
    if cursor.text not in _BRACKETS:
        if op != "E":
            raise token.error(f"{op} needs its argument in brackets")
        return _bare(reader), []
    inside, given = _parted(cursor.group())
    if op == "Pr":
        return event(reader, inside), given
    body = reader.read(inside)
    if op == "E" and cursor.text == "^" and cursor.peek(-1).text == ")":
        reader.doubt = "the power may be meant inside the expectation"
        body = reader.raised(body, reader.script()) if reader.contrary and cursor.skip("^") else body
    return body, given


def _bare(reader: TermReader) -> Term:
    """E X Y is E(X*Y), and E X E Y is E(X)*E(Y)."""
    body = reader.power()
    while not reader.ends_product() and reader.cursor.text not in ("/", r"\cdot", "*", GAP):
        if average_ahead(reader):
            break
        body = body * reader.power()
    return body


def _parted(tokens: Tokens) -> tuple[Tokens, Tokens]:
    """At the bar that pairs with no other, if there is one."""
    bars = list(outside(tokens, "|"))
    if len(bars) % 2 == 0:
        return tokens, []
    history = [bar for bar in bars if _HISTORY.match("".join(texts([t for t in tokens[bar + 1 :] if t.text != GAP])))]
    if len(bars) > 1 and not history:
        raise tokens[bars[0]].error("it is unclear which bar is that of the condition; use \\lvert and \\rvert")
    bar = (history or bars)[-1]
    return tokens[:bar], [token for token in tokens[bar + 1 :] if token.text != GAP]


def _past(reader: TermReader, given: Tokens) -> Term | None:
    """The round after which all of `x_1, \\dots, x_{t-1}` is known, if the condition is such a list."""
    if not given or not RELATIONS.isdisjoint(texts(given)):
        return None
    with suppress(InputError):
        last = reader.read(split(given, ",")[0][-1])
        if last.drawn and len(last.indices) == 1 and not last.indices[0].random:
            reader.doubt = f"to be given {source(given)} is taken as being given the whole past"
            is_the_present = shift_of(last.indices[0])[1] >= 0
            return shifted_by(last.indices[0], reader.symbols.delays.get(last.name, -1 if is_the_present else 0))
    return None


def _round_of(reader: TermReader, history: Tokens) -> Term:
    rounds = reader.read(history[2:])
    if not (rounds.integer or reader.symbols.is_open):
        raise history[0].error(f"cannot tell how many rounds {source(history)} holds")
    return rounds


def _rounds(reader: TermReader, below: Tokens, body: Term, token: Token) -> Term | None:
    """A subscript is a round, or names all that is random in the term."""
    if not below:
        return None
    if isinstance(reader.symbols, OpenSymbols) and not re.fullmatch(r"[tsnk]([-+]1)?", "".join(texts(below))):
        reader.symbols.drawn.update(set(filter(is_letter, texts(below[:1]))) - reader.bound.keys() - COUNTERS)
        # Whatever else it is, an average over part of the chance is one that is given the rest.
        varies = not reader.bound.keys().isdisjoint(texts(below))
        if len(reader.symbols.usage.laws) == 1 and not varies:
            return None
        reader.is_abstract = True
        return stand_in(reader, below)
    below = split(below, (r"\sim",))[0][0]
    named = {text.removeprefix("\\") for text in texts(below)} & reader.symbols.random
    if draw := _A_DRAW.fullmatch(" ".join(texts(below))):
        reader.doubt = f"an average over {source(below)} is taken as one given the rounds before"
        return reader.read(token.spelled(draw["round"])) - 1
    if named:
        is_all = {part.name for part in subterms(body) if part.drawn} <= named or reader.symbols.sources <= named
        if not is_all or len(below) > 2 * len(named) - 1:
            raise token.error(f"an average over {source(below)} alone cannot be read; condition on a round instead")
        return None
    rounds = reader.read(below)
    if not (rounds.integer or reader.symbols.is_open):
        raise token.error(f"the subscript {source(below)} is neither a round nor a random name")
    # Books differ on whether E_t knows round t. The problem's own habit is the likelier one.
    is_before = rounds.op == "var" and reader.symbols.conditions_on_the_round_before != reader.contrary
    return rounds - 1 if is_before else rounds


def _given_an_event(op: str, body: Term, given: Term, rounds: Term | None, token: Token) -> Term:
    if op == "Var" or rounds is not None:
        raise token.error("this kind of condition cannot be read")
    joint = app("Pr", app("and", body, given)) if op == "Pr" else app("E", app("if", given, body, ZERO))
    return joint / app("Pr", given)


def _under_weights(reader: TermReader, op: str, below: Tokens, token: Token) -> Term | None:
    """The mean over `i \\sim p` of a letter that the problem lacks is a sum."""
    letter, weights = split(below, (r"\sim",))[0][:2]
    name = source(letter).removeprefix("\\")
    if len(letter) != 1 or name in reader.symbols.arities or op == "Var":
        return None
    index = var(name, integer=True)
    if reader.symbols.is_open and (name not in "ijka" or not parts_of(reader.read(weights)).indices):
        return None
    base, indices, _ = parts_of(law := reader.read(weights))
    chance = named_term(base, [*indices, index]) if reader.symbols.is_open else reader.entry_of(law, index)
    with reader.binding(name):
        body, given = _argument(reader, op, token)
    if given or len(spans := reader.symbols.spans(name, chance)) != 1:
        raise token.error(f"cannot tell over what {name} runs; write the mean as a sum")
    return app("sum", index, *spans[0], chance * (app("if", body, ONE, ZERO) if op == "Pr" else body))


def event(reader: TermReader, tokens: Tokens) -> Term:
    """In a text with no problem, one that is not understood gets a name."""
    tokens = [each._replace(text=each.words.strip()) if each.words.strip() in _AND + _OR else each for each in tokens]
    tokens = [each for each in tokens if each.text not in (GAP, r"\quad")]
    if not tokens:
        raise reader.cursor.peek().error("an event is missing here")
    try:
        return _event(reader, tokens)
    except (InputError, SortError):
        if not reader.symbols.is_open:
            raise
        return proposition(reader, tokens)


def _event(reader: TermReader, tokens: Tokens) -> Term:
    spelled = texts(tokens)
    if spelled[0] in (*_SOME, *_EVERY):
        return _quantified(reader, tokens)
    if trailing := next(outside(tokens, (r"\forall",)), 0):
        body = tokens[: trailing - (spelled[trailing - 1] == ",")]
        return _quantified(reader, [*tokens[trailing:], *tokens[0].spelled(":"), *body])
    for marks, op in ((_OR, "or"), (_AND, "and")):
        is_of_sets = RELATIONS.isdisjoint(spelled)
        parts = split(tokens, marks)[0]
        if len(parts) > 2 and [r"\dots"] in map(texts, parts) and not reader.symbols.is_open:
            return _listed_events(reader, op, parts)
        if len(parts) > 1 and (is_of_sets or all(map(_is_an_event, parts))):
            return app(op, *[event(reader, part) for part in parts])
    if is_wrapped(tokens, _BRACKETS):
        return event(reader, tokens[1:-1])
    if RELATIONS.isdisjoint(spelled):
        return _named_event(reader, tokens)
    return condition(reader, tokens)


def _listed_events(reader: TermReader, op: str, parts: list[Tokens]) -> Term:
    """`A_1 \\cup \\dots \\cup A_n`, or `X_1 = 0, \\dots, X_n = 0`."""
    events = [dots.DOTS if texts(part) == [r"\dots"] else event(reader, part) for part in parts]
    if op == "or":
        events = [each if each is dots.DOTS else app("not", each) for each in events]
    start, end, whole = dots.filled("forall", events, parts[0][0])
    every = conjunction([*events[:start], whole, *events[end:]])
    return app("not", every) if op == "or" else every


def _named_event(reader: TermReader, tokens: Tokens) -> Term:
    """Its name stands for its indicator."""
    spelled = texts(tokens)
    if spelled[0] in (r"\bar", r"\neg", r"\lnot"):
        return app("not", event(reader, tokens[1:]))
    if complement := re.search(r" \^ (\{ [cC] \}|[cC]|\\complement)", " ".join(spelled)):
        start = " ".join(spelled)[: complement.start()].count(" ") + 1
        return app("not", event(reader, [*tokens[:start], *tokens[start + complement[0].count(" ") :]]))
    name = reader.read(tokens) if _NAMED_EVENT.fullmatch(spelled[0]) else ZERO
    if name.op == "if" and name.args[1:] == (ONE, ZERO):
        return name.args[0]
    if not name.name or not reader.symbols.is_open:
        raise tokens[0].error(f"{source(tokens)} is no event; write a relation such as a \\le b")
    reader.is_abstract |= not (isinstance(reader.symbols, OpenSymbols) and name.name in reader.symbols.events)
    return app("=", name, ONE)


def indicator_of(reader: TermReader, tokens: Tokens) -> Term | None:
    """Of an event in braces, such as `\\{X > 0\\}`. None for a set, and for anything else."""
    tokens = [token for token in tokens if token.text != GAP]
    if not is_wrapped(tokens, (r"\{",)) or not any(outside(tokens[1:-1], RELATIONS)):
        return None
    has_a_member = any(RELATIONS.isdisjoint(texts(tokens[1 : place + 1])) for place in outside(tokens[1:-1], ":"))
    if (has_a_member or texts(tokens[2:3]) in ([r"\in"], ["|"])) and tokens[1].text not in (*_SOME, *_EVERY):
        return None
    return app("if", event(reader, tokens), ONE, ZERO)


def between_events(reader: TermReader, left: Tokens, sign: Token, right: Tokens) -> Term | None:
    """An inclusion or an equation between two events in braces, as one between their indicators."""
    if not reader.symbols.random or (sign.text != "=" and sign.words != INCLUDED):
        return None
    sides = indicator_of(reader, left), indicator_of(reader, right)
    return app("=" if sign.text == "=" else "<=", sides[0], sides[1]) if sides[0] and sides[1] else None


def _is_an_event(tokens: Tokens) -> bool:
    return any(token.text in RELATIONS for token in tokens)


def _is_a_known_event(symbols: OpenSymbols, tokens: Tokens) -> bool:
    letters = [text[-2] if text.startswith(r"\mathcal") else text for text in texts(tokens)]
    return _is_an_event(tokens) or not symbols.usage.events.isdisjoint(letters[:3])


def _quantified(reader: TermReader, tokens: Tokens) -> Term:
    """`\\exists j \\in [N] : ...` or `\\bigcup_{j=1}^N \\{...\\}`."""
    sign = tokens[0]
    with reader.reading(tokens[1:]) as cursor:
        scripts = reader.scripts()
        rest = cursor.tokens[cursor.position :]
    below = scripts.get("_")
    if below is None:
        cuts = [place for place in outside(rest, (":", ",", "|", TEXT)) if r"\dots" not in texts(rest[place - 1 :][:3])]
        cut = next((place for place in cuts if rest[place].text == ":"), cuts[0] if cuts else None)
        if cut is None:
            raise sign.error(f"put a colon after the range of {sign.text}")
        below, rest = rest[:cut], rest[cut + 1 :]
    below = [each for each in below if each.text != r"\forall"]
    written = limits(reader, below, scripts.get("^"), sign)
    with reader.binding(*[each.name for each in written]):
        body = event(reader, rest)
    ranges = [settled(reader.symbols, each, body, sign) for each in written]
    return quantified(ranges, body) if sign.text in _EVERY else app("not", quantified(ranges, app("not", body)))
