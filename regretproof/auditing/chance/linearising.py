"""From a claim about expectations to scores of single runs, whose means the claim bounds."""

from __future__ import annotations

from typing import NamedTuple

from regretproof.auditing.chance.unfolding import MEAN, UNDEFINED, Unfolder, is_affine
from regretproof.errors import InputError
from regretproof.games.reading import box_around
from regretproof.logic.terms import INEQUALITIES, ONE, TRUE, ZERO, Range, Term, app, ascending, conjunction, num, within
from regretproof.prover.numeric.clauses import parts

_TANGENTS = (num(-80), num(120))  # a curve is touched at 2^(k/4), for k between these
_BIG = {"bigmax": 1, "bigmin": -1}  # the side of an inequality on which each is a choice of the opponent's
_PAIRWISE = {"max": 1, "min": -1}


class RunScore(NamedTuple):
    """If the claim holds, then for every value of `choices` at which `guard` does, E(small) <= E(large)."""

    choices: tuple[Range, ...]
    guard: Term
    small: Term
    large: Term


def run_scores(claim: Term, unfolder: Unfolder) -> list[RunScore]:
    """One for each inequality of a marked and unfolded claim."""
    scores = []
    for ranges, guard, relation in parts(claim):
        if not unfolder.varies(relation):
            continue
        if relation.op in INEQUALITIES:
            pairs = [ascending(relation)]
        else:
            pairs = [relation.args, relation.args[::-1]] if relation.op == "=" else [(app("if", relation, 0, 1), ZERO)]
        scores += [_run_score(ranges, guard, small, large, unfolder) for small, large in pairs]
    return scores


def _run_score(ranges: tuple[Range, ...], guard: Term, small: Term, large: Term, unfolder: Unfolder) -> RunScore:
    if unfolder.varies(guard):
        if MEAN.name in guard.free | small.free | large.free:
            raise _untestable("stands under a condition that chance decides")
        small, large, guard = app("if", guard, small, 0), app("if", guard, large, 0), TRUE
    tangents = _Tangents(unfolder)
    small, large = tangents.linear(small, 1), tangents.linear(large, -1)
    choices = (*ranges, *tangents.choices)
    inside = [within(*bounds) for bounds in choices if bounds not in box_around(choices)]
    return RunScore(box_around(choices), conjunction([*inside, guard]), small, large)


class _Tangents:
    """Takes expectations out of a side of an inequality, in a way that can only weaken it.

    Where a function of means bends toward the inequality, it is at least each of its tangents or pieces, and the
    opponent chooses one. Where it bends away, Jensen's inequality moves the expectation outside.
    """

    def __init__(self, unfolder: Unfolder) -> None:
        self.choices: list[Range] = []
        self._unfolder = unfolder

    def linear(self, term: Term, side: int, summed: frozenset[str] = frozenset()) -> Term:
        """`side` is 1 for the smaller side and -1 for the larger. `summed` names the variables of enclosing sums."""
        if MEAN.name not in term.free:
            return term
        op, args = term.op, term.args
        varying = [place for place, arg in enumerate(args) if self._unfolder.varies(arg)]

        def inner(place: int, sign: int = 1) -> Term:
            return self.linear(args[place], side * sign, summed)

        if op == "*" and args[0] is MEAN:
            return inner(1)
        if op == "+" or (op == "if" and 0 not in varying):
            return term.with_args(map(inner, range(len(args))))
        if op in ("-", "neg"):
            return term.with_args((*map(inner, range(len(args) - 1)), inner(-1, -1)))
        if (op == "*" and len(varying) == 1) or (op == "/" and varying == [0]):
            place = varying[0]
            scaled = term.with_args(inner(k) for k in (0, 1))
            is_safe = _is_linear(args[place])
            return scaled if is_safe else app("if", app(">=", args[1 - place], 0), scaled, UNDEFINED)
        if (op == "sum" or _BIG.get(op) == -side) and varying == [3]:
            return term.with_body(self.linear(term.body, side, summed | {term.index.name}))
        if op in _BIG and varying == [3] and summed.isdisjoint(term.first.free | term.last.free):
            self.choices.append(term.range)
            return inner(3)
        if op == "abs":
            return self.linear(app("max", args[0], -args[0]), side, summed)
        if op in _PAIRWISE:
            pieces = list(map(inner, range(len(args))))
            return self._any_of(pieces) if _PAIRWISE[op] == side else term.with_args(pieces)
        if op in ("sqrt", "log"):
            return term.with_args([inner(0)]) if side == 1 else self._tangent(op, inner(0))
        raise _untestable(f"stands under `{op}`")

    def _choice(self, first: Term, last: Term) -> Term:
        self.choices.append((self._unfolder.new_index(), first, last))
        return self.choices[-1][0]

    def _any_of(self, pieces: list[Term]) -> Term:
        index, chosen = self._choice(ONE, num(len(pieces))), pieces[0]
        for number, piece in enumerate(pieces[1:], 2):
            chosen = app("if", app("=", index, number), piece, chosen)
        return chosen

    def _tangent(self, op: str, argument: Term) -> Term:
        point = num(2) ** (self._choice(*_TANGENTS) / 4)
        if op == "sqrt":
            return (argument + point) / (app("sqrt", point) * 2)
        return argument / point - 1 + app("log", point)


def _is_linear(term: Term) -> bool:
    """In the expectations that it holds."""
    if term.op == "*" and term.args[0] is MEAN:
        return _is_linear(term.args[1])
    return MEAN.name not in term.free or (is_affine(term, [MEAN.name]) and all(map(_is_linear, term.args)))


def _untestable(place: str) -> InputError:
    return InputError(f"the claim cannot be tested on the mean of single runs, since an expectation in it {place}")
