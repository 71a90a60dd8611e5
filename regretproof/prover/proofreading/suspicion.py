"""Whether a line that does not follow is wrong, or only rests on words that were not read.

It must fail under every reading, and however the unwritten signs are filled in. Then there must be a sign that the
writer meant it to follow from what we read: a small change mends it, or it is plainly meant as algebra.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial

from regretproof.language.latex.open_names import PROJECTIONS
from regretproof.language.latex.open_symbols import HOLE, as_written, without_marks
from regretproof.language.latex.sorts import stem
from regretproof.logic.normal import normal
from regretproof.logic.statement import Counterexample, Point, Statement
from regretproof.logic.terms import BINDERS, RELATIONS, Term, app, at, core_of, num, subterms, var
from regretproof.prover.diagnosis.trials import GAVE_UP
from regretproof.prover.instances.refuting import refute
from regretproof.prover.proofreading.conditions import EXTREMES, SUPPOSABLE, Custom, domains, is_a_parameter, is_a_rate
from regretproof.prover.proofreading.lines import LineTask, LineVerdict
from regretproof.prover.proofreading.settings import LineReading, LineSetting
from regretproof.prover.proofreading.shapes import (
    bounded_symbol,
    has_a_misread_operator,
    has_a_moment,
    head_of,
    may_use_independence,
)
from regretproof.prover.repairs.budget import ProofBudget
from regretproof.prover.repairs.edits import Edit
from regretproof.prover.repairs.finding import repairs
from regretproof.prover.repairs.records import Repair, SlipKind
from regretproof.prover.repairs.screening import screen_of
from regretproof.prover.wide.knowledge import MISFITS
from regretproof.prover.wide.means import replaced
from regretproof.prover.wide.places import symbols_in

_SHORT = 8  # nodes. So short a line is often a case or a choice
_LONG = 16
_ROUNDING = 0.01  # the gap between the sides of an equation with a rounded decimal
_NEARLY_ALL = 0.7  # of the samples. The rest are ties at round numbers
_REFUTING_SECONDS = 0.3  # of the processor
_WHOLE_TERM = re.compile(r"[)\]]›")  # an unread part that ends otherwise may be an operator
_AT_A_SYMBOL = re.compile(r"\([\w′‹›]+(\[[^]]*\])?\)")  # in the name of a call
_FRESH_LETTER, _IS_A_LOSS = re.compile("[auxyz]"), re.compile("[cglr](hat)?|ell")
_CLOSE = 0.001  # the gap between two sides
_MISCOPIES = ("index", "sign", "square", "bracket")
_NO_SIGN_OF_INDEPENDENCE = ("relation", "sign", "index", "square", "constant")
_LOOKALIKES = [{"v", "nu", "u"}, {"m", "n"}, {"p", "rho"}, {"w", "omega"}, {"a", "alpha"}, {"n", "eta"}]


def suspected(readings: Sequence[LineReading], budget: ProofBudget) -> LineVerdict | None:
    reading, task, claim = readings[0], readings[0].task, readings[0].claim
    if not _is_in_question(reading):
        return None
    lines = reading.lines
    whole = reading.setting(lines)
    if whole.seems_true is not False or _is_rounded(whole) or _holds_to_base_two(whole):
        return None

    def holds_under(customs: Iterable[Custom]) -> bool:
        """Or the time is up."""
        settings = (each.setting(lines, custom) for each in readings for custom in customs)
        return any(not budget.left or setting.seems_true for setting in settings)

    if holds_under((*SUPPOSABLE, Custom.BOUNDED)):
        return None
    may_need_a_range = holds_under(EXTREMES)
    if may_need_a_range and _is_misquoted(reading):
        repair, may_need_a_range = None, False  # it is the range that is wrong
    else:
        whole, repair = _telling_repair(reading, whole, budget)
    if repair is None and not (_is_plain_algebra(reading) or _is_misquoted(reading) or _is_restated(reading)):
        return None
    if _unread(claim) and not (repair and claim.op == "="):
        return None
    if may_use_independence(claim) and not (repair and repair.kind in _NO_SIGN_OF_INDEPENDENCE):
        return None
    if may_need_a_range and not (
        repair and (_is_exact(repair, whole) or _mends_the_next_link(reading, repair.formula))
    ):
        return None
    used = repair.uses if repair else frozenset()
    if task.standing == "unmarked" and _may_be_a_condition(claim, repair, whole):
        return None
    if task.standing in ("unmarked", "chained") and _may_be_a_special_case(claim, whole):
        return None
    if task.has_worded_grounds and not _outweighs_the_words(reading, whole, repair):
        return None
    if _holds_in_a_case(reading) and not (repair and _mends_the_next_link(reading, repair.formula)):
        return None
    if any(_misses_a_name(line, claim) for line in task.definitions if reading.reads(line)):
        return None
    if task.standing == "equivalent" and not (repair and _premises_of(repair, whole)):
        return None
    if any(_may_rest_on(reading, line) for line in (*task.definitions, *task.facts) if line not in lines):
        return None
    # The samples met all the lines. An exact point may be found only for fewer.
    needed = tuple(line for line in whole.lines_among(used) if line in lines)
    definitions = [line for line in lines if line in task.definitions]
    choices = dict.fromkeys([lines, (*reading.drawn_from(lines), *needed), (*definitions, *needed)])
    choices |= {needed: None} if repair else {}
    found = [next(filter(None, (_counterexample(each, some, budget) for some in choices)), None) for each in readings]
    if not all(found) or found[0] is None:
        return None
    shown = _in_the_writers_names(found[0], reading, whole.lines_among(used))
    repair = repair and repair._replace(formula=reading.closed(repair.formula), change=reading.in_words(repair.change))
    conditions = reading.as_typed([each for each in whole.conditions if each in used - {*domains([claim])}])
    return LineVerdict("suspect", task.formula, whole.lines_among(used), conditions, shown, repair, shown.explanation)


def _unread(claim: Term) -> set[str]:
    return {name for name in claim.free if name.startswith("‹")}


def _is_in_question(reading: LineReading) -> bool:
    """By its shape, before any sample is drawn."""
    claim, task = reading.claim, reading.task
    if claim.op not in RELATIONS or has_a_misread_operator(claim):
        return False
    if claim.free and (claim.size < _SHORT or bounded_symbol(claim)):
        return False
    if not _unread(claim).isdisjoint(_one_sided(claim)) or not all(map(_WHOLE_TERM.search, _unread(claim))):
        return False
    after = core_of(task.following) if task.following and not task.is_link else None
    letters = set(map(stem, core_of(task.formula).free))
    if after and all(side.op == "var" and stem(side.name) in letters for side in after.args):
        return False  # that may be its condition, in words that were not read
    head = head_of(claim)
    if head and not task.is_link and (is_a_rate(head.name) or (head.op == "var" and not _is_worked_out(claim))):
        return False  # it may give the letter a new value
    is_a_law = claim.op == "=" and claim.args[0].op == "Pr" and not has_a_moment(claim.args[1])
    return not (is_a_law and claim.size < _LONG)


def _may_be_a_condition(claim: Term, repair: Repair | None, setting: LineSetting) -> bool:
    """It is at odds only with other lines, which a constraint restricts, a rule replaces and a case denies."""
    if claim.op == "=":
        is_of_other_lines = bool(_premises_of(repair, setting) if repair else claim.free)
        return bool(head_of(claim)) or (is_of_other_lines and claim.size < 2 * _LONG)
    return bool(repair and repair.kind == "relation" and _premises_of(repair, setting))


def _outweighs_the_words(reading: LineReading, setting: LineSetting, repair: Repair | None) -> bool:
    """The words give a ground that was not read. An equation that is mended into mere algebra would need none.

    Nor does it tell that a line mirrors an earlier one, as that of another case does.
    """
    if repair is None:
        return reading.claim.op != "=" or _is_restated(reading)
    if _mends_the_next_link(reading, repair.formula):
        return True
    if _premises_of(repair, setting):
        return not (_is_reversed(repair) or (repair.kind, reading.claim.op) == ("sign", "="))
    return reading.claim.op != "=" or bool(repair.uses.intersection(_caps(setting)))


def _holds_in_a_case(reading: LineReading) -> bool:
    """Its sides agree on one branch of an absolute value or an extreme, which the words may have chosen.

    The earlier claims are left out, since they may be those of the other branch.
    """
    defined = reading.setting(list(filter(reading.reads, reading.task.definitions)))
    equation, hypotheses = app("=", *reading.claim.args), defined.statement.hypotheses
    for part in subterms(equation, *defined.sources):
        for branch in _branches_of(part):
            claim, *given = (replaced(each, part, branch) for each in (equation, *hypotheses))
            if screen_of(Statement(claim, tuple(given))).holds(claim):
                return True
    return False


def _branches_of(term: Term) -> Sequence[Term]:
    if term.op == "abs":
        return term.args[0], -term.args[0]
    return {"max": term.args, "min": term.args, "if": term.args[1:]}.get(term.op, ())


def _is_reversed(repair: Repair) -> bool:
    before, after = repair.parts
    return repair.kind == "relation" and {before.op[0], after.op[0]} == {"<", ">"}


def _may_be_a_special_case(claim: Term, setting: LineSetting) -> bool:
    """An equation that holds once a letter which one side has lost is 0 or 1."""
    lost = _one_sided(claim) if claim.op == "=" else set()
    for name in sorted(lost):
        symbols = {symbol for symbol, _ in symbols_in(claim) if symbol.name == name}
        for value in (num(0), num(1)):
            special = claim
            for symbol in symbols:
                special = replaced(special, symbol, value * symbol if symbol.dimension else value)
            if setting.screen.holds(special):
                return True
    return False


def _is_worked_out(claim: Term) -> bool:
    """It is too long to be a value that is chosen, or an example."""
    has_a_sum = any(part.op in BINDERS for part in subterms(claim))
    return claim.size >= (_LONG if has_a_sum else 2 * _LONG)


def _may_rest_on(reading: LineReading, line: Term) -> bool:
    """Of a line that the samples could not meet: it is an equation about what the two sides do not share."""
    return core_of(line).op == "=" and not _names(line).isdisjoint(_one_sided(reading.claim)) and reading.is_about(line)


def _misses_a_name(definition: Term, claim: Term) -> bool:
    """It has a letter of the claim under another sort, as one from another section may, and so says nothing of it."""
    ours, theirs = (
        set(map(without_marks, names)) for names in (claim.free - definition.free, definition.free - claim.free)
    )
    return not ours.isdisjoint(theirs)


def _is_rounded(setting: LineSetting) -> bool:
    claim = setting.statement.claim
    has_a_decimal = any(part.op == "num" and not part.integer for part in subterms(claim))
    return has_a_decimal and bool((setting.screen.gaps(claim) < _ROUNDING).all())


def _holds_to_base_two(setting: LineSetting) -> bool:
    """Many write log for that."""
    claim = other = setting.statement.claim
    for part in sorted((part for part in subterms(claim) if part.op == "log"), key=lambda part: -part.size):
        other = replaced(other, part, app("log2", *part.args))
    is_natural = any(part.op == "exp" and part.free for part in subterms(claim))
    return other is not claim and not is_natural and bool(setting.screen.holds(other))


def always_undefined(reading: LineReading, budget: ProofBudget) -> LineVerdict | None:
    """A sum whose first term divides by 0, whatever the other letters are."""
    for condition in domains([reading.claim]):
        if condition.op == "forall" and condition.first.op == "num" and condition.body.free == {condition.index.name}:
            first = condition.body.replacing(condition.index, condition.first)
            if not first.wide and normal(first).op == "false":
                sizes = [each for each in reading.setting(()).conditions if each not in domains([reading.claim])]
                found = _refutation(Statement(reading.claim, (*reading.own, *sizes)), is_defined=False)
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
    # Two bounds on a term with a factor of unknown size may both hold, though they do without it too.
    if (edit.kind != "factor" or claim.op == "=") and _mends_the_next_link(reading, mended):
        return True
    if not _may_be_mended_in(reading, setting):
        return False
    is_miscopied = edit.kind in ("square", "bracket") or (edit.kind, claim.op) == ("relation", "=")
    is_miscopied |= edit.kind in ("index", "sign") and claim.size >= 2 * _LONG
    is_at_odds = edit.kind == "index" and claim.op != "=" and setting.screen.share_failing(claim) == 1
    if not (is_at_odds or (is_miscopied and claim.size >= _LONG)):
        said = {_either_way(core_of(form)) for form in setting.sources}
        if _either_way(mended) in said:  # "similarly", or another case
            return False
    if edit.after.op == "log2" and all(part.op != "log2" for part in subterms(claim)):
        return False
    if edit.kind == "function" and "abs" in (edit.before.op, edit.after.op):
        return False  # the words may give that term its sign
    if claim.op == "=" or edit.kind == "relation":
        return True
    if edit.kind == "letter":  # in a bound, one letter often makes way for another
        return _look_alike(edit.before.name, edit.after.name) and bool(setting.screen.gaps(mended).any())
    if not all(name in claim.free or is_a_rate(name) for name in _names(mended)):
        return False
    gaps = setting.screen.gaps(mended)
    is_borne_out_later = setting.sources and reading.task.following and edit.kind in ("square", "index", "bracket")
    if gaps.all() and not (
        setting.custom is Custom.BOUNDED or is_borne_out_later or _is_close(setting, edit.kind, mended)
    ):
        return False  # any bound can be made true by weakening it
    is_an_identity = not gaps.any()
    return (is_at_odds or all(map(_names, claim.args))) and not (is_an_identity and edit.kind in ("factor", "function"))


def _is_close(setting: LineSetting, kind: SlipKind, mended: Term) -> bool:
    """The typed bound fails nearly everywhere, and the mended one is tight in the limit, as `1 + x <= exp(x)` is."""
    is_broken = kind in _MISCOPIES and _is_at_odds(setting)
    return is_broken and bool((setting.screen.gaps(mended) < _CLOSE).any())


def _either_way(relation: Term) -> frozenset[Term]:
    return frozenset(relation.args)


def _telling_repair(reading: LineReading, whole: LineSetting, budget: ProofBudget) -> tuple[LineSetting, Repair | None]:
    """With a setting that holds all that it uses."""
    for setting in dict.fromkeys(_settings_to_mend_in(reading, whole)):
        is_worth_a_try = _may_be_mended_in(reading, setting) or _next_link_fails(reading)
        if not (is_worth_a_try and budget.left) or setting.seems_true is not False:
            continue
        for repair in repairs(setting.statement, budget, as_written, partial(_may_tell, reading, setting)):
            if _tells(reading, setting, repair, budget):
                return setting, repair
    return whole, None


def _settings_to_mend_in(reading: LineReading, whole: LineSetting) -> Iterator[LineSetting]:
    """The fewest lines first. Their samples lie on the very edge of what they give, where a bound is tight."""
    few = [lines for lines in reading.few_lines if set(lines) <= set(reading.lines)]
    yield from map(reading.setting, few)
    yield whole
    if reading.lines and not reading.claim.wide:  # to divide an earlier line by a letter takes its sign
        yield reading.setting(reading.lines, Custom.POSITIVE)
    own = [line for line in reading.lines if reading.reads(line)]
    near, bounded = (reading.setting(lines, Custom.BOUNDED) for lines in (own, reading.lines))
    if _caps(near) and set(_caps(near)) <= set(_caps(bounded)):
        yield near


def _may_be_mended_in(reading: LineReading, setting: LineSetting) -> bool:
    """Not if the bound depends on a letter of which nothing is known."""
    claim = reading.claim
    loose = _one_sided(claim) - set[str]().union(*map(_names, [*setting.sources, *_caps(setting)]))
    has_a_twin = any(_look_alike(one, other) for one in loose for other in claim.free - {one})
    return not loose or claim.op == "=" or has_a_twin or num(0) in claim.args


def _caps(setting: LineSetting) -> list[Term]:
    """The supposed upper bounds on norms and losses."""
    bounded = {each: core_of(each).args[0] for each in setting.conditions if core_of(each).op == "<="}
    return [each for each, term in bounded.items() if term.op == "norm" or _IS_A_LOSS.fullmatch(stem(term.name))]


def _premises_of(repair: Repair, setting: LineSetting) -> list[Term]:
    """The earlier lines that it uses, ranges aside."""
    return [form for form in setting.sources if form in repair.uses and not bounded_symbol(form)]


def _is_exact(repair: Repair, setting: LineSetting) -> bool:
    """The mended line is an identity, or just what earlier lines give. No range for a letter would explain that."""
    is_derived = bool(_premises_of(repair, setting))
    is_miscopied = repair.kind in _MISCOPIES
    is_in_an_event = repair.kind == "relation" and repair.parts[0].random
    is_an_identity = repair.formula.op == "=" and repair.kind != "function"
    return is_an_identity or (repair.is_tight and (is_in_an_event or (is_derived and is_miscopied)))


def _puts_a_bound_for_a_term(reading: LineReading, setting: LineSetting, repair: Repair) -> set[str]:
    """The names in the supposed bounds that it uses. A norm or a loss is seldom at its bound in every round."""
    caps = [core_of(each) for each in _caps(setting) if each in repair.uses]
    is_varying = any(symbol.args for each in caps for symbol, _ in symbols_in(each))
    at_the_bounds = repair.formula
    for term, bound in (each.args for each in caps):
        at_the_bounds = replaced(at_the_bounds, term, bound)
    is_worked = reading.task.is_link and reading.claim.size >= _LONG
    is_tight = setting.screen.holds(app("=", *at_the_bounds.args))
    return set[str]().union(*map(_names, caps)) if is_varying and is_worked and is_tight else set()


def _tells(reading: LineReading, setting: LineSetting, repair: Repair, budget: ProofBudget) -> bool:
    claim, mended = reading.claim, repair.formula
    premises = _premises_of(repair, setting)
    if reading.setting((), Custom.POSITIVE).screen.holds(mended):  # then the proof only happened to use them
        premises = []
    if _may_be_a_variant(reading, premises) or not all(_is_firm(each, claim) for each in premises):
        return False
    if _is_reversed(repair) and premises and not (repair.is_tight and _is_at_odds(setting)):
        return False  # it is only inconsistent with other lines, as those of another case are
    if setting.custom is not Custom.BOUNDED and _mends_the_next_link(reading, mended):
        return True
    if setting.custom is Custom.POSITIVE and not premises:
        return False  # too much holds of positive numbers
    covered = set[str]().union(*map(_names, premises))
    if reading.task.is_link:  # no choice of a value makes every term of a sum meet its bound
        summed = {symbol.name for symbol, around in symbols_in(claim) if around and symbol.args}
        covered |= summed.intersection(name for form in setting.sources if form in repair.uses for name in form.free)
    before, after = repair.parts
    if setting.custom is Custom.BOUNDED:
        bounded = _puts_a_bound_for_a_term(reading, setting, repair)
        if not bounded or (repair.kind == "relation" and claim.op != "="):
            return False  # it may hold in another range
        is_a_miscopy = repair.kind in ("relation", "square", "sign") and repair.formula.op != "="
        return is_a_miscopy and _one_sided(claim) <= covered | bounded
    if repair.kind == "letter" and _are_calls_of_one_function(before, after):
        return False  # the function may be even, symmetric or periodic
    if repair.kind == "letter":  # a value that is put in replaces every use of its letter
        in_both = _names(claim) - _one_sided(claim)
        is_stray = after.name in in_both or (before.name in in_both and claim.size >= _LONG and mended.op == "=")
        covered |= {before.name, after.name} if is_stray or _look_alike(before.name, after.name) else set()
    if repair.kind == "factor" and _has_a_start_on_one_side(claim):
        return False  # a first value is often 1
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
    if repair.is_tight and (premises or _is_at_odds(setting)):
        return True
    if reading.task.is_link and not _one_sided(claim) and _is_close(setting, repair.kind, mended):
        return True
    return (repair.is_tight or bool(premises)) and _bears_out(reading.task, reading, repair, budget)


def _is_firm(premise: Term, claim: Term) -> bool:
    """It was read whole, and is no instance such as `x = 0`, under which many changes give a true line."""
    head = head_of(premise)
    is_an_instance = head and head.op == "var" and core_of(premise).args[1] in (num(0), num(1))
    return not is_an_instance and _unread(premise) <= claim.free


def _is_at_odds(setting: LineSetting) -> bool:
    return setting.screen.share_failing(setting.statement.claim) >= _NEARLY_ALL


def _are_calls_of_one_function(one: Term, other: Term) -> bool:
    (name, bracket, _), (other_name, _, _) = one.name.partition("("), other.name.partition("(")
    return (
        bool(bracket) and name == other_name and not (_AT_A_SYMBOL.search(one.name) and _AT_A_SYMBOL.search(other.name))
    )


def _has_a_start_on_one_side(relation: Term) -> bool:
    left, right = ({symbol for symbol, _ in symbols_in(side)} for side in relation.args)
    return any(not index.free for symbol in left ^ right for index in symbol.indices)


def _may_be_a_variant(reading: LineReading, premises: Sequence[Term]) -> bool:
    """It is at odds only with a value that was given before: it may ask for another, or project where that did not."""
    claim, values = reading.claim, [each for each in premises if core_of(each).op == "="]
    if claim.op == "=":
        return bool(values) and any(stem(name).split("_")[0] in PROJECTIONS for name in _one_sided(claim))
    is_on_a_parameter = any(side.op == "var" and is_a_parameter(side.name) for side in claim.args)
    return is_on_a_parameter and not reading.task.is_link and len(values) == len(premises)


def _has_its_sign_by_form(setting: LineSetting, repair: Repair) -> bool:
    """As a square has, over a parameter."""
    return any(part.op in ("^", "norm", "abs", "exp") for part in subterms(repair.formula)) and all(
        len(stem(name)) > 1 for each in repair.uses if each in setting.conditions for name in _names(each)
    )


def _holds_from(task: LineTask, link: Term) -> bool | None:
    """At samples, alone or from the lines that the step before it reads."""
    reading = LineReading(task._replace(formula=link, others=()), link)
    alone = reading.setting((), Custom.POSITIVE).seems_true
    return alone or reading.setting(reading.lines, Custom.POSITIVE).seems_true


@lru_cache(maxsize=1)
def _next_link_fails(reading: LineReading) -> bool:
    task = reading.task
    this, following = core_of(task.formula), core_of(task.following) if task.following else None
    if not (task.following and following) or following.op not in RELATIONS or following.args[0] is not this.args[1]:
        return False
    return _holds_from(task, task.following) is False


def _mends_the_next_link(reading: LineReading, mended: Term) -> bool:
    """One change to the side that two links share makes both hold. Unread words would hardly do that."""
    task, old = reading.task, core_of(reading.task.formula)
    new = core_of(reading.closed(mended))
    if not task.following or (new.op, new.args[0]) != (old.op, old.args[0]) or not _next_link_fails(reading):
        return False
    link = replaced(task.following, old.args[1], new.args[1])
    return len(set(core_of(link).args)) > 1 and bool(_holds_from(task, link))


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


def _is_plain_algebra(reading: LineReading) -> bool:
    """A link between two forms of the same numbers, which fails nearly everywhere."""
    claim, task = reading.claim, reading.task
    if not claim.free:
        return True
    has_sequences = any(around and symbol.args for symbol, around in symbols_in(claim))
    if claim.wide or claim.size < _LONG or has_sequences:
        return False
    entries = [{symbol for symbol, _ in symbols_in(side)} for side in claim.args]
    defined = {head_of(each) for each in task.definitions}
    changed = entries[0] ^ entries[1]
    if not (changed <= defined and (task.is_link or changed)) or head_of(claim):  # or it is there to be solved
        return False
    return _fails_nearly_everywhere(reading)


def _is_restated(reading: LineReading) -> bool:
    """A long second formula for a defined name, in no letters but those of its definition."""
    claim, head = reading.claim, head_of(reading.claim)
    if not head or head.name in claim.args[1].free or not _is_worked_out(claim) or has_a_moment(claim):
        return False
    definitions, names = [line for line in reading.lines if line in reading.task.definitions], {head.name}
    for _ in definitions:
        names = names.union(*[_names(line) for line in definitions if (own := head_of(line)) and own.name in names])
    # An update that is unrolled needs its start, which is often in words.
    if any((own := head_of(line)) and own.name in names & core_of(line).args[1].free for line in definitions):
        return False
    return _names(claim) <= names and len(names) > 1 and _fails_nearly_everywhere(reading)


def _fails_nearly_everywhere(reading: LineReading) -> bool:
    settings = [reading.setting(reading.lines, custom) for custom in SUPPOSABLE]
    return all(_is_at_odds(each) for each in settings if len(each.screen))


def _is_misquoted(reading: LineReading) -> bool:
    """A standard inequality in a letter of its own, for which the text gives a range."""
    claim, task = reading.claim, reading.task
    if len(claim.free) != 1 or task.is_link or claim.wide or claim.op == "=":
        return False
    (letter,) = claim.free
    is_alone = all(letter not in line.free or len(line.free) == 1 for line in (*task.definitions, *task.facts))
    has_a_range = bool(reading.own) or task.has_a_range_beside
    is_standard = any(part.op in ("exp", "log") for part in subterms(claim))
    return bool(_FRESH_LETTER.fullmatch(stem(letter))) and is_alone and has_a_range and is_standard


# The counterexample


def _refutation(statement: Statement, is_defined: bool = True) -> Counterexample | None:
    with suppress(*GAVE_UP, *MISFITS):
        return refute(statement, _REFUTING_SECONDS, quick=True, is_defined=is_defined)
    return None


def _counterexample(reading: LineReading, lines: Sequence[Term], budget: ProofBudget) -> Counterexample | None:
    """Among the usual values, if they can be met."""
    for setting in dict.fromkeys(reading.setting(lines, custom) for custom in (Custom.SMALL, Custom.SIGNS)):
        found = _refutation(setting.statement) if setting.seems_true is False else None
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
