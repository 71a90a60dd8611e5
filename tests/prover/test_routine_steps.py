"""The steps of a lecture's proof, under givens that define the algorithm. All claims are model-labelled."""

import pytest

from regretproof import check
from regretproof.language.plain.parser import parse_statement
from regretproof.prover.routine.proving import proved_as_routine

INTS = ["N", "T", "k", "M", "r", "d"]
SIZES = ["N >= 1", "T >= 1", "1 <= k <= N"]
HEDGE = [
    *SIZES,
    "0 < g <= 1",
    "0 <= l[t, i] <= 1 for t in 1..T for i in 1..N",
    "w[0, i] = 1/N for i in 1..N",
    "w[t, i] = w[t-1, i]*exp(-g*l[t, i]) for t in 1..T for i in 1..N",
    "W[t] = sum(w[t, i] for i in 1..N) for t in 0..T",
    "m[t] = sum(w[t-1, i]*l[t, i] for i in 1..N)/W[t-1] for t in 1..T",
    "Best = min(sum(l[t, i] for t in 1..T) for i in 1..N)",
]
MAJORITY = [
    *SIZES,
    "0 < b < 1",
    "x[t, i] in {-1, 1} for t in 1..T for i in 1..N",
    "y[t] in {-1, 1} for t in 1..T",
    "w[1, i] = 1 for i in 1..N",
    "w[t+1, i] = (w[t, i] if x[t, i] = y[t] else b*w[t, i]) for t in 1..T for i in 1..N",
    "p[t] = (1 if sum(w[t, i]*x[t, i] for i in 1..N) >= 0 else -1) for t in 1..T",
    "M = sum(1 for t in 1..T if p[t] != y[t])",
]
HALVING = [
    *SIZES,
    "x[t, i] in {0, 1} for t in 1..T for i in 1..N",
    "y[t] in {0, 1} for t in 1..T",
    "subset(C[t], 1..N) for t in 1..T+1",
    "k in C[1]",
    "x[t, k] = y[t] for t in 1..T",
    "C[t+1] = {i for i in C[t] if x[t, i] = y[t]} for t in 1..T",
    "p[t] = (1 if 2*sum(x[t, i] for i in C[t]) >= card(C[t]) else 0) for t in 1..T",
    "M = sum(1 for t in 1..T if p[t] != y[t])",
]
SIGNS = ["T >= 1", "independent(S[t] for t in 1..T)", "Pr(S[t] = -1) = 1/2 for t in 1..T"]
SIGNS += ["Pr(S[t] = 1) = 1/2 for t in 1..T"]
EPOCHS = ["T >= 1", "r = floor(log2(T))"]
LEADERS = ["T >= 1", "u[t] = argmin(sum((v - y[s])^2 for s in 1..t) for v in reals) for t in 1..T"]
ONE_ROUND = "W[t] <= W[t-1]*exp(g^2/2 - g*m[t]) for t in 1..T"
TOTAL = "sum(w[T+1, i] for i in 1..N)"

