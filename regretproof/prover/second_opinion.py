"""cvc5's answer to the obligations that z3 found unsatisfiable.

cvc5 runs in a worker process, because a solver's own time limit is only a request.
"""

from __future__ import annotations

import importlib.util
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Literal

from regretproof.errors import InputError
from regretproof.workers import LostError, Workers

Answer = Literal["confirmed", "contradicted", "undecided"]

_ANSWERS: dict[str, Answer] = {"unsat": "confirmed", "sat": "contradicted"}
# Tried in turn, each with its share of the time: cvc5's methods for non-linear arithmetic fail on different problems.
_METHODS: tuple[tuple[float, dict[str, str]], ...] = (
    (0.05, {}),
    (0.25, {"nl-cov": "true", "nl-ext": "none"}),
    (0.25, {"nl-cov": "false", "nl-ext-tplanes": "true", "nl-ext-factor": "true"}),
    (0.45, {}),
)
_GRACE = 0.5  # seconds between asking cvc5 to stop and killing it


def require_cvc5() -> None:
    if importlib.util.find_spec("cvc5") is None:
        raise InputError("the second opinion needs cvc5: run `pip install cvc5`")


def second_opinion(scripts: Iterable[str], timeout: float = 10) -> list[Answer]:
    """An answer for each SMT-LIB script, in `timeout` seconds each. An error or a crash is `undecided`."""
    require_cvc5()
    return [_answer(script, timeout) for script in scripts]


def _load_cvc5() -> None:
    importlib.import_module("cvc5")


_SOLVERS = Workers(_load_cvc5)


def _answer(script: str, timeout: float) -> Answer:
    for share, options in _METHODS:
        seconds = share * timeout
        limit = {"tlimit-per": str(max(1, round(1000 * seconds)))}
        with suppress(LostError):
            if answer := _ANSWERS.get(_SOLVERS.run(partial(_output, script, options | limit), seconds + _GRACE)):
                return answer
    return "undecided"


def _output(script: str, options: dict[str, str]) -> str:
    """All that cvc5 prints for a script, on one line. It prints most errors rather than raising them."""
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    for name, value in options.items():
        solver.setOption(name, value)
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "obligation")
    printed = []
    try:
        while not (command := parser.nextCommand()).isNull():
            # Told the expected answer, cvc5 would abort instead of disagreeing.
            if command.getCommandName() != "set-info":
                printed += command.invoke(solver, parser.getSymbolManager()).split()
    except RuntimeError:
        return "error"
    return " ".join(printed)
