"""An extreme over points that has no closed form is taken at a new point, which a hypothesis says is best."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from regretproof.logic.statement import Statement
from regretproof.logic.terms import TRUE, ZERO, Term, app, conjunction, fresh, subterms
from regretproof.logic.wide_operators import REGION
from regretproof.prover.instances.functions.translation import HIGHEST, LOWEST
from regretproof.prover.instances.narrowing import Narrowed


def attained(statement: Statement) -> Iterator[Narrowed]:
    """First with the slope 0 at each such point, which is how an inner one is found, and then without."""
    formulas = (statement.claim, *statement.hypotheses, *statement.definitions)
    parts, taken = list(subterms(*formulas)), set(conjunction(formulas).free)
    bound = {part.index.name for part in parts if hasattr(part, "index")}
    extremes = [part for part in parts if part.op in (*LOWEST, *HIGHEST) and part.domain.sort is REGION]
    if not extremes or any(each.free & bound for each in extremes):
        return
    if sum(each.op in ("minimiser", "maximiser") for each in extremes) > 1:  # they might have to choose alike
        return
    values, best, level = dict[Term, Term](), list[Term](), list[Term]()
    for extreme in extremes:
        index, domain, body = extreme.args
        point = Term(index.op, index.args, fresh(index.name, taken | bound))
        taken.add(point.name)
        there = body.replacing(index, point)
        values |= {extreme: point if extreme.op in ("minimiser", "maximiser") else there, app("exists", extreme): TRUE}
        other = Term(index.op, index.args, fresh(index.name, taken | body.free))
        is_best = app("<=" if extreme.op in LOWEST else ">=", there, body.replacing(index, other))
        best += [app("member", point, domain), app("all", other, domain, is_best)]
        space, origin = [app(op, *index.args) for op in ("space", "origin")] if index.args else (app("reals"), ZERO)
        level.append(app("=", app("grad", app("lambda", index, space, body), point), origin))
    put = _replacer(values)
    for extra in (best + level, best):
        hypotheses = tuple(map(put, (*statement.hypotheses, *extra)))
        yield Narrowed(
            Statement(put(statement.claim), hypotheses, tuple(map(put, statement.definitions))), translated=put
        )


def _replacer(values: dict[Term, Term]) -> Callable[[Term], Term]:
    def put(term: Term) -> Term:
        if term in values:
            return put(values[term])
        return term.with_args(map(put, term.args)) if term.wide and term.args else term

    return put
