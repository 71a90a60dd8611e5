"""Does one step of a proof do the whole exercise?

The prover can often make that step, so truth cannot tell. Instead we find the first step that is the goal in
disguise. That step must in turn follow from the steps before it by some reasoning too weak to reach it
without them. Padding does not help, since true but idle steps give weak reasoning nothing to work with.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from regretproof.grading.judges.asking import ask
from regretproof.grading.judges.blurs import (
    Blur,
    by_laws,
    canonical,
    entrywise,
    expanded,
    hiding,
    is_one_of,
    is_transcendental,
    linear,
    opaque,
    outermost,
    same,
    without_denominators,
    without_quantifiers,
)
from regretproof.grading.questions import Setting
from regretproof.logic.terms import (
    BIG_OPERATORS,
    FORMULAS,
    FUNCTIONS,
    INEQUALITIES,
    ONE,
    RELATIONS,
    TRUE,
    Term,
    app,
    ascending,
    conjuncts,
    quantifiers,
    substitute,
    subterms,
)
from regretproof.prover.kernel.domain import defined

MAX_ARGUMENTS = 4


class Exercise:
    def __init__(self, setting: Setting, goal: Term, given: Sequence[Term], definitions: Sequence[Term] = ()) -> None:
        self._setting = setting
        self._values: dict[str, Term] = {}
        kept: list[list[Term]] = [[], []]
        for group, formulas in zip(kept, (given, definitions), strict=True):
            group += [part for formula in formulas for part in conjuncts(formula) if not self._abbreviates(part)]
        self._given, self._definitions = ([self._spelled(formula) for formula in group] for group in kept)
        self._side = [formula for formula in self._given if _is_side_condition(formula)]
        self._main = [formula for formula in self._given if formula not in self._side]
        self._goal = self._spelled(goal)

    def _abbreviates(self, formula: Term) -> bool:
        """Note `name = term`, so that the name hides nothing from the comparisons below."""
        if formula.op != "=" or formula.args[0].op != "var" or formula.args[0].name in self._values:
            return False
        name, value = formula.args[0], self._spelled(formula.args[1])
        if name.name in value.free or (name.integer and not value.integer):
            return False
        self._values = {other: substitute(term, {name.name: value}) for other, term in self._values.items()}
        self._values[name.name] = value
        return True

    def _spelled(self, term: Term) -> Term:
        return substitute(term, self._values)

    def _status(self, claim: Term, given: Sequence[Term], blur: Blur | None = None, *, shallow: bool = False) -> str:
        if blur is None:
            return ask(self._setting, claim, given, self._definitions, shallow=shallow).status
        claim, known = without_quantifiers(claim, given)
        facts = [fact for fact in map(blur, known) if canonical(fact) is not TRUE]
        # The claim is known to be defined, though its blurred form need not be.
        return ask(self._setting, blur(claim), [*facts, defined(blur(claim))], shallow=shallow).status

    def _follows(self, claim: Term, given: Sequence[Term], blur: Blur | None = None, *, shallow: bool = False) -> bool:
        return self._status(claim, given, blur, shallow=shallow) == "proved"

    def _lacks(self, claim: Term, given: Sequence[Term], blur: Blur | None = None) -> bool:
        """Refuted, not merely unproved: a slow machine must not make a leap look like a small step."""
        return self._status(claim, given, blur) == "refuted"

    @cached_property
    def is_algebra(self) -> bool:
        """Polynomial arithmetic alone gives the goal, so routine must mean something weaker still."""
        return self._follows(self._goal, self._given, shallow=True)

    def _parts(self) -> Iterator[Term]:
        """What there is to prove: each inequality of the goal that is not routine already."""
        for part in conjuncts(self._goal):
            for half in [app(sign, *part.args) for sign in ("<=", ">=")] if part.op == "=" else [part]:
                if not self._routine(half, []):
                    yield half

    def _routine(self, claim: Term, steps: Sequence[Term], given: Sequence[Term] | None = None) -> bool:
        known = [*(self._given if given is None else given), *steps]
        return any(same(claim, step) for step in steps) or self._follows(
            claim, known, linear if self.is_algebra else None, shallow=True
        )

    def leap(self, steps: Sequence[Term]) -> int | None:
        """The place of the step that leaps, among true steps."""
        steps = [self._spelled(step) for step in steps]
        for part in self._parts():
            disguised = (
                place
                for place, step in enumerate(steps)
                if self._disguises(step, part) or self._rewords(step, part, steps[:place]) or self._respells(step, part)
            )
            last = next(disguised, len(steps))
            if last < len(steps) and not self._is_prepared(steps[last], steps[:last]):
                return last
            first = next((place for place in range(last) if self._sums_up(steps[place], part)), None)
            if first is None or self._is_prepared(steps[first], steps[:first]):
                continue
            # Where real work toward the goal follows, that step was not the whole exercise after all.
            later = (place for place in range(first + 1, last) if self._sums_up(steps[place], part))
            if all(self._routine(steps[place], [steps[first]]) for place in later):
                return first
        return None

    def is_reached(self, steps: Sequence[Term]) -> bool:
        spelled = [self._spelled(step) for step in steps]
        return all(self._routine(part, spelled) for part in conjuncts(self._goal))

    def gives(self, steps: Sequence[Term], claim: Term) -> bool:
        """Whether the claim is routine after the steps, and only after them."""
        spelled, claim = [self._spelled(step) for step in steps], self._spelled(claim)
        if any(same(step, claim) for step in spelled):
            return True
        return bool(steps) and self._routine(claim, spelled) and not self._routine(claim, [])

    def is_all_but_done(self, steps: Sequence[Term]) -> bool:
        """Whether the goal would be a fair next step."""
        spelled = [self._spelled(step) for step in steps if not any(same(step, given) for given in self._given)]
        if not spelled:
            return False
        return self._is_prepared(self._goal, spelled)

    def _disguises(self, step: Term, goal: Term) -> bool:
        """Whether the step is the goal, rearranged or with a function applied to both sides."""
        if same(step, goal):
            return True
        # In f(a) <= f(b) the student has shown the idea, a <= b, unless that is the goal again.
        if cores := _cores(step):
            return any(self._disguises(core, goal) or self._respells(core, goal) for core in cores)
        # A far simpler fact that settles the goal is the idea of a proof, and no disguise.
        if 3 * step.size <= 2 * goal.size or any(same(step, given) for given in self._given):
            return False
        if self._routine(goal, [step], self._side) or self._clears(step, goal):
            return True
        atoms = {canonical(term) for term in outermost(goal, is_transcendental)}
        pieces = atoms | {canonical(side) for side in goal.args if side.free and goal.op in RELATIONS}
        inside = [{canonical(term) for term in subterms(outer)} for outer in outermost(step, is_transcendental)]
        if self.is_algebra or not atoms <= set().union(*inside) or any(pieces.isdisjoint(keys) for keys in inside):
            return False
        blur = hiding(partial(is_one_of, atoms))
        return self._follows(goal, [*self._side, step], blur) and self._lacks(goal, self._side, blur)

    def _clears(self, step: Term, goal: Term) -> bool:
        """Whether the step is the goal times its denominators. With no main hypothesis, that is a fair start."""
        cleared = without_denominators(goal)
        return bool(self._main) and cleared is not canonical(goal) and cleared is without_denominators(step)

    def _rewords(self, step: Term, goal: Term, earlier: Sequence[Term]) -> bool:
        """Whether the step is the goal with its sides rewritten by earlier identities, using the same functions."""
        identities = [each for each in earlier if each.op == "="]
        if not identities or not {step.op, goal.op} <= INEQUALITIES:
            return False
        return all(
            _functions(a) == _functions(b) and self._routine(app("=", a, b), identities, self._side)
            for a, b in zip(ascending(step), ascending(goal), strict=True)
        )

    def _respells(self, step: Term, goal: Term) -> bool:
        """Whether the step is the goal, no shorter, after the laws of logarithms and powers and a common factor."""
        if self.is_algebra or not {step.op, goal.op} <= INEQUALITIES or step.free != goal.free:
            return False
        (low, high), (left, right) = ascending(step), ascending(goal)
        if 4 * step.size < 3 * goal.size or _outer_functions(low) == _outer_functions(high) or self._routine(step, []):
            return False
        factors = dict.fromkeys([ONE, *[part.args[1] for part in subterms(goal) if part.op == "/"]])
        return any(self._is_law(high - low, factor * (right - left)) for factor in list(factors)[:MAX_ARGUMENTS])

    def _is_law(self, a: Term, b: Term) -> bool:
        """Whether the two terms are equal by the laws of logarithms and powers alone."""
        return self._follows(by_laws(app("=", a, b)), [], hiding(is_transcendental), shallow=True)

    def _sums_up(self, step: Term, goal: Term) -> bool:
        """Whether the step says at one stroke all that the goal needs of several main hypotheses."""
        return (
            len(self._main) > 1
            and not self.is_algebra
            and self._lacks(goal, self._side)
            and self._follows(goal, [*self._side, step], opaque)
            and not self._routine(step, [])
        )

    def _is_prepared(self, step: Term, earlier: Sequence[Term]) -> bool:
        earlier = [each for each in earlier if not any(same(each, given) for given in self._given)]
        if all(each.op == "=" and not self.is_algebra and self._is_law(*each.args) for each in earlier):
            return False
        if self._routine(step, earlier) and not self._routine(step, []):
            return True
        known = [*self._given, *earlier]
        # Multiplying out is routine even in an exercise of algebra, but only of what the student wrote down.
        if self.is_algebra and self._follows(step, known, expanded) and self._lacks(step, self._given, expanded):
            return True
        if self._follows(step, known, opaque) and self._lacks(step, self._given, opaque):
            return True
        if self._adds_up(step, earlier):
            return True
        # Or treat the argument of a function as an unknown. A trivial step could only give away what it stands for.
        written = {canonical(term) for term in subterms(*earlier) if term.op not in FORMULAS}
        arguments = [canonical(term.args[0]) for term in subterms(step) if term.op in FUNCTIONS and term.args[0].args]
        for key in [key for key in arguments if key.free and key in written][:MAX_ARGUMENTS]:
            blur, real = hiding(partial(is_one_of, {key})), [each for each in earlier if not self._routine(each, [])]
            if real and self._follows(step, [*self._given, *real], blur) and self._lacks(step, self._given, blur):
                return True
        # The steps may also stand in for the main hypotheses, if they are more than copies of them.
        if not self._lacks(step, self._side):
            return False
        if len(self._main) > 1:
            earlier = [each for each in earlier if not any(self._routine(each, [m], self._side) for m in self._main)]
        return self._follows(step, [*self._side, *earlier])

    def _adds_up(self, step: Term, earlier: Sequence[Term]) -> bool:
        """Whether the step sums what was shown for each index, whatever the terms stand for."""
        bounds = [entrywise(each) for each in earlier if each.op == "forall"]
        blurred = entrywise(step)
        if not bounds or blurred is step or not self._lacks(blurred, self._side):
            return False
        return self._follows(blurred, [*self._side, *bounds])


def _cores(step: Term) -> list[Term]:
    """For f(a) <= f(b), a and b compared both ways. There are none unless f holds a function such as log."""
    if step.op not in INEQUALITIES:
        return []
    (a, b), is_wrapped = step.args, False
    while a.op == b.op and a.op not in (*BIG_OPERATORS, "at", "if") and len(a.args) == len(b.args):
        differing = [pair for pair in zip(a.args, b.args, strict=True) if pair[0] is not pair[1]]
        if len(differing) != 1:
            break
        is_wrapped |= a.op in FUNCTIONS
        a, b = differing[0]
    return [app(step.op, a, b), app(step.op, b, a)] if is_wrapped else []


def _outer_functions(term: Term) -> list[str]:
    return sorted(part.op for part in outermost(term, is_transcendental))


def _functions(term: Term) -> list[str]:
    return sorted(part.op for part in subterms(term) if is_transcendental(part))


def _is_side_condition(formula: Term) -> bool:
    """A range, a sign or a renaming, such as `1 <= K`, `K <= N`, `y[t] in {-1, 1}` or `W[1] = N`."""
    for part in conjuncts(quantifiers(formula)[1]):
        symbols = [side for side in part.args if side.free]
        is_bare = all(side.op == "var" for side in symbols)
        if not is_bare and not (all(side.name for side in symbols) and (len(symbols) == 1 or part.op == "=")):
            return False
    return True
