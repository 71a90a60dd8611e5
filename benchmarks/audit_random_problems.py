"""Model-labelled learners for the theorems in problems/ whose guarantee is on a mean, in the form of audit_problems.py."""

# ruff: noqa: E501 - each edit reads best on one line

EXP3 = """
class Exp3:
    def __init__(self, K, gamma):
        self.K, self.gamma, self.S = K, gamma, np.zeros(K)
    def predict(self):
        w = np.exp(self.gamma / self.K * (self.S - self.S.max()))
        self.p = (1 - self.gamma) * w / w.sum() + self.gamma / self.K
        return self.p
    def update(self, a, x):
        self.S[a] += x / self.p[a]
"""
COMMIT = """
class Commit:
    def __init__(self, K, m):
        self.K, self.m, self.t, self.S = K, m, 0, np.zeros(K)
    def predict(self):
        if self.t < self.m * self.K:
            return self.t % self.K
        return int(self.S.argmax())
    def update(self, a, x):
        if self.t < self.m * self.K:
            self.S[a] += x
        self.t += 1
"""
UCB = """
class UCB:
    def __init__(self, K, n):
        self.K, self.t, self.c, self.T, self.S = K, 0, 4 * math.log(n), np.zeros(K), np.zeros(K)
    def predict(self):
        if self.t < self.K:
            return self.t
        return int((self.S / self.T + np.sqrt(self.c / self.T)).argmax())
    def update(self, a, x):
        self.t += 1
        self.T[a] += 1
        self.S[a] += x
"""
FOLLOWER = """
class Follower:
    def __init__(self, N, eta):
        self.N, self.eta, self.L, self.rng = N, eta, np.zeros(N), np.random.default_rng()
    def predict(self):
        w = np.exp(-self.eta * (self.L - self.L.min())).cumsum()
        return int(w.searchsorted(self.rng.random() * w[-1]))
    def update(self, z):
        self.L += z
"""
TUNED_FOLLOWER = FOLLOWER.replace("N, eta):", "N, n):\n        eta = math.sqrt(8 * math.log(N) / n)")
SGD = """
class SGD:
    def __init__(self, d, r, G, n):
        self.r, self.eta, self.x = r, r / (G * math.sqrt(n)), np.zeros(d)
    def predict(self):
        return self.x
    def update(self, g):
        y = self.x - self.eta * g
        self.x = y * (self.r / max(self.r, math.sqrt(y @ y)))
"""
DESCENT = """
class Descent:
    def __init__(self):
        self.x, self.t = 0.0, 0
    def predict(self):
        return self.x
    def update(self, g):
        self.t += 1
        self.x -= g / self.t
"""
UCB1 = """
class UCB1:
    def __init__(self, K):
        self.K, self.t, self.T, self.S = K, 1, np.zeros(K), np.zeros(K)
    def predict(self):
        if self.t <= self.K:
            return self.t - 1
        return int((self.S / self.T + np.sqrt(2 * math.log(self.t) / self.T)).argmax())
    def update(self, a, x):
        self.t += 1
        self.T[a] += 1
        self.S[a] += x
"""
ANYTIME_EXP3 = """
class Exp3:
    def __init__(self, K):
        self.K, self.t, self.H = K, 1, np.zeros(K)
    def predict(self):
        eta = math.sqrt(math.log(self.K) / (self.t * self.K))
        w = np.exp(-eta * (self.H - self.H.min()))
        self.p = w / w.sum()
        return self.p
    def update(self, a, z):
        self.t += 1
        self.H[a] += z / self.p[a]
"""
VOTE = """
class Vote:
    def __init__(self, N, eps):
        self.N, self.eps, self.m = N, eps, np.zeros(N)
    def predict(self, f):
        w = (1 - self.eps) ** (self.m - self.m.min())
        return w / w.sum()
    def update(self, f, y):
        self.m += f != y
"""
EXP4 = """
class Exp4:
    def __init__(self, N, K, n):
        self.K, self.eta, self.H = K, math.sqrt(2 * math.log(N) / (n * K)), np.zeros(N)
    def predict(self, f):
        w = np.exp(-self.eta * (self.H - self.H.min()))
        self.p = np.bincount(f - 1, w, self.K) / w.sum()
        return self.p
    def update(self, f, a, z):
        self.H[f - 1 == a] += z / self.p[a]
"""
FREE_SGD = """
class SGD:
    def __init__(self, d, eta):
        self.eta, self.t, self.x = eta, 0, np.zeros(d)
    def predict(self):
        return self.x
    def update(self, g):
        self.t += 1
        self.x = self.x - self.eta * g
"""
DRAW = "int(w.searchsorted(self.rng.random() * w[-1]))"
ONE_PERTURBATION = {
    "np.random.default_rng()": "np.random.default_rng()\n        self.noise = self.rng.gumbel(size=N)",
    DRAW: "int((self.noise - self.eta * self.L).argmax())",
}

