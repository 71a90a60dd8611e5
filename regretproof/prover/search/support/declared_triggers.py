"""The instances of a lemma whose declared trigger matches sums as they were written."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, permutations, product

from regretproof.logic.normal import normal
from regretproof.logic.terms import ONE, ZERO, Lambda, Term, conjuncts, substitute
from regretproof.prover.kernel.rules import Theorem, instantiate
from regretproof.prover.search.algebra import is_absolute_value, sequences_in
from regretproof.prover.search.engine.context import Context
from regretproof.prover.search.engine.goals import Goal, ProofMove, prove_all
from regretproof.prover.search.engine.lemmas import LAST_SUM, TRIGGER_INDEX, DeclaredTrigger, Lemma
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.support.new_facts import with_new_fact
from regretproof.prover.search.support.reindexing import SHIFT, over_range
from regretproof.prover.search.support.sums_in_sight import SumsInSight, product_of, totals_in, written_factors

Found = dict[str, Term]  # for a sequence, its entry at the index


@dataclass(frozen=True)
class _TriggerMatcher:
    """Matching is loose. The samples and the kernel then judge the instance."""

    index: Term
    letters: frozenset[str]

    def match(self, pattern: Term, term: Term, found: Found) -> Iterator[Found]:
        if pattern.name in self.letters:
            if pattern.name not in found and (pattern.op == "at" or self.index.name not in term.free):
                yield found | {pattern.name: term}
            elif pattern.name in found and normal(found[pattern.name]) is normal(term):
                yield found
            return
        if pattern.free.isdisjoint(self.letters):
            if normal(pattern) is normal(term):
                yield found
            return
        if term is ONE and pattern.op == "^" and pattern.args[0].op == "var" and self.index.name in pattern.free:
            yield from self.match(pattern.args[0], ONE, found)  # nobody writes 1^j
            return
        if pattern.op in ("*", "/"):
            yield from self._deal(written_factors(pattern), written_factors(term), found)
            return
        for args in self._arguments(pattern, term, found):
            yield from self.each(list(zip(pattern.args, args, strict=True)), found)

    def _arguments(self, pattern: Term, term: Term, found: Found) -> list[tuple[Term, ...]]:
        match pattern.op, term.op:
            case "abs", _:
                return [term.args[:1] if term.op == "abs" or is_absolute_value(term) else (term,)]
            case "+", "-":
                return [(term.args[0], -term.args[1])]
            case "^", _ if term is ONE and pattern.args[1].name in found:
                return [(ONE, found[pattern.args[1].name])]
        return [term.args] if pattern.op == term.op else []

    def each(self, pairs: list[tuple[Term, Term]], found: Found) -> Iterator[Found]:
        if not pairs:
            yield found
            return
        for more in self.match(*pairs[0], found):
            yield from self.each(pairs[1:], more)

    def _deal(self, slots: list[Term], factors: list[Term], found: Found) -> Iterator[Found]:
        """Each way to deal the factors among the slots. A slot that gets none stands for 1."""
        if len(slots) == 1 and slots[0].op == "/":
            if len(factors) == 1 and factors[0].op == "/":
                yield from self.match(slots[0].args[1], factors[0].args[1], found)
            return
        for owners in product(range(len(slots)), repeat=len(factors)) if len(factors) <= LIMITS.dealt_factors else ():
            shares = [[f for f, owner in zip(factors, owners, strict=True) if owner == k] for k in range(len(slots))]
            yield from self.each(list(zip(slots, map(product_of, shares), strict=True)), found)


def _matches(sight: SumsInSight, trigger: DeclaredTrigger, shift: Term) -> Iterator[dict[str, Term | Lambda]]:
    here = {TRIGGER_INDEX.name: sight.index - shift}
    patterns = [substitute(pattern, here) for pattern in trigger.patterns]
    matcher = _TriggerMatcher(sight.index, trigger.letters)
    for summands in permutations([each for each in sight.summands if each.op == trigger.op], len(patterns)):
        if trigger.op == "sum" and not any(each.places for each in summands):
            continue
        for found in matcher.each(list(zip(patterns, [each.body for each in summands], strict=True)), {}):
            values = {name: Lambda((sight.index,), v) if name in trigger.sequences else v for name, v in found.items()}
            if trigger.limit is not None:
                limit = substitute(trigger.limit, values | {LAST_SUM.name: sight.total(summands[-1].body)})
                if not sight.survives(summands[0], limit):
                    continue
            entries = {name: substitute(value, {TRIGGER_INDEX.name: sight.index}) for name, value in trigger.values}
            yield values | {name: Lambda((sight.index,), substitute(entry, values)) for name, entry in entries.items()}


def by_declared_trigger(goal: Goal, sight: SumsInSight, lemma: Lemma) -> Iterator[ProofMove]:
    return islice(_instances(goal, sight, lemma), LIMITS.declared_instances)


def _instances(goal: Goal, sight: SumsInSight, declared: Lemma) -> Iterator[ProofMove]:
    """Those whose hypotheses the samples bear out, and whose claim is about the sums in sight."""
    ctx = sight.ctx
    lemma, ends = over_range(declared, sight.ends)
    shift = ends.get(SHIFT.name, ZERO)
    seen = set()
    has_sequences = any(sequences_in(summand.body) for summand in sight.summands)
    for trigger in [each for each in declared.declared_triggers if has_sequences or not each.sequences]:
        for found in islice(_matches(sight, trigger, shift), LIMITS.declared_matches):
            ctx.session.tick()
            values = found | ends
            claim = substitute(lemma.statement.claim, values)
            if not lemma.letters <= set(values) or normal(claim) in seen or not normal(claim).free:
                continue
            if all(ctx.allows(substitute(given, values)) for given in lemma.statement.hypotheses):
                seen.add(normal(claim))
                if all(map(sight.has_written, totals_in(claim))) and ctx.simple(claim).free:
                    yield from with_new_fact(goal, "lemma", [claim], partial(_prove_instance, ctx, lemma, values))


def _prove_instance(ctx: Context, lemma: Lemma, values: dict[str, Term | Lambda], budget: float) -> Theorem | None:
    theorem = lemma.theorem()
    if theorem is None:
        return None
    ctx.session.used[theorem] = lemma.name
    instance = instantiate(theorem, values)
    condition, claim = instance.claim.args
    return prove_all(ctx, claim, conjuncts(condition), budget, instance)
