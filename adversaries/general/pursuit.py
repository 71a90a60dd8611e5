"""Steering toward the bound: the closest games are varied, and those that were heading for it are lengthened."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from regretproof.adversaries.campaigns import Lead, Pursuit
from regretproof.adversaries.general.demands import written_out
from regretproof.adversaries.general.moves import REACTING
from regretproof.adversaries.general.parameters import MAX_ROUNDS, MAX_SIZE
from regretproof.adversaries.mutation import mutated
from regretproof.adversaries.programs import Program, Repertoire
from regretproof.algorithms.checks import Array
from regretproof.games.rules import Rules
from regretproof.logic.terms import INEQUALITIES, Term, ascending
from regretproof.prover.numeric.arrays import quiet

_STEADY_SUSPECTS, _PHASED_SUSPECTS = 5, 2  # how many games of one phase, and of more, are lengthened
_FINALISTS, _WORTH_A_TRY = 2, 0.8  # how many of those are lengthened again, if they are heading so close to the bound
_TINY = 1e-300
_GROWTH = 6
_MOST_REACTING = 400  # rounds, each of which crosses to the learner's process and back
_LEAST_FORECAST = 24  # rounds, from which a trend can be read
_SHARP_SHARE = 0.2  # of the games so far
_CLIMBS, _STEPS = 4, 14
_CLIMBED_ROUNDS = 400
_PARAMETER_STEPS = 1 / 3  # the share of the steps that move a parameter to a neighbouring value


class _GameRecord:
    """How a game went. Its measures are rounded, so that the last bits of a machine's exp do not steer the search."""

    @quiet
    def __init__(self, lead: Lead, is_regret: bool, knows_horizon: bool) -> None:
        self.program, self._is_regret, self._knows_horizon = lead.program, is_regret, knows_horizon
        self._left, self._right = np.nan_to_num(lead.left), np.nan_to_num(lead.right)
        self._slack = self._right - self._left
        # If the rival's loss is on the right, both sides grow alike, and what counts is how much of the slack is used.
        self._scale = np.maximum(self._right if is_regret else np.maximum.accumulate(self._slack), _TINY)

    @cached_property
    def closeness(self) -> float:
        late = slice(len(self._slack) // 4, None)
        with np.errstate(all="ignore"):
            used = np.where(self._scale > _TINY, 1 - self._slack / self._scale, 0)
        return round(float(used[late].max()), 6)

    @cached_property
    @quiet
    def forecast(self) -> float:
        """The closeness in the longest game, if a game of one phase goes on as it has gone."""
        rounds, scale = len(self._slack), self._scale[-1]
        if not _LEAST_FORECAST <= rounds < MAX_ROUNDS or scale <= _TINY:
            return -np.inf
        doublings = math.log2(MAX_ROUNDS / rounds)
        if self._knows_horizon:  # a steady loss, against a bound that grows with the root of the horizon
            return round(float(_trend(-self._slack)[1] / scale * 2 ** (doublings / 2 + 1)), 6)
        if self._is_regret:
            return round(
                _extrapolated(self._left, doublings) / max(_extrapolated(self._right, doublings), float(scale)), 6
            )
        return round(1 + _extrapolated(-self._slack, doublings) / float(scale), 6)


def _trend(curve: Array) -> tuple[float, float]:
    """What it gained in the last two doublings of the rounds. Means take out the wobble of single rounds."""
    ends = [len(curve) >> power for power in (3, 2, 1, 0)]
    early, middle, late = (float(curve[first:last].mean()) for first, last in itertools.pairwise(ends))
    return middle - early, late - middle


def _extrapolated(curve: Array, doublings: float) -> float:
    """Its gains go on in the same ratio: 1 for a logarithm, and at most 2, which is a steady rise."""
    before, last = _trend(curve)
    ratio = min(max(last / before, 1.01), 2) if before * last > 0 else 1.01
    return float(curve[-1] + last * ratio * (ratio**doublings - 1) / (ratio - 1))


def pursuit(
    rules: Rules,
    repertoire: Repertoire,
    motifs: Callable[[random.Random], list[Program]],
    leads: Sequence[Lead],
    rng: random.Random,
) -> Pursuit:
    is_regret = _is_regret(rules)

    def record(lead: Lead) -> _GameRecord:
        return _GameRecord(lead, is_regret, rules.knows_horizon)

    records = [record(lead) for lead in leads if len(lead.left)]
    # A fault shows soonest under the parameters at which the bound is sharp, so each motif is played again under those.
    sharpest = sorted(
        (each for each in records if each.program.rounds >= _LEAST_FORECAST), key=lambda each: -each.closeness
    )
    for motif in motifs(rng) if sharpest else ():
        model = sharpest[int(len(sharpest) * _SHARP_SHARE * rng.random())].program
        if lead := (yield replace(motif, settings=model.settings)):
            records.append(record(lead))
    for best in _distinct([each for each in records if each.program.rounds <= _CLIMBED_ROUNDS], "closeness", _CLIMBS):
        for _ in range(_STEPS):
            program = _neighbour(best.program, repertoire, rng)
            if lead := (yield program.stretched(min(program.rounds, _CLIMBED_ROUNDS))):
                records.append(record(lead))
                best = max(records[-1], best, key=lambda each: each.closeness)
    steady = _distinct([each for each in records if len(each.program.phases) == 1], "forecast", _STEADY_SUSPECTS)
    phased = [each for each in records if len(each.program.phases) > 1 and each.forecast > -np.inf]
    growing = []
    for suspect in (*steady, *_distinct(phased, "closeness", _PHASED_SUSPECTS)):
        if lead := (yield _longer(suspect.program)):
            longer = record(lead)
            growing.append((longer.closeness + (longer.closeness - suspect.closeness) * _GROWTH**0.5, lead.program))
    for forecast, program in sorted(growing, key=lambda pair: -pair[0])[:_FINALISTS]:
        if forecast > _WORTH_A_TRY and _longer(program).rounds > program.rounds:
            yield _longer(program)


def _distinct(records: Sequence[_GameRecord], measure: str, count: int) -> list[_GameRecord]:
    """The best by this measure, with no two of the same moves at about the same size."""
    kinds: dict[object, _GameRecord] = {}
    for each in sorted(records, key=lambda each: getattr(each, measure), reverse=True):
        kinds.setdefault((tuple(part.move for part in each.program.phases), each.program.size > 4), each)
    return list(kinds.values())[:count]


def _longer(program: Program) -> Program:
    most = _MOST_REACTING if any(part.move in REACTING for part in program.phases) else MAX_ROUNDS
    rounds = program.rounds * _GROWTH
    return program.stretched(most if 2 * rounds > most else rounds)


def _neighbour(program: Program, repertoire: Repertoire, rng: random.Random) -> Program:
    numbers = [name for name in repertoire.options if name.startswith(("value of", "scale of"))]
    if numbers and rng.random() < _PARAMETER_STEPS:
        name = rng.choice(numbers)
        ladder = sorted(value for value in repertoire.options[name] if not isinstance(value, str))
        value = program.settings.get(name, repertoire.options[name][0])
        place = ladder.index(value) + rng.choice((-2, -1, 1, 2)) if value in ladder else rng.randrange(len(ladder))
        return replace(program, settings={**program.settings, name: ladder[min(max(place, 0), len(ladder) - 1)]})
    largest = min(repertoire.greatest_size, MAX_SIZE) if repertoire.greatest_size > repertoire.least_size else 0
    return mutated(program, repertoire, rng, largest, len(program.phases) - 1)


def _is_regret(rules: Rules) -> bool:
    """Whether the rival's loss, if there is one, is taken off the smaller side of the claim."""
    claim = written_out(rules.claim, rules.definitions)
    while claim.op in ("forall", "all", "implies", "and"):
        claim = claim.args[-1]
    if claim.op not in INEQUALITIES:
        return True
    small, large = ascending(claim)
    per_round = {name for name, each in rules.inputs.items() if each.per_round}
    return _subtracts(small) or per_round.isdisjoint(rules.depends(large))


def _subtracts(term: Term) -> bool:
    parts = [term.body] if term.op in ("sum", "bigmax") else term.args if term.op in ("+", "*", "/", "dot", "E") else []
    return term.op == "-" or any(map(_subtracts, parts))
