"""How a section uses its letters, gathered before any formula is read. Nothing declares them, so this decides."""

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

COUNTERS = frozenset("ijklmnrst")  # bound by a sum, these are integers. Another letter may be a member of a set

_USUAL_ENDS = frozenset("TNKHM")
_SUMS = (r"\sum", r"\prod")
_BIG = frozenset(
    [
        *_SUMS,
        *["\\" + name for name in ["max", "min", "argmax", "argmin", "bigcup", "bigcap", "cup", "cap", "sup", "inf"]],
    ]
)
_AVERAGES = (r"\mathbb{E}", r"\mathbb{P}", r"\Pr", r"\E", r"\P", r"\Var")
_USUAL_CHOICES = frozenset("aAIJ")  # the arm of round t
_USUAL_FUNCTIONS = frozenset(["f", "g", "h", "F", "ell", "phi", "psi", "Phi", "Psi", "sigma", "Gamma"])
_WORD = re.compile(r"[A-Z]{0,2}[a-z]*[aeiouy][a-z]*|[A-Z]{2,}")
_KNOWN_WORDS = frozenset(
    [
        "KL",
        "kl",
        "VC",
        "OPT",
        "opt",
        "ALG",
        "alg",
        "UCB",
        "LCB",
        "sgn",
        "sign",
        "Reg",
        "reg",
        "loss",
        "err",
        "cost",
        "dim",
        "LHS",
        "RHS",
    ]
)
_EVENT = re.compile(r"(?:\\Pr|\\mathbb\{P\}|\bP) [(\[] (?:\\bar (?:\{ )?)?(?:\\mathcal\{)?([A-Z])\b[^<>=]{0,16}?[)\]]")
_MIN_WORD, _SURE_WORD = 3, 5


class _LetterUse(NamedTuple):
    stem: str
    below: Tokens | None
    above: Tokens | None
    bracket: Tokens | None  # what stands in a round bracket right after it
    is_bold: bool
    after: str  # the token after all of that
    is_argument: bool  # it stands alone in a bracket or a list, or before an \in


def letter_of(text: str) -> str:
    return text.removeprefix("\\")


def is_a_rate(stem: str) -> bool:
    return stem in GREEK and stem.islower() and stem not in ("ell", "xi", "zeta", "theta")


