"""How a formula fares at the sample points."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from regretproof.logic.statement import Point, SampleCounts
from regretproof.logic.terms import TRUE, Term, app, conjunction
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.plan import entries
from regretproof.prover.numeric.points import complexity
from regretproof.prover.numeric.samples import Samples

_DIGITS = 6  # of a value in a sample point
_STRICT = {"<=": "<", ">=": ">"}


def sample_counts(samples: Samples, formula: Term) -> SampleCounts:
    """A point at which the formula asks nothing is not counted."""
    tried = samples.where(applies(formula))
    held = tried.where(formula)
    tight = held.where(_is_tight(formula))
    return SampleCounts(len(tried), len(held), len(tight), _simplest_point(tight, formula))


@quiet
def _simplest_point(samples: Samples, formula: Term) -> Point | None:
    letters = list(dict.fromkeys(entry for _, entry in entries(formula)))
    if not len(samples) or any(letter.args for letter in letters):
        return None
    values = np.array([samples.values(letter) for letter in letters])
    column = values[:, complexity(values).sum(axis=0).argmin()]
    if not np.isfinite(column).all():
        return None
    point: Point = {
        letter.name: Fraction(f"{value:.{_DIGITS}g}") for letter, value in zip(letters, column, strict=True)
    }
    return point


def holds_throughout(samples: Samples, formula: Term) -> bool:
    return 0 < len(samples) == len(samples.where(formula))


def applies(formula: Term) -> Term:
    """That the formula asks something: its ranges are not empty, and its conditions are met at some index."""
    if formula.op == "forall":
        return _somewhere(formula, applies(formula.body))
    if formula.op == "implies":
        return conjunction([formula.args[0], applies(formula.args[1])])
    return TRUE


def strictly(formula: Term) -> Term:
    """With `<` for each `<=` that it asserts."""
    if formula.op in ("forall", "implies"):
        return formula.with_args([*formula.args[:-1], strictly(formula.args[-1])])
    if formula.op == "and":
        return formula.with_args(map(strictly, formula.args))
    return app(_STRICT[formula.op], *formula.args) if formula.op in _STRICT else formula


def _is_tight(formula: Term) -> Term:
    if formula.op == "forall":
        return _somewhere(formula, _is_tight(formula.body))
    if formula.op == "implies":
        return app("and", formula.args[0], _is_tight(formula.args[1]))
    if formula.op == "and":
        return app("or", *map(_is_tight, formula.args))
    return app("=", *formula.args) if formula.op in _STRICT else app("false")


def _somewhere(binder: Term, condition: Term) -> Term:
    return app("not", app("forall", *binder.range, app("not", condition)))
