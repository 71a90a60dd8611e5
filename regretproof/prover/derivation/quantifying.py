"""A relation with free indices or other free letters, closed by the ranges and conditions that the text gives."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.language.latex.cursor import Tokens
from regretproof.language.latex.grammar import Reader
from regretproof.language.latex.ranges import WrittenRange, limits, settled
from regretproof.language.latex.relations import condition
from regretproof.language.latex.symbols import Symbols, used_as_index
from regretproof.language.latex.tokens import Token
from regretproof.language.latex.vectors import check_bound
from regretproof.language.plain.declare import declare
from regretproof.logic.ranges import shifted_by
from regretproof.logic.terms import (
    ONE,
    Range,
    Term,
    app,
    conjunction,
    conjuncts,
    implies,
    quantified,
    subterms,
    transform,
    var,
)
from regretproof.prover.kernel.domain import defined

AVERAGES = ("E", "Pr", "Var")
_COUNTING_LETTERS = frozenset("ijkmnstKMNT")


class Qualifier(NamedTuple):
    """`for t in [n]` or `if x <= 1`. Which of the two readings applies depends on the relation it qualifies."""

    ranges: list[WrittenRange]
    formula: Term | None
    is_hypothesis: bool = False  # "assume 2^k > k" holds beside the range of k, where a new range replaces an old one

    @property
    def names(self) -> frozenset[str]:
        return frozenset(each.name for each in self.ranges) | (self.formula.free if self.formula else frozenset())


class Closed(NamedTuple):
    formula: Term
    doubt: str = ""
    fallbacks: tuple[Term, ...] = ()  # where a range is not written: the formula away from its ends
    narrowings: tuple[Term, ...] = ()  # and without the end at which an entry such as v[s - 1] leaves the range
    unexplained: frozenset[str] = frozenset()  # the letters that the doubt is about


def qualifier(symbols: Symbols, tokens: Tokens) -> Qualifier:
    """Raises if it is neither a range nor a condition."""
    try:
        ranges = limits(Reader(symbols, tokens[0]), tokens, None, tokens[0])
    except InputError:
        ranges = []
    ranges = [each for each in ranges if each.name not in symbols.arities]
    try:
        formula = condition(Reader(symbols, tokens[0]), tokens)
        check_bound(formula, tokens[0])
        return Qualifier(ranges, formula)
    except InputError:
        if not ranges:
            raise
    return Qualifier(ranges, None)


def close(
    symbols: Symbols, relation: Term, qualifiers: Sequence[Qualifier], place: Token, over_reals: bool = False
) -> Closed:
    """`qualifiers` come nearest first. Those about letters that the relation lacks do not apply."""
    check_bound(relation, place)
    loose = relation.free - symbols.arities.keys()
    indices = {name for name in loose if symbols.is_index(name)} | (used_as_index(relation) & loose)
    indices |= {each.name for q in qualifiers if q.formula is None for each in q.ranges} & loose
    written: dict[str, WrittenRange] = {}
    conditions, met = [], set[str]()
    for q in sorted(qualifiers, key=lambda q: q.is_hypothesis):
        about = q.names - symbols.arities.keys()
        if about and not about & (loose if q.is_hypothesis else loose - met):
            continue
        met |= about
        if ranges := [each for each in q.ranges if each.name in indices and _is_finite(symbols, each, relation)]:
            written |= {each.name: each for each in ranges}
        elif q.formula is not None:
            conditions.append(q.formula)
    relation, conditions = _with_random_letters(relation, conditions, loose - indices)
    # `x in R` says only that x = x.
    body = implies(conjunction(c for c in conditions if c.op != "=" or c.args[0] is not c.args[1]), relation)
    ranges_in_order = _ranges(symbols, body, indices, written, place)
    generic = sorted(quantified(ranges_in_order, body).free - symbols.arities.keys())
    ints = symbols.ints | indices
    doubt = ""
    if unexplained := [name for name in generic if name not in met or name in _COUNTING_LETTERS]:
        doubt = f"{', '.join(unexplained)} is no symbol of the problem, and is not defined"
    if generic and not over_reals:  # a quoted lemma such as log(1 + x) <= x is meant where it is defined
        claimed = relation.args[1] if relation.op == "implies" else relation
        domain = [part for part in conjuncts(defined(declare(claimed, ints))) if part.free <= set(generic)]
        needed = [
            part for part in domain if part.free and not conditions and all(each.op != "or" for each in subterms(part))
        ]
        body = implies(conjunction(needed), body)
    guessed = {index.name for index, _, _ in ranges_in_order} - {i for i, w in written.items() if w.first and w.last}
    inner = [(i, a + 1, b - 1) if i.name in guessed else (i, a, b) for i, a, b in ranges_in_order]
    formula = declare(quantified(ranges_in_order, body), ints)
    existing = [_where_entries_exist(each, body) if each[0].name in guessed else each for each in ranges_in_order]
    narrowings = (declare(quantified(existing, body), ints),) if existing != ranges_in_order else ()
    fallbacks = (declare(quantified(inner, body), ints),) if guessed else ()
    return Closed(formula, doubt, fallbacks, narrowings, frozenset(unexplained))


def _with_random_letters(relation: Term, conditions: list[Term], letters: frozenset[str]) -> tuple[Term, list[Term]]:
    """A new capital is random under an expectation, and a condition on it holds surely. A constant would be trivial."""
    averaged = {name for part in subterms(relation) if part.op in AVERAGES for name in part.free & letters}
    drawn = {name: var(name, drawn=True) for name in averaged if name.isupper() and name not in _COUNTING_LETTERS}
    if not drawn:
        return relation, conditions
    relation, *conditions = (
        transform(each, lambda part: drawn.get(part.name, part) if part.op == "var" else part)
        for each in (relation, *conditions)
    )
    return relation, [app("=", app("Pr", each), ONE) if each.random else each for each in conditions]


def _where_entries_exist(bounds: Range, body: Term) -> Range:
    index, first, last = bounds
    shifts = {each.op for part in subterms(body) if part.name for each in part.indices if each.args == (index, ONE)}
    if "-" in shifts or any(part.op == "/" and part.args[1] is index - ONE for part in subterms(body)):
        first = shifted_by(first, 1)
    if "+" in shifts:
        last = shifted_by(last, -1)
    return index, first, last


def _is_finite(symbols: Symbols, written: WrittenRange, body: Term) -> bool:
    return written.last is not None or bool(symbols.spans(written.name, body))


def _ranges(
    symbols: Symbols, body: Term, indices: set[str], written: dict[str, WrittenRange], place: Token
) -> list[Range]:
    found = []
    for name in sorted(indices):
        spans = symbols.spans(name, body)
        limit = written.get(name, WrittenRange(name))
        if limit.first and limit.last:
            found.append(settled(symbols, limit, body, place))
        elif spans:
            first, last = min(spans, key=lambda span: span[0].size + span[1].size)
            first, last = symbols.where_entries_exist(name, body, first, last)
            found.append((var(name, integer=True), limit.first or first, limit.last or last))
    # A range that mentions another index goes inside it.
    return sorted(found, key=lambda bounds: not indices.isdisjoint(bounds[1].free | bounds[2].free))
