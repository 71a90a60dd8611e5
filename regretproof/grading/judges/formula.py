"""A step size or a bound. No message here shows the instructor's answer, or its value at any point."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from itertools import islice, product

from regretproof.errors import InputError
from regretproof.grading.judges.asking import ask, check_choice
from regretproof.grading.judges.commitment import if_committed, value_of
from regretproof.grading.judges.equations import check_length
from regretproof.grading.judges.growth import growth, order_asked
from regretproof.grading.judges.values import ValueReader
from regretproof.grading.judges.vocabulary import FORMULAS
from regretproof.grading.judges.wording import stance, unless_bare
from regretproof.grading.outcome import FeedbackStep, Outcome
from regretproof.grading.questions import Formula
from regretproof.language.latex.typeset import mathml
from regretproof.logic.points import shown
from regretproof.logic.terms import Term, app, num, substitute, subterms, var
from regretproof.logic.wide_operators import ORDERS
from regretproof.prover.wide.shapes import has_order

MAX_VALUES = 4


def judge_formula(task: Formula, text: str) -> Outcome:
    if task.further:
        return _judge_several(task, text)
    reader = ValueReader(task)
    try:
        check_length(text)
        said = stance(text, reader.gives_value)
        if not said.stands:
            raise InputError(f"the text seems to reject each value that it gives for {task.name}")
        values = reader.values(said.text)
        is_bare = reader.is_bare(text)
    except InputError as error:
        return _unreadable(error)
    outcomes = [judge_value(task, value) for value in values[:MAX_VALUES]]
    steps = tuple(_reading(task.name, value) for value in values[: MAX_VALUES + 1])
    if len(values) > MAX_VALUES or len({outcome.finding for outcome in outcomes}) > 1:
        return Outcome("ambiguous", f"The answer gives {task.name} several different values.", steps)
    outcome = replace(outcomes[-1], steps=steps)
    if outcome.finding == "correct" and reader.is_revised(said.text):
        return replace(outcome, doubt=f"The last relation for {task.name} may change its value.")
    subjects = [task.name, *([task.bounds.name] if task.bounds and task.bounds.name else [])]
    outcome = if_committed(outcome, said.last_word, value_of(subjects), FORMULAS, reader.names(text))
    return unless_bare(outcome, is_bare=is_bare)


def _unreadable(error: InputError) -> Outcome:
    return Outcome("unreadable", f"{str(error)[0].upper()}{str(error)[1:]}.")


def _reading(name: str, value: Term) -> FeedbackStep:
    reading = app("=", var(name), value)
    return FeedbackStep(0, "read", repr(reading), mathml(reading))


def _judge_several(task: Formula, text: str) -> Outcome:
    """Each parameter has one value, which may be in terms of the others."""
    readers = {name: ValueReader(replace(task, name=name, using=(*task.using, *task.names))) for name in task.names}
    first = readers[task.name]
    try:
        check_length(text)
        said = stance(text, lambda clause: any(reader.gives_value(clause) for reader in readers.values()))
        if not said.stands:
            raise InputError("the text seems to reject each value that it gives")
        if missing := [name for name, reader in readers.items() if not reader.gives_value(said.text)]:
            raise InputError(f"found no line of the form {missing[0]} = ...")
        found = {name: reader.values(said.text) for name, reader in readers.items()}
        is_bare = first.is_bare(text, len(task.names))
    except InputError as error:
        return _unreadable(error)
    steps = tuple(_reading(name, value) for name, values in found.items() for value in values[:MAX_VALUES])
    choices = islice(product(*found.values()), MAX_VALUES + 1)
    outcomes = [judge_values(task, dict(zip(found, choice, strict=True))) for choice in choices]
    if len(outcomes) > MAX_VALUES or len({outcome.finding for outcome in outcomes}) > 1:
        return Outcome("ambiguous", "The answer gives a parameter several different values.", steps)
    outcome = replace(outcomes[-1], steps=steps)
    if revised := [name for name, reader in readers.items() if reader.is_revised(said.text)]:
        return replace(outcome, doubt=f"The last relation for {revised[0]} may change its value.")
    outcome = if_committed(outcome, said.last_word, value_of(task.names), FORMULAS, first.names(text))
    return unless_bare(outcome, is_bare=is_bare)


def judge_value(task: Formula, value: Term) -> Outcome:
    return judge_values(task, {task.name: value})


def judge_values(task: Formula, values: dict[str, Term]) -> Outcome:
    written = {value.op for value in values.values() if value.op in ORDERS}
    if written - _orders_allowed(task):
        return Outcome("unreadable", "The answer is an order of growth, and not of a kind that the question asks for.")
    values = {name: value.args[0] if value.op in ORDERS else value for name, value in values.items()}
    if any(map(has_order, values.values())):
        return Outcome("unreadable", "An order of growth must be the whole answer, as in O(sqrt(T)).")
    if fault := check_choice(task.setting, values, task.using, task.require):
        return fault
    if task.objective is not None and task.order is not None:
        return _tuning(task, reduce(lambda term, _: substitute(term, values), values, task.objective), task.order)
    if task.answer is None:
        return Outcome("withheld")
    value = values[task.name]
    if task.growth is None:
        return _compared(task, value, task.answer)
    return _of_an_order(task, value, task.answer, "o" in written)


def _orders_allowed(task: Formula) -> set[str]:
    """An upper bound on a parameter is no value for it. The students' copy does not know what is asked."""
    if task.objective is not None:
        return {"Theta"}
    if task.answer is None:
        return set(ORDERS)
    if task.growth and order_asked(task) == "o":
        return {"O", "Theta", "o"}
    return {"Theta", "Omega" if task.lower else "O"} if task.growth or task.accept == "constant" else set()


