"""What each `attack NAME` stands for: one of the package's own problems, and the names that it binds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations, product
from statistics import fmean
from typing import Any

import numpy as np

from regretproof.adversaries.adapted_opponents import ANYTIME, UNIT_ETA, summing_to_one
from regretproof.adversaries.boosting_and_zero_sum import MATRICES, WEAK_RULES
from regretproof.adversaries.campaigns import worst_known_phases
from regretproof.adversaries.gradients import FUNCTIONS, with_length
from regretproof.adversaries.programs import Program, phase
from regretproof.adversaries.votes import VOTES
from regretproof.algorithms.adaboost import AdaBoost
from regretproof.algorithms.checks import Array
from regretproof.algorithms.hedge_variants import TunedHedge
from regretproof.algorithms.minimax_forecaster import MinimaxForecaster, PlayoutForecaster
from regretproof.algorithms.perceptron import widest_direction
from regretproof.algorithms.zero_sum import SelfPlay
from regretproof.errors import InputError
from regretproof.games.evaluation import Values
from regretproof.language.plain.attackline import EXAMPLE
from regretproof.problems import classic_games
from regretproof.problems.builtin import BuiltinProblem
from regretproof.problems.catalogue import CATALOGUE
from regretproof.properties.attack import Attack, From, Named

_STEPS = {"eta": (1, 0.25, 0.05, 2)}
_GRID_SLACK = 2.0**-30  # so that the hypotheses hold in exact arithmetic too
_MARGIN_SLACK = 1e-12  # likewise, and relative
# One fact that `perturbed-leader` cites is often an equality. This share of the uniform law keeps rounding on its side.
_UNIFORM_SHARE = 2.0**-36


def load(name: str) -> Attack:
    if name not in ATTACKS:
        raise InputError(
            f"there is no attack {name!r}; write a line such as `{EXAMPLE}`, or one of {', '.join(ATTACKS)}"
        )
    return ATTACKS[name]


def _alternate_then_lead(longest: int = 1024) -> list[Program]:
    """The hardest kind of game for two experts: they win in turn, and then one of them wins to the end."""
    horizons = [2**k for k in range(1, longest.bit_length())]
    leads = [(n, min(n, 2 * round(k * math.sqrt(n)))) for n in horizons for k in (0.5, 1, 1.5)]
    return [
        Program(2, (phase("alternate", n - lead), phase("lead", lead))).stretched(n)  # drops an empty phase
        for n, lead in dict.fromkeys(leads)
    ]


def _one_phase(size: int, move: str, lengths: Sequence[int], **settings: Any) -> list[Program]:
    return [Program(size, (phase(move, rounds),), settings) for rounds in lengths]


def _powers_of_two(count: int) -> list[int]:
    return [2**k for k in range(count)]


def _in_blocks(rows: Array) -> Array:
    """Block k of the doubling trick in row k, filled up with zeros."""
    count = len(rows).bit_length()
    blocks = np.zeros((count, 2 ** (count - 1), *rows.shape[1:]))
    for k in range(count):
        block = rows[2**k - 1 : 2 ** (k + 1) - 1]
        blocks[k, : len(block)] = block
    return blocks


def _doubled(game: Values) -> Named:
    rounds, paid = _in_blocks(np.ones(game["n"])).sum(axis=1), _in_blocks(game["p"] * game["z"]).sum(axis=(1, 2))
    return {"m": len(rounds) - 1, "rounds": From(0, rounds), "z": From(0, _in_blocks(game["z"])), "paid": From(0, paid)}


def _worst_in_every_block(last: int) -> Program:
    """The worst game for Hedge in every block, always with the same winner."""
    parts = [part for k in range(last + 1) for part in worst_known_phases(2, 2**k, TunedHedge(2, 2**k).eta)]
    return Program(2, tuple(part for part in parts if part.rounds))


def _on_a_grid(game: Values) -> Named:
    """The experts are the points of a grid, and their total costs the values of a Lipschitz function."""
    size, totals = game["N"], game["z"].sum(axis=0)
    slope, theta = size * np.abs(np.diff(totals)).max(initial=0), totals.argmin() / size
    best = (totals - slope * abs((np.arange(size) + 0.5) / size - theta)).max() + _GRID_SLACK
    eps, paid = (1 + _GRID_SLACK) / (2 * size), game["R"] + game["L"]
    return {"eps": eps, "Lip": slope / game["n"], "theta": theta, "best": best, "paid": paid}


def _with_the_widest_margin(game: Values) -> Named:
    u, radius = with_length(game["u"], 1), game["D"] * (1 + _MARGIN_SLACK)
    gamma = (game["x"] @ u * game["y"]).min() - _MARGIN_SLACK * radius
    return {"u": u, "gamma": gamma, "D": radius, "wrong": game["guess"] != game["y"]}


def _with_a_free_round(program: Program) -> Any:
    """The theorem also needs the law after the last round."""
    return UNIT_ETA.opponent(replace(program, phases=(*program.phases, phase("level", 1, cost=-1))))


def _with_the_law_as_an_input(game: Values) -> Named:
    law = summing_to_one((1 - _UNIFORM_SHARE) * game["p"] + _UNIFORM_SHARE / game["N"])
    return {"n": game["n"] - 1, "z": game["z"][:-1], "p": law}


def _with_every_order_as_an_expert(game: Values) -> Named:
    places = np.array(list(permutations(range(game["K"])))).T
    advice = places[game["a"]] < places[game["b"]]
    return {"N": advice.shape[1], "f": advice, "best": 1 + (advice == game["y"][:, None]).all(axis=0).argmax()}


def _halves(program: Program) -> Program:
    """The one game of `halving-sharp` at each size. A program's size is its n."""
    return Program(2**program.size, (phase("split", program.size, fallen="follow", outcome="minority"),))


