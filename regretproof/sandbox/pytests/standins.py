"""The tests' side: stand-ins for the student's module and objects.

A stand-in is never equal to data, and has no order and no arithmetic. So an object that claims to equal anything
passes no assertion. Of the tests' own objects, the student's code gets only data, and functions to call.
"""

from __future__ import annotations

import builtins
import random
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from regretproof.sandbox.pytests.crossing import LOST, RAISE, RETURN, UNSENT, CannotCross, Crossing, Exchange, call_with

__tracebackhide__ = True  # pytest then shows the test's own lines only

ORIGIN = "raised_by_the_code"  # an attribute of such an error: the name of its built-in class

_SPECIAL = ("__name__", "__doc__", "__dict__")  # no other special attribute crosses: NumPy follows pointers in some
_OPERATORS = "lt le gt ge add radd sub rsub mul rmul truediv rtruediv matmul rmatmul pow rpow neg abs index round"


class BrokenCall(BaseException):
    """A call that has no result. It is no `Exception`, so `pytest.raises(Exception)` does not pass on it."""


class StandInSide(Crossing):
    def __init__(self, exchange: Exchange) -> None:
        super().__init__("test", exchange)
        self.doubt = ""  # why the current test might end otherwise if the code ran in its process
        self._lent: list[Callable[..., Any]] = []
        self._standins: dict[str, StandIn] = {}
        self._errors: dict[tuple[str, str], type[Exception]] = {}

    def ask(self, verb: str, *values: Any) -> Any:
        try:
            verb, reply = self.converse(self.write(verb, values))
        except CannotCross as refusal:
            raise self._broken(str(refusal)) from None
        match verb, reply:
            case "return", [result]:
                return result
            case "raise", [type() as kind, tuple(arguments), str(trace)]:
                raise _error(kind, arguments, trace)
            case "raise", [str(kind), (str(cause),), _] if kind == UNSENT:
                raise self._broken(cause)
        raise self._broken("the code's process ended" if verb == LOST else "the code's reply could not be read")

    def _broken(self, cause: str) -> BrokenCall:
        self.doubt = self.doubt or "a call could not be carried to the code and back"
        return BrokenCall(cause)

    def refer(self, value: Any) -> Any:
        if isinstance(value, StandIn):
            return ["object", value.__handle__]
        if not callable(value):
            raise CannotCross(f"a test can pass data and functions to the code, but no {type(value).__name__}")
        if not any(value is each for each in self._lent):
            self._lent.append(value)
        return ["lent", next(number for number, each in enumerate(self._lent) if each is value)]

    def resolve(self, reference: Any) -> Any:
        match reference:
            case ["lent", int(number)]:
                return self._lent[number]
            case ["object", str(handle), str(name)]:
                return self._standins.setdefault(handle, StandIn(self, handle, name))
            case ["error", str(name), str(base)] if issubclass(kind := getattr(builtins, base), Exception):
                return (
                    kind
                    if name == base
                    else self._errors.setdefault((name, base), type(name, (kind,), {"__module__": "code"}))
                )
        raise ValueError("no such reference")

    def serve(self, verb: str, values: list[Any]) -> bytes:
        match verb, values:
            case "call", [int(number), tuple(names), *arguments] if number in range(len(self._lent)):
                try:
                    result = call_with(self._lent[number], names, *arguments)
                except Exception as error:  # its message may quote the test
                    return self.write(RAISE, [_built_in(type(error)).__name__])
                return self.write(RETURN, [result])
        raise CannotCross("the code's request could not be read")

    def module(self, name: str) -> ModuleType:
        return _StandInModule(name, StandIn(self, "", name))

    def share_seeds(self) -> None:
        """A test that seeds a global generator means the code's too."""

        def shared(library: ModuleType) -> Callable[..., None]:
            own = library.seed

            def seed(seed: Any = None) -> None:
                own(seed)
                self.ask("seed", library.__name__, seed)

            return seed

        for library in (random, np.random):
            vars(library)["seed"] = shared(library)


def _built_in(kind: type[Exception]) -> type[Exception]:
    return next(each for each in kind.__mro__ if issubclass(each, Exception) and each.__module__ == "builtins")