class Usage:
    def __init__(self, formulas: Iterable[Tokens]) -> None:
        formulas = [[token for token in tokens if token.text != GAP] for tokens in formulas]
        self.words = _words(formulas)
        uses = [use for tokens in formulas for use in _uses(tokens, self.words)]
        names = [use for use in uses if use.stem not in _BIG and use.stem not in _AVERAGES]
        self._by_stem = defaultdict(list)
        for use in names:
            self._by_stem[use.stem].append(use)
        self.numbers = {use.stem for use in names if not (use.below or use.bracket or use.is_argument)}
        self.on_the_left = {
            letter_of(sides[0][0].text) for t in formulas if len((sides := split(t, RELATIONS)[0])[0]) == 1
        }
        self._learn_indices([use for use in uses if use.stem in _BIG], names)
        self.raised = {stem for stem, found in self._by_stem.items() if self._has_raised_indices(stem, found)}
        self.indices |= {letter for use in names if use.stem in self.raised for letter in _lone_letter(use.above)}
        self.indexed = self.raised | {
            use.stem
            for use in names
            for script in (use.below, use.bracket)
            if script and not self.indices.isdisjoint(map(letter_of, texts(script)))
            if script is use.below or self.is_index(script)
        }
        self.functions = {stem for stem, found in self._by_stem.items() if self._is_a_function(stem, found)}
        averages = [use for use in uses if use.stem in (*_AVERAGES, "E", "P")]
        self.laws = {"".join(texts(use.below)) for use in averages if use.below}
        self.events = {found for tokens in formulas for found in _EVENT.findall(" ".join(texts(tokens)))}

    def _learn_indices(self, bigs: list[_LetterUse], names: list[_LetterUse]) -> None:
        bound = [(use, name) for use in bigs for name in _bound_by(use.below)]
        listed = {
            name for use, name in bound if use.above or re.search(r"\[|dots|^.<", "".join(texts(use.below or [])))
        }
        listed -= {name for use, name in bound if "," in texts(use.below or []) and not use.above} - COUNTERS
        self.members = {name for _, name in bound} - listed - COUNTERS
        self.summed = {name for use, name in bound if use.stem in _SUMS or name in listed or name in "ijk"}
        self.summed = (self.summed | self.members) - (self.members & self.numbers)
        self.subsets = {  # each set of indices, with the letter that runs over it
            "".join(spelled[2:]): spelled[0]
            for use in bigs
            if use.stem in _SUMS and (spelled := texts(use.below or []))[1:2] == [r"\in"] and spelled[0] in COUNTERS
            if spelled[2:] and (is_letter(spelled[2]) or "cal" in spelled[2]) and {":", ",", "|"}.isdisjoint(spelled)
        }
        self.ends = {letter_of(use.above[0].text) for use in bigs if use.above and "=" not in texts(use.above)}
        scripts = ["".join(texts(script)) for use in names for script in use[1:4] if script]
        pieces = [piece.strip("()") for script in scripts for piece in script.split(",")]
        self.stepped = {piece[0] for piece in pieces if re.fullmatch(r"[i-t][-+]1", piece) and piece[0] in COUNTERS}
        self.ends |= {"n"} if "n" in self.stepped - self.summed and (self.summed | self.stepped) - {"n"} else set()
        lowered = {letter_of(text) for use in names for text in texts(use.below or []) if len(use.below or []) < 8}
        lone = {letter for use in names for piece in split(use.below or [], ",")[0] for letter in _lone_letter(piece)}
        self.indices = {*"ijkn", *_USUAL_ENDS, *self.summed, *self.stepped, *filter(str.isalpha, self.ends)}
        lowered |= {script[1] for script in scripts if re.fullmatch(r"\([a-z]\)", script)}
        self.indices |= (lowered & COUNTERS) | (lone - self.numbers - self._by_stem.keys())

    def is_index(self, script: Tokens) -> bool:
        """`t + 1`, `j^*` or `I_t`, and no label such as the S of L_S or the word of A_max."""
        spelled = [text for text in texts(script) if text not in ("{", "}") and text[1:] not in ACCENTS]
        if not spelled or spelled[0] in ("+", "-") or spelled[-1] in ("+", "-"):
            return False
        if len(spelled) > 2 and is_letter(spelled[0]) and spelled[1] in ("_", "(", "^") and spelled[2] not in "*'":
            if letter_of(spelled[0]) in self.members & self.summed and {"+", "-", "("}.isdisjoint(spelled):
                return self.indices.isdisjoint(spelled[2:3])  # one of the members, as h_S is
            is_a_choice = letter_of(spelled[0]) in self.indices - self.members or spelled[0] in _USUAL_CHOICES
            letters = [letter_of(text) for text in spelled[2:] if is_letter(text)]
            is_numbered = not letters and spelled[1] == "_" and spelled[0] in COUNTERS
            return is_numbered or (is_a_choice and not self.indices.isdisjoint(letters))
        letters = [letter_of(text) for text in spelled if not (text.isdigit() or text in "+-^*'")]
        return len(letters) < _MIN_WORD + ("+" in spelled or "-" in spelled) and self.indices.issuperset(letters)

    def _has_raised_indices(self, stem: str, uses: list[_LetterUse]) -> bool:
        """Nobody writes a first power, and a base that is never written without its exponent is none."""
        raised = [use for use in uses if use.above and not (texts(use.above) == ["T"] and _starts_a_name(use.after))]
        spelled = {"".join(texts(use.above or [])) for use in raised}
        rounds = self.summed | self.stepped | set("tsijk")
        counted = [use for use in raised if re.fullmatch(r"[a-zA-Z]([-+]1)?", "".join(texts(use.above or [])))]
        by_round = [use for use in counted if texts(use.above or [])[0] in rounds]
        if stem == "e" or not (counted or any(each[0] == "(" for each in spelled)):
            return False
        if spelled & {"0", "1"} or any(re.fullmatch(r"\(\w([-+]1)?\)", each) for each in spelled):
            return True
        is_never_bare = all(use.above or use.is_argument for use in uses)
        if stem[0].isupper() and is_never_bare and any(texts(use.above or [])[0] in self.ends for use in counted):
            return True
        if is_a_rate(stem) or not by_round:
            return False
        in_steps = any(re.search(r"[-+]1$", each) for each in spelled) and len(spelled) > 1
        has_both = any(use.below and texts(use.below) != texts(use.above or []) for use in by_round)
        in_time = any(texts(use.above or [])[0] in "ts" for use in by_round)
        is_a_series = stem in "xqr" and not (has_both or in_time or self.stepped)
        return (
            any(use.is_bold for use in by_round)
            or (is_never_bare and not is_a_series)
            or (has_both and (in_time or in_steps))
            or (stem[0].isupper() and (in_steps or in_time))
        )

    def _is_a_function(self, stem: str, uses: list[_LetterUse]) -> bool:
        """Nobody puts a lone symbol or a list in brackets to multiply by it."""
        called = [use for use in uses if use.bracket]
        if stem in self.words or stem.startswith("cal"):
            return bool(called)
        is_never_a_number = all(use.bracket or use.is_argument or texts(use.above or []) == ["*"] for use in uses)
        if called and (stem == "f" or (stem in _USUAL_FUNCTIONS and is_never_a_number)):
            return True
        if is_never_a_number and not is_a_rate(stem) and any(map(_is_applied_to_a_multiple, called)):
            return True
        by_round = [use for use in called if re.fullmatch(r"[ts][-+]1", "".join(texts(use.bracket or [])))]
        if any(use.below for use in by_round) and all(use.bracket for use in uses if use.below):
            return True
        return any(is_an_argument(use.bracket or [], use.after) and not _is_a_power(use.above) for use in called)

    def is_call(self, stem: str, below: Tokens | None, bracket: Tokens, after: str) -> bool:
        """A letter that is also a number is a function only where a product would be odd."""
        uses = [use for use in self._by_stem[stem] if bool(use.below) == bool(below)]
        is_a_number = any(not (use.bracket or use.is_argument) for use in uses)
        if stem not in self.functions:
            return False
        is_a_factor = re.match(r"\(*1[-+]", "".join(texts(bracket))) or "".join(texts(bracket)).isdigit()
        if is_a_factor and is_a_number and (below or stem in self.raised or is_a_rate(stem)):
            return len(bracket) == 1 and stem in self.indexed
        is_usual = stem in _USUAL_FUNCTIONS or stem in self.words
        return not is_a_number or is_an_argument(bracket, after) or self.is_index(bracket) or (is_usual and not below)

    def is_a_number(self, stem: str) -> bool:
        """Whether it ever ends a product."""
        return any(not use.bracket and use.after in ("", "+", "-", "}", ")", *RELATIONS) for use in self._by_stem[stem])


