"""Random wide claims and `.proof` files. Most are textbook steps with random terms put in, often with one slip."""

from __future__ import annotations

import re
from contextlib import suppress
from random import Random

from soundness_claims import RandomClaim

from regretproof.logic.terms import SortError, subterms
from soundness_wide.terms import D, Maker

INTS = ("n", "m", "k", "t", "d", "N", "J", "A")

# A claim, then its hypotheses. Names that are not declared here are declared by DECLARATIONS.
# $a $b are constants, $X $Y random numbers, and $u $v $w vectors.
STEPS = """
norm($u + $v)^2 = norm($u)^2 + 2*dot($u, $v) + norm($v)^2
dot($u, $v) <= norm($u)*norm($v)
dot($u, $v) <= norm($u, 1)*norm($v, inf)
norm($u + $v) <= norm($u) + norm($v)
norm($a*$u) = abs($a)*norm($u)
norm($u, inf) <= norm($u)
$u = 0; norm($u) = 0
($u + $v)[k] <= norm($u + $v); 1 <= k <= d
dot(p, $u) <= norm($u, inf); p in simplex(d)
norm(sum(g[t] for t in 1..n)) <= n*c; n >= 0; norm(g[t]) <= c for t in 1..n
(dot(u, y) <= 0 for y in reals(d)) implies u = 0
card(S) <= n; n >= 0
card({i for i in S if a[i] > 0}) + card({i for i in S if a[i] <= 0}) = card(S)
sum(a[i] for i in S) <= sum(a[i] for i in 1..n); a[i] >= 0 for i in 1..n
max(a[i] for i in S) >= a[k]; k in S
argmin(a[i] for i in S) in S; card(S) >= 1
card(C[t + 1]) <= card(C[t]) for t in 1..n; subset(C[t + 1], C[t]) for t in 1..n
E(card(R)) = sum(Pr(i in R) for i in 1..n)
E($X + $a*$Y) = E($X) + $a*E($Y)
E($X) <= E($Y); $X <= $Y
E($X)^2 <= E(($X)^2)
Var($X) = E(($X)^2) - E($X)^2
Var($a*$X + $b) = ($a)^2*Var($X)
exp(E($X)) <= E(exp($X))
E(log(X)) <= log(E(X)); X > 0
Pr($X >= c) <= E($X)/c; $X >= 0; c > 0
Pr(abs(X - E(X)) >= c) <= Var(X)/c^2; c > 0
Pr($X > 0 or $Y > 0) <= Pr($X > 0) + Pr($Y > 0)
max(E(Z[t]) for t in 1..n) <= E(max(Z[t] for t in 1..n)); n >= 1
c >= 0 implies E(c*X^2) >= 0
X = 0; X >= 0; E(X) = 0
E(exp(c*X)) <= exp(c^2/2); X in {-1, 1}; E(X) = 0
E(exp(c*X)) <= exp(c^2/2); -1 <= X <= 1; E(X) = 0
E(X*Y) = E(X)*E(Y); independent(X, Y)
E(X^2*abs(Y)) = E(X^2)*E(abs(Y)); independent(X, Y)
Var(X + Y) = Var(X) + Var(Y); independent(X, Y)
E(Z[1]*Z[k]) = E(Z[1])*E(Z[k]); independent(Z[t] for t in 1..n); 2 <= k <= n
E(prod(Z[t] for t in 1..n)) = prod(E(Z[t]) for t in 1..n); independent(Z[t] for t in 1..n)
Var(sum(Z[t] for t in 1..n)) = sum(Var(Z[t]) for t in 1..n); independent(Z[t] for t in 1..n)
Pr(Z[t] > 0 for t in 1..n) = prod(Pr(Z[t] > 0) for t in 1..n); independent(Z[t] for t in 1..n)
E(a[J]) = sum(a[i]*Pr(J = i) for i in 1..n); 1 <= J <= n
E(E[1]($X)) = E($X)
E[1](E[2]($X)) = E[1]($X)
E[1](X*Y) = X*E[1](Y); known(X, 1)
E[2](X) = X; known(X, 1)
E[1](X)^2 <= E[1](X^2)
E[1](X) = E(X); fresh(X, 2)
E(X*Y) = E(X)*E(Y); known(X, 1); fresh(Y, 2)
E[1](exp(X*Y)) <= exp(X^2/2); known(X, 1); Y in {-1, 1}; E[1](Y) = 0
E(sum(Z[t] for t in 1..n)) = 0; known(Z[t], t) for t in 1..n; E[t - 1](Z[t]) = 0 for t in 1..n
E(Z[1]*Z[2]) = 0; known(Z[t], t) for t in 1..2; E[t - 1](Z[t]) = 0 for t in 1..2
known(X + Y, 2); known(X, 1); known(Y, 2)
E[t - 1](a[A[t]]) = sum(G[t, i]*a[i] for i in 1..d) for t in 1..n; A[t] ~ G[t] for t in 1..n
E(W[A[1]]) = E(sum(g[1, i]*W[i] for i in 1..d)); A[1] ~ g[1]; known(W[i], 0) for i in 1..d
E[0](1/g[1, k] if A[1] = k else 0) = 1; A[1] ~ g[1]; 1 <= k <= d; g[1, k] > 0
norm(E(U))^2 <= E(norm(U)^2)
E(dot($u, U)) = dot($u, E(U))
f(E(U)) <= E(f(U)); convex(f)
E(U) in K; U in K
f(($u + $v)/2) <= (f($u) + f($v))/2; convex(f)
f(c*u + (1 - c)*v) <= c*f(u) + (1 - c)*f(v); convex(f, K); u in K; v in K; 0 <= c <= 1
h(sum(a[t] for t in 1..n)/n) >= sum(h(a[t]) for t in 1..n)/n; concave(h); n >= 1
f(v) >= f(u) + dot(grad(f, u), v - u); convex(f, K); u in K; v in K
f(v) >= f(u) + dot(grad(f, u), v - u) + c/2*norm(v - u)^2; strongly_convex(f, c, K); c > 0; u in K; v in K
f($v) <= f($u) + dot(grad(f, $u), $v - $u) + c/2*norm($v - $u)^2; smooth(f, c)
dot(grad(f, u) - grad(f, v), u - v) >= 0; convex(f)
norm(grad(f, $u)) <= c; convex(f); lipschitz(f, c)
f(u) - f(v) <= c*norm(u - v); lipschitz(f, c, K); u in K; v in K
h(y) >= h(x) + grad(h, x)*(y - x); convex(h, 0..1); 0 <= x <= 1; 0 <= y <= 1
norm(proj(K, $v) - u) <= norm($v - u); u in K
proj(K, u) = u; u in K
dot(grad(f, u), v - u) >= 0; convex(f); differentiable(f); v in K; u = argmin(f(y) for y in K)
f(v) - f(u) >= c/2*norm(v - u)^2; strongly_convex(f, c, K); c > 0; v in K; u = argmin(f(y) for y in K)
min(f(y) for y in K) <= f(u); u in K
inf(f(y) for y in K) <= sup(f(y) for y in K)
min(dot(u, y) for y in simplex(d)) <= u[1]
min((y - $a)^2 for y in reals) = 0
convex(f, K); convex(f)
lipschitz(h, 2*c); lipschitz(h, c); c >= 0
convex(F); function(F); convex(f); F(y) = c*f(y) + dot(u, y) for y in reals(d); c >= 0
f(u) >= 0; f(y) >= 0 for y in K; u in K
grad(f, u) = grad(f, v); convex(f); u = v
diff(x^3 + $a*x^2, x) = 3*x^2 + 2*$a*x
diff(log(1 + exp(c*x)), x) = c*exp(c*x)/(1 + exp(c*x))
diff(x*log(x), x) = log(x) + 1; x > 0
diff(c^x, x) = c^x*log(c); c > 0
diff(abs(x), x) = 1; x > 0
diff(sqrt(x)^2, x) = 1; x > 0
diff(diff(x^4, x), x) >= 0
integral(x^2 for x in 0..c) = c^3/3; c >= 0
integral(1/x for x in 1..c) = log(c); c >= 1
integral(1/x^2 for x in c..inf) = 1/c; c > 0
integral(exp(-c*x) for x in 0..inf) = 1/c; c > 0
integral(1/sqrt(x) for x in 0..1) = 2
sum(1/t for t in 2..n) <= integral(1/x for x in 1..n); n >= 1
sum(c^k for k in 0..inf) = 1/(1 - c); 0 <= c; c < 1
sum(1/k^2 for k in 1..inf) <= 2
""".strip().splitlines()

