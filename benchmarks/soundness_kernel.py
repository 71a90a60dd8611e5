"""Random trials of the trusted code with no search in front of it. Each says whether it found anything to check."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import wraps
from random import Random

from flint import ctx, fmpq
from soundness_claims import INTS, Writer
from soundness_oracle import PRECISION, Undefined, Unsolvable, Unsure, World, WrongVerdict, ball, compare

from regretproof.errors import InputError
from regretproof.language.plain.parser import parse_formula, parse_statement, parse_term
from regretproof.logic.normal import TooLargeError, normal
from regretproof.logic.operators import FORMULA, OPERATORS, Operator
from regretproof.logic.terms import Lambda, SortError, Term, app, at, num, substitute, var, within
from regretproof.prover.kernel import rules
from regretproof.prover.kernel.axioms import AXIOMS
from regretproof.prover.kernel.calculus import NotSmoothError, derivative, regular
from regretproof.prover.kernel.definitions import check_definitions
from regretproof.prover.kernel.domain import defined
from regretproof.prover.numeric import reals, symbolic
from regretproof.prover.numeric.exact import Exact, NotSureError, UndefinedError

Trial = Callable[[Random], bool]

TRIALS: list[Trial] = []
METHODS = ["linear", "nonlinear", "algebraic", "integer"]
REFUSALS = (InputError, TooLargeError, NotSmoothError, SortError, rules.RuleError)
MAX_POOLED = 400  # nodes of a theorem that later rules may take as a premise
X, Y = var("x"), var("y")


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


def specimen(entry: Operator) -> Term:
    """The operator applied to x, y and z, or for a binder to a body in x over a range that ends at floor(y)."""
    index = var("j", integer=True)
    leaves = {"num": num(Fraction(3, 2)), "var": X, "at": at("A", num(1))}
    if entry.name in leaves:
        return leaves[entry.name]
    sorts = entry.sorts(max(len(entry.takes), 3)) or entry.takes
    numbers = [index, num(1), app("floor", Y), (index - X) ** 2] if entry.binds else [X, Y, var("z")]
    args = [app(">", number, 0) if sort is FORMULA else number for number, sort in zip(numbers, sorts, strict=False)]
    return app(entry.name, *args)


def require_every_operator() -> None:
    """Raises if the second evaluator lacks an operator of the table, whose cases it could then not check."""
    for entry in OPERATORS.values():
        world = World(Random(0), total=True)
        evaluate = world.truth if entry.gives is FORMULA else world.value
        with suppress(Unsure):
            evaluate(specimen(entry))


def _worlds(random: Random, count: int) -> Iterator[World]:
    seeded = Random(random.getrandbits(32))  # one draw, however many points there are
    return (World(seeded, total=True) for _ in range(count))


def holds(theorem: rules.Theorem, random: Random, points: int = 12) -> bool:
    """Whether some point met the hypotheses. Raises if the claim was false at one."""
    met = False
    for world in _worlds(random, points):
        with suppress(Unsure):
            if all(map(world.truth, sorted(theorem.hypotheses, key=str))):
                if not world.truth(theorem.claim):
                    raise WrongVerdict(f"{theorem.rule}: {set(theorem.hypotheses)} {theorem} fails at {world.inputs}")
                met = True
    return met


def _term(random: Random, depth: int, *indices: str) -> Term:
    return parse_term(Writer(random).real(depth, indices), INTS + indices)


def _integer(random: Random) -> Term:
    return parse_term(Writer(random).integer(random.choice([0, 0, 1]), ("j",)), (*INTS, "j"))


def _formula(random: Random, depth: int, *indices: str) -> Term:
    return parse_formula(Writer(random).formula(depth, indices), INTS + indices)


def _shuffled(term: Term, random: Random) -> Term:
    args = [_shuffled(a, random) for a in term.args]
    return term.with_args(args[::-1] if term.op in ("+", "*", "max") and random.random() < 0.7 else args)


@trial
def normal_forms(random: Random) -> Iterator[bool]:
    a, b = _term(random, random.randrange(4)), _term(random, random.randrange(3))
    twice = a * b + _shuffled(a * b, random)  # so that like terms meet
    for term in (a, b / twice, _formula(random, 3)):
        yield holds(rules.same(term), random, 6)


@trial
def domains(random: Random) -> Iterator[bool]:
    formula = _formula(random, 4)
    for world in _worlds(random, 8):
        with suppress(Unsure):
            predicted, world.total = world.truth(defined(formula)), False
            try:
                world.truth(formula)
            except Undefined:
                predicted = not predicted
            if not predicted:
                raise WrongVerdict(f"the domain of {formula} is wrong at {world.inputs}")
            yield True


@trial
def derivatives(random: Random) -> Iterator[bool]:
    """Compare with a difference quotient over a step far smaller than any feature of these terms."""
    term, step = normal(_term(random, 2) * X + _term(random, 3)), Fraction(1, 2**100)
    slope = derivative(term, X)
    for world in _worlds(random, 6):
        with suppress(Unsure), ctx.workprec(PRECISION):
            if world.truth(regular(term, X, smooth=True)):
                claimed, here = ball(world.value(slope)), ball(world.value(term))
                world.inputs["x", ()] = world.value(X) + step
                quotient = (ball(world.value(term)) - here) / ball(step)
                if abs(claimed) < 1e9 and abs(quotient - claimed) > (1 + abs(claimed)) * 1e-9:
                    raise WrongVerdict(f"the derivative of {term} is not {slope} at {world.inputs}")
                yield True


@trial
def boxes(random: Random) -> Iterator[bool]:
    """Ask for a bound that a point of the box just breaks, and for one with room to spare."""
    term = _term(random, 3)
    term = substitute(term, {"z": X * Y})
    lows = [Fraction(random.randint(-8, 8), 4) for _ in range(2)]
    box = {x: (low, low + Fraction(random.randrange(9), 4)) for x, low in zip((X, Y), lows, strict=True)}
    point = {x.name: low + (high - low) * Fraction(random.randrange(9), 8) for x, (low, high) in box.items()}
    with suppress(Unsure), ctx.workprec(PRECISION):
        value = World(None, point=point, total=True).value(term)
        if abs(ball(value)) < 1e9:
            above = value if isinstance(value, Fraction) else Fraction(float(value)) + Fraction(1, 10**5)
            if compare(value, above) <= 0 and rules.on_box(term - above, box, 30):
                raise WrongVerdict(f"{term} is not above {above} at {point}")
            yield rules.on_box(term - above + 50, box, 30) is not None


@trial
def deductions(random: Random) -> Iterator[bool]:
    statement = parse_statement(*Writer(random).claim(), INTS)
    premises = [rules.assume(hypothesis) for hypothesis in statement.hypotheses]
    theorem = rules.deduce(statement.claim, premises, random.choice(METHODS), 20_000)
    yield theorem is not None and holds(theorem, random, 30)


def _instance(random: Random) -> rules.Theorem:
    name = random.choice(sorted(AXIOMS))
    indices = ("i", "j") if name == "sum-swap" else (random.choice("jn"),)
    body = Lambda(tuple(var(index, integer=True) for index in indices), _term(random, random.randrange(3), *indices))
    values = {x: _term(random, random.randrange(2)) for x in "xyz"} | {k: _integer(random) for k in "abcdk"}
    return rules.axiom(name, f=body, **values)


@trial
def axioms(random: Random) -> Iterator[bool]:
    yield holds(_instance(random), random)


@trial
def inferences(random: Random) -> Iterator[bool]:
    """Apply rules blindly. Names are bound, free, integer and real by turns."""
    pool = [_instance(random), rules.assume(_formula(random, 2, "j")), rules.same(_term(random, 2, "j"))]
    first, last, index = _integer(random), _integer(random), var(random.choice("jjnx"), random.random() < 0.8)
    pool += [rules.assume(within(index, first, last)), rules.assume(app("=", index, _term(random, 1)))]

    def some() -> rules.Theorem:
        return random.choice(pool)

    def mean_value() -> rules.Theorem | None:
        f, relation = normal(_term(random, 2) + X), random.choice([">", ">="])
        condition = rules.slope_condition(f, X, first, last, relation)
        slope = rules.deduce(condition, [some()], "nonlinear", 5_000)
        return slope and rules.increasing(f, X, first, last, relation, slope)

    steps: list[Callable[[], rules.Theorem | None]] = [
        lambda: rules.discharge(some().claim, some()),
        lambda: rules.apply(some(), some(), some()),
        lambda: rules.instantiate(some(), {random.choice("jnxy"): random.choice([_term(random, 1, "j"), last])}),
        lambda: rules.generalise(index, first, last, some()),
        lambda: rules.specialise(some(), random.choice([_integer(random), _term(random, 0)])),
        lambda: rules.induction(app("forall", index, first, last, some().claim)),
        lambda: rules.rewrite(
            rules.same(shape := _term(random, 2, "j")), shape, [some(), some()][random.randrange(2) :]
        ),
        lambda: rules.termwise(random.choice(["sum", "prod", "argmax", "bigmax", "forall"]), some()),
        lambda: rules.deduce(_formula(random, 1, "j"), [some(), some()], random.choice(METHODS), 5_000),
        lambda: rules.forget(some(), [some().claim]),
        mean_value,
    ]
    for _ in range(12):
        with suppress(*REFUSALS):
            if (theorem := random.choice(steps)()) and theorem.claim.size < MAX_POOLED:
                pool.append(theorem)
                yield holds(theorem, random, 6)


@trial
def exact_values(random: Random) -> Iterator[bool]:
    """The refuter's evaluator: its domains, its values, and the symbolic forms by which it settles ties."""
    term = _term(random, 4)
    for world in _worlds(random, 4):
        world.total = False
        exact = Exact(lambda name, indices, world=world: world.inputs.get((name, indices)))
        with suppress(Unsure, NotSureError), ctx.workprec(reals.PRECISION):
            wanted = found = None
            with suppress(Undefined):
                wanted = ball(world.value(term))
            with suppress(UndefinedError):
                found = exact.value(term)
            if (wanted is None) != (found is None) or (found is not None and not wanted.overlaps(reals.ball(found))):
                raise WrongVerdict(f"{term} is {wanted}, not {found}, at {world.inputs}")
            for side in (-1, 1) if isinstance(found, reals.Real) and abs(wanted) < 1e6 else ():
                near = fmpq(round(float(wanted) * 10**6) + side, 10**6)
                if symbolic.sign(symbolic.subtract(symbolic.constant(near), found.form)) != side:
                    raise WrongVerdict(f"the form of {term} is not {wanted} at {world.inputs}")
            yield True


