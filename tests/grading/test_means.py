"""Guarantees on a mean: bandits, random inputs, and learners that toss coins."""

import itertools
import math
import random
import sys
from pathlib import Path

import msgspec
import numpy as np
import pytest
from click.testing import CliRunner

from regretproof import audit
from regretproof.adversaries.programs import Program, phase
from regretproof.auditing import audit_file, replay
from regretproof.auditing.bench import Bench
from regretproof.auditing.chance.fixing import in_advance
from regretproof.auditing.chance.scores import MeanScorer
from regretproof.auditing.means import search
from regretproof.auditing.subjects import InProcess
from regretproof.cli import main
from regretproof.errors import InputError
from regretproof.games.referee import play
from regretproof.language.plain.prooffile import parse_proof
from regretproof.problems import Problem, find, from_text
from regretproof.properties import searching
from regretproof.properties.mean_search import ClaimOnTheMean
from regretproof.sandbox.seeds import Seeds
from regretproof.sandbox.session import Sandbox

PROBLEMS = Path(__file__).parents[2] / "benchmarks" / "problems"
BANDIT = """theorem bandit: Exponential weights on estimated losses
  attack  Bandit(K, n): predict() -> p[t] in simplex(K); update(A[t], z[t, A[t]])   for t in 1..n
  integers K, n, A
  assume  K >= 2,  n >= 1
  assume  0 <= z[t, j] <= 1   for t in 1..n for j in 1..K
  define  eta = sqrt(2 * log(K) / (n * K))
  define  p[t, j] = exp(-eta * H[t-1, j]) / sum(exp(-eta * H[t-1, a]) for a in 1..K)   for t in 1..n for j in 1..K
  define  A[t] ~ p[t]   for t in 1..n
  define  H[0, j] = 0   for j in 1..K
  define  H[t, j] = H[t-1, j] + (z[t, j] / p[t, j] if A[t] = j else 0)   for t in 1..n for j in 1..K
  define  paid[0] = 0
  define  paid[t] = paid[t-1] + z[t, A[t]]   for t in 1..n
  define  best = min(sum(z[t, j] for t in 1..n) for j in 1..K)
  show    E(paid[n]) - best <= sqrt(2 * n * K * log(K))
"""
EXP3 = """import numpy as np
class Bandit:
    def __init__(self, K, n):
        self.eta, self.H = np.sqrt(2 * np.log(K) / (n * K)), np.zeros(K)
    def predict(self):
        w = np.exp(-self.eta * (self.H - self.H.min()))
        self.p = w / w.sum()
        return self.p
    def update(self, arm, loss):
        self.H[arm] += loss / self.p[arm]
"""


def bandit(claim=None):
    problem = from_text(BANDIT, "bandit.proof")
    return problem.with_bound(claim) if claim else problem


def learner(text, name="Bandit"):
    names = {}
    exec(text, names)
    return names[name]


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr(search, "EFFORT", 6000)


def every_run(losses):
    """The values of each run of a learner that leans to the arm last drawn, with the run's chance."""
    rounds, arms = losses.shape
    for drawn in itertools.product(range(arms), repeat=rounds):
        chances = np.full((rounds, arms), 0.4 / arms) + 0.6 * np.eye(arms)[[0, *drawn[:-1]]]
        values = {"K": arms, "n": rounds, "z": losses, "p": chances, "A": np.array(drawn) + 1}
        yield values, math.prod(chances[range(rounds), drawn])


@pytest.mark.parametrize(
    ("claim", "excess", "is_exact"),
    [
        ("E(paid[n]) - best <= 1", lambda paid, z, mean: mean(paid) - z.sum(axis=0).min() - 1, True),
        ("2 >= 3 * E(paid[n]) / n", lambda paid, z, mean: mean(paid) - 2, True),
        ("Pr(paid[n] > 1.2) <= 1/4", lambda paid, z, mean: mean(paid > 1.2) - 1 / 4, True),
        (
            "E(paid[n]) <= sum(z[t, i] for t in 1..n) for i in 1..K",
            lambda paid, z, mean: mean(paid) - min(sum(z)),
            True,
        ),
        ("max(E(paid[n]), E(n - paid[n])) <= 1", lambda paid, z, mean: max(mean(paid), 3 - mean(paid)) - 1, True),
        ("2 <= sqrt(E(paid[n]))", lambda paid, z, mean: 2 - math.sqrt(mean(paid)), True),
        ("min(E(paid[n]), E(n - paid[n])) <= 1", lambda paid, z, mean: min(mean(paid), 3 - mean(paid)) - 1, False),
        ("sqrt(E(paid[n])) <= 1", lambda paid, z, mean: math.sqrt(mean(paid)) - 1, False),
    ],
)
def test_a_score_never_overstates_the_mean_nor_goes_under_its_floor(claim, excess, is_exact):
    problem, losses = bandit(claim), np.array([[0.1, 0.9, 0.5], [1.0, 0.0, 0.3], [0.2, 0.6, 0.7]])
    scorer, (runs, chances) = MeanScorer(problem.rules, problem.claim), zip(*every_run(losses), strict=True)
    scores = np.array([np.subtract(*scorer.sides(values, {})) for values in runs])
    paid = np.array([losses[range(3), values["A"] - 1].sum() for values in runs])
    truth, tested = excess(paid, losses, lambda x: np.dot(chances, x)), np.dot(chances, scores).max()
    assert tested <= truth + 1e-9
    assert tested == pytest.approx(truth, abs=0.002) or not is_exact
    floors = scorer.floors({name: runs[0][name] for name in ("K", "n", "z")}, {})
    assert np.isfinite(floors).all()
    assert (scores >= floors - 1e-9).all()


