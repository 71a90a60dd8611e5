"""Views of a goal: which facts the search is given, and which definitions it unfolds.

A small view is an abstraction, in which the other defined names are bare unknowns. Sampling that abstraction tells
whether the goal can follow there at all, so the least view that may do is found before any proof is tried.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from regretproof.logic.normal import normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import RELATIONS, TRUE, ZERO, Term, conjuncts, quantifiers, subterms, within
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.rules import Theorem, apply, assume, deduce, specialise
from regretproof.prover.numeric.clauses import parts
from regretproof.prover.numeric.refute import seems_to_follow
from regretproof.prover.relevance import glossary_of, names_in
from regretproof.prover.search.algebra import sequences_in
from regretproof.prover.search.engine.context import separated
from regretproof.prover.search.engine.session import Session
from regretproof.prover.search.limits import LIMITS

_Guess = Callable[[Sequence[Theorem], Sequence[str]], bool | None]  # from these facts, with these names unfolded


class View(NamedTuple):
    """One way to set up the context of a goal."""

    given: tuple[Theorem, ...]
    unfolded: tuple[Theorem, ...]  # the equations to rewrite with
    results: tuple[Theorem, ...] = ()  # learnt afterwards, so that the steps of a file share the rest


class PlainKnowledge(NamedTuple):
    """What a goal may use, oldest first."""

    facts: Sequence[Theorem]
    domains: Sequence[Theorem]  # that a formula is defined: a small view has these only for its own formulas
    unused: Callable[[], Sequence[Theorem]]  # the steps and hypotheses that no proof has yet needed
    derived: Collection[Theorem] = ()  # those of the facts that no author stated


def fixes_a_sum(claim: Term) -> bool:
    """Whether it is written like `sum(p[j] for j in 1..N) = 1`."""
    _, equation = quantifiers(claim)
    return equation.op == "=" and equation.args[0].op == "sum" and equation.args[1].op == "num"


@lru_cache(maxsize=4096)
def is_plain(claim: Term) -> bool:
    """Whether it gives only the sign, the range or the total of a name, as `0 <= z[t] <= B for t in 1..n` does."""
    return all(guard is TRUE and _is_plain_relation(formula) for _, guard, formula in parts(claim))


def _is_plain_relation(formula: Term) -> bool:
    if formula.op not in (*RELATIONS, "in"):
        return False
    *others, subject = sorted(formula.args, key=lambda side: (bool(sequences_in(side)), bool(side.name)))
    if subject.op in ("abs", "sum"):
        subject = subject.args[-1]
    return bool(subject.name) and all(not sequences_in(side) and side.size <= LIMITS.plain_size for side in others)


def is_a_sign(claim: Term) -> bool:
    return ZERO in quantifiers(claim)[1].args


@lru_cache(maxsize=64)
def parameters_of(statement: Statement) -> frozenset[str]:
    """The names that are neither sequences nor defined. A size that an equation fixes is one too."""
    formulas = (statement.claim, *statement.hypotheses, *statement.definitions)
    sequences = {part.name for part in subterms(*formulas) if part.op == "at"}
    named = [name for name, clauses in glossary_of(statement).clauses.items() if not _sets_a_size(clauses[0])]
    return names_in(formulas).difference(sequences, named)


def _sets_a_size(clause: Term) -> bool:
    return clause.op == "=" and clause.args[0].op == "var" and clause.args[0].integer and not sequences_in(clause)


def within_names(theorems: Iterable[Theorem], names: frozenset[str]) -> list[Theorem]:
    return [theorem for theorem in theorems if theorem.claim.free <= names]


@lru_cache(maxsize=4096)
def assumed_once(formula: Term) -> Theorem:
    """The same object each time, so that equal views are seen to be equal."""
    return assume(formula)


class Narrowing:
    """The choice of facts and definitions for one goal. The plain facts about a view's names are always in it."""

    def __init__(self, statement: Statement, known: PlainKnowledge, goal: Term, session: Session) -> None:
        self.goal, self.session = goal, session
        self.glossary = glossary_of(statement)
        self.parameters = parameters_of(statement) | (goal.free - sequences_in(goal) - self.glossary.clauses.keys())
        # The first entries of a recurrence are known even where its rounds are not.
        groups = self.glossary.clauses.values()
        clauses = {clause for group in groups for clause in group if len(group) == 1 or not is_plain(clause)}
        facts = {part.claim: part for each in known.facts if each.claim not in clauses for part in separated(each)}
        plain = [each for claim, each in facts.items() if is_plain(claim)]
        self.plain = list({normal(each.claim): each for each in reversed(plain)}.values())[::-1]  # each said once
        self.others = [each for claim, each in facts.items() if not is_plain(claim)]
        self.domains = known.domains
        self._unused, self._derived = known.unused, known.derived
        self.idle: set[Theorem] = set()  # unused steps that a view holds though the goal seems to follow without them
        self._guesses: dict[tuple[Statement, bool], bool | None] = {}

    # Views

    def view(self, facts: Collection[Theorem] = (), unfolded: Collection[str] = (), all_domains: bool = False) -> View:
        names, clauses = self._names(facts, unfolded), self._clauses(unfolded)
        plain = [each for each in within_names(self.plain, names) if each.claim not in clauses]
        values = [each for each in plain if quantifiers(each.claim)[1].op == "="]
        if not any(map(sequences_in, (self.goal, *clauses))):
            values = []  # as a fact, `P[1] = -log(d)` leads from such a goal to the sequence. As a rule it would vanish
        chosen = list(dict.fromkeys([*[each for each in self.others if each in facts], *facts]))
        stated = [each for each in chosen if each.claim in self.glossary.hypotheses]
        definitions = [assumed_once(clause) for clause in clauses]
        own = [defined(claim) for claim in (self.goal, *clauses, *[each.claim for each in chosen])]
        own += [part for domain in own for part in conjuncts(domain)]
        results = (*[each for each in within_names(self.domains, names) if all_domains or each.claim in own], *chosen)
        return View((*definitions, *plain), (*definitions, *values, *stated), results)

    def named(self, theorems: Sequence[Theorem]) -> Iterator[View]:
        """The view with just these facts and definitions, unless samples show that they are too few."""
        claims = {each.claim for each in theorems}
        unfolded = [name for name, clauses in self.glossary.clauses.items() if claims.intersection(clauses)]
        facts = [part for each in theorems if each.claim not in self._clauses(unfolded) for part in separated(each)]
        if self._follows(facts, unfolded) is not False:
            yield self.view(facts, unfolded)

    def by_definition(self) -> Iterator[View]:
        """The view with no step and a definition or two, if that seems enough, as for a term that is below its sum.

        The least view prefers steps, and those about a total may fix it too, by a much longer way.
        """
        own = self._opaque([], [])
        layers = (own, own + self._opaque([], own)) if own and self.others else ()
        unfolded = next((names for names in layers if self._follows([], names)), [])
        for name in sorted(unfolded, key=lambda name: -len(self.glossary.closure([name]))):
            fewer = self._in_use([], [other for other in unfolded if other != name])
            if name in unfolded and self._follows([], fewer):
                unfolded = fewer
        if 0 < len(unfolded) <= LIMITS.few_names:
            yield self.view([], unfolded)

    def likeliest(self) -> Iterator[View]:
        """The least view, with the unused steps about its names.

        Samples miss a rare counterexample, and cannot see that a step which is true by itself is a help.
        """
        yield from self._likeliest

    @cached_property
    def _likeliest(self) -> list[View]:
        if not self._least:
            return []
        facts, unfolded = self._least
        unused = [step for step in self._unused_about(self._names(facts, unfolded)) if step not in facts]
        self.idle.update(unused)
        view = self.view([*facts, *unused], unfolded)
        clauses = self._clauses(self._opaque([*facts, *unused], []))
        common = [assumed_once(clause) for clause in clauses if self._is_common_to([*facts, *unused], clause)]
        rules = [each for each in view.unfolded if each not in common]
        rules += [rule for each in common for rule in self._at_fixed_indices(each, [*facts, *unused])]
        return [view._replace(unfolded=(*rules, *self._new_definitions(facts, unfolded)))]

    def _at_fixed_indices(self, clause: Theorem, facts: Sequence[Theorem]) -> Iterator[Theorem]:
        """The definition of h[t] for each entry such as h[n] that a fact has outside its sums and ranges."""
        sizes = [each for each in self.plain if not sequences_in(each.claim)]
        entries = [part for each in facts for part in subterms(each.claim) if part.name in sequences_in(clause.claim)]
        for index in dict.fromkeys(entry.args[0] for entry in entries if entry.args[0].free <= self.parameters):
            if inside := deduce(within(index, *clause.claim.ends), sizes):
                yield apply(specialise(clause, index), inside)

    def _is_common_to(self, facts: Sequence[Theorem], clause: Term) -> bool:
        """Whether it defines a step size or the like, by which facts fit together. That is better left a fact."""
        name = next((name for name, group in self.glossary.clauses.items() if list(group) == [clause]), None)
        if name is None or name in self.goal.free or len(quantifiers(clause)[0]) != 1:
            return False
        divisors = [part.args[1] for each in facts for part in subterms(each.claim) if part.op == "/"]
        is_a_rate = name in names_in(divisors) and all(part.op != "sum" for part in subterms(clause))
        if not is_a_rate and sequences_in(clause) != {name}:
            return False
        return sum(name in each.claim.free for each in facts) > 1

    def _new_definitions(self, facts: Iterable[Theorem], unfolded: Collection[str]) -> Iterator[Theorem]:
        """The steps that give a bare name of the goal another formula, as `best = sum(...)` may. They are rules."""
        bare = set(self._opaque([], [])).difference(unfolded)
        for known in facts:
            equation = quantifiers(known.claim)[1]
            if equation.op == "=" and known.claim not in self.glossary.hypotheses:
                name = equation.args[0].name
                if name in bare and name not in equation.args[1].free:
                    yield known

    def neighbours(self) -> Iterator[View]:
        """The least view by itself, with every fact about its names, and with one more layer of definitions."""
        if self._least:
            facts, unfolded = self._least
            deeper = self.view(facts, [*unfolded, *self._opaque(facts, unfolded)])
            views = (self.view(facts, unfolded), self._around(facts, unfolded), deeper)
            yield from (view for view in views if view not in self.likeliest())

    def wider(self) -> Iterator[View]:
        """All the facts, with the least view's definitions or the goal's own; and all that the goal is defined from."""
        for unfolded in [*(self._least or ())[1:], self._opaque([], [])]:
            if self._follows(self._relevant, unfolded) is not False:
                yield self.view(self._relevant, unfolded, all_domains=True)
        yield self._around([], self.glossary.closure(self.goal.free))

    def _around(self, facts: Collection[Theorem], unfolded: Collection[str]) -> View:
        return self.view(within_names(self._relevant, self._names(facts, unfolded)), unfolded, all_domains=True)

    # Names

    def _clauses(self, unfolded: Collection[str]) -> tuple[Term, ...]:
        return tuple(clause for name, group in self.glossary.clauses.items() if name in unfolded for clause in group)

    def _names(self, facts: Iterable[Theorem], unfolded: Collection[str]) -> frozenset[str]:
        return names_in([self.goal, *[each.claim for each in facts], *self._clauses(unfolded)]) | self.parameters

    def _opaque(self, facts: Iterable[Theorem], unfolded: Collection[str]) -> list[str]:
        """The defined names that are in sight and not unfolded."""
        names = names_in([self.goal, *[each.claim for each in facts], *self._clauses(unfolded)])
        return [name for name in self.glossary.clauses if name in names and name not in unfolded]

    def _in_use(self, facts: Sequence[Theorem], unfolded: Sequence[str]) -> list[str]:
        """Those of the unfolded names that the goal or a fact leads to."""
        reached: list[str] = []
        while new := [name for name in self._opaque(facts, reached) if name in unfolded]:
            reached += new
        return [name for name in unfolded if name in reached]

    def _unused_about(self, names: frozenset[str]) -> list[Theorem]:
        """The unused steps that are mostly about these names."""

        def is_about(step: Theorem) -> bool:
            own = step.claim.free - self.parameters
            return 2 * len(own & names) >= len(own) if own else not step.claim.free.isdisjoint(self.goal.free)

        return [
            step for each in self._unused() for step in separated(each) if step in self._relevant and is_about(step)
        ]

    @cached_property
    def _relevant(self) -> list[Theorem]:
        """The facts that share most with the goal and with the facts before them; of equals, the latest first."""
        left: list[Theorem] = self.others[::-1]
        chosen: list[Theorem] = []
        names, below = set(self.goal.free), self.glossary.closure(self.goal.free)

        def nearness(known: Theorem) -> float:
            own = known.claim.free - self.parameters or known.claim.free
            return (len(own & names) + len(own & below) / 2) / (len(own) + 1)

        while left and len(chosen) < LIMITS.abstracted_facts:
            chosen.append(max(left, key=nearness))
            left.remove(chosen[-1])
            names |= chosen[-1].claim.free
        return chosen

    # The least view

    def _follows(self, facts: Sequence[Theorem], unfolded: Sequence[str], thorough: bool = False) -> bool | None:
        """False if samples show that the goal does not follow from these. None if they cannot be sampled."""
        plain = [each.claim for each in within_names(self.plain, self._names(facts, unfolded))]
        declared = self.glossary.declared.intersection(unfolded)
        stated = (*self._clauses(set(unfolded) - declared), *[each.claim for each in reversed(facts)])

        def guess(plain: Iterable[Term]) -> bool | None:
            statement = Statement(self.goal, (*plain, *stated), self._clauses(declared))
            for closely in (False, True) if thorough else (False,):
                if (statement, closely) not in self._guesses:
                    self.session.tick(LIMITS.sampling_work)
                    self._guesses[statement, closely] = seems_to_follow(statement, closely)
                if self._guesses[statement, closely] is False:
                    return False
                if self._guesses[statement, False] is None:
                    return None
            return True

        if (verdict := guess(plain)) is not None:
            return verdict
        # An equation among the facts may leave the sampler no room to meet a total or a bound as well.
        signs = [claim for claim in plain if claim in self.glossary.hypotheses or is_a_sign(claim)]
        return guess(signs) or None

    @cached_property
    def _least(self) -> tuple[list[Theorem], list[str]] | None:
        """Random points may miss that a fact is needed. A descent seldom does, but is dear, so it comes second."""
        least = self._narrowed(self._follows)
        if least is None or self._follows(*least, thorough=True) is not False:
            return least
        return self._narrowed(partial(self._follows, thorough=True)) or least

    def _narrowed(self, follows: _Guess) -> tuple[list[Theorem], list[str]] | None:
        """Facts and definitions from which the goal seems to follow, and of which none seems idle.

        An author's steps are meant to be used. So definitions are added last, layer by layer, and dropped first.
        """
        if follows([], []):
            return [], []
        steps = self._unused_about(self._names([], self._opaque([], [])))
        mentions = Counter(name for claim in (self.goal, *[step.claim for step in steps]) for name in claim.free)
        unmatched = [name for name in self._opaque(steps, []) if mentions[name] == 1]  # nothing else can remove these
        facts, unfolded = self._relevant, list[str]()
        rates = [name for name, (clause, *_) in self.glossary.clauses.items() if self._is_common_to(facts, clause)]
        unmatched += [name for name in self._opaque(facts, unmatched) if name in rates]
        while not (verdict := follows(facts, unfolded)):
            if verdict is None and facts and set(unmatched) <= set(unfolded):
                facts = self._less_awkward(facts, unfolded)
                continue
            layers = (unmatched, self._opaque([], []), self._opaque(facts, unfolded))
            layer = next(filter(None, [[name for name in names if name not in unfolded] for names in layers]), None)
            if layer is None:
                return None
            facts, unfolded = self._relevant, unfolded + layer
        for name in sorted(unfolded, key=lambda name: (name in unmatched, -len(self.glossary.closure([name])))):
            fewer = self._in_use(facts, [other for other in unfolded if other != name])
            if name in unfolded and follows(facts, fewer):
                unfolded = fewer
        # A fact that has served already may give the goal too, but by a longer way than the step that it led to.
        unused = {step for each in self._unused() for step in separated(each)}
        order = sorted(facts, key=lambda known: (known in unused, known in self._derived, -facts.index(known)))
        halves = [order[: (len(facts) + 1) // 2]] if len(facts) > LIMITS.few_facts else []
        for dropped in [*halves, *[[known] for known in order]]:
            others = [each for each in facts if each not in dropped]
            if others != facts and follows(others, self._in_use(others, unfolded)):
                facts, unfolded = others, self._in_use(others, unfolded)
        return facts, unfolded

    def _less_awkward(self, facts: list[Theorem], unfolded: Sequence[str]) -> list[Theorem]:
        """The facts without one that keeps them from being sampled, or else the nearer half."""
        equations_last = sorted(facts, key=lambda each: quantifiers(each.claim)[1].op == "=")
        for known in reversed(equations_last[-LIMITS.few_facts :]):
            others = [each for each in facts if each is not known]
            if self._follows(others, unfolded) is not None:
                return others
        return facts[: len(facts) // 2]
