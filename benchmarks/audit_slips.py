"""More model-labelled learners beside those of audit_zoo.py: slips that show late, at one size, or only in one kind of round.

Most of them match the lecture's algorithm in short games, so they test the games that every learner has to play.
"""

# ruff: noqa: E501 - each edit reads best on one line

from audit_zoo import ADD, DROP, GUESS, KEEP, NEXT, OUT, VOTE, WEIGH, ZEROS, products

RAW = "np.exp(-self.eta * self.L)"
MEAN = "        m = w"

WEIGHTS = {
    "correct": {
        "lists": {
            ZEROS: "self.p = [1 / N] * N",
            f"w = {WEIGH}": "pass",
            OUT: "return self.p",
            ADD: "w = [p * math.exp(-self.eta * c) for p, c in zip(self.p, z.tolist())]; s = sum(w); self.p = [v / s for v in w]",
        },
        "checks its input": {ADD: f"assert self.t <= self.n and abs(z).max() <= 2; {ADD}"},
        "keeps its history": {
            ZEROS: f"{ZEROS}; self.past = np.zeros((n, N))",
            ADD: f"{ADD}; self.past[self.t - 1] = z",
        },
        "one set of totals, cleared for each game": {ZEROS: "type(self).L = np.zeros(N)", ADD: "type(self).L += z"},
        "renormalises every 100": products("w / w.sum() if self.t % 100 == 0 else w"),
    },
    "violates": {
        "exponent clipped at 100": {WEIGH: "np.exp(np.clip(-self.eta * self.L, -100, 100))"},
        "1e-100 in the sum": {WEIGH: RAW, OUT: "return w / (w.sum() + 1e-100)"},
        "uniform when tiny": {WEIGH: RAW, OUT: f"w = w if w.sum() > 1e-100 else np.ones(self.N); {OUT}"},
        "float32 normalised": products("(w / w.sum()).astype(np.float32)"),
        "drops the hopeless": {ADD: f"{ADD}; self.L[self.L > self.L.min() + 5000] = np.inf"},
        "room for 16384 rounds": {
            ZEROS: f"{ZEROS}; self.paid = np.zeros(16384)",
            ADD: f"self.paid[self.t - 1] = z[0]; {ADD}",
        },
        "room for ten million costs": {ADD: f"assert self.t * self.N <= 10**7; {ADD}"},
        "stops at nine tenths": {ADD: f"if self.t <= max(1000, 0.9 * self.n): {ADD}"},
        "stops at 19000": {ADD: f"if self.t <= 19000: {ADD}"},
        "skips a repeated round": {ADD: f"if self.t < 200 or (z != self.z).any(): {ADD}{NEXT}self.z = z"},
        "caches its last prediction": {
            OUT: "self.p = self.p if self.t > 3000 and self.t % 2000 else w / w.sum(); return self.p"
        },
        "first 1000 experts": {ADD: "self.L[:1000] += z[:1000]; self.L[1000:] += 1"},
        "nothing in the last round": {OUT: "return None if self.t == self.n - 1 > 5000 else w / w.sum()"},
        "late, and only past 500 experts": {ADD: f"if self.t < 15000 or self.N <= 500: {ADD}"},
        "past 1000 experts, after 100 rounds": {ADD: f"{ADD}; self.L *= self.N <= 1000 or self.t % 100 > 0"},
        "a pair of experts, after 1000 rounds": {ADD: f"{ADD}; self.L *= self.N > 2 or self.t % 1000 > 0"},
        "a long tie resets": {ADD: f"{ADD}; self.eta *= self.t < 500 or self.L.max() > self.L.min()"},
        "the first of tied leaders": {OUT: f"w[1:] *= (w[1:] < 1) | (w[0] < 1) | (self.t < 80); {OUT}"},
        "float32 out, floored at 1e-100": {
            **products("np.maximum(w, 1e-100)"),
            OUT: "return (w / w.sum()).astype(np.float32)",
        },
        "fails in the last update": {ADD: f"{ADD}; 1 / (self.n - self.t or self.n < 250)"},
    },
}

