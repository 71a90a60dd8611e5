"""Terms of the core, evaluated on the arrays of one game.

Each enclosing binder adds one axis in front. A formula has the value 1 or 0, and whatever is undefined or not yet
known is NaN. Unlike `prover.numeric.arrays`, which takes many small points at once, this takes one long game: it reads
by slices, works out a defined name only for the rounds that are asked for, and carries running totals from one request
to the next. So it serves a whole game, a block of rounds, or one round at a time. Callers silence NumPy's warnings.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.logic.terms import ONE, ZERO, Range, Term, app, domain_of, quantified, subterms, unfolded
from regretproof.prover.numeric.arrays import COMPARISONS, FOLDS, OPERATIONS, TIE, to_float
from regretproof.prover.numeric.clauses import Clause, Definitions, offset
from regretproof.prover.numeric.tables import check_size

# A theorem's names, with their values as the theorem counts them. An array has an axis for each index.
Values = dict[str, Any]
Window = tuple[tuple[int, int], ...]  # the first and the last value of each index

MAX_CELLS = 4_000_000  # of any one array. A game that needs more would take longer than the rest of an audit
_UNKNOWN = np.float64("nan")
_CONSTANTS = {"e": math.e, "pi": math.pi, "true": 1, "false": 0}
_NEUTRAL = {"sum": 0, "prod": 1, "bigmax": -math.inf, "bigmin": math.inf, "forall": 1}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_DECISIONS = frozenset({"<=", "<", ">=", ">", "=", "!="})
_WIDE_ROW = 256  # entries, from which adding row to row is quicker than NumPy's walk down each column
_FUSED = 2048  # entries, from which a sum of products is worth one call of einsum
_ROWS_BEFORE_SWEEPS, _FEWEST_SWEPT, _MOST_SWEEPS = 4, 24, 40
_CHECKPOINTS = 4  # running totals that are kept for each sum
_NEAR = 1e-6  # numbers this close, relative to their size, may be ordered the other way by a learner's rounding
_EXACT_GRAIN = 2.0**12  # multiples of its inverse are added without rounding, even in float32

_offset = lru_cache(maxsize=4096)(offset)


def _check_size(shape: Sequence[int]) -> None:
    if math.prod(shape) > MAX_CELLS:
        check_size(shape, MAX_CELLS)


@lru_cache(maxsize=4096)
def _number(term: Term) -> np.float64:
    return np.float64(to_float(term.value))


class GameTable(NamedTuple):
    data: Array
    first: tuple[int, ...]  # the value of each index at position 0


class _BoundAxis(NamedTuple):
    """Of a bound variable. A binding does not list itself, since such a cycle would keep its arrays alive."""

    name: str
    first: int
    length: int
    depth: int


class _Binding:
    """A bound variable, inside those of `parent`. A term is worked out once, where its innermost variable is bound."""

    __slots__ = ("cache", "count", "depth", "first", "name", "parent", "variables")

    def __init__(self, parent: _Binding | None = None, name: str = "", first: int = 0, last: int = 0) -> None:
        self.parent, self.name, self.first, self.count = parent, name, first, max(last - first + 1, 0)
        self.depth: int = parent.depth + 1 if parent else 0
        self.variables: dict[str, _BoundAxis] = (
            {**parent.variables, name: _BoundAxis(name, first, self.count, self.depth)} if parent else {}
        )
        self.cache: dict[Term, Any] = {}

    def index(self) -> Array:
        _check_size([self.count])
        return np.arange(self.first, self.first + self.count, dtype=float).reshape(-1, *[1] * (self.depth - 1))

    def spread(self, body: Array) -> Array:
        """The body with this variable's axis written out."""
        if body.ndim == self.depth and len(body) == self.count:
            return body
        return np.broadcast_to(body, (self.count, *((1,) * self.depth + body.shape)[body.ndim + 1 :]))


