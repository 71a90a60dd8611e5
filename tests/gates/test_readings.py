"""Each habit of writing that `check` follows today stays followed, and none gets a wrong verdict."""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
import checking
import corpora

UNDECIDED = {"weights-positive", "binomial-theorem", "equate-and-solve"}
ENTRIES = [entry for path in corpora.UNTIDY for entry in corpora.load(path)]


@pytest.mark.mostly_slow(quick_every=11)
@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["id"])
def test_a_habit_is_still_followed(entry):
    is_decided = entry["id"] not in UNDECIDED
    result = checking.checked(entry, 60 if is_decided else 3)
    assert checking.outcome_of(result, entry) in (("right",) if is_decided else ("right", "undecided")), result.message
