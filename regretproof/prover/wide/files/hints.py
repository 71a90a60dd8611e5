"""Following the hints of a wide step.

A constant condition of the step becomes a hypothesis. A random one would then hold inside every expectation, so it is
kept as a *guard*: each formula is proved as `guard implies formula`, outcome by outcome.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from regretproof.language.plain.prooffile import Cases, Facts, Induction, Use
from regretproof.logic.explanations import why_unknown
from regretproof.logic.statement import Diagnosis, Subgoal, SubgoalKind, Verdict
from regretproof.logic.terms import (
    TRUE,
    Term,
    app,
    conjunction,
    conjuncts,
    implies,
    quantified,
    quantifiers,
    substitute,
    subterms,
    within,
)
from regretproof.logic.wide_operators import SET
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.lowering import span_ends
from regretproof.prover.kernel.wide.rules import detach, for_every, law, put
from regretproof.prover.search.hints import Hinted, Hints, renamed
from regretproof.prover.wide.files.derived import rearranged
from regretproof.prover.wide.files.inclusion import by_inclusion
from regretproof.prover.wide.files.lemmas import instances
from regretproof.prover.wide.files.pathwise import PathwiseSearch, may_need_a_law
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.theories.rounds.settling import as_given, settle

_FROM_EARLIER_STEPS = 2  # rounds of the core's search, with no theory
_Piece = tuple[SubgoalKind, str] | None  # what a formula is to its step, and that in words


def undecided(stuck: list[Subgoal], out_of_time: bool = False) -> Verdict:
    diagnosis = Diagnosis(stuck[-1] if stuck else None, out_of_time=out_of_time)
    return Verdict("unknown", None, why_unknown(diagnosis), diagnosis=diagnosis)


_UNFOLDING = 1  # rounds of the core's search


def _is_about_numbers(fact: Theorem) -> bool:
    return not (fact.claim.wide or fact.claim.op == "forall")


def _apart(formula: Term) -> list[Term]:
    """Its conjuncts, each under the ranges of the whole."""
    ranges, body = quantifiers(formula)
    return [quantified(ranges, part) for part in conjuncts(body)] or [formula]


def _as_declared(knowledge: Knowledge, formula: Term) -> Theorem | None:
    """That a term is settled, or an instance of a fact. Neither takes a search."""

    def each(inside: Knowledge, body: Term) -> Theorem | None:
        return settle(inside, body.args[0], body.args[1]) if body.op == "known" else as_given(inside, body)

    return knowledge.for_each(*quantifiers(formula), each)


@dataclass(frozen=True)
class HintedPlace:
    """A place inside a step. Each method proves `guard implies formula`."""

    knowledge: Knowledge
    strategy: Hinted
    effort: int
    stuck: list[Subgoal]  # each piece that was not proved
    pathwise: PathwiseSearch
    focus: tuple[Theorem, ...]  # the facts that the step names
    guard: Term = TRUE
    names: Mapping[str, Term] = field(default_factory=dict)  # what stands for each variable of the step

    def prove(self, formula: Term, hints: Hints, piece: _Piece = None) -> Theorem | None:
        hints = tuple(hint for hint in hints if not isinstance(hint, Facts))  # those are for the driver
        if not hints:
            proof = self.knowledge.prove(implies(self.guard, formula), self.effort)
            if proof is None and piece:
                self.stuck.append(Subgoal(*piece, self._as_written(formula)))
            return proof
        with suppress(*MISFITS):
            if formula.op == "forall" and Induction(formula.index.name) in hints:
                return self._by_induction(formula, hints)
            if formula.op == "forall":
                return self._for_each(formula, hints, piece)
            if formula.op == "all":
                return self._at_any_member(formula, hints, piece)
            if formula.op == "implies":
                return self._supposing(formula.args[0], formula.args[1], hints, piece)
            if isinstance(hints[0], Cases):
                return self._by_cases(formula, hints[0], hints[1:])
            if isinstance(hints[0], Use):
                return self._by_lemma(formula, hints[0], hints[1:])
            return self.prove(formula, hints[1:], piece)  # the core finds an induction on a length by itself
        return None

    def _as_written(self, term: Term) -> Term:
        """In the step's own letters."""
        name = next((name for name, value in self.names.items() if value is term), None)
        if name is None:
            return term.with_args(map(self._as_written, term.args))
        return Term(term.op, term.args, name, integer=term.integer)

    def _hence(self, formula: Term, *theorems: Theorem | None) -> Theorem | None:
        if None in theorems:
            return None
        return rearranged(self.knowledge, implies(self.guard, formula), *filter(None, theorems))

    def _supposing(self, condition: Term, formula: Term, hints: Hints, piece: _Piece) -> Theorem | None:
        if condition.random:
            proof = replace(self, guard=conjunction([self.guard, condition])).prove(formula, hints, piece)
        else:
            proof = self.knowledge.assuming(
                condition, lambda inside: replace(self, knowledge=inside).prove(formula, hints, piece)
            )
        return self._hence(app("implies", condition, formula), proof)

    def _for_each(self, formula: Term, hints: Hints, piece: _Piece) -> Theorem | None:
        index, first, last, body = formula.args
        if any(index.name in each.free for each in (*self.knowledge.formulas, self.guard, first, last)):
            index = self.knowledge.new_variable(index.name, integer=True)
        inside = replace(self, names={**self.names, formula.index.name: index})
        in_range, body = within(index, first, last), body.replacing(formula.index, index)
        proof = inside._supposing(in_range, body, hints, piece)
        if proof and self.guard is not TRUE:
            proof = rearranged(self.knowledge, app("implies", in_range, implies(self.guard, body)), proof)
        return self._hence(formula, for_every(index, first, last, proof)) if proof else None

    def _at_any_member(self, formula: Term, hints: Hints, piece: _Piece) -> Theorem | None:
        index, domain, body = formula.args
        if domain.sort is SET:
            spelled_out = app("forall", index, *span_ends(domain), app("implies", app("member", index, domain), body))
            return self._hence(formula, self._for_each(spelled_out, hints, piece))
        name = self.knowledge.new_variable(index.name, integer=index.integer).name
        point = Term(index.op, index.args, name, integer=index.integer, drawn=formula.random)
        inside = replace(self, names={**self.names, index.name: point})
        proof = inside._supposing(app("member", point, domain), body.replacing(index, point), hints, piece)
        at_the_witness = put(proof, {name: app("witness", *formula.args)}) if proof else None
        return self._following(law("witness", formula), at_the_witness)

    def _following(self, implication: Theorem, *premises: Theorem | None) -> Theorem | None:
        """Its conclusion, from the parts of its condition."""
        if None not in premises and self.guard is TRUE:
            with suppress(*MISFITS):
                return detach(implication, *filter(None, premises))
        return self._hence(implication.claim.args[1], implication, *premises)

    def _by_induction(self, formula: Term, hints: Hints) -> Theorem | None:
        rule, index = law("induction", formula), formula.index
        base, step = rule.claim.args[0].args
        start = self.prove(base, (), ("base", f"the base of the induction on {index}"))
        if start is None:
            return None
        rest = tuple(hint for hint in hints if hint != Induction(index.name))
        # A block may have proved just this step.
        each = self.knowledge.core(implies(self.guard, step), _FROM_EARLIER_STEPS)
        each = each or self._for_each(step, rest, ("step", f"the step of the induction on {index}"))
        return self._following(rule, start, each)

    def _by_cases(self, formula: Term, hint: Cases, rest: Hints) -> Theorem | None:
        cases = [substitute(condition, self.names) for condition in hint.conditions]
        if len(cases) == 1:
            cases.append(app("not", cases[0]))
        proofs = [self.prove(app("or", *cases), (), ("case", "that one of the cases holds"))]
        for case in cases:
            if None not in proofs:
                proofs.append(self._supposing(case, formula, rest, ("case", f"the case {case}")))
        return self._hence(formula, *proofs)

    def _by_lemma(self, formula: Term, hint: Use, rest: Hints) -> Theorem | None:
        for informed in self.using(hint, formula):
            if not rest and (proof := informed._from_the_latest(formula)):
                return proof
            if proof := informed.prove(formula, rest, ("lemma conclusion", f"the step from what {hint.theorem} gives")):
                return proof
        return None

    def _from_the_latest(self, formula: Term) -> Theorem | None:
        """The short ways from a lemma's conclusion."""
        latest = self.knowledge.theorems[-1]
        if formula.random and not may_need_a_law(formula):
            return self._at_one_outcome(formula, latest)
        return self.by_inclusion(formula, [latest]) or self._by_unfolding(formula)

    def _at_one_outcome(self, formula: Term, *named: Theorem) -> Theorem | None:
        return self.pathwise.prove(self.knowledge, implies(self.guard, formula), self.effort, (*self.focus, *named))

    def by_inclusion(self, formula: Term, facts: Iterable[Theorem]) -> Theorem | None:
        if self.guard is not TRUE or not self.effort:
            return None
        return by_inclusion(self.pathwise.widened(self.knowledge), formula, facts, self._at_one_outcome)

    def _by_unfolding(self, formula: Term) -> Theorem | None:
        """From the latest fact, the ranges and the formula's own definitions. The other facts would slow the core."""
        *earlier, latest = self.knowledge.theorems
        definitions = self.knowledge.search.definitions
        own = [clause for clause in definitions if clause.op == "=" and clause.args[0].name in formula.free]
        few = [fact for fact in earlier if fact.claim in own or _is_about_numbers(fact)]
        return self.knowledge.only([*few, latest]).core(implies(self.guard, formula), _UNFOLDING)

    def _by_ranges_alone(self, formula: Term) -> Theorem | None:
        """A lemma asks that its own terms be defined, as in `S > 0 implies sqrt(S) != 0`. That needs no definition."""
        if not any(part.op == "implies" for part in subterms(formula)):
            return None
        few = self.knowledge.only([fact for fact in self.knowledge.theorems if _is_about_numbers(fact)])
        return few.core(implies(self.guard, formula), _UNFOLDING)

    def _needed(self, given: Term, piece: _Piece) -> Theorem | None:
        """A hypothesis of a lemma. Its author seldom names the facts for one, so each part may use them all."""
        if proof := self.knowledge.core(implies(self.guard, given), 0) or self._by_ranges_alone(given):
            return proof
        proofs: list[Theorem | None] = []
        for part in _apart(given.args[0] if given.op == "surely" else given):
            if may_need_a_law(part):
                proof = self._hence(part, _as_declared(self.pathwise.widened(self.knowledge), part))
            else:
                proof = self._at_one_outcome(part) if part.random else None
            proofs.append(proof or self.prove(part, (), piece))
            if proofs[-1] is None:
                return None
        return self._hence(given, *proofs)

    def using(self, hint: Use, formula: Term) -> Iterator[HintedPlace]:
        """This place with the lemma's claim, for each instance whose givens are proved."""
        for instance in self._instances(hint, formula):
            proofs: list[Theorem] = []
            for given in conjuncts(instance.claim.args[0]):
                proof = self._needed(given, ("lemma hypothesis", f"what {hint.theorem} needs"))
                if proof is None:
                    break
                proofs.append(proof)
            else:
                yield replace(self, knowledge=self.knowledge.knowing([self._following(instance, *proofs)]))

    def _instances(self, hint: Use, formula: Term) -> Iterator[Theorem]:
        """Each is `givens implies claim`, for the values of the hint."""
        used = self.knowledge.search.session.used
        if instance := self.strategy.granted.get(hint):
            used[instance] = hint.theorem
            while instance and instance.claim.op in ("forall", "all"):
                at_the_index = self.knowledge.instance(instance, self.names[instance.claim.index.name])
                instance = self.knowledge.using(at_the_index, self.effort)
            yield from filter(None, [instance])
            return
        lemma, values = self.strategy.lemmas[hint]
        used[lemma] = hint.theorem
        values = {name: renamed(value, self.names) for name, value in values.items()}
        yield from instances(self.knowledge, lemma, values, formula)
