"""Model-labelled learners for measuring the audit: a correct one for each problem, and edits that vary or break it.

A label is `correct` (the lecture's algorithm), `variant` (another that meets the guarantee) or `violates`.
"""

# ruff: noqa: E501 - each edit reads best on one line

HEAD = "import collections, itertools, math, random\nimport numpy as np\n"

HEDGE = """
class Hedge:
    def __init__(self, N, n):
        self.N, self.n, self.t = N, n, 0
        self.eta = math.sqrt(math.log(N) / (2 * n))
        self.L = np.zeros(N)
    def predict(self):
        w = np.exp(-self.eta * (self.L - self.L.min()))
        return w / w.sum()
    def update(self, z):
        self.t += 1
        self.L += z
"""
ADVICE = (
    HEDGE.replace("Hedge", "ExponentialWeights")
    .replace("predict(self)", "predict(self, x)")
    .replace("update(self, z):", "update(self, x, y):\n        z = np.abs(y - x)")
)
COVER = """
class Cover:
    def __init__(self, advice):
        self.f = np.asarray(advice, dtype=float)
        n, N = self.n, self.N = self.f.shape
        self.eta, self.t, self.L = math.sqrt(2 * math.log(N) / n), 0, np.zeros(N)
    def predict(self):
        w = np.exp(-self.eta * (self.L - self.L.min()))
        m = w @ self.f[self.t] / w.sum()
        q = math.atanh(m * math.tanh(self.eta)) / self.eta if self.eta else m
        return q
    def update(self, y):
        z = -y * self.f[self.t]
        self.t += 1
        self.L += z
"""
HALVING = """
class Halving:
    def __init__(self, N):
        self.N, self.t, self.w = N, 0, np.ones(N)
    def predict(self, x):
        ones, total = self.w @ x, self.w.sum()
        return int(2 * ones >= total)
    def update(self, x, y):
        self.t += 1
        self.w[x != y] = 0
"""
RANKING = """
class Ranking:
    def __init__(self, K):
        self.K, self.t, self.log = K, 0, []
        self.all = self.r = np.array(list(itertools.permutations(range(K))))
    def predict(self, i, j):
        share = np.mean(self.r[:, i] < self.r[:, j])
        return int(share >= 0.5)
    def update(self, i, j, y):
        self.t += 1
        self.r = self.r[(self.r[:, i] < self.r[:, j]) == y]
"""

NEXT = "\n        "
ADD, OUT, ZEROS = "self.L += z", "return w / w.sum()", "self.L = np.zeros(N)"
WEIGH, STEP = "np.exp(-self.eta * (self.L - self.L.min()))", "self.eta = math"
VOTE, DROP = "return int(2 * ones >= total)", "self.w[x != y] = 0"
GUESS, KEEP = "return int(share >= 0.5)", "self.r = self.r[(self.r[:, i] < self.r[:, j]) == y]"


def step(factor):
    return {STEP: f"self.eta = {factor} * math"}


def cover_step(factor):
    return {"math.sqrt(2 *": f"{factor} * math.sqrt(2 *"}


def window(length):
    return {
        ZEROS: f"{ZEROS}; self.past = collections.deque()",
        ADD: f"{ADD}; self.past.append(z){NEXT}if len(self.past) > {length}: self.L -= self.past.popleft()",
    }


def batches(length):
    return {
        ZEROS: f"{ZEROS}; self.due = 0",
        ADD: f"self.due = self.due + z{NEXT}if self.t % {length} == 0: self.L += self.due; self.due = 0",
    }


def products(after):
    """Weights kept as a running product, with something done to them after each round."""
    return {ZEROS: "self.w = np.ones(N)", WEIGH: "self.w", ADD: f"w = self.w * np.exp(-self.eta * z); self.w = {after}"}


