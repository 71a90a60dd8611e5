"""The finite spaces on which a statement is tried, the simplest first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from regretproof.logic.statement import Statement
from regretproof.logic.terms import FALSE, TRUE, Term, num, subterms, transform
from regretproof.prover.instances.spaces.demands import (
    AVERAGES,
    CONDITIONALS,
    STRUCTURE,
    bulk,
    choices_of_sizes,
    demands_of,
    size_names,
)
from regretproof.prover.instances.spaces.designs import MAX_FREE, MAX_PINNED, Design, built, designs, every_coin
from regretproof.prover.instances.spaces.folding import constant
from regretproof.prover.instances.spaces.hindsight import with_hindsight
from regretproof.prover.instances.spaces.space import FiniteSpace, Layout, SpaceChoice, with_sizes
from regretproof.prover.kernel.wide.definitions import wide_head

_QUICK_SIZES, _ALL_SIZES = 6, 14
_COST_OF_AN_OUTCOME = 0.04
_COINS = (4, 7, 10)  # in the large spaces


class _Sized:
    """A statement with its sizes fixed."""

    def __init__(self, statement: Statement, sizes: dict[str, Term]) -> None:
        self.sizes, self.statement = sizes, with_sizes(statement, sizes)
        self.demands = demands_of(self.statement.hypotheses)
        parts = subterms(*self.statement.formulas)
        rounds = [constant(part.args[-1]) or 1 for part in parts if part.op in (*CONDITIONALS, *STRUCTURE[1:])]
        rounds += [constant(part.args[-1] - 1) or 1 for part in subterms(self.statement.claim) if part.op == "fresh"]
        # Those in which something may be shown.
        self.rounds = sorted({max(1, each) for each in [*rounds, *[each for _, each in self.demands.known]]})

    def choice(self, design: Design) -> SpaceChoice:
        """A defined name has its own value at each outcome."""
        space, layout = built(design, self.demands, min(self.rounds, default=1))
        defined = _defined_names(self.statement)
        ties = tuple(tie for tie in layout.ties if tie[0][0] not in defined)
        pins = {key: pin for key, pin in layout.pins.items() if key[0] not in defined}
        # The chances of a draw follow from the past. Left to itself, a search would solve for the past instead.
        computed = {name for name, _ in self.demands.computed if self.demands.draws and design.chances == "free"}
        return SpaceChoice(self.sizes, space, Layout(ties, pins), frozenset(computed))


def _defined_names(statement: Statement) -> set[str]:
    return {wide_head(clause).name for clause in statement.definitions}


def _sizes(statement: Statement) -> list[dict[str, Term]]:
    defined = _defined_names(statement)
    names = [name for name in size_names([*statement.hypotheses, statement.claim]) if name not in defined]
    return choices_of_sizes(names, statement.hypotheses)


def _is_all_set(statement: Statement, layout: Layout) -> bool:
    """Whether no value is left to be searched for, of which a large space would have too many."""
    settled = {name for name, _ in layout.pins} | _defined_names(statement)
    return all(part.name in settled for part in subterms(*statement.formulas) if part.drawn)


def small_spaces(statement: Statement, quick: bool) -> Iterator[SpaceChoice]:
    single = SpaceChoice({}, FiniteSpace(), Layout())
    # An instance of the hypotheses alone is likeliest with sizes that are free, as they are on one outcome.
    is_lively = statement.claim is not FALSE and bool(demands_of(statement.hypotheses).varying)
    if not is_lively:
        yield single
    choices = _sizes(statement)[: _QUICK_SIZES if quick else _ALL_SIZES]
    # Designs are made for a choice of sizes only once all the cheaper ones have been tried.
    waiting: list[tuple[float, _Sized, Design]] = []
    for place, sizes in enumerate(choices):
        sized = _Sized(statement, sizes)
        for penalty, design in designs(sized.demands, sized.rounds):
            waiting.append((bulk(sizes) + penalty + _COST_OF_AN_OUTCOME * design.size, sized, design))
        waiting.sort(key=lambda each: each[0])
        while waiting and (place + 1 == len(choices) or waiting[0][0] <= bulk(choices[place + 1])):
            _, sized, design = waiting.pop(0)
            choice = sized.choice(design)
            if design.size <= MAX_FREE or _is_all_set(statement, choice.layout):
                yield choice
    if is_lively:
        yield single


def large_spaces(statement: Statement) -> Iterator[SpaceChoice]:
    """A tail bound with a wrong constant may hold for a few coins. With their values set, many are affordable."""
    claim = transform(statement.claim, lambda part: TRUE if part.op == "exists" else part)
    if not any(part.op in AVERAGES for part in subterms(claim)):
        return
    smallest = next(iter(_sizes(statement)), {})
    for count in _COINS:
        for name in smallest:
            sized = _Sized(statement, {**smallest, name: num(count)})
            design = every_coin(sized.demands, sized.rounds)
            if not 2**count <= design.size <= MAX_PINNED:
                continue
            _, space, layout, _ = sized.choice(design)
            layout = with_hindsight(sized.statement, sized.demands, space, layout)
            if _is_all_set(statement, layout):
                yield SpaceChoice(sized.sizes, space, layout)
                if count < _COINS[-1]:
                    yield SpaceChoice(sized.sizes, sized.choice(replace(design, chances="alike")).space, layout)
