"""Deciding an order of growth: look for a constant, and for a point or a family that breaks every constant."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from regretproof import clock
from regretproof.errors import InputError
from regretproof.logic.statement import Statement, Verdict
from regretproof.logic.terms import ONE, Term, app, conjunction, conjuncts, fresh, var
from regretproof.prover.instances.refuting import example, refute
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.definitions import needed_definitions
from regretproof.prover.kernel.wide.growth import (
    FACTOR,
    GrowthClaim,
    GrowthConstants,
    conclude_growth,
    explicit,
    growth_claim,
)
from regretproof.prover.kernel.wide.rules import wide_givens
from regretproof.prover.search.driver import account
from regretproof.prover.search.support.sums_in_sight import product_of
from regretproof.prover.wide.growth.abstraction import is_about_numbers, is_opaque, outer_terms
from regretproof.prover.wide.growth.breaking import MAX_TRIED, BreakingFamily, confirms, is_unbounded, proposals
from regretproof.prover.wide.growth.cases import CoreGrowth, simplest_case
from regretproof.prover.wide.growth.eventually import (
    Established,
    EventualProver,
    Wanted,
    as_it_stands,
    largest,
    within_share,
)
from regretproof.prover.wide.knowledge import Knowledge

_EFFORTS = (0, 3, 7)  # rounds of the core's search in each turn. The first is by logarithms alone
_SIDE_ROUNDS = 3
_PROVING_SHARE, _REFUTING_SHARE = 0.7, 0.4  # of the time left
_NOT_FOUND = "found neither a constant nor a family of points that breaks every constant"


def settle_growth(
    knowledge: Knowledge, statement: Statement, earlier: Sequence[Term] = ()
) -> tuple[Verdict, list[Theorem]]:
    """The verdict, and if it is `proved`, the theorem of `conclude_growth`.

    `earlier` are formulas that the knowledge supposes, since they were proved elsewhere from the same givens.
    """
    search = _GrowthSearch(knowledge, statement, earlier)
    session = knowledge.search.session
    for effort in _EFFORTS[:1] if session.shallow else _EFFORTS:
        outcome = None
        with within_share(session, _PROVING_SHARE):
            outcome = search.proof(effort)
        if outcome:
            return search.unless_bounded(*outcome)
        with within_share(session, _REFUTING_SHARE if effort < _EFFORTS[-1] else 0.9):
            if verdict := search.refutation(effort):
                return verdict, []
    return Verdict("unknown", None, search.why_not()), []


def constants_of(knowledge: Knowledge, statement: Statement) -> GrowthConstants | None:
    """Constants with which the kernel has concluded the claim."""
    search = _GrowthSearch(knowledge, statement, ())
    for effort in _EFFORTS:
        with within_share(knowledge.search.session, _PROVING_SHARE):
            if outcome := search.proof(effort):
                return outcome[0]
    return None


class _GrowthSearch:
    def __init__(self, knowledge: Knowledge, statement: Statement, earlier: Sequence[Term]) -> None:
        self.knowledge, self.statement, self.session = knowledge, statement, knowledge.search.session
        given = set(wide_givens(statement))
        supposed = [*earlier, *[each.claim for each in knowledge.theorems if each.hypotheses == {each.claim}]]
        self.supposed = replace(statement, hypotheses=(*statement.hypotheses, *[f for f in supposed if f not in given]))
        self.claim = claim = growth_claim(statement)
        self.prover = EventualProver(knowledge, claim.variable, claim.fixed, with_factor=claim.order == "o")
        self.givens = [*statement.hypotheses, *needed_definitions(statement)]
        self.bounds = dict(_bounds(claim))
        domain = conjuncts(conjunction([defined(claim.excess), defined(claim.scale)]))
        self.conditions = [*domain, app(">=", claim.scale, 0)]
        self.found: dict[str | Term, Established] = {}

    def proof(self, effort: int) -> tuple[GrowthConstants, Theorem] | None:
        for name, wanted in self.bounds.items():
            if name not in self.found and (bound := self.prover.establish(wanted, effort)):
                self.found[name] = bound
        if not self.found.keys() >= self.bounds.keys():
            return None
        for condition in self.conditions:
            for rounds in (0, max(effort, _SIDE_ROUNDS)):
                if condition not in self.found and (met := self.prover.establish(as_it_stands(condition), rounds)):
                    self.found[condition] = met
            if condition not in self.found:
                return None
        return self._concluded(max(effort, _SIDE_ROUNDS))

    def _concluded(self, effort: int) -> tuple[GrowthConstants, Theorem] | None:
        upper, lower = (self.found[side].constant if side in self.found else ONE for side in ("upper", "lower"))
        threshold = largest([each.threshold for each in self.found.values()])
        constants = GrowthConstants(upper, lower, threshold)
        needed = conjunction([*map(defined, (upper, lower, threshold)), app(">", upper, 0), app(">", lower, 0)])
        theorems = [self.prover.everywhere(part, effort) for part in conjuncts(needed)]
        pieces = self.knowledge.only([*theorems, *[each.theorem for each in self.found.values()]])
        goal = explicit(self.statement, constants).claim
        proofs = [pieces.core(defined(goal), 0), pieces.core(goal, 0)]
        proofs += [self.knowledge.prove(defined(clause), effort) for clause in self.statement.definitions]
        if not all(proofs):
            return None
        return constants, conclude_growth(self.supposed, upper, lower, threshold, *filter(None, proofs))

    def unless_bounded(self, constants: GrowthConstants, theorem: Theorem) -> tuple[Verdict, list[Theorem]]:
        """Past the end of a bounded variable anything would hold."""
        if self.claim.variable is not None and not self._can_grow(self.claim.variable, constants.threshold):
            return Verdict("unknown", None, f"could not show that the hypotheses let {self.claim.variable} grow"), []
        methods, lemmas, _ = account(self.session, theorem.premises[1:2], self.knowledge.theorems)
        return Verdict("proved", None, _in_words(self.statement, constants), methods, lemmas), [theorem]

    def _can_grow(self, variable: Term, threshold: Term) -> bool:
        """By a family that meets all the givens. Where they are not all about plain numbers, by one that meets those
        that are, and an instance of them all beyond the threshold."""
        parts = conjuncts(conjunction(self.givens))
        plain = [part for part in parts if is_about_numbers(part) and not any(map(is_opaque, outer_terms(part)))]
        is_core, numbers_allow = not any(part.wide for part in parts), False
        with within_share(self.session, _PROVING_SHARE):
            numbers_allow = is_unbounded(self.knowledge, self.claim, plain)
            if numbers_allow and (plain == parts or (is_core and is_unbounded(self.knowledge, self.claim, parts))):
                return True
        self._check_not_bounded(variable)
        far_out = app(">=", variable, threshold.replacing(FACTOR, ONE))
        beyond_it = replace(self.statement, claim=far_out, hypotheses=(*self.statement.hypotheses, far_out))
        return numbers_allow and example(beyond_it, self._seconds_left() * _PROVING_SHARE) is not None

    def _check_not_bounded(self, variable: Term) -> None:
        anywhere = EventualProver(self.knowledge, None, self.claim.fixed, with_factor=False)
        with within_share(self.session, _REFUTING_SHARE):
            if found := anywhere.establish(Wanted(lambda bound: app("<=", variable, bound), has_constant=True), 0):
                raise InputError(
                    f"{variable} cannot tend to infinity: the hypotheses give {variable} <= {found.constant}"
                )

    def _seconds_left(self) -> float:
        return max(0.0, self.session.deadline - clock.now())

    @cached_property
    def _families(self) -> list[tuple[CoreGrowth, BreakingFamily]]:
        if (case := simplest_case(self.claim, self.statement)) is None:
            return []
        return [(case, family) for family in itertools.islice(proposals(case.claim, case.givens), MAX_TRIED)]

    def refutation(self, effort: int) -> Verdict | None:
        if effort == 0 and (verdict := self._at_a_point(quick=True)):
            return verdict
        for case, family in self._families:
            if confirms(self.knowledge, case.claim, case.givens, family, effort):
                return family.verdict(self.claim)
        return self._at_a_point(quick=False) if effort == _EFFORTS[-1] else None

    def _at_a_point(self, quick: bool) -> Verdict | None:
        """One point settles a claim about every point, if no constant can serve there."""
        claim = self.claim
        if claim.variable is not None:
            return None
        positive = app(">", claim.scale, 0)
        necessary = {
            "upper": app("or", positive, app("<=", claim.excess, 0)),
            "lower": app(
                "or", app(">", claim.excess, 0), app("and", app("<=", claim.scale, 0), app(">=", claim.excess, 0))
            ),
        }
        has_a_value = app("=", claim.excess, claim.excess)
        formula = conjunction(
            [app("=", claim.scale, claim.scale), has_a_value, *[necessary[side] for side in self.bounds]]
        )
        question = Statement(formula, self.statement.hypotheses, tuple(needed_definitions(self.statement)))
        if found := refute(question, self._seconds_left() / 2, quick):
            reason = f"no constant serves here: {found.explanation}" if found.status == "refuted" else found.explanation
            return Verdict(found.status, found.point, reason, instance=found.instance)
        sign = app(">=", claim.scale, 0)
        if not self.prover.everywhere(sign, 0) and (
            found := refute(replace(question, claim=sign), self._seconds_left() / 2, quick)
        ):
            reason = f"{claim.order}({claim.scale}) has no meaning here, since {claim.scale} is negative"
            return Verdict("undefined", found.point, reason, instance=found.instance)
        return None

    def why_not(self) -> str:
        if self.found.keys() >= self.bounds.keys():
            unmet = next((each for each in self.conditions if each not in self.found), None)
            return f"found a constant, but could not show that {unmet or 'each definition has a value'}"
        if self.claim.order == "Theta" and self.found:
            return f"{_NOT_FOUND}. The search did show the {next(iter(self.found))} bound"
        return _NOT_FOUND


def _bounds(claim: GrowthClaim) -> Iterator[tuple[str, Wanted]]:
    if claim.order == "o":
        yield "upper", Wanted(lambda _: claim.at_most(ONE / FACTOR), outgrown=(claim.excess, claim.scale))
    if claim.order in ("O", "Theta"):
        yield "upper", Wanted(claim.at_most, has_constant=True)
    if claim.order in ("Omega", "Theta"):
        yield "lower", Wanted(claim.at_least, has_constant=True)


def _in_words(statement: Statement, constants: GrowthConstants) -> str:
    """The inequalities that were proved."""
    claim = growth_claim(statement)
    letter = var(fresh("k", conjunction(statement.formulas).free))
    upper, lower = constants.upper, constants.lower
    above = (
        claim.scale / letter
        if claim.order == "o"
        else product_of([each for each in (upper, claim.scale) if each is not ONE])
    )
    below = claim.scale if lower is ONE else claim.scale / lower
    said = {"Omega": f"{claim.excess} >= {below}", "Theta": f"{below} <= {claim.excess} <= {above}"}
    text = said.get(claim.order, f"{claim.excess} <= {above}")
    if claim.variable is not None:
        text += f" once {claim.variable} >= {constants.threshold.replacing(FACTOR, letter)}"
    return f"{text}, for every {letter} >= 1" if claim.order == "o" else text
