"""Hypotheses over all points that could not be eliminated.

While a point is sought they are asked of a few samples. Once it is found, the kernel must prove them at its numbers.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import islice, product

from regretproof import clock
from regretproof.logic.statement import Statement
from regretproof.logic.terms import BINDERS, TRUE, Term, conjunction, conjuncts, num, var
from regretproof.prover.diagnosis.trials import GAVE_UP
from regretproof.prover.instances.building import WRITTEN_OUT, make, put
from regretproof.prover.instances.narrowing import ARBITRARY, OutOfReachError
from regretproof.prover.kernel.rules import Theorem, conclude
from regretproof.prover.numeric import reals
from regretproof.prover.numeric.exact import Exact, NotSureError, UndefinedError
from regretproof.prover.numeric.refute import refute
from regretproof.prover.search.driver import ROUNDS, Driver
from regretproof.prover.search.engine.session import Session

Sample = Mapping[str, Fraction]

_VALUES = [Fraction(each) for each in ("0", "1", "-1", "1/2", "1/10", "-1/10", "4", "-4")]
_MAX_SAMPLES = 16
_ROUNDS = 3  # of the search for a proof


def _arbitrary(formula: Term) -> list[str]:
    return sorted(name for name in formula.free if name.startswith(ARBITRARY))


def at_samples(pending: Sequence[Term]) -> list[Term]:
    instances = []
    for formula in pending:
        names = _arbitrary(formula)
        values = _VALUES if len(names) == 1 else _VALUES[:4]
        for row in islice(product(values, repeat=len(names)), _MAX_SAMPLES):
            instances.append(at_a_sample(formula, dict(zip(names, row, strict=True))))
    return conjuncts(conjunction(instances))


def at_a_sample(formula: Term, sample: Sample) -> Term:
    names = _arbitrary(formula)
    return put(formula, [var(name) for name in names], [num(sample.get(name, 0)) for name in names])


def objection(pending: Sequence[Term], exact: Exact, deadline: float) -> list[Term] | None:
    """None if all are proved at the point. Otherwise, instances of them that the point breaks, if any were found."""
    with suppress(*GAVE_UP, NotSureError, UndefinedError):
        goals = [(formula, goal) for formula in pending for goal in conjuncts(_at_the_point(formula, exact))]
        for formula, goal in goals:
            if found := refute(Statement(goal), deadline - clock.now(), quick=True):
                sample = {name: value for name, value in found.point.items() if isinstance(value, Fraction)}
                return conjuncts(at_a_sample(formula, sample))
        if all(_is_proved(goal, deadline) for goal in dict.fromkeys(goal for _, goal in goals)):
            return None
    return []


def _is_proved(goal: Term, deadline: float) -> bool:
    hypotheses: list[Term] = []
    while goal.op == "implies":
        hypotheses, goal = [*hypotheses, *conjuncts(goal.args[0])], goal.args[1]
    statement = Statement(goal, tuple(hypotheses))
    driver = Driver(statement, Session(deadline))
    domain = driver.prove_defined(goal, ROUNDS[:_ROUNDS])
    if not isinstance(domain, Theorem) or (proof := driver.prove(goal, ROUNDS[:_ROUNDS])) is None:
        return False
    conclude(statement, [domain, proof])
    return True


def _at_the_point(term: Term, exact: Exact) -> Term:
    """With ranges written out, and numbers for all names but the arbitrary ones."""
    if term.op in BINDERS:
        if term.op not in WRITTEN_OUT:
            raise OutOfReachError(f"{term} cannot be written out")
        values = [bound[term.index.name] for bound in exact.instances([term.range], {})]
        parts = [_at_the_point(term.body.replacing(term.index, num(value)), exact) for value in values]
        if not parts:
            return TRUE if term.op == "forall" else _number(term, exact)
        return reduce(lambda a, b: make(WRITTEN_OUT[term.op], a, b), parts)
    if term.name:
        return term if term.name.startswith(ARBITRARY) else _number(term, exact)
    if term.op in ("if", "implies") and not _arbitrary(term.args[0]):
        rest = [*term.args[1:], TRUE]
        return _at_the_point(rest[0 if exact.truth(term.args[0]) else 1], exact)
    return make(term.op, *[_at_the_point(arg, exact) for arg in term.args]) if term.args else term


def _number(term: Term, exact: Exact) -> Term:
    ratio = reals.rational(exact.value(term))
    if ratio is None:
        raise OutOfReachError(f"{term} is irrational")
    return num(Fraction(int(ratio.p), int(ratio.q)))
