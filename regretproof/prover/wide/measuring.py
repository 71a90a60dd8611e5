"""A wide argument in the core, where the size of its steps is measured.

Lowering forgets what convexity or independence means, which can only make a step look larger. So the instances of laws
that the proofs of the lines use are offered too, each at the cost of a lemma. The goal is measured with the same ones.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import cast

from regretproof.logic.normal import TooLargeError
from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    INEQUALITIES,
    RELATIONS,
    TRUE,
    Term,
    app,
    conjunction,
    conjuncts,
    implies,
    quantifiers,
    substitute,
    subterms,
    var,
)
from regretproof.logic.wide_operators import WIDE_OPERATORS
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.lowering import OUTCOMES, lowered
from regretproof.prover.search.engine.session import Session
from regretproof.prover.sizing.arguments import Argument, Assertion, counters, joins, separated
from regretproof.prover.sizing.calculations import is_calculation
from regretproof.prover.sizing.forms import entry, laws_with, scale, up_to_scale
from regretproof.prover.sizing.ideas import cores
from regretproof.prover.wide.deciding import knowledge_of
from regretproof.prover.wide.growth.eventually import within_share
from regretproof.prover.wide.knowledge import MISFITS
from regretproof.prover.wide.means import Means, at_one_outcome
from regretproof.prover.wide.named_laws import NamedLaws
from regretproof.prover.wide.named_results import NAMED_RESULTS, is_one_use, is_plugged_in
from regretproof.prover.wide.unsaid import at_the_points, by_calculus, in_products

_EFFORT = 3  # of the search for the proofs in which the laws are found
_LINE_SHARE = 0.4  # of the time left, for one of those proofs
_LOGIC = ("witness", "induction")  # laws whose condition is the whole work
_CHOSEN_POINTS = ("grad", "subgrad", "proj", "minimiser", "maximiser")  # a text calls these by their names
_SAID = ("surely", "all")  # wide formulas that are no declarations
# Without these, the kernel's laws say nothing that is not among the named laws of chance.
_WITH_LAWS = {
    "convex",
    "concave",
    "smooth",
    "lipschitz",
    "strongly_convex",
    "strongly_convex-1",
    "subgrad",
    "proj",
    "draw",
    "card",
    "diff",
    "least",
    "greatest",
    "inf",
    "sup",
    "minimiser",
    "maximiser",
}
_ANY_INDEX = var("any index", integer=True)
_MAX_LAWS = 24  # that are offered for one step


@dataclass(frozen=True)
class LoweredArgument:
    argument: Argument
    milestones: tuple[Term, ...]

    def laws_for(self, step: Statement) -> list[Term]:
        def foreign(law: Term) -> int:
            return len(law.free - step.claim.free)

        return sorted((law for law in self.argument.laws if law.free & step.claim.free), key=foreign)[:_MAX_LAWS]


def in_the_core(
    argument: Argument, milestones: Sequence[Term], session: Session, listed: Collection[str] = ()
) -> LoweredArgument | None:
    """None if the goal or a line has no counterpart there. Each line keeps its place.

    `listed` are the library's named inequalities that a step may use.
    """
    problem = argument.problem
    places = [place for place, line in enumerate(argument.lines) if is_calculation(line.formula, problem)]
    argument = replace(argument, calculations=tuple(places))
    said = [implies(conjunction(line.assumptions), line.formula) for line in argument.lines]
    if not problem.wide and not any(formula.wide for formula in (*said, *milestones)):
        return LoweredArgument(argument, tuple(milestones))
    facts: dict[Term, None] = {}

    def lower(formula: Term) -> Term:
        result = lowered(formula, True)
        facts.update(dict.fromkeys(result.facts))
        return result.formula

    def lower_if_possible(formulas: Sequence[Term]) -> tuple[Term, ...]:
        found: list[Term] = []
        for formula in formulas:
            with suppress(*MISFITS):
                found += conjuncts(lower(formula))
        return tuple(dict.fromkeys(found))

    try:
        goal, marks = lower(problem.claim), tuple(map(lower, milestones))
        lines = [Assertion(lower(line.formula), tuple(map(lower, line.assumptions))) for line in argument.lines]
    except MISFITS:
        return None
    if TRUE in (goal, *[line.formula for line in lines]):
        return None
    stated = separated(conjunction([*problem.hypotheses, *problem.definitions]))
    givens = lower_if_possible([*problem.hypotheses, *problem.definitions, *at_the_points(stated)])
    argument = replace(argument, implied=lower_if_possible(list(in_products(stated))))
    steps = [
        whole
        for place, (whole, line) in enumerate(zip(said, argument.lines, strict=True))
        if line.formula is not problem.claim and not _needs_no_law(lines[place], lines[:place])
    ]
    operators = {part.op for part in subterms(*problem.formulas, *said)}
    used = _laws(problem, steps, session) if operators & _WITH_LAWS else []
    in_sight = _lengths_and_products([*problem.formulas, *said], problem) if used else set()
    laws = lower_if_possible(used)
    written = lower_if_possible([law for law in used if _lengths_and_products([law], problem) <= in_sight])
    argument = replace(argument, unwritten_laws=tuple(law for law in laws if law not in written))
    laws += lower_if_possible(list(by_calculus(problem, said)))
    laws += lower_if_possible(_quoted(problem, said, session, [name for name in listed if name in NAMED_RESULTS]))
    core = replace(argument, problem=Statement(goal, givens), lines=tuple(lines), laws=(*argument.laws, *laws))
    if not facts:
        return LoweredArgument(core, marks)
    declarations = [part for part in subterms(*problem.hypotheses) if part.op in ("independent", "fresh")]
    try:
        independent = frozenset(part.name for part in subterms(*declarations) if part.drawn)
        return _with_means(core, marks, independent, listed)
    except (*MISFITS, TooLargeError):
        return None


def _with_means(
    argument: Argument, milestones: Sequence[Term], independent: frozenset[str], listed: Collection[str]
) -> LoweredArgument:
    """An unknown in place of each sum over outcomes, and the named laws of those unknowns."""
    means = Means(argument.problem.hypotheses)

    def plain(formula: Term) -> Term:
        return at_one_outcome(means.abstracted(formula))

    givens = [part for given in argument.problem.hypotheses for part in conjuncts(plain(given))]
    goal, marks = plain(argument.problem.claim), tuple(map(plain, milestones))
    in_the_problem = list(means.written)
    lines = [Assertion(plain(line.formula), tuple(map(plain, line.assumptions))) for line in argument.lines]
    named = NamedLaws(means, givens, independent, in_the_problem)
    # If the goal is itself a law, no other law may pass for a smaller step.
    stated = [argument.problem.claim, *[line.formula for line in argument.lines if not line.assumptions]]
    insides = [
        core
        for each in stated
        if each.op in INEQUALITIES
        for _, core in cores(each)
        if core.op != "forall" or core.last is not OUTCOMES
    ]
    found = [*named.about_the_means(listed), *filter(None, map(named.stated_by, stated))]
    taken = [law for law in [*found, *map(named.stated_by, insides)] if law and quantifiers(law)[1].op == "implies"]
    linear = tuple(map(at_one_outcome, [*taken, *named.by_linearity(stated[1:])]))
    laws = tuple(dict.fromkeys([*map(plain, argument.laws), *linear, *map(at_one_outcome, found)]))
    problem = Statement(goal, (*givens, *[part for sign in means.signs() for part in separated(at_one_outcome(sign))]))
    unwritten = tuple(map(plain, argument.unwritten_laws))
    core = replace(argument, problem=problem, lines=tuple(lines), laws=laws, unwritten_laws=unwritten)
    return LoweredArgument(
        replace(
            core,
            linear_laws=linear,
            own_laws=tuple(map(at_one_outcome, named.thought_of)),
            implied=tuple(map(plain, argument.implied)),
        ),
        marks,
    )


def _needs_no_law(line: Assertion, earlier: Sequence[Assertion]) -> bool:
    """It is an identity, or only sums up earlier lines. Proving it again would be time lost."""
    if joins(line, earlier) or any(each.formula is line.formula for each in earlier):
        return True
    body = quantifiers(line.formula)[1]
    with suppress(TooLargeError):
        return body.op in RELATIONS and not laws_with().gap(body)
    return False


@lru_cache(maxsize=16)
def _proofs_within(problem: Statement) -> dict[Term, Theorem | None]:
    """An argument is measured more than once, and a class repeats its lines."""
    return {}


def _laws(problem: Statement, lines: Sequence[Term], session: Session) -> list[Term]:
    """Only what the kernel's laws themselves say. What the search derives from them may be the whole goal."""
    knowledge, proofs = knowledge_of(problem, session), _proofs_within(problem)
    wanted = [formula for formula in dict.fromkeys([*lines, problem.claim]) if formula.wide]
    for place, formula in enumerate(wanted):
        if formula not in proofs:
            with within_share(session, _LINE_SHARE):
                proofs[formula] = knowledge.knowing(map(proofs.get, wanted[:place])).prove(formula, _EFFORT)
    theorems = _rested_on(filter(None, map(proofs.get, wanted)))
    applied = {each.premises[0] for each in theorems if each.call == ("detach",)}
    stated = [each for each in theorems if each.call[0] == "law" and each.rule not in _LOGIC]
    laws = [_without_declarations(each.claim) if each in applied else each.claim for each in stated]
    laws += [_no_further(*cast("tuple[Term, Term]", each.call[2])) for each in stated if each.rule == "projection"]
    equations = [each.args for each in conjuncts(conjunction(problem.formulas[1:])) if each.op == "="]
    names = {value: name for name, value in equations if name.op == "vec" and value.op in _CHOSEN_POINTS}
    return [_with_names(law, names) for law in laws] + laws


