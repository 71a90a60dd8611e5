class Halving:
    def __init__(self, n_experts):
        pass

    def predict(self, advice):
        return advice[0]

    def update(self, advice, outcome):
        pass
