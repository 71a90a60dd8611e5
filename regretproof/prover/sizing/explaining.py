"""The search for an explanation of a true formula, by iterative deepening on the number of moves."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from regretproof.logic.terms import INEQUALITIES, RELATIONS, ZERO, Term, app, conjunction, conjuncts
from regretproof.prover.sizing.bounds import Estimate, from_premises
from regretproof.prover.sizing.budget import Attempt, Budget, Effort, ExhaustedError, Strategy, Way, first_of
from regretproof.prover.sizing.forms import Form, atoms, entry, free_subterms, up_to_scale
from regretproof.prover.sizing.ideas import IDEAS, Idea, Parts, cores
from regretproof.prover.sizing.record import NOTHING, POLYNOMIAL, ROUTINE, STRICT, Record, cost, uses_a_line, using
from regretproof.prover.sizing.ring import Arithmetic, by_arithmetic
from regretproof.prover.sizing.scope import Scope, denied
from regretproof.prover.sizing.signs import Signs
from regretproof.prover.sizing.subtraction import Subtraction

# How many moves an explanation may make in a row. Most steps add up a few premises, perhaps after one idea.
PASSES = (
    (1, Strategy.EVERY_MOVE),
    (6, Strategy.GREEDY),
    (5, Strategy.IDEAS_FIRST),
    *[(depth, Strategy.EVERY_MOVE) for depth in (2, 3, 5, 8)],
)
RING_DEPTH = 2  # the prover is slower than a few moves, so it is not asked before they have failed
INDUCTION_DEPTH = CASES_DEPTH = 3
LOGIC_WORK = 10  # what a question to z3 counts for
SIDE_WORK = 250  # the most for one side condition
MAX_CASES = 8
MAX_NESTING = 3  # of side conditions
REVERSIBLE = frozenset(
    {"line", "given", "lemma", "termwise", "telescoping", "swap", "same function", "linearity", "reusing"}
)
SIDE_CONDITIONS = [Budget(NOTHING, 4, ROUTINE, depth) for depth in (1, 3)]  # they are not charged


def _by_equations(attempt: Attempt, budget: Budget) -> Record | None:
    return attempt(replace(budget, only_equations=True))


def _by_substitution(attempt: Attempt, budget: Budget) -> Record | None:
    """What equations alone give in one direction, they give in the other."""
    return _by_equations(attempt, replace(budget, kinds=budget.kinds & REVERSIBLE))


def _deeper(attempt: Attempt, budget: Budget, *ideas: Idea) -> Attempt:
    return lambda left: attempt(replace(left, depth=budget.depth - 1, made=budget.made.union(ideas)))


def _is_progress(form: Form, rest: Form) -> bool:
    return len(rest) < len(form) or (len(rest) == len(form) and not set(atoms(form)) <= set(atoms(rest)))


class Explainer:
    def __init__(self, arithmetic: Arithmetic, work: int) -> None:
        self._arithmetic, self._effort = arithmetic, Effort(work)
        self._signs = Signs(self._side_condition)
        self._subtraction = Subtraction(self._signs, self._applies, self._effort)
        self._in_progress: set[tuple[Scope, Term]] = set()

    def explain(self, scope: Scope, claim: Term, limit: int, kinds: frozenset[str], cheapest: bool) -> Record | None:
        """None if nothing within the limit explains it. Raises `ExhaustedError` if the work runs out first."""
        best = None
        try:
            for depth, strategy in PASSES:
                is_thorough = depth >= RING_DEPTH and strategy is Strategy.EVERY_MOVE
                budget = Budget(
                    NOTHING, limit, kinds if is_thorough else kinds - {"ring", "induction"}, depth, strategy
                )
                while limit >= 0:
                    found = self._formula(scope, claim, replace(budget, limit=limit))
                    if found is None:
                        break
                    best, limit = found, cost(found) - 1 if cheapest else -1
        except ExhaustedError:
            if best is None:
                raise
        return best

    def is_plainly_met(self, scope: Scope, need: Term) -> bool:
        """Whether a condition for having a value is routine, or is a matter of the signs of factors."""
        if need.op == "forall" and scope.may_open:
            inner, index = scope.opening(*need.ends)
            return self.is_plainly_met(inner, entry(need, index))
        if need.op == "implies":
            return self.is_plainly_met(scope.assuming(need.args[0]), need.args[1])
        if need.op in ("and", "or"):
            return (all if need.op == "and" else any)(self.is_plainly_met(scope, part) for part in need.args)
        if need.op == "!=":  # it gives no direction, so it cannot stand in for an inequality
            return True
        terms = scope.laws.gap(need).items() if need.op in INEQUALITIES else None
        if terms is not None and all(self._signs.of_product(scope, factors) * c > 0 for factors, c in terms):
            return True
        return self._holds(scope, need)

    def _formula(self, scope: Scope, claim: Term, budget: Budget) -> Record | None:
        return first_of(self._ways(scope, claim, budget), budget)

    def _ways(self, scope: Scope, claim: Term, budget: Budget) -> Iterator[Way]:
        depth = budget.depth

        def shown(*formulas: Term, where: Scope = scope) -> list[Attempt]:
            return [partial(self._formula, where, formula) for formula in formulas]

        match claim.op, claim.args:
            case "and" | "true", parts:
                yield NOTHING, shown(*parts)
            case "implies", (condition, conclusion):
                yield NOTHING, shown(conclusion, where=scope.assuming(condition))
            case "forall", _ if scope.may_open:
                inner, index = scope.opening(*claim.ends)
                yield NOTHING, shown(entry(claim, index), where=inner)
                has_entries = any(part.op == "at" for part in free_subterms(entry(claim, index)))
                if has_entries and not scope.indices and depth >= INDUCTION_DEPTH:
                    inner, index = scope.opening(claim.first, claim.last - 1)
                    induction = app("implies", entry(claim, index), entry(claim, index + 1))
                    yield using("induction"), [*shown(entry(claim, claim.first)), *shown(induction, where=inner)]
            case "or", options:
                yield from ((NOTHING, shown(option)) for option in options)
            case "in", (element, *members):
                yield from ((NOTHING, shown(app("=", element, member))) for member in members)
            case "!=", sides:
                yield from ((NOTHING, shown(app(op, *sides))) for op in (">", "<"))
            case "not", (relation,) if relation.op in RELATIONS:
                yield NOTHING, shown(denied(relation))
            case "=", sides:
                halves = shown(app("<=", *sides), app(">=", *sides))
                yield NOTHING, [partial(_by_substitution, halves[0])]
                yield NOTHING, [partial(_by_equations, half) for half in halves]
                yield NOTHING, halves
            case op, _ if op in INEQUALITIES:
                yield NOTHING, [partial(self._inequality, scope, claim)]
                if scope.by_laws:
                    yield from ((record, shown(core)) for record, core in cores(claim))
                if depth >= CASES_DEPTH and (budget.strategy is Strategy.EVERY_MOVE or scope.has_cases):
                    yield NOTHING, [partial(self._by_written_cases, scope, claim)]
        if claim.op in ("or", "in", "not") and scope.follows_from_ranges(claim):
            yield using("signs"), []
        if claim.op in (">=", ">") and claim.args[0].op in ("*", "/") and claim.args[1] is ZERO:
            yield using("signs"), shown(*[app(claim.op, factor, 0) for factor in claim.args[0].args])
        for condition in scope.at_one_outcome(claim):
            yield using("linearity"), shown(condition)

    def _inequality(self, scope: Scope, claim: Term, budget: Budget) -> Record | None:
        record = self._afresh(scope, scope.algebra.gap(claim), replace(budget, spent=budget.spent - {STRICT}))
        return None if record is None or (claim.op in ("<", ">") and STRICT not in record) else record

    def _by_written_cases(self, scope: Scope, claim: Term, budget: Budget) -> Record | None:
        """From lines that each hold in one case. The dearest case counts, and a case left out must be routine."""
        lines = [bound for bound in from_premises(scope, scope.algebra.gap(claim)) if uses_a_line(bound.record)]
        unmet = [conjunction(each for each in line.conditions if not self._holds(scope, each)) for line in lines]
        cases = [case for case in dict.fromkeys(unmet) if conjuncts(case) and case.free <= scope.names]
        shown: dict[Term, Record] = {}
        for case in cases[:MAX_CASES]:
            inner = scope.assuming(case)
            if inner.may_arise and (record := self._inequality(inner, claim, budget)) is not None:
                shown[case] = record
        if not any(map(uses_a_line, shown.values())):
            return None
        covered = app("or", *shown)
        if not scope.follows_from_ranges(covered, scope.memberships(covered)):
            rest = scope.assuming(conjunction(map(denied, shown)))
            if not rest.may_arise or self._inequality(rest, claim, replace(budget, kinds=ROUTINE)) is None:
                return None
        return max(shown.values(), key=lambda record: (cost(record), uses_a_line(record)))

    def _afresh(self, scope: Scope, target: Form, budget: Budget) -> Record | None:
        """A form that no bound has been taken from yet. Only then is the prover asked."""
        record = self._nonnegative(scope, target, budget)
        if record is not None or not budget.allows(using("ring")) or not scope.may_hold(target):
            return record
        left = budget.after(using("ring"))

        def may_solve(bound: Estimate) -> bool:
            kinds = ("solving", "dividing") if bound.compares_two_products else ("solving",)
            return any(left.allows(bound.record | using(kind)) for kind in kinds)

        options = [bound for bound in from_premises(scope, target) if bound.is_range or may_solve(bound)]
        usable = [bound for bound in options if bound.form and self._applies(scope, bound)]
        ask = partial(by_arithmetic, scope, target, usable, partial(self._signs.of_factor, scope), self._arithmetic)
        record = scope.remember(("ring", up_to_scale(target), *usable), ask)
        return left.spent | record if record is not None and left.allows(record) else None

    def _nonnegative(self, scope: Scope, target: Form, budget: Budget) -> Record | None:
        if not target:
            return budget.spent
        key = (
            "failed",
            up_to_scale(target),
            budget.spent,
            budget.kinds,
            budget.made,
            budget.only_equations,
            budget.strategy,
        )
        failures: list[Budget] = scope.remember(key, list)
        has_failed = any(budget.limit <= old.limit and budget.depth <= old.depth for old in failures)
        if has_failed or not scope.may_hold(target):
            return None
        self._effort.spend(1)
        record = first_of(self._moves(scope, target, budget), budget)
        if record is None and not self._in_progress:
            failures.append(budget)
        return record

    def _moves(self, scope: Scope, target: Form, budget: Budget) -> Iterator[Way]:
        forms = self._signs.cleared(scope, target)
        for form in forms:
            if (record := self._subtraction.by_signs(scope, form)) is not None:
                yield record, []
        if not budget.depth:
            return
        if budget.strategy is Strategy.IDEAS_FIRST:
            yield from self._ideas(scope, forms, budget)
        yield from self._subtractions(scope, forms, budget)
        if budget.strategy is Strategy.EVERY_MOVE:
            yield from self._ideas(scope, forms, budget)

    def _subtractions(self, scope: Scope, forms: list[Form], budget: Budget) -> Iterator[Way]:
        def is_wanted(bound: Estimate) -> bool:
            fits = bound.is_equation or not budget.only_equations
            return fits and not bound.is_range and budget.allows(bound.record)

        is_greedy = budget.strategy is not Strategy.EVERY_MOVE
        for form in forms:
            for rest in self._subtraction.remainders(scope, form, is_wanted, ideas=not budget.kinds <= POLYNOMIAL):
                if is_greedy and not _is_progress(form, rest.form):
                    continue
                if budget.allows(rest.record) and self._applies(scope, rest.bound):
                    yield rest.record, [_deeper(partial(self._nonnegative, scope, rest.form), budget)]
                    if is_greedy:
                        break

    def _ideas(self, scope: Scope, forms: list[Form], budget: Budget) -> Iterator[Way]:
        for idea, kind in IDEAS.items() if scope.by_laws else ():
            # A greedy search does not undo one monotone function by another.
            alike = [idea] if budget.strategy is Strategy.EVERY_MOVE else [x for x in IDEAS if IDEAS[x] == kind]
            for form in forms if idea not in budget.made and budget.allows(using(kind)) else ():
                for first, *others in scope.remember((idea, *form.items()), partial(self._parts, idea, scope, form)):
                    attempts = [_deeper(partial(self._afresh, *part), budget) for part in others]
                    yield using(kind), [_deeper(partial(self._afresh, *first), budget, *alike), *attempts]

    def _parts(self, idea: Idea, scope: Scope, form: Form) -> list[Parts]:
        found = list(idea(scope, form, self._signs))
        self._effort.spend(len(form) * (1 + len(found)))
        return found

    def _applies(self, scope: Scope, bound: Estimate) -> bool:
        return all(self._holds(scope, condition) for condition in bound.conditions)

    def _holds(self, scope: Scope, condition: Term) -> bool:
        """Whether a side condition is routine."""

        def is_plain() -> bool:
            self._effort.spend(LOGIC_WORK)
            return scope.samples.allows(condition) and scope.follows_from_ranges(condition)

        if scope.assumes(condition) or scope.remember(("plain", condition), is_plain):
            return True
        return self._side_condition(scope, condition) is not None

    def _side_condition(self, scope: Scope, condition: Term) -> Record | None:
        is_too_deep = len(self._in_progress) >= MAX_NESTING or (scope, condition) in self._in_progress
        if is_too_deep or not scope.samples.allows(condition):
            return None

        def search() -> Record | None:
            self._in_progress.add((scope, condition))
            try:
                with self._effort.at_most(SIDE_WORK):
                    records = (self._formula(scope, condition, budget) for budget in SIDE_CONDITIONS)
                    return next((record for record in records if record is not None), None)
                return None
            finally:
                self._in_progress.remove((scope, condition))

        return scope.remember(("side condition", condition), search)
