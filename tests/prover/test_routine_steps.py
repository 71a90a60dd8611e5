"""The steps of a lecture's proof, under givens that define the algorithm. All claims are model-labelled."""

import pytest

from regretproof import check
from regretproof.language.plain.parser import parse_statement
from regretproof.prover.instances.sampled import SampledInstances
from regretproof.prover.routine.proving import proved_as_routine, sorted_givens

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
SHRINKING_STEP = ["T >= 1", "c > 0", "convex_set(K, d)", "x[t] in K for t in 1..T+1", "u in K"]
SHRINKING_STEP += ["norm(a - b) <= D for a in K for b in K", "h[t] = c/sqrt(t) for t in 1..T"]
FALLS = "sum((norm(x[t] - u)^2 - norm(x[t+1] - u)^2)/h[t] for t in 1..T)"
BOUNDED = ["T >= 1", "x[t] in reals(d) for t in 1..T", "norm(x[t]) <= R for t in 1..T"]
DRAWN = [
    *SIZES,
    "random(z)",
    "w[1, i] = 1 for i in 1..N",
    "w[t+1, i] = w[t, i]*exp(z[t, i]) for t in 1..T for i in 1..N",
]
BANDIT = [
    *SIZES,
    "p[t] in simplex(N) for t in 1..T",
    "p[t, i] > 0 for t in 1..T for i in 1..N",
    "A[t] ~ p[t] for t in 1..T",
]
BANDIT += ["z[t, i] = (l[t, i]/p[t, i] if A[t] = i else 0) for t in 1..T for i in 1..N"]
BEST_SO_FAR = ["T >= 1", "convex_set(K, d)", "function(f)", "u in K", "x[t] in K for t in 1..T"]
BEST_SO_FAR += ["sum(f[s](x[t]) for s in 1..t) <= sum(f[s](v) for s in 1..t) for v in K for t in 1..T"]
ONE_DRAW = ["N >= 2", "p in simplex(N)", "p[i] > 0 for i in 1..N", "random(r)", "1 <= r <= N"]
ONE_DRAW += ["Pr(r = i) = p[i] for i in 1..N", "z[i] = (c[i]/p[i] if r = i else 0) for i in 1..N"]
EVENTS = ["N >= 1", "random(Z)", "Pr(Z[i] > 1) <= q for i in 1..N"]
SHRINKING = ["T >= 1", "z[t] in {0, 1} for t in 1..T", "M = sum(z[t] for t in 1..T)", "W[1] = 1"]
SHRINKING += ["0 < W[t+1] <= (1 - z[t]/2)*W[t] for t in 1..T"]
RUNNING = ["T >= 1", "a[t] > 0 for t in 1..T", "S[t] = sum(a[s] for s in 1..t) for t in 0..T"]
LOSSES, AREA = "sum(f[t](x[t]) for t in 1..T)", "integral(1/sqrt(x) for x in S[t-1]..S[t]) for t in 1..T"
ESTIMATE = "sum(p[t, i]*z[t, i] for i in 1..N)"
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
    (BEST_SO_FAR, [], *[f"{LOSSES} {op} min(sum(f[t](v) for t in 1..T) for v in K)" for op in ("<=", ">=")]),
    (ONE_DRAW, [], "E(z[i]^2) = c[i]^2/p[i] for i in 1..N", "E(z[i]^2) = c[i]^2 for i in 1..N"),
    (ONE_DRAW, [], "E(1/p[r]) = N", "E(1/p[r]) = 1"),
    (EVENTS, [], "Pr(Z[i] <= 1 for i in 1..N) >= 1 - N*q", "Pr(Z[i] <= 1 for i in 1..N) >= 1 - q"),
    (SHRINKING, [], "W[T+1] <= (1/2)^M", "W[T+1] <= (1/2)^T"),
    (SHRINKING, [], "prod(1 - z[t]/2 for t in 1..T) = (1/2)^M", "prod(1 - z[t]/2 for t in 1..T) = (1/4)^M"),
    (RUNNING, [], f"a[t]/sqrt(S[t]) <= {AREA}", f"a[t]/sqrt(S[t]) >= {AREA}"),
    (["c > 1"], [], "sum((1 - 1/c)^j for j in 0..inf) = c", "sum((1 - 1/c)^j for j in 1..inf) = c"),
    (["random(Y)", "Y > 0"], [], "E(log(Y))/2 <= log(E(Y))/2", "E(log(Y))/2 >= log(E(Y))/2"),
    (HALVING, [], "card(C[T+1]) >= 1", "card(C[T+1]) >= 2"),
    (HALVING, [], "card(C[T+1]) <= card(C[1])/2^M", "card(C[T+1]) <= card(C[1])/3^M"),
    (SIGNS, [], "E(exp(c*S[t])) = cosh(c) for t in 1..T", "E(exp(c*S[t])) = exp(c) for t in 1..T"),
    (SIGNS, [], "prod(E(exp(c*S[t])) for t in 1..T) = cosh(c)^T", "prod(E(exp(c*S[t])) for t in 1..T) = cosh(c)"),
    (SHRINKING_STEP, [], f"{FALLS} <= D^2/h[T]", f"{FALLS} <= D^2/h[1]"),
    (
        SHRINKING_STEP,
        [],
        "sum(1/h[t] - 1/h[t-1] for t in 2..T) + 1/h[1] = 1/h[T]",
        "sum(1/h[t] - 1/h[t-1] for t in 2..T) = 1/h[T]",
    ),
    (
        BOUNDED,
        [],
        "sqrt(sum(norm(x[t])^2 for t in 1..T)) <= R*sqrt(T)",
        "sqrt(sum(norm(x[t])^2 for t in 1..T)) <= R",
    ),
    (DRAWN, [], f"{TOTAL} > 0", f"{TOTAL} > 1"),
    (["random(Y)"], [], "exp(c*E(Y)) <= E(exp(c*Y))", "exp(c*E(Y)) >= E(exp(c*Y))"),
    (
        HEDGE,
        ["exp(-g*Best)/N <= W[T]", ONE_ROUND],
        "exp(-g*Best)/N <= exp(T*g^2/2 - g*sum(m[t] for t in 1..T))",
        "exp(-g*Best)/N <= exp(-g*sum(m[t] for t in 1..T))",
    ),
    (BANDIT, [], f"{ESTIMATE} = l[t, A[t]] for t in 1..T", f"{ESTIMATE} = l[t, k] for t in 1..T"),
    (DRAWN, [], "w[T+1, k] = exp(sum(z[t, k] for t in 1..T))", "w[T+1, k] = exp(z[T, k])"),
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
    return proved_as_routine(sorted_givens(problem, tuple), problem.claim, earlier, seconds) is not None


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize(("given", "lines", "step"), [each[:3] for each in STEPS], ids=[each[2] for each in STEPS])
def test_a_lectures_step_is_routine(given, lines, step):
    assert is_routine(given, lines, step, seconds=120)


