"""How values cross between the tests and the student's code. Both processes load this, and neither trusts the other.

Data is copied as JSON. Any other object stays where it is, and the other side gets a reference to it.
"""

from __future__ import annotations

import base64
import contextlib
import json
import marshal
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

MAX_MESSAGE = 1 << 24  # bytes
MAX_MIRRORS = 32
RETURN, RAISE, LOST = "return", "raise", "lost"  # the verbs that end a request
UNSENT = "unsent"  # in place of an error's class: the result could not cross

Exchange = Callable[[bytes], bytes]  # sends a message, and waits for the next

_NUMERIC = "biufc"
_COLLECTIONS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_DATA = (int, float, complex, str, bytes, dict, Fraction, np.ndarray, *_COLLECTIONS.values())
_MUTABLE = (list, dict, set, np.ndarray, np.random.Generator)


class CannotCross(Exception):
    """A value that has no form in the other process, or a message that is none."""


class Crossing:
    """One side of the conversation. A subclass says what a reference is, and which requests it serves.

    A list, dict, set, array or generator that is an argument or a result is *mirrored*: both sides keep their copy,
    and each message brings the changes to it. So a test sees code that changes its argument, or returns its own state.
    """

    def __init__(self, side: str, exchange: Exchange) -> None:
        self.inexact = False  # a subclass of some data type has crossed as that type
        self._side, self._exchange, self._count = side, exchange, 0
        self._mirrors: dict[str, tuple[Any, object]] = {}  # each with its last snapshot; the latest to cross is last

    def refer(self, value: Any) -> Any:
        """The JSON that stands for something that is not data."""
        raise NotImplementedError

    def resolve(self, reference: Any) -> Any:
        raise NotImplementedError

    def serve(self, verb: str, values: list[Any]) -> bytes:
        """The reply to a request."""
        raise NotImplementedError

    def converse(self, message: bytes) -> tuple[str, list[Any]]:
        """Send a message, and serve requests until a reply comes."""
        while True:
            verb, values = self.read(self._exchange(message))
            if verb in (RETURN, RAISE, LOST):
                return verb, values
            message = self.serve(verb, values)

    def write(self, verb: str, values: Sequence[Any]) -> bytes:
        mirrors = dict(self._mirrors)  # ours change only if the message can be sent
        try:
            changes = []
            for key, (value, before) in self._mirrors.items():
                if (now := self._snapshot(value)) != before:
                    changes.append([key, self._encode(value)])
                    mirrors[key] = value, now
            encoded = [self._share(value, mirrors) for value in values]
            message = json.dumps([verb, changes, encoded, self.inexact]).encode()
        except (RecursionError, ValueError):
            raise CannotCross("a value is nested too deeply, or is too large a number") from None
        if len(message) > MAX_MESSAGE:
            raise CannotCross(f"the values of one call may take at most {MAX_MESSAGE >> 20} MiB as text")
        self._keep_latest(mirrors)
        return message

    def read(self, message: bytes) -> tuple[str, list[Any]]:
        try:
            verb, changes, encoded, inexact = json.loads(message)
            if verb == LOST:
                self._mirrors.clear()
            for key, content in changes:
                value = self._mirrors[key][0]
                _overwrite(value, self._decode(content))
                self._mirrors[key] = value, self._snapshot(value)
            values = [self._receive(*each) for each in encoded]
        except Exception:
            raise CannotCross("a message between the two processes could not be read") from None
        self.inexact |= bool(inexact)
        self._keep_latest(self._mirrors)
        return str(verb), values

    def _keep_latest(self, mirrors: dict[str, tuple[Any, object]]) -> None:
        self._mirrors = dict(list(mirrors.items())[-MAX_MIRRORS:])

    def _share(self, value: Any, mirrors: dict[str, tuple[Any, object]]) -> list[Any]:
        """Its key if it is mirrored, and its content unless the other side has that."""
        if type(value) not in _MUTABLE or not _is_data(value):
            return [None, self._encode(value)]
        for key, (known, _) in mirrors.items():
            if known is value:
                mirrors[key] = mirrors.pop(key)
                return [key, None]
        self._count += 1
        mirrors[key := f"{self._side}{self._count}"] = value, self._snapshot(value)
        return [key, self._encode(value)]

    def _receive(self, key: str | None, content: Any) -> Any:
        if key is not None and content is None:
            self._mirrors[key] = self._mirrors.pop(key)
            return self._mirrors[key][0]
        value = self._decode(content)
        if key is not None:
            self._mirrors[key] = value, self._snapshot(value)
        return value

    def _snapshot(self, value: Any) -> object:
        if type(value) is np.ndarray:
            return value.shape, value.tobytes()
        with contextlib.suppress(ValueError):
            return marshal.dumps(value, 2)  # fast, and this version does not depend on reference counts
        return json.dumps(self._encode(value))

    def _encode(self, value: Any) -> Any:
        if value is None or type(value) in (bool, int, float, str):
            return value
        if not _is_data(value):
            return ["reference", self.refer(value)]
        if isinstance(value, np.random.Generator):
            return ["generator", self._encode(value.bit_generator.state)]
        if isinstance(value, np.generic) and value.dtype.kind in _NUMERIC:
            return ["scalar", value.dtype.str, _text(value.tobytes())]
        base = next(each for each in _DATA if issubclass(type(value), each))
        self.inexact |= type(value) is not base
        if base is np.ndarray:
            array = np.asarray(value)
            return ["array", array.dtype.str, _text(array.tobytes()), array.shape, array.flags.writeable]
        if base is dict:
            return ["dict", [[self._encode(key), self._encode(item)] for key, item in value.items()]]
        if base is bytes:
            return ["bytes", _text(value)]
        if base is complex:
            return ["complex", value.real, value.imag]
        if base is Fraction:
            return ["fraction", int(value.numerator), int(value.denominator)]
        return [base.__name__, list(map(self._encode, value))] if base in _COLLECTIONS.values() else base(value)

    def _decode(self, content: Any) -> Any:
        match content:
            case None | bool() | int() | float() | str():
                return content
            case ["reference", reference]:
                return self.resolve(reference)
            case ["scalar", str(dtype), str(text)]:
                return _numbers(dtype, text)[0]
            case ["array", str(dtype), str(text), list(shape), bool(writeable)]:
                array = _numbers(dtype, text).reshape(shape).copy()
                array.flags.writeable = writeable
                return array
            case ["generator", state]:
                return _generator(self._decode(state))
            case ["dict", list(pairs)]:
                return {self._decode(key): self._decode(item) for key, item in pairs}
            case ["bytes", str(text)]:
                return base64.b64decode(text)
            case ["complex", real, imaginary]:
                return complex(real, imaginary)
            case ["fraction", int(numerator), int(denominator)]:
                return Fraction(numerator, denominator)
            case [str(kind), list(items)]:
                return _COLLECTIONS[kind](map(self._decode, items))
        raise ValueError("no such value")