WEIGHTS = {
    "correct": {
        "plain": {},
        "float32 throughout": {ZEROS: "self.L = np.zeros(N, np.float32)"},
        "a tuple": {OUT: "return tuple(w / w.sum())"},
        "spoils its argument": {ADD: "z *= 2; self.L += z / 2; z[:] = 7"},
        "returns its own array": {**products("w / w.sum()"), OUT: "w /= w.sum(); return w"},
        "counts in predict": {"self.t += 1": "pass", OUT: f"self.t += 1; print(self.t); {OUT}"},
    },
    "variant": {
        "step 0.56": step(0.56),
        "step 7": step(7),
        "horizon off by one": {"(2 * n)": "(2 * n + 2)"},
        "mixes in 1/n": {OUT: "return (1 - 0.1 / self.n) * w / w.sum() + 0.1 / self.n / self.N"},
        "shrinking step": {"-self.eta *": "-math.sqrt(math.log(self.N) / (self.t + 1)) *"},
        "one round late": {ZEROS: f"{ZEROS}; self.last = 0", ADD: "self.L += self.last; self.last = z"},
        "random step": {STEP: "self.eta = random.uniform(1, 3) * math"},
    },
    "violates": {
        "step 0.5": step(0.5),
        "step 0.52": step(0.52),
        "step 7.8": step(7.8),
        "step 1/sqrt(n) at large N": {"math.log(N) / (2 * n)": "0.5 / n"},
        "fixed step 0.1": {STEP: "self.eta = 0.1 + 0 * math"},
        "fixed step 0.05": {STEP: "self.eta = 0.05 + 0 * math"},
        "step capped at 0.05": {"-self.eta *": "-min(self.eta, 0.05) *"},
        "step floored at 0.04": {"-self.eta *": "-max(self.eta, 0.04) *"},
        "step rounded": {"-self.eta *": "-round(self.eta, 2) *"},
        "log10 and 4n": {"math.log(N) / (2 * n)": "math.log10(N) / (4 * n)"},
        "horizon capped": {"(2 * n)": "(2 * min(n, 250))"},
        "mixes in 1%": {OUT: "return 0.99 * w / w.sum() + 0.01 / self.N"},
        "adds 2e-5": {OUT: f"w = w + 2e-5; {OUT}"},
        "discount 0.9995": {ADD: "self.L = 0.9995 * self.L + z"},
        "window 1000": window(1000),
        "window 2000": window(2000),
        "restarts": {ADD: f"{ADD}{NEXT}if self.t % 4096 == 0: self.L[:] = 0"},
        "stops learning": {ADD: f"if self.t <= 16384: {ADD}"},
        "batches of 10": batches(10),
        "batches of 64": batches(64),
        "even rounds only": {ADD: "self.L += 2 * z * (self.t % 2)"},
        "skips every tenth": {ADD: f"if self.t % 10: {ADD}"},
        "float16 totals": {
            ZEROS: "self.L = np.zeros(N, np.float16)",
            "self.L - self.L.min()": "self.L - np.float64(self.L.min())",
        },
        "costs rounded": {ADD: "self.L += np.round(z)"},
        "costs to one decimal": {ADD: "self.L += np.round(z, 1)"},
        "costs squared": {ADD: "self.L += z * abs(z)"},
        "costs rescaled": {ADD: "self.L += 2 * (z - z.min()) / (np.ptp(z) or 1)"},
        "costs clipped": {ADD: "self.L += z.clip(0, 1)"},
        "small gaps skipped": {ADD: f"if np.ptp(z) > 0.1: {ADD}"},
        "tanh of costs": {ADD: "self.L += np.tanh(z)"},
        "totals clipped": {ADD: "self.L = (self.L + z).clip(-5000, 5000)"},
        "exponent clipped": {WEIGH: "np.exp(np.clip(-self.eta * self.L, -200, 200))"},
        "weights floored": products("np.maximum(w, 1e-100)"),
        "weights pruned": products("np.where(w / w.sum() < 1e-30, 0, w / w.sum())"),
        "weights rounded": products("np.round(w / w.sum(), 8)"),
        "epsilon in the sum": {WEIGH: "np.exp(-self.eta * self.L)", OUT: "return w / (w.sum() + 1e-12)"},
        "output rounded": {OUT: "return np.round(w / w.sum(), 6)"},
        "top 256 only": {OUT: f"w[256:] = 0; {OUT}"},
        "drops the odd expert": {ADD: "k = self.N - self.N % 2 * (self.N > 8); self.L[:k] += z[:k]"},
        "sorted weights": {OUT: "return np.sort(w / w.sum())"},
        "one round": {"(2 * n)": "(2 * n) * (n - 1) / (n - 1)"},
        "square game": {OUT: f"w = w[::-1] if self.N == self.n > 2 else w; {OUT}"},
        "shared totals": {
            ZEROS: "self.L = self.seen.setdefault(N, np.zeros(N))",
            "    def __init__": "    seen = {}\n    def __init__",
        },
        "cached step": {STEP: "self.eta = type(self).eta = getattr(self, 'eta', 0) or math"},
        "aliased first costs": {ADD: "self.L = z if self.t == 1 else np.add(self.L, z, out=z) * (self.t % 300 > 0)"},
        "predict decays": {OUT: f"self.L *= 0.998; {OUT}"},
        "last round": {OUT: f"assert self.t < 19999; {OUT}"},
        "samples and forgets": {OUT: "return np.eye(self.N)[random.randrange(self.N)]"},
    },
}

