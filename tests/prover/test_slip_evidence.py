"""What shows a slip among words that are not understood, and right texts that are like it. All are model-labelled."""

import pytest

from regretproof import check

PROBLEMS = {
    "gradients": ("R <= T*G^2", ["T >= 1", "0 <= g[t] <= G for t in 1..T", "R <= sum(g[t]^2 for t in 1..T)"], "T"),
    "halves": (
        "2^T*c <= N",
        ["T >= 1", "N >= 1", "W[1] = N", "0 <= W[t+1] <= W[t]/2 for t in 1..T", "W[T+1] >= c", "c > 0"],
        "T",
    ),
    "mistakes": (
        "W[T+1] <= W[1]",
        ["T >= 1", "m[t] in {0, 1} for t in 1..T", "W[t] >= 1 for t in 1..T+1"]
        + ["W[t+1] <= W[t]*(1 - m[t]/2) for t in 1..T"],
        "T",
    ),
    "square": ("2*a*b <= a^2 + b^2", [], ""),
    "pair": ("min(a, b)^2 <= a*b", ["a >= 0", "b >= 0"], ""),
    "cubes": ("a^2*b + a*b^2 <= a^3 + b^3", ["a >= 0", "b >= 0"], ""),
    "size": ("x <= x^2 + 1", [], ""),
    "horizon": ("R <= 2*sqrt(T*c)", ["T >= 1", "c >= 1", "R <= T", "R <= c + sqrt(T*c)"], "T"),
    "tuning": ("R <= 2*G", ["G > 0", "(u > 0 implies R <= u*G^2 + 1/u) for u in reals", "eta > 0"], ""),
    "experts": ("min(L[i] for i in 1..N) <= sum(L[i] for i in 1..N)/N", ["N >= 1", "L[i] >= 0 for i in 1..N"], "N"),
    "tail": ("E(X) <= 1 + a", ["random(X)", "0 <= X <= 1", "a > 0"], ""),
    "decay": (
        "D[T+1] <= (1 - m)^T*D[1]",
        ["T >= 1", "0 < m < 1/2", "D[t] >= 0 for t in 1..T+1", "D[t+1] <= D[t] - g[t] for t in 1..T"]
        + ["g[t] >= m*D[t] for t in 1..T"],
        "T",
    ),
}
SHORTHANDS = {
    "@bounded": r"\[ R \le \sum_{t=1}^T g_t^2 = T G^2. \]",
    "@newline": "\n",
    "@lost": r"\[ c \le W_{T+1} \le 2^{-T} \]",
    "@detour": r"\[ (a + b)^2 = a^2 + 2ab + b = a(a + 2b) + b^2 \]",
    "@halved": r"\[ W_{t+1} \le W_t - W_t/2 \le W_t \]",
    "@fast": r"\[ D_{t+1} \le D_t - g_t \le D_t - 2m D_t \]",
    "@turned": r"\[ D_{t+1} \le D_t - g_t \ge D_t - m D_t \]",
    "@unrolled": r"Unrolling, $D_{T+1} \le (1 - m)^T D_1$.",
    "@cubes": r"\[ a^2 b - b^3 = b(a^2 - b^2) \le a(a^2 - b^2) = a^3 - a b^2 \]",
    "@ordered": r"\[ a b (a + b) \le a^2 (a + b) \]",
    "@long": r"\[ R \le c + \sqrt{Tc} \le \sqrt{Tc} + \sqrt{Tc} = 2\sqrt{Tc} \]",
}
OPENING = "We follow the notes from the lecture, and we use the same names as they do for all of the terms. "
SLIPS = r"""
gradients | The slides spell this out: $G \ge 0$. @newline Thus @bounded
gradients | Our opponent is a nasty fellow. Crudely, \[ R \le \sum_{t=1}^T g_t^2 \le T G^2 / 2 \le T G^2. \]
gradients | Suppose the game is over. A detour: \[ R \le \sum_t g_t g_t = \sum_t g_t \cdot g_1 = \sum_t g_t^2. \]
gradients | Squares get swallowed whole, so $\sum_t g_t^2 \le \sum_t g_t$. And $\sum_t g_t \le TG$.
halves | The slides spell this out. Unrolling, @lost that is \[ 2^T c \le N \]
square | Fiddling with the bracket a bit, \[ (a + b)^2 - b^2 = a^2 + ab + b^2 - b^2 = a^2 + ab \] So $(a+b)^2 \ge 0$.
square | Fiddling around with the bracket a bit, @detour
decay | Plug one property into the other: @turned @unrolled
decay | The gap melts like snow: @fast @unrolled
size | Squares never disappoint: \[ x^2 + 1 \ge 2|x| + 1 \ge x. \]
tail | The mean is tame, since \[ \mathbb{E}[X] \le \mathbb{E}[X^2] \le 1 \le 1 + a. \]
"""
# In each, a step fails for some values, and is right under the words.
UNDER_WORDS = r"""
gradients | In the worst case each gradient is as long as can be. Only the squares are left: @bounded
gradients | Assume every gradient is maximal. The slides spell this out. We are left with @bounded
gradients | Against a steady opponent, and with full gradients, @bounded
gradients | When the opponent pushes hardest we are left with @bounded
gradients | Say the gradients saturate the Lipschitz bound, then @bounded
gradients | The gradients lie on the sphere, so @bounded
gradients | The Lipschitz bound is attained: @bounded
gradients | We have equality in $g_t \le G$, so @bounded
square | Twins make it short: \[ 2ab = 2a^2 \le a^2 + b^2 \]
gradients | Falls alle Gradienten gleich lang sind, folgt @bounded
gradients | Clearly $R \le T G^2$. A stubborn opponent exhausts it: \[ \sum_t g_t^2 = \sum_t G^2 = T G^2. \]
halves | A lone expert makes it easy. Unrolling, @lost In general \[ 2^T c \le N \]
halves | If we had one expert we would get @lost and \[ 2^T c \le N \]
mistakes | A blunder costs dearly: @halved Quiet days cost nothing. So $W_{T+1} \le W_1$.
mistakes | Blunders first. The pool shrinks, @halved So $W_{T+1} \le W_1$.
square | A careless hand writes \[ (a + b)^2 - b^2 = a^2 + ab + b^2 - b^2 = a^2 + ab \]
square | If both are bits, @detour
square | Bits are their own squares: \[ (a + b)^2 = a^2 + 2ab + b^2 = a^2 + 2ab + b \]
square | One of them vanishes, so \[ (a + b)^2 - b^2 = a^2 + b^2 - b^2 = a^2 \]
square | Signs are a nuisance, so flip them away. Now \[ 2ab = 2\sqrt{a^2 b^2} \le a^2 + b^2. \]
square | Deny it. This yields \[ 0 > a^2 + b^2 - 2ab = (a - b)^2 \ge 0, \] nonsense.
square | Deny it. This yields \[ a^2 + b^2 < 2ab \] and so \[ (a - b)^2 < 0. \] Nonsense.
pair | Name the lesser one $a$. Thus \[ \min(a, b)^2 \le a \cdot a \le ab. \]
cubes | The letters play the same part, and the first is the heavier: @ordered and $a b (a + b) \le a^3 + b^3$.
size | Negative numbers are a gift. The rest obey \[ x \le 2x \le x^2 + 1. \]
size | Below one, \[ x \le 1 \le x^2 + 1. \] Beyond, \[ x \le x \cdot x \le x^2 + 1. \]
size | The modest ones obey \[ 2x - x \le 1 \le x^2 + 1. \] The giants obey \[ x \le x \cdot x \le x^2 + 1. \]
horizon | The bound is trivial for short games. Long games give @long
horizon | Short games, $T \le c$, are covered by $R \le T$. What remains is @long
horizon | Only $T \ge c$ is of interest. A quick estimate: @long
horizon | Once the game is long, things improve. We have $R \le T$. A quick estimate: @long
horizon | There is nothing to prove unless the game is long. A quick estimate: @long
horizon | Short games are settled by $R \le T$. Long games give @long
tuning | A shrewd rate evens the terms out: \[ R \le \eta G^2 + 1/\eta = G + G = 2G. \]
tuning | The two terms should match: \[ \eta G^2 = 1/\eta \] So $R \le 2G$.
tuning | The recipe is $\eta = 1/G$. It delivers \[ R \le \eta G^2 + 1/\eta \le G + G = 2G. \]
experts | The champion $k$ beats the field: \[ L_k = \frac1N \sum_i L_k \le \frac1N \sum_i L_i. \]
experts | The champion goes first. Thus \[ \min_i L_i \le L_1 \le \frac1N \sum_i L_i. \]
tail | Lucky outcomes obey \[ X + X \le 2a \le 2 + 2a. \] Anyway $\mathbb{E}[X] \le 1 + a$.
decay | On the slowest rounds @turned @unrolled
decay | If the round is steep it gains twice: @fast @unrolled
"""