class Evaluation:
    """One game. A name that has a table takes its value from there, and `definitions` must not define it.

    For a name among the `sequels`, the one row after the end of its table is taken from the other name given there.
    """

    def __init__(
        self, definitions: Definitions, tables: Iterable[tuple[str, GameTable]], sequels: Mapping[str, str]
    ) -> None:
        self._sequels = sequels
        self.tables = dict(tables)
        self.allows_for_rounding = True  # numbers that differ only by rounding count as equal in a condition
        self.watches_ties = False
        self.met_a_tie = False  # while it watched, some condition was decided by less than rounding
        self._definitions = definitions
        self._root = _Binding()
        self._windows: dict[tuple[str, Window], Array | None] = {}
        self._recurrences: dict[str, _GrowingTable] = {}
        self._checkpoints: dict[object, dict[int, Array]] = {}
        self._spans: dict[Clause, Window] = {}

    def advance(self) -> None:
        """Call this when the tables have gained rounds. Earlier rounds may be dropped from them, but not changed."""
        self._windows.clear()
        self._root.cache = {term: x for term, x in self._root.cache.items() if not x.ndim and x == x}

    def value(self, term: Term, over: Sequence[Range] = ()) -> Array:
        """With an axis for each range, whose ends may not depend on each other."""
        return self.on(term, self.ends(over))

    def ends(self, ranges: Sequence[Range]) -> list[tuple[str, int, int]]:
        return [(index.name, self._integer(first), self._integer(last)) for index, first, last in ranges]

    def on(self, term: Term, ends: Sequence[tuple[str, int, int]]) -> Array:
        """With an axis for each variable, which runs between these two numbers."""
        scope, shape = self._root, tuple([max(last - first + 1, 0) for _, first, last in ends])
        if 0 in shape:
            return np.zeros(shape)
        for name, first, last in reversed(ends):
            scope = _Binding(scope, name, first, last)
        found: Array = self._value(term, scope)
        if found.shape == shape:
            return found
        return np.full(shape, found) if math.prod(shape) < _FUSED else np.broadcast_to(found, shape)

    def _integer(self, term: Term) -> int:
        value = self._value(term, self._root).item()
        if not math.isfinite(value):
            raise UnknownSizeError(f"{term} has no value")
        return int(value)

    def _value(self, term: Term, scope: _Binding) -> Any:
        free = term.free
        if term.op == "num":
            return _number(term)
        while scope.parent is not None and scope.name not in free:
            scope = scope.parent
        found = scope.cache.get(term)
        if found is None:
            found = scope.cache[term] = self._compute(term, scope)
        return found

    def _compute(self, term: Term, scope: _Binding) -> Any:
        op = term.op
        if term.name:
            return scope.index() if term.name == scope.name else self._read(term, scope)
        if op in _ARITHMETIC:  # most terms are, and an operator is quicker than NumPy's function on single numbers
            a, b = self._value(term.args[0], scope), self._value(term.args[1], scope)
            if a.size * b.size > MAX_CELLS:
                _check_size(np.broadcast_shapes(a.shape, b.shape))
            return _ARITHMETIC[op](a, b)
        if op in _CONSTANTS:
            return np.float64(_CONSTANTS[op])
        if op in FOLDS or op in ("argmax", "argmin"):
            return self._big(term, scope)
        if op not in OPERATIONS:
            return np.where(self._value(domain_of(term), scope) == 1, self._value(unfolded(term), scope), np.nan)
        if op == "if" and (condition := self._value(term.args[0], scope)).size == 1 and condition == condition:
            return self._value(term.args[1 if condition == 1 else 2], scope)  # the other may not be known yet
        args = [self._value(arg, scope) for arg in term.args]
        if len(args) > 1 and math.prod([arg.size for arg in args]) > MAX_CELLS:
            _check_size(np.broadcast_shapes(*[arg.shape for arg in args]))
        if self.watches_ties and op in _DECISIONS:
            self._watch(*args)
        if op in _DECISIONS and (not self.allows_for_rounding or (term.args[0].integer and term.args[1].integer)):
            gap = args[0] - args[1]
            return COMPARISONS[op](gap, 0) + 0 * gap
        if op == "/" and args[1].size == 1 and args[1] != 0:
            return args[0] / args[1]
        if op == "^" and term.args[1].op == "num" and term.args[1].value == 2:
            return args[0] * args[0]
        return OPERATIONS[op](*args)

    def _watch(self, a: Array, b: Array) -> None:
        near = abs(a - b) <= _NEAR * np.maximum(abs(a), abs(b)) + TIE
        self.met_a_tie |= bool((near & ((a * _EXACT_GRAIN % 1 != 0) | (b * _EXACT_GRAIN % 1 != 0))).any())

    # Names

    def _read(self, term: Term, scope: _Binding) -> Any:
        if not term.args:
            return self._window(term.name, ())[()]
        depths, window = [], []
        for name, shift in map(_offset, term.args):
            variable = scope.variables.get(name) if name else None
            if variable is None or variable.depth in depths:
                return self._gathered(term, scope)
            depths.append(variable.depth)
            window.append((variable.first + shift, variable.first + shift + variable.length - 1))
        order, places = _layout(tuple(depths))
        return self._window(term.name, tuple(window)).transpose(order)[places]

    def _gathered(self, term: Term, scope: _Binding) -> Any:
        """Entries at indices that are not simply the bound variables, such as z[t, A[t]]."""
        indices = [self._value(index, scope) for index in term.args]
        ends = [(np.fmin.reduce(index, axis=None), np.fmax.reduce(index, axis=None)) for index in indices]
        if not all(math.isfinite(last - first) for first, last in ends):
            return _UNKNOWN
        window = tuple([(int(first), int(last)) for first, last in ends])
        block = self._window(term.name, window)
        if block.size == 1 and all(index.size == 1 for index in indices):
            return block.reshape(())[()]
        _check_size(np.broadcast_shapes(*[index.shape for index in indices]))
        places = [np.fmax(index - first, 0).astype(np.intp) for index, (first, _) in zip(indices, window, strict=True)]
        return np.where(np.isnan(sum(indices)), np.nan, block[tuple(places)])

    def _window(self, name: str, window: Window) -> Array:
        if name in self.tables:
            table = self.tables[name]
            found = _cut(table, window)
            if name in self._sequels and window[0][1] == table.first[0] + len(table.data):
                found[-1:] = self._window(self._sequels[name], ((window[0][1],) * 2, *window[1:]))
            return found
        if name not in self._definitions.clauses:
            return np.full(_shape(window), np.nan)
        if name in self._definitions.uses[name] and window:
            return _cut(self._filled(name, window[0][1]), window)
        if (name, window) not in self._windows:
            self._windows[name, window] = None  # so that what rests on itself has no value
            self._windows[name, window] = self._defined(name, window)
        known = self._windows[name, window]
        return np.full(_shape(window), np.nan) if known is None else known

    def _defined(self, name: str, window: Window) -> Array:
        shape, found = _shape(window), None
        for clause in self._definitions.clauses[name]:
            part = self._covered(clause, window)
            if part is None:
                continue
            values = self._body_on(clause, part)
            if part == window and len(self._definitions.clauses[name]) == 1:
                return values
            found = np.full(shape, np.nan) if found is None else found
            place: Any = (*_slices(part, [first for first, _ in window]), ...)
            np.copyto(found[place], values, where=values == values)
        return np.full(shape, np.nan) if found is None else found

    def _span(self, clause: Clause) -> Window:
        """The indices that a clause sets, or a box around them if one range depends on another."""
        spans: dict[str, tuple[int, int]] = {}
        for index, *ends in clause.ranges:
            outer = [(name, *span) for name, span in spans.items() if any(name in end.free for end in ends)]
            low, high = [self.on(end, outer) if outer else np.array(self._integer(end)) for end in ends]
            spans[index.name] = (int(low.min()), int(high.max())) if low.size else (1, 0)
        box = []
        for index in clause.target.args:
            name, shift = _offset(index)
            first, last = spans[name] if name in spans else [self._integer(index) - shift] * 2
            box.append((first + shift, last + shift))
        return tuple(box)

    def _covered(self, clause: Clause, window: Window) -> Window | None:
        if clause not in self._spans:
            self._spans[clause] = self._span(clause)
        part = tuple([(max(a, c), min(b, d)) for (a, b), (c, d) in zip(window, self._spans[clause], strict=True)])
        return part if all(first <= last for first, last in part) else None

    def _body_on(self, clause: Clause, part: Window, body: Term | None = None) -> Array:
        ends = []
        for index, (first, last) in zip(clause.target.args, part, strict=True):
            name, shift = _offset(index)
            is_bound = any(name == bounds[0].name for bounds in clause.ranges)
            ends.append((name, first - shift, last - shift) if is_bound else ("", first, last))
        values = self.on(body or clause.body, ends)
        for index, low, high in clause.ranges:
            if any(name in low.free or name in high.free for name, _, _ in ends):
                at = self.on(index, ends)
                values = np.where((self.on(low, ends) <= at) & (at <= self.on(high, ends)), values, np.nan)
        return values

    def _filled(self, name: str, wanted: int) -> GameTable:
        """The table of a recurrence, with its rows filled up to this one."""
        state = self._recurrences.get(name)
        if state is None:
            spans = [self._span(clause) for clause in self._definitions.clauses[name]]
            box = tuple((min(a for a, _ in axis), max(b for _, b in axis)) for axis in zip(*spans, strict=True))
            state = self._recurrences[name] = _GrowingTable(box)
        if not state.is_busy:  # otherwise the row rests on itself, and stays unknown
            state.is_busy = True
            try:
                while state.filled < min(wanted, state.box[0][1]):
                    state.filled = self._fill(name, state, min(wanted, state.box[0][1]))
            finally:
                state.is_busy = False
        return state.table

    def _fill(self, name: str, state: _GrowingTable, wanted: int) -> int:
        """Fill the next row, or all those wanted if each only adds to the one before. Gives the last one filled."""
        row, (data, origin) = state.filled + 1, state.table
        window = ((row, row), *state.box[1:])
        parts = [
            (clause, part) for clause in self._definitions.clauses[name] if (part := self._covered(clause, window))
        ]
        running = len(parts) == 1 and wanted > row > origin[0] and _running_form(parts[0][0], self._definitions)
        if running and (part := self._covered(parts[0][0], ((row, wanted), *state.box[1:]))):
            steps = self._body_on(parts[0][0], part, running[1])
            _accumulate(running[0], data[_slices(((row - 1, part[0][1]), *part[1:]), origin)], steps)
            return part[0][1]
        if row == origin[0] + _ROWS_BEFORE_SWEEPS and len(parts) == 1 and wanted - row > _FEWEST_SWEPT:
            part = self._covered(parts[0][0], ((row, wanted), *state.box[1:]))
            if part and self._has_swept(parts[0][0], part, state.table):
                return part[0][1]
        for clause, part in parts:
            data[_slices(part, origin)] = self._body_on(clause, part)
        return row

    def _has_swept(self, clause: Clause, part: Window, table: GameTable) -> bool:
        """Fill these rows of a total whose steps rest on its own past, as AdaHedge's do, by Picard's iteration.

        A sweep works out all the steps from a guess at the total. A few dozen sweeps cost less than a row at a time.
        """
        name, form = clause.target.name, _swept_form(clause, self._definitions)
        # If a row rested on itself or on a later one, the first rows would have no value.
        if form is None or self.watches_ties or not np.isfinite(table.data[:_ROWS_BEFORE_SWEEPS]).all():
            return False
        combine, step, others = form
        rows, guess = _slices(((part[0][0] - 1, part[0][1]), *part[1:]), table.first), table.data.copy()
        guess[rows] = guess[rows][0]
        for _ in range(_MOST_SWEEPS):
            inner = Evaluation(others, [*self.tables.items(), (name, GameTable(guess, table.first))], self._sequels)
            inner.allows_for_rounding, inner._recurrences = self.allows_for_rounding, self._recurrences
            totals = guess[rows].copy()
            _accumulate(combine, totals, inner._body_on(clause, part, step))
            if not np.isfinite(totals).all():
                return False
            if (abs(totals - guess[rows]) <= TIE * abs(totals)).all():
                table.data[rows] = totals
                return True
            guess[rows] = totals
        return False

    # Big operators

    def _big(self, term: Term, scope: _Binding) -> Any:
        low, high = self._value(term.first, scope), self._value(term.last, scope)
        first, last = (low.item(), high.item()) if low.size == high.size == 1 else (low.min(), high.max())
        if not math.isfinite(last - first):
            return _UNKNOWN
        if last < first:
            return np.float64(FOLDS[term.op][1] if term.op in FOLDS else np.nan)
        if term.op == "sum" and term.body.op == "num":
            return np.maximum(high - low + 1, 0) * _number(term.body)
        if term.op in FOLDS and low.size == 1 and scope.parent:
            moving = scope.variables.keys() & term.last.free
            if moving and moving.isdisjoint(term.body.free - {term.index.name}):
                return self._running(term, scope, int(first), high, (int(high.min()), int(last)))
        inner = _Binding(scope, term.index.name, int(first), int(last))
        is_whole = low.size == high.size == 1
        if is_whole and term.op == "sum" and term.body.op == "*":
            a, b = self._value(term.body.args[0], inner), self._value(term.body.args[1], inner)
            if a.ndim == b.ndim == inner.depth and len(a) == len(b) == inner.count and max(a.size, b.size) > _FUSED:
                _check_size(list(map(max, a.shape[1:], b.shape[1:])))
                return np.einsum("i...,i...->...", a, b)
        body = inner.spread(self._value(term.body, inner))
        op = {"argmax": "bigmax", "argmin": "bigmin"}.get(term.op, term.op)
        combine, empty = FOLDS[op]
        if (
            op == "sum"
            and not is_whole
            and (found := _between(body, low - inner.first, high - inner.first)) is not None
        ):
            return found
        if not is_whole:
            _check_size(np.broadcast_shapes(body.shape, low.shape, high.shape))
            body = np.where((low <= inner.index()) & (inner.index() <= high), body, _NEUTRAL[op])
        found = combine.reduce(body, axis=0)
        if op != term.op:
            if self.watches_ties and inner.count > 1:
                self._watch(*np.sort(body if op == "bigmin" else -body, axis=0)[:2])
            near = np.where(np.isfinite(found), TIE * abs(found), 0)
            is_best = body <= found + near if op == "bigmin" else body >= found - near
            found = np.where(found == found, is_best.argmax(axis=0) + float(inner.first), np.nan)
        return found if is_whole else np.where(low <= high, found, empty)

    def _running(self, term: Term, scope: _Binding, first: int, high: Array, reach: tuple[int, int]) -> Any:
        """A sum or the like up to a moving end. All lengths are found in one pass, from where an earlier one ended."""
        (combine, empty), name = FOLDS[term.op], term.index.name
        others = [each for each in scope.variables.values() if each.name in term.body.free and each.name != name]
        key = (term.op, term.index, term.body, first, *others)
        checkpoints = self._checkpoints.setdefault(key, {})
        least, last = reach
        start = max((done for done in checkpoints if done <= least), default=first - 1)
        before = checkpoints.get(start, np.float64(_NEUTRAL[term.op]))
        inner = _Binding(scope, name, start + 1, last)
        body = inner.spread(self._value(term.body, inner)) if inner.count else np.zeros((0, *[1] * scope.depth))
        if least == last > start:  # one length is wanted, so the totals on the way to it need not be kept
            body = combine.reduce(body, axis=0, keepdims=True)
            start = last - 1
        before = before.reshape(((1,) * scope.depth + before.shape)[before.ndim :])
        shape = (len(body) + 1, *map(max, body.shape[1:], before.shape))
        _check_size(shape)
        totals = np.empty(shape)
        totals[0] = before
        _accumulate(combine, totals, body)
        if not math.isnan(totals[-1].max()):
            checkpoints[last] = totals[-1].copy()
            if len(checkpoints) > _CHECKPOINTS:
                del checkpoints[next(iter(checkpoints))]
        if (axis := _axis(term.last, scope)) and least >= start:
            found = totals[least - start :].swapaxes(0, -axis[0].depth)[0]
        else:
            places = np.maximum(high - start, 0).astype(np.intp).reshape((1,) * (totals.ndim - high.ndim) + high.shape)
            found = np.take_along_axis(totals, places, axis=0)[0]
        return found if least >= first or empty == _NEUTRAL[term.op] else np.where(high >= first, found, empty)


