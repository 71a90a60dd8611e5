"""Checks of what the kernel made. Each says whether it found a model to check in, and raises if it was wrong there."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import wraps
from random import Random

from soundness_oracle import Undefined, Unsure, Value, World, WrongVerdict

from regretproof.logic.terms import Term, app, var
from soundness_wide.auditing import look_closer, models, outcome_in
from soundness_wide.oracle import OUTCOME, Model, Vector
from soundness_wide.steering import steer

FINITE = app("finite-space")


class Shortcut:
    """The mutation run records what the true kernel makes, and then checks only what a mutant makes differently."""

    recorded: set[Hashable] = set()
    is_recording = False
    made: set[Hashable] | None = None


def _judge(check: Callable[..., bool]) -> Callable[..., bool]:
    @wraps(check)
    def judged(random: Random, *made: Hashable) -> bool:
        random = Random(random.getrandbits(32))  # one draw, so that what comes next does not depend on the check
        if Shortcut.made is not None:
            Shortcut.made.add((check, made))
        return Shortcut.is_recording or (check, made) in Shortcut.recorded or check(random, *made)

    return judged


@_judge
def formula_stands(random: Random, hypotheses: Sequence[Term], claim: Term, count: int) -> bool:
    """Whether some model met the hypotheses, and the conditions if the claim is an implication."""
    conditions, conclusion = [], claim
    while conclusion.op == "implies":
        conditions.append(conclusion.args[0])
        conclusion = conclusion.args[1]
    met = False
    for model in models(random, [*hypotheses, *conditions], [claim], count, total=True):
        outcome = outcome_in(model, hypotheses, claim)
        if outcome == "refuted":
            how = "on a grid" if model.guessed else "exactly"
            raise WrongVerdict(f"from {list(hypotheses)}, {claim} fails {how} at {model.names}")
        if outcome in ("true", "close") and not met:
            with suppress(Unsure, RecursionError):
                met = all(map(model.surely, conditions))
    return met


class _LoweredWorld(World):
    """The point of the core that a model stands for."""

    def __init__(self, model: Model, meanings: dict) -> None:
        super().__init__(None, total=True)
        self.model, self.meanings = model, meanings

    def _entry(self, term: Term, indices: tuple[int, ...]) -> Value:
        space, meaning = self.model.space, self.meanings.get(term.name)
        match term.name:
            case "%outcomes":
                return Fraction(len(space.outcomes))
            case "%chance":
                return space.chances[indices[0] - 1]
            case "%given":
                return space.given(indices[0], indices[1] - 1).get(indices[2] - 1, Fraction(0))
        is_random = meaning.random if isinstance(meaning, Term) else meaning[1]
        indices, outcome = (indices[:-1], indices[-1] - 1) if is_random else (indices, 0)
        if not isinstance(meaning, Term):
            name = Term("set", (term, term), term.name, drawn=is_random)
            name = name if meaning[0] else var(term.name, term.integer, is_random)
            return self.model.names.number(name, indices, outcome)
        holes = {f"%hole{place}": index for place, index in enumerate(indices)}
        value = self.model.read(meaning, {**holes, OUTCOME: outcome})
        if isinstance(value, Vector):
            return value.at(indices[-1])
        return Fraction(value) if isinstance(value, bool) else value


@_judge
def lowering_stands(random: Random, formula: Term, lowered: Term, facts: Sequence[Term], meanings: tuple) -> bool:
    met = False
    for model in models(random, [FINITE, formula], [], 2, total=True):
        world = _LoweredWorld(model, dict(meanings))
        with suppress(Unsure):
            wanted, found = model.surely(formula), world.truth(lowered)
            if wanted != found or not all(map(world.truth, facts)):
                raise WrongVerdict(f"{formula} is {wanted}, and its lowering {lowered} is {found}, at {model.names}")
            met = True
    return met


@_judge
def domain_stands(random: Random, formula: Term, domain: Term) -> bool:
    met = False
    for model in models(random, [], [formula], 3, total=True):
        with suppress(Unsure):
            if not _predicts(model, formula, domain):
                look_closer(model, [formula])
                if not _predicts(model, formula, domain):
                    raise WrongVerdict(f"the domain of {formula} is not {domain} at {model.names}")
            met = True
    return met


def _predicts(model: Model, formula: Term, domain: Term) -> bool:
    model.total = True
    predicted, model.total = model.surely(domain), False
    try:
        model.surely(formula)
    except Undefined:
        return not predicted
    return predicted


@_judge
def definitions_stand(random: Random, clauses: Sequence[Term]) -> bool:
    """They must have a solution, which steering then finds."""
    met = False
    for model in models(random, [FINITE], clauses, 3, total=True):
        with suppress(Unsure):
            if steer(model, clauses, random, passes=4, left_only=True) and not all(map(model.surely, clauses)):
                raise WrongVerdict(f"{clauses} were accepted, but have no solution at {model.names}")
            met = True
    return met


@_judge
def substitution_stands(random: Random, term: Term, name: str, value: Term, after: Term) -> bool:
    """What a term becomes is its value where the name has the replacement's value."""
    met = False
    for model in models(random, [FINITE], [term, value], 2, total=True):
        with suppress(Unsure):
            for scope in model.everywhere(after, {}):
                wanted = model.read(term, scope | {name: model.read(value, scope)})
                if not model.read(app("=", var("wanted"), after), scope | {"wanted": wanted}):
                    raise WrongVerdict(f"{term} with {name} = {value} is not {after} at {model.names}")
            met = True
    return met
