"""Relations that are put in words: "$a$ is at most $b$", "let $k$ be the best expert". `X` stands for a formula."""

from __future__ import annotations

import re
from collections.abc import Collection

from regretproof.language.latex.cursor import Tokens, is_wrapped, texts
from regretproof.language.latex.phrases import COMPARISONS, IS_OBJECT, LINKING_VERB, NEW_SUBJECT, SIGN_WORDS
from regretproof.language.latex.tidy import RELATIONS, TEXT, is_letter
from regretproof.language.latex.tokens import Token

# The names under which a problem's only maximum or minimum offers its best index.
BEST = {"bigmax": "theMaximiser", "bigmin": "theMinimiser"}

_SUBJECT = r"(?P<term>\bX)|\b(this( \w+)?|which|the (right|last|latter)[- \w]{0,16}?|RHS)"
_NAMING = re.compile(
    r"\b(let X (be|denote|stand for|equal)|(define|choose|set|take|pick) X (to be|as|equal to|to))", re.I
)
_NAMES_NEXT = re.compile(r"(\bwrit(e|ing) X for|\bX (stands for|denotes|is short for|abbreviates)):?$", re.I)
_NAMES_LAST = re.compile(r"\b((denot|abbreviat|nam|writ)(e|ing) X (by|as)|short for X is)$", re.I)
_MAX_NAME = 8  # tokens
_UNASSERTED = re.compile(
    r"\b(show|prove|claim|want|need|suppos\w+|assum\w+|if|when|whether|(?<!does )not|of X)\b", re.I
)
_LAST_WORDS = re.compile(
    rf"({'|'.join(COMPARISONS.values())}|be|denotes?|for|equal|as|to|by|X is)( the \w+)?\W*$", re.I
)
_ARITHMETIC = frozenset({*"+-/^_(){}", r"\frac", r"\cdot", r"\sqrt"})
_IN_WORDS = {"<=": "at most", "<": "less than", ">=": "at least", ">": "more than"}
_KINDS = {"squares": "{}^2", "exponentials": "e^{}", "absolute values": "|{}|"}
_PICKS = {"bigmax": r"best|max|largest", "bigmin": r"best|min|(smallest|least|lowest) (\w+ )?(loss|cost)"}


def may_link(prose: str) -> bool:
    """A quick first test."""
    return bool(_LAST_WORDS.search(prose[-40:]))


def is_a_naming(sentence: str) -> bool:
    return bool(_NAMES_NEXT.search(sentence) or _NAMES_LAST.search(sentence))


def linked(sentence: str, term: Tokens | None, last_side: Tokens, right: Tokens) -> list[Token]:
    """The relation that a sentence states of the lone `term` in it, or of the end of the last chain, if any."""
    if (naming := _NAMING.search(sentence)) and re.fullmatch(r"( the \w+)?[ ,:(]*", sentence[naming.end() :]):
        return [*term, *right[0].spelled("="), *right] if term and len(right) > 3 else []
    if term and _NAMES_NEXT.search(sentence) and len(term) <= _MAX_NAME and len(term) < len(right):
        return [*term, *right[0].spelled("="), *right]
    if term and _NAMES_LAST.search(sentence) and len(right) <= _MAX_NAME and len(right) < len(term):
        return [*right, *right[0].spelled("="), *term]
    for sign, words in COMPARISONS.items():
        said = re.search(rf"({_SUBJECT}){LINKING_VERB} ({words}):?$", sentence, re.I)
        if said and not _UNASSERTED.search(sentence) and (left := term if said["term"] else last_side):
            return [*left, *right[0].spelled(sign), *right]
    return []


