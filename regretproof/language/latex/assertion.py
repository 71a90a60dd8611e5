"""Whether the words around a formula surely assert it. Only what is recognised as a plain assertion does.

The text is gathered as a row of cues (see `phrases`), and each sentence is held against the table.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from regretproof.language.latex import phrases
from regretproof.language.latex.cursor import Tokens
from regretproof.language.latex.phrases import Reach
from regretproof.language.latex.tokens import UNREAD
from regretproof.language.latex.vocabulary import is_known

FORMULA, SUPPOSITION, CONDITION, TERM, LETTER, VALUE = "FSCXLV"
ROW, ARROW, PARAGRAPH, DISPLAY_END = "/⇒¶∎"

_UNKNOWN = "_"
_STOPS = frozenset(".!?" + PARAGRAPH)
_STAND_INS = frozenset({FORMULA, SUPPOSITION, CONDITION, TERM, LETTER, VALUE})
_LEXEME = re.compile(
    r"\\(?:begin|end)\{\w+|\\[A-Za-z]+|\\.|\b(?:[A-Za-z]\.){2,}(?:[a-z]\b)?|\b(?:[Ee]qn?|cf|etc|resp|vs)\."
    r"|\d+(?:\.\d+)?|n't|[^\W\d_]+?(?=n't)|[^\W\d_]+|[.,;:!?()。]"
)
_CONTEXT = 24  # the words on either side of a formula that lead in and out of it
_TITLE = 2  # so few unknown words, away from any formula, are no sign of another language
_HEADING = 8  # a paragraph of so few words is the heading of the next


class Cue(NamedTuple):
    """A word, a stop, or what stands for a piece of mathematics."""

    order: int
    text: str
    signs: tuple[int, ...] = ()  # the `order` of each relation sign of a formula
    letter: str = ""  # the new letter that the mathematics is, or starts with
    is_bound: bool = False  # `x > 0`, which looks as much like a condition as like a claim
    is_real: bool = False  # `x \in \mathbb{R}`


class Wording(NamedTuple):
    """What the words leave open about one relation sign."""

    doubt: str = ""  # why it may not be asserted as it stands
    role_doubt: str = ""  # why it may be set down and not claimed, which is as it should be for a definition
    index_doubt: str = ""  # why it may be meant for some values of a free index only
    rejection: str = ""  # why, if it is a choice, it may not be the one that the text settles on
    supposed_from: int | None = None  # if it may be a supposition: the `order` from which that would be in force
    described: frozenset[str] = frozenset()  # the new letters that words alone have given a meaning
    is_quoted: bool = False  # "recall that ...": its letters need not be the problem's
    is_over_reals: bool = False  # "for all real x"


def words_of(tokens: Tokens, names: Collection[str]) -> list[Cue]:
    """Prose as cues. Macros that only lay it out are left out, and any other counts as a word."""
    text, orders = "", list[int]()
    for token in tokens:
        spelled = "" if token.text == UNREAD else token.text if len(token.text) == 1 else f"{token.text} "
        starts_item = token.text in ("-", "#") and token.column == 1
        spelled = "." if starts_item else f" {spelled}" if token.spaced else spelled
        text += spelled
        orders += [token.order] * len(spelled)
    cues = (_cue(found[0], orders[found.start()], names) for found in _LEXEME.finditer(text))
    return [cue for cue in cues if cue.text]


def words_in(words: str, order: int, names: Collection[str]) -> list[Cue]:
    """What a `\\text` holds, as cues."""
    cues = (_cue(found, order, names) for found in _LEXEME.findall(words))
    return [cue for cue in cues if cue.text]


def _cue(lexeme: str, order: int, names: Collection[str]) -> Cue:
    if lexeme == r"\par":
        return Cue(order, PARAGRAPH)
    if lexeme == "。" or phrases.ENDS_SENTENCE.fullmatch(lexeme):
        return Cue(order, ".")
    if lexeme[0].isdigit():
        return Cue(order, VALUE)
    if phrases.LAYOUT.fullmatch(lexeme):
        return Cue(order, "")
    word = "not" if lexeme == "n't" else re.sub(r"^\\(begin\{)?|(?<=\w)\.", "", lexeme)
    if len(word) == 1 and word.isascii() and word.isalpha() and word not in "aAIs":
        return Cue(order, TERM) if word in names else Cue(order, LETTER, letter=word)
    return Cue(order, word)


@dataclass
class _Sentence:
    cues: list[Cue]
    opens_paragraph: bool
    words: list[str] = field(init=False)  # one for each cue, in small letters, with `_` for an unknown word
    strange: str = ""  # the first unknown word that is not plainly a name or a noun
    is_foreign: bool = False

    def __post_init__(self) -> None:
        self.words = [cue.text if cue.text in _STAND_INS else cue.text.lower() for cue in self.cues]
        small = [cue.text for cue in self.cues if cue.text.isalpha() and not cue.text[0].isupper()]
        unknown = [word for word in small if not _is_english(word)]
        has_no_case = any(not word.islower() for word in unknown)  # Chinese, for one
        is_a_title = len(unknown) <= _TITLE and not any(cue.signs for cue in self.cues)
        self.is_foreign = has_no_case or (len(unknown) > 1 and 2 * len(unknown) > len(small) and not is_a_title)
        for place, cue in enumerate(self.cues):
            if cue.text.isalpha() and cue.text not in _STAND_INS and not _is_english(self.words[place]):
                self._take_unknown(place)

    def _take_unknown(self, place: int) -> None:
        word = self.cues[place].text
        before, after = " ".join(self.words[max(0, place - 2) : place]), " ".join(self.words[place + 1 : place + 2])
        is_name = word[0].isupper() and (
            phrases.AFTER_A_NAME.fullmatch(after)
            or (place and after not in _STAND_INS)
            or (after[:1].isalpha() and self.cues[place + 1].text.istitle() and after not in _STAND_INS)
        )
        self.words[place] = "name" if is_name else _UNKNOWN
        if not is_name and not phrases.BEFORE_A_NOUN.search(before):
            self.strange = self.strange or word


def _is_english(word: str) -> bool:
    return is_known(word) or bool(phrases.DOUBTING_WORD.fullmatch(word))


def _sentences(cues: Sequence[Cue]) -> Iterator[_Sentence]:
    current: list[Cue] = []
    opens_paragraph, in_paragraph = True, 0
    for place, cue in enumerate(cues):
        following = cues[place + 1].text if place + 1 < len(cues) else ""
        if cue.text == PARAGRAPH and following == FORMULA:  # Markdown sets a display apart like a paragraph
            continue
        if cue.text == DISPLAY_END:
            cue = cue._replace(text="." if not current or following.istitle() and following not in _STAND_INS else ROW)
        elif cue.text == "." and phrases.IS_LABEL.search(" ".join(each.text for each in current[-2:])):
            cue = cue._replace(text=":")
        if cue.text in _STOPS:
            if current:
                yield _Sentence([*current, cue] if cue.text == "?" else current, opens_paragraph)
                opens_paragraph = False
            current = []
        if cue.text == PARAGRAPH and in_paragraph > _HEADING:
            opens_paragraph, in_paragraph = True, 0
        elif cue.text not in _STOPS:
            current.append(cue)
            in_paragraph += _HEADING if cue.signs else 1
    if current:
        yield _Sentence(current, opens_paragraph)


class _Finding(NamedTuple):
    reach: Reach
    doubt: str
    rejects: bool = True


def _findings(sentence: _Sentence, in_cases: bool) -> list[_Finding]:
    """All that keeps a sentence from being a plain assertion. `in_cases` says that a supposition has been read."""
    if sentence.is_foreign:
        return [_Finding(Reach.TEXT, "the words before it or around it are not read")]
    text = " ".join(sentence.words)
    for harmless in (phrases.HARMLESS_IN_CASES, *phrases.HARMLESS) if in_cases else phrases.HARMLESS:
        text = " ".join(harmless.sub(" ", text).split())
    without_reasons = phrases.A_REASON.sub("", text)
    found = []
    for row in phrases.DOUBTS:
        if match := row.pattern.search(text if row.reach in (Reach.INDEX, Reach.TEXT) else without_reasons):
            words = re.sub(r"\b[A-Z_]\b", "...", match[0].strip(" ,:;("))
            found.append(_Finding(row.reach, f"with {words!r} {row.effect}", row.rejects))
    if sentence.strange and _UNKNOWN in without_reasons:
        reach = Reach.PARAGRAPH if phrases.UNKNOWN_VERB.search(without_reasons) else Reach.SENTENCE
        found.append(_Finding(reach, f"the word {sentence.strange!r} is not known, and may limit it"))
    return found


class Wordings(NamedTuple):
    by_sign: dict[int, Wording]
    has_foreign_words: bool


def read_wordings(cues: Sequence[Cue]) -> Wordings:
    sentences = list(_sentences(sorted(cues, key=lambda cue: cue.order)))
    own, in_cases = [], False
    for sentence in sentences:
        in_cases = in_cases or SUPPOSITION in sentence.words
        own.append(_findings(sentence, in_cases))
    texts = [" ".join(sentence.words) for sentence in sentences]
    everywhere = [
        finding
        for sentence, text, findings in zip(sentences, texts, own, strict=True)
        if sentence.is_foreign or phrases.OF_THE_WHOLE_TEXT.search(text)
        for finding in findings
        if finding.reach is Reach.TEXT
    ]
    by_sign: dict[int, Wording] = {}
    standing: dict[Reach, _Finding] = {}
    described = frozenset[str]()
    for place, sentence in enumerate(sentences):
        if sentence.opens_paragraph:
            standing = {reach: finding for reach, finding in standing.items() if reach is Reach.TEXT}
        near = list(own[place])
        if place and sentence.words[0] == FORMULA:
            near += [finding for finding in own[place - 1] if finding.reach is Reach.NEXT]
        if place + 1 < len(sentences) and phrases.POINTS_BACK.match(texts[place + 1]):
            near += own[place + 1]
        findings = [*near, *standing.values(), *everywhere[:1]]
        described |= _described(sentence)
        by_sign |= _of_sentence(sentence, findings, described, "".join(texts[place + 1 : place + 2]))
        standing |= {each.reach: each for each in own[place] if each.reach not in (Reach.SENTENCE, Reach.NEXT)}
    return Wordings(by_sign, any(sentence.is_foreign for sentence in sentences))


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
    sentence: _Sentence, findings: list[_Finding], described: frozenset[str], next_sentence: str
) -> dict[int, Wording]:
    common = Wording(
        doubt=next((each.doubt for each in findings if each.reach is not Reach.INDEX), ""),
        index_doubt=next((each.doubt for each in findings if each.reach is Reach.INDEX), ""),
        rejection=next((each.doubt for each in findings if each.rejects), ""),
        described=described,
        is_over_reals=any(cue.is_real or cue.text in ("real", "reals") for cue in sentence.cues),
    )
    by_sign: dict[int, Wording] = {}
    is_set = False
    for place, cue in enumerate(sentence.cues):
        if not cue.signs:
            continue
        before, after = _around(sentence, place)
        wording = common._replace(is_quoted=bool(phrases.QUOTES.search(before)))
        if wording.doubt:
            wording = wording._replace(supposed_from=cue.order)
        is_set = (is_set and bool(phrases.AND_ANOTHER.search(before))) or not _is_put_forward(
            cue, before, after, next_sentence
        )
        if is_set:
            doubt = "it may be a condition or a supposition, and no claim"
            wording = wording._replace(role_doubt=doubt, supposed_from=sentence.cues[0].order)
        elif _is_premise(cue, before, after):
            doubt = "it may be only the premise of what follows it"
            wording = wording._replace(role_doubt=doubt, supposed_from=cue.order)
        elif phrases.SHARES_CONDITION.match(after):
            wording = wording._replace(role_doubt="the condition after the next formula may be on it too")
        by_sign |= dict.fromkeys(cue.signs, wording)
    return by_sign


def _is_put_forward(cue: Cue, before: str, after: str, next_sentence: str) -> bool:
    """Whether the words on both sides treat the formula as a statement in its own right."""
    if cue.text != FORMULA:
        return True
    if cue.is_bound and phrases.AS_A_CONDITION.search(f"{before} @ {after or '. ' + next_sentence}"):
        return False
    return bool(phrases.LEADS_IN.search(before) and not phrases.SETS.search(before) and phrases.LEADS_OUT.match(after))


def _is_premise(cue: Cue, before: str, after: str) -> bool:
    """The A of `A \\implies B`. A row that is followed by an arrow on the next is a line of a deduction."""
    if cue.text != FORMULA or before.endswith(ARROW):
        return False
    if cue.is_bound and phrases.IMPLIES_LOOSELY.match(after):
        return True
    return len(cue.signs) == 1 and bool(phrases.IMPLIES.match(after))
