"""Following the hints of a step in a `.proof` file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from regretproof.language.plain.prooffile import Cases, Facts, Hint, Induction, Use
from regretproof.logic.normal import normal
from regretproof.logic.terms import (
    BIG_OPERATORS,
    Lambda,
    Substitution,
    Term,
    app,
    conjuncts,
    quantifiers,
    substitute,
    subterms,
)
from regretproof.prover.kernel.rules import Theorem, apply, discharge, induction
from regretproof.prover.search.algebra import body_at, sequences_in
from regretproof.prover.search.derived_rules import hence
from regretproof.prover.search.engine.assumptions import assuming, knowing
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import prove, prove_all
from regretproof.prover.search.engine.instances import indices_in, matching_indices
from regretproof.prover.search.support.reindexing import lemma_instances

Hints = tuple[Hint, ...]
Names = Mapping[str, Term]  # the variable that stands for each index of the step


@dataclass
class Hinted:
    """The strategy that a step's hints describe."""

    hints: Hints = ()
    # For each lemma `givens implies claim`, and what its names stand for.
    lemmas: Mapping[Use, tuple[Theorem, Substitution]] = field(default_factory=dict)
    # For a lemma that is not proved: its instance, taken as a hypothesis, over the ranges of the step.
    granted: Mapping[Use, Theorem] = field(default_factory=dict)

    def __call__(self, ctx: Context, formula: Term, budget: float) -> Theorem | None:
        hints = tuple(hint for hint in self.hints if not isinstance(hint, Facts))  # those are for the driver
        return self._prove(ctx, formula, budget, hints, {})

    def _prove(self, ctx: Context, formula: Term, budget: float, hints: Hints, names: Names) -> Theorem | None:
        if not hints:
            return _as_stated(ctx, formula) or prove(ctx, formula, budget)
        if formula.op == "forall":
            by_induction = Induction(formula.index.name) in hints
            return (self._by_induction if by_induction else self._for_each)(ctx, formula, budget, hints, names)
        if formula.op == "implies":
            condition, conclusion = formula.args
            shown = self._prove(assuming(ctx, condition), conclusion, budget, hints, names)
            return discharge(condition, shown) if shown else None
        hint, rest = hints[0], hints[1:]
        if isinstance(hint, Cases):
            cases = [substitute(condition, names) for condition in hint.conditions]
            return self._by_cases(ctx, formula, budget, rest, names, cases)
        if isinstance(hint, Use):
            for instance in self._instances(ctx, hint, formula, names):
                informed = self._using(ctx, hint, instance, budget)
                if informed and (proof := self._prove(informed, formula, budget, rest, names)):
                    return proof
            return None
        return self._prove(ctx, formula, budget, rest, names)  # the search finds induction on a length by itself

    def _for_each(self, ctx: Context, formula: Term, budget: float, hints: Hints, names: Names) -> Theorem | None:
        def at_index(inner: Context, index: Term) -> Theorem | None:
            return self._prove(inner, body_at(formula, index), budget, hints, {**names, formula.index.name: index})

        each = ctx.for_each(*formula.ends, at_index)
        return hence(formula, each) if each else None

    def _by_induction(self, ctx: Context, formula: Term, budget: float, hints: Hints, names: Names) -> Theorem | None:
        rule = induction(formula)
        base, step = rule.claim.args[0].args
        start = prove(ctx, base, budget)
        if start is None:
            return None
        rest = tuple(hint for hint in hints if hint != Induction(formula.index.name))
        # A block may have proved just this step.
        stated = ctx.for_each(*step.ends, lambda inner, index: _as_stated(inner, body_at(step, index)))
        each = hence(step, stated) if stated else self._prove(ctx, step, budget, rest, names)
        return apply(rule, start, each) if each else None

    def _by_cases(
        self, ctx: Context, formula: Term, budget: float, hints: Hints, names: Names, cases: list[Term]
    ) -> Theorem | None:
        if len(cases) == 1:
            cases = [*cases, app("not", cases[0])]
        proofs = []
        for case in cases:
            proof = self._prove(ctx, app("implies", case, formula), budget, hints, names)
            if proof is None:
                return None
            proofs.append(proof)
        return prove_all(ctx, formula, [app("or", *cases)], budget, *proofs)

    def _instances(self, ctx: Context, hint: Use, formula: Term, names: Names) -> list[Theorem]:
        """Each is `givens implies claim`, for the values of the hint."""
        if granted := self.granted.get(hint):
            ctx.session.used[granted] = hint.theorem
            instance = ctx.instance(granted, [names[index.name] for index, _, _ in quantifiers(granted.claim)[0]])
            return [instance] if instance else []
        theorem, values = self.lemmas[hint]
        ctx.session.used[theorem] = hint.theorem
        return lemma_instances(ctx, theorem, {name: renamed(value, names) for name, value in values.items()}, formula)

    def _using(self, ctx: Context, hint: Use, instance: Theorem, budget: float) -> Context | None:
        """The context with the lemma's conclusion, if its hypotheses can be proved."""
        proofs = []
        for hypothesis in conjuncts(instance.claim.args[0]):
            proof = prove(ctx, hypothesis, budget)
            if proof is None:
                return None
            proofs.append(proof)
        conclusion = apply(instance, *proofs)
        return ctx.keep(("use", conclusion.claim), lambda: knowing(ctx, [conclusion]))


def _as_stated(ctx: Context, formula: Term) -> Theorem | None:
    """The formula, if it is an instance of a fact about sums. Simplified, the two may no longer look alike."""
    if formula.op == "forall" or not any(part.op in BIG_OPERATORS for part in subterms(formula)):
        return None
    wanted = normal(formula)
    for universal in ctx.universals:
        if sequences_in(universal.claim) != sequences_in(wanted):
            continue
        ranges, body = quantifiers(universal.claim)
        for values in matching_indices(universal.claim, indices_in([wanted])):
            instance = substitute(
                body, {index.name: value for (index, _, _), value in zip(ranges, values, strict=True)}
            )
            if normal(instance) is wanted and (theorem := ctx.instance(universal, values)):
                return hence(formula, theorem)
    return None


def renamed(value: Term | Lambda, names: Names) -> Term | Lambda:
    if isinstance(value, Term):
        return substitute(value, names)
    own = {index.name for index in value.indices}
    return Lambda(value.indices, substitute(value.body, {name: v for name, v in names.items() if name not in own}))
