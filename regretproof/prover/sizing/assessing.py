"""Which lines of an argument are small steps, and whether they lead to the goal.

A step is small if it costs no more than the limit, and less than the goal does from the givens alone. So the goal in
any disguise is never small, and true but idle lines do not make it so.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from regretproof.logic.terms import (
    BINDERS,
    INEQUALITIES,
    Term,
    core_of,
    quantifiers,
    substitute,
    subterms,
)
from regretproof.prover.sizing.arguments import (
    DEFAULT_COST,
    MAX_COST,
    UNMEASURED_WORK,
    Argument,
    Assertion,
    Assessment,
    StepLimit,
    Weighing,
    counters,
    joins,
    separated,
)
from regretproof.prover.sizing.forms import BOUND, same_spelling
from regretproof.prover.sizing.gauge import ADDING_UP, GOAL_WORK, TRIVIAL, Gauge, Prover, inductive_counters
from regretproof.prover.sizing.inductions import OwnInduction
from regretproof.prover.sizing.record import (
    COSTS,
    POLYNOMIAL,
    ROUTINE,
    SOLVING,
    Record,
    cost,
    has,
    lemmas_in,
    solves,
    uses_a_line,
)

_HIDING_WORK = SOLVING | {"induction"}
_UNDISGUISING = POLYNOMIAL | {"monotone", "same function", "cases"}
LEEWAY = 1  # past the default limit
_MAX_LEAPS = 3  # past which lines are only counted, since each large one uses up a whole search


def _includes(wider: Assertion, line: Assertion) -> bool:
    return wider.formula is line.formula and set(wider.assumptions) <= set(line.assumptions)


def _joins_in_any_order(line: Assertion, small: Sequence[Assertion]) -> bool:
    """A link that repeats an earlier line stands at that line's place."""
    return joins(line, [*small, *small, *small])


def _is_equation(line: Assertion) -> bool:
    return core_of(line.formula).op == "="


def _is_step(line: Assertion, induction: OwnInduction) -> bool:
    return line.assumptions == induction.step.assumptions and same_spelling(line.formula, induction.step.formula)