def test_the_floor_of_a_regret_is_that_of_the_best_play():
    problem, losses = find("hedge"), np.array([[0.5, -1.0], [0.0, 1.0]])
    [floor] = MeanScorer(problem.rules, problem.claim).floors({"N": 2, "n": 2, "z": losses}, {})
    assert floor == pytest.approx((-1 - 0) / 2 - math.sqrt(8 * math.log(2) / 2))


@pytest.mark.parametrize("claim", ["Var(paid[n]) <= n", "E(paid[n]) * E(paid[n]) <= n^2"])
def test_a_claim_that_is_no_mean_of_single_runs_is_refused(claim):
    with pytest.raises(InputError, match="single runs"):
        audit(bandit(claim), learner(EXP3))


@pytest.mark.parametrize(
    ("name", "mean", "meets"),
    [
        ("commit", "mu", lambda x, game: np.isin(x, (0, 1)).all()),
        ("ucb-pulls", "mu", lambda x, game: abs(x - game["mu"]).max() <= 1 + 1e-9),
        ("sgd", "c", lambda x, game: (x**2).sum(axis=1).mean() <= 1.05 * game["G"] ** 2),
    ],
)
def test_a_law_has_noise_and_meets_the_hypotheses(name, mean, meets):
    problem = find(PROBLEMS / f"{name}.proof")
    settings = {f"{mean} of the hero": 0.5, f"{mean} of the rest": -0.2}
    program, bench = Program(3, (phase("level", 4000),), settings), Bench(problem, None)
    game = in_advance(program, problem.opponent(program), bench.law_chooser)
    [table] = game.opponent(problem.rules, seed=1).settled().values()
    assert meets(table, game.values)
    assert table.std(axis=0).min() > 0.1
    assert table.mean(axis=0) == pytest.approx(game.values[mean], abs=0.06)


def test_a_gradient_is_drawn_about_the_point_that_was_played():
    problem = find(PROBLEMS / "sgd-square.proof")
    program = Program(1, (phase("level", 2000),), {"value of m": 2.0})
    game = in_advance(program, problem.opponent(program), Bench(problem, None).law_chooser)
    assert play(problem.rules, None, game.opponent(problem.rules, seed=0))["x"][-1] == pytest.approx(2, abs=0.1)


def test_a_wrong_bandit_fails_on_its_mean_and_the_witness_replays(tmp_path):
    (tmp_path / "bandit.proof").write_text(BANDIT)
    (tmp_path / "wrong.py").write_text(EXP3.replace("+= loss", "-= loss"))
    result = audit(tmp_path / "bandit.proof", tmp_path / "wrong.py", trusted=True)
    mean = result.witness.mean
    assert mean.mean > mean.bound + 3 * mean.standard_error
    assert (len(result.witness.seeds.referee), mean.risk < 1e-6) == (mean.runs, True)
    stored = msgspec.json.decode(msgspec.json.encode(result.witness), type=type(result.witness))
    assert replay(stored, trusted=True).witness.mean.mean == mean.mean
    assert replay(stored, learner(EXP3)).verdict == "pass"


def test_a_right_bandit_passes_and_conforms_though_single_runs_break_the_bound(brief):
    assert audit(bandit(), learner(EXP3), conform=True)
    assert (
        audit(bandit(), learner(EXP3.replace("2 * np.log", "1.9 * np.log")), conform=True).witness.fault.kind
        == "differs"
    )


