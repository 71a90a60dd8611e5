"""Claims about orders of growth whose truth is known by construction."""

from __future__ import annotations

from fractions import Fraction
from random import Random
from typing import NamedTuple

from soundness_claims import RandomClaim

HALF = Fraction(1, 2)


class Product(NamedTuple):
    """It lies between two constant multiples of T^power * log(T)^logs * N^width, for T >= 2 and N >= 2."""

    text: str
    power: Fraction | int = 0
    logs: int = 0
    width: Fraction | int = 0
    vanishes: bool = False  # at T = 1


_FACTORS = [
    *[Product("3"), Product("(2 + 1/T)"), Product("(1/T)", -1), Product("T", 1), Product("T^2", 2)],
    *[Product("sqrt(T)", HALF), Product("ceil(sqrt(T))", HALF), Product("T^(2/3)", Fraction(2, 3))],
    *[Product("sum(1/sqrt(t) for t in 1..T)", HALF), Product("sum(t for t in 1..T)", 2)],
    *[Product("log(T + 1)", 0, 1), Product("sum(1/t for t in 1..T)", 0, 1), Product("(T - 1)", 1, vanishes=True)],
    *[Product("log(T)", 0, 1, vanishes=True), Product("log(factorial(T))", 1, 1, vanishes=True)],
    *[Product("N", width=1), Product("sqrt(N)", width=HALF), Product("(1/N)", width=-1)],
]


def _product(random: Random) -> Product:
    texts, powers, logs, widths, zeros = zip(*random.choices(_FACTORS, k=random.choice([1, 1, 2])), strict=True)
    return Product("*".join(texts), sum(powers), sum(logs), sum(widths), any(zeros))


def random_order(random: Random) -> tuple[RandomClaim, bool]:
    """A claim, and whether it is true."""
    order, first = random.choice(["O", "O", "Omega", "Theta", "o"]), random.choice([1, 2])
    parts, scale = [_product(random) for _ in range(1 if order == "Theta" else random.choice([1, 2]))], _product(random)
    is_eventual, is_fixed = order == "o" or random.random() < 0.4, random.random() < 0.4

    def is_below(small: Product, large: Product) -> bool:
        rates = (small.power, small.logs), (large.power, large.logs)
        at_the_start = is_eventual or first > 1 or small.vanishes or not large.vanishes
        in_time = rates[0] < rates[1] if order == "o" else rates[0] <= rates[1]
        return in_time and at_the_start and (is_fixed or small.width <= large.width)

    truth = all(is_below(part, scale) and (order != "Theta" or is_below(scale, part)) for part in parts)
    total, shift = " + ".join(part.text for part in parts), random.choice(["T", "x"])
    forms = {
        "O": [f"{total} = O({scale.text})", f"{shift} + {total} <= {shift} + O({scale.text})"],
        "Omega": [f"{scale.text} = Omega({total})", f"{shift} - {scale.text} <= {shift} - Omega({total})"],
    }
    claim = random.choice(forms.get(order, [f"{total} = {order}({scale.text})"]))
    claim += (" as T -> inf" if is_eventual else "") + (" fixing N" if is_fixed else "")
    return RandomClaim(claim, [f"T >= {first}", "N >= 2"]), truth
