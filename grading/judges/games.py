"""A game that a student wrote down, played against the lecture's learner."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from algorithms.referee import play
from bounds.problems import find
from grading.judges.scoresheet import MAX_ROUNDS, scoresheet
from grading.outcome import Outcome
from grading.questions import Attack
from prover.errors import InputError
from prover.numeric.exact import Exact, NotSureError, UndefinedError, source_of
from prover.terms import Term

ROUNDING = Fraction(1, 10**9)  # regret is added up in floating point

_KEYS = {"hedge": ("costs",), "ranking": ("teams", "pairs", "outcomes")}
_NUMBER = r"[+-]?(?:\d{1,2000}(?:\.\d*)?|\.\d+)(?:/[1-9]\d*)?"
_SEPARATORS = re.compile(r"-+>|=>|→|\\to\b|\\\\|\\hline|[\s,;:|&\[\]()$`]+")
_LABEL = re.compile(
    r"^\W*(?:round|t *=?) *\d+\W*?(?=[\s:])|\([^()]*[a-z][^()]*\)\s*$|\b(?:advice|outcome|y)\b *=?", re.I
)


def judge_game(task: Attack, text: str) -> Outcome:
    problem = find(task.problem)
    game = problem.game
    try:
        opponent = game.read(_moves(text, task.problem))
    except InputError as error:
        return Outcome("unreadable", f"The game was not read: {error}.")
    except (ValueError, TypeError) as error:
        is_misshapen = isinstance(error, TypeError) or re.search("shape|length|real numbers", str(error))
        return Outcome("unreadable" if is_misshapen else "inadmissible", f"This is not a legal game: {error}.")
    transcript = play(game, problem.learner, opponent)
    values = game(*opponent.arguments).constants | {"n": opponent.rounds}
    values |= {name: scores[-1].item() for name, scores in transcript.scores.items()}
    summary = "In this game " + ", ".join(f"{name} = {value:.6g}" for name, value in values.items())
    columns = {name: moves for name, moves in game.write(transcript).items() if isinstance(moves, list)}
    score = {game.scored[0]: transcript.scores[game.scored[0]]}
    sheet = scoresheet(
        columns | {"prediction": transcript.predictions} | score, score if opponent.rounds > MAX_ROUNDS else {}
    )
    for claim in (*task.setting.given, task.force):
        truth = _truth(claim, values)
        if truth is None:
            return Outcome("undecided", f"{summary}, and rounding leaves {claim} open.", game=sheet)
        if not truth:
            finding = "falls-short" if claim is task.force else "inadmissible"
            return Outcome(finding, f"{summary}, so {claim} does not hold.", game=sheet)
    return Outcome("correct", f"{summary}, so {task.force} holds.", game=sheet)


def _truth(claim: Term, values: Mapping[str, float]) -> bool | None:
    """A tie within rounding meets `>=`, and leaves `>` open."""
    truths = []
    for shift in (-ROUNDING, 0, ROUNDING):
        point = {name: Fraction(value) + shift * isinstance(value, float) for name, value in values.items()}
        try:
            truths.append(Exact(source_of(dict(point))).truth(claim))
        except UndefinedError:
            truths.append(False)
        except NotSureError:
            return None
    return truths[0] if len(set(truths)) == 1 else (claim.op in ("<=", ">=", "=") or None)


def _moves(text: str, problem: str) -> dict[str, Any]:
    keys = _KEYS.get(problem, ("advice", "outcomes"))
    text = re.sub(r"(?m)^\s*(?:```.*|#.*)$", "", text)
    for load in (json.loads, tomllib.loads):
        with suppress(ValueError, RecursionError):
            moves = load(text)
            if isinstance(moves, dict) and moves.keys() >= set(keys):
                return moves
    rows = _rows(text, problem)
    if problem == "hedge":
        return {"costs": rows}
    shown, outcomes = [row[:-1] for row in rows], [row[-1] for row in rows]
    if problem != "ranking":
        return {"advice": shown, "outcomes": outcomes}
    teams = re.search(r"teams *[=:] *(\d{1,9})", text)
    return {"teams": int(teams[1]) if teams else int(max(map(max, rows))) + 1, "pairs": shown, "outcomes": outcomes}


def _rows(text: str, problem: str) -> list[list[float]]:
    rows: dict[int, list[str]] = {}
    for number, line in enumerate(text.replace("\N{MINUS SIGN}", "-").split("\n"), 1):
        words = _SEPARATORS.sub(" ", _LABEL.sub(" ", line.partition("#")[0])).split()
        numbers = [word for word in words if re.fullmatch(_NUMBER, word)]
        if numbers and numbers == words:
            rows[number] = words
        elif numbers and (len(numbers) > max(2, len(words) / 2) or re.fullmatch("[01]{4,}", numbers[0])):
            raise InputError(
                f"line {number} looks like a round, but has {next(w for w in words if w not in numbers)!r}"
            )
    if not rows:
        raise InputError("write a line of numbers for each round")
    counts = [row[0].rstrip(".") for row in rows.values()] == [str(k + 1) for k in range(len(rows))]
    if counts and len(rows) > 1 and (problem != "ranking" or all(len(row) == 4 for row in rows.values())):
        rows = {number: row[1:] for number, row in rows.items()}  # a column that numbers the rounds
    if problem == "halving":  # bits may be run together
        rows = {n: [bit for word in row for bit in (word if word.isdigit() else [word])] for n, row in rows.items()}
    width = len(next(iter(rows.values())))
    for number, row in rows.items():
        if len(row) != width or not row:
            raise InputError(f"line {number} has {len(row)} numbers, and the first round has {width}")
    try:
        return [[int(word) if word.isdigit() else float(Fraction(word)) for word in row] for row in rows.values()]
    except (ValueError, OverflowError):
        raise InputError("a number in it is too long or ill-formed") from None