def rows(lines):
    return [tuple(line.split(" | ")) for line in lines.splitlines() if line]


def checked(problem, text):
    for short, long in SHORTHANDS.items():
        text = text.replace(short, long)
    return check(OPENING + text, *PROBLEMS[problem], timeout=3, lemmas=[])


@pytest.mark.mostly_slow(quick_every=4)
@pytest.mark.parametrize(("problem", "text"), rows(SLIPS))
def test_a_step_that_no_case_saves_is_a_slip(problem, text):
    assert checked(problem, text).status == "refuted"


@pytest.mark.mostly_slow(quick_every=6)
@pytest.mark.parametrize(("problem", "text"), rows(UNDER_WORDS))
def test_a_step_that_holds_under_words_is_left_open(problem, text):
    result = checked(problem, text)
    assert result.status == "unknown" and any(step.doubted for step in result.steps)


@pytest.mark.parametrize("words", ["We have equality in", "Equality holds in"])
def test_a_bound_that_is_said_to_be_attained_is_a_condition(words):
    text = rf"{words} $g_t \le G$, so " + SHORTHANDS["@bounded"]
    assert check(text, *PROBLEMS["gradients"], timeout=3, lemmas=[]).status == "unknown"


def test_the_message_names_the_case_that_saves_a_step():
    step = checked("mistakes", "A blunder costs dearly: @halved").steps[0]
    assert step.message.endswith("it may be meant for the case m[t] = 1")


def test_a_term_that_lacks_its_index_is_repaired():
    given = ["T >= 1", "S[0] = 0", "S[t] = S[t-1] + g[t] for t in 1..T"]
    text = r"The slides spell this out." + "\n\nWe have\n" + r"\[ S_T = \sum_{t=1}^T g_T. \]"
    (step,) = check(text, "S[T] = sum(g[t] for t in 1..T)", given, "T", lemmas=[]).steps
    assert (step.status, step.repair.change) == ("refuted", "`g[T]` should be `g[t]`")
