"""Ways to take a claim apart as it was written. The pieces of each way would together give the claim."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from regretproof.language.plain.prooffile import Cases, Hint, Induction, Use
from regretproof.logic.normal import normal
from regretproof.logic.ranges import shifted_by
from regretproof.logic.statement import Statement, SubgoalKind
from regretproof.logic.terms import (
    ARITHMETIC,
    BINDERS,
    INEQUALITIES,
    ONE,
    Lambda,
    Range,
    Term,
    app,
    conjunction,
    conjuncts,
    implies,
    num,
    quantifiers,
    substitute,
    subterms,
)
from regretproof.prover.diagnosis.evidence import applies, holds_throughout
from regretproof.prover.diagnosis.written import (
    Signed,
    added,
    addends,
    at_value,
    factors,
    new_index,
    with_factor,
)
from regretproof.prover.kernel.definitions import head
from regretproof.prover.numeric.rounding import negation
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.search.algebra import TOTALS, body_at, offset, recurrences_in
from regretproof.prover.search.hints import Hinted

_COMPARISONS = INEQUALITIES | {"="}
_WEAK = {"<": "<=", ">": ">="}
_INCREASING = ("exp", "log", "log2", "sqrt")
_MAX_CHOICES = 3  # of `abs`, `max`, `min` and `if` to split on


@dataclass(frozen=True)
class ClaimPiece:
    """`body`, under some ranges and conditions."""

    body: Term
    hints: tuple[Hint, ...] = ()  # those of the step that still apply
    frames: tuple[Range | Term, ...] = ()  # outermost first
    kinds: tuple[SubgoalKind, ...] = ()  # of each way that led here
    places: tuple[str, ...] = ()  # the same in words
    proved: tuple[str, ...] = ()  # the places of the pieces beside it that are proved

    @property
    def formula(self) -> Term:
        formula = self.body
        for frame in reversed(self.frames):
            if not isinstance(frame, Term):
                formula = app("forall", *frame, formula)
            elif formula.op == "implies":
                formula = implies(conjunction([frame, formula.args[0]]), formula.args[1])
            else:
                formula = implies(frame, formula)
        return formula

    def part(self, kind: SubgoalKind, place: str, body: Term, *frames: Range | Term) -> ClaimPiece:
        return ClaimPiece(body, self.hints, (*self.frames, *frames), (*self.kinds, kind), (*self.places, place))

    def without(self, *hints: Hint) -> ClaimPiece:
        return replace(self, hints=tuple(hint for hint in self.hints if hint not in hints))

    def entered(self) -> ClaimPiece:
        """With the body's outermost range or condition as a frame."""
        frame = self.body.range if self.body.op == "forall" else self.body.args[0]
        return replace(self, body=self.body.args[-1], frames=(*self.frames, frame))


class Way(NamedTuple):
    pieces: list[ClaimPiece]
    is_guess: bool = False  # its pieces may be false though the claim is true
    needs_contrast: bool = False  # it tells a reader nothing unless one of its pieces is proved


