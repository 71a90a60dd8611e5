"""The kernel's rules for using a wide lemma, and for definitions, refuse what would be unsound."""

import pytest

from regretproof.language.plain.parser import parse_statement
from regretproof.language.plain.prooffile import parse_proof
from regretproof.logic.terms import TRUE, app, conjuncts, var
from regretproof.prover.kernel.definitions import DefinitionError
from regretproof.prover.kernel.rules import RuleError
from regretproof.prover.kernel.wide.definitions import check_wide_definitions
from regretproof.prover.kernel.wide.lemmas import on_every_space
from regretproof.prover.kernel.wide.lowering import FINITE
from regretproof.prover.kernel.wide.rules import conclude_wide, forget_wide, put, suppose, wide_givens
from regretproof.prover.wide.files.derived import as_an_implication


def statement(*lines):
    return parse_proof("\n".join(["theorem t", *lines])).statement


def trivial_lemma(claim, *given):
    """That the claim follows from itself and the givens, on finite spaces."""
    parsed = parse_statement(claim, given)
    return as_an_implication([FINITE, *parsed.hypotheses, parsed.claim], suppose(parsed.claim))


def test_beyond_the_finite_spaces_a_lemma_asks_for_each_of_its_expectations():
    condition = on_every_space(trivial_lemma("E(X^2) >= E(Y)", "random(X, Y)")).claim.args[0]
    existing = {str(part.args[0]) for part in conjuncts(condition) if part.op == "exists"}
    assert existing == {"E(X^2)", "E(Y)"}
    assert FINITE not in conjuncts(condition)


@pytest.mark.parametrize(
    "lemma",
    [
        trivial_lemma("E(exp(s*X)) >= 0 for s in reals", "random(X)"),
        trivial_lemma("E[1](X) = 0", "independent(X, Y)"),
        as_an_implication([FINITE], suppose(FINITE)),
        suppose(app("implies", FINITE, TRUE)),
    ],
    ids=["endlessly many expectations", "independence with rounds", "finiteness as the claim", "a hypothesis"],
)
def test_only_a_plain_lemma_leaves_the_finite_spaces(lemma):
    with pytest.raises(RuleError):
        on_every_space(lemma)


def test_a_constant_of_a_random_claim_takes_no_random_value():
    """X != c almost surely for each c, if X has a density. Yet X = X."""
    lemma = trivial_lemma("X != c", "random(X)")
    with pytest.raises(RuleError):
        put(lemma, {"c": var("X", drawn=True)})


def test_a_draw_is_not_given_until_its_conditions_are_shown():
    drawing = statement("assume p in reals(K)", "define A ~ p", "show p[1] >= 0")
    assert drawing.definitions[0] not in wide_givens(drawing)
    with pytest.raises(RuleError):
        forget_wide(suppose(TRUE), drawing.definitions)


def test_a_set_that_may_pass_its_ends_is_not_forgotten():
    sets = statement("integers N, M", "assume subset(S, 1..N)", "define S = {i for i in 1..M if i > 0}", "show 0 = 0")
    with pytest.raises(RuleError):
        forget_wide(suppose(TRUE), sets.definitions)


@pytest.mark.parametrize(
    "claim", ["not (floor(y) in C[floor(y)] for y in reals)", "not (k in C[k] for y in reals for k in 1..floor(y))"]
)
def test_infinitely_many_sets_share_no_span(claim):
    endless = statement("assume subset(C[1], C[2])", f"show {claim}")
    with pytest.raises(RuleError, match="infinitely many sets"):
        conclude_wide(endless, [])


@pytest.mark.parametrize(
    "lines",
    [
        [
            "define p[t] = vector((1 if A[t] = i else 0) for i in 1..K) for t in 1..n",
            "define A[t] ~ p[t] for t in 1..n",
        ],
        ["assume random(X)", "define Y[t] = X + E(Y[t]) for t in 1..n"],
        ["define F[t](y) = F[floor(y)](0) + 1 for t in 1..n"],
        ["define x = vector(0 for i in 1..K)", "define x[1] = 1"],
    ],
)
def test_a_definition_that_may_have_no_solution_is_refused(lines):
    with pytest.raises(DefinitionError):
        check_wide_definitions(statement("integers n, K", *lines, "show 0 = 0").definitions)
