"""Following the hints of a step in a `.proof` file."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from regretproof.language.plain.prooffile import Cases, Hint, Induction, Use
from regretproof.logic.terms import Lambda, Substitution, Term, app, conjuncts, substitute
from regretproof.prover.kernel.rules import Theorem, apply, discharge, induction, instantiate
from regretproof.prover.search.algebra import body_at
from regretproof.prover.search.context import Context
from regretproof.prover.search.goals import prove, prove_all
from regretproof.prover.search.toolkit import hence

Names = Mapping[str, Term]  # the variable that stands for each index of the step


@dataclass
class Hinted:
    """The strategy that a step's hints describe."""

    hints: tuple[Hint, ...]
    lemma: Callable[[Use], tuple[Theorem, Substitution]]  # `givens implies claim`, and what its names stand for
    unmet: dict[str, Term] = field(default_factory=dict)  # for each lemma, a hypothesis that is not yet shown

    def __call__(self, ctx: Context, formula: Term, budget: float) -> Theorem | None:
        return self._descend(ctx, formula, budget, self.hints, {})

    def _descend(
        self, ctx: Context, formula: Term, budget: float, hints: tuple[Hint, ...], names: Names
    ) -> Theorem | None:
        if not hints:
            return prove(ctx, formula, budget)
        if formula.op == "forall":
            name, (_, first, last, _) = formula.args[0].name, formula.args
            if Induction(name) in hints:
                rule = induction(formula)
                base, step = rule.claim.args[0].args
                start = prove(ctx, base, budget)
                rest = tuple(hint for hint in hints if hint != Induction(name))
                each = start and self._descend(ctx, step, budget, rest, names)
                return start and each and apply(rule, start, each)
            each = ctx.for_each(
                first,
                last,
                lambda inner, i: self._descend(inner, body_at(formula, i), budget, hints, {**names, name: i}),
            )
            return each and hence(formula, each)
        if formula.op == "implies":
            shown = self._descend(ctx.assuming(formula.args[0]), formula.args[1], budget, hints, names)
            return shown and discharge(formula.args[0], shown)
        hint, rest = hints[0], hints[1:]
        if isinstance(hint, Cases):
            cases = [substitute(condition, names) for condition in hint.conditions]
            cases += [app("not", cases[0])] * (len(cases) == 1)
            proofs = []
            for case in cases:
                proofs.append(self._descend(ctx, app("implies", case, formula), budget, rest, names))
                if not proofs[-1]:
                    return None
            return prove_all(ctx, formula, [app("or", *cases)], budget, *filter(None, proofs))
        if isinstance(hint, Use):
            informed = self._use(ctx, hint, budget, names)
            return self._descend(informed, formula, budget, rest, names) if informed else None
        return self._descend(ctx, formula, budget, rest, names)  # the search finds induction on a size by itself

    def _use(self, ctx: Context, hint: Use, budget: float, names: Names) -> Context | None:
        theorem, values = self.lemma(hint)
        ctx.session.used[theorem] = hint.theorem
        instance = instantiate(theorem, {name: _renamed(value, names) for name, value in values.items()})
        proofs = []
        for hypothesis in conjuncts(instance.claim.args[0]):
            proofs.append(prove(ctx, hypothesis, budget))
            if proofs[-1] is None:
                self.unmet[hint.theorem] = hypothesis
                return None
        self.unmet.pop(hint.theorem, None)
        conclusion = apply(instance, *filter(None, proofs))
        return ctx.keep(("use", conclusion.claim), lambda: ctx.knowing([conclusion]))


def _renamed(value: Term | Lambda, names: Names) -> Term | Lambda:
    if isinstance(value, Term):
        return substitute(value, names)
    own = {index.name for index in value.indices}
    return Lambda(value.indices, substitute(value.body, {name: v for name, v in names.items() if name not in own}))