def test_the_learners_process_is_sent_only_its_feedback(tmp_path, monkeypatch, brief):
    sent, request = [], Sandbox._request
    monkeypatch.setattr(Sandbox, "_request", lambda self, *call: sent.append(call) or request(self, *call))
    monkeypatch.setattr(Sandbox, "run", None)  # the tape holds rounds to come
    (tmp_path / "right.py").write_text(EXP3)
    assert audit_file(bandit(), tmp_path / "right.py", seed=987654321, trusted=True)
    loads = [values[0] for kind, values in sent if kind == 1]
    rounds = [values for kind, values in sent if kind == 3]
    assert loads == list(range(1, len(loads) + 1))
    assert all(not shown and (told is None or [*map(type, told)] == [int, float]) for told, shown in rounds)


@pytest.mark.slow
def test_a_mean_that_cannot_be_confirmed_is_inconclusive(tmp_path, brief):
    """Nothing limits these predictions, so a rare run could make up for any number of bad ones."""
    text = (PROBLEMS / "sgd-convex.proof").read_text()
    (tmp_path / "free.proof").write_text(text.replace("norm(u)^2 / (2 * eta * n) + eta * G^2 / 2", "-G"))
    (tmp_path / "still.py").write_text(
        "import random\nclass SGD:\n def __init__(self, d, eta): self.d = d\n"
        " def predict(self): return [random.random() / 1e6] * self.d\n def update(self, g): pass"
    )
    result = CliRunner().invoke(main, ["audit", str(tmp_path / "free.proof"), str(tmp_path / "still.py"), "--trusted"])
    assert result.exit_code == 3
    assert result.output.startswith("inconclusive: on the mean of")


def test_with_no_floor_a_learner_that_is_not_random_fails_in_a_game_with_no_noise():
    class Ascends:
        def __init__(self, d, eta):
            self.eta, self.x = eta, np.zeros(d)

        def predict(self):
            return self.x

        def update(self, g):
            self.x = self.x + self.eta * g

    witness = audit(PROBLEMS / "sgd-convex.proof", Ascends).witness
    assert witness.mean.standard_error == pytest.approx(0, abs=1e-9)
    assert replay(witness, Ascends).verdict == "fail"


FOLLOWER = """import numpy as np
class Follower:
    def __init__(self, N, eta): self.eta, self.L, self.rng = eta, np.zeros(N), coins
    def predict(self): return int((self.rng.gumbel(size=len(self.L)) - self.eta * self.L).argmax())
    def update(self, z): self.L += z
coins = np.random.default_rng(0)
"""


def test_a_learner_that_makes_its_own_draws_conforms_only_if_they_follow_the_law(brief):
    problem = find(PROBLEMS / "sampled-hedge.proof")
    assert audit(problem, learner(FOLLOWER, "Follower"), conform=True)
    bench = Bench(problem, InProcess(learner(FOLLOWER.replace("- self.eta", "- 4 * self.eta"), "Follower")), True)
    assert bench.play(Program(2, (phase("alternate", 3000),), {"value of eta": 1.0})).fault.kind == "differs"


SAMPLING_HEDGE = """import numpy as np
state = 12345
def toss():
    global state
    state = state * 48271 % 2147483647
    return state / 2147483647
class Hedge:
    def __init__(self, N, n): self.eta, self.L = np.sqrt(np.log(N) / (2 * n)), np.zeros(N)
    def predict(self):
        w = np.exp(-self.eta * (self.L - self.L.min())).cumsum()
        return np.arange(len(w)) == w.searchsorted(toss() * w[-1])
    def update(self, z): self.L += z
"""


@pytest.mark.slow
def test_a_generator_of_the_files_own_makes_a_learner_random(tmp_path, brief):
    (tmp_path / "hedge.py").write_text(SAMPLING_HEDGE)
    result = audit("hedge", tmp_path / "hedge.py", trusted=True)
    assert result
    assert "judged on its mean" in result.notes[0]


SEEDED_VOTER = """import random
import numpy as np
from numpy.random import default_rng
class Halving:
    def __init__(self, N):
        self.alive, self.t = np.ones(N, dtype=bool), 0
        {seeding}
    def predict(self, advice):
        return int({coin} < advice[self.alive].mean())
    def update(self, advice, outcome):
        self.alive, self.t = self.alive & (advice == outcome), self.t + 1
"""


@pytest.mark.parametrize(
    ("seeding", "coin"),
    [
        ("self.rng = np.random.default_rng(0)", "self.rng.random()"),
        ("self.rng = random.Random(7); assert isinstance(self.rng, random.Random)", "self.rng.random()"),
        ("self.coins = np.random.RandomState(1).rand(5000)", "self.coins[self.t]"),
        ("np.random.seed(3)", "np.random.rand()"),
        ("pass", "default_rng(self.t).random()"),
    ],
)
def test_a_class_that_seeds_a_generator_is_judged_on_its_mean(seeding, coin, brief):
    originals = np.random.default_rng, np.random.RandomState, random.Random
    result = audit("halving", learner(SEEDED_VOTER.format(seeding=seeding, coin=coin), "Halving"))
    assert result
    assert "judged on its mean" in result.notes[0]
    assert (np.random.default_rng, np.random.RandomState, random.Random) == originals


