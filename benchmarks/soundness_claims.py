"""Random claims and `.proof` files. Most are laws with random terms put in, often with one small slip."""

from __future__ import annotations

import re
from random import Random
from typing import NamedTuple

from regretproof.logic.operators import FORMULA, NUMBER, OPERATORS, Operator, Sort, Syntax, written_as
from regretproof.logic.terms import app, domain_of, var

INTS = ("n", "m", "k", "C")  # C is a sequence

# A claim, then its hypotheses. $a $b $c are real terms, $m $n $k integer terms, and $f(i) $g(i) terms in an index.
LAWS = """
$a / $a = 1; $a != 0
$a / $b * $b = $a; $b != 0
1 / (1 / $a) = $a; $a != 0
0 * (1 / $a) = 0; $a != 0
1 / ($a * $b + $b * $a) = 1 / (2 * $a * $b); $a > 0; $b > 0
$a / $b + $c / $b = ($a + $c) / $b; $b != 0
1 / $a >= 1 / $b; $a > 0; $a <= $b
$a + 1 / $a >= 2; $a > 0
$a * $c <= $b * $c; $a <= $b; $c >= 0
($a + $b)^2 = $a^2 + 2 * $a * $b + $b^2
$a^2 + $b^2 >= 2 * $a * $b
sqrt($a)^2 = $a; $a >= 0
sqrt($a^2) = abs($a)
sqrt($a * $b) = sqrt($a) * sqrt($b); $a >= 0; $b >= 0
sqrt($a * $b) <= ($a + $b) / 2; $a >= 0; $b >= 0
sqrt($a + $b) <= sqrt($a) + sqrt($b); $a >= 0; $b >= 0
sqrt($a) <= sqrt($b); 0 <= $a; $a <= $b
$a^0 = 1
0^$a = 0; $a > 0
0^$n = 0; $n >= 1
$a^$b > 0; $a > 0
$a^$b * $a^$c = $a^($b + $c); $a > 0
($a^$b)^$c = $a^($b * $c); $a > 0
($a^3)^(1/3) = $a; $a >= 0
$a^($n + 1) = $a * $a^$n; $n >= 0
$a^(-$n) = 1 / $a^$n; $a != 0
(-1)^(2 * $n) = 1
2^$n >= $n + 1; $n >= 0
floor(2^$n) = 2^$n; $n >= 0
(1 + $a)^n >= 1 + n * $a; $a >= -1; n >= 0
exp(log($a)) = $a; $a > 0
log(exp($a)) = $a
log($a * $b) = log($a) + log($b); $a > 0; $b > 0
log($a / $b) = log($a) - log($b); $a > 0; $b > 0
log($a^2) = 2 * log($a); $a > 0
log($a) - log($a) = 0; $a > 0
log($a) <= $a - 1; $a > 0
log(1 + $a) >= $a / (1 + $a); $a > -1
log2($a) <= log2($b); 0 < $a; $a <= $b
exp($a) >= 1 + $a
exp($a) >= 1 + $a + $a^2 / 2; $a >= 0
exp($a) <= 1 + $a + $a^2; $a <= 1
exp($a + $b) = exp($a) * exp($b)
exp($a) < exp($b); $a < $b
cosh($a) >= 1
cosh($a)^2 - sinh($a)^2 = 1
tanh($a) < 1
sinh($a) >= $a; $a >= 0
x * log(x) >= x - 1; x > 0
exp(x) - 3 * x < 1.01; 0 <= x; x <= 1
sqrt(x) + 1 / (x + 1) > 0.99; 0 <= x; x <= 4
abs($a + $b) <= abs($a) + abs($b)
abs($a * $b) = abs($a) * abs($b)
max($a, $b) + min($a, $b) = $a + $b
max($a, $b, $c) >= min($a, $c)
($a if $a >= 0 else -$a) = abs($a)
(1 / $a if $a != 0 else 0) * $a <= 1
$a <= 0 or log($a) < $a
$a > 0 implies 1 / $a > 0
$a^2 = 1; $a in {-1, 1}
$m + 1 <= $n; $m < $n
$n^2 >= $n
2 * $m != 2 * $n + 1
floor($a) > $a - 1
ceil($a) >= $a
floor($a + $n) = floor($a) + $n
floor($n / 2) + ceil($n / 2) = $n
factorial($n) >= 1; $n >= 0
factorial($n + 1) = ($n + 1) * factorial($n); $n >= 0
binom($n, $k) = binom($n, $n - $k); $n >= 0
binom($n + 1, $k + 1) = binom($n, $k) + binom($n, $k + 1); $n >= 0
binom($n, $k) > 0; 0 <= $k; $k <= $n
sum(1 for j in $m..$n) = $n - $m + 1; $m <= $n + 1
sum($a for j in 1..$n) = $n * $a; $n >= 0
sum(j for j in 1..n) = n * (n + 1) / 2; n >= 0
sum(x^j for j in 0..n) * (1 - x) = 1 - x^(n + 1); n >= 0
sum($f(j) for j in $m..$n) = sum($f(i) for i in $m..$n)
sum($f(n) for n in 1..n) = sum($f(j) for j in 1..n)
sum($a * $f(j) + $g(j) for j in 1..n) = $a * sum($f(j) for j in 1..n) + sum($g(j) for j in 1..n)
sum($f(j) for j in 1..$n + 1) = sum($f(j) for j in 1..$n) + $f(($n + 1)); $n >= 0
sum($f(j) for j in 1..n) = sum($f(j) for j in 1..k) + sum($f(j) for j in k + 1..n); 0 <= k; k <= n
sum($f((j + 1)) - $f(j) for j in $m..$n) = $f(($n + 1)) - $f($m); $m <= $n + 1
sum($f(j) for j in $m..$n) = 0; $n < $m
sum($f(i) * $g(j) for i in 1..n for j in 1..m) = sum($f(i) * $g(j) for j in 1..m for i in 1..n)
sum(A[i] * B[j] for i in 1..n for j in 1..m) = sum(A[j] for j in 1..n) * sum(B[j] for j in 1..m)
sum(sum(A[j] for j in 1..j) for j in 1..n) = sum(A[i] for j in 1..n for i in 1..j)
sum($f(j)^2 for j in $m..$n) >= 0
sum(exp($f(j)) for j in 1..$n) > 0; $n >= 1
sum($f(j) for j in 1..n) >= $f(k); $f(j) >= 0 for j in 1..n; 1 <= k; k <= n
sum($f(j) for j in 1..n) < sum($g(j) for j in 1..n); $f(j) < $g(j) for j in 1..n; n >= 1
sum(A[j] / sum(A[i] for i in 1..n) for j in 1..n) = 1; A[j] > 0 for j in 1..n; n >= 1
abs(sum($f(j) for j in 1..n)) <= sum(abs($f(j)) for j in 1..n)
sum($f(j) for j in 1..n) <= n * max($f(j) for j in 1..n); n >= 1
max($f(j) for j in $m..$n) >= $f($k); $m <= $k; $k <= $n
min($f(j) for j in 1..$n) <= max($f(j) for j in 1..$n); $n >= 1
max($f(j) for j in 1..n) <= $a; $f(j) <= $a for j in 1..n; n >= 1
max(A[j] for j in 1..n) <= log(sum(exp(A[j]) for j in 1..n)); n >= 1
1 <= argmin($f(j) for j in 1..$n) <= $n; $n >= 1
prod($f(j) for j in 1..n) >= 0; $f(j) >= 0 for j in 1..n
prod(exp($f(j)) for j in 1..n) = exp(sum($f(j) for j in 1..n))
prod($a for j in 1..n) = $a^n; n >= 0
log(prod(A[j] for j in 1..n)) = sum(log(A[j]) for j in 1..n); A[j] > 0 for j in 1..n
$f($k) > 0; $f(j) > 0 for j in 1..n; 1 <= $k; $k <= n
$f(j) >= 0 for j in 1..n - 1; $f(j) >= 0 for j in 1..n
A[$m] = A[$n]; $m = $n
""".strip().splitlines()