def _starts_a_name(text: str) -> bool:
    return is_letter(text) or text in (r"\nabla", r"\hat", r"\bar", r"\tilde")


def _lone_letter(script: Tokens | None) -> list[str]:
    return [text for text in texts(script or []) if len(script or []) == 1 and len(text) == 1 and text.islower()]


def _is_a_power(above: Tokens | None) -> bool:
    return texts(above or []) in (["2"], ["3"])


def _is_applied_to_a_multiple(use: _LetterUse) -> bool:
    """As in `\\Gamma_H(2n)`, where a factor would need no bracket."""
    is_a_multiple = re.fullmatch(r"\d+\\?[a-zA-Z]+", "".join(texts(use.bracket or [])))
    return bool(is_a_multiple) and use.after not in ("^", "!") and not use.above


def is_an_argument(bracket: Tokens, after: str) -> bool:
    if any(outside(bracket, (",", ";", *RELATIONS))) or any(texts(bracket).count(bar) % 2 for bar in ("|", r"\|")):
        return True
    if not bracket or bracket[0].text in ("-", r"\frac", r"\sum", r"\log", r"\ln", r"\sqrt", r"\prod"):
        return False
    letters = list(outside(bracket, set(filter(is_letter, texts(bracket)))))
    letters = [place for place in letters if not place or bracket[place - 1].text not in ("_", "^")]
    is_one_symbol = len(letters) + bracket[0].text.isdigit() <= 1 and not any(outside(bracket, ("+", "-", "/")))
    return is_one_symbol and not (after == "^" and len(bracket) > 1)


