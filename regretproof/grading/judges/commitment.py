"""Whether the words around a right short answer are known to offer it as the answer.

No list holds every way to dismiss a value. So full marks are final only if each word beside it is a known one.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from regretproof.grading.judges.equations import MAX_QUOTED
from regretproof.grading.judges.vocabulary import COMMANDS, COMMITTING, OFFERING, Vocabulary
from regretproof.grading.judges.wording import REJECTION, blanked, spellings, surroundings
from regretproof.grading.outcome import Outcome
from regretproof.grading.sheets.markup import MASK, Braces, without_formulas
from regretproof.language.letters import GREEK

# A line of capitalised words, such as a name or a heading.
_TITLE = re.compile(r"^[*#_ \t]*+(?:[A-Z][\w'-]*+[*_:,. \t]*+|\d++[,. \t]*+)++$", re.MULTILINE)
_NEW_STATEMENT = re.compile(r"(?<!\.\w)[.!?](?=\s)|。|[,;](?=\s*(?:and )?(?:so|hence|thus|therefore)\b)")
_TRAILING_COMMENT = re.compile(r"(?<=\S)[ \t]+#(?= )")
_LAST_WORD = re.compile(r"(?<![\\\w])([a-zA-Z]{2,})[\s$]*(?:\\[\[(]\s*)?$")
_SIGNS = r"!-/:->@\[-`{-~≤≥≈∈√·×−–—’“”→⇒•∎□✓。，："  # of ASCII, all but the question mark
_TOKEN = re.compile(rf"\\[a-zA-Z]+|[^\W\d_]{{2,}}|[\u3040-\u9fff]|!=|~~|[^\w\s{_SIGNS}]")
_FORMULA = re.compile(f"{MASK}+(?:\n{MASK}+)*")
_RELATION = re.compile(r"[=<>≤≥≈∈]|\\(?:[lg]eq?(?:slant)?|in|approx|(?:black)?square|checkmark)(?![a-z])")
# After these words a lone term is the value of something else, such as the bound.
_OTHER_VALUE = re.compile(
    r"\b(?:gives?|yields?|gets?|is|are|becomes?|equals?|of|order|to|by|in|for|most|bound)(?: then| now| both)?\s*$"
)
_RIVAL_VALUE = re.compile(r"\b(?:take|choose|use|pick|(?:answer|optimum|minimum) is(?: at)?)\s*$", re.IGNORECASE)
_RIVAL_PLACE = re.compile(r"\b(?:is|lies|occurs|attained|achieved) at (?:zero|one|\d)")
_SET_ASIDE = re.compile(r"\b(?:rather than|instead of|not) \$[^$=]+=[^$]+\$")
_CHANGED = re.compile(r"[^\W\d](?:'+\s*:?=|\s*(?:\\to\b|->|→|<-))")  # eta' = eta/2, or eta -> 0
_APPLIED = re.compile(r"\b(?:its|the) (?:log|ln|exp|sqrt)\b(?!\()")
_CONTINUED = re.compile(r"[ \t$]*[-+*/^×][ \t]*[\d$]")
_LOOK_BACK = 40  # characters before a term, in which the words that introduce it are sought


def value_of(names: Collection[str]) -> re.Pattern[str]:
    """The start of an equation, a bound or a sentence that gives one of these names a value."""
    spelled = "|".join(re.escape(each) for name in names for each in (name, GREEK.get(name, name)))
    return re.compile(
        rf"(?<![^\s$\[({{&*`,;])\\?(?:var)?(?:{spelled})(?:[_^*\[][^=\s$]{{0,20}})?"
        r"(?:[\s&]*(?::?=|\\coloneqq)|\$?\s+(?:is|equals|(?:to|should|must) be)\s+\$)"
    )


def if_committed(
    outcome: Outcome, text: str, value: re.Pattern[str], vocabulary: Vocabulary, notation: Collection[str]
) -> Outcome:
    """Full marks become a proposal unless the text is known to stand by the answer, whose parts `value` finds."""
    if outcome.finding != "correct":
        return outcome
    macros = [definition.name.lstrip("\\") for definition in Braces(text).definitions(limit=0)]
    said = surroundings(_TRAILING_COMMENT.sub(" ;", text))
    unknown = next(_Surroundings(said, value, vocabulary, spellings([*notation, *macros])).unknown(), None)
    if unknown is None:
        return outcome
    return replace(outcome, doubt=f"It is right, unless the text takes it back: see {unknown[:MAX_QUOTED]!r}.")


class _Surroundings:
    """A text in three parts: earlier working, the statement that gives the answer, and what follows the answer."""

    def __init__(self, text: str, value: re.Pattern[str], vocabulary: Vocabulary, names: set[str]) -> None:
        if first := value.search(text):
            text = text[: first.end()] + blanked(_SET_ASIDE, text[first.end() :])
        self._text, self._vocabulary, self._names = text, vocabulary, names
        self._masked = without_formulas(text)
        places = [found.span() for found in value.finditer(text)]
        if not places:  # the value has no name, or the name is in a macro
            found = _FORMULA.search(self._masked) or _RELATION.search(text)
            places = [(found.start(), found.start()) if found else (0, 0)]
        self._first, self._last = places[0][0], places[-1][1]
        self._start = max((end.end() for end in _NEW_STATEMENT.finditer(self._masked, 0, self._first)), default=0)

    def unknown(self) -> Iterator[str]:
        """Each word, sign or formula that is not known to leave the answer standing."""
        before, after = self._vocabulary.before, self._vocabulary.after
        text = blanked(self._vocabulary.phrases, self._text)
        yield from self._strange(text[self._last :], after)
        yield from _CHANGED.findall(text, self._last) + _APPLIED.findall(text, self._last)
        yield from _RIVAL_PLACE.findall(text)
        yield from self._lone_terms()
        yield from (found[0] for found in REJECTION.finditer(text, 0, self._first) if found[0] not in before)
        neighbour = _LAST_WORD.search(text[: self._first][-_LOOK_BACK:].rpartition("\n")[2])
        if neighbour and neighbour[1].casefold() not in OFFERING | self._names:
            yield neighbour[1]
        # A value that is merely derived may be one that was ruled out above.
        opening = (token.lstrip("\\").casefold() for token in _TOKEN.findall(text[self._start : self._first]))
        start = 0 if COMMITTING.isdisjoint(opening) else self._start
        yield from self._strange(blanked(_TITLE, text)[start : self._last], before)

    def _strange(self, text: str, known: Collection[str]) -> Iterator[str]:
        for token in _TOKEN.findall(text):
            word = token.lstrip("\\").casefold()
            is_command = token.startswith("\\") and (token[1:] in COMMANDS or word.removeprefix("var") in self._names)
            is_product = all(letter in self._names for letter in word)  # such as nT
            if not (is_command or is_product or word in self._names or word in known):
                yield token

    def _lone_terms(self) -> Iterator[str]:
        """The formulas that may go on with the value, or offer another without naming it."""
        for formula in _FORMULA.finditer(self._masked):
            start, end = formula.span()
            typed, before = self._text[start:end], self._text[max(start - _LOOK_BACK, 0) : start]
            if start <= self._last < end and (more := _CONTINUED.match(self._text, end)):
                yield more[0]
            if _RELATION.search(typed):
                continue
            if start > self._last and not _OTHER_VALUE.search(before):
                yield typed
            is_a_name = typed.strip("$\\() ").casefold() in self._names
            if end < self._first and not is_a_name and _RIVAL_VALUE.search(before):
                yield typed
