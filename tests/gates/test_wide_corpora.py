"""What test_corpora.py leaves open about the wide language: the marked claims, and how many may be marked."""

import sys
from pathlib import Path

import pytest

import regretproof

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
import corpora

WIDE = {path.stem: corpora.load(path) for path in corpora.CLAIMS if path.stem.startswith("wider")}
MARKED = [entry for entries in WIDE.values() for entry in entries if entry.get("undecided")]
SECONDS = 10


@pytest.mark.parametrize("corpus", ["wider", "wider-more", "wider-later"])
@pytest.mark.parametrize(("tiers", "floor"), [({"core"}, 0.95), ({"core", "hard"}, 0.9)], ids=["core", "all"])
def test_enough_claims_are_held_to_a_verdict(corpus, tiers, floor):
    entries = [entry for entry in WIDE[corpus] if entry["tier"] in tiers]
    assert sum(not entry.get("undecided") for entry in entries) >= floor * len(entries)


@pytest.mark.slow
@pytest.mark.parametrize("entry", MARKED, ids=lambda entry: entry["id"])
def test_an_undecided_claim_gets_no_wrong_verdict(entry):
    """Several are false only on an infinite space, so a rule that holds only on finite ones would prove them."""
    result = regretproof.prove(entry["claim"], entry["given"], entry["ints"], SECONDS)
    assert result.status in ("unknown", corpora.STATUSES[entry["truth"]]), result.message
