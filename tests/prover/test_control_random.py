"""Random files with blocks, lemmas and false steps. Each verdict is held against exact evaluation on a grid."""

import random
from fractions import Fraction
from itertools import product

import pytest

from regretproof.language.plain.prooffile import parse_proof
from regretproof.prover.decide import check_proof
from regretproof.prover.numeric.confirm import admits
from regretproof.prover.numeric.exact import Exact, source_of

TERMS = ("x", "y", "x + y", "x*y", "x^2", "abs(y)", "1/x", "0", "1", "-1", "n")
VALUES = [Fraction(value) for value in (-2, -1, 0, "1/2", 1, 3)]
GRID = [{"x": x, "y": y, "n": Fraction(n), "z": {1: y - x, 2: x}} for x, y, n in product(VALUES, VALUES, range(3))]


def relation(rng, in_round=False):
    left, right = rng.sample(TERMS + ("z[t]", "t") * 2 * in_round, 2)
    return f"{left} {rng.choice(('<', '<=', '>=', '!=', '='))} {right}"


def steps(rng, said, depth=0, in_round=False):
    """Earlier formulas are often repeated, so that a leak from a block or a failed step would prove something."""

    def formula():
        usable = [each for each in said if in_round or "t" not in each]
        said.append(rng.choice(usable) if usable and rng.random() < 0.6 else relation(rng, in_round))
        return said[-1]

    for _ in range(rng.randint(1, 3)):
        if depth < 2 and rng.random() < 0.45:
            fixes = not in_round and rng.random() < 0.4
            yield f"suppose t in {rng.choice(('1..n', '1..n', '1..0'))}" if fixes else f"suppose {formula()}"
            yield from steps(rng, said, depth + 1, in_round or fixes)
            yield "end"
        else:
            yield f"have {formula()}"


def random_file(rng):
    said = [relation(rng), relation(rng)]
    lemma = ["lemma aid", "integers n", f"assume {said[0]}", f"show {said[1]}"] if rng.random() < 0.3 else []
    body = list(steps(rng, said))
    claim = rng.choice([each for each in said if "t" not in each])
    head = ["theorem random", *lemma, "integers n", "assume 0 <= n <= 2, x > -3, y > -3"]
    return "\n".join([*head, *body, f"show {claim}" + (" by aid" if lemma else "")])


def holds(formulas, point):
    return admits(Exact(source_of(point)), formulas)


@pytest.mark.mostly_slow(quick_every=10)
@pytest.mark.parametrize("seed", range(30))
def test_no_verdict_on_a_random_file_is_wrong(seed):
    rng = random.Random(seed)
    for _ in range(4):
        text = random_file(rng)
        proof = parse_proof(text)
        result = check_proof(proof, timeout=20)
        assert result.steps[-1].is_claim, text
        assert (result.status == "proved") == all(step.verdict.status == "proved" for step in result.steps), text
        for step in result.steps:
            hypotheses = (proof.lemmas[0] if step.lemma else proof).statement.hypotheses
            if step.verdict.status == "proved" and step.line.kind != "suppose":
                assert all(holds([step.line.formula], point) for point in GRID if holds(hypotheses, point)), text
            elif (point := step.verdict.counterexample) is not None:
                assert holds(hypotheses, point) and not holds([step.line.formula], point), text
        if not all(holds([proof.statement.claim], point) for point in GRID):
            assert result.status in ("refuted", "undefined"), text
