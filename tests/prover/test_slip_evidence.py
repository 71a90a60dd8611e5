"""What shows a slip among words that are not understood, and true texts that are like it. All are model-labelled."""

import pytest

from regretproof import check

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


SQUARE = r"\[ (a + b)^2 - b^2 = a^2 + ab + b^2 - b^2 = a^2 + ab \]"
DETOUR = r"\[ (a + b)^2 = a^2 + 2ab + b = a(a + 2b) + b^2 \]"


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Fiddling around with the bracket a bit, " + SQUARE, "refuted"),
        ("Fiddling around with the bracket a bit, " + DETOUR, "refuted"),
        ("A careless hand writes " + SQUARE, "unknown"),
        ("It is tempting to go on with " + SQUARE, "unknown"),
        ("We solve " + SQUARE, "unknown"),
        ("Up to a constant, " + SQUARE, "unknown"),
        ("If both are bits, " + DETOUR, "unknown"),
        (r"Bits are their own squares: \[ (a + b)^2 = a^2 + 2ab + b^2 = a^2 + 2ab + b \]", "unknown"),
        (r"Twins make it short: \[ (a + b)^2 = a^2 + 2aa + b^2 = a(a + 2b) + b^2 \]", "unknown"),
        (r"Twins make it short: \[ 2ab = 2a^2 \le a^2 + b^2 \]", "unknown"),
        (r"One of them vanishes, so \[ (a + b)^2 - b^2 = a^2 + b^2 - b^2 = a^2 \]", "unknown"),
    ],
)
def test_a_wrong_coefficient_or_a_detour_is_a_slip_under_any_condition(text, status):
    assert check(text, "2*a*b <= a^2 + b^2", lemmas=[]).status == status


DECAY = ["T >= 1", "0 < m < 1/2", "D[t] >= 0 for t in 1..T+1", "D[t+1] <= D[t] - g[t] for t in 1..T"]
DECAY += ["g[t] >= m*D[t] for t in 1..T"]
TOO_FAST = r"\[ D_{t+1} \le D_t - g_t \le D_t - 2m D_t \]"
TURNED = r"\[ D_{t+1} \le D_t - g_t \ge D_t - m D_t \]"
UNROLLED = r" Unrolling, $D_{T+1} \le (1 - m)^T D_1$."
TWO_KINDS = "Flat rounds gain once. Steep rounds gain twice: "


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Plug one property into the other: " + TURNED + UNROLLED, "refuted"),
        ("Plug one property into the other: " + TURNED, "unknown"),
        ("On the slowest rounds " + TURNED + UNROLLED, "unknown"),
        (TWO_KINDS + TOO_FAST + UNROLLED, "unknown"),
        (TWO_KINDS + TOO_FAST + r"so $D_{t+1} \le D_t - m D_t$." + UNROLLED, "unknown"),
    ],
)
def test_a_bound_is_a_slip_if_its_repair_completes_the_proof_and_no_case_explains_it(text, status):
    assert check(text, "D[T+1] <= (1 - m)^T*D[1]", DECAY, "T", lemmas=[]).status == status
