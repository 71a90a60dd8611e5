"""Orders of growth in a written proof.

A step that holds one is a claim of its own, with a constant of its own, and no other step uses it. What is measured is
the explicit bound from which the goal follows by dropping constants and terms of lower order.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, reduce

from regretproof.errors import InputError
from regretproof.logic.normal import TooLargeError
from regretproof.logic.operators import NUMBER
from regretproof.logic.statement import Statement, Verdict
from regretproof.logic.terms import INEQUALITIES, ZERO, Term, app, ascending, conjunction, conjuncts, subterms
from regretproof.logic.wide_operators import ORDERS
from regretproof.prover.decide import decide
from regretproof.prover.derivation.steps import BAD, Chain, composed
from regretproof.prover.kernel.wide.growth import growth_claim
from regretproof.prover.sizing.forms import Laws, same_spelling
from regretproof.prover.wide.shapes import has_order

_MAX_BOUNDS = 6  # of the text's own, the last first, that are tried as the end of its argument


def _relation(claim: Term) -> Term:
    formula = claim.args[0] if claim.op == "growth" else claim
    return formula.args[0] if formula.op == "eventually" else formula


def in_the_manner_of(goal: Term, relation: Term) -> Term:
    """The relation as an order of growth, with the goal's `as` and `fixing`."""
    if goal.op != "growth":
        return app("growth", relation)
    formula, *fixed = goal.args
    return app(
        "growth", formula.with_args((relation, formula.args[1])) if formula.op == "eventually" else relation, *fixed
    )


def is_the_goal(step: Term, goal: Term) -> bool:
    return _relation(step) is _relation(goal)


def runs_to_the_goal(links: Sequence[Term], goal: Term) -> bool:
    """A chain goes from the goal's quantity, by way of an explicit bound, to the goal's own order."""
    if goal.op != "growth" or len(links) < 2 or has_order(links[0]) or not has_order(links[-1]):
        return False
    quantity, order = _relation(goal).args
    is_upward = order.op == "O" and all(_relation(link).op in ("=", "<=", "<") for link in links)
    return is_upward and links[0].args[0] is quantity and _relation(links[-1]).args[1] is order


def _without_orders(term: Term, value: Term | None = None) -> Term:
    """With its scale, or else this value, in place of each order."""
    if term.op in ORDERS:
        return value or term.args[0]
    return term.with_args([_without_orders(arg, value) for arg in term.args]) if has_order(term) else term


def without_constants(goal: Term) -> Term:
    """An order of growth as a plain relation, which shows what is bounded and from which side."""
    if goal.op != "growth":
        return goal
    relation, order = _relation(goal), growth_claim(Statement(goal)).order
    sign = relation.op if relation.op != "=" else {"Omega": ">=", "Theta": "="}.get(order, "<=")
    return app(sign, *map(_without_orders, relation.args))


def _added(term: Term) -> list[Term]:
    return [part for arg in term.args for part in _added(arg)] if term.op == "+" else [term]


def _claims(step: Term, goal: Term) -> list[Term]:
    """What `A + O(a) = X + O(b) + O(c)` says, whatever its first constant is: A <= X + O(b + c), and a = O(b + c)."""
    if step.op == "growth":
        is_bare = step.args == (_relation(step),)
        return [in_the_manner_of(goal, step.args[0]) if is_bare else step]
    if step.op not in (*INEQUALITIES, "="):
        raise InputError("an order of growth stands in one relation, outside every range and case")
    left, right = map(_added, step.args)
    orders = [part for part in right if part.op in ORDERS]
    if len(kinds := {part.op for part in orders}) != 1:
        return [in_the_manner_of(goal, step)]
    order = app(kind := kinds.pop(), reduce(Term.__add__, [part.args[0] for part in orders]))
    rest = [part for part in right if part not in orders]
    sign = step.op[0] + "=" if step.op != "=" else "=" if not rest else ">=" if kind == "Omega" else "<="
    earlier = [part for part in left if part.op in (kind, "Theta")]
    if len(left) > len(earlier) > 0 and kind not in ("O", "o"):
        raise InputError("write this order of growth as two steps")
    relations = [
        app("=", part.args[0], app("O", order.args[0]) if kind == "o" == part.op else order) for part in earlier
    ]
    if plain := [part for part in left if part not in earlier]:
        relations.append(app(sign, reduce(Term.__add__, plain), reduce(Term.__add__, [*rest, order])))
    elif rest:
        relations.append(app(sign, ZERO, reduce(Term.__add__, [*rest, order])))
    return [in_the_manner_of(goal, relation) for relation in relations]


def with_constant_one(step: Term, goal: Term) -> list[Term]:
    """For an order that bounds a total: the plain bound that would give it, which may be a routine step."""
    with suppress(InputError):
        bounds = [without_constants(claim) for claim in _claims(step, goal)]
        return [each for each in bounds if each.op == "<=" and any(part.op == "sum" for part in subterms(each.args[0]))]
    return []


