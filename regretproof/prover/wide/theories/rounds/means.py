"""Working out a conditional mean: settled factors come out, and what is left is drawn, fresh, or given."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial, reduce

from regretproof.logic.normal import normal
from regretproof.logic.terms import ONE, TRUE, Lambda, Range, Term, app, at, fresh, substitute, subterms, transform, var
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.conditioning import conditioned
from regretproof.prover.kernel.wide.plainness import CONDITIONALS
from regretproof.prover.kernel.wide.rules import law, put
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.places import occurrences
from regretproof.prover.wide.shapes import swapped
from regretproof.prover.wide.theories.chance.shadows import indicator
from regretproof.prover.wide.theories.chance.steps import Rule
from regretproof.prover.wide.theories.rounds.clauses import (
    aligned,
    bound_names,
    clauses,
    equations,
    instance,
    matched,
    stated,
)
from regretproof.prover.wide.theories.rounds.freezing import PLACE, discharged, frozen_proof, inside_of, is_same_round
from regretproof.prover.wide.theories.rounds.settling import condition, entrywise, is_settled
from regretproof.prover.wide.theories.rounds.steps import (
    ROUTINE,
    applied,
    by_arithmetic,
    by_logic,
    chained,
    exactly,
    has_rounds,
    letter,
    remembered,
    rewritten,
    supposed,
)

_MAX_POWER = 4  # that is multiplied out
_MAX_UNFOLDINGS = 3
_MEAN_OF_A_SUM = Rule("E(sum(A[t] for t in m..n)) = sum(E(A[t]) for t in m..n)")
_COMPOUND = ("+", "-", "neg", "*", "/", "sum", "if", "exp")


class Spreading:
    """A mean as a combination of the means of products that cannot be taken apart. It is only a guess."""

    def __init__(self, mean: Term) -> None:
        self._mean = mean

    def is_fixed(self, knowledge: Knowledge, term: Term) -> bool:
        return not term.random or (self._mean.op == "E-given" and is_settled(knowledge, term, self._mean.args[1]))

    def of(self, knowledge: Knowledge, *factors: Term) -> Term:
        knowledge.search.session.tick()
        for place, factor in enumerate(factors):
            rest = (*factors[:place], *factors[place + 1 :])
            if self.is_fixed(knowledge, factor):
                return factor * self.of(knowledge, *rest) if rest else factor
            if (result := self._opened(knowledge, factor, rest)) is not None:
                return result
        powers = [factor if count == 1 else factor**count for factor, count in Counter(factors).items()]
        return self._mean.with_args((reduce(Term.__mul__, powers), *self._mean.args[1:]))

    def _opened(self, knowledge: Knowledge, factor: Term, rest: Sequence[Term]) -> Term | None:
        mean = partial(self.of, knowledge)
        match factor.op, factor.args:
            case "+" | "-" | "neg", parts:
                return app(factor.op, *[mean(part, *rest) for part in parts])
            case "*", parts:
                return mean(*parts, *rest)
            case "/", (top, bottom) if top is not ONE:
                return mean(top, *rest) / bottom if self.is_fixed(knowledge, bottom) else mean(top, ONE / bottom, *rest)
            case "^", (base, power) if power.op == "num" and power.integer and 2 <= power.value <= _MAX_POWER:
                if base.op == "norm" and power.value == 2 and base.args[0].op in _COMPOUND:
                    return mean(app("dot", base.args[0], base.args[0]), *rest)
                # The square of a sum over rounds is left whole, since its terms are settled at different times.
                is_open = base.op in _COMPOUND and base.op not in ("sum", "if")
                return mean(*[base] * int(power.value), *rest) if is_open else None
            case "sum", (index, first, last, _) if not (first.random or last.random or _stays_whole(factor, rest)):
                taken = self._mean.free.union(*[each.free for each in rest])
                if index.name in taken:
                    new = var(fresh(index.name, taken | factor.body.free), integer=True)
                    factor = app("sum", new, first, last, factor.body.replacing(index, new))
                inside, factor = inside_of(knowledge, factor)
                return factor.with_body(self.of(inside, factor.body, *rest))
            case "if", (test, then, otherwise) if self.is_fixed(knowledge, test):
                return app("if", test, mean(then, *rest), mean(otherwise, *rest))
            case "exp", (exponent,):
                fixed, free = list[Term](), list[Term]()
                for part in summands(exponent):
                    (fixed if self.is_fixed(knowledge, part) else free).append(part)
                if fixed and free:
                    return mean(*[app("exp", reduce(Term.__add__, parts)) for parts in (fixed, free)], *rest)
            case "dot", (one, other):
                return self._inner_product(knowledge, one, other, rest)
        return None

    def _inner_product(self, knowledge: Knowledge, one: Term, other: Term, rest: Sequence[Term]) -> Term | None:
        for a, b in ((one, other), (other, one)):
            if self.is_fixed(knowledge, a):
                if not rest:
                    return app("dot", a, self.of(knowledge, b))
            elif a.op in ("+", "-", "neg"):
                return app(a.op, *[self.of(knowledge, app("dot", part, b), *rest) for part in a.args])
            elif a.op in ("*", "/"):
                vector, scale = a.args if a.args[0].dimension else a.args[::-1]
                return self.of(knowledge, scale if a.op == "*" else ONE / scale, app("dot", vector, b), *rest)
        return self.of(knowledge, app("norm", one) ** 2, *rest) if one is other and one.op not in _COMPOUND else None


def _stays_whole(total: Term, rest: Sequence[Term]) -> bool:
    """A sum over rounds is not shared out over another, nor over news that comes after all its rounds."""
    later = [
        part for part in subterms(*rest) if part.drawn and part.args and is_same_round(part.args[0], total.last + 1)
    ]
    return total in rest or bool(later)


def summands(term: Term) -> list[Term]:
    """Terms that add up to it. A factor or a divisor that is not a sum is shared out."""
    match term.op, term.args:
        case "+", (a, b):
            return [*summands(a), *summands(b)]
        case "-", (a, b):
            return [*summands(a), *[-part for part in summands(b)]]
        case "neg", (a,):
            return [-part for part in summands(a)]
        case "*", (a, b) if term.random:
            return [x * y for x in (summands(a) if a.random else [a]) for y in (summands(b) if b.random else [b])]
        case "/", (a, b) if a.random:
            return [part / b for part in summands(a)]
    return [term]


def spread(knowledge: Knowledge, mean: Term) -> Theorem | None:
    """Linearity, with settled factors for constants."""
    term = mean.args[0]
    if mean.op == "E" and term.op == "sum" and term.sort is ONE.sort and not (term.first.wide or term.last.wide):
        whole = _MEAN_OF_A_SUM.apply(knowledge, A=Lambda((term.index,), term.body), m=term.first, n=term.last)
        if whole and whole.claim.args[0] is not mean:  # its bound letter differs
            whole = by_logic(knowledge, app("=", mean, term.with_body(app("E", term.body))), whole, effort=0)
        return whole and chained(
            knowledge, whole, rewritten(knowledge, whole.claim.args[1], lambda part: part.op == "E", spread)
        )
    result = Spreading(mean).of(knowledge, term)
    if result is mean:
        return None
    goal = app("=", mean, result)
    if mean.op == "E":
        return by_logic(knowledge, goal, effort=ROUTINE)
    return frozen_proof(
        knowledge,
        goal,
        mean.args[1],
        existence_in(knowledge, goal),
        lambda inside, frozen: inside.core(frozen, ROUTINE),
    )


def existence_in(knowledge: Knowledge, goal: Term) -> list[Theorem]:
    """That the goal's conditional means exist, where that has to be shown and can be."""
    if knowledge.finite:
        return []
    means = [each for each in occurrences(goal) if each.term.op in ("E-given", "Var-given")]
    proofs = [knowledge.for_each(ranges, app("exists", term), condition) for term, ranges in means]
    return [proof for proof in proofs if proof]


