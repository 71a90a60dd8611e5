"""What is known, cut into clauses under ranges and conditions, and the instances of a clause that speak of a term."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache, partial

from regretproof.logic.normal import normal
from regretproof.logic.terms import ZERO, Term, app, substitute, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.rules import detach, law
from regretproof.prover.wide.clauses import KnownClause, Values, whole_clause
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.shapes import binds
from regretproof.prover.wide.theories.rounds.steps import by_arithmetic_on


def clauses(knowledge: Knowledge, *ops: str) -> list[KnownClause]:
    """The wide ones. If operators are named, those whose body has one of them outermost."""
    found = [clause for theorem in knowledge.theorems for clause in clauses_of(theorem)]
    return [clause for clause in found if not ops or clause.body.op in ops]


@lru_cache(maxsize=2_000)
def clauses_of(theorem: Theorem) -> tuple[KnownClause, ...]:
    """Their ranges and conditions are of the core, so that arithmetic alone decides where they hold."""
    return tuple(_cut(whole_clause(theorem)))


def _cut(whole: KnownClause) -> Iterator[KnownClause]:
    for clause in whole.cut(_is_decided_by_arithmetic):
        body = clause.body
        if body.op == "known" and body.args[0].op == "family" and body.args[0].domain.op == "span":
            if not body.args[0].domain.random and body.args[0].index.name not in body.args[1].free:
                yield from _cut(clause.below(law("settled-members", *body.args).claim.args[1]))
        elif body.wide:
            yield clause


def _is_decided_by_arithmetic(clause: KnownClause) -> bool:
    body = clause.body
    if body.op == "forall":
        return not (body.first.wide or body.last.wide or body.index.name in clause.names)
    return not body.args[0].wide if body.op == "implies" else body.op != "all"


def instance(knowledge: Knowledge, clause: KnownClause, values: Values) -> Theorem | None:
    """The body at these values of all its variables, if arithmetic shows that they meet its conditions."""
    return clause.at(knowledge, values, partial(by_arithmetic_on, knowledge), _for_each_member)


def _for_each_member(settled: Theorem) -> Theorem:
    return detach(law("settled-members", *settled.claim.args), settled)


def throughout(
    knowledge: Knowledge, clause: KnownClause, values: Values, then: Callable[[Knowledge, Theorem], Theorem | None]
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


def stated(knowledge: Knowledge, clause: KnownClause, values: Values | None = None) -> Theorem | None:
    """The clause as a theorem of its own."""
    return throughout(knowledge, clause, values or {}, lambda _, theorem: theorem)


def aligned(pattern: Term, name: Term, variables: frozenset[str]) -> Values:
    """Values that make the indices of one name those of another, as far as they can."""
    values: Values = {}
    for own, wanted in zip(pattern.indices, name.indices, strict=False):
        _solve(own, wanted, variables, values)
    return values


def at_the_round(clause: KnownClause, rounds: Term) -> Values | None:
    """Values for all the variables of a declaration, at which it speaks of this round."""
    values: Values = {}
    _solve(clause.body.args[-1], rounds, clause.names, values)
    return values if values.keys() >= clause.names else None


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
    return frozenset(part.index.name for part in subterms(*terms) if binds(part))


def equations(knowledge: Knowledge, name: str) -> list[KnownClause]:
    """The clauses that set a random name equal to a term."""
    return [each for each in clauses(knowledge, "=") if each.body.args[0].drawn and each.body.args[0].name == name]


def names_behind(knowledge: Knowledge, term: Term, opaque: Collection[str] = ()) -> set[str]:
    """The term's names, and those that their equations read in turn. The equations of `opaque` names are not read."""
    names, waiting = set(term.free), [part.name for part in subterms(term) if part.drawn]
    while waiting:
        name = waiting.pop()
        for clause in () if name in opaque else equations(knowledge, name):
            new = clause.body.args[1].free - clause.names - names
            names |= new
            waiting += new
    return names


def recursions(knowledge: Knowledge, name: str, opaque: Collection[str] = ()) -> list[KnownClause]:
    """The equations that lead back to the name. A way through a name that reads itself is left to that name."""
    own = {
        each.body.args[0].name for each in clauses(knowledge, "=") if each.body.args[0].name in each.body.args[1].free
    }
    opaque = (own | set(opaque)) - {name}
    return [each for each in equations(knowledge, name) if name in names_behind(knowledge, each.body.args[1], opaque)]