def _lengths_and_products(formulas: Sequence[Term], problem: Statement) -> set[object]:
    """The norms and inner products in them, up to a factor and to the letters of their indices."""
    names, found = frozenset[str]().union(*[each.free for each in problem.formulas]), set[object]()
    for part in (part for part in subterms(*formulas) if part.op in ("norm", "dot") and not part.random):
        with suppress(*MISFITS, TooLargeError):
            letters = {each.name: _ANY_INDEX for each in counters(part) if each.name not in names}
            value = substitute(part**2 if part.op == "norm" else part, letters)
            form = laws_with().gap(lowered(app("=", value, 0), True).formula)
            found.add(frozenset(up_to_scale(scale(form, sign)) for sign in (1, -1)))
    return found


def _quoted(problem: Statement, lines: Sequence[Term], session: Session, listed: Collection[str]) -> list[Term]:
    """The lines, and the goal, that are one use of a listed inequality."""
    found = []
    answers = _uses_within(problem, tuple(listed))
    for formula in dict.fromkeys(map(_under_its_sums, [problem.claim, *lines])) if listed else ():
        if formula not in answers:
            with within_share(session, _LINE_SHARE):
                answers[formula] = is_one_use(listed, knowledge_of(problem, session), formula)
        if answers.get(formula):
            found.append(formula)
    # Where the exercise is to put a value into the bound, the bound must be written first.
    plugged = [each for each in found if is_plugged_in(each)]
    return [each for each in found if each not in plugged or problem.claim not in plugged]


