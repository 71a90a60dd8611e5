"""Questions to the prover on behalf of one exercise. Classes repeat themselves, so the answers are remembered."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from regretproof.errors import ContradictionError
from regretproof.grading.outcome import Outcome
from regretproof.grading.questions import Setting
from regretproof.logic.points import shown
from regretproof.logic.statement import Statement, Verdict
from regretproof.logic.terms import Term, app, substitute
from regretproof.prover.decide import decide


def ask(
    setting: Setting, claim: Term, given: Iterable[Term], definitions: Iterable[Term] = (), goal: Term | None = None
) -> Verdict:
    """A step toward a `goal` presumes nothing to exist but what the givens and the goal write."""
    statement = Statement(claim, tuple(dict.fromkeys(given)), tuple(definitions))
    return _decide(statement, setting.timeout, setting.lemmas, goal)


@lru_cache(maxsize=4096)
def _decide(statement: Statement, timeout: float, lemmas: tuple[tuple[str, str], ...], goal: Term | None) -> Verdict:
    try:
        return decide(statement, timeout, dict(lemmas), goal=goal)
    except ContradictionError as error:
        return Verdict("unknown", message=str(error))


def check_choice(
    setting: Setting, values: Mapping[str, Term], using: Collection[str], require: Collection[Term]
) -> Outcome | None:
    """What is wrong with these values of the parameters, if anything. They may rest on no hypothesis about them."""
    given = [formula for formula in setting.given if formula.free.isdisjoint(values)]
    for name, value in values.items():
        if value.random:
            return Outcome("undecided", f"{name} is a constant, and this value for it is random.")
        if name in setting.ints and not value.integer:
            return Outcome("undecided", f"{name} must be an integer; round it with floor or ceil.")
    for _ in values:  # one parameter may be set in terms of another
        values = {name: substitute(value, values) for name, value in values.items()}
    for name, value in values.items():
        if barred := sorted(value.free - (set(using) - values.keys())):
            allowed = ", ".join(using) or "numbers"
            return Outcome("bad-choice", f"{name} may depend on {allowed} only, and not on {barred[0]}.")
    needs = [(f"{name} must be defined", app("=", value, value)) for name, value in values.items()]
    needs += [(f"{need} must hold", substitute(need, values)) for need in require if need.free & values.keys()]
    for words, claim in needs:
        verdict = ask(setting, claim, [*given, *(need for need in require if need.free.isdisjoint(values))])
        if verdict.status == "unknown":
            return Outcome("undecided", f"{words}, and that was not decided.")
        if verdict.status != "proved":
            return Outcome("bad-choice", f"{words}, and it fails here.", point=shown(verdict.counterexample))
    return None
