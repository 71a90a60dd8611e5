import numpy as np


class Prod:
    def __init__(self, n_experts, eta):
        self.eta = eta
        self.log_weights = np.zeros(n_experts)  # a product of thousands of factors would overflow or vanish

    def predict(self):
        weights = np.exp(self.log_weights - self.log_weights.max())
        return weights / weights.sum()

    def update(self, costs):
        self.log_weights += np.log1p(-self.eta * costs)
