"""What the search knows of rounds. It brings a goal to one without them, which the theory of chance then has."""

from __future__ import annotations

from contextlib import suppress

from regretproof.logic.terms import INEQUALITIES, Term, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.clauses import KnownClause
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.theories import chance
from regretproof.prover.wide.theories.chance.steps import averages_in
from regretproof.prover.wide.theories.rounds.averaging import (
    averaged_hypotheses,
    by_linearity,
    with_the_bounds_put_in,
)
from regretproof.prover.wide.theories.rounds.clauses import clauses, recursions
from regretproof.prover.wide.theories.rounds.comparing import (
    by_conditioning,
    by_freezing,
    by_order,
    by_the_square,
    from_the_start,
    online_to_batch,
    termwise,
)
from regretproof.prover.wide.theories.rounds.freezing import is_same_round
from regretproof.prover.wide.theories.rounds.induction import round_by_round
from regretproof.prover.wide.theories.rounds.means import as_expectations, definition
from regretproof.prover.wide.theories.rounds.moments import moment_bound
from regretproof.prover.wide.theories.rounds.settling import settle
from regretproof.prover.wide.theories.rounds.steps import (
    Rewriting,
    exactly,
    has_rounds,
    remembered,
)
from regretproof.prover.wide.theories.rounds.towers import (
    collapsed,
    compensated,
    is_average,
)
from regretproof.prover.wide.theories.rounds.views import about_draws, narrowed, positive_chances, without_rounds

_SURE_EFFORT = 3  # with no more, only the facts about the goal's own names are used


def facts(knowledge: Knowledge, goal: Term, effort: int) -> list[Theorem]:
    """The core knows nothing of rounds, and would search long in vain. So the goal itself is tried first."""
    theorem = None if _is_a_plain_tail(goal) else prove(knowledge, goal, effort)
    return [theorem] if theorem else about_draws(knowledge, goal)


def prove(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    if goal.op == "known":
        return settle(knowledge, goal.args[0], goal.args[1])
    if goal.op in ("exists", "and", "surely") or not any(map(is_average, subterms(goal))):
        return None
    if knowledge.search.session.shallow or not any(map(has_rounds, (goal, *knowledge.formulas))):
        return None
    return remembered(knowledge, ("rounds", goal, effort), lambda: _by_any_method(knowledge, goal, effort))


def _by_any_method(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    if goal.op == "forall" or (goal.op == "implies" and not goal.args[0].random):
        return None if has_rounds(goal) else _in_parts(knowledge, goal, effort)
    for method in (by_freezing,) if ("worked out", goal) in knowledge.search.answers else _METHODS:
        with suppress(*MISFITS):
            if theorem := method(knowledge, goal, effort):
                return theorem
    return None


def _in_parts(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    if goal.op == "implies":
        return knowledge.assuming(goal.args[0], lambda inside: inside.prove(goal.args[1], effort))
    return exactly(
        knowledge, goal, knowledge.for_each([goal.range], goal.body, lambda inside, body: inside.prove(body, effort))
    )


def _by_collapsing(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    if not any(is_average(part) and has_rounds(part.args[0]) for part in subterms(goal)):
        return None
    rewriting = Rewriting(knowledge, goal, lambda part: part.op.startswith("Var"), as_expectations)
    if not rewriting.changed:
        rewriting = Rewriting(knowledge, goal, is_average, collapsed)
    return rewriting.undone(knowledge.prove(rewriting.new, effort)) if rewriting.changed else None


def _directly(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """With its means worked out, or else as it is."""
    rewriting = Rewriting(knowledge, goal, is_average, compensated)
    if rewriting.changed:
        knowledge.search.answers["worked out", rewriting.new] = None
        if theorem := rewriting.undone(_with_the_hypotheses_averaged(knowledge, rewriting.new, effort)):
            return theorem
    if has_rounds(goal):
        return by_freezing(knowledge, goal, effort)
    return _with_the_hypotheses_averaged(knowledge, goal, effort) if averaged_hypotheses(knowledge) else None


def _with_the_hypotheses_averaged(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    averaged = [*averaged_hypotheses(knowledge), *with_the_bounds_put_in(knowledge, goal)] if averages_in(goal) else []
    plain = without_rounds(knowledge, goal).knowing(averaged)
    if averaged and (theorem := by_linearity(plain, goal, effort)):
        return theorem
    near = narrowed(plain, goal)
    has_more = len(near.theorems) < len(plain.theorems)
    near = near.knowing(positive_chances(knowledge, goal))
    # Means under sums are slow in the core, which would otherwise be asked first.
    if theorem := chance.prove(near, goal, effort) or near.prove(goal, effort):
        return theorem
    return plain.prove(goal, effort) if has_more and effort > _SURE_EFFORT else None


def _by_induction(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    rewriting = Rewriting(knowledge, goal, lambda part: part.op == "Var", compensated)
    proof = round_by_round(knowledge, rewriting.new, lambda inside, claim: _directly(inside, claim, effort))
    return rewriting.undone(proof) if rewriting.changed else proof


def _is_a_plain_tail(goal: Term) -> bool:
    """Or a maximal inequality. The theory of chance turns either into a question about the mean of an exponential."""
    parts = list(subterms(goal))
    is_maximal = {"bigmax", "log"} <= {part.op for part in parts}
    return not has_rounds(goal) and (
        is_maximal or any(part.op == "Pr" and part.args[0].op in INEQUALITIES for part in parts)
    )


def _from_earlier_steps(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """What has been shown about the goal's own means and terms would no longer fit once they are worked out."""

    def bears(clause: KnownClause) -> bool:
        names = {part.name for part in subterms(clause.body) if part.drawn}
        if clause.body.random:
            return clause.body.op != "=" and len(names) > 1 and names <= goal.free
        return bool(averages_in(clause.body))

    steps = [
        each.theorem
        for each in clauses(knowledge, "=", *INEQUALITIES)
        if not has_rounds(each.theorem.claim) and bears(each)
    ]
    if not averages_in(goal) or not steps or has_rounds(goal):
        return None
    return by_linearity(
        knowledge.only([*steps, *[each for each in knowledge.theorems if not each.claim.wide]]), goal, effort
    )


def _by_one_update(knowledge: Knowledge, goal: Term, effort: int) -> Theorem | None:
    """Where two neighbouring entries of a recursion are compared, the later is written in terms of the earlier."""
    names = [part for part in subterms(goal) if part.drawn and part.indices and recursions(knowledge, part.name)]
    later = {a for a in names for b in names if a.name == b.name and is_same_round(a.indices[0], b.indices[0] + 1)}
    rewriting = Rewriting(knowledge, goal, later.__contains__, definition)
    return rewriting.undone(knowledge.prove(rewriting.new, effort)) if rewriting.changed else None


_METHODS = (
    _from_earlier_steps,
    moment_bound,
    _by_collapsing,
    _by_one_update,
    online_to_batch,
    by_the_square,
    _directly,
    by_conditioning,
    termwise,
    by_order,
    _by_induction,
    from_the_start,
)
