"""An opponent for any theorem with an `attack` line. Its moves are read from the hypotheses."""

from __future__ import annotations

from regretproof.adversaries.general.arena import Arena
from regretproof.adversaries.general.campaign import campaign_for
from regretproof.adversaries.general.opponent import GeneralOpponent
from regretproof.adversaries.general.planning import PlannedGame, phase_options, program_options
from regretproof.adversaries.general.wording import story
from regretproof.adversaries.programs import Program, Repertoire, phase
from regretproof.games.rules import Rules
from regretproof.prover.numeric.arrays import quiet

__all__ = ["campaign_for", "repertoire_for"]


def repertoire_for(rules: Rules) -> Repertoire:
    """Its opponents raise UnmetHypothesis for a program that cannot be made to meet the hypotheses."""
    arena = Arena(rules)
    options, moves = program_options(arena), phase_options(arena)

    @quiet
    def plan(program: Program) -> PlannedGame:
        return PlannedGame(arena, options, moves, program)

    sizes = arena.parameters[arena.size].ladder if arena.size else (1,)
    return Repertoire(
        moves,
        options,
        lambda program: GeneralOpponent(plan(program)),
        lambda program: story(plan(program)),
        phase("level", 1, cost=0 if 0 in moves["level"]["cost"] else 1),
        int(min(sizes)),
        int(max(sizes)),
    )
