"""What the hypotheses ask of a space, once the sizes of their families are fixed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

from regretproof.logic.normal import normal
from regretproof.logic.terms import BINDERS, FALSE, INEQUALITIES, ONE, Term, ascending, num, subterms
from regretproof.logic.wide_operators import SET
from regretproof.prover.instances.spaces.folding import constant, instances
from regretproof.prover.instances.spaces.space import Key
from regretproof.prover.instances.spaces.translation import members, mentions_chance
from regretproof.prover.numeric.exact import Exact, NotSureError, UndefinedError

STRUCTURE = ("independent", "known", "fresh", "draw")
CONDITIONALS = ("E-given", "Pr-given", "Var-given")
AVERAGES = ("E", "Pr", "Var", *CONDITIONALS)
_VALUES = (1, 2, 3, 0, 4, 5, 6, 8, 10, 12, 16, 20)  # for a size, the likeliest first
_MAX_PARTIAL = 40  # choices of the first few sizes that are carried on
_MAX_LISTED = 20  # values of a random integer


@dataclass
class Demands:
    independent: list[list[Key]] = field(default_factory=list)  # the members of each declaration
    known: list[tuple[Key, int]] = field(default_factory=list)  # with the round; fresh and drawn entries too
    fresh: dict[Key, int] = field(default_factory=dict)
    draws: dict[Key, tuple[int, int]] = field(default_factory=dict)  # the round, and how many arms there are
    values: dict[Key, tuple[Term, ...]] = field(default_factory=dict)  # from `X in {a, b}`, or an integer's bounds
    lows: dict[Key, Term] = field(default_factory=dict)  # from `a <= X <= b` and `abs(X) <= c`
    highs: dict[Key, Term] = field(default_factory=dict)
    averaged: set[str] = field(default_factory=set)  # names in an equation about a mean or a chance
    computed: list[Key] = field(default_factory=list)  # entries that an equation sets
    lawful: list[Key] = field(default_factory=list)  # those whose law a hypothesis bounds at all points

    @property
    def varying(self) -> list[Key]:
        """Entries such as fair signs, which are unlikely to meet the hypotheses as constants."""
        return [key for key in self.values if key[0] in self.averaged]

    def extremes(self, key: Key) -> tuple[Term, ...]:
        """Two values far apart that the entry may take, the larger first."""
        low, high = self.lows.get(key), self.highs.get(key)
        if len(listed := self.values.get(key, ())) >= 2:
            low, high = listed[0], listed[-1]
        ends = high or (low + 1 if low else ONE), low or (high - 2 if high else -ONE)
        return tuple(end if end.free else normal(end) for end in ends)


def key_of(value: Term) -> Key | None:
    """The name, with as many of its first indices as are numbers."""
    if not value.drawn:
        return None
    indices = [*map(constant, value.indices), None]
    return value.name, tuple(index for index in indices[: indices.index(None)] if index is not None)


def facts(formula: Term) -> Iterator[Term]:
    """The parts of a formula that speak of chance, split at `and` and `for`."""
    if not mentions_chance(formula):
        return
    if formula.op in ("and", "surely"):
        parts: Sequence[Term] = formula.args
    elif formula.op == "forall":
        parts = instances(*formula.args) or ([formula.body] if formula.first.free | formula.last.free else [])
    elif formula.op == "implies" and not (formula.args[0].free or formula.args[0].wide):
        parts = [] if normal(formula.args[0]) is FALSE else [formula.args[1]]
    else:
        yield formula
        return
    for part in parts:
        yield from facts(part)


def demands_of(hypotheses: Iterable[Term]) -> Demands:
    found, known = Demands(), dict.fromkeys(fact for hypothesis in hypotheses for fact in facts(hypothesis))
    for fact in known:
        _note(found, fact)
    integers = {part.name for part in subterms(*known) if part.drawn and part.integer}
    for key in [key for key in found.lows if key in found.highs and key[0] in integers]:
        low, high = constant(found.lows[key]), constant(found.highs[key])
        if low is not None and high is not None and 0 < high - low < _MAX_LISTED:
            found.values.setdefault(key, tuple(map(num, range(low, high + 1))))
    return found


def _keys(values: Iterable[Term]) -> list[Key]:
    return [key for value in values for member in members(value) or [] if (key := key_of(member))]


def _note(found: Demands, fact: Term) -> None:
    op, args = fact.op, fact.args
    if op == "independent":
        found.independent.append(_keys(args))
    elif op in STRUCTURE and (rounds := constant(args[-1])) is not None:
        for key in _keys(args[:1]):
            found.known.append((key, rounds))
            if op == "fresh":
                found.fresh[key] = rounds
            elif op == "draw":
                found.draws[key] = rounds, constant(args[1].dimension or args[1]) or 1
    elif op == "in" and not any(each.wide for each in args[1:]):
        found.values |= dict.fromkeys(_keys(args[:1]), args[1:])
    elif op in INEQUALITIES:
        _note_bound(found, *ascending(fact))
    elif op == "=" and args[0].drawn:
        found.computed += [(name, indices[:1]) for name, indices in _keys(args[:1])]
    elif op == "=" and any(side.op in AVERAGES for side in args):
        found.averaged.update(part.name for part in subterms(fact) if part.drawn)
    else:
        found.lawful += filter(None, map(key_of, subterms(*_law_of(fact))))


def _law_of(formula: Term) -> list[Term]:
    """The averages of which a formula speaks at all points."""
    if formula.op != "all" or formula.domain.sort is SET:
        return []
    return [part for part in subterms(formula) if part.op in AVERAGES and formula.index.name in part.free]


def _note_bound(found: Demands, low: Term, high: Term) -> None:
    """The first bound is kept, since the user's come before those under which the claim is defined."""
    if low.op == "abs" and not high.wide:
        _note_bound(found, -high, low.args[0])
        _note_bound(found, low.args[0], high)
    elif not high.wide:
        found.highs = dict.fromkeys(_keys([low]), high) | found.highs
    elif not low.wide:
        found.lows = dict.fromkeys(_keys([high]), low) | found.lows


