"""Induction on the horizon, in which the last round is conditioned on those before it."""

from __future__ import annotations

from regretproof.logic.terms import ONE, ZERO, Term, subterms
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.knowledge import Knowledge
from regretproof.prover.wide.theories.rounds.clauses import recursions
from regretproof.prover.wide.theories.rounds.means import definition, last_term_apart
from regretproof.prover.wide.theories.rounds.steps import ROUTINE, Prover, Rewriting, by_induction, exactly
from regretproof.prover.wide.theories.rounds.views import narrowed, without_rounds


def _horizon(goal: Term) -> Term | None:
    """The letter at which a random sum, a product or a recursion ends, under a mean."""
    for part in subterms(*[each for each in subterms(goal) if each.op in ("E", "Var", "E-given")]):
        is_total = part.op in ("sum", "prod") and part.random and not part.last.random
        end = part.last if is_total else part.indices[0] if part.drawn and part.indices else ZERO
        letters = [each for each in subterms(end) if each.op == "var" and each.name in goal.free and not each.drawn]
        if len(letters) == 1:
            return letters[0]
    return None


def round_by_round(knowledge: Knowledge, goal: Term, prove: Prover) -> Theorem | None:
    """In the step, each sum has its last term apart, and each recursion is unfolded once."""
    if (horizon := _horizon(goal)) is None:
        return None
    level = knowledge.new_variable("m", integer=True)

    def is_last(part: Term) -> bool:
        if part.op in ("sum", "prod"):
            return not part.last.wide and level.name in part.last.free
        return part.drawn and level.name in part.free and bool(recursions(knowledge, part.name))

    def apart(inside: Knowledge, part: Term) -> Theorem | None:
        return definition(inside, part) if part.drawn else last_term_apart(inside, part)

    def step(inside: Knowledge, claim: Term) -> Theorem | None:
        rewriting = Rewriting(inside, claim, is_last, apart)
        return rewriting.undone(prove(inside, rewriting.new)) if rewriting.changed else prove(inside, claim)

    def base(inside: Knowledge, claim: Term) -> Theorem | None:
        rewriting = Rewriting(
            inside, claim, lambda part: part.drawn and bool(recursions(knowledge, part.name)), definition
        )
        proof = narrowed(without_rounds(inside, claim), rewriting.new).core(rewriting.new, ROUTINE)
        return (rewriting.undone(proof) if rewriting.changed else proof) or prove(inside, claim)

    claim = goal.replacing(horizon, level)
    divides = any(part.op == "/" and horizon.name in part.args[1].free for part in subterms(goal))
    given = [part.args[1] for part in subterms(goal) if part.op == "E-given" and part.args[1].free <= goal.free]
    if any(horizon.name in each.free for each in given):
        return None
    start = given[0] if given else ZERO if not divides and base(knowledge, goal.replacing(horizon, ZERO)) else ONE
    return exactly(knowledge, goal, by_induction(knowledge, (level, start, horizon), claim, base, step))
