"""Each result's JSON fits its published schema, and a stored one is read back whole or refused by its field."""

import json
import math
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from jsonschema import Draft202012Validator

from regretproof.cli import main
from regretproof.grading.outcome import Outcome
from regretproof.schema.codec import decode, encode
from regretproof.schema.parts import PointRecord, exact_point, point_record
from regretproof.schema.witnesses import Fault

RELEASE = Path(__file__).parents[1] / "release-1"
MISSING = object()


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def validator(name):
    schema = json.loads(run("schema", name).stdout)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def printed(command, *arguments):
    result = json.loads(run(command, *arguments, "--json").stdout)
    validator(command).validate(result)
    return result


def stored(name):
    """A witness of the first release, as if its files had lain in the current folder."""
    return json.loads((RELEASE / "certified" / f"{name}.witness.json").read_text().replace("/tmp/course/", ""))


def span(file, line=None, column=None, end_line=None):
    return {"file": file, "line": line, "column": column, "end_line": end_line}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(RELEASE / "certified", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_a_counterexample_is_exact_and_the_schema_demands_that():
    result = printed("prove", "2*A[1, 2] != -1")
    assert (result["version"], result["counterexample"]) == (1, {"A": {"1,2": "-1/2"}})
    assert not validator("prove").is_valid(result | {"counterexample": {"A": {"1,2": "-0.5"}}})
    assert not validator("prove").is_valid(result | {"status": "true"})


def test_a_false_claim_or_step_is_told_its_missing_hypothesis():
    lacks = {"kind": "assume", "text": "x >= 0", "holds_at_samples": False}
    assert printed("prove", "x^3 >= 0")["diagnosis"]["missing_hypothesis"] == lacks
    Path("answer.tex").write_text("$x^2 + x^3 \\ge x^2 \\ge 0$")
    steps = printed("check", "answer.tex", "--goal", "x^2 + x^3 >= 0")["steps"]
    assert [step["diagnosis"] and step["diagnosis"]["missing_hypothesis"] for step in steps] == [lacks, None]
    assert "the further hypothesis x >= 0" in run("check", "answer.tex", "--goal", "x^2 + x^3 >= 0").stdout


def test_an_unknown_step_gives_its_stuck_subgoal():
    lemma = "lemma big\n  assume y >= 1\n  show y^2 >= 1"
    Path("own.proof").write_text(f"theorem own\n{lemma}\nshow x^2 + 1 >= 1 by big with y = x\n")
    diagnosis = printed("certify", "own.proof", "--jobs", "1")["theorems"][0]["steps"][-1]["diagnosis"]
    assert (diagnosis["stuck_at"]["kind"], diagnosis["stuck_at"]["formula"]) == ("lemma hypothesis", "x >= 1")
    assert diagnosis["samples"]["held"] == diagnosis["samples"]["tried"] > 0


def test_each_step_of_a_derivation_points_at_its_sign():
    Path("answer.tex").write_text(
        "We have\n$x^2 + 1 \\ge 2x \\ge 3x$.\\footnote{Note $x^2 \\ge 0$.}\nSuppose $x > 5$.\n"
    )
    result = printed("check", "answer.tex", "--goal", "x^2 + 1 >= 3*x")
    assert [step["span"] for step in result["steps"]] == [span("answer.tex", 2, 10, 2), span("answer.tex", 2, 17, 2)]
    assert [remark["span"] for remark in result["remarks"]] == [span("answer.tex", 2, 45, 2)]
    assert [assumption["span"] for assumption in result["assumptions"]] == [span("answer.tex", 3, 12, 3)]


def test_a_certificate_places_its_steps_and_violations_and_its_witness_replays():
    result = printed("certify", "false-square.proof", "slip-range", "--jobs", "1")
    [theorem], [erratum] = result["theorems"], result["errata"]
    show = len(Path("false-square.proof").read_text().splitlines())
    assert theorem["steps"][-1]["span"] == span("false-square.proof", show, end_line=show)
    assert theorem["witnesses"][0]["span"] == span("false-square.proof", show)
    assert erratum["status"] == "refuted"
    validator("theorem-witness").validate(json.loads(Path("false-square.witness.json").read_text()))
    assert printed("replay", "false-square.witness.json")["span"] == span(
        str(Path("false-square.proof").absolute()), show
    )


def test_an_audit_names_the_learners_file_and_its_witness_replays():
    result = printed("audit", "halving", "lazy.py", "--trusted", "--witness", "new.json")
    assert result["span"] == span(str(Path("lazy.py").absolute()))
    validator("audit-witness").validate(json.loads(Path("new.json").read_text()))
    assert printed("replay", "new.json", "--trusted")["witness"] == result["witness"]


@pytest.mark.parametrize(("name", "kind"), [("lazy", "audit"), ("false-square", "theorem"), ("too-tight", "theorem")])
def test_the_first_releases_witnesses_fit_the_schema(name, kind):
    validator(f"{kind}-witness").validate(stored(name))


def test_the_first_releases_outcomes_are_read_whole():
    with closing(sqlite3.connect(shutil.copy(RELEASE / "graded" / "outcomes.sqlite", "."))) as database:
        texts = [text for (text,) in database.execute("SELECT outcome FROM outcomes")]
    assert texts
    for text in texts:
        again = json.loads(encode(decode(text, Outcome)))
        validator("outcome").validate(again)
        assert again | json.loads(text) == again


@pytest.mark.parametrize(
    ("name", "key", "value", "cause"),
    [
        ("lazy", "format", MISSING, "missing required field `format`"),
        ("lazy", "format", "other-program", "`$.format`"),
        ("lazy", "version", MISSING, "missing required field `version`"),
        ("lazy", "witness", None, "an audit that passed"),
        ("lazy", "program", MISSING, "missing required field `program`"),
        ("lazy", "program.seed", MISSING, "missing required field `seed` - at `$.program`"),
        ("lazy", "program.size", "2", "`$.program.size`"),
        ("lazy", "program.size", 10**30, "size must be"),
        ("lazy", "earlier", [{"size": 2, "phases": [], "settings": {}, "seed": 0}], "`$.earlier`"),
        ("lazy", "fault.message", None, "`$.fault.message`"),
        ("lazy", "conform", "false", "`$.conform`"),
        ("lazy", "helpers", "helper.py", "`$.helpers`"),
        ("lazy", "file", "lazy\0.py", "`$.file`"),
        ("false-square", "path", 3, "`$.path`"),
        ("false-square", "point", MISSING, "lacks `point`"),
        ("false-square", "point.x", "1/0", "`$.point[...]`"),
        ("false-square", "point.x", {"first": "1"}, "`$.point[...]`"),
        ("too-tight", "version", 2, "version 2"),
        ("too-tight", "program", MISSING, "lacks `program`"),
        ("too-tight", "parameters.eta", 7, "`parameters` have eta = 7"),
        ("too-tight", "parameters.speed", 1, "`parameters` have speed = 1"),
    ],
)
def test_a_damaged_witness_is_refused_by_its_field(name, key, value, cause):
    witness = stored(name)
    outer, _, inner = key.rpartition(".")
    holder = witness[outer] if outer else witness
    if value is MISSING:
        del holder[inner]
    else:
        holder[inner] = value
    Path("damaged.json").write_text(json.dumps(witness))
    result = run("replay", "damaged.json", "--trusted")
    assert result.exit_code == 2
    assert cause in result.stderr


def test_a_witness_that_lost_its_game_does_not_pass():
    Path("empty.json").write_text(json.dumps(stored("lazy") | {"program": None, "moves": None}))
    result = run("replay", "empty.json", "--trusted")
    assert result.exit_code == 2
    assert "holds no game" in result.stderr


def test_numbers_and_text_that_strict_json_lacks_survive():
    text = encode(Fault("differs", "η in \udcff.py", 10**40, predicted=[math.nan, np.float64("-inf"), np.int64(3)]))
    assert text.isascii()
    fault = decode(text, Fault)
    assert (fault.message, fault.round) == ("η in \udcff.py", 10**40)
    assert repr(fault.predicted) == "[nan, -inf, 3]"


def test_a_huge_fraction_survives():
    point = {"x": Fraction(-(10**900) - 1, 3**700), "A": {-1: Fraction(0)}}
    assert exact_point(decode(encode(point_record(point)), PointRecord)) == point


def test_the_library_is_not_loaded_to_prove_to_check_to_list_commands_or_in_the_sandbox():
    program = """
import sys, regretproof.sandbox.child
from click.testing import CliRunner
from regretproof.cli import main
for arguments in (["--help"], ["prove", "x^2 >= 0"], ["check", "answer.tex", "--goal", "x^2 >= 0"]):
    assert CliRunner().invoke(main, arguments).exit_code == 0
assert "msgspec" not in sys.modules
"""
    Path("answer.tex").write_text(r"$x^2 \ge 0$")
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("name", ["lazy", "false-square", "too-tight"])
def test_the_first_releases_witnesses_find_their_files_beside_them(name):
    assert printed("replay", str(RELEASE / "certified" / f"{name}.witness.json"), "--trusted")["verdict"] == "fail"


def test_a_witness_follows_its_folder_and_stays_with_its_files_if_it_moves_alone():
    Path("work/code").mkdir(parents=True)
    Path("work/code/main.py").write_text("from lazy import Halving")
    shutil.move("lazy.py", "work/code")
    options = "--helper", "work/code/lazy.py", "--witness", "work/out/w.json", "--trusted"
    assert printed("audit", "halving", "work/code/main.py", *options)["verdict"] == "fail"
    shutil.copytree("work", "copy")
    shutil.copy("work/out/w.json", "alone.json")
    for witness, home in (("copy/out/w.json", "copy"), ("alone.json", "work")):
        found = printed("replay", witness, "--trusted")["witness"]
        assert found["fault"]["kind"] == "guarantee"
        assert [found["file"], *found["helpers"]] == [
            str(Path(home, "code", name).absolute()) for name in ("main.py", "lazy.py")
        ]


def test_a_witness_from_windows_finds_its_files():
    witness = stored("lazy") | {"file": "C:\\course\\lazy.py", "folder": "C:\\course\\out"}
    Path("out").mkdir()
    Path("out/w.json").write_text(json.dumps(witness))
    assert printed("replay", "out/w.json", "--trusted")["verdict"] == "fail"
