"""What a learner loses in one round, read from the guarantee: the summand that depends on its predictions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from regretproof.games.rules import Rules
from regretproof.logic.terms import ONE, Term
from regretproof.prover.kernel.wide.definitions import wide_head


class _NoSum(Exception):
    """The learner's part of the guarantee is no sum over the rounds."""


def round_loss(rules: Rules, sides: Sequence[Term]) -> Term | None:
    """A term in the round's index, such as c[t]. `sides` are those of the guarantee, the smaller one first."""
    reader = _LossReader(rules)
    small, large = sides
    try:
        parts = list(reader.over_the_game(small, True)) or list(reader.over_the_game(large, False))
    except _NoSum:
        return None
    if not parts:
        return None
    (first, is_added), *others = parts
    loss = first if is_added else -first
    for term, is_added in others:
        loss = loss + term if is_added else loss - term
    known = {rules.line.round.name, *rules.inputs, *reader.own, *(wide_head(each).name for each in rules.definitions)}
    return loss if loss.free <= known else None


class _LossReader:
    """Each method gives summands, and for each whether it is added."""

    def __init__(self, rules: Rules) -> None:
        self._round, self._horizon = rules.line.round, rules.line.horizon
        self._totals = {each.args[0]: each.args[1] for each in rules.definitions if each.op == "="}
        self.own = {rules.prediction, *rules.draws}  # and the names that depend on these
        for _ in rules.definitions:
            self.own |= {wide_head(each).name for each in rules.definitions if each.free & self.own}

    def over_the_game(self, term: Term, is_added: bool) -> Iterator[tuple[Term, bool]]:
        for part, sign in self._summands(term, is_added):
            owned = [arg for arg in part.args if arg.free & self.own]
            if part in self._totals:
                yield from self.over_the_game(self._totals[part], sign)
            elif part.op == "sum" and part.ends == (ONE, self._horizon):
                yield from self._summands(part.body.replacing(part.index, self._round), sign)
            elif part.op == "at" and self._horizon.name in part.args[0].free:  # a running total
                now, before = (part.replacing(self._horizon, t) for t in (self._round, self._round - 1))
                yield now - before, sign
            elif len(owned) == 1 and _grows_with(part, owned[0]):
                yield from self.over_the_game(owned[0], sign)
            else:
                raise _NoSum

    def _summands(self, term: Term, is_added: bool) -> Iterator[tuple[Term, bool]]:
        """Those that depend on the learner."""
        if not term.free & self.own:
            return
        if term.op in _SIGNS:
            for arg, keeps_sign in zip(term.args, _SIGNS[term.op], strict=True):
                yield from self._summands(arg, is_added == keeps_sign)
        elif term.op == "dot" and any(arg.op in _SIGNS for arg in term.args):
            place = 0 if term.args[0].free & self.own else 1
            if term.args[1 - place].free & self.own and term.args[1].op in _SIGNS:
                place = 1
            for vector, sign in self._summands(term.args[place], is_added):
                yield term.with_args([*term.args[:place], vector, *term.args[place + 1 :]]), sign
        else:
            yield term, is_added


_SIGNS = {"+": (True, True), "-": (True, False), "neg": (False,)}


def _grows_with(term: Term, part: Term) -> bool:
    """An average, a best case, or a multiple. A factor with a name in it is taken to be positive, as n and eta are."""
    if term.op in ("E", "bigmax", "bigmin"):
        return True
    is_scaled = term.op == "*" or (term.op == "/" and part is term.args[0])
    return is_scaled and all(arg is part or arg.op == "var" or (arg.op == "num" and arg.value > 0) for arg in term.args)