def is_described(knowledge: Knowledge, name: str) -> bool:
    """Whether a hypothesis says something of the name's law, so that its equation is better left alone."""
    means = [part for clause in clauses(knowledge, "=", "<=", ">=", "<", ">", "all") for part in subterms(clause.body)]
    described = [part for part in means if part.op in CONDITIONALS] + [
        each.body for each in clauses(knowledge, "fresh")
    ]
    return any(name in each.args[0].free for each in described)


def definition(knowledge: Knowledge, name: Term) -> Theorem | None:
    """That a random name equals what a clause sets it to."""
    for clause in [] if any(index.random for index in name.args) else equations(knowledge, name.name):
        head, value = clause.body.args
        if (head.op, name.op) == ("at", "vec"):
            return by_logic(knowledge, app("=", name, entrywise(name)))
        values = aligned(head, name, clause.names)
        fits = head.op == name.op and values.keys() >= clause.names
        theorem = instance(knowledge, clause, values) if fits else None
        if theorem and all(map(is_same_round, theorem.claim.args[0].args, name.args)):
            return exactly(knowledge, app("=", name, theorem.claim.args[1]), theorem)
    return None


def last_term_apart(knowledge: Knowledge, total: Term) -> Theorem | None:
    shorter = app(total.op, total.index, total.first, normal(total.last - 1), total.body)
    last = total.body.replacing(total.index, total.last)
    goal = app("=", total, shorter + last if total.op == "sum" else shorter * last)
    return by_logic(knowledge, goal, by_arithmetic(knowledge, app("<=", *total.ends)), effort=ROUTINE)


