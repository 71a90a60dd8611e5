"""One outcome for a question, from all the files that may answer it."""

from __future__ import annotations

from dataclasses import replace

from regretproof.grading.answer import Answer
from regretproof.grading.answers import MAX_CANDIDATES, Candidates
from regretproof.grading.assignment import Question
from regretproof.grading.outcome import LABELS, Outcome
from regretproof.grading.questions import Formula


def to_judge(candidates: Candidates) -> dict[str, Answer]:
    answers = {path: answer for path, answer in candidates.answers.items() if answer.text.strip()}
    return answers if len(set(answers.values())) <= MAX_CANDIDATES else {}


def settle(question: Question, candidates: Candidates, outcomes: dict[str, Outcome]) -> tuple[Outcome, list[str]]:
    """One outcome for all the candidates, and the files that it is about. Doubt goes to review."""
    everything = list(candidates.answers)
    unread = " ".join(f"{path} was not read: {why}." for path, why in candidates.unread.items())
    if not outcomes:
        if any(answer.text.strip() for answer in candidates.answers.values()):
            return Outcome("ambiguous", f"More than {MAX_CANDIDATES} files could be the answer."), everything
        if unread:
            return Outcome("unreadable", unread), everything
        cause = "The answer is empty." if everything else f"No answer was found. It belongs in {question.file}."
        return Outcome("missing", cause), everything

    readable = {path: o for path, o in outcomes.items() if o.finding not in ("unreadable", "missing")}
    right = [path for path, outcome in outcomes.items() if outcome.finding in ("correct", "withheld")]
    # A right proof, program or counterexample under any name is the student's. Formulas could be a spread of guesses.
    speaks_for_itself = candidates.guessed and not isinstance(question.task, Formula)
    if right and (len(right) == len(readable) or speaks_for_itself):
        return outcomes[right[0]], right[:1]
    if candidates.guessed:
        message = f"Nothing is named {question.file}, and no other file was accepted in its place. {unread}"
        return Outcome("unrecognised", message.strip()), everything
    first = next(iter(outcomes))
    if len({(outcome.finding, outcome.milestones) for outcome in outcomes.values()}) > 1:
        each = "; ".join(f"{path}: {LABELS[outcome.finding]}" for path, outcome in outcomes.items())
        return Outcome("ambiguous", f"Several files answer this question ({each})."), everything
    if unread:
        return replace(outcomes[first], finding="ambiguous", message=f"{outcomes[first].message} {unread}"), everything
    return outcomes[first], [first]
