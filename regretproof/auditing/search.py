"""The search for a failing game: standing games, drawn ones, then a push wherever the learner looks weak.

A learner that equals one of ours is only scouted for a difference.
"""

from __future__ import annotations

import contextlib
import itertools
import math
import random
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from regretproof.adversaries.campaigns import AdaptiveGames, Lead
from regretproof.adversaries.mutation import mutated
from regretproof.adversaries.programs import Program, with_defaults
from regretproof.adversaries.steering import steer
from regretproof.adversaries.strategies import any_program, programs
from regretproof.auditing.bench import Bench, GameOutcome, share_of, work
from regretproof.sandbox.session import TooSlow

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_DRAWN_ROUNDS, _RANDOM_DRAWS = 128, 25
_SHRINKING_WORK = 3000  # what Hypothesis may spend on shrinking a draw
_CLIMBED_ROUNDS = 500
_HOPELESS = 60  # games, after which the search ends if none could be judged
_TREND = 100  # rounds, from which a game shows where it is heading
_GOING_ON = 2  # games that are played for longer, at each length
_GROWTH = 6  # how much longer a suspicious game is played next


class AuditSearch:
    def __init__(self, bench: Bench, seed: int, depth: int, own_bound: bool) -> None:
        self.history: list[Program] = []
        self.closest: GameOutcome | None = None
        self.abandoned: list[Program] = []  # the learner was too slow to finish these
        self._bench, self._depth, self._own_bound = bench, depth, own_bound
        self._repertoire, self._campaign = bench.problem.repertoire, bench.problem.campaign
        self._seed, self._rng = seed, random.Random(seed)
        self._record = (0.0, 0)  # the share and the length of the closest game
        self._leads: list[Lead] = []
        self._neighbours: set[Hashable] = set()  # a local search often comes back to a game
        self._planned = 0  # how many of them came before the last local search
        self._lecture = bench.reference()

    def failures(self) -> Iterator[GameOutcome]:
        """Games that seem to show a fault, not yet confirmed."""
        probe = self._bench.calibrate()
        self.history.append(self._campaign.probe)
        if probe.fault:
            yield probe
        # The lecture's algorithm is proved to meet the theorem's bound, so a learner that matches it in every round
        # gives nothing to push on.
        is_routine = self._bench.problem.is_known_to_hold and self._depth == 1 and not self._own_bound
        if is_routine:
            yield from self._scout()
            if not self._bench.strays:
                return
            self._leads.clear()  # the later stages start from the openings
        longest = self._campaign.max_rounds
        for _ in range(self._depth):
            openings = list(self._campaign.openings(self._campaign, self._rng))
            yield from self._each([program for program in openings if program.rounds < longest])
            # Hypothesis takes longer to start than these draws take to play, and the local search steers them anyway.
            yield from self._each(self._at_random(self._rng)) if is_routine else self._steered()
            yield from self._each([program for program in openings if program.rounds >= longest])
            if self._campaign.pursuit:
                yield from self._pursue(self._campaign.pursuit(self._leads, self._rng), self._lead_of)
                continue
            yield from self._pursue(self._campaign.follow_ups(self._campaign, self._rng), _special_opponent)
            self._planned = len(self._leads)
            yield from self._climb(min(_CLIMBED_ROUNDS, longest), self._campaign.effort)
            if self._bench.problem.rules.knows_horizon:
                yield from self._lengthen()
                yield from self._polish()
            else:
                yield from self._go_on()

    def _scout(self) -> Iterator[GameOutcome]:
        """Look for any difference from an algorithm that is proved to keep the bound, and stop at the first."""
        for program in self._scouts(random.Random(f"scouts {self._seed}")):
            if self._bench.strays:
                return
            yield from self._each([program])

    def _scouts(self, rng: random.Random) -> Iterator[Program]:
        campaign = self._campaign
        games = [*(campaign.scouts or campaign.openings)(campaign, rng), *self._at_random(rng)]
        yield from sorted(games, key=lambda program: program.rounds > _DRAWN_ROUNDS)
        if campaign.comebacks and not self._bench.matches_exactly:
            yield from campaign.comebacks(campaign, rng)

    def _at_random(self, rng: random.Random) -> list[Program]:
        size, rounds = self._campaign.max_size, min(_DRAWN_ROUNDS, self._campaign.max_rounds)
        return [any_program(self._repertoire, size, rounds, rng) for _ in range(_RANDOM_DRAWS)]

    def _steered(self) -> Iterator[GameOutcome]:
        campaign = self._campaign
        short = programs(self._repertoire, campaign.max_size, min(_DRAWN_ROUNDS, campaign.max_rounds))
        return self._drawn(
            short if campaign.drawn is None else campaign.drawn, campaign.draws, self._rng.getrandbits(64)
        )

    def _each(self, batch: list[Program]) -> Iterator[GameOutcome]:
        for program in batch:
            outcome = self._play(program)
            if outcome and outcome.fault:
                yield outcome

    def _pursue(self, games: AdaptiveGames, report: Callable[[GameOutcome], Any]) -> Iterator[GameOutcome]:
        """`games` is sent the report of each that it gives, or None if that was not played."""
        outcome = None
        with contextlib.suppress(StopIteration):
            while True:
                outcome = self._play(games.send(outcome and report(outcome)))
                if outcome and outcome.fault:
                    yield outcome

    def _lead_of(self, outcome: GameOutcome) -> Lead | None:
        return None if outcome.fault else self._leads[-1]

    def _play(self, program: Program) -> GameOutcome | None:
        cost = work(program.size, program.rounds)
        if any(2 * cost > work(slow.size, slow.rounds) for slow in self.abandoned):
            return None
        if not self._bench.games and sum(self._bench.unjudged.values()) >= _HOPELESS:
            return None
        self.history.append(program)
        try:
            outcome = self._bench.play(program)
        except TooSlow as slow:
            self.abandoned.append(program)
            if slow.final:
                raise
            return None
        if outcome.unjudged:
            return None
        if outcome.overshoot:
            rest = replace(self._repertoire.rest, rounds=program.rounds - outcome.overshoot)
            held = replace(program, phases=(*program.cut(outcome.overshoot).phases, rest))
            self.history.append(held)
            second = self._bench.play(held)
            outcome = second if second.fault else outcome
        if not outcome.fault:
            lead = Lead(program, outcome.share, outcome.left, outcome.right)
            self._leads.append(lead)
            if self.closest is None or (lead.share, program.rounds) > self._record:
                self.closest, self._record = outcome, (lead.share, program.rounds)
        return outcome

    def games_of(self, drawn: SearchStrategy[Program], draws: int, standing: list[Program]) -> Iterator[GameOutcome]:
        """The failures in a search of the caller's choosing, which pushes no further."""
        yield from self._drawn(drawn, draws, self._seed)
        yield from self._each(standing)

    def _drawn(self, drawn: SearchStrategy[Program], draws: int, seed: int) -> Iterator[GameOutcome]:
        slow: list[TooSlow] = []
        found: list[tuple[GameOutcome, int]] = []  # with the work at which shrinking stops

        def attempt(program: Program) -> GameOutcome | float:
            if slow or (found and (self._bench.work > found[0][1] or is_costly(found[0][0]))):
                return 0.0
            try:
                outcome = self._play(program)
            except TooSlow as error:
                slow.append(error)
                return 0.0
            if outcome and outcome.fault:
                found.append((outcome, self._bench.work + _SHRINKING_WORK))
                return outcome
            return float(min(outcome.share, 1)) if outcome else 0.0

        if smallest := steer(drawn, attempt, seed, draws, shrinks=math.inf):
            yield smallest
        if slow:
            raise slow[0]

    def _hot_phase(self, lead: Lead) -> int:
        """Where the learner lost most per round."""
        if len(lead.program.phases) == 1:
            return 0
        ends = list(itertools.accumulate(part.rounds for part in lead.program.phases))
        gains = np.diff(lead.left[np.array(ends) - 1], prepend=0) / np.diff(ends, prepend=0)
        return int(np.nan_to_num(gains).round(9).argmax())

    def _climb(self, longest: int, effort: int) -> Iterator[GameOutcome]:
        """Local search from the closest short game of each order of size."""
        best: dict[int, Lead] = {}
        for lead in self._leads:
            niche = lead.program.size if self._campaign.max_size < 16 else (lead.program.size.bit_length() + 1) // 3
            if lead.program.rounds <= longest and _rank(lead) > _rank(best.setdefault(niche, lead)):
                best[niche] = lead
        starts = sorted(best.values(), key=_rank, reverse=True)[:5]
        for lead in starts:
            yield from self._improve(lead, effort // len(starts), lambda lead: self._neighbour(lead, longest))

    def _neighbour(self, lead: Lead, longest: int) -> Program:
        largest = min(self._campaign.max_size, 2 * lead.program.size) if self._campaign.max_size >= 16 else 0
        program = mutated(lead.program, self._repertoire, self._rng, largest, self._hot_phase(lead))
        return program.stretched(min(program.rounds, longest))

    def _improve(self, lead: Lead, effort: int, neighbour: Callable[[Lead], Program]) -> Iterator[GameOutcome]:
        self._neighbours.add(self._in_full(lead.program))
        while effort > 0:
            program = neighbour(lead)
            effort -= work(program.size, program.rounds)
            if (key := self._in_full(program)) in self._neighbours:
                continue
            self._neighbours.add(key)
            outcome = self._play(program)
            if outcome and outcome.fault:
                yield outcome
            elif outcome and _rank(self._leads[-1]) >= _rank(lead):
                lead = self._leads[-1]

    def _in_full(self, program: Program) -> Hashable:
        """The same for two programs that differ only in the settings that they leave out."""
        moves, options = self._repertoire.moves, self._repertoire.options
        phases = [(x.move, x.rounds, *with_defaults(x.settings, moves[x.move]).values()) for x in program.phases]
        return program.size, program.seed, *with_defaults(program.settings, options).values(), *phases

    def _suspects(self) -> list[Lead]:
        """The short games in which the learner fared worst beside the lecture's learner.

        That learner keeps the proof's potential from rising, so these are the games in which the potential broke.
        """
        kinds: dict[object, Lead] = {}
        for lead in sorted(self._leads[: self._planned], key=_rank):
            if 100 <= lead.program.rounds <= 1000 and lead.program.size > 1:
                main = max(lead.program.phases, key=lambda part: part.rounds)
                kinds[main.move, str(sorted(main.settings.items())), lead.program.size > 16] = lead
        excess, unlearned = [], []
        for lead in kinds.values():
            lecture = self._lecture.play(lead.program)
            excess.append((round(lead.share - lecture.share, 6), lead))
            if len(lead.program.phases) == 1 and _growth(lead.left) > max(1.97, _growth(lecture.left) + 0.01):
                unlearned.append(lead)
        worst = [lead for _, lead in sorted(excess, key=lambda pair: pair[0])[-4:]]
        closest = max((lead for lead in self._leads if 100 <= lead.program.rounds <= 1000), key=_rank, default=None)
        return [*sorted(unlearned, key=_rank)[-3:], *worst, *([closest] if closest else [])]

    def _lengthen(self) -> Iterator[GameOutcome]:
        """A steady loss outgrows a bound of order sqrt(n), so play the suspicious games for longer."""
        suspects = self._suspects()
        longest = self._campaign.max_rounds
        for places in (3, 2, 0):
            forecasts = []
            for lead in {id(lead): lead for lead in suspects}.values():
                rounds = min(longest, lead.program.rounds * _GROWTH)
                yield from self._each([_longer(lead.program, longest if 2 * rounds > longest else rounds)])
                after = self._leads[-1]
                if lead.program.rounds < after.program.rounds < longest:
                    lengths = lead.program.rounds, after.program.rounds
                    forecasts.append((_forecast((lead.share, after.share), lengths, longest), after))
            forecasts.sort(key=lambda pair: pair[0], reverse=True)
            suspects = [lead for forecast, lead in forecasts[:places] if forecast > 0.95]

    def _go_on(self) -> Iterator[GameOutcome]:
        """Against a learner that is not told the horizon, a game's own first quarter shows where it is heading."""
        longest = self._campaign.max_rounds
        suspects = [lead for lead in self._leads if len(lead.program.phases) == 1]
        while suspects := [
            lead for lead in suspects if _TREND <= lead.program.rounds < longest and _heading(lead, longest) > 1
        ]:
            worst, before = sorted(suspects, key=lambda lead: _heading(lead, longest))[-_GOING_ON:], len(self._leads)
            games = [lead.program for lead in worst]
            yield from self._each([game.stretched(min(longest, _GROWTH * game.rounds)) for game in games])
            suspects = self._leads[before:]

    def _polish(self) -> Iterator[GameOutcome]:
        """Within a hair of the bound, the round at which the last phase starts decides."""
        lead = max((lead for lead in self._leads if lead.program.rounds > _CLIMBED_ROUNDS), key=_rank, default=None)
        if lead and lead.share > 0.97 and len(lead.program.phases) > 1:
            factors = itertools.cycle((0.8, 1.25, 0.9, 1.1))
            effort = 4 * work(lead.program.size, lead.program.rounds)
            yield from self._improve(
                lead, effort, lambda lead: _ending(lead.program, lead.program.rounds, next(factors))
            )


def _special_opponent(outcome: GameOutcome) -> Any:
    return getattr(outcome.opponent, "inner", None)


def is_costly(outcome: GameOutcome) -> bool:
    """Whether every further game with this fault would cost a new process."""
    return outcome.fault is not None and outcome.fault.kind in ("hang", "crash", "exhausted")


def _rank(lead: Lead) -> float:
    return round(lead.share, 6)  # so that the last bits of a machine's exp do not steer the search


def _growth(losses: np.ndarray) -> float:
    """By what factor the loss grew in the second half of a game: 2 if the learner learned nothing."""
    half = losses[len(losses) // 2 - 1]
    return round(float(losses[-1] / half), 6) if half > 0 else 0


def _forecast(shares: tuple[float, float], lengths: tuple[int, int], rounds: int) -> float:
    """The share of the bound at this many rounds, if it goes on growing with their square root."""
    (before, after), (a, b, c) = shares, map(math.sqrt, (*lengths, rounds))
    return round(after + (after - before) * (c - b) / (b - a), 6)


def _heading(lead: Lead, rounds: int) -> float:
    start = len(lead.left) // 4
    return _forecast((share_of(lead.left[:start], lead.right[:start]), lead.share), (start, len(lead.left)), rounds)


def _longer(program: Program, rounds: int) -> Program:
    if len(program.phases) > 1 and program.phases[-1].move == "lead" and 3 * program.phases[-1].rounds < program.rounds:
        return _ending(program, rounds, (rounds / program.rounds) ** 0.6)  # a final sprint lasts about 1/eta
    return program.stretched(rounds)


def _ending(program: Program, rounds: int, factor: float) -> Program:
    """Over this many rounds, with its last phase longer by this factor and an even number of rounds before it."""
    last = program.phases[-1]
    before = max(2, (rounds - math.ceil(last.rounds * factor)) // 2 * 2)
    opening = program.cut(program.rounds - last.rounds).stretched(before)
    return replace(program, phases=(*opening.phases, replace(last, rounds=max(1, rounds - before))))
