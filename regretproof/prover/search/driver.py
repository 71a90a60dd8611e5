"""Iterative deepening: a search for proofs from the givens of one statement, with a larger budget in each round."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from regretproof.logic.normal import normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import FALSE, TRUE, Term, app, conjuncts, quantifiers
from regretproof.prover.kernel.definitions import head
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem, assume, givens
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.arithmetic import follows_with_effort
from regretproof.prover.search.engine.assumptions import knowing
from regretproof.prover.search.engine.context import Context, Procedures
from regretproof.prover.search.engine.goals import prove
from regretproof.prover.search.engine.session import PauseError, Session
from regretproof.prover.search.engine.side_conditions import side_condition
from regretproof.prover.search.engine.simplifier import simplify
from regretproof.prover.search.engine.tactics import DEAD_ENDS, TacticTable
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.moves import TACTICS

Rounds = Sequence[tuple[int, int]]  # for each round, the budget of moves and the solver's effort
Strategy = Callable[[Context, Term, float], Theorem | None]

ROUNDS: Rounds = ((0, 1), (1, 1), (2, 1), (3, 1), (4, 2), (5, 2), (6, 3), (8, 5), (10, 8))
_UNNAMED_MOVES = ("logic", "fact", "lemma")  # they tell a reader nothing


class ProofAccount(NamedTuple):
    """What some proofs rest on."""

    methods: tuple[str, ...]
    lemmas: tuple[str, ...]
    scripts: tuple[str, ...]  # what the solver was asked


class _View(NamedTuple):
    """One way to set up the context of a goal."""

    unfolded: tuple[Term, ...]  # the equations to rewrite with
    skipped: int = 0  # how many of the earliest results are left out
    only: tuple[Theorem, ...] | None = None  # if given, all that the view knows


class Driver:
    def __init__(
        self, statement: Statement, session: Session, earlier: Sequence[Term] = (), tactics: TacticTable = TACTICS
    ) -> None:
        """`earlier` are formulas that were proved elsewhere from the same givens."""
        self.statement, self.session = statement, session
        session.givens = frozenset(givens(statement))
        self.known = [assume(formula) for formula in givens(statement)]
        self._given = len(self.known)
        self.known += [assume(part) for formula in earlier for part in (formula, defined(formula))]
        self.assumed = tuple(theorem.claim for theorem in self.known)
        self._blank = Context(session, Procedures(simplify, side_condition, tactics.prove), statement)
        self._roots: dict[_View, tuple[Context, int]] = {}  # each with how much of `known` it has learnt
        self._focus: tuple[Theorem, ...] | None = None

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
        return self._blank.samples

    def _root(self, view: _View) -> Context:
        """What is known so far, as the view has it."""
        if view.only is not None:
            return self._blank.keep(view, partial(knowing, self._blank, view.only, map(assume, view.unfolded)))
        if view not in self._roots:
            start = partial(knowing, self._blank, self.known[: self._given], map(assume, view.unfolded))
            self._roots[view] = self._blank.keep(view.unfolded, start), self._given + view.skipped
        ctx, learnt = self._roots[view]
        if new := self.known[learnt:]:
            ctx = knowing(ctx, new, [theorem for theorem in new if _fixes_a_sum(theorem.claim)])
            self._roots[view] = ctx, len(self.known)
        return ctx

    def _views(self, formula: Term) -> list[_View]:
        """A name may be best unfolded or best left alone: try all unfolded, none, and the formula's own.

        A long proof tries each step first with its latest results alone, and so takes linear time.
        """
        hypotheses, definitions = self.statement.hypotheses, self.statement.definitions
        results, batch = len(self.known) - len(self.assumed), LIMITS.recent_results
        skipped = max(0, results // batch - 1) * batch
        own = tuple(clause for clause in definitions if head(clause).name in formula.free)
        options = [hypotheses + definitions, hypotheses, hypotheses + own]
        if not definitions and self._root(_View(hypotheses, skipped)).rewrite_rules:
            options.append(())
        views = list(dict.fromkeys(_View(unfolded, count) for count in (skipped, 0) for unfolded in options))
        if self._focus is None:
            return views
        named = tuple(theorem.claim for theorem in self._focus if theorem.claim in hypotheses + definitions)
        plain = [theorem for theorem in self.known if theorem.claim not in definitions]
        plain = [theorem for theorem in plain if len(quantifiers(theorem.claim)[1].free) <= 3]
        return [_View(named, only=(*self._focus, *plain)), *views]

    def prove(self, formula: Term, rounds: Rounds, strategy: Strategy = prove) -> Theorem | None:
        """Go through the rounds in each view. The views take ever longer turns, so none can hold up the others."""
        if normal(formula) is TRUE:
            return hence(formula)
        session, turn = self.session, LIMITS.first_turn
        waiting = {view: list(rounds) for view in self._views(formula)}
        while waiting:
            for view, left in list(waiting.items()):
                ctx = self._root(view)
                session.pause_at = session.work + turn if len(waiting) > 1 else math.inf
                try:
                    while left:
                        budget, session.effort = left[0]
                        with suppress(*DEAD_ENDS, RecursionError):
                            if theorem := strategy(ctx, formula, budget):
                                return theorem
                        del left[0]
                    del waiting[view]
                except PauseError:
                    pass
                finally:
                    session.pause_at = math.inf
            turn *= 2
        return None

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
                    self.known.append(proof)
            proofs.append(proof)
        return hence(defined(formula), *proofs)

    def contradiction(self) -> bool:
        """Whether the hypotheses can be shown to exclude each other."""
        ctx = self._root(_View(()))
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

    def account(self, proofs: Iterable[Theorem], earlier: Iterable[Theorem] = ()) -> ProofAccount:
        """What the proofs rest on, not counting earlier steps or the insides of lemmas."""
        seen, stack = set(earlier), list(proofs)
        methods, lemmas, scripts = [], [], []
        while stack:
            theorem = stack.pop()
            if theorem in seen:
                continue
            seen.add(theorem)
            if theorem in self.session.used:
                lemmas.append(self.session.used[theorem])
                continue
            move = self.session.methods.get(theorem)
            if move and move not in _UNNAMED_MOVES:
                methods.append(move)
            if theorem.rule == "induction":
                methods.append("induction")
            if theorem.script:
                scripts.append(theorem.script)
            stack += theorem.premises
        if not methods:
            methods.append("arithmetic" if scripts else "algebra")
        return ProofAccount(*[tuple(dict.fromkeys(names)) for names in (methods, lemmas, scripts)])


def _fixes_a_sum(claim: Term) -> bool:
    """Whether it is written like `sum(p[j] for j in 1..N) = 1`."""
    _, equation = quantifiers(claim)
    return equation.op == "=" and equation.args[0].op == "sum" and equation.args[1].op == "num"
