"""What is known, cut into clauses under ranges and conditions, and the instances of a clause that speak of a term."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from regretproof.logic.normal import normal
from regretproof.logic.terms import BINDERS, WIDE_BINDERS, ZERO, Range, Term, app, substitute, subterms, within
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach, law
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.theories.chance.steps import part_of
from regretproof.prover.wide.theories.rounds.steps import by_arithmetic_on

Values = dict[str, Term]


class RangedFact(NamedTuple):
    """A clause whose ranges and conditions are of the core, so that arithmetic alone decides where it holds."""

    theorem: Theorem
    path: tuple[int, ...]  # the arguments that lead from the theorem's claim to the body
    ranges: tuple[Range, ...]
    guards: tuple[Term, ...]
    body: Term

    @property
    def variables(self) -> frozenset[str]:
        return frozenset(index.name for index, _, _ in self.ranges)

    def conditions(self, values: Values) -> list[Term]:
        return [substitute(each, values) for each in (*[within(*bounds) for bounds in self.ranges], *self.guards)]


def clauses(knowledge: Knowledge, *ops: str) -> list[RangedFact]:
    """The wide ones. If operators are named, those whose body has one of them outermost."""
    found = [clause for theorem in knowledge.theorems for clause in clauses_of(theorem)]
    return [clause for clause in found if not ops or clause.body.op in ops]


@lru_cache(maxsize=2_000)
def clauses_of(theorem: Theorem) -> tuple[RangedFact, ...]:
    return tuple(_cut(RangedFact(theorem, (), (), (), theorem.claim)))


def _cut(clause: RangedFact) -> Iterator[RangedFact]:
    _, path, ranges, guards, body = clause
    if not body.wide:
        return
    if body.op in ("and", "surely"):
        for place, part in enumerate(body.args):
            yield from _cut(clause._replace(path=(*path, place), body=part))
    elif body.op == "forall" and not (body.first.wide or body.last.wide or body.index.name in clause.variables):
        yield from _cut(clause._replace(path=(*path, 3), ranges=(*ranges, body.range), body=body.body))
    elif body.op == "implies" and not body.args[0].wide:
        yield from _cut(clause._replace(path=(*path, 1), guards=(*guards, body.args[0]), body=body.args[1]))
    elif body.op == "known" and body.args[0].op == "family" and body.args[0].domain.op == "span":
        if not body.args[0].domain.random and body.args[0].index.name not in body.args[1].free:
            yield from _cut(clause._replace(path=(*path, 0), body=law("settled-members", *body.args).claim.args[1]))
    else:
        yield clause


def instance(knowledge: Knowledge, clause: RangedFact, values: Values) -> Theorem | None:
    """The body at these values of all its variables, if arithmetic shows that they meet its conditions."""
    theorem: Theorem | None = clause.theorem
    indices = iter([values[index.name] for index, _, _ in clause.ranges])
    for place in clause.path:
        if theorem is None:
            break
        if theorem.claim.op == "forall":
            theorem = by_arithmetic_on(knowledge, knowledge.instance(theorem, next(indices)))
        elif theorem.claim.op == "implies":
            theorem = by_arithmetic_on(knowledge, theorem)
        elif theorem.claim.op == "known":
            theorem = detach(law("settled-members", *theorem.claim.args), theorem)
        else:
            theorem = part_of(theorem, theorem.claim.args[place])
    return theorem


def throughout(
    knowledge: Knowledge, clause: RangedFact, values: Values, then: Callable[[Knowledge, Theorem], Theorem | None]
) -> Theorem | None:
    """What `then` makes of the body at these values, under the ranges of the variables that have none."""
    rest = [bounds for bounds in clause.ranges if bounds[0].name not in values]
    if any(index.name in value.free for index, _, _ in rest for value in values.values()):
        renamed = {index.name: knowledge.new_variable(index.name, integer=True) for index, _, _ in rest}
    else:
        renamed = {}
    ranges = [
        (substitute(i, renamed), substitute(a, values | renamed), substitute(b, values | renamed)) for i, a, b in rest
    ]

    def at_indices(inside: Knowledge, indices: Sequence[Term]) -> Theorem | None:
        every = values | {bounds[0].name: index for bounds, index in zip(rest, indices, strict=True)}

        def under(known: Knowledge, guards: Sequence[Term]) -> Theorem | None:
            if guards:
                return known.assuming(substitute(guards[0], every), lambda inner: under(inner, guards[1:]))
            theorem = instance(known, clause, every)
            return then(known, theorem) if theorem else None

        return under(inside, clause.guards)

    # The indices ride in a formula, so that they are renamed with their ranges.
    carrier = app("in", ZERO, ZERO, *[index for index, _, _ in ranges])
    return knowledge.for_each(ranges, carrier, lambda inside, each: at_indices(inside, each.args[2:]))


def stated(knowledge: Knowledge, clause: RangedFact, values: Values | None = None) -> Theorem | None:
    """The clause as a theorem of its own."""
    return throughout(knowledge, clause, values or {}, lambda _, theorem: theorem)


def aligned(pattern: Term, name: Term, variables: frozenset[str]) -> Values:
    """Values that make the indices of one name those of another, as far as they can."""
    values: Values = {}
    for own, wanted in zip(pattern.indices, name.indices, strict=False):
        _solve(own, wanted, variables, values)
    return values


def at_the_round(clause: RangedFact, rounds: Term) -> Values | None:
    """Values for all the variables of a declaration, at which it speaks of this round."""
    values: Values = {}
    _solve(clause.body.args[-1], rounds, clause.variables, values)
    return values if values.keys() >= clause.variables else None


def _solve(pattern: Term, index: Term, variables: frozenset[str], values: Values) -> None:
    unset = [part for part in subterms(pattern) if part.op == "var" and part.name in variables - values.keys()]
    if len(unset) == 1 and not pattern.wide and not index.wide:
        offset = normal(pattern - unset[0])
        if unset[0].name not in offset.free:
            values[unset[0].name] = index if offset is ZERO else normal(index - substitute(offset, values))


def matched(pattern: Term, term: Term, variables: frozenset[str]) -> Values | None:
    """Values for all the variables that give the pattern the term's random names, in a term of the same shape."""
    values: Values = {}
    mine, theirs = [[part for part in subterms(each) if part.drawn] for each in (pattern, term)]
    if not mine or {part.name for part in mine} != {part.name for part in theirs}:
        return None
    bound = bound_names(term)
    for own in mine:
        other = next(part for part in theirs if part.name == own.name)
        values = {
            name: value for name, value in aligned(own, other, variables).items() if value.free.isdisjoint(bound)
        } | values
    return values if values.keys() >= variables else None


