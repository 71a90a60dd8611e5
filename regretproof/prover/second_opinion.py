"""cvc5's answer to the obligations that z3 found unsatisfiable.

cvc5 runs in a child process, this module as a program, because a solver's own time limit is only a request.
"""

from __future__ import annotations

import contextlib
import importlib.util
import json
import subprocess
import sys
import threading
from collections.abc import Iterable
from typing import Literal

from regretproof.errors import InputError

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
    with contextlib.closing(_Child()) as child:
        return [child.decide(script, timeout) for script in scripts]


class _Child:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def decide(self, script: str, timeout: float) -> Answer:
        for share, options in _METHODS:
            if answer := _ANSWERS.get(self._ask(script, options, share * timeout)):
                return answer
        return "undecided"

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def _ask(self, script: str, options: dict[str, str], seconds: float) -> str:
        if self._process is None:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
            )
            self._exchange(b"")  # its greeting, so that starting up is not charged to the script
        deadline = threading.Timer(seconds + _GRACE, self._process.kill)
        deadline.start()
        try:
            request = json.dumps([script, {**options, "tlimit-per": str(max(1, round(1000 * seconds)))}])
            reply = self._exchange(f"{request}\n".encode())
        finally:
            deadline.cancel()
        if not reply.endswith(b"\n"):
            self.close()
        return reply.decode(errors="replace").strip()

    def _exchange(self, request: bytes) -> bytes:
        if self._process is None or self._process.stdin is None or self._process.stdout is None:
            return b""
        try:
            self._process.stdin.write(request)
            self._process.stdin.flush()
        except OSError:
            return b""
        return self._process.stdout.readline()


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


def _serve() -> None:
    importlib.import_module("cvc5")
    print("ready", flush=True)
    for request in sys.stdin:
        print(_output(*json.loads(request)), flush=True)


if __name__ == "__main__":
    _serve()