class _Assessor:
    """One part of the goal, and the lines that are small beside it."""

    def __init__(self, gauge: Gauge, goal: Term, argument: Argument, limit: StepLimit) -> None:
        self._gauge, self._goal, self._argument, self._limit = gauge, goal, argument, limit
        self.outright = gauge.explain(Assertion(goal), (), limit.cost)
        self.is_trivial = self.outright is not None and cost(self.outright) <= TRIVIAL
        # Where a choice of parameters leaves only algebra, the choice was the exercise.
        is_algebra = self.outright is not None and all(use.kind in POLYNOMIAL for use in self.outright)
        self._choice_was_all = argument.chose and is_algebra
        self._targets = gauge.targets(goal, argument.lines)
        self._granted = [argument.lines[place] for place in argument.granted]
        self._calculations = [argument.lines[place] for place in argument.calculations]
        # The step of an induction that is all but the exercise is a goal, and has to be broken up as one is.
        self._main_inductions = [each for each in gauge.inductions if self._is_the_crux([each.claim], limit.cost)]
        self.by_induction = False  # some claim was found small by an induction of the writer's own

    def most(self, assumptions: tuple[Term, ...]) -> int:
        if self._choice_was_all:
            return self._limit.cost
        if steps := [each.step for each in self._main_inductions if each.step.assumptions == assumptions]:
            return min(self._gauge.outright(step, self._limit.cost) for step in steps) - 1
        return self._gauge.ceiling(self._goal, assumptions, self._limit.cost) - 1

    def is_goal(self, line: Assertion) -> bool:
        return any(same_spelling(line.formula, target.formula) for target in self._targets)

    def is_small(self, line: Assertion, small: Sequence[Assertion], own: Sequence[Assertion]) -> bool:
        if line in self._granted or _joins_in_any_order(line, small) or self._gauge.restates(line):
            return True
        most = self.most(line.assumptions)
        if self._gauge.by_contradiction(line.formula, own, most) or self._ends_an_induction(line, small, own):
            return True
        if any(_is_step(line, each) for each in self._main_inductions):
            return self._gauge.follows(line, small, max(most, TRIVIAL), any_move=most > TRIVIAL, solves=False)
        # Where the goal is a matter of numbers, working numbers out is not free.
        is_numeric = not self._goal.free and not line.formula.free and line.formula.op != "="
        if is_numeric or (most < TRIVIAL and self.is_goal(line)):
            return self._gauge.follows(line, small, TRIVIAL, solves=False)
        if most < TRIVIAL and self._gauge.respells(line, self._goal):
            return self._gauge.explain(line, own, self._limit.cost, ROUTINE, by_laws=False) is not None
        record = self._explained(line, own)
        if record is not None and not self._takes_all_the_laws(line, own, record):
            return True
        if line in self._calculations and not self._is_the_crux([*filter(_is_equation, own), line], self._limit.cost):
            return True
        return not self.is_goal(line) and self._gauge.digest(line) in self._limit.digests

    def _explained(self, line: Assertion, own: Sequence[Assertion]) -> Record | None:
        """A step that cannot be copied from the goal has some leeway. One that can has no move that hides work."""
        most = max(self.most(line.assumptions), TRIVIAL)
        has_leeway = most == self._limit.cost == DEFAULT_COST and not self._gauge.ends_in_the_bound(line, [line])
        explain = partial(self._gauge.explain, line, own, cheapest=False)
        record = explain(most + LEEWAY if has_leeway and not self.is_goal(line) else most)
        if record is not None and cost(record) > most:
            is_unrolled = has(record, "telescoping") or has(record, "induction")
            if (is_unrolled and not uses_a_line(record)) or self._is_the_crux([line], COSTS["monotone"]):
                record = explain(most)
        kinds = set(COSTS)
        if self.hides_work(line, own, record):
            kinds -= _HIDING_WORK
            record = explain(most, kinds)
        if has(record, "given") and self.is_goal(line):
            return self._gauge.explain_the_end(line, own, most, kinds, cheapest=False)
        return record

    def hides_work(self, line: Assertion, own: Sequence[Assertion], record: Record | None) -> bool:
        return (solves(record) or has(record, "induction")) and self._finishes(line, own)

    def _finishes(self, line: Assertion, own: Sequence[Assertion]) -> bool:
        """Whether algebra or a monotone function leads from it to the goal, or adding it to the earlier lines does."""
        if self.is_goal(line) or self._is_the_crux([line], self._limit.cost, _UNDISGUISING):
            return True
        ends = dict.fromkeys([*self._targets, Assertion(self._goal, line.assumptions)])
        return any(
            self._gauge.explain(end, [*own, line], ADDING_UP, ROUTINE, cheapest=False) is not None for end in ends
        )

    def _is_the_crux(self, lines: Sequence[Assertion], most: int, kinds: Collection[str] = COSTS.keys()) -> bool:
        """Whether they leave no more than one step of this cost."""
        cases = {Assertion(self._goal, line.assumptions) for line in lines[-1:]}
        return any(
            self._gauge.explain(target, lines, most, kinds, cheapest=False) is not None
            for target in dict.fromkeys([*self._targets, *cases])
        )

    def _ends_an_induction(self, line: Assertion, small: Sequence[Assertion], own: Sequence[Assertion]) -> bool:
        for each in self._gauge.inductions:
            most = max(self.most(each.step.assumptions), TRIVIAL)
            if (
                each.claim == line
                and self._gauge.follows(each.step, small, most, solves=False)
                and self.is_small(each.base, small, own)
            ):
                self.by_induction = True
                return True
        return False

    def _takes_all_the_laws(self, line: Assertion, own: Sequence[Assertion], record: Record) -> bool:
        """Whether it needs several laws at once, and leaves none for the goal. Finding those was the exercise."""
        if not self._argument.laws or lemmas_in(record) < 2:
            return False
        if lemmas_in(self._gauge.explain(line, own, cost(record)) or record) < 2:
            return False
        goal, kinds = Assertion(self._goal), COSTS.keys() - {"lemma"}
        return self._gauge.explain(goal, [line], self._limit.cost, kinds, cheapest=False) is not None

    def small_lines(self) -> list[Assertion]:
        """A reason may come after the step that it is for, so the first large line is tried again at the end."""
        lines, small = self._argument.lines, self._with_small([])
        large = [place for place, line in enumerate(lines) if line not in small and not joins(line, lines[:place])]
        if not large or self.reached(small, any_move=self._argument.ends_in_words):
            return small
        first, own = lines[large[0]], [line for line in small if not self._gauge.restates(line)]
        if any(line in own for line in lines[large[0] :]) and self.is_small(first, small, own):
            return self._with_small([*small, first])
        return small

    def _with_small(self, small: list[Assertion]) -> list[Assertion]:
        lines, own = self._argument.lines, [line for line in small if not self._gauge.restates(line)]
        for place, line in enumerate(lines):
            is_known = any(_includes(each, line) for each in small)
            if is_known or (joins(line, lines[:place]) and not _joins_in_any_order(line, small)):
                continue  # a chain is as large as its largest link
            if self.is_small(line, small, own):
                small.append(line)
                own += [] if self._gauge.restates(line) else [line]
        return small

    def work_in(self, line: Assertion, own: Sequence[Assertion]) -> int:
        """Of a small line. A quoted fact, or a remark on signs, is none. Algebra is some, though it costs nothing."""
        if line.formula.free.isdisjoint(self._gauge.names):
            return 0
        if any(each.claim == line or _is_step(line, each) for each in self._gauge.inductions):
            return TRIVIAL
        record = self._explained(line, own)
        if record is None:
            return self._limit.cost
        return 0 if {use.kind for use in record} - {"strict"} == {"signs"} else max(cost(record), 1)

    def begs(self, line: Assertion, lines: Sequence[Assertion]) -> bool:
        """Whether it is the goal, once the equations among the lines have rewritten it."""
        equations = [each for each in lines if _is_equation(each) and each is not line]
        return self.is_goal(line) or any(
            self._gauge.follows(goal, [*equations, line], TRIVIAL) for goal in self._targets
        )

    def begging(self, small: Sequence[Assertion]) -> Iterator[Assertion]:
        """The large lines that are the goal in disguise. The small ones may have been reasoned backward from these."""
        shown = {line.formula for line in small}
        for line in self._argument.lines:
            is_large = line.formula not in shown and not self.is_goal(line)
            if is_large and self._gauge.follows(Assertion(self._goal), [line], TRIVIAL):
                yield line

    def reached(self, lines: Sequence[Assertion], *, any_move: bool) -> Assertion | None:
        """The goal, or the step of an induction, if the lines give it."""
        for target in self._targets:
            if self._gauge.follows(
                target, lines, max(self.most(target.assumptions), TRIVIAL), any_move=any_move, solves=False
            ):
                return target
        return None


