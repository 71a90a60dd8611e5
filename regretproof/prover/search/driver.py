"""A search for proofs from the givens of one statement, deeper and deeper."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from regretproof.logic.normal import normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import FALSE, TRUE, Term, app, conjuncts, quantifiers
from regretproof.prover.kernel.definitions import head
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem, assume, givens
from regretproof.prover.numeric.samples import Samples
from regretproof.prover.search.arithmetic import follows_with_effort
from regretproof.prover.search.context import Context, PauseError, Session
from regretproof.prover.search.goals import DEAD_ENDS, prove
from regretproof.prover.search.tactics import TACTICS
from regretproof.prover.search.toolkit import hence

# The budget of moves and the solver's effort in each round of the search.
ROUNDS = ((0, 1), (1, 1), (2, 1), (3, 1), (4, 2), (5, 2), (6, 3), (8, 5), (10, 8))
FIRST_TURN = 600  # in units of work, each about a tenth of a millisecond
RECENT = 16  # a long proof tries each step first with its latest 16 to 32 results, and so takes linear time

Strategy = Callable[[Context, Term, float], Theorem | None]


class _View(NamedTuple):
    unfolded: tuple[Term, ...]  # the equations to rewrite with
    skipped: int = 0  # how many of the earliest results are left out


class Driver:
    def __init__(self, statement: Statement, session: Session, earlier: Sequence[Term] = ()) -> None:
        """`earlier` are formulas that were proved elsewhere from the same givens."""
        self.statement, self.session = statement, session
        self.known = [assume(formula) for formula in givens(statement)]
        session.givens, session.tactics = frozenset(givens(statement)), TACTICS
        self._given = len(self.known)
        self.known += [assume(part) for formula in earlier for part in (formula, defined(formula))]
        self.assumed = tuple(theorem.claim for theorem in self.known)
        self._blank = Context(session, statement)
        self._roots: dict[_View, tuple[Context, int]] = {}

    @property
    def samples(self) -> Samples:
        return self._blank.samples

    def _root(self, view: _View) -> Context:
        """What is known so far, as the view has it."""
        if view not in self._roots:
            start = partial(self._blank.knowing, self.known[: self._given], map(assume, view.unfolded))
            self._roots[view] = self._blank.keep(view.unfolded, start), self._given + view.skipped
        ctx, learnt = self._roots[view]
        if learnt < len(self.known):
            totals = [theorem for theorem in self.known[learnt:] if _fixes_a_sum(theorem.claim)]
            ctx = ctx.knowing(self.known[learnt:], totals)
            self._roots[view] = ctx, len(self.known)
        return ctx

    def _views(self, formula: Term) -> list[_View]:
        """A name may be best written out or best left alone: try all written out, the formula's own, and none."""
        hypotheses, definitions = self.statement.hypotheses, self.statement.definitions
        skipped = max(0, (len(self.known) - len(self.assumed)) // RECENT - 1) * RECENT
        own = tuple(clause for clause in definitions if head(clause).name in formula.free)
        options = [hypotheses + definitions, hypotheses, hypotheses + own]
        if not definitions and self._root(_View(hypotheses, skipped)).equations:
            options.append(())
        views = [_View(unfolded, count) for count in (skipped, 0) for unfolded in options]
        return list(dict.fromkeys(views))

    def prove(self, formula: Term, rounds: Sequence[tuple[int, int]], strategy: Strategy = prove) -> Theorem | None:
        """Go through the rounds in each view. The views take ever longer turns, so none can hold up the others."""
        if normal(formula) is TRUE:
            return hence(formula)
        session, turn = self.session, FIRST_TURN
        waiting = {view: list(rounds) for view in self._views(formula)}
        while any(waiting.values()):
            for view, left in waiting.items():
                ctx = self._root(view) if left else self._blank
                alone = sum(map(bool, waiting.values())) == 1
                session.pause_at = math.inf if alone else session.work + turn
                try:
                    while left:
                        budget, session.effort = left[0]
                        with suppress(*DEAD_ENDS, RecursionError):
                            if theorem := strategy(ctx, formula, budget):
                                return theorem
                        del left[0]
                except PauseError:
                    pass
                finally:
                    session.pause_at = math.inf
            turn *= 2
        return None

    def prove_defined(self, formula: Term, rounds: Sequence[tuple[int, int]]) -> Theorem | Term:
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
        hypotheses = [part for formula in givens(self.statement) for part in conjuncts(formula)]
        ctx = self._root(_View(()))
        ends = [
            ctx.instance(u, [bounds[end] for bounds in quantifiers(u.claim)[0][:1]])
            for u in ctx.universals
            for end in (1, 2)
        ]
        ctx = ctx.knowing(filter(None, ends))
        for known in ctx.facts:
            if known.claim is FALSE or follows_with_effort(ctx, normal(app("not", known.claim)), 2):
                return True
        for place, suspect in enumerate(hypotheses):
            others = Statement(TRUE, tuple(hypotheses[:place] + hypotheses[place + 1 :]))
            if suspect.op != "forall" and Driver(others, Session(self.session.deadline)).prove(
                app("not", suspect), ROUNDS[:4]
            ):
                return True
        return False

    def account(self, proofs: Iterable[Theorem], earlier: Iterable[Theorem] = ()) -> tuple[tuple[str, ...], ...]:
        """The methods, the lemmas and the solver's scripts behind some proofs, not counting earlier steps."""
        seen, stack = set(earlier), list(proofs)
        methods, lemmas, scripts = [], [], []
        while stack:
            theorem = stack.pop()
            if theorem not in seen:
                seen.add(theorem)
                if theorem in self.session.used:
                    lemmas.append(self.session.used[theorem])
                    continue
                methods += [self.session.methods.get(theorem), "induction" * (theorem.rule == "induction")]
                scripts.append(theorem.script)
                stack += theorem.premises
        named = [method for method in methods if method not in ("logic", "fact", "lemma")]
        named = [*filter(None, named)] or ["arithmetic" if any(scripts) else "algebra"]
        return tuple(tuple(dict.fromkeys(filter(None, found))) for found in (named, lemmas, scripts))


def _fixes_a_sum(claim: Term) -> bool:
    equation = quantifiers(claim)[1]
    return equation.op == "=" and equation.args[0].op == "sum" and equation.args[1].op == "num"
