"""A trial in words and in a witness, and the same trial made again from that witness."""

from __future__ import annotations

import itertools
import random
from dataclasses import replace

import numpy as np

from regretproof.adversaries.programs import Program
from regretproof.auditing.bench import Bench, GameOutcome
from regretproof.auditing.chance.fixing import FixedGame
from regretproof.auditing.means.betting import risks, standard_error
from regretproof.auditing.means.search import TESTING
from regretproof.auditing.means.trials import MeanTest, Runner, fresh_seeds, measured
from regretproof.auditing.scoring import told_apart
from regretproof.errors import InputError
from regretproof.games.evaluation import Values
from regretproof.games.legality import written
from regretproof.games.rules import UnmetHypothesis
from regretproof.problems.moves import with_comparators, write_moves
from regretproof.schema.witnesses import AuditWitness, MeanRecord, SeedsRecord


def finding(bench: Bench, trial: MeanTest) -> str:
    (small, large), (left, right) = bench.guarantee.sides, told_apart(*trial.runs.means)
    error = standard_error(trial.runs.excesses)
    return (
        f"on the mean of {len(trial.runs)} runs, {small} = {left} against the bound {large} = {right}, "
        f"with a standard error of {error:.2g}"
    )


def story(bench: Bench, program: Program) -> str:
    """A game in words, with the laws of its random inputs."""
    problem, rules = bench.problem, bench.problem.rules
    if not bench.noisy:
        return problem.repertoire.describe(program)
    game = bench.in_advance(program, problem.opponent(program))
    if game is None or bench.leaves_moves:
        parts = [f"on average, {problem.repertoire.describe(program)}"]
    else:
        chosen_later = game.comparators(rules).keys() - bench.law_chooser.mentioned
        names = sorted(rules.inputs.keys() - {*game.laws, *problem.sizes(game.values), *chosen_later})
        given = ", ".join(f"{name} = {written(np.asarray(game.values[name]))}" for name in names)
        parts = [f"with {given}"] if given else []
    for name, law in game.laws.items() if game else ():
        is_per_round = rules.inputs[name].per_round
        tails, heads = (written(side[0] if is_per_round else side) for side in (law.tails, law.heads))
        entry = f"{name}[1]" if is_per_round else name
        coins = " entry by entry" if law.chance.shape == law.mean.shape and law.mean.ndim > is_per_round else ""
        values = f"is surely {tails}" if tails == heads else f"is drawn{coins} from {tails} and {heads}"
        parts.append(f"{entry} {values}" + (", and so on in each round" if is_per_round else ""))
    return "; ".join(parts)


def as_listed(bench: Bench, outcome: GameOutcome) -> GameOutcome:
    """A run of a fixed game, with a recipe that a witness can hold."""
    if not isinstance(outcome.recipe, FixedGame) or outcome.values is None:
        return outcome
    moves = bench.problem.write(outcome.values)
    return replace(outcome, recipe=outcome.recipe.program or moves, moves=moves)


def typical_run(bench: Bench, trial: MeanTest) -> GameOutcome:
    return as_listed(bench, measured(bench, trial.runs, trial.example))


def records(bench: Bench, trial: MeanTest) -> tuple[SeedsRecord, MeanRecord]:
    runs, rules = trial.runs, bench.problem.rules
    comparators = write_moves(rules, runs.game.comparators(rules))
    mean = MeanRecord(len(runs), *runs.means, standard_error(runs.excesses), trial.risk, runs.case, comparators)
    return SeedsRecord(trial.coins, trial.seeds), mean


def retried(bench: Bench, witness: AuditWitness, mean: MeanRecord) -> MeanTest:
    """On the witness's seeds, and then on further ones, since another learner may need more runs. Raises BrokenRun."""
    if witness.seeds is None:
        raise InputError("the witness of a mean holds no `seeds`")
    runner, game, seeds = Runner(bench), _game(bench, witness, mean), witness.seeds.referee
    pilot = runner.begun(game, runner.play(game, seeds[0]))
    if mean.case >= len(pilot.floors):
        raise InputError(f"the witness cannot be played: the claim has no case {mean.case} - at `$.mean.case`")
    pilot.held_case = mean.case
    further = fresh_seeds(random.Random(seeds[0]))
    return runner.trial(
        pilot, mean.runs, next(risks()), itertools.chain(seeds, further), TESTING, witness.seeds.learner
    )


def tried_on_its_moves(bench: Bench, played: Values) -> MeanTest:
    """For a random learner, on a game that was found for another. Raises BrokenRun."""
    runner, game = Runner(bench), FixedGame.of_moves(bench.problem.rules, played)
    first = runner.play(game, 0)
    pilot = runner.begun(game, first)
    runner.score(pilot, first)
    return runner.trial(pilot, 0, next(risks()), fresh_seeds(random.Random(0)), TESTING)


def _game(bench: Bench, witness: AuditWitness, mean: MeanRecord) -> FixedGame:
    problem, game = bench.problem, None
    try:
        if witness.program:
            program = witness.program.program(problem.repertoire)
            game = bench.in_advance(program, problem.opponent(program))
        elif witness.moves is not None and not bench.noisy:
            game = FixedGame(problem.read(witness.moves))
        if game is None:
            raise ValueError("it holds no game that is fixed in advance")
        values = with_comparators(problem.rules, game.values, mean.comparators)
        if game.laws and (hypothesis := bench.law_chooser.unmet_by(game.laws, values)):
            raise UnmetHypothesis(hypothesis)
    except UnmetHypothesis as unmet:
        raise InputError(f"the witness cannot be played: it does not meet the hypothesis {unmet}") from None
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"the witness cannot be played: {error}") from None
    return FixedGame(values, game.laws, game.program)