class UnknownSizeError(ArithmeticError):
    """An end of a range has no value."""


class _GrowingTable:
    def __init__(self, box: Window) -> None:
        _check_size(_shape(box))
        self.box, self.table = box, GameTable(np.full(_shape(box), np.nan), tuple(first for first, _ in box))
        self.filled, self.is_busy = box[0][0] - 1, False


def _axis(index: Term, scope: _Binding) -> tuple[_BoundAxis, int] | None:
    """The variable and the number, if the index is a bound variable plus a number."""
    name, shift = _offset(index)
    return (scope.variables[name], shift) if name and name in scope.variables else None


@lru_cache(maxsize=256)
def _layout(depths: tuple[int, ...]) -> tuple[list[int], tuple[slice | None, ...]]:
    """How to order and pad the axes of variables that are bound at these depths, so that the innermost comes first."""
    order = sorted(range(len(depths)), key=depths.__getitem__, reverse=True)
    return order, tuple([slice(None) if depth in depths else None for depth in range(max(depths), 0, -1)])


def _shape(window: Window) -> tuple[int, ...]:
    shape = tuple([max(last - first + 1, 0) for first, last in window])
    _check_size(shape)
    return shape


def _slices(window: Window, origin: Sequence[int]) -> tuple[slice, ...]:
    return tuple([slice(first - start, last - start + 1) for (first, last), start in zip(window, origin, strict=True)])


