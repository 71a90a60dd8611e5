"""Showing in the kernel that a family of points breaks every constant, or that it lets the variable grow."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from regretproof.logic.statement import Verdict
from regretproof.logic.terms import Lambda, Substitution, Term, conjuncts, fresh, implies, substitute, var
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.wide.growth import FACTOR, STAGE, GrowthClaim, along, beyond, conclude_family, denial
from regretproof.prover.wide.growth.cases import ONLY_OUTCOME, OWN
from regretproof.prover.wide.growth.eventually import EventualProver, Wanted, as_it_stands, largest, within_share
from regretproof.prover.wide.growth.families import Family, FamilySearch
from regretproof.prover.wide.growth.magnitudes import proposed_limit
from regretproof.prover.wide.knowledge import Knowledge

_TREND = 1.05  # a ratio that changes by this factor at each stage is taken to go on changing
MAX_TRIED = 4  # families that are put to the kernel
_MAX_ALIKE = 2  # of those, with the same ratio
_SHARES = (Fraction(1, 2), Fraction(1, 4096))  # of the limit, above which the ratio is to stay
_SIDE_ROUNDS = 3
_FAMILY_SHARE = 0.5  # of the time left


@dataclass(frozen=True)
class BreakingFamily:
    values: Substitution
    from_below: bool
    share: Fraction = Fraction(1)  # for o

    def verdict(self, claim: GrowthClaim) -> Verdict:
        letter = var(fresh("m", self.values), integer=True)
        lines = []
        for name, value in sorted(self.values.items()):
            if name.startswith(OWN):
                continue
            indices, body = value if isinstance(value, Lambda) else ((), value)
            places = ", ".join(index.name.replace("#", "") for index in indices)
            lines.append(
                f"{name.removesuffix(ONLY_OUTCOME)}{f'[{places}]' if places else ''} = {body.replacing(STAGE, letter)}"
            )
        if claim.order == "o":
            fate = f"stays above {self.share} times {claim.scale}"
        else:
            fate = f"{'falls below' if self.from_below else 'exceeds'} every positive multiple of {claim.scale}"
        space = " with no chance in them" if any(name.endswith(ONLY_OUTCOME) for name in self.values) else ""
        message = f"no constant serves: along these points{space}, as {letter} grows, {claim.excess} {fate}"
        return Verdict("refuted", None, message, instance=tuple(lines))


def proposals(claim: GrowthClaim, givens: Sequence[Term]) -> Iterator[BreakingFamily]:
    """Ball arithmetic picks out the families, and SymPy proposes the limit of the ratio along each."""
    seen = Counter[Term]()
    for family in FamilySearch(claim, givens).families():
        if (from_below := _seems_to_break(claim, family)) is None:
            continue
        ratio = substitute(claim.excess / claim.scale, family.values)
        if seen[ratio] >= _MAX_ALIKE:
            continue
        seen[ratio] += 1
        limit = proposed_limit(ratio, STAGE) if family.ratios[-1].is_finite() else None
        if claim.order == "o":
            if limit is None or limit > 0:
                size = min(1, float(family.ratios[-1]) if limit is None else limit)
                rounded = Fraction(2) ** math.floor(math.log2(size)) if size else Fraction(1)
                yield from (BreakingFamily(family.values, False, share * rounded) for share in _SHARES)
        elif limit is None or (limit <= 0 if from_below else limit == math.inf):
            yield BreakingFamily(family.values, from_below)


def _seems_to_break(claim: GrowthClaim, family: Family) -> bool | None:
    """Whether from below, or None if not at all."""
    if not family.ratios:
        return None
    first, second, last = family.ratios
    is_rising = last > 0 and (not last.is_finite() or (last > second * _TREND and second > first))
    is_falling = last <= 0 or (last * _TREND < second < first)
    if claim.order == "o":
        return False if last > 0 and not is_falling else None
    if is_rising and claim.order != "Omega":
        return False
    return True if is_falling and claim.order != "O" else None


def confirms(
    knowledge: Knowledge, claim: GrowthClaim, givens: Sequence[Term], family: BreakingFamily, effort: int
) -> bool:
    broken = denial(claim, family.from_below, family.share)
    sides = [substitute(side, family.values) for side in (claim.scale, claim.excess)]
    small, large = sides[::-1] if family.from_below else sides
    wanted = Wanted(
        lambda _: substitute(broken, family.values), outgrown=None if claim.order == "o" else (small, large)
    )
    return _holds_along(knowledge, claim, [broken, *givens], family.values, effort, wanted)


def is_unbounded(knowledge: Knowledge, claim: GrowthClaim, givens: Sequence[Term]) -> bool:
    """Whether a family was found and confirmed, that meets the givens and sends the variable to infinity."""
    variable = claim.variable or STAGE
    search = FamilySearch(replace(claim, excess=variable, scale=variable), givens)
    families = itertools.islice(search.families(), MAX_TRIED)
    return any(_holds_along(knowledge, claim, givens, family.values, 0, None) for family in families)


def _holds_along(
    knowledge: Knowledge,
    claim: GrowthClaim,
    conditions: Sequence[Term],
    values: Substitution,
    effort: int,
    hardest: Wanted | None,
) -> bool:
    nothing = replace(knowledge, theorems=())
    prover = EventualProver(nothing, STAGE, frozenset(), with_factor=True, tidy=False)
    formula = along(claim, conditions, values)
    with within_share(knowledge.search.session, _FAMILY_SHARE):
        found = []
        if hardest:
            found.append(prover.establish(hardest, effort))
        parts = [*conjuncts(formula), *[each for part in conjuncts(formula) for each in conjuncts(defined(part))]]
        for part in dict.fromkeys(parts):
            if all(found) and not (hardest and part is hardest.formula(FACTOR)):
                wanted = as_it_stands(part)
                found.append(prover.establish(wanted, 0) or prover.establish(wanted, _SIDE_ROUNDS))
        if not all(found):
            return False
        threshold = largest([each.threshold for each in found if each])
        goal = implies(beyond(STAGE, threshold, with_factor=True), formula)
        pieces = nothing.knowing(each.theorem for each in found if each)
        proofs = [proof for each in (defined(goal), goal) if (proof := pieces.core(each, 0))]
        return len(proofs) == 2 and bool(conclude_family(claim, conditions, values, threshold, proofs))
    return False
