"""The student's side: it does to the student's objects what the tests ask."""

from __future__ import annotations

import builtins
import copy
import operator
import os
import random
from collections.abc import Callable
from itertools import islice
from typing import Any, NoReturn

import numpy as np

from regretproof.sandbox import hooks
from regretproof.sandbox.calls import failure_of
from regretproof.sandbox.loader import Loader
from regretproof.sandbox.pytests.crossing import RAISE, RETURN, UNSENT, CannotCross, Crossing, Exchange, call_with


def _seed(library: str, seed: Any) -> None:
    (np.random.seed if library == "numpy.random" else random.seed)(seed)


_SERVICES: dict[str, Callable[..., Any]] = {
    "get": getattr,
    "set": setattr,
    "delete": delattr,
    "call": call_with,
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "item": operator.getitem,
    "len": len,
    "iter": iter,
    "next": lambda iterator: tuple(islice(iterator, 1)),
    "bool": bool,
    "float": float,
    "array": lambda value: np.array(value, dtype=float),
    "equal": lambda one, other: bool(one == other),
    "instance": isinstance,
    "seed": _seed,
}


def serve_tests(exchange: Exchange, loader: Loader, class_name: str, seed: int) -> NoReturn:
    # A test may rely on the very draws that a seed gives, so here the code's seeds are not varied.
    vars(builtins)[hooks.SEEDING] = vars(builtins)[hooks.CLOCK] = lambda unchanged: unchanged
    loader.load(class_name, seed)
    SubmissionSide(loader, exchange).converse(b"")
    raise SystemExit("the tests sent a reply, where nothing was asked")


class SubmissionSide(Crossing):
    def __init__(self, loader: Loader, exchange: Exchange) -> None:
        self._life = os.urandom(4).hex()  # a reference from an earlier process must not name another object here
        super().__init__(self._life, exchange)
        self._loader = loader
        self._objects: dict[str, Any] = {"": loader.module}

    def refer(self, value: Any) -> Any:
        if isinstance(value, _LentFunction):
            return ["lent", value.number]
        if isinstance(value, type) and issubclass(value, Exception):
            base = next(each for each in value.__mro__ if each.__module__ == "builtins")
            return ["error", value.__qualname__, base.__name__]
        # What stands at the top of the file has its name in its handle, so a later process finds it too.
        name = getattr(value, "__name__", "") if callable(value) else ""
        name = name if isinstance(name, str) and vars(self._loader.module).get(name) is value else ""
        self._objects[handle := f"{self._life}{id(value)}.{name}"] = value
        return ["object", handle, name or f"{type(value).__name__} object"]

    def resolve(self, reference: Any) -> Any:
        kind, handle = reference
        if kind == "lent":
            return _LentFunction(self, handle)
        return self._objects[handle] if handle in self._objects else vars(self._loader.module)[handle.partition(".")[2]]

    def serve(self, verb: str, values: list[Any]) -> bytes:
        self.inexact = False
        try:
            result = _SERVICES[verb](*values)
        except BaseException as error:
            # A test may well ask for a name that is not there, which says nothing of this computer.
            failure = (failure_of if verb == "get" else self._loader.failure)(error, "the code")
            kind = type(error) if isinstance(error, Exception) else RuntimeError
            is_plain = kind is type(error) and all(type(each) in (str, int, float) for each in error.args)
            arguments = error.args if is_plain and kind.__module__ == "builtins" else (str(error),)
            return self._reply(RAISE, kind, arguments, failure.trace)
        return self._reply(RETURN, result)

    def _reply(self, verb: str, *values: Any) -> bytes:
        try:
            return self.write(verb, values)
        except CannotCross as refusal:
            return self.write(RAISE, (UNSENT, (str(refusal),), ""))


class _LentFunction:
    """A function of the tests. It can be called, and no more."""

    def __init__(self, side: SubmissionSide, number: int) -> None:
        self._side, self.number = side, number

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        request = self._side.write("call", (self.number, tuple(options), *arguments, *options.values()))
        verb, (value, *_) = self._side.converse(request)
        if verb == RAISE:
            raise getattr(builtins, value)("a function of the tests raised this")
        return value
