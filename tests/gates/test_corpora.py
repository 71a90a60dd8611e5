"""Every claim and derivation of the benchmarks that is decided today stays decided, so that lost power shows.

An entry marked `undecided` in its corpus is left out. Remove the mark once the prover decides it.
"""

import sys
from pathlib import Path

import pytest

import regretproof

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
import corpora
import derivations

SECONDS = 120  # far more than any entry needs, so that a failure is not the machine's fault
QUICK_SAMPLE = 4  # every so many claims of claims.jsonl are also in the quick suite


def decided(kind):
    """The entries that have this field, as parameters."""
    for path in corpora.CLAIMS + corpora.DERIVATIONS:
        for place, entry in enumerate(corpora.load(path)):
            if kind in entry and not entry.get("undecided"):
                quick = path.name == "claims.jsonl" and place % QUICK_SAMPLE == 0
                yield pytest.param(entry, id=f"{path.stem}/{entry['id']}", marks=() if quick else pytest.mark.slow)


@pytest.mark.parametrize("entry", list(decided("claim")))
def test_a_claim_is_still_decided(entry):
    result = regretproof.prove(entry["claim"], entry["given"], entry["ints"], SECONDS)
    assert result.status == corpora.STATUSES[entry["truth"]], result.message


@pytest.mark.parametrize("entry", list(decided("latex")))
def test_a_derivation_is_still_judged_right(entry):
    result = derivations.judged(entry, SECONDS)
    assert derivations.outcome_of(result, entry) == "right", result.message
    # A slip settles the verdict, which would then hide the loss of any other step.
    assert sum(step.status == "unknown" for step in result.steps) <= entry.get("undecided_steps", 0)