def opened(knowledge: Knowledge, mean: Term, times: int = _MAX_UNFOLDINGS) -> Theorem | None:
    """A conditional mean in which names that are not settled are unfolded, and a sum has its unsettled term apart."""
    rounds = mean.args[1]

    def step(inside: Knowledge, part: Term) -> Theorem | None:
        if is_settled(inside, part, rounds):
            return None
        if part.drawn:
            return definition(inside, part)
        shorter = app(part.op, part.index, part.first, normal(part.last - 1), part.body)
        return last_term_apart(inside, part) if is_settled(inside, shorter, rounds) else None

    def wanted(part: Term) -> bool:
        if part.drawn:
            return bool(equations(knowledge, part.name)) and not is_described(knowledge, part.name)
        return part.op in ("sum", "prod") and part.random and not (part.first.wide or part.last.wide)

    theorem = rewritten(knowledge, mean, wanted, step)
    if theorem is None or times == 1:
        return theorem
    return chained(knowledge, theorem, opened(knowledge, theorem.claim.args[1], times - 1))


def by_the_draw(knowledge: Knowledge, mean: Term) -> Theorem | None:
    term, rounds = mean.args
    for clause in clauses(knowledge, "draw"):
        for action in (part for part in subterms(term) if part.drawn and part.name == clause.body.args[0].name):
            values = aligned(clause.body.args[0], action, clause.names)
            if values.keys() < clause.names or not is_same_round(substitute(clause.body.args[2], values) - 1, rounds):
                continue
            if draw := instance(knowledge, clause, values):
                arm = var(fresh("a", mean.free | draw.claim.free | bound_names(term)), integer=True)
                at_the_arm = swapped(term, {action: arm})
                rule = law("draw-mean", draw.claim, arm, at_the_arm)
                if theorem := applied(knowledge.knowing([draw]), rule, "=", condition):
                    return exactly(knowledge, app("=", mean, transform(theorem.claim.args[1], _as_a_name)), theorem)
    return None


def _as_a_name(term: Term) -> Term:
    """An entry of a named vector, as the user would write it."""
    if term.op != "entry" or term.args[0].op != "vec":
        return term
    vector, index = term.args
    return at(vector.name, *vector.indices, index, drawn=vector.drawn)


