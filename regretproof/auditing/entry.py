"""The ways to run an audit, replay its witness, or score one given game."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace as changed

from regretproof.adversaries.programs import Program
from regretproof.auditing.bench import Bench, GameOutcome, work
from regretproof.auditing.confirm import Confirmed, Confirmer
from regretproof.auditing.reseeding import Reseeded
from regretproof.auditing.results import AuditResult, Curve, GameScore
from regretproof.auditing.search import AuditSearch
from regretproof.auditing.subjects import InProcess, Subject
from regretproof.caching import use_user_cache
from regretproof.errors import InputError
from regretproof.problems import Problem, find, from_text
from regretproof.sandbox.bundle import Bundle, read_bundle
from regretproof.sandbox.calls import LearnerFailure
from regretproof.sandbox.session import Sandbox, TooSlow
from regretproof.sandbox.watchdog import Limits
from regretproof.schema.parts import VERSION
from regretproof.schema.witnesses import AuditWitness, Fault, Moves, ProgramRecord, SeedsRecord

if TYPE_CHECKING:  # a pass that needs neither is quicker without them
    from regretproof.auditing.means.trials import MeanTest
    from regretproof.auditing.walkthrough import Walkthrough

ProblemName = str | os.PathLike[str] | Problem  # one of ours by its name, or a `.proof` file

MAX_DEPTH = 1000
_LISTED_CELLS = 2000  # a witness this small lists its moves too
_REPLAYED_CELLS = 2_000_000  # a replay of a game up to this size keeps its moves, to show them
_LEAST_REACH = 100  # rounds. If most games miss a hypothesis, and all that are longer do, a pass would say little
_TINY_GAME = 100  # a learner too slow for this much work has as good as hung


def audit(
    problem: ProblemName,
    learner: Callable[..., Any] | str | os.PathLike[str],
    *,
    conform: bool = False,
    seed: int = 0,
    depth: int = 1,
    bound: str | None = None,
    trusted: bool = False,
) -> AuditResult:
    """Search for a game in which the learner breaks the problem's guarantee, or `bound` if that is given.

    A class runs in this process. A path runs in the sandbox; `trusted` lets it run even on a system that has none.
    With `conform` the learner must also be the lecture's algorithm. The result is true if nothing was found, and
    prints the finding.

    >>> class AlwaysOne:
    ...     def __init__(self, n_experts): pass
    ...     def predict(self, advice): return 1
    ...     def update(self, advice, outcome): pass
    >>> result = audit("halving", AlwaysOne)
    >>> result.verdict, result.witness.sizes
    ('fail', {'N': 1, 'n': 1})
    """
    use_user_cache()
    if isinstance(learner, str | os.PathLike):
        return audit_file(problem, Path(learner), conform=conform, seed=seed, depth=depth, bound=bound, trusted=trusted)
    if not callable(learner):
        raise InputError(f"audit takes a class or the path of a file, not an instance of {type(learner).__name__}")
    return audit_class(problem, learner, conform=conform, seed=seed, depth=depth, bound=bound)


def audit_class(
    problem: ProblemName,
    learner_class: Callable[..., Any],
    *,
    conform: bool = False,
    seed: int = 0,
    depth: int = 1,
    bound: str | None = None,
) -> AuditResult:
    """Audit trusted code in this process.

    >>> from regretproof import FollowTheLeader
    >>> audit_class("regret-matching", FollowTheLeader).witness.fault.kind
    'guarantee'
    """
    return _Audit(find(problem), Reseeded(learner_class), conform, bound, seed).search(depth)


def audit_file(
    problem: ProblemName,
    path: Path | Bundle,
    *,
    conform: bool = False,
    seed: int = 0,
    trusted: bool = False,
    depth: int = 1,
    bound: str | None = None,
    helpers: Sequence[Path] = (),
    imports: Sequence[str] = (),
    limits: Limits | None = None,
) -> AuditResult:
    """Audit a file in the sandbox, with further files or folders as `helpers`, or a bundle that holds them all.

    Raises `ConfinementError` where it cannot be confined and is not `trusted`.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "halving.py")
    ...     _ = path.write_text("class Halving: ...")
    ...     result = audit_file("halving", path, trusted=True)
    >>> result.verdict, result.witness.fault.kind
    ('fail', 'error')
    """
    bundle = path if isinstance(path, Bundle) else read_bundle(path, helpers)
    limits = limits or Limits()
    limits = replace(limits, total_seconds=limits.total_seconds * depth)
    problem = find(problem)
    with Sandbox(bundle, problem.class_name, imports=imports, trusted=trusted, limits=limits) as sandbox:
        return _Audit(problem, sandbox, conform, bound, seed).search(depth)


def replay(
    witness: AuditWitness, learner: Path | Callable[..., Any] | None = None, *, trusted: bool = False
) -> AuditResult:
    """Play a witness again, against the file that it names or against another learner.

    >>> from regretproof import FollowTheLeader, RegretMatching
    >>> witness = audit("regret-matching", FollowTheLeader).witness
    >>> replay(witness, FollowTheLeader).verdict, replay(witness, RegretMatching).verdict
    ('fail', 'pass')
    """
    if learner is None:
        if witness.file is None:
            raise InputError("the witness names no file, so give the learner's")
        learner = Path(witness.file)
    problem = find(witness.problem) if witness.theorem is None else from_text(witness.theorem, witness.problem)
    if not isinstance(learner, Path):
        return _Audit(problem, Reseeded(learner), witness.conform, witness.bound).replay(witness)
    bundle = read_bundle(learner, [Path(helper) for helper in witness.helpers])
    with Sandbox(bundle, problem.class_name, trusted=trusted) as sandbox:
        return _Audit(problem, sandbox, witness.conform, witness.bound).replay(witness)


def score_game(
    problem: ProblemName, moves: Moves, *, learner_class: Callable[..., Any] | None = None, bound: str | None = None
) -> GameScore:
    """Play somebody's moves against a trusted learner, by default ours. Moves that break the rules raise InputError.

    >>> score = score_game("halving", {"advice": [[1, 0]], "outcomes": [0]})
    >>> score.left, score.right  # one mistake, and the bound
    (1.0, 1.0)
    """
    problem = find(problem) if bound is None else find(problem).with_bound(bound)
    learner = learner_class or problem.learner
    bench = Bench(problem, InProcess(learner) if learner else None)
    bench.strays = True
    outcome = bench.play(moves, record=True)
    if outcome.values is None:
        raise InputError(f"the game is not allowed: {outcome.unjudged}")
    if outcome.fault and outcome.fault.kind != "guarantee":
        raise InputError(f"the learner cannot play this game: {outcome.fault.message}")
    left, right = outcome.left.item(-1), outcome.right.item(-1)
    return GameScore(problem.numbers(outcome.values), left, right, outcome.fault is not None)


class _Audit:
    def __init__(self, problem: Problem, subject: Subject, conform: bool, bound: str | None, seed: int = 0) -> None:
        self._name, self._bound, self._seed = problem.name, bound, seed
        self._bench = Bench(problem if bound is None else problem.with_bound(bound), subject, conform)
        self._confirmer = Confirmer(self._bench)
        self._sandbox = subject if isinstance(subject, Sandbox) else None

    def search(self, depth: int) -> AuditResult:
        if not 1 <= depth <= MAX_DEPTH:
            raise InputError(f"the depth must be from 1 to {MAX_DEPTH}, not {depth}")
        search = AuditSearch(self._bench, self._seed, depth, self._bound is not None)
        means, gaps = None, []
        try:
            self._bench.restart()
            suspects = []
            for suspect in () if self._bench.problem.rules.in_expectation else search.failures():
                if confirmed := self._confirmer.confirm(suspect, search.history):
                    return self._failed(confirmed)
                if self._confirmer.randomised and suspect.fault and suspect.fault.kind == "guarantee":
                    suspects = [suspect.recipe] if isinstance(suspect.recipe, Program) else []
                    break
            if suspects or self._bench.problem.rules.in_expectation:
                from regretproof.auditing.means.search import MeanSearch

                means = MeanSearch(self._bench, self._seed, depth)
                for finding in means.failures(suspects):
                    if not isinstance(finding, GameOutcome):
                        return self._after(finding)
                    if confirmed := self._confirmer.confirm(finding, [*search.history, *means.history]):
                        return self._failed(confirmed)
        except LearnerFailure as failure:
            return self._unloadable(failure)
        except TooSlow:
            gaps.append("the learner used up the time allowed for an audit, so the search ended early")
        abandoned = [*search.abandoned, *(means.abandoned if means else ())]
        for program in abandoned or ([] if self._bench.work else [self._bench.problem.campaign.probe]):
            sizes = {"size": program.size, "n": program.rounds}
            if self._bench.work + work(program.size, program.rounds) <= _TINY_GAME:
                fault = Fault("hang", f"the learner is too slow to finish a game of {program.rounds} rounds")
                return self._failed(Confirmed(GameOutcome(program, sizes, fault)))
            gaps.append(f"the learner was too slow for {program.rounds} rounds at size {program.size}, or any more")
        if self._bench.unjudged and not self._bench.games:
            reason = max(self._bench.unjudged, key=self._bench.unjudged.__getitem__)
            return self._result(None, None, [f"no game could be judged. Of most, {reason}"])
        unjudged, longest = (
            sum(self._bench.unjudged.values()),
            self._bench.reach.get(self._bench.problem.rules.horizon, 0),
        )
        if unjudged > self._bench.games and longest < _LEAST_REACH:
            reason = max(self._bench.unjudged, key=self._bench.unjudged.__getitem__)
            gaps.append(f"no game of more than {longest} rounds could be judged. Of most, {reason}")
        closest = means.closest if means else search.closest
        if not (closest if means else self._bench.guarantee.ever_defined):
            raise InputError(f"the bound {self._bench.guarantee.claim} was undefined in every game")
        if self._confirmer.doubts:
            gaps.append("a game failed once but not when it was replayed, so it is not held against the learner")
        if means and means.doubt:
            return self._after(means.doubt, gaps)
        return self._result(None, closest, gaps, self._remarks_on_chance(bool(means)))

    def _remarks_on_chance(self, on_the_mean: bool) -> list[str]:
        if not on_the_mean or self._bench.problem.rules.in_expectation:
            return []
        return ["the learner is random, so it was judged on its mean, against moves fixed in advance"]

    def _after(self, trial: MeanTest, gaps: Sequence[str] = ()) -> AuditResult:
        """The result of a test on the mean."""
        from regretproof.auditing.means import evidence

        example, finding = evidence.typical_run(self._bench, trial), evidence.finding(self._bench, trial)
        remarks = self._remarks_on_chance(on_the_mean=True)
        if trial.finding != "confirmed":
            doubts = [f"{finding}, but the test could not rule out chance"] if trial.finding == "in doubt" else []
            game = [f"that game: {self._describe(example)}" for _ in doubts]
            return self._result(None, example, [*doubts, *game, *gaps], remarks)
        example.fault = Fault("guarantee", finding, len(example.left))
        seeds, mean = evidence.records(self._bench, trial)
        witness = changed(self._witness_of(Confirmed(example)), seeds=seeds, mean=mean)
        return self._result(witness, example, remarks=remarks)

    def replay(self, witness: AuditWitness) -> AuditResult:
        from regretproof.auditing.means import evidence
        from regretproof.auditing.means.trials import BrokenRun

        repertoire = self._bench.problem.repertoire
        recipe = witness.program.program(repertoire) if witness.program else witness.moves
        earlier = tuple(stored.program(repertoire, "earlier") for stored in witness.earlier)
        if recipe is None and witness.fault.kind != "load":
            raise InputError("the witness holds no game: `program` and `moves` are both null")
        try:
            self._bench.restart()
            if witness.conform:
                self._bench.calibrate()
            self._bench.games = self._bench.rounds = 0
            self._bench.reach = {}
            if recipe is None:
                return self._result(None, None)
            cells = recipe.size * recipe.rounds if isinstance(recipe, Program) else 0
            if witness.mean:
                return self._after(evidence.retried(self._bench, witness, witness.mean))
            outcome = self._confirmer.replayed(recipe, earlier, witness.seeds, record=cells <= _REPLAYED_CELLS)
            if self._confirmer.randomised and outcome.values:
                return self._after(evidence.tried_on_its_moves(self._bench, outcome.values))
        except BrokenRun as broken:
            outcome = broken.outcome
        except LearnerFailure as failure:
            return self._unloadable(failure)
        except TooSlow:
            outcome = GameOutcome(
                recipe or {}, dict(witness.sizes), Fault("hang", "the learner is too slow for this game")
            )
        if outcome.unjudged:
            return self._result(None, None, [f"the game cannot be judged: {outcome.unjudged}"])
        return self._failed(Confirmed(outcome, earlier)) if outcome.fault else self._result(None, outcome)

    def _unloadable(self, failure: LearnerFailure) -> AuditResult:
        return self._result(self._witness(Fault("load", failure.message, 0, failure.trace), "", {}), None)

    def _witness(
        self,
        fault: Fault,
        description: str,
        sizes: Mapping[str, int],
        program: Program | None = None,
        moves: Moves | None = None,
        earlier: Sequence[Program] = (),
    ) -> AuditWitness:
        file, helpers = None, []
        if self._sandbox and self._sandbox.bundle.origin:
            file = str(self._sandbox.bundle.origin.absolute())
            helpers = [str(helper.absolute()) for helper in self._sandbox.bundle.helpers]
        return AuditWitness(
            version=VERSION,
            problem=self._name,
            fault=fault,
            description=description,
            sizes=dict(sizes),
            program=ProgramRecord.of(program) if program else None,
            moves=moves,
            earlier=tuple(map(ProgramRecord.of, earlier)),
            conform=self._bench.conform,
            bound=self._bound,
            file=file,
            helpers=tuple(helpers),
            theorem=self._bench.problem.text,
        )

    def _failed(self, confirmed: Confirmed) -> AuditResult:
        from regretproof.auditing.means import evidence

        confirmed = replace(confirmed, outcome=evidence.as_listed(self._bench, confirmed.outcome))
        remarks = ["the learner is randomised"] if confirmed.coins is not None else []
        return self._result(self._witness_of(confirmed), confirmed.outcome, remarks=remarks)

    def _witness_of(self, confirmed: Confirmed) -> AuditWitness:
        outcome, description = confirmed.outcome, self._describe(confirmed.outcome)
        if confirmed.earlier:
            count = "1 earlier game" if len(confirmed.earlier) == 1 else f"{len(confirmed.earlier)} earlier games"
            description += f". It fails only after {count} in the same process, so its instances share some state"
        # A program of the user's own opponent could not be replayed without their code.
        program = (
            outcome.recipe if isinstance(outcome.recipe, Program) and not self._bench.problem.is_supplied else None
        )
        listed = program is None or program.size * program.rounds <= _LISTED_CELLS
        witness = self._witness(
            outcome.fault or Fault("error", "unknown"),
            description,
            sizes=outcome.sizes,
            program=program,
            moves=outcome.moves if listed else None,
            earlier=confirmed.earlier,
        )
        has_draws = bool(self._bench.problem.rules.draws or self._bench.noisy)
        if confirmed.coins is None and (not has_draws or outcome.seed == (program.seed if program else 0)):
            return witness
        return changed(witness, seeds=SeedsRecord(confirmed.coins or 0, (outcome.seed,)))

    def _describe(self, outcome: GameOutcome) -> str:
        sizes = ", ".join(f"{name} = {size}" for name, size in outcome.sizes.items())
        if isinstance(outcome.recipe, Program) and self._bench.noisy:
            from regretproof.auditing.means import evidence

            return f"{sizes}: {evidence.story(self._bench, outcome.recipe)}"
        if isinstance(outcome.recipe, Program):
            return f"{sizes}: {self._bench.problem.repertoire.describe(outcome.recipe)}"
        return f"{sizes}: the listed moves, fixed in advance"

    def _result(
        self,
        witness: AuditWitness | None,
        shown: GameOutcome | None,
        gaps: Sequence[str] = (),
        remarks: Sequence[str] = (),
    ) -> AuditResult:
        bench, sandbox, curve = self._bench, self._sandbox, None
        if shown and len(shown.left):
            curve = Curve(self._describe(shown), bench.guarantee.sides, shown.left, shown.right)
        setbacks = tuple(sandbox.setbacks.values()) if sandbox else ()
        for setback in setbacks:
            if not (witness and witness.fault.message.endswith(setback.message)):
                remarks = [*remarks, f"the audit went on, although {setback.message}\n{setback.traceback}".rstrip()]
        other_rule = bench.other_rule if bench.conform and not witness else ""
        if other_rule:
            remarks = [*remarks, f"the learner is a known variant of the algorithm: {other_rule}"]
        return AuditResult(
            self._name,
            bench.problem.written_claim,
            witness,
            bench.conform,
            self._seed,
            bench.games,
            bench.rounds,
            bench.reach,
            round(shown.share, 6) if shown else 0,
            (*gaps, *remarks),
            not gaps,
            sandbox.method if sandbox and sandbox.method else "none",
            curve,
            setbacks,
            tuple(sorted(sandbox.libraries)) if sandbox else (),
            _walkthrough(bench.problem, shown, witness),
            is_on_the_mean=bool(shown and shown.closeness is not None),
            other_rule=other_rule,
        )


def _walkthrough(problem: Problem, game: GameOutcome | None, witness: AuditWitness | None) -> Walkthrough | None:
    if game is None or not (game.values or (witness and len(game.left))):
        return None
    from regretproof.auditing.walkthrough import Walkthrough

    fault = witness.fault if witness else None
    return Walkthrough(
        problem,
        game.values,
        game.left,
        game.right,
        fault,
        problem.rules.in_expectation or bool(witness and witness.mean),
    )
