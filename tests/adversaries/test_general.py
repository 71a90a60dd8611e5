"""The opponent that is read from a theorem's hypotheses."""

import random

import numpy as np
import pytest

from regretproof import audit
from regretproof.adversaries.general.moves import REACTING
from regretproof.adversaries.programs import Phase, Program, phase
from regretproof.auditing.bench import Bench
from regretproof.auditing.subjects import InProcess
from regretproof.games.rules import UnmetHypothesis
from regretproof.problems import from_text

GAMES = 12
ROWS = "for t in 1..n for j in 1..N"
BOX = f"0 <= z[t, j] <= 1 {ROWS}"
BITS = f"z[t, j] in {{0, 1}} {ROWS}"
VECTORS = "z[t] in reals(N) for t in 1..n"


def problem(*hypotheses, given="", ints="", show="sum(p[t, j] * z[t, j] for t in 1..n for j in 1..N) <= n", told=""):
    assumed = "\n".join(f"  assume {each}" for each in ("N >= 1, n >= 1", *hypotheses))
    return from_text(
        f"""theorem even: The even mixture
  attack Even(N{given}): predict() -> p[t] in simplex(N); update(z[t]{told}) for t in 1..n
  integers N, n{ints}
{assumed}
  define p[t, j] = 1 / N {ROWS}
  show {show}
""",
        "even.proof",
    )


class Even:
    def __init__(self, size, *parameters):
        self.size = size

    def predict(self):
        return np.full(self.size, 1 / self.size)

    def update(self, *told):
        pass


def random_programs(repertoire):
    rng = random.Random(0)

    def some(options):
        return {name: rng.choice(values) for name, values in options.items() if rng.random() < 0.5}

    moves = [move for move in repertoire.moves if move not in REACTING]
    for seed in range(GAMES):
        phases = tuple(Phase(move, 9, some(repertoire.moves[move])) for move in rng.sample(moves, 2))
        yield Program(max(rng.choice((2, 3, 5)), repertoire.least_size), phases, some(repertoire.options), seed)


def game(theorem, program, learner=Even):
    return Bench(theorem, InProcess(learner)).play(program, record=True)


def lengths(values, order):
    return np.linalg.norm(values["z"], order, axis=1)