def _assessors(gauge: Gauge, argument: Argument, limit: StepLimit) -> list[_Assessor]:
    gauge.bar_what_is_asked(limit.cost, chose=argument.chose)
    if not argument.differentiates:
        gauge.bar("derivative")
    parts = [_Assessor(gauge, part, argument, limit) for part in separated(argument.problem.claim)]
    return [part for part in parts if not part.is_trivial] or parts


def assess(argument: Argument, limit: StepLimit, milestones: Sequence[Term], prover: Prover) -> Assessment:
    gauge, lines = Gauge(argument, prover), argument.lines
    small = {part: part.small_lines() for part in _assessors(gauge, argument, limit)}
    ends = {part: part.reached(own, any_move=argument.ends_in_words) for part, own in small.items()}
    missed = [part for part, end in ends.items() if end is None]
    sound = [line for line in lines if all(line in small[part] for part in missed or small)]
    if not missed:
        if begging := [line for part, own in small.items() for line in part.begging(own)]:
            return Assessment(reaches=False, leap=lines.index(begging[0]))
        return Assessment(
            reaches=True, by_induction=any(part.by_induction or (end and end.assumptions) for part, end in ends.items())
        )
    is_near = all(not any(map(part.is_goal, lines)) and part.reached(small[part], any_move=True) for part in missed)
    is_leap = not is_near and all(part.reached(lines, any_move=True) for part in missed)
    large = [line for line in lines if line not in sound]

    def given_by(some: Sequence[Assertion]) -> tuple[int, ...]:
        return tuple(
            place for place, claim in enumerate(milestones) if gauge.follows(Assertion(claim), some, limit.cost)
        )

    return Assessment(
        reaches=False,
        leap=lines.index(large[0]) if is_leap and large else None,
        is_near=is_near,
        milestones=given_by(sound),
        unearned_milestones=bool(large) and given_by(lines) != given_by(sound),
    )


def _is_elementary(formula: Term) -> bool:
    """As `exp(-u) <= 1 - u + u^2/2` is, which a course lets one quote."""
    body = quantifiers(formula)[1]
    functions = [part for part in subterms(body) if part.op in ("exp", "log") and part.free]
    is_plain = all(part.op not in BINDERS for part in subterms(body)) and body.op in INEQUALITIES
    return is_plain and len(functions) == 1 and functions[0] in body.args and body.free <= functions[0].free


