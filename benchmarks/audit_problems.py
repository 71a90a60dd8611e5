"""Model-labelled learners for the theorems in problems/: a correct one for each, and edits that vary or break it."""

# ruff: noqa: E501 - each edit reads best on one line

FIXED_SHARE = """
class FixedShare:
    def __init__(self, N, eta, alpha):
        self.N, self.eta, self.alpha, self.p = N, eta, alpha, np.ones(N) / N
    def predict(self):
        return self.p
    def update(self, z):
        v = self.p * np.exp(-self.eta * (z - z.min()))
        v /= v.sum()
        self.p = self.alpha / self.N + (1 - self.alpha) * v
"""
STRONGLY_CONVEX = """
class StrongDescent:
    def __init__(self, d, r, mu):
        self.r, self.mu, self.t, self.x = r, mu, 0, np.zeros(d)
    def predict(self):
        return self.x
    def update(self, g):
        self.t += 1
        y = self.x - g / (self.mu * self.t)
        self.x = y * (self.r / max(self.r, math.sqrt(y @ y)))
"""
ADAGRAD = """
class AdaGrad:
    def __init__(self, d, D):
        self.D, self.x, self.S = D, np.zeros(d), np.zeros(d)
    def predict(self):
        return self.x
    def update(self, g):
        self.S += g * g
        step = self.D * math.sqrt(2) / np.sqrt(np.where(self.S > 0, self.S, 1))
        self.x = np.minimum(np.maximum(self.x - step * g, -self.D), self.D)
"""
KT = """
class AddHalf:
    def __init__(self):
        self.ones = self.t = 0
    def predict(self):
        return (self.ones + 0.5) / (self.t + 1)
    def update(self, y):
        self.ones += y
        self.t += 1
"""
SMALL_LOSS = """
class SmallLoss:
    def __init__(self, N, B):
        self.eta, self.L = math.log(1 + math.sqrt(2 * math.log(N) / B)), np.zeros(N)
    def predict(self):
        w = np.exp(-self.eta * (self.L - self.L.min()))
        return w / w.sum()
    def update(self, z):
        self.L += z
"""
OPTIMISTIC = """
class Optimist:
    def __init__(self, N, eta):
        self.eta, self.L, self.m = eta, np.zeros(N), np.zeros(N)
    def predict(self, m):
        s = self.L + m
        self.m = m
        w = np.exp(-self.eta * (s - s.min()))
        return w / w.sum()
    def update(self, z):
        self.L += z
"""
PASSIVE_AGGRESSIVE = """
class PassiveAggressive:
    def __init__(self, d):
        self.w = np.zeros(d)
    def predict(self, x):
        return 1 if self.w @ x >= 0 else -1
    def update(self, x, y):
        loss = max(0, 1 - y * (self.w @ x))
        self.w += loss / (x @ x) * y * x
"""
AVERAGING = """
class Average:
    def __init__(self, N):
        self.L = np.zeros(N)
    def predict(self, f):
        w = np.exp(-0.5 * (self.L - self.L.min()))
        return min(1.0, w @ f / w.sum())
    def update(self, f, y):
        self.L += (f - y) ** 2
"""
WIDROW_HOFF = """
class WidrowHoff:
    def __init__(self, d, eta):
        self.eta, self.w, self.t = eta, np.zeros(d), 0
    def predict(self, x):
        return self.w @ x
    def update(self, x, y):
        self.t += 1
        self.w -= self.eta * (self.w @ x - y) * x
"""
VOTE = """
class Vote:
    def __init__(self, N):
        self.N, self.w = N, np.ones(N)
    def predict(self, f):
        return int(2 * (self.w @ f) >= self.w.sum())
    def update(self, f, y):
        self.w[f != y] = 0
"""
CONVEX_LOSSES = """
class Descent:
    def __init__(self, d, eta):
        self.eta, self.x, self.t = eta, np.zeros(d), 0
    def predict(self):
        return self.x
    def update(self, g):
        self.t += 1
        self.x = self.x - self.eta * g
"""
PORTFOLIO = """
class Portfolio:
    def __init__(self, N, n, c):
        self.eta, self.v = c * math.sqrt(8 * math.log(N) / n), np.zeros(N)
    def predict(self):
        w = np.exp(self.v - self.v.max())
        self.b = w / w.sum()
        return self.b
    def update(self, x):
        self.v += self.eta * x / (self.b @ x)
"""
WEIGHTED_VOTE = """
class WeightedVote:
    def __init__(self, N, beta):
        self.beta, self.errors = beta, np.zeros(N)
    def predict(self, f):
        w = self.beta ** (self.errors - self.errors.min())
        return int(w @ (2 * f - 1) >= 0)
    def update(self, f, y):
        self.errors += f != y
"""
ANYTIME_HEDGE = """
class AnytimeHedge:
    def __init__(self, N):
        self.c, self.t, self.L = 4 * math.log(N), 1, np.zeros(N)
    def predict(self):
        w = np.exp(math.sqrt(self.c / self.t) * (self.L.min() - self.L))
        return w / w.sum()
    def update(self, z):
        self.L += z
        self.t += 1
"""
RUNNING_MEAN = """
class RunningMean:
    def __init__(self):
        self.x, self.t = 0.5, 0
    def predict(self):
        return self.x
    def update(self, y):
        self.t += 1
        self.x += (y - self.x) / self.t
"""
MOVING_TARGET = """
class Tracker:
    def __init__(self, d, r, eta):
        self.r, self.eta, self.t, self.x, self.y = r, eta, 0, np.zeros(d), np.zeros(d)
    def predict(self):
        return self.x
    def update(self, g):
        self.t += 1
        self.y = self.x - self.eta * g
        self.x = self.y * (self.r / max(self.r, math.sqrt(self.y @ self.y)))
"""
NORMALISED_WINNOW = """
class NormalisedWinnow:
    def __init__(self, d, gamma):
        self.eta, self.v = gamma, np.zeros(d)
    def predict(self, x):
        self.guess = 1 if np.exp(self.v - self.v.max()) @ x >= 0 else -1
        return self.guess
    def update(self, x, y):
        if self.guess != y:
            self.v += self.eta * y * x
"""
HINGE = """
class Perceptron:
    def __init__(self, d):
        self.w = np.zeros(d)
    def predict(self, x):
        return 1 if self.w @ x >= 0 else -1
    def update(self, x, y):
        if self.predict(x) != y:
            self.w += y * x
"""
BAYES = """
class Bayes:
    def __init__(self, r):
        self.s = np.log(r)
    def predict(self, f):
        w = np.exp(self.s - self.s.max())
        return w @ f / w.sum()
    def update(self, f, y):
        self.s += np.log(f if y else 1 - f)
"""
SLEEPING = """
class Specialists:
    def __init__(self, N, eta):
        self.eta, self.s = eta, np.zeros(N)
    def predict(self, awake):
        s = np.where(awake, self.s, -np.inf)
        w = np.exp(s - s.max())
        self.p = w / w.sum()
        return self.p
    def update(self, awake, z):
        self.s += np.log1p(self.eta * awake * (self.p @ z - z))
"""
VARIATION = """
class OptimisticLeader:
    def __init__(self, d, r, V):
        self.r, self.eta, self.S, self.g = r, r / math.sqrt(2 * V), np.zeros(d), np.zeros(d)
    def predict(self):
        y = -self.eta * (self.S + self.g)
        return y * (self.r / max(self.r, math.sqrt(y @ y)))
    def update(self, g):
        self.S += g
        self.g = g
"""
CONJUNCTION = """
class Eliminate:
    def __init__(self, N):
        self.kept = np.ones(N, dtype=int)
    def predict(self, x):
        return int((x >= self.kept).all())
    def update(self, x, y):
        if y == 1:
            self.kept = self.kept * x
"""
MATCHING_PLUS = """
class MatchingPlus:
    def __init__(self, N):
        self.Q = np.zeros(N)
    def predict(self):
        w = np.maximum(self.Q, 0)
        self.p = w / w.sum() if w.any() else np.full(len(w), 1 / len(w))
        return self.p
    def update(self, gain):
        self.Q = np.maximum(0, self.Q + gain - self.p @ gain)
"""
RIDGE = """
class Ridge:
    def __init__(self, d, lam):
        self.A, self.b = lam, 0.0
    def predict(self, x):
        return x[0] * self.b / (self.A + x[0] ** 2)
    def update(self, x, y):
        self.A += x[0] ** 2
        self.b += y * x[0]
"""
TUNED_SHARE = """
class TunedShare:
    def __init__(self, N, n, m):
        self.N, self.alpha, self.p = N, m / (n - 1), np.ones(N) / N
        C = math.log(N) + m * math.log(N / self.alpha) - (n - 1 - m) * math.log(1 - self.alpha)
        self.eta = math.sqrt(8 * C / n)
    def predict(self):
        return self.p
    def update(self, z):
        v = self.p * np.exp(-self.eta * z)
        self.p = self.alpha / self.N + (1 - self.alpha) * v / v.sum()
"""
ADAPTIVE_STEP = """
class AdaptiveStep:
    def __init__(self, d, eps):
        self.S, self.x = eps, np.zeros(d)
    def predict(self):
        return self.x
    def update(self, g):
        self.S += g @ g
        y = self.x - g / math.sqrt(self.S)
        self.x = y / max(1, math.sqrt(y @ y))
"""
ADD_ONE = """
class AddOne:
    def __init__(self, K):
        self.counts = np.ones(K)
    def predict(self):
        return self.counts / self.counts.sum()
    def update(self, y):
        self.counts[y - 1] += 1
"""

