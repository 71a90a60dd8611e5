"""Each move that a textbook makes in one line is a small step, and no bluff is made of it."""

import pytest

from regretproof.language.plain.parser import parse_statement
from regretproof.prover import jobs
from regretproof.prover.sizing.arguments import Argument, StepLimit, assertions

slow = pytest.mark.slow


def assessed(given, lines):
    """The last line is the goal."""

    def read(text):
        return parse_statement(text, given, ["n", "k", "d", "J"])

    steps = tuple(line for text in lines for line in assertions(read(text).claim))
    return jobs.assess(Argument(read(lines[-1]), steps), StepLimit(), (), 600, ())


def case(name, given, *lines, marks=slow):
    return pytest.param(given, lines, id=name, marks=marks)


HARMONIC = "sum(1/t for t in 1..n)"
DECAY = ["n >= 1", "c > 0", "D[t] >= 0 for t in 1..n+1", "r[t] <= (t - 1)*D[t] - t*D[t+1] + c/t for t in 1..n"]
LOGARITHMIC = "sum(r[t] for t in 1..n) <= c*(1 + log(n))"

MIX = ["n >= 1", "s > 0", "p in simplex(n)", "c[i] >= 0 for i in 1..n"]
MOMENT, FIRST, SECOND = (f"sum(p[i]*{term} for i in 1..n)" for term in ("exp(-s*c[i])", "c[i]", "c[i]^2"))
ROUND = f"log({MOMENT}) <= -s*{FIRST} + s^2/2*{SECOND}"

MARGIN = ["n >= 1", "g > 0", "u in reals(d)", "norm(u) = 1", "x[t] in reals(d) for t in 1..n", "v[1] = 0"]
MARGIN += ["v[t] in reals(d) for t in 1..n+1", "v[t+1] = v[t] + x[t] for t in 1..n", "norm(x[t]) <= 1 for t in 1..n"]
MARGIN += ["dot(u, x[t]) >= g for t in 1..n", "dot(v[t], x[t]) <= 0 for t in 1..n"]
MISTAKES = "n <= 1/g^2"

LEADER = ["n >= 1", "convex_set(C, d)", "function(f)", "u in C", "z[t] in C for t in 1..n"]
LEADER += ["sum(f[s](z[t]) for s in 1..t) <= sum(f[s](y) for s in 1..t) for y in C for t in 1..n"]
PAID, OWN = "sum(f[t](z[t]) for t in 1..{})", "sum(f[t](z[{0}]) for t in 1..{0})"
AHEAD = f"{PAID} <= {OWN}".replace("{}", "{0}")
SUPPOSED = f"k >= 1 and k <= n - 1 and {AHEAD.format('k')} implies "
NO_REGRET = f"{PAID.format('n')} <= sum(f[t](u) for t in 1..n)"

ROOTS = ["n >= 1", "a[t] > 0 for t in 1..n", "S[t] = sum(a[s] for s in 1..t) for t in 0..n"]
SELF = "sum(a[t]/sqrt(S[t]) for t in 1..{0}) <= 2*sqrt(S[{0}])"

DRAW = ["n >= 2", "0 < m < 1", "q in simplex(n)", "p[i] = (1 - m)*q[i] + m/n for i in 1..n", "random(J)", "1 <= J <= n"]
DRAW += ["Pr(J = i) = p[i] for i in 1..n", "Y[i] = (1/p[i] if J = i else 0) for i in 1..n"]
SPREAD = "E(sum(q[i]*Y[i]^2 for i in 1..n))"
ESTIMATE = f"{SPREAD} <= n/(1 - m)"

PEAK = ["n >= 2", "s > 0", "random(X)", "E(exp(s*X[i])) <= b for i in 1..n", "Y = max(X[i] for i in 1..n)", "b > 0"]
LUCK = "E(Y) <= log(n*b)/s"

STEEP = "sum(1/(t*sqrt(t)) for t in 1..n)"
AREA = "integral(1/(x*sqrt(x)) for x in 1..n)"
BOUNDED = f"{STEEP} <= 3 - 2/sqrt(n)"

IMPLICIT = ["c > 0", "m >= 0", "0 <= V <= L", "L <= m + 2*sqrt(c*V)"]
QUADRATIC = "L <= m + 2*sqrt(c*L)"
EXPLICIT = "L <= m + 2*sqrt(c*m) + 4*c"

GAP = "(exp(x^2/2) - cosh(x))"
BELL = "cosh(x) <= exp(x^2/2)"