# Each with what at least one of the games must reach, so that no demand is met by idle moves.
FORMS = {
    "a box between parameters": (
        problem("a < b", f"a <= z[t, j] <= b {ROWS}", given=", a, b"),
        lambda v: (v["z"].min(), v["z"].max()) == pytest.approx((v["a"], v["b"])),
    ),
    "an open box": (problem(f"0 < z[t, j] < 1 {ROWS}"), lambda v: v["z"].min() == pytest.approx(0.001)),
    "a box that grows": (problem(f"abs(z[t, j]) <= sqrt(t) {ROWS}"), lambda v: v["z"].max() > 4),
    "a box by a product": (
        problem("eta > 0", f"0 <= eta * z[t, j] <= 1 {ROWS}", given=", eta"),
        lambda v: v["eta"] * v["z"].max() == pytest.approx(1) and v["eta"] != 1,
    ),
    "three values": (problem(f"z[t, j] in {{-1, 0, 5}} {ROWS}"), lambda v: len(np.unique(v["z"])) == 3),
    "a range of integers": (problem(f"z[t, j] in 2..N+4 {ROWS}", ints=", z"), lambda v: v["z"].max() == v["N"] + 4),
    "a ball in the 1-norm": (
        problem(VECTORS, "norm(z[t], 1) <= 3 for t in 1..n"),
        lambda v: lengths(v, 1).max() == pytest.approx(3),
    ),
    "a ball in any norm": (
        problem("1 < q <= 4", "sum(abs(z[t, j])^q for j in 1..N)^(1/q) <= 2 for t in 1..n", given=", q"),
        lambda v: lengths(v, v["q"]).max() == pytest.approx(2),
    ),
    "a ball off the origin": (
        problem(VECTORS, "c in reals(N), norm(c) <= 1", "norm(z[t] - c) <= 1/2 for t in 1..n", given=", c"),
        lambda v: np.linalg.norm(v["z"] - v["c"], axis=1).max() > 0.49,
    ),
    "a sphere": (problem(VECTORS, "norm(z[t]) = 2 for t in 1..n"), lambda v: v["z"].min() < -1),
    "a simplex": (problem("z[t] in simplex(N) for t in 1..n"), lambda v: v["z"].max() == 1),
    "a simplex with a floor": (
        problem("z[t] in simplex(N) for t in 1..n", f"z[t, j] >= 1 / (2 * N) {ROWS}"),
        lambda v: v["z"].max() > 0.6,
    ),
    "rows with one bit": (
        problem(BITS, "sum(z[t, j] for j in 1..N) = 1 for t in 1..n"),
        lambda v: len(np.unique(v["z"], axis=0)) > 2,
    ),
    "a small set of losers": (
        problem(BOX, "subset(S, 1..N), card(S) = 2", "z[t, j] = 0 for t in 1..n for j in S"),
        lambda v: v["z"].max() == 1,
    ),
    "a label by a planted vote": (
        problem(VECTORS, "u in simplex(N)", "y[t] = (1 if dot(u, z[t]) > 0 else -1) for t in 1..n", told=", y[t]"),
        lambda v: len(np.unique(v["y"])) == 2,
    ),
    "a label near a planted rule": (
        problem(VECTORS, "u in reals(N)", "abs(y[t] - dot(u, z[t])) <= 1/10 for t in 1..n", told=", y[t]"),
        lambda v: abs(v["y"]).max() > 1 / 2,
    ),
    "a margin": (
        problem(
            VECTORS,
            "u in reals(N), norm(u) = 1",
            "norm(z[t]) <= 1 and y[t] in {-1, 1} and y[t] * dot(u, z[t]) >= 1/4 for t in 1..n",
            told=", y[t]",
        ),
        lambda v: (v["y"] * (v["z"] @ v["u"])).min() < 0.26,
    ),
    "perfect experts by bits": (
        problem(
            BITS,
            "y[t] in {0, 1} for t in 1..n",
            "good[j] in {0, 1} for j in 1..N, sum(good[j] for j in 1..N) >= 1",
            f"good[j] = 1 implies z[t, j] = y[t] {ROWS}",
            told=", y[t]",
        ),
        lambda v: (v["y"] != v["z"].T).any(),
    ),
    "some perfect expert": (
        problem(
            BITS,
            "y[t] in {0, 1} for t in 1..n",
            "min(sum(abs(z[t, j] - y[t]) for t in 1..n) for j in 1..N) = 0",
            told=", y[t]",
        ),
        lambda v: (v["y"] != v["z"].T).sum() > 9 and len(np.unique(v["y"])) == 2,
    ),
    "a best expert with a gap": (
        problem(BOX, "1 <= k <= N", f"j != k implies z[t, k] + 1/4 <= z[t, j] {ROWS}", ints=", k"),
        lambda v: v["z"].max() == 1,
    ),
    "falling steps": (
        problem(BOX, "h[t] > 0 for t in 1..n", "h[t+1] <= h[t] for t in 1..n-1", told=", h[t]"),
        lambda v: v["h"][0] > v["h"][-1],
    ),
    "slow change": (
        problem(BOX, "abs(z[t+1, j] - z[t, j]) <= 1/10 for t in 1..n-1 for j in 1..N"),
        lambda v: np.ptp(v["z"], axis=0).max() > 1 / 2,
    ),
    "a known total loss": (
        problem(BOX, "B > 0", "sum(z[t, 1] for t in 1..n) <= B", given=", B"),
        lambda v: v["z"][:, 0].sum() == pytest.approx(v["B"]) and v["B"] > 1,
    ),
    "few changes": (
        problem(BITS, "sum(1 for t in 2..n if z[t, 1] != z[t-1, 1]) <= 2"),
        lambda v: abs(np.diff(v["z"][:, 0])).sum() == 2,
    ),
    "coupled parameters": (
        problem(BOX, "a > 0, b > 0, a * b <= 1/2, c = a + b, n >= 10 * N", given=", a, b, c"),
        lambda v: v["a"] * v["b"] == pytest.approx(1 / 2) and v["n"] > 18,
    ),
    "a size that is a power of two": (
        problem(BOX, "k >= 0, N = 2^k", given=", k", ints=", k"),
        lambda v: v["N"] == 4,
    ),
    "an even horizon": (problem(BOX, "m >= 1, n = 2 * m", ints=", m"), lambda v: v["n"] == 18),
}


