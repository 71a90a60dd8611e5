"""Sums of squares: a Positivstellensatz certificate that the facts and the goal's denial exclude each other."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property, partial

from regretproof import clock
from regretproof.logic.normal import TooLargeError, expand
from regretproof.logic.terms import Term
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.search.algebra import top_atoms
from regretproof.prover.search.engine.goals import Goal, ProofMove
from regretproof.prover.search.engine.session import OutOfTimeError
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.support.gram_blocks import ExtraDegree, Template, templates
from regretproof.prover.search.support.semidefinite import certificate, work
from regretproof.prover.search.support.square_problems import SquareProblem, problems
from regretproof.prover.search.support.square_proofs import from_certificate


def sum_of_squares(goal: Goal) -> Iterator[ProofMove]:
    """With exp or log about, another move is far likelier to help, so this one comes after them and gets less work."""
    search = _CertificateSearch(goal)
    if not _is_analytic(top_atoms(goal.term)):
        yield ProofMove(0, partial(search.run, False), "sum of squares")
    yield ProofMove(2, partial(search.run, True), "sum of squares")


def _is_analytic(atoms: Iterable[Term]) -> bool:
    return any(atom.free and atom.op in ("exp", "log") for atom in atoms)


class _CertificateSearch:
    """The small programs first. A later round allows larger ones, and solves none again."""

    def __init__(self, goal: Goal) -> None:
        self.goal, self.session = goal, goal.ctx.session
        self.templates: dict[tuple[SquareProblem, ExtraDegree], list[Template] | None] = {}  # None if past the limits
        outermost = goal.ctx
        while outermost.parent:
            outermost = outermost.parent
        self.failed: set[object] = outermost.keep(("failed templates",), set)  # a program may come up under many goals

    @cached_property
    def problems(self) -> list[SquareProblem]:
        return list(problems(self.goal))

    def run(self, analytic: bool, budget: float) -> Theorem | None:
        chosen = [problem for problem in self.problems if _is_analytic(problem.ring.unknowns) == analytic]
        allowed = LIMITS.square_least_work + LIMITS.square_work_per_monomial * len(expand(self.goal.term))
        stop = self.session.work + min(allowed * LIMITS.square_work_per_budget**budget, LIMITS.square_most_work)
        too_large: dict[SquareProblem, list[ExtraDegree]] = {problem: [] for problem in chosen}
        for extra in map(ExtraDegree._make, LIMITS.square_extra_degrees):
            for problem in chosen:
                if self.session.work > stop or any(map(extra.covers, too_large[problem])):
                    continue
                found = self._templates(problem, extra)
                if found is None:
                    too_large[problem].append(extra)
                for template in found or ():
                    if template.fingerprint in self.failed:
                        continue
                    if self.session.work + work(template) > stop:
                        too_large[problem].append(extra)
                    elif squares := certificate(template, self._spend):
                        return from_certificate(self.goal, problem, squares)
                    else:
                        self.failed.add(template.fingerprint)
                        self.session.tick()
        return None

    def _templates(self, problem: SquareProblem, extra: ExtraDegree) -> list[Template] | None:
        if (problem, extra) not in self.templates:
            self.session.tick()
            try:
                self.templates[problem, extra] = sorted(templates(problem.system, extra, self._spend), key=work)
            except TooLargeError:
                self.templates[problem, extra] = None
        return self.templates[problem, extra]

    def _spend(self, units: int) -> float:
        """Unlike a tick, it never pauses the search, which would throw away a program half solved."""
        self.session.work += units
        seconds = self.session.deadline - clock.now()
        if seconds <= 0:
            raise OutOfTimeError
        return seconds
