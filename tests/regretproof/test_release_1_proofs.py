"""Proofs that the first release certified, and witnesses that it wrote."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import regretproof
from regretproof.cli import main

STORED = Path(__file__).parents[1] / "release-1" / "certified"


def test_a_proof_with_its_own_lemma_and_the_librarys_certifies_without_a_warning():
    [theorem] = regretproof.certify(STORED / "bounded-sum.proof", jobs=1).theorems
    assert (theorem.ok, theorem.warnings, theorem.proof.result.lemmas) == (True, [], ("own-lemma", "cosh"))


@pytest.mark.parametrize("name", ["false-square", "too-tight"])
def test_a_theorems_witness_still_breaks_it(name, tmp_path):
    witness = json.loads((STORED / f"{name}.witness.json").read_bytes())
    moved = tmp_path / "moved.json"  # a witness names the place where its theorem lay
    moved.write_text(json.dumps(witness | {"path": str(STORED / f"{name}.proof")}))
    result = CliRunner().invoke(main, ["replay", str(moved)])
    assert result.exit_code == 1
    assert "the left side is" in result.stdout


def test_an_audits_witness_still_breaks_its_learner():
    arguments = ["replay", str(STORED / "lazy.witness.json"), str(STORED / "lazy.py"), "--trusted"]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1
    assert "after round 2, M = 2" in result.stdout
