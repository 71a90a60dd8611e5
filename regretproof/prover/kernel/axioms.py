"""The facts that the kernel takes on trust: the axioms of the operator table, parsed."""

from __future__ import annotations

from regretproof.language.plain.parser import parse_formula
from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import Term

INTEGERS = frozenset("abcdk")  # the names that stand for integers in an axiom

AXIOMS: dict[str, Term] = {
    name: parse_formula(text, INTEGERS) for entry in OPERATORS.values() for name, text in entry.axioms.items()
}
