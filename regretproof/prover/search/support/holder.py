"""Hölder's inequality: of three sums, one has terms that are geometric means of the terms of the other two.

That one pattern gives Cauchy-Schwarz in all its forms, the power means, and the order of the norms. A term is read as
a product of powers, and the mean shows as three exponent vectors on one line.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, permutations

from regretproof.logic.normal import expand, monomial_term, normal
from regretproof.logic.terms import ONE, TRUE, ZERO, Lambda, Term, app, conjunction, conjuncts, num
from regretproof.prover.kernel.rules import Theorem, assume, discharge, instantiate
from regretproof.prover.search.algebra import is_absolute_value, literal, sequences_in, top_atoms
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.assumptions import assuming
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove, prove_all
from regretproof.prover.search.engine.lemmas import Lemma
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import about, fact
from regretproof.prover.search.support.new_facts import with_new_fact
from regretproof.prover.search.support.reindexing import over_range
from regretproof.prover.search.support.sums_in_sight import Summand, SumsInSight, product_of

_HALF = num(Fraction(1, 2))
Powers = dict[Term, Term]  # the exponent of the size of each base


@dataclass(frozen=True, eq=False)
class _PowerProduct:
    summand: Summand
    powers: Powers

    @property
    def body(self) -> Term:
        return self.summand.body

    def power(self, base: Term) -> Term:
        return self.powers.get(base, ZERO)


def _bases(term: Term, power: Term, sight: SumsInSight) -> Iterator[tuple[Term, Term]]:
    """Bases and exponents whose product has the size of `term^power`."""
    match term.op, term.args:
        case _ if not sight.varies(term):
            yield term, power
        case "*" | "/", (a, b):
            yield from _bases(a, power, sight)
            yield from _bases(b, power if term.op == "*" else -power, sight)
        case "^", (a, b) if not sight.varies(b):
            yield from _bases(a, power * b, sight)
        case "sqrt", (a,):
            yield from _bases(a, power / 2, sight)
        case "exp", (a,):
            for factors, c in expand(a).items():
                inside = monomial_term(tuple(factor for factor in factors if sight.varies(factor[0])))
                outside = monomial_term(tuple(factor for factor in factors if not sight.varies(factor[0])), c)
                base = inside.args[0] if inside.op == "log" else app("exp", inside)
                yield from _bases(base, power * outside, sight) if inside.op == "log" else [(base, power * outside)]
        case "abs" | "neg", (a,):
            yield from _bases(a, power, sight)
        case "max", (a, _) if is_absolute_value(term):
            yield from _bases(a, power, sight)
        case _:
            either = sorted([normal(term), normal(-term)], key=lambda base: (base.size, base.key))
            yield next((base for base in either if sight.inner.allows(app(">=", base, 0))), either[0]), power


def _as_product(summand: Summand, sight: SumsInSight) -> _PowerProduct:
    """With any constant that is inside its powers taken out."""
    powers: Powers = {}
    constants = []
    for base, power in _bases(summand.body, ONE, sight):
        if sight.varies(base):
            powers[base] = normal(powers.get(base, ZERO) + power)
        elif base is not ONE:
            constants.append(app("abs", base) ** power)
    if constants:
        scale = product_of(constants)
        places = tuple((total, factor * scale) for total, factor in summand.places)
        summand = replace(summand, body=summand.body / scale, places=places)
    return _PowerProduct(summand, powers)


def _share(ctx: Context, z: _PowerProduct, x: _PowerProduct, y: _PowerProduct) -> Term | None:
    """The r for which z is x^r * y^(1-r), if there is one. It need not lie between 0 and 1."""
    gaps = [
        (normal(z.power(b) - y.power(b)), normal(x.power(b) - y.power(b))) for b in {**z.powers, **x.powers, **y.powers}
    ]
    ratios = [normal(rise / run) for rise, run in gaps if run is not ZERO]
    share = min(ratios, key=lambda ratio: ratio.size, default=None)
    if share is None or z.powers in (x.powers, y.powers):
        return None
    agrees = (
        app("implies", app("!=", run, 0), app("=", rise, share * run)) if run.free else app("=", rise, share * run)
        for rise, run in gaps
    )
    return share if all(map(ctx.allows, agrees)) else None


def _is_a_share(share: Term) -> Term:
    defined = [app("!=", inverse.args[1], 0) for inverse in top_atoms(share, "/")]
    return conjunction([*defined, app(">=", share, 0), app("<=", share, 1)])


def _completions(sight: SumsInSight, known: list[_PowerProduct]) -> Iterator[_PowerProduct]:
    """Third terms z^2/x for Cauchy-Schwarz that nobody wrote, but whose sum is made of what is in sight."""
    for z, x in permutations(known, 2):
        powers = {base: normal(z.power(base) * 2 - x.power(base)) for base in {**z.powers, **x.powers}}
        powers = {base: power for base, power in powers.items() if power is not ZERO}
        is_new = all(powers != other.powers for other in known)
        if is_new and all(power.op == "num" and power.integer for power in powers.values()):
            body = product_of([base**power for base, power in powers.items()])
            is_plain = not sequences_in(body) or all(power.value > 0 for power in powers.values())
            if is_plain and len(powers) == 1 and sight.has_every_total_of(sight.total(body)):
                yield _PowerProduct(Summand("sum", body), powers)


def by_holder(goal: Goal, sight: SumsInSight, lemmas: dict[str, Lemma]) -> Iterator[ProofMove]:
    ctx, inner = sight.ctx, sight.inner
    known: list[_PowerProduct] = []
    for product in [_as_product(summand, sight) for summand in sight.sums]:
        if product.summand.places or all(product.powers != other.powers for other in known):
            known.append(product)
    products = known + list(_completions(sight, known))
    ends = [product for product in products if inner.allows(app(">=", product.body, 0))]
    unsettled: list[Term] = []
    for x, y in combinations(ends, 2):
        for z in known:
            if z in (x, y) or not any(product.summand.places for product in (z, x, y)):
                continue
            ctx.session.tick()
            share = _share(ctx, z, x, y)
            if share is _HALF or (share is None and _is_given_as_a_mean(sight, z, x, y)):
                if "cauchy-schwarz-terms" in lemmas and _helps(sight, _HALF, z, x, y):
                    yield from _by_squares(goal, sight, lemmas["cauchy-schwarz-terms"], z, x, y)
            elif share is None or "holder-means" not in lemmas:
                continue
            elif not ctx.allows(_is_a_share(share)):
                powers = [power for each in (z, x, y) for base, power in each.powers.items() if base.op != "exp"]
                unsettled += [power for power in powers if power.free and share.free]
            elif _helps(sight, share, z, x, y):
                yield from _by_means(goal, sight, lemmas["holder-means"], share, z, x, y)
                return
    yield from _on_an_exponent(goal, unsettled)


def _is_given_as_a_mean(sight: SumsInSight, z: _PowerProduct, x: _PowerProduct, y: _PowerProduct) -> bool:
    """Whether the goal or one fact speaks of all three terms, and they seem to meet z^2 <= x*y."""
    names = [sequences_in(product.body) for product in (z, x, y)]
    together = frozenset[str]().union(*names)
    is_linked = len(together) > 2 and any(together <= known.claim.free for known in sight.ctx.universals)
    is_stated = all(product.summand.places for product in (z, x, y))
    return (is_linked or is_stated) and all(names) and sight.inner.allows(app("<=", z.body**2, x.body * y.body))


def _on_an_exponent(goal: Goal, exponents: list[Term]) -> Iterator[ProofMove]:
    """Which of the three sums is the mean may turn on whether an exponent is past 0 or 1."""
    for power in exponents[:1]:
        between = app("and", app(">", power, 0), app("<", power, 1))
        cases = [app(">=", power, 1), between, app("<", power, 0), app("=", power, 0)]
        possible = [case for case in cases if not goal.ctx.holds(app("not", case))]
        if len(possible) > 1 and not any(case in goal.ctx.statement.hypotheses for case in cases):
            yield goal.split(0, possible)


def _signs(sight: SumsInSight, z: _PowerProduct) -> list[int]:
    return [1] if sight.inner.allows(app(">=", z.body, 0)) else [1, -1]


def _helps(sight: SumsInSight, share: Term, z: _PowerProduct, x: _PowerProduct, y: _PowerProduct) -> bool:
    """Whether the goal still looks true with one of its sums at the limit that the inequality sets."""
    mean, low, high = (sight.total(product.body) for product in (z, x, y))
    if z.summand.places:
        return sight.survives(z.summand, *[low**share * high ** (ONE - share) * sign for sign in _signs(sight, z)])
    end, other, own = (x, high, share) if x.summand.places else (y, low, ONE - share)
    return sight.survives(end.summand, (app("abs", mean) / other ** (ONE - own)) ** (ONE / own))


def _instance(sight: SumsInSight, lemma: Lemma, numbers: dict[str, Term], **bodies: Term) -> Theorem | None:
    lemma, values = over_range(lemma, sight.ends)
    theorem = lemma.theorem()
    if theorem is None:
        return None
    sight.ctx.session.used[theorem] = lemma.name
    return instantiate(
        theorem, values | numbers | {name: Lambda((sight.index,), body) for name, body in bodies.items()}
    )


def _by_squares(
    goal: Goal, sight: SumsInSight, lemma: Lemma, z: _PowerProduct, x: _PowerProduct, y: _PowerProduct
) -> Iterator[ProofMove]:
    claim = app("<=", sight.total(z.body) ** 2, sight.total(x.body) * sight.total(y.body))

    def reason(budget: float) -> Theorem | None:
        instance = _instance(sight, lemma, {}, z=z.body, x=x.body, y=y.body)
        return prove_all(sight.ctx, claim, conjuncts(instance.claim.args[0]), budget, instance) if instance else None

    return with_new_fact(goal, "lemma", [claim], reason)


@dataclass(frozen=True)
class _PositiveMean:
    """The case in which the sum of z is positive. Then all three are, and their logarithms obey a linear bound."""

    sight: SumsInSight
    share: Term
    z: Term
    x: Term
    y: Term

    @property
    def sums(self) -> list[Term]:
        return [self.sight.total(body) for body in (self.z, self.x, self.y)]

    @property
    def limit(self) -> Term:
        _, low, high = self.sums
        return _log_of_mean(self.share, low, high)

    @property
    def in_logs(self) -> Term:
        positive = [app(">", total, 0) for total in self.sums]
        bounds = [app("<=", app("log", self.sums[0]), self.limit), app("<=", self.sums[0], app("exp", self.limit))]
        return conjunction([app("<=", *self.sight.ends), *positive, *bounds])

    @property
    def in_whole_powers(self) -> Term:
        (mean, low, high), ratio = self.sums, literal(self.share)
        if ratio is None or ratio.denominator > LIMITS.holder_power:
            return TRUE
        top, bottom = ratio.as_integer_ratio()
        return app("<=", mean**bottom, low**top * high ** (bottom - top))

    @property
    def facts(self) -> Term:
        return conjunction([self.in_logs, self.in_whole_powers])

    def prove(self, lemma: Lemma, bases: list[Term], budget: float) -> Theorem | None:
        """That a positive sum of z implies the facts."""
        sight, mean = self.sight, self.sums[0]
        given = app(">", mean, 0)
        terms = sight.ctx.for_each(*sight.ends, lambda inner, _: _compare(inner, bases, self, budget))
        instance = _instance(sight, lemma, {"r": self.share}, z=self.z, x=self.x, y=self.y) if terms else None
        powers = self._raised(budget) if instance else None
        if terms is None or instance is None or powers is None:
            return None
        condition, conclusion = instance.claim.args
        needs = [part for part in conjuncts(condition) if normal(part) not in (normal(terms.claim), normal(given))]
        core = prove_all(sight.ctx, conclusion, needs, budget, instance, terms, assume(given))
        if core is None:
            return None
        logs = fact("log-order", x=mean, y=app("exp", self.limit)), fact("log-exp", x=self.limit)
        return discharge(
            given, hence(self.facts, core, powers, assume(given), fact("sum-witness", **about(mean)), *logs)
        )

    def _raised(self, budget: float) -> Theorem | None:
        """That the form in logarithms implies the one in whole powers."""
        if self.in_whole_powers is TRUE:
            return hence(TRUE)
        there, (low, high) = assuming(self.sight.ctx, self.in_logs), self.in_whole_powers.args
        order = there.use("log-compare", x=low, y=high)
        needs = [app("<=", app("log", low), app("log", high))]
        shown = prove_all(there, self.in_whole_powers, needs, budget, order) if order else None
        return discharge(self.in_logs, shown) if shown else None


def _log_of_mean(share: Term, x: Term, y: Term) -> Term:
    return share * app("log", x) + (ONE - share) * app("log", y)


def _by_means(
    goal: Goal, sight: SumsInSight, lemma: Lemma, share: Term, z: _PowerProduct, x: _PowerProduct, y: _PowerProduct
) -> Iterator[ProofMove]:
    signed = [_PositiveMean(sight, share, z.body * sign, x.body, y.body) for sign in _signs(sight, z)]
    cases = [*[case.facts for case in signed], app("=", sight.total(z.body), 0)]

    def reason(budget: float) -> Theorem | None:
        proofs = [case.prove(lemma, list({**z.powers, **x.powers, **y.powers}), budget) for case in signed]
        needs = [] if len(signed) > 1 else [app(">=", sight.total(z.body), 0)]
        return prove_all(sight.ctx, app("or", *cases), needs, budget, *filter(None, proofs)) if all(proofs) else None

    return with_new_fact(goal, "lemma", cases, reason)


def _compare(ctx: Context, bases: list[Term], case: _PositiveMean, budget: float) -> Theorem | None:
    """That z is at most the geometric mean. It is 0 where a base is, and elsewhere the powers have logarithms."""
    z, x, y = case.z, case.x, case.y
    mean = app("exp", _log_of_mean(case.share, x, y))
    options = app("<=", z, 0), app("and", app(">", x, 0), app(">", y, 0), app("<=", z, mean))
    claim = app("or", *options)
    unsigned = [base for base in bases if not ctx.sign(base)]
    if len(unsigned) > LIMITS.signed_bases:
        return None
    if nothing := prove(ctx, options[0], 0):
        return hence(claim, nothing)
    if not unsigned:
        return prove_all(ctx, claim, [options[1]], budget)
    proofs = []
    for sign in [app(op, unsigned[0], 0) for op in ("=", ">", "<")]:
        proof = ctx.holds(app("not", sign))
        if proof is None:
            shown = _compare(assuming(ctx, sign), unsigned[1:], case, budget)
            if shown is None:
                return None
            proof = discharge(sign, shown)
        proofs.append(proof)
    return hence(claim, *proofs)
