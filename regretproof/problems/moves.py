"""An opponent's moves as plain data, under the theorem's names: what a witness lists, and what a user may give."""

from __future__ import annotations

from typing import Any

import numpy as np

from regretproof.algorithms.checks import numbers
from regretproof.games.evaluation import Values
from regretproof.games.rules import Input, Rules
from regretproof.schema.witnesses import Moves


def write_moves(rules: Rules, values: Values) -> dict[str, Any]:
    return {name: np.asarray(values[name]).tolist() for name in rules.inputs if name in values}


def read_moves(rules: Rules, moves: Moves) -> Values:
    """Sizes may be left out where an array shows them. Raises KeyError or ValueError."""
    if strange := sorted(moves.keys() - rules.inputs.keys()):
        raise ValueError(f"{strange[0]} is no input of the theorem, which has {', '.join(rules.inputs)}")
    values = {name: _value(rules.inputs[name], given) for name, given in moves.items()}
    values = rules.sizes_in(values) | values
    for name in sorted(rules.inputs, key=lambda name: bool(rules.inputs[name].ranges)):
        _check_shape(rules, name, values)
    if values[rules.horizon] < 1:
        raise ValueError("it has no rounds")
    return values


def with_comparators(rules: Rules, values: Values, moves: Moves) -> Values:
    """A game with these in the place of inputs that no call is shown. Raises ValueError."""
    for name, given in moves.items():
        if name not in rules.inputs or rules.inputs[name].role != "hindsight":
            raise ValueError(f"{name} is no comparator of the theorem")
        values = values | {name: _value(rules.inputs[name], given)}
        _check_shape(rules, name, values)
    return values


def _check_shape(rules: Rules, name: str, values: Values) -> None:
    if np.shape(values[name]) != (shape := rules.shape(name, values)):
        raise ValueError(f"{name} must have shape {shape}, not {np.shape(values[name])}")


def _value(kind: Input, given: Any) -> Any:
    array = numbers(given, kind.name, (None,) * len(kind.ranges))
    if not np.isfinite(array).all():
        raise ValueError(f"{kind.name} must be finite")
    if kind.integer and (array % 1).any():
        raise ValueError(f"{kind.name} must hold integers")
    array = array.astype(np.int64 if kind.integer else float)
    return array if array.ndim else array.item()
