"""Evidence of how bad a failure is, for partial credit: a near miss, or a learner that never updates."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from regretproof.adversaries.programs import Program
from regretproof.algorithms.checks import Array
from regretproof.auditing.bench import Bench, GameOutcome, work
from regretproof.auditing.entry import audit_file
from regretproof.auditing.subjects import InProcess, Subject, by_round
from regretproof.errors import InputError
from regretproof.logic.terms import INEQUALITIES, Term, app, ascending
from regretproof.problems import Problem
from regretproof.problems.problem import Recipe
from regretproof.sandbox.bundle import Bundle
from regretproof.sandbox.calls import LearnerFailure
from regretproof.sandbox.session import Sandbox, TooSlow
from regretproof.sandbox.watchdog import Limits
from regretproof.schema.witnesses import AuditWitness

NEAR_MISS, NEVER_UPDATES = "near-miss", "never-updates"
SHORT_GAME = 100  # rounds

_MOST_GAMES, _FEWEST_GAMES = 60, 10  # short ones, that are tried and that must count
_MOST_WORK = 6 * SHORT_GAME  # of one of them, which keeps the very wide ones out
_LIMITS = Limits(game_seconds=20, total_seconds=40)  # so that a slow learner still gets its mark


@dataclass(frozen=True)
class Severity:
    name: str  # a fault that `credit` can name
    evidence: str
    is_shown: bool = True  # or else it could not be ruled out


def severity(
    problem: Problem, witness: AuditWitness, code: Bundle, *, seed: int, imports: Sequence[str], trusted: bool
) -> Severity | None:
    """None for an ordinary failure."""
    kind = witness.fault.kind
    if kind not in ("guarantee", "illegal", "error") or witness.earlier:
        return None
    games = _short_games(problem, seed)
    recipe = witness.program.program(problem.repertoire) if witness.program else witness.moves
    try:
        with Sandbox(code, problem.class_name, imports=imports, trusted=trusted, limits=_LIMITS) as sandbox:
            if kind == "guarantee" and recipe and (count := _ignores_updates(problem, sandbox, [*games, recipe])):
                return Severity(
                    NEVER_UPDATES, f"In {count} games it predicted just the same when update was never called."
                )
            if witness.fault.round > SHORT_GAME and (count := _conforms(problem, sandbox, games)):
                return Severity(
                    NEAR_MISS, f"It equalled the reference in all {count} games of up to {SHORT_GAME} rounds."
                )
    except (TooSlow, LearnerFailure):
        return Severity(NEAR_MISS, "It could not be played again, to see if it is a near miss.", is_shown=False)
    if kind != "guarantee" or (claim := _doubled(problem.claim)) is None:
        return None
    with suppress(InputError):
        result = audit_file(
            problem.with_claim(claim), code, seed=seed, trusted=trusted, imports=imports, limits=_LIMITS
        )
        if result.witness:
            return None
        if result:
            return Severity(NEAR_MISS, f"In none of {result.games:,} games did it pass twice the bound.")
    return Severity(NEAR_MISS, "The search for a game in which it passes twice the bound was not finished.", False)


def _short_games(problem: Problem, seed: int) -> list[Program]:
    """The problem's standing games, each squeezed into few rounds."""
    rng, campaign = random.Random(seed), problem.campaign
    squeezed = [each.stretched(min(each.rounds, SHORT_GAME)) for each in campaign.openings(campaign, rng)]
    light = [each for each in squeezed if work(each.size, each.rounds) <= _MOST_WORK]
    rng.shuffle(light)
    return [campaign.probe, *sorted(light, key=lambda each: -each.rounds)[:_MOST_GAMES]]


def _ignores_updates(problem: Problem, subject: Subject, games: Sequence[Recipe]) -> int:
    """How many games show it, or 0. Each is played twice with the same coins."""

    def played(player: Any, game: Recipe) -> GameOutcome:
        subject.reset(0)
        bench = Bench(problem, player)
        bench.strays = True  # there is no need to compare it with the reference
        return bench.play(game, digest=True)

    count = 0
    for game in games:
        told, untold = played(subject, game), played(_Untold(subject), game)
        if told.digest != untold.digest or any(
            each.fault and each.fault.kind != "guarantee" for each in (told, untold)
        ):
            return 0
        count += not told.unjudged
    return count if count >= _FEWEST_GAMES else 0


def _conforms(problem: Problem, subject: Subject, games: Sequence[Program]) -> int:
    """How many games show it, or 0."""
    if problem.rules.without_a_reference and not problem.has_variants:
        return 0

    def matched(player: Any) -> int:
        bench = Bench(problem, player, conform=True)
        return 0 if bench.calibrate().fault or any(bench.play(game).fault for game in games) else bench.games

    subject.reset(0)
    count = matched(subject)
    # The reading of a randomised algorithm may accept any prediction, and then it shows nothing.
    if count < _FEWEST_GAMES or (problem.learner and matched(_Untold(InProcess(problem.learner)))):
        return 0
    return count


def _doubled(claim: Term) -> Term | None:
    """The claim with as much room again as its larger side, if it is an inequality."""
    if claim.op in INEQUALITIES:
        small, large = ascending(claim)
        return app("<=", small, large + app("abs", large))
    if claim.op in ("forall", "all", "implies") and (inner := _doubled(claim.args[-1])) is not None:
        return claim.with_args([*claim.args[:-1], inner])
    if claim.op == "and" and all(parts := list(map(_doubled, claim.args))):
        return claim.with_args(filter(None, parts))
    return None


class _Untold:
    """A learner whose `update` is never called."""

    def __init__(self, subject: Subject) -> None:
        self.start, self.predict, self.finish = subject.start, subject.predict, subject.finish

    def update(self, *told: Any) -> None:
        pass

    def run(self, shown: tuple[Array, ...], told: object, rounds: int, shape: object) -> Iterator[Array]:
        for given in by_round(shown, rounds):
            yield self.predict(*given)[None]
