"""What passes between the referee and a learner, and how a learner's failure is put into words.

This module is loaded in the confined process too, so it imports nothing from outside the sandbox.
"""

from __future__ import annotations

import numbers
import os
import reprlib
import struct
import traceback
from typing import Any

import numpy as np

from regretproof.sandbox.setbacks import Interrupted

HEADER = struct.Struct("<BI")  # the kind of a message, and its length
PREPARE, LOAD, START, ROUND, RUN = range(5)  # requests, which carry marshalled values
TEST, SERVE, MESSAGE = range(20, 23)  # to run pytest tests; to load the code for them; and what either then reads
DONE, NUMBER, VECTOR, FAILURE, NOTE = range(5)  # replies, which carry only raw floats or JSON; notes precede one
MAX_REPLY = 1 << 20
MAX_TEXT = 4000
TAPE = 200  # the tape's descriptor in the learner's process, above all those that it may seek in or copy
TAPE_BYTES = 1 << 21
SCRATCH_BYTES = 1 << 26  # what a learner may write, and so the size of its largest file
FILES, HOME = "submission", "home"  # the two folders in its scratch folder
_OWN_FRAMES = (os.path.dirname(os.path.dirname(__file__)) + os.sep, "<frozen importlib")
_MAX_FRAMES = 20
_FLOAT, _SINGLE = np.dtype(float), np.dtype(np.float32)
_MAX_ENTRIES = MAX_REPLY // _FLOAT.itemsize
_PLAIN_NUMBERS = frozenset({int, float, bool, np.float64})
Column = tuple[str, tuple[int, ...]]  # the type and the shape of one value of a round


def column_of(values: np.ndarray) -> Column:
    """For an array with a value for each round."""
    return values.dtype.char, values.shape[1:]


def record(columns: list[Column]) -> np.dtype[np.void]:
    return np.dtype([("", *column) for column in columns])


class LearnerFailure(Exception):
    """The learner's own doing. `kind` is that of a `Fault`; `call` names the method, if known."""

    def __init__(self, kind: str, message: str, trace: str = "", call: str = "") -> None:
        super().__init__(message)
        self.kind, self.message, self.trace, self.call = kind, message[:MAX_TEXT], trace[-MAX_TEXT:], call


def as_numbers(prediction: Any) -> np.ndarray:
    """A prediction of any numeric type, as one float or a row of them. A column passes for a row."""
    if type(prediction) is np.ndarray and prediction.ndim == 1 and len(prediction) <= _MAX_ENTRIES:
        if prediction.dtype is _FLOAT:  # most are, and a round may take only a few microseconds
            return prediction
        if prediction.dtype is _SINGLE:
            return prediction.astype(_FLOAT)
    try:
        if type(prediction) in _PLAIN_NUMBERS:
            return np.array(prediction, _FLOAT)
        array = np.asarray(prediction)
        if array.ndim == 2 and 1 in array.shape:
            array = array.reshape(-1)
        numeric = array.dtype.kind in "fiub" or all(_is_real(item) for item in array.flat)
        if numeric and array.ndim < 2 and array.size <= _MAX_ENTRIES:
            return array.astype(float, copy=False)
        given = f"an array of shape {array.shape}" if numeric else reprlib.repr(prediction)
    except (TypeError, ValueError, OverflowError):
        given = reprlib.repr(prediction)
    raise LearnerFailure("illegal", f"predict must return a number or a row of numbers, not {given}", call="predict")


def _is_real(item: object) -> bool:
    return isinstance(item, numbers.Number) and not isinstance(item, complex | np.complexfloating)


def failure_of(error: BaseException, call: str, kind: str = "error") -> LearnerFailure:
    """With the learner's own traceback: our frames, and those of the import system, are left out."""
    if isinstance(error, LearnerFailure):
        return error
    if isinstance(error, MemoryError):  # there may be no room for a traceback
        return LearnerFailure("exhausted", f"{call} ran out of memory", call=call)
    what = traceback.format_exception_only(error)[-1].strip()
    if isinstance(error, SystemExit):
        message = f"{call} tried to exit the program ({what})"
    elif isinstance(error, EOFError):
        message = f"{call} waited for input, and there is none ({what})"
    elif isinstance(error, Interrupted):
        message = f"while {call}, {error}"
    else:
        message = f"{call} raised {what}"
    report = traceback.TracebackException.from_exception(error)
    own = [frame for frame in report.stack if not frame.filename.startswith(_OWN_FRAMES)]
    report.stack = traceback.StackSummary.from_list(own[-_MAX_FRAMES:])
    return LearnerFailure(kind, message, "".join(report.format()), call)
