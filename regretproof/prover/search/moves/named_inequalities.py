"""The named inequalities about sums: Hölder's, Jensen's, and the lemmas that declare a trigger."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from regretproof.logic.terms import Term, app, subterms
from regretproof.prover.search.algebra import TOTALS, sequences_in
from regretproof.prover.search.engine.assumptions import assuming
from regretproof.prover.search.engine.goals import Goal, ProofMove
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.support.convexity import by_jensen
from regretproof.prover.search.support.declared_triggers import by_declared_trigger
from regretproof.prover.search.support.holder import by_holder
from regretproof.prover.search.support.new_facts import on_written_goals_first
from regretproof.prover.search.support.sums_in_sight import SumsInSight, series_variables, sums_in_sight, totals_in


def among_powers(goal: Goal) -> Iterator[ProofMove]:
    """These go first. The other moves would split on the sign of each base, and lose the written form."""
    return _by_name(goal) if _has_an_open_power(goal.formula) else iter(())


def by_the_binomial_theorem(goal: Goal) -> Iterator[ProofMove]:
    """It goes first, since the normal form of a binomial coefficient is a quotient of factorials."""
    if any(part.op == "binom" for part in subterms(*totals_in(goal.formula))):
        for lemma in (each for each in goal.ctx.session.lemmas() if each.name == "binomial"):
            for sight in sums_in_sight(goal):
                yield from by_declared_trigger(goal, sight, lemma)


def by_name(goal: Goal) -> Iterator[ProofMove]:
    return iter(()) if _has_an_open_power(goal.formula) else on_written_goals_first(goal, _by_name)


def _has_an_open_power(formula: Term) -> bool:
    """Whether entries or their total are raised to one power with a letter in it, or a series meets exp or log."""
    if series_variables(formula) and any(part.op in ("exp", "log") for part in subterms(formula)):
        return True
    powers = [part.args for part in subterms(formula) if part.op == "^" and sequences_in(part.args[0])]
    indices = {part.index.name for part in subterms(formula) if part.op in TOTALS}
    is_open = (power.free and (totals_in(base) or indices.isdisjoint(power.free)) for base, power in powers)
    return bool(indices) and any(is_open)


def _by_name(goal: Goal) -> Iterator[ProofMove]:
    for sight in sums_in_sight(goal):
        moves = list(islice(_named(goal, sight), LIMITS.named_moves))
        yield from moves
        # A mean needs a term, so an inequality may apply only once the empty range is out of the way.
        filled = app("<=", *sight.ends)
        if not moves and not goal.ctx.allows(filled) and not goal.ctx.allows(app("not", filled)):
            there = Goal(assuming(goal.ctx, filled), goal.formula)
            if any(_named(there, SumsInSight(there.ctx, sight.formula, sight.ends))):
                yield goal.split(0, [filled, app("not", filled)])


def _named(goal: Goal, sight: SumsInSight) -> Iterator[ProofMove]:
    lemmas = {lemma.name: lemma for lemma in goal.ctx.session.lemmas()}
    for lemma in lemmas.values():
        if lemma.declared_triggers:
            yield from by_declared_trigger(goal, sight, lemma)
    if any(sequences_in(summand.body) for summand in sight.summands):
        yield from by_holder(goal, sight, lemmas)
        yield from by_jensen(goal, sight)
