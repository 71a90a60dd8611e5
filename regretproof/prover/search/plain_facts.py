"""The plain facts that no author states: signs, simple bounds, and that a normalised vector sums to 1.

Samples propose each fact, and the kernel proves it from the givens. For a recurrence the proposals are proved together,
by one induction, from which any that fails is dropped, as in the Houdini method for loop invariants.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from regretproof.logic.normal import normal
from regretproof.logic.terms import (
    BINDERS,
    INEQUALITIES,
    ONE,
    RELATIONS,
    ZERO,
    Range,
    Term,
    app,
    ascending,
    conjunction,
    conjuncts,
    quantified,
    quantifiers,
    substitute,
    subterms,
    within,
)
from regretproof.prover.kernel.definitions import head
from regretproof.prover.kernel.rules import Theorem, apply, assume, deduce, discharge, induction, specialise
from regretproof.prover.relevance import glossary_of, names_in
from regretproof.prover.search.algebra import TOTALS, body_at, is_ground, literal, sequences_in
from regretproof.prover.search.derived_rules import hence, right
from regretproof.prover.search.engine.assumptions import knowing
from regretproof.prover.search.engine.context import Context, separated
from regretproof.prover.search.engine.goals import prove
from regretproof.prover.search.engine.session import PauseError
from regretproof.prover.search.engine.tactics import DEAD_ENDS
from regretproof.prover.search.folding import folded, without_root
from regretproof.prover.search.limits import LIMITS
from regretproof.prover.search.standard_facts import about, fact
from regretproof.prover.search.views import assumed_once, fixes_a_sum, is_a_sign, is_plain, parameters_of, within_names

Ladder = list[Term]  # proposals, each weaker than the one before


@dataclass(frozen=True)
class _Entries:
    """Entries of one name: `entry` for every index in `ranges`."""

    ranges: tuple[Range, ...]
    entry: Term

    def each(self, formula: Term) -> Term:
        return quantified(self.ranges, formula)


def _round_variable(clause: Term) -> Term | None:
    """The variable in the first index that a clause sets."""
    left = head(clause)
    owners = [v for v, _, _ in quantifiers(clause)[0] if left.args and literal(left.args[0] - v) is not None]
    return owners[0] if owners else None


def _in_round(clause: Term, t: Term, index: Term) -> Term:
    """The clause for the entries with this first index alone. `t` is its round variable."""
    ranges, equation = quantifiers(clause)
    rest = quantified([bounds for bounds in ranges if bounds[0] is not t], equation)
    return substitute(rest, {t.name: normal(index - head(clause).args[0] + t)})


def _entries(clause: Term) -> _Entries:
    ranges, equation = quantifiers(clause)
    return _Entries(tuple(ranges), equation.args[0].with_args(map(normal, equation.args[0].args)))


@dataclass(frozen=True)
class _Recurrence:
    """A name that has some first entries, and a clause for the later ones."""

    clause: Term
    t: Term
    first: Term  # the lowest first index
    depth: int  # how many first entries it has
    rounds: Term

    @property
    def name(self) -> str:
        return head(self.clause).name

    def at(self, index: Term) -> Term:
        return _in_round(self.clause, self.t, index)


_Key = tuple[_Recurrence, int]  # a name, and which of its ladders
_Proposals = dict[_Key, Term]  # for the round r


def _recurrence(clauses: Sequence[Term]) -> _Recurrence | None:
    starts = [clause for clause in clauses if head(clause).args and literal(head(clause).args[0]) is not None]
    for clause in clauses:
        if starts and (t := _round_variable(clause)):
            low, high = next(ends for v, *ends in quantifiers(clause)[0] if v is t)
            first = normal(substitute(head(clause).args[0], {t.name: low}) - len(starts))
            if not first.free:
                return _Recurrence(clause, t, first, len(starts), normal(high - low + 1))
    return None


class PlainFacts:
    """The plain facts of one statement. Each is sought when a goal first needs its name, and then kept."""

    def __init__(self) -> None:
        self.found: dict[Term, Theorem] = {}
        self.settled: set[str] = set()  # recurrences for which every proposal is proved, so more facts cannot help
        self._tried: dict[tuple[object, ...], list[Theorem]] = {}  # by the question and what was known for it

    def seek(self, blank: Context, known: Sequence[Theorem], names: Iterable[str]) -> None:
        """Find the facts about the names, and all that those are defined from. `blank` has samples and no facts."""
        session = blank.session
        outer = session.lemmas, session.budget, session.effort
        session.lemmas, session.budget, session.effort = tuple, 0, 1  # to check a lemma may take longer than all this
        try:
            if len(blank.samples):
                _Search(self, blank, known).run(names)
        finally:
            session.lemmas, session.budget, session.effort = outer

    def once(self, key: tuple[object, ...], find: Callable[[], Iterable[Theorem | None]]) -> list[Theorem]:
        if key not in self._tried:
            found: list[Theorem] = []
            with suppress(*DEAD_ENDS, RecursionError):
                found.extend(filter(None, find()))
            self._tried[key] = found
            self.found.update((theorem.claim, theorem) for theorem in found)
        return self._tried[key]


class _Search:
    def __init__(self, kept: PlainFacts, blank: Context, known: Sequence[Theorem]) -> None:
        self.kept, self.blank, self.known = kept, blank, known
        self.glossary = glossary_of(blank.statement)
        self.parameters = parameters_of(blank.statement)
        clauses = {clause for each in self.glossary.clauses.values() for clause in each}
        stated = blank.session.givens - clauses
        self.usable = [each for each in known if each.claim in stated or is_plain(each.claim)]
        self.usable = [part for each in self.usable if each.claim not in clauses for part in separated(each)]
        self.others = [each for each in known if each.claim not in clauses]
        self.done: set[str] = set()

    def run(self, names: Iterable[str]) -> None:
        self._filled_ranges()
        for stated in self.usable:
            if is_plain(stated.claim):
                self.kept.once(("both sides", stated), partial(_on_both_sides, self.blank, stated))
        wanted = self.glossary.closure(names)
        for name in self.glossary.clauses:
            if name in wanted:
                with suppress(*DEAD_ENDS):  # an equation among the hypotheses may have any shape
                    self._name(name)
                    self._folded(name)
                    self._first_value(name)
                    self._above_a_term(name)
        for stated in self.usable:
            if fixes_a_sum(stated.claim) and is_plain(stated.claim):
                self._shares([stated, *[each for each in self._facts(stated.claim.free) if is_a_sign(each.claim)]])

    def _facts(self, names: frozenset[str], excluded: Iterable[str] = ()) -> tuple[Theorem, ...]:
        """What is known of these names alone."""
        pool = {each.claim: each for each in [*self.usable, *self.kept.found.values()]}.values()
        return tuple(within_names(pool, (names | self.parameters).difference(excluded)))

    def _context(self, outer: Context, facts: Sequence[Theorem], clauses: Sequence[Term]) -> Context:
        def build() -> Context:
            equations = [assume(clause) for clause in clauses]
            return knowing(outer, [*facts, *equations], [*equations, *[f for f in facts if fixes_a_sum(f.claim)]])

        return outer.keep(("plain", *facts, *clauses), build)

    @contextmanager
    def _briefly(self) -> Iterator[None]:
        session = self.blank.session
        session.pause_at = session.work + LIMITS.plain_fact_work
        try:
            with suppress(PauseError, *DEAD_ENDS):
                yield
        finally:
            session.pause_at = math.inf

    def _quickly(self, ctx: Context, goal: Term) -> Theorem | None:
        with self._briefly():
            for budget in range(LIMITS.plain_fact_budget + 1):
                if theorem := prove(ctx, goal, budget):
                    return theorem
        return None

    # What the samples propose

    def _ladders(self, ctx: Context, entries: _Entries) -> list[Ladder]:
        """The sign of the entries, their total, and their best simple bound on each side."""
        entry = entries.entry

        def holds(op: str, bound: Term) -> bool:
            return ctx.allows(entries.each(app(op, entry, bound)))

        signs = [op for op in (">", ">=") if holds(op, ZERO)] or [op for op in ("<", "<=") if holds(op, ZERO)]
        ladders = [[entries.each(app(op, entry, 0)) for op in signs]]
        totals = list(filter(ctx.allows, _totals(entries)))
        if totals:
            return [*ladders, totals[:1]]
        for op, side in ((">=", 1), ("<=", -1)):
            bounds = [bound for bound in self._simple_bounds(entry.name) if holds(op, bound)]
            sizes = {bound: side * float(np.nansum(ctx.samples.values(bound))) for bound in bounds}
            best = max(bounds, key=sizes.__getitem__, default=ZERO)
            if best is not ZERO:
                ladders.append([entries.each(app(op, entry, best))])
        return ladders

    def _simple_bounds(self, name: str) -> list[Term]:
        """0, 1 and -1; what bounds the inputs that the name is made from; and what it is clipped to."""
        below = self.glossary.closure([name])
        claims = [each.claim for each in self.usable if is_plain(each.claim) and sequences_in(each.claim) & below]
        bounds = [side for part in subterms(*claims) if part.op in RELATIONS for side in part.args]
        for part in subterms(*self.glossary.clauses[name]):
            bounds += part.args if part.op in ("max", "min") else part.ends if part.op in ("argmax", "argmin") else ()
        simple = [normal(bound) for bound in bounds if bound.free <= self.parameters]
        return list(dict.fromkeys([ZERO, ONE, normal(-ONE), *simple]))

    # Names that are defined outright

    def _name(self, name: str) -> None:
        if name in self.done or name not in self.glossary.clauses:
            return
        cycle = self.glossary.cycle(name)
        members = cycle or [name]
        self.done.update(members)
        for member in members:
            for read in sorted(self.glossary.reads[member]):
                self._name(read)
        states = list(filter(None, [_recurrence(self.glossary.clauses[member]) for member in cycle]))
        if states and states[0].name not in self.kept.settled:
            facts = self._facts(names_in(c for member in cycle for c in self.glossary.clauses[member]), cycle)
            self.kept.once(("induction", *cycle, *facts), partial(self._by_induction, states, cycle, facts))
        others = self._in_order(set(members) - {state.name for state in states})
        # Without a first entry to start from, one name of a cycle must have its sign from its form alone.
        for member in others * (2 if cycle and not states else 1):
            for clause in self.glossary.clauses[member]:
                self._outright(clause)

    def _in_order(self, names: set[str]) -> list[str]:
        """Each after those that it reads, as far as may be."""
        left, order = [name for name in self.glossary.clauses if name in names], []
        while left:
            order.append(min(left, key=lambda name: len(self.glossary.reads[name].intersection(left))))
            left.remove(order[-1])
        return order

    def _outright(self, clause: Term) -> None:
        entries = _entries(clause)
        listed = self.kept.once(("values", clause), partial(_listed_values, self.blank, clause))

        def attempt(goal: Term) -> Theorem | None:
            if listed and not fixes_a_sum(goal):
                return self._from(listed, [], goal)
            clauses = self._unfolded_for(goal, clause)
            return self._from(self._facts(names_in(clauses), [entries.entry.name]), clauses, goal)

        self._shares(_strongest(self._ladders(self.blank, entries), attempt))

    def _from(self, facts: Sequence[Theorem], clauses: Sequence[Term], goal: Term) -> Theorem | None:
        """A goal that has failed is tried again only with other facts."""
        if goal not in self.kept.found:
            self.kept.once((goal, *facts), lambda: [self._quickly(self._context(self.blank, facts, clauses), goal)])
        return self.kept.found.get(goal)

    def _unfolded_for(self, goal: Term, clause: Term) -> list[Term]:
        """The clause; and for a total, the sums that it divides by."""
        if not fixes_a_sum(goal):
            return [clause]
        divisors = names_in(part.args[1] for part in subterms(clause) if part.op == "/")
        read = [other for name, each in self.glossary.clauses.items() if name in divisors for other in each]
        return [clause, *[other for other in read if quantifiers(other)[1].args[1].op == "sum"]]

    def _shares(self, proved: Sequence[Theorem]) -> None:
        """Terms that sum to 1, and of which none is negative, are at most 1."""
        for total in [each for each in proved if fixes_a_sum(each.claim)]:
            signs = [each for each in proved if not fixes_a_sum(each.claim)]
            self.kept.once(("shares", total, *signs), partial(self._members, signs, total))

    def _members(self, signs: Sequence[Theorem], total: Theorem) -> Iterator[Theorem | None]:
        def bounded(ctx: Context, known: Theorem | None) -> Theorem | None:
            if known is None:
                return None
            if known.claim.op == "forall":
                return ctx.for_each(*known.claim.ends, lambda inner, i: bounded(inner, inner.instance(known, [i])))
            terms, value = known.claim.args

            def member(inner: Context, k: Term) -> Theorem | None:
                below = inner.use("sum-member", **about(terms), k=k)
                return hence(app("<=", body_at(terms, k), value), below, known) if below else None

            return ctx.for_each(*terms.ends, member)

        yield bounded(knowing(self.blank, signs), total)

    # Recurrences

    def _by_induction(self, states: list[_Recurrence], cycle: list[str], facts: Sequence[Theorem]) -> list[Theorem]:
        states = [state for state in states if state.rounds is states[0].rounds]
        first = min((state.first for state in states), key=lambda index: index.value)
        last = normal(first + states[0].rounds)
        root = self._context(self.blank, facts, [])
        whole, r = root.open(first, last)
        ladders = {
            (state, place): ladder
            for state in states
            for place, ladder in enumerate(self._ladders(whole, _entries(state.at(r + state.first - first))))
        }
        is_first_try = True
        while proposals := {key: ladder[0] for key, ladder in ladders.items() if ladder}:
            depth = {formula: state.depth for (state, _), formula in proposals.items()}
            invariant = conjunction(formula.replacing(r, r + k) for formula in depth for k in range(depth[formula]))
            rule = induction(app("forall", r, first, last, invariant))
            shown, failed = self._premises(root, rule, r, proposals, cycle)
            if not failed:
                if is_first_try:
                    self.kept.settled.update(state.name for state in states)
                return self._stated(root, apply(rule, *shown), proposals)
            is_first_try = False
            for key in failed:
                del ladders[key][0]
        return []

    def _premises(
        self, root: Context, rule: Theorem, r: Term, proposals: _Proposals, cycle: list[str]
    ) -> tuple[list[Theorem], list[_Key]]:
        """The base and the step of the induction, or else the proposals that stand in their way."""
        base, step = rule.claim.args[0].args
        starts: dict[_Key, Theorem | None] = {}
        for (state, place), formula in proposals.items():
            goal = conjunction(formula.replacing(r, step.first + k) for k in range(state.depth))
            clauses = [clause for clause in self.glossary.clauses[state.name] if clause is not state.clause]
            starts[state, place] = self._quickly(self._context(root, [], clauses), goal)
        if failed := [key for key, proof in starts.items() if proof is None]:
            return [], failed

        def one_round(inner: Context, i: Term) -> Theorem | None:
            before, after = body_at(step, i).args
            states = list(dict.fromkeys(state for state, _ in proposals))
            known, proofs = [assumed_once(part) for part in conjuncts(before)], []
            later = [state.at(i + state.depth + state.first - step.first) for state in states]
            stated = {name for name in cycle if _recurrence(self.glossary.clauses[name])}
            for (clause, _), entries in self._read_by(later, set(cycle) - stated).items():
                known += self._in_passing(inner, known, clause, entries)
            for (state, place), formula in proposals.items():
                goal = formula.replacing(r, i + state.depth)
                clauses = self._unfolded_for(goal, state.clause)
                if proof := self._quickly(self._context(inner, known, clauses), goal):
                    proofs.append(proof)
                else:
                    failed.append((state, place))
            if failed:
                return None
            theorem = hence(after, *map(assumed_once, conjuncts(before)), *proofs)
            for part in conjuncts(before):
                theorem = apply(discharge(part, theorem), assume(before))
            return discharge(before, theorem)

        each = root.for_each(*step.ends, one_round)
        return ([hence(base, *filter(None, starts.values())), each] if each else []), failed

    def _read_by(self, clauses: Iterable[Term], names: set[str]) -> dict[tuple[Term, Term], _Entries]:
        """The entries of these names that one round works out, each after those that it reads, by clause and index."""
        found: dict[tuple[Term, Term], _Entries] = {}
        for reader in clauses:
            for entry in subterms(quantifiers(reader)[1].args[1]):
                if entry.name in names and entry.args and entry.args[0].free <= reader.free:
                    clause, index = self.glossary.clauses[entry.name][-1], normal(entry.args[0])
                    if t := _round_variable(clause):
                        own = _in_round(clause, t, index)
                        found |= self._read_by([own], names - {entry.name})
                        found[clause, index] = _entries(own)
        return found

    def _in_passing(self, ctx: Context, known: Sequence[Theorem], clause: Term, entries: _Entries) -> list[Theorem]:
        """The plain facts of a name within one round, from what is known at the round's start."""

        def attempt(goal: Term) -> Theorem | None:
            clauses = self._unfolded_for(goal, clause)
            near = within_names(known, names_in(clauses) | self.parameters | entries.entry.free)
            informed = self._context(ctx, near, clauses)
            return informed.keep(("plain fact", goal), partial(self._quickly, informed, goal))

        return _strongest(self._ladders(ctx, entries), attempt)

    def _stated(self, root: Context, each: Theorem, proposals: _Proposals) -> list[Theorem]:
        """The parts of the invariant, one by one."""
        r, first, last = each.claim.range

        def part(goal: Term, inner: Context, i: Term) -> Theorem | None:
            known = inner.instance(each, [i])
            return hence(goal.replacing(r, i), known) if known else None

        found: dict[_Recurrence, list[Theorem]] = {}
        for (state, _), formula in proposals.items():
            for k in range(state.depth):
                if proof := root.for_each(first, last, partial(part, formula.replacing(r, normal(r + k)))):
                    found.setdefault(state, []).append(proof)
        for proved in found.values():
            self._shares(proved)
        return [theorem for proved in found.values() for theorem in proved]

    # Facts that need no definition

    def _filled_ranges(self) -> None:
        """That a range is not empty, where a hypothesis could not hold if it were."""
        statement = self.blank.statement
        binders = [part for part in subterms(*statement.hypotheses, *statement.definitions) if part.op in BINDERS]
        stated = [each for each in self.usable if each.claim in self.blank.session.givens]
        for first, last in dict.fromkeys(part.ends for part in binders):
            goal = app("<=", first, last)
            if goal.free and goal.free <= self.parameters and self.blank.allows(goal):
                self.kept.once((goal,), partial(_filled, goal, stated))

    def _first_value(self, name: str) -> None:
        """What a potential starts from, as in `W[0] = N`, if no input but a parameter bears on that."""
        clause, *others = self.glossary.clauses[name]
        t, names = _round_variable(clause), self.glossary.closure([name])
        # Unfolded, a total that is fed by the choices which it steers would grow without end.
        cycles = [self.glossary.cycle(other) for other in names if other in self.glossary.clauses]
        fed = [cycle for cycle in cycles if not any(_recurrence(self.glossary.clauses[each]) for each in cycle)]
        unfolded = names.difference(*fed) | {name}
        clauses = [each for other, group in self.glossary.clauses.items() if other in unfolded for each in group]
        first = next((low for index, low, _ in quantifiers(clause)[0] if index is t), None)
        if others or t is None or first is None or first.free or not any(map(_has_a_start, clauses)):
            return

        def value(ctx: Context, formula: Term) -> Theorem | None:
            if formula.op == "forall":
                return ctx.for_each(*formula.ends, lambda inner, i: value(inner, body_at(formula, i)))
            equation = ctx.simplify(normal(formula.args[0]))
            return equation if right(equation).free <= self.parameters else None

        def find() -> Iterator[Theorem | None]:
            ctx = self._context(self.blank, self._facts(names, self.glossary.clauses), clauses)
            with self._briefly():
                yield value(ctx, _in_round(clause, t, head(clause).args[0].replacing(t, first)))

        self.kept.once(("first value", name), find)

    def _above_a_term(self, name: str) -> None:
        """A total weight is at least the weight of the expert k whom the theorem singles out."""
        statement = self.blank.statement
        stated = (statement.claim, *statement.hypotheses, *statement.definitions)
        for clause in self.glossary.clauses[name]:
            ranges, equation = quantifiers(clause)
            left, total = equation.args
            entries = [part for part in subterms(*stated) if part.op == "at"]
            singled_out = [k for entry in entries for k in entry.args if k.op == "var" and k.name in self.parameters]
            for k in dict.fromkeys(singled_out) if total.op == "sum" else ():
                goal = quantified(ranges, app(">=", left, body_at(total, k)))
                if k.name not in clause.free and self.blank.allows(app("and", within(k, *total.ends), goal)):
                    self._from(self._facts(clause.free, [name]), [clause], goal)

    def _folded(self, name: str) -> None:
        """A fact that spells out the name's definition, with the name in its place."""
        for clause in self.glossary.clauses[name]:
            if goal := without_root(clause):
                self._from(self._facts(clause.free, [name]), [clause], goal)
            for known in self.others:
                if goal := folded(known.claim, clause):
                    self._from([known, *self._facts(frozenset())], [clause], goal)


