import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from regretproof.cli import main

SOURCE = """
import numpy as np
class Hedge:
    def __init__(self, n_experts, horizon):
        self.p = np.ones(n_experts) / n_experts
    def predict(self):
        return self.p
    def update(self, costs):
        {update}
"""


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("uniform.py").write_text(SOURCE.format(update="pass"))


def test_a_failure_is_saved_plotted_and_replayed_until_it_is_mended():
    result = run("audit", "hedge", "uniform.py", "--html", "audit.html")
    assert result.exit_code == 1
    assert "regretproof replay uniform.witness.json" in result.stdout
    page = Path("audit.html").read_text(encoding="utf-8")
    assert "expert 0 leads for 6 rounds" in page
    assert "<svg" in page
    assert run("replay", "uniform.witness.json").exit_code == 1
    Path("mended.py").write_text(SOURCE.format(update="self.p *= np.exp(-costs); self.p /= self.p.sum()"))
    assert run("replay", "uniform.witness.json", "mended.py").exit_code == 0


def test_json_is_one_object_that_replays():
    result = run("audit", "hedge", "uniform.py", "--json", "--conform")
    assert json.loads(result.stdout)["verdict"] == "fail"
    Path("result.json").write_text(result.stdout)
    assert json.loads(run("replay", "result.json", "--json").stdout)["witness"]["fault"]["kind"] == "differs"


def test_a_students_words_stay_text_on_the_page():
    Path("markup.py").write_text(SOURCE.format(update="raise ValueError('<script>')"))
    run("audit", "hedge", "markup.py", "--html", "audit.html")
    page = Path("audit.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["audit", "hedging", "uniform.py"], "choose from"),
        (["audit", "hedge", "absent.py"], "No such file"),
        (["audit", "hedge", "uniform.py", "--depth", "0"], "depth"),
        (["audit", "hedge", "uniform.py", "--html", "uniform.py"], "overwrite"),
        (["replay", "uniform.py"], "not a witness"),
    ],
)
def test_a_wrong_call_exits_2(arguments, cause):
    result = run(*arguments)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_a_witness_of_another_version_is_refused():
    Path("new.json").write_text('{"format": "regretproof-audit-witness", "version": 2}')
    assert "version 2" in run("replay", "new.json").stderr


def test_a_theorems_witness_replays_too():
    from regretproof.language.plain.prooffile import read_proof
    from regretproof.properties.findings import save_witness
    from regretproof.properties.searching import search

    Path("wrong.proof").write_text("theorem wrong: Too strong\n  show cosh(x) <= exp(x^2/3)\n")
    command = save_witness(search(read_proof(Path("wrong.proof")), 0).violations[0].witness, Path())
    assert run(*command.split()[1:]).exit_code == 1
