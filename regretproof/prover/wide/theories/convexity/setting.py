"""What is known, cut into clauses that can be instantiated, and the small proofs that instances need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from regretproof.logic.terms import INEQUALITIES, TRUE, Term, app, at, conjuncts, substitute, var, within
from regretproof.logic.wide_operators import SET
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.laws.convexity import CLASSES
from regretproof.prover.kernel.wide.lowering import span_ends
from regretproof.prover.kernel.wide.rules import as_a_whole, detach, law, suppose
from regretproof.prover.wide.clauses import KnownClause, Values, simple_clauses
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.shapes import changed
from regretproof.prover.wide.theories.convexity.shapes import matched, origin
from regretproof.prover.wide.theories.vectors.lemmas import combined

ARITHMETICAL = frozenset({*INEQUALITIES, "=", "!=", "in"})
_DEEPEST = 12  # conditions inside conditions


def _entries_are_signed(membership: Term) -> Term | None:
    point, region = membership.args
    if region.op != "simplex" or point.op != "vec":
        return None
    index = var("entry'", integer=True)
    entry = at(point.name, *point.indices, index, integer=point.integer, drawn=point.drawn)
    return app("forall", index, 1, region.args[0], app(">=", entry, 0))


@lru_cache(maxsize=4096)
def clauses_of(theorem: Theorem) -> tuple[KnownClause, ...]:
    """With the signs of the entries of each point in a simplex."""
    found = []
    for clause in simple_clauses(theorem):
        found += [clause] if clause.body.args else []
        if clause.body.op == "member" and (signs := _entries_are_signed(clause.body)):
            found += clause.below(signs).cut()
    return tuple(found)


class ProofSetting:
    def __init__(
        self, knowledge: Knowledge, derive: Callable[[ProofSetting, Term], Theorem | None], depth: int = 0
    ) -> None:
        """`derive` is asked for a condition that no clause states."""
        self.knowledge, self._derive, self._depth = knowledge, derive, depth
        self.clauses = [clause for theorem in knowledge.theorems for clause in clauses_of(theorem)]
        self._by_operator: dict[str, list[KnownClause]] = defaultdict(list)
        for clause in self.clauses:
            self._by_operator[clause.body.op].append(clause)
        self._answers: dict[Term, Theorem | None] = {each.claim: each for each in knowledge.theorems}

    def within(self, knowledge: Knowledge) -> ProofSetting:
        """With more known. What was proved here still stands."""
        inner = ProofSetting(knowledge, self._derive, self._depth)
        inner._answers |= {formula: proof for formula, proof in self._answers.items() if proof}
        return inner

    def stating(self, *operators: str) -> list[KnownClause]:
        return [clause for op in operators for clause in self._by_operator[op]]

    @cached_property
    def plain(self) -> list[Theorem]:
        """The unconditional facts about numbers alone, and those that bound a dimension."""
        bare = [each for each in self.clauses if all(formula.op == "and" for formula, _ in each.path)]
        kept = [each for each in bare if not each.body.wide and each.body.free]
        bare = [each for each in bare if not each.body.random]
        sizes = {each.body.args[-1].dimension: each for each in bare if each.body.op in ("member", "convex_set")}
        sizes |= {each.body.args[0].dimension: each for each in bare if each.body.op == "convex_set"}
        kept += [each for size, each in sizes.items() if size]
        return list(filter(None, [self.instance(each, {}) for each in kept]))

    # Instances

    def instance(self, clause: KnownClause, values: Values) -> Theorem | None:
        """The clause at these values. It stays quantified from the first variable that has none."""
        with suppress(*MISFITS):
            return clause.at(self.knowledge, values, self.granted, self._signs_of_entries)
        return None

    def _signs_of_entries(self, membership: Theorem) -> Theorem | None:
        return self.restated(_entries_are_signed(membership.claim) or TRUE, membership)

    def granted(self, rule: Theorem, *known: Theorem) -> Theorem | None:
        """The conclusion of a rule, if each of its conditions holds or is among the `known`."""
        proofs = list(known)
        given = {form for each in known for part in conjuncts(each.claim) for form in (part, as_a_whole(part))}
        for part in conjuncts(rule.claim.args[0]):
            if part not in given:
                if (proof := self.holds(part)) is None:
                    return None
                proofs.append(proof)
        return detach(rule, *proofs)

    def by_law(self, name: str, *terms: Term) -> Theorem | None:
        with suppress(*MISFITS):
            return self.granted(law(name, *terms))
        return None

    def holds(self, formula: Term) -> Theorem | None:
        """A condition that is asked for while it is being proved fails."""
        if formula not in self._answers and self._depth < _DEEPEST:
            self.knowledge.search.session.tick()
            self._answers[formula] = None
            self._depth += 1
            try:
                with suppress(*MISFITS):
                    self._answers[formula] = self.stated(formula) or self._derive(self, formula)
            finally:
                self._depth -= 1
        return self._answers.get(formula)

    def stated(self, formula: Term) -> Theorem | None:
        for clause in self._by_operator[formula.op] if formula.wide else ():
            values = matched(clause.body, formula, clause.variables)
            found = None if values is None else self.instance(clause, self.completed(clause, values))
            if found and (proof := self.restated(formula, found)):
                return proof
        return None

    def completed(self, clause: KnownClause, values: Values) -> Values:
        """Any value will do for a variable on which the body does not depend."""
        values = dict(values)
        for binder in clause.binders:
            if binder.index.name not in values and binder.index.name not in clause.body.free:
                domain = substitute(binder.args[1], values)
                if binder.op == "forall":
                    values[binder.index.name] = domain
                elif domain.sort is not SET and not binder.index.integer:
                    values[binder.index.name] = app("proj", domain, origin(domain))
        return values

    def classes(self, function: Term, *operators: str) -> list[Theorem]:
        """What is stated of the function."""
        found = []
        for clause in self.stating(*(operators or CLASSES)):
            if (values := matched(clause.body.args[0], function, clause.variables)) is not None:
                theorem = self.instance(clause, values)
                if theorem and theorem.claim.op in CLASSES:
                    found.append(self.restated(theorem.claim.with_args((function, *theorem.claim.args[1:])), theorem))
        return list(filter(None, found))

    def has_classes(self, function: Term) -> bool:
        return any(clause.body.args[0].name == function.name for clause in self.stating(*CLASSES))

    def definition(self, value: Term) -> Term | None:
        """What an equation for all points gives for this value of a function."""
        for clause in self.stating("="):
            values = matched(clause.defined, value, clause.variables) if clause.defined else None
            if values is not None and value.args[0].name not in clause.body.args[1].free:
                return substitute(clause.body.args[1], values)
        return None

    def unfolded(self, term: Term) -> Term:
        """With definitions in place of the functions of which nothing else is stated. This proves nothing."""

        def definition(part: Term) -> Term | None:
            return self.definition(part) if part.op == "call" and not self.has_classes(part.args[0]) else None

        for _ in range(_DEEPEST):
            if term is (term := changed(term, definition)):
                break
        return term

    # Small proofs

    def restated(self, formula: Term, *theorems: Theorem) -> Theorem | None:
        """By logic and linear arithmetic, which at each outcome takes a round of the core's search."""
        known = self.knowledge.only(theorems)
        is_random = formula.random and any(each.claim.random for each in theorems)
        return known.core(formula, 0) or (known.core(formula, 1) if is_random else None)

    def combined(self, goal: Term, theorems: Iterable[Theorem]) -> Theorem | None:
        return combined(self.knowledge, goal, theorems)

    def taking_apart(self, goal: Term, prove: Callable[[ProofSetting, Term], Theorem | None]) -> Theorem | None:
        """Go through `and`, `implies` and the quantifiers, and leave what is inside to `prove`."""

        def inside(knowledge: Knowledge, part: Term) -> Theorem | None:
            return self.within(knowledge).taking_apart(part, prove)

        proofs: Sequence[Theorem | None]
        match goal.op:
            case "and" | "surely":
                proofs = []
                for part in conjuncts(goal) if goal.op == "and" else goal.args:
                    proofs = [*proofs, self.taking_apart(part, prove)]
                    if proofs[-1] is None:
                        return None
            case "implies" if not goal.args[0].random:
                proofs = [self.knowledge.assuming(goal.args[0], lambda knowledge: inside(knowledge, goal.args[1]))]
            case "forall":
                proofs = [self.knowledge.for_each([goal.range], goal.body, inside)]
            case "all" if goal.domain.sort is SET:
                each = app("implies", app("member", goal.index, goal.domain), goal.body)
                proof = self.knowledge.for_each([(goal.index, *span_ends(goal.domain))], each, inside)
                return proof and self.knowledge.only([proof]).core(goal, 1)
            case "all" if not goal.random:
                return self.knowledge.at_any_point(goal, lambda there: self.taking_apart(there, prove))
            case _:
                return prove(self, goal)
        return self.restated(goal, *filter(None, proofs)) if all(proofs) else None

    def at_any_index(self, first: Term, last: Term) -> tuple[ProofSetting, Term]:
        index = self.knowledge.new_variable("t", integer=True)
        return self.knowing(suppose(within(index, first, last))), index

    def knowing(self, theorem: Theorem) -> ProofSetting:
        return self.within(self.knowledge.knowing([theorem]))