def _bound_by(below: Tokens | None) -> list[str]:
    sides, signs = split(split(below or [], (":", ";", "|"))[0][0], RELATIONS)
    bound = sides[1] if len(signs) == 2 and "," not in texts(sides[1])[:-2] and signs[0].text[0] == "<" else sides[0]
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
    spoken = {run for run in runs if _WORD.fullmatch(run) and len(run) >= _MIN_WORD}
    plain = {run for run in spoken if not any(word in run for word in FUNCTION_WORDS) or len(run) > 6}
    unlike_a_product = {run for run in plain if len(run) >= _SURE_WORD or not all(letter in runs for letter in run)}
    known = {run for run in runs.keys() & _KNOWN_WORDS if len(run) > 2 or not all(letter in runs for letter in run)}
    return {word for word in named | known | unlike_a_product if len(word) > 1} - FUNCTION_WORDS - {"Var", "Prob"}


def _uses(tokens: Tokens, words: set[str]) -> Iterator[_LetterUse]:
    """Of each symbol that stands in no subscript."""
    whole = {start: run for start, run in _runs(tokens) if run in words}
    passed = {start + offset for start, run in whole.items() for offset in range(1, len(run))}
    for place, token in enumerate(tokens):
        text, before = token.text, tokens[place - 1].text if place else ""
        is_stem = is_letter(text) or text in _BIG or text in _AVERAGES or text.startswith(r"\mathcal") or token.words
        if is_stem and place not in passed and before not in ("_", "^"):
            cursor = Cursor(tokens, token)
            cursor.position = place + len(whole.get(place, " "))
            if place > 1 and tokens[place - 2].text[1:] in ACCENTS:
                cursor.skip("}")
            with suppress(InputError):
                use = _use(stem_of(whole.get(place) or token.words or text), cursor, before, token.is_bold)
                if use.below and len(use.below) < 8 and use.stem not in _BIG:
                    start = tokens.index(use.below[0], place)
                    passed.update(range(start, start + len(use.below)) if "_" not in texts(use.below) else ())
                yield use


def stem_of(text: str) -> str:
    if text.startswith(r"\mathcal"):
        return "cal" + "".join(filter(str.isalnum, text.removeprefix(r"\mathcal")))
    return text if text in _BIG or text in _AVERAGES else letter_of(text)


def _use(stem: str, cursor: Cursor, before: str, is_bold: bool) -> _LetterUse:
    scripts: dict[str, Tokens] = {}
    while cursor.text in ("_", "^", "'") and cursor.text not in scripts:
        if (mark := cursor.take().text) != "'":
            scripts[mark] = cursor.argument()
    above = scripts.get("^")
    if above and is_wrapped(above, "(") and len(above) > 5:
        above = above[1:-1]
    bracket = cursor.group() if cursor.text == "(" else None
    is_argument = (before in ("(", ",") and cursor.text in (")", ",")) or cursor.text == r"\in" or before == r"\nabla"
    return _LetterUse(stem, scripts.get("_"), above, bracket, is_bold, cursor.text, is_argument and not bracket)
