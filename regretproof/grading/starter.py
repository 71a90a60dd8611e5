"""The assignment that `regretproof init` writes."""

_ASSIGNMENT = """\
version = 1
title = "Homework"
handout = ["handout.md"]  # what students get with their copy
# late_penalty = 0.1      # the share of the total that a late submission loses

[[question]]
id = "mistakes"           # students hand in mistakes.tex, mistakes.md or mistakes.proof
kind = "proof"
points = 3
goal = "M <= log2(N)"
given = ["N >= 1", "1 <= W", "W <= N * (1/2)^M"]
ints = ["N", "M"]
lemmas = []               # theorems of the library, or .proof files, that a step may use
milestones = [{ claim = "2^M <= N", points = 1 }]

[[question]]
id = "step-size"
kind = "formula"
points = 2
name = "eta"
answer = "sqrt(log(N) / (2*n))"
accept = "equal"          # or "looser", or "constant"
given = ["N >= 2", "n >= 1"]
ints = ["N", "n"]
credit = { constant = 0.5 }

[[question]]
id = "halving"
kind = "learner"
points = 3
problem = "halving"
conform = false           # true asks for the lecture's algorithm, not only its guarantee

[[question]]
id = "quadratic"
kind = "counterexample"
points = 2
claim = "exp(x) <= 1 + x + x^2"
given = ["x >= 0"]
"""

_HANDOUT = r"""# Homework

Check your work before you hand it in: `regretproof selfcheck assignment.toml YOUR-FOLDER`.

1. **`mistakes.tex`** (3 points). After $M$ mistakes, the number $W$ of experts that have never erred has
   $1 \le W \le N (1/2)^M$. Prove that $M \le \log_2 N$.
2. **`step-size.txt`** (2 points). Which $\eta$ minimises $\frac{\log N}{\eta} + 2 n \eta$? Write `eta = ...`.
3. **`halving.py`** (3 points). Write a class `Halving(n_experts)` with `predict(advice)`, which returns 0 or 1, and
   `update(advice, outcome)`. With $K$ perfect experts it may make at most $\log_2(N/K)$ mistakes.
4. **`quadratic.txt`** (2 points). Find $x \ge 0$ at which $e^x \le 1 + x + x^2$ is false. Write `x = ...`.
"""

_PROOF = r"""The two bounds give $1 \le N (1/2)^M$, that is
\[ 2^M \le N. \]
Taking logarithms,
\[ M \le \log_2 N. \]
"""

_LEARNER = """\
import numpy as np


class Halving:
    def __init__(self, n_experts):
        self.good = np.ones(n_experts, dtype=bool)

    def predict(self, advice):
        return int(2 * advice[self.good].sum() >= self.good.sum())

    def update(self, advice, outcome):
        self.good &= advice == outcome
"""

FILES = {
    "assignment.toml": _ASSIGNMENT,
    "handout.md": _HANDOUT,
    "solution/mistakes.tex": _PROOF,
    "solution/step-size.txt": "eta = sqrt(log(N) / (2*n))\n",
    "solution/halving.py": _LEARNER,
    "solution/quadratic.txt": "x = 2\n",
}
