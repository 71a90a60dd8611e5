"""What a step costs within one problem, what the goal costs, and whether some lines give a claim."""

from __future__ import annotations

import copy
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from regretproof.logic.normal import TooLargeError, poly_term
from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    INEQUALITIES,
    RELATIONS,
    Term,
    app,
    ascending,
    conjunction,
    conjuncts,
    implies,
    quantifiers,
    substitute,
    subterms,
    var,
)
from regretproof.prover.kernel.domain import defined
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.relevance import nearest
from regretproof.prover.sizing.arguments import (
    DEFAULT_COST,
    MAX_COST,
    Argument,
    Assertion,
    counters,
    digest_of,
    joins,
    separated,
)
from regretproof.prover.sizing.bounds import from_premises
from regretproof.prover.sizing.budget import ExhaustedError
from regretproof.prover.sizing.explaining import Explainer
from regretproof.prover.sizing.forms import (
    BOUND,
    Form,
    LawsOfNumbers,
    inverted,
    laws_with,
    same_spelling,
    scale,
    up_to_scale,
)
from regretproof.prover.sizing.inductions import OwnInduction, inductions
from regretproof.prover.sizing.record import (
    COSTS,
    NOTHING,
    POLYNOMIAL,
    ROUTINE,
    SOLVING,
    STANDARD_FACTS,
    Record,
    cost,
    has,
    uses_a_line,
    uses_twice,
    using,
)
from regretproof.prover.sizing.ring import Arithmetic
from regretproof.prover.sizing.scope import (
    Outlook,
    Premise,
    Scope,
    denied,
    given,
    is_range,
    letters_of,
    premises,
    samples_of,
)

STEP_WORK = 2_500
GOAL_WORK = 3_500  # more, since a goal that is missed passes for a hard one
ROUTINE_WORK = 1_000  # where there is no idea to find
_NEAREST_LINES = 2
TRIVIAL = 1  # no step can cost less than such a goal and still be a step
ADDING_UP = 12  # the most that a last, unwritten step may cost if it is routine
ALGEBRA = POLYNOMIAL - {"given"}


@dataclass(frozen=True)
class Prover:
    """What sizing asks of the prover."""

    arithmetic: Arithmetic
    lemma_instances: Callable[[Statement], list[Term]]  # of the listed lemmas, that bear on the claim


def _claim(line: Assertion) -> Term:
    return implies(conjunction(line.assumptions), line.formula)


@lru_cache(maxsize=32)
def _explanations(
    problem: Statement, laws: tuple[Term, ...], givens: tuple[Premise, ...]
) -> dict[object, tuple[Record | None, bool]]:
    """Every answer to a question has the same goal measured, and a class repeats its first lines."""
    return {}


