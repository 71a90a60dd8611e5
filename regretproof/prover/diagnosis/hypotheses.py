"""The search for one plain hypothesis under which a claim is proved. Samples discard most, and the kernel decides."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile

from regretproof.logic.statement import MissingHypothesis, Point, Statement, Subgoal
from regretproof.logic.terms import (
    RELATIONS,
    TRUE,
    Term,
    conjunction,
    conjuncts,
    implies,
    quantifiers,
    substitute,
    subterms,
    var,
)
from regretproof.prover.diagnosis.candidates import (
    all_positive,
    bounds_between,
    bounds_on,
    is_far_fetched,
    letters,
    may_count,
)
from regretproof.prover.diagnosis.evidence import applies, holds_throughout, strictly
from regretproof.prover.diagnosis.trials import Trials
from regretproof.prover.kernel.definitions import head
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import assume, conclude, deduce
from regretproof.prover.numeric.confirm import admits
from regretproof.prover.numeric.exact import Exact, source_of
from regretproof.prover.numeric.refute import example
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.search.driver import Driver, Strategy
from regretproof.prover.search.engine.goals import prove
from regretproof.prover.search.engine.session import Session
from regretproof.prover.search.hints import Hinted

_SHORT_ROUNDS, _LONG_ROUNDS = 3, 5  # the candidates get a short search, and then the first few a longer one
_MAX_SHORT, _MAX_LONG = 12, 4
_POINT_WORK = 3_000  # operations to test a candidate at the counterexample
_LEAST_SAMPLES = 8  # that a hypothesis must leave the claim to be about
_MAX_PLAIN = 16  # nodes of a subgoal that is offered as a hypothesis


def missing_hypothesis(
    trials: Trials, strategy: Strategy, *, stuck: Subgoal | None = None, fails_at: Point | None = None
) -> MissingHypothesis | None:
    search = _HypothesisSearch(trials, strategy, fails_at)
    if fails_at is None:
        return search.assumption(stuck) or search.declaration()
    return search.declaration() or search.assumption(None)


class _HypothesisSearch:
    def __init__(self, trials: Trials, strategy: Strategy, fails_at: Point | None) -> None:
        self.trials, self.strategy, self.fails_at = trials, strategy, fails_at
        self.formula, self.samples = trials.formula, trials.samples
        self.statement = replace(trials.driver.statement, claim=trials.formula)
        self.letters = letters(trials.statement)
        # In a file, what is assumed beyond the givens is a failed step, on which no advice may rest.
        driver = trials.driver
        self.firm = driver.session.givens if isinstance(strategy, Hinted) else frozenset(driver.assumed)
        self.defined_names = {head(clause).name for clause in self.statement.definitions}

    def assumption(self, stuck: Subgoal | None) -> MissingHypothesis | None:
        in_time = takewhile(lambda _: self.trials.seconds_left, self._ranked(stuck))
        tried = []
        for candidate in islice(filter(self._is_promising, in_time), _MAX_SHORT):
            if self._works(candidate.formula, _SHORT_ROUNDS):
                return candidate
            tried.append(candidate)
        return next((each for each in tried[:_MAX_LONG] if self._works(each.formula, _LONG_ROUNDS)), None)

    def _works(self, hypothesis: Term, rounds: int) -> bool:
        is_proved = _settles(self.trials, implies(hypothesis, self.formula), self.firm, self.strategy, rounds)
        return is_proved and self._can_be_met(_assuming(self.statement, hypothesis), hypothesis)

    def declaration(self) -> MissingHypothesis | None:
        """A letter that was not declared an integer. The search starts anew, since the terms are other ones."""
        for _, letter in self.letters:
            value = (self.fails_at or {}).get(letter.name)
            is_whole = value is not None and not isinstance(value, dict) and value.denominator == 1
            if is_whole or letter.name in self.defined_names or not may_count(letter, self.formula):
                continue
            if not self.trials.seconds_left:
                break
            whole = {letter.name: var(letter.name, integer=True)}
            hypotheses, definitions, known = (
                tuple(substitute(formula, whole) for formula in formulas)
                for formulas in (self.statement.hypotheses, self.statement.definitions, self._earlier_results())
            )
            statement = Statement(substitute(self.formula, whole), hypotheses, definitions)
            driver = Driver(statement, Session(self.trials.deadline, self.trials.driver.session.lemmas), known)
            trials, firm = replace(self.trials, driver=driver), frozenset(driver.assumed)
            if _settles(trials, statement.claim, firm, prove, _LONG_ROUNDS) and self._can_be_met(statement, TRUE):
                return MissingHypothesis(letter)
        return None

    def _earlier_results(self) -> list[Term]:
        driver = self.trials.driver
        return [
            known.claim
            for known in driver.known
            if known.claim not in driver.session.givens and known.hypotheses <= self.firm
        ]

    def _ranked(self, stuck: Subgoal | None) -> list[MissingHypothesis]:
        """Those that no sample speaks against, with those that keep the most samples first."""
        kept: dict[Term, int] = {}
        measured = _measured_names(self.formula) | self._outcomes()
        for formula in dict.fromkeys(self._candidates(stuck)):
            if not self.trials.seconds_left:
                break
            samples = self.samples.where(formula)
            is_fact = 0 < len(samples) == len(self.samples)
            if (is_fact or measured.isdisjoint(formula.free)) and samples.allows(self.formula):
                kept[formula] = len(samples)
        return [
            MissingHypothesis(formula, self.fails_at is None and 0 < kept[formula] == len(self.samples))
            for formula in sorted(kept, key=lambda formula: (is_far_fetched(formula), -kept[formula]))
        ]

    def _candidates(self, stuck: Subgoal | None) -> Iterator[Term]:
        if stuck and stuck.kind in ("defined", "lemma hypothesis") and stuck.formula.size <= _MAX_PLAIN:
            yield stuck.formula
        for letter in self.letters:
            yield from bounds_on(letter)
        yield from bounds_between(self.letters)
        own = [(ranges, x) for ranges, x in self.letters if x.name in self.formula.free - self.defined_names]
        for relation in (">=", ">"):
            unsigned = [each for each in own if not holds_throughout(self.samples, all_positive([each], relation))]
            if len(unsigned) > 1:
                yield all_positive(unsigned, relation)

    def _outcomes(self) -> set[str]:
        """The defined names that are no mere parameters. To assume a bound on one would be to assume a theorem."""
        outcomes: set[str] = set()
        for clause in self.statement.definitions:
            if any(part.op == "at" or part.name in outcomes for part in subterms(clause)):
                outcomes.add(head(clause).name)
        return outcomes

    def _is_promising(self, candidate: MissingHypothesis) -> bool:
        formula, point = candidate.formula, self.fails_at
        if point and admits(Exact(source_of(point), self.statement.definitions, work=_POINT_WORK), [formula]):
            return False
        if candidate.holds_at_samples:
            return not self.trials.proof(formula, rounds=1) and not _restates(formula, self.formula)
        samples = Samples.draw(_assuming(self.trials.statement, formula))
        if len(samples.where(self._is_substantial(formula))) < _LEAST_SAMPLES:
            return False
        if not (samples.allows(defined(self.formula)) and samples.allows(self.formula)):
            return False
        return not _restates(formula, self.formula)

    def _is_substantial(self, hypothesis: Term) -> Term:
        """That the hypothesis neither empties a range, nor shuts out the claim's own case, nor pins a letter down."""
        return conjunction([applies(self.formula), *map(applies, conjuncts(hypothesis)), strictly(hypothesis)])

    def _can_be_met(self, statement: Statement, hypothesis: Term) -> bool:
        needs = [applies(statement.claim), *map(applies, conjuncts(hypothesis))]
        return example(_assuming(statement, conjunction(needs)), self.trials.seconds_left) is not None