# The lines of a file, with the same holes.
FILES = """
define w = $u - c*$v; have norm(w)^2 >= 0; show dot(w, w) = norm(w)^2
define V = $X - E($X); have E(V) = 0; show E(V^2) = Var($X)
define V = E[1](X); have known(V, 1); show E(V) = E(X)
define b = E(X); show E(X - b) = 0
assume X > 0; define V = log(X); show E(V) <= log(E(X))
define F(y) = (y - c)^2; have F(c) = 0; show F($a) >= 0
define F(y) = E((X - y)^2); have F(E(X)) = Var(X); show F(0) >= Var(X)
define b = x^2; show diff(b, x) = 2*x
define T = {i for i in 1..n if a[i] > 0}; show sum(a[i] for i in T) >= 0
assume u in K; define w = proj(K, $v); have w in K; show norm(w - u) <= norm($v - u)
assume u in K; define w = argmin(f(y) for y in K); show f(w) <= f(u)
assume n >= 0; define w[1] = 0*u; define w[t + 1] = w[t] + g[t] for t in 1..n;
  have w[t + 1] = sum(g[s] for s in 1..t) for t in 0..n by induction on t; show w[n + 1] = sum(g[s] for s in 1..n)
assume n >= 0; assume E[t - 1](Z[t]) = 0 for t in 1..n; define M[0] = 0; define M[t] = M[t - 1] + Z[t] for t in 1..n;
  have E(M[t]) = 0 for t in 0..n by induction on t; show E(M[n]) = 0
assume g[1] in simplex(d); define A[t] ~ g[t] for t in 1..1; show E(a[A[1]]) = sum(g[1, i]*a[i] for i in 1..d)
assume G[1] in simplex(d); assume known(G[1], 0); define A[t] ~ G[t] for t in 1..1; show G[1, 1] >= 0
suppose X >= 0; have X^3 >= 0; end; show X >= 0 implies X^3 >= 0
suppose c >= 0; have E(c*X^2) >= 0; end; show c >= 0 implies E(c*X^2) >= 0
assume X >= 0; suppose X = 0; have E(X) >= 0; end; show X = 0 implies E(X) = 0
assume f(u) >= 0; assume f(y) >= f(u) for y in K; suppose y in K; have f(y) >= 0; end; show f(y) >= 0 for y in K
show E(abs($X)) >= 0 by cases E($X) >= 0
show E(max(X, 0)) >= 0 by cases X >= 0
assume $X >= 0; show E($X) >= 0 by positive with X = $X
assume X >= 0; show E[1](X) >= 0 by positive
show E($a*$X) = $a*E($X) by scaling with c = $a, X = $X
assume known(Y, 1); show E[1](Y*X) = Y*E[1](X) by scaling with c = Y
assume independent(X, Y); show E(X*Y) = E(X)*E(Y) by product
assume convex(f); show f(($u + $v)/2) <= (f($u) + f($v))/2 by midpoint with u = $u, v = $v
""".strip().replace(";\n  ", "; ").splitlines()  # fmt: skip

