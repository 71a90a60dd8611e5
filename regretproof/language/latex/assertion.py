"""Whether the words around a formula surely assert it. Only what is recognised as a plain assertion does.

The text is gathered as a row of cues, and a formula is asserted only if it passes two tests. The sentences that could
put a condition on it must be plain (see `sentences`). And the words next to it must put it forward as a claim, the
more firmly the more it looks like a case or an equation to solve.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from regretproof.language.latex import phrases
from regretproof.language.latex.cursor import Tokens
from regretproof.language.latex.hedges import (
    HedgeKind,
    Hedges,
    HedgesAround,
    HedgeWord,
    hedges_in,
    hedges_on,
    surroundings,
)
from regretproof.language.latex.sentences import NAME, NOTE, Caveat, Supposed, parse
from regretproof.language.latex.tokens import PROGRAM, UNREAD
from regretproof.language.latex.vocabulary import is_english

FORMULA, SUPPOSITION, CONDITION, TERM, LETTER, VALUE = "FSCXLV"
ROW, ARROW, PARAGRAPH, DISPLAY_END, ITEM = "/⇒¶∎•"

_UNSPOKEN = {UNREAD: "", PROGRAM: "."}
_STOPS = frozenset(".!?" + PARAGRAPH + ITEM)
_STAND_INS = frozenset({FORMULA, SUPPOSITION, CONDITION, TERM, LETTER, VALUE})
_LEXEME = re.compile(
    r"\\(?:begin|end)\{\w+|\\[A-Za-z]+|\\.|\b(?:[A-Za-z]\.){2,}(?:[a-z]\b)?|\b(?:[Ee]qn?|cf|etc|resp|vs)\."
    r"|\d+(?:\.\d+)?|n't|[^\W\d_]+?(?=n't)|[^\W\d_]+|[.,;:!?()。]|[-=]>"
)
_LEADS_ON = frozenset({"and", "so", "hence", "thus", "therefore"})
_CONTEXT = 24  # the words on either side of a formula that lead in and out of it
_TITLE = 2  # so few unknown words, away from any formula or in an English text, are no sign of another language
_LEAST_KNOWN, _KNOWN_SHARE = 10, 0.7  # words, by which a text is English
_QUOTED = 3  # the words of a phrase that a message shows
_MAX_PREMISE = 2  # the relation signs of a premise such as `0 < a < 2b`


class Cue(NamedTuple):
    """A word, a stop, or what stands for a piece of mathematics."""

    order: int
    text: str
    signs: tuple[int, ...] = ()  # the `order` of each relation sign of a formula
    letter: str = ""  # the new letter that the mathematics is, or starts with
    is_bound: bool = False  # `x > 0`, which looks as much like a condition as like a claim
    is_real: bool = False  # `x \in \mathbb{R}`
    is_equation: bool = False  # a single `=`, which may be there to be solved
    is_root: bool = False  # such an equation with a number on one side
    is_displayed: bool = False  # a formula in a display, or a word in a formula

    @property
    def is_calculation(self) -> bool:
        """A displayed chain. Nobody writes a case or an equation to solve that way."""
        return self.is_displayed and len(self.signs) > 1 and not self.is_bound


class Wording(NamedTuple):
    """What the words leave open about one relation sign."""

    doubt: str = ""  # why it may not be asserted as it stands
    role_doubt: str = ""  # why it may be set down and not claimed, which is as it should be for a definition
    index_doubt: str = ""  # why it may be meant for some values of a free index only
    rejection: str = ""  # why, if it is a choice, it may not be the one that the text settles on
    supposed_from: int | None = None  # if it may be a supposition: the `order` from which that would be in force
    described: frozenset[str] = frozenset()  # the new letters that words alone have given a meaning
    is_quoted: bool = False  # "recall that ...": its letters need not be the problem's
    is_a_reason: bool = False  # "since ...": it may be quoted too, if it looks like a standard inequality
    is_over_reals: bool = False  # "for all real x"
    hedges: Hedges = Hedges()
    runs_on: bool = False  # the words since the formula before it are plain


def words_of(tokens: Tokens, names: Collection[str]) -> list[Cue]:
    """Prose as cues. Macros that only lay it out are left out, and any other counts as a word."""
    text, orders = "", list[int]()
    for token in tokens:
        spelled = _UNSPOKEN.get(token.text, token.text if len(token.text) == 1 else f"{token.text} ")
        starts_item = token.text in ("-", "*", "#") and token.column == 1
        spelled = r"\item " if starts_item else f" {spelled}" if token.spaced else spelled
        text += spelled
        orders += [token.order] * len(spelled)
    cues = (_cue(found[0], orders[found.start()], names) for found in _LEXEME.finditer(text))
    return [cue for cue in cues if cue.text]


def words_in(words: str, order: int, names: Collection[str]) -> list[Cue]:
    """What a `\\text` holds, as cues."""
    cues = (_cue(found, order, names) for found in _LEXEME.findall(words))
    return [cue._replace(is_displayed=True) for cue in cues if cue.text]


def _cue(lexeme: str, order: int, names: Collection[str]) -> Cue:
    if lexeme in (r"\par", r"\item"):
        return Cue(order, PARAGRAPH if lexeme == r"\par" else ITEM)
    if lexeme == "。" or phrases.ENDS_SENTENCE.fullmatch(lexeme):
        return Cue(order, ".")
    if lexeme in ("->", "=>"):
        return Cue(order, ARROW)
    if lexeme[0].isdigit():
        return Cue(order, VALUE)
    if phrases.LAYOUT.fullmatch(lexeme):
        return Cue(order, "")
    word = "not" if lexeme == "n't" else re.sub(r"^\\(begin\{)?|(?<=\w)\.", "", lexeme)
    if len(word) == 1 and word.isascii() and word.isalpha() and word not in "aAIs":
        return Cue(order, TERM) if word in names else Cue(order, LETTER, letter=word)
    return Cue(order, word)


class _Sentence:
    def __init__(self, cues: list[Cue], supposed: Supposed, is_among_english: bool) -> None:
        self.cues = cues
        self.formulas = [cue for cue in cues if cue.signs]
        has_calculation = any(cue.is_calculation for cue in self.formulas)
        self.words = [_word(cue, has_calculation) for cue in cues]
        self.is_foreign = self._is_foreign(is_among_english)
        self.unread, self._caveats = parse(self.words, supposed)
        self.hedges = list(hedges_in(self.words, set(self.unread)))
        if (demand := self._caveats.get(Caveat.DEMAND)) is not None:
            self.hedges.append(HedgeWord(self.words[demand], HedgeKind.WITHHOLDING, demand, is_spent=True))
        self.doubt = ""  # why it may put a condition on any formula
        if self.is_foreign:
            self.doubt = "the words before it or around it are not read"
        elif self.unread:
            self.doubt = f"the words {self._quote(self.unread[0], _QUOTED)} are not understood, and may limit it"

    def caveat(self, *kinds: Caveat) -> str:
        """The doubt that the first of these gives, of those that the sentence has."""
        found = [kind for kind in kinds if kind in self._caveats]
        return f"with {self._quote(self._caveats[found[0]], 1)} {found[0].value}" if found else ""

    def _is_foreign(self, is_among_english: bool) -> bool:
        small = _small_words(self.cues)
        unknown = [word for word in small if not is_english(word)]
        has_no_case = any(not word.islower() for word in unknown)  # Chinese, for one
        is_a_title = len(unknown) <= _TITLE and (is_among_english or not self.formulas)
        is_mostly_unknown = len(unknown) > 1 and 2 * len(unknown) > len(small) and "the" not in self.words
        return has_no_case or (is_mostly_unknown and not is_a_title)

    def _quote(self, place: int, length: int) -> str:
        cues = [cue for cue in self.cues[place : place + length] if cue.text != ROW]
        return repr(" ".join("..." if cue.text in _STAND_INS else cue.text for cue in cues))


def _small_words(cues: Iterable[Cue]) -> list[str]:
    return [cue.text for cue in cues if cue.text.isalpha() and not cue.text[0].isupper()]


def _word(cue: Cue, has_calculation: bool) -> str:
    """The cue as the grammar takes it."""
    if cue.text in _STAND_INS:
        return cue.text
    word = cue.text.lower()
    if not cue.text[0].isupper() or is_english(word):
        return word
    return NOTE if cue.is_displayed and has_calculation else NAME


def _sentences(cues: Sequence[Cue]) -> Iterator[list[Cue]]:
    """The first sentence of an item in a list starts with a semicolon."""
    current: list[Cue] = []
    for place, cue in enumerate(cues):
        following = cues[place + 1].text if place + 1 < len(cues) else ""
        if cue.text == PARAGRAPH and following == FORMULA:  # Markdown sets a display apart like a paragraph
            continue
        if cue.text == DISPLAY_END:
            cue = cue._replace(text="." if not current or following.istitle() and following not in _STAND_INS else ROW)
        elif cue.text == "." and phrases.IS_LABEL.search(" ".join(each.text for each in current[-2:])):
            cue = cue._replace(text=":")
        if cue.text not in _STOPS:
            current.append(cue)
        elif current:
            yield [*current, cue] if cue.text == "?" else current
            current = []
        if cue.text == ITEM:
            current = [cue._replace(text=";")]
    if current:
        yield current


class _Framing(NamedTuple):
    """What the other sentences leave open about the formulas of one. Each text is a doubt, or empty."""

    condition: str  # from a sentence that is not plain, up to the next formula
    afterthought: str  # from one that comes later still
    caveat: str  # from the words between it and the formulas on either side
    demand: str  # from any wish or talk of a parameter so far
    some_indices: str
    around: HedgesAround
    runs_on: bool  # the words since the last formula of an earlier sentence are plain
    last_formula: int  # the `order` at which the last sentence with a formula starts, or else this one


class Wordings(NamedTuple):
    by_sign: dict[int, Wording]
    has_foreign_words: bool


def read_wordings(cues: Sequence[Cue]) -> Wordings:
    sentences: list[_Sentence] = []
    supposed, words = Supposed(), _small_words(cues)
    is_among_english = sum(map(is_english, words)) >= max(_LEAST_KNOWN, _KNOWN_SHARE * len(words))
    for sentence_cues in _sentences(sorted(cues, key=lambda cue: cue.order)):
        if suppositions := [cue for cue in sentence_cues if cue.text == SUPPOSITION]:
            supposed = Supposed(anything=True, an_instance=suppositions[-1].is_root)
        sentences.append(_Sentence(sentence_cues, supposed, is_among_english))
    by_sign: dict[int, Wording] = {}
    described = frozenset[str]()
    scopes = _scopes(sentences)
    last = max(scopes, default=0)
    for place, sentence in enumerate(sentences):
        described |= _described(sentence)
        if place in scopes:
            following = " ".join(sentences[place + 1].words) if place + 1 < len(sentences) else ""
            by_sign |= _of_sentence(sentence, scopes[place], described, following, is_last=place == last)
    return Wordings(by_sign, any(sentence.is_foreign for sentence in sentences))


def _scopes(sentences: Sequence[_Sentence]) -> dict[int, _Framing]:
    """For the place of each sentence that has a formula."""

    def latest(doubts: Iterable[str]) -> list[str]:
        return list(accumulate(doubts, lambda old, new: new or old, initial=""))[1:]

    foreign = next((each.doubt for each in sentences if each.is_foreign), "")
    so_far = latest(each.doubt for each in sentences)
    from_here = latest(each.doubt for each in reversed(sentences))[::-1]
    demands = latest(each.caveat(Caveat.DEMAND, Caveat.PARAMETER) for each in sentences)
    indices = latest(each.caveat(Caveat.SOME_INDICES, Caveat.EVENT) for each in sentences)
    places = [place for place, sentence in enumerate(sentences) if sentence.formulas]
    scopes, hedges = {}, [each.hedges for each in sentences]
    for before, place, after in zip([-1, *places], places, [*places[1:], len(sentences)], strict=False):
        demand_nearby = latest(each.caveat(Caveat.DEMAND) for each in sentences[before + 1 : after])[-1]
        beside = [at for at in (place - 1, place + 1) if before < at < after]
        between = sentences[before + 1 : place]
        scopes[place] = _Framing(
            condition=so_far[place] or so_far[min(after, len(sentences) - 1)] or foreign,
            afterthought=from_here[place],
            caveat=demand_nearby or sentences[place].caveat(Caveat.EVENT),
            demand=demands[place],
            some_indices=indices[after - 1],
            around=surroundings(place, hedges, beside),
            runs_on=not any(each.unread for each in between),
            last_formula=sentences[before if before >= 0 else place].cues[0].order,
        )
    return scopes


def _around(sentence: _Sentence, place: int) -> tuple[str, str]:
    before, after = sentence.words[max(0, place - _CONTEXT) : place], sentence.words[place + 1 : place + _CONTEXT]
    return " ".join(before), " ".join(after)


def _described(sentence: _Sentence) -> set[str]:
    """The new letters that are not plainly meant to take every value."""
    found = set()
    for place, cue in enumerate(sentence.cues):
        if cue.letter:
            before, after = _around(sentence, place)
            is_free = cue.text != LETTER or phrases.BEFORE_ANY_VALUE.search(before)
            if (not is_free or phrases.DESCRIBES.match(after)) and not phrases.IS_ARBITRARY.match(after):
                found.add(cue.letter)
    return found


def _of_sentence(
    sentence: _Sentence, scope: _Framing, described: frozenset[str], next_sentence: str, is_last: bool
) -> dict[int, Wording]:
    common = Wording(
        index_doubt=scope.some_indices,
        rejection=scope.condition,
        described=described,
        is_over_reals=any(cue.is_real or cue.text in ("real", "reals") for cue in sentence.cues),
    )
    by_sign: dict[int, Wording] = {}
    # "Here $x > 0$." claims nothing under its condition, which may be meant for the formula before.
    looks_ahead = not is_last and sentence.words[0] != "(" and phrases.LOOKS_AHEAD.search(" ".join(sentence.words))
    is_afterthought = len(sentence.formulas) == 1 and not looks_ahead
    start = scope.last_formula if is_afterthought else sentence.cues[0].order
    is_set, last = False, -1
    for place, cue in enumerate(sentence.cues):
        if not cue.signs:
            continue
        before, after = _around(sentence, place)
        is_quoted, is_a_reason = bool(phrases.QUOTES.search(before)), bool(phrases.GIVES_A_REASON.search(before))
        wording = common._replace(doubt=_doubt(cue, scope), is_quoted=is_quoted, is_a_reason=is_a_reason)
        runs_on = (last >= 0 or scope.runs_on) and not any(last < each < place for each in sentence.unread)
        end = next((at for at, each in enumerate(sentence.cues) if at > place and each.signs), len(sentence.cues))
        if end < len(sentence.cues):  # from "and" or "so" on, the words lead up to that formula
            end = next((at for at in range(place, end) if sentence.words[at] in _LEADS_ON), end)
        hedges = hedges_on(sentence.hedges, last, end, scope.around)
        wording, last = wording._replace(hedges=hedges, runs_on=runs_on), place
        if wording.doubt:
            wording = wording._replace(supposed_from=cue.order)
        stands_last = is_last and len(sentence.formulas) == 1 and not before  # there is nothing to be a case for
        may_be_set = cue.is_bound or cue.is_equation or before.endswith("and")
        is_set = is_set and may_be_set and bool(phrases.AND_ANOTHER.search(before))
        is_set = is_set or not _is_put_forward(cue, before, after)
        if is_set or (not stands_last and _may_name_a_case(cue, before, after or f". {next_sentence}")):
            doubt = "it may be a condition or a supposition, and no claim"
            wording = wording._replace(role_doubt=doubt, supposed_from=start)
        elif cue.text == SUPPOSITION and is_afterthought:
            wording = wording._replace(supposed_from=start)
        elif cue.text == CONDITION:  # if it is about the problem's own symbols, it may reach further back
            wording = wording._replace(supposed_from=scope.last_formula)
        elif _is_premise(cue, before, after):
            doubt = "it may be only the premise of what follows it"
            wording = wording._replace(role_doubt=doubt, supposed_from=cue.order)
        elif phrases.SHARES_CONDITION.match(after):
            wording = wording._replace(role_doubt="a condition that comes after it may be on it")
        by_sign |= dict.fromkeys(cue.signs, wording)
    return by_sign


def _doubt(cue: Cue, scope: _Framing) -> str:
    """The less a formula looks like a calculation, the more of the text must speak for it."""
    doubts = [scope.condition, scope.caveat]
    if not cue.is_calculation:
        doubts.append(scope.afterthought)
    if cue.is_bound or cue.is_equation:
        doubts.append(scope.demand)
    return next(filter(None, doubts), "")


def _is_put_forward(cue: Cue, before: str, after: str) -> bool:
    """Whether the words on both sides treat the formula as a statement in its own right."""
    if cue.text != FORMULA:
        return True
    return bool(phrases.LEADS_IN.search(before) and not phrases.SETS.search(before) and phrases.LEADS_OUT.match(after))


def _may_name_a_case(cue: Cue, before: str, after: str) -> bool:
    """`x > 0` and `2x - 2 = 0` are claims only where they are said to follow. Others may be labels by their place."""
    if cue.text != FORMULA or cue.is_calculation:
        return False
    if phrases.AFTER_A_REASON.search(before) and not cue.is_bound:
        return False
    if cue.is_bound or cue.is_root:
        return not phrases.INFERS.search(before)
    is_in_a_sentence = bool(before) and not (cue.is_displayed and before.endswith((ROW, FORMULA, ":")))
    if (
        cue.is_equation
        and is_in_a_sentence
        and not (phrases.INFERS.search(before) or phrases.AFTER_A_MOVE.search(before))
    ):
        return True
    if len(cue.signs) > _MAX_PREMISE:
        return False
    is_label = not cue.is_displayed and phrases.AS_A_HEADING.search(f"{before} @ {after}")
    return bool(is_label or phrases.BESIDE_A_FORMULA.search(before))


def _is_premise(cue: Cue, before: str, after: str) -> bool:
    """The A of `A \\implies B`. A row that is followed by an arrow on the next is a line of a deduction."""
    if cue.text != FORMULA or before.endswith(ARROW):
        return False
    if cue.is_bound and phrases.IMPLIES_BELOW.match(after):
        return True
    return len(cue.signs) <= _MAX_PREMISE and bool(phrases.IMPLIES.match(after))
