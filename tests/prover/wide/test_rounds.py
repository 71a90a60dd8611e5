"""Claims with rounds: the search proves the true ones, and not their false neighbours. They are model-labelled."""

from functools import partial

import pytest

from regretproof import clock
from regretproof.bounds import library
from regretproof.language.plain.parser import parse_statement
from regretproof.language.plain.prooffile import parse_proof
from regretproof.prover.attempt import Turn
from regretproof.prover.jobs import quiet_library
from regretproof.prover.kernel.wide.rules import conclude_wide
from regretproof.prover.library import Library
from regretproof.prover.search.engine.session import Session
from regretproof.prover.stored.options import ProofStore
from regretproof.prover.stored.store import shelf_in
from regretproof.prover.wide.deciding import knowledge_of, settle_wide

INTEGERS = ["n", "K", "N", "A", "T", "j", "s", "t"]
T = "for t in 1..n"
TI = f"{T} for i in 1..K"
DRAW = ["n >= 1", "K >= 1", f"p[t] in simplex(K) {T}", f"known(p[t], t-1) {T}", f"A[t] ~ p[t] {T}"]
POSITIVE, UNIT = f"p[t, i] > 0 {TI}", f"0 <= z[t, i] <= 1 {TI}"
ESTIMATE = f"G[t, i] = (z[t, i]/p[t, i] if A[t] = i else 0) {TI}"
FAIR = ["n >= 1", f"known(D[t], t) {T}", f"E[t-1](D[t]) = 0 {T}"]
MARTINGALE = ["n >= 1", "known(M[t], t) for t in 0..n", f"E[t-1](M[t]) = M[t-1] {T}"]
TIME = ["random(T)", "1 <= T <= n"]
SIGNS = ["n >= 1", f"fresh(sg[t], t) {T}", f"sg[t] in {{-1, 1}} {T}", f"E(sg[t]) = 0 {T}"]
VECTORS = ["n >= 1", "u in reals(d)", f"w[t] in reals(d) {T}", f"g[t] in reals(d) {T}", "random(g)"]
DESCENT = ["n >= 1", "random(w)", "w[1] = 0", f"known(g[t], t) {T}", f"w[t+1] = w[t] - eta*g[t] {T}"]
GHOST = ["N >= 1", "random(Y)", "E[1](Y[j] - mu[j]) = 0 for j in 1..N"]
EXPECTED_LOSS = f"E(sum(z[t, A[t]] {T})) = E(sum(sum(p[t, i]*z[t, i] for i in 1..K) {T}))"
UNBIASED = f"E[t-1](G[t, i]) = z[t, i] {TI}"
SYMMETRISED = "E(max(X[j] - mu[j] for j in 1..N)) <= E(max(X[j] - Y[j] for j in 1..N))"
STOPPED = "E(sum(D[t] for t in 1..T)) = 0"
AZUMA = f"E(exp(lam*sum(D[t] {T}))) <= exp(n*lam^2/2)"
slow = partial(pytest.param, marks=pytest.mark.slow)

