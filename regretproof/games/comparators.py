"""A comparator that a claim ranges over, made into an input, so that an opponent can choose it like any other."""

from __future__ import annotations

from dataclasses import replace

from regretproof.language.plain.prooffile import Line, ProofFile
from regretproof.logic.terms import INEQUALITIES, Term, app, ascending, fresh, quantifiers, substitute, subterms
from regretproof.logic.wide_operators import REGION

# Which way each extreme lies from the value at any one point of its region.
_EXTREMES = {"least": -1, "inf": -1, "greatest": 1, "sup": 1}


def with_named_comparators(proof: ProofFile) -> ProofFile:
    """For `claim for u in K`, and for `min(f(u) for u in K)` where a greater value only weakens the claim.

    So a game that breaks the claim that comes back breaks this one.
    """
    if not proof.statement.wide:
        return proof
    show = proof.lines[-1]
    naming = _ComparatorNamer(proof)
    claim = naming.in_formula(_opened(show.formula, proof))
    if not naming.hypotheses:
        return proof
    assumed = [Line("assume", hypothesis, show.number) for hypothesis in naming.hypotheses]
    return replace(proof, lines=[*proof.lines[:-1], *assumed, replace(show, formula=claim)])


def _is_an_extreme(term: Term) -> bool:
    return term.op in _EXTREMES and term.domain.sort is REGION


def _opened(claim: Term, proof: ProofFile) -> Term:
    """With its definition in the place of each number that rests on an extreme over a region."""
    bodies: dict[str, Term] = {}
    equations = [each for each in proof.formulas("define") if each.op == "=" and each.args[0].op == "var"]
    for _ in equations:
        for name, value in (equation.args for equation in equations):
            if name.name not in value.free and any(map(_is_an_extreme, subterms(opened := substitute(value, bodies)))):
                bodies[name.name] = opened
    return substitute(claim, bodies)


class _ComparatorNamer:
    def __init__(self, proof: ProofFile) -> None:
        self.hypotheses: list[Term] = []
        self._taken = set().union(*[formula.free for formula in proof.statement.formulas])
        self._names = frozenset(self._taken)
        # Integers that are taken to be no less than 0, as a horizon or a size is.
        self._counts = {end.name for formula in proof.statement.formulas for _, _, end in quantifiers(formula)[0]}

    def _named(self, binder: Term) -> Term:
        """The body, at a new input that lies in the domain."""
        index = binder.index
        point = Term(index.op, index.args, fresh(index.name, self._taken), integer=index.integer)
        self._taken.add(point.name)
        self._names |= {point.name}
        self.hypotheses.append(app("member", point, binder.domain))
        return binder.body.replacing(index, point)

    def in_formula(self, claim: Term) -> Term:
        if claim.op == "all" and claim.domain.sort is REGION:
            return self.in_formula(self._named(claim))
        if claim.op == "and":
            return claim.with_args(map(self.in_formula, claim.args))
        if claim.op not in INEQUALITIES:
            return claim
        return claim.with_args(self._in_term(side, 1 if side is ascending(claim)[0] else -1) for side in claim.args)

    def _in_term(self, term: Term, sign: int) -> Term:
        """`sign` is 1 where a greater value makes the claim harder to meet, and -1 where it makes it easier."""
        op, args = term.op, term.args
        if _is_an_extreme(term) and _EXTREMES[op] == sign and term.free <= self._names and not term.random:
            return self._named(term)
        if op in ("+", "-", "neg"):
            signs = {"+": (sign, sign), "-": (sign, -sign), "neg": (-sign,)}[op]
            return term.with_args(map(self._in_term, args, signs))
        if op in ("*", "/") and self._is_positive(args[1]):
            return term.with_args((self._in_term(args[0], sign), args[1]))
        if op == "*" and self._is_positive(args[0]):
            return term.with_args((args[0], self._in_term(args[1], sign)))
        return term

    def _is_positive(self, term: Term) -> bool:
        if term.op in ("*", "/"):
            return all(map(self._is_positive, term.args))
        return term.value > 0 if term.op == "num" else term.op == "var" and term.name in self._counts