def compared(term: Tokens, before: str, after: str) -> list[Token]:
    """The relation in "$x$ is positive" or "$x$ is at least 2". `before` ends in the X that stands for `term`."""
    if not after or r"\mapsto" in texts(term) or _UNASSERTED.search(before) or IS_OBJECT.search(before):
        return []
    if re.match(rf"{LINKING_VERB}(?<=\w) an integer\b", f" {after}"):
        return [*term, *term[-1].spelled(r"\in", r"\mathbb{Z}")]
    for sign, words in SIGN_WORDS.items():
        if re.match(rf"{LINKING_VERB}(?<=\w)( strictly)? {words}\b", f" {after}"):
            return [*term, *term[-1].spelled(sign, "0")]
    for sign, words in COMPARISONS.items():
        if said := re.match(rf"{LINKING_VERB} ({words}) (?P<number>-?\d+(\.\d+)?)(?![\w/^]|[.,]\d)", f" {after}"):
            return [*term, *term[-1].spelled(sign, *said["number"])]
    return []


def any_of_a_kind(prose: str, rest: Tokens, names: Collection[str]) -> list[Token]:
    """The left side of "squares are $\\ge 0$", in a letter of its own."""
    said = re.search(
        rf"(^|[.,;:(]|\b(since|because|as|that|all|and)) ?({'|'.join(_KINDS)}) are( always)?$", prose, re.I
    )
    letters = [letter for letter in "uvzy" if letter not in names and letter not in texts(rest)]
    return rest[0].spelled(*_KINDS[said[3].lower()].format(letters[0])) if said and letters else []


def as_words(prose: str, tokens: Tokens) -> str:
    """In "each bracket is $\\ge 0$" the sign is short for words, and in "the last $\\le$" it is a noun."""
    sign, *rest = texts(tokens) or [""]
    if sign in RELATIONS and not rest and re.search(r"\b(each|every|the|this|first|second|last) *$", prose, re.I):
        return "inequality"
    has_a_noun = NEW_SUBJECT.search(prose) and not re.search(r"\bX (is|are)\W*$", prose)
    is_plain = rest in (["0"], ["1"]) and sign in _IN_WORDS and not any_of_a_kind(prose, tokens, ())
    return f"{_IN_WORDS[sign]} {rest[0]}" if has_a_noun and is_plain else ""


def under_a_brace(term: Tokens, label: list[Token], names: Collection[str]) -> list[Token]:
    """What a label claims of the term that its brace embraces. One that only names it is left as it is."""
    first, spelled = label[0], texts(label)
    if first.text in RELATIONS:
        return [*term, *label]
    for sign, words in SIGN_WORDS.items():
        if len(label) == 1 and re.fullmatch(words, first.words):
            return [*term, *first.spelled(sign, "0")]
    for sign, words in COMPARISONS.items():
        if len(label) > 1 and re.fullmatch(words, first.words):
            return [*term, *first.spelled(sign), *label[1:]]
    has_new_letter = any(
        is_letter(text) and text not in texts(term) and text.lstrip("\\") not in names for text in spelled
    )
    is_a_value = all(is_letter(text) or text.isdigit() or text in _ARITHMETIC for text in spelled)
    is_a_count = r"\dots" in texts(term)
    if is_a_value and not (has_new_letter or is_a_count or is_wrapped(label, "(")):
        return [*term, *first.spelled("="), *label]
    return label


def picked(symbol: Tokens, before: str, after: str, names: Collection[str]) -> list[Token]:
    """The definition of a symbol that the words around it make the best index, if they do."""
    if not re.search(r"\b(let|pick|choose|take|fix|by|where|call)( \w+){0,2} X *$", before, re.I):
        return []
    clause = re.split(r"[.,;]", after)[0]
    offered = [name for op, name in BEST.items() if name in names and re.search(rf"(\b|arg)({_PICKS[op]})", clause)]
    if len(offered) != 1 or not re.match(r"\W*(be|is|denotes?|the|an?|to be|as|with|such|so|achiev|attain)", clause):
        return []
    return [*symbol, *symbol[0].spelled("="), symbol[0]._replace(text=TEXT, words=offered[0])]