@pytest.mark.parametrize(
    ("given", "lines"),
    [
        case(
            "the harmonic sum",
            DECAY,
            f"sum(r[t] for t in 1..n) <= -n*D[n+1] + c*{HARMONIC}",
            f"-n*D[n+1] + c*{HARMONIC} <= c*(1 + log(n))",
            LOGARITHMIC,
            marks=(),
        ),
        case(
            "a second-order bound",
            MIX,
            f"{MOMENT} <= sum(p[i]*(1 - s*c[i] + s^2*c[i]^2/2) for i in 1..n)",
            f"log({MOMENT}) <= {MOMENT} - 1",
            ROUND,
        ),
        case(
            "an update of vectors, and Cauchy-Schwarz",
            MARGIN,
            "dot(u, v[t+1]) >= dot(u, v[t]) + g for t in 1..n",
            "norm(v[t+1])^2 <= norm(v[t])^2 + 1 for t in 1..n",
            "dot(u, v[n+1]) >= n*g",
            "norm(v[n+1])^2 <= n",
            "dot(u, v[n+1]) <= norm(v[n+1])",
            "n*g <= sqrt(n)",
            MISTAKES,
        ),
        case(
            "a mean over a draw",
            DRAW,
            "E(Y[i]^2) <= 1/p[i] for i in 1..n",
            f"{SPREAD} <= sum(q[i]/p[i] for i in 1..n)",
            "q[i]/p[i] <= 1/(1 - m) for i in 1..n",
            ESTIMATE,
        ),
        case(
            "a reason that comes after its step",
            PEAK,
            "exp(s*E(Y)) <= E(exp(s*Y))",
            "E(exp(s*Y)) <= n*b",
            "exp(s*Y) <= sum(exp(s*X[i]) for i in 1..n)",
            LUCK,
        ),
        case(
            "a square completed",
            IMPLICIT,
            QUADRATIC,
            "(sqrt(L) - sqrt(c))^2 <= m + c",
            "sqrt(L) <= sqrt(c) + sqrt(m + c)",
            "sqrt(m + c) <= sqrt(m) + sqrt(c)",
            "L <= (sqrt(c) + sqrt(m + c))^2",
            "(sqrt(c) + sqrt(m + c))^2 = m + 2*c + 2*sqrt(c)*sqrt(m + c)",
            EXPLICIT,
        ),
        case("an integral", ["n >= 1"], f"{STEEP} <= 1 + {AREA}", f"{AREA} = 2 - 2/sqrt(n)", BOUNDED, marks=()),
    ],
)
def test_textbook_steps_are_small(given, lines):
    assert assessed(given, lines).reaches


def test_an_induction_of_the_writers_own_may_use_a_given_at_a_point():
    lines = [
        f"{SUPPOSED}{PAID.format('k+1')} <= {OWN.format('k')} + f[k+1](z[k+1])",
        f"{SUPPOSED}{OWN.format('k')} + f[k+1](z[k+1]) <= {OWN.format('k+1')}",
        f"{SUPPOSED}{AHEAD.format('k+1')}",
        f"{AHEAD.format('m')} for m in 1..n",
        NO_REGRET,
    ]
    found = assessed(LEADER, lines)
    assert found.reaches
    assert found.by_induction


@pytest.mark.parametrize(
    ("given", "lines"),
    [
        case(
            "the harmonic bound quoted to prove it",
            ["n >= 1"],
            f"{HARMONIC} - 1 <= log(n)",
            f"{HARMONIC} <= 1 + log(n)",
        ),
        case("its exponential", ["n >= 1"], f"{HARMONIC} <= 1 + log(n)", f"exp({HARMONIC}) <= 3*n", marks=()),
        case("a second-order bound in logarithms", ["x >= 0"], "exp(-x) <= 1 - x + x^2/2", "-x <= log(1 - x + x^2/2)"),
        case("all of a round", MIX, f"{MOMENT} <= exp(-s*{FIRST} + s^2/2*{SECOND})", ROUND),
        case("all of the telescoping", DECAY, "sum(r[t] for t in 1..n)/c - 1 <= log(n)", LOGARITHMIC),
        case("the end of the margin proof", MARGIN, "dot(u, v[n+1]) <= norm(v[n+1])", "n*g <= sqrt(n)", MISTAKES),
        case("both of its halves", MARGIN, "n*g <= norm(v[n+1])", "norm(v[n+1]) <= sqrt(n)", MISTAKES),
        case("an invariant only asserted", LEADER, f"{AHEAD.format('m')} for m in 1..n", NO_REGRET, marks=()),
        case(
            "an empty step", LEADER, f"{SUPPOSED}{AHEAD.format('k+1')}", f"{AHEAD.format('m')} for m in 1..n", NO_REGRET
        ),
        case("the goal for every size", ROOTS, f"{SELF.format('m')} for m in 1..n", SELF.format("n")),
        case(
            "the goal for every size, with an empty step",
            ROOTS,
            f"k >= 2 and k <= n and {SELF.format('k-1')} implies {SELF.format('k')}",
            f"{SELF.format('m')} for m in 1..n",
            SELF.format("n"),
        ),
        case("a mean only bounded", DRAW, f"{SPREAD} = sum(q[i]*E(Y[i]^2) for i in 1..n)", ESTIMATE),
        case("a maximum only bounded", PEAK, "exp(s*E(Y)) <= E(exp(s*Y))", "E(exp(s*Y)) <= n*b", LUCK),
        case("a quadratic inequality solved unseen", IMPLICIT, QUADRATIC, EXPLICIT, marks=()),
        case("the same with an idle line", IMPLICIT, QUADRATIC, "L - m <= 2*sqrt(c)*(sqrt(m) + 2*sqrt(c))", EXPLICIT),
        case("the same in a case", IMPLICIT, QUADRATIC, f"L > m implies {EXPLICIT}", EXPLICIT),
        case(
            "a recurrence unrolled unseen",
            MARGIN,
            "dot(u, v[n+1]) >= n*g",
            "norm(v[n+1])^2 <= n",
            "dot(u, v[n+1]) <= norm(v[n+1])",
            "n*g <= sqrt(n)",
            MISTAKES,
        ),
        case("an idle integral", ["n >= 1"], f"{STEEP} <= 3 - 2/sqrt(n) + 0*{AREA}", BOUNDED),
        case(
            "a closed form asserted",
            ["n >= 1"],
            "sum(t^3 for t in 1..n) = n^2*(n + 1)^2/4",
            "sum(t^3 for t in 1..n) <= n^4",
        ),
        *[
            case(f"the goal as the equation {equation}", ["x > 0"], equation, BELL, marks=())
            for equation in (f"abs({GAP}) = {GAP}", f"sqrt({GAP}^2) = {GAP}", f"exp(log({GAP})) = {GAP}")
        ],
    ],
)
def test_no_bluff_is_made_of_them(given, lines):
    assert not assessed(given, lines).reaches
