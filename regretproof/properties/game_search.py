"""The search for a theorem about a game: its text is evaluated on what the real learner plays."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from hypothesis import strategies as st
from msgspec import UNSET
from numpy.typing import ArrayLike

from regretproof.adversaries.programs import Program
from regretproof.adversaries.shrinking import shrunk
from regretproof.adversaries.steering import steer, steerable_choice
from regretproof.adversaries.strategies import programs, size_ladder
from regretproof.errors import InputError
from regretproof.games.old_referee import OldIllegalPrediction, Transcript, play
from regretproof.language.plain.prooffile import ProofFile
from regretproof.logic.statement import Point
from regretproof.logic.terms import at, num, var
from regretproof.properties.attack import Attack, From
from regretproof.properties.curves import JudgedGame, by_size, worst_game
from regretproof.properties.findings import SearchResult, Violation
from regretproof.properties.trial import CONFIRMATION_WORK, Trial
from regretproof.prover.numeric.clauses import clauses_of, definitions_of
from regretproof.prover.numeric.confirm import admits
from regretproof.prover.numeric.exact import WORK, Exact, NotSureError, UndefinedError
from regretproof.prover.numeric.plan import plan_for
from regretproof.prover.numeric.points import column_source
from regretproof.prover.numeric.reals import ball
from regretproof.prover.numeric.rounding import RoundedBatch
from regretproof.prover.numeric.sampler import Sampler, SamplingReach
from regretproof.prover.numeric.tables import ArrayTooLargeError, ValueTable
from regretproof.schema.witnesses import ProgramRecord, TheoremWitness

_AGREEMENT_TOLERANCE = 1e-7  # how far, relatively or absolutely, a learner's own rounding may take it from a definition
_CONFIRMATIONS = 2  # entries of a table that are worked out exactly, of those that seem to disagree
_TIE_WORK = 20_000  # exact operations, to see whether a game reaches the bound
_WORK_PER_CELL = 10  # about what exact arithmetic takes for each entry of the largest table
_FIRST_PHASE_WEIGHTS = [2 ** (k / 8) for k in range(32)]  # from 1 to about 15
_ONE_POINT = np.ones(1, dtype=bool)


class Recipe(NamedTuple):
    """What Hypothesis draws: the opponent's program, and keyword arguments for the learner."""

    program: Program
    parameters: Mapping[str, float]


