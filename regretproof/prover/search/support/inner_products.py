"""Sums over one range, seen as the inner products of vectors: sum(x[i]^2), sum(x[i]*g[i]) and sum(g[i]^2)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from regretproof.logic.normal import expand, monomial, monomial_term, normal
from regretproof.logic.terms import ONE, Term, app
from regretproof.prover.kernel.rules import Theorem, apply, generalise
from regretproof.prover.search.algebra import body_at, relation
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import about, fact


@dataclass(frozen=True)
class Vectors:
    """Terms in an index. The inner product of u and v is the sum of `weight * u * v`."""

    index: Term  # the one that `ctx.open` gives
    ends: tuple[Term, Term]
    members: tuple[Term, ...]
    weight: Term
    weight_sign: Theorem  # that it is not negative

    def _total(self, body: Term) -> Term:
        return app("sum", self.index, *self.ends, self.weight * body)

    def dot(self, u: Term, v: Term) -> Term:
        return normal(self._total(u * v))

    def table(self) -> list[list[Term]]:
        return [[self.dot(u, v) for v in self.members] for u in self.members]

    def pairs_among(self, atoms: Sequence[Term]) -> list[tuple[Term, Term]]:
        return [pair for pair in combinations(self.members, 2) if self.dot(*pair) in atoms]

    def gaps(self) -> list[Term]:
        """That of Cauchy-Schwarz for each pair. To scale the terms of each alike is to scale the vectors."""
        return [self.dot(u, u) * self.dot(v, v) - self.dot(u, v) ** 2 for u, v in combinations(self.members, 2)]

    def summed(self, each: Theorem) -> Theorem:
        """From `u >= 0` at the index, that the weighted sum of u is at least 0."""
        body = each.claim.args[0]
        total, product = self._total(body), fact("product-sign", x=self.weight, y=body)
        weighted = hence(relation(total.body, strict=False), each, self.weight_sign, product)
        return apply(fact("sum-sign", **about(total)), generalise(*total.range, weighted))

    def cauchy_schwarz(self, u: Term, v: Term) -> Theorem:
        """Squares show it times `a + b`, and where that is 0 so is all else. No one certificate has both cases."""
        a, b, c = self.dot(u, u), self.dot(v, v), self.dot(u, v)
        roots = (u, v, u + v, u - v, b * u - c * v, a * v - c * u)
        norms = [self.summed(hence(app(">=", root**2, 0), fact("square-sign", x=root))) for root in roots]
        gap = a * b - c * c
        cases = fact("scale", x=a + b, y=gap), fact("product-zero", x=a, y=b), fact("product-zero", x=c, y=c)
        return hence(normal(relation(gap, strict=False)), *norms, *cases)


def vectors_among(ctx: Context, atoms: Sequence[Term]) -> Iterator[Vectors]:
    """Each sum of `weight * u^2` gives a vector u. So does 1, where u is summed alone."""
    sums = [atom for atom in atoms if atom.op == "sum"]
    groups: dict[tuple[tuple[Term, Term], Term], list[Term]] = defaultdict(list)
    for atom in sums if len(sums) > 1 else ():
        for factors in expand(body_at(atom, ctx.open(*atom.ends)[1])):
            half, odd = (monomial((base, divmod(power, 2)[k]) for base, power in factors) for k in (0, 1))
            if half:
                groups[atom.ends, monomial_term(odd)].append(monomial_term(half))
    for (ends, weight), members in groups.items():
        inner, index = ctx.open(*ends)
        if any(normal(app("sum", index, *ends, weight * member)) in sums for member in members):
            members.append(ONE)
        if 1 < len(members) <= LIMITS.square_vectors and (sign := inner.holds(relation(weight, strict=False))):
            found = Vectors(index, ends, tuple(members), weight, sign)
            if linked := tuple(dict.fromkeys(member for pair in found.pairs_among(sums) for member in pair)):
                yield replace(found, members=linked)
