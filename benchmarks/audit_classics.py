"""Model-labelled learners for the package's own problems that audit_zoo.py leaves out, in the same form."""

# ruff: noqa: E501 - each edit reads best on one line

from audit_zoo import ADD, HEDGE, NEXT, OUT, ZEROS

SINGLE = {ZEROS: "self.L = np.zeros(N, np.float32)"}
WEIGHING = """
class {name}:
    def __init__(self, {arguments}):
        {start}
        self.N, self.t = N, 0
        self.L = np.zeros(N)
    def predict(self):
        behind = self.L - self.L.min()
        w = {weights}
        return w / w.sum()
    def update(self, z):
        self.t += 1
        self.L += z
"""
SLIPS = {
    "costs rounded": {ADD: "self.L += np.round(z)"},
    "costs squared": {ADD: "self.L += z * abs(z)"},
    "even rounds only": {ADD: "self.L += 2 * z * (self.t % 2)"},
    "discount 0.99": {ADD: "self.L = 0.99 * self.L + z"},
    "stops at 500": {ADD: f"if self.t <= 500: {ADD}"},
    "first 32 experts": {ADD: "self.L[:32] += z[:32]; self.L[32:] += 1"},
    "mixes in 10%": {OUT: "return 0.9 * w / w.sum() + 0.1 / self.N"},
}
PAST_64 = {"first 100 experts": {ADD: "self.L[:100] += z[:100]; self.L[100:] += 1"}}


def weighing(name, arguments, start, weights):
    return WEIGHING.format(name=name, arguments=arguments, start=start, weights=weights)


def step(factor):
    return {"* behind": f"* {factor} * behind"}


def table(variant, violates):
    return {"correct": {"plain": {}, "float32": SINGLE}, "variant": variant, "violates": violates}


DOUBLING = weighing(
    "DoublingHedge", "N", "self.block = 1", "np.exp(-math.sqrt(2 * math.log(self.N) / self.block) * behind)"
)
DOUBLING += "        if self.t == 2 * self.block - 1: self.block *= 2; self.L[:] = 0\n"
PERTURBED = weighing(
    "PerturbedLeader",
    "N, eta",
    "self.eta, (self.u, self.mass) = eta, np.polynomial.legendre.leggauss(N // 2 + 1)",
    "np.exp(-self.eta * behind); beaten = 1 - (self.u[:, None] + 1) / 2 * w; w = w * ((self.mass * beaten.prod(axis=1)) @ (1 / beaten))",
)
MATCHING = weighing("RegretMatching", "N", "pass", "np.maximum(-self.L, 0); w = w if w.any() else np.ones(self.N)")
MATCHING = MATCHING.replace("self.t += 1", "self.t += 1; z = z - z[0]; z = z - self.predict() @ z")
MAJORITY = weighing("WeightedMajority", "N, beta", "self.beta = beta", "self.beta ** (1 * behind)")
MAJORITY = (
    MAJORITY.replace("predict(self)", "predict(self, x)")
    .replace(OUT, "return int(2 * (w @ x) >= w.sum())")
    .replace("update(self, z):", f"update(self, x, y):{NEXT}z = 1.0 * (x != y)")
)
PERCEPTRON = """
class Perceptron:
    def __init__(self, d):
        self.t, self.w = 0, np.zeros(d)
    def predict(self, x):
        return int(np.sign(self.w @ x))
    def update(self, x, y):
        self.t += 1
        if y * (self.w @ x) <= 0: self.w += y * x
"""
LEARN = "self.w += y * x"
DESCENT = """
class GradientDescent:
    def __init__(self, d, n, D, G):
        self.D, self.G, self.eta, self.t, self.x = D, G, D / (G * math.sqrt(n)), 0, np.zeros(d)
    def predict(self):
        return self.x
    def update(self, g):
        self.t += 1
        self.x -= self.eta * g
        self.x /= max(1, math.sqrt(self.x @ self.x) / self.D)
"""
MOVE = "self.x -= self.eta * g"
MINIMAX = """
class MinimaxForecaster:
    def __init__(self, f):
        self.f, self.t, N = f, 0, f.shape[1]
        self.L = np.zeros(N)
    def predict(self):
        later = len(self.f) - self.t - 1
        futures = 2 * (np.arange(2**later)[:, None] >> np.arange(later) & 1) - 1
        ends, now = futures @ self.f[self.t + 1 :] - self.L, self.f[self.t]
        q = ((ends + now).max(axis=1) - (ends - now).max(axis=1)).mean() / 2
        return q
    def update(self, y):
        z = -y * self.f[self.t]
        self.t += 1
        self.L += z
"""
PLAYOUT = MINIMAX.replace("MinimaxForecaster", "PlayoutForecaster").replace(
    "2 * (np.arange(2**later)[:, None] >> np.arange(later) & 1) - 1",
    "np.where(np.random.random((1, later)) < 0.5, 1, -1)",
)
# It draws an order by random swaps of neighbours, and so only nearly uniformly.
SAMPLING = """
class EfficientRanking:
    def __init__(self, K):
        self.K, self.above, self.order = K, np.zeros((K, K), bool), random.sample(range(K), K)
    def predict(self, i, j):
        return int(self.order.index(i) < self.order.index(j))
    def update(self, i, j, y):
        wrong, (i, j) = self.predict(i, j) != y, (i, j) if y else (j, i)
        tops, bottoms = self.above[:, i].copy(), self.above[j].copy()
        tops[i] = bottoms[j] = True
        self.above |= np.outer(tops, bottoms)
        if wrong:
            order, above = np.argsort(self.above.sum(axis=0), kind="stable").tolist(), self.above.tolist()
            for k in random.choices(range(self.K), k=2 * self.K**2):
                if k and not above[order[k - 1]][order[k]]: order[k - 1], order[k] = order[k], order[k - 1]
            self.order = order
"""

