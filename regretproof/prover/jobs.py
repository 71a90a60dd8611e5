"""What the worker process does on request."""

from __future__ import annotations

from dataclasses import replace
from functools import cache, lru_cache

from regretproof import clock
from regretproof.errors import InputError
from regretproof.installation import shipped_theorems
from regretproof.language.plain.prooffile import HIDDEN, ProofFile, parse_proof, proof_text
from regretproof.logic.ranges import occupancies
from regretproof.logic.statement import Diagnosis, Point, Statement, Verdict
from regretproof.logic.terms import FALSE, Term
from regretproof.prover.attempt import CLAIM, SHALLOW, UNMET, can_be_met, settle
from regretproof.prover.checker import CheckedFile
from regretproof.prover.diagnosis import diagnose_failure
from regretproof.prover.kernel.definitions import check_definitions
from regretproof.prover.kernel.rules import Theorem, conclude
from regretproof.prover.kernel.smt import contradiction
from regretproof.prover.library import Library, library
from regretproof.prover.numeric.refute import example
from regretproof.prover.repairs.finding import find_repair
from regretproof.prover.repairs.records import Repair
from regretproof.prover.results import ProofResult
from regretproof.prover.routine.deciding import cited_verdict, repair_of_a_step, routine_verdict, stands_alone
from regretproof.prover.routine.places import Lemmas, SortedGivens
from regretproof.prover.routine.proving import sorted_givens
from regretproof.prover.search.driver import ROUNDS, Driver
from regretproof.prover.search.engine.lemmas import Lemma
from regretproof.prover.search.engine.session import OutOfTimeError, Session
from regretproof.prover.sizing import assessing
from regretproof.prover.sizing.arguments import Argument, Assessment, StepLimit, Weighing
from regretproof.prover.sizing.gauge import Prover
from regretproof.prover.stored.exports import exported
from regretproof.prover.stored.options import SHIPPED, ProofStore
from regretproof.prover.wide import deciding as wide
from regretproof.prover.wide.measuring import LoweredArgument, in_the_core
from regretproof.prover.wide.named_results import BASIC_RESULTS, NAMED_RESULTS, needs_a_named_result, results_in_sight
from regretproof.prover.worker_setup import prepare
from regretproof.workers import report

Sources = tuple[tuple[str, str], ...]

_LEMMA_SHARE = 0.3  # of the time for a step, in which a quoted inequality is tried without the givens
_ROUTINE_SHARE, _LATE_SECONDS = 0.35, 15.0  # of the time for a step, up to so many seconds
_EARLY_SHARE, _EARLY_SECONDS = 0.35, 2.0  # more of its first seconds: what is not routine by then seldom is
_LAWS_SHARE = 0.1  # of the time for measuring a wide argument, in which the instances of laws are gathered
_NAMED_LAWS_SHARE = 0.3  # the same, if the question lists an inequality such as Hoeffding's


def start() -> None:
    """A worker's first job, which also imports this module."""
    prepare()


def quiet_library(sources: Sources) -> Library:
    """One that gives no sign of life until a lemma's check is over, so that a slow one ends with the job."""
    lemmas = library(sources, SHIPPED)
    lemmas.progress, lemmas.replaying = lambda step: None, lambda busy: None
    return lemmas


def decide(
    statement: Statement,
    seconds: float,
    sources: Sources,
    shallow: bool,
    known: tuple[Term, ...],
    goal: Term | None = None,
) -> Verdict:
    start, lemmas = clock.now(), quiet_library(sources)
    if statement.wide or any(formula.wide for formula in known):
        return wide.decide_wide(statement, Session(start + seconds, lambda: lemmas.automatic, shallow), known, goal)
    check_definitions(statement.definitions)
    driver = Driver(statement, Session(start + seconds, lambda: lemmas.automatic, shallow), known)
    verdict = _decide(driver, known)
    return replace(verdict, seconds=clock.now() - start, obligations=())


@cache
def _whole_library() -> Sources:
    """The named inequalities are derived from its lemmas, whichever are on offer. Sizing says if one may be used."""
    texts = {name: proof_text(path) for name, path in shipped_theorems().items()}
    return (*texts.items(), *[(HIDDEN + name, text) for name, text in texts.items()])


