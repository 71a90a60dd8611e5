"""Whether a line that does not follow is wrong, or only rests on words that were not read.

It must fail under every reading, and however the unwritten signs are filled in. Then there must be a sign that the
writer meant it to follow from what we read: a small change mends it, or it is plainly meant as algebra.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from regretproof.language.latex.open_symbols import HOLE, as_written
from regretproof.language.latex.sorts import stem
from regretproof.logic.normal import normal
from regretproof.logic.statement import Counterexample, Point, Statement
from regretproof.logic.terms import RELATIONS, Term, at, num, subterms, var
from regretproof.prover.diagnosis.trials import GAVE_UP
from regretproof.prover.instances.refuting import refute
from regretproof.prover.proofreading.conditions import Custom, domains, is_a_rate
from regretproof.prover.proofreading.lines import LineTask, LineVerdict
from regretproof.prover.proofreading.settings import LineReading, LineSetting
from regretproof.prover.proofreading.shapes import bounded_symbol, core_of, has_a_misread_operator, head_of, symbols_in
from regretproof.prover.repairs.budget import ProofBudget
from regretproof.prover.repairs.edits import Edit
from regretproof.prover.repairs.finding import repairs
from regretproof.prover.repairs.records import Repair
from regretproof.prover.wide.knowledge import MISFITS

_SHORT = 8  # nodes. So short a line is often a case or a choice
_LONG = 16
_ROUNDING = 0.01  # the gap between the sides of an equation with a rounded decimal
_NEARLY_ALL = 0.7  # of the samples. The rest are ties at round numbers
_REFUTING_SECONDS = 0.3  # of the processor
_WHOLE_TERM = re.compile(r"[)\]]›")  # an unread part that ends otherwise may be an operator
_LOOKALIKES = [{"v", "nu", "upsilon", "u"}, {"m", "n"}, {"p", "rho"}, {"w", "omega"}, {"a", "alpha"}, {"n", "eta"}]


def suspected(readings: Sequence[LineReading], budget: ProofBudget) -> LineVerdict | None:
    reading, task = readings[0], readings[0].task
    lines = reading.lines
    whole, claim = reading.setting(lines), reading.claim
    if claim.op not in RELATIONS or whole.seems_true is not False or _is_rounded(whole):
        return None
    if claim.free and (claim.size < _SHORT or bounded_symbol(claim)):
        return None
    if has_a_misread_operator(claim):
        return None
    unread = {name for name in claim.free if name.startswith("‹")}
    if not unread.isdisjoint(_one_sided(claim)) or not all(map(_WHOLE_TERM.search, unread)):
        return None
    head = head_of(claim)
    if head and head.op == "var" and not task.is_link and (is_a_rate(head.name) or claim.size < 2 * _LONG):
        return None  # it may give the letter a new value
    if claim.op == "=" and claim.args[0].op == "Pr" and claim.size < _LONG:
        return None  # it may describe a distribution
    settings = [each.setting(lines, custom) for each in readings for custom in Custom]
    if any(budget.left and setting.seems_true for setting in settings) or not budget.left:
        return None
    repair = _telling_repair(reading, whole, budget)
    if repair is None and (unread or not _is_plain_algebra(reading, settings)):
        return None
    if unread and repair and claim.op != "=":
        return None
    used = repair.uses if repair else frozenset()
    if any(_may_rest_on(reading, line) for line in (*task.definitions, *task.facts) if line not in lines):
        return None
    # The samples met all the lines. An exact point may be found only for fewer.
    needed = tuple(line for line in whole.lines_among(used) if line in lines)
    choices = dict.fromkeys([lines, (*[line for line in lines if line in task.definitions], *needed)])
    choices |= {needed: None} if repair else {}
    found = [next(filter(None, (_counterexample(each, some, budget) for some in choices)), None) for each in readings]
    if not all(found) or found[0] is None:
        return None
    shown = _in_the_writers_names(found[0], reading, whole.lines_among(used))
    repair = repair and repair._replace(formula=reading.closed(repair.formula), change=reading.in_words(repair.change))
    conditions = reading.as_typed([each for each in whole.conditions if each in used and bounded_symbol(each)])
    return LineVerdict("suspect", task.formula, whole.lines_among(used), conditions, shown, repair, shown.explanation)


def _may_rest_on(reading: LineReading, line: Term) -> bool:
    """Of a line that the samples could not meet: it is an equation about what the two sides do not share."""
    return core_of(line).op == "=" and not _names(line).isdisjoint(_one_sided(reading.claim)) and reading.is_about(line)


def _is_rounded(setting: LineSetting) -> bool:
    claim = setting.statement.claim
    has_a_decimal = any(part.op == "num" and not part.integer for part in subterms(claim))
    return has_a_decimal and bool((setting.screen.gaps(claim) < _ROUNDING).all())


def always_undefined(reading: LineReading, budget: ProofBudget) -> LineVerdict | None:
    """A sum whose first term divides by 0, whatever the other letters are."""
    for condition in domains([reading.claim]):
        if condition.op == "forall" and condition.first.op == "num" and condition.body.free == {condition.index.name}:
            first = condition.body.replacing(condition.index, condition.first)
            if not first.wide and normal(first).op == "false":
                sizes = [each for each in reading.setting(()).conditions if each not in domains([reading.claim])]
                found = _refutation(Statement(reading.claim, (*reading.own, *sizes)), budget, is_defined=False)
                if found and found.status == "undefined":
                    shown = _in_the_writers_names(found, reading, ())
                    return LineVerdict("suspect", reading.formula, counterexample=shown, message=shown.explanation)
    return None


# The evidence


def _names(term: Term) -> set[str]:
    """Sizes and indices aside."""
    return {symbol.name for symbol, _ in symbols_in(term) if not symbol.integer}


def _one_sided(relation: Term) -> set[str]:
    return _names(relation.args[0]) ^ _names(relation.args[1])


def _look_alike(one: str, other: str) -> bool:
    letters = {stem(name).lower().removeprefix("var") for name in (one, other)}
    return (
        len(letters) == 1
        and one.lower() == other.lower()
        or any(letters <= group for group in _LOOKALIKES if len(letters) > 1)
    )


def _may_tell(reading: LineReading, setting: LineSetting, edit: Edit) -> bool:
    """Before any proof. A letter on one side only may have been given its value in words."""
    claim, mended = reading.claim, edit.relation
    is_miscopied = edit.kind in ("square", "bracket") or (edit.kind, claim.op) == ("relation", "=")
    is_miscopied |= edit.kind in ("index", "sign") and claim.size >= 2 * _LONG
    is_at_odds = edit.kind == "index" and claim.op != "=" and setting.screen.share_failing(claim) == 1
    if not (is_at_odds or (is_miscopied and claim.size >= _LONG)):
        said = {_either_way(core_of(form)) for form in setting.sources}
        if _either_way(mended) in said:  # "similarly", or another case
            return False
    if claim.op == "=" or edit.kind == "relation":
        return True
    if edit.kind == "letter":  # in a bound, one letter often makes way for another
        return _look_alike(edit.before.name, edit.after.name)
    if not all(name in claim.free or is_a_rate(name) for name in _names(mended)):
        return False
    gaps = setting.screen.gaps(mended)
    if gaps.all() and not (setting.sources and reading.task.following and edit.kind in ("square", "index", "bracket")):
        return False  # any bound can be made true by weakening it
    is_an_identity = not gaps.any()
    return all(map(_names, claim.args)) and not (is_an_identity and edit.kind in ("factor", "function"))


def _either_way(relation: Term) -> frozenset[Term]:
    return frozenset(relation.args)


def _telling_repair(reading: LineReading, whole: LineSetting, budget: ProofBudget) -> Repair | None:
    """From no premise first: a line of pure algebra is then mended quickly, and by its own terms."""
    for setting in dict.fromkeys([reading.setting(()), whole]):
        for repair in repairs(setting.statement, budget, as_written, partial(_may_tell, reading, setting)):
            if _tells(reading, setting, repair, budget):
                return repair
    return None


def _tells(reading: LineReading, setting: LineSetting, repair: Repair, budget: ProofBudget) -> bool:
    claim, mended = reading.claim, repair.formula
    premises = [form for form in setting.sources if form in repair.uses and not bounded_symbol(form)]
    if reading.setting((), Custom.POSITIVE).screen.holds(mended):  # then the proof only happened to use them
        premises = []
    covered = set[str]().union(*map(_names, premises))
    if reading.task.is_link:  # no choice of a value makes every term of a sum meet its bound
        summed = {symbol.name for symbol, around in symbols_in(claim) if around and symbol.args}
        covered |= summed.intersection(name for form in setting.sources if form in repair.uses for name in form.free)
    before, after = repair.parts
    if repair.kind == "letter":  # a value that is put in replaces every use of its letter
        in_both = _names(claim) - _one_sided(claim)
        is_stray = after.name in in_both or (before.name in in_both and claim.size >= _LONG and mended.op == "=")
        covered |= {before.name, after.name} if is_stray or _look_alike(before.name, after.name) else set()
    if repair.kind == "factor":  # a rate is not 1
        covered |= set(filter(is_a_rate, _names(before) ^ _names(after)))
    unexplained = _one_sided(claim) - covered
    if mended.op == "=":  # an identity is no accident, unless it only undoes the use of a letter's value
        return unexplained <= _one_sided(mended) and (not head_of(claim) or claim.size >= _LONG)
    if repair.kind == "relation" and claim.op in ("<", ">") and mended.op[0] != claim.op[0] and not premises:
        return not unexplained or num(0) in claim.args and _has_its_sign_by_form(setting, repair)
    if unexplained:
        return False
    if repair.kind == "relation":  # a strict sign may rest on a "not all equal"
        return before.op[0] != after.op[0] and (before is claim or repair.is_tight or bool(premises))
    if repair.is_tight and (premises or setting.screen.share_failing(claim) >= _NEARLY_ALL):
        return True
    return (repair.is_tight or bool(premises)) and _bears_out(reading.task, reading, repair, budget)


def _has_its_sign_by_form(setting: LineSetting, repair: Repair) -> bool:
    """As a square has, over a parameter."""
    return any(part.op in ("^", "norm", "abs", "exp") for part in subterms(repair.formula)) and all(
        len(stem(name)) > 1 for each in repair.uses if each in setting.conditions for name in _names(each)
    )


def _bears_out(task: LineTask, reading: LineReading, repair: Repair, budget: ProofBudget) -> bool:
    """The next line follows from the repaired line, and not from the typed one."""
    if task.following is None or not budget.left:
        return False
    typed, mended = (
        LineReading(task._replace(formula=task.following, facts=(each,)), task.following)
        for each in (task.formula, reading.closed(repair.formula))
    )
    before, after = (each.setting((*task.definitions, *each.task.facts)) for each in (typed, mended))
    return before.seems_true is False and bool(after.seems_true) and budget.proof(after.statement, 0.3) is not None


def _is_plain_algebra(reading: LineReading, settings: Iterable[LineSetting]) -> bool:
    """A link between two forms of the same numbers, which fails nearly everywhere."""
    claim, task = reading.claim, reading.task
    if not claim.free:
        return True
    has_sequences = any(around and symbol.args for symbol, around in symbols_in(claim))
    if claim.wide or claim.size < _LONG or has_sequences:
        return False
    entries = [{symbol for symbol, _ in symbols_in(side)} for side in claim.args]
    defined = {head_of(each) for each in task.definitions}
    replaced = entries[0] ^ entries[1]
    if not (replaced <= defined and (task.is_link or replaced)) or head_of(claim):  # or it is there to be solved
        return False
    return all(each.screen.share_failing(each.statement.claim) >= _NEARLY_ALL for each in settings if len(each.screen))


# The counterexample


def _refutation(statement: Statement, budget: ProofBudget, is_defined: bool = True) -> Counterexample | None:
    seconds = _REFUTING_SECONDS * budget.pace
    with suppress(*GAVE_UP, *MISFITS):
        return refute(statement, seconds, quick=True, is_defined=is_defined)
    return None


def _counterexample(reading: LineReading, lines: Sequence[Term], budget: ProofBudget) -> Counterexample | None:
    """Among the usual values, if they can be met."""
    for setting in dict.fromkeys(reading.setting(lines, custom) for custom in (Custom.SMALL, Custom.SIGNS)):
        found = _refutation(setting.statement, budget) if setting.seems_true is False else None
        if found and found.status == "refuted":
            return found
    return None


def _in_the_writers_names(found: Counterexample, reading: LineReading, lines: Iterable[Term]) -> Counterexample:
    """A call such as `f[t](x[t])` is a sequence to the prover. Here each of its values has its own name."""
    names, point = reading.claim.free.union(*[line.free for line in lines]), Point()
    for name, value in found.point.items():
        if name not in names:
            continue
        if HOLE in name and isinstance(value, dict):
            for indices, each in value.items():
                point[as_written(at(name, *map(num, indices if isinstance(indices, tuple) else (indices,))))] = each
        else:
            point[reading.in_words(as_written(var(name)))] = value

    def written(text: str) -> str:
        for part in sorted(subterms(reading.claim), key=lambda each: -each.size):
            text = text.replace(str(part), as_written(part)) if HOLE in part.name else text
        return reading.in_words(re.sub("‹\\d+›", "", text))

    explanation = found.explanation.removeprefix(f"in {reading.claim}, ")
    instance = [each for each in found.instance if "=" not in each or re.split(r"\[\d| =", each)[0] in names]
    return Counterexample(found.status, point, written(explanation), tuple(map(written, instance)))
