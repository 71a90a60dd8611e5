import numpy as np


class ExponentialWeights:
    def __init__(self, n_experts, horizon):
        self.eta = np.sqrt(np.log(n_experts) / (2 * horizon))
        self.loss = np.zeros(n_experts)

    def predict(self, advice):
        # The leader gets weight 1, so the sum can neither overflow nor vanish.
        weights = np.exp(-self.eta * (self.loss - self.loss.min()))
        return weights / weights.sum()

    def update(self, advice, outcome):
        self.loss += np.abs(outcome - advice)