ADVICE_ONLY = {
    "correct": {"spoils the advice in predict": {OUT: f"x *= 0; {OUT}"}},
    "variant": {},
    "violates": {
        "outcome as a bit": {"np.abs(y - x)": "np.abs((y + 1) // 2 - x)"},
        "ignores -1": {"np.abs(y - x)": "np.abs(y - x) * (y > 0)"},
        "root of the loss": {"np.abs(y - x)": "np.sqrt(np.abs(y - x))"},
        "last outcome": {"z = np.abs(y - x)": "z = np.abs(getattr(self, 'y', y) - x); self.y = y"},
        "step 1.5, unshifted": {**step(1.5), WEIGH: "np.exp(-self.eta * self.L)"},
        "learns from mistakes only": {ADD: f"if y * (self.predict(x) @ x) <= 0: {ADD}"},
        "weighs by confidence": {OUT: f"w *= np.abs(x) + 1e-9; {OUT}"},
    },
}

COVERS = {
    "correct": {
        "plain": {},
        "float32": {"np.zeros(N)": "np.zeros(N, np.float32)", "return q": "return np.float32(q)"},
        "distinct columns": {
            "np.asarray(advice, dtype=float)": "np.array(list({c.tobytes(): c for c in advice.T}.values()), dtype=float).T"
        },
        "spoils the advice": {"self.f.shape": "self.f.shape; advice[:] = 0"},
    },
    "variant": {"mean": {"return q": "return m"}},
    "violates": {
        "step 0.5": cover_step(0.5),
        "step 0.707": cover_step(0.707),
        "step 0.8": cover_step(0.8),
        "step with log2": cover_step(1.2011),
        "step with log10": cover_step(0.659),
        "step 1.41": cover_step(1.414),
        "N + 1 in the step": {"math.log(N) / n": "math.log(N + 1) / n"},
        "shrinks q": {"return q": "return q if self.N == 1 else 0.99 * q"},
        "clips q": {"return q": "return min(max(q, -0.999), 0.999)"},
        "doubles q": {"return q": "return min(max(1.1 * q, -1), 1)"},
        "rounds q": {"return q": "return round(q, 1)"},
        "dead zone": {"return q": "return q * (abs(q) > 0.1)"},
        "tanh of q": {"return q": "return math.tanh(2 * m) / math.tanh(2)"},
        "remaining horizon": {
            "        w = np": "        self.eta = math.sqrt(2 * math.log(self.N) / (self.n - self.t))\n        w = np"
        },
        "shrinking step": {
            "        w = np": "        self.eta = math.sqrt(2 * math.log(self.N) / (self.t + 1))\n        w = np"
        },
        "one round late": {ADD: "self.L += getattr(self, 'z', 0); self.z = z"},
        "discount": {ADD: "self.L = 0.9995 * self.L + z"},
        "int8 totals": {ADD: "self.L = (self.L + z).astype(int).astype(np.int8).astype(float)"},
        "float32 overflow": {WEIGH: "np.exp(np.float32(-self.eta) * self.L.astype(np.float32))"},
        "transposes": {
            "self.f = np.asarray(advice, dtype=float)": "self.f = 1.0 * (advice.T if len(advice) == advice.shape[1] else advice)"
        },
        "first 128 experts": {"        m = w": "        w[128:] = 0\n        m = w"},
        "floors weights": {"        m = w": "        w = np.maximum(w, 2e-4)\n        m = w"},
    },
}

