"""What passes between the referee and a learner, and how a learner's failure is put into words.

This module is loaded in the confined process too, so it imports nothing else of the project.
"""

from __future__ import annotations

import numbers
import reprlib
import struct
import traceback
from typing import Any

import numpy as np

HEADER = struct.Struct("<BI")  # the kind of a message, and its length
PREPARE, LOAD, START, ROUND, RUN = range(5)  # requests, which carry marshalled values
DONE, NUMBER, VECTOR, FAILURE = range(4)  # replies, which carry only raw floats or JSON
MAX_REPLY = 1 << 20
MAX_TEXT = 4000
TAPE = 200  # the tape's descriptor in the learner's process, above all those that it may seek in or copy
TAPE_BYTES = 1 << 21
Column = tuple[str, tuple[int, ...]]  # the type and the shape of one value of a round


def record(columns: list[Column]) -> np.dtype[np.void]:
    return np.dtype([("", *column) for column in columns])


class LearnerFailure(Exception):
    """The learner's own doing. `kind` is load, error, illegal, hang or crash; `call` names the method, if known."""

    def __init__(self, kind: str, message: str, trace: str = "", call: str = "") -> None:
        super().__init__(message)
        self.kind, self.message, self.trace, self.call = kind, message[:MAX_TEXT], trace[-MAX_TEXT:], call


def as_numbers(prediction: Any) -> np.ndarray:
    """A prediction of any numeric type, as one float or a row of them."""
    try:
        array = np.asarray(prediction)
        numeric = array.dtype.kind in "fiub" or all(_is_real(item) for item in array.flat)
        if numeric and array.ndim < 2 and array.size * 8 <= MAX_REPLY:
            return array.astype(float, copy=False)
        given = f"an array of shape {array.shape}" if numeric else reprlib.repr(prediction)
    except (TypeError, ValueError, OverflowError):
        given = reprlib.repr(prediction)
    raise LearnerFailure("illegal", f"predict must return a number or a row of numbers, not {given}", call="predict")


def _is_real(item: object) -> bool:
    return isinstance(item, numbers.Number) and not isinstance(item, complex | np.complexfloating)


def failure_of(error: BaseException, call: str, kind: str = "error") -> LearnerFailure:
    """With the learner's own traceback: the frame that made the call is left out."""
    if isinstance(error, LearnerFailure):
        return error
    what = traceback.format_exception_only(error)[-1].strip()
    if isinstance(error, SystemExit):
        message = f"{call} tried to exit the program ({what})"
    elif isinstance(error, EOFError):
        message = f"{call} waited for input, and there is none ({what})"
    elif isinstance(error, MemoryError):
        message = f"{call} ran out of memory"
    else:
        message = f"{call} raised {what}"
    frames = error.__traceback__.tb_next if error.__traceback__ else None
    return LearnerFailure(kind, message, "".join(traceback.format_exception(type(error), error, frames, -20)), call)