def decide_step(
    problem: Statement,
    claim: Term,
    seconds: float,
    sources: Sources,
    known: tuple[Term, ...],
    unproved: tuple[Term, ...] = (),
) -> Verdict:
    start, statement = clock.now(), replace(problem, claim=claim)
    verdict: Verdict | None
    if stands_alone(problem, claim):
        verdict = decide(Statement(claim), _LEMMA_SHARE * seconds, sources, False, ())
        if verdict.status == "proved":
            return verdict
    left = start + seconds - clock.now()
    routine_seconds = _ROUTINE_SHARE * min(left, _LATE_SECONDS) + _EARLY_SHARE * min(left, _EARLY_SECONDS)
    if needs_a_named_result(problem, claim, (*known, *unproved)):
        verdict = cited_verdict(_givens(problem, sources), claim, routine_seconds)
        sources = _whole_library()
    else:
        verdict = routine_verdict(_givens(problem, sources), claim, known, unproved, routine_seconds)
    if verdict is None:
        verdict = decide(statement, start + seconds - clock.now(), sources, False, known, problem.claim)
    elif verdict.status == "proved" and not _has_an_instance(problem, Session(start + seconds)):
        verdict = Verdict("unknown", None, UNMET)
    return replace(verdict, seconds=clock.now() - start)


@lru_cache(maxsize=4)
def _automatic(sources: Sources) -> Lemmas:
    """The same object each time, by which what is known of a problem is found again."""
    return lambda: quiet_library(sources).automatic


def _givens(problem: Statement, sources: Sources) -> SortedGivens:
    return sorted_givens(problem, _automatic(sources), _named_lemmas)


def _named_lemmas() -> list[Lemma]:
    return quiet_library(_whole_library()).automatic_among(["hoeffding"])


def _has_an_instance(problem: Statement, session: Session) -> bool:
    if problem.wide:
        return wide.can_be_met(wide.knowledge_of(problem, session), problem)
    return can_be_met(Driver(problem, session))


def _decide(driver: Driver, known: tuple[Term, ...]) -> Verdict:
    statement = driver.statement
    if not len(driver.samples) and not can_be_met(driver):
        return Verdict("unknown", None, UNMET)
    verdict, proofs = settle(driver, statement.claim, SHALLOW if driver.session.shallow else CLAIM)
    if verdict.status != "proved":
        return verdict
    for clause in statement.definitions:
        try:
            domain = driver.prove_defined(clause, ROUNDS)
        except OutOfTimeError:
            domain = clause
        if not isinstance(domain, Theorem):
            return Verdict("unknown", None, f"could not show that a definition has a value: {domain}")
        proofs.append(domain)
    conclude(replace(statement, hypotheses=statement.hypotheses + known), proofs)
    return verdict if can_be_met(driver) else Verdict("unknown", None, UNMET)


def why_it_fails(statement: Statement, point: Point, seconds: float, sources: Sources) -> Diagnosis | None:
    deadline, lemmas = clock.now() + seconds, quiet_library(sources)
    return diagnose_failure(Driver(statement, Session(deadline, lambda: lemmas.automatic)), statement.claim, point)


def repair(statement: Statement, seconds: float, sources: Sources) -> Repair | None:
    lemmas = quiet_library(sources)
    return find_repair(statement, seconds, lambda: lemmas.automatic)


def repair_step(
    problem: Statement, claim: Term, seconds: float, sources: Sources, known: tuple[Term, ...]
) -> Repair | None:
    return repair_of_a_step(_givens(problem, sources), claim, known, seconds)


def _sizing_prover(seconds: float, sources: Sources, core: LoweredArgument) -> Prover:
    deadline, lemmas = clock.now() + seconds, quiet_library(sources)

    def arithmetic(statement: Statement) -> bool:
        return Driver(statement, Session(deadline, shallow=True)).prove(statement.claim, ROUNDS[:2]) is not None

    def lemma_instances(statement: Statement) -> list[Term]:
        session = Session(deadline, lambda: lemmas.automatic)
        if sources:
            Driver(statement, session).prove(statement.claim, ROUNDS[:3])
        return [*[instance.claim for instance in session.used], *core.laws_for(statement)]

    return Prover(arithmetic, lemma_instances)


