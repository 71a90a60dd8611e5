"""Relations that name a case, state a wish or set a letter of a cited result, and so claim nothing."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

from regretproof.language.latex import phrases
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, conjunction, conjuncts, core_of, implies, quantifiers, subterms
from regretproof.prover.derivation.steps import Chain, Step


def _unclaimed(chain: Chain) -> Chain:
    return Chain(tuple(replace(step, kind="assumption", supposed_from=None) for step in chain.steps))


def with_values_listed(chains: list[Chain], problem: Statement) -> list[Chain]:
    """In "whether $z_t = 0$ or $z_t = 1$", the two name all the values that the problem allows."""
    listed = {part.args[0]: set(part.args[1:]) for part in subterms(*problem.hypotheses) if part.op == "in"}
    idle: dict[Chain, Term | None] = {}
    for one, other in pairwise(chains):
        a, b = (quantifiers(each.steps[0].formula or problem.claim)[1] for each in (one, other))
        are_equations = len(one.steps) == len(other.steps) == 1 and a.op == b.op == "=" and a.args[0] is b.args[0]
        if (
            are_equations
            and listed.get(a.args[0]) == {a.args[1], b.args[1]}
            and one.steps[0].line == other.steps[0].line
        ):
            idle |= {one: one.steps[0].formula, other: other.steps[0].formula}
    supposed = set[Term | None]()
    done = []
    for chain in chains:
        if chain in idle:
            supposed.add(idle[chain])
        elif chain.steps[0].kind == "assumption":
            supposed.discard(chain.steps[0].formula)
        steps = [replace(s, assumptions=tuple(a for a in s.assumptions if a not in supposed)) for s in chain.steps]
        done.append(_unclaimed(chain) if chain in idle else replace(chain, steps=tuple(steps)) if supposed else chain)
    return done


def with_cases_by_round(chains: list[Chain], problem: Statement) -> list[Chain]:
    """After "if $z_t = 0$", a line about round t is meant for each round in which that is so."""
    given = set(conjuncts(conjunction(problem.hypotheses)))

    def cases_of(step: Step) -> list[Term]:
        return [each for each in step.assumptions if each.op == "forall" and each not in given]

    def narrowed(formula: Term, cases: list[Term]) -> Term:
        if formula.op != "forall":
            return formula
        own = [each.body for each in cases if each.index is formula.index]
        condition, claim = formula.body.args if formula.body.op == "implies" else (conjunction([]), formula.body)
        return formula.with_body(
            implies(conjunction([*conjuncts(condition), *own]), claim) if own else narrowed(formula.body, cases)
        )

    def changed(step: Step) -> Step:
        cases = cases_of(step)
        if step.kind != "claim" or not step.formula or (formula := narrowed(step.formula, cases)) is step.formula:
            return step
        in_all_rounds = implies(conjunction(cases), step.formula)
        return replace(
            step,
            formula=formula,
            assumptions=tuple(each for each in step.assumptions if each not in cases),
            fallbacks=(*[narrowed(each, cases) for each in step.fallbacks], in_all_rounds),
            narrowings=(*[narrowed(each, cases) for each in step.narrowings], in_all_rounds),
            outside=None,
        )

    return [
        replace(
            chain,
            steps=tuple(map(changed, chain.steps)),
            conclusion=chain.conclusion and narrowed(chain.conclusion, cases_of(chain.steps[0])),
        )
        if cases_of(chain.steps[0])
        else chain
        for chain in chains
    ]


def with_equations_to_solve(chains: list[Chain], parameters: Collection[str], text: str) -> list[Chain]:
    """After "balance the two terms", an equation for a parameter that is still to be chosen is a wish."""
    lines, unchosen, done = text.split("\n"), set(parameters), []
    for chain in chains:
        first = chain.steps[0]
        if first.kind == "choice" and first.formula:
            unchosen.discard(first.formula.args[0].name)
        lead = " ".join(lines[max(first.line - 2, 0) : first.line])
        is_about_one = all(
            step.kind == "claim" and step.formula and step.formula.op == "=" and step.formula.free & unchosen
            for step in chain.steps
        )
        done.append(_unclaimed(chain) if is_about_one and phrases.BALANCES.search(lead) else chain)
    return done


def with_results_applied(chains: list[Chain], problem: Statement, text: str) -> list[Chain]:
    """In "Markov's inequality with $a = 2$" the letter is the result's own, unless a given says what it equals."""
    equated = {side for each in conjuncts(conjunction(problem.formulas)) if each.op == "=" for side in each.args}
    lines = text.split("\n")

    def sets_a_letter(step: Step) -> bool:
        equation = core_of(step.formula) if step.formula and step.kind == "claim" else problem.claim
        letter = equation.args[0]
        if equation is problem.claim or equation.op != "=" or not letter.name or letter.indices or letter in equated:
            return False
        before = [
            *lines[max(step.line - 2, 0) : step.line - 1],
            "".join(lines[step.line - 1 : step.line])[: step.column - 1],
        ]
        return bool(phrases.APPLIES_A_RESULT.search(" ".join(before)))

    return [_unclaimed(chain) if len(chain.steps) == 1 and sets_a_letter(chain.steps[0]) else chain for chain in chains]
