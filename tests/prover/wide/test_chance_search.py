"""The search for proofs about E, Pr, Var and independence. The labels are model-labelled."""

import math

import pytest

from regretproof import clock
from regretproof.bounds.library import sources
from regretproof.language.plain.parser import parse_statement
from regretproof.logic.terms import app
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.wide.rules import conclude_wide
from regretproof.prover.library import library
from regretproof.prover.search.engine.session import OutOfTimeError, Session
from regretproof.prover.stored.options import SHIPPED
from regretproof.prover.wide.deciding import knowledge_of
from regretproof.prover.wide.theories import chance
from regretproof.prover.wide.theories.chance import averaging, estimates, existence, independence, moments, sizes, tails
from regretproof.prover.wide.theories.chance.steps import Rule

INTEGERS = ["n", "N", "K", "J", "T", "Z"]
SHORTHAND = {
    "SIGNS": "n >= 1; independent(sg[t] @); sg[t] in {-1, 1} @; E(sg[t]) = 0 @",
    "SAMPLE": "FAMILY; 0 <= X[t] <= 1 @; E(X[t]) = mu @",
    "FAMILY": "n >= 1; independent(X[t] @)",
    "GAUSSIAN": "random(X); E(exp(s*X)) <= exp(s^2/2) for s in reals",
    "ENDLESS": "random(X, Y, W); E(exp(s*W)) <= exp(s^2/2) for s in reals",  # so the statement is not plain
    "@": "for t in 1..n",
}
TRUE = [
    ("Pr(X >= a) <= E(X)/a", "random(X); X >= 0; a > 0"),
    ("Pr(S >= u) <= exp(-lam*u)*E(exp(lam*S))", "random(S); lam > 0"),
    ("Pr(abs(X[j]) < r for j in 1..N) >= 1 - delta", "random(X); N >= 1; Pr(abs(X[j]) >= r) <= delta/N for j in 1..N"),
    ("Pr(abs(sum(X[t] @)/n - mu) >= eps) <= 2*exp(-2*n*eps^2)", "SAMPLE; eps > 0"),
    ("Pr(sum(X[t] @) >= (1 + d)*n*mu) <= exp(-d^2*n*mu/3)", "SAMPLE; 0 < d <= 1"),
    ("Pr(sum(sg[t] @) >= c*sqrt(n)) <= exp(-c^2/2)", "SIGNS; c > 0"),
    (
        "E(max(X[j] for j in 1..N)) <= sigma*sqrt(2*log(N))",
        "random(X); N >= 1; sigma > 0; E(exp(s*X[j])) <= exp(s^2*sigma^2/2) for s in reals for j in 1..N",
    ),
    (
        "E(max(sum(sg[t]*a[t, j] @) for j in 1..N)) <= sqrt(2*n*log(N))",
        "SIGNS; N >= 1; abs(a[t, j]) <= 1 @ for j in 1..N",
    ),
    ("E(abs(sum(sg[t] @))) <= sqrt(n)", "SIGNS"),
    ("E(sum(sg[t]*a[t] @)^2) = sum(a[t]^2 @)", "SIGNS"),
    ("E(exp(lam*sum(sg[t] @))) <= exp(n*lam^2/2)", "SIGNS"),
    ("Var(X + Y) = Var(X) + Var(Y)", "independent(X, Y)"),
    ("Pr(X[t] = 0 @) = (1 - p)^n", "FAMILY; X[t] in {0, 1} @; Pr(X[t] = 1) = p @"),
    ("Var(sum(X[t] @)/n) = v/n", "FAMILY; Var(X[t]) = v @"),
    (
        "Pr(S - E(S) >= u) <= exp(-2*u^2/sum((b[t] - a[t])^2 @))",
        "FAMILY; S = sum(X[t] @); a[t] <= X[t] <= b[t] @; a[t] < b[t] @; u > 0",
    ),
    ("Pr(abs(sum(X[t] @)/n - mu) <= sqrt(log(2/delta)/(2*n))) >= 1 - delta", "SAMPLE; 0 < delta < 1"),
    ("Pr(abs(X) >= u) <= 2*exp(-u^2/2)", "random(X); u >= 0; E(exp(s*X)) <= exp(s^2/2) for s in reals"),
    (
        "E(exp(s*(X + Y))) <= exp(s^2*(a^2 + b^2)/2)",
        "independent(X, Y); E(exp(r*X)) <= exp(r^2*a^2/2) for r in reals; E(exp(r*Y)) <= exp(r^2*b^2/2) for r in reals",
    ),
    ("E(norm(sum(X[t] @))^2) = sum(E(norm(X[t])^2) @)", "FAMILY; X[t] in reals(d) @; E(X[t]) = 0 @"),
    ("norm(E(X)) <= E(norm(X))", "random(X); X in reals(d)"),
    (
        "Pr(sum(X[t] @) >= u) <= exp(-u^2/(2*(n*v + b*u/3)))",
        "FAMILY; abs(X[t]) <= b @; E(X[t]) = 0 @; E(X[t]^2) <= v @; u > 0; v > 0; b > 0",
    ),
    ("Pr(X >= a and Y >= b) = Pr(X >= a)*Pr(Y >= b)", "independent(X, Y)"),
    ("Pr(abs(X - mu) >= k*sigma) <= 1/k^2", "random(X); E(X) = mu; Var(X) = sigma^2; sigma > 0; k > 0"),
    ("Pr(abs(X) >= u) <= m/u^4", "random(X); E(X^4) <= m; u > 0"),
    ("Pr(X - E(X) >= u) <= Var(X)/(Var(X) + u^2)", "random(X); u > 0"),
    ("Pr(X = 0) <= Var(X)/E(X)^2", "random(X); E(X) > 0"),
    ("Pr(X >= log(1/delta)/lam) <= delta", "random(X); E(exp(lam*X)) <= 1; lam > 0; 0 < delta < 1"),
    (
        "Pr(max(abs(sum(X[t, j] @)/n - mu[j]) for j in 1..N) >= eps) <= 2*N*exp(-2*n*eps^2)",
        "n >= 1; N >= 1; independent(X[t] @); 0 <= X[t, j] <= 1 @ for j in 1..N;"
        " E(X[t, j]) = mu[j] @ for j in 1..N; eps > 0",
    ),
    (
        "Pr(sum(X[s] for s in 1..T)/T - mu >= sqrt(log(1/delta)/(2*T))) <= n*delta",
        "SAMPLE; random(T); 1 <= T <= n; 0 < delta < 1",
    ),
    (
        "E(max(X[j] for j in 1..N)) <= log(N)/lam + lam*v/2",
        "random(X); N >= 1; lam > 0; E(exp(lam*X[j])) <= exp(lam^2*v/2) for j in 1..N",
    ),
    (
        "E(max(dot(sg, a[j]) for j in 1..N)) <= r*sqrt(2*log(N))",
        "SIGNS; N >= 1; a[j] in reals(n) for j in 1..N; norm(a[j]) <= r for j in 1..N",
    ),
    ("E(norm(sum(sg[t]*x[t] @))) <= B*sqrt(n)", "SIGNS; x[t] in reals(d) @; norm(x[t]) <= B @"),
    (
        "E(norm(sum(g[t] @)/n - m)^2) <= s^2/n",
        "n >= 1; independent(g[t] @); g[t] in reals(d) @; m in reals(d); E(g[t]) = m @; E(norm(g[t] - m)^2) <= s^2 @",
    ),
    ("Var(sum(X[t] @)) = sum(Var(X[t]) @)", "n >= 1; independent(X[i], X[j]) for i in 1..n for j in 1..n if i != j"),
    ("E(X[i]*X[j]) = 0 for i in 1..n for j in 1..n if i != j", "FAMILY; E(X[t]) = 0 @"),
    ("E(prod(1 + lam*X[t] @)) = 1", "FAMILY; E(X[t]) = 0 @"),
    ("Pr(max(X[t] @) <= x) = prod(Pr(X[t] <= x) @)", "FAMILY"),
    ("E(X[J]) = mu", "N >= 1; independent(X, J); 1 <= J <= N; E(X[j]) = mu for j in 1..N"),
    (
        "Pr(sum(X[t] @) >= u) <= exp(-u^2/(2*n*sigma^2))",
        "FAMILY; sigma > 0; u >= 0; E(exp(s*X[t])) <= exp(s^2*sigma^2/2) for s in reals @",
    ),
    ("E(X) = 0", "random(X); E(exp(s*X)) <= exp(s^2/2) for s in reals"),
    ("Pr(abs(sum(X[t] @)/n - p) >= eps) <= 1/(4*n*eps^2)", "FAMILY; X[t] in {0, 1} @; E(X[t]) = p @; eps > 0"),
    (
        "Pr(S >= (1 + d)*mu) <= (exp(d)/(1 + d)^(1 + d))^mu",
        "FAMILY; X[t] in {0, 1} @; S = sum(X[t] @); mu = E(S); d > 0",
    ),
    ("E(exp(lam*sum(X[t] @))) <= exp(lam*n*mu + n*lam^2/8)", "SAMPLE"),
    ("E(X*Y) + E(U*V) = 0", "independent(X, Y); independent(U, V); E(X) = 0; E(U) = 0; abs(Y) <= 1; abs(V) <= 1"),
    (
        "Pr(sum(X[t, j] @) >= u) <= exp(-u^2/(2*n)) for j in 1..N",
        "n >= 1; independent(X[t, j] @) for j in 1..N; abs(X[t, j]) <= 1 @ for j in 1..N;"
        " E(X[t, j]) = 0 @ for j in 1..N; u >= 0",
    ),
    (
        "Pr(max(X[j] for j in 1..N) >= sigma*sqrt(2*log(N/delta))) <= delta",
        "random(X); N >= 1; sigma > 0; 0 < delta < 1;"
        " E(exp(s*X[j])) <= exp(s^2*sigma^2/2) for s in reals for j in 1..N",
    ),
    (
        "Pr(X >= u) <= exp(-u^2/(2*v))",
        "random(X); v > 0; b > 0; 0 < u <= v/b; E(exp(s*X)) <= exp(s^2*v/2) for s in reals if abs(s) <= 1/b",
    ),
    (
        "E(min(X[j] for j in 1..N)) >= -sigma*sqrt(2*log(N))",
        "random(X); N >= 1; sigma > 0; E(exp(s*X[j])) <= exp(s^2*sigma^2/2) for s in reals for j in 1..N",
    ),
    ("E(max(X[j] for j in 1..N)) <= log(sum(E(exp(lam*X[j])) for j in 1..N))/lam", "random(X); N >= 1; lam > 0"),
    ("E(max(sum(sg[t]*a[t, j] @) for j in 1..N)) >= 0", "SIGNS; N >= 1"),
    ("E(f(sg)) = (f(1) + f(-1))/2", "function(f); random(sg); sg in {-1, 1}; E(sg) = 0"),
    ("E(sum((X[t] - sum(X[s] for s in 1..n)/n)^2 @)) = (n - 1)*v", "FAMILY; E(X[t]) = mu @; Var(X[t]) = v @"),
    ("Pr(sum((1 if X[t] <= x else 0) @)/n - F >= eps) <= exp(-2*n*eps^2)", "FAMILY; Pr(X[t] <= x) = F @; eps > 0"),
    (
        "Pr(sum(X[t, 1] @) <= sum(X[t, 2] @)) <= exp(-n*gap^2)",
        "n >= 1; independent(X[t, i] @ for i in 1..2); 0 <= X[t, i] <= 1 @ for i in 1..2;"
        " E(X[t, 1]) = mu + gap @; E(X[t, 2]) = mu @; gap > 0",
    ),
    ("Pr(max(X[t] @) >= x) = 1 - (1 - q)^n", "FAMILY; Pr(X[t] >= x) = q @"),
    ("Pr(X[t] = 0 @) <= exp(-n*p)", "FAMILY; X[t] in {0, 1} @; E(X[t]) >= p @"),
    ("Pr(X >= theta*E(X)) >= (1 - theta)^2*E(X)^2/E(X^2)", "random(X); X >= 0; 0 <= theta <= 1; E(X^2) > 0"),
    ("E(exp(lam*(X - E(X)))) <= exp((exp(lam) - 1 - lam)*Var(X))", "random(X); X - E(X) <= 1; lam >= 0"),
    ("E(Z) = 7/2", "random(Z); 1 <= Z <= 6; Pr(Z = k) = 1/6 for k in 1..6"),
    ("E(dot(X, Y)) = dot(E(X), E(Y))", "independent(X, Y); X in reals(d); Y in reals(d)"),
    (
        "Pr(sum(D[t] @) >= sqrt(2*n*log(1/delta))) <= delta",
        "n >= 1; known(D[t], t) @; abs(D[t]) <= 1 @; E[t-1](D[t]) = 0 @; 0 < delta < 1",
    ),
    ("Pr(U <= a and V <= b) >= 1 - 2*d", "random(U, V); Pr(U > a) <= d; Pr(V <= b) >= 1 - d"),
    (
        "Pr(abs(X[t]) <= c[t] @) >= 1 - delta",
        "random(X); n >= 1; delta > 0; Pr(abs(X[t]) > c[t]) <= delta/(t*(t + 1)) @",
    ),
    (
        "Pr(X[t, i] < r @ for i in 1..K) >= 1 - n*K*d",
        "random(X); n >= 1; K >= 1; Pr(X[t, i] >= r) <= d @ for i in 1..K",
    ),
    ("log(E(exp(s*sum(X[t] @)))) = sum(log(E(exp(s*X[t]))) @)", "FAMILY"),
    ("Pr(sum(X[t] @) <= n*p/2) <= exp(-n*p/8)", "FAMILY; X[t] in {0, 1} @; E(X[t]) = p @"),
    ("Pr(sum(X[t] @) >= 2*m) <= exp(-m/3)", "FAMILY; 0 <= X[t] <= 1 @; sum(E(X[t]) @) <= m"),
    ("E(norm(sum(sg[t]*x[t] @), inf)) <= sqrt(2*n*log(2*d))", "SIGNS; x[t] in reals(d) @; norm(x[t], inf) <= 1 @"),
    ("E(exp(lam*sg)) <= exp(lam^2/2)", "random(sg); sg in {-1, 1}; Pr(sg = -1) = Pr(sg = 1)"),
    ("E(T) <= K + sum(Pr(T > k) for k in K..n-1)", "random(T); 0 <= T <= n; 0 <= K <= n"),
    ("E(sum(X[t] @)^2) = sum(E(X[t]^2) @)", "random(X); n >= 1; E(X[s]*X[t]) = 0 for s in 1..n @ if s != t"),
]
FALSE = [
    ("Pr(X >= a) <= E(X)/a", "random(X); a > 0"),
    ("Pr(S >= u) <= exp(-lam*u)*E(exp(lam*S))", "random(S); u > 0; lam != 0"),
    ("Pr(sum(X[t] @)/n - mu >= eps) <= exp(-3*n*eps^2)", "SAMPLE; eps > 0"),
    ("Pr(sum(X[t] @)/n - mu >= eps) <= exp(-2*n*eps^2)", "SAMPLE"),
    ("Pr(abs(sum(X[t] @)/n - mu) >= eps) <= exp(-2*n*eps^2)", "SAMPLE; eps > 0"),
    ("Pr(sum(X[t] @) >= u) <= exp(-u^2/(2*n))", "n >= 1; random(X); abs(X[t]) <= 1 @; E(X[t]) = 0 @; u > 0"),
    ("Pr(sum(sg[t] for t in 1..T) >= c*sqrt(T)) <= exp(-c^2/2)", "SIGNS; c > 0; random(T); 1 <= T <= n"),
    ("E(max(sum(sg[t]*a[t, j] @) for j in 1..N)) <= sqrt(2*n*log(N))", "SIGNS; N >= 1"),
    ("Var(sum(X[t] @)) = sum(Var(X[t]) @)", "n >= 1; random(X)"),
    ("Var(X + Y) = Var(X) + Var(Y)", "independent(X, W); independent(Y, W)"),
    ("E(X[i]*X[j]) = 0 for i in 1..n for j in 1..n", "FAMILY; E(X[t]) = 0 @"),
    ("E(X[J]) = 0", "FAMILY; E(X[t]) = 0 @; random(J); 1 <= J <= n"),
    ("E(X[1, 1]*X[1, 2]) = E(X[1, 1])*E(X[1, 2])", "FAMILY"),
    ("Pr(X >= u) <= exp(-u^2/2)", "GAUSSIAN"),
    ("Pr(X <= -u) <= exp(-u^2/2)", "random(X); u > 0; E(exp(s*X)) <= exp(s^2/2) for s in reals if s >= 0"),
    ("E(max(X, -X)) <= 0", "GAUSSIAN"),
]
# Whether the mean exists, given that the written ones do.
MEANS = [
    ("E(2*X - abs(Y))", "E(X) = 0; E(Y) = 0", True),
    ("E(X)", "E(X^2) = 1", True),
    ("E(X^2)", "E(X^4) = 1", True),
    ("E(X*Y)", "Var(X) = 1; Var(Y) = 1", True),
    ("E(X*Y)", "E(X) = 0; abs(Y) <= 1", True),
    ("E(X*Y)", "E(X) = 0; E(Y) = 0; independent(X, Y)", True),
    ("E(exp(c*sum(X[t] @))*max(X[t]^3 @))", "n >= 1; 0 <= X[t] <= b @", True),
    ("Var(sum(X[t] @))", "Var(X[t]) <= 1 @", True),
    ("Var(W)", "", True),
    ("E(exp(c*abs(W) + 1))", "", True),
    ("E(E[1](X) + Pr[1](Y > 0))", "E(X) = 0", True),
    ("Var[1](X)", "E(X^2) = 1", True),
    ("E(dot(X, u))", "X in reals(d); u in reals(d); E(norm(X)^2) <= 1", True),
    ("E(X[1])", "X in reals(d); norm(X) <= 1", True),
    ("E(X)", "", False),
    ("E(X^2)", "E(X) = 0", False),
    ("E(X*Y)", "E(X) = 0; E(Y) = 0", False),
    ("E(1/X)", "0 < X <= 1", False),
    ("E(exp(X))", "E(X^2) = 1", False),
    ("E(exp(W^2))", "", False),
    ("E(X[2])", "E(X[t]) = 0 @; n >= 1", False),
    ("E(sum(1 for t in 1..T))", "random(T); T >= 1", False),
]


