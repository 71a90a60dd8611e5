"""Cutting a proof down to the premises that it needs. The kernel makes the smaller proof, so this is not trusted.

The search hands the solver every fact near a goal. Without those that were idle, a proof replays sooner, takes less
room, and outlives a change to a step or hypothesis that it never needed.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache
from typing import Any, cast

from regretproof import clock
from regretproof.logic.normal import normal
from regretproof.logic.terms import Term, app, conjuncts, subterms
from regretproof.prover.kernel.rules import Theorem, deduce
from regretproof.prover.kernel.smt import Method, Script
from regretproof.prover.kernel.wide.lowering import FINITE, lowered
from regretproof.prover.stored.replay import applied, remembered

CORE_EFFORT = 30_000  # z3's steps, to find the premises of a deduction or to confirm it from those alone
CORE_MILLISECONDS = 2_000  # z3 does not count all of its work
MAX_OMISSIONS = 24  # tries at leaving premises out of one deduction, where z3 names no core
TRIMMING_SECONDS = 10  # of processor time for one step, after which the rest is kept as it is


class Trimmer:
    """Trims the proofs of one statement's steps, and what they share only once."""

    def __init__(self, tick: Callable[[], None]) -> None:
        self._tick = tick
        self._done: dict[Theorem, Theorem] = {}
        self._by_claim: dict[Term, Theorem] = {}  # within one step, so that no step comes to rest on more
        self._supplied: Container[Theorem] = ()
        self._deadline = 0.0

    def trimmed(self, theorems: Sequence[Theorem], supplied: Container[Theorem]) -> list[Theorem]:
        """The same claims, from no more hypotheses. The proofs of the supplied theorems are not entered."""
        self._supplied, self._deadline = supplied, clock.now() + TRIMMING_SECONDS
        self._by_claim.clear()
        return [self._trim(theorem) for theorem in theorems]

    def _trim(self, theorem: Theorem) -> Theorem:
        if theorem.rule == "hypothesis":
            return applied(theorem.call, ())
        if theorem in self._supplied:
            return theorem
        if theorem not in self._done:
            self._tick()
            twin = self._by_claim.get(theorem.claim)
            self._done[theorem] = twin if twin and twin.hypotheses <= theorem.hypotheses else self._rebuilt(theorem)
        self._by_claim[theorem.claim] = self._done[theorem]
        return self._done[theorem]

    def _rebuilt(self, theorem: Theorem) -> Theorem:
        premises: Sequence[Theorem] = theorem.premises
        shorter = None
        match theorem.call:
            case "deduce", Term() as goal, method:
                shorter = self._deduced(goal, premises, cast(Method, method), bool(theorem.script))
            case "rewrite", Term() as shape:
                shorter = self._rewritten(theorem, shape)
            case "lift", _:
                shorter = self._lifted(theorem)
            case ("apply",):
                premises = [premises[0], *(covering(premises[0].claim.args[0], premises[1:]) or ())]
        return shorter or applied(theorem.call, [self._trim(premise) for premise in premises])

    def _lifted(self, theorem: Theorem) -> Theorem | None:
        """Once the proof in the core is trimmed, fewer premises may give all that it assumes."""
        proof, premises = self._trim(theorem.premises[0]), theorem.premises[1:]
        finite = any(premise.claim is FINITE for premise in premises)

        def is_needed(premise: Theorem) -> bool:
            part = lowered(premise.claim, finite)
            given = [part.formula, *conjuncts(part.formula), *part.facts]
            return premise.claim is FINITE or not proof.hypotheses.isdisjoint(given)

        shorter = applied(theorem.call, [proof, *map(self._trim, filter(is_needed, premises))])
        return shorter if shorter.claim is theorem.claim else None

    def _rewritten(self, theorem: Theorem, shape: Term) -> Theorem | None:
        """Most of the simplifier's steps turn out to change nothing."""
        (left, right), (equation, *steps) = theorem.claim.args, theorem.premises
        if right is normal(left):
            return applied(("same", left), ())
        if twin := next((premise for premise in theorem.premises if premise.claim is theorem.claim), None):
            return self._trim(twin)
        parts = set(subterms(shape))
        steps = [step for step in steps if step.claim.args[0] in parts and not _is_rearrangement(step.claim)]
        shorter = applied(theorem.call, [self._trim(premise) for premise in (equation, *steps)])
        return shorter if shorter.claim is theorem.claim else None

    def _deduced(self, goal: Term, premises: Sequence[Theorem], method: Method, by_solver: bool) -> Theorem | None:
        if (enough := covering(goal, premises)) is not None:
            enough = [self._trim(premise) for premise in enough]
            behind = [one for each in enough for one in self._restated(each)]
            enough = covering(goal, behind) or enough
            if len(enough) == 1 and enough[0].claim is goal:
                return enough[0]
            return applied(("deduce", goal, "linear"), enough)
        if clock.now() > self._deadline or len(premises) <= (0 if by_solver else 2):
            return None
        for fewer, simpler in self._candidates(goal, premises, method):
            if theorem := deduce(goal, [self._trim(premise) for premise in fewer], simpler, CORE_EFFORT):
                return remembered(theorem)
        return None

    def _restated(self, theorem: Theorem) -> Sequence[Theorem]:
        """The premises of a deduction that needed no solver, and any other theorem as it is."""
        is_plain = theorem.call[0] == "deduce" and not theorem.script and theorem not in self._supplied
        return theorem.premises if is_plain else [theorem]

    def _candidates(
        self, goal: Term, premises: Sequence[Theorem], method: Method
    ) -> Iterator[tuple[Sequence[Theorem], Method]]:
        """Linear arithmetic comes first, since z3's time for it is the most predictable."""
        for simpler in dict.fromkeys(["linear", "nonlinear" if method == "algebraic" else method]):
            if (core := _core(goal, premises, cast(Method, simpler))) is not None:
                yield core, cast(Method, simpler)
        yield self._by_omission(goal, list(premises), method), method

    def _by_omission(self, goal: Term, premises: list[Theorem], method: Method) -> list[Theorem]:
        """Leave out ever shorter runs of premises, for as long as the goal still follows."""
        length, tries = len(premises), 0
        while length:
            for start in reversed(range(0, len(premises), length)):
                if tries == MAX_OMISSIONS or clock.now() > self._deadline:
                    return premises
                self._tick()
                tries += 1
                if deduce(goal, fewer := premises[:start] + premises[start + length :], method, CORE_EFFORT):
                    premises = fewer
            length = min(length // 2, len(premises))
        return premises


def _is_rearrangement(equation: Term) -> bool:
    return normal(equation.args[0]) is normal(equation.args[1])


def covering(goal: Term, premises: Sequence[Theorem]) -> list[Theorem] | None:
    """For each part of the goal the first premise that states it, if there always is one."""
    stating = {part: premise for premise in reversed(premises) for part in conjuncts(normal(premise.claim))}
    parts = conjuncts(normal(goal))
    return list(dict.fromkeys(stating[part] for part in parts)) if stating.keys() >= set(parts) else None


@cache
def _context() -> Any:
    import z3

    return z3.Context()


def _core(goal: Term, premises: Sequence[Theorem], method: Method) -> list[Theorem] | None:
    """The premises of z3's unsatisfiable core: each is guarded by a switch, and z3 names the switches it needed."""
    import z3

    claims = [normal(premise.claim) for premise in premises]
    script = Script([*claims, normal(app("not", goal))], method)
    lines = list(script.lines)
    for place, claim in enumerate(claims):
        text = script.formula(claim)
        lines[lines.index(f"(assert {text})")] = f"(declare-const p{place} Bool)(assert (=> p{place} {text}))"
    solver = z3.SimpleSolver(ctx=_context())
    solver.set("rlimit", CORE_EFFORT, "timeout", CORE_MILLISECONDS, "core.minimize", method == "linear")
    solver.from_string("".join(lines))
    if solver.check(*[z3.Bool(f"p{place}", _context()) for place in range(len(claims))]) != z3.unsat:
        return None
    return [premises[place] for place in sorted(int(switch.decl().name()[1:]) for switch in solver.unsat_core())]