def _strongest(ladders: Iterable[Ladder], attempt: Callable[[Term], Theorem | None]) -> list[Theorem]:
    """The first proposal of each ladder that is proved."""
    proofs = [next(filter(None, map(attempt, ladder)), None) for ladder in ladders]
    return [proof for proof in proofs if proof]


def _on_both_sides(blank: Context, known: Theorem) -> Iterator[Theorem | None]:
    """`abs(g[t]) <= G` as `-G <= g[t] <= G`, which is the form that lemmas ask for."""
    ranges, body = quantifiers(known.claim)
    if not ranges or body.op not in INEQUALITIES or ascending(body)[0].op != "abs":
        return
    size, bound = ascending(body)
    op = "<" if body.op in ("<", ">") else "<="

    def both(ctx: Context, each: Theorem | None) -> Theorem | None:
        if each is None:
            return None
        if each.claim.op == "forall":
            return ctx.for_each(*each.claim.ends, lambda inner, i: both(inner, inner.instance(each, [i])))
        entry = ascending(each.claim)[0].args[0]
        return hence(app("and", app(op, -bound, entry), app(op, entry, bound)), each)

    if size.args[0].op == "at":
        yield both(blank, known)


def _listed_values(blank: Context, clause: Term) -> Iterator[Theorem | None]:
    """That an indicator is 0 or 1, whatever its condition says."""

    def listed(ctx: Context, each: Theorem | None) -> Theorem | None:
        if each is None:
            return None
        if each.claim.op == "forall":
            return ctx.for_each(*each.claim.ends, lambda inner, i: listed(inner, inner.instance(each, [i])))
        return deduce(app("in", each.claim.args[0], *sorted(value.args[1:], key=lambda number: number.value)), [each])

    value = quantifiers(clause)[1].args[1]
    if value.op == "if" and all(branch.op == "num" for branch in value.args[1:]):
        yield listed(blank, assume(clause))


