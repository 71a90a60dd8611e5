"""The search for a theorem about a game: its text is evaluated on what the real learner plays."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import ArrayLike

from regretproof.adversaries.programs import Options, Program, SettingValue
from regretproof.adversaries.shrinking import shrunk
from regretproof.adversaries.steering import steerable_choice
from regretproof.adversaries.strategies import programs, size_ladder
from regretproof.auditing.bench import Bench, GameOutcome
from regretproof.auditing.chance.fixing import FixedGame
from regretproof.auditing.search import AuditSearch
from regretproof.auditing.subjects import InProcess
from regretproof.errors import InputError
from regretproof.games.evaluation import Values
from regretproof.language.plain.prooffile import ProofFile
from regretproof.logic.statement import Point
from regretproof.logic.terms import TRUE, at, num, var
from regretproof.problems.problem import Problem, Recipe
from regretproof.properties.attack import Attack, From, Named
from regretproof.properties.curves import JudgedGame, by_size, running_sides, worst_game
from regretproof.properties.findings import SearchResult, Violation, ViolationKind
from regretproof.properties.trial import CONFIRMATION_WORK, Trial
from regretproof.prover.kernel.wide.definitions import wide_head
from regretproof.prover.numeric.clauses import clauses_of, definitions_of
from regretproof.prover.numeric.confirm import admits
from regretproof.prover.numeric.exact import WORK, Exact, NotSureError, UndefinedError
from regretproof.prover.numeric.plan import plan_for
from regretproof.prover.numeric.points import column_source
from regretproof.prover.numeric.reals import ball
from regretproof.prover.numeric.rounding import RoundedBatch
from regretproof.prover.numeric.sampler import Sampler, SamplingReach
from regretproof.prover.numeric.tables import ArrayTooLargeError, ValueTable
from regretproof.schema.parts import VERSION
from regretproof.schema.witnesses import AuditWitness, Fault, ProgramRecord, TheoremWitness

_AGREEMENT_TOLERANCE = 1e-7  # how far, relatively or absolutely, a learner's own rounding may take it from a definition
_CONFIRMATIONS = 2  # entries of a table that are worked out exactly, of those that seem to disagree
_TIE_WORK = 20_000  # exact operations, to see whether a game reaches the bound
_WORK_PER_CELL = 10  # about what exact arithmetic takes for each entry of the largest table
_FIRST_PHASE_WEIGHTS = [2 ** (k / 8) for k in range(32)]  # from 1 to about 15
_ONE_POINT = np.ones(1, dtype=bool)
_ITS_OWN = "its own"  # the setting of a parameter that the learner chooses
_FAULT_KINDS: Mapping[ViolationKind, str] = {"claim": "guarantee", "agreement": "differs"}


class GameSearch(Bench):
    """The bench of an audit, which also judges every line of the theorem on each game."""

    def __init__(self, proof: ProofFile, attack: Attack, learner: Callable[..., Any] | None = None) -> None:
        self.attack, self._learner_class = attack, learner or attack.problem.learner
        # A cited fact is about the learner, so a game that breaks it is a finding and not a game to skip.
        proof = replace(proof, lines=[replace(x, kind="have") if x.kind == "cite" else x for x in proof.lines])
        self.trial = Trial(proof, step_work=60_000, claim_work=100_000)
        self.plan = plan_for(self.trial.statement)
        self.definitions = definitions_of(self.trial.statement.definitions)
        self.inputs = {item.name: item.arity for item in self.plan.inputs}
        self.judged: list[JudgedGame] = []
        self._judged_rounds = 0
        self._keywords: dict[str, SettingValue] = {}  # of the learner in the last game
        self._learner: Any = None
        can_conform = attack.is_its_own and not attack.problem.rules.without_a_reference
        subject = InProcess(self._new_learner) if self._learner_class else None
        super().__init__(self._problem(), subject, conform=can_conform and subject is not None)
        self.strays = True  # there is no other learner to compare it with

    def _problem(self) -> Problem:
        attack = self.attack
        problem = attack.problem if attack.is_its_own else attack.problem.with_claim(TRUE)  # the trial has the claim
        options: Options = {name: (_ITS_OWN, *values) for name, values in attack.parameters.items()}
        return problem.against(replace(problem.repertoire, options={**problem.repertoire.options, **options}))

    def _new_learner(self, *arguments: Any) -> Any:
        assert self._learner_class is not None
        self._learner = self._learner_class(*arguments, **self._keywords)
        return self._learner

    def run(self, seed: int, cases: int | None) -> SearchResult:
        attack, trial = self.attack, self.trial
        search = AuditSearch(self, seed, depth=1, own_bound=False)
        draws = attack.cases if cases is None else cases
        failed = next(search.games_of(self._programs(), draws, attack.standing_games(seed)), None)
        found = failed and self._shrunk(failed)
        if found is None and not trial.cases:
            reasons = "".join(f": in one, {reason}" for reason in list(self.unjudged)[:1])
            reason = f"no game of the attack {trial.proof.attack} meets the hypotheses with ranges that are not empty"
            found = trial.violation("untested", 0, reason + reasons, {})
        openings = [game for game in self.judged if game.program in attack.openings]
        if attack.is_its_own:
            closest = running_sides(search.closest, self.guarantee.sides) if search.closest else None
        else:
            closest = worst_game(self.judged, self.problem)
        return SearchResult(
            violations=(found,) if found else (),
            seed=seed,
            attack=trial.proof.attack,
            learner=getattr(self._learner_class, "__name__", ""),
            rounds=self._judged_rounds,
            worst_game=closest,
            by_size=by_size(openings, self.judged, attack.along),
            **trial.tally,
        )

    def replay(self, witness: AuditWitness | TheoremWitness) -> Violation | None:
        program = witness.game()
        for name, value in (witness.parameters or {}).items() if isinstance(witness, TheoremWitness) else ():
            if value not in self.attack.parameters.get(name, ()):
                raise InputError(f"the witness's `parameters` have {name} = {value}, which the learner is never given")
        finding = self.play(program.program(self.problem.repertoire)).finding
        return finding if isinstance(finding, Violation) else None

    def _shrunk(self, failed: GameOutcome) -> Violation | None:
        """Hypothesis shrinks each choice of a program alone. This goes on to shrink the game as a whole."""
        assert isinstance(failed.recipe, Program) and failed.fault is not None
        found, kind = failed.finding, failed.fault.kind

        def fails(program: Program) -> bool:
            nonlocal found
            outcome = self.play(program)
            if outcome.fault and outcome.fault.kind == kind:
                found = outcome.finding
            return outcome.finding is found

        fails(shrunk(failed.recipe, self.problem.repertoire, fails))
        return found if isinstance(found, Violation) else None

    def _programs(self) -> st.SearchStrategy[Program]:
        """The size, the length and each parameter are draws of their own, which Hypothesis can steer alone."""
        attack, opponents = self.attack, self.attack.problem.repertoire
        options = self.problem.repertoire.options
        free = {name: steerable_choice(options[name]) for name in attack.parameters if name in self.inputs}

        def built(size: int, rounds: int, weight: float, chosen: Mapping[str, Any], program: Program) -> Program:
            first = replace(program.phases[0], rounds=max(1, round(program.phases[0].rounds * weight)))
            settings = {**program.settings, **{name: value for name, value in chosen.items() if value != _ITS_OWN}}
            return replace(program.with_phases(0, first), size=size, settings=settings).stretched(rounds)

        largest = max(min(attack.max_size, opponents.greatest_size), opponents.least_size)
        return st.builds(
            built,
            steerable_choice(size_ladder(opponents.least_size, largest)),
            steerable_choice(size_ladder(1, attack.max_rounds)),
            steerable_choice(_FIRST_PHASE_WEIGHTS),
            st.fixed_dictionaries(free),
            programs(opponents, largest, attack.max_rounds),
        )

    def play(
        self, recipe: Recipe | FixedGame, *, digest: bool = False, record: bool = True, seed: int | None = None
    ) -> GameOutcome:
        assert isinstance(recipe, Program)
        given = {name: recipe.settings.get(name, _ITS_OWN) for name in self.attack.parameters}
        self._keywords, self._learner = {name: value for name, value in given.items() if value != _ITS_OWN}, None
        outcome = super().play(recipe, record=True, seed=seed)
        if outcome.values is not None:
            with suppress(ArrayTooLargeError):
                self._inspect(outcome, recipe, outcome.values)
        return outcome

    def _inspect(self, outcome: GameOutcome, program: Program, game: Values) -> None:
        attack, story = self.attack, self.problem.repertoire.describe(program)
        if outcome.fault:
            found = self._found_by_the_audit(outcome.fault, program, game)
        elif not attack.has_its_lines_judged(program):
            found = None
            self.trial.cases += 1
            self._judged_rounds += len(outcome.left)
        else:
            found = self._judged_by_the_trial(outcome, program, game, story)
        if found is None:
            outcome.fault = None
            return
        outcome.fault = outcome.fault or Fault(_FAULT_KINDS.get(found.kind, found.kind), found.message)
        witness = AuditWitness(
            version=VERSION,
            problem=str(Path(self.trial.proof.path).absolute()),
            fault=outcome.fault,
            description=story,
            sizes=outcome.sizes,
            program=ProgramRecord.of(program),
            moves=None,
            earlier=(),
            conform=self.conform,
            bound=None,
            file=None,
            helpers=(),
            certified=self.trial.proof.id,
        )
        outcome.finding = replace(found, story=story, witness=witness)

    def _found_by_the_audit(self, fault: Fault, program: Program, game: Values) -> Violation | None:
        trial, rules = self.trial, self.problem.rules
        if not self.attack.is_its_own and self._is_excluded(program):
            return None
        trial.cases += 1
        if fault.kind == "guarantee":
            return trial.violation("claim", rules.proof.lines[-1].number, fault.message, {})
        if fault.kind == "differs":
            lines = [
                x for x in rules.proof.lines if x.kind == "define" and wide_head(x.formula).name == rules.prediction
            ]
            return trial.violation("agreement", lines[-1].number, fault.message, {})
        what = "made an illegal prediction" if fault.kind == "illegal" else "failed"
        return trial.violation("learner", 0, f"the learner {what}: {fault.message}", {})

    def _is_excluded(self, program: Program) -> bool:
        """Whether the hypotheses exclude a game that the learner did not finish. Our own learner finishes it."""
        ours, built = self.attack.problem.learner, []
        assert ours is not None

        def new_learner(*arguments: Any) -> Any:
            built.append(ours(*arguments))
            return built[-1]

        bench = Bench(self.problem, InProcess(new_learner))
        bench.strays = True
        outcome = bench.play(program, record=True)
        if outcome.fault or outcome.values is None:  # then the fault does not lie with the parameters
            return False
        inputs, _ = self._named(outcome.values, built[-1])
        return not self._batch(inputs, program.seed).meets(self.plan.hypothesis)[0]

    def _named(self, game: Values, learner: Any) -> tuple[Named, Named]:
        """The inputs and the outputs, under the theorem's names."""
        attack = self.attack
        game = game | self.problem.numbers(game)
        values = {**game, **attack.further(game)}
        inputs, outputs = ({name: values[name] for name in names.split()} for names in (attack.inputs, attack.outputs))
        own = {name: getattr(learner, name) for name in attack.parameters if name in self.inputs}
        return inputs | own | self._keywords, outputs

    def _judged_by_the_trial(
        self, outcome: GameOutcome, program: Program, game: Values, story: str
    ) -> Violation | None:
        attack, trial = self.attack, self.trial
        inputs, outputs = self._named(game, self._learner)
        batch, rounds = self._batch(inputs, program.seed), game[self.problem.rules.horizon]
        if not batch.meets(self.plan.hypothesis)[0]:
            return None
        cells = max((table.data.size for table in batch.tables.values()), default=1)
        cost = _WORK_PER_CELL * cells if rounds <= attack.exact_rounds else WORK
        found = None if attack.is_its_own else self._disagreement(batch, inputs, outputs)
        found = found or trial.judge(batch, _ONE_POINT, self._exact_at(batch), cost)
        trial.count(batch, _ONE_POINT)
        self._judged_rounds += rounds
        approaches = trial.approach(batch, _ONE_POINT, lambda _: self._exact_at(batch)(0, _TIE_WORK), story)
        if approaches and (last := approaches[-1]):
            self.judged.append(JudgedGame(last, batch, game, program, has_own_parameters=not self._keywords))
        if approaches and not attack.is_its_own:
            outcome.closeness = sum(approach.closeness for approach in approaches if approach) / len(approaches)
        return found

    def _batch(self, values: Named, seed: int) -> RoundedBatch:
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

    def _disagreement(self, batch: RoundedBatch, inputs: Named, outputs: Named) -> Violation | None:
        compared = [name for name in outputs if name in self.definitions.clauses]
        if not compared:
            raise self._misfit(f"needs a definition of {' or '.join(outputs)}, to compare with the learner")
        supplied = [*self.attack.inputs.split(), *self.attack.parameters]
        fixed = [clause.target.name for clause in self.plan.equations]
        if missing := self.definitions.inputs(frozenset(compared)).difference(supplied, fixed):
            raise self._misfit(f"has no {', '.join(sorted(missing))}; it has {', '.join(supplied)}")
        # A theorem that defines an input of the game must define it as it was played.
        redefined = [name for name in self.attack.inputs.split() if name in self.definitions.clauses]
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