def _clause(random: Random) -> str:
    """Each clause adds 1 to what it reads, so that a cycle has no solution."""
    choice = random.choice
    indices = ["t", "t", "t - 1", "t - 1", "t + 1", "t - 2", "0", "1", "n", "2 * t", "n - t"]
    reads = [f"{choice('WU')}[{choice(indices)}]"] * 3 + ["c", "x", "t", f"A[floor(W[{choice(indices)}])]"]
    inner = f"{choice('WU')}[{choice(['s', 's - 1', 's + 1', 't - s', 't'])}]"
    reads += [f"{choice(['sum', 'max'])}({inner} for s in {choice(indices)}..{choice(indices)})"] * 2
    head = choice(["c", "W[0]", "W[1]", *[f"{choice('WU')}[{choice(indices)}]"] * 5])
    scope = f" for t in {choice(['0', '1', '1', '2', 'm'])}..{choice(['n', 'n', '3', 'floor(c)', 'floor(W[0])'])}"
    equation = f"{head} = {random.randint(1, 9)} + {choice(reads)}"
    return equation + scope if "t" in head or random.random() < 0.1 else equation


@trial
def definitions(random: Random) -> Iterator[bool]:
    clauses = [parse_formula(_clause(random), (*INTS, "t")) for _ in range(random.choice([1, 2, 2, 3]))]
    check_definitions(clauses)
    for world in _worlds(random, 6):
        world.definitions = clauses
        try:
            world.check_definitions()
        except Unsolvable:
            raise WrongVerdict(f"{clauses} were accepted, but have no solution at {world.inputs}") from None
        except Unsure:
            continue
        yield True