def weigh(argument: Argument, limit: StepLimit, prover: Prover) -> Weighing:
    """For a proposed mark. A large line is charged once, and does not make those that use it look large too."""
    gauge, lines = Gauge(argument, prover), argument.lines
    parts = _assessors(gauge, argument, limit)
    own: list[Assertion] = []
    work, leaps = 0, list[int]()
    for place, line in enumerate(lines):
        earlier = lines[:place]
        if any(_includes(each, line) for each in earlier) or gauge.restates(line):
            continue
        if not joins(line, earlier) and all(each.formula is not line.formula for each in earlier):
            if len(leaps) == _MAX_LEAPS:
                work += UNMEASURED_WORK
            elif judge := next((part for part in parts if part.is_small(line, earlier, own)), None):
                work += judge.work_in(line, own)
            else:
                leaps.append(place)
        own.append(line)
    ends = [part.reached(lines, any_move=argument.ends_in_words) for part in parts]
    has_sums = any(part.op in BINDERS for part in subterms(argument.problem.claim))  # or else it may be such a fact
    return Weighing(
        work,
        tuple(leaps),
        quotes=sum(_is_elementary(lines[place].formula) for place in leaps) if has_sums else 0,
        begs=any(part.begs(lines[place], own) for place in leaps for part in parts),
        reaches=all(ends),
        is_near=all(end or part.reached(lines, any_move=True) for part, end in zip(parts, ends, strict=True)),
        by_induction=any(end and end.assumptions for end in ends) or any(part.by_induction for part in parts),
    )


def reaches(argument: Argument, prover: Prover) -> bool | None:
    """Whether the lines lead to the goal, however large they are. None if that is not clear."""
    gauge = Gauge(argument, prover, routine_work=GOAL_WORK)

    def is_reached(goal: Term) -> bool:
        # A line is listed without a hypothesis of induction that happens to be true.
        sizes, letters = inductive_counters(argument.problem, goal), _loose_counters(argument)
        shifted = [substitute(goal, {n.name: k + 1}) for n in sizes for k in (n, *letters)]
        if any(same_spelling(line.formula, each) for line in argument.lines for each in shifted):
            return True
        targets = gauge.targets(goal, argument.lines)
        return any(gauge.follows(each, argument.lines, ADDING_UP, any_move=argument.ends_in_words) for each in targets)

    if all(map(is_reached, separated(argument.problem.claim))):
        return True
    return None if gauge.gave_up else False


def _loose_counters(argument: Argument) -> list[Term]:
    return [k for line in argument.lines for k in counters(line.formula) if k.name not in argument.problem.claim.free]


def _is_quoted(line: Assertion, solution: Argument) -> bool:
    """Whether it is an inequality such as `log(1 - eta) >= -eta - eta^2`, and the exercise is about more than that."""
    formula = line.formula
    is_plain = all(part.op not in (*BINDERS, "at") and not part.name.startswith(BOUND) for part in subterms(formula))
    is_about_one_name = len(formula.free) == 1 and formula.free < solution.problem.claim.free
    return formula.op in INEQUALITIES and not line.assumptions and is_plain and is_about_one_name


def limit_for(solution: Argument, limit: StepLimit, prover: Prover) -> StepLimit:
    """The least limit, and no less than this one, under which each step of a solution is small."""
    gauge = Gauge(solution, prover)
    if assess(solution, limit, (), prover).reaches:
        return limit
    parts = _assessors(gauge, solution, StepLimit(MAX_COST))
    earlier: list[Assertion] = []
    for line in solution.lines:
        own = [each for each in earlier if not gauge.restates(each)]
        if not joins(line, earlier):
            record = gauge.explain(line, own, min(part.most(line.assumptions) for part in parts))
            if record is not None and not any(part.hides_work(line, own, record) for part in parts):
                limit = replace(limit, cost=max(limit.cost, cost(record)))
            elif any(part.is_goal(line) for part in parts):
                continue
            else:
                limit = replace(limit, digests=(*limit.digests, gauge.digest(line)))
                if _is_quoted(line, solution):
                    limit = replace(limit, quoted=(*limit.quoted, line.formula))
        earlier.append(line)
    return limit