def written_out(text):
    for short, long in SHORTHAND.items():
        text = text.replace(short, long)
    return text


def setting(claim, given, lemmas=None):
    claim, given = written_out(claim), written_out(given)
    statement = parse_statement(claim, filter(str.strip, given.split(";")), INTEGERS)
    shelf = library(tuple(sources().items()), SHIPPED)
    return statement, knowledge_of(statement, Session(math.inf, lemmas or (lambda: shelf.automatic)))


@pytest.mark.mostly_slow(quick_every=12)
@pytest.mark.parametrize(("claim", "given"), TRUE)
def test_a_step_of_the_lecture_is_proved(claim, given):
    statement, knowledge = setting(claim, given)
    domain = knowledge.prove(defined(statement.claim), 4)
    proof = knowledge.knowing([domain]).prove(statement.claim, 3)
    assert conclude_wide(statement, [domain, proof]).claim is statement.claim


@pytest.mark.mostly_slow(quick_every=8)
@pytest.mark.parametrize(("claim", "given"), FALSE)
def test_a_false_neighbour_is_not(claim, given):
    statement, knowledge = setting(claim, given)
    assert statement.claim not in [each.claim for each in chance.facts(knowledge, statement.claim, 3)]
    assert chance.prove(knowledge, statement.claim, 3) is None


