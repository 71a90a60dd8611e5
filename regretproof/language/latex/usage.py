"""How a text uses its letters, gathered before any formula is read. Nothing declares them, so this decides."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.language.latex.cursor import Cursor, Tokens, is_wrapped, outside, split, texts
from regretproof.language.latex.tidy import FUNCTION_WORDS, GAP, RELATIONS, TEXT, is_letter
from regretproof.language.letters import ACCENTS, GREEK

_USUAL_INDICES = frozenset("ijkmnstTNK")
_BIG = frozenset(
    [r"\sum", r"\prod", r"\max", r"\min", r"\argmax", r"\argmin", r"\bigcup", r"\bigcap", r"\sup", r"\inf"]
)
_USUAL_CHOICES = frozenset("aAIJ")  # the arm of round t
_USUAL_FUNCTIONS = frozenset(["f", "g", "h", "F", "ell", "phi", "psi", "Phi", "Psi"])
_WORD = re.compile(r"[A-Z]?[a-z]*[aeiouy][a-z]*|KL|VC|OPT|ALG|sgn|tr")
_MIN_WORD = 3


class _Use(NamedTuple):
    stem: str
    below: Tokens | None
    above: Tokens | None
    bracket: Tokens | None  # what stands in a round bracket right after it


def letter_of(text: str) -> str:
    return text.removeprefix("\\")


class Usage:
    def __init__(self, formulas: Iterable[Tokens]) -> None:
        formulas = [[token for token in tokens if token.text != GAP] for tokens in formulas]
        self.words = _words(formulas)
        uses = [use for tokens in formulas for use in _uses(tokens, self.words)]
        sums = [use for use in uses if use.stem in (r"\sum", r"\prod") or (use.stem in _BIG and use.above)]
        self.summed = {name for use in sums for name in _bound_by(use.below)}
        self.ends = {letter_of(use.above[0].text) for use in uses if use.stem in _BIG and use.above}
        scripts = ["".join(texts(script)) for use in uses if use.stem not in _BIG for script in use[1:3] if script]
        pieces = [piece.strip("()") for script in scripts for piece in script.split(",")]
        self.stepped = {piece[0] for piece in pieces if re.fullmatch(r"[a-z][-+]1", piece)}
        self.indices = _USUAL_INDICES | self.summed | self.stepped | set(filter(is_letter, self.ends))
        self.on_the_left = {
            letter_of(sides[0][0].text) for t in formulas if len((sides := split(t, RELATIONS)[0])[0]) == 1
        }
        by_stem = defaultdict(list)
        for use in uses:
            by_stem[use.stem].append(use)
        self.raised = {stem for stem, found in by_stem.items() if self._has_raised_indices(found)}
        self.functions = {stem for stem, found in by_stem.items() if self._is_a_function(found)}
        self.indexed = {use.stem for use in uses if use.below and any(map(is_letter, texts(use.below)))}

    def is_index(self, script: Tokens) -> bool:
        """`t + 1`, `j^*` or `I_t`, and no label such as the S of L_S or the word of A_max."""
        spelled = [text for text in texts(script) if text not in ("{", "}") and text[1:] not in ACCENTS]
        if not spelled or spelled[0] in ("+", "-") or spelled[-1] in ("+", "-"):
            return False
        if len(spelled) > 2 and is_letter(spelled[0]) and spelled[1] in ("_", "("):
            is_a_choice = spelled[0] in self.indices or spelled[0] in _USUAL_CHOICES
            return is_a_choice and any(letter_of(text) in self.indices for text in spelled[2:])
        letters = [letter_of(text) for text in spelled if not (text.isdigit() or text in "+-^*'")]
        return len(letters) < _MIN_WORD + ("+" in spelled or "-" in spelled) and self.indices.issuperset(letters)

    def _has_raised_indices(self, uses: list[_Use]) -> bool:
        """Nobody writes a first power, and a power seldom goes up in steps of one on a letter that has an index."""
        raised = [use for use in uses if use.above and self.is_index(use.above)]
        spelled = {"".join(texts(use.above or [])) for use in raised}
        if uses[0].stem == "e" or not any(map(str.isalpha, "".join(spelled))):
            return False
        is_plain_capital = uses[0].stem[0].isupper() or uses[0].stem in self.words
        takes_an_index = any(use.below and not set(texts(use.above or [])).isdisjoint("ts") for use in raised)
        steps = any(re.search(r"[a-zA-Z][-+]1$", each) for each in spelled) and len(spelled) > 1
        is_greek = uses[0].stem in GREEK and uses[0].stem.islower() and uses[0].stem != "ell"
        has_both = any(use.below for use in raised) and not is_greek
        return (
            bool(spelled & {"0", "1"})
            or (takes_an_index and not is_greek)
            or (steps and (is_plain_capital or has_both))
        )

    def _is_a_function(self, uses: list[_Use]) -> bool:
        """Nobody puts a lone letter or a list in brackets to multiply by it."""
        called = [use.bracket for use in uses if use.bracket]
        plain = [each for each in called if not any(outside(each, ("+", "-", "/"))) and each[0].text != r"\frac"]
        if uses[0].stem in self.words or (uses[0].stem in _USUAL_FUNCTIONS and len(called) == len(uses)):
            return bool(called)
        return any(len(each) < 8 or any(outside(each, (",", ";", r"\|"))) for each in plain)


def _bound_by(below: Tokens | None) -> list[str]:
    sides, signs = split(split(below or [], (":", ";", "|"))[0][0], RELATIONS)
    bound = sides[1] if len(signs) == 2 else sides[0]
    if "_" in texts(bound) or "(" in texts(bound):
        return []
    return [letter_of(text) for text in texts(bound) if is_letter(text)][: 1 + ("," in texts(bound))]


def _runs(tokens: Tokens) -> Iterator[tuple[int, str]]:
    """Each run of Latin letters with no space in it, and where it starts. A lone script is a run of its own."""
    start = 0
    for place, token in enumerate([*tokens, None]):
        is_latin = token is not None and len(token.text) == 1 and token.text.isalpha()
        is_after_a_script = place > 1 and tokens[place - 2].text in ("_", "^")
        if token is None or not is_latin or token.spaced or is_after_a_script:
            if place > start:
                yield start, "".join(texts(tokens[start:place]))
            start = place + (not is_latin)


def _words(formulas: Sequence[Tokens]) -> set[str]:
    """A run is a word if it could be spoken, and is not made of letters that also stand alone."""
    runs = Counter(run for tokens in formulas for _, run in _runs(tokens))
    named = {
        token.words for tokens in formulas for token in tokens if token.text == TEXT and token.words.isidentifier()
    }
    spoken = {run for run in runs if _WORD.fullmatch(run) and (len(run) >= _MIN_WORD or run.isupper()) and len(run) > 1}
    plain = {run for run in spoken if not any(word in run for word in FUNCTION_WORDS) or len(run) > 6}
    return named | {run for run in plain if not all(letter in runs for letter in run)} - FUNCTION_WORDS


def _uses(tokens: Tokens, words: set[str]) -> Iterator[_Use]:
    whole = {start: run for start, run in _runs(tokens) if run in words}
    inside = {start + offset for start, run in whole.items() for offset in range(1, len(run))}
    for place, token in enumerate(tokens):
        is_stem = is_letter(token.text) or token.text in _BIG or token.text.startswith(r"\mathcal") or token.words
        is_a_script = place > 0 and tokens[place - 1].text in ("_", "^")
        if is_stem and place not in inside and not is_a_script:
            cursor = Cursor(tokens, token)
            cursor.position = place + len(whole.get(place, " "))
            if place > 1 and tokens[place - 2].text[1:] in ACCENTS:
                cursor.skip("}")
            with suppress(InputError):
                yield _use(stem_of(whole.get(place) or token.words or token.text), cursor)


def stem_of(text: str) -> str:
    if text.startswith(r"\mathcal"):
        return "cal" + "".join(filter(str.isalnum, text.removeprefix(r"\mathcal")))
    return text if text in _BIG else letter_of(text)


def _use(stem: str, cursor: Cursor) -> _Use:
    scripts: dict[str, Tokens] = {}
    while cursor.text in ("_", "^", "'") and cursor.text not in scripts:
        if (mark := cursor.take().text) != "'":
            scripts[mark] = cursor.argument()
    above = scripts.get("^")
    above = above[1:-1] if above and is_wrapped(above, "(") else above
    return _Use(stem, scripts.get("_"), above, cursor.group() if cursor.text == "(" else None)