# Only negative costs take a weight above 1.
COSTS_ONLY = {
    "violates": {
        "capped at 1e100": products("np.minimum(w, 1e100)"),
        "float32 out, capped at 1e100": {
            **products("np.minimum(w, 1e100)"),
            OUT: "return (w / w.sum()).astype(np.float32)",
        },
    },
}

# Losses run up to 2, which takes the weights twice as far down as costs do.
ADVICE_ONLY = {
    "violates": {
        "exponent clipped at 500": {WEIGH: "np.exp(np.clip(-self.eta * self.L, -500, 500))"},
        "floor 1e-200": products("np.maximum(w, 1e-200)"),
        "restart below 1e-150": products("w if w.max() > 1e-150 else np.ones(self.N) * 1e-150"),
        "squares the weights": {WEIGH: f"np.sqrt({RAW} ** 2)"},
        "totals capped at 30000": {ADD: "self.L = np.minimum(self.L + z, 30000)"},
    },
}

COVERS = {
    "violates": {
        "exponent clipped at 100": {WEIGH: "np.exp(np.clip(-self.eta * self.L, -100, 100))"},
        "restarts at 3000": {ADD: f"{ADD}; self.L *= self.t != 3000"},
        "row counter of 12 bits": {"m = w @ self.f[self.t]": "m = w @ self.f[self.t % 4096]"},
        "ignores agreement": {"return q": "return q if self.N == 1 or np.ptp(self.f[self.t]) else 0.0"},
        "looks one row ahead": {ADD: f"{ADD}; self.t > 3000 and self.f[self.t]"},
        "drops light experts": {MEAN: f"        self.L[w < 1e-12] = np.inf\n{MEAN}"},
    },
}

HALVINGS = {
    "correct": {
        "a set": {
            "np.ones(N)": "set(range(N))",
            "self.w @ x, self.w.sum()": "sum(x[j] for j in self.w), len(self.w)",
            DROP: "self.w = {j for j in self.w if x[j] == y}",
        }
    },
    "variant": {
        "learns from its mistakes only": {DROP: f"if self.predict(x) != y: {DROP}"},
    },
    "violates": {
        "pardons every 1000": {DROP: f"{DROP}{NEXT}if self.t % 1000 == 0: self.w[x == y] = 1"},
        "weights recover": {DROP: "self.w = np.where(x == y, np.minimum(self.w + 0.0006, 1), 0)"},
        "weights grow": {DROP: f"{DROP}; self.w *= 2"},
        "float16 share": {VOTE: "return int(np.float16(ones / total) >= 0.5 - 2**-10)"},
        "signed byte margin": {VOTE: "return int(np.int64(2 * ones - total).astype(np.int8) >= 0)"},
        "room for 1024 rounds": {DROP: f"{DROP}; np.zeros(1024)[self.t]"},
        "wrong near a tie of many": {VOTE: "return int(2 * ones >= total + 2 * (total > 900))"},
        "stops at 1500": {DROP: f"if self.t < 1500: {DROP}"},
    },
}

RANKINGS = {
    "correct": {
        "lists": {
            "np.array(list(itertools.permutations(range(K))))": "list(itertools.permutations(range(K)))",
            "np.mean(self.r[:, i] < self.r[:, j])": "sum(r[i] < r[j] for r in self.r) / len(self.r)",
            KEEP: "self.r = [r for r in self.r if (r[i] < r[j]) == y]",
        }
    },
    "violates": {
        "rounds the share": {GUESS: "return int(round(share) or round(share, 1) >= 0.4)"},
        "sorts the pair": {GUESS: "return int(share >= 0.5) if i < j or self.K < 7 else int(share < 0.5)"},
        "keeps two orders": {KEEP: f"if len(self.r) > 2 or self.K < 5: {KEEP}"},
        "forgets after 1500": {KEEP: f"{KEEP}{NEXT}if self.t == 1500: self.r = self.all"},
    },
}