@pytest.mark.mostly_slow(quick_every=4)
@pytest.mark.parametrize(("mean", "given", "exists"), MEANS)
def test_a_mean_is_shown_to_exist_only_where_it_must(mean, given, exists):
    _, knowledge = setting("0 <= 1", f"ENDLESS; {given}")
    wanted = setting(f"{mean} = 0", f"ENDLESS; {given}")[0].claim.args[0]
    assert knowledge.finite is None
    assert (knowledge.prove(app("exists", wanted), 2) is not None) == exists


@pytest.mark.slow
@pytest.mark.parametrize("module", [averaging, estimates, existence, independence, moments, sizes, tails])
def test_each_derived_rule_has_a_proof(module):
    named = vars(module).values()
    rules = [each for value in named for each in (value.values() if isinstance(value, dict) else [value])]
    rules = [each for each in rules if isinstance(each, Rule)]
    assert rules
    assert [rule.claim for rule in rules if rule.theorem(setting("0 <= 1", "")[1]) is None] == []


def test_a_rule_that_rests_on_a_lemma_is_not_lent_to_a_search_that_may_not_use_it():
    rule = Rule("E(exp(c*Z)) <= exp(c*E(Z) + c^2*(b - a)^2/8)", ["a <= Z <= b"])
    allowed, barred = setting("0 <= 1", "")[1], setting("0 <= 1", "", lemmas=tuple)[1]
    assert rule.theorem(allowed) is not None
    assert "hoeffding" in allowed.search.session.used.values()
    barred.search.session.deadline = clock.now() - 1  # a proof that it had kept would need no time
    with pytest.raises(OutOfTimeError):
        rule.theorem(barred)
