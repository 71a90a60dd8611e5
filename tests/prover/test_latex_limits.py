"""Whatever the text, reading gives steps: never an exception, and never unbounded work."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from regretproof.language.latex.tokens import tokenize
from regretproof.language.latex.typeset import mathml
from regretproof.language.plain.parser import parse_statement
from regretproof.prover.derivation import read_derivation

INTS = ["N", "n"]
PROBLEM = parse_statement(
    "x <= log(N)/eta", ["p[i] > 0 for i in 1..N", "w[t, i] > y for t in 1..n for i in 1..N"], INTS
)
CORPUS = tomllib.loads((Path(__file__).parents[2] / "benchmarks" / "derivations.toml").read_text("utf-8"))["derivation"]
WORDS = r"""
x y e N n i t p w S f T 0 1 2 . , ; : ' ! + - * / ^ _ = < > | ( ) [ ] { } & # % $ $$ \\ \[ \] \{ \} \| \, \le \ge
\in \frac \sqrt \log \exp \sum \prod \max \arg \eta \hat \top \over \cdot \dots \quad \left \right \langle \rangle
\lfloor \rfloor \text \text{if} \text{for} \text{where} \forall \implies \iff \def \let \newcommand \a \underbrace
\stackrel \mathbb \mathrm \begin{cases} \end{cases} \begin{align} \end{align} \binom \infty := _{i=1}^N _i _t (x)
log Let If Otherwise where and ² ₜ √ η ½ ŷ \ """
PARTS = WORDS.split()


def steps_of(text):
    return read_derivation(text, PROBLEM, INTS, ["eta"]).steps


def check_steps(steps):
    for step in steps:
        assert (step.formula is None) == bool(step.fault)
        assert step.formula is None or mathml(step.equation or step.formula).startswith("<math")


@seed(1)
@settings(max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PARTS), max_size=10), st.lists(st.sampled_from(PARTS), max_size=10))
def test_any_two_sides_give_a_formula_or_a_fault(left, right):
    check_steps(steps_of(rf"\[ {' '.join(left)} \le {' '.join(right)} \]"))


@seed(2)
@settings(max_examples=300, deadline=None, database=None)
@given(st.sampled_from(CORPUS), st.floats(0, 1), st.integers(0, 6), st.sampled_from(["", *PARTS]))
def test_a_damaged_derivation_gives_formulas_or_faults(entry, where, length, part):
    text, place = entry["latex"], int(where * len(entry["latex"]))
    problem = parse_statement(entry["goal"], entry["given"], entry["ints"])
    check_steps(read_derivation(text[:place] + part + text[place + length :], problem, entry["ints"]).steps)


@pytest.mark.parametrize(
    "text", [r"For $s \le \dots \le 1$, $s \le x$.", r"Let $f(p, x) = x \sum_i p_i$. Then $f(1, 1) \ge 0$."]
)
def test_dots_in_a_condition_and_a_sequence_as_an_argument_are_reported(text):
    check_steps(steps := steps_of(text))
    assert any(step.fault for step in steps)


DOUBLING = "".join(rf"\def\m{chr(98 + k)}{{\m{chr(97 + k)}\m{chr(97 + k)}}}" for k in range(25))
SQUARING = "".join(f"Let $S_{{{k + 1}}} = S_{{{k}}} S_{{{k}}}$. " for k in range(60))
HUGE = {
    "brackets": ("$" + "(" * 10_000 + "x" + ")" * 10_000 + " < 1$", "nest at most"),
    "braces": ("$" + "{" * 10_000 + "x" + "}" * 10_000 + " < 1$", "nest at most"),
    "fractions": ("$" + r"{1 \over " * 3_000 + "x" + "}" * 3_000 + " < 1$", "nest at most"),
    "bars": ("$" + "|" * 5_000 + "x < 1$", "at most"),
    "logarithms": ("$" + r"\log" * 5_000 + " x < 1$", "nest at most"),
    "tower": ("$9^{9^{9^9}} > 1$", "too long"),
    "digits": ("$" + "9" * 5_000 + " > 1$", "digits"),
    "terms": ("$" + "x+" * 5_000 + "x > 1$", "at most 120 terms"),
    "factors": ("$" + "x " * 5_000 + " > 1$", "at most 120 factors"),
    "steps": ("$" + "x < " * 5_000 + "x$", "at most 200 steps"),
    "length": ("x" * 100_001, "at most 100000 characters"),
    "loop": (r"\def\a{\a} $\a < 1$", "without end"),
    "growth": (r"\def\a#1{\a{#1#1}} $\a x < 1$", "without end"),
    "doubling": (rf"\def\ma{{x}}{DOUBLING} $\mz < 1$", "without end"),
    "definitions": (f"Let $S_0 = x$. {SQUARING}", "at most 5000 symbols"),
}


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize("name", HUGE)
def test_input_past_a_limit_is_a_step_that_names_the_limit(name):
    text, cause = HUGE[name]
    assert cause in next(step.fault for step in steps_of(text) if step.fault)


def test_tokens_know_their_place_whatever_the_line_ends():
    for end in ("\n", "\r\n", "\r"):
        tokens = tokenize(f"\ufeffa % b{end}  \\leη")
        assert [(t.text, t.line, t.column) for t in tokens[1:]] == [(r"\le", 2, 3), (r"\eta", 2, 6)]
