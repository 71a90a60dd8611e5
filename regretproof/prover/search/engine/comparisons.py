"""What the standard facts say about two atoms, or two facts, at once. There are many such, so they are asked last."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from regretproof.logic.normal import expand, monomial_term, normal
from regretproof.logic.terms import FORMULAS, ONE, ZERO, Lambda, Term, app
from regretproof.prover.kernel.rules import Theorem, assume, discharge
from regretproof.prover.search.algebra import (
    COMPARISONS,
    atoms,
    body_at,
    compared_terms,
    divided,
    divides,
    exp_part,
    exp_parts,
    exponent,
    is_shifted,
    literal,
    sides,
    top_atoms,
)
from regretproof.prover.search.derived_rules import hence, replaced, right
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import about, fact


def comparisons(ctx: Context, goal: Term, premises: Sequence[Theorem]) -> list[Theorem]:
    """The order among the exponentials, the logarithms, the entries and the sums of a goal and its premises."""
    claims = [goal, *[premise.claim for premise in premises]]
    unknowns = list(dict.fromkeys(atom for claim in claims for atom in atoms(claim)))
    powers = [u for u in _exponents(claims) if u.free][: LIMITS.compared_arguments]
    logs = [atom.args[0] for atom in unknowns if atom.op == "log"][: LIMITS.compared_arguments]
    entries = [atom for atom in unknowns if atom.op == "at"][: LIMITS.compared_entries]
    sums = [atom for atom in unknowns if atom.op == "sum"][: LIMITS.compared_sums]
    found: list[Theorem | None] = [fact("exp-compare", x=u, y=v) for u, v in combinations([*powers, ZERO], 2)]
    found += [ctx.use("log-compare", x=u, y=v) for u, v in combinations(logs, 2) if u.free or v.free]
    found += [_congruence(a, b) for a, b in combinations(entries, 2) if a.name == b.name and _may_meet(a, b)]
    if logs:
        found += [in_logs(ctx, known) for known in premises]
    for a, b in combinations(sums, 2):
        found += [*_linked_sums(ctx, a, b), *_linked_sums(ctx, b, a)]
    return [known for known in found if known]


def _exponents(claims: Sequence[Term]) -> list[Term]:
    """Each u for which exp(u) is a factor of a term of the claims."""
    terms = compared_terms(*claims)
    for claim in claims:
        terms += [arg for atom in atoms(claim) if atom.op in ("log", "/", "^", "max") for arg in atom.args]
    parts = [part for term in terms if term.op not in FORMULAS for part in exp_parts(term)]
    return list(dict.fromkeys(exponent(part) for part in parts if part))


def in_logs(ctx: Context, known: Theorem, always: bool = False) -> Theorem | None:
    """A fact about exponentials, or `always` any fact, with the logarithm of each side taken."""
    claim = known.claim
    if claim.op not in COMPARISONS or not (always or any(exp_parts(claim.args[0]))):
        return None
    home = ctx.home(claim)

    def find() -> Theorem | None:
        a, b = sides(claim.args[0])
        order = home.use("log-compare", x=a, y=b)
        if order is None:
            return None
        simple = home.simplify(app(claim.op, app("log", a), app("log", b)))
        return hence(right(simple), known, order, simple)

    return home.memo.answer(("in logs", claim), find, None)


def products(goal: Term, premises: Sequence[Theorem]) -> list[Theorem]:
    """Products of a fact with a simple bound, where they give a term of the goal that no fact has."""
    if goal.op not in COMPARISONS:
        return []
    known = [premise.claim for premise in premises if premise.claim.op in COMPARISONS]
    present = {factors for claim in known for factors in expand(claim.args[0])}
    missing = [factors for factors in expand(goal.args[0]) if factors and factors not in present]
    scales = [claim.args[0] for claim in known if claim.op != "=" and len(top_atoms(claim.args[0])) == 1]
    found = []
    for claim in known:
        side = claim.args[0]
        ratios = [divided(wanted, had) for wanted in missing for had in expand(side) if had and divides(had, wanted)]
        for ratio in dict.fromkeys(ratios):
            if claim.op == "=":
                found.append(fact("product-zero", x=monomial_term(ratio), y=side))
            elif ratio == exp_part(ratio):
                found.append(fact("exp-scale", x=exponent(ratio), y=side))
            else:
                found += [fact("product-sign", x=scale, y=side) for scale in scales if ratio in expand(scale)]
    return found[: LIMITS.products]


def _may_meet(a: Term, b: Term) -> bool:
    return all(not literal(i - k) for i, k in zip(a.args, b.args, strict=True))


def _congruence(a: Term, b: Term) -> Theorem:
    """Equal indices give equal entries."""
    equalities = [app("=", i, k) for i, k in zip(a.args, b.args, strict=True) if i is not k]
    theorem = replaced(a, [assume(equality) for equality in equalities])
    for equality in equalities:
        theorem = discharge(equality, theorem)
    return theorem


def _linked_sums(ctx: Context, a: Term, b: Term) -> Iterator[Theorem]:
    """An equation between sums that differ by a shift of the index, by their ranges or by the order of summing."""
    link = None
    if is_shifted(a, b):
        link = ctx.use("sum-telescope", **about(a))
    elif normal(body_at(b, a.index)) is a.body and (a.first is b.first or a.last is b.last):
        link = ctx.use("sum-split", **about(a), k=b.last if a.first is b.first else b.first - 1)
    elif (swap := swapped(a)) and normal(right(swap)) is b:
        link = swap
    if link:
        simple = ctx.simplify(link.claim)
        yield hence(right(simple), link, simple)


def swapped(outer: Term) -> Theorem | None:
    """That a double sum equals itself in the other order."""
    for inner in top_atoms(outer.body, "sum"):
        if outer.index.name in inner.first.free | inner.last.free:
            continue
        (factors,) = expand(outer.body)
        if dict(factors)[inner] == 1:
            outside = monomial_term(tuple((ONE, 1) if atom is inner else (atom, power) for atom, power in factors))
            entry = Lambda((outer.index, inner.index), outside * inner.body)
            return fact("sum-swap", f=entry, a=outer.first, b=outer.last, c=inner.first, d=inner.last)
    return None
