"""Terms of the core, rewritten so that each use of chance is in plain sight."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import reduce
from itertools import count
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.games.core_forms import is_about_laws
from regretproof.games.rules import Rules
from regretproof.logic.terms import (
    BINDERS,
    ZERO,
    Range,
    Term,
    app,
    conjunction,
    quantified,
    substitute,
    subterms,
    var,
    within,
)
from regretproof.prover.instances.narrowing import OutOfReachError
from regretproof.prover.numeric.clauses import Clause, Definitions, offset

# A factor that stands for E in the core, which has no such operator: E(X) is written MEAN * X.
MEAN = var("mean of")
UNDEFINED = ZERO / ZERO
# The arguments through which an operator passes on a running total unchanged.
_CARRIERS: dict[str, list[tuple[int, ...]]] = {"+": [(0,), (1,)], "-": [(0,)], "if": [(1, 2)]}
_MAX_SIZE = 3000  # nodes of an unfolded term


class Addend(NamedTuple):
    """`body`, added up over `ranges`."""

    ranges: tuple[Range, ...]
    body: Term

    @property
    def total(self) -> Term:
        return quantified(self.ranges, self.body, "sum")


class Unfolder:
    """Writes out the defined names that rest on `sources`. A running total becomes a sum; other recurrences stay."""

    def __init__(self, definitions: Definitions, sources: Collection[str]) -> None:
        self._clauses = definitions.clauses
        self.names = frozenset({*sources, *[name for name, uses in definitions.uses.items() if uses & {*sources}]})
        self._numbers = count()

    def new_index(self) -> Term:
        return var(f"%index{next(self._numbers)}", integer=True)

    def varies(self, term: Term) -> bool:
        return not self.names.isdisjoint(term.free)

    def unfolded(self, term: Term, open_names: frozenset[str] = frozenset()) -> Term:
        """Each binder that it passes gets a variable of its own, so that terms can be moved across it."""
        if not self.varies(term):
            return term
        if term.op in BINDERS:
            index = self.new_index()
            term = term.with_args((index, *term.ends, term.body.replacing(term.index, index)))
        term = term.with_args([self.unfolded(arg, open_names) for arg in term.args])
        if term.name not in self._clauses or term.name in open_names:
            return term
        value = self._value(term)
        if value is None:
            return term
        value = self.unfolded(value, open_names | {term.name})
        return value if term.name not in value.free and value.size <= _MAX_SIZE else term

    def _value(self, entry: Term) -> Term | None:
        clauses = self._clauses[entry.name]
        steps = [clause for clause in clauses if entry.name in clause.body.free]
        if not steps:
            return _by_cases(clauses, entry.args)
        name, shift = offset(steps[0].target.args[0])
        rounds = [bounds for bounds in steps[0].ranges if bounds[0].name == name]
        if len(steps) > 1 or not rounds or len(clauses) == 1:
            return None
        gain = _gain(steps[0], name, shift)
        if gain is None or entry.name in gain.free:
            return None
        first, index = rounds[0][1] + shift, self.new_index()
        start = _by_cases([clause for clause in clauses if clause not in steps], (first - 1, *entry.args[1:]))
        _, added = _instance(steps[0]._replace(body=gain), (index, *entry.args[1:]))
        return start + app("sum", index, first, entry.args[0], added)

    def summands(self, term: Term) -> Iterator[Addend]:
        """Of an unfolded term, with fixed factors and conditions moved inside."""
        op, args = term.op, term.args
        varying = [place for place, arg in enumerate(args) if self.varies(arg)]
        if varying and op in ("+", "-"):
            yield from self.summands(args[0])
            yield from self.summands(args[1] if op == "+" else -args[1])
        elif op == "sum" and varying == [3]:
            yield from (Addend((term.range, *ranges), body) for ranges, body in self.summands(term.body))
        elif (op == "*" and len(varying) == 1) or (op in ("/", "neg") and varying == [0]):
            for ranges, body in self.summands(args[varying[0]]):
                yield Addend(ranges, term.with_args(body if arg is args[varying[0]] else arg for arg in args))
        elif op == "if" and varying and 0 not in varying:
            for condition, branch in ((args[0], args[1]), (app("not", args[0]), args[2])):
                yield from (Addend(each.ranges, app("if", condition, each.body, 0)) for each in self.summands(branch))
        else:
            yield Addend((), term)

    def entries(self, term: Term) -> list[Term]:
        """Those that vary."""
        return [part for part in subterms(term) if part.name in self.names]


def unfolded_core(
    rules: Rules, formula: Term, noisy: Collection[str], variances: bool = False
) -> tuple[Term, Unfolder]:
    """A formula in the core, with MEAN for each expectation, in terms of the predictions, draws and noisy inputs.

    A conditional expectation is written alike: by the tower rule it has the same mean.
    """

    def marked(term: Term) -> Term:
        if not is_about_laws(term):
            return term
        if term.op in ("E", "E-given"):
            return MEAN * marked(term.args[0])
        if term.op in ("Pr", "Pr-given"):
            return MEAN * app("if", marked(term.args[0]), 1, 0)
        if term.op in ("Var", "Var-given") and variances:
            return MEAN * (marked(term.args[0]) - MEAN * marked(term.args[0])) ** 2
        return marked(term.args[0]) if term.op == "surely" else term.with_args(map(marked, term.args))

    try:
        with_means = filter(is_about_laws, rules.needed(formula.free))
        further = [clause for definition in with_means for clause in rules.forms.clauses(marked(definition))]
        core = rules.forms.of(marked(formula))
    except OutOfReachError as error:
        raise InputError(f"{formula} cannot be judged on single runs: {error}") from None
    sources = {rules.prediction, *rules.draws, *noisy, MEAN.name}
    definitions = rules.defined(sources, further)
    unfolder = Unfolder(definitions, sources)
    core = unfolder.unfolded(core)
    if folded := sorted(name for name in core.free if MEAN.name in definitions.uses.get(name, ())):
        raise InputError(f"{formula} cannot be judged on single runs, since {folded[0]} is a recurrence of means")
    return core, unfolder


def _instance(clause: Clause, indices: tuple[Term, ...]) -> tuple[Term, Term]:
    """When the clause sets the entry at these indices, and its value there."""
    bound, values, conditions = {bounds[0].name for bounds in clause.ranges}, dict[str, Term](), []
    for own, index in zip(clause.target.args, indices, strict=True):
        name, shift = offset(own)
        if name in bound and name not in values:
            values[name] = _shifted(index, -shift)
        else:
            conditions.append((own, index))
    in_range = [substitute(within(*bounds), values) for bounds in clause.ranges]
    equal = [app("=", substitute(own, values), index) for own, index in conditions]
    return conjunction([*in_range, *equal]), substitute(clause.body, values)


def _shifted(index: Term, shift: int) -> Term:
    return index + shift if shift else index


def _by_cases(clauses: list[Clause], indices: tuple[Term, ...]) -> Term:
    *cases, (_, last) = [_instance(clause, indices) for clause in clauses]
    return reduce(lambda otherwise, case: app("if", *case, otherwise), cases, last)


def _gain(step: Clause, name: str, shift: int) -> Term | None:
    """What a clause adds to the entry before, if that is all that it does."""

    def less_the_last(term: Term) -> Term | None:
        if term.name == step.target.name:
            is_last = offset(term.args[0]) == (name, shift - 1) and term.args[1:] == step.target.args[1:]
            return ZERO if is_last else None
        for places in _CARRIERS.get(term.op, []):
            args = [less_the_last(arg) if place in places else arg for place, arg in enumerate(term.args)]
            if None not in args:
                return term.with_args(filter(None, args))
        return None

    return less_the_last(step.body)


def is_affine(term: Term, names: Collection[str]) -> bool:
    """Whether it is a linear form in the entries of these names, plus a term without them."""
    places = [place for place, arg in enumerate(term.args) if not arg.free.isdisjoint(names)]
    if not places:
        return True
    allowed = {"+": (0, 1), "-": (0, 1), "neg": (0,), "*": places[:1], "/": (0,), "sum": (3,), "if": (1, 2)}
    return all(place in allowed.get(term.op, ()) and is_affine(term.args[place], names) for place in places)


def with_entry(term: Term, entry: Term, value: Term) -> Term:
    """For an unfolded term, in which no two binders share a variable."""
    if term is entry:
        return value
    return term.with_args(with_entry(arg, entry, value) for arg in term.args) if entry.name in term.free else term


def renamed(term: Term, name: str, other: str) -> Term:
    """Reading another table in place of this name's."""
    if name not in term.free:
        return term
    args = tuple(renamed(arg, name, other) for arg in term.args)
    return Term(term.op, args, other) if term.name == name else term.with_args(args)