@lru_cache(maxsize=16)
def _uses_within(problem: Statement, listed: tuple[str, ...]) -> dict[Term, bool]:
    return {}


def _under_its_sums(formula: Term) -> Term:
    """If it compares two sums over one range, the comparison of their terms."""
    if formula.op in INEQUALITIES and all(side.op == "sum" for side in formula.args):
        left, right = formula.args
        if left.ends == right.ends:
            return app("forall", *left.range, formula.with_args((left.body, entry(right, left.index))))
    return formula


def _no_further(nearest: Term, point: Term) -> Term:
    """Textbooks quote this in place of the obtuse angle, which is what the kernel knows of a projection."""
    return app("<=", app("norm", nearest - point) ** 2, app("norm", nearest.args[1] - point) ** 2)


def _with_names(term: Term, names: Mapping[Term, Term]) -> Term:
    return names.get(term) or term.with_args([_with_names(arg, names) for arg in term.args])


def _rested_on(proofs: Iterable[Theorem]) -> list[Theorem]:
    found = list(dict.fromkeys(proofs))
    seen = set(found)
    for theorem in found:
        new = [premise for premise in dict.fromkeys(theorem.premises) if premise not in seen]
        seen.update(new)
        found += new
    return found


def _without_declarations(law: Term) -> Term:
    """That a function is convex, or that a point lies in a set, costs nothing. A comparison has to be shown."""
    condition, conclusion = law.args
    return implies(
        conjunction(part for part in conjuncts(condition) if part.op not in WIDE_OPERATORS or part.op in _SAID),
        conclusion,
    )