def _error(kind: type, arguments: tuple[Any, ...], trace: str) -> Exception:
    """StopIteration would end a test's loop in silence, and a class that is no `Exception` could skip the test."""
    if not issubclass(kind, Exception) or issubclass(kind, StopIteration):
        kind = RuntimeError
    try:
        error: Exception = kind(*arguments)
    except TypeError:
        error = RuntimeError(*arguments)
    setattr(error, ORIGIN, _built_in(type(error)).__name__)
    if frames := [line for line in trace.splitlines() if line.startswith(" ")]:
        error.add_note("\n".join(["raised in", *frames]))
    return error


class StandIn:
    """An object of the student's code, which stays in that process. Every ordinary name is the object's."""

    __side__: StandInSide
    __handle__: str
    __label__: str

    def __init__(self, side: StandInSide, handle: str, label: str) -> None:
        object.__getattribute__(self, "__dict__").update(__side__=side, __handle__=handle, __label__=label)

    def __getattribute__(self, name: str) -> Any:
        if name in _SPECIAL or not name.startswith(("__", "_pytest", "pytestmark")):
            return _ask("get", self, name)
        return object.__getattribute__(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        _ask("set", self, name, value)

    def __delattr__(self, name: str) -> None:
        _ask("delete", self, name)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return _ask("call", self, tuple(options), *arguments, *options.values())

    def __copy__(self) -> Any:
        return _ask("copy", self)

    def __deepcopy__(self, memo: object) -> Any:
        return _ask("deepcopy", self)

    def __getitem__(self, key: Any) -> Any:
        return _ask("item", self, key)

    def __len__(self) -> Any:
        return _ask("len", self)

    def __iter__(self) -> Iterator[Any]:
        iterator = _ask("iter", self)
        while items := _ask("next", iterator):
            yield items[0]

    def __next__(self) -> Any:
        return next(iter(_ask("next", self)))

    def __bool__(self) -> Any:
        return _ask("bool", self)

    def __float__(self) -> Any:
        return _ask("float", self)

    def __array__(self, dtype: Any = None, copy: object = None) -> Any:
        _note_difference(self)
        return np.asarray(_ask("array", self), dtype)

    def __instancecheck__(self, instance: object) -> Any:
        return isinstance(instance, StandIn) and _ask("instance", instance, self)

    def __eq__(self, other: object) -> Any:
        if isinstance(other, StandIn):
            return _ask("equal", self, other) is True
        _note_difference(self)
        return False

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"<{self.__label__}>"


def _ask(verb: str, standin: StandIn, *values: Any) -> Any:
    if not isinstance(standin, StandIn):
        raise BrokenCall("the code's reply could not be read")
    return standin.__side__.ask(verb, standin, *values)


def _note_difference(standin: StandIn) -> None:
    side = standin.__side__
    side.doubt = side.doubt or "it used an object of the code as if it were a number or a list"


def _refuse(standin: StandIn, *_: object) -> NoReturn:
    _note_difference(standin)
    raise TypeError(f"{standin!r} is not a number or an array")


for _name in _OPERATORS.split():
    setattr(StandIn, f"__{_name}__", _refuse)


class _StandInModule(ModuleType):
    def __init__(self, name: str, standin: StandIn) -> None:
        super().__init__(name)
        vars(self).update(__standin__=standin, __replaced__=[])

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":  # the code could then replace any name of the test, such as `np` or `abs`
            raise ImportError(f"name what the tests need, in place of `from {self.__name__} import *`")
        return getattr(self.__standin__, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self.__replaced__.append((name, getattr(self.__standin__, name, None)))
        setattr(self.__standin__, name, value)

    def __delattr__(self, name: str) -> None:
        """`monkeypatch` finds no name in this module's own `__dict__`, so it undoes a patch by deleting it."""
        if not self.__replaced__ or self.__replaced__[-1][0] != name:
            raise AttributeError(f"a test cannot delete {self.__name__}.{name}")
        setattr(self.__standin__, *self.__replaced__.pop())
