"""Random claims, files and rule calls, each checked by the second evaluator in benchmarks/soundness_oracle.py."""

import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from regretproof.language.plain.parser import parse_statement
from regretproof.logic.statement import Verdict

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
import soundness
from soundness_claims import Writer
from soundness_kernel import TRIALS
from soundness_oracle import WrongVerdict


def tally(check, examples):
    """Hypothesis draws only a seed, since its own choices would favour the first few laws."""
    outcomes = Counter()

    @settings(max_examples=examples, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.randoms(use_true_random=True))
    def run(random):
        outcomes[str(check(random)).partition(",")[0]] += 1

    run()
    return outcomes


@pytest.mark.parametrize(("claims", "least"), [(100, 8), pytest.param(700, 20, marks=pytest.mark.slow)])
def test_verdicts_on_random_claims_stand(claims, least):
    outcomes = tally(lambda random: soundness.audit_claim(*Writer(random).claim()), claims)
    assert min(outcomes["proved"], outcomes["refuted"], outcomes["undefined"]) >= least


@pytest.mark.parametrize(("files", "least"), [(40, 2), pytest.param(100, 5, marks=pytest.mark.slow)])
def test_verdicts_on_random_files_stand(files, least):
    outcomes = tally(lambda random: soundness.audit_file(Writer(random).file()), files)
    assert min(outcomes["proved"], outcomes["unknown"]) >= least


@pytest.mark.mostly_slow(quick_every=3)
@pytest.mark.parametrize("trial", TRIALS, ids=lambda trial: trial.__name__)
def test_the_kernel_stands_with_no_search_in_front(trial):
    assert tally(trial, 200)["True"] >= 15


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("x^2 > 0", Verdict("proved")),
        ("x / x = 1", Verdict("proved")),
        ("sum(1 for j in 1..n) = n", Verdict("proved")),
        ("x^2 > 0", Verdict("refuted", {"x": Fraction(1)})),
        ("x^0 = 1", Verdict("undefined", {"x": Fraction(0)})),
        ("n^2 >= n", Verdict("refuted", {"n": Fraction(1, 2)})),
    ],
)
def test_the_second_evaluator_objects_to_a_wrong_verdict(claim, verdict):
    with pytest.raises(WrongVerdict):
        soundness.audit(parse_statement(claim, ints=["n"]), lambda seconds: verdict, blind=False)


def test_a_kernel_fault_that_the_samples_hide_is_found_without_them(monkeypatch):
    monkeypatch.setattr(soundness, "SECONDS", 10)
    monkeypatch.setattr("regretproof.prover.kernel.rules.contradiction", lambda *_: "a solver that agrees to anything")
    monkeypatch.setattr(
        "regretproof.prover.search.standard_facts._derived", lambda name: pytest.fail("it would keep a false theorem")
    )
    assert soundness.audit_claim("u < 7", [], blind=False) == "refuted, and confirmed"
    with pytest.raises(WrongVerdict, match="without samples"):
        soundness.audit_claim("u < 7", [], blind=True)