def _tuning(task: Formula, bound: Term, scale: Term) -> Outcome:
    domain = ask(task.setting, app("=", bound, bound), task.setting.given)
    values, order = "these values" if task.further else "this value", order_asked(task)
    if domain.status == "undefined" and not _is_eventual(task):
        return Outcome(
            "bad-choice", f"With {values} {task.objective} is undefined.", point=shown(domain.counterexample)
        )
    found = growth(task, bound, scale, order)
    if found.holds:
        return Outcome("correct", f"Proved: with {values}, {task.objective} is {order}({scale}).", detail=found.proved)
    if found.holds is None:
        return Outcome("undecided", f"It was not decided whether {task.objective} is then {order}({scale}).")
    fate = {"O": "stay bounded", "o": "tend to 0", "Omega": "stay away from 0"}.get(order, "stay between two constants")
    message = f"With {values}, {task.objective} divided by {scale} does not {fate}."
    return Outcome("wrong-formula", message, point=found.point)


def _is_eventual(task: Formula) -> bool:
    return task.growth is not None and task.growth.args[0].op == "eventually"


def _of_an_order(task: Formula, value: Term, answer: Term, is_little: bool) -> Outcome:
    """Against O, Omega or Theta an answer must have that very order, unless it is shown to be a valid bound."""
    undecided = Outcome("undecided", "It was not decided how this compares with the answer.")
    side = "Omega" if task.lower else "O"
    if order_asked(task) != "o":
        outcome = _up_to_a_constant(task, value, answer) or undecided
        if outcome.finding == "looser" and task.accept == "looser":
            return Outcome("correct", "Proved to be a valid bound, up to a constant.")
        if outcome.finding not in ("wrong-formula", "undecided") or task.bounds is None:
            return outcome
        valid = growth(task, task.bounds, value, side)
        is_tighter = task.accept == "looser" or growth(task, value, answer, side).holds
        if valid.holds and is_tighter:
            return Outcome("correct", "Proved to be a valid bound, up to a constant.")
        return undecided if valid.holds is None or is_tighter is None else outcome
    # An answer o(v) is right if v is at most of the order asked for.
    checks = [growth(task, value, answer, "O" if is_little else "o")]
    checks += [growth(task, task.bounds, value, "o" if is_little else "O")] if task.bounds else []
    if failed := next((each for each in checks if each.holds is False), None):
        fault = "does not grow slowly enough" if failed is checks[0] else "is too small to be a bound"
        return Outcome("wrong-formula", f"{failed.place} it {fault}.", point=failed.point)
    return Outcome("correct", "Proved to grow slowly enough.") if all(each.holds for each in checks) else undecided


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
    above, below = growth(task, value, answer), growth(task, answer, value)
    if above.holds and below.holds:
        return Outcome("correct", "Proved to be within a constant factor of the answer.")
    if False not in (above.holds, below.holds):
        return None
    too, other, size = (above, below, "large") if above.holds is False else (below, above, "small")
    finding = "looser" if other.holds and (size == "small") == task.lower else "wrong-formula"
    if other.holds is None and (size == "small") == task.lower and task.growth:
        return None
    return Outcome(finding, f"{too.place} it is too {size} by more than any constant factor.", point=too.point)
