"""From a goal and its context to a polynomial system in their atoms, whose lack of solutions would prove the goal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from regretproof.logic.normal import expand, monomial, monomial_term, normal
from regretproof.logic.terms import ZERO, Term, app, conjunction
from regretproof.prover.kernel.rules import Theorem, assume, deduce
from regretproof.prover.search.algebra import (
    COMPARISONS,
    PLAIN,
    SIGNS,
    alone,
    atoms,
    coefficient,
    degree,
    divided,
    exp_part,
    exponent,
    is_root,
    linear_in,
    literal,
    relation,
    top_atoms,
)
from regretproof.prover.search.derived_rules import hence, normal_parts, right
from regretproof.prover.search.engine.arithmetic import gather
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal
from regretproof.prover.search.engine.instances import related
from regretproof.prover.search.factoring import PolynomialRing
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import fact
from regretproof.prover.search.support.abstract_points import fails_in_the_abstract
from regretproof.prover.search.support.inner_products import Vectors, vectors_among
from regretproof.prover.search.support.polynomial_systems import Ideal, Inequality, PolynomialSystem


@dataclass(frozen=True, eq=False)
class SquareProblem:
    """A system, and what the kernel needs to know of each part of it."""

    ring: PolynomialRing
    system: PolynomialSystem
    denial: Term  # of the goal, which the inequalities may assume
    inequalities: Sequence[Theorem]
    equations: Sequence[Theorem]
    vectors: Sequence[Vectors]


def problems(goal: Goal) -> Iterator[SquareProblem]:
    """With few facts at first, and then with more. None that is plainly hopeless."""
    ctx, term = goal.ctx, goal.term
    if not term.free or len(expand(term)) > LIMITS.square_monomials or degree(goal.formula) > LIMITS.square_degree:
        return
    tried: list[set[Theorem]] = []
    for gathered in _selections(goal):
        comparisons = [known for known in gathered if known.claim.op in COMPARISONS and not _is_exponential(known)]
        nonzero = [known for known in gathered if known.claim.op == "not" and known.claim.args[0].op == "="]
        # The decimal bounds on a constant are so close together that they spoil the conditioning, so they come last.
        for facts in ([known for known in comparisons if not _is_enclosure(known)], comparisons):
            facts = _useful(term, facts)
            terms = [term, *map(_side, facts)]
            if set(facts) in tried or len(facts) > LIMITS.square_facts or len(_atoms(terms)) > LIMITS.square_atoms:
                continue
            tried.append(set(facts))
            vectors = list(vectors_among(ctx, _atoms(terms)))
            if not _is_hopeless(ctx, term, facts, vectors):
                yield _problem(goal, facts, nonzero, vectors)
                if more := _cauchy_schwarz(ctx, vectors, _atoms(terms)):
                    yield _problem(goal, facts + more, nonzero, vectors)


def _selections(goal: Goal) -> Iterator[list[Theorem]]:
    """Each fact multiplies a program's size. So first those in the goal's names, then in those of one fact more."""
    own, names = set(top_atoms(goal.term)), goal.term.free
    by_distance = list(gather(goal.ctx, _with_related_sums(goal.ctx, goal.formula), LIMITS.fact_distance))
    claims = [known.claim for known in by_distance[-1] if known.claim.op in COMPARISONS]
    claims.sort(key=lambda claim: (-len(own.intersection(top_atoms(claim.args[0]))), -len(claim.free & names)))
    nearest: dict[frozenset[str], Term] = {}
    for claim in (goal.formula, *claims):
        nearest.setdefault(names | claim.free, claim)
    for allowed, claim in list(nearest.items())[: LIMITS.square_name_sets]:
        more = next(gather(goal.ctx, _with_related_sums(goal.ctx, claim), 0)) if allowed != names else []
        yield [known for known in dict.fromkeys(by_distance[-1] + more) if known.claim.free <= allowed]
    yield from by_distance


def _with_related_sums(ctx: Context, comparison: Term) -> Term:
    """Two sums may bear on each other with no atom in common, as dot(x, g) and norm(g)^2 do."""

    def ranges(claim: Term) -> set[tuple[Term, Term]]:
        return {atom.ends for atom in atoms(claim) if atom.op == "sum"} if claim.op in COMPARISONS else set()

    own = ranges(comparison)
    near = [known.claim for known in related(ctx, comparison) if ranges(known.claim) & own] if own else []
    return conjunction([comparison, *near])


def _cauchy_schwarz(ctx: Context, vectors: Sequence[Vectors], unknowns: Sequence[Term]) -> list[Theorem]:
    """Squares give it only times a norm, which is no use if the norm may be 0."""
    pairs = [(family, u, v) for family in vectors for u, v in family.pairs_among(unknowns)]
    if len(pairs) > LIMITS.square_pairs:
        return []
    return [ctx.keep(("cauchy-schwarz", f.weight, f.ends, u, v), partial(f.cauchy_schwarz, u, v)) for f, u, v in pairs]


def _side(known: Theorem) -> Term:
    return known.claim.args[0]


def _atoms(terms: Sequence[Term]) -> list[Term]:
    return list(dict.fromkeys(atom for term in terms for atom in top_atoms(term)))


def _is_linear(term: Term) -> bool:
    """In its atoms. An exponential is never so, since exp(2*x) is a square."""
    return all(sum(power for _, power in factors) <= 1 and not exp_part(factors) for factors in expand(term))


def _useful(term: Term, facts: list[Theorem]) -> list[Theorem]:
    """Without the facts that some value of an atom outside the goal would meet, whatever the other atoms are."""
    own = top_atoms(term)
    for atom in _atoms([_side(known) for known in facts]):
        if atom in own or atom.op in ("sum", "exp"):
            continue
        with_it = [known for known in facts if atom in top_atoms(_side(known))]
        lines = [linear_in(_side(known), atom) for known in with_it]
        slopes = [literal(line[0]) if line else None for line in lines]
        pulls = {slope > 0 if slope else None for slope in slopes}
        if None not in pulls and (len(with_it) == 1 or len(pulls) == 1 and all(k.claim.op in SIGNS for k in with_it)):
            return _useful(term, [known for known in facts if known not in with_it])
    return facts


def _is_exponential(known: Theorem) -> bool:
    """Whether it gives only the sign of an exponential, which is known anyway."""
    first, *others = expand(_side(known))
    return not others and first == exp_part(first)


def _is_enclosure(known: Theorem) -> bool:
    return not known.claim.free and known.claim.op in SIGNS and len(expand(_side(known))) > 1


def _inner_products(vectors: Sequence[Vectors]) -> list[Term]:
    return list(dict.fromkeys(product for family in vectors for row in family.table() for product in row))


def _is_hopeless(ctx: Context, term: Term, facts: Sequence[Theorem], vectors: Sequence[Vectors]) -> bool:
    """Whether it is linear, which the solver has settled, or past floating point, or false of the bare atoms."""
    terms = [term, *map(_side, facts)]
    if not vectors and all(map(_is_linear, terms)):
        return True
    if any(
        not 1 / LIMITS.square_coefficient < abs(c) < LIMITS.square_coefficient
        for poly in map(expand, terms)
        for c in poly.values()
    ):
        return True
    angles = [gap for family in vectors for gap in family.gaps()]
    equations = [_side(known) for known in facts if known.claim.op == "="]
    inequalities = [_side(known) for known in facts if known.claim.op != "="]
    return fails_in_the_abstract(ctx.samples, term, inequalities, equations + angles)


def _problem(
    goal: Goal, facts: Sequence[Theorem], nonzero: Sequence[Theorem], vectors: Sequence[Vectors]
) -> SquareProblem:
    ctx, denial = goal.ctx, normal(app("not", goal.formula))
    products = _inner_products(vectors)
    unknowns = _atoms([goal.term, *map(_side, facts)])
    signs = {atom: sign for atom in unknowns if atom not in products and (sign := _sign(ctx, atom))}
    signs = {atom: _sharpened(goal, denial, atom, sign) for atom, sign in signs.items()}
    equations = [known for known in facts if known.claim.op == "="]
    for product in products:  # such as that the weights add up to 1
        if right(simple := ctx.simplify(product)) is not product:
            equations += normal_parts(simple)
    equations = [_without_negative_powers(known) for known in equations]
    # The sign of a squared norm is among the squares already.
    hypotheses = [known for known in facts if known.claim.op in SIGNS]
    hypotheses = [_without_negative_powers(k) for k in hypotheses if _side(k) not in products or _strict(k)]
    inequalities = [_without_negative_powers(assume(denial)), *_irredundant([*signs.values(), *hypotheses])]
    multiplying = len(inequalities)  # those after these serve only to make a term positive
    for known in nonzero:
        if set(unknowns).issuperset(top_atoms(side := _side(known).args[0])) and not ctx.sign(side):
            square = hence(app(">", side**2, 0), known, fact("square-sign", x=side))
            inequalities.append(_without_negative_powers(square))
    if not goal.strict and not any(_strict(known) and known.claim.free for known in inequalities[1:]):
        inequalities += _away_from_zero(inequalities[0], signs, [atom for atom in unknowns if atom not in products])

    ring = _ring([*map(_side, inequalities + equations), *products])
    place = {unknown: number for number, unknown in enumerate(ring.unknowns)}
    system = PolynomialSystem(
        ring.ring,
        [
            Inequality(ring.polynomial(_side(known)), _strict(known), number < multiplying)
            for number, known in enumerate(inequalities)
        ],
        Ideal(ring.ring, [ring.polynomial(_side(known)) for known in equations]),
        frozenset(number for unknown, number in place.items() if unknown in signs or unknown.op == "exp"),
        [np.array([[place[product] for product in row] for row in family.table()]) for family in vectors],
    )
    return SquareProblem(ring, system, denial, inequalities, equations, vectors)


def _ring(terms: Sequence[Term]) -> PolynomialRing:
    """Its order is lexicographic, so with the compound atoms first, an equation is solved for one of those."""
    ordered = sorted(_atoms(terms), key=lambda atom: (atom.op in PLAIN, not is_root(atom), -atom.size))
    return PolynomialRing(*[atom for atom in ordered if atom.op != "exp"], *terms)


def _strict(known: Theorem) -> bool:
    return known.claim.op == ">"


def _sign(ctx: Context, atom: Term) -> Theorem | None:
    options = (normal(relation(atom * sign, strict)) for sign in (1, -1) for strict in (True, False))
    return next(filter(None, map(ctx.holds, options)), None)


def _sharpened(goal: Goal, denial: Term, atom: Term, sign: Theorem) -> Theorem:
    """The sign made strict under the denial, if the goal is plain where the atom is 0. It can then be a multiplier."""
    if _strict(sign):
        return sign
    multiple = coefficient(goal.term, atom)
    rest = goal.term - multiple * atom
    at_zero = len(expand(rest)) <= LIMITS.square_plain_monomials and goal.ctx.holds(relation(rest, goal.strict))
    if not at_zero:
        return sign
    reasons = sign, assume(denial), at_zero, fact("product-zero", x=multiple, y=atom)
    return hence(relation(_side(sign), strict=True), *reasons)


def _without_negative_powers(known: Theorem) -> Theorem:
    """The comparison, multiplied by the exponential that makes it a polynomial in exponentials."""
    lowest: dict[Term, Fraction | int] = {}
    for factors in expand(_side(known)):
        for atom, power in factors:
            lowest[atom] = min(power, lowest.get(atom, 0))
    shift = exponent(monomial((atom, -power) for atom, power in lowest.items()))
    side, scale = _side(known), app("exp", shift)
    if shift is ZERO or literal(scale * side) is not None:
        return known
    reason = fact("product-zero", x=scale, y=side) if known.claim.op == "=" else fact("exp-scale", x=shift, y=side)
    return hence(normal(app(known.claim.op, scale * side, 0)), known, reason)


def _irredundant(inequalities: Sequence[Theorem]) -> list[Theorem]:
    """Without the linear ones that follow from the others. Each would double the number of products."""
    kept = list({known.claim: known for known in inequalities}.values())
    for known in list(kept):
        others = [other for other in kept if other is not known and _is_linear(_side(other))]
        covered = set(_atoms([_side(other) for other in others])).issuperset(top_atoms(_side(known)))
        if covered and _is_linear(_side(known)) and deduce(known.claim, others):
            kept.remove(known)
    return kept


def _away_from_zero(denial: Theorem, signs: dict[Term, Theorem], unknowns: Sequence[Term]) -> list[Theorem]:
    """A multiplier of the goal must be positive. If the goal holds at the origin, the distance from there will do."""
    free = [atom for atom in unknowns if atom.free and atom not in signs]
    signed = [atom for atom in signs if atom.free]
    monomials = list(expand(_side(denial)))
    for group in (signed, free, signed + free):
        zeros = [next((atom for atom, _ in factors if atom in group), None) for factors in monomials]
        if all(zeros):
            distance = sum((_side(signs[atom]) if atom in signs else atom**2 for atom in group), ZERO)
            reasons = [signs.get(atom) or fact("square-sign", x=atom) for atom in group]
            for factors, atom in zip(monomials, filter(None, zeros), strict=True):
                reasons.append(fact("product-zero", x=monomial_term(divided(factors, alone(atom))), y=atom))
            return [hence(normal(app(">", distance, 0)), denial, *reasons)]
    return []