LEMMAS = {
    "positive": "theorem positive\nassume random(X), X >= 0\nshow E(X) >= 0",
    "scaling": "theorem scaling\nassume random(X)\nshow E(c*X) = c*E(X)",
    "product": "theorem product\nassume independent(X, Y)\nshow E(X*Y) = E(X)*E(Y)",
    "midpoint": "theorem midpoint\nassume convex(f), u in reals(d), v in reals(d)\n"
    "show f((u + v)/2) <= (f(u) + f(v))/2",
}

DECLARATIONS = {
    **{name: f"random({name})" for name in "XYZWJ"},
    **{name: f"{name} in reals(d)" for name in "uv"},
    **{name: f"function({name})" for name in "fh"},
    "U": "random(U) and U in reals(d)",
    "g": "g[t] in reals(d) for t in 1..n + 1",
    "G": "random(G) and (G[t] in reals(d) for t in 1..n + 1)",
    "S": "subset(S, 1..n)",
    "R": "random(R) and subset(R, 1..n)",
    "K": "convex_set(K, d)",
}
# For claims that are random formulas.
_FURTHER = {
    "C": "subset(C[t], 0..3) for t in 1..n",
    "F": "convex(F[t]) for t in 1..n",
    "H": "function(H) and random(H)",
    "A": "random(A)",
    "P": "convex_set(P[t], d) for t in 1..n",
    "Q": "convex_set(Q, d) and random(Q)",
}
_HOLES = {
    "a": ["c", "c", "2", "(-1)", "(c + 1)", "E(Y)", "X"],
    "b": ["y", "1", "abs(y)", "Y"],
    "X": ["X", "X", "X", "X^2", "abs(X)", "(X + Y)", "(X*Y)", "max(X, c)", "Z[J]", "E[1](Y)", "(X if Y > 0 else c)"],
    "Y": ["Y", "Y", "(Y - c)", "Z[k]", "X", "sum(Z[t] for t in 1..J)"],
    "u": ["u", "u", "u", "(2*u)", "(u - v)", "vector(a[i] for i in 1..d)", "proj(K, u)", "U"],
    "v": ["v", "v", "v", "(c*v)", "u", "sum(g[t] for t in 1..n)", "E(U)"],
}
_SLIPS = [
    *[(" > ", " >= "), (" >= ", " > "), (" <= ", " < "), (" <= ", " = "), (" >= ", " <= "), (" <= ", " >= ")],
    *[(" = ", " >= "), (" + ", " - "), (" - ", " + "), (" - 1", ""), (" + 1", ""), (" 0", " -1"), (" 1", " 0")],
    *[("/2", ""), ("^2", ""), ("2*", ""), ("1..n", "1..n + 1"), ("1..n", "1..J"), ("2..", "1.."), ("abs", "")],
    *[
        ("E(", "E[1]("),
        ("E[1]", "E"),
        ("E[1]", "E[2]"),
        ("E[2]", "E[0]"),
        (", 1)", ", 2)"),
        (", 2)", ", 1)"),
        (", 0)", ", 1)"),
    ],
    *[
        ("fresh", "known"),
        ("known", "fresh"),
        ("independent", "random"),
        ("Y", "X"),
        ("c", "X"),
        ("k", "J"),
        ("Var", "E"),
    ],
    *[
        ("convex(", "concave("),
        ("convex(f)", "convex(f, K)"),
        (", K)", ")"),
        ("(f, c)", "(f, c, K)"),
        (" K", " reals(d)"),
    ],
    *[
        ("differentiable", "function"),
        ("smooth", "lipschitz"),
        ("max", "min"),
        ("min", "max"),
        (", inf)", ")"),
        (", 1)", ")"),
    ],
    *[("$u", "$v"), ("$X", "$Y"), ("simplex", "reals"), ("sum", "prod"), ("0..", "-1.."), (" S", " 1..n")],
]
_SLIP_CHANCE, _DROP_CHANCE = 0.45, 0.2  # that a step gets a slip, and that it loses a hypothesis
_LAWLESS_CHANCE = 0.25  # that a claim is a random formula