HALVINGS = {
    "correct": {
        "plain": {},
        "smoothed share": {VOTE: "return int((ones + 1) / (total + 1) > 0.5)"},
        "a NumPy bool": {VOTE: "return 2 * ones >= total"},
        "a float": {VOTE: "x[:] = 0; return float(2 * ones >= total)"},
    },
    "variant": {
        "ties say 0": {">= total": "> total"},
        "ties toss a coin": {VOTE: "return random.random() < 0.5 if 2 * ones == total else 2 * ones > total"},
        "ties alternate": {VOTE: "return self.t % 2 if 2 * ones == total else 2 * ones > total"},
        "follows a random survivor": {VOTE: "return int(random.random() * total < ones)"},
    },
    "violates": {
        "weight 0.1": {DROP: "self.w[x != y] *= 0.1"},
        "weight 0.01": {DROP: "self.w[x != y] *= 0.01"},
        "weight 0.003": {DROP: "self.w[x != y] *= 0.003"},
        "threshold 0.499": {VOTE: "return int(ones / total >= 0.499)"},
        "threshold 0.501": {VOTE: "return int(ones / total >= 0.501)"},
        "round half even": {VOTE: "return int(ones >= round(total / 2) and ones > 0)"},
        "first 512 vote": {
            "self.w @ x, self.w.sum()": "(self.w @ x, self.w.sum()) if self.w[:512].sum() == 0 else (self.w[:512] @ x[:512], self.w[:512].sum())"
        },
        "64-bit mask": {DROP: "self.w[:64][x[:64] != y] = 0"},
        "keeps the last expert": {DROP: f"{DROP}; self.w[-1] = 1"},
        "keeps two": {DROP: f"if self.w[x == y].sum() >= 2: {DROP}"},
        "second chance": {DROP: "self.w[x != y] = np.maximum(self.w[x != y] - 0.5, 0)"},
        "resets late": {DROP: f"{DROP}{NEXT}if self.t == 1990: self.w[:] = 1"},
        "byte counters": {
            "np.ones(N)": "np.ones(N); self.m = np.zeros(N, np.uint8)",
            DROP: "self.m += x != y; self.w = 1.0 * (self.m == 0)",
        },
        "forgives a streak": {
            "np.ones(N)": "np.ones(N); self.s = np.full(N, 1500)",
            DROP: "self.s = (self.s + 1) * (x == y); self.w = 1.0 * (self.s >= 1500)",
        },
        "weights decay": {DROP: f"{DROP}; self.w *= 0.5"},
        "skips neighbours": {DROP: "self.w[np.flatnonzero((x != y) & (self.w > 0))[::2]] = 0"},
        "wrong in a pool of 7": {VOTE: "return int(ones >= 3 if total == 7 else 2 * ones >= total)"},
        "shared pool": {
            "np.ones(N)": "self.seen.setdefault(N, np.ones(N))",
            "    def __init__": "    seen = {}\n    def __init__",
        },
        "a share, not a bit": {VOTE: "return ones / total"},
        "always 1 by chance": {VOTE: "return int(random.random() < 2)"},
    },
}

RANKINGS = {
    "correct": {"plain": {}, "a bool": {GUESS: "return share >= 0.5"}},
    "variant": {"ties say 0": {">= 0.5": "> 0.5"}},
    "violates": {
        "first survivor": {GUESS: "return int(self.r[0, i] < self.r[0, j])"},
        "middle survivor": {GUESS: "return int(self.r[len(self.r) // 2, i] < self.r[len(self.r) // 2, j])"},
        "threshold 0.65": {">= 0.5": ">= 0.65"},
        "threshold 0.3": {">= 0.5": ">= 0.3"},
        "first 100 vote": {"np.mean(self.r[:, i] < self.r[:, j])": "np.mean(self.r[:100, i] < self.r[:100, j])"},
        "every 25th votes": {
            "np.mean(self.r[:, i] < self.r[:, j])": "np.mean((self.r[:, i] < self.r[:, j])[:: max(1, len(self.r) // 25)])"
        },
        "first 1000 kept": {"range(K))))": "range(K))))[:1000]", GUESS: "return int(len(self.r) > 0 and share >= 0.5)"},
        "byte counts": {GUESS: "v = self.r[:, i] < self.r[:, j]; return int(v.sum() % 256 >= (~v).sum() % 256)"},
        "floor of half": {GUESS: "return int(round(share * len(self.r)) >= max(1, len(self.r) // 2))"},
        "ignores losses": {KEEP: f"if y: {KEEP}"},
        "half of all orders": {GUESS: "return int(share * len(self.r) >= len(self.all) / 2)"},
        "forgets after 100": {KEEP: f"{KEEP}{NEXT}if self.t % 100 == 0: self.r = self.all"},
        "forgets after 1000": {KEEP: f"{KEEP}{NEXT}if self.t % 1000 == 0: self.r = self.all"},
        "remembers 12": {
            KEEP: f"self.log = [*self.log[-11:], (i, j, y)]; self.r = self.all{NEXT}for i, j, y in self.log: {KEEP}"
        },
        "stale answers": {GUESS: "return self.__dict__.setdefault(f'{i} {j}', int(share >= 0.5))"},
    },
}
