"""Expands a program into a whole game that meets the hypotheses."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from regretproof.adversaries.general.arena import Arena
from regretproof.adversaries.general.domains import Domain
from regretproof.adversaries.general.mending import Mender
from regretproof.adversaries.general.moves import (
    CONCEPT_LEVELS,
    CONCEPT_SPREADS,
    FOLLOWERS,
    HERO_LEVELS,
    HEROES,
    MIRRORS,
    PATTERNS_OF_LEVELS,
    REACTING,
    REST_LEVELS,
    STRENGTHS,
    TWO_VALUED_FOLLOWERS,
    mirrored,
    roles_of,
    table_levels,
    two_valued,
)
from regretproof.adversaries.general.parameters import SCALES, chosen
from regretproof.adversaries.patterns import Roles
from regretproof.adversaries.programs import (
    NOISE_ON,
    NOISY_ENTRIES,
    Options,
    Phase,
    Program,
    SettingValue,
    with_defaults,
)
from regretproof.algorithms.checks import Array
from regretproof.games.evaluation import Values
from regretproof.games.rules import UnmetHypothesis

TIGHT = "tight"  # in place of a budget: just what the planned moves need
_USUAL_MARGIN = 0.25  # a parameter that ties the moves together starts here, where they have both room and a bound


def program_options(arena: Arena) -> Options:
    options: dict[str, tuple[SettingValue, ...]] = {"hero": HEROES}
    if len(arena.moves) > 1:
        options["mirror"] = MIRRORS
    options |= {f"value of {name}": ladder for name in arena.parameters if (ladder := _ladder(arena, name))}
    for name in arena.tables:
        others = [other for other in arena.tables if other != name]
        if name not in arena.comparators or arena.are_coupled(name, *others):
            is_concept = name in arena.hidden and arena.are_coupled(name, *arena.moves)
            options[f"{name} of the hero"] = CONCEPT_LEVELS if is_concept else HERO_LEVELS
            options[f"{name} of the rest"] = CONCEPT_SPREADS if is_concept else REST_LEVELS
    for name, form in arena.forms.items():
        if not form.is_bounded and not arena.is_solved(name):
            options[f"scale of {name}"] = SCALES
    if arena.rules.waits_for_predictions and any(x.random and len(x.ranges) > 1 for x in arena.rules.inputs.values()):
        options[NOISE_ON] = NOISY_ENTRIES
    return options


def _ladder(arena: Arena, name: str) -> tuple[SettingValue, ...]:
    """What a program may ask of a parameter. It is empty if the parameter follows from the rest."""
    parameter = arena.parameters[name]
    if name in (arena.size, arena.rules.horizon, *arena.indices) or arena.is_solved(name):
        return ()
    if name in arena.budgets:
        sets_a_domain = any(name in demand.names for form in arena.forms.values() for demand in form.met)
        return () if name in arena.hidden and not sets_a_domain else (TIGHT, *parameter.ladder)
    if parameter.is_whole or not any(name in each.names and arena.concerns_rounds(each) for each in arena.couplings):
        return parameter.ladder
    return tuple(sorted(parameter.ladder, key=lambda x: abs(math.log(abs(x) / _USUAL_MARGIN)) if x else math.inf))


def phase_options(arena: Arena) -> dict[str, Options]:
    leader, *followers = arena.moves or [""]
    is_two_valued = leader in arena.forms and len(arena.forms[leader].choices) == 2
    shared: dict[str, tuple[SettingValue, ...]] = {} if is_two_valued else {"strength": STRENGTHS}
    for name in followers:
        if not arena.is_solved(name):
            shared[f"{name} follows"] = (
                TWO_VALUED_FOLLOWERS if len(arena.forms[name].choices) == 2 else tuple(FOLLOWERS)
            )
    shows = any(arena.rules.inputs[name].role == "shown" for name in arena.moves)
    is_forced = all(arena.is_solved(name) for name in arena.moves if arena.rules.inputs[name].role == "answer")
    reacting = {move for move in REACTING if arena.can_react and (shows if move == "insist" else not is_forced)}
    return {
        move: {**(two_valued(pattern.options) if is_two_valued else pattern.options), **shared}
        for move, pattern in PATTERNS_OF_LEVELS.items()
        if move not in REACTING or move in reacting
    }


class PlannedGame:
    """`values` has every input. Raises UnmetHypothesis if this program cannot be made to meet the hypotheses."""

    def __init__(self, arena: Arena, options: Options, moves: dict[str, Options], program: Program) -> None:
        self.arena, self._rules, self._moves = arena, arena.rules, moves
        self._settings, self._seed = with_defaults(program.settings, options), program.seed
        self._rng = np.random.default_rng(program.seed)
        self.domains: dict[str, Domain] = {}
        self._constants = chosen(list(arena.parameters.values()), self._wishes(program))
        self.program = program.stretched(self._constants[self._rules.horizon])
        for name in arena.tables:
            self._plant(name)
        for name in (*arena.moves, *arena.paths):
            self._set_domain(name)
        self._levels = self._levels_of_rounds()
        self.values = self._rounds(self._levels)

    def roles(self, size: int) -> Roles:
        return roles_of(size, self._settings["hero"], self._seed)

    def index_of(self, place: int, low: float, high: float) -> int:
        """The index between these ends that has this place."""
        size = int(high - low) + 1 if math.isfinite(high - low) and high >= low else 1
        return int(low if math.isfinite(low) else 1) + int(np.argmax(self.roles(size).places == place % size))

    def _wishes(self, program: Program) -> dict[str, float | Callable[[Values], float]]:
        wishes: dict[str, float | Callable[[Values], float]] = {}
        for name, parameter in self.arena.parameters.items():
            wish = self._settings.get(f"value of {name}", TIGHT)
            wishes[name] = parameter.ladder[0] if wish == TIGHT else wish
            if name in self.arena.indices:
                wishes[name] = partial(lambda ends, values: self.index_of(0, *ends(values)), parameter.ends)
        return wishes | {self.arena.size: program.size, self._rules.horizon: program.rounds}

    def _set_domain(self, name: str) -> Domain:
        shape, scale = self._rules.shape(name, self._constants), self._settings.get(f"scale of {name}", 1)
        self.domains[name] = Domain(self._rules, self.arena.forms[name], self._constants, shape, scale)
        return self.domains[name]

    def _plant(self, name: str) -> None:
        domain = self._set_domain(name)
        hero, rest = (
            self._settings.get(f"{name} of the {whose}", usual) for whose, usual in (("hero", 1), ("rest", 0))
        )
        levels = table_levels(self.roles(math.prod(domain.shape)), hero, rest).reshape(domain.shape)
        values = {**self._constants, name: domain.at_levels(levels)}
        demands = [each for each in self.arena.couplings if name in each.names and each.names <= values.keys()]
        self._constants = Mender(self.arena, demands, self.domains, {name: levels}, self._rng).mended(values)

    def _levels_of_rounds(self) -> dict[str, Array]:
        names = (*self.arena.moves, *self.arena.paths)
        roles = {name: self.roles(math.prod(self.domains[name].shape[1:])) for name in names}
        parts = [self._levels_of_phase(part, roles) for part in self.program.phases]
        signs = mirrored(self._settings.get("mirror", "never"), self.program.rounds, self._rng)[:, None]
        levels = {}
        for name in names:
            rows, shape = np.concatenate([part[name] for part in parts]), self.domains[name].shape
            rows = rows * signs if name in self.arena.moves else rows
            levels[name] = rows[np.arange(shape[0]).clip(max=len(rows) - 1)].reshape(shape)
        return levels

    def _levels_of_phase(self, part: Phase, roles: dict[str, Roles]) -> dict[str, Array]:
        pattern, t = PATTERNS_OF_LEVELS[part.move], np.arange(part.rounds)
        settings, levels = with_defaults(part.settings, self._moves[part.move]), {}
        for name in self.arena.moves[:1]:
            levels[name] = pattern.rows(roles[name], t, **{key: settings[key] for key in pattern.options})
            by_place = levels[name][:, roles[name].places.argsort()]
        for name in self.arena.moves[1:]:
            seen = by_place[:, roles[name].places % by_place.shape[1]]
            levels[name] = np.broadcast_to(
                FOLLOWERS[settings.get(f"{name} follows", "high")](seen, self._rng), seen.shape
            )
        levels = {name: rows * settings.get("strength", 1) for name, rows in levels.items()}
        lowest = int(by_place.sum(axis=0).argmin()) if self.arena.moves else 0  # a planted path follows the phases
        for name in self.arena.paths:
            row = np.where(roles[name].places == lowest, 1.0, 0.0)
            if name in self.arena.indices:
                low, high = float(np.min(self.domains[name].low)), float(np.max(self.domains[name].high))
                row[:] = 2 * (self.index_of(lowest, low, high) - low) / max(high - low, 1) - 1
            levels[name] = np.broadcast_to(row, (part.rounds, len(row)))
        return levels

    def _rounds(self, levels: dict[str, Array]) -> Values:
        arena = self.arena
        values = self._constants | {name: self.domains[name].at_levels(rows) for name, rows in levels.items()}
        demands = [each for each in arena.couplings if arena.concerns_rounds(each) and each.names <= values.keys()]
        each_round = [each for each in demands if arena.is_for_each_round(each) and not each.links_rounds]
        values = Mender(arena, each_round, self.domains, levels, self._rng, by_round=True).mended(values)
        if len(each_round) < len(demands):
            for name in arena.budgets:
                if self._settings.get(f"value of {name}", TIGHT) == TIGHT:
                    tightest = arena.parameters[name].tightest(values)
                    values[name] = values[name] if tightest is None else tightest
            values = Mender(arena, demands, self.domains, levels, self._rng).mended(values)
        return values

    def reversed_answers(self) -> Values:
        """The same game with the opposite answer in each round, where that can be done with the same rows shown."""
        inputs = self._rules.inputs
        levels = {name: -rows if inputs[name].role == "answer" else rows for name, rows in self._levels.items()}
        with suppress(UnmetHypothesis):
            other, same = self._rounds(levels), np.ones(self.program.rounds, dtype=bool)
            for name in levels:
                if inputs[name].role != "answer" and len(other[name]) == len(same):
                    same &= (other[name] == self.values[name]).reshape(len(same), -1).all(axis=1)
            return self.values | {
                name: np.where(same, other[name].T, self.values[name].T).T
                for name in self.arena.moves
                if inputs[name].role == "answer"
            }
        return self.values