class Splitter:
    def __init__(self, statement: Statement, samples: Samples, hinted: Hinted | None) -> None:
        self._samples, self._hinted, self._definitions = samples, hinted, statement.definitions
        givens = [part for given in (*statement.hypotheses, *statement.definitions) for part in conjuncts(given)]
        self._recurring = {name for given in givens if given.op == "forall" for name in recurrences_in(given)}

    def ways(self, piece: ClaimPiece) -> Iterator[Way]:
        """What the step's hints or its logic dictate, or else what the search is likely to have tried."""
        body = piece.body
        if body.op == "forall" and Induction(body.index.name) in piece.hints:
            yield _along_the_range(piece.without(Induction(body.index.name)), self._samples)
        elif body.op in ("forall", "implies"):
            if body.op == "forall" and self._recurs(piece):
                yield _along_the_range(piece, self._samples)
            yield from self.ways(piece.entered())
        elif way := self._as_hinted(piece):
            yield way
        elif body.op == "and":
            total = len(body.args)
            yield Way([piece.part("part", f"part {n} of {total}", part) for n, part in enumerate(body.args, 1)])
        elif body.op in _COMPARISONS and "summands" not in piece.kinds:
            spelt_out = replace(piece, body=body.with_args(map(self._with_totals, body.args)))
            for each in dict.fromkeys([piece, spelt_out]):
                yield from _inside(each)
                yield from _term_by_term(each)
                yield from self._on_a_length(each)
            yield from _contrasts(piece, self._samples)
        else:
            yield from _contrasts(piece, self._samples)

    def _with_totals(self, side: Term) -> Term:
        """With each name that one plain clause defines as a sum or a product replaced by that."""
        if side.op in ARITHMETIC:
            return side.with_args(map(self._with_totals, side.args))
        clauses = [clause for clause in self._definitions if head(clause).name == side.name]
        if len(clauses) != 1:
            return side
        name, value = quantifiers(clauses[0])[1].args
        if any(index.op != "var" for index in name.args) or not any(part.op in TOTALS for part in subterms(value)):
            return side
        return substitute(side, {side.name: Lambda(name.args, value)})

    def _recurs(self, piece: ClaimPiece) -> bool:
        """Whether the piece is about a recurring sequence, and is not itself about what one round does to it."""
        formula = piece.body
        is_first = not piece.hints and not _is_inductive(piece) and formula.first.integer
        return is_first and not recurrences_in(formula) and not self._recurring.isdisjoint(formula.free)

    def _as_hinted(self, piece: ClaimPiece) -> Way | None:
        lemmas: list[Use] = []
        pieces: list[ClaimPiece] = []
        for hint in piece.hints:
            if isinstance(hint, Cases) and not lemmas:
                return _by_cases(piece.without(hint), list(hint.conditions))
            if isinstance(hint, Use) and self._hinted:
                theorem, values = self._hinted.lemmas[hint]
                needs, conclusion = substitute(theorem.claim, values).args
                before = piece.without(*[h for h in piece.hints if isinstance(h, Use | Cases) and h not in lemmas])
                place = f"what {hint.theorem} needs"
                pieces += [before.part("lemma hypothesis", place, need) for need in conjuncts(needs)]
                lemmas.append(hint)
        if not lemmas:
            return None
        place = f"that it follows from what {lemmas[-1].theorem} gives"
        return Way([*pieces, piece.part("lemma conclusion", place, piece.body, conclusion)])

    def _on_a_length(self, piece: ClaimPiece) -> Iterator[Way]:
        if _is_inductive(piece) or any(not isinstance(frame, Term) for frame in piece.frames):
            return
        body = piece.body
        for n in self._lengths(body):
            values = self._samples.values(n)
            if not np.isfinite(values).any() or np.nanmin(values) == np.nanmax(values):
                continue
            first = num(int(np.nanmin(values)))
            m = new_index("", piece.formula)
            if not self._samples.allows(replace(piece, body=app("forall", m, first, n, body.replacing(n, m))).formula):
                continue  # the givens tie something to this very n
            base = piece.part("base", f"the base of an induction on {n}", at_value(body, n, first))
            place = f"the step of an induction on {n}"
            total = next((part for part in subterms(body) if part.op in TOTALS and n.name in part.last.free), None)
            if total is None:
                frames = (m, first, shifted_by(n, -1)), at_value(body, n, m)
                yield Way([base, piece.part("step", place, at_value(body, n, m + 1), *frames)], is_guess=True)
                continue
            t = new_index(total.index.name, piece.formula)
            if growth := _gains(body, n, t) or _ratios(body, n, t):
                yield Way([base, piece.part("step", place, growth, (t, shifted_by(first, 1), n))], is_guess=True)

    def _lengths(self, formula: Term) -> list[Term]:
        parts = list(subterms(formula))
        ends = [part.last for part in parts if part.op in TOTALS]
        ends += [part.args[0] for part in parts if part.op == "factorial" or part.name in self._recurring and part.args]
        ends += [part.args[1] for part in parts if part.op == "^"]
        found = dict.fromkeys(offset(end)[0] for end in ends)
        return [n for n in found if n.op == "var" and n.integer and n.name in formula.free]


def _is_inductive(piece: ClaimPiece) -> bool:
    return "base" in piece.kinds or "step" in piece.kinds


def _along_the_range(piece: ClaimPiece, samples: Samples) -> Way:
    t, first, last, body = piece.body.args
    base = replace(piece, hints=()).part("base", f"the base of the induction on {t}", at_value(body, t, first))
    if not holds_throughout(samples, filled := app("<=", first, last)):
        base = replace(base, frames=(*base.frames, filled))
    frames = (t, first, shifted_by(last, -1)), body
    return Way([base, piece.part("step", f"the step of the induction on {t}", at_value(body, t, t + 1), *frames)])


def _by_cases(piece: ClaimPiece, cases: list[Term]) -> Way:
    if len(cases) == 1:
        cases = [cases[0], negation(cases[0])]
    covering = replace(piece, hints=()).part("case", "that the cases leave nothing out", app("or", *cases))
    return Way([*[piece.part("case", f"the case {case}", piece.body, case) for case in cases], covering])


def _contrasts(piece: ClaimPiece, samples: Samples) -> Iterator[Way]:
    """The two directions of an equation, and the two branches of a choice if both arise."""
    body = piece.body
    if body.op == "=":
        halves = [piece.part("direction", f"the direction {op}", app(op, *body.args)) for op in ("<=", ">=")]
        yield Way(halves, needs_contrast=True)
    for choice in list(dict.fromkeys(_choices(body)))[:_MAX_CHOICES]:
        condition, *values = _branches(choice)
        cases = [
            piece.part("case", f"the case {case}", _replaced(body, choice, value), case)
            for case, value in zip((condition, negation(condition)), values, strict=True)
        ]
        if all(len(samples.where(applies(case.formula))) for case in cases):
            yield Way(cases, needs_contrast=True)


