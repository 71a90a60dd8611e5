"""The trials that bear on one file of the wide kernel, for the mutation run."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from random import Random

from soundness_oracle import WrongVerdict

from regretproof.prover.kernel.wide import laws
from soundness_wide.judging import Shortcut
from soundness_wide.trials import TRIALS, Trial, try_law

CASES = 600  # for one file, but
MIN_CASES = 100  # for each of its trials and laws
MAX_CHECKS = 100  # of things that the mutant makes differently
# The files of laws, and the trials, in which a file has a part.
_REACHES = {
    "reading": "rounds conditioning",
    "slopes": "calculus",
    "decay": "calculus",
    "lowering": "lowering needs",
    "unknowns": "lowering",
    "rules": "inferences definitions",
}


def _trials(file: str) -> list[Trial]:
    names = _REACHES.get(file, file).split()
    trials = [trial for trial in TRIALS if trial.__name__ in names]
    return trials + [partial(try_law, law) for name in names for law in getattr(getattr(laws, name, None), "LAWS", ())]


def screened(file: str) -> str:
    """Whether the kernel now makes something "wrong", makes only "fewer" of the same things, or neither."""
    trials, Shortcut.made = _trials(file), set()
    for number in range(max(CASES // len(trials), MIN_CASES) if trials else 0):
        for trial in trials:
            try:
                with suppress(AttributeError, IndexError, TypeError, ValueError):  # a crash proves nothing false
                    trial(Random(number))
            except WrongVerdict:
                return "wrong"
        if not Shortcut.is_recording and len(Shortcut.made - Shortcut.recorded) > MAX_CHECKS:
            break
    return "fewer" if Shortcut.made < Shortcut.recorded else ""


def record(file: str) -> None:
    Shortcut.is_recording = True
    screened(file)
    Shortcut.is_recording, Shortcut.recorded = False, Shortcut.made