def _seesaw(program: Program) -> Program:
    """The one game of `leader-fails` at each length."""
    return Program(2, (phase("alternate", program.rounds, start="gently"),))


class MeanPlayout(PlayoutForecaster):
    """The random playout, averaged over every future that it could draw."""

    def predict(self) -> float:
        futures = product((-1, 1), repeat=len(self.remaining_advice()) - 1)
        return fmean(self.predict_given(np.array(future)) for future in futures)


_HEDGE = Attack(CATALOGUE["hedge"], "N n z", "p R", parameters=_STEPS, openings=_alternate_then_lead())
_COVER = replace(_HEDGE, problem=CATALOGUE["cover"], inputs="N n f y", outputs="q R")
_EXACT_COVER = Attack(
    CATALOGUE["cover"].played_by(MinimaxForecaster),
    "N n f y",
    "q R",
    openings=_one_phase(2, "contradict", range(1, 9)),
    max_size=6,
    max_rounds=6,
    cases=80,
)
_DESCENT = Attack(
    CATALOGUE["gradient-descent"],
    "d n D G g u",
    "x R",
    lambda game: {"u": with_length(-game["g"].sum(axis=0), game["D"])},
    openings=[Program(3, (phase(move, n),)) for n in _powers_of_two(7) for move in ("sideways", "steady")],
    max_size=8,
    max_rounds=24,
    exact_rounds=3,
    cases=100,
)
_CAMPAIGN = CATALOGUE["hedge"].campaign  # for the two games that no audit plays

