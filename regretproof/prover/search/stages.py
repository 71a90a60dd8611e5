"""Which views of a goal are searched, and in what order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial

from regretproof.logic.statement import Statement
from regretproof.logic.terms import TRUE, Term, conjunction, conjuncts
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem, givens
from regretproof.prover.numeric.idle import is_whole, sufficient_part
from regretproof.prover.relevance import LEAST_IDLE, defined_by, glossary_of, names_in, subjects
from regretproof.prover.search.engine.context import Context, Procedures
from regretproof.prover.search.engine.session import Session
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.plain_facts import PlainFacts
from regretproof.prover.search.turns import ROUNDS, SearchLine, SearchSetting, Stage
from regretproof.prover.search.views import Narrowing, PlainKnowledge, View, fixes_a_sum, is_plain, within_names


class Stages:
    """The views of the goals of one statement. A goal comes with the results so far, oldest first."""

    def __init__(
        self,
        statement: Statement,
        given: Sequence[Theorem],
        earlier: Sequence[Theorem],
        session: Session,
        procedures: Procedures,
    ) -> None:
        """`earlier` are the results that were proved elsewhere."""
        self.statement, self.session, self._procedures = statement, session, procedures
        self._given = {theorem.claim: theorem for theorem in given}
        self._earlier = frozenset(earlier)
        self._certain = frozenset([*self._given, *[theorem.claim for theorem in earlier]])
        self._settings: dict[Statement, SearchSetting] = {}
        self._parts: dict[Statement, Statement] = {}
        self._plain_facts = PlainFacts()
        self._idle: dict[Term, set[Theorem]] = {}  # for a step, those that its proof may cite and yet not need
        self._needed: dict[Theorem, list[Theorem]] = {}

    @cached_property
    def domains(self) -> set[Term]:
        """The known formulas that say no more than that another is defined."""
        whole = [defined(formula) for formula in self._certain]
        return {*whole, *[part for domain in whole for part in conjuncts(domain)]}

    # Idle givens

    def setting(self, part: Statement) -> SearchSetting:
        key = replace(part, claim=TRUE)
        if key not in self._settings:
            statement = self.statement if is_whole(part, self.statement) else part
            self._settings[key] = SearchSetting(Context(self.session, self._procedures, statement))
        return self._settings[key]

    def setting_for(self, formula: Term, results: Sequence[Theorem], named: Iterable[Theorem] = ()) -> SearchSetting:
        """The givens that bear on the formula, or on a result that shares more than a size with it."""
        if len(self._given) < LEAST_IDLE:
            return self.setting(self.statement)
        glossary = glossary_of(self.statement)
        names = glossary.closure(formula.free | names_in(each.claim for each in named))
        steps = [each.claim for each in reversed(results) if each.claim not in self.domains]
        linked = [formula]
        while near := {claim for claim in steps if not names.isdisjoint(glossary.closure(subjects(claim)))}:
            linked += [claim for claim in steps if claim in near]
            steps, names = [claim for claim in steps if claim not in near], glossary.closure(names | names_in(near))
        question = replace(self.statement, claim=conjunction(linked[: 1 + LIMITS.recent_results]))
        if question not in self._parts:
            self._parts[question] = sufficient_part(question, names, lambda part: self.setting(part).blank.samples)
        return self.setting(self._parts[question])

    def _inside(self, setting: SearchSetting, formula: Term, results: Sequence[Theorem]) -> tuple[Theorem, ...]:
        """The results that need no name from outside the setting."""
        part = setting.statement
        if part is self.statement:
            return tuple(results)
        return tuple(within_names(results, names_in([formula, part.claim, *part.hypotheses, *part.definitions])))

    def _steps(self, results: Sequence[Theorem]) -> list[Theorem]:
        """The latest results that an author stated."""
        return [each for each in results if each.claim not in self.domains][-LIMITS.recent_results :]

    def _theorems(self, formulas: Iterable[Term]) -> tuple[Theorem, ...]:
        return tuple(self._given[formula] for formula in formulas if formula in self._given)

    # Views

    def of(
        self, setting: SearchSetting, formula: Term, results: Sequence[Theorem], named: Sequence[Theorem] | None
    ) -> Iterator[Stage]:
        """The cheapest and likeliest first. Each stage is worked out only once those before it have failed."""
        results = self._inside(setting, formula, results)

        @cache
        def choice() -> Narrowing:
            self._seek_plain_facts(setting, formula, results)
            return self._abstraction(setting, formula, results, named or ())

        def small(views: Callable[[Narrowing], Iterable[View]], share: int) -> list[SearchLine]:
            found = views(choice()) if setting.blank.allows(formula) else ()
            return [SearchLine(setting, view, share, share, ROUNDS if share > 1 else None) for view in found]

        def at_a_glance() -> list[SearchLine]:
            return [SearchLine(setting, self._abstraction(setting, formula, results).view(), rounds=ROUNDS[:1])]

        def as_named() -> list[SearchLine]:
            views = choice().named(named) if named is not None else ()
            return [SearchLine(setting, view, LIMITS.named_share, 1, ROUNDS) for view in views]

        everything = partial(self.with_everything, setting, formula, results)
        may_abstract = self._may_abstract(setting, results)
        if named is not None:
            yield as_named
        if may_abstract and (results or self._plain_facts.found):
            yield at_a_glance
        names = len(glossary_of(setting.statement).clauses)
        is_crowded = may_abstract and names > LIMITS.few_names and bool(setting.statement.definitions)
        if not is_crowded:
            yield everything
        if may_abstract:
            is_lone = not setting.statement.definitions and not self._steps(results)
            if is_lone and names <= LIMITS.few_facts:
                yield from (everything, everything)  # every hypothesis of such a claim is likely to be needed
            if is_crowded and self._steps(results):
                yield partial(small, Narrowing.by_definition, LIMITS.neighbour_share)
            likeliest = partial(small, Narrowing.likeliest, LIMITS.likeliest_share)
            yield from (likeliest, partial(small, Narrowing.neighbours, LIMITS.neighbour_share), likeliest, everything)
            yield partial(small, Narrowing.wider, 1)

    def with_everything(self, setting: SearchSetting, formula: Term, results: Sequence[Theorem]) -> list[SearchLine]:
        """All the facts, and all names unfolded, or none, or the formula's own. The steps of a file share these views.

        A long proof tries each step first with its latest results alone, and so takes linear time.
        """
        part, batch = setting.statement, LIMITS.recent_results
        given, hypotheses, definitions = map(self._theorems, (givens(part), part.hypotheses, part.definitions))
        skipped = max(0, sum(each not in self._earlier for each in results) // batch - 1) * batch
        own = tuple(clause for clause in definitions if defined_by(clause.claim) in formula.free)
        options = [hypotheses + definitions, hypotheses, hypotheses + own]
        if not definitions and setting.context(View(given, hypotheses, tuple(results[skipped:]))).rewrite_rules:
            options.append(())
        views = [View(given, unfolded, tuple(results[count:])) for count in (skipped, 0) for unfolded in options]
        return [SearchLine(setting, view, second_share=LIMITS.second_share) for view in views]

    def _may_abstract(self, setting: SearchSetting, results: Sequence[Theorem]) -> bool:
        stated = [*setting.statement.hypotheses, *[each.claim for each in results if each.claim not in self.domains]]
        has_much = sum(not is_plain(claim) for claim in stated) > LIMITS.few_facts
        has_names = bool(glossary_of(setting.statement).clauses)
        if self.session.shallow or not (has_much or has_names or any(map(fixes_a_sum, stated))):
            return False
        return len(setting.blank.samples) > 0  # with none, nothing would prune the search in a view that is too small

    def _seek_plain_facts(self, setting: SearchSetting, formula: Term, results: Sequence[Theorem]) -> None:
        if self.session.shallow:
            return
        part = setting.statement
        known = [*self._theorems(givens(part)), *[each for each in results if each.hypotheses <= self._certain]]
        steps = [each.claim for each in self._steps(results)]
        self._plain_facts.seek(setting.blank, known, names_in([formula, *steps, *part.hypotheses]))

    def _abstraction(
        self, setting: SearchSetting, formula: Term, results: Sequence[Theorem], named: Sequence[Theorem] = ()
    ) -> Narrowing:
        known = [*self._theorems(givens(setting.statement)), *self._plain_facts.found.values(), *results]
        domains = dict.fromkeys(each for each in known if each.claim in self.domains and not is_plain(each.claim))
        stated = [each for each in self._theorems(setting.statement.hypotheses) if not is_plain(each.claim)]
        unused = partial(list, named) if named else partial(self._unused, [*stated, *self._steps(results)])
        stated_or_found = [each for each in known if each not in domains]
        knowledge = PlainKnowledge(stated_or_found, list(domains), unused, set(self._plain_facts.found.values()))
        choice = Narrowing(setting.statement, knowledge, formula, self.session)
        self._idle[formula] = choice.idle
        return choice

    # What the author has left to use

    def _unused(self, steps: Sequence[Theorem]) -> list[Theorem]:
        """The facts on which no later step rests. Of those that were proved elsewhere, only the last is known to be."""
        used = {earlier for step in steps for earlier in self._rests_on(step, steps)}
        return [step for step in steps if step not in used and (step not in self._earlier or step is steps[-1])]

    def _rests_on(self, step: Theorem, steps: Sequence[Theorem]) -> list[Theorem]:
        """The solver is also given facts that it does not need, so only those mostly about the step's names count."""
        if step not in self._needed:
            seen, stack, ends = set(), list(step.premises), set(steps)
            while stack:
                if (theorem := stack.pop()) not in seen:
                    seen.add(theorem)
                    stack += () if theorem in ends else theorem.premises
            names = glossary_of(self.statement).closure(step.claim.free)
            cited = {each: subjects(each.claim) for each in ends & seen - self._idle.get(step.claim, set())}
            self._needed[step] = [each for each, own in cited.items() if 2 * len(own & names) > len(own)]
        return self._needed[step]
