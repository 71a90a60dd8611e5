"""The moves of a game as a student typed them: a line for each round, or JSON or TOML."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from regretproof.errors import InputError
from regretproof.games.evaluation import Values
from regretproof.grading.judges.wording import body
from regretproof.grading.notation import Notation
from regretproof.language.letters import GREEK
from regretproof.problems import Problem

ROUND_WORDS = ("round", "advice", "outcome", "label")  # they label the moves, and argue nothing

_PLAIN = str.maketrans({"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-"} | {letter: name for name, letter in GREEK.items()})
_NUMBER = re.compile(r"[+-]?(?:\d{1,2000}(?:\.\d*)?|\.\d+)(?:/[1-9]\d*|[eE][+-]?\d\d?)?")
_SEPARATORS = re.compile(r"-+>|=>|→|\\to\b|\\hline|\\[\[\]()]|\\(?:begin|end)\{\w+\}|[\s,;:|&\[\]()$`\"]+")
_NEW_ROW = re.compile(r"\\\\|(?<=\]) *, *(?=\[)")
_LABEL = re.compile(
    r"^\W*(?:round|t *=?) *\d+\W*?(?=[\s:])|^\s*\d+[.)](?=\s)|\([^()]*[a-z][^()]*\)\s*$"
    r"|\b(?:advice|outcome|label|y)\b *=?",
    re.IGNORECASE,
)
_REPEATS = re.compile(r"\.\.\.|[…⋮]|dots\b|\b(?:repeat\w*|times|twice|so on|etc)\b|[x×] *\d+\W*$", re.IGNORECASE)
_DECIMAL_COMMAS = re.compile(r"(?=.*\d,\d)\s*-?\d+(?:,\d+)?(?:(?:[\s;|]|->)+-?\d+(?:,\d+)?)+\s*")


class WrittenGame:
    """`doubts` tells where the student may have meant another game than was read."""

    def __init__(self, problem: Problem, notation: Notation, settings: Mapping[str, float]) -> None:
        self._problem, self._notation, self._settings = problem, notation, dict[str, Any](settings)
        self.doubts: list[str] = []

    def inputs(self, text: str) -> Values:
        """Raises `InputError` for text that is no game, and `ValueError` for moves that break the rules."""
        try:
            return self._read(body(text).translate(_PLAIN))
        except KeyError as error:
            raise InputError(f"add a line {error.args[0]} = ...") from None

    def _read(self, text: str) -> Values:
        for load in (json.loads, tomllib.loads):
            moves = None
            with suppress(ValueError, RecursionError):
                moves = load(text)
            if isinstance(moves, dict) and moves.keys() >= set(self._notation.columns):
                return self._problem.read(self._settings | moves)
        rows = list(self._rows(text))
        if not rows:
            raise InputError("write a line of numbers for each round")
        if len(rows) == 1 or [row[0] for _, row in rows] != [str(k + 1) for k in range(len(rows))]:
            return self._script(rows)
        try:
            script = self._script(rows)
        except ValueError:
            return self._script([(line, row[1:]) for line, row in rows])
        self.doubts.append("the first number of each line was read as a move, and not as the round's number")
        return script

    def _rows(self, text: str) -> Iterator[tuple[int, list[str]]]:
        for line, written in enumerate(text.split("\n"), 1):
            if self._is_setting(line, written):
                continue
            if _REPEATS.search(written):
                self.doubts.append(f"line {line} may stand for more rounds, but only those written out were played")
            if ";" in written and "\n" not in text.strip():
                self.doubts.append(f"line {line} was read as one round")
            if _DECIMAL_COMMAS.fullmatch(written) and not self._notation.bits:
                self.doubts.append(f"the commas in line {line} were read as separators, and not as decimal signs")
            # With an outcome after each row, `[1, 0], [1]` is one round.
            for part in _NEW_ROW.split(written) if len(self._notation.columns) == 1 else written.split("\\\\"):
                words = _words(_LABEL.sub(" ", part))
                numbers = list(filter(_NUMBER.fullmatch, words))
                if numbers and numbers == words:
                    yield line, words
                elif numbers and (len(numbers) > max(2, len(words) / 2) or re.fullmatch("[01]{4,}", numbers[0])):
                    strange = next(word for word in words if word not in numbers)
                    raise InputError(f"line {line} looks like a round, but has {strange!r}")
                elif re.search(r"\d", "".join(words)) and not re.search(r"=|(?<![\\a-z])[a-z]{3}", part.lower()):
                    self.doubts.append(f"line {line} was not read as a round")

    def _is_setting(self, line: int, written: str) -> bool:
        """Take in a line such as `D = 2, G = 1`."""
        if not self._notation.settings:
            return False
        before, *parts = re.split(rf"\\?\b({'|'.join(self._notation.settings)}) *[=:]", written)
        if re.search(r"\d", before):
            return False
        for name, value in zip(parts[::2], parts[1::2], strict=True):
            words = _words(re.sub(r"(?:\band|\.)\s*$", "", value))
            if not words or not all(map(_NUMBER.fullmatch, words)):
                raise InputError(f"in line {line}, write {name} as a decimal or a fraction, with nothing after it")
            numbers = _numbers(words)
            self._settings[name] = numbers if len(numbers) > 1 or "[" in value else numbers[0]
        return bool(parts)

    def _script(self, rows: list[tuple[int, list[str]]]) -> Values:
        table = []
        for line, row in rows:
            if self._notation.bits:
                row = [bit for word in row for bit in (word if word.isdigit() else [word])]
            table.append(_numbers(row))
            if not row or len(row) != len(table[0]):
                raise InputError(f"line {line} has {len(row)} numbers, and the first round has {len(table[0])}")
        first, *last = self._notation.columns
        moves: dict[str, Any] = {first: table}
        if last:
            moves = {first: [row[:-1] for row in table], last[0]: [row[-1] for row in table]}
        if "teams" in self._notation.settings and "teams" not in self._settings:
            moves["teams"] = int(max(map(max, table))) + 1
            if not any(0 in pair for pair in moves[first]):
                self.doubts.append("teams count from 0, and team 0 never plays")
        return self._problem.read(self._settings | moves)


def _words(text: str) -> list[str]:
    return _SEPARATORS.sub(" ", text).split()


def _numbers(words: list[str]) -> list[float]:
    try:
        return [int(word) if word.isdigit() else float(Fraction(word)) for word in words]
    except (ValueError, OverflowError):
        raise InputError("a number in it is too long or ill-formed") from None
