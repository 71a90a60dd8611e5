"""An induction on a letter of the writer's own, in one form however it was worded.

Each line of its step is claimed for every value of the letter, under the hypothesis. People leave both unsaid.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from regretproof.language.latex import phrases
from regretproof.logic.ranges import shift_of, with_plain_shifts
from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    BINDERS,
    ONE,
    RELATIONS,
    Term,
    app,
    conjunction,
    conjuncts,
    implies,
    num,
    subterms,
    transform,
    var,
)
from regretproof.prover.derivation.steps import Chain, Step, WrittenInduction

_MAX_BASE = 2  # the largest value at which an induction is taken to start
_HAS_A_HYPOTHESIS = re.compile(rf"{phrases.INDUCTION.pattern}|\b(holds|true|claim|statement) for\b", re.I)


def with_inductions(chains: list[Chain], problem: Statement, text: str) -> list[Chain]:
    """After the lines of each step come two that are not written: what they add up to, and the statement."""
    if not _HAS_A_HYPOTHESIS.search(text) or problem.claim.op not in RELATIONS or not (horizon := _horizon(problem)):
        return chains
    reader = _InductionReader(problem, horizon, text)
    chains = [_with_base_supposed(chain, horizon) for chain in chains]
    starts = sorted({0, *reader.places_of_statements(chains)})
    return [each for start, end in pairwise([*starts, len(chains)]) for each in reader.read(chains[start:end])]


def _horizon(problem: Statement) -> Term | None:
    """The one integer that counts the goal's rounds or terms, or else those of the givens."""
    for formulas in ([problem.claim], problem.formulas):
        parts, names = list(subterms(*formulas)), conjunction(formulas).free
        places = [part.last for part in parts if part.op in BINDERS]
        places += [index for part in parts if part.name for index in part.indices]
        if found := {each for each in subterms(*places) if each.op == "var" and each.name in names}:
            return found.pop() if len(found) == 1 else None
    return None


def _with_base_supposed(chain: Chain, horizon: Term) -> Chain:
    """In "$T = 1$ is the first given" the equation names a case."""
    step, formula = chain.steps[0], chain.conclusion
    is_a_case = len(chain.steps) == 1 and formula and formula.op == "=" and formula.args[0] is horizon
    if formula and is_a_case and step.kind == "claim" and not formula.args[1].free:
        return Chain((replace(step, kind="assumption"),))
    return chain


def _counting(term: Term, letter: Term) -> Term:
    return transform(term, lambda part: letter if part.op == "var" and part.name == letter.name else part)


def _parts(formula: Term, letter: Term) -> tuple[list[Term], Term]:
    """What it supposes of the letter, and the rest, with the letter free."""
    if formula.op == "forall" and formula.index.name == letter.name:
        return _parts(formula.body, letter)
    if formula.op != "implies":
        return [], _counting(formula, letter)
    conditions = [_counting(each, letter) for each in conjuncts(formula.args[0])]
    inner, rest = _parts(formula.args[1], letter)
    about = [each for each in conditions if letter.name in each.free]
    return [*about, *inner], implies(conjunction(each for each in conditions if each not in about), rest)


def _shifts(step: Step, letter: Term) -> bool:
    claim = _parts(step.formula, letter)[1] if step.formula and step.kind == "claim" else None
    return bool(claim and letter.name in claim.free and not {letter + 1, letter - 1}.isdisjoint(subterms(claim)))


def _shifted_letters(chains: Sequence[Chain], names: Collection[str]) -> list[Term]:
    """Those that the problem lacks and the lines move by one, the commonest first."""
    steps = [step for chain in chains for step in chain.steps]
    spelled = {part.name for step in steps if step.formula for part in subterms(step.formula) if part.op == "var"}
    letters = [var(name, integer=True) for name in sorted(spelled) if name not in names]
    counts = {letter: sum(_shifts(step, letter) for step in steps) for letter in letters}
    return sorted(filter(counts.get, letters), key=lambda letter: -counts[letter])


