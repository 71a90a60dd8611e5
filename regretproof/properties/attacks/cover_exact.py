"""Cover's minimax forecaster, in games short enough to average over every future."""

from dataclasses import replace

from regretproof.adversaries.programs import Program, phase
from regretproof.algorithms.minimax_forecaster import MinimaxForecaster
from regretproof.properties.attacks import cover

ATTACK = replace(
    cover.ATTACK,
    learner=MinimaxForecaster,
    parameters={},
    openings=[Program(2, (phase("contradict", n),)) for n in range(1, 9)],
    max_size=6,
    max_rounds=6,
    cases=80,
)
