"""Equations, their denials and alternatives come down to inequalities."""

from __future__ import annotations

from collections.abc import Iterator

from regretproof.logic.terms import FALSE, app, conjunction
from regretproof.prover.search.algebra import relation
from regretproof.prover.search.engine.goals import Goal, ProofMove


def to_inequalities(goal: Goal) -> Iterator[ProofMove]:
    formula = goal.formula
    if formula.op == "=":
        yield goal.through(0, "logic", [relation(goal.term * sign, strict=False) for sign in (1, -1)])
    elif formula.op == "not" and formula.args[0].op == "=":
        term = formula.args[0].args[0]
        for sign in (1, -1):
            yield goal.through(0, "logic", [relation(term * sign, strict=True)])
        yield goal.through(1, "logic", [app("implies", formula.args[0], FALSE)])
    elif formula.op == "or":
        for option in formula.args:
            yield goal.through(0, "logic", [option])
        for option in formula.args:
            others = conjunction(app("not", other) for other in formula.args if other is not option)
            yield goal.through(1, "logic", [app("implies", others, option)])