def _assuming(statement: Statement, hypothesis: Term) -> Statement:
    return replace(statement, hypotheses=(*statement.hypotheses, *conjuncts(hypothesis)))


def _settles(trials: Trials, formula: Term, firm: frozenset[Term], strategy: Strategy, rounds: int) -> bool:
    """Whether the kernel accepts that the formula is defined and true, wherever `firm` holds."""
    proof = trials.proof(formula, strategy, rounds)
    domain = trials.proof(defined(formula)) if proof else None
    if not (proof and domain and (proof.hypotheses | domain.hypotheses) <= firm):
        return False
    conclude(Statement(formula, tuple(firm)), [domain, proof])
    return True


def _assertions(formula: Term) -> Iterator[Term]:
    """The relations that a formula asserts, with its indices named by their places."""
    ranges, body = quantifiers(formula)
    body = substitute(body, {index.name: var(f"#{place}", True) for place, (index, _, _) in enumerate(ranges)})
    if body.op in ("and", "implies"):
        for part in body.args if body.op == "and" else body.args[1:]:
            yield from _assertions(part)
    else:
        yield body


def _restates(hypothesis: Term, formula: Term) -> bool:
    """Whether the hypothesis alone gives some part of the formula by linear arithmetic."""
    premises = [assume(part) for part in _assertions(hypothesis)]
    parts = [part for part in _assertions(formula) if part.free & hypothesis.free]
    return any(deduce(part, premises) and not deduce(part, []) for part in parts)


def _measured_names(formula: Term) -> set[str]:
    """The letters that the formula bounds, each alone on one side. A bound on one of those begs the question."""
    sides = [part.args[::step] for part in _assertions(formula) if part.op in RELATIONS for step in (1, -1)]
    return {side.name for side, other in sides if side.name and side.name not in other.free}
