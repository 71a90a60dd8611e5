import math

import numpy as np


class Descent:
    def __init__(self, region, start, D, G):
        self.region, self.point, self.first_step = region, np.array(start, dtype=float), D / G
        self.rounds = 0

    def predict(self):
        return self.point.copy()

    def update(self, gradient):
        self.rounds += 1
        self.point = self.region.project(self.point - self.first_step / math.sqrt(self.rounds) * gradient)
