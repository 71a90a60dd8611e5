"""The laws: formulas that hold with probability 1 on every space, whatever terms they are about.

Each is a function from terms to a formula. It raises unless the terms have the shape for which the law is true.
"""

from __future__ import annotations

from collections.abc import Callable

from regretproof.logic.terms import Term
from regretproof.prover.kernel.wide.laws import calculus, chance, convexity, logic, rounds, sets

LAWS: dict[str, Callable[..., Term]] = {
    **logic.LAWS,
    **sets.LAWS,
    **chance.LAWS,
    **rounds.LAWS,
    **convexity.LAWS,
    **calculus.LAWS,
}
