"""The facts that bear on a goal: known ones at the terms in sight, and laws at those. Each brings more into sight."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice, permutations, product

from regretproof.logic.terms import FORMULAS, Term, app, conjuncts, subterms
from regretproof.logic.wide_operators import NUMBER, POINT
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.wide.clauses import KnownClause, Values, part_of
from regretproof.prover.wide.knowledge import MISFITS
from regretproof.prover.wide.shapes import binds
from regretproof.prover.wide.theories.convexity.setting import ARITHMETICAL, ProofSetting, clauses_of
from regretproof.prover.wide.theories.convexity.shapes import (
    APPLICATIONS,
    NAMES,
    closed_parts,
    is_extreme,
    key,
    matched,
    origin,
)

_MOST_FACTS = 120
_MOST_POINTS = 7
_MOST_INSTANCES = 24  # of one clause, in one layer
_FEW_CLAUSES = 16  # among no more than these, each is likely to matter
_LONGEST_CHAIN = 6  # of names that are equal to terms in further names

Law = Callable[["Scene"], None]


@lru_cache(maxsize=4096)
def _triggers(clause: KnownClause, is_classed: bool) -> tuple[Term, ...]:
    """The parts of a clause that say for which values it is wanted. Only a class makes a definition worth folding."""
    if clause.defined and not is_classed:
        return (clause.defined,)
    parts = [part for part in subterms(clause.body) if not part.free.isdisjoint(clause.variables)]
    bound = {part.index.name for part in subterms(clause.body) if binds(part)}
    usable = [
        part
        for part in parts
        if part.name not in clause.variables and part.free.isdisjoint(bound - clause.body.free - {*clause.variables})
    ]
    return tuple(part for part in usable if part.op in (*NAMES, *APPLICATIONS, "fn", "sum") or is_extreme(part))


def _is_telling(term: Term) -> bool:
    """Whether two formulas that share it are likely to be about one thing."""
    return term.op in (*APPLICATIONS, "sum") or is_extreme(term)


class Scene:
    def __init__(self, setting: ProofSetting, formulas: Iterable[Term], known: Iterable[Theorem] = ()) -> None:
        self.setting = setting
        self.facts: dict[Term, Theorem] = {}
        self.over_points: list[KnownClause] = []  # at fixed indices
        self.unsquared: dict[Term, Term] = {}  # by key, the vectors whose norms are in sight other than as squares
        self._clauses = [clause for clause in setting.clauses if clause.body.op in ARITHMETICAL or _is_concrete(clause)]
        self._is_small = sum(clause.body.wide for clause in self._clauses) <= _FEW_CLAUSES
        self._terms: dict[str, dict[Term, Term]] = defaultdict(dict)  # by operator, and then by key
        self._names: set[str] = set()
        self._equal: dict[Term, Term] = {}  # from a key to a term
        self._tried: set[Hashable] = set()
        self._settings: dict[KnownClause, ProofSetting] = {}
        formulas = list(formulas)
        self._wants_sizes = any(part.op == "abs" for part in subterms(*formulas))
        for formula in formulas:
            self.notice(formula)
        for theorem in known:
            self.add(theorem)

    # What is in sight

    def notice(self, formula: Term) -> None:
        for part in closed_parts(formula):
            if part.op in (*NAMES, *APPLICATIONS, "fn") or (part.sort in POINT and (binds(part) or _is_wide(part))):
                self._terms[part.op].setdefault(key(part), part)
        self._names |= formula.free
        self.unsquared |= {key(vector): vector for vector in unsquared(formula)}

    def mentions(self, name: str) -> bool:
        return name in self._names

    def terms(self, *operators: str) -> list[Term]:
        return [term for op in operators for term in self._terms[op].values()]

    def arguments(self, function: Term) -> list[Term]:
        """The points at which the function's value or gradient is in sight."""
        uses = [term for term in self.terms("call", "grad", "subgrad") if key(term.args[0]) is key(function)]
        return _distinct(term.args[1] for term in uses if term.op != "call" or len(term.args) == 2)[:_MOST_POINTS]

    def points(self, region: Term) -> list[Term]:
        """Those that are known to lie in the region."""
        found = [arg for term in self.terms("call", "grad", "subgrad") for arg in term.args[1:] if arg.sort in POINT]
        found += [name for name in self.terms(*NAMES) if name.sort is not NUMBER or region.op != "reals" or not found]
        named = {key(term) for term in self._equal.values()}
        found += [term for term in self.terms("proj", "minimiser", "maximiser") if key(term) not in named]
        alike = _distinct((term for term in found if term.dimension is region.dimension), self.value)
        alike = [term for term in alike if region.op == "integers" or term.op != "var" or not term.integer]
        inside = list(islice((term for term in alike if self.lies_in(term, region)), _MOST_POINTS))
        return inside or ([app("proj", region, origin(region))] if region.op == "region" else [])

    def lies_in(self, point: Term, region: Term) -> bool:
        return self.setting.holds(Term("member", (point, region))) is not None

    def with_clause(self, clause: KnownClause) -> ProofSetting:
        """The setting, in which one of the scene's own clauses is known too."""
        if clause not in self._settings:
            self._settings[clause] = self.setting.knowing(clause.theorem)
        return self._settings[clause]

    def is_new(self, *marks: Hashable) -> bool:
        """True only the first time."""
        is_new = marks not in self._tried
        self._tried.add(marks)
        return is_new

    # Equations

    def value(self, term: Term, depth: int = _LONGEST_CHAIN) -> Term:
        """With names and the like replaced by what they are known to equal. This proves nothing."""
        if not self._equal or not depth or term.sort not in POINT or term.op == "num":
            return term
        if (equal := self._equal.get(key(term))) is not None:
            return self.value(equal, depth - 1)
        if term.op in NAMES or term.op in APPLICATIONS or binds(term) or term.op.startswith("E"):
            return term
        return term.with_args([self.value(arg, depth) for arg in term.args])

    def equations(self) -> list[Theorem]:
        return [theorem for claim, theorem in self.facts.items() if claim.op == "="]

    def names_of(self, term: Term) -> list[Theorem]:
        """The equations `name = term`."""
        equations = [each for each in self.equations() if each.claim.args[0].op in NAMES]
        return [each for each in equations if key(each.claim.args[1]) is key(term)]

    def _orient(self, equation: Term) -> None:
        sides = [self.value(side) for side in equation.args]
        for one, other in (sides, sides[::-1]):
            is_single = one.op in (*NAMES, *APPLICATIONS) and not one.integer
            if is_single and key(one) not in map(key, (each for each in closed_parts(other) if each.op == one.op)):
                self._equal[key(one)] = other
                return

    # Facts

    def add(self, theorem: Theorem | None, quietly: bool = False) -> None:
        """A fact that is added `quietly` brings nothing into sight."""
        if theorem is None or theorem.claim in self.facts or len(self.facts) >= _MOST_FACTS:
            return
        claim = theorem.claim
        if claim.op == "and":
            for part in conjuncts(claim):
                self.add(part_of(theorem, part), quietly)
        elif claim.op == "all":
            if self.is_new(claim):
                clauses = [each for each in clauses_of(theorem) if each.over_points]  # a finite set has no points
                self.over_points += [each for each in clauses if each.body.op in ARITHMETICAL]
        elif claim.op in ("<=", ">=") and key(claim.args[0]) is key(claim.args[1]):
            return
        elif claim.op != "exists" and (claim.op != "member" or claim.args[1].op != "region"):
            self.facts[claim] = theorem
            if claim.op == "=" and claim.args[0].op not in FORMULAS and claim.args[0].sort in POINT:
                self._orient(claim)
            if not quietly:
                self.notice(claim)
            if (
                claim.op == "<=" and claim.wide and claim.args[0].op == "abs" and _has_values(claim)
            ):  # each side can be added up
                inside, bound = claim.args[0].args[0], claim.args[1]
                for side in (inside, -inside):
                    self.add(self.setting.restated(app("<=", side, bound), theorem), quietly=True)
                if not self._wants_sizes:
                    del self.facts[claim]

    def grow(self, laws: Sequence[Law], layers: int) -> None:
        for _ in range(layers):
            before = len(self.facts), len(self.over_points)
            for step in (Scene._take_known, *laws, Scene._take_at_points):
                self.setting.knowledge.search.session.tick()
                with suppress(*MISFITS):
                    step(self)
            if before == (len(self.facts), len(self.over_points)):
                break

    def theorems(self) -> list[Theorem]:
        """The facts, with the plain ones that names link to them."""
        names = self._names.union(*[claim.free for claim in self.facts])
        near = [each for each in self.setting.plain if not each.claim.free.isdisjoint(names)]
        names = names.union(*[each.claim.free for each in near])
        return [*self.facts.values(), *[each for each in self.setting.plain if not each.claim.free.isdisjoint(names)]]

    def _take_known(self) -> None:
        for clause in self._clauses:
            if clause.variables:
                self._take_instances(clause)
            elif (clause,) not in self._tried and self._bears(clause.body):
                self.is_new(clause)
                self.add(self.setting.instance(clause, {}), quietly=not self._is_about_the_same(clause.body))

    def _bears(self, formula: Term) -> bool:
        subjects = {
            part.name for part in closed_parts(formula) if part.name and not (part.op == "var" and part.integer)
        }
        return not self._names.isdisjoint(subjects or formula.free)

    def _sees(self, term: Term) -> bool:
        return key(term) in self._terms[term.op]

    def _is_about_the_same(self, formula: Term) -> bool:
        if self._is_small or any(self._sees(side) for side in formula.args if side.sort in POINT):
            return True
        return any(self._sees(part) for part in closed_parts(formula) if _is_telling(part))

    def _take_instances(self, clause: KnownClause) -> None:
        points = {binder.index.name for binder in clause.over_points}
        indices = clause.variables.keys() - points
        if not indices and not clause.defined and not self._bears_at_any_point(clause):
            return
        for values in islice(
            self._matches(clause, set(clause.variables) if clause.defined else indices), _MOST_INSTANCES
        ):
            if not clause.defined:
                values = {name: value for name, value in values.items() if name in indices}
            if self.is_new(clause, *[(name, key(value)) for name, value in sorted(values.items())]):
                theorem = self.setting.instance(clause, values)
                is_near = theorem is not None and (bool(clause.defined) or self._is_about_the_same(theorem.claim))
                self.add(theorem, quietly=not is_near)

    def _bears_at_any_point(self, clause: KnownClause) -> bool:
        """A clause about a region alone, such as a bound on its diameter, bears on all its points."""
        functions = {part.name for part in subterms(clause.body) if part.op == "fn"}
        return not functions or not self._names.isdisjoint(clause.body.free - clause.variables.keys())

    def _matches(self, clause: KnownClause, wanted: set[str], values: Values | None = None) -> Iterator[Values]:
        """Values for the wanted variables, from as many triggers as it takes."""
        values = values or {}
        missing = (wanted & clause.body.free) - values.keys()
        if not missing:
            yield self.setting.completed(clause, values) if wanted else values
            return
        seen = set()
        for trigger in _triggers(clause, bool(clause.defined and self.setting.has_classes(clause.defined.args[0]))):
            for term in self.terms(trigger.op) if not trigger.free.isdisjoint(missing) else ():
                found = matched(trigger, term, clause.variables, values) if term.name == trigger.name else None
                if found and not missing.isdisjoint(found):
                    found = {name: value for name, value in found.items() if name in wanted}
                    if (mark := frozenset((name, key(value)) for name, value in found.items())) not in seen:
                        seen.add(mark)
                        yield from self._matches(clause, wanted, found)

    def _take_at_points(self) -> None:
        for clause in list(self.over_points):
            regions = [binder.domain for binder in clause.over_points]
            if all(region.free.isdisjoint(clause.variables) for region in regions):
                for points in islice(self._tuples_for(clause, regions), _MOST_INSTANCES):
                    self.take_at(clause, *points)

    def _tuples_for(self, clause: KnownClause, regions: list[Term]) -> Iterator[tuple[Term, ...]]:
        """A point of each region. Where they differ, the points that one call in sight has come first."""
        if len(set(regions)) == 1:
            return permutations(self.points(regions[0]), len(regions))
        names = [binder.index.name for binder in clause.over_points]
        called = (values for values in self._matches(clause, set(names)) if values.keys() >= set(names))
        return chain((tuple(map(values.__getitem__, names)) for values in called), product(*map(self.points, regions)))

    def take_at(self, clause: KnownClause, *points: Term) -> None:
        if self.is_new(clause, *map(key, points)):
            values = {binder.index.name: point for binder, point in zip(clause.over_points, points, strict=True)}
            self.add(self.setting.instance(clause, values))


@lru_cache(maxsize=4096)
def unsquared(term: Term) -> tuple[Term, ...]:
    if not term.wide or binds(term) or (term.op == "^" and term.args[0].op == "norm"):
        return ()
    return term.args if term.op == "norm" else tuple(each for arg in term.args for each in unsquared(arg))


def _has_values(claim: Term) -> bool:
    return any(part.op == "call" for part in closed_parts(claim.args[0]))


def _is_wide(term: Term) -> bool:
    return term.op in ("dot", "norm", "norm-1", "norm-inf", "E", "E-given")


def _is_concrete(clause: KnownClause) -> bool:
    """A membership that says something in numbers."""
    return clause.body.op == "member" and clause.body.args[1].op in ("simplex", "interval", "filter")


def _distinct(terms: Iterable[Term], meaning: Callable[[Term], Term] = lambda term: term) -> list[Term]:
    found: dict[Term, Term] = {}
    for term in terms:
        found.setdefault(key(meaning(term)), term)
    return list(found.values())
