import math

import numpy as np


class Cover:
    def __init__(self, advice):
        self.advice = np.asarray(advice, dtype=float)
        horizon, n_experts = self.advice.shape
        self.eta = math.sqrt(2 * math.log(n_experts) / horizon)
        self.gain = np.zeros(n_experts)
        self.round = 0

    def predict(self):
        weights = np.exp(self.eta * (self.gain - self.gain.max()))
        mean = weights @ self.advice[self.round] / weights.sum()
        if self.eta == 0:
            return mean
        # Half the change in the soft-max when the next outcome flips.
        return math.atanh(mean * math.tanh(self.eta)) / self.eta

    def update(self, outcome):
        self.gain += outcome * self.advice[self.round]
        self.round += 1
