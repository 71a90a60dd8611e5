"""The small changes that make a proof's false steps true: `<=` for `<` or `=`, or an index or a sign put right."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from regretproof.grading.judges.asking import ask
from regretproof.grading.judges.work import PlacedAssertion
from regretproof.grading.questions import Setting
from regretproof.logic.normal import normal
from regretproof.logic.operators import NUMBER
from regretproof.logic.statement import Statement
from regretproof.logic.terms import BINDERS, RELATIONS, Term, conjunction, implies, quantifiers
from regretproof.prover.decide import repair
from regretproof.prover.sizing.arguments import Assertion, counters

MAX_SLIPS = 2
MAX_TRIED = 60  # changes to one step
SECONDS = 3  # to prove a changed step
_WEAKER = {"<": ("<=",), ">": (">=",), "=": ("<=", ">=")}

Lines = Sequence[PlacedAssertion]


def mended(lines: Lines, false: Collection[PlacedAssertion], problem: Statement, setting: Setting) -> Iterator[Lines]:
    """The lines, changed in each way that makes all of them true, the fewest slips first. `false` are not true."""
    for slips in range(1, MAX_SLIPS + 1):
        yield from _with_slips(lines, false, problem, setting, slips)


def _with_slips(
    lines: Lines, false: Collection[PlacedAssertion], problem: Statement, setting: Setting, slips: int
) -> Iterator[Lines]:
    if not false and not slips:
        yield lines
    if not false or not slips:
        return
    brief = replace(setting, timeout=min(setting.timeout, SECONDS))

    def holds(line: PlacedAssertion) -> bool:
        claim = implies(conjunction(line.assertion.assumptions), line.assertion.formula)
        return ask(brief, claim, problem.hypotheses, problem.definitions, problem.claim).status == "proved"

    first = next(line for line in lines if line in false)
    sizes = [size for formula in (problem.claim, *problem.hypotheses) for size in counters(formula)]
    usual = islice(_changes(first, lines, list(dict.fromkeys(sizes))), MAX_TRIED)
    for changes in chain(usual, _by_the_prover(first, lines, problem, brief)):
        if holds(changes[first]) and all(holds(new) for old, new in changes.items() if old not in false):
            still_false = [changes.get(line, line) for line in false if not (line in changes and holds(changes[line]))]
            changed = [changes.get(line, line) for line in lines]
            yield from _with_slips(changed, still_false, problem, setting, slips - 1)


def _changes(
    slip: PlacedAssertion, lines: Lines, sizes: list[Term]
) -> Iterator[dict[PlacedAssertion, PlacedAssertion]]:
    """A side that is put right changes in both links of its chain."""
    ranges, body = quantifiers(slip.assertion.formula)
    if body.op not in RELATIONS:
        return
    for op in _WEAKER.get(body.op, ()) if body.args[0].sort is NUMBER else ():
        yield {slip: _with_relation(slip, Term(op, body.args))}
    if body.wide:
        return
    letters = [*[index for index, _, _ in ranges], *sizes]
    for side, other in (body.args, body.args[::-1]):
        for new in dict.fromkeys(_reindexed(side, letters)):
            if normal(new) is not normal(other):
                yield _with_side(slip, lines, side, new)


def _by_the_prover(
    slip: PlacedAssertion, lines: Lines, problem: Statement, setting: Setting
) -> Iterator[dict[PlacedAssertion, PlacedAssertion]]:
    """A sign, a square or a factor, if the step is then tight. A mere weakening is not what the student meant."""
    ranges, body = quantifiers(slip.assertion.formula)
    hypotheses = (*problem.hypotheses, *slip.assertion.assumptions)
    found = repair(
        replace(problem, claim=slip.assertion.formula, hypotheses=hypotheses), setting.timeout, dict(setting.lemmas)
    )
    if found and found.is_tight and found.kind not in ("relation", "index") and quantifiers(found.formula)[0] == ranges:
        changed = [
            pair for pair in zip(body.args, quantifiers(found.formula)[1].args, strict=True) if pair[0] is not pair[1]
        ]
        if len(changed) == 1 and not (found.kind == "letter" and changed[0][0].name):  # that would be another claim
            yield _with_side(slip, lines, *changed[0])


def _with_side(slip: PlacedAssertion, lines: Lines, side: Term, new: Term) -> dict[PlacedAssertion, PlacedAssertion]:
    relations = {line: quantifiers(line.assertion.formula)[1] for line in lines}
    return {
        line: _with_relation(line, each.with_args(new if arg is side else arg for arg in each.args))
        for line, each in relations.items()
        if side in each.args and (line is slip or _are_linked(relations[slip], each))
    }


def _are_linked(a: Term, b: Term) -> bool:
    return b.op in RELATIONS and (a.args[1] is b.args[0] or b.args[1] is a.args[0] or a is b)


def _with_relation(line: PlacedAssertion, relation: Term) -> PlacedAssertion:
    def put(formula: Term) -> Term:
        return formula.with_body(put(formula.body)) if formula.op == "forall" else relation

    return PlacedAssertion(line.line, Assertion(put(line.assertion.formula), line.assertion.assumptions))


def _reindexed(term: Term, letters: list[Term], is_index: bool = False) -> Iterator[Term]:
    """The term with one index, or one end of a range, off by one or two or with another letter."""
    is_shifted = term.op in ("+", "-") and term.args[0] in letters and term.args[1].op == "num"
    if is_index or is_shifted or term in letters:
        yield from (normal(term + step) for step in ((1, -1, 2, -2) if is_shifted else (1, -1)))
        yield from (letter for letter in letters if term in letters and letter is not term)
    elif term.op in BINDERS:
        for first in _reindexed(term.first, letters, is_index=True):
            yield term.with_args((term.index, first, term.last, term.body))
        for last in _reindexed(term.last, letters, is_index=True):
            yield term.with_args((term.index, term.first, last, term.body))
        yield from map(term.with_body, _reindexed(term.body, [term.index, *letters]))
    else:
        for place, arg in enumerate(term.args):
            for new in _reindexed(arg, letters, is_index=term.op == "at"):
                yield term.with_args((*term.args[:place], new, *term.args[place + 1 :]))