def bound_names(*terms: Term) -> frozenset[str]:
    return frozenset(part.index.name for part in subterms(*terms) if part.op in BINDERS or part.op in WIDE_BINDERS)


def equations(knowledge: Knowledge, name: str) -> list[RangedFact]:
    """The clauses that set a random name equal to a term."""
    return [each for each in clauses(knowledge, "=") if each.body.args[0].drawn and each.body.args[0].name == name]


def names_behind(knowledge: Knowledge, term: Term, opaque: Collection[str] = ()) -> set[str]:
    """The term's names, and those that their equations read in turn. The equations of `opaque` names are not read."""
    names, waiting = set(term.free), [part.name for part in subterms(term) if part.drawn]
    while waiting:
        name = waiting.pop()
        for clause in () if name in opaque else equations(knowledge, name):
            new = clause.body.args[1].free - clause.variables - names
            names |= new
            waiting += new
    return names


def recursions(knowledge: Knowledge, name: str, opaque: Collection[str] = ()) -> list[RangedFact]:
    """The equations that lead back to the name. A way through a name that reads itself is left to that name."""
    own = {
        each.body.args[0].name for each in clauses(knowledge, "=") if each.body.args[0].name in each.body.args[1].free
    }
    opaque = (own | set(opaque)) - {name}
    return [each for each in equations(knowledge, name) if name in names_behind(knowledge, each.body.args[1], opaque)]
