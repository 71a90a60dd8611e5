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
from regretproof.logic.terms import ONE, ZERO, Lambda, Term, app, conjunction, conjuncts, num
from regretproof.prover.kernel.rules import Theorem, assume, discharge, instantiate
from regretproof.prover.search.algebra import is_absolute_value, literal, sequences_in, top_atoms
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.assumptions import assuming
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove, prove_all
from regretproof.prover.search.engine.lemmas import Lemma
from regretproof.prover.search.standard_facts import about, fact
from regretproof.prover.search.support.new_facts import with_new_fact
from regretproof.prover.search.support.reindexing import over_range
from regretproof.prover.search.support.sums_in_sight import Summand, SumsInSight, product_of

SIGNED_BASES = 4  # whose signs are gone through, in comparing the terms
WHOLE_POWER = 6  # the highest to which the inequality is raised to be rid of its roots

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


def _by_means(
    goal: Goal, sight: SumsInSight, lemma: Lemma, share: Term, z: _PowerProduct, x: _PowerProduct, y: _PowerProduct
) -> Iterator[ProofMove]:
    """In the case of a positive sum, all three are positive, and the inequality is linear in their logarithms."""
    ctx, signs = sight.ctx, _signs(sight, z)
    low, high = sight.total(x.body), sight.total(y.body)
    limit = share * app("log", low) + (ONE - share) * app("log", high)
    bases = list({**z.powers, **x.powers, **y.powers})

    def case(sign: int) -> Term:
        mean = sight.total(z.body * sign)
        forms = [app("<=", app("log", mean), limit), app("<=", mean, app("exp", limit))]
        positive = [app(">", total, 0) for total in (mean, low, high)]
        return conjunction([app("<=", *sight.ends), *positive, *forms, *[app("<=", *pair) for pair in raised(mean)]])

    def raised(mean: Term) -> list[tuple[Term, Term]]:
        if (ratio := literal(share)) is None or ratio.denominator > WHOLE_POWER:
            return []
        return [(mean**ratio.denominator, low**ratio.numerator * high ** (ratio.denominator - ratio.numerator))]

    def from_the_lemma(sign: int, budget: float) -> Theorem | None:
        term = z.body * sign
        mean = sight.total(term)
        instance = _instance(sight, lemma, {"r": share}, z=term, x=x.body, y=y.body)
        compared = ctx.for_each(
            *sight.ends, lambda inner, _: _compare(inner, bases, share, term, x.body, y.body, budget)
        )
        if instance is None or compared is None:
            return None
        shown = normal(app("and", compared.claim, app(">", mean, 0)))
        needs = [
            part
            for part in conjuncts(instance.claim.args[0])
            if not set(conjuncts(normal(part))) <= set(conjuncts(shown))
        ]
        given = app(">", mean, 0)
        there = assuming(ctx, given)
        core = prove_all(there, instance.claim.args[1], needs, budget, instance, compared, assume(given))
        if core is None:
            return None
        known = [core, assume(given), fact("sum-witness", **about(mean)), *_in_logs(mean, limit)]
        in_logs = conjunction(conjuncts(case(sign))[:6])
        for smaller, larger in raised(mean):
            there = assuming(ctx, in_logs)
            powers = there.simplify(app("<=", app("log", smaller), app("log", larger)))
            order = there.use("log-compare", x=smaller, y=larger)
            whole = (
                prove_all(there, app("<=", smaller, larger), [powers.claim.args[1]], budget, powers, order)
                if order
                else None
            )
            if whole is None:
                return None
            known.append(discharge(in_logs, whole))
        return discharge(given, hence(case(sign), *known))

    def reason(budget: float) -> Theorem | None:
        proofs = [from_the_lemma(sign, budget) for sign in signs]
        needs = [] if len(signs) > 1 else [app(">=", sight.total(z.body), 0)]
        return prove_all(ctx, app("or", *cases), needs, budget, *filter(None, proofs)) if all(proofs) else None

    cases = [*map(case, signs), app("=", sight.total(z.body), 0)]
    return with_new_fact(goal, "lemma", cases, reason)


def _in_logs(mean: Term, limit: Term) -> list[Theorem]:
    """The facts by which `0 < mean <= exp(limit)` gives `log(mean) <= limit`."""
    return [fact("log-order", x=mean, y=app("exp", limit)), fact("log-exp", x=limit)]


def _compare(ctx: Context, bases: list[Term], share: Term, z: Term, x: Term, y: Term, budget: float) -> Theorem | None:
    """That z is at most the geometric mean. It is 0 where a base is, and elsewhere the powers have logarithms."""
    mean = app("exp", share * app("log", x) + (ONE - share) * app("log", y))
    options = app("<=", z, 0), app("and", app(">", x, 0), app(">", y, 0), app("<=", z, mean))
    claim = app("or", *options)
    unsigned = [base for base in bases if not ctx.sign(base)]
    if len(unsigned) > SIGNED_BASES:
        return None
    if nothing := prove(ctx, options[0], 0):
        return hence(claim, nothing)
    if not unsigned:
        return prove_all(ctx, claim, [options[1]], budget)
    cases = [app(op, unsigned[0], 0) for op in ("=", ">", "<")]
    proofs = []
    for case in cases:
        proof = ctx.holds(app("not", case))
        if proof is None:
            shown = _compare(assuming(ctx, case), unsigned[1:], share, z, x, y, budget)
            if shown is None:
                return None
            proof = discharge(case, shown)
        proofs.append(proof)
    return hence(claim, *proofs)
