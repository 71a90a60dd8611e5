"""The words around a short answer: whether there are any, and which values they plainly reject."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

from regretproof.grading.judges.vocabulary import FORMULAS
from regretproof.grading.outcome import Outcome
from regretproof.grading.sheets.markup import Braces, without_formulas, without_layout, without_spans
from regretproof.language.letters import GREEK
from regretproof.logic.terms import FUNCTIONS

_COMMENT = re.compile(r"(?<![\\\d])%.*|(?<![\\{])#.*|^[ \t]*```.*", re.MULTILINE)
_IMPORT = re.compile(r"^(?:from (?:math|numpy) )?import [\w, *]+$", re.MULTILINE)
_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{2,}|[\u3040-\u9fff]")
_TEXT = re.compile(r"\\(?:text\w{0,2}|mbox|intertext) ?\{([^{}]*)\}")
NOTATION = {*FUNCTIONS, *GREEK, "ln", "lg", "np", "numpy", "math", "pi", "opt", "star"}
# Words that are notation only in these places: before a bracket, and in `a if x <= y else b`.
_IN_A_VALUE = re.compile(r"\b(?:min|max|Theta|Omega)(?=\()|\bif(?= [^\n.]*[<>=][^\n.]* else )|(?<= )else(?= )")
_FILLERS = {"and", "answer", "solution"}
_CLAUSE_START = re.compile(
    r"(?<=[.,;:!?])\s+|(?<=[。，；])|\n[ \t]*\n|\("
    r"|\s(?=(?:so|hence|thus|therefore|but|instead of|rather than|not)\b)",
    re.I,
)
REJECTION = re.compile(
    r"(?:\bnot|n['’]t|\bcannot|\bnever) (?:\w+ )?(?:work|suffice|enough|right|correct|good|help"
    r"|take|choose|use|set|pick)"
    r"|\b(?:fails?|failed|wrong|incorrect|no good|too (?:large|small|big|slow|high|low)|tempting|naive(?:ly)?|at first"
    r"|(?:first|initial|natural|obvious) (?:guess|try|attempt|idea)|tried)\b|^\s*(?:instead of|rather than|not)\b",
    re.IGNORECASE,
)


class Stance(NamedTuple):
    text: str  # without the values that it rejects
    stands: bool  # some value is not rejected
    last_word: str  # without the values that it rejects on the way to the last one that stands


def _macros(text: str) -> list[tuple[int, int]]:
    return [(definition.start, definition.end) for definition in Braces(text).definitions(limit=0)]


def body(text: str) -> str:
    """What a reader sees: the text with its preamble, its macros' definitions, comments and imports blanked."""
    preamble, start, _ = text.rpartition(r"\begin{document}")
    text = without_spans(text, [(0, len(preamble + start)), *_macros(text)])
    return blanked(_IMPORT, blanked(_COMMENT, text))


def surroundings(text: str) -> str:
    """The text in which to look for words."""
    return blanked(_IN_A_VALUE, without_layout(body(text)))


def has_prose(text: str, notation: Collection[str]) -> bool:
    """Whether there is any word besides the names of symbols and functions, and those in `notation`."""
    text = surroundings(text)
    words = _WORD.findall(" ".join([without_formulas(text), *_TEXT.findall(text)]))
    return not (spellings(notation) | _FILLERS).issuperset(word.casefold() for word in words)


def spellings(notation: Collection[str]) -> set[str]:
    """The words that are only the names of these symbols, or of functions."""
    names = {name.casefold() for name in (*NOTATION, *notation)}
    return names | {part for name in names for part in re.split(r"[_\d]+", name)}


def unless_bare(outcome: Outcome, *, is_bare: bool) -> Outcome:
    """A fault is final only in an answer that says nothing else."""
    if is_bare or outcome.needs_review or outcome.finding in ("correct", "withheld"):
        return outcome
    return replace(outcome, doubt="There are words or working around the answer, which only a person can weigh.")


def stance(text: str, gives_value: Callable[[str], bool]) -> Stance:
    """What is said of a value runs from the start of its clause to the clause of the next value."""
    said = blanked(FORMULAS.phrases, body(text))
    cuts = [0, *(cut.start() for cut in _CLAUSE_START.finditer(without_formulas(said))), len(text)]
    clauses = {start: said[start:end] for start, end in itertools.pairwise(cuts)}
    if not any(map(REJECTION.search, clauses.values())):
        return Stance(text, True, text)
    macros = "".join(text[start:end] for start, end in _macros(text))
    starts = [start for start, clause in clauses.items() if gives_value(f"{macros}\n{clause}")] or [0]
    scopes = list(itertools.pairwise([*starts, len(text)]))
    rejected = [(start, end) for start, end in scopes if REJECTION.search(said[start:end])]
    last = max(set(scopes) - set(rejected), default=None)
    earlier = [scope for scope in rejected if last and scope < last]
    return Stance(without_spans(text, rejected), last is not None, without_spans(text, earlier))


def blanked(pattern: re.Pattern[str], text: str) -> str:
    return without_spans(text, [found.span() for found in pattern.finditer(text)])
