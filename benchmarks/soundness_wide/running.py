"""The cases of the wide run. Most try the kernel directly, since those are cheap."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from random import Random

from regretproof.prover.kernel.wide.laws import LAWS
from soundness_wide.claims import random_claim, random_file
from soundness_wide.orders import random_order
from soundness_wide.trials import TRIALS, try_law
from soundness_wide.verdicts import audit_claim, audit_file, audit_order

# How many of a thousand cases are of each kind. An order of growth takes a hundred times as long as a law.
SHARES = {"law": 450, "rule": 417, "claim": 120, "file": 10, "order": 3}
BLIND_EVERY = 6  # one false claim in so many is tried without the refuter too


def _direct(kind: str, attempt: Callable[[], bool]) -> str:
    return f"{kind}: {'checked' if attempt() else 'refused, or with no model sure'}"


def wide_case(number: int) -> tuple[object, Callable[[], str]]:
    """What the case is, and how to find what becomes of it."""
    random, blind = Random(number), number % BLIND_EVERY == 0
    (kind,) = random.choices(list(SHARES), list(SHARES.values()))
    if kind == "claim":
        claim = random_claim(random)
        return claim, lambda: f"claim: {audit_claim(*claim, blind)}"
    if kind == "file":
        text = random_file(random)
        return text, lambda: f"file: {audit_file(text, blind)}"
    if kind == "order":
        claim, truth = random_order(random)
        return claim, lambda: f"order of growth: {audit_order(*claim, truth)}"
    if kind == "rule":
        trial = random.choice(TRIALS)
        return trial.__name__, partial(_direct, trial.__name__, partial(trial, random))
    law = random.choice(sorted(LAWS))
    return law, partial(_direct, "laws", partial(try_law, law, random))
