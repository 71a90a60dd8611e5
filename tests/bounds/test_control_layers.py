"""Blocks, lemmas and points in the executable properties, the pitfalls and the report."""

import re

import pytest

from regretproof import certify
from regretproof.certification.pitfalls import pitfalls
from regretproof.errors import InputError
from regretproof.language.plain.prooffile import parse_proof
from regretproof.properties.searching import replay, search
from regretproof.reports.certificate.wording import proof_failure

BLOCK = "integers n\nassume n >= 1\nsuppose t in 1..n, z[t] > 1\n  have log(z[t]) > {}\nend\nshow n > 0"
PELL = "integers a, b\nassume a >= 1, b >= 1, a^2 - 61*b^2 = 1\npoint a = 1766319049, b = 226153980\n"


def theorem(body):
    return parse_proof(f"theorem t\n{body}", "t.proof")


def test_a_supposed_step_is_tested_only_where_its_supposition_holds():
    assert search(theorem(BLOCK.format(0)), cases=128).violations == ()
    (violation,) = search(theorem(BLOCK.format(1)), cases=128).violations
    assert (violation.kind, violation.line) == ("step", 5)
    assert any(1 < z < 3 for z in violation.point["z"].values())


def test_a_lemma_is_tested_on_inputs_of_its_own_and_its_witness_replays():
    proof = theorem("assume x >= 1\nlemma square\n  show x^2 >= x\nshow x^2 >= x by square")
    (violation,) = search(proof, cases=128).violations
    assert (violation.kind, violation.line) == ("step", 4)
    assert replay(violation.witness, proof=proof).line == 4
    with pytest.raises(InputError, match="no longer here"):
        replay(violation.witness, proof=theorem("show x^2 >= x"))


def test_the_given_point_is_tested():
    assert search(theorem(PELL + "show a > b"), cases=32).cases == 1
    (violation,) = search(theorem(PELL + "show a < b"), cases=32).violations
    assert violation.point["b"] == 226153980


def test_the_given_point_shows_that_a_range_can_be_filled():
    assert pitfalls(theorem(PELL + "show k <= a for k in 1..b - 226153979"), timeout=30) == ()


@pytest.mark.parametrize("line", ["point x = 1", "suppose x > 2"])
def test_a_new_line_that_a_note_takes_in_is_a_warning(line):
    (pitfall,) = pitfalls(theorem(f"assume x > 0\nnote Here.\n{line}\nshow x^3 > 0"), timeout=30)
    assert not pitfall.fatal and pitfall.message.startswith("t.proof:4: this line is part of a note")


def test_a_lemma_has_pitfalls_too():
    (pitfall,) = pitfalls(theorem("lemma one\nassume e > 1\nshow x^2 >= 0\nshow y^2 >= 0"), timeout=30)
    assert pitfall.fatal and pitfall.message.startswith("t.proof:3: the hypothesis e > 1")


def test_the_report_shows_lemmas_blocks_and_what_rests_on_a_failure(tmp_path):
    (tmp_path / "t.proof").write_text(
        "theorem t\nlemma cosh: <b>Mine</b>\n  show x^2 >= 0\nassume given: y != 0\npoint y = 2\n"
        "suppose log(y) > 0, y < 9\n  have y > 1\nend\nshow y^2 >= 0 by cosh with x = y"
    )
    (entry,) = certify([tmp_path], html=tmp_path / "r.html", witnesses=tmp_path, jobs=1).entries
    assert (entry.status, entry.ok) == ("unknown", False)
    assert "t.proof:7: unknown: it follows, but rests on line 6, which is undefined" in proof_failure(entry)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    anchors = re.findall(r' id="(t\.[^"]+)"', page)
    assert len(anchors) == len(set(anchors))
    assert {"t.lemma.cosh", "t.line.6"} <= set(re.findall(r'href="#(t\.[^"]+)"', page)) <= set(anchors)
    assert "&lt;b&gt;Mine" in page and 'id="lemma.1.cosh"' not in page