class Gauge:
    """Measures steps within one problem."""

    def __init__(self, argument: Argument, prover: Prover, routine_work: int = ROUTINE_WORK) -> None:
        self._routine_work, self._lines = routine_work, argument.lines
        self._problem = problem = argument.problem
        self._prover, self._laws, self._unwritten = prover, argument.laws, argument.unwritten_laws
        stated = [part for formula in (*problem.hypotheses, *problem.definitions) for part in conjuncts(formula)]
        self._givens = [premise for formula in (*stated, *argument.implied) for premise in given(formula)]
        self._linear, self._own = argument.linear_laws, argument.own_laws
        self.names = problem.claim.free.union(*[formula.free for formula in (*stated, *argument.linear_laws)])
        self._domain = {part for formula in (problem.claim, *stated) for part in conjuncts(defined(formula))}
        self._records: dict[object, Record | None] = {}
        self.gave_up = False  # some search ran out of work
        self._barred: set[str] = set()
        self.inductions = [each for each in inductions(argument.lines) if self._covers(each)]

    def _covers(self, induction: OwnInduction) -> bool:
        return self.explain(induction.coverage, (), ADDING_UP, ROUTINE, cheapest=False) is not None

    def bar_what_is_asked(self, limit: int, *, chose: bool) -> None:
        """A standard fact is no help in proving that very fact, nor is a solver in an exercise in solving.

        Nor may one quote a deeper fact in an exercise that it all but solves, or that is of the fact's own kind.
        """
        if _is_elementary(self._problem):
            self._barred.add("quotation")
        for goal in separated(self._problem.claim):
            record = self.explain(Assertion(goal), (), limit) or NOTHING
            if has(record, "quotation"):
                self._barred.add("quotation")
            used = [use.kind for use in record if use.kind not in ("signs", "strict")]
            if len(used) == 1 and used[0] in STANDARD_FACTS:
                self._barred.add(used[0])
            solved = None if chose else self.explain(Assertion(goal), (), ADDING_UP, POLYNOMIAL, cheapest=False)
            if solved and cost(solved) > DEFAULT_COST:
                self._barred |= {"solving", "dividing"}

    def bar(self, kind: str) -> None:
        self._barred.add(kind)

    def _samples(self, statement: Statement, known: Sequence[Assertion]) -> Samples:
        """A true line may say more of the unknowns of a lowering than the givens and the laws do."""
        statement = replace(statement, hypotheses=statement.hypotheses + self._laws)
        if statement.claim.free <= self.names.union(*[each.free for each in statement.hypotheses]):
            statement = replace(statement, claim=self._problem.claim)  # so that the lines share their points
        samples = samples_of(statement)
        lowered = [claim for claim in map(_claim, known) if any(name.startswith(BOUND) for name in claim.free)]
        names = self.names.union(statement.claim.free, *[law.free for law in self._laws])
        unmet = [claim for claim in lowered if not (claim.free <= names and samples.allows(claim))]
        return samples_of(replace(statement, hypotheses=(*statement.hypotheses, *unmet))) if unmet else samples

    def _scopes(
        self, line: Assertion, known: Sequence[Assertion], supposed: Statement, lemmas: Sequence[Term], outlook: Outlook
    ) -> Iterator[Scope]:
        """A defined name may be best written out, or best left alone."""
        by_laws, is_absurd = outlook.by_laws, outlook.is_absurd
        if (
            is_absurd
        ):  # no point meets the assumptions of a proof by contradiction. One given less may do, or no pruning
            samples = _samples_without_one(replace(self._problem, claim=line.formula), line.assumptions)
        else:
            samples = self._samples(supposed, known)
        if not len(samples):  # nothing would keep a search from false signs
            return
        everything: list[Premise] = []
        for formula in reversed(nearest([_claim(each) for each in known], line.formula)):
            everything += premises(formula, using("line", formula), self.names)
        everything += [premise for formula in line.assumptions for premise in given(formula)]
        everything += self._givens
        for instance in lemmas:
            charge = using("lemma", instance if instance in self._laws else None)
            record = using("linearity") if instance in self._linear else charge
            everything += premises(instance, record, self.names | line.formula.free)
        written = [line.formula, *line.assumptions]
        for blind in (False, True) if is_absurd else (False,):
            for unfolds in (by_laws, False):
                scope = Scope(everything, samples, written, Outlook(by_laws, unfolds, blind))
                yield scope
                if not scope.laws.definitions:
                    break
        if is_absurd or not by_laws:
            return
        # Many premises thin the search out, and most links of a chain need one line or none.
        ranges = [premise for premise in everything if premise.record == using("signs") or premise.source in written]
        lines = list(dict.fromkeys(premise.record for premise in everything if uses_a_line(premise.record)))
        for some in dict.fromkeys([(), tuple(lines[:_NEAREST_LINES])]):
            few = [*[premise for premise in everything if premise.record in some], *ranges]
            if len(few) < len(everything):
                yield Scope(few, samples, written, Outlook(by_laws, is_narrow=True))

    @quiet
    def explain(
        self,
        line: Assertion,
        known: Sequence[Assertion],
        limit: int,
        kinds: Collection[str] = COSTS.keys(),
        *,
        by_laws: bool = True,
        cheapest: bool = True,
    ) -> Record | None:
        """The cheapest way to the line from the givens and the known lines, if one is within the limit."""
        kinds = frozenset(kinds) - self._barred
        key = line, tuple(known), limit, kinds, by_laws, cheapest, self._routine_work
        if key not in self._records:
            supposed = replace(
                self._problem, claim=line.formula, hypotheses=self._problem.hypotheses + line.assumptions
            )
            is_absurd = bool(line.assumptions) and not len(samples_of(replace(supposed, claim=self._problem.claim)))
            instances = tuple(self._prover.lemma_instances(supposed)) if by_laws and not is_absurd else ()
            if self._unwritten and self.ends_in_the_bound(line, known):
                instances = tuple(each for each in instances if each not in self._unwritten)
            if line.formula is self._problem.claim and not known:
                instances = tuple(each for each in instances if each not in self._own)
            shared = _explanations(self._problem, self._laws, tuple(self._givens))
            if (key, instances) not in shared:
                scopes = self._scopes(line, known, supposed, instances, Outlook(by_laws, is_absurd=is_absurd))
                shared[key, instances] = self._search(line, scopes, known, limit, kinds, cheapest)
            self._records[key], gave_up = shared[key, instances]
            self.gave_up |= gave_up
        return self._records[key]

    def ends_in_the_bound(self, line: Assertion, known: Sequence[Assertion]) -> bool:
        """Anyone can copy such a step from the goal. So it shows no knowledge of a law whose terms are not written."""
        goal, own = quantifiers(self._problem.claim)[1], quantifiers(line.formula)[1]
        if same_spelling(line.formula, self._problem.claim):
            return bool(known)  # with none, it is the goal that is measured
        with suppress(TooLargeError):
            if goal.op in RELATIONS and own.op in RELATIONS:
                return any(_is_a_multiple(side, goal.args[1]) for side in own.args)
        return False

    def _search(
        self,
        line: Assertion,
        scopes: Iterator[Scope],
        known: Sequence[Assertion],
        limit: int,
        kinds: frozenset[str],
        cheapest: bool,
    ) -> tuple[Record | None, bool]:
        """The explanation, and whether the work ran out on the way."""
        best, gave_up = None, False
        work = self._routine_work if kinds <= POLYNOMIAL else STEP_WORK if known else GOAL_WORK
        for scope in scopes:
            if scope.outlook.is_narrow and (best is not None or not gave_up):
                break
            explainer = Explainer(self._prover.arithmetic, work)
            try:
                record = explainer.explain(scope, line.formula, limit, kinds, cheapest=cheapest)
                if record is not None and self._hides_nothing(line, known, scope, explainer):
                    best, limit = record, cost(record) - 1
            except (ExhaustedError, TooLargeError, RecursionError):
                gave_up = True
            if best is not None and (limit < 0 or not cheapest):
                break
        return best, gave_up

    def _hides_nothing(self, line: Assertion, known: Sequence[Assertion], scope: Scope, explainer: Explainer) -> bool:
        """The laws ignore domains, yet `g = sqrt(g)^2` says that g is not negative."""
        met = {need for each in known if not each.assumptions for need in conjuncts(defined(each.formula))}
        needs = [need for need in conjuncts(defined(_lesser_side(line.formula))) if need not in self._domain | met]
        return not scope.by_laws or all(explainer.is_plainly_met(scope.seeing_only(need), need) for need in needs)

    def restates(self, line: Assertion) -> bool:
        """Whether it is a given or an assumption again, perhaps at one index."""
        body = quantifiers(line.formula)[1]
        if body.op not in RELATIONS:
            return any(same_spelling(line.formula, premise.source) for premise in self._givens)
        assumed = [premise for formula in line.assumptions for premise in given(formula)]
        scope = Scope([*assumed, *self._givens], samples_of(Statement(app("true"))), [body], Outlook(by_laws=False))
        with suppress(TooLargeError):
            instances = from_premises(scope, scope.algebra.gap(body))
            return any(bound.relation and same_spelling(body, bound.relation) for bound in instances)
        return False

    def respells(self, line: Assertion, goal: Term) -> bool:
        """Whether it is the goal but for algebra outside its sums, and so leaves the work on them undone."""
        ours, theirs = quantifiers(line.formula)[1], quantifiers(goal)[1]
        with suppress(TooLargeError):
            if {ours.op, theirs.op} <= set(RELATIONS) and any(part.op in ("sum", "prod") for part in subterms(goal)):
                laws = LawsOfNumbers()
                ours_summed, wanted = (_with_sums(laws.gap(each)) for each in (ours, theirs))
                return bool(wanted) and up_to_scale(ours_summed) in (
                    up_to_scale(wanted),
                    up_to_scale(scale(wanted, -1)),
                )
        return False

    def digest(self, line: Assertion) -> str:
        """The same for lines that differ by the laws of algebra or in their own letters, and no way back to them."""
        ranges, body = quantifiers(line.formula)
        letters = [index.name for index, _, _ in ranges] + sorted(x.name for x in letters_of(line.formula, self.names))
        body = substitute(body, {name: var(f"letter {place}", integer=True) for place, name in enumerate(letters)})
        spellings = [repr(body)]
        with suppress(TooLargeError):
            if body.op in RELATIONS:
                gaps = [scale(laws_with().gap(body), sign) for sign in ((1,) if body.op in INEQUALITIES else (1, -1))]
                spellings = sorted(repr(poly_term(dict(up_to_scale(gap)))) for gap in gaps)
        return digest_of(repr(spellings))

    def targets(self, goal: Term, lines: Sequence[Assertion]) -> list[Assertion]:
        """The goal, and the goal one step on from each hypothesis of an induction that the lines make."""
        found = [Assertion(goal)]
        for assumptions in dict.fromkeys(line.assumptions for line in lines):
            for following in self._successors(goal, assumptions):
                found.append(Assertion(following, assumptions))
        return found

    def _successors(self, goal: Term, assumptions: Sequence[Term]) -> Iterator[Term]:
        stated = [part for assumption in assumptions for part in conjuncts(assumption)]
        for n in inductive_counters(self._problem, goal):
            for value in dict.fromkeys([n, n - 1, *[k for part in stated for k in counters(part)]]):
                hypothesis = substitute(goal, {n.name: value})
                others = [part for part in stated if not same_spelling(part, hypothesis)]
                if len(others) < len(stated) and all(is_range(part) and part.op != "=" for part in others):
                    yield substitute(goal, {n.name: n if value is n - 1 else value + 1})

    def outright(self, line: Assertion, limit: int) -> int:
        record = self.explain(line, (), limit)
        return limit + 1 if record is None else cost(record)

    def ceiling(self, goal: Term, assumptions: tuple[Term, ...], limit: int) -> int:
        """What the goal costs outright, in a case or as the step of an induction. A small step costs less."""
        outright = partial(self.outright, limit=limit)
        whole = outright(Assertion(goal))
        if following := next(self._successors(goal, assumptions), None):
            return outright(Assertion(following, assumptions))
        if conjunction(assumptions).free.isdisjoint(self.names) or _deny(assumptions, goal):
            return whole
        # A case in which there is next to nothing to prove needs no steps.
        return min(whole, max(outright(Assertion(goal, assumptions)), TRIVIAL + 1))

    def follows(
        self, target: Assertion, lines: Sequence[Assertion], limit: int, *, any_move: bool = False, solves: bool = True
    ) -> bool:
        """Whether adding up the lines, or algebra on them, gives the target, and the lines are of use in that."""
        if any(
            line.assumptions in ((), target.assumptions) and same_spelling(line.formula, target.formula)
            for line in lines
        ):
            return True
        own = [line for line in lines if not self.restates(line)]
        if not own:
            return False
        # Putting in a tuned parameter and simplifying is a step of its own.
        untuned = self._without_tunings(target.formula)
        ways = [(untuned, ROUTINE, ADDING_UP, True), (self, ROUTINE, ADDING_UP, False), (untuned, ALGEBRA, limit, True)]
        if any_move:
            ways.append((self, frozenset(COSTS), min(limit, MAX_COST), True))
        for gauge, moves, most, by_laws in ways:
            kinds = moves if solves or moves == ROUTINE else moves - SOLVING
            # Only if the givens would do alone can a line seem to be of use that is not.
            gave_up = self.gave_up
            needs_none = gauge.explain(target, (), most, kinds, by_laws=by_laws, cheapest=False) is not None
            self.gave_up = gauge.gave_up = gave_up
            last_step = gauge.explain if solves else gauge.explain_the_end
            record = last_step(target, own, most, kinds, by_laws=by_laws, cheapest=needs_none)
            self.gave_up |= gauge.gave_up
            if record is not None and uses_a_line(record):
                return True
        return self.by_contradiction(target.formula, own, limit)

    def explain_the_end(
        self,
        goal: Assertion,
        known: Sequence[Assertion],
        limit: int,
        kinds: Collection[str],
        *,
        by_laws: bool = True,
        cheapest: bool = True,
    ) -> Record | None:
        """If it takes up givens, it may use no inequality twice, and no line that only sets other givens end to end."""
        explain = partial(self.explain, goal, limit=limit, by_laws=by_laws, cheapest=cheapest)
        record = explain(known, kinds=kinds)
        if has(record, "given") and uses_twice(record):
            kinds = set(kinds) - {"reusing"}
            record = explain(known, kinds=kinds)
        copied = [line for line in self._lines if self.restates(line)] if has(record, "given") else []
        if (found := [line for line in known if not joins(line, copied)]) == list(known):
            return record
        return explain(known, kinds=set(kinds) - {"given"}) or explain(found, kinds=kinds)

    def by_contradiction(self, claim: Term, lines: Sequence[Assertion], limit: int) -> bool:
        supposed = [line for line in reversed(lines) if _deny(line.assumptions, claim)]
        return any(self._is_absurd(line, lines, min(limit, DEFAULT_COST)) for line in supposed)

    def _without_tunings(self, goal: Term) -> Gauge:
        """Without the hypotheses such as `eta = sqrt(log(N)/n)`, whose names the goal lacks."""
        stated = [part for formula in self._problem.hypotheses for part in conjuncts(formula)]
        tunings = [
            h
            for h in stated
            if h.op == "=" and h.args[0].op == "var" and h.args[1].args and h.args[0].name not in goal.free
        ]
        if not tunings:
            return self
        gauge = copy.copy(self)
        gauge._givens, gauge._records = [premise for premise in self._givens if premise.source not in tunings], {}
        return gauge

    def _is_absurd(self, line: Assertion, lines: Sequence[Assertion], limit: int) -> bool:
        """Whether a line that follows from the denial of a claim is plainly false."""
        denial = Assertion(denied(line.formula), line.assumptions)
        return not same_spelling(denial.formula, denied(line.assumptions[-1])) and any(
            self.explain(each, lines, limit, ROUTINE) is not None for each in (Assertion(denial.formula), denial)
        )


