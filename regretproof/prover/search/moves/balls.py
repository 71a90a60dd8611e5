"""Branch and bound in ball arithmetic, where each name lies between two numbers and the goal has room to spare."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from regretproof.logic.terms import var
from regretproof.prover.kernel.rules import Theorem, instantiate, on_box
from regretproof.prover.search.algebra import PLAIN, TOTALS, atoms, is_algebraic, replace
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove_all
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.support.functions import values_on_grid
from regretproof.prover.search.support.intervals import LOWER, UPPER, numeric_endpoint


def on_a_box(goal: Goal) -> Iterator[ProofMove]:
    ctx, inside = goal.ctx, atoms(goal.term)
    unknowns = [atom for atom in inside if atom.op in PLAIN]
    if not 0 < len(unknowns) <= LIMITS.box_dimensions:
        return
    if any(atom.op in (*TOTALS, "if") for atom in inside) or all(map(is_algebraic, inside)):
        return
    term, box, names = goal.term, {}, {}
    for place, atom in enumerate(unknowns):
        low, high = numeric_endpoint(ctx, atom, LOWER), numeric_endpoint(ctx, atom, UPPER)
        if low is None or high is None:
            return
        x = var(f"x'{chr(ord('i') + place)}")
        term = replace(term, atom, x)
        box[x] = low, high
        names[x.name] = atom
    points = LIMITS.line_grid if len(box) == 1 else LIMITS.box_grid
    grid = np.meshgrid(*[np.linspace(float(low), float(high), points) for low, high in box.values()])
    values = values_on_grid(term, {x: axis.ravel() for x, axis in zip(box, grid, strict=True)})
    efforts_tried = set()

    def run(budget: float) -> Theorem | None:
        if ctx.session.effort in efforts_tried:
            return None
        efforts_tried.add(ctx.session.effort)
        positive = on_box(term, box, LIMITS.box_pieces * ctx.session.effort**2)
        if positive is None:
            return None
        theorem = instantiate(positive, names)
        return prove_all(ctx, goal.formula, [theorem.claim.args[0]], budget, theorem)

    if values.min() > LIMITS.box_margin:
        yield ProofMove(0, run, "balls")
