"""The places where a proof fails, and the small changes that mend them: `<=` for `=`, or an index or a sign."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from regretproof.grading.judges.work import PlacedAssertion, Work
from regretproof.grading.questions import Setting
from regretproof.logic.terms import RELATIONS, Term, conjunction, implies, quantifiers
from regretproof.prover.decide import decide_step, repair
from regretproof.prover.derivation.steps import composed
from regretproof.prover.relevance import nearest
from regretproof.prover.repairs.records import Repair
from regretproof.prover.sizing.arguments import Assertion, assertions
from regretproof.prover.wide.shapes import has_order

MAX_SLIPS = 2
SECONDS = 2  # to find a repair, or to prove the link beside it

Fault = list[PlacedAssertion]  # a false line, or the two links on either side of a mistyped expression
Changes = dict[PlacedAssertion, PlacedAssertion]


def _relation(line: PlacedAssertion) -> Term:
    return quantifiers(line.assertion.formula)[1]


def _follows_on(first: PlacedAssertion, second: PlacedAssertion) -> bool:
    a, b = _relation(first), _relation(second)
    return a.op in RELATIONS and b.op in RELATIONS and a.args[1] is b.args[0]


def faults_of(work: Work) -> list[Fault]:
    """A fact in the writer's own letters is none, if the words may give the condition that it lacks."""
    faults: list[Fault] = []
    names = frozenset[str]().union(*[formula.free for formula in work.problem.formulas])
    for line in work.false:
        formula = line.assertion.formula
        if formula.free and formula.free.isdisjoint(names) and line not in work.surely_false:
            continue
        if faults and len(faults[-1]) == 1 and _follows_on(faults[-1][0], line):
            faults[-1].append(line)
        else:
            faults.append([line])
    return faults


def breaks_a_chain(fault: Fault, lines: Sequence[PlacedAssertion]) -> bool:
    """Whether it is one false link among true ones. Both its sides are then meant, so it is no slip of the pen."""
    return len(fault) == 1 and any(_follows_on(fault[0], line) or _follows_on(line, fault[0]) for line in lines)


def turns_around(changes: Changes) -> bool:
    """Whether a repair reverses an inequality, which is as often a misconception as a slip."""
    return any({_relation(old).op[0], _relation(new).op[0]} == {"<", ">"} for old, new in changes.items())


def _holds(line: PlacedAssertion, work: Work, setting: Setting) -> bool:
    claim = implies(conjunction(line.assertion.assumptions), line.assertion.formula)
    known = [
        each.assertion.formula for each in work.orders[0] if each.line <= line.line and not each.assertion.assumptions
    ]
    seconds, lemmas = min(setting.timeout, SECONDS), dict(setting.lemmas)
    return decide_step(work.problem, claim, seconds, lemmas, nearest(known, claim)).status == "proved"


def bridging(fault: Fault, work: Work, setting: Setting) -> Changes:
    """The link that goes past a mistyped expression, in place of the first of the two that lead through it.

    The second may hold by luck. The first must then be an equation, or a small change away from holding.
    """
    links, found = list(fault), work.repairs.get(fault[0])
    if len(fault) == 1 and (_relation(fault[0]).op == "=" or (found and found.kind != "relation")):
        links += [line for line in work.written if _follows_on(fault[0], line)][:1]
    ends = composed([_relation(line) for line in links]) if len(links) == 2 else None
    if ends is None or has_order(ends):
        return {}
    bridge = _with_relation(fault[0], ends)
    return {fault[0]: bridge} if _holds(bridge, work, setting) else {}


def mending(fault: Fault, work: Work, setting: Setting) -> Changes:
    """The lines to change so that the fault is gone. Empty if no small change was found."""
    problem = work.problem
    # An equation is the easier link to repair, since it pins its side down.
    slip = min(fault, key=lambda line: (work.repairs.get(line) is None, _relation(line).op != "="))
    if slip in work.repairs or has_order(slip.assertion.formula):
        found = work.repairs.get(slip)
    else:
        hypotheses = (*problem.hypotheses, *slip.assertion.assumptions)
        claim = replace(problem, claim=slip.assertion.formula, hypotheses=hypotheses)
        found = repair(claim, min(setting.timeout, SECONDS), dict(setting.lemmas))
    changes = _changes(slip, found, work.written) if found else {}
    others = [new for old, new in changes.items() if old is not slip]
    return changes if set(fault) <= changes.keys() and all(_holds(line, work, setting) for line in others) else {}


def _changes(slip: PlacedAssertion, found: Repair, lines: Sequence[PlacedAssertion]) -> Changes:
    """A side that is put right changes in both links of its chain. A mere weakening is not what the student meant."""
    repaired = assertions(found.formula)[0].formula
    old, new = _relation(slip), quantifiers(repaired)[1]
    if (
        old.op not in RELATIONS
        or new.op not in RELATIONS
        or not (found.is_tight or found.kind in ("relation", "index"))
    ):
        return {}
    sides = {before: after for before, after in zip(old.args, new.args, strict=True) if before is not after}
    if found.kind == "letter" and any(side.name for side in sides):  # that would be another claim
        return {}
    changes = {slip: slip._replace(assertion=Assertion(repaired, slip.assertion.assumptions))}
    for line in lines:
        each = _relation(line)
        if (_follows_on(slip, line) or _follows_on(line, slip)) and not sides.keys().isdisjoint(each.args):
            changes[line] = _with_relation(line, each.with_args(sides.get(arg, arg) for arg in each.args))
    return changes


def _with_relation(line: PlacedAssertion, relation: Term) -> PlacedAssertion:
    def put(formula: Term) -> Term:
        return formula.with_body(put(formula.body)) if formula.op == "forall" else relation

    return line._replace(assertion=Assertion(put(line.assertion.formula), line.assertion.assumptions))