def _entries(formula: Term) -> set[Term]:
    """Its entries and sums, which show at which round it stands."""
    parts = subterms(with_plain_shifts(formula))
    return {_unnamed(part) for part in parts if part.op in BINDERS or (part.name and part.indices)}


def _unnamed(part: Term) -> Term:
    """A sum is known by its end."""
    return app("floor", part.last) if part.op in BINDERS else part


def _for_all_points(claim: Term, names: Collection[str]) -> Term:
    """The hypothesis holds for every comparator, and not only for the one at hand."""
    if claim.op == "implies" and claim.args[0].op == "member" and (point := claim.args[0].args[0]).name:
        return claim if point.name in names else app("all", point, claim.args[0].args[1], claim.args[1])
    return claim


class _InductionReader:
    def __init__(self, problem: Statement, horizon: Term, text: str) -> None:
        self._goal, self._horizon, self._text = problem.claim, horizon, text
        self._names = frozenset[str]().union(*[each.free for each in problem.formulas])
        named = phrases.INDUCTION.search(text)
        self._named_on = text.count("\n", 0, named.start()) + 1 if named else -1  # the line

    def places_of_statements(self, chains: Sequence[Chain]) -> list[int]:
        """Of the announced claims about a counter, and of one that follows the word "induction" closely."""
        lone = [(place, chain, k) for place, chain in enumerate(chains[:-1]) if (k := self._counter_of(chain))]
        if announced := [place for place, chain, _ in lone if chain.announced]:
            return announced
        near = [each for each in lone if each[1].steps[0].line - self._named_on in (0, 1)]
        return [place for place, chain, counter in near[:1] if not _shifts(chain.steps[0], counter)]

    def _counter_of(self, chain: Chain) -> Term | None:
        """The one letter of its own at whose rounds or terms a lone claim stands."""
        step, *others = chain.steps
        if others or step.kind != "claim" or step.formula is None or step.worded:
            return None
        claim = step.formula.body if step.formula.op == "forall" else step.formula
        places = {name for part in _entries(claim) for index in part.indices or part.args for name in index.free}
        letters = (places & claim.free) - self._names
        return var(min(letters), integer=True) if len(letters) == 1 else None

    def read(self, section: list[Chain]) -> list[Chain]:
        """It starts with its statement, if it has one."""
        counter = self._counter_of(section[0]) if 0 in self.places_of_statements(section) else None
        stated = section[0].conclusion if counter else None
        proof = [chain for chain in section[bool(counter) :] if not chain.announced]
        for letter in _shifted_letters(proof, self._names):
            shifted = [chain for chain in proof if any(_shifts(step, letter) for step in chain.steps)]
            lines = proof[proof.index(shifted[0]) : proof.index(shifted[-1]) + 1]
            if counter and stated:
                claim = _for_all_points(_parts(stated, counter)[1].replacing(counter, letter), self._names)
            else:
                claim = self._unstated_claim(letter, lines)
            if found := self._induction(letter, claim, lines, stated, section[0].steps[0].line):
                return _rewritten(section, lines, found, has_statement=bool(counter))
        return section

    def _unstated_claim(self, letter: Term, lines: Sequence[Chain]) -> Term:
        """What is shown for each value of the letter: its hypothesis, or else the goal."""
        parts = [_parts(step.formula, letter) for chain in lines for step in chain.steps if step.formula]
        supposed = {each for conditions, _ in parts for each in conditions if _entries(each) and each.op != "="}
        if len(supposed) != 1:
            return self._goal.replacing(self._horizon, letter)
        (hypothesis,) = supposed
        is_one_back = letter + 1 not in subterms(*[claim for _, claim in parts])
        return with_plain_shifts(hypothesis.replacing(letter, letter + 1)) if is_one_back else hypothesis

    def _induction(
        self, letter: Term, claim: Term, lines: Sequence[Chain], stated: Term | None, first_line: int
    ) -> WrittenInduction | None:
        def entries_at(value: Term) -> set[Term]:
            return _entries(claim.replacing(letter, value))

        claims = [_parts(step.formula, letter)[1] for chain in lines for step in chain.steps if step.formula]
        written, here = _entries(conjunction(claims)), entries_at(letter)
        goes_up = not written.isdisjoint(entries_at(letter + 1) - here)
        if claim.free - self._names != {letter.name} or not (goes_up or written & (here - entries_at(letter - 1))):
            return None
        first, last = stated.ends if stated and stated.op == "forall" else (ONE, self._horizon)
        ends = [last] if shift_of(last)[1] >= 0 else []
        last = max(
            [*ends, self._horizon, self._horizon + 1], key=lambda end: len(entries_at(end) & _entries(self._goal))
        )
        return WrittenInduction(app("forall", letter, self._base(letter, first_line) or first, last, claim), goes_up)

    def _base(self, letter: Term, first_line: int) -> Term | None:
        counters, rest = f"{letter.name}|{self._horizon.name}", self._text.split("\n", first_line - 1)[-1]
        said = re.search(rf"(?<![\w{{_])(?:{counters}) ?= ?([0-{_MAX_BASE}])(?![\d.]\d|\w)", rest)
        return num(int(said[1])) if said else None


