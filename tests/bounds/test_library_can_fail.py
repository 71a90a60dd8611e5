"""No theorem of the library is proved for nothing: with a stronger claim or fewer hypotheses it is rejected."""

from dataclasses import replace

import pytest

from regretproof.bounds import library
from regretproof.language.plain.prooffile import parse_proof
from regretproof.logic.terms import app, conjuncts, quantified, quantifiers
from regretproof.properties import search
from regretproof.prover.decide import check_proof, decide
from regretproof.prover.instances import refuting as instances
from regretproof.prover.numeric.refute import refute

THEOREMS = [name for name in library.paths() if not library.theorem(name).erratum]
WITH_HYPOTHESES = [name for name in THEOREMS if library.theorem(name).statement.hypotheses]
# Without its one hypothesis, the first has no game at all, and the second stays true but loses its proof.
# Each comes with the verdict on its first step that fails.
NO_WITNESS = {"halving-sharp": "refuted", "hoeffding-two-point": "undefined"}
NEEDS_A_RARE_FUNCTION = "exp-concave"  # which a glance at instances does not reach
NEEDS_A_LONG_GAME = "winnow"


def stronger(claim):
    """The claim with its first relation tightened by more and more."""
    ranges, body = quantifiers(claim)
    relation = conjuncts(body)[0]
    if relation.op == "implies":
        condition, conclusion = relation.args
        return [quantified(ranges, app("implies", condition, each)) for each in stronger(conclusion)]
    low, high = relation.args[:: -1 if relation.op in (">=", ">") else 1]
    return [quantified(ranges, app("<=", low + slack, high)) for slack in (1, 10, 1000)]


def is_rejected(proof, lines):
    """Whether the changed statement has a counterexample, and then whether the prover says so."""
    changed = replace(proof, lines=lines).statement
    found = (instances.refute if changed.wide else refute)(changed, seconds=60, quick=proof.id != NEEDS_A_RARE_FUNCTION)
    return found and decide(changed, timeout=60).status in ("refuted", "undefined")


@pytest.mark.mostly_slow(quick_every=20)
@pytest.mark.parametrize("name", THEOREMS)
def test_a_stronger_claim_is_rejected(name):
    proof = library.theorem(name)
    *before, show = proof.lines
    assert any(is_rejected(proof, [*before, replace(show, formula=claim)]) for claim in stronger(show.formula))


@pytest.mark.mostly_slow(quick_every=20)
@pytest.mark.parametrize("name", [name for name in WITH_HYPOTHESES if name not in (*NO_WITNESS, NEEDS_A_LONG_GAME)])
def test_a_dropped_hypothesis_is_missed(name):
    proof = library.theorem(name)
    hypotheses = [line for line in reversed(proof.lines) if line.kind in ("assume", "cite")]
    assert any(is_rejected(proof, [line for line in proof.lines if line is not dropped]) for dropped in hypotheses)


@pytest.mark.slow
def test_exp_concave_losses_are_tested_on_games_that_count():
    """No small instance is shown to meet its hypothesis about all points."""
    result = search(library.theorem(NEEDS_A_RARE_FUNCTION))
    assert result.cases > 0 and not result.violations


@pytest.mark.slow
def test_winnow_breaks_its_bound_if_the_labels_are_free():
    text = library.sources()[NEEDS_A_LONG_GAME].replace("y[t] = max(x[t, j] for j in S)", "y[t] in {0, 1}")
    proof = parse_proof(text)
    bare = replace(proof, lines=[line for line in proof.lines if line.kind not in ("have", "suppose")])
    assert [violation.kind for violation in search(bare).violations] == ["claim"]


@pytest.mark.slow
@pytest.mark.parametrize("name", NO_WITNESS)
def test_a_proof_fails_without_its_only_hypothesis(name):
    proof = library.theorem(name)
    bare = replace(proof, lines=[line for line in proof.lines if line.kind != "assume"])
    result = check_proof(bare, library.sources(), timeout=60)
    assert result.status != "proved"
    assert next(step.verdict.status for step in result.steps if step.verdict.status != "proved") == NO_WITNESS[name]


@pytest.mark.mostly_slow(quick_every=8)
@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("halving", "M <= log2(N)", "M <= log(N)"),
        ("halving", "sum(perfect[i] for i in 1..N) >= 1", "sum(perfect[i] for i in 1..N) >= 0"),
        ("halving-k-perfect", "M <= log2(N / K)", "M <= log2(N) / K"),
        ("soft-max", "+ log(N) / eta", "+ 0.99 * log(N) / eta"),
        ("soft-max", "eta > 0", "eta != 0"),
        ("cosh", "<= exp(x^2 / 2)", "<= exp(0.499 * x^2)"),
        ("exponential-weights", "R / n <= sqrt(8 * log(N) / n)", "R / n <= sqrt(log(N) / n)"),
        ("exponential-weights", "p[t, j] = exp(-eta", "p[t, j] = exp(eta"),
    ],
)
def test_a_core_theorem_with_one_slip_is_refuted_with_its_whole_proof_in_place(name, old, new):
    text = library.sources()[name]
    assert old in text
    assert check_proof(parse_proof(text.replace(old, new)), library.sources(), timeout=60).status == "refuted"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("rank-sample", "E(M[n]) <= log2(", "E(M[n]) <= 0.9 * log2("),
        ("averaged-descent", "convex(f)", "differentiable(f)"),
        ("cover-exact", "independent(epsilon[t] for t in 1..n)", "random(epsilon)"),
        ("cover-value", "independent(epsilon[t] for t in 1..n)", "random(epsilon)"),
        ("mgf-random", "E(Z) = 0", "E(Z) >= 0"),
    ],
)
def test_a_wide_theorem_with_one_slip_is_refuted(name, old, new):
    text = library.sources()[name]
    assert old in text
    assert decide(parse_proof(text.replace(old, new)).statement, timeout=60).status == "refuted"