def _variant(template: str, is_file: bool, random: Random) -> list[str]:
    """The parts of a template, perhaps with a slip or without a hypothesis, and with its holes filled."""
    roll = random.random()
    places = [(m.start(), old, new) for old, new in _SLIPS for m in re.finditer(re.escape(old), template)]
    places = [(start, old, new) for start, old, new in places if not _splits_a_word(template, start, old)]
    if roll < _SLIP_CHANCE and places:
        start, old, new = random.choice(places)
        template = template[:start] + new + template[start + len(old) :]
    holes = {name: random.choice(options) for name, options in _HOLES.items()}
    parts = re.sub(r"\$(\w)", lambda hole: holes.get(hole[1], "c"), template).split("; ")
    hypotheses = [part for part in parts if part.startswith("assume")] if is_file else parts[1:]
    if roll > 1 - _DROP_CHANCE and hypotheses:
        parts.remove(random.choice(hypotheses))
    return parts


def _splits_a_word(text: str, start: int, piece: str) -> bool:
    around = f" {text} "[start] + piece[0], piece[-1] + f" {text} "[start + len(piece) + 1]
    return any(pair.isalpha() for pair in around)


def _declarations(parts: list[str], known: dict[str, str]) -> list[str]:
    words = set(re.findall(r"[A-Za-z_]+", " ".join(parts)))
    return [text for name, text in known.items() if name in words]


def _random_formula(random: Random, depth: int) -> str:
    """One that a user can write."""
    while True:
        make = Maker(random)
        make.size = D
        with suppress(SortError):
            formula = make.formula(depth)
            if formula.wide and not any(part.op in ("surely", "exists", "subgrad") for part in subterms(formula)):
                return str(formula)


def random_claim(random: Random) -> RandomClaim:
    if random.random() < _LAWLESS_CHANCE:
        parts = [_random_formula(random, depth) for depth in [2, 1][: random.choice([1, 2])]]
        return RandomClaim(parts[0], [*parts[1:], *_declarations(parts, DECLARATIONS | _FURTHER)])
    parts = _variant(random.choice(STEPS), False, random)
    return RandomClaim(parts[0], [*parts[1:], *_declarations(parts, DECLARATIONS)])


def random_file(random: Random) -> str:
    lines = _variant(random.choice(FILES), True, random)
    declared = [f"assume {text}" for text in _declarations([line.split(" by ")[0] for line in lines], DECLARATIONS)]
    return "\n".join(["theorem sample", f"integers {', '.join(INTS)}", *declared, *lines])
