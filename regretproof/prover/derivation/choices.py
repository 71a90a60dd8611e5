"""Parameters that the student chooses. A choice must meet the givens on it, so it adds no hypothesis."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

from regretproof.errors import ContradictionError, InputError
from regretproof.logic.statement import Statement, Verdict
from regretproof.logic.terms import RELATIONS, Term, app, conjunction, conjuncts, quantifiers, substitute, subterms
from regretproof.prover.decide import decide
from regretproof.prover.derivation.steps import Derivation, JudgedStep, Step


def judge_choices(
    derivation: Derivation, timeout: float, lemmas: Mapping[str, str]
) -> tuple[dict[Step, JudgedStep], Statement]:
    """The verdicts, and the problem with the choices among its givens if all of them pass."""
    problem = derivation.problem
    chosen = {step: step.formula for step in derivation.steps if step.kind == "choice" and step.formula}
    values = {formula.args[0].name: formula.args[1] for formula in chosen.values()}
    judged = {}
    for step, formula in chosen.items():
        try:
            verdict = decide(_obligation(problem, values, formula.args[0].name), timeout, lemmas)
        except ContradictionError:
            raise
        except InputError as error:
            verdict = Verdict("unknown", message=str(error))
        if verdict.status == "refuted":
            verdict = replace(verdict, message=f"this choice breaks a given: {verdict.message}")
        judged[step] = JudgedStep(step, verdict, formula)
    if all(each.status == "proved" for each in judged.values()):
        problem = replace(problem, hypotheses=(*problem.hypotheses, *chosen.values()))
    return judged, problem


def _obligation(problem: Statement, values: dict[str, Term], name: str) -> Statement:
    """That the value chosen for `name` is defined and allowed. Raises `InputError` if it is no possible choice."""
    givens = [part for given in problem.hypotheses for part in conjuncts(given)]
    bound = _bound(problem.claim).free | values.keys()
    on_it = [given for given in givens if name in given.free]
    conditions = [given for given in on_it if _is_condition(given, values, bound)]
    outcomes = {free for given in on_it if given not in conditions for free in given.free} - bound
    resolved = dict(values)
    try:
        for _ in values:
            resolved = {key: substitute(value, values) for key, value in resolved.items()}
        if circular := resolved[name].free & (outcomes | values.keys()):
            raise InputError(f"{name} cannot be chosen in terms of {', '.join(sorted(circular))}, which depends on it")
        claims = [app("=", resolved[name], resolved[name]), *[substitute(given, resolved) for given in conditions]]
    except TypeError as error:
        raise InputError(str(error)) from None
    if name in _integers(problem) and not resolved[name].integer:
        raise InputError(f"{name} is an integer; round its value with floor or ceil")
    others = tuple(given for given in givens if given.free.isdisjoint(values))
    return Statement(conjunction(claims), others, problem.definitions)


def _integers(problem: Statement) -> set[str]:
    return {part.name for part in subterms(problem.claim, *problem.hypotheses) if part.integer}


def _bound(goal: Term) -> Term:
    """The right side of the goal."""
    body = quantifiers(goal)[1]
    return body.args[1] if body.op in RELATIONS else body


def _is_condition(given: Term, parameters: Collection[str], bound: Collection[str]) -> bool:
    """`eta*G <= 1` limits the choice. `R <= log(N)/eta + eta*T` says what follows from it, whatever it is."""
    stands_alone = given.op in (*RELATIONS, "in") and any(side.name in parameters for side in given.args)
    return stands_alone or all(name in bound for name in given.free)