PROBLEMS = {
    "exp3-gains": (EXP3, {
        "variant": {
            "weights, rescaled": {"np.zeros(K)": "np.ones(K)", "np.exp(self.gamma / self.K * (self.S - self.S.max()))": "self.S", "self.S[a] += x / self.p[a]": "self.S[a] *= math.exp(self.gamma / self.K * x / self.p[a])\n        self.S = np.maximum(self.S / self.S.max(), 1e-300)"},
            "estimates from losses": {"self.S[a] += x / self.p[a]": "self.S[a] -= (1 - x) / self.p[a]"},
        },
        "violates": {
            "no importance weights": {"x / self.p[a]": "x"},
            "multiplies by the chance": {"x / self.p[a]": "x * self.p[a]"},
            "takes gains for losses": {"self.S[a] +=": "self.S[a] -="},
            "weights overflow": {"(self.S - self.S.max())": "self.S"},
            "gamma and 1 - gamma swapped": {"(1 - self.gamma) * w / w.sum() + self.gamma / self.K": "self.gamma * w / w.sum() + (1 - self.gamma) / self.K"},
            "no exploration": {"(1 - self.gamma) * w / w.sum() + self.gamma / self.K": "(w + 1e-300) / w.sum()"},
            "a step of 1": {"self.gamma / self.K * (": "("},
        },
    }),
    "commit": (COMMIT, {
        "variant": {
            "explores in blocks": {"self.t % self.K": "self.t // self.m"},
            "breaks ties at random": {"self.S.argmax()": "(self.S + np.random.rand(self.K) / 2).argmax()"},
        },
        "violates": {
            "commits to the worst": {"argmax": "argmin"},
            "keeps the last reward only": {"self.S[a] += x": "self.S[a] = x"},
            "explores m rounds in all": {"self.m, self.t, self.S = K, m,": "self.m, self.t, self.S = K, max(m // K, 1),"},
            "explores one round too many": {"K, m, 0,": "K, m + 1, 0,"},
            "goes on exploring": {"return int(self.S.argmax())": "return random.randrange(self.K) if random.random() < 0.01 else int(self.S.argmax())"},
            "never tries the last arm": {"self.t % self.K": "self.t % (self.K - 1)"},
        },
    }),
    "ucb": (UCB.replace("4 * math.log(n)", "2 * math.log(n)"), {
        "variant": {"log t in the bonus": {"self.c / self.T": "2 * math.log(self.t) / self.T"}},
        "violates": {
            "totals for means": {"self.S / self.T +": "self.S +"},
            "least index": {".argmax()": ".argmin()"},
            "subtracts the bonus": {"+ np.sqrt": "- np.sqrt"},
            "counts the wrong arm": {"self.S[a] += x": "self.S[a - 1] += x"},
        },
    }),
    "ucb-pulls": (UCB, {
        "variant": {
            "a running mean": {"self.S / self.T +": "self.S +", "self.S[a] += x": "self.S[a] += (x - self.S[a]) / self.T[a]"},
            "opens from the last arm": {"return self.t": "return self.K - 1 - self.t"},
        },
        "violates": {
            "greedy": {"4 * math.log(n)": "0"},
            "no logarithm": {"4 * math.log(n)": "4 * n"},
            "the bonus counts rounds": {"self.c / self.T": "self.c / self.t"},
            "the bonus never shrinks much": {"self.c / self.T": "self.c / np.sqrt(self.T)"},
            "clips rewards to [0, 1]": {"+= x": "+= min(max(x, 0), 1)"},
            "a tenth of the pulls at random": {"if self.t < self.K:\n            return self.t": "if self.t < self.K or random.random() < 0.1:\n            return self.t % self.K"},
        },
    }),
    "sampled-hedge": (FOLLOWER, {
        "variant": {
            "seeds its generator": {"default_rng()": "default_rng(0)"},
            "one perturbation for the whole game": ONE_PERTURBATION,
        },
        "violates": {
            "follows the leader": {DRAW: "int(self.L.argmin())"},
            "half the step": {"-self.eta *": "-self.eta / 2 *"},
            "three times the step": {"-self.eta *": "-self.eta * 3 *"},
            "one draw in fifty is uniform": {DRAW: f"{DRAW} if self.rng.random() > 0.02 else int(self.rng.integers(self.N))"},
            "never draws the last expert": {DRAW: f"min({DRAW}, max(self.N - 2, 0))"},
            "forgets": {"self.L += z": "self.L = 0.99 * self.L + z"},
        },
    }),
    "likely-hedge": (TUNED_FOLLOWER, {
        "variant": {"a Gumbel draw in each round": {DRAW: "int((self.rng.gumbel(size=self.N) - self.eta * self.L).argmax())"}},
        "violates": {
            "one perturbation for the whole game": ONE_PERTURBATION,
            "follows the leader": {DRAW: "int(self.L.argmin())"},
            "no root": {"math.sqrt(8 * math.log(N) / n)": "8 * math.log(N) / n"},
            "one draw in ten is uniform": {DRAW: f"{DRAW} if self.rng.random() > 0.1 else int(self.rng.integers(self.N))"},
        },
    }),
    "sgd": (SGD, {
        "variant": {"projects lazily": {"np.zeros(d)": "np.zeros(d)\n        self.y = np.zeros(d)", "y = self.x - self.eta * g": "y = self.y = self.y - self.eta * g"}},
        "violates": {
            "ascends": {"self.x - self.eta": "self.x + self.eta"},
            "no root": {"math.sqrt(n)": "n"},
            "no G in the step": {"(G * math.sqrt(n))": "math.sqrt(n)"},
            "signs of gradients": {"r / (G * math.sqrt(n))": "r / math.sqrt(n * d)", "self.eta * g": "self.eta * np.sign(g)"},
            "a step of r / G": {"(G * math.sqrt(n))": "G"},
            "never projects": {"y * (self.r / max(self.r, math.sqrt(y @ y)))": "y"},
        },
    }),
    "sgd-square": (DESCENT, {
        "variant": {"averages the targets": {"0.0, 0": "0.0, 0\n        self.total = 0.0", "self.x -= g / self.t": "self.total += self.x - g\n        self.x = self.total / self.t"}},
        "violates": {
            "a step of 1/sqrt(t)": {"g / self.t": "g / math.sqrt(self.t)"},
            "a step of 1/(t + 1)": {"g / self.t": "g / (self.t + 1)"},
            "a step of 2/(t + 1)": {"g / self.t": "2 * g / (self.t + 1)"},
            "a constant step": {"g / self.t": "g / 10"},
        },
    }),
    "ucb-gaps": (UCB1, {
        "variant": {
            "a smaller bonus": {"2 * math.log": "1.5 * math.log"},
            "breaks ties at random": {"self.S / self.T +": "1e-9 * np.random.rand(self.K) + self.S / self.T +"},
        },
        "violates": {
            "greedy": {"2 * math.log(self.t)": "0"},
            "subtracts the bonus": {"+ np.sqrt": "- np.sqrt"},
            "totals for means": {"self.S / self.T +": "self.S +"},
            "no logarithm": {"math.log(self.t)": "self.t"},
            "takes rewards for losses": {"self.S[a] += x": "self.S[a] += 1 - x"},
            "divides by the round": {"self.S / self.T +": "self.S / self.t +"},
            "rounds its rewards": {"self.S[a] += x": "self.S[a] += int(x)"},
        },
    }),
    "exp3-anytime": (ANYTIME_EXP3, {
        "variant": {"implicit exploration": {"z / self.p[a]": "z / (self.p[a] + 0.05 / math.sqrt(self.t * self.K))"}},
        "violates": {
            "never counts the rounds": {"self.t += 1": "pass"},
            "no root": {"math.sqrt(math.log(self.K) / (self.t * self.K))": "math.log(self.K) / (self.t * self.K)"},
            "no importance weights": {"z / self.p[a]": "z"},
            "a tenth uniform": {"w / w.sum()": "0.9 * w / w.sum() + 0.1 / self.K"},
            "divides by the largest chance": {"self.p[a]": "self.p.max()"},
            "weights of gains": {"self.H[a] += z /": "self.H[a] -= (1 - z) /"},
        },
    }),
    "random-vote": (VOTE, {
        "variant": {"draws the expert itself": {"return w / w.sum()": "return np.arange(self.N) == w.cumsum().searchsorted(random.random() * w.sum())"}},
        "violates": {
            "eps for 1 - eps": {"(1 - self.eps) **": "self.eps **"},
            "punishes the right": {"f != y": "f == y"},
            "half the step": {"1 - self.eps": "1 - self.eps / 2"},
            "follows the leader": {"return w / w.sum()": "return np.arange(self.N) == w.argmax()"},
        },
    }),
    "exp4": (EXP4, {
        "variant": {"a slightly smaller step": {"2 * math.log": "1.8 * math.log"}},
        "violates": {
            "counts advice from 0 in the update": {"f - 1 == a": "f == a"},
            "no importance weights": {"z / self.p[a]": "z"},
            "wrong sign": {"+= z": "-= z"},
            "never updates": {"self.H[f - 1 == a] += z / self.p[a]": "pass"},
        },
    }),
    "sgd-convex": (FREE_SGD, {
        "variant": {"sums the gradients": {"return self.x": "return self.eta * self.x", "self.eta * g": "g"}},
        "violates": {
            "ascends": {"- self.eta": "+ self.eta"},
            "a falling step": {"self.eta * g": "self.eta * g / self.t"},
            "signs of gradients": {"self.eta * g": "self.eta * np.sign(g)"},
        },
    }),
}  # fmt: skip