@pytest.mark.slow
@pytest.mark.parametrize(("given", "lines", "true", "step"), STEPS, ids=[each[3] for each in STEPS])
def test_a_false_step_of_the_same_shape_is_not(given, lines, true, step):
    assert not is_routine(given, lines, step, seconds=1)


@pytest.mark.parametrize(("given", "true", "false"), [(each[0], *each[2:]) for each in STEPS[:3] + STEPS[8:14]])
def test_samples_tell_a_false_step_from_a_true_one(given, true, false):
    samples = SampledInstances(parse_statement(true, given, INTS))
    assert samples.allows(parse_statement(true, given, INTS).claim)
    assert not samples.allows(parse_statement(false, given, INTS).claim)


DESCENT = ["T >= 1", "G > 0", "D > 0", "eta > 0", "x[t+1] = x[t] - eta*g[t] for t in 1..T", "R <= D^2/eta + eta*G^2"]


@pytest.mark.parametrize(("more", "status"), [([], "proved"), (["x[t] <= 1 for t in 1..T+1"], "unknown")])
def test_an_update_rule_limits_a_choice_only_if_its_results_are_limited(more, status):
    text = r"Take $\eta = D/G$. Then $R \le DG + DG = 2DG$."
    assert check(text, "R <= 2*D*G", [*DESCENT, *more], "T", choose=["eta"], lemmas=[]).status == status


def test_an_equation_about_one_round_may_be_about_one_kind_of_round():
    text = r"A quiet day costs nobody anything: \[ \sum_i w_{t+1,i} = \sum_i w_{t,i} \le N. \]"
    assert check(text, "M <= T", MAJORITY, INTS, timeout=2, lemmas=[]).status == "unknown"


@pytest.mark.slow
def test_a_chain_may_end_in_two_orders_of_growth():
    given = [*BOUNDED, "Z <= 3*sqrt(sum(norm(x[t])^2 for t in 1..T))"]
    text = r"$Z \le 3\sqrt{\sum_t \|x_t\|^2} = O(\sqrt{\sum_t \|x_t\|^2}) = O(R\sqrt{T})$"
    assert check(text, "Z = O(R*sqrt(T))", given, INTS, timeout=60).status == "proved"


def test_an_inequality_that_is_quoted_for_any_variable_needs_no_given():
    text = r"For any random variable $Y$, $\Pr[|Y - E[Y]| \ge a] \le \mathrm{Var}[Y]/a^2$."
    (step,) = check(text, "E(S[1]) <= 1", SIGNS, INTS).steps
    assert step.status == "proved" and "a > 0 implies" in step.reading


def test_an_index_may_be_random_or_a_minimiser():
    given = [*SIZES, "random(y)", "s[i] = i^2 for i in 1..N", "r = argmin(y[i] for i in 1..N)"]
    assert not is_routine(given, [], "s[r] <= s[argmax(y[i] for i in 1..N)] + s[k]/2", seconds=0.5)
