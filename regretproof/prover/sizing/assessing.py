"""Which lines of an argument are small steps, and whether they lead to the goal.

A step is small if it costs no more than the limit, and less than the goal does from the givens alone. So the goal in
any disguise is never small, and true but idle lines do not make it so.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from regretproof.logic.terms import (
    BINDERS,
    INEQUALITIES,
    Term,
    quantifiers,
    substitute,
    subterms,
)
from regretproof.prover.sizing.arguments import (
    MAX_COST,
    UNMEASURED_WORK,
    Argument,
    Assertion,
    Assessment,
    StepLimit,
    Weighing,
    counters,
    separated,
)
from regretproof.prover.sizing.forms import BOUND, same_spelling
from regretproof.prover.sizing.gauge import ADDING_UP, TRIVIAL, Gauge, Prover, inductive_counters
from regretproof.prover.sizing.record import COSTS, POLYNOMIAL, ROUTINE, Record, cost, lemmas_in

_MAX_LEAPS = 3  # past which lines are only counted, since each large one uses up a whole search


def _includes(wider: Assertion, line: Assertion) -> bool:
    return wider.formula is line.formula and set(wider.assumptions) <= set(line.assumptions)


def _joins(line: Assertion, earlier: Sequence[Assertion]) -> bool:
    """Whether it only relates the two ends of a chain of the earlier lines."""
    ranges, body = quantifiers(line.formula)
    if body.op not in (*INEQUALITIES, "="):
        return False
    reached = {body.args[0]: (0, False)}  # each side, with the links that lead to it and whether one is strict
    for each in earlier:
        link_ranges, link = quantifiers(each.formula)
        fits = set(link_ranges) <= set(ranges) and set(each.assumptions) <= set(line.assumptions)
        if fits and link.op in ("=", body.op[0], body.op[0] + "=") and link.args[0] in reached:
            links, is_strict = reached[link.args[0]]
            reached[link.args[1]] = links + 1, is_strict or link.op in ("<", ">")
    links, is_strict = reached.get(body.args[1], (0, False))
    return links > 1 and (is_strict or body.op not in ("<", ">"))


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

    def most(self, assumptions: tuple[Term, ...]) -> int:
        if self._choice_was_all:
            return self._limit.cost
        return self._gauge.ceiling(self._goal, assumptions, self._limit.cost) - 1

    def is_goal(self, line: Assertion) -> bool:
        return any(same_spelling(line.formula, target.formula) for target in self._targets)

    def is_small(self, line: Assertion, small: Sequence[Assertion], own: Sequence[Assertion]) -> bool:
        if line in self._granted or _joins(line, small) or self._gauge.restates(line):
            return True
        most = self.most(line.assumptions)
        if self._gauge.by_contradiction(line.formula, own, most):
            return True
        # Where the goal is a matter of numbers, working numbers out is not free.
        is_numeric = not self._goal.free and not line.formula.free and line.formula.op != "="
        if is_numeric or (most < TRIVIAL and self.is_goal(line)):
            return self._gauge.follows(line, small, TRIVIAL)
        if most < TRIVIAL and self._gauge.respells(line, self._goal):
            return self._gauge.explain(line, own, self._limit.cost, ROUTINE, by_laws=False) is not None
        record = self._gauge.explain(line, own, max(most, TRIVIAL), cheapest=False)
        if record is not None and not self._takes_all_the_laws(line, own, record):
            return True
        return not self.is_goal(line) and self._gauge.digest(line) in self._limit.digests

    def _takes_all_the_laws(self, line: Assertion, own: Sequence[Assertion], record: Record) -> bool:
        """Whether it needs several laws at once, and leaves none for the goal. Finding those was the exercise."""
        if not self._argument.laws or lemmas_in(record) < 2:
            return False
        if lemmas_in(self._gauge.explain(line, own, cost(record)) or record) < 2:
            return False
        goal, kinds = Assertion(self._goal), COSTS.keys() - {"lemma"}
        return self._gauge.explain(goal, [line], self._limit.cost, kinds, cheapest=False) is not None

    def small_lines(self) -> list[Assertion]:
        small: list[Assertion] = []
        own: list[Assertion] = []
        lines = self._argument.lines
        for place, line in enumerate(lines):
            is_known = any(_includes(each, line) for each in small)
            if is_known or (_joins(line, lines[:place]) and not _joins(line, small)):
                continue  # a chain is as large as its largest link
            if self.is_small(line, small, own):
                small.append(line)
                own += [] if self._gauge.restates(line) else [line]
        return small

    def work_in(self, line: Assertion, own: Sequence[Assertion]) -> int:
        """Of a small line. A quoted fact, or a remark on signs, is none. Algebra is some, though it costs nothing."""
        if line.formula.free.isdisjoint(self._gauge.names):
            return 0
        record = self._gauge.explain(line, own, max(self.most(line.assumptions), TRIVIAL), cheapest=False)
        if record is None:
            return self._limit.cost
        return 0 if {use.kind for use in record} - {"strict"} == {"signs"} else max(cost(record), 1)

    def begs(self, line: Assertion, lines: Sequence[Assertion]) -> bool:
        """Whether it is the goal, once the equations among the lines have rewritten it."""
        equations = [each for each in lines if quantifiers(each.formula)[1].op == "=" and each is not line]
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
            if self._gauge.follows(target, lines, max(self.most(target.assumptions), TRIVIAL), any_move=any_move):
                return target
        return None


def _assessors(gauge: Gauge, argument: Argument, limit: StepLimit) -> list[_Assessor]:
    gauge.bar_what_is_asked(chose=argument.chose)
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
        return Assessment(reaches=True, by_induction=any(end and end.assumptions for end in ends.values()))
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
        if not _joins(line, earlier) and all(each.formula is not line.formula for each in earlier):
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
        by_induction=any(end and end.assumptions for end in ends),
    )


def reaches(argument: Argument, prover: Prover) -> bool | None:
    """Whether the lines lead to the goal, however large they are. None if that is not clear."""
    gauge = Gauge(argument, prover)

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
        if not _joins(line, earlier):
            record = gauge.explain(line, own, min(part.most(line.assumptions) for part in parts))
            if record is not None:
                limit = replace(limit, cost=max(limit.cost, cost(record)))
            elif any(part.is_goal(line) for part in parts):
                continue
            else:
                limit = replace(limit, digests=(*limit.digests, gauge.digest(line)))
                if _is_quoted(line, solution):
                    limit = replace(limit, quoted=(*limit.quoted, line.formula))
        earlier.append(line)
    return limit
