"""The standing games of the general opponent: motifs that are hard for some learner, under many parameters."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from regretproof.adversaries.campaigns import Campaign, is_allowed, no_follow_ups
from regretproof.adversaries.cost_campaign import DECEPTIONS, GAPS, cycle_phase
from regretproof.adversaries.general.moves import PATTERNS_OF_LEVELS
from regretproof.adversaries.general.parameters import MAX_ROUNDS, MAX_SIZE
from regretproof.adversaries.general.planning import TIGHT
from regretproof.adversaries.general.pursuit import pursuit
from regretproof.adversaries.programs import Options, Phase, Program, Repertoire, SettingValue, phase
from regretproof.games.rules import Rules, UnmetHypothesis

_SEEDS = 1000
_SHORT = 160  # rounds of most standing games
_TRIAL_ROUNDS = 6  # enough to see whether a choice of settings can meet the hypotheses
_REDRAWS, _MOST_REFUSALS = 4, 40
_TRIALS = 16  # choices of settings that are tried. If any fails, the later games keep to those that did not
_KEPT_USUAL = 0.5  # the chance that a setting whose first value suits most games keeps it
_FOLLOWERS_DEALT = 0.75  # the chance that the other inputs do something other than stay high

Motif = tuple[int, Sequence[Phase]]  # a size and the phases


def campaign_for(rules: Rules, repertoire: Repertoire) -> Campaign:
    def openings(campaign: Campaign, rng: random.Random) -> Iterator[Program]:
        dealer = _Dealer(repertoire, rng)
        games = [
            *(dealer.game(*motif, is_plain=True) for motif in _first_motifs()),
            *(dealer.game(*motif) for motif in _motifs(dealer)),
        ]
        mirrors = {"mirror": "at random"} if "mirror" in repertoire.options else {}
        longest = [dealer.game(*motif, is_plain=True) for motif in _longest_motifs(bool(mirrors))]
        games += [replace(game, settings={**game.settings, **mirrors}) for game in longest if game]
        return (game for game in games if game)

    def again(rng: random.Random) -> list[Program]:
        dealer = _Dealer(repertoire, rng)
        return [game for motif in _motifs(dealer) if (game := dealer.motif(*motif))]

    probe = _Dealer(repertoire, random.Random(0)).game(3, [phase("noise", 24, kind="fractions")], is_plain=True)
    probe = probe or Program(repertoire.least_size, (phase("noise", 24),))
    return Campaign(
        repertoire.greatest_size,
        MAX_ROUNDS,
        probe,
        openings,
        no_follow_ups,
        pursuit=partial(pursuit, rules, repertoire, again),
    )


class _Dealer:
    """Gives motifs their other settings. Each is dealt from a shuffled deck, so that all its values come up."""

    def __init__(self, repertoire: Repertoire, rng: random.Random) -> None:
        self._repertoire, self._rng = repertoire, rng
        self._decks: dict[str, list[SettingValue]] = {}
        self._playable: list[dict[str, SettingValue]] = []
        self._refusals = 0

    def _dealt(self, options: Options) -> dict[str, SettingValue]:
        settings = {}
        for name, values in options.items():
            is_usual = values[0] in (TIGHT, "never") or name.endswith(("of the hero", "of the rest"))
            if not (is_usual and self._rng.random() < _KEPT_USUAL):
                deck = self._decks[name] = self._decks.get(name) or self._shuffled(values)
                settings[name] = deck.pop()
        return settings

    def _shuffled(self, values: Sequence[SettingValue]) -> list[SettingValue]:
        deck = [*values, *values[: len(values) // 2]]  # the simpler half comes twice
        return self._rng.sample(deck, len(deck))

    def any_phase(self, move: str, rounds: int) -> Phase:
        options = self._repertoire.moves[move]
        return Phase(move, rounds, {name: self._rng.choice(options[name]) for name in PATTERNS_OF_LEVELS[move].options})

    def motif(self, size: int, phases: Sequence[Phase], is_plain: bool = False) -> Program | None:
        """Without the settings of a whole program. None if the repertoire lacks one of its moves."""
        repertoire = self._repertoire
        followers = {name: values for name, values in repertoire.moves["lead"].items() if name.endswith("follows")}
        following = self._dealt(followers) if not is_plain and self._rng.random() < _FOLLOWERS_DEALT else {}
        parts = tuple(replace(part, settings={**following, **part.settings}) for part in phases)
        size = min(max(size, repertoire.least_size), repertoire.greatest_size)
        program = Program(size, parts, seed=self._rng.randrange(_SEEDS))
        return program if is_allowed(program, repertoire) else None

    def game(self, size: int, phases: Sequence[Phase], is_plain: bool = False) -> Program | None:
        """With `is_plain`, the settings keep their simplest values if those meet the hypotheses."""
        program = self.motif(size, phases, is_plain)
        if program is None:
            return None
        if self._refusals >= _MOST_REFUSALS and not self._playable:
            return program if is_plain else replace(program, settings=self._dealt(self._repertoire.options))
        if not is_plain and (len(self._playable) >= _TRIALS or self._refusals >= _MOST_REFUSALS):
            settings = self._rng.choice(self._playable) if self._refusals else self._dealt(self._repertoire.options)
            return replace(program, settings=settings)
        for attempt in range(_REDRAWS):
            if attempt or not is_plain:
                program = replace(program, settings=self._dealt(self._repertoire.options))
            if self._can_be_met(program):
                break
        return program

    def _can_be_met(self, program: Program) -> bool:
        if program.settings in self._playable:
            return True
        try:
            self._repertoire.opponent(replace(program, phases=(phase("noise", _TRIAL_ROUNDS),)))
        except UnmetHypothesis:
            self._refusals += 1
            return False
        self._playable.append(dict(program.settings))
        return True


def _first_motifs() -> Iterator[Motif]:
    """With the plainest parameters, so that a gross fault gets a plain witness."""
    yield 1, [phase("lead", 1)]
    yield 2, [phase("lead", 2)]
    for size, own in itertools.product((1, 2), (-1, 1)):
        yield size, [phase("lead", 40, own=own, others=-own)]
    yield 2, [phase("alternate", 100)]
    yield 2, [phase("lead", 60), phase("lead", 140, own=1, others=-1)]


def _motifs(dealer: _Dealer) -> Iterator[Motif]:
    n = _SHORT
    for size, rounds in ((1, 3), (2, 1), (3, 4), (MAX_SIZE, 2), (5, 12)):
        yield size, [dealer.any_phase("noise", rounds)]
    for size, own in itertools.product((1, 2, 7, MAX_SIZE), (-1, 1)):
        yield size, [phase("lead", n, own=own, others=-own)]
    for size, own in itertools.product((1, 2, 16), (-1, 1)):
        yield size, [phase("lead", n // 3, own=own, others=-own), phase("lead", n, own=-own, others=own)]
    for level in (1, -1):
        yield 2, [phase("level", n, cost=level), phase("lead", n, own=level, others=-level)]
    for size, own in ((2, -1), (3, 1), (MAX_SIZE, -1)):
        yield size, [phase("lead", n, own=own, others=0)]
    for better, worse in GAPS[::2]:
        yield 2, [phase("lead", n, own=better, others=worse)]
    for size, start in ((1, "winning"), (1, "losing"), (2, "winning"), (2, "gently"), (8, "losing")):
        yield size, [phase("alternate", n, start=start)]
        yield size, [phase("alternate", n, start=start), phase("lead", n // 8)]
    for size, period in ((1, 4), (2, 3), (2, 12), (4, 32)):
        yield size, [phase("alternate", n, period=period)]
    for deception in DECEPTIONS:
        yield 2, [cycle_phase(n, *deception)]
    for steady, wild in ((0, 1), (0, -1), (0.5, 1), (-0.45, 1), (0.1, -1)):
        yield 2, [cycle_phase(n, 1, steady, wild, steady, -wild)]
    for size, (own, others) in itertools.product((3, 16), ((-1, 1), (1, -1))):
        yield size, [phase("cycle", n, usual_own=own, usual_others=others, own=-own, others=others)]
    for size, own, others in ((3, -1, 1), (8, 1, -1), (8, 1, 0), (MAX_SIZE, 1, -1), (32, -1, 1)):
        yield size, [phase("turns", n, own=own, others=others)]
    yield 4, [phase("turns", n, period=16)]
    for size, fallen in itertools.product((8, MAX_SIZE), ("keep losing", "play on")):
        yield size, [phase("knockout", n // 2, fallen=fallen)]
    for size in (3, 5, 6, 7):
        yield size, [phase("knockout", size, fallen="play on")]
    for size, move in itertools.product((1, 2, 4, 12, 33), ("noise", "loop", "cycle")):
        yield size, [dealer.any_phase(move, n)]
    for size, kind in ((3, "fractions"), (6, "signs"), (12, "mostly high"), (24, "signs")):
        yield size, [phase("flicker", n, kind=kind)]
    for size, strengths in ((1, (0.01, 1)), (2, (1, 0.01))):
        yield size, [phase("alternate", n // 2, strength=strengths[0]), phase("lead", n, strength=strengths[1])]
    yield MAX_SIZE, [phase("lead", 2, others=0), phase("lead", n, strength=0.01)]
    for size, groups in ((1, "halves"), (2, "halves"), (3, "one"), (16, "random")):
        yield size, [phase("contradict", n // 3, groups=groups)]
        yield size, [phase("push", n // 3, groups=groups)]
    for size, kind in ((2, "fractions"), (4, "signs"), (8, "mostly high"), (16, "mostly low"), (32, "signs")):
        yield size, [phase("insist", n, kind=kind)]


def _longest_motifs(has_labels: bool) -> Iterator[Motif]:
    """They take weights and step sizes furthest from where they began."""
    n = MAX_ROUNDS
    if has_labels:  # all are wrong for just long enough that halved weights vanish
        yield 2, [phase("level", n * 2 // 9, cost=-1), phase("lead", n - n * 2 // 9, own=1, others=-1)]
    yield 2, [phase("lead", n * 2 // 9), phase("lead", n - n * 2 // 9, own=1, others=-1)]
    for level in (1, -1):
        yield 2, [phase("level", n // 2, cost=level), phase("lead", n // 2, own=level, others=-level)]