def _for_sizing(
    argument: Argument, limit: StepLimit, seconds: float, sources: Sources, milestones: tuple[Term, ...] = ()
) -> LoweredArgument | None:
    texts = dict(sources)  # a lemma of the instructor's own may have the name of one of the library's
    offered = [name for name in texts if texts[name] == texts.get(HIDDEN + name)]
    listed = [name for name in (*BASIC_RESULTS, *NAMED_RESULTS) if name in offered or limit.allows(name)]
    if set(listed).isdisjoint(NAMED_RESULTS):
        return in_the_core(argument, milestones, Session(clock.now() + seconds * _LAWS_SHARE), listed)
    session = Session(clock.now() + seconds * _NAMED_LAWS_SHARE, _automatic(_whole_library()))
    return in_the_core(argument, milestones, session, listed)


def assess(
    argument: Argument, limit: StepLimit, milestones: tuple[Term, ...], seconds: float, sources: Sources
) -> Assessment | None:
    if (core := _for_sizing(argument, limit, seconds, sources, milestones)) is None:
        return None
    return assessing.assess(core.argument, limit, core.milestones, _sizing_prover(seconds, sources, core))


def weigh(argument: Argument, limit: StepLimit, seconds: float, sources: Sources) -> Weighing | None:
    if (core := _for_sizing(argument, limit, seconds, sources)) is None:
        return None
    return assessing.weigh(core.argument, limit, _sizing_prover(seconds, sources, core))


def lines_reach(argument: Argument, seconds: float) -> bool | None:
    if (core := _for_sizing(argument, StepLimit().allowing(*BASIC_RESULTS), seconds, ())) is None:
        return None
    reaches = assessing.reaches(core.argument, _sizing_prover(seconds, (), core))
    is_lowered = core.argument.problem is not argument.problem
    return reaches or None if is_lowered else reaches  # lowering may have hidden the way


def results_used(solution: Argument, seconds: float, sources: Sources) -> tuple[str, ...]:
    @cache
    def gaps(*results: str) -> tuple[int, list[Term]]:
        """How many, and the lines at them."""
        found = weigh(solution, StepLimit().allowing(*results), seconds, sources) or Weighing(0, is_near=True)
        places = found.leaps if found.is_near else range(len(solution.lines))
        return len(found.leaps) + (not found.is_near), [solution.lines[place].formula for place in places]

    used: list[str] = []
    for name in results_in_sight(solution.problem, [line.formula for line in solution.lines]):
        without, lines = gaps(*used)
        if without and name in results_in_sight(solution.problem, lines) and gaps(*used, name)[0] < without:
            used.append(name)
    return tuple(used)


def limit_for(solution: Argument, limit: StepLimit, seconds: float, sources: Sources) -> StepLimit | None:
    if (core := _for_sizing(solution, limit, seconds, sources)) is None:
        return None
    return assessing.limit_for(core.argument, limit, _sizing_prover(seconds, sources, core))


def _checked(proof: ProofFile, seconds: float, sources: Sources, store: ProofStore) -> CheckedFile:
    _load_solver()
    lemmas = library(sources, store)
    lemmas.progress = lemmas.replaying = report
    return lemmas.check(proof, seconds)


@cache
def _load_solver() -> None:
    """Once, and in time that no step is charged for."""
    contradiction([FALSE], "linear", effort=1000)


def export(source: str, seconds: float, sources: Sources, store: ProofStore) -> bytes:
    proof = parse_proof(source)
    checked = _checked(proof, seconds, sources, store)
    if checked.theorem is None:
        raise InputError(checked.result.message)
    point = None if proof.point or proof.wide else _telling_point(proof.statement, seconds)
    return exported(source, checked.theorem, point)


def _telling_point(statement: Statement, seconds: float) -> Point | None:
    """One that meets the hypotheses, if possible with no range empty."""
    formulas = [*statement.hypotheses, *statement.definitions, statement.claim]
    for wishes in dict.fromkeys([tuple(each.condition for each in occupancies(formulas)), ()]):
        report(None)
        point = example(replace(statement, hypotheses=statement.hypotheses + wishes), seconds / 2)
        if point is not None:
            return point
    return None


def check(proof: ProofFile, seconds: float, sources: Sources, obligations: bool, store: ProofStore) -> ProofResult:
    result = _checked(proof, seconds, sources, store).result
    bare = tuple(replace(step, verdict=replace(step.verdict, obligations=())) for step in result.steps)
    return result if obligations else replace(result, steps=bare)
