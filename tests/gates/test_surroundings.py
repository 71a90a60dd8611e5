"""Claims keep their verdicts among a hundred idle hypotheses, and proofs written as a new user would stay proved."""

import sys
from numbers import Rational
from pathlib import Path

import pytest

import regretproof

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
import context
import corpora

pytestmark = pytest.mark.slow

TIMEOUTS = (5, 120)  # as for the claims alone
STEP_SECONDS = 60
LONGEST = 1_000
BURIED_CLAIMS, BURIED_FILES = 8, 4  # one in so many
CLAIMS = [
    each for path in context.CORE_CLAIMS for each in corpora.load(path) if "claim" in each and "undecided" not in each
]


@pytest.mark.parametrize("entry", CLAIMS[::BURIED_CLAIMS], ids=lambda entry: entry["id"])
def test_a_buried_claim_is_still_decided(entry):
    alone = regretproof.prove(entry["claim"], entry["given"], entry["ints"], TIMEOUTS[0]).counterexample or {}
    if any(isinstance(alone.get(size), Rational) and alone[size] > LONGEST for size in "nN"):
        pytest.skip("a whole counterexample would list thousands of entries of each idle sequence")
    buried = context.buried(entry)
    for timeout in TIMEOUTS:
        result = regretproof.prove(buried["claim"], buried["given"], buried["ints"], timeout)
        if result.status != "unknown":
            break
    assert result.status == corpora.STATUSES[entry["truth"]], result.message


@pytest.mark.parametrize("path", context.TEXTBOOK, ids=lambda path: path.stem)
def test_a_textbook_proof_is_still_proved(path):
    result = context.checked(path.read_text(encoding="utf-8"), STEP_SECONDS)
    assert result.status == "proved", result.message


@pytest.mark.parametrize("path", context.TEXTBOOK[1::BURIED_FILES], ids=lambda path: path.stem)
def test_a_buried_textbook_proof_is_still_proved(path):
    result = context.checked(context.buried_file(path.read_text(encoding="utf-8")), STEP_SECONDS)
    assert result.status == "proved", result.message