def by_freshness(knowledge: Knowledge, mean: Term) -> Theorem | None:
    """The mean of what is fresh later is its plain mean."""
    term, rounds = mean.args
    names = {part.name for part in subterms(term) if part.drawn}
    for clause in clauses(knowledge, "fresh"):
        if names == {clause.body.args[0].name} and not has_rounds(term):
            declaration = stated(knowledge, clause)
            plain = app("E", term)
            value = letter("mean'", plain, (), drawn=False)
            kept = supposed(knowledge, app("=", plain, value))
            # The formula is assumed once to be kept, and concluded once to be conditioned.
            theorem = conditioned(kept, PLACE, (), declaration.claim if declaration else TRUE, [kept.claim])
            theorem = put(theorem, {value.name: plain, PLACE.name: rounds})
            same = knowledge.prove(app("=", plain, plain), 1)
            if result := discharged(knowledge.knowing([declaration, same]), theorem):
                return exactly(knowledge, app("=", mean, plain), result)
    return None


def as_given(knowledge: Knowledge, mean: Term) -> Theorem | None:
    """Its value by a hypothesis."""
    for clause in clauses(knowledge, "="):
        for place, pattern in enumerate(clause.body.args):
            values = matched(pattern, mean, clause.names) if pattern.op in ("E-given", "Pr-given") else None
            if values is None or pattern.dimension is not mean.dimension:
                continue
            side, value = substitute(pattern, values), substitute(clause.body.args[1 - place], values)
            is_now = is_same_round(side.args[1], mean.args[1]) and not has_rounds(value)
            if is_now and by_logic(knowledge, app("=", mean, side), effort=0):
                return by_logic(knowledge, app("=", mean, value), instance(knowledge, clause, values))
    return None


def _simple_value(knowledge: Knowledge, mean: Term) -> Theorem | None:
    for method in (as_given, by_the_draw, by_freshness):
        with suppress(*MISFITS):
            if theorem := method(knowledge, mean):
                return theorem
    return None


def worked_out(knowledge: Knowledge, mean: Term) -> Theorem | None:
    """That a conditional expectation equals a term in which as much is worked out as can be, if any can."""

    def find() -> Theorem | None:
        if theorem := as_given(knowledge, mean):
            return theorem
        unfolded = opened(knowledge, mean)
        current = unfolded.claim.args[1] if unfolded else mean
        if value := _simple_value(knowledge, current):
            return chained(knowledge, unfolded, value)
        if (parts := spread(knowledge, current)) is None:
            return unfolded

        def is_its_own(part: Term) -> bool:
            return part.op == "E-given" and part.args[1] is mean.args[1]

        values = rewritten(knowledge, parts.claim.args[1], is_its_own, _simple_value)
        return chained(knowledge, chained(knowledge, unfolded, parts), values)

    return remembered(knowledge, ("worked out", mean), find)


def as_expectations(knowledge: Knowledge, average: Term) -> Theorem | None:
    """A chance or a variance in terms of means."""
    term, *given = average.args
    op = "E-given" if given else "E"
    if average.op.startswith("Pr"):
        value = app(op, indicator(term), *given)
    else:
        value = app(op, term**2, *given) - app(op, term, *given) ** 2
    return by_logic(knowledge, app("=", average, value))


def inside_a_sum(term: Term, index: Term) -> tuple[Range, Term] | None:
    """A multiple of a sum, as its range and a summand."""
    if term.op == "sum" and not (term.first.wide or term.last.wide):
        return (index, *term.ends), term.body.replacing(term.index, index)
    for place, arg in enumerate(term.args if term.op in ("*", "neg") else term.args[:1] if term.op == "/" else ()):
        if (arg.random or not term.random) and (found := inside_a_sum(arg, index)):
            return found[0], term.with_args((*term.args[:place], found[1], *term.args[place + 1 :]))
    return None