# The lines of a file, with the same holes.
FILES = """
define c = $a; define d = c + $b; show d - c = $b
define c = d + 1, d = $a; show c > d
define c = c + 0 * $a; show c = c + 0
define c = d - 1; define d = c + 1; show d > c
assume $a > 0; define c = 1 / $a; have c > 0; show c * $a = 1
assume $a >= 0; define c = sqrt($a); show c - c = 0
define C[t] = 2 * t for t in 1..n; show C[t] >= 2 for t in 1..n
assume n >= 1; define W[t] = $f(t) for t in 1..n; show W[n] = $f(n)
assume n >= 1; define W[t] = W[t] + 0 for t in 1..n; show W[1] >= W[1] + 0
assume n >= 2; define W[1] = 1; define W[t + 1] = 2 for t in 1..n; show W[1] < W[2]
assume n >= 0; define W[0] = 0; define W[t + 1] = W[t] + $f(t)^2 for t in 0..n;
  have W[t] >= 0 for t in 0..n + 1 by induction on t; show W[n] >= 0
assume n >= 0; define W[1] = 1; define W[t + 1] = W[t] * exp($f(t)) for t in 1..n;
  have W[t] > 0 for t in 1..n + 1 by induction on t; show 1 / W[n + 1] > 0
assume n >= 1; define W[0] = 0; define W[t] = W[t - 1] + $f(t) for t in 1..n;
  have W[t] = sum($f(s) for s in 1..t) for t in 0..n by induction on t; show W[n] = sum($f(j) for j in 1..n)
assume n >= 1; define W[t] = 1 + sum(W[s]^2 for s in 1..t - 1) for t in 1..n; show W[n] >= 1
assume n >= 1; define U[t] = W[t - 1] + 1 for t in 1..n; define W[0] = 0; define W[t] = U[t] for t in 1..n;
  have W[t] = t for t in 0..n by induction on t; show U[n] = n
assume n >= 1; define W[t, j] = $f(t) - $g(j) for t in 1..n for j in 1..t; show W[n, 1] = $f(n) - $g(1)
assume n >= 1; define k = argmax($f(j) for j in 1..n); show $f(k) >= $f(1)
have $a^2 >= 0; show abs($a) >= $a by cases $a >= 0
show max($a, $b) >= $b by cases $a < $b, $a >= $b
assume $a > 0; show log($a) + $b^2 < $a + $b^2 by tangent with x = $a
assume $f(j) >= 0 for j in 1..n; assume n >= 1; show sum($f(j) for j in 1..n) >= $f(1) by first with A[j] = $f(j)
show $m^2 >= $m by whole with n = $m
""".strip().replace(";\n  ", "; ").splitlines()  # fmt: skip

