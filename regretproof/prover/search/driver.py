"""Iterative deepening: a search for proofs from the givens of one statement, with a larger budget in each round."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from regretproof.logic.normal import normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import FALSE, TRUE, Term, app, conjuncts
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem, assume, givens
from regretproof.prover.numeric.refute import example
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.arithmetic import follows_with_effort
from regretproof.prover.search.engine.assumptions import knowing
from regretproof.prover.search.engine.context import Procedures
from regretproof.prover.search.engine.goals import prove
from regretproof.prover.search.engine.session import Session
from regretproof.prover.search.engine.side_conditions import side_condition
from regretproof.prover.search.engine.simplifier import simplify
from regretproof.prover.search.engine.tactics import DEAD_ENDS, TacticTable
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.moves import TACTICS
from regretproof.prover.search.stages import Stages
from regretproof.prover.search.support.as_written import as_written
from regretproof.prover.search.turns import ROUNDS, Rounds, Strategy, Turns
from regretproof.prover.search.views import View, is_plain

__all__ = ["ROUNDS", "Driver", "ProofAccount", "Rounds", "Strategy", "account"]

_UNNAMED_MOVES = ("logic", "fact", "lemma")  # they tell a reader nothing
_NAMED_RULES = {  # the kernel's rules and laws that a textbook would mention
    "induction": "induction",
    "independence": "independence",
    "independence over a range": "independence",
    "tower": "tower",
    "conditioning": "conditioning",
    "draw-mean": "draw",
    "tangent": "gradient inequality",
    "optimality": "optimality",
    "projection": "projection",
    "mixture": "convexity",
    "convex Jensen": "convexity",
    "antiderivative": "antiderivative",
}


class ProofAccount(NamedTuple):
    """What some proofs rest on."""

    methods: tuple[str, ...]
    lemmas: tuple[str, ...]
    scripts: tuple[str, ...]  # what the solver was asked


class Driver:
    def __init__(
        self,
        statement: Statement,
        session: Session,
        earlier: Sequence[Term] = (),
        tactics: TacticTable = TACTICS,
        given: Sequence[Term] | None = None,
    ) -> None:
        """`earlier` are formulas that were proved elsewhere from the same givens.

        `given` takes the place of the statement's givens, where its hypotheses are not known to be defined.
        """
        self.statement, self.session = statement, session
        given = givens(statement) if given is None else given
        session.givens = frozenset(given)
        self.known = [assume(formula) for formula in given]
        self._given = len(self.known)
        self.known += [assume(part) for formula in earlier for part in (formula, defined(formula))]
        self.assumed = tuple(theorem.claim for theorem in self.known)
        procedures = Procedures(simplify, side_condition, tactics.prove)
        self._stages = Stages(statement, self.known[: self._given], self._results, session, procedures)
        self._focus: tuple[Theorem, ...] | None = None
        self._latest: tuple[tuple[object, ...], Turns] | None = None  # a search, after what it was about

    @property
    def _results(self) -> list[Theorem]:
        return self.known[self._given :]

    @contextmanager
    def focused_on(self, theorems: Iterable[Theorem]) -> Iterator[None]:
        """Within this, a goal is tried first from these known theorems and the plain signs and ranges alone."""
        outer, self._focus = self._focus, tuple(theorems)
        try:
            yield
        finally:
            self._focus = outer

    @property
    def samples(self) -> Samples:
        """Points for the names that bear on the claim. There are none if the hypotheses cannot all be met."""
        setting = self._stages.setting_for(self.statement.claim, self._results)
        if setting.statement is not self.statement and example(self.statement, LIMITS.example_seconds) is None:
            setting = self._stages.setting(self.statement)
        return setting.blank.samples

    def samples_for(self, formula: Term) -> Samples:
        """Points for the names that bear on the formula."""
        return self._stages.setting_for(formula, self._results).blank.samples

    def may_hold(self, formula: Term) -> bool:
        """False only if it fails at a sample of all the givens. That is quicker to see than a context is to build."""
        setting = self._stages.setting_for(formula, self._results)
        return setting.statement is not self.statement or setting.blank.allows(formula)

    def prove(self, formula: Term, rounds: Rounds, strategy: Strategy = prove) -> Theorem | None:
        """Go through the rounds in each view of the formula. Asked again, it goes on from where it stopped."""
        if normal(formula) is TRUE:
            return hence(formula)
        stages, results = self._stages, self._results
        subject = (formula, self._focus, *results)
        if self._focus and (self._latest is None or self._latest[0] != subject):
            plain = [each for each in self.known if is_plain(each.claim)]
            with suppress(*DEAD_ENDS):
                if theorem := as_written(self.session, formula, self._focus, plain):
                    return theorem
        setting = stages.setting_for(formula, results, self._focus or ())
        if self._latest is None or self._latest[0] != subject or self._latest[1].strategy is not strategy:
            views = stages.of(setting, formula, results, self._focus)
            self._latest = subject, Turns(self.session, formula, strategy, views)
        if theorem := self._latest[1].run(rounds):
            return theorem
        # Samples may have missed that a given which was set aside is needed.
        if setting.statement is self.statement or not (self.session.shallow or len(rounds) >= LIMITS.whole_rounds):
            return None
        whole = partial(stages.with_everything, stages.setting(self.statement), formula, results)
        return Turns(self.session, formula, strategy, [whole]).run(rounds)

    def prove_defined(self, formula: Term, rounds: Rounds) -> Theorem | Term:
        """That the formula is defined, or else the first condition for that which was not shown."""
        proofs = []
        for condition in conjuncts(defined(formula)):
            proof = next((known for known in self.known if known.claim is condition), None)
            if proof is None:
                proof = self.prove(condition, rounds)
                if proof is None:
                    return condition
                if normal(condition) is not TRUE:
                    self._keep_condition(proof)
            proofs.append(proof)
        return hence(defined(formula), *proofs)

    def learn_domain(self, domain: Theorem) -> None:
        """Keep the conditions of a proof of definedness that came from elsewhere, as `prove_defined` keeps its own."""
        known = {theorem.claim for theorem in self.known}
        for condition in conjuncts(domain.claim):
            if condition not in known and normal(condition) is not TRUE:
                self._keep_condition(hence(condition, domain))

    def _keep_condition(self, proof: Theorem) -> None:
        self.known.append(proof)
        self._stages.domains.add(proof.claim)

    def contradiction(self) -> bool:
        """Whether the hypotheses can be shown to exclude each other."""
        everything = View(tuple(self.known[: self._given]), (), tuple(self._results))
        ctx = self._stages.setting(self.statement).context(everything)
        at_ends = [ctx.instance(universal, [end]) for universal in ctx.universals for end in universal.claim.ends]
        ctx = knowing(ctx, filter(None, at_ends))
        for known in ctx.facts:
            denial = normal(app("not", known.claim))
            if known.claim is FALSE or follows_with_effort(ctx, denial, LIMITS.contradiction_effort):
                return True
        hypotheses = [part for formula in givens(self.statement) for part in conjuncts(formula)]
        for place, suspect in enumerate(hypotheses):
            if suspect.op == "forall":
                continue
            others = Statement(TRUE, tuple(hypotheses[:place] + hypotheses[place + 1 :]))
            driver = Driver(others, Session(self.session.deadline))
            if driver.prove(app("not", suspect), ROUNDS[: LIMITS.contradiction_rounds]):
                return True
        return False


def account(session: Session, proofs: Iterable[Theorem], earlier: Iterable[Theorem] = ()) -> ProofAccount:
    """What the proofs rest on, not counting earlier steps or the insides of lemmas."""
    seen, stack = set(earlier), list(proofs)
    methods, lemmas, scripts = [], [], []
    while stack:
        theorem = stack.pop()
        if theorem in seen:
            continue
        seen.add(theorem)
        if theorem in session.used:
            lemmas.append(session.used[theorem])
            continue
        move = session.methods.get(theorem)
        if move and move not in _UNNAMED_MOVES:
            methods.append(move)
        if theorem.rule in _NAMED_RULES:
            methods.append(_NAMED_RULES[theorem.rule])
        if theorem.script:
            scripts.append(theorem.script)
        stack += theorem.premises
    if not methods:
        methods.append("arithmetic" if scripts else "algebra")
    return ProofAccount(*[tuple(dict.fromkeys(names)) for names in (methods, lemmas, scripts)])