def _is_a_multiple(side: Term, bound: Term) -> bool:
    """A bound of one term has too many multiples, so only itself counts."""
    laws = laws_with()
    ours, theirs = laws.form(side), laws.form(bound)
    if len(theirs) < 2 or len(ours) != len(theirs):
        return not laws.gap(app("=", side, bound))
    factors, coefficient = next(iter(theirs.items()))
    ratios = (laws.times({own: c}, {inverted(factors): 1 / coefficient}) for own, c in ours.items())
    return any(laws.times(theirs, ratio) == ours for ratio in ratios)


def inductive_counters(problem: Statement, goal: Term) -> list[Term]:
    """Those on which an induction is sound: the givens for n + 1 must include the givens for n."""
    stated = [part for formula in (*problem.hypotheses, *problem.definitions) for part in separated(formula)]
    bodies = [quantifiers(formula)[1] for formula in stated]
    fixed = {name for body in bodies if not (is_range(body) and len(body.free) == 1) for name in body.free}
    return [n for n in counters(goal) if n.name not in fixed]


def _is_elementary(problem: Statement) -> bool:
    """Whether it is about numbers alone, with no sequence, vector or mean, and gives nothing but their ranges."""
    has_unknowns = any(part.op == "at" or part.name.startswith(BOUND) for part in subterms(*problem.formulas))
    return not has_unknowns and all(is_range(part) for part in conjuncts(conjunction(problem.hypotheses)))