# The givens, the earlier lines, a true step, and a false one that is like it.
STEPS = [
    (HEDGE, [], "log(W[T]) >= log(w[T, k])", "log(W[T]) > log(w[T, k])"),
    (HEDGE, [], "w[T, k] = exp(-g*sum(l[t, k] for t in 1..T))/N", "w[T, k] = exp(-g*sum(l[t, k] for t in 1..T))"),
    (HEDGE, [], "W[T] >= exp(-g*Best)/N", "W[T] >= exp(-g*Best)"),
    (
        HEDGE,
        [ONE_ROUND],
        "W[T] <= exp(T*g^2/2 - g*sum(m[t] for t in 1..T))",
        "W[T] <= exp(g^2/2 - g*sum(m[t] for t in 1..T))",
    ),
    (
        HEDGE,
        [ONE_ROUND],
        "log(W[T]) <= T*g^2/2 - g*sum(m[t] for t in 1..T)",
        "log(W[T]) <= -g*sum(m[t] for t in 1..T)",
    ),
    (
        HEDGE,
        [],
        "prod(1 - g*m[t] for t in 1..T) <= exp(-g*sum(m[t] for t in 1..T))",
        "prod(1 - g*m[t] for t in 1..T) >= exp(-g*sum(m[t] for t in 1..T))",
    ),
    (MAJORITY, [], f"{TOTAL} <= N*((1 + b)/2)^M", f"{TOTAL} <= N*b^M"),
    (
        MAJORITY,
        [],
        f"b^sum(1 for t in 1..T if x[t, k] != y[t]) <= {TOTAL}",
        f"b^sum(1 for t in 1..T if x[t, k] = y[t]) <= {TOTAL}",
    ),
    (HALVING, [], "card(C[T+1]) >= 1", "card(C[T+1]) >= 2"),
    (HALVING, [], "card(C[T+1]) <= card(C[1])/2^M", "card(C[T+1]) <= card(C[1])/3^M"),
    (SIGNS, [], "E(exp(c*S[t])) = cosh(c) for t in 1..T", "E(exp(c*S[t])) = exp(c) for t in 1..T"),
    (SIGNS, [], "prod(E(exp(c*S[t])) for t in 1..T) = cosh(c)^T", "prod(E(exp(c*S[t])) for t in 1..T) = cosh(c)"),
    (EPOCHS, [], "T <= sum(2^j for j in 0..r)", "T < sum(2^j for j in 0..r)"),
    (
        ["T >= 1", "a[t] < b[t] for t in 1..T"],
        [],
        "1/sum((b[t] - a[t])^2 for t in 1..T) > 0",
        "1/sum(b[t]^2 - a[t]^2 for t in 1..T) > 0",
    ),
    (
        LEADERS,
        [],
        "sum((u[t] - y[t])^2 for t in 1..T-1) <= sum((u[T-1] - y[t])^2 for t in 1..T-1)",
        "sum((u[t] - y[t])^2 for t in 1..T-1) >= sum((u[T-1] - y[t])^2 for t in 1..T-1)",
    ),
]


def is_routine(given, lines, step, seconds):
    problem = parse_statement(step, given, INTS)
    earlier = [parse_statement(line, given, INTS).claim for line in lines]
    return proved_as_routine(problem, problem.claim, earlier, seconds, tuple) is not None


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(("given", "lines", "step"), [each[:3] for each in STEPS], ids=[each[2] for each in STEPS])
def test_a_lectures_step_is_routine(given, lines, step):
    assert is_routine(given, lines, step, seconds=120)


@pytest.mark.slow
@pytest.mark.parametrize(("given", "lines", "true", "step"), STEPS, ids=[each[3] for each in STEPS])
def test_a_false_step_of_the_same_shape_is_not(given, lines, true, step):
    assert not is_routine(given, lines, step, seconds=1)


DESCENT = ["T >= 1", "G > 0", "D > 0", "eta > 0", "x[t+1] = x[t] - eta*g[t] for t in 1..T", "R <= D^2/eta + eta*G^2"]


@pytest.mark.parametrize(("more", "status"), [([], "proved"), (["x[t] <= 1 for t in 1..T+1"], "unknown")])
def test_an_update_rule_limits_a_choice_only_if_its_results_are_limited(more, status):
    text = r"Take $\eta = D/G$. Then $R \le DG + DG = 2DG$."
    assert check(text, "R <= 2*D*G", [*DESCENT, *more], "T", choose=["eta"], lemmas=[]).status == status


