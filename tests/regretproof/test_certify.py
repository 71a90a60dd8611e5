import json
import shlex
import shutil
from pathlib import Path

import pytest
import z3
from click.testing import CliRunner

from regretproof import certify
from regretproof.bounds import library
from regretproof.certification import running
from regretproof.cli import main

FILES = {
    "square": "theorem square\n show 4*x*y <= (x + y)^2",
    "user": "theorem user\n show 4*a <= (a + 1)^2 by square with x = a, y = 1",
    "false": "theorem false\n assume x >= 0\n have x + 1 > 0\n show x <= x^2",
    "cites": "theorem cites\n cite folklore: x >= 1\n show x <= x^2",
    "leans": "theorem leans\n assume x >= 1\n show x <= x^2 by cites",
    "absurd": "theorem absurd\n assume x > 1, x < 0\n show x = 7",
    "slip": "erratum slip\n note See `cosh`.\n show cosh(x) <= 1",
    "no-slip": "erratum no-slip\n show x^2 >= 0",
    "garbled": "theorem garbled\n show x <=",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(f"{name}.proof").write_text(text)


def run(*arguments):
    return CliRunner().invoke(main, ["certify", "--jobs", "1", *arguments], catch_exceptions=False)


def results(*arguments):
    outcome = run("--json", *arguments)
    return outcome.exit_code, json.loads(outcome.stdout)


def test_a_library_theorem_and_its_copy_certify_alike():
    shutil.copy(library.paths()["cosh"], "my copy.proof")
    code, data = results("cosh", "my copy.proof", "--seed", "5")
    assert (code, data["ok"], data["seed"]) == (0, True, 5)
    original, copy = [(t["id"], t["status"], t["violations"], t["cases"]) for t in data["theorems"]]
    assert original == copy
    assert original[:3] == ("cosh", "proved", 0)
    assert original[3] > 100


def test_a_false_claim_fails_with_its_line_a_point_and_a_command_that_replays_it():
    outcome = run("false.proof", "--html", "out/report.html")
    assert outcome.exit_code == 1
    assert "false.proof:4: refuted" in outcome.stdout
    assert "counterexample:" in outcome.stdout
    assert "false is not certified" in Path("out/report.html").read_text(encoding="utf-8")
    command = shlex.split(outcome.stdout.partition("replay it with: ")[2].splitlines()[0])
    assert CliRunner().invoke(main, command[1:]).exit_code == 1


def test_files_that_share_an_id_keep_their_own_witnesses():
    Path("again.proof").write_text("theorem false\n show y > 0")
    commands = [theorem["replay"] for theorem in results("false.proof", "again.proof")[1]["theorems"]]
    paths = [json.loads(Path(shlex.split(command)[-1]).read_text())["path"] for command in commands]
    assert [Path(path).name for path in paths] == ["false.proof", "again.proof"]


def test_a_sibling_serves_as_a_lemma_and_a_false_one_does_not():
    assert results("user.proof")[0] == 0
    Path("square.proof").write_text("theorem square\n show 5*x*y <= (x + y)^2")
    code, data = results("user.proof")
    assert (code, data["theorems"][0]["status"]) == (1, "unknown")


@pytest.mark.parametrize("name", ["cites", "leans"])
def test_a_users_citation_is_conditional_and_fails_the_run(name):
    code, data = results(f"{name}.proof")
    assert (code, data["theorems"][0]["status"], data["theorems"][0]["cited"]) == (1, "conditional", ["folklore"])


def test_contradictory_hypotheses_fail_that_theorem_alone():
    code, data = results("absurd.proof", "square.proof")
    assert (code, [theorem["status"] for theorem in data["theorems"]]) == (1, ["unknown", "proved"])
    assert "contradict" in data["theorems"][0]["message"]


def test_errata_are_listed_apart_and_fail_only_if_they_stand():
    code, data = results("slip.proof")
    (slip,) = data["errata"]
    assert (code, data["theorems"], slip["status"], slip["repairs"]) == (0, [], "refuted", ["cosh"])
    assert slip["counterexample"]["x"] != "0"
    assert results("no-slip.proof")[0] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["no-such-theorem"], "neither a theorem"),
        (["missing.proof"], "missing.proof: No such file"),
        (["garbled.proof"], "garbled.proof:2:"),
        (["cosh", "--seed", "-1"], "seed"),
        (["cosh", "--timeout", "nan"], "timeout"),
        (["cosh", "--jobs", "0"], "jobs"),
        (["--html", "square.proof", "cosh"], "written over square.proof"),
        (["cosh", "--html", "."], "is a folder"),
        (["cosh", "--smt", "square.proof"], "not a folder"),
    ],
)
def test_a_wrong_call_exits_2_and_names_the_cause(arguments, cause):
    outcome = run(*arguments)
    assert outcome.exit_code == 2
    assert cause in outcome.stderr


def test_the_exported_obligations_are_unsatisfiable_and_replace_an_older_export():
    Path("smt/square").mkdir(parents=True)
    Path("smt/square/line-099-001.smt2").write_text("(check-sat)")
    assert run("square.proof", "--smt", "smt").exit_code == 0
    scripts = list(Path("smt/square").iterdir())
    assert scripts
    for script in scripts:
        solver = z3.Solver()
        solver.from_file(str(script))
        assert solver.check() == z3.unsat


def test_cvc5_confirms_a_proof_and_its_dissent_fails_the_run(monkeypatch):
    pytest.importorskip("cvc5")
    code, data = results("square.proof", "--cvc5")
    assert code == 0
    assert data["second_opinion"]["confirmed"] == data["second_opinion"]["obligations"] > 0
    monkeypatch.setattr(running, "second_opinion", lambda scripts: ["contradicted"] * len(scripts))
    code, data = results("square.proof", "--cvc5")
    assert (code, data["second_opinion"]["confirmed"]) == (1, 0)


def test_from_python_on_two_processes():
    heard = []
    certificate = certify([Path("square.proof"), "false.proof"], jobs=2, progress=lambda *news: heard.append(news[1:]))
    assert [(entry.id, entry.status) for entry in certificate.theorems] == [("square", "proved"), ("false", "refuted")]
    assert heard == [(1, 2), (2, 2)]
    assert not certificate
    assert not list(Path().glob("*.json"))
