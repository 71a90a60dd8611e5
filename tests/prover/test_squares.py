"""Sums of squares. Most tests call that move alone, with no library and no clock."""

import math

import pytest
from flint import fmpq_mpoly_ctx

from regretproof.language.plain.parser import parse_statement
from regretproof.logic.normal import normal
from regretproof.prover.kernel.rules import RuleError, assume, conclude, givens
from regretproof.prover.search.derived_rules import right
from regretproof.prover.search.driver import ROUNDS, Driver, account
from regretproof.prover.search.engine.assumptions import knowing
from regretproof.prover.search.engine.context import Context, Procedures
from regretproof.prover.search.engine.goals import Goal
from regretproof.prover.search.engine.session import OutOfTimeError, Session
from regretproof.prover.search.engine.side_conditions import side_condition
from regretproof.prover.search.engine.simplifier import simplify
from regretproof.prover.search.engine.tidying import tidy
from regretproof.prover.search.moves import TACTICS
from regretproof.prover.search.moves.squares import sum_of_squares
from regretproof.prover.search.support import semidefinite, square_problems
from regretproof.prover.search.support.gram_blocks import ExtraDegree, templates
from regretproof.prover.search.support.polynomial_systems import Ideal
from regretproof.prover.search.support.square_proofs import from_certificate

BUDGET = 3


def dot(a, b):
    return f"sum(({a})*({b}) for i in 1..d)"


def square(a):
    return dot(a, a)


XG, XX, GG, STEP = dot("x[i]", "g[i]"), square("x[i]"), square("g[i]"), square("x[i] - eta*g[i]")
DISTRIBUTION = ["p[i] >= 0 for i in 1..d", "sum(p[i] for i in 1..d) = 1"]
TEN = [f"x{k}" for k in range(10)]

# Each is true with 1 for K, and false with 99/100.
TIGHT = {
    "many atoms": (f"({' + '.join(TEN)})^2 <= K*10*({' + '.join(f'{x}^2' for x in TEN)})", []),
    "positive parameters": ("(a + b + c)^2 <= K*(p + q + r)*(a^2/p + b^2/q + c^2/r)", ["p > 0", "q > 0", "r > 0"]),
    "hypotheses": ("x*u + y*v + z*w <= K*R*G", ["R > 0", "G > 0", "x^2 + y^2 + z^2 <= R^2", "u^2 + v^2 + w^2 <= G^2"]),
    "no sum of squares": ("K*(x^4*y^2 + x^2*y^4 + 1) >= 3*x^2*y^2", []),
    "a multiplier that may be 0": (
        "K*(a^3 + b^3 + c^3 + 3*a*b*c) >= a*b*(a + b) + b*c*(b + c) + c*a*(c + a)",
        ["a >= 0", "b >= 0", "c >= 0"],
    ),
    "an equation": ("27*a*b*c <= K", ["a > 0", "b > 0", "c > 0", "a + b + c = 1"]),
    "an irrational zero": ("x + y + z <= K*sqrt(3)", ["x^2 + y^2 + z^2 = 1"]),
    "strict": ("K*(x^4 + y^4) + t > 2*x^2*y^2", ["t > 0"]),
    "strict away from a point": ("K*(x^2 + y^2) + z^2 > 2*x*y", ["z != 0"]),
    "exponentials": ("K*(exp(2*x) + exp(-2*y) + z^2) >= exp(x - y) + z*exp(x) + z*exp(-y)", []),
    "the sign of an exponential": ("K*(exp(2*x) + y^2) >= 2*y*exp(x)", ["exp(-x) > 0"]),
    "uneven coefficients": ("K*(10^4*x^2 + 2*y^2/49 + z^2/10^6) >= 200*x*y/7 + y*z/3500", []),
    "a constant": ("2*x*y*log(2) <= K*0.6932*(x^2 + y^2)", []),
    "completing a square": (f"F <= K*{GG}/(2*mu)", ["mu > 0", f"F <= {XG} - mu/2*{XX}"]),
    "a contraction": (
        f"{STEP} <= K*(1 - eta*mu)^2*{XX}",
        ["0 < mu < L", "0 < eta <= 2/(L + mu)", f"(L + mu)*{XG} >= {GG} + mu*L*{XX}"],
    ),
    "norms that may be 0": (f"{XG} <= K*D*G", [f"sqrt({XX}) <= D", f"sqrt({GG}) <= G"]),
    "no atom in common": (f"{XG} <= K", [f"{XX} <= 1", f"{GG} <= 1"]),
    "weights": ("sum(p[i]*x[i] for i in 1..d)^2 <= K*sum(p[i]*x[i]^2 for i in 1..d)", DISTRIBUTION),
}


def tidy_goal(claim, given):
    """The claim in its tidy form, in a context that knows all the givens."""
    statement = parse_statement(claim, given, ["d", "n"])
    session = Session(math.inf, givens=frozenset(givens(statement)))
    blank = Context(session, Procedures(simplify, side_condition, TACTICS.prove), statement)
    ctx = knowing(blank, map(assume, givens(statement)), map(assume, statement.hypotheses))
    return Goal(ctx, right(tidy(ctx, normal(statement.claim))))


def by_squares(goal):
    return next(filter(None, (move.run(BUDGET) for move in sum_of_squares(goal))), None)


@pytest.mark.parametrize(("claim", "given"), TIGHT.values(), ids=TIGHT)
def test_a_tight_inequality_is_proved_from_the_givens(claim, given):
    goal = tidy_goal(claim.replace("K", "1"), given)
    proof = by_squares(goal)
    assert proof.claim is goal.formula
    assert proof.hypotheses <= goal.ctx.session.givens