def test_a_ranker_that_guesses_fails_without_the_old_slack():
    coin = np.random.default_rng(0)

    class Guesses(find("rank-sample").learner):
        def _guess(self, i, j):
            return self.order.ranks_above(i, j) or (not self.order.ranks_above(j, i) and coin.random() < 0.5)

    result = audit("rank-sample", Guesses)
    assert str(result.guarantee) == "M <= log2(factorial(K))"
    assert result.witness.mean.mean > result.witness.mean.bound
    assert replay(result.witness, Guesses).verdict == "fail"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "arguments", "weights"),
    [
        ("hedge", "N, n", "np.minimum(self.w * np.exp(-np.sqrt(np.log(N) / (2 * n)) * z), 1e100)"),
        ("regret-matching", "N, n=0", "np.exp(-0.1 * (self.L - self.L.min()))"),
    ],
)
def test_a_fault_that_shows_only_in_a_long_game_is_found(name, arguments, weights):
    text = f"""import numpy as np
class Late:
    def __init__(self, {arguments}): self.sizes, self.w, self.L = (N, n), np.ones(N), np.zeros(N)
    def predict(self): return self.w / self.w.sum()
    def update(self, z):
        (N, n), self.L = self.sizes, self.L + z
        self.w = {weights}
"""
    assert audit(name, learner(text, "Late")).witness.fault.kind == "guarantee"


@pytest.mark.slow
def test_certify_finds_a_claim_that_fails_only_in_long_games():
    proof = parse_proof(BANDIT.replace("sqrt(2 * n * K * log(K))", "8"), "bandit.proof")
    [violation] = ClaimOnTheMean(proof, Problem(proof), None).run(seed=0)
    assert (violation.kind, violation.witness.mean.bound) == ("claim", 8)
    assert searching.replay(violation.witness, proof=proof).kind == "claim"


OTHER_GENERATORS = {
    "the clock": ("import time", "self.state = int(time.time())", "step(self)"),
    "the system": ("import secrets", "pass", "secrets.randbits(30) / 2**30"),
    "an alias": ("from numpy.random import default_rng as make", "self.rng = make(7)", "self.rng.random()"),
    "a library's option": (
        "from scipy import stats",
        "self.u = stats.uniform.rvs(size=9999, random_state=7).tolist()",
        "self.u.pop()",
    ),
}


@pytest.mark.mostly_slow(quick_every=4)
@pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")
@pytest.mark.parametrize(("head", "seeding", "coin"), OTHER_GENERATORS.values(), ids=OTHER_GENERATORS)
def test_a_file_whose_coins_come_from_elsewhere_is_judged_on_its_mean(head, seeding, coin, brief, tmp_path):
    if "scipy" in head:
        pytest.importorskip("scipy")
    (tmp_path / "voter.py").write_text(f"""{head}
def step(owner):
    owner.state = (owner.state * 6364136223846793005 + 1442695040888963407) % 2**64
    return (owner.state * 2685821657736338717 % 2**64) / 2**64
class Halving:
    def __init__(self, N):
        self.alive = [*range(N)]
        {seeding}
    def predict(self, advice): return advice[self.alive[int({coin} * len(self.alive))]]
    def update(self, advice, outcome): self.alive = [j for j in self.alive if advice[j] == outcome]
""")
    result = audit("halving", tmp_path / "voter.py")
    assert result
    assert "judged on its mean" in result.notes[0]


def test_a_learners_own_function_named_seed_gets_its_argument():
    def seed(team):
        return team

    assert Seeds(lambda function: False).varied(seed)(3) == 3


def test_a_mean_of_a_name_that_is_not_random_is_refused():
    text = (PROBLEMS / "ucb-gaps.proof").read_text().replace("fresh(X[t], t)", "X[t, 1] >= 0")
    with pytest.raises(InputError, match=r"nothing in E\(X\[t, j\]\) is random; declare it, as with `random\(X\)`"):
        from_text(text, "test.proof")


@pytest.mark.slow
def test_a_greedy_bandit_is_convicted_where_only_the_best_arm_is_noisy():
    class Greedy:
        def __init__(self, K, n):
            self.pulls, self.totals = np.zeros(K), np.zeros(K)

        def predict(self):
            return (self.totals / self.pulls).argmax() if self.pulls.all() else self.pulls.argmin()

        def update(self, arm, reward):
            self.pulls[arm] += 1
            self.totals[arm] += reward

    witness = audit(PROBLEMS / "ucb-pulls.proof", Greedy).witness
    assert witness.program.settings["noise on"] == "the greatest"
    assert replay(witness, Greedy).verdict == "fail"