def _rewritten(
    section: list[Chain], lines: Sequence[Chain], induction: WrittenInduction, has_statement: bool
) -> list[Chain]:
    chains = [_in_the_step(each, induction) if each in lines else _outside(each, induction) for each in section]
    if has_statement:
        statement = replace(chains[0].steps[0], formula=induction.statement, induction=induction)
        chains[0] = Chain((statement,), induction.statement, announced=True)
    start, end = section.index(lines[0]), section.index(lines[-1]) + 1
    written = [
        each for chain in chains[start:end] for each in (*[step.formula for step in chain.steps], chain.conclusion)
    ]
    whole, last = replace(induction, lines=tuple(filter(None, written))), chains[end - 1].steps[-1]
    unwritten = [
        Step(last.line, last.column, "", formula, worded=True, is_guess=True, order=last.order, induction=whole)
        for formula in (induction.in_its_step(induction.target), induction.statement)
    ]
    return [*chains[:end], *[Chain((step,), step.formula) for step in unwritten], *chains[end:]]


def _without_namings(step: Step, letter: Term) -> Step:
    """A supposition such as `T = k` only says which letter is used."""
    return replace(step, assumptions=tuple(each for each in step.assumptions if letter.name not in each.free))


def _in_the_step(chain: Chain, induction: WrittenInduction) -> Chain:
    """A line holds if it does as it was first read."""
    letter = induction.letter

    def under_the_hypothesis(formula: Term) -> Term:
        conditions, claim = _parts(formula, letter)
        cases = [each for each in conditions if _entries(each)]
        return induction.in_its_step(claim, cases) if letter.name in claim.free else formula

    def changed(step: Step) -> Step:
        if step.kind != "claim" or not step.formula or (formula := under_the_hypothesis(step.formula)) is step.formula:
            return step
        others = (*map(under_the_hypothesis, step.fallbacks), step.formula)
        fallbacks = tuple(each for each in others if each is not formula)
        return replace(
            step, formula=formula, fallbacks=fallbacks, narrowings=(step.formula,), outside=None, induction=induction
        )

    steps = tuple(changed(_without_namings(step, letter)) for step in chain.steps)
    return replace(chain, steps=steps, conclusion=chain.conclusion and under_the_hypothesis(chain.conclusion))


def _outside(chain: Chain, induction: WrittenInduction) -> Chain:
    """Where the statement is said again, it is meant for the values that the induction covers."""
    steps = tuple(_without_namings(step, induction.letter) for step in chain.steps)
    said = _parts(chain.conclusion, induction.letter)[1] if chain.conclusion else None
    if len(steps) == 1 and said is induction.statement.body:
        return replace(chain, steps=(replace(steps[0], formula=induction.statement),), conclusion=induction.statement)
    return replace(chain, steps=steps)
