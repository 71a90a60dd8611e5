import numpy as np


class Halving:
    def __init__(self, n_experts):
        self.good = np.ones(n_experts, dtype=bool)

    def predict(self, advice):
        return int(2 * advice[self.good].sum() >= self.good.sum())

    def update(self, advice, outcome):
        self.good &= advice == outcome