ATTACKS = {
    "adaboost": Attack(
        BuiltinProblem("adaboost", AdaBoost, "N", classic_games.EXPERTS, WEAK_RULES, _CAMPAIGN),
        "N n right",
        "d",
        lambda game: {"right": game["z"], "d": (game["p"] * (1 - game["z"]) / 2).sum(axis=1)},
        openings=[Program(64, (phase("barely", n, order="random"),)) for n in _powers_of_two(6)],
        max_size=16,
        max_rounds=12,
        exact_rounds=2,
        cases=60,
    ),
    "averaged-descent": replace(  # on one convex function: the greatest of the linear ones whose gradients it was given
        _DESCENT,
        problem=CATALOGUE["gradient-descent"].against(FUNCTIONS),
        outputs="x mean",
        further=lambda game: {
            "u": with_length(-widest_direction(game["g"]), game["D"]),
            "mean": game["x"].mean(axis=0),
        },
        facts=(
            "x[t] in reals(d) for t in 1..n",
            "convex(f)",
            "g[t] = grad(f, x[t]) for t in 1..n",
            "f(y) = max(dot(g[t], y) for t in 1..n) for y in reals(d)",
        ),
        openings=[
            Program(32, (phase("slope", n),), {"linear": x}) for n in _powers_of_two(6) for x in ("the axes", "one")
        ],
    ),
    "cover": _COVER,
    "cover-exact": _EXACT_COVER,
    "cover-playout": replace(
        _EXACT_COVER, problem=CATALOGUE["cover"].played_by(MeanPlayout), openings=(), max_rounds=7
    ),
    "doubling": Attack(
        CATALOGUE["doubling"],
        "N m rounds z",
        "paid R",
        _doubled,
        openings=[_worst_in_every_block(last) for last in range(9)],
        along="m",
        max_size=12,
        max_rounds=64,
    ),
    "exponential-weights": replace(_HEDGE, problem=CATALOGUE["exponential-weights"], inputs="N n x y"),
    "follow-the-leader": Attack(  # J[t] is the expert that the learner plays after t rounds
        CATALOGUE["follow-the-leader"],
        "N n z",
        "J R changes",
        lambda game: {"J": From(0, game["p"].argmax(axis=1) + 1)},
        openings=_one_phase(2, "contradict", _powers_of_two(9)),
        max_size=16,
        max_rounds=64,
        cases=250,
    ),
    "gradient-descent": _DESCENT,
    "grid": replace(
        _HEDGE, inputs="n z eps Lip theta best", outputs="N p paid", further=_on_a_grid, parameters={}, cases=100
    ),
    "halving": Attack(
        CATALOGUE["halving"],
        "N n K f y perfect",
        "guess M",
        lambda game: {"perfect": (game["f"] == game["y"][:, None]).all(axis=0)},
        openings=[
            Program(N, (phase("split", N.bit_length()),)) for N in (1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 64, 128, 256)
        ],
        along="N",
        max_size=64,
        max_rounds=12,
    ),
    "halving-sharp": Attack(  # the openings are all the games there are
        CATALOGUE["halving"].against(replace(VOTES.only("split", _halves), greatest_size=10)),
        "n",
        "N f guess M",
        openings=[Program(n, (phase("split", n),)) for n in range(1, 11)],
        max_size=4,
        cases=1,
    ),
    "hedge": _HEDGE,
    "hedge-best-step": replace(_HEDGE, problem=CATALOGUE["hedge-best-step"], parameters={}),
    "leader-fails": Attack(
        CATALOGUE["follow-the-leader"].against(
            replace(ANYTIME.only("alternate", _seesaw), least_size=2, greatest_size=2)
        ),
        "n",
        "cost c R",
        lambda game: {"cost": game["z"][:, 0], "c": (game["p"] * game["z"]).sum(axis=1)},
        cases=100,
    ),
    "perceptron": Attack(
        CATALOGUE["perceptron"],
        "d n x y u gamma D",
        "wrong M",
        _with_the_widest_margin,
        openings=[Program(d, (phase("axes", d),)) for d in (1, 2, 3, 4, 8, 16, 32)],
        along="d",
        max_size=8,
        max_rounds=32,
        cases=130,
    ),
    "perturbed-leader": Attack(
        CATALOGUE["perturbed-leader"].against(replace(UNIT_ETA, opponent=_with_a_free_round)),
        "N eta n z p",
        "R",
        _with_the_law_as_an_input,
        openings=_alternate_then_lead(128),
        max_size=16,
        max_rounds=64,
    ),
    "prior": Attack(  # in the long openings the expert of least prior draws level, holds that a while, and then wins
        CATALOGUE["prior"],
        "N n r eta z",
        "p",
        lambda game: {"r": game["prior"]},
        openings=_one_phase(2, "lead", _powers_of_two(7)[1:], eta=0.05)
        + [
            Program(2, (phase("lead", 46), phase("alternate", n - 76), phase("lead", 30)), {"eta": 0.05})
            for n in (128, 256, 512)
        ],
    ),
    "randomised-weighted-majority": Attack(
        CATALOGUE["randomised-weighted-majority"],
        "N beta n z",
        "p paid m",
        openings=_alternate_then_lead(256),
        cases=100,
    ),
    "ranking": Attack(
        CATALOGUE["ranking"],
        "K N n f y best",
        "guess M",
        _with_every_order_as_an_expert,
        openings=[Program(K, (phase("ask", 2 * K),)) for K in range(2, 8)],
        along="K",
        max_size=5,
        max_rounds=12,
    ),
    "regret-matching": Attack(  # p[t] is what the learner plays after t rounds
        CATALOGUE["regret-matching"],
        "N n z",
        "p R",
        lambda game: {"p": From(0, game["p"])},
        openings=_alternate_then_lead(64),
        max_size=12,
        max_rounds=24,
        cases=60,
    ),
    "shrinking-step": Attack(
        CATALOGUE["shrinking-step"], "N n z", "p R", openings=_alternate_then_lead(256), cases=100
    ),
    "weighted-majority": Attack(
        CATALOGUE["weighted-majority"],
        "N beta n f y",
        "guess M m",
        openings=_one_phase(2, "contradict", [2**k - 1 for k in range(1, 9)], beta=0.9),
        max_size=16,
        max_rounds=48,
        cases=100,
    ),
    "zero-sum": Attack(
        BuiltinProblem("zero-sum", SelfPlay, "A, n", classic_games.MATRIX, MATRICES, _CAMPAIGN),
        "N K n A",
        "p q gap",
        lambda game: {"p": game["both"][:, : game["N"]], "q": game["both"][:, game["N"] :]},
        openings=_one_phase(2, "pay", _powers_of_two(7)),
        max_size=6,
        max_rounds=12,
        exact_rounds=2,
        cases=90,
    ),
}