def size_names(formulas: Iterable[Term]) -> list[str]:
    """The constant integers that say which entries are independent or known, and in which rounds."""
    formulas = list(formulas)
    structured = [each for each in formulas if any(part.op in STRUCTURE or _law_of(part) for part in subterms(each))]
    places: list[Term] = []
    for part in subterms(*structured):
        if part.op in BINDERS:
            places += part.ends
        elif part.op == "span" or part.drawn:
            places += part.args
        elif part.op in STRUCTURE[1:]:
            places += [part.args[-1], part.args[1].dimension or part.args[-1]]
    free = frozenset[str]().union(*[each.free for each in structured])
    names = [part for part in subterms(*places) if part.op == "var" and part.integer and not part.drawn]
    return sorted({part.name for part in names if part.name in free and not part.name.startswith("%")})


def choices_of_sizes(names: list[str], hypotheses: Iterable[Term]) -> list[dict[str, Term]]:
    """Small values that no hypothesis about the sizes alone plainly rules out, the smallest first."""
    bounds = [each for each in hypotheses if not each.wide and each.free <= set(names)]
    choices: list[dict[str, Term]] = [{}]
    for place, name in enumerate(names):
        own = [each for each in bounds if name in each.free and each.free <= set(names[: place + 1])]
        written = [int(part.value) for part in subterms(*own) if part.op == "num" and part.integer]
        values = dict.fromkeys([*_VALUES, *written, *[each + 1 for each in written]])
        longer = [{**choice, name: num(value)} for choice, value in product(choices, values)]
        allowed = (each for each in sorted(longer, key=bulk) if all(_may_hold(bound, each) for bound in own))
        choices = [each for each, _ in zip(allowed, range(_MAX_PARTIAL), strict=False)]
    return choices


def _may_hold(bound: Term, sizes: dict[str, Term]) -> bool:
    try:
        return Exact(lambda name, _: sizes[name].value).truth(bound)
    except (NotSureError, UndefinedError):
        return False


def bulk(sizes: dict[str, Term]) -> float:
    """How far the sizes are from 1. An empty range is worth a try, but late."""
    return sum(float(value.value) - 1 if value.value > 0 else 2.5 - float(value.value) for value in sizes.values())
