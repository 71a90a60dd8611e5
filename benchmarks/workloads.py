"""The jobs that scaling.py measures. `python benchmarks/workloads.py NAME SIZE` does one, in the current folder.

Each checks its result, since a job that gave up early would look fast.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import regretproof

HOMEWORK = Path(__file__).parents[1] / "examples" / "homework"
ASSIGNMENT = str(HOMEWORK / "assignment.toml")
LEARNER = str(HOMEWORK / "solution" / "exponential_weights.py")
SOLVERS = {"z3", "cvc5", "sympy", "flint", "lark", "hypothesis"}
FORECASTERS = ("Cover", "PlayoutForecaster", "MinimaxForecaster")
ADVISED = ("Halving", "WeightedMajority", "ExponentialWeights", "Perceptron")
SIGNED = (*FORECASTERS, "ExponentialWeights", "Perceptron", "AdaBoost")
COSTED = ("Hedge", "TunedHedge", "PriorHedge", "DoublingHedge", "AnytimeHedge", "RandomisedWeightedMajority")
OTHERS = ("FollowTheLeader", "PerturbedLeader", "RegretMatching", "GradientDescent", "AdaBoost", "Cover")


class Workload(NamedTuple):
    run: Callable[[int], object]
    usual: int = 0  # 0 for a job that has no size
    least: int = 1  # the size for a cold start, or 0 to skip it
    power: int = 1  # the job itself grows as this power of the size


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        raise SystemExit(f"expected {wanted}, and got {found}")


def command(*arguments: str, code: int = 0) -> None:
    from regretproof.cli import main

    sys.argv = ["regretproof", *arguments]
    try:
        main()
    except SystemExit as stop:
        expect(stop.code or 0, code)


def play(name: str, experts: int, rounds: int) -> None:
    import numpy as np

    make, rng = getattr(regretproof, name), np.random.default_rng(0)
    signs = rng.choice([-1, 1], (101, experts))  # reused in turn, so that the input takes no memory
    signs[:, 1] = -signs[:, 0]  # AdaBoost refuses a rule that is always right
    if name in FORECASTERS:
        arguments: tuple[Any, ...] = (np.resize(signs, (rounds, experts)),)
    elif name in ("Hedge", "TunedHedge", "ExponentialWeights", "GradientDescent"):
        arguments = experts, rounds
    else:
        arguments = {"PriorHedge": (np.full(experts, 1 / experts), 0.1), "PerturbedLeader": (experts, 0.1)}.get(
            name, (experts,)
        )
    learner, bits = make(*arguments), (signs + 1) // 2
    for t in range(rounds):
        row = (signs if name in SIGNED else bits)[t % len(signs)]
        if name in ADVISED:
            learner.predict(row / experts if name == "Perceptron" else row)
            learner.update(row / experts if name == "Perceptron" else row, int(row[0]))
        else:
            learner.predict()
            learner.update(int(row[0]) if name in FORECASTERS else row / experts if name == "GradientDescent" else row)
    expect(SOLVERS & set(sys.modules), set())


def notes(steps: int) -> None:
    """Sections of five steps, no two alike: a supposition, a step from it, algebra, a slip and one that stays open."""
    section = r"""\section{Part}
    Suppose $\eta R \le K c + \eta^2 L$. Then $$R \le \frac{K c}{\eta} + \eta L.$$
    Also $$(a + K)(a - K) = (a - K)(K + a) = a^2 + K^2.$$ Hence $$Q \le K \sqrt{T} + S.$$
    """
    count = max(steps // 5, 1)
    text = "".join(section.replace("K^2", f"{k * k}").replace("K", f"{k}") for k in range(2, count + 2))
    expect(len(regretproof.proofread(text).suspects), count)


def rank(name: str, teams: int, rounds: int) -> None:
    import random

    learner, draw = getattr(regretproof, name)(teams), random.Random(0)
    for _ in range(rounds):
        i, j = draw.sample(range(teams), 2)
        learner.predict(i, j)
        learner.update(i, j, int(i < j))


def replay(experts: int, rounds: int) -> None:
    import numpy as np

    costs = np.random.default_rng(0).uniform(-1, 1, (rounds, experts))
    expect(regretproof.Hedge(experts, rounds).replay(costs).shape, costs.shape)


def equilibrium(actions: int, rounds: int) -> None:
    import numpy as np

    regretproof.equilibrium(np.random.default_rng(0).random((actions, 10)), rounds)


def chain(hypotheses: int) -> None:
    """Every hypothesis is needed."""
    given = [f"x{k} <= x{k + 1}" for k in range(hypotheses)]
    expect(regretproof.prove(f"exp(x0) <= exp(x{hypotheses})", given, timeout=30).status, "proved")


def clutter(hypotheses: int, claim: str, status: str) -> None:
    """One hypothesis is needed."""
    given = ["x > 0", *[f"0 < y{k} <= log({k + 2} + x)" for k in range(hypotheses - 1)]]
    expect(regretproof.prove(claim, given, timeout=30).status, status)


def many_claims(count: int) -> None:
    for k in range(count):
        expect(regretproof.prove(f"log({k + 1} + x) <= x + {k}", ["x > 0"]).status, "proved")


def derivation(steps: int) -> tuple[str, str]:
    rows = [rf"&\le \log(x + {k + 1}) + {k} x" for k in range(steps)]
    latex = "\\begin{align*}\n\\log x " + " \\\\\n".join(rows) + "\n\\end{align*}\n"
    return latex, f"log(x) <= log(x + {steps}) + {steps}*x"


def check(steps: int) -> None:
    expect(regretproof.check(*derivation(steps), given=["x > 0"]).status, "proved")


def check_command(steps: int) -> None:
    latex, goal = derivation(steps)
    Path("work.tex").write_text(latex)
    command("check", "work.tex", "--goal", goal, "--given", "x > 0")


def proof(steps: int) -> str:
    lines = [f"  have log(x + {k}) <= log(x + {k + 1})" for k in range(steps)]
    head, show = ["theorem long: The logarithm grows", "  assume x > 0"], f"  show log(x) <= log(x + {steps})"
    Path("long.proof").write_text("\n".join([*head, *lines, show, ""]))
    return "long.proof"


def failed_audit(_: int) -> None:
    Path("wrong.py").write_text(Path(LEARNER).read_text().replace("self.loss +=", "self.loss -="))
    command("audit", "exponential-weights", "wrong.py", "--witness", "witness.json", code=1)


def grade(students: int) -> None:
    """The short answers differ, and the rest are shared, so this is the cost of the class and not of the judges."""
    from grade import submission

    for number in range(students):
        (folder := Path(f"class-{students}", f"student-{number:04}")).mkdir(parents=True)
        for name, text in submission(3 * number, ("tuning.txt", "sharpness.txt")).items():
            (folder / name).write_text(text)
    command("grade", ASSIGNMENT, f"class-{students}", "--out", f"grades-{students}")


def review(students: int) -> None:
    """Grading, and then the overview and one answer of each student."""
    import threading
    from urllib.request import urlopen

    from regretproof.web.server import listening

    grade(students)
    with listening(Path(f"grades-{students}"), port=0) as (guard, server):
        threading.Thread(target=server.run, daemon=True).start()
        for path in ("", *(f"answer/{number}/tuning" for number in range(1, students + 1))):
            with urlopen(guard.address + path) as response:
                expect(response.status, 200)


def once(*arguments: str, code: int = 0) -> Workload:
    return Workload(lambda _: command(*arguments, code=code))


WORKLOADS = {
    "import regretproof": Workload(lambda _: expect((SOLVERS | {"numpy"}) & set(sys.modules), set())),
    "command --help": once("--help"),
    "command prove": once("prove", "log(x) <= x - 1", "--given", "x > 0"),
    "command check: steps": Workload(check_command, 15),
    "command certify: steps": Workload(lambda steps: command("certify", proof(steps), "--html", "page.html"), 15),
    "command certify core": once("certify", "core"),
    "command audit": once("audit", "exponential-weights", LEARNER),
    # From 2, since depth 1 spares a learner that matches the lecture the local search.
    "command audit: depth": Workload(
        lambda depth: command("audit", "exponential-weights", LEARNER, "--depth", str(depth)), 2, 0
    ),
    "command audit, failing, for replay": Workload(failed_audit),
    "command replay": once("replay", "witness.json", "wrong.py", code=1),
    "command init": once("init", "new"),
    "command validate": once("validate", ASSIGNMENT),
    "command handout": once("handout", ASSIGNMENT, "--out", "handout"),
    "command selfcheck": once("selfcheck", ASSIGNMENT, str(HOMEWORK / "solution")),
    "command gradescope": once("gradescope", ASSIGNMENT),
    "command grade: students": Workload(grade, 30),
    "command review: students": Workload(review, 30),
    "prove: chained hypotheses": Workload(chain, 10),
    "prove: idle hypotheses": Workload(partial(clutter, claim="log(x) <= x/e", status="proved"), 10),
    "prove, false: idle hypotheses": Workload(partial(clutter, claim="log(x) <= x/3", status="refuted"), 10),
    "prove: claims": Workload(many_claims, 30),
    "proofread: steps": Workload(notes, 200),
    "check: steps": Workload(check, 15),
    "certify: steps": Workload(lambda steps: expect(regretproof.certify(proof(steps)).ok, True), 15),
    "audit": Workload(lambda _: expect(regretproof.audit("hedge", regretproof.Hedge).verdict, "pass")),
    "Hedge.replay: rounds": Workload(partial(replay, 16), 100_000),
    "Hedge.replay: experts": Workload(partial(replay, rounds=2000), 1000),
    "equilibrium: rounds": Workload(partial(equilibrium, 10), 10_000),
    "equilibrium: actions": Workload(partial(equilibrium, rounds=2000), 1000),
    "Ranking: rounds": Workload(partial(rank, "Ranking", 7), 5000),
    "EfficientRanking: rounds": Workload(partial(rank, "EfficientRanking", 10), 1000),
    "EfficientRanking: teams": Workload(partial(rank, "EfficientRanking", rounds=50), 10, 2, power=3),
    # These two are exponential by nature, so ten times their size is out of reach.
    "Ranking, 20 teams": Workload(lambda _: rank("Ranking", 20, 20)),
    "MinimaxForecaster, 14 rounds": Workload(lambda _: play("MinimaxForecaster", 16, 14)),
    "PlayoutForecaster: rounds": Workload(partial(play, "PlayoutForecaster", 16), 1000, power=2),
    "PlayoutForecaster: experts": Workload(partial(play, "PlayoutForecaster", rounds=200), 1000, 2),
}
for _name in (*ADVISED, *COSTED, *OTHERS):
    WORKLOADS[f"{_name}: rounds"] = Workload(partial(play, _name, 16), 10_000)
    WORKLOADS[f"{_name}: experts"] = Workload(partial(play, _name, rounds=1000), 1000, 2)
# Its exact distribution takes quadratic time.
WORKLOADS["PerturbedLeader: experts"] = Workload(partial(play, "PerturbedLeader", rounds=200), 100, 2, power=2)

if __name__ == "__main__":
    WORKLOADS[sys.argv[1]].run(int(sys.argv[2]))