# A claim, what it is given, the hypothesis that makes it true, and a weaker one under which it is false.
PAIRS = [
    (f"known(w[t] + x[t], t-1) {T}", DESCENT, f"known(x[t], t-1) {T}", f"known(x[t], t) {T}"),
    ("known(X[T], 1)", [*TIME, f"known(X[t], 1) {T}"], "known(T, 1)", "known(T, 2)"),
    ("E[s](E[t](X)) = E[s](X)", ["random(X)", "s >= 0", "t >= 0"], "s <= t", "t <= s"),
    ("E[1](X*Y) = X*E[1](Y)", ["random(Y)"], "known(X, 1)", "known(X, 2)"),
    ("E[1](X*Y) = E[1](X)*E[1](Y)", ["random(Y)"], "known(X, 1)", "independent(X, Y)"),
    ("E[1](X) = E(X)", ["known(Y, 1)"], "fresh(X, 2)", "independent(X, Y)"),
    ("E[t](X) = E(X)", ["fresh(X, 2)"], "t in 0..1", "t in 0..2"),
    ("X = E(X)", [], "known(X, 0)", "known(X, 1)"),
    (EXPECTED_LOSS, DRAW, f"known(z[t, i], t-1) {TI}", f"known(z[t, i], t) {TI}"),
    (UNBIASED, [*DRAW, ESTIMATE], POSITIVE, UNIT),
    (f"E(sum(b[t]*D[t] {T})) = 0", FAIR, f"known(b[t], t-1) {T}", f"known(b[t], t) {T}"),
    ("E(D[s]*D[t]) = 0", [*FAIR, "1 <= s <= n", "1 <= t <= n"], "s != t", "s <= t"),
    (f"E(sum(sg[t]*x[t] {T})) = 0", SIGNS, f"known(x[t], t-1) {T}", f"known(x[t], t) {T}"),
    slow(STOPPED, [*FAIR, *TIME], f"known(1 if T >= t else 0, t-1) {T}", f"known(1 if T >= t else 0, t) {T}"),
    slow(SYMMETRISED, GHOST, "known(X[j], 1) for j in 1..N", "known(X[j], 2) for j in 1..N"),
    slow(AZUMA, FAIR, f"abs(D[t]) <= 1 {T}", f"abs(D[t]) <= 2 {T}"),
    slow(AZUMA, ["n >= 1", f"E[t-1](exp(r*D[t])) <= exp(r^2/2) {T} for r in reals"], FAIR[1], "random(D)"),
]
TRUE = [
    ("Var(X) = E(Var[1](X)) + Var(E[1](X))", ["random(X)"]),
    ("Pr[1](X >= u) <= E[1](X)/u", ["random(X)", "X >= 0", "known(u, 1)", "u > 0"]),
    ("E((X - E[1](X))^2) <= E((X - Y)^2)", ["random(X)", "known(Y, 1)"]),
    (f"p[t, A[t]] > 0 {T}", DRAW),
    (f"E[t-1](z[t, A[t]]^2/p[t, A[t]]) <= K {T}", [*DRAW, UNIT]),
    (f"E(sum(abs(y[t] - sg[t]) {T})) = n", [*SIGNS, f"known(y[t], t-1) {T}", f"-1 <= y[t] <= 1 {T}"]),
    (f"E(prod(X[t] {T})) <= 1", ["n >= 1", f"known(X[t], t) {T}", f"X[t] >= 0 {T}", f"E[t-1](X[t]) <= 1 {T}"]),
    (
        "E[t](max(sum(sg[s]*f[j, s] for s in t+1..n) for j in 1..N)) = E(max(sum(sg[s]*f[j, s] for s in t+1..n) "
        "for j in 1..N))",
        [*SIGNS, "N >= 1", "0 <= t <= n"],
    ),
    slow(
        f"E[t-1](exp(lam*D[t])) <= exp(lam^2*c[t]^2/2) {T}", [*FAIR, f"known(c[t], t-1) {T}", f"abs(D[t]) <= c[t] {T}"]
    ),
    slow(f"E[t-1](exp(x[t]*sg[t])) <= exp(x[t]^2/2) {T}", [*SIGNS, f"known(x[t], t-1) {T}"]),
    slow(f"E(sum(p[t, i]*G[t, i]^2 {TI})) <= n*K", [*DRAW, POSITIVE, ESTIMATE, UNIT]),
    slow(f"E(sum(D[t] {T})^2) = sum(E(D[t]^2) {T})", FAIR),
    slow(f"Var(sum(D[t] {T})) <= n*v", [*FAIR, f"E[t-1](D[t]^2) <= v {T}"]),
    slow("E[s](M[t]) = M[s]", [*MARTINGALE, "0 <= s <= t <= n"]),
    slow(
        "E(M[T]) = E(M[0])",
        [*MARTINGALE, *TIME, "known(J[t], t) for t in 0..n", "J[t] = (1 if T <= t else 0) for t in 0..n"],
    ),
    slow("Pr(M[n] - M[0] >= u) <= exp(-u^2/(2*n))", [*MARTINGALE, "u > 0", f"abs(M[t] - M[t-1]) <= 1 {T}"]),
    slow(
        f"E(f(sum(w[t] {T})/n)) - f(u) <= R/n",
        [
            *VECTORS,
            "convex(f)",
            f"known(w[t], t-1) {T}",
            f"E[t-1](g[t]) = grad(f, w[t]) {T}",
            f"sum(dot(g[t], w[t] - u) {T}) <= R",
        ],
    ),
]


def is_proved(claim, given, seconds=60):
    """By the search alone, with the kernel's last word."""
    statement, lemmas = parse_statement(claim, given, INTEGERS), quiet_library(tuple(library.sources().items()))
    knowledge = knowledge_of(statement, Session(clock.now() + seconds, lambda: lemmas.automatic))
    verdict, proofs = settle_wide(knowledge, statement, [Turn(rounds=3, proving=1)])
    return verdict.status == "proved" and conclude_wide(statement, proofs).claim is statement.claim


