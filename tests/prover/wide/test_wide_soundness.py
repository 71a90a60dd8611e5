"""The wide kernel and prover against the second evaluator of benchmarks/soundness_wide/."""

import sys
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest

from regretproof.language.plain.parser import declarations_in, parse_statement
from regretproof.logic.statement import Verdict
from regretproof.logic.terms import SortError, app, subterms
from regretproof.logic.wide_operators import ORDERS, WIDE_OPERATORS
from regretproof.prover.kernel.wide.laws import LAWS

sys.path.append(str(Path(__file__).parents[3] / "benchmarks"))
from soundness_oracle import WrongVerdict
from soundness_wide import verdicts
from soundness_wide.claims import INTS, random_claim, random_file
from soundness_wide.laws import SHAPES
from soundness_wide.orders import random_order
from soundness_wide.terms import Maker
from soundness_wide.trials import TRIALS, try_law


def test_each_law_has_a_generator():
    assert SHAPES.keys() == LAWS.keys()


@pytest.mark.parametrize("law", LAWS)
def test_each_law_is_tried_with_its_conditions_true(law):
    assert any(try_law(law, Random(number)) for number in range(100))


@pytest.mark.slow
@pytest.mark.parametrize("law", LAWS)
def test_each_law_holds_of_random_terms(law):
    assert sum(try_law(law, Random(number)) for number in range(60)) >= 3


@pytest.mark.parametrize(("count", "least"), [(25, 3), pytest.param(300, 50, marks=pytest.mark.slow)])
@pytest.mark.parametrize("trial", TRIALS, ids=lambda trial: trial.__name__)
def test_the_kernel_stands_with_no_search_in_front(trial, count, least):
    assert sum(trial(Random(number)) for number in range(count)) >= least


def test_the_random_terms_use_every_operator():
    terms = [Maker(Random(number)).formula(3) for number in range(600)]
    for number, shape in enumerate([*SHAPES.values()] * 3):
        with suppress(SortError):
            terms += shape(Maker(Random(number)))
    # The last two come only from the kernel, and the others only from texts.
    others = {*ORDERS, "eventually", "growth", "function", "random", "witness", "finite-space"}
    assert WIDE_OPERATORS.keys() - {part.op for part in subterms(*terms)} == others


def outcomes(check, count):
    return Counter(check(Random(number)).partition(",")[0] for number in range(count))


@pytest.mark.parametrize(("count", "least"), [(25, 3), pytest.param(300, 50, marks=pytest.mark.slow)])
def test_verdicts_on_random_claims_stand(count, least):
    found = outcomes(lambda random: verdicts.audit_claim(*random_claim(random)), count)
    assert min(found["proved"], found["refuted"]) >= least


@pytest.mark.slow
def test_verdicts_on_random_files_stand():
    found = outcomes(lambda random: verdicts.audit_file(random_file(random)), 50)
    assert min(found["proved"], found["refuted"]) >= 5


@pytest.mark.slow
def test_verdicts_on_orders_of_growth_are_those_known():
    def check(random):
        claim, truth = random_order(random)
        return verdicts.audit_order(*claim, truth)

    found = outcomes(check, 8)
    assert min(found["proved"], found["refuted"]) >= 1


TABLE = ("outcome  chance  X  Y", "1  1/2  0  0", "2  1/2  1  1")
ORIGIN = {"d": Fraction(1), "u": {1: Fraction(0)}}


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("E(X*Y) = E(X)*E(Y); random(X, Y)", Verdict("proved")),
        ("X >= 0 implies E(X) >= 0; random(X)", Verdict("proved")),
        ("E[1](X) = E(X); known(X, 2)", Verdict("proved")),
        ("E(log(X)) <= log(E(X)); random(X); X >= 0; E(X) > 0", Verdict("proved")),
        ("norm(grad(f, u)) <= 2; convex_set(K, d); convex(f, K); lipschitz(f, 2, K); u in K", Verdict("proved")),
        ("norm(u, 1) <= norm(u); u in reals(d)", Verdict("proved")),
        ("max(a[i] for i in S) <= max(a[i] for i in 1..n); subset(S, 1..n); n >= 1", Verdict("proved")),
        ("diff(abs(x), x) <= 1", Verdict("proved")),
        ("integral(1/x for x in 0..1) >= 0", Verdict("proved")),
        ("sum(1/k for k in 1..inf) >= 0", Verdict("proved")),
        ("E(X*Y) = E(X)*E(Y); independent(X, Y)", Verdict("refuted", {}, instance=TABLE)),
        ("E[1](X) = X; known(X, 1); random(Y)", Verdict("refuted", {}, instance=TABLE)),
        ("f(u) > 0; convex(f); u in reals(d)", Verdict("refuted", ORIGIN, instance=("f(x) = -x^2",))),
        (
            "norm(grad(f, u)) <= 1; convex(f); u in reals(d)",
            Verdict("refuted", ORIGIN, instance=("f(x) = abs(x)", "grad(f, u) = 2")),
        ),
    ],
)
def test_the_second_evaluator_objects_to_a_wrong_verdict(text, verdict, monkeypatch):
    monkeypatch.setattr(verdicts, "MODELS", 100)
    claim, *given = text.split("; ")
    with pytest.raises(WrongVerdict):
        verdicts.audit(parse_statement(claim, given, INTS), declarations_in(given, [claim]), lambda: verdict)


@pytest.mark.parametrize("law", ["independence", "tangent", "tower", "domination", "draw-mean", "antiderivative"])
def test_a_law_without_its_conditions_is_caught(law, monkeypatch):
    monkeypatch.setitem(LAWS, law, lambda *terms, true=LAWS[law]: app("and", true(*terms).args[1]))
    with pytest.raises(WrongVerdict):
        for number in range(300):
            try_law(law, Random(number))
