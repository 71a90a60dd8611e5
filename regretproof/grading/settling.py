"""One outcome for a question, from all the files that may answer it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from regretproof.grading.answer import Answer
from regretproof.grading.answers import MAX_CANDIDATES, Candidates
from regretproof.grading.assignment import Question
from regretproof.grading.outcome import Outcome
from regretproof.grading.questions import Formula, Learner, Manual
from regretproof.grading.sheets.placing import Certainty
from regretproof.grading.sheets.traces import points_elsewhere

MAX_NAMED_FILES = 5  # in one message

_RIGHT = ("correct", "withheld")
_TOO_LITTLE = ("missing", "restated", "incomplete", "leap")  # the rest may be in a picture


def to_judge(candidates: Candidates) -> dict[str, Answer]:
    answers = {path: answer for path, answer in candidates.answers.items() if answer.text.strip()}
    return answers if len(set(answers.values())) <= MAX_CANDIDATES else {}


def settle(question: Question, candidates: Candidates, outcomes: dict[str, Outcome]) -> tuple[Outcome, list[str]]:
    """One outcome for all the candidates, and the files that it is about. Doubt goes to review."""
    everything = list(candidates.answers)
    if isinstance(question.task, Manual):
        return _for_the_staff(candidates), everything
    if not outcomes:
        return _without_answer(question, candidates), everything
    if candidates.is_transcript:
        outcome, paths = settle(question, replace(candidates, is_transcript=False, unread={}), outcomes)
        return _doubted(outcome, "The answer was read back from a PDF, which may have changed it."), paths

    readable = {path: o for path, o in outcomes.items() if o.finding not in ("unreadable", "missing")}
    right = sorted((path for path, o in outcomes.items() if o.finding in _RIGHT), key=lambda p: bool(outcomes[p].doubt))
    # A right proof, program or counterexample under any name is the student's. Formulas could be a spread of guesses.
    speaks_for_itself = not isinstance(question.task, Formula)
    if right and (len(right) == len(readable) or (speaks_for_itself and candidates.guessed)):
        outcome = outcomes[right[0]]
        if not speaks_for_itself and all(candidates.certainty.get(path) is Certainty.GUESSED for path in right):
            outcome = _doubted(outcome, "Nothing on the sheet says that this formula answers this question.")
        return outcome, [right[0]]
    if candidates.guessed:
        message = f"No file is named {question.file}, no heading names the question, and no other text was accepted."
        return Outcome("unrecognised", f"{message} {_unread(candidates)}".strip()), everything
    if len({_worth(question, outcome) for outcome in outcomes.values()}) > 1:
        each = "; ".join(f"{path}: {outcome.label}" for path, outcome in outcomes.items())
        return Outcome("ambiguous", f"Several files answer this question ({each})."), everything
    first = next(iter(outcomes))
    return _deduction(question, candidates, first, outcomes[first]), [first]


def _worth(question: Question, outcome: Outcome) -> object:
    """All that the points depend on."""
    narrower = outcome.narrower if outcome.narrower in question.credit else ""
    return outcome.finding, narrower, outcome.milestones, tuple(not test.failure for test in outcome.tests)


def _deduction(question: Question, candidates: Candidates, path: str, outcome: Outcome) -> Outcome:
    """It is final only if the text that was judged is surely the whole answer."""
    if not isinstance(question.task, Learner) and points_elsewhere(candidates.answers[path].text):
        cause = "The answer has a picture, or points at a file that was not read."
        if outcome.finding in _TOO_LITTLE:
            return Outcome("unreadable", cause, outcome.steps)
        return _doubted(outcome, cause)
    if candidates.unread:
        return _doubted(outcome, _unread(candidates))
    if candidates.outranked:
        return _doubted(outcome, f"{_listed(candidates.outranked)} may be a later version of the answer.")
    certainty = candidates.certainty.get(path, Certainty.SURE)
    if certainty is Certainty.GUESSED:
        return _doubted(outcome, "The sheet does not say that this text answers this question.")
    if certainty is Certainty.INFERRED:
        return _doubted(outcome, "Where this answer starts and ends on the sheet was inferred.")
    return outcome


def _doubted(outcome: Outcome, doubt: str) -> Outcome:
    return replace(outcome, doubt=f"{outcome.doubt.rstrip('.')}. {doubt}" if outcome.doubt else doubt)


def _without_answer(question: Question, candidates: Candidates) -> Outcome:
    if any(answer.text.strip() for answer in candidates.answers.values()):
        return Outcome("ambiguous", f"More than {MAX_CANDIDATES} files could be the answer.")
    if candidates.unread:
        return Outcome("unreadable", _unread(candidates))
    if candidates.searched:
        return Outcome("absent", f"No answer to this question was found in {_listed(candidates.searched)}.")
    cause = "The answer is empty." if candidates.answers else f"No answer was found. It belongs in {question.file}."
    return Outcome("missing", cause)


def _for_the_staff(candidates: Candidates) -> Outcome:
    message = "The teaching staff mark this question."
    if candidates.guessed or not any(answer.text.strip() for answer in candidates.answers.values()):
        places = list(dict.fromkeys([*candidates.unread, *candidates.answers, *candidates.searched]))
        message += f" The answer may be in {_listed(places)}." if places else " No answer to it was handed in."
    return Outcome("manual", message)


def _unread(candidates: Candidates) -> str:
    return _listed([f"{path} was not read: {why}." for path, why in candidates.unread.items()], " ")


def _listed(items: Collection[str], separator: str = ", ") -> str:
    shown = list(items)[:MAX_NAMED_FILES]
    if len(items) > len(shown):
        shown.append(f"({len(items) - len(shown)} more)")
    return separator.join(shown)
