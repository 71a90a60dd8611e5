"""Speed of our learners beside their peers, in CPU time. The rows for river need `pip install river`."""

import importlib.util
import itertools
import math
import time

import numpy as np

from regretproof import UCB, Exp3, ExploreThenCommit, Hedge, Ranking


def seconds(job, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.thread_time()
        job()
        times.append(time.thread_time() - start)
    return min(times)


def step_ours(costs):
    learner = Hedge(costs.shape[1], len(costs))
    for row in costs:
        learner.predict()
        learner.update(row)


def step_river(costs):
    """Its experts only look up a number, so that the time is the aggregator's."""
    from river import base, ensemble, optim

    class Column(base.Regressor):
        def __init__(self, j):
            self.j = j

        def predict_one(self, x):
            return x[self.j]

        def learn_one(self, x, y):
            pass

    rounds, size = costs.shape
    rows, eta = ((costs + 1) / 2).tolist(), Hedge(size, rounds).eta
    model = ensemble.EWARegressor([Column(j) for j in range(size)], optim.losses.Absolute(), eta)
    return seconds(lambda: [model.learn_predict_one(row, 0.0) for row in rows])


def pull_ours(learner, rewards):
    for row in rewards:
        arm = learner.predict()
        learner.update(arm, row[arm])


def draw_ours(learner, rewards):
    """With the draw, which river's `pull` makes too."""
    coins = np.random.default_rng(0)
    for row in rewards:
        arm = learner.draw(coins)
        learner.update(arm, row[arm])


def pull_river(policy, rewards):
    arms = list(range(len(rewards[0])))
    for row in rewards:
        arm = policy.pull(arms)
        policy.update(arm, row[arm])


def bandit_rows(size, rounds, rng):
    """river has no explore-then-commit. Its nearest is a greedy policy that first pulls each arm as often."""
    from river import bandit

    rewards, trials = rng.uniform(0, 1, (rounds, size)).tolist(), max(1, rounds // (10 * size))
    for name, ours, policy in (
        ("Exp3", lambda: draw_ours(Exp3(size, rounds), rewards), lambda: bandit.Exp3(0.1, seed=0)),
        ("UCB", lambda: pull_ours(UCB(size, rounds), rewards), lambda: bandit.UCB(1, seed=0)),
        (
            "ExploreThenCommit",
            lambda: pull_ours(ExploreThenCommit(size, trials), rewards),
            lambda: bandit.EpsilonGreedy(0, burn_in=trials, seed=0),
        ),
    ):
        theirs = seconds(lambda policy=policy: pull_river(policy(), rewards))
        show(f"{name}, K = {size}", "river", rounds / seconds(ours), rounds / theirs)


def numpy_loop(costs):
    rounds, size = costs.shape
    eta, totals, played = math.sqrt(math.log(size) / (2 * rounds)), np.zeros(size), np.empty(costs.shape)
    for t, row in enumerate(costs):
        weights = np.exp(-eta * (totals - totals.min()))
        played[t] = weights / weights.sum()
        totals += row
    return played


class Listing:
    """Halving over a NumPy table of all orders."""

    def __init__(self, teams):
        places = itertools.chain.from_iterable(itertools.permutations(range(teams)))
        self.ranks = np.fromiter(places, np.int8).reshape(-1, teams)

    def predict(self, i, j):
        return int(2 * np.count_nonzero(self.ranks[:, i] < self.ranks[:, j]) >= len(self.ranks))

    def update(self, i, j, outcome):
        self.ranks = self.ranks[(self.ranks[:, i] < self.ranks[:, j]) == outcome]


def season(learner_class, teams, pairs):
    """Team numbers are the true order. Gives the CPU time of the slowest round."""
    learner, slowest = learner_class(teams), 0.0
    for i, j in pairs:
        start = time.thread_time()
        learner.predict(i, j)
        learner.update(i, j, int(i < j))
        slowest = max(slowest, time.thread_time() - start)
    return slowest


def show(work, peer, ours, theirs):
    print(f"{work:<28}{ours:>14,.0f}  {peer:<12}{theirs:>12,.0f}{ours / theirs:>9.1f}x")


def main():
    rng = np.random.default_rng(0)
    print(f"{'rounds a second':<28}{'ours':>14}  {'peer':<12}{'':>12}{'ratio':>10}")
    for size, rounds in ((16, 10_000), (1000, 300)) if importlib.util.find_spec("river") else ():
        costs = rng.uniform(-1, 1, (rounds, size))
        ours = seconds(lambda costs=costs: step_ours(costs))
        show(f"Hedge stepping, N = {size}", "river", rounds / ours, rounds / step_river(costs))
    for size, rounds in ((2, 20_000), (10, 20_000), (100, 5000)) if importlib.util.find_spec("river") else ():
        bandit_rows(size, rounds, rng)
    for size, rounds in ((2, 100_000), (16, 50_000), (1000, 5000)):
        costs = rng.uniform(-1, 1, (rounds, size))
        ours = seconds(lambda costs=costs: Hedge(*costs.shape[::-1]).replay(costs), 7)
        theirs = seconds(lambda costs=costs: numpy_loop(costs))
        show(f"Hedge.replay, N = {size}", "NumPy loop", rounds / ours, rounds / theirs)
    pairs = [rng.choice(10, 2, replace=False).tolist() for _ in range(45)]
    ours, theirs = seconds(lambda: season(Ranking, 10, pairs)), seconds(lambda: season(Listing, 10, pairs), 1)
    show("Ranking, K = 10, 45 rounds", "all orders", 45 / ours, 45 / theirs)
    # Results only between the top half and the bottom half keep the order wide, which is the costly case.
    layers = [(int(rng.integers(10)), int(rng.integers(10, 20))) for _ in range(60)]
    mixed = [rng.choice(20, 2, replace=False).tolist() for _ in range(200)]
    print(f"Ranking, K = 20, slowest round: {max(season(Ranking, 20, games) for games in (layers, mixed)):.4f} s")


if __name__ == "__main__":
    main()
