"""What the words around a short answer do to it: they may reject a value, qualify it, or argue for it."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

from regretproof.grading.outcome import Outcome
from regretproof.grading.sheets.markup import Braces, without_formulas, without_layout, without_spans
from regretproof.language.latex.letters import GREEK
from regretproof.logic.terms import FUNCTIONS

_COMMENT = re.compile(r"(?<![\\\d])%.*|(?<![\\{])#.*|^[ \t]*```.*", re.MULTILINE)
_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{2,}|[\u3040-\u9fff]")
_TEXT = re.compile(r"\\(?:text\w{0,2}|mbox|intertext) ?\{([^{}]*)\}")
_NOTATION = {*FUNCTIONS, *GREEK, "ln", "lg", "np", "numpy", "math", "pi", "opt", "star", "and", "answer", "solution"}
_CLAUSE_START = re.compile(
    r"(?<=[.,;:!?])\s+|(?<=[。，；])|\n[ \t]*\n|\("
    r"|\s(?=(?:so|hence|thus|therefore|but|instead of|rather than|not)\b)",
    re.I,
)
_REJECTION = re.compile(
    r"(?:\bnot|n['’]t|\bcannot|\bnever) (?:\w+ )?(?:work|suffice|enough|right|correct|good|help"
    r"|take|choose|use|set|pick)"
    r"|\b(?:fails?|failed|wrong|incorrect|no good|too (?:large|small|big|slow|high|low)|tempting|naive(?:ly)?|at first"
    r"|(?:first|initial|natural|obvious) (?:guess|try|attempt|idea)|tried)\b|^\s*(?:instead of|rather than|not)\b",
    re.IGNORECASE,
)
_RESERVATION = re.compile(
    r"(?<![\\\w])(?:not?|never|cannot|neither|nor|but|however|although|unfortunately|alas|instead|rather|actually|oops"
    r"|sorry|mistake\w*|error|correction|ignore|disregard|scratch|discard\w*|reject\w*|abandon\w*|bad|worse|useless"
    r"|suboptimal|blows?|diverges?|half|halve\w*|twice|double|its square|reciprocal|replace\w*|adjust\w*|modif\w+"
    r"|yet|disagree\w*|contradict\w*|suppose|negative of|wait"
    r"|try|guess\w*|maybe|perhaps|might|could|would|either|or|nicht|kein\w*|falsch|aber|pas|mais|pero|non|não"
    r"|niet|не|но)\b|n['’]t\b|[不错没但]|\\(?:[bx]?cancel|sout)\b|\?"
    r"|(?<=[$)\]])\s+(?:times|over|plus|minus|squared|divided|multiplied|scaled)\b",
    re.IGNORECASE,
)
# Remarks that praise a value, or restate it, in the words of a reservation.
_HARMLESS = re.compile(
    r"(?:can ?not|can['’]t) (?:do better|be (?:improved|beaten))"
    r"|\bno (?:more|less|larger|greater|smaller|better|other)\b"
    r"|(?:\bnot|n['’]t) (?:depend|matter|exceed|affect|change|need)|\bor,? (?:equivalently|in other words|simply)"
    r"|(?:neither|nor) too \w+|(?:twice|half)(?= (?:the|its) (?:first|second|other))|error term|\bnot (?:negative|zero)"
    r"|\b(?:any|every|an?) (?:other|larger|smaller|different) (?:choice|value|step|rate)\b[^.=]{0,200}",
    re.IGNORECASE,
)


class Stance(NamedTuple):
    text: str  # without the values that it rejects
    stands: bool  # some value is not rejected
    reservation: str  # a word that may take back a value that stands


def _macros(text: str) -> list[tuple[int, int]]:
    return [(definition.start, definition.end) for definition in Braces(text).definitions(limit=0)]


def body(text: str) -> str:
    """What a reader sees: the text with its preamble, its macros' definitions and its comments blanked."""
    preamble, start, _ = text.rpartition(r"\begin{document}")
    text = without_spans(text, [(0, len(preamble + start)), *_macros(text)])
    return _COMMENT.sub(lambda comment: " " * len(comment[0]), text)


def has_prose(text: str, notation: Collection[str]) -> bool:
    """Whether there is any word besides the names of symbols and functions, and those in `notation`."""
    text = without_layout(body(text))
    words = _WORD.findall(" ".join([without_formulas(text), *_TEXT.findall(text)]))
    known = {name.casefold() for name in (*_NOTATION, *notation)}
    known |= {part for name in known for part in re.split(r"[_\d]+", name)}
    return any(word.casefold() not in known for word in words)


def unless_bare(outcome: Outcome, *, is_bare: bool) -> Outcome:
    """A fault is final only in an answer that says nothing else."""
    if is_bare or outcome.needs_review or outcome.finding in ("correct", "withheld"):
        return outcome
    return replace(outcome, doubt="There are words or working around the answer, which only a person can weigh.")


def stance(text: str, gives_value: Callable[[str], bool]) -> Stance:
    """What is said of a value runs from the start of its clause to the clause of the next value."""
    said = _HARMLESS.sub(lambda remark: " " * len(remark[0]), body(text))
    if not _REJECTION.search(said) and not _RESERVATION.search(said):
        return Stance(text, True, "")
    macros = "".join(text[start:end] for start, end in _macros(text))
    cuts = [0, *(cut.start() for cut in _CLAUSE_START.finditer(without_formulas(said))), len(text)]
    clauses = ((start, said[start:end]) for start, end in zip(cuts, cuts[1:], strict=False))
    starts = [start for start, clause in clauses if gives_value(f"{macros}\n{clause}")] or [0]
    rejected, reservations = [], []
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        scope = said[start:end]
        if _REJECTION.search(scope):
            rejected.append((start, end))
        else:
            reservations += _RESERVATION.findall(scope)
    # "A natural guess, eta = 1/n, is ..." says it before the clause.
    sentence = re.split(r"[.!?;]\s|\b(?:so|hence|thus|therefore|instead|we|I)\b", said[: starts[0]])[-1]
    if not rejected and (earlier := _REJECTION.search(sentence)):
        reservations.append(earlier[0])
    return Stance(without_spans(text, rejected), len(rejected) < len(starts), next(iter(reservations), ""))