class GameSearch:
    def __init__(self, proof: ProofFile, attack: Attack, learner: Callable[..., Any] | None = None) -> None:
        self.attack, self.learner = attack, learner or attack.learner
        # A cited fact is about the learner, so a game that breaks it is a finding and not a game to skip.
        proof = replace(proof, lines=[replace(x, kind="have") if x.kind == "cite" else x for x in proof.lines])
        self.trial = Trial(proof, step_work=60_000, claim_work=100_000)
        self.plan = plan_for(self.trial.statement)
        self.definitions = definitions_of(self.trial.statement.definitions)
        self.inputs = {item.name: item.arity for item in self.plan.inputs}
        self.rounds = 0
        self.games: list[JudgedGame] = []

    def run(self, seed: int, cases: int | None) -> SearchResult:
        attack, trial = self.attack, self.trial
        found = steer(self._recipes(), self._attempt, seed, attack.cases if cases is None else cases)
        n_drawn = len(self.games)
        for program in attack.openings:
            if found is None and isinstance(outcome := self._attempt(Recipe(program, {})), Violation):
                found = outcome
        if found is not None:
            found = self._shrunk(found)
        elif not trial.cases:
            reason = f"no game of the attack {trial.proof.attack} meets the hypotheses with ranges that are not empty"
            found = trial.violation("untested", 0, reason, {})
        return SearchResult(
            violations=(found,) if found else (),
            seed=seed,
            attack=trial.proof.attack,
            rounds=self.rounds,
            worst_game=worst_game(self.games, attack.game.scored),
            by_size=by_size(self.games[n_drawn:], self.games, attack.along),
            **trial.tally,
        )

    def replay(self, witness: TheoremWitness) -> Violation | None:
        outcome = self._witnessed(self._recipe_of(witness))
        return outcome if isinstance(outcome, Violation) else None

    def _recipe_of(self, witness: TheoremWitness) -> Recipe:
        if witness.program is UNSET or witness.parameters is UNSET:
            missing = "program" if witness.program is UNSET else "parameters"
            raise InputError(f"the witness lacks `{missing}`, which a theorem with an `attack` line needs")
        for name, value in witness.parameters.items():
            if value not in self.attack.parameters.get(name, ()):
                raise InputError(f"the witness's `parameters` have {name} = {value}, which the learner is never given")
        return Recipe(witness.program.program(self.attack.opponents), witness.parameters)

    def _shrunk(self, found: Violation) -> Violation:
        """Hypothesis shrinks each choice of a recipe alone. This goes on to shrink the game as a whole."""
        assert found.witness is not None
        first, parameters = self._recipe_of(found.witness)

        def fails(program: Program) -> bool:
            nonlocal found
            outcome = self._attempt(Recipe(program, parameters))
            if isinstance(outcome, Violation) and outcome.kind == found.kind:
                found = outcome
            return outcome is found

        fails(shrunk(first, self.attack.opponents, fails))
        return found

    def _recipes(self) -> st.SearchStrategy[Recipe]:
        attack, opponents = self.attack, self.attack.opponents
        free = {name: steerable_choice(values) for name, values in attack.parameters.items() if name in self.inputs}

        def recipe(size: int, rounds: int, weight: float, chosen: Mapping[str, Any], program: Program) -> Recipe:
            first = replace(program.phases[0], rounds=max(1, round(program.phases[0].rounds * weight)))
            program = replace(program.with_phases(0, first), size=size).stretched(rounds)
            return Recipe(program, {name: value for name, value in chosen.items() if value is not None})

        return st.builds(
            recipe,
            steerable_choice(size_ladder(opponents.least_size, min(attack.max_size, opponents.greatest_size))),
            steerable_choice(size_ladder(1, attack.max_rounds)),
            steerable_choice(_FIRST_PHASE_WEIGHTS),
            st.fixed_dictionaries(free),
            programs(opponents, attack.max_size, attack.max_rounds),
        )

    def _attempt(self, recipe: Recipe) -> Violation | float:
        try:
            return self._witnessed(recipe)
        except ArrayTooLargeError:
            return 0.0

    def _witnessed(self, recipe: Recipe) -> Violation | float:
        story = self.attack.opponents.describe(recipe.program)
        outcome = self._play(recipe, story)
        if not isinstance(outcome, Violation):
            return outcome
        witness = self.trial.witness(program=ProgramRecord.of(recipe.program), parameters=dict(recipe.parameters))
        return replace(outcome, story=story, witness=witness)

    def _play(self, recipe: Recipe, story: str) -> Violation | float:
        attack, trial = self.attack, self.trial
        opponent = attack.opponents.opponent(recipe.program)
        try:
            learner = self.learner(*opponent.arguments, **recipe.parameters)
            game = play(attack.game, lambda *_: learner, opponent)
            own = self._parameters_of(learner)
        except Exception as error:  # whatever a learner raises is a finding about it
            if self._is_excluded(recipe):
                return 0.0
            trial.cases += 1
            if isinstance(error, OldIllegalPrediction):
                what = "made an illegal prediction in"
            else:
                what = f"raised {type(error).__name__}:"
            return trial.violation("learner", 0, f"the learner {what} {error}", {})
        batch = self._batch({**attack.inputs(game), **own, **recipe.parameters}, recipe.program.seed)
        if not batch.meets(self.plan.hypothesis)[0]:
            return 0.0
        cells = max((table.data.size for table in batch.tables.values()), default=1)
        cost = _WORK_PER_CELL * cells if opponent.rounds <= attack.exact_rounds else WORK
        found = self._disagreement(batch, game) or trial.judge(batch, _ONE_POINT, self._exact_at(batch), cost)
        trial.count(batch, _ONE_POINT)
        self.rounds += opponent.rounds
        approaches = trial.approach(batch, _ONE_POINT, lambda _: self._exact_at(batch)(0, _TIE_WORK), story)
        if approaches and (last := approaches[-1]):
            self.games.append(JudgedGame(last, batch, game, has_own_parameters=not recipe.parameters))
        return found or float(sum(approach.closeness for approach in approaches if approach))

    def _parameters_of(self, learner: Any) -> dict[str, float]:
        return {name: getattr(learner, name) for name in self.attack.parameters if name in self.inputs}

    def _is_excluded(self, recipe: Recipe) -> bool:
        """Whether the hypotheses exclude a game that the learner did not finish. Our own learner finishes it."""
        attack, opponent = self.attack, self.attack.opponents.opponent(recipe.program)
        try:
            stand_in = attack.learner(*opponent.arguments)
            game = play(attack.game, lambda *_: stand_in, opponent)
        except Exception:  # then the fault does not lie with the parameters
            return False
        values = {**attack.inputs(game), **self._parameters_of(stand_in), **recipe.parameters}
        return not self._batch(values, recipe.program.seed).meets(self.plan.hypothesis)[0]

    def _batch(self, values: Mapping[str, ArrayLike | From], seed: int) -> RoundedBatch:
        """The game as one point. Inputs that are no part of it, such as a rival to compare with, are drawn."""
        given = {name: _table(value) for name, value in values.items() if name in self.inputs}
        for name, table in given.items():
            self._check_indices(name, self.inputs[name], table)
        sampler = Sampler(plan_for(self.trial.statement, frozenset(given)), seed)
        return sampler.draw(1, SamplingReach(), given=given)

    def _check_indices(self, name: str, arity: int, table: ValueTable) -> None:
        if arity != len(table.first):
            raise self._misfit(f"gives {name} {len(table.first)} indices, and the theorem gives it {arity}")

    def _misfit(self, reason: str) -> InputError:
        return InputError(f"{self.trial.proof.path}: the attack {self.trial.proof.attack} {reason}")

    def _exact_at(self, batch: RoundedBatch) -> Callable[[int, int], Exact]:
        def exact_at(column: int, work: int) -> Exact:
            # A table of whole numbers that carries no error need not be worked out again.
            known = {name for name in self.definitions.clauses if not np.any(batch.with_error(name).error)}
            definitions = [d for d in self.plan.statement.definitions if clauses_of(d)[0].target.name not in known]
            return Exact(column_source(batch.tables, column), definitions, self.plan.equations, work)

        return exact_at

    def _disagreement(self, batch: RoundedBatch, game: Transcript) -> Violation | None:
        outputs = self.attack.outputs(game)
        compared = [name for name in outputs if name in self.definitions.clauses]
        if not compared:
            raise self._misfit(f"needs a definition of {' or '.join(outputs)}, to compare with the learner")
        inputs = self.attack.inputs(game)
        supplied = [*inputs, *self.attack.parameters]
        fixed = [clause.target.name for clause in self.plan.equations]
        if missing := self.definitions.inputs(frozenset(compared)).difference(supplied, fixed):
            raise self._misfit(f"has no {', '.join(sorted(missing))}; it has {', '.join(supplied)}")
        # A theorem that defines an input of the game must define it as it was played.
        redefined = [name for name in inputs if name in self.definitions.clauses]
        for name in [*redefined, *compared]:
            played, table = _table({**inputs, **outputs}[name]), batch.with_error(name)
            self._check_indices(name, len(table.first), played)
            grid = played.grid()
            error = ValueTable(np.asarray(table.error), table.first).read(grid)
            allowed = _AGREEMENT_TOLERANCE * (1 + abs(played.data)) + error
            wrong = ~(abs(played.data - table.read(grid)) <= allowed) | ~np.isfinite(played.data)
            for place in np.argwhere(wrong[..., 0])[:_CONFIRMATIONS].tolist():
                indices = [k + first for k, first in zip(place, played.first, strict=True)]
                if found := self._confirmed(batch, name, indices, played.data[tuple(place)].item(), name in compared):
                    return found
        return None

    def _confirmed(
        self, batch: RoundedBatch, name: str, indices: list[int], played: float, is_output: bool
    ) -> Violation | None:
        entry = at(name, *map(num, indices)) if indices else var(name)
        exact = self._exact_at(batch)(0, CONFIRMATION_WORK)
        try:
            value = float(ball(exact.value(entry)))
            if abs(played - value) <= _AGREEMENT_TOLERANCE * (1 + abs(value)):
                return None
            defined = f"its definition gives {value:.10g}"
        except (NotSureError, UndefinedError) as error:
            defined = f"its definition cannot be worked out ({error})"
        point: Point = {}
        with suppress(NotSureError):
            if admits(exact, self.plan.statement.hypotheses):
                point = self.trial.point(exact)
        lines = [line for line in self.trial.proof.lines if line.kind == "define"]
        number = next(line.number for line in lines if clauses_of(line.formula)[0].target.name == name)
        what = f"the learner's {entry}" if is_output else f"{entry} is an input of the game, where it"
        return self.trial.violation("agreement", number, f"{what} is {played:.10g}, but {defined}", point)


def _table(value: ArrayLike | From) -> ValueTable:
    first, values = value if isinstance(value, From) else From(1, value)
    data = np.array(values, dtype=float, order="C")
    first_indices = tuple(first if axis == 0 else 1 for axis in range(data.ndim))
    return ValueTable(data[..., None], first_indices)
