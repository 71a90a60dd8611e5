"""A game that a student wrote down, played against the lecture's learner."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

import numpy as np

from regretproof.auditing.scoresheet import GameColumn, Scoresheet
from regretproof.auditing.subjects import InProcess
from regretproof.errors import InputError
from regretproof.games.opponents import FixedOpponent
from regretproof.games.referee import play
from regretproof.grading.judges.commitment import if_committed
from regretproof.grading.judges.moves import ROUND_WORDS, WrittenGame
from regretproof.grading.judges.vocabulary import GAMES
from regretproof.grading.judges.wording import has_prose, unless_bare
from regretproof.grading.notation import notation
from regretproof.grading.outcome import FAULTS, Outcome
from regretproof.grading.questions import GameTask
from regretproof.logic.terms import Term, app, conjuncts
from regretproof.problems import find
from regretproof.prover.numeric.exact import Exact, NotSureError, UndefinedError, source_of
from regretproof.prover.numeric.reals import ball
from regretproof.sandbox.calls import LearnerFailure

ROUNDING = Fraction(1, 10**9)  # regret is added up in floating point
EXACT_BITS = 20  # moves with no more binary places than this add up without rounding
MAX_ROUNDS, MAX_ENTRIES = 12, 16  # that the feedback lists

_MOVES = re.compile(r"(?<!\d)\d++(?:[ ,|&\[\]>→-]|\\to\b)++\d")


def judge_game(task: GameTask, text: str) -> Outcome:
    written = WrittenGame(find(task.problem), notation(task.problem), _fixed_settings(task))
    outcome = _played(task, written, text)
    if written.doubts and outcome.finding in FAULTS["counterexample"]:
        return replace(outcome, finding="undecided", message=f"{outcome.message} But {written.doubts[0]}.")
    form = notation(task.problem)
    names = (*form.columns, *form.settings, *ROUND_WORDS)
    outcome = if_committed(outcome, text, _MOVES, GAMES, names)
    return unless_bare(outcome, is_bare=not has_prose(text, names))


def _played(task: GameTask, written: WrittenGame, text: str) -> Outcome:
    problem = find(task.problem)
    rules = problem.rules
    try:
        opponent = FixedOpponent(rules, written.inputs(text))
        game = play(rules, InProcess(problem.learner) if problem.learner else None, opponent)
    except LearnerFailure as failure:
        return Outcome("inadmissible", f"This is not a legal game: {failure.message.partition('Error: ')[2]}.")
    except InputError as error:
        return Outcome("unreadable", f"The game was not read: {error}.")
    except (ValueError, TypeError) as error:
        is_misread = isinstance(error, TypeError) or re.search("shape|one length|real numbers|too many", str(error))
        return Outcome("unreadable" if is_misread else "inadmissible", f"This is not a legal game: {error}.")
    values, predictions = problem.numbers(game), game[rules.prediction]
    summary = "In this game " + ", ".join(f"{name} = {value:.6g}" for name, value in values.items())
    columns = {name: moves for name, moves in problem.write(game).items() if isinstance(moves, list)}
    is_inexact = any((np.ldexp(moves, EXACT_BITS) % 1).any() for moves in columns.values())
    if is_inexact and np.isin(predictions, (-1, 0, 1)).all():
        written.doubts.append("the learner works in floating point, where 0.1 + 0.2 and 0.3 do not tie")
    score = {problem.scores[0]: problem.running_score(problem.scores[0], game)}
    listed = [
        GameColumn(name, np.asarray(each)) for name, each in (columns | {"prediction": predictions} | score).items()
    ]
    sheet = Scoresheet(listed, score if opponent.rounds > MAX_ROUNDS else {}).abridged(MAX_ROUNDS, MAX_ENTRIES)
    for claim in (*task.setting.given, task.force):
        truths = [_truth(part, values) for part in conjuncts(claim)]
        if False in truths:
            finding = "falls-short" if claim is task.force else "inadmissible"
            return Outcome(finding, f"{summary}, so {claim} does not hold.", game=sheet)
        if None in truths:
            return Outcome("undecided", f"{summary}, and rounding leaves {claim} open.", game=sheet)
    return Outcome("correct", f"{summary}, so {task.force} holds.", game=sheet)


def _fixed_settings(task: GameTask) -> dict[str, float]:
    """A student need not repeat a hypothesis such as beta = 1/2."""
    settings = {}
    for claim in (part for given in task.setting.given for part in conjuncts(given) if part.op == "="):
        name, value = claim.args[0].name, claim.args[1]
        if name in notation(task.problem).settings and not value.free:
            settings[name] = float(ball(Exact(source_of({})).value(value)))
    return settings


def _truth(claim: Term, values: Mapping[str, float]) -> bool | None:
    """A tie within rounding meets `>=` and `=`, and leaves `>` open."""
    if claim.op == "=":
        return _truth(app("<=", *claim.args), values) and _truth(app(">=", *claim.args), values)
    names = sorted(claim.free)
    shifts = [(-1, 0, 1) if isinstance(values[name], float) else (0,) for name in names]
    truths = set()
    for shift in itertools.product(*shifts):
        point = {name: Fraction(values[name]) + by * ROUNDING for name, by in zip(names, shift, strict=True)}
        try:
            truths.add(Exact(source_of(dict(point))).truth(claim))
        except UndefinedError:
            truths.add(False)
        except NotSureError:
            return None
    return truths.pop() if len(truths) == 1 else (claim.op in ("<=", ">=") or None)