GRADIENTS = ["T >= 1", "0 <= g[t] <= G for t in 1..T", "R <= sum(g[t]^2 for t in 1..T)"]
BOUNDED = r"\[ R \le \sum_{t=1}^T g_t^2 = T G^2. \]"
UNREAD = "The slides spell this out. Only the squares are left: "


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    ("text", "status"),
    [
        (UNREAD + BOUNDED, "unknown"),  # any words may have made the bound tight
        ("The gradients lie on the sphere, so " + BOUNDED, "unknown"),
        ("Thus " + BOUNDED, "refuted"),
        ("The losses being Lipschitz, the tally is " + BOUNDED, "refuted"),
        ("The losses are Lipschitz and the gradients lie on the sphere, so " + BOUNDED, "unknown"),
        ("The gradients lie on the sphere, so by the Lipschitz property " + BOUNDED, "unknown"),
        ("The Lipschitz bound is attained: " + BOUNDED, "unknown"),
        ("Say the gradients saturate the Lipschitz bound, then " + BOUNDED, "unknown"),
        ("Assume every gradient is maximal. The losses being Lipschitz, the tally is " + BOUNDED, "unknown"),
        (
            UNREAD + "\n\\begin{align*} R &\\le \\sum_t g_t^2 \\\\\n &= T G^2 && \\text{[Lipschitz]} \\end{align*}",
            "refuted",
        ),
        (r"The slides spell this out. Recall $g_t \le G$, so " + BOUNDED, "refuted"),
        (r"Recall $g_t \le G$. They even lie on the sphere, so " + BOUNDED, "unknown"),
        (r"We have equality in $g_t \le G$, so " + BOUNDED, "unknown"),
        (UNREAD + r"\[ R \le \sum_{t=1}^T g_t^2 \le T G^2 / 2. \]", "refuted"),
        (UNREAD + r"\[ R \le \sum_t g_t \cdot g_t = \sum_t g_t \cdot g_1 = \sum_t g_t^2. \]", "refuted"),
        ("In the worst case each gradient is as long as can be. " + UNREAD + BOUNDED, "unknown"),
        ("The slides spell this out. Only gradients of the same length are left: " + BOUNDED, "unknown"),
        ("Against a steady opponent, and with full gradients, " + BOUNDED, "unknown"),
        ("When the opponent pushes hardest we are left with " + BOUNDED, "unknown"),
        ("Sind alle Gradienten maximal, so folgt " + BOUNDED, "unknown"),
    ],
)
def test_a_line_about_sums_is_a_slip_if_the_argument_needs_no_condition(text, status):
    assert check(text, "R <= T*G^2", GRADIENTS, "T", lemmas=[]).status == status


def test_an_equation_about_one_round_may_be_about_one_kind_of_round():
    text = r"A quiet day costs nobody anything: \[ \sum_i w_{t+1,i} = \sum_i w_{t,i} \le N. \]"
    assert check(text, "M <= T", MAJORITY, INTS, timeout=2, lemmas=[]).status == "unknown"


def test_a_term_that_lacks_its_index_is_repaired():
    given = ["T >= 1", "S[0] = 0", "S[t] = S[t-1] + g[t] for t in 1..T"]
    text = r"The slides spell this out." + "\n\nWe have\n" + r"\[ S_T = \sum_{t=1}^T g_T. \]"
    (step,) = check(text, "S[T] = sum(g[t] for t in 1..T)", given, "T", lemmas=[]).steps
    assert (step.status, step.repair.change) == ("refuted", "`g[T]` should be `g[t]`")


SHRINKING = ["T >= 1", "N >= 1", "W[1] = N", "0 <= W[t+1] <= W[t]/2 for t in 1..T", "W[T+1] >= c", "c > 0"]
LOST_FACTOR = r"\[ c \le W_{T+1} \le 2^{-T} \]"


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    ("text", "status"),
    [
        (rf"The slides spell this out. Unrolling, {LOST_FACTOR} that is \[ 2^T c \le N \]", "refuted"),
        (rf"The slides spell this out. Unrolling, {LOST_FACTOR}", "unknown"),
        (rf"A lone expert makes it easy. Unrolling, {LOST_FACTOR} In general \[ 2^T c \le N \]", "unknown"),
        (rf"A lone expert makes it easy: {LOST_FACTOR} and a crowd gives \[ 2^T c \le N \]", "unknown"),
        (rf"If we had one expert we would get {LOST_FACTOR} and \[ 2^T c \le N \]", "unknown"),
    ],
)
def test_a_line_is_a_slip_if_the_text_runs_on_from_its_repair(text, status):
    assert check(text, "2^T*c <= N", SHRINKING, "T", lemmas=[]).status == status


@pytest.mark.mostly_slow(quick_every=2)
@pytest.mark.parametrize(
    ("rows", "status"),
    [
        (r"x^2 + 1 &\ge 2x \\ x^2 + 1 &< x^2 - 1 \\ x^2 + 2 &> 2x \\ x^2 + 3 &> 2x", "refuted"),
        (r"x^2 + 1 &\ge 2x \\ x^2 + 1 &< x^2 - 1", "unknown"),
    ],
)
def test_an_absurd_line_is_a_slip_only_among_true_ones(rows, status):
    text = rf"Imagine the referee tried it otherwise. \begin{{align*}} {rows} \end{{align*}}"
    assert check(text, "x^2 + 3 > 2*x", lemmas=[]).status == status
