"""Slips in the choice of names, after which a statement is read otherwise than its writer meant."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from regretproof.language.letters import GREEK
from regretproof.logic.terms import Term, conjuncts, subterms

CONSTANTS = ("e", "pi")

# Cyrillic and Greek letters that have the shape of a Latin one.
_HOMOGLYPHS = str.maketrans("аеорсухіјѕАВЕКМНОРСТХУ" + "οΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "aeopcyxijsABEKMHOPCTXY" + "oABEZHIKMNOPTYX")


def constant_as_variable(name: str) -> str:
    value = {"e": "2.718...", "pi": "3.141..."}[name]
    return f"{name} is the constant {value} and cannot be a variable; choose another name"


def assumed_constant(hypothesis: Term) -> str:
    """The complaint about a hypothesis such as `0 < e`, which makes sense only if e is a variable; or nothing."""
    for part in conjuncts(hypothesis):
        for term in () if part.free else subterms(part):
            if term.op in CONSTANTS:
                return f"the hypothesis {part} has no variable: {constant_as_variable(term.op)}"
    return ""


def look_alikes(terms: Iterable[Term]) -> tuple[str, str] | None:
    """Two different names that a reader takes for one, such as eta and η, in the order of their first use."""
    first_with_shape: dict[str, str] = {}
    for term in subterms(*terms):
        if name := term.op if term.op in CONSTANTS else term.name:
            earlier = first_with_shape.setdefault(_shape(name), name)
            if earlier != name:
                return earlier, name
    return None


def confusion(earlier: str, later: str) -> str:
    odd = sorted(letter for letter in set(earlier) ^ set(later) if not letter.isascii())
    letters = "".join(f"; {letter} is the {unicodedata.name(letter).lower()}" for letter in odd)
    return f"{earlier} and {later} look alike but are different names{letters}. Use one spelling, or rename one"


def _shape(name: str) -> str:
    """The name as it looks when typeset: eta_1, eta1 and η₁ have one shape."""
    spelt = re.sub(r"[A-Za-z]+", lambda word: GREEK.get(word[0], word[0]), name)
    return re.sub(r"_(?=\d)", "", unicodedata.normalize("NFKC", spelt).translate(_HOMOGLYPHS))