def _cut(table: GameTable, window: Window) -> Array:
    """Entries outside the table are unknown."""
    data, origin = table
    places = []
    for (first, last), start, size in zip(window, origin, data.shape, strict=True):
        if first < start or last >= start + size:
            break
        places.append(slice(first - start, last - start + 1))
    else:
        return data[tuple(places)].astype(float, copy=False)
    sizes = zip(window, origin, data.shape, strict=True)
    inside = tuple([(max(first, start), min(last, start + size - 1)) for (first, last), start, size in sizes])
    found = np.full(_shape(window), np.nan)
    if all(first <= last for first, last in inside):
        found[_slices(inside, [first for first, _ in window])] = data[_slices(inside, origin)]
    return found


def _between(body: Array, low: Array, high: Array) -> Array | None:
    """Sums between these places of the first axis, as differences of running totals. None unless the body is finite."""
    low, high = (end.reshape((1,) * (body.ndim - end.ndim) + end.shape) for end in (low, high))
    _check_size(np.broadcast_shapes((1, *body.shape[1:]), low.shape, high.shape))
    _check_size(body.shape)
    totals = np.concatenate([np.zeros_like(body[:1]), body.cumsum(axis=0)])
    if not np.isfinite(totals[-1]).all():
        return None
    before, upto = (
        np.take_along_axis(totals, end.clip(0, len(body)).astype(np.intp), axis=0) for end in (low, high + 1)
    )
    return np.asarray(np.where(low <= high, upto - before, 0)[0])


