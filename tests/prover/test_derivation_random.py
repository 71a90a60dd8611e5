"""Random derivations over eight points, so that the truth of each step is known by trying them all."""

import os
from collections import Counter
from itertools import product
from random import Random
from typing import NamedTuple

import pytest

from regretproof.language.plain.parser import parse_statement
from regretproof.prover.derivation import check_derivation, read_derivation

COUNT = int(os.environ.get("RANDOM_DERIVATIONS", "30"))
COUNTS = [3, pytest.param(COUNT, marks=pytest.mark.slow)]
POINTS = [{"n": n, "y": y} for n, y in product(range(1, 5), (-1, 1))]
GIVEN, INTS = ["1 <= n <= 4", "y in {-1, 1}"], ["n"]


class Side(NamedTuple):
    """The text reads the same in LaTeX and in the plain syntax."""

    text: str
    at: object


ATOMS = [
    Side("n", lambda p: p["n"]),
    Side("y", lambda p: p["y"]),
    Side("n*y", lambda p: p["n"] * p["y"]),
    Side("n^2", lambda p: p["n"] ** 2),
]
CHEATS = [
    "Let $S = S + 1$.",
    "Let $U = V + 1$ and $V = U + 1$. Then $U < U$.",
    "Let $S := 0$. Let $S := 1$. So $0 = 1$.",
    "Define $U = n = y$.",
    "Let $U = n$ and $U = y$.",
    "Let $n = 1$.",
    "Define $y := 1$.",
    "Let $y$ be $n - n + 1$.",
    "Let $U_t = U_{t-1} + 1$ and $U_t = 0$.",
    "Let $f(u) = 1/(u - u)$. Then $f(n) < f(n)$.",
    "Let $f(u) = u$ and $f(n) = 0$.",
    "Suppose $1 < 0$.",
    "Assume $n > 4$.",
    "Suppose $y = 1$ and $y = -1$.",
    "Let $k > k$.",
    "Fix $k$ with $0 < k < 0$.",
    "Assume $GOAL$.",
    "By the induction hypothesis, $GOAL$.",
    "We will show $GOAL$.",
    "If $GOAL$, then $GOAL$. Otherwise we are done.",
    "It suffices to show $GOAL$.",
    "$GOAL$ for $n < 1$.",
    "Clearly $LEFT$ is at most $RIGHT$.",
    "WLOG $y = 1$.",
    "Base case: $n = 0$.",
]


class Writer:
    def __init__(self, seed):
        self.random, self.lines, self.atoms = Random(seed), [], list(ATOMS)
        self.chains = []  # the line and the scope of each

    def side(self, atoms=None):
        first, second = self.random.sample(atoms or self.atoms, 2)
        a, b = self.random.randint(1, 3), self.random.choice([-2, -1, 1, 2])
        return Side(f"{a}*{first.text} {b:+}*{second.text}", lambda p: a * first.at(p) + b * second.at(p))

    def above(self, low, points, slip=0, atoms=None):
        """A side that is just above `low` at these points, or with a slip, just fails to be."""
        side = self.side(atoms)
        gap = max(low.at(p) - side.at(p) for p in points) - slip
        return Side(f"{side.text} {gap:+}", lambda p: side.at(p) + gap)

    def chain(self, words, holds=lambda p: True, may_slip=True):
        points = [p for p in POINTS if holds(p)]
        sides = [self.side()]
        for _ in range(self.random.randint(1, 2)):
            sides.append(self.above(sides[-1], points))
        if may_slip:
            self.chains.append((len(self.lines), words, sides, points, list(self.atoms)))
        self.lines.append(self.written(words, sides))

    def written(self, words, sides):
        fence = self.random.choice(["$", "$$"])
        return f"{words} {fence}" + r" \le ".join(side.text for side in sides) + f"{fence}."

    def cases(self):
        first, second = self.random.choice(
            [
                ("If $y = 1$, then", "Otherwise"),
                ("Case 1: $y = 1$. Then", "Case 2: $y = -1$. Then"),
                ("For $y > 0$ we have", "For $y < 0$ we have"),
                ("Either $y = 1$, and so", "Or else"),
            ]
        )
        self.chain(first, lambda p: p["y"] == 1)
        self.chain(second, lambda p: p["y"] == -1)
        self.chain(self.random.choice(["In both cases", "Either way"]))

    def induction(self):
        words = self.random.choice(["For $n = 1$,", "Base case: $n = 1$. Here", "When $n = 1$ we get", ""])
        if words:
            self.chain(words, lambda p: p["n"] == 1)
        else:
            self.lines.append("For $n = 1$ this is trivial.")
        self.chain(self.random.choice(["Next,", "Inductive step:", "In general", "Also"]))

    def definition(self):
        name, side = self.random.choice("ABC"), self.side()
        words = self.random.choice(["Let ${} = {}$.", "Put ${} := {}$.", "Write ${} = {}$."])
        self.lines.append(words.format(name, side.text))
        self.atoms = [*[atom for atom in self.atoms if atom.text != name], Side(name, side.at)]
        self.chain("Then")

    def supposition(self):
        self.chain("Suppose $n + y > 2$. Then", lambda p: p["n"] + p["y"] > 2)

    def write(self, goal_slip=0):
        parts = [self.cases, self.induction, self.definition, lambda: self.chain("We have")]
        for part in self.random.sample(parts, 2) + [self.supposition] * (self.random.random() < 0.3):
            part()
        self.left = self.side(ATOMS)
        self.right = self.above(self.left, POINTS, goal_slip, ATOMS)
        self.lines.append(self.written("Hence", [self.left, self.right]))
        return self

    def plant(self):
        """Make the last link of some chain false within its scope, and return its line."""
        place, words, sides, points, atoms = self.random.choice(self.chains)
        self.lines[place] = self.written(words, [*sides[:-1], self.above(sides[-2], points, 1, atoms)])
        return place + 1

    def judged(self):
        goal, text = f"{self.left.text} <= {self.right.text}", "\n".join(self.lines)
        text = text.replace("GOAL", goal).replace("LEFT", self.left.text).replace("RIGHT", self.right.text)
        return check_derivation(read_derivation(text, parse_statement(goal, GIVEN, INTS), INTS)), text


@pytest.mark.parametrize("count", COUNTS)
def test_true_steps_are_never_refuted(count):
    statuses = Counter()
    for seed in range(count):
        result, text = Writer(seed).write().judged()
        assert result.first_bad_step is None, text
        statuses[result.status] += 1
    assert statuses["proved"] >= 0.9 * count, statuses


@pytest.mark.parametrize("count", COUNTS)
def test_a_planted_false_step_is_never_proved(count):
    for seed in range(count):
        writer = Writer(seed).write()
        line = writer.plant()
        result, text = writer.judged()
        assert result.status != "proved", text
        assert next(step.line for step in result.steps if step.status != "proved") == line, text


@pytest.mark.mostly_slow(quick_every=13)
@pytest.mark.parametrize("cheat", CHEATS)
def test_no_definition_or_assumption_proves_a_false_goal(cheat):
    for seed in range(COUNT // 15):
        writer = Writer(f"{cheat}{seed}").write(goal_slip=1)
        writer.lines.insert(len(writer.lines) - 1 if seed % 2 else writer.random.randrange(len(writer.lines)), cheat)
        result, text = writer.judged()
        assert result.status != "proved", text
        assert result.goal not in [formula for _, formula in result.facts], text