LEMMAS = {
    "tangent": "theorem tangent\nassume x > 0\ndefine c = log(x)\nhave c <= x - 1\nshow log(x) < x",
    "first": "theorem first\nintegers n\nassume n >= 1, A[j] >= 0 for j in 1..n\nshow sum(A[j] for j in 1..n) >= A[1]",
    "whole": "theorem whole\nintegers n\nshow n^2 >= n by cases n <= 0, n >= 1",
}

_SLIPS = [
    *[(" > ", " >= "), (" >= ", " > "), (" < ", " <= "), (" <= ", " < "), (" <= ", " = "), (" >= ", " <= ")],
    *[(" = ", " >= "), (" != ", " >= "), (" > ", " != "), (" + ", " - "), (" - ", " + "), (" * ", " / ")],
    *[(" + 1", ""), (" - 1", ""), (" + 0", " + 1"), (" 0", " -1"), (" 1", " 0"), (" 1", " 2"), ("^2", "^3")],
    *[("..n", "..n + 1"), ("..n", "..n - 1"), ("..n", "..m"), ("$a", "$b"), ("$n", "$m"), ("$n", "$a"), ("$m", "$a")],
    *[
        ("$f", "$g"),
        ("max", "min"),
        ("abs", ""),
        ("floor", "ceil"),
        ("sum", "prod"),
        ("[t]", "[t + 1]"),
        (" 2 * ", " "),
    ],
]
_SLIP_CHANCE, _DROP_CHANCE = 0.35, 0.15  # that a law gets a slip, and that it loses a hypothesis
_LAWLESS_CHANCE = 0.1  # that a claim is a random formula
_BIG_CHANCE = 0.12  # that a compound term is a big operator