@pytest.mark.parametrize("name", FORMS)
def test_moves_meet_the_hypotheses_and_reach_their_edge(name):
    theorem, reaches = FORMS[name]
    outcomes = [game(theorem, program) for program in random_programs(theorem.repertoire)]
    judged = [outcome.values for outcome in outcomes if not outcome.unjudged]
    assert len(judged) >= GAMES * 3 // 4, {outcome.unjudged for outcome in outcomes}
    assert any(map(reaches, judged))


def test_real_parameters_run_from_a_thousandth_to_a_thousand_and_keep_clear_of_strict_ends():
    options = problem(BOX, "a > 0, 0 < b < 1, 0 <= c <= 1/2", given=", a, b, c").repertoire.options
    ends = [(min(options[f"value of {name}"]), max(options[f"value of {name}"])) for name in "abc"]
    assert ends == [(0.001, 1000), (0.001, 0.999), (0, 0.5)]


@pytest.mark.parametrize("bounded", [f"abs(z[t, j]) <= G {ROWS}", "norm(z[t]) <= G for t in 1..n"])
def test_a_bound_whose_sign_is_not_stated_is_never_negative(bounded):
    assert min(problem(VECTORS, bounded).repertoire.options["value of G"]) >= 0


@pytest.mark.parametrize("hypotheses", [("a > 1, a < 0",), ("sum(z[t, 1] for t in 1..n) = -1",)])
def test_a_hypothesis_that_no_move_meets_is_named_and_nothing_passes(hypotheses):
    theorem = problem(BOX, *hypotheses)
    with pytest.raises(UnmetHypothesis):
        theorem.opponent(Program(2, (phase("lead", 5),)))
    result = audit(theorem, Even)
    assert result.verdict == "inconclusive"
    assert "does not meet the hypothesis" in str(result)


def test_an_audit_in_which_only_short_games_meet_the_hypotheses_is_inconclusive():
    result = audit(problem(BOX, "sum(p[t, 1] for t in 1..n) <= 1/2"), Even)
    assert result.verdict == "inconclusive"
    assert "rounds could be judged" in str(result)


SWITCH = Program(3, (phase("lead", 30), phase("lead", 50, who=1)))
LINEAR = "sum(dot(z[t], p[t] - u) for t in 1..n) <= n"


@pytest.mark.parametrize(
    ("hypothesis", "show", "best"),
    [
        ("u in simplex(N)", LINEAR, lambda z: np.eye(3)[1]),
        ("u in reals(N), norm(u) <= 2", LINEAR, lambda z: -2 * z.sum(0) / np.linalg.norm(z.sum(0))),
        ("u in reals(N), norm(u, inf) <= 2", LINEAR, lambda z: np.full(3, -2)),
        ("u in reals(N), norm(u, 1) <= 2", LINEAR, lambda z: np.array([0, 0, -2])),
        ("u in reals(N)", "sum(norm(z[t] - p[t])^2 - norm(z[t] - u)^2 for t in 1..n) <= n", lambda z: z.mean(0)),
        ("0 < u < 1", "sum(p[t, 1] + log(u if z[t, 1] = 1 else 1 - u) for t in 1..n) <= n", lambda z: 5 / 8),
    ],
)
def test_the_comparator_is_the_best_in_hindsight(hypothesis, show, best):
    values = game(problem(VECTORS, BOX, hypothesis, show=show), SWITCH).values
    assert values["u"] == pytest.approx(best(values["z"]), abs=2e-3)


def test_a_switching_comparator_follows_the_phases_and_its_budget_is_tight():
    theorem = problem(
        BOX,
        "J[t] in 1..N for t in 1..n",
        "sum(1 for t in 2..n if J[t] != J[t-1]) <= m",
        ints=", J, m",
        show="sum(p[t, 1] - z[t, J[t]] for t in 1..n) <= n + 3 * m",
    )
    values = game(theorem, Program(2, (phase("alternate", 60, period=20),))).values
    assert (values["J"].tolist(), values["m"]) == ([1] * 20 + [2] * 20 + [1] * 20, 2)