PROBLEMS = {
    "hedge-best-step": (
        HEDGE.replace("Hedge", "TunedHedge").replace("math.log(N) / (2 * n)", "2 * math.log(N) / n"),
        table(
            {"the exact potential": {"2 * math.log(N) / n": "2 * math.log(N) / (n + 0.001)"}},
            {**SLIPS, **PAST_64, **{f"step {x}": {"self.eta = math": f"self.eta = {x} * math"} for x in (0.5, 0.8, 1.5, 3)}},
        ),
    ),
    "prior": (
        weighing("PriorHedge", "prior, eta", "N, self.prior, self.eta = len(prior), prior, eta", "self.prior * np.exp(-self.eta * behind)"),
        table(
            {"step 1.001": step(1.001)},
            {**SLIPS, **PAST_64, "step 0.8": step(0.8), "step 2": step(2), "no prior": {"self.prior *": ""}},
        ),
    ),
    "doubling": (
        DOUBLING,
        table({"step 1.1": step(1.1)}, {**SLIPS, **PAST_64, "step 0.3": step(0.3), "step 8": step(8)}),
    ),
    "shrinking-step": (
        weighing("AnytimeHedge", "N", "pass", "np.exp(-math.sqrt(math.log(self.N) / (self.t + 1)) * behind)"),
        table({"step 1.1": step(1.1)}, {**SLIPS, **PAST_64, "step 0.2": step(0.2), "step 5": step(5)}),
    ),
    "regret-matching": (
        MATCHING,
        table(
            {"plus": {ADD: "self.L = np.minimum(self.L + z, 0)"}},
            {**SLIPS, "only the leader": {OUT: "return np.eye(self.N)[w.argmax()]"}},
        ),
    ),
    "follow-the-leader": (
        weighing("FollowTheLeader", "N", "pass", "1.0 * (np.arange(self.N) == behind.argmin())"),
        table({}, {**SLIPS, **PAST_64, "the last in a tie": {"behind.argmin()": "self.N - 1 - behind[::-1].argmin()"}}),
    ),
    "randomised-weighted-majority": (
        weighing("RandomisedWeightedMajority", "N, beta", "self.eta = -math.log(beta)", "np.exp(-self.eta * behind)"),
        table(
            {"linear weights": {ADD: "self.L -= np.log1p(math.expm1(-self.eta) * z) / self.eta"}},
            {**SLIPS, **PAST_64, "step 0.7": step(0.7), "step 2": step(2)},
        ),
    ),
    "perturbed-leader": (
        PERTURBED,
        table({"step 1.1": step(1.1)}, {**SLIPS, "step 0.5": step(0.5), "step 8": step(8)}),
    ),
    "weighted-majority": (
        MAJORITY,
        table(
            {"learns from its mistakes only": {ADD: f"if self.predict(x) != y: {ADD}"}},
            {
                **{name: SLIPS[name] for name in ("even rounds only", "discount 0.99", "stops at 500", "first 32 experts")},
                **PAST_64,
                "step 0.3": step(0.3),
            },
        ),
    ),
    "perceptron": (
        PERCEPTRON,
        {
            "correct": {"plain": {}, "float32": {"np.zeros(d)": "np.zeros(d, np.float32)"}},
            "variant": {"normalises": {LEARN: "self.w += y * x / np.linalg.norm(x)"}},
            "violates": {
                "always updates": {"if y * (self.w @ x) <= 0: ": ""},
                "starts at ones": {"np.zeros(d)": "np.ones(d)"},
                "integer weights": {LEARN: "self.w = np.trunc(self.w + y * x)"},
                "a margin of 1": {"int(np.sign(self.w @ x))": "int(np.sign(self.w @ x) * (abs(self.w @ x) > 1))"},
                "decays": {LEARN: "self.w = 0.9 * self.w + y * x"},
                "signs of the point": {LEARN: "self.w += y * np.sign(x)"},
                "keeps unit length": {LEARN: f"{LEARN}; self.w /= np.linalg.norm(self.w) or 1"},
                "first 16 entries": {LEARN: "self.w[:16] += y * x[:16]"},
                "restarts at 100": {"self.t += 1": "self.t += 1; self.w *= self.t % 100 > 0"},
                "restarts at 500": {"self.t += 1": "self.t += 1; self.w *= self.t != 500"},
                "forgets its first update": {"self.t += 1": "self.t += 1; self.w *= self.t != 2"},
                "skips its 20th round": {LEARN: f"{LEARN} * (self.t != 20)"},
            },
        },
    ),
    "gradient-descent": (
        DESCENT,
        {
            "correct": {"plain": {}, "float32": {"np.zeros(d)": "np.zeros(d, np.float32)"}},
            "variant": {"lazy": {"np.zeros(d)": "np.zeros(d); self.y = np.zeros(d)", MOVE: "self.y -= self.eta * g; self.x = self.y.copy()"}},
            "violates": {
                **{f"step {x}": {MOVE: f"{MOVE} * {x}"} for x in (0.5, 0.9, 1.01, 1.1, 2)},
                "shrinking step": {MOVE: "self.x -= self.D / (self.G * math.sqrt(self.t)) * g"},
                "ignores G": {"(G * math": "(math"},
                "normalises": {MOVE: "self.x -= self.eta * self.G * g / (np.linalg.norm(g) or 1)"},
                "decays": {MOVE: "self.x *= 0.999; " + MOVE},
                "ball too small": {"/ self.D)": "/ (0.98 * self.D))"},
                "skips its 20th round": {MOVE: f"{MOVE} * (self.t != 20)"},
                "skips one round in 100": {MOVE: f"{MOVE} * (self.t % 100 > 0)"},
                "step 1.1 in long games": {MOVE: f"{MOVE} * (1.1 if self.eta < 0.1 * self.D / self.G else 1)"},
                "a little momentum": {MOVE: "self.g = 0.99 * g + 0.01 * getattr(self, 'g', g); self.x -= self.eta * self.g"},
                "stops at 500": {MOVE: f"{MOVE} * (self.t <= 500)"},
            },
        },
    ),
    "cover-exact": (
        MINIMAX,
        table(
            {},
            {
                "shrinks q": {"return q": "return 0.99 * q"},
                "rounds q": {"return q": "return round(q, 1)"},
                "half of the futures": {"np.arange(2**later)": "np.arange(0, 2**later, 2)"},
                "looks 5 rounds ahead": {"np.arange(2**later)": "np.arange(2 ** min(later, 5))"},
                "discount 0.99": SLIPS["discount 0.99"],
            },
        ),
    ),
    "cover-playout": (
        PLAYOUT,
        table(
            {"four futures": {"(1, later)": "(4, later)"}},
            {
                "no future": {"< 0.5, 1, -1": "< 0.5, 0, 0"},
                "a biased coin": {"< 0.5": "< 0.7"},
                "halves q": {"return q": "return q / 2"},
                "shrinks q": {"return q": "return 0.8 * q"},
                "even rounds only": SLIPS["even rounds only"],
                "discount 0.99": SLIPS["discount 0.99"],
                "stops at 100": {ADD: f"if self.t <= 100: {ADD}"},
                "first 8 experts": {ADD: "self.L[:8] += z[:8]; self.L[8:] += 1"},
            },
        ),
    ),
    "rank-sample": (
        SAMPLING,
        {
            "variant": {"a short walk": {}},
            "violates": {
                "no walk": {"k=2 * self.K**2": "k=0", "self.above.sum(axis=0)": "-self.above.sum(axis=1) + self.K * self.above.sum(axis=0)"},
                "guesses": {"return int(self.order.index(i) < self.order.index(j))": "return int(self.above[i, j] or not self.above[j, i] and random.random() < 0.5)"},
                "the first team wins": {"return int(self.order.index(i) < self.order.index(j))": "return int(not self.above[j, i])"},
                "learns from its mistakes only": {"self.above |= np.outer(tops, bottoms)": "self.above |= np.outer(tops, bottoms) & wrong"},
            },
        },
    ),
}  # fmt: skip
