"""A step size or a bound. No message here shows the instructor's answer, or its value at any point."""

from __future__ import annotations

from dataclasses import replace

from regretproof.errors import InputError
from regretproof.grading.judges.asking import ask, check_choice
from regretproof.grading.judges.commitment import if_committed, value_of
from regretproof.grading.judges.equations import check_length
from regretproof.grading.judges.growth import growth
from regretproof.grading.judges.values import ValueReader
from regretproof.grading.judges.vocabulary import FORMULAS
from regretproof.grading.judges.wording import stance, unless_bare
from regretproof.grading.outcome import FeedbackStep, Outcome
from regretproof.grading.questions import Formula
from regretproof.language.latex.typeset import mathml
from regretproof.logic.points import shown
from regretproof.logic.terms import Term, app, num, substitute, subterms, var

MAX_VALUES = 4


def judge_formula(task: Formula, text: str) -> Outcome:
    reader = ValueReader(task)
    try:
        check_length(text)
        said = stance(text, reader.gives_value)
        if not said.stands:
            raise InputError(f"the text seems to reject each value that it gives for {task.name}")
        values = reader.values(said.text)
        is_bare = reader.is_bare(text)
    except InputError as error:
        return Outcome("unreadable", f"{str(error)[0].upper()}{str(error)[1:]}.")
    outcomes = [judge_value(task, value) for value in values[:MAX_VALUES]]
    readings = [app("=", var(task.name), value) for value in values]
    steps = tuple(FeedbackStep(0, "read", repr(reading), mathml(reading)) for reading in readings[: MAX_VALUES + 1])
    if len(values) > MAX_VALUES or len({outcome.finding for outcome in outcomes}) > 1:
        return Outcome("ambiguous", f"The answer gives {task.name} several different values.", steps)
    outcome = replace(outcomes[-1], steps=steps)
    if outcome.finding == "correct" and reader.is_revised(said.text):
        return replace(outcome, doubt=f"The last relation for {task.name} may change its value.")
    subjects = [task.name, *([task.bounds.name] if task.bounds and task.bounds.name else [])]
    outcome = if_committed(outcome, said.last_word, value_of(subjects), FORMULAS, reader.names(text))
    return unless_bare(outcome, is_bare=is_bare)


def judge_value(task: Formula, value: Term) -> Outcome:
    if fault := check_choice(task.setting, {task.name: value}, task.using, task.require):
        return fault
    if task.objective is not None and task.order is not None:
        return _tuning(task, substitute(task.objective, {task.name: value}), task.order)
    if task.answer is None:
        return Outcome("withheld")
    return _compared(task, value, task.answer)


def _tuning(task: Formula, bound: Term, order: Term) -> Outcome:
    domain = ask(task.setting, app("=", bound, bound), task.setting.given)
    if domain.status == "undefined":
        return Outcome(
            "bad-choice", f"With this value {task.objective} is undefined.", point=shown(domain.counterexample)
        )
    found = growth(task.setting, bound, order)
    if found.status == "bounded":
        return Outcome(
            "correct", f"Proved: with this value, {task.objective} is at most {found.constant} times {order}."
        )
    if found.status == "unknown":
        return Outcome("undecided", f"It was not decided whether {task.objective} is then O({order}).")
    message = f"With this value, {task.objective} divided by {order} does not stay bounded."
    return Outcome("wrong-formula", message, point=found.point, detail=found.trend and f"The ratio at\n{found.trend}")


def _compared(task: Formula, value: Term, answer: Term) -> Outcome:
    setting, sign = task.setting, ">=" if task.lower else "<="
    equal = ask(setting, app("=", value, answer), setting.given)
    if equal.status == "proved":
        return Outcome("correct", "Proved equal to the answer.")
    undecided = Outcome("undecided", "It was not decided how this compares with the answer.")
    if task.accept == "constant":
        return _up_to_a_constant(task, value, answer) or undecided
    valid = ask(setting, app(sign, task.bounds or answer, value), setting.given)
    if task.accept == "looser" and valid.status == "proved":
        return Outcome("correct", "Proved to be a valid bound.")
    failure = valid if task.accept == "looser" else equal
    if failure.status != "refuted":
        return undecided
    point = shown(failure.counterexample)
    near = _up_to_a_constant(task, value, answer)
    also = ("constant",) if near and near.finding == "correct" else ()
    if also and _is_rounded(task, value, answer):
        return Outcome("undecided", "It differs from the answer by less than 1%, which may be a rounded constant.")
    if valid.status == "proved" and ask(setting, app(sign, answer, value), setting.given).status == "proved":
        message = f"It is never {'larger' if task.lower else 'smaller'} than the answer, but here they differ."
        return Outcome("looser", message, point=point, also=also)
    if also:
        return Outcome("constant", "It is within a constant factor of the answer, but it fails here.", point=point)
    if task.accept == "looser":
        return Outcome(
            "wrong-formula", f"Here it is too {'large' if task.lower else 'small'} to be a bound.", point=point
        )
    return Outcome("wrong-formula", "Here it differs from the answer.", point=point)


def _is_rounded(task: Formula, value: Term, answer: Term) -> bool:
    if all(part.integer for part in subterms(value) if part.op == "num"):
        return False
    claim = app("and", app("<=", num(99) * answer, num(100) * value), app("<=", num(100) * value, num(101) * answer))
    return ask(task.setting, claim, task.setting.given).status == "proved"


def _up_to_a_constant(task: Formula, value: Term, answer: Term) -> Outcome | None:
    """None if undecided."""
    above, below = growth(task.setting, value, answer), growth(task.setting, answer, value)
    if above.status == below.status == "bounded":
        return Outcome("correct", "Proved to be within a constant factor of the answer.")
    if "unbounded" not in (above.status, below.status):
        return None
    too, other, size = (above, below, "large") if above.status == "unbounded" else (below, above, "small")
    finding = "looser" if other.status == "bounded" and (size == "small") == task.lower else "wrong-formula"
    return Outcome(finding, f"Here it is too {size} by more than any constant factor.", point=too.point)