def test_a_comparator_keeps_to_a_number_of_switches_that_the_learner_was_told():
    theorem = problem(
        BOX,
        "J[t] in 1..N for t in 1..n",
        "sum(1 for t in 2..n if J[t] != J[t-1]) <= m",
        given=", m",
        ints=", J, m",
        show="sum(p[t, 1] - z[t, J[t]] for t in 1..n) <= n",
    )
    values = game(theorem, Program(2, (phase("alternate", 64, period=8),), {"value of m": 3})).values
    assert np.count_nonzero(np.diff(values["J"])) == 3
    assert values["z"][np.arange(64), values["J"] - 1].sum() == 16  # two of the eight blocks are lost


class Leaning(Even):
    """Puts everything on each expert in turn, for three rounds."""

    rounds = 0

    def predict(self):
        self.rounds += 1
        return np.eye(self.size)[self.rounds // 3 % self.size]


@pytest.mark.parametrize("move", ["contradict", "push"])
@pytest.mark.parametrize(("cost", "worst"), [("z[t, j]", 1), ("(1 - z[t, j])", 0)])
def test_a_reaction_finds_what_costs_the_learner_from_the_claim(move, cost, worst):
    theorem = problem(BOX, show=f"sum(p[t, j] * {cost} for t in 1..n for j in 1..N) <= n")
    values = game(theorem, Program(2, (phase(move, 12),)), Leaning).values
    assert ((values["p"] * values["z"]).sum(axis=1) == worst).all()


PARITY = """theorem first: The first bit is never wrong
  attack First(N): predict(x[t]) -> guess[t] in {0, 1}; update(x[t], y[t]) for t in 1..n
  integers N, n, x, y, guess
  assume N >= 2, n >= 1
  assume x[t, j] in {0, 1} for t in 1..n for j in 1..N
  assume y[t] = x[t, 1] for t in 1..n
  define guess[t] = x[t, 1] for t in 1..n
  show sum(abs(guess[t] - y[t]) for t in 1..n) <= 0
"""


def test_insisting_repeats_the_rounds_that_fooled_the_learner():
    class RarelyWrong(Even):
        def predict(self, x):
            return 0 if x.all() else x[0]

    insisted, plain = (
        game(from_text(PARITY, "first.proof"), Program(4, (phase(move, 200),)), RarelyWrong).left[-1]
        for move in ("insist", "noise")
    )
    assert plain < 30 and insisted > 100


DESCENT = """theorem descent: Steps 1/(mu t) on strongly convex losses
  attack Descent(mu): predict() -> x[t] in reals; update(grad(f[t], x[t])) for t in 1..n
  integers n
  assume n >= 1, mu > 0, G > 0
  assume strongly_convex(f[t], mu) for t in 1..n
  define x[1] = 0, x[t+1] = x[t] - g[t] / (mu * t) for t in 1..n
  define g[t] = grad(f[t], x[t]) for t in 1..n
  assume abs(g[t]) <= G for t in 1..n
  show sum(f[t](x[t]) - f[t](u) for t in 1..n) <= G^2 * (1 + log(n)) / (2 * mu)
"""


class Descent:
    power = 1

    def __init__(self, mu):
        self.mu, self.x, self.t = mu, 0.0, 0

    def predict(self):
        return self.x

    def update(self, gradient):
        self.t += 1
        self.x -= gradient / (self.mu * self.t**self.power)


def test_strongly_convex_losses_are_played_at_their_worst():
    values = game(from_text(DESCENT, "descent.proof"), Program(1, (phase("lead", 50),), {"value of mu": 2}), Descent)
    assert values.left[-1] == pytest.approx(sum(1 / t for t in range(1, 51)) / 4)  # the proof loses nothing here


@pytest.mark.slow
def test_the_right_step_passes():
    assert audit(from_text(DESCENT, "descent.proof"), Descent).verdict == "pass"


def test_a_wrong_step_gets_a_witness_in_the_theorems_own_names():
    class Hasty(Descent):
        power = 1 / 2

    theorem = from_text(DESCENT, "descent.proof")
    result = audit(theorem, Hasty)
    assert result.verdict == "fail"
    assert "with mu = 1: for " in str(result) and "f_slope[t] = " in str(result)