def _choices(term: Term) -> Iterator[Term]:
    if term.op in ("abs", "if") or (term.op in ("max", "min") and len(term.args) == 2):
        yield term
    if term.op not in BINDERS:
        for arg in term.args:
            yield from _choices(arg)


def _branches(choice: Term) -> tuple[Term, ...]:
    """A condition, the value where it holds, and the value elsewhere."""
    if choice.op == "abs":
        return app(">=", choice.args[0], 0), choice.args[0], -choice.args[0]
    return choice.args if choice.op == "if" else (app(">=" if choice.op == "max" else "<=", *choice.args), *choice.args)


def _replaced(term: Term, old: Term, new: Term) -> Term:
    """Outside binders, where the letters of `old` cannot mean anything else."""
    if term is old or term.op in BINDERS:
        return new if term is old else term
    return term.with_args([_replaced(arg, old, new) for arg in term.args])


def _inside(piece: ClaimPiece) -> Iterator[Way]:
    """Without the terms that both sides have, or an increasing function around both."""
    left, right = piece.body.args
    while True:
        ours, theirs = list(addends(left)), list(addends(right))
        if shared := next((part for part in ours if part in theirs), None):
            ours.remove(shared)
            theirs.remove(shared)
            left, right = added(ours), added(theirs)
        elif left.op == right.op and left.op in _INCREASING:
            left, right = left.args[0], right.args[0]
        else:
            break
    if (left, right) != piece.body.args:
        yield Way([piece.part("inside", "the part in which the sides differ", app(piece.body.op, left, right))])


def _term_by_term(piece: ClaimPiece) -> Iterator[Way]:
    """If all that either side adds up is a multiple of a sum over one range, or of that range's length."""
    body = piece.body
    sides = [list(addends(side)) for side in body.args]
    total = next((factor for side in sides for _, part in side for factor in factors(part) if factor.op == "sum"), None)
    if total is None:
        return
    index = new_index(total.index.name, piece.formula, *[f[0] for f in piece.frames if not isinstance(f, Term)])
    length = normal(total.last - total.first + 1)

    def one_term(part: Term) -> Term | None:
        for factor in factors(part):
            if factor.op == "sum" and factor.ends == total.ends:
                return with_factor(part, factor, body_at(factor, index))
        count = next((factor for factor in factors(part) if normal(factor) is length), None)
        return with_factor(part, count, ONE) if count else None

    terms = [[(sign, term) for sign, part in side if (term := one_term(part))] for side in sides]
    if list(map(len, terms)) == list(map(len, sides)):
        each = app(body.op, *map(added, terms))
        yield Way([piece.part("summands", "the comparison of summands", each, (index, *total.ends))], is_guess=True)


def _gains(comparison: Term, n: Term, t: Term) -> Term | None:
    """How the sides compare in what they gain as n goes from t - 1 to t, if each sum just gains a term."""

    def gain(sign: int, part: Term) -> list[Signed] | None:
        varying = [factor for factor in factors(part) if n.name in factor.free]
        if not _ranges_over(part, n):
            return [(sign, at_value(part, n, t)), (-sign, at_value(part, n, t - 1))] if n.name in part.free else []
        if len(varying) != 1 or varying[0].op != "sum" or offset(varying[0].last)[0] is not n:
            return None
        total = varying[0]
        if n.name in with_factor(part, total, total.body + total.first).free:
            return None
        return [(sign, with_factor(part, total, _last_term(total, n, t)))]

    sides = []
    for side in comparison.args:
        gains = [gain(*part) for part in addends(side)]
        if None in gains:
            return None
        sides.append(added(part for each in gains for part in each or ()))
    return app(_WEAK.get(comparison.op, comparison.op), *sides)


def _ratios(comparison: Term, n: Term, t: Term) -> Term | None:
    """The like for a product that is compared with a closed form."""
    for order in (1, -1):
        total, bound = comparison.args[::order]
        is_plain = total.op == "prod" and offset(total.last)[0] is n and n.name not in (total.body + total.first).free
        if is_plain and not _ranges_over(bound, n):
            sides = at_value(bound, n, t - 1) * _last_term(total, n, t), at_value(bound, n, t)
            return app(_WEAK.get(comparison.op, comparison.op), *sides[::order])
    return None


def _ranges_over(term: Term, n: Term) -> bool:
    return any(part.op in BINDERS and n.name in part.free for part in subterms(term))


def _last_term(total: Term, n: Term, t: Term) -> Term:
    return at_value(total.body, total.index, at_value(total.last, n, t))