def call_with(function: Callable[..., Any], names: tuple[str, ...], *values: Any) -> Any:
    """The last of the values are given by name."""
    count = len(values) - len(names)
    return function(*values[:count], **dict(zip(names, values[count:], strict=True)))


def _is_data(value: Any) -> bool:
    kind = type(value)
    if issubclass(kind, np.ndarray | np.generic):
        return value.dtype.kind in _NUMERIC or issubclass(kind, str)
    if kind is np.random.Generator:
        return type(value.bit_generator) is np.random.PCG64
    return issubclass(kind, _DATA)


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _numbers(dtype: str, text: str) -> np.ndarray:
    if np.dtype(dtype).kind not in _NUMERIC:
        raise ValueError("only arrays of numbers cross")
    return np.frombuffer(base64.b64decode(text), dtype)


def _generator(state: Any) -> np.random.Generator:
    """Of `default_rng`'s kind only: the states of the others hold an index that NumPy does not check."""
    bits = np.random.PCG64()
    bits.state = state
    return np.random.Generator(bits)


def _overwrite(value: Any, content: Any) -> None:
    if type(content) is not type(value):
        raise ValueError("a mirror keeps its type")
    if isinstance(value, np.random.Generator):
        value.bit_generator.state = content.bit_generator.state
    elif isinstance(value, np.ndarray):
        writeable, value.flags.writeable = value.flags.writeable, True
        if value.shape != content.shape:
            value.shape = content.shape
        value[...] = content
        value.flags.writeable = writeable
    elif isinstance(value, list):
        value[:] = content
    else:
        value.clear()
        value.update(content)
