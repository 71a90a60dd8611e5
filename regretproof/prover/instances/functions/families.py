"""What a declared function or convex set is taken to be: a member of a family, chosen by hidden parameters."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from fractions import Fraction
from itertools import combinations

from regretproof.logic.terms import ONE, ZERO, Term, at, num, var
from regretproof.prover.instances.building import make, total
from regretproof.prover.instances.functions.shapes import BoxShape, ConvexShape, Entries, LineStretch, SlantedShape
from regretproof.prover.instances.narrowing import HIDDEN


class FunctionFamily(Enum):
    CONSTANT = auto()
    AFFINE = auto()
    PARABOLA = auto()  # a quadratic with no product of two entries
    CORNER = auto()  # affine, but for a kink where an entry is 0
    KINK = auto()  # the same with the kink anywhere
    KINKED_PARABOLA = auto()
    QUADRATIC = auto()
    SPLINE = auto()  # two parabolas that meet smoothly
    HUBER = auto()  # a parabola that goes on along its tangents
    RAMP = auto()  # bounded and not constant
    GAP = auto()  # the squared distance between the two halves of the arguments
    RISING = auto()  # a constant and an exponential
    FALLING = auto()


class SetFamily(Enum):
    UNIT = auto()  # from 0 to 1 on the first axis
    ORIGIN = auto()
    SEGMENT = auto()  # anywhere on the first axis
    BOX = auto()
    RAY = auto()  # the first axis, from some point on
    WHOLE = auto()
    SLANTED = auto()  # a segment on which the entries are as 1 to 2 to 3


_MAX_MIXED = 3  # entries that a quadratic multiplies by each other
_CURVED = (FunctionFamily.PARABOLA, FunctionFamily.SPLINE, FunctionFamily.KINKED_PARABOLA, FunctionFamily.QUADRATIC)
_KINKED = (FunctionFamily.CORNER, FunctionFamily.KINK, FunctionFamily.KINKED_PARABOLA)


def parameter(owner: Term, role: str) -> Term:
    """It has the indices of the function or set that it belongs to."""
    name = f"{owner.name}{HIDDEN}{role}"
    return at(name, *owner.indices) if owner.name and owner.indices else var(name)


def value_in(family: FunctionFamily, function: Term, point: Entries) -> Term:
    return total(make("*", weight, part) for weight, part in parts_in(family, function, point))


def parts_in(family: FunctionFamily, function: Term, point: Entries) -> Iterator[tuple[Term, Term]]:
    """The terms that a function of the family is made of, each after its coefficient."""
    if family is FunctionFamily.GAP:  # it has no parameter, so that even nested extremes stay short
        half = len(point) // 2
        return ((ONE, make("^", make("-", a, b), 2)) for a, b in zip(point[:half], point[half:], strict=False))
    return ((parameter(function, role), part) for role, part in _roles(family, function, point))


def _roles(family: FunctionFamily, function: Term, point: Entries) -> Iterator[tuple[str, Term]]:
    first = point[0]
    if family in _CURVED:
        yield from [(f"square{k}", make("^", entry, 2)) for k, entry in enumerate(point)]
    if family is FunctionFamily.QUADRATIC:
        yield from [
            (f"product{j}_{k}", make("*", a, b)) for (j, a), (k, b) in combinations(enumerate(point[:_MAX_MIXED]), 2)
        ]
    if family in _KINKED:
        for k, entry in enumerate(point):
            place = ZERO if family is FunctionFamily.CORNER else parameter(function, f"place{k}")
            yield f"kink{k}", make("abs", make("-", entry, place))
    if family is FunctionFamily.SPLINE:
        yield "bend", make("^", make("max", 0, first), 2)
    if family is FunctionFamily.HUBER:
        right, left = [make("max", 0, make("-", each, Fraction(1, 2))) for each in (first, make("neg", first))]
        yield "bend", make("-", make("-", make("^", first, 2), make("^", right, 2)), make("^", left, 2))
    if family in (FunctionFamily.RISING, FunctionFamily.FALLING):
        yield "exp", make("exp", first if family is FunctionFamily.RISING else make("neg", first))
    elif family is FunctionFamily.RAMP:
        yield "ramp", make("min", 1, make("max", 0, first))
    elif family is not FunctionFamily.CONSTANT:
        yield from [(f"slope{k}", entry) for k, entry in enumerate(point)]
    yield "constant", ONE


def shape_in(family: SetFamily, region: Term, size: int) -> ConvexShape:
    """It is never empty."""

    def side(place: int) -> LineStretch:
        low = parameter(region, f"low{place}")
        return LineStretch(low, low + make("abs", parameter(region, f"width{place}")))

    match family:
        case SetFamily.WHOLE:
            return BoxShape((LineStretch(None, None),) * size)
        case SetFamily.BOX:
            return BoxShape(tuple(map(side, range(size))))
        case SetFamily.SLANTED:
            return SlantedShape(side(0), size)
    first = {
        SetFamily.UNIT: LineStretch(ZERO, num(1)),
        SetFamily.ORIGIN: LineStretch(ZERO, ZERO),
        SetFamily.SEGMENT: side(0),
        SetFamily.RAY: LineStretch(side(0).low, None),
    }[family]
    return BoxShape((first, *[LineStretch(ZERO, ZERO)] * (size - 1)))