def decide_order(
    step: Term, problem: Statement, known: Sequence[Term], timeout: float, lemmas: dict[str, str]
) -> Verdict:
    """`known` are proved from the problem's givens."""
    try:
        for claim in _claims(step, problem.claim):
            verdict = decide(replace(problem, claim=claim), timeout, lemmas, known=known, goal=problem.claim)
            if verdict.status != "proved":
                break
    except InputError as error:
        return Verdict("unknown", message=str(error))
    if verdict.status in BAD and verdict.instance and not verdict.counterexample:
        return replace(verdict, message=f"{verdict.message}: {', '.join(verdict.instance)}")
    return verdict


def explicit_part(chain: Chain) -> Chain:
    """A chain concludes only what its links before the first order of growth do."""
    if not any(has_order(step.formula) for step in chain.steps):
        return chain
    links = [step.formula for step in chain.steps]
    before = links[: next(place for place, link in enumerate(links) if has_order(link))]
    plain = [link for link in before if link and link.op in (*INEQUALITIES, "=")]
    is_whole = chain.conclusion is not None and plain == before and all(each.kind == "claim" for each in chain.steps)
    return replace(chain, conclusion=composed(plain) if plain and is_whole else None)


@lru_cache(maxsize=256)  # checking, measuring and marking each ask it of the goal
def _is_routine(claim: Term, problem: Statement, timeout: float) -> bool:
    """Whether it follows from the givens by comparing powers and logarithms alone."""
    with suppress(InputError):
        return decide(replace(problem, claim=claim), timeout, shallow=True).status == "proved"
    return False


def is_settled_by_the_choice(problem: Statement, timeout: float) -> bool:
    """Whether, with the choices among the givens, only powers and logarithms are left to compare."""
    return problem.claim.op == "growth" and _is_routine(problem.claim, problem, timeout)


def own_bounds(problem: Statement, lines: Sequence[Term], timeout: float) -> Term | None:
    """The explicit bounds that the lines lead to, and of which the goal is a routine consequence.

    If the goal is routine from the start, then so is the step from any idle line to it. There a bound counts only if
    it is a constant times the goal's own order.
    """
    claim, relation = growth_claim(Statement(problem.claim)), without_constants(problem.claim)
    is_turned = has_order(_relation(problem.claim).args[0])
    quantity, limit = relation.args[::-1] if is_turned else relation.args
    rest = ZERO if claim.excess is quantity else _without_orders(_relation(problem.claim).args[not is_turned], ZERO)
    must_be_exact = _is_routine(problem.claim, problem, timeout)
    found = []
    for from_above in (True, False) if relation.op == "=" else ((relation.op == "<=") != is_turned,):
        sign = "<=" if from_above else ">="
        order = app(claim.order if claim.order != "Theta" else "O" if from_above else "Omega", claim.scale)
        written = order if rest is ZERO else _relation(problem.claim).args[not is_turned]
        for bound in list(_reached(quantity, from_above, lines, problem))[::-1][:_MAX_BOUNDS]:
            if must_be_exact and (claim.order == "o" or not _is_constant((bound - rest) / claim.scale, claim.fixed)):
                continue
            if _is_routine(in_the_manner_of(problem.claim, app(sign, bound, written)), problem, timeout):
                found.append(app(sign, quantity, bound))
                break
        else:
            return None
    return conjunction(found)


def _reached(start: Term, from_above: bool, lines: Sequence[Term], problem: Statement) -> Iterator[Term]:
    """The terms at which a line ends a run of links from the start. Givens may be links too."""
    own = [part for line in lines for part in conjuncts(line)]
    links = []
    for link in [*conjuncts(conjunction([*problem.hypotheses, *problem.definitions])), *own]:
        if link.op in INEQUALITIES:
            links.append((link, *(ascending(link) if from_above else ascending(link)[::-1])))
        elif link.op == "=" and link.args[0].sort is NUMBER:
            links += [(link, *link.args), (link, *link.args[::-1])]
    reached = [start]
    for term in reached:
        for link, near, far in links:
            if far not in reached and _is_spelt_as(near, term):
                reached.append(far)
                if link in own:
                    yield far


def _is_spelt_as(one: Term, other: Term) -> bool:
    return one is other or same_spelling(app("<=", one, ZERO), app("<=", other, ZERO)) and _is_zero(one - other)


def _is_zero(term: Term) -> bool:
    with suppress(TooLargeError):
        return not Laws().gap(app("=", term, ZERO))
    return False


def _is_constant(term: Term, fixed: frozenset[str]) -> bool:
    with suppress(TooLargeError):
        return not term.wide and all(
            atom.free <= fixed for each in Laws().gap(app("=", term, ZERO)) for atom, _ in each
        )
    return False