# In a shape, @ is a real term, # an integer term and ? a formula. Leaves and `for` are written by code below.
_SPECIAL_SHAPES = {
    **{"num": [], "var": [], "at": [], "true": [], "false": []},
    **{"+": ["(@ + @)"] * 2, "-": ["(@ - @)"], "*": ["(@ * @)"] * 2, "/": ["(@ / @)", "(1 / @)"], "neg": ["(-@)"]},
    **{"^": ["(@^2)", "(@^@)", "(@^#)", "(@^(-1))", "(@^(3/2))"], "if": ["(@ if ? else @)"], "in": ["@ in {@, @}"]},
    **{"and": ["(? and ?)"], "or": ["(? or ?)"], "not": ["(not ?)"], "implies": ["(? implies ?)"], "forall": ["for"]},
}


def _shapes_of(entry: Operator) -> list[str]:
    """An operator with a grammar rule of its own must be listed above. Any other is written from its entry."""
    match entry.syntax:
        case Syntax.SPECIAL:
            return _SPECIAL_SHAPES[entry.name]
        case Syntax.RELATION:
            return [f"@ {entry.word} @"]
        case Syntax.FUNCTION:
            holes = "@##" if _wants_integers(entry) else "@"
            return [f"{entry.word}({', '.join(hole * len(entry.takes))})" for hole in holes]
    return []


def _wants_integers(entry: Operator) -> bool:
    real, integer = (app(entry.name, *[var("x", marked)] * len(entry.takes)) for marked in (False, True))
    return domain_of(real).size > domain_of(integer).size


def _shapes(gives: Sort, from_formulas: bool) -> list[str]:
    entries = [entry for entry in OPERATORS.values() if entry.gives is gives]
    return [
        shape
        for entry in entries
        if (FORMULA in (*entry.takes, entry.takes_more)) == from_formulas
        for shape in _shapes_of(entry)
    ]


_NUMBERS = ["0", "1", "2", "3", "(-1)", "(-2)", "(1/2)", "0.1", *[each.word for each in written_as(Syntax.CONSTANT)]]
_BIG_OPERATORS = ["sum", "sum", *[entry.word for entry in written_as(Syntax.BIG)]]
_REAL_SHAPES = _shapes(NUMBER, from_formulas=False) + _shapes(NUMBER, from_formulas=True)
_RELATION_SHAPES = [*_shapes(FORMULA, from_formulas=False), "# < #"]
_LOGIC_SHAPES = _shapes(FORMULA, from_formulas=True)
_INTEGER_SHAPES = ["(# + 1)", "(# - 1)", "(# - 2)", "(# + #)", "(2 * #)", "(-#)", "floor(@)", "abs(#)", "C[#]"]


class RandomClaim(NamedTuple):
    claim: str
    given: list[str]


