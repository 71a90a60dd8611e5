"""Trying a claim in random models."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from random import Random

from soundness_oracle import Undefined, Unsure

from regretproof.logic.terms import Term, subterms
from soundness_wide.chance import CERTAIN, random_space
from soundness_wide.inputs import Inputs
from soundness_wide.oracle import Model, as_point
from soundness_wide.steering import steer

WORK, FINE_WORK = 6_000, 400_000
ENDLESS_CHANCE = 0.3  # that a space stands in for an infinite one
UNSTEERED_CHANCE = 0.15
NEAR = Fraction(1, 2**24)


def models(
    random: Random,
    hypotheses: Sequence[Term],
    others: Sequence[Term],
    count: int,
    total: bool,
    definitions: Sequence[Term] = (),
) -> Iterator[Model]:
    """Most are steered toward the hypotheses."""
    parts = list(subterms(*hypotheses, *others))
    has_chance = any(part.drawn for part in parts)
    may_be_endless = total and not any(each.op == "finite-space" for each in hypotheses)
    for _ in range(count):
        space = random_space(random, may_be_endless and random.random() < ENDLESS_CHANCE) if has_chance else CERTAIN
        inputs = Inputs(random, space)
        inputs.note_ranks(parts)
        model = Model(inputs, total)
        if random.random() > UNSTEERED_CHANCE:
            steer(model, hypotheses, random)
        steer(model, definitions, random, left_only=True)
        model.forget(WORK)
        yield model


def _outcome(model: Model, hypotheses: Sequence[Term], claim: Term) -> str:
    try:
        if not all(map(model.surely, hypotheses)):
            return "excluded"
    except Undefined:
        return "excluded"
    except Unsure:
        return "unsure"
    try:
        return "true" if model.surely(claim) else "refuted"
    except Undefined:
        return "undefined"
    except Unsure:
        return "close"  # the hypotheses hold, and the claim is a tie or out of reach


def look_closer(model: Model, formulas: Sequence[Term]) -> None:
    """A far finer grid, with the points that the formulas themselves name and their neighbours."""
    sights, free = list(model.sights), frozenset().union(*[formula.free for formula in formulas])
    model.forget(FINE_WORK)
    for part in subterms(*formulas):
        if part.sort.name in ("NUMBER", "VECTOR") and part.free <= free:
            for scope in model.everywhere(part, {}):
                with suppress(Unsure, Undefined):
                    sights.append(as_point(model.read(part, scope)))
    sights = list(dict.fromkeys(sights))
    beside = [(*p[:k], p[k] + step, *p[k + 1 :]) for p in sights for k in range(len(p)) for step in (NEAR, -NEAR)]
    model.fine, model.sights = True, sights + beside
    model.forget(FINE_WORK)


def outcome_in(
    model: Model, hypotheses: Sequence[Term], claim: Term, doubted: Sequence[str] = ("refuted", "undefined")
) -> str:
    """An outcome that is `doubted` must stand on the finer grid too."""
    try:
        outcome = _outcome(model, hypotheses, claim)
        if outcome in doubted and model.guessed:
            if model.space.rare:  # no grid is fine enough for a term that is huge
                return "unsure"
            look_closer(model, [*hypotheses, claim])
            outcome = _outcome(model, hypotheses, claim)
    except RecursionError:  # functions were steered to be defined by each other
        return "unsure"
    return outcome