@pytest.mark.mostly_slow(quick_every=4)
@pytest.mark.parametrize(("claim", "given"), TIGHT.values(), ids=TIGHT)
def test_its_false_twin_gets_no_certificate_even_with_no_sample_to_stop_it(claim, given, monkeypatch):
    goal = tidy_goal(claim.replace("K", "(99/100)"), given)
    monkeypatch.setattr(square_problems, "fails_in_the_abstract", lambda *arguments: False)
    monkeypatch.setattr(Context, "allows", lambda ctx, formula: True)
    assert by_squares(goal) is None


def test_a_strict_goal_that_is_tight_is_not_proved():
    assert by_squares(tidy_goal("x^4 + y^4 + 2 > 4*x*y", [])) is None


def test_sums_with_weights_of_either_sign_are_no_inner_products():
    claim = "2*sum(p[i]*x[i]*y[i] for i in 1..d) <= sum(p[i]*x[i]^2 + p[i]*y[i]^2 for i in 1..d)"
    assert by_squares(tidy_goal(claim, DISTRIBUTION[:1]))
    assert not by_squares(tidy_goal(claim, []))


def test_the_whole_search_completes_a_square_under_a_sum():
    claim = f"sum({dot('g[t, i]', 'x[t, i]')} for t in 1..n) <= n*D*G"
    given = ["n >= 1", "D > 0", "G > 0"]
    given += [f"{square('g[t, i]')} <= G^2 for t in 1..n", f"{square('x[t, i]')} <= D^2 for t in 1..n"]
    statement = parse_statement(claim, given, ["d", "n"])
    driver = Driver(statement, Session(math.inf))
    proofs = [driver.prove_defined(statement.claim, ROUNDS), driver.prove(statement.claim, ROUNDS[:4])]
    conclude(statement, proofs)
    assert "sum of squares" in account(driver.session, proofs).methods


def test_idle_hypotheses_about_the_same_vectors_do_not_hide_the_proof():
    given = ["gamma > 0", "M >= 0", f"{XG} >= M*gamma", f"{XX} <= M*R^2", f"{GG} = 1"]
    for k in range(6):
        given += [f"{dot(f'v{k}[i]', 'x[i]')} <= B{k}", f"{square(f'v{k}[i]')} <= B{k}^2*C", f"B{k}*gamma <= 1"]
    assert by_squares(tidy_goal("M <= R^2/gamma^2", given))


def test_the_kernel_refuses_a_certificate_with_a_wrong_weight():
    goal = tidy_goal("x^4 + y^4 + 2 >= 4*x*y", [])
    problem = next(square_problems.problems(goal))
    template = next(templates(problem.system, ExtraDegree(0, 0), lambda work: math.inf))
    found = semidefinite.certificate(template, lambda work: math.inf)
    assert from_certificate(goal, problem, found).claim is goal.formula
    _, squares = max(found.terms, key=lambda term: len(term[0]))
    squares[0] = squares[0]._replace(weight=squares[0].weight * 1_000_001 / 1_000_000)
    with pytest.raises(RuleError):
        from_certificate(goal, problem, found)


def test_the_basis_is_pruned_to_half_the_newton_polytope():
    goal = tidy_goal("x^4*y^2 + x^2*y^4 + x^2*y^2 + 1 >= 0", [])
    (template,) = templates(next(square_problems.problems(goal)).system, ExtraDegree(0, 0), lambda work: math.inf)
    squared = [row for block in template.blocks if not block.places for row in block.monomials.tolist()]
    assert sorted(squared) == [[0, 0], [1, 1], [1, 2], [2, 1]]


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("x*log(x) >= x - 1", ["x > 0"]),
        ("sum(1/t^2 for t in 1..n)*n <= 2*n - 1", ["n >= 1"]),
        ("x + y >= 0", ["x >= 1", "y >= -1"]),
        (" + ".join(f"x{k}^2 + x{k}*x{k + 1}/2" for k in range(50)) + " + x50^2 >= 0", []),
        ("x^18 + y^18 >= x^17*y + y^17*x", []),
        ("x^2*10^400 + y^2 >= x*y", []),
    ],
    ids=["analytic", "about a sum", "linear", "too many atoms", "too high a degree", "past floating point"],
)
def test_no_program_is_set_up_for_what_is_hopeless_or_past_the_limits(claim, given):
    assert not list(square_problems.problems(tidy_goal(claim, given)))


def test_work_is_counted_and_a_passed_deadline_stops_it():
    goal = tidy_goal("x^4*y^2 + x^2*y^4 + 1 >= 3*x^2*y^2", [])
    before = goal.ctx.session.work
    assert by_squares(goal)
    assert goal.ctx.session.work > before + 50
    goal.ctx.session.deadline = -math.inf
    with pytest.raises(OutOfTimeError):
        by_squares(goal)


def test_a_division_gives_the_multiples_of_the_equations_as_they_were_stated():
    ring = fmpq_mpoly_ctx.get(["x", "y", "z"], "lex")
    x, y, z = ring.gens()
    equations = [x * y + y * z + z * x - 1, x + y + z - 2]
    remainder, multiples = Ideal(ring, equations).divide(x**2 + y**2 + z**2)
    assert remainder == 2
    assert x**2 + y**2 + z**2 == 2 + multiples[0] * equations[0] + multiples[1] * equations[1]
