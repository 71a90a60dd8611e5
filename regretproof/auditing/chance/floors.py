"""Interval arithmetic on terms: a number that no legal play and no draw can take a score under."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from functools import cache, reduce

from regretproof.auditing.chance.two_points import table_of
from regretproof.auditing.chance.unfolding import Addend, Unfolder, is_affine, renamed, with_entry
from regretproof.games.rules import Rules
from regretproof.logic.terms import (
    BINDERS,
    INEQUALITIES,
    ONE,
    TRUE,
    ZERO,
    Term,
    app,
    ascending,
    conjuncts,
    num,
    substitute,
    subterms,
    var,
)
from regretproof.prover.numeric.clauses import parts

INFINITY = var("%infinity")
LOW, HIGH = -1, 1
_RISING = ("+", "exp", "log", "log2", "sinh", "tanh", "floor", "ceil", "min", "max")
_EXTREME = {LOW: "min", HIGH: "max"}


class Enclosure:
    """Bounds of unfolded terms, in the names that chance does not touch. An infinite or undefined one says nothing."""

    def __init__(self, rules: Rules, unfolder: Unfolder, noisy: Collection[str]) -> None:
        self._rules, self._unfolder, self._noisy = rules, unfolder, noisy
        self._axes = [bounds[1:] for bounds in rules.predicted.ranges]
        self._legal = [
            each
            for each in parts(rules.legal)
            if each.guard is TRUE and all(bounds[1:] in self._axes for bounds in each.ranges)
        ]
        self._simplex = next(
            (each.args[1].args[0] for each in conjuncts(rules.line.legal) if _is_in_a_simplex(each)), None
        )
        self.end: Callable[[Term, int], Term] = cache(self._end)

    def floor(self, summands: Iterable[Addend]) -> Term:
        return reduce(Term.__add__, [self.end(self._by_round(each).total, LOW) for each in summands], ZERO)

    def _by_round(self, summand: Addend) -> Addend:
        """With the rounds outermost, so that all that one round's choice adds is bounded together."""
        names = {index.name for index, _, _ in summand.ranges}
        if any(names & (first.free | last.free) for _, first, last in summand.ranges):
            return summand
        rounds = {name for each in self._unfolder.entries(summand.body) if each.args for name in each.args[0].free}
        return summand._replace(ranges=tuple(sorted(summand.ranges, key=lambda bounds: bounds[0].name not in rounds)))

    def _end(self, term: Term, side: int) -> Term:
        if not self._unfolder.varies(term):
            return term
        for entry in self._unfolder.entries(term):
            if self._is_one_entry(entry, term) and (found := self._over_choices(term, entry, side)):
                return found
        if term.name:
            return self._of_entry(term, side)
        if term.op in BINDERS:
            return self._of_binder(term, side)
        return self._of_operator(term, side)

    def _is_one_entry(self, entry: Term, term: Term) -> bool:
        bound = {part.index.name for part in subterms(term) if part.op in BINDERS}
        return entry.free.isdisjoint(bound) and not any(map(self._unfolder.varies, entry.args))

    def _over_choices(self, term: Term, entry: Term, side: int) -> Term | None:
        """The extreme over the few values that this entry can take, if they are few."""
        rules, index = self._rules, self._unfolder.new_index()
        if entry.name in rules.laws:
            _, first, last = rules.laws[entry.name].ranges[0]
        elif entry.name == rules.prediction and rules.line.is_choice:
            first, last = self._of_entry(entry, LOW), self._of_entry(entry, HIGH)
        elif entry.name == rules.prediction and (members := self._members(entry)):
            return _extreme(side, [self.end(with_entry(term, entry, each), side) for each in members])
        else:
            return None
        return app(f"big{_EXTREME[side]}", index, first, last, self.end(with_entry(term, entry, index), side))

    def _members(self, entry: Term) -> list[Term]:
        sets = [each.formula for each in self._legal if each.formula.op == "in"]
        found = [self._said_of(entry, own, members) for own, *members in (each.args for each in sets)]
        return next(filter(None, found), [])

    def _said_of(self, entry: Term, own: Term, terms: list[Term]) -> list[Term]:
        """Terms that the legal formula sets beside its entry `own`, as they read for another entry."""
        if own.name != entry.name or any(map(self._unfolder.varies, terms)):
            return []
        bound = {self._rules.line.round.name, *[index.name for each in self._legal for index, _, _ in each.ranges]}
        if any(index.free.isdisjoint(bound) for index in own.args):
            return []
        indices = {index.name: other for index, other in zip(own.args, entry.args, strict=False) if index.op == "var"}
        return [substitute(term, indices) for term in terms if term.free & bound <= indices.keys()]

    def _of_entry(self, entry: Term, side: int) -> Term:
        ends = [INFINITY * side]
        if entry.name in self._noisy and not any(map(self._unfolder.varies, entry.args)):
            return renamed(entry, entry.name, table_of(entry.name, "least" if side == LOW else "greatest"))
        if entry.name == self._rules.prediction:
            ends += [ONE] if self._simplex and side == HIGH else []
            for small, large in [ascending(each.formula) for each in self._legal if each.formula.op in INEQUALITIES]:
                ends += self._said_of(entry, *((large, [small]) if side == LOW else (small, [large])))
                if ball := self._ball(small, large):
                    ends += self._said_of(entry, ball[0], [ball[1] * side])
        return _extreme(-side, [end for end in ends if not self._unfolder.varies(end)])

    def _ball(self, size: Term, most: Term) -> tuple[Term, Term] | None:
        """From `size <= most`, where `size` is a norm or its square: an entry or a row, and a bound on its size."""
        if size.op == "abs":
            return size.args[0], most
        if size.op == "sqrt":
            return self._ball(size.args[0], most**2)
        if (size.op == "^" and size.args[1] is num(2)) or (size.op == "*" and size.args[0] is size.args[1]):
            return self._ball(size.args[0], app("sqrt", most)) or (size.args[0], app("sqrt", most))
        if size.op in ("sum", "bigmax") and size.ends in self._axes:
            entry, bound = self._ball(size.body, most) or (ZERO, ZERO)
            if entry.name and entry.args[1:] == (size.index,):
                return entry.with_args(entry.args[:1]), bound
        return None

    def _of_binder(self, term: Term, side: int) -> Term:
        if term.op not in ("sum", "bigmin", "bigmax") or any(map(self._unfolder.varies, term.ends)):
            return INFINITY * side
        weights = [each for each in self._unfolder.entries(term.body) if each.name == self._rules.prediction]
        is_a_mean = (
            term.op == "sum"
            and term.ends == (ONE, self._simplex)
            and len(weights) == 1
            and weights[0].args[1] is term.index
            and self._is_one_entry(weights[0], term.body)
            and is_affine(term.body, [self._rules.prediction])
        )
        if not is_a_mean:
            return term.with_body(self.end(term.body, side))
        # Over a simplex, a linear form is extreme at a vertex.
        without, whole = (with_entry(term.body, weights[0], weight) for weight in (ZERO, ONE))
        vertex = app(f"big{_EXTREME[side]}", *term.range, self.end(whole - without, side))
        return term.with_body(self.end(without, side)) + vertex

    def _of_operator(self, term: Term, side: int) -> Term:
        op, args, varies = term.op, term.args, self._unfolder.varies
        if op in _RISING:
            return term.with_args(self.end(arg, side) for arg in args)
        if op in ("-", "neg"):
            return term.with_args((*[self.end(arg, side) for arg in args[:-1]], self.end(args[-1], -side)))
        if op == "sqrt":
            return app("sqrt", app("max", self.end(args[0], side), 0))
        if op == "abs":
            low, high = self.end(args[0], LOW), self.end(args[0], HIGH)
            return app("max", 0, low, -high) if side == LOW else app("max", -low, high)
        if op == "if":
            branches = [self.end(arg, side) for arg in args[1:]]
            return _extreme(side, branches) if varies(args[0]) else app("if", args[0], *branches)
        if op == "^" and args[1].op == "num" and args[1].value > 0 and args[1].value % 2 == 0:
            return self.end(app("abs", args[0]), side) ** args[1]
        if op in ("*", "/") and not varies(args[1]):
            own, other = (term.with_args((self.end(args[0], each), args[1])) for each in (side, -side))
            return app("if", app(">=", args[1], 0), own, other)
        if op == "*" and not varies(args[0]):
            return self.end(args[1] * args[0], side)
        if op in ("*", "/", "^"):
            # Each is monotone in either argument, for a positive divisor or base.
            lefts, rights = ([self.end(arg, LOW), self.end(arg, HIGH)] for arg in args)
            corners = _extreme(side, [app(op, left, right) for left in lefts for right in rights])
            is_monotone = TRUE if op == "*" else app(">", (rights if op == "/" else lefts)[0], 0)
            return app("if", is_monotone, corners, INFINITY * side)
        return INFINITY * side


def _extreme(side: int, terms: list[Term]) -> Term:
    return app(_EXTREME[side], *terms) if len(terms) > 1 else terms[0]


def _is_in_a_simplex(formula: Term) -> bool:
    return formula.op == "member" and formula.args[0].op == "vec" and formula.args[1].op == "simplex"