def _lesser_side(formula: Term) -> Term:
    """`log(a) <= log(b)` is explained by `a <= b`, so only the sign of `a` is taken for granted."""
    if formula.op in (*INEQUALITIES, "=") and all(side.op == "log" for side in formula.args):
        low, high = formula.args if formula.op == "=" else ascending(formula)
        return app("<=", low, high.args[0])
    return formula


def _samples_without_one(statement: Statement, assumptions: tuple[Term, ...]) -> Samples:
    """Points that meet the assumptions and all the givens but one, or else the givens alone."""
    for left_out in reversed(statement.hypotheses):
        if not is_range(quantifiers(left_out)[1]):
            kept = [hypothesis for hypothesis in statement.hypotheses if hypothesis is not left_out]
            if len(samples := Samples.draw(replace(statement, hypotheses=(*kept, *assumptions)))):
                return samples
    return Samples.draw(statement)


def _with_sums(form: Form) -> Form:
    """Only its terms that have a sum or a product."""
    return {factors: c for factors, c in form.items() if any(atom.op in ("sum", "prod") for atom, _ in factors)}


def _deny(assumptions: Sequence[Term], goal: Term) -> bool:
    """Whether they are those of a proof by contradiction."""
    return len(assumptions) == 1 and same_spelling(denied(assumptions[0]), goal)