def _accumulate(combine: np.ufunc, totals: Array, steps: Array) -> None:
    """Fill each row after the first with the one before it, combined with the next step."""
    if totals[0].size < _WIDE_ROW:
        totals[1:] = steps
        combine.accumulate(totals, axis=0, out=totals)
        return
    for before, step, row in zip(totals, steps, totals[1:], strict=False):
        combine(before, step, out=row)


@lru_cache(maxsize=256)
def _swept_form(clause: Clause, definitions: Definitions) -> tuple[np.ufunc, Term, Definitions] | None:
    """For `X[t] = X[t-1] + a`, where a rests on X and on no other recurrence with it: also the other definitions."""
    name = clause.target.name
    clauses = [each for other, own in definitions.clauses.items() if other != name for each in own]
    others = Definitions(tuple(quantified(each.ranges, app("=", each.target, each.body)) for each in clauses))
    form = _step_of(clause, {name})
    is_alone = all(other == name or other not in others.uses[other] for other in definitions.cycle(name))
    return (*form, others) if form and is_alone else None


@lru_cache(maxsize=256)
def _running_form(clause: Clause, definitions: Definitions) -> tuple[np.ufunc, Term] | None:
    """For `X[t] = X[t-1] + a` or `X[t] = X[t-1] * a`, where a does not rest on X: the operation, and a."""
    return _step_of(clause, set(definitions.cycle(clause.target.name)))


