"""A letter of the writer's own that is used first and given its value later: "... for all u. Take u = b/m"."""

from __future__ import annotations

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from regretproof.logic.terms import Term, substitute
from regretproof.prover.derivation.instances import is_a_base_case
from regretproof.prover.derivation.steps import Chain, Step

BEST_VALUE = r"_?(star|opt|hat)"


def with_late_values(chains: list[Chain], names: Collection[str]) -> list[Chain]:
    """Read the steps about the problem's `names` at that value. A lemma in letters of its own stays general."""
    values: dict[str, list[Term]] = {}
    steps = [step for chain in chains for step in chain.steps]
    for step in steps:
        if step.equation and not step.has_own_letter and step.equation.args[0].op == "var":
            head, value = step.equation.args
            users = [each for each in steps if head.name in _names_in(each)] or [replace(step, assumptions=())]
            if not all(set(step.assumptions) <= set(each.assumptions) for each in users):  # it is for one case
                continue
            values.setdefault(re.sub(f"(?<=.){BEST_VALUE}$", "", head.name), []).append(value)
    for name, (value, *others) in values.items():
        if not others and name not in names and not value.random and not is_a_base_case(name, value):
            with suppress(TypeError):  # it is an index, and the value is no integer
                chains = [_at(chain, name, value, names) for chain in chains]
    return [replace(chain, steps=tuple(map(_with_lasting_doubt, chain.steps))) for chain in chains]


def _with_lasting_doubt(step: Step) -> Step:
    """A letter that is never given a value may mean anything, so no evidence makes its step false."""
    return replace(step, hedges=None) if step.formula and step.unexplained & step.formula.free else step


def _names_in(step: Step) -> frozenset[str]:
    """With those of an event that it is about, such as the width of a confidence interval."""
    events = [each.free for each in step.assumptions if each.random]
    return step.formula.free.union(*events) if step.formula else frozenset()


def _at(chain: Chain, name: str, value: Term, names: Collection[str]) -> Chain:
    used = frozenset[str]().union(*[_names_in(step) for step in chain.steps])
    if name not in used or used.isdisjoint(names) or any(step.kind != "claim" for step in chain.steps):
        return chain

    def put(term: Term) -> Term:
        result = substitute(term, {name: value})
        is_settled = term.op == "implies" and term.args[0].free == {name} and not value.free
        return result.args[1] if is_settled else result

    def step_at(step: Step) -> Step:
        if step.formula is None or name not in _names_in(step):
            return step
        return replace(
            step,
            formula=put(step.formula),
            fallbacks=tuple(map(put, step.fallbacks)),
            narrowings=tuple(map(put, step.narrowings)),
            assumptions=tuple(map(put, step.assumptions)),
            doubt=step.doubt or f"it may be meant for another value of {name}",
        )

    return replace(chain, steps=tuple(map(step_at, chain.steps)), conclusion=chain.conclusion and put(chain.conclusion))
