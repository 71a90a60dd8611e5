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

# The proof search and the counterexample search wait on each other for shares of the limit, so a short one is quicker.
# What it leaves undecided gets far more than any entry needs, so that a failure is not the machine's fault.
TIMEOUTS = (5, 120)
QUICK_SAMPLE = 12  # every so many claims of claims.jsonl are also in the quick suite


def decided(kind):
    """The entries that have this field, as parameters."""
    for path in corpora.CLAIMS + corpora.DERIVATIONS:
        for place, entry in enumerate(corpora.load(path)):
            if kind in entry and not entry.get("undecided"):
                quick = path.name == "claims.jsonl" and place % QUICK_SAMPLE == 0
                yield pytest.param(entry, id=f"{path.stem}/{entry['id']}", marks=() if quick else pytest.mark.slow)


@pytest.mark.parametrize("entry", list(decided("claim")))
def test_a_claim_is_still_decided(entry):
    for timeout in TIMEOUTS:
        result = regretproof.prove(entry["claim"], entry["given"], entry["ints"], timeout)
        if result.status != "unknown":
            break
    assert result.status == corpora.STATUSES[entry["truth"]], result.message


@pytest.mark.parametrize("entry", list(decided("latex")))
def test_a_derivation_is_still_judged_right(entry):
    for timeout in TIMEOUTS:
        result = derivations.judged(entry, timeout)
        outcome = derivations.outcome_of(result, entry)
        assert outcome != "wrong", result.message
        # A slip settles the verdict, which would then hide the loss of any other step.
        undecided = sum(step.status == "unknown" for step in result.steps)
        if outcome == "right" and undecided <= entry.get("undecided_steps", 0):
            return
    pytest.fail(f"the verdict is {outcome}, and {undecided} steps are undecided: {result.message}")
