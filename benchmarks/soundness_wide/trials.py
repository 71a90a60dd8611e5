"""Random trials of the trusted code, with no search in front of it. Each says whether it found anything to check."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import wraps
from random import Random

from regretproof.errors import InputError
from regretproof.logic.normal import TooLargeError
from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import ONE, Lambda, SortError, Term, app, at, subterms, var, within
from regretproof.logic.wide_operators import ORDERS, WIDE_OPERATORS
from regretproof.prover.kernel import rules as core
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import RuleError, Theorem
from regretproof.prover.kernel.wide import rules
from regretproof.prover.kernel.wide.conditioning import conditioned
from regretproof.prover.kernel.wide.laws import LAWS
from regretproof.prover.kernel.wide.lemmas import on_every_space
from regretproof.prover.kernel.wide.lowering import FINITE, LoweringError, check_agreement, lowered
from soundness_wide.judging import (
    definitions_stand,
    domain_stands,
    formula_stands,
    lowering_stands,
    substitution_stands,
)
from soundness_wide.laws import SHAPES
from soundness_wide.terms import Maker

Trial = Callable[[Random], bool]

TRIALS: list[Trial] = []
REFUSALS = (InputError, TooLargeError, SortError, RuleError, LoweringError)
MAX_POOLED = 150  # nodes of a theorem that later rules may take as a premise
ILL_SHAPED_CHANCE = 0.2
MODELS = 4
OPERATOR_NAMES = sorted({*OPERATORS, *WIDE_OPERATORS} - {*ORDERS, "eventually", "growth"})


def trial(run: Callable[[Random], Iterator[bool]]) -> Trial:
    @wraps(run)
    def checked(random: Random) -> bool:
        any_checked = False
        with suppress(*REFUSALS):
            for was_checked in run(random):
                any_checked |= was_checked
        return any_checked

    TRIALS.append(checked)
    return checked


def holds(theorem: Theorem, random: Random, count: int = MODELS) -> bool:
    """Whether some model met its hypotheses and conditions. Raises if its claim was false in one."""
    return formula_stands(random, tuple(sorted(theorem.hypotheses, key=str)), theorem.claim, count)


# Laws


def _damaged(term: Term, make: Maker) -> Term:
    """The term with one part or one operator replaced."""
    roll = make.random.random()
    if roll < 0.25 and term.args and not term.name:
        for op in make.random.sample(OPERATOR_NAMES, len(OPERATOR_NAMES)):
            with suppress(SortError):
                return Term(op, term.args)
    if not term.args or roll < 0.5:
        like = [each for _ in range(6) if (each := make.anything()).sort is term.sort]
        return make.pick(like or [make.anything()])
    place = make.random.randrange(len(term.args))
    return term.with_args([*term.args[:place], _damaged(term.args[place], make), *term.args[place + 1 :]])


def law_instance(name: str, make: Maker) -> Theorem:
    terms = list(SHAPES[name](make))
    if not terms or make.random.random() > ILL_SHAPED_CHANCE:
        return rules.law(name, *terms)
    place = make.random.randrange(len(terms))
    terms[place] = _damaged(terms[place], make)
    try:
        return rules.law(name, *terms)
    except (AttributeError, IndexError, ValueError) as error:  # no theorem comes of it, which is all that matters
        raise RuleError(str(error)) from None


def try_law(name: str, random: Random) -> bool:
    with suppress(*REFUSALS):
        return holds(law_instance(name, Maker(random)), random)
    return False


# Lowering


@trial
def lowering(random: Random) -> Iterator[bool]:
    """A term is compared with a name that has been set to its value, so that any difference shows."""
    make = Maker(random)
    term = random.choice([make.number, make.number, make.vector])(random.choice([1, 2, 2, 3]))
    probe = Term(*(("var", ()) if term.dimension is None else ("vec", (make.size,))), "value", drawn=term.random)
    for formula in (app("=", probe, term), make.formula(random.choice([1, 2, 3]))):
        result = lowered(formula, True)
        yield lowering_stands(random, formula, result.formula, result.facts, tuple(result.names.items()))


@trial
def needs(random: Random) -> Iterator[bool]:
    """A step of linear algebra is lifted with no word that the space is finite. What it needs must make it true."""
    make = Maker(random, chance=0.6, points=False)
    index, inner = make.variable(), random.choice([0, 0, 1])
    a, b = make.number(inner, (index,)), make.number(inner, (index,))
    mean = random.choice([lambda x: app("E", x), lambda x: app("E-given", x, 1)])
    sides = random.choice([(mean(a + b), mean(a) + mean(b)), (app("Var", a), app("E", a**2) - app("E", a) ** 2)])
    op, ends, whole, place = random.choice(["sum", "bigmax"]), make.ends(), make.set(0), make.index()
    around = random.choice(
        [
            lambda x: x,
            lambda x: app(op, index, *ends, x),
            lambda x: app("sum-over", index, whole, x),
            lambda x: app("entry", app("vector", index, app("span", 1, make.size), x), place),
        ]
    )
    goal = app("=", *map(around, sides))
    yield formula_stands(random, lowered(goal, False).needs, goal, 2 * MODELS)


@trial
def domains(random: Random) -> Iterator[bool]:
    formula = Maker(random).formula(3)
    yield domain_stands(random, formula, defined(formula))


# Rules


def _replacement(make: Maker) -> dict[str, Term | Lambda]:
    depth, index, is_vector = make.pick([0, 0, 1]), make.variable(), make.random.random() < 0.5
    options: list[Callable[[], dict[str, Term | Lambda]]] = [
        lambda: {make.pick("xyc"): make.number(depth)},
        lambda: {make.pick("XY"): make.number(depth)},
        lambda: {make.pick("ntkJd"): make.integer(depth)},
        lambda: {make.pick("uvU"): make.vector(depth)},
        lambda: {make.pick("aZuW"): Lambda((index,), make.number(depth, (index,)))},
        lambda: {make.pick("gG"): Lambda((index,), make.vector(depth, (index,)))},
        lambda: {make.pick("fh"): make.pick([make.function(), make.formula_function(is_vector)])},
        lambda: {"K": make.region(True, depth)},
        lambda: {make.pick("SRxcZ"): make.anything()},
    ]
    return make.pick(options)() | (make.pick(options)() if make.random.random() < 0.3 else {})


def _lifted(goal: Term, premises: list[Theorem]) -> Theorem | None:
    finite = any(premise.claim is FINITE for premise in premises)
    wanted, *known = parts = [lowered(formula, finite) for formula in [goal, *[each.claim for each in premises]]]
    check_agreement(parts)
    given = [core.assume(formula) for formula in [*[each.formula for each in known], *wanted.facts]]
    proof = core.deduce(wanted.formula, given, "linear", 3_000)
    return proof and rules.lift(goal, proof, *premises)


def _about(theorem: Theorem, make: Maker) -> dict[str, Term | Lambda]:
    """A replacement that changes the theorem, if one is found soon."""
    for _ in range(6):
        if not theorem.claim.free.isdisjoint(values := _replacement(make)):
            break
    return values


def _definition(make: Maker) -> Term:
    index, point, depth = make.variable(), make.point_variable(make.random.random() < 0.5), make.pick([0, 1])
    function = app("call", Term("fn", (), "f"), point)
    options = [
        lambda: app("=", make.pick([var("c"), var("X", drawn=True), var("k", True)]), make.number(depth)),
        lambda: app("=", make.point_variable(True), make.vector(depth)),
        lambda: app("=", make.set(0), make.set(depth)),
        lambda: app("forall", index, 1, 2, app("=", at("Z", index, drawn=True), make.number(depth, (index,)))),
        lambda: app("all", point, make.everywhere(bool(point.dimension)), app("=", function, make.number(1, (point,)))),
        lambda: make.draw(make.round()),
    ]
    return make.pick(options)()


@trial
def inferences(random: Random) -> Iterator[bool]:
    """Apply rules blindly. Names are bound, free, random and constant by turns."""
    make = Maker(random)
    index, ends = make.variable(), make.ends()
    pool = [rules.suppose(formula) for formula in (make.formula(2), make.formula(1, (index,)), within(index, *ends))]
    with suppress(*REFUSALS):
        pool.append(law_instance(random.choice(sorted(LAWS)), Maker(random)))

    def some() -> Theorem:
        return random.choice([*pool, *pool[3:], pool[-1]])

    def assumed(theorem: Theorem) -> Term:
        return random.choice([*sorted(theorem.hypotheses, key=str), some().claim])

    def forgotten() -> Theorem:
        clause = _definition(make)
        theorem = random.choice([rules.suppose(clause), some()])
        return rules.forget_wide(theorem, [random.choice([clause, assumed(theorem)])])

    def ranged() -> Theorem | None:
        theorem = some()
        inner = _lifted(app("implies", within(index, *ends), theorem.claim), [theorem, rules.suppose(FINITE)])
        return inner and rules.for_every(index, *ends, inner)

    def guessed() -> Theorem | None:
        premises = [some(), some(), rules.suppose(FINITE)][: random.choice([1, 2, 3])]
        parts = [part for part in subterms(*[each.claim for each in premises]) if part.sort.name == "FORMULA"]
        return _lifted(random.choice(parts), premises)

    steps: list[Callable[[], Theorem | None]] = [
        lambda: rules.withdraw(assumed(theorem := some()), theorem),
        lambda: rules.detach(
            theorem := some(), some(), *map(rules.suppose, theorem.claim.args[:1] * (random.random() < 0.5))
        ),
        lambda: rules.put(theorem := some(), _about(theorem, make)),
        lambda: rules.put(theorem := some(), _about(theorem, make)),
        lambda: rules.for_every(index, *ends, rules.withdraw(within(index, *ends), some())),
        ranged,
        guessed,
        forgotten,
    ]
    for _ in range(5):
        with suppress(*REFUSALS):
            if (theorem := random.choice(steps)()) and theorem.claim.size < MAX_POOLED:
                pool.append(theorem)
                yield holds(theorem, random, 2)


def _truth_about(make: Maker) -> Theorem:
    """A theorem without rounds that is not empty, so that a wrong use of it shows. It is lifted from the core."""
    x, c, index = (
        make.pick([make.random_name(), var("X", drawn=True)]),
        make.pick([var("c"), at("a", make.index())]),
        make.variable(),
    )
    mean = app("E", x)
    options = [
        ([], app("=", app("E", c * x), c * mean)),
        ([], app("=", app("E", c), c)),
        ([app("=", mean, 0)], app("=", app("E", c * x), 0)),
        ([app("=", mean, c)], app("=", app("E", x + x), c + c)),
        (
            [app("forall", index, 1, 2, app("=", at("a", index), 0))],
            app("=", app("E", at("a", index - index + 1)), at("a", index - index + 1)),
        ),
        ([], app("implies", app("surely", app(">=", x, c)), app("surely", app(">=", x, c)))),
        ([app("=", mean, 0)], app("or", app("=", mean, 0), make.formula(1))),
    ]
    hypotheses, claim = make.pick(options)
    theorem = _lifted(claim, [*map(rules.suppose, [*hypotheses, FINITE])])
    if theorem is None:
        raise RuleError("linear arithmetic was not enough")
    return theorem


@trial
def conditioning(random: Random) -> Iterator[bool]:
    make = Maker(random, chance=0.5, points=False)
    index = make.variable()
    theorem = random.choice(
        [
            *[lambda: _truth_about(make)] * 4,
            lambda: rules.suppose(make.formula(2)),
            lambda: law_instance(random.choice(["independence", "convex Jensen", "linear growth", "tower"]), make),
        ]
    )()
    names = [name for name in "caxtk" if random.random() < 0.4]
    kept = [each for each in sorted(theorem.hypotheses - {FINITE}, key=str) if random.random() < 0.5]
    each_round = app(
        "forall",
        index,
        1,
        3,
        app("fresh", at(make.pick("ZW"), index, drawn=True), make.pick([index, index, make.round()])),
    )
    fresh = random.choice(
        [app("fresh", var("X", drawn=True), make.round()), app("fresh", make.random_name(), 2), each_round]
    )
    yield holds(conditioned(theorem, make.round(), names, fresh, kept), random, 2 * MODELS)


@trial
def lemmas(random: Random) -> Iterator[bool]:
    """The rare faces of the models make expectations fail to exist, where a lemma for finite spaces would use them."""
    theorem = _truth_about(Maker(random, chance=0.5, points=False))
    givens = sorted(theorem.hypotheses, key=str)
    whole = rules.suppose(app("and", *givens))
    for given in givens:
        theorem = rules.detach(rules.withdraw(given, theorem), whole)
    yield holds(on_every_space(rules.withdraw(whole.claim, theorem)), random, 2 * MODELS)


@trial
def definitions(random: Random) -> Iterator[bool]:
    make = Maker(random)
    clauses = tuple(_definition(make) for _ in range(random.choice([1, 1, 2])))
    rules.forget_wide(core.same(ONE), clauses)
    yield definitions_stand(random, clauses)


@trial
def substitutions(random: Random) -> Iterator[bool]:
    make = Maker(random)
    pairs = [(var("x"), make.number(1)), (make.variable(), make.index()), (make.point_variable(True), make.vector(1))]
    term, (name, value) = make.number(3), random.choice(pairs)
    yield substitution_stands(random, term, name.name, value, term.replacing(name, value))