@pytest.mark.parametrize(("claim", "given"), TRUE)
def test_a_true_claim_is_proved(claim, given):
    assert is_proved(claim, given)


@pytest.mark.parametrize(("claim", "given", "needed", "weaker"), PAIRS)
def test_a_claim_is_proved_with_the_hypothesis_that_it_needs(claim, given, needed, weaker):
    assert is_proved(claim, [*given, needed])


@pytest.mark.slow
@pytest.mark.parametrize(("claim", "given", "needed", "weaker"), PAIRS)
def test_it_is_not_proved_with_a_weaker_one(claim, given, needed, weaker):
    assert not is_proved(claim, [*given, weaker], seconds=5)


SECOND_ORDER = """
theorem second-order: With losses that are never negative, exponential weights pays for their squares
  integers K, n
  assume  K >= 1,  n >= 0,  eta > 0
  assume  g[t, j] >= 0   for t in 1..n for j in 1..K
  assume  L[t, j] = L[t-1, j] + g[t, j]   for t in 1..n for j in 1..K
  assume  L[0, j] = 0   for j in 1..K
  assume  q[t, j] = exp(-eta * L[t-1, j]) / sum(exp(-eta * L[t-1, a]) for a in 1..K)   for t in 1..n for j in 1..K
  define  W[t] = sum(exp(-eta * L[t, j]) for j in 1..K)   for t in 0..n
  define  c[t] = sum(q[t, j] * g[t, j] for j in 1..K) - eta / 2 * sum(q[t, j] * g[t, j]^2 for j in 1..K)   for t in 1..n
  suppose t in 1..n
    have  exp(-eta * g[t, j]) <= 1 - eta * g[t, j] + (eta * g[t, j])^2 / 2   for j in 1..K
          by exp-negative with x = -eta * g[t, j]
    have  W[t] <= W[t-1] * (1 - eta * c[t])
    have  c[t] + log(W[t]) / eta <= log(W[t-1]) / eta
  end
  have    sum(c[t] for t in 1..n) + log(W[n]) / eta <= log(K) / eta   by telescope with U[t] = log(W[t]) / eta
  have    exp(-eta * L[n, i]) <= W[n]   for i in 1..K
  have    -log(W[n]) / eta <= L[n, i]   for i in 1..K
  show    sum(c[t] for t in 1..n) <= L[n, i] + log(K) / eta   for i in 1..K
"""
EXP3 = """
theorem exp3
  integers K, n, A
  assume  K >= 2,  n >= 1,  eta > 0
  assume  0 <= z[t, j] <= 1   for t in 1..n for j in 1..K
  define  p[t, j] = exp(-eta * H[t-1, j]) / sum(exp(-eta * H[t-1, a]) for a in 1..K)   for t in 1..n for j in 1..K
  define  A[t] ~ p[t]   for t in 1..n
  define  G[t, j] = (z[t, j] / p[t, j] if A[t] = j else 0)   for t in 1..n for j in 1..K
  define  H[0, j] = 0   for j in 1..K
  define  H[t, j] = H[t-1, j] + G[t, j]   for t in 1..n for j in 1..K
  define  U = sum(p[t, j] * G[t, j] for t in 1..n for j in 1..K)
  define  V = sum(p[t, j] * G[t, j]^2 for t in 1..n for j in 1..K)
  have    G[t, j] >= 0   for t in 1..n for j in 1..K
  have    U - eta / 2 * V <= H[n, i] + log(K) / eta   for i in 1..K
          by second-order with g[t, j] = G[t, j], L[t, j] = H[t, j], q[t, j] = p[t, j]
  have    E(H[n, i]) = sum(z[t, i] for t in 1..n)   for i in 1..K
  have    E(V) <= n*K
  have    E(U) = E(sum(z[t, A[t]] for t in 1..n))
  have    E(U) - eta / 2 * E(V) <= E(H[n, i]) + log(K) / eta   for i in 1..K
  show    E(sum(z[t, A[t]] for t in 1..n)) - sum(z[t, i] for t in 1..n) <= log(K) / eta + eta*n*K/2   for i in 1..K
"""


@pytest.mark.slow
def test_the_bound_of_exp3_is_proved_in_a_few_steps(tmp_path):
    sources = {**library.sources(), "second-order": SECOND_ORDER}
    checker = Library(sources, partial(shelf_in, ProofStore(tmp_path, False)))
    result = checker.check(parse_proof(EXP3), 60).result
    assert result.status == "proved", [(step.line.number, step.verdict.message) for step in result.steps]