def _has_a_start(clause: Term) -> bool:
    """Whether it sets a first entry, or is a total over the rounds so far."""
    t, left = _round_variable(clause), head(clause)
    if t is None:
        return bool(left.args)
    return any(part.op in TOTALS and t.name in part.last.free for part in subterms(clause))


def _totals(entries: _Entries) -> Iterator[Term]:
    """That the entries sum to 1 over an index that stands alone, the last first."""
    for bounds in reversed(entries.ranges):
        others = [other for other in entries.ranges if other is not bounds]
        if bounds[0] in entries.entry.args and all(bounds[0].name not in names_in(other[1:]) for other in others):
            yield quantified(others, app("=", app("sum", *bounds, entries.entry), 1))


def _filled(goal: Term, hypotheses: Sequence[Theorem]) -> Iterator[Theorem | None]:
    sizes = [
        each for each in hypotheses if all(part.integer for part in subterms(each.claim) if part.op in ("var", "at"))
    ]
    if deduce(goal, [each for each in sizes if each.claim.op != "forall"]):
        return
    premises = []
    for known in hypotheses:
        premises.append(specialise(known, known.claim.first) if known.claim.op == "forall" else known)
        sums = [part for part in subterms(normal(premises[-1].claim)) if part.op == "sum" and is_ground(part)]
        premises += [fact("sum-empty", **about(total)) for total in sums]
    yield deduce(goal, premises, "linear", LIMITS.chain_effort)
