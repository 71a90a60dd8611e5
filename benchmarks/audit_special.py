"""What the special opponents of the package's own problems catch, and the general opponent misses.

    python benchmarks/audit_special.py [--only REGEX] [--first]

Each faulty learner is audited for its problem's theorem as a `.proof` file, which the general opponent plays.
benchmarks/audit.py audits the same learners with the special opponents.
"""

import argparse
import collections
import re
import tempfile
from pathlib import Path

from audit import learners

from regretproof.auditing import audit_file
from regretproof.bounds import library
from regretproof.problems import find, from_text

# The library's theorems of these names speak of no prediction as the learner makes it, so they are restated.
WEIGHTS = """
  attack  {call}: predict() -> p[t] in simplex(N); update(z[t])   for t in 1..n
  integers N, n
  assume  N >= 1,  n >= 1,  {least} <= z[t, j] <= 1   for t in 1..n for j in 1..N
  define  L[t, j] = sum(z[s, j] for s in 1..t)   for t in 0..n for j in 1..N
  define  paid = sum(sum(p[t, j] * z[t, j] for j in 1..N) for t in 1..n),  R = paid - min(L[n, j] for j in 1..N)
  define  w[t, j] = {weight}   for t in 1..n for j in 1..N
  define  p[t, j] = w[t, j] / sum(w[t, k] for k in 1..N)   for t in 1..n for j in 1..N
"""
SHRINKING = "exp(-sqrt(log(N) / t) * L[t-1, j])"  # it keeps the bounds of doubling and regret matching too
RANKING = """
  attack  {name}(K): predict(a[t] - 1, b[t] - 1) -> guess[t] in {{0, 1}}; update(a[t] - 1, b[t] - 1, y[t]) for t in 1..n
  integers K, n, a, b, y, guess
  assume  2 <= K <= {most},  n >= 1,  0 <= skill[j] <= 1 for j in 1..K
  assume  a[t] in 1..K and b[t] in 1..K and a[t] != b[t]   for t in 1..n
  assume  y[t] = (1 if skill[a[t]] > skill[b[t]] or skill[a[t]] = skill[b[t]] and a[t] < b[t] else 0)   for t in 1..n
  define  guess[t] = (1 if a[t] < b[t] else 0)   for t in 1..n
  show    sum(abs(guess[t] - y[t]) for t in 1..n) <= log2(factorial(K))
"""
RESTATED = {
    "prior": WEIGHTS.format(call="PriorHedge(r, eta)", least=-1, weight="r[j] * exp(-eta * L[t-1, j])")
    + """
  assume  0 < eta <= 1/4,  r in simplex(N),  r[j] > 0 for j in 1..N
  show    paid - L[n, i] <= log(1 / r[i]) / eta + n * eta / 2   for i in 1..N""",
    "doubling": WEIGHTS.format(call="DoublingHedge(N)", least=-1, weight=SHRINKING)
    + "  show    R <= (2 + sqrt(2)) * sqrt(2 * n * log(N))",
    "regret-matching": WEIGHTS.format(call="RegretMatching(N)", least=-1, weight=SHRINKING)
    + "  show    R <= 2 * sqrt(N * n)",
    "follow-the-leader": WEIGHTS.format(call="FollowTheLeader(N)", least=-1, weight="(1 if j = J[t-1] else 0)")
    + """
  define  J[t] = argmin(L[t, j] for j in 1..N)   for t in 0..n
  show    R <= 2 * sum((0 if J[t] = J[t-1] else 1) for t in 1..n)""",
    "perturbed-leader": WEIGHTS.format(call="PerturbedLeader(N, eta)", least=0, weight="exp(-eta * L[t-1, j])")
    + """
  assume  eta > 0
  show    R <= sum(1/k for k in 1..N) / eta + n * eta""",
    "perceptron": """
  attack  Perceptron(d): predict(x[t]) -> guess[t] in {-1, 0, 1}; update(x[t], y[t])   for t in 1..n
  integers d, n, y, guess
  assume  n >= 1,  gamma > 0,  D > 0,  u in reals(d),  norm(u) <= 1
  assume  x[t] in reals(d) and norm(x[t]) <= D and y[t] in {-1, 1} and y[t] * dot(u, x[t]) >= gamma   for t in 1..n
  define  w[1] = 0,  w[t+1] = w[t] + (0 if guess[t] = y[t] else y[t]) * x[t]   for t in 1..n
  define  guess[t] = (1 if dot(w[t], x[t]) > 0 else -1 if dot(w[t], x[t]) < 0 else 0)   for t in 1..n
  show    sum(1 for t in 1..n if guess[t] != y[t]) <= (D / gamma)^2""",
    "ranking": RANKING.format(name="Ranking", most=7),
    "rank-sample": RANKING.format(name="EfficientRanking", most=20),
}
ON_COVERS_THEOREM = ("cover-playout",)


def general_problem(name):
    if name in RESTATED:
        return from_text(f"theorem {name}\n{RESTATED[name]}", name)
    return find(name).for_theorem(library.theorem("cover" if name in ON_COVERS_THEOREM else name))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="matched against 'problem name'")
    parser.add_argument("--first", action="store_true", help="leave a problem after its first miss")
    options, tried, missed = parser.parse_args(), collections.Counter(), collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "learner.py")
        for problem, label, name, source in learners():
            is_wanted = label == "violates" and re.search(options.only, f"{problem} {name}")
            if is_wanted and not (options.first and missed[problem]):
                path.write_text(source + ("Cover = PlayoutForecaster\n" if problem in ON_COVERS_THEOREM else ""))
                verdict = audit_file(general_problem(problem), path).verdict
                tried[problem] += 1
                missed[problem] += verdict != "fail"
                if verdict != "fail":
                    print(f"{verdict}: {problem}, {name}", flush=True)
    print(f"{'problem':<30}{'faulty':>7}{'missed':>7}")
    for problem, count in tried.items():
        print(f"{problem:<30}{count:>7}{missed[problem]:>7}")


if __name__ == "__main__":
    main()