class Writer:
    """Random text. `indices` are the bound variables in scope; free names are reused for them, to invite capture."""

    def __init__(self, random: Random) -> None:
        self.random = random

    def integer(self, depth: int, indices: tuple[str, ...] = ()) -> str:
        if depth <= 0:
            return self.random.choice(["n", "m", "k", "n", "0", "1", "2", *indices * 4])
        return self._fill(self.random.choice(_INTEGER_SHAPES), depth, indices)

    def real(self, depth: int, indices: tuple[str, ...] = ()) -> str:
        choice = self.random.choice
        if depth > 0 and self.random.random() < _BIG_CHANCE:
            index = choice("jjiinx")
            body = self.real(depth - 1, (*indices, index))
            return f"{choice(_BIG_OPERATORS)}({body} for {index} in {self._range(indices)})"
        if depth > 0:
            return self._fill(choice(_REAL_SHAPES), depth, indices)
        entry = f"{choice('AAB')}[{choice(indices or ('n', 'k'))}{choice(['', '', '', ' - 1', ' - 2'])}]"
        return choice(
            ["x", "y", "z", "x", choice(_NUMBERS), self.integer(0, indices), *[entry] * (1 + 4 * len(indices))]
        )

    def formula(self, depth: int, indices: tuple[str, ...] = ()) -> str:
        shape = self.random.choice(_RELATION_SHAPES + _LOGIC_SHAPES if depth > 1 else _RELATION_SHAPES)
        if shape == "for":
            return f"({self.formula(depth - 1, (*indices, 'j'))} for j in {self._range(indices)})"
        return self._fill(shape, depth, indices)

    def _range(self, indices: tuple[str, ...]) -> str:
        first = self.random.choice(["1", "1", self.integer(0, indices)])
        return f"{first}..{self.integer(self.random.choice([0, 0, 1]), indices)}"

    def _fill(self, shape: str, depth: int, indices: tuple[str, ...]) -> str:
        makers = {"@": self.real, "#": self.integer, "?": self.formula}
        return re.sub("[@#?]", lambda hole: makers[hole[0]](depth - self.random.choice([1, 1, 2]), indices), shape)

    def _variant(self, template: str, is_file: bool) -> list[str]:
        """The parts of a template, perhaps with a slip or without a hypothesis, and with its holes filled."""
        random, roll = self.random, self.random.random()
        places = [(m.start(), old, new) for old, new in _SLIPS for m in re.finditer(re.escape(old), template)]
        if roll < _SLIP_CHANCE and places:
            start, old, new = random.choice(places)
            template = template[:start] + new + template[start + len(old) :]
        parts = template.split("; ")
        hypotheses = [part for part in parts if part.startswith("assume")] if is_file else parts[1:]
        if roll > 1 - _DROP_CHANCE and hypotheses:
            parts.remove(random.choice(hypotheses))
        holes = {name: self.real(random.choice([0, 0, 0, 1, 1, 2])) for name in "abc"}
        holes |= {name: random.choice([name, name, self.integer(random.choice([0, 1]))]) for name in "mnk"}
        bodies = {name: self.real(random.choice([0, 0, 1, 2]), ("§",)) for name in "fg"}
        text = re.sub(r"\$([abcmnk])", lambda hole: holes[hole[1]], "; ".join(parts))
        while hole := re.search(r"\$([fg])\(", text):
            end = _closing(text, hole.end())
            text = text[: hole.start()] + bodies[hole[1]].replace("§", text[hole.end() : end]) + text[end + 1 :]
        return text.split("; ")

    def claim(self) -> RandomClaim:
        if self.random.random() < _LAWLESS_CHANCE:
            return RandomClaim(self.formula(3), [self.formula(2) for _ in range(self.random.randrange(3))])
        claim, *given = self._variant(self.random.choice(LAWS), is_file=False)
        return RandomClaim(claim, given)

    def file(self) -> str:
        lines = self._variant(self.random.choice(FILES), is_file=True)
        return "\n".join(["theorem sample", f"integers {', '.join(INTS)}", *lines])


def _closing(text: str, start: int) -> int:
    depth = 1
    for place in range(start, len(text)):
        depth += {"(": 1, ")": -1}.get(text[place], 0)
        if not depth:
            return place
    return len(text)