def _step_of(clause: Clause, cycle: set[str]) -> tuple[np.ufunc, Term] | None:
    """The operation and the step, if the row before is all that the clause itself reads of these names."""
    name, (variable, shift) = clause.target.name, _offset(clause.target.args[0])
    reads = [part for part in subterms(clause.body) if part.name in cycle]
    if len(reads) != 1 or reads[0].name != name or reads[0].args[1:] != clause.target.args[1:]:
        return None
    if _offset(reads[0].args[0]) != (variable, shift - 1):
        return None
    for combine, either, left_only, neutral in ((np.add, "+", "-", ZERO), (np.multiply, "*", "/", ONE)):
        if rest := _without(clause.body, reads[0], either, left_only, neutral):
            return combine, rest
    return None


def _without(term: Term, entry: Term, either: str, left_only: str, neutral: Term) -> Term | None:
    """The term with `neutral` in the place of the entry, if that stands once, as an operand of these operators."""
    if term is entry:
        return neutral
    places = [place for place, arg in enumerate(term.args) if entry.name in arg.free]
    if len(places) != 1 or not (term.op == either or (term.op == left_only and places == [0])):
        return None
    rest = _without(term.args[places[0]], entry, either, left_only, neutral)
    return rest and term.with_args(rest if place in places else arg for place, arg in enumerate(term.args))
