"""What a careful user would do to a claim before handing it to a solver."""

from __future__ import annotations

from functools import reduce

from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    BINDERS,
    ONE,
    ZERO,
    Term,
    app,
    conjunction,
    conjuncts,
    implies,
    num,
    substitute,
    subterms,
    var,
)
from regretproof.prover.kernel.domain import defined
from regretproof.prover.numeric.exact import Exact, source_of


def eliminated(statement: Statement) -> Statement:
    """Write out each real that a hypothesis fixes, so that a model need not hold an irrational value."""
    hypotheses = conjuncts(conjunction(statement.hypotheses))
    for equation in hypotheses:
        if equation.op != "=":
            continue
        name, value = equation.args
        if name.op == "var" and not name.integer and name.name not in value.free:
            # The equation stays, as `value = value`, since it holds only where the value is defined.
            claim, *rest = [substitute(term, {name.name: value}) for term in [statement.claim, *hypotheses]]
            return eliminated(Statement(claim, tuple(rest)))
    return Statement(statement.claim, tuple(hypotheses))


def facts_of(statement: Statement) -> list[Term]:
    return conjuncts(conjunction([*map(defined, statement.hypotheses), *statement.hypotheses]))


def sizes_of(statement: Statement) -> list[str]:
    """The integers that the ranges and indices depend on."""
    whole = conjunction([statement.claim, *statement.hypotheses])
    places = [term.ends if term.op in BINDERS else term.args for term in subterms(whole) if _is_indexed(term)]
    return sorted({name for terms in places for term in terms for name in term.free} & whole.free)


def _is_indexed(term: Term) -> bool:
    return term.op in BINDERS or term.op == "at"


def induction(facts: list[Term], goal: Term, size: str) -> Term:
    """What may be assumed of a least counterexample: the goal holds one size down."""
    smaller = var(size, integer=True) - 1
    return implies(app(">=", smaller, 0), substitute(implies(conjunction(facts), goal), {size: smaller}))


def unrolled(statement: Statement, size: int) -> Statement:
    """The claim with every size fixed, every range written out and every entry a variable."""
    sizes = dict.fromkeys(sizes_of(statement), num(size))
    claim, *hypotheses = [_unroll(substitute(term, sizes)) for term in [statement.claim, *statement.hypotheses]]
    return eliminated(Statement(claim, tuple(hypotheses)))


def _index(term: Term) -> int:
    return int(Exact(source_of({})).value(term))


def _unroll(term: Term) -> Term:
    if term.op == "at":
        return var("@".join([term.name, *[str(_index(index)) for index in term.args]]), term.integer)
    if term.op not in BINDERS:
        return term.with_args(map(_unroll, term.args))
    index, first, last, body = term.args
    parts = [_unroll(substitute(body, {index.name: num(k)})) for k in range(_index(first), _index(last) + 1)]
    match term.op:
        case "forall":
            return conjunction(parts)
        case "sum":
            return reduce(Term.__add__, parts, ZERO)
        case "prod":
            return reduce(Term.__mul__, parts, ONE)
        case "bigmax" | "bigmin":
            return reduce(lambda a, b: app(term.op.removeprefix("big"), a, b), parts) if parts else ONE / ZERO
    raise NotImplementedError(term.op)