# For each theorem: the correct learner, then the edits by label and name.
PROBLEMS = {
    "fixed-share": (FIXED_SHARE, {
        "variant": {"shares with the others only": {"self.alpha / self.N + (1 - self.alpha) * v": "self.alpha * (1 - v) / (self.N - 1) + (1 - self.alpha) * v"}},
        "violates": {
            "never shares": {"self.alpha / self.N + (1 - self.alpha) * v": "(v + 1e-300) / (v + 1e-300).sum()"},
            "alpha and 1 - alpha swapped": {"self.alpha / self.N + (1 - self.alpha) * v": "(1 - self.alpha) / self.N + self.alpha * v"},
            "shares before normalising": {"(z - z.min())": "z", "        v /= v.sum()\n": "", "* v\n": "* v\n        self.p /= self.p.sum()\n"},
            "shares alpha with each": {"self.alpha / self.N +": "self.alpha +", "* v\n": "* v\n        self.p /= self.p.sum()\n"},
        },
    }),
    "strongly-convex": (STRONGLY_CONVEX, {
        "variant": {"starts off the centre": {"np.zeros(d)": "np.full(d, r / (2 * d))"}},
        "violates": {
            "step 1/sqrt(t)": {"self.mu * self.t": "self.mu * math.sqrt(self.t)"},
            "a missing bracket": {"g / (self.mu * self.t)": "g / self.mu * self.t"},
            "no mu": {"(self.mu * self.t)": "self.t"},
            "half the step": {"(self.mu * self.t)": "(2 * self.mu * self.t)"},
        },
    }),
    "adagrad": (ADAGRAD, {
        "variant": {"starts at a corner": {"D, np.zeros(d), np": "D, np.full(d, D), np"}},
        "violates": {
            "no root": {"np.sqrt(np.where(self.S > 0, self.S, 1))": "np.where(self.S > 0, self.S, 1)"},
            "divides by zero": {"np.where(self.S > 0, self.S, 1)": "self.S"},
            "starts the sums at 1": {"np.where(self.S > 0, self.S, 1)": "1 + self.S"},
            "a moving average": {"self.S += g * g": "self.S = 0.99 * self.S + g * g"},
            "one sum for all coordinates": {"self.S += g * g": "self.S += g @ g"},
        },
    }),
    "kt": (KT, {
        "variant": {"through the gamma function": {"(self.ones + 0.5) / (self.t + 1)": "math.exp(math.lgamma(self.ones + 1.5) - math.lgamma(self.ones + 0.5)) / (self.t + 1)"}},
        "violates": {
            "adds one": {"(self.ones + 0.5) / (self.t + 1)": "(self.ones + 1) / (self.t + 2)"},
            "denominator off by one": {"(self.t + 1)": "(self.t + 2)"},
            "clipped": {"(self.ones + 0.5) / (self.t + 1)": "min(0.999, max(0.001, (self.ones + 0.5) / (self.t + 1)))"},
            "adds a quarter": {"(self.ones + 0.5) / (self.t + 1)": "(self.ones + 0.25) / (self.t + 0.5)"},
        },
    }),
    "small-loss": (SMALL_LOSS, {
        "variant": {"multiplies by 1 - (1 - beta) z": {"self.L += z": "self.L -= np.log1p(math.expm1(-self.eta) * z) / self.eta"}},
        "violates": {
            "ratio upside down": {"2 * math.log(N) / B": "B / (2 * math.log(N))"},
            "no root": {"math.sqrt(2 * math.log(N) / B)": "2 * math.log(N) / B"},
            "no log N": {"2 * math.log(N) / B": "2 / B"},
            "rounds the losses": {"self.L += z": "self.L += np.round(z)"},
        },
    }),
    "optimistic": (OPTIMISTIC, {
        "variant": {"keeps log weights": {"self.L += z": "self.L += z\n        self.L -= self.L.min()"}},
        "violates": {
            "ignores the hint": {"self.L + m": "self.L"},
            "keeps the hints in the totals": {"self.L += z": "self.L += z + self.m"},
            "uses the last hint": {"self.L + m": "self.L + self.m"},
            "hint outside the step": {"self.L + m": "self.L + m / self.eta"},
        },
    }),
    "passive-aggressive": (PASSIVE_AGGRESSIVE, {
        "variant": {"the Perceptron": {"loss / (x @ x) * y * x": "(y * (self.w @ x) <= 0) * y * x"}},
        "violates": {
            "divides by the length": {"(x @ x)": "math.sqrt(x @ x)"},
            "never passive": {"max(0, 1 - y * (self.w @ x))": "1 - y * (self.w @ x)"},
            "no label in the loss": {"1 - y * (self.w @ x)": "1 - self.w @ x"},
            "adds every point": {"loss / (x @ x) * y * x": "y * x"},
        },
    }),
    "averaging": (AVERAGING, {
        "variant": {"the aggregating algorithm": {"-0.5 *": "-2 *", "min(1.0, w @ f / w.sum())": "min(1.0, max(0.0, 0.5 + math.log(w @ np.exp(-2 * (1 - f) ** 2) / (w @ np.exp(-2 * f**2))) / 4))"}},
        "violates": {
            "absolute loss": {"(f - y) ** 2": "abs(f - y)"},
            "follows the leader": {"min(1.0, w @ f / w.sum())": "f[self.L.argmin()]"},
            "weights underflow": {"(self.L - self.L.min())": "self.L"},
            "half the step": {"-0.5 *": "-0.25 *"},
        },
    }),
    "widrow-hoff": (WIDROW_HOFF, {
        "variant": {"an implicit step": {"self.eta * (self.w": "self.eta / (1 - self.eta + self.eta * (x @ x)) * (self.w"}},
        "violates": {
            "twice the step": {"self.eta * (self.w": "2 * self.eta * (self.w"},
            "half the step": {"self.eta * (self.w": "self.eta / 2 * (self.w"},
            "the sign of the error": {"(self.w @ x - y)": "np.sign(self.w @ x - y)"},
            "a falling step": {"self.eta * (self.w": "self.eta / math.sqrt(self.t) * (self.w"},
        },
    }),
    "vote": (VOTE, {
        "variant": {"drops experts only after a mistake": {"self.w[f != y] = 0": "if self.predict(f) != y:\n            self.w[f != y] = 0"}},
        "violates": {
            "the first that never erred": {"int(2 * (self.w @ f) >= self.w.sum())": "int(f[self.w.argmax()])"},
            "a majority of all N": {"self.w.sum())": "self.N)"},
            "halves the weights": {"self.w[f != y] = 0": "self.w[f != y] /= 2"},
            "remembers one round": {"self.w[f != y] = 0": "self.w = 1.0 * (f == y)"},
        },
    }),
    "convex-losses": (CONVEX_LOSSES, {
        "variant": {"sums the gradients": {"return self.x": "return self.eta * self.x", "self.eta * g": "g"}},
        "violates": {
            "normalised gradients": {"self.eta * g": "self.eta * g / max(1e-12, math.sqrt(g @ g))"},
            "a falling step": {"self.eta * g": "self.eta * g / math.sqrt(self.t)"},
            "momentum": {"self.x = self.x - self.eta * g": "self.v = 0.5 * getattr(self, 'v', 0) + g\n        self.x = self.x - self.eta * self.v"},
            "clipped gradients": {"self.eta * g": "self.eta * np.clip(g, -1, 1)"},
        },
    }),
    "portfolio": (PORTFOLIO, {
        "variant": {"centred gradients": {"x / (self.b @ x)": "(x / (self.b @ x) - 1)"}},
        "violates": {
            "wrong sign": {"self.v +=": "self.v -="},
            "buys and holds": {"self.eta * x / (self.b @ x)": "np.log(x)"},
            "no root": {"math.sqrt(8 * math.log(N) / n)": "8 * math.log(N) / n"},
            "forgets": {"self.v +=": "self.v ="},
        },
    }),
    "weighted-vote": (WEIGHTED_VOTE, {
        "variant": {"ties say 0": {">= 0)": "> 0)"}},
        "violates": {
            "weights underflow": {"(self.errors - self.errors.min())": "self.errors"},
            "multiplies by 1 - beta": {"= beta,": "= 1 - beta,"},
            "always halves": {"= beta,": "= 0.5,"},
            "follows the leader": {"int(w @ (2 * f - 1) >= 0)": "int(f[w.argmax()])"},
        },
    }),
    "anytime-hedge": (ANYTIME_HEDGE, {
        "variant": {"keeps regrets": {"self.L += z": "self.L += z - z.mean()"}},
        "violates": {
            "old losses keep their old steps": {"math.sqrt(self.c / self.t) * (": "(", "self.L += z": "self.L += math.sqrt(self.c / self.t) * z"},
            "the counter stands still": {"self.t += 1": "pass"},
            "step 1/t": {"math.sqrt(self.c / self.t)": "math.sqrt(self.c) / self.t"},
            "no log N": {"4 * math.log(N)": "4"},
        },
    }),
    "running-mean": (RUNNING_MEAN, {
        "variant": {"starts at 0": {"0.5, 0": "0.0, 0"}},
        "violates": {
            "step 1/sqrt(t)": {"/ self.t": "/ math.sqrt(self.t)"},
            "a window of 100": {"/ self.t": "/ min(self.t, 100)"},
            "half the step": {"/ self.t": "/ (2 * self.t)"},
            "rounds to one digit": {"return self.x": "return round(self.x, 1)"},
        },
    }),
    "moving-target": (MOVING_TARGET, {
        "variant": {"projects by division": {"self.y * (self.r / max(self.r, math.sqrt(self.y @ self.y)))": "self.y / max(1, np.linalg.norm(self.y) / self.r)"}},
        "violates": {
            "lazy projection": {"self.y = self.x -": "self.y = self.y -"},
            "a falling step": {"self.eta * g": "self.eta * g / math.sqrt(self.t)"},
            "projects on the unit ball": {"self.r / max(self.r,": "min(1, self.r) / max(min(1, self.r),"},
            "always to the sphere": {"max(self.r, math": "max(1e-12, math"},
        },
    }),
    "normalised-winnow": (NORMALISED_WINNOW, {
        "variant": {"the best step": {"= gamma,": "= math.atanh(min(gamma, 0.999)),"}},
        "violates": {
            "updates in every round": {"self.guess != y": "True"},
            "additive": {"np.exp(self.v - self.v.max())": "(1 / len(x) + self.v)"},
            "step gamma squared": {"= gamma,": "= gamma**2,"},
            "only promotes": {"self.guess != y": "self.guess < y"},
        },
    }),
    "hinge": (HINGE, {
        "variant": {"half the step, and updates on ties": {"self.predict(x) != y": "y * (self.w @ x) <= 0", "y * x": "y * x / 2"}},
        "violates": {
            "normalises the weights": {"self.w += y * x": "self.w += y * x\n            self.w /= max(1e-9, np.linalg.norm(self.w))"},
            "never updates on ties": {"self.predict(x) != y": "y * (self.w @ x) < 0"},
            "adds signs": {"y * x": "y * np.sign(x)"},
            "updates in every round": {"self.predict(x) != y": "True"},
        },
    }),
    "bayes": (BAYES, {
        "variant": {"normalised in logs": {"self.s += np.log(f if y else 1 - f)": "self.s += np.log(f if y else 1 - f)\n        self.s -= np.logaddexp.reduce(self.s)"}},
        "violates": {
            "ignores the prior": {"np.log(r)": "np.zeros(len(r))"},
            "a weight underflows": {"self.s += np.log(f if y else 1 - f)": "w = np.exp(self.s) * (f if y else 1 - f)\n        self.s = np.log(w / w.sum())"},
            "adds 1e-6 under the log": {"1 - f)": "1 - f)\n        self.s = np.logaddexp(self.s - self.s.max(), math.log(1e-6))"},
            "logarithms to base 2": {"self.s += np.log(": "self.s += np.log2("},
        },
    }),
    "sleeping": (SLEEPING, {
        "variant": {"a quadratic for the logarithm": {"np.log1p(self.eta * awake * (self.p @ z - z))": "(r := self.eta * awake * (self.p @ z - z)) - r**2"}},
        "violates": {
            "sleepers are updated too": {"self.eta * awake *": "self.eta *"},
            "losses for regrets": {"(self.p @ z - z)": "-z"},
            "exponential update": {"np.log1p(": "("},
            "the plain mean for its own loss": {"self.p @ z": "awake @ z / awake.sum()"},
        },
    }),
    "variation": (VARIATION, {
        "variant": {"a step larger by sqrt(2)": {"math.sqrt(2 * V)": "math.sqrt(V)"}},
        "violates": {
            "no hint": {"self.S + self.g": "self.S"},
            "hint with the wrong sign": {"self.S + self.g": "self.S - self.g"},
            "no root": {"math.sqrt(2 * V)": "(2 * V)"},
            "step without r": {"r / math.sqrt": "1 / math.sqrt"},
        },
    }),
    "conjunction": (CONJUNCTION, {
        "variant": {"drops one feature a mistake": {"self.kept = self.kept * x": "self.kept[np.flatnonzero(self.kept > x)[:1]] = 0"}},
        "violates": {
            "keeps only the last example": {"self.kept * x": "x.copy()"},
            "learns from negatives too": {"y == 1": "self.predict(x) != y or x.sum() > 1"},
            "says no if nothing is kept": {"(x >= self.kept).all()": "self.kept.any() and (x >= self.kept).all()"},
            "skips the last feature": {"(x >= self.kept).all()": "(x >= self.kept)[:-1].all()"},
        },
    }),
    "regret-matching-plus": (MATCHING_PLUS, {
        "variant": {"starts on one expert": {"np.full(len(w), 1 / len(w))": "np.eye(len(w))[0]"}},
        "violates": {
            "plain regret matching": {"np.maximum(0, self.Q + gain - self.p @ gain)": "self.Q + gain - self.p @ gain"},
            "regret against the mean": {"self.p @ gain": "gain.mean()"},
            "plays the largest regret": {"w = np.maximum(self.Q, 0)": "w = 1.0 * (self.Q == self.Q.max())"},
            "discounts": {"self.Q + gain": "0.9 * self.Q + gain"},
        },
    }),
    "tuned-share": (TUNED_SHARE, {
        "variant": {"shares with the others only": {"self.alpha / self.N + (1 - self.alpha) * v / v.sum()": "self.alpha * (1 - v / v.sum()) / (self.N - 1) + (1 - self.alpha) * v / v.sum()"}},
        "violates": {
            "never shares": {"self.alpha / self.N + (1 - self.alpha) * v / v.sum()": "v / v.sum()"},
            "the step of plain Hedge": {"8 * C / n": "8 * math.log(N) / n"},
            "shares only what it plays": {"return self.p": "return self.alpha / self.N + (1 - self.alpha) * self.p", "self.p = self.alpha / self.N + (1 - self.alpha) * v / v.sum()": "self.p = v / v.sum()"},
            "shares alpha with each": {"self.alpha / self.N +": "self.alpha +", "* v / v.sum()\n": "* v / v.sum()\n        self.p /= self.p.sum()\n"},
        },
    }),
    "adaptive-step": (ADAPTIVE_STEP, {
        "variant": {"a step larger by sqrt(2)": {"math.sqrt(self.S)": "math.sqrt(self.S / 2)"}},
        "violates": {
            "adds lengths, not squares": {"self.S += g @ g": "self.S += math.sqrt(g @ g)"},
            "no root": {"math.sqrt(self.S)": "self.S"},
            "only the last gradient": {"self.S += g @ g": "self.S = 1e-3 + g @ g"},
            "squares the sum of the entries": {"self.S += g @ g": "self.S += g.sum() ** 2"},
        },
    }),
    "add-one": (ADD_ONE, {
        "variant": {"keeps the total": {"self.counts / self.counts.sum()": "self.counts * (1 / sum(self.counts.tolist()))"}},
        "violates": {
            "counts from 0": {"[y - 1]": "[y % len(self.counts)]"},
            "adds K": {"np.ones(K)": "np.full(K, float(K))"},
            "forgets slowly": {"self.counts[y - 1] += 1": "self.counts = 1 + 0.99 * (self.counts - 1)\n        self.counts[y - 1] += 1"},
            "adds a thousandth": {"np.ones(K)": "np.full(K, 1e-3)"},
        },
    }),
    "ridge": (RIDGE, {
        "variant": {"adds the square when it predicts": {"        return x[0] * self.b / (self.A + x[0] ** 2)": "        self.A += x[0] ** 2\n        return x[0] * self.b / self.A", "        self.A += x[0] ** 2\n        self.b": "        self.b"}},
        "violates": {
            "plain ridge regression": {"(self.A + x[0] ** 2)": "self.A"},
            "ignores lam": {"= lam,": "= 1.0,"},
            "adds lam in every round": {"self.A += x[0] ** 2": "self.A += x[0] ** 2 + self.lam", "self.A, self.b = lam,": "self.lam, self.A, self.b = lam, lam,"},
            "no square": {"self.A += x[0] ** 2": "self.A += abs(x[0])"},
        },
    }),
}  # fmt: skip
