import math

import numpy as np


class Exp3:
    def __init__(self, n_arms, horizon):
        self.eta = math.sqrt(2 * math.log(n_arms) / (horizon * n_arms))
        self.totals = np.zeros(n_arms)

    def predict(self):
        weights = np.exp(-self.eta * (self.totals - self.totals.min()))
        return weights / weights.sum()

    def update(self, arm, cost):
        self.totals[arm] += cost / self.predict()[arm]
